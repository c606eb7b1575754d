"""Ways to score a program's cuts. Higher is better, and scores run from about 0 to 1."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.terms import Term
from atomese.learning.programs.gaps import Gaps
from atomese.learning.programs.running import Interpreter
from atomese.learning.programs.sample import CorpusSample
from atomese.learning.scoring import score_counts
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.word_counts import Fingerprints, token_spans
from atomese.support.arrays import Codes, Flags, Floats, Groups, Ints, group, ints
from atomese.support.kernels import kernel
from atomese.text.clusters import joined_to_next
from atomese.text.encoded import Encoded


class Trial:
    """The text on which programs are scored, and what all of its segmentations share."""

    def __init__(self, text: Encoded) -> None:
        self.text = text
        self._ends = text.line_ends()
        self._free = ~joined_to_next(text)

    def as_tokenized(self, cuts: Flags) -> Flags:
        """Apply the rules that every Tokenizer does."""
        return cuts & self._free | self._ends

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.text.codes)

    @cached_property
    def spelling_bits(self) -> Floats:
        """The cost of spelling the text up to each position, with a bit a symbol for word ends."""
        codes = self.text.codes
        return np.append(0, np.cumsum(1 + np.log2(len(codes) / np.bincount(codes)[codes])))


class Segmentation:
    """What a fitness function scores: how `program` cuts the trial text.

    `search` makes one for each program. The trial text is about 50,000 symbols of random lines,
    laid end to end.

    Attributes
    ----------
    program : Term
        The program that is being scored.
    cuts : ndarray of bool
        For each symbol, whether a token ends after it. One always does at the end of a line.
    """

    def __init__(self, program: Term, trial: Trial, cuts: Flags) -> None:
        self.program = program
        self.cuts = trial.as_tokenized(cuts)
        self._trial = trial

    @cached_property
    def spans(self) -> tuple[Ints, Ints]:
        """Two arrays: where each token starts in the trial text, and where it stops."""
        return token_spans(self.cuts)

    @property
    def lengths(self) -> Ints:
        """The number of symbols in each token, as an array."""
        return self.spans[1] - self.spans[0]

    @cached_property
    def lexicon(self) -> Groups:
        """Each token's number in `ids`, and each distinct token's `counts` and `firsts`."""
        return group(self._trial.fingerprints(*self.spans))

    def tokens(self) -> list[Any]:
        """List the tokens of all lines. `lengths` and `lexicon` are far quicker.

        Returns
        -------
        list of str or list of tuple
            The tokens in order, as tuples of symbols at a level other than Token.
        """
        return words_of(replace(self._trial.text, bounds=np.append(0, self.spans[1])))

    def __repr__(self) -> str:
        return f"<Segmentation of {len(self.cuts):,} symbols into {self.cuts.sum():,} tokens>"


Fitness: TypeAlias = Callable[[Segmentation], float]


def matching(wanted: Flags) -> Fitness:
    """Score by word F1 against given cuts of the trial text."""
    return lambda found: _word_f1(found.cuts, wanted)


def across_halves(sample: CorpusSample) -> Fitness:
    """Score by word F1 between a program's cuts under the counts of each half of the sample."""
    spaces = [sample.observed(sample.lines[first::2] or sample.lines) for first in (0, 1)]
    halves = [Interpreter(Gaps(space, sample.trial)) for space in spaces]
    return lambda found: _word_f1(
        *(found._trial.as_tokenized(half.cuts(found.program)) for half in halves)
    )


def compression(found: Segmentation) -> float:
    """One less the tokens and the lexicon's symbols, as a share of the text's symbols."""
    lengths = found.lengths
    return 1 - (len(lengths) + int(lengths[found.lexicon.firsts].sum())) / len(found.cuts)


def anti_entropy(found: Segmentation) -> float:
    """How far the tokens' entropy falls short of the most that their lexicon allows."""
    counts = found.lexicon.counts
    if len(counts) < 2:
        return 0.0
    return float(1 - _unigram_bits(counts) / counts.sum() / np.log2(len(counts)))


def description_length(found: Segmentation) -> float:
    """The share of bits saved by sending the lexicon with its counts, and then the tokens."""
    _, firsts, counts = found.lexicon
    lexicon = _spelled(found)[firsts].sum() + len(counts) * np.log2(counts.sum()) / 2
    return float(1 - (lexicon + _unigram_bits(counts)) / found._trial.spelling_bits[-1])


def bigram_code(found: Segmentation) -> float:
    """The share of bits saved by a Witten-Bell bigram that predicts each token, then counts it."""
    words = found.lexicon.ids
    before = np.roll(words, 1)
    ones = np.ones(len(words))
    word_counts = _sum_of_earlier(words, ones)
    pair_counts = _sum_of_earlier(group(ints(before) << 31 | words).ids, ones)
    known = np.cumsum(word_counts == 0) - (word_counts == 0) + 1
    with np.errstate(divide="ignore"):  # In logarithms, since a long token's chance underflows.
        unigram = np.logaddexp2(np.log2(word_counts), np.log2(known) - _spelled(found))
        unigram -= np.log2(np.arange(len(words)) + known)
        followers = _sum_of_earlier(before, ones * (pair_counts == 0)) + 1
        bigram = np.logaddexp2(np.log2(pair_counts), np.log2(followers) + unigram)
        bigram -= np.log2(_sum_of_earlier(before, ones) + followers)
    return float(1 + bigram.sum() / found._trial.spelling_bits[-1])


# The measures that need nothing but the segmentation.
INTRINSIC: dict[str, Fitness] = {
    "compression": compression,
    "anti-entropy": anti_entropy,
    "anti-entropy+compression": lambda found: (anti_entropy(found) + compression(found)) / 2,
    "description-length": description_length,
    "bigram-code": bigram_code,
}


def _spelled(found: Segmentation) -> Floats:
    starts, stops = found.spans
    return found._trial.spelling_bits[stops] - found._trial.spelling_bits[starts]


def _unigram_bits(counts: Ints) -> float:
    return float((counts * np.log2(counts.sum() / counts)).sum())


def _word_f1(ours: Flags, theirs: Flags) -> float:
    sizes = int(np.count_nonzero(ours)), int(np.count_nonzero(theirs))
    assert len(ours) == len(theirs)
    return score_counts(_shared_tokens(ours, theirs), *sizes).f1


@kernel
def _shared_tokens(ours: Flags, theirs: Flags) -> int:
    """Count the tokens that both have. `in_step` holds while they agree since a shared cut."""
    hits = 0
    in_step = True
    for i in range(len(ours)):
        # Cuts are too irregular for a processor to predict, so there is no branch here.
        both = ours[i] & theirs[i]
        hits += both & in_step
        in_step = both | (in_step & (ours[i] == theirs[i]))
    return hits


@kernel
def _sum_of_earlier(ids: Codes, weights: Floats) -> Floats:
    """Add up the weights of the earlier items with the same id. Ids lie below their number."""
    totals = np.zeros(len(ids))
    earlier = np.zeros(len(ids))
    for i in range(len(ids)):
        earlier[i] = totals[ids[i]]
        totals[ids[i]] += weights[i]
    return earlier

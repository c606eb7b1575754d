"""Clues that a gap is a boundary: first from n-grams of symbols, and then from candidate words.

The text's lines are pieces. A clue has a value for each of their `free` gaps, or one for all.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.types import Token
from atomese.learning.words.word_counts import Fingerprints, token_spans
from atomese.support.arrays import Codes, Flags, Floats, Ints, group
from atomese.text.encoded import Encoded

Clues: TypeAlias = Iterator[tuple[str, Any]]

_LONGEST_CONTEXT = 6
_USUAL_BRANCHING = 0.7


def symbol_entropy(codes: Codes) -> float:
    """Return the bits that one symbol carries, out of context."""
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return float(-shares @ np.log2(shares))


def symbol_clues(text: Encoded, free: Flags) -> Clues:
    """Yield what the n-grams on each side say."""
    bits, ends = symbol_entropy(text.codes), text.line_ends()
    mirrored = replace(text, codes=text.codes[::-1], bounds=len(text) - text.bounds[::-1])
    forward = _looking_ahead(text, bits)
    backward = [np.roll(clue[::-1], -1) for clue in _looking_ahead(mirrored, bits)]
    cohesion = np.where(free, forward[3] + backward[3], 0) / 2
    relative = {
        "branching after": forward[0],
        "branching before": backward[0],
        "rise after": forward[1],
        "rise before": backward[1],
        "ends pieces": forward[2],
        "starts pieces": backward[2],
        "cohesion": cohesion - (np.roll(cohesion, 1) + np.roll(cohesion, -1)) / 2,
    }
    for name, clue in relative.items():
        yield name, clue[free] - clue[free].mean()
    yield "after first", np.roll(ends, 1)[free]
    yield "before last", np.roll(ends, -1)[free]
    yield "symbol bits", np.log(np.clip(bits, 4, 10))
    yield "constant", 1.0


def _looking_ahead(text: Encoded, bits: float) -> list[Floats]:
    """Measure what follows each position, trusting a longer context as far as its count allows.

    Return the branching entropy as a share of its maximum, its rise, how much likelier than usual
    the piece is to end, and how much the context tells about the next symbol. The last two leave
    the position itself out of the counts.
    """
    ends, codes = text.line_ends(), text.codes.astype(np.int64)
    end_rate = ends.mean()
    unigram = np.roll((np.bincount(codes) / len(codes))[codes], -1)
    branching, ending = np.full(len(text), _USUAL_BRANCHING), np.full(len(text), end_rate)
    predicted = unigram.copy()
    at, contexts, totals = np.arange(len(text)), codes, np.bincount(codes)
    for _ in range(_LONGEST_CONTEXT):
        repeated = totals[contexts] > 1
        at, contexts = at[repeated], contexts[repeated]
        closed = ends[at]
        inner, parents = at[~closed], contexts[~closed]
        grams = group(parents << 31 | codes[inner + 1])
        owners, size = parents[grams.firsts], len(totals)

        # Each edge counts as a symbol never seen before.
        seen = np.maximum(totals, 2)
        saved = np.bincount(owners, grams.counts * np.log2(grams.counts), size) / seen
        entropy = np.log2(seen) - saved
        share, trust = entropy / np.clip(np.log2(seen), 1, max(bits, 1)), (seen - 1) / (seen + 7)
        branching[at] += trust[contexts] * (share[contexts] - branching[at])

        closings, prior = np.bincount(contexts[closed], minlength=size), ending[at]
        weight = 3 / np.sqrt(np.maximum(prior, end_rate))
        others = totals[contexts] - 1
        ending[at] = (closings[contexts] - closed + weight * prior) / (others + weight)

        followed = (totals - closings)[owners]
        kinds = np.bincount(owners, minlength=size)[owners] - (grams.counts == 1)
        own, rest = np.maximum(grams.counts - 1.8, 0) / followed, (0.8 * kinds + 1) / followed
        predicted[inner] = own[grams.ids] + rest[grams.ids] * predicted[inner]
        at, contexts, totals = inner + 1, grams.ids.astype(np.int64), grams.counts
    rise = branching - np.roll(np.where(ends, _USUAL_BRANCHING, branching), 1)
    return [branching, rise, np.log(ending / end_rate + 0.05), np.log(predicted / unigram)]


def word_clues(text: Encoded, free: Flags, cuts: Flags, fingerprints: Fingerprints) -> Clues:
    """Yield what a segmentation says about the two words that a cut at each free gap would part."""
    starts, stops = token_spans(cuts)
    gaps, cut = free.nonzero()[0] + 1, cuts[free]
    token = cuts.cumsum()[free]
    begin, end = starts[token - cut], stops[token]
    words = fingerprints(starts, stops)
    pairs = fingerprints(starts[:-1], stops[1:])[free[stops[:-1] - 1]]

    def count(among: Ints, keys: Ints) -> Ints:
        found = group(np.concatenate([among, keys]))
        counts = np.bincount(found.ids[: len(among)], minlength=len(found.counts))
        return counts[found.ids[len(among) :]]

    whole = fingerprints(begin, end)
    as_word = count(words, whole) - ~cut
    together = as_word + count(pairs, whole) + ~cut
    left = count(words, fingerprints(begin, gaps)) - cut
    right = count(words, fingerprints(gaps, end)) - cut
    chance = (left + as_word + 0.5) * (right + as_word + 0.5) / len(words)
    usual_length = len(cuts) / len(words)
    yield "cut now", cut
    yield "together", np.log(np.maximum(together, 1))
    yield "association", np.log(np.maximum(together, 1) / chance)
    apart = np.maximum(left, right) + as_word + 1 - together
    yield "inseparable", np.log(np.maximum(together / (np.maximum(apart, 0) * 4 + 2), 1))
    yield "both known", (left > 0) & (right > 0)
    yield "whole length", np.log((end - begin) / usual_length)
    yield "shorter length", np.log(np.minimum(gaps - begin, end - gaps) / usual_length)
    yield "script change", _script_changes(text)[free]
    yield "constant", 1.0


def _script_changes(text: Encoded) -> Flags:
    """Compare neighbours by the start of their Unicode names, such as LATIN or KATAKANA."""
    names = [unicodedata.name(s, "")[:3] if text.level is Token else "" for s in text.alphabet]
    scripts = np.unique(names, return_inverse=True)[1][text.codes]
    return np.not_equal(scripts, np.roll(scripts, -1))

"""Finding the words of unspaced text, with no labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from atomese.learning.words import word_counts
from atomese.learning.words.cutting.compiled_pass import Scan
from atomese.learning.words.cutting.decoder import Decoder
from atomese.learning.words.cutting.lattice import fixed_point
from atomese.learning.words.cutting.scanner import OPEN
from atomese.learning.words.training.clues import Clues, symbol_clues, word_clues
from atomese.learning.words.word_counts import Fingerprints, WordCounts, count_words, spans_of
from atomese.support.arrays import Flags, Floats, Ints, group, offsets_of, ranges
from atomese.text.encoded import Encoded

_REVIEWS, _SWEEPS = 2, 3
_CLUE_WEIGHT = 0.5


class Weights(NamedTuple):
    """The log-odds of a boundary that one unit of each clue adds. All languages share them.

    They were fitted across corpora by benchmarks/words_weights.py, and adjusted for the final F1.
    """

    symbols: Mapping[str, float]
    words: Mapping[str, float]
    carried: float  # How much of the symbols' verdict is added to that of the words.


WEIGHTS = {
    "words": Weights(
        {
            "branching after": 2.1, "branching before": 0.0, "rise after": 3.1, "rise before": 3.6,
            "ends pieces": 0.1, "starts pieces": 0.4, "cohesion": -0.4, "after first": -1.1,
            "before last": -1.6, "symbol bits": 4.65, "constant": -9.8,
        },
        {
            "cut now": 1.2, "together": -0.4, "association": -0.45, "inseparable": -3.0,
            "both known": 0.3, "whole length": 1.15, "shorter length": 1.2, "script change": 1.15,
            "constant": 2.6,
        },
        0.4,
    ),
    "morphemes": Weights(
        {
            "branching after": -0.5, "branching before": 0.4, "rise after": 1.7, "rise before": 1.7,
            "ends pieces": -0.05, "starts pieces": -0.15, "cohesion": -0.35, "after first": -1.25,
            "before last": 1.35, "symbol bits": 0.0, "constant": -1.0,
        },
        {
            "cut now": 0.9, "together": -0.05, "association": -0.4, "inseparable": -3.0,
            "both known": 0.1, "whole length": 1.35, "shorter length": 0.7, "script change": 1.15,
            "constant": 0.9,
        },
        0.4,
    ),
}  # fmt: skip


class Pieces(NamedTuple):
    """The distinct pieces of a text, one on each line, and the gaps in them that may be cut."""

    text: Encoded
    free: Flags
    places: Ints  # Where each of their positions is in the text.


def distinct_pieces(text: Encoded, scan: Scan, which: Flags | None = None) -> Pieces:
    """Take the pieces of a folded text, or some of them, once each: a repeat is no new evidence."""
    starts, stops = scan.pieces()
    keys = Fingerprints(text.codes)(starts, stops)
    firsts = group(keys if which is None else np.where(which, keys, -1)).firsts
    starts, stops = starts[firsts], stops[firsts]
    places = ranges(starts, stops - starts)
    return Pieces(spans_of(text, starts, stops), scan.gaps[places] == OPEN, places)


def discover(parts: list[Pieces], weights: Weights) -> WordCounts:
    """Segment each set of pieces of one text by itself, and count the words of all."""
    cuts = np.concatenate([segment(each.text, each.free, weights) for each in parts])
    codes = np.concatenate([each.text.codes for each in parts])
    bounds = offsets_of(np.concatenate([np.diff(each.text.bounds) for each in parts]))
    text = replace(parts[0].text, codes=codes, bounds=bounds)
    return count_words(text, cuts, Fingerprints(codes))


def segment(pieces: Encoded, free: Flags, weights: Weights) -> Flags:
    """Find the words of distinct pieces.

    N-grams of symbols give a first guess. A model of its words then cuts the text again, and the
    words so found give better clues for the next round.
    """
    if not free.any():
        return pieces.line_ends()
    fingerprints = Fingerprints(pieces.codes)
    first_odds = _weighed(symbol_clues(pieces, free), weights.symbols)
    cuts = settled(pieces, free, first_odds, fingerprints)
    for _ in range(_REVIEWS):
        odds = _weighed(word_clues(pieces, free, cuts, fingerprints), weights.words)
        cuts = settled(pieces, free, odds + weights.carried * first_odds, fingerprints)
    return cuts


def _weighed(clues: Clues, weights: Mapping[str, float]) -> Floats:
    return np.asarray(sum(weights[name] * clue for name, clue in clues))


def settled(pieces: Encoded, free: Flags, odds: Floats, fingerprints: Fingerprints) -> Flags:
    """Cut where the odds are good, and then let every word be judged by all the others."""
    cuts, bonus = pieces.line_ends(), np.zeros(len(pieces), np.int32)
    cuts[free], bonus[free] = odds > 0, fixed_point(_CLUE_WEIGHT * odds)
    for _ in range(_SWEEPS):
        starts, stops = word_counts.token_spans(cuts)
        held = np.zeros(len(pieces), np.int32)
        held[stops - 1] = stops - starts
        decoder = Decoder(count_words(pieces, cuts, fingerprints), learning=True)
        cuts = decoder.recut(pieces, ~free, bonus, held)
    return cuts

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
from atomese.learning.words.training.fitted import Weights
from atomese.learning.words.word_counts import Fingerprints, WordCounts, count_words, spans_of
from atomese.support.arrays import Flags, Floats, Ints, group, offsets_of, ranges
from atomese.text.encoded import Encoded

_SWEEPS = 3  # How often the decoder cuts the text again in each round.
_CLUE_WEIGHT = 0.5  # The clues and the decoder partly know the same, so the clues count half.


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
    starts = starts[firsts]
    stops = stops[firsts]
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
    first_odds = weighed(symbol_clues(pieces, free), weights[0])
    cuts = settled(pieces, free, first_odds, fingerprints)
    for review in weights[1:]:
        odds = weighed(review_clues(pieces, free, cuts, fingerprints, first_odds), review)
        cuts = settled(pieces, free, odds, fingerprints)
    return cuts


def review_clues(
    pieces: Encoded, free: Flags, cuts: Flags, fingerprints: Fingerprints, first_odds: Floats
) -> Clues:
    yield from word_clues(pieces, free, cuts, fingerprints)
    yield "first odds", first_odds


def weighed(clues: Clues, weights: Mapping[str, float]) -> Floats:
    return np.asarray(sum(weights[name] * clue for name, clue in clues))


def settled(pieces: Encoded, free: Flags, odds: Floats, fingerprints: Fingerprints) -> Flags:
    """Cut where the odds are good, and then let every word be judged by all the others."""
    cuts = pieces.line_ends()
    bonus = np.zeros(len(pieces), np.int32)
    cuts[free] = odds > 0
    bonus[free] = fixed_point(_CLUE_WEIGHT * odds)
    for _ in range(_SWEEPS):
        starts, stops = word_counts.token_spans(cuts)
        held = np.zeros(len(pieces), np.int32)
        held[stops - 1] = stops - starts
        decoder = Decoder(count_words(pieces, cuts, fingerprints), learning=True)
        cuts = decoder.recut(pieces, ~free, bonus, held)
    return cuts

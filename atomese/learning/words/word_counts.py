"""Words and pairs of words with their counts, as arrays."""

from typing import NamedTuple

import numpy as np

from atomese.support.arrays import Codes, Flags, Floats, Ints, group, offsets_of, ranges
from atomese.support.pair_table import NumberedPairs
from atomese.support.vocabulary import MISSING
from atomese.text.encoded import Encoded

_BASE = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio. It is odd, so it has an inverse.


class WordCounts(NamedTuple):
    """Each line of `words` is a word. What its pairs leave of its count was beside an edge."""

    words: Encoded
    counts: Floats
    pairs: NumberedPairs

    def taken(self, which: Ints | Flags) -> "WordCounts":
        """Keep some words, by their indexes or a mask, and the pairs between them."""
        counts = self.counts[which]
        numbers = np.full(len(self.counts), MISSING)
        numbers[which] = np.arange(len(counts))
        words = spans_of(self.words, self.words.bounds[:-1][which], self.words.bounds[1:][which])
        return WordCounts(words, counts, self.pairs.renumbered(numbers, len(counts)))

    def openings(self) -> Floats:
        """Count how often each word followed no word."""
        return np.maximum(self.counts - self.pairs.right_sums, 0)

    def closings(self) -> Floats:
        """Count how often no word followed each word."""
        return np.maximum(self.counts - self.pairs.left_sums, 0)


def spans_of(text: Encoded, starts: Ints, stops: Ints) -> Encoded:
    """Make a line of each span."""
    codes = text.codes[ranges(starts, stops - starts)]
    return Encoded(text.level, text.alphabet, codes, offsets_of(stops - starts))


def token_spans(cuts: Flags) -> tuple[Ints, Ints]:
    """Return where each token starts and stops."""
    stops = cuts.nonzero()[0] + 1
    return stops - np.diff(stops, prepend=0), stops


class Fingerprints:
    """A hash of any span in constant time. It only feeds estimates, which survive a collision."""

    def __init__(self, codes: Codes) -> None:
        powers = np.full(len(codes), _BASE, np.uint64).cumprod()
        self._inverses = np.full(len(codes) + 1, pow(_BASE, -1, 2**64), np.uint64).cumprod()
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum((codes + 1).astype(np.uint64) * powers, out=self._sums[1:])

    def __call__(self, starts: Ints, stops: Ints) -> Ints:
        hashes = (self._sums[stops] - self._sums[starts]) * self._inverses[starts]
        return np.asarray(hashes * np.uint64(_BASE) >> np.uint64(1)).view(np.int64)


def count_words(text: Encoded, cuts: Flags, fingerprints: Fingerprints) -> WordCounts:
    """Count the tokens of a text, and the pairs within its lines."""
    starts, stops = token_spans(cuts)
    words = group(fingerprints(starts, stops))
    in_line = ~text.line_ends()[stops[:-1] - 1]
    lefts = np.where(in_line, words.ids[:-1], MISSING)
    return WordCounts(
        spans_of(text, starts[words.firsts], stops[words.firsts]),
        words.counts.astype(np.float64),
        NumberedPairs.counted(lefts, words.ids[1:], len(words.counts)),
    )

"""A trie of words, and finding its words in a text."""

import numpy as np

from atomese.learning.words.cutting import lattice
from atomese.learning.words.cutting.lattice import CHILDREN, COMMON, MASK, SYMBOL
from atomese.support.arrays import Codes, Flags, Ints, group, ints, offsets_of
from atomese.text.encoded import Encoded


class Trie:
    """The lines of `words`, and every n-gram in them up to length `order`.

    Node 0 is the root, and shorter strings come first, so the n-grams are the first `gram_count`.
    `grams[n - 1]` holds the node of the n-gram at each position of `words`, or 0, and `ends` holds
    each word's node. Symbols are numbered by `ranks`, commonest first, and s is the node s + 1.
    """

    def __init__(self, words: Encoded, order: int = 1) -> None:
        size = len(words.alphabet)
        by_count = np.argsort(-np.bincount(words.codes, minlength=size), kind="stable")
        self.ranks = by_count.argsort().astype(np.int32)
        self._numbers = dict(zip(words.alphabet, self.ranks.tolist(), strict=True))
        symbols = self.ranks[words.codes]
        origins, grams = _ngrams(symbols, words.bounds, size, order)
        self.gram_count, room = len(origins), int((np.diff(words.bounds) - order).clip(0).sum())
        parents, lasts, _ = origins[1:].T
        edges = lattice.hash_table(len(origins) + room, parents, lasts, np.arange(1, len(origins)))
        origins = np.pad(origins, ((0, room), (0, 0)))
        ends = np.empty(len(words.bounds) - 1, np.int32)
        used = lattice.insert_words(edges, origins, self.gram_count, symbols, words.bounds, ends)
        numbers = self._compact(origins[:used])
        self.grams, self.ends = [numbers[layer] for layer in grams], numbers[ends]
        self._is_word = np.zeros(used, np.bool_)
        self._is_word[self.ends] = True

    def _compact(self, origins: lattice.Rows) -> Codes:
        """Lay the nodes out level by level, and return the new number of each."""
        size, (parents, symbols, depths) = len(origins), origins.T
        children = np.argsort(ints(parents[1:]) << 31 | symbols[1:]) + 1
        broods, order = np.bincount(parents[1:], minlength=size), np.zeros(size, np.int64)
        lattice.breadth_first(children, offsets_of(broods), order)
        numbers = np.empty(size, np.int32)
        numbers[order] = np.arange(size)
        self.parents, self.depths, symbols = numbers[parents[order]], depths[order], symbols[order]
        bits = np.where(symbols < COMMON, 1 << np.minimum(symbols, COMMON - 1), 0)
        self.nodes = np.zeros((size + 1, 4), np.int32)
        self.nodes[:, CHILDREN] = offsets_of(broods[order]) + 1
        self.nodes[:-1, SYMBOL] = symbols
        self.nodes[:-1, MASK] = np.bincount(self.parents[1:], bits[1:], size)
        return numbers

    def symbols(self, text: Encoded) -> Codes:
        """Renumber a text's symbols as the trie's. All that it lacks share one number."""
        lacking, number = len(self._numbers), self._numbers.get
        return np.array([number(each, lacking) for each in text.alphabet], np.int32)[text.codes]

    def find(self, text: Encoded, allowed: Flags, stops: Flags) -> tuple[Ints, Ints]:
        """Return the starts and stops of the leftmost longest words in a text.

        A word begins and ends at `allowed` gaps, and runs past no gap in `stops`.
        """
        symbols, lengths = self.symbols(text), np.zeros(len(text), np.int32)
        lattice.longest_matches(self.nodes, self._is_word, symbols, allowed, stops, lengths)
        starts = lengths.nonzero()[0]
        return starts, starts + lengths[starts]


def _ngrams(
    symbols: Codes, bounds: Ints, size: int, order: int
) -> tuple[lattice.Rows, list[Codes]]:
    """Return each distinct n-gram's parent, symbol and depth, and the n-grams at each position."""
    left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(symbols))
    origins = np.zeros((size + 1, 3), np.int32)
    origins[1:, lattice.LAST_SYMBOL], origins[1:, lattice.DEPTH] = np.arange(size), 1
    grams = [symbols + 1]
    for n in range(2, order + 1):
        lasts = np.roll(symbols, 1 - n)
        found = group(np.where(left >= n, ints(grams[-1]) << 31 | lasts, -1))
        layer = grams[-1][found.firsts], lasts[found.firsts], np.full(len(found.firsts), n)
        grams.append(np.where(found.ids < 0, 0, found.ids + len(origins)))
        origins = np.concatenate([origins, np.stack(layer, axis=1)], dtype=np.int32)
    return origins, grams

"""A trie of words, and finding its words in a text."""

import numpy as np

from atomese.arrays import Codes, Flags, Ints, group
from atomese.learning.words import lattice
from atomese.learning.words.lattice import DEPTH, FALLBACK, PARENT, SYMBOL, WORD
from atomese.text.encoded import Encoded


class Trie:
    """The lines of `words`, and every n-gram in them up to length `order`.

    Node 0 is the root, and the n-grams follow it, shortest first. `grams[n - 1]` holds the node of
    the n-gram that starts at each position of `words`, or -1; `ends` holds each word's node.
    """

    def __init__(self, words: Encoded, order: int = 0) -> None:
        self._numbers = {symbol: code for code, symbol in enumerate(words.alphabet)}
        self.grams: list[Codes] = []
        layers = [np.zeros((1, WORD + 1), np.int32)]
        left = np.repeat(words.bounds[1:], np.diff(words.bounds)) - np.arange(len(words))
        parents, used = np.zeros(len(words), np.int32), 1
        for n in range(1, order + 1):
            symbols = np.roll(words.codes, 1 - n)
            found = group(np.where(left >= n, parents.astype(np.int64) << 31 | symbols, -1))
            layer = np.zeros((len(found.firsts), WORD + 1), np.int32)
            layer[:, PARENT], layer[:, SYMBOL] = parents[found.firsts], symbols[found.firsts]
            layer[:, DEPTH], layer[:, FALLBACK] = n, parents[found.firsts + 1] if n > 1 else 0
            parents = np.where(found.ids < 0, -1, found.ids + used)
            self.grams.append(parents)
            layers.append(layer)
            used += len(layer)
        self.gram_count = used
        room = int(np.maximum(np.diff(words.bounds) - order, 0).sum())
        nodes = np.concatenate([*layers, np.zeros((room, WORD + 1), np.int32)])
        known = nodes[1:used]
        self.edges = lattice.hash_table(
            len(nodes), known[:, PARENT], known[:, SYMBOL], np.arange(1, used)
        )
        self.ends = np.empty(len(words.bounds) - 1, np.int32)
        used = lattice.insert_words(self.edges, nodes, used, words.codes, words.bounds, self.ends)
        self.nodes = nodes[:used]
        self._is_word = np.zeros(used, np.bool_)
        self._is_word[self.ends] = True

    def symbols(self, text: Encoded) -> Codes:
        """Renumber a text's symbols as the trie's. All that it lacks share one number."""
        lacking, number = len(self._numbers), self._numbers.get
        return np.array([number(each, lacking) for each in text.alphabet], np.int32)[text.codes]

    def find(self, text: Encoded, allowed: Flags, stops: Flags) -> tuple[Ints, Ints]:
        """Return the starts and stops of the leftmost longest words in a text.

        A word begins and ends at `allowed` gaps, and runs past no gap in `stops`.
        """
        lengths = np.zeros(len(text), np.int32)
        lattice.longest_matches(
            self.edges, self._is_word, self.symbols(text), allowed, stops, lengths
        )
        starts = lengths.nonzero()[0]
        return starts, starts + lengths[starts]

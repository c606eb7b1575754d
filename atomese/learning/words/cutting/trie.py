"""A trie of words, and the kernels that build it and walk it.

Cache misses take most of the time, so the trie is compact: its nodes are numbered level by level,
with the children of each node together and in order.
"""

from collections.abc import Iterable

import numpy as np

from atomese.learning.words.hash_table import (
    KEY,
    SUBKEY,
    VALUE,
    Rows,
    hash_table,
    slot_of,
    unsigned,
    wide,
)
from atomese.support.arrays import Codes, Ints, group, ints, offsets_of
from atomese.support.kernels import inline_kernel, kernel
from atomese.support.vocabulary import Vocabulary
from atomese.text.encoded import Encoded

COMMON = 31  # How many symbols have a bit in a node's mask.

_ODD_BITS = 0x5555555555555555
_ODD_PAIRS = 0x3333333333333333
_ODD_NIBBLES = 0x0F0F0F0F0F0F0F0F
_EACH_BYTE = 0x0101010101010101

# The columns of the nodes, and of a trie that is being built.
MASK, CHILDREN, FALLBACK, SYMBOL = range(4)
PARENT, LAST_SYMBOL, DEPTH = range(3)


class Trie:
    """The lines of `words`, and every n-gram in them up to length `order`.

    Node 0 is the root, and shorter strings come first, so the n-grams are the first `gram_count`.
    `grams[n - 1]` holds the node of the n-gram at each position of `words`, or 0, and `ends` holds
    each word's node. `symbols` are numbered commonest first, and the symbol s is the node s + 1.
    """

    def __init__(self, words: Encoded, order: int = 1) -> None:
        size = len(words.alphabet)
        by_count = np.argsort(-np.bincount(words.codes, minlength=size), kind="stable")
        self.symbols, ranks = Vocabulary(words.alphabet).taken(by_count)
        symbols = ranks.astype(np.int32)[words.codes]
        origins, grams = _ngrams(symbols, words.bounds, size, order)
        self.gram_count = len(origins)
        room = int((np.diff(words.bounds) - order).clip(0).sum())  # For the words' longer prefixes.
        parents, lasts, _ = origins[1:].T
        edges = hash_table(len(origins) + room, parents, lasts, np.arange(1, len(origins)))
        origins = np.pad(origins, ((0, room), (0, 0)))
        ends = np.empty(len(words.bounds) - 1, np.int32)
        used = _insert_words(edges, origins, self.gram_count, symbols, words.bounds, ends)
        numbers = self._compact(origins[:used])
        self.grams = [numbers[layer] for layer in grams]
        self.ends = numbers[ends]

    def _compact(self, origins: Rows) -> Codes:
        """Lay the nodes out level by level, and return the new number of each."""
        size = len(origins)
        parents, symbols, depths = origins.T
        children = np.argsort(ints(parents[1:]) << 31 | symbols[1:]) + 1
        broods = np.bincount(parents[1:], minlength=size)
        order = np.zeros(size, np.int64)
        _breadth_first(children, offsets_of(broods), order)
        numbers = np.empty(size, np.int32)
        numbers[order] = np.arange(size)
        self.parents = numbers[parents[order]]
        self.depths = depths[order]
        symbols = symbols[order]
        bits = np.where(symbols < COMMON, 1 << np.minimum(symbols, COMMON - 1), 0)
        self.nodes = np.zeros((size + 1, 4), np.int32)
        self.nodes[:, CHILDREN] = offsets_of(broods[order]) + 1
        self.nodes[:-1, SYMBOL] = symbols
        self.nodes[:-1, MASK] = np.bincount(self.parents[1:], bits[1:], size)
        return numbers

    def numbers(self, symbols: Iterable[str]) -> Codes:
        """Return each symbol's number. All that the trie lacks share the next one."""
        return self.symbols.numbers(symbols, unknown=len(self.symbols)).astype(np.int32)


def _ngrams(symbols: Codes, bounds: Ints, size: int, order: int) -> tuple[Rows, list[Codes]]:
    """Return each distinct n-gram's parent, symbol and depth, and the n-grams at each position."""
    left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(symbols))
    origins = np.zeros((size + 1, 3), np.int32)
    origins[1:, LAST_SYMBOL] = np.arange(size)
    origins[1:, DEPTH] = 1
    grams = [symbols + 1]
    for n in range(2, order + 1):
        lasts = np.roll(symbols, 1 - n)
        found = group(np.where(left >= n, ints(grams[-1]) << 31 | lasts, -1))
        layer = grams[-1][found.firsts], lasts[found.firsts], np.full(len(found.firsts), n)
        grams.append(np.where(found.ids < 0, 0, found.ids + len(origins)))
        origins = np.concatenate([origins, np.stack(layer, axis=1)], dtype=np.int32)
    return origins, grams


@kernel
def _insert_words(
    edges: Rows, origins: Rows, used: int, symbols: Codes, bounds: Ints, found: Codes
) -> int:
    """Add words to a trie of hashed edges, note each one's node in `found`, and count the nodes.

    A row of `origins` is a node's parent, symbol and depth. Both tables have room enough.
    """
    for word in range(len(found)):
        node = wide(0)
        for i in range(bounds[word], bounds[word + 1]):
            slot = slot_of(edges, node, wide(symbols[i]))
            if edges[slot, KEY] < 0:
                edges[slot, KEY] = origins[used, PARENT] = node
                edges[slot, SUBKEY] = origins[used, LAST_SYMBOL] = symbols[i]
                edges[slot, VALUE] = used
                origins[used, DEPTH] = origins[node, DEPTH] + 1
                used += 1
            node = wide(edges[slot, VALUE])
        found[word] = node
    return used


@kernel
def _breadth_first(children: Ints, bounds: Ints, order: Ints) -> None:
    """List a tree's nodes level by level, after the root, which is 0."""
    listed = 1
    for node in order:
        for i in range(bounds[node], bounds[node + 1]):
            order[listed] = children[i]
            listed += 1


@inline_kernel
def _count_bits(bits: int) -> int:
    """Count by halving. The compiler knows this idiom, and makes one instruction of it."""
    bits -= (bits >> 1) & _ODD_BITS
    bits = (bits & _ODD_PAIRS) + ((bits >> 2) & _ODD_PAIRS)
    bits = (bits + (bits >> 4)) & _ODD_NIBBLES
    return (bits * _EACH_BYTE >> 56) & 0xFF


@inline_kernel
def child_of(nodes: Rows, node: int, symbol: int) -> int:
    """Return a node's child by a symbol, or 0.

    A node's mask lists its children by common symbols. The others are found by bisection.
    """
    mask = wide(nodes[unsigned(node), MASK])
    low = wide(nodes[unsigned(node), CHILDREN])
    if symbol < COMMON:
        earlier = _count_bits(mask & ((1 << symbol) - 1))
        return int(low + earlier if (mask >> symbol) & 1 else 0)
    size = nodes[unsigned(node + 1), CHILDREN] - low
    if node == 0:
        return int(low + symbol if symbol < size else 0)
    while size > 1:
        low += (size >> 1) * (nodes[unsigned(low + (size >> 1)), SYMBOL] <= symbol)
        size -= size >> 1
    return int(low if size > 0 and nodes[unsigned(low), SYMBOL] == symbol else 0)


@kernel
def step(nodes: Rows, node: int, symbol: int) -> int:
    """Read a symbol, and return the node of the longest suffix that is in the trie."""
    while True:
        child = child_of(nodes, node, symbol)
        if child or node == 0:
            return child
        node = wide(nodes[node, FALLBACK])

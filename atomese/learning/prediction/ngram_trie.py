"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998), as KenLM estimates it.

The n-grams are read off the sorted suffixes of the text, and held as a trie in flat arrays. Node 0
is the empty context. The unigrams follow, one for each symbol, and then each longer order, sorted.
"""

from typing import NamedTuple

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.streams.index.suffixes import (
    END,
    SymbolArray,
    common_prefixes,
    join_lines,
    narrowest,
    sort_suffixes,
)
from atomese.support.arrays import LOW_31, Bytes, Codes, Floats, Ints, bisected, offsets_of
from atomese.support.kernels import inline_kernel, kernel
from atomese.support.memory import fits

# A model's symbols: three marks, and then the text's own. Symbol `s` is the node `s`.
ROOT = END
START, STOP, UNKNOWN, FIRST_SYMBOL = 1, 2, 3, 4

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # Those of KenLM's --discount_fallback.

_NODE_BYTES = 32


class NgramTrie(NamedTuple):
    """The children of a node are those from its `first_children` entry up to the next node's."""

    symbols: Codes  # the last symbol of each n-gram
    first_children: Codes
    shorter: Codes  # the n-gram without its first symbol
    probabilities: Floats  # of the last symbol, after the others
    backoffs: Floats  # the share that the n-gram, as a context, leaves to the shorter context
    bounds: Ints  # the n-grams are the nodes from `bounds[n]` up to `bounds[n + 1]`

    @property
    def order(self) -> int:
        return len(self.bounds) - 2

    def predict(self, text: Codes) -> Floats:
        """Return the probability of each symbol of some lines, each of which ends in STOP."""
        return _predict(*self[:-1], text)

    def distribution(self, context: Codes) -> Floats:
        """Return the probability of every symbol after a context, which may begin with START."""
        return _distribution(*self[:-1], context[-self.order :])


def estimate(codes: Codes, bounds: Ints, size: int, order: int) -> NgramTrie:
    """Estimate a model from lines of codes below `size`. Code `c` is symbol `c + FIRST_SYMBOL`."""
    size += FIRST_SYMBOL
    text = _marked_text(codes, bounds, size)
    suffixes = sort_suffixes(text)
    shared = common_prefixes(text, suffixes)
    room = _room(text, order)[suffixes]
    sizes = _count_ngrams(shared, room, order)
    sizes[0] = 1  # The root.
    sizes[1] = size - 1  # Every symbol has a unigram, even UNKNOWN, which never occurs.
    trie = _empty_trie(offsets_of(sizes))
    counts = np.zeros(len(trie.symbols), np.int32)
    trie.symbols[:size] = np.arange(size)
    trie.first_children[ROOT] = START
    occurrences = np.bincount(text, minlength=size)
    if order == 1:
        counts[STOP:size] = occurrences[STOP:]
    next_ranks = _next_ranks(text, suffixes, offsets_of(occurrences))
    nodes = np.repeat(trie.symbols[:size], occurrences)
    for n in range(2, order + 1):
        # An n-gram counts the distinct symbols before it. If it is of the highest order, or begins
        # with START and so sorts first, it counts its occurrences instead.
        counted = len(text) if n == order else int(occurrences[:STOP].sum())
        nodes = _add_order(next_ranks, shared, room, nodes, n, counted, trie, counts)
    for n in range(1, order + 1):
        first, stop = trie.bounds[n : n + 2]
        _interpolate(trie, counts, _discounts(_tally(counts[first:stop])), n)
    return trie


def _marked_text(codes: Codes, bounds: Ints, size: int) -> SymbolArray:
    """Join the lines, with START before each and STOP after it."""
    marks = np.tile(np.array([START, STOP], np.int32), len(bounds) - 1)
    marked = np.insert(codes + FIRST_SYMBOL, np.repeat(bounds, 2)[1:-1], marks)
    bounds = bounds + 2 * np.arange(len(bounds))
    return join_lines(marked, bounds, np.arange(size, dtype=narrowest(size - 1)))


def _empty_trie(bounds: Ints) -> NgramTrie:
    size = int(bounds[-1])
    needed = size * _NODE_BYTES
    if size > LOW_31 or not fits(needed):
        raise AtomeseValueError(
            f"a model of order {len(bounds) - 2} has {size:,} n-grams and needs "
            f"{needed / 1e9:,.1f} GB, which is too much here; lower the order, or use fewer streams"
        )
    symbols = np.zeros(size, np.int32)
    shorter = np.zeros(size, np.int32)
    first_children = np.full(size + 1, size, np.int32)
    return NgramTrie(symbols, first_children, shorter, np.zeros(size), np.ones(size), bounds)


def _discounts(tally: Ints) -> Floats:
    """Return what is taken from a count of 0, 1, 2, and 3 or more, given how many have each."""
    if tally[1:5].all():
        counts = np.arange(1, 4)
        scale = tally[1] / (tally[1] + 2 * tally[2])
        discounts = counts - (counts + 1) * scale * tally[2:5] / tally[1:4]
        if (discounts > 0).all():  # Else some context would leave nothing for what is new.
            return np.array([0.0, *discounts])
    return np.array([0.0, *FALLBACK_DISCOUNTS])


@kernel
def _tally(counts: Codes) -> Ints:
    """Count the n-grams whose count is 0, 1, 2, 3, 4, and more."""
    tally = np.zeros(6, np.int64)
    for count in counts:
        tally[min(count, 5)] += 1
    return tally


@kernel
def _room(text: SymbolArray, order: int) -> Bytes:
    """Count the symbols from each position to the next END, up to `order`."""
    room = np.zeros(len(text), np.uint8)
    for i in range(len(text) - 2, -1, -1):
        if text[i] != END:
            room[i] = min(room[i + 1] + 1, order)
    return room


@kernel
def _count_ngrams(shared: Codes, room: Bytes, order: int) -> Ints:
    """Count the distinct n-grams of each length. A suffix adds those that it does not share."""
    steps = np.zeros(order + 2, np.int64)
    for rank in range(len(shared)):
        steps[min(shared[rank], room[rank]) + 1] += 1
        steps[room[rank] + 1] -= 1
    return np.cumsum(steps)[:-1]


@kernel
def _next_ranks(text: SymbolArray, suffixes: Codes, firsts: Ints) -> Codes:
    """Find the rank of what is left of each sorted suffix without its first symbol.

    Suffixes with one first symbol sort as their remainders do. `firsts` says where they start.
    """
    next_ranks = np.empty_like(suffixes)
    for rank in range(len(suffixes)):
        symbol = text[suffixes[rank] - 1]
        next_ranks[firsts[symbol]] = rank
        firsts[symbol] += 1
    return next_ranks


@kernel
def _add_order(
    next_ranks: Codes,
    shared: Codes,
    room: Bytes,
    below: Codes,
    n: int,
    counted: int,
    trie: NgramTrie,
    counts: Codes,
) -> Codes:
    """Add the n-grams, given the (n - 1)-gram that begins each sorted suffix. Return its n-gram.

    The first `counted` suffixes add to their n-grams' counts, and each n-gram adds one to the
    count of the shorter one that it ends with.
    """
    symbols, first_children, shorter, _, _, bounds = trie
    nodes = np.empty_like(below)
    node = bounds[n] - 1
    next_parent = bounds[n - 1]  # The first shorter n-gram whose children have not begun.
    for rank in range(len(below)):
        if room[rank] < n:
            continue
        if shared[rank] < n:  # The suffixes are sorted, so this n-gram is new.
            node += 1
            shorter[node] = below[next_ranks[rank]]
            while next_parent <= below[rank]:
                first_children[next_parent] = node
                next_parent += 1
        nodes[rank] = node
        if rank < counted:
            counts[node] += 1
    first_children[next_parent : bounds[n]] = bounds[n + 1]
    for node in range(bounds[n], bounds[n + 1]):
        symbols[node] = symbols[shorter[node]]
        counts[shorter[node]] += 1
    return nodes


@kernel
def _interpolate(trie: NgramTrie, counts: Codes, discounts: Floats, n: int) -> None:
    """Fill in the n-grams' probabilities and their contexts' backoffs, from the order below.

    Below the unigrams, every symbol but START is equally likely.
    """
    _, first_children, shorter, probabilities, backoffs, bounds = trie
    for node in range(bounds[n], bounds[n + 1]):
        probabilities[node] = probabilities[shorter[node]] if n > 1 else 1 / (bounds[2] - STOP)
    for context in range(bounds[n - 1], bounds[n]):
        first = first_children[context]
        stop = first_children[context + 1]
        total = 0
        taken = 0.0  # What the discounts take is shared out as the shorter context would.
        for node in range(first, stop):
            total += counts[node]
            taken += discounts[min(counts[node], 3)]
        if total:
            backoffs[context] = taken / total
        for node in range(first, stop):
            kept = counts[node] - discounts[min(counts[node], 3)]
            probabilities[node] = (kept + taken * probabilities[node]) / total
    probabilities[START] = 0.0


@inline_kernel
def _child(symbols: Codes, first_children: Codes, context: int, symbol: int) -> int:
    """Find the n-gram that extends a context by a symbol, or else return ROOT."""
    if context == ROOT:
        return symbol
    stop = first_children[context + 1]
    child = bisected(symbols, symbol, first_children[context], stop)
    return child if child < stop and symbols[child] == symbol else ROOT


@kernel
def _predict(
    symbols: Codes,
    first_children: Codes,
    shorter: Codes,
    probabilities: Floats,
    backoffs: Floats,
    text: Codes,
) -> Floats:
    """Walk the text. `context` is always the longest n-gram of the model that ends here."""
    predicted = np.ones(len(text))
    context = START
    for i in range(len(text)):
        node = _child(symbols, first_children, context, text[i])
        while node == ROOT:
            predicted[i] *= backoffs[context]
            context = shorter[context]
            node = _child(symbols, first_children, context, text[i])
        predicted[i] *= probabilities[node]
        context = START if text[i] == STOP else node
    return predicted


@kernel
def _distribution(
    symbols: Codes,
    first_children: Codes,
    shorter: Codes,
    probabilities: Floats,
    backoffs: Floats,
    text: Codes,
) -> Floats:
    """Give each symbol its probability in the longest context that it was seen to follow."""
    context = ROOT
    for symbol in text:
        while _child(symbols, first_children, context, symbol) == ROOT:
            context = shorter[context]
        context = _child(symbols, first_children, context, symbol)
    predicted = np.zeros(first_children[START])  # The unigrams end where the bigrams begin.
    share = 1.0
    while True:
        for node in range(first_children[context], first_children[context + 1]):
            if not predicted[symbols[node]]:
                predicted[symbols[node]] = share * probabilities[node]
        if context == ROOT:
            return predicted
        share *= backoffs[context]
        context = shorter[context]

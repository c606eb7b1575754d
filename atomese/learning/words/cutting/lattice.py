"""The compiled loops: a trie of words, and the best path through the words of a text.

A hash table's rows are two keys and two values. Cache misses take most of the time, so the trie
is searched in a compact form instead: its nodes are numbered level by level, children together.
Scores are natural logarithms in fixed point, so a path's score is exact on any machine.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Codes, Flags, Ints
from atomese.support.kernels import kernel

Rows: TypeAlias = NDArray[np.int32]

UNIT = 256  # One nat.
COMMON = 31  # How many symbols have a bit in a node's mask.
ORDER = 4  # The longest n-gram of the spelling model.
EDGE, NEW = 0, 1  # The two words that every model has: a piece's edge, and any unknown word.

# The columns of the trie's nodes, and of the words. Some are followed by their held-out version.
MASK, CHILDREN, FALLBACK, SYMBOL = range(4)
LENGTH, SHORTER, BACKOFF, CLOSING, CEILING, ALONE = range(6)
# The columns of a hash table, of a trie that is being built, and of the automaton's outputs.
KEY, SUBKEY, VALUE = range(3)
PARENT, LAST_SYMBOL, DEPTH = range(3)
LONGEST_WORD, LONGEST_GRAM = range(2)

_wide: Any = np.int64  # One integer type for all arguments compiles each kernel once.
_NEVER = -(1 << 60)
_BEAM = 5 * UNIT
_GOLDEN = -7046029254386353131  # 2**64 over the golden ratio, signed: Fibonacci hashing.


def fixed_point(nats: Any) -> Codes:
    """Round scores, which must not be NaN."""
    return np.asarray(np.clip(np.rint(nats * UNIT), -(1 << 30), 1 << 30), np.int32)


def hash_table(room: int, *columns: NDArray[Any]) -> Rows:
    """Make a table that holds these distinct rows, and is at most half full with `room` rows."""
    table = np.full((4 << (room // 2).bit_length(), 4), -1, np.int32)
    rows = np.zeros((len(columns[0]), 4), np.int32)
    for at, column in enumerate(columns):
        rows[:, at] = column
    _fill(table, rows)
    return table


@kernel
def _slot(table: Rows, first: int, second: int) -> int:
    """Return the row that has these keys, or else the empty row where they belong."""
    mask = len(table) - 1
    slot = (((first << 32) + second) * _GOLDEN >> 33) & mask
    while table[slot, KEY] >= 0 and (table[slot, KEY] != first or table[slot, SUBKEY] != second):
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(table: Rows, rows: Rows) -> None:
    """Copy each row to the slot of its keys. The table has an empty row for each."""
    for i in range(len(rows)):
        slot = _slot(table, _wide(rows[i, KEY]), _wide(rows[i, SUBKEY]))
        for column in range(table.shape[1]):
            table[slot, column] = rows[i, column]


@kernel
def insert_words(
    edges: Rows, origins: Rows, used: int, symbols: Codes, bounds: Ints, found: Codes
) -> int:
    """Add words to a trie of hashed edges, note each one's node in `found`, and count the nodes.

    A row of `origins` is a node's parent, symbol and depth. Both tables have room enough.
    """
    for word in range(len(found)):
        node = _wide(0)
        for i in range(bounds[word], bounds[word + 1]):
            slot = _slot(edges, node, _wide(symbols[i]))
            if edges[slot, KEY] < 0:
                edges[slot, KEY] = origins[used, PARENT] = node
                edges[slot, SUBKEY] = origins[used, LAST_SYMBOL] = symbols[i]
                edges[slot, VALUE], origins[used, DEPTH] = used, origins[node, DEPTH] + 1
                used += 1
            node = _wide(edges[slot, VALUE])
        found[word] = node
    return used


@kernel
def breadth_first(children: Ints, bounds: Ints, order: Ints) -> None:
    """List a tree's nodes level by level, after the root, which is 0."""
    listed = 1
    for node in order:
        for i in range(bounds[node], bounds[node + 1]):
            order[listed] = children[i]
            listed += 1


@kernel
def _step(nodes: Rows, node: int, symbol: int) -> int:
    """Read a symbol, and return the node of the longest suffix that is in the trie.

    A node's mask lists its children by common symbols. The others are found by bisection.
    """
    child = 0
    while node and not child:
        mask, low = _wide(nodes[node, MASK]), _wide(nodes[node, CHILDREN])
        if symbol >= COMMON:
            size = nodes[node + 1, CHILDREN] - low
            while size > 1:
                low += (size >> 1) * (nodes[low + (size >> 1), SYMBOL] <= symbol)
                size -= size >> 1
            child = low * ((size > 0) & (nodes[low, SYMBOL] == symbol))
        elif (mask >> symbol) & 1:
            bits = mask & ((1 << symbol) - 1)  # The earlier children, counted by bit halving.
            bits -= (bits >> 1) & 0x55555555
            bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
            child = low + ((((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24) & 63)
        node = _wide(nodes[node, FALLBACK])
    single = (symbol + 1) * (symbol + 1 < nodes[1, CHILDREN])
    return int(child if child else single)


@kernel
def link_suffixes(nodes: Rows, parents: Codes, grams: int, outputs: Rows, words: Rows) -> None:
    """Make the trie an Aho-Corasick automaton, in which each node lists the words that end it.

    A row of `outputs` is the longest of those words, and the longest of the first `grams` nodes.
    """
    for node in range(1, len(parents)):
        suffix = _wide(0)
        if parents[node]:
            suffix = _step(nodes, _wide(nodes[parents[node], FALLBACK]), _wide(nodes[node, SYMBOL]))
        nodes[node, FALLBACK] = suffix
        outputs[node, LONGEST_GRAM] = node if node < grams else outputs[suffix, LONGEST_GRAM]
        if outputs[node, LONGEST_WORD]:
            words[outputs[node, LONGEST_WORD], SHORTER] = outputs[suffix, LONGEST_WORD]
        else:
            outputs[node, LONGEST_WORD] = outputs[suffix, LONGEST_WORD]


@kernel
def longest_matches(
    nodes: Rows, is_word: Flags, symbols: Codes, allowed: Flags, stops: Flags, lengths: Codes
) -> None:
    """Note where the leftmost longest words start. Each lies between `allowed` gaps and stops."""
    start = 0
    while start < len(symbols):
        node = _wide(0)
        for i in range(start, len(symbols) if start == 0 or allowed[start - 1] else start):
            child = _step(nodes, node, _wide(symbols[i]))
            node = child if nodes[node, CHILDREN] <= child < nodes[node + 1, CHILDREN] else 0
            if is_word[node] and allowed[i]:
                lengths[start] = i + 1 - start
            if node == 0 or stops[i]:
                break
        start += max(lengths[start], 1)


@kernel
def best_cuts(
    nodes: Rows, outputs: Rows, spelling: NDArray[np.int16], words: Rows, pairs: Rows,
    symbols: Codes, starts: Ints, stops: Ints, joined: Flags, bonus: Codes, held: Codes,
    paths: Ints, cuts: Flags,
) -> None:  # fmt: skip
    """Cut each piece along its likeliest path, keeping the two best paths to each gap.

    A row of `paths` is twice a score, its last word, that word's start and the path before it, and
    then the best score and path with which to back off. While learning, a cut earns its `bonus`,
    and the word of length `held[i]` that now ends at `i` is scored without its own count.
    """
    spelled, since = np.empty(ORDER, np.int64), np.empty(ORDER, np.int64)  # Unknown words so far.
    learning = len(held) > 0
    for piece in range(len(starts)):
        first, size, node = starts[piece], stops[piece] - starts[piece], _wide(0)
        paths[0, 0], paths[0, 1], paths[0, 2], paths[0, 4] = 0, EDGE, -1, _NEVER
        paths[0, 8], paths[0, 9] = words[EDGE, BACKOFF], 0
        for k in range(ORDER):
            spelled[k], since[k] = _NEVER, 0
        for end in range(1, size + 1):  # Touching the rows now overlaps their cache misses.
            node = _step(nodes, node, _wide(symbols[first + end - 1]))
            word, row = _wide(outputs[node, 0]), _wide(outputs[node, 1])
            paths[end, 0], paths[end, 1] = word, row
            paths[end, 2] = words[word, LENGTH] + spelling[row, 0]
        for end in range(1, size + 1):
            at = first + end - 1
            word, row, last = paths[end, 0], paths[end, 1], ORDER - 1
            if spelled[last - 1] > spelled[last]:
                spelled[last], since[last] = spelled[last - 1], since[last - 1]
            for k in range(last - 1, 0, -1):
                spelled[k], since[k] = spelled[k - 1], since[k - 1]
            spelled[0], since[0] = paths[end - 1, 8], end - 1
            best, best_start = _NEVER, 0
            for k in range(ORDER):
                spelled[k] += spelling[row, k]
                if spelled[k] + spelling[row, ORDER + k] > best:
                    best, best_start = spelled[k] + spelling[row, ORDER + k], since[k]
            if joined[at] and end < size:
                paths[end, 0] = paths[end, 4] = paths[end, 8] = _NEVER
                continue

            best += words[NEW, CLOSING] if end == size else 0
            best_word, best_path = NEW, paths[best_start, 9]
            second, second_word, second_start, second_path = _NEVER, NEW, 0, 0
            while word:
                start = end - words[word, LENGTH]
                own = _wide(learning and held[at] == end - start)
                closing = words[word, CLOSING] if end == size else 0
                score, path = paths[start, 8] + words[word, ALONE + own], paths[start, 9]
                for before in (0, 4):
                    reach = paths[start, before] + words[word, CEILING]
                    if reach > score and reach + closing > max(second, best - _BEAM):
                        slot = _slot(pairs, paths[start, before + 1], word)
                        if pairs[slot, 0] >= 0:
                            length = start - paths[start, before + 2]
                            both = own and (start == 0 or held[first + start - 1] == length)
                            paired = paths[start, before] + pairs[slot, 3 if both else 2]
                            if paired > score:
                                score, path = paired, before
                score += closing
                if score > best:
                    second, second_word = best, best_word
                    second_start, second_path = best_start, best_path
                    best, best_word, best_start, best_path = score, word, start, path
                elif score > second:
                    second, second_word, second_start, second_path = score, word, start, path
                word = _wide(words[word, SHORTER])

            earned = bonus[at] if learning else 0
            paths[end, 0], paths[end, 1] = best + earned, best_word
            paths[end, 2], paths[end, 3] = best_start, best_path
            paths[end, 4] = second + earned if second > best - _BEAM else _NEVER
            paths[end, 5], paths[end, 6], paths[end, 7] = second_word, second_start, second_path
            best += words[best_word, BACKOFF]
            second += words[second_word, BACKOFF]
            paths[end, 8], paths[end, 9] = max(best, second) + earned, 4 if second > best else 0

        end, path = size, 0
        while end > 0:
            cuts[first + end - 1] = True
            end, path = paths[end, path + 2], paths[end, path + 3]

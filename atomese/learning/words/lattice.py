"""The compiled loops: a trie of words, and the best path through the words of a text.

Both the trie and the word pairs live in hash tables whose rows are two keys and two values.
Scores are natural logarithms in fixed point, so a path's score is exact on any machine.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.arrays import Codes, Flags, Ints
from atomese.compiled import kernel

Rows: TypeAlias = NDArray[np.int32]

UNIT = 256  # One nat.
ORDER = 4  # The longest n-gram of the spelling model.
EDGE, NEW = 0, 1  # The two words that every model has: a piece's edge, and any unknown word.

# The columns of the trie's nodes, and of the words. Some are followed by their held-out version.
PARENT, SYMBOL, DEPTH, FALLBACK, SPELLING, WORD = range(6)
LENGTH, SHORTER, BACKOFF, CLOSING, CEILING, ALONE = range(6)

_wide: Any = np.int64  # One integer type for all arguments compiles each kernel once.
_NEVER = -(1 << 60)
_BEAM = 5 * UNIT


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
    slot = (((first << 32) + second) * -7046029254386353131 >> 33) & mask
    while table[slot, 0] >= 0 and (table[slot, 0] != first or table[slot, 1] != second):
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(table: Rows, rows: Rows) -> None:
    for i in range(len(rows)):
        slot = _slot(table, _wide(rows[i, 0]), _wide(rows[i, 1]))
        for column in range(4):
            table[slot, column] = rows[i, column]


@kernel
def insert_words(
    edges: Rows, nodes: Rows, used: int, symbols: Codes, bounds: Ints, found: Codes
) -> int:
    """Add each word to a trie that has room, note its node in `found`, and count the nodes."""
    for word in range(len(found)):
        node = _wide(0)
        for i in range(bounds[word], bounds[word + 1]):
            slot = _slot(edges, node, _wide(symbols[i]))
            if edges[slot, 0] < 0:
                edges[slot, 0] = nodes[used, PARENT] = node
                edges[slot, 1] = nodes[used, SYMBOL] = symbols[i]
                edges[slot, 2], nodes[used, DEPTH] = used, nodes[node, DEPTH] + 1
                used += 1
            node = _wide(edges[slot, 2])
        found[word] = node
    return used


@kernel
def _step(edges: Rows, nodes: Rows, node: int, symbol: int) -> int:
    """Read a symbol, and return the node of the longest suffix that is in the trie."""
    while True:
        child = edges[_slot(edges, node, symbol), 2]
        if child >= 0 or node == 0:
            return int(max(_wide(child), 0))
        node = _wide(nodes[node, FALLBACK])


@kernel
def link_suffixes(edges: Rows, nodes: Rows, words: Rows, by_depth: Ints) -> None:
    """Make the trie an Aho-Corasick automaton, in which each node lists the words that end it."""
    for node in by_depth:
        suffix = _wide(0)
        if nodes[node, DEPTH] > 1:
            start = _wide(nodes[nodes[node, PARENT], FALLBACK])
            suffix = _step(edges, nodes, start, _wide(nodes[node, SYMBOL]))
        nodes[node, FALLBACK] = suffix
        nodes[node, SPELLING] = node if nodes[node, DEPTH] <= ORDER else nodes[suffix, SPELLING]
        if nodes[node, WORD]:
            words[nodes[node, WORD], SHORTER] = nodes[suffix, WORD]
        else:
            nodes[node, WORD] = nodes[suffix, WORD]


@kernel
def longest_matches(
    edges: Rows, is_word: Flags, symbols: Codes, allowed: Flags, stops: Flags, lengths: Codes
) -> None:
    """Note where the leftmost longest words start. Each lies between `allowed` gaps and stops."""
    start = 0
    while start < len(symbols):
        node = _wide(0)
        for i in range(start, len(symbols) if start == 0 or allowed[start - 1] else start):
            node = _wide(edges[_slot(edges, node, _wide(symbols[i])), 2])
            if node >= 0 and is_word[node] and allowed[i]:
                lengths[start] = i + 1 - start
            if node < 0 or stops[i]:
                break
        start += max(lengths[start], 1)


@kernel
def best_cuts(
    edges: Rows, nodes: Rows, spelling: Rows, words: Rows, pairs: Rows, symbols: Codes,
    starts: Ints, stops: Ints, joined: Flags, bonus: Codes, held: Codes, paths: Ints, cuts: Flags,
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
        for end in range(1, size + 1):
            at = first + end - 1
            node = _step(edges, nodes, node, _wide(symbols[at]))
            row, last = nodes[node, SPELLING], ORDER - 1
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
            word = _wide(nodes[node, WORD])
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

"""The kernels that find the likeliest path through the words of a piece of text.

Scores are natural logarithms in fixed point, so a path's score is exact on any machine.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.learning.words.cutting.trie import FALLBACK, SYMBOL, child_of, step
from atomese.learning.words.hash_table import Rows, unsigned, wide
from atomese.support.arrays import Codes, Flags, Ints
from atomese.support.kernels import inline_kernel, kernel

UNIT = 256  # One nat.
BEAM = 5 * UNIT  # A second path that is this much worse than the best is dropped.
ORDER = 4  # The longest n-gram of the spelling model.

# The words that every model has: a piece's edge, and an unknown word of each length up to ORDER.
# The last of those stands for all the longer ones too. The known words come after them.
EDGE = 0
NEW = 1
LONG_NEW = ORDER
FIRST_KNOWN = ORDER + 1

# The columns of `Tables.outputs`.
LONGEST_WORD, LONGEST_GRAM = range(2)
# The columns of `Tables.words`: a word's length, and the longest word that ends it; its two offsets
# into `Tables.gains`; the scores of backing off after it, and of closing a piece after it; and its
# score after backing off, with and without one of its occurrences.
LENGTH, SHORTER, AS_LEFT, AS_RIGHT, BACKOFF, CLOSING, ALONE, HELD_ALONE, WORD_COLUMNS = range(9)

# Comparing paths by `if` is slow, since the processor cannot guess the outcome. So a path is one
# integer, and `max` picks the best. From the top, its bits are its score, its last word, and which
# of the two paths to that word's start it extends.
SECOND, BEST = range(2)
_SCORE_SHIFT = 22
MOST_WORDS = 1 << (_SCORE_SHIFT - 1)
_NO_PATH = -(1 << 62)

# A row of `gaps` has three columns for each of the two paths to a gap, at SECOND or BEST from
# these: the path, the start of a path that goes on from it, and its last word's AS_LEFT. Then come
# the automaton's outputs, and the start of the best unknown word of ORDER or more symbols.
_PATH, _ONWARD, _LEFT = range(0, 6, 2)
_FOUND_WORD, _FOUND_GRAM, _LONG_START, _GAP_COLUMNS = range(6, 10)

# How many pieces are walked at once, and the columns of `lanes`.
_LANES = 8
_NODE, _AT, _STOP = range(3)


class Tables(NamedTuple):
    """A decoder's model."""

    nodes: Rows  # The trie of the words and of their n-grams.
    outputs: Rows  # For each node, the longest word and the longest n-gram that end it.
    spelling: NDArray[np.int16]  # For each n-gram, ORDER scores of reading and ORDER of ending.
    words: Rows
    # What a pair scores above backing off, at the left word's AS_LEFT plus the right's AS_RIGHT.
    # Words in no listed pair share offsets that lead to 0, so a look-up needs no test. While
    # learning, two more gains follow: for a right word that is held, and for a pair that is.
    gains: NDArray[np.uint16]


def fixed_point(nats: Any) -> Codes:
    """Round scores, which must not be NaN."""
    return np.asarray(np.clip(np.rint(nats * UNIT), -(1 << 30), 1 << 30), np.int32)


@kernel
def link_suffixes(nodes: Rows, parents: Codes, grams: int, outputs: Rows, words: Rows) -> None:
    """Make the trie an Aho-Corasick automaton, in which each node lists the words that end it.

    The first `grams` nodes are the n-grams. `outputs` already has the word that each node is.
    """
    for node in range(1, len(parents)):
        suffix = wide(0)
        if parents[node]:
            suffix = step(nodes, wide(nodes[parents[node], FALLBACK]), wide(nodes[node, SYMBOL]))
        nodes[node, FALLBACK] = suffix
        outputs[node, LONGEST_GRAM] = node if node < grams else outputs[suffix, LONGEST_GRAM]
        if outputs[node, LONGEST_WORD]:
            words[outputs[node, LONGEST_WORD], SHORTER] = outputs[suffix, LONGEST_WORD]
        else:
            outputs[node, LONGEST_WORD] = outputs[suffix, LONGEST_WORD]


@inline_kernel
def _walk(
    nodes: Rows, symbols: Codes, starts: Ints, stops: Ints, lanes: Ints, reached: Codes
) -> None:
    """Note the automaton's node after each symbol, counting positions from the first piece.

    Each lane walks one piece after another. They take turns, so that their cache misses overlap.
    """
    first = starts[0]
    taken = 0  # How many pieces have been given to a lane.
    busy = True
    while busy:
        busy = False
        for lane in range(min(_LANES, len(starts))):
            node = lanes[lane, _NODE]
            at = lanes[lane, _AT]
            while at == lanes[lane, _STOP] and taken < len(starts):
                node = 0
                at = starts[taken]
                lanes[lane, _STOP] = stops[taken]
                taken += 1
            if at == lanes[lane, _STOP]:
                lanes[lane, _AT] = at
                continue
            busy = True
            # Without a child, the lane falls back and tries the same symbol at its next turn. That
            # takes no branch: a child is deeper than the fallback, so its number is the greater.
            child = child_of(nodes, node, wide(symbols[unsigned(at)]))
            reached[unsigned(at - first)] = child
            lanes[lane, _AT] = at + ((child != 0) | (node == 0))
            lanes[lane, _NODE] = max(child, nodes[unsigned(node), FALLBACK])


@inline_kernel
def _read_piece(model: Tables, reached: Codes, size: int, gaps: Ints) -> None:
    """Note the longest word and n-gram that end at each gap of a piece."""
    for end in range(1, size + 1):
        node = unsigned(reached[end - 1])
        word = model.outputs[node, LONGEST_WORD]
        gram = model.outputs[node, LONGEST_GRAM]
        gaps[end, _FOUND_WORD] = word
        gaps[end, _FOUND_GRAM] = gram
        # The sum is never used. Touching these rows now overlaps their cache misses.
        shorter = model.words[unsigned(word), SHORTER]
        touched = model.words[unsigned(shorter), LENGTH] + model.spelling[unsigned(gram), 0]
        gaps[end, _LONG_START] = touched


@inline_kernel
def _shifted(score: int) -> int:
    """Return what adds a score to a path."""
    return int(wide(score) << _SCORE_SHIFT)


@inline_kernel
def _last_word(path: int) -> int:
    return (path >> 1) & (MOST_WORDS - 1)


@inline_kernel
def _keep(words: Rows, gap: Ints, rank: int, path: int) -> None:
    """Write the BEST or the SECOND path to a gap, and what a word that starts there needs of it."""
    word = unsigned(_last_word(path))
    gap[_PATH + rank] = path
    gap[_ONWARD + rank] = _shifted((path >> _SCORE_SHIFT) + words[word, BACKOFF]) + rank
    gap[_LEFT + rank] = words[word, AS_LEFT]


@inline_kernel
def _extended(model: Tables, gap: Ints, rank: int, word: int, offset: int) -> int:
    """Go on from one path to a gap, with what the pair that a known word makes with it gains."""
    pair = gap[_LEFT + rank] + model.words[unsigned(word), AS_RIGHT] + offset
    return int(gap[_ONWARD + rank] + _shifted(model.gains[unsigned(pair)]))


@inline_kernel
def _word_start(words: Rows, gaps: Ints, end: int, rank: int) -> int:
    """Return where the last word of one path to a gap starts."""
    word = _last_word(gaps[end, _PATH + rank])
    return int(gaps[end, _LONG_START] if word == LONG_NEW else end - words[word, LENGTH])


@inline_kernel
def _by_held_word(model: Tables, gaps: Ints, word: int, start: int, held_before: int) -> int:
    """Return the best path through a word whose count includes this very occurrence.

    It was counted after a word of the length `held_before`, so that pair's count includes it too.
    """
    best = _NO_PATH
    for rank in range(2):
        is_held_pair = start - _word_start(model.words, gaps, start, rank) == held_before
        best = max(best, _extended(model, gaps[start], rank, word, 2 if is_held_pair else 1))
    return best + _shifted(model.words[word, HELD_ALONE])


@inline_kernel
def _find_paths(
    model: Tables, first: int, size: int, joined: Flags, bonus: Codes, held: Codes, gaps: Ints
) -> None:
    """Fill in the two best paths to each gap of a piece that has been read.

    The candidates at a gap are the best unknown word that ends there, and each known one. The bits
    of a path's word are clear until it ends, so adding twice the word's number writes them.
    """
    words = model.words
    learning = len(held) > 0
    _keep(words, gaps[0], BEST, wide(EDGE))
    _keep(words, gaps[0], SECOND, wide(_NO_PATH))
    # The best paths into unknown words of one, two, three and more symbols that are not finished.
    one = two = three = more = _NO_PATH
    long_start = 0
    for end in range(1, size + 1):
        at = unsigned(first + end - 1)
        gap = gaps[unsigned(end)]
        last = gaps[unsigned(end - 1)]
        spelling = model.spelling[unsigned(gap[_FOUND_GRAM])]
        long_start = end - ORDER if three > more else long_start
        gap[_LONG_START] = long_start
        more = max(three, more) + _shifted(spelling[3])
        three = two + _shifted(spelling[2])
        two = one + _shifted(spelling[1])
        one = max(last[_ONWARD + BEST], last[_ONWARD + SECOND]) + _shifted(spelling[0])
        closes = end == size
        if joined[at] and not closes:
            _keep(words, gap, BEST, wide(_NO_PATH))
            _keep(words, gap, SECOND, wide(_NO_PATH))
            continue
        best = max(
            one + _shifted(spelling[ORDER]) + 2 * NEW,
            two + _shifted(spelling[ORDER + 1]) + 2 * (NEW + 1),
            three + _shifted(spelling[ORDER + 2]) + 2 * (NEW + 2),
            more + _shifted(spelling[ORDER + 3]) + 2 * LONG_NEW,
        )
        if closes:
            best += _shifted(words[NEW, CLOSING])
        second = _NO_PATH
        word = gap[_FOUND_WORD]
        while word:
            entry = words[unsigned(word)]
            start = end - entry[LENGTH]
            if learning and held[at] == entry[LENGTH]:
                held_before = held[first + start - 1] if start else 0
                path = _by_held_word(model, gaps, word, start, held_before)
            else:
                before = gaps[unsigned(start)]
                by_best = _extended(model, before, BEST, word, 0)
                by_second = _extended(model, before, SECOND, word, 0)
                path = max(by_best, by_second) + _shifted(entry[ALONE])
            path += 2 * word
            if closes:
                path += _shifted(entry[CLOSING])
            second = max(second, min(best, path))
            best = max(best, path)
            word = wide(entry[SHORTER])
        earned = _shifted(bonus[at]) if learning else 0
        _keep(words, gap, BEST, best + earned)
        _keep(words, gap, SECOND, second + earned if second > best - _shifted(BEAM) else _NO_PATH)


@kernel
def best_cuts(
    model: Tables,
    symbols: Codes,
    starts: Ints,
    stops: Ints,
    joined: Flags,
    bonus: Codes,
    held: Codes,
    cuts: Flags,
) -> None:
    """Cut each piece along its likeliest path, but never after a `joined` position.

    The pieces are in order. Only the two best paths to each gap go on. `bonus` and `held` are
    empty, except while learning. Then a cut earns its `bonus`, and the word of length
    `held[i]` that now ends at position i is scored without its own occurrence.
    """
    if len(starts) == 0:
        return
    reached = np.empty(stops[-1] - starts[0], np.int32)
    _walk(model.nodes, symbols, starts, stops, np.zeros((_LANES, 3), np.int64), reached)
    longest = 0
    for piece in range(len(starts)):
        longest = max(longest, stops[piece] - starts[piece])
    gaps = np.empty((longest + 1, _GAP_COLUMNS), np.int64)
    for piece in range(len(starts)):
        first = starts[piece]
        end = stops[piece] - first
        _read_piece(model, reached[first - starts[0] :], end, gaps)
        _find_paths(model, first, end, joined, bonus, held, gaps)
        rank = BEST
        while end > 0:
            cuts[first + end - 1] = True
            path = gaps[end, _PATH + rank]
            end = _word_start(model.words, gaps, end, rank)
            rank = path & 1

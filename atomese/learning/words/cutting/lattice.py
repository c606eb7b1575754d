"""The kernels that find the likeliest path through the words of a piece of text.

Scores are natural logarithms in fixed point, so a path's score is exact on any machine.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.learning.words.cutting.trie import FALLBACK, SYMBOL, child_of, step
from atomese.learning.words.hash_table import (
    KEY,
    SECOND_VALUE,
    SUBKEY,
    VALUE,
    Rows,
    slot_of,
    unsigned,
    wide,
)
from atomese.support.arrays import Codes, Flags, Ints
from atomese.support.kernels import inline_kernel, kernel

UNIT = 256  # One nat.
ORDER = 4  # The longest n-gram of the spelling model.
EDGE, NEW = 0, 1  # The two words that every model has: a piece's edge, and any unknown word.
NEVER = -(1 << 44)
BEAM = 5 * UNIT  # A second path that is this much worse than the best is dropped.

# The columns of `Tables.outputs`.
LONGEST_WORD, LONGEST_GRAM = range(2)
# The columns of `Tables.words`: a word's length, the longest word that ends it, the scores of
# backing off and of closing a piece after it, the best score of any pair that it ends, and its
# score after backing off. One more column has that score without one of the word's occurrences.
LENGTH, SHORTER, BACKOFF, CLOSING, CEILING, ALONE = range(6)

# A path to a gap is its score, its last word, that word's start, and which path led there.
SCORE, WORD, START, PREVIOUS = range(4)
# A row of `paths` is a gap. It has the BEST and the SECOND path, the score and the path with which
# a word backs off from the gap, and the automaton's outputs there. Then come the scores of the
# unfinished unknown words of 1, 2, ... ORDER or more symbols, and the start of the last of those.
BEST, SECOND, BACKED_SCORE, BACKED_PATH, FOUND_WORD, FOUND_GRAM = 0, 4, 8, 9, 10, 11
SPELLED, LONG_START, _COLUMNS = 12, 12 + ORDER, 13 + ORDER
# Comparing paths by `if` is slow, since the processor cannot guess the outcome. So a score is
# shifted up by these bits, which say what it is the score of, and then `max` picks the best.
_TAG_BITS = 17
_LAST_TAG = (1 << _TAG_BITS) - 1
# How many pieces are walked at once, and the columns of `lanes`.
_LANES = 8
_NODE, _AT, _STOP = range(3)
SIEVE_SIZE = 1 << 15  # Several times the number of pairs, yet small enough to stay in the cache.
_SIEVE_MULTIPLIER = 40503  # 2**16 divided by the golden ratio.


class Tables(NamedTuple):
    """A decoder's model."""

    nodes: Rows  # The trie of the words and of their n-grams.
    outputs: Rows  # For each node, the longest word and the longest n-gram that end it.
    spelling: NDArray[np.int16]  # For each n-gram, ORDER scores of reading and ORDER of ending.
    words: Rows
    pairs: Rows  # The score of each listed pair, with and without one of its occurrences.
    sieve: Flags  # Set at the place of each listed pair. Most other pairs find theirs clear.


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
def _sieve_place(left: int, right: int) -> int:
    return (left * _SIEVE_MULTIPLIER + right) & (SIEVE_SIZE - 1)


@kernel
def fill_sieve(pairs: Rows, sieve: Flags) -> None:
    """Set the place of each pair in a hash table."""
    for slot in range(len(pairs)):
        if pairs[slot, KEY] >= 0:
            sieve[_sieve_place(wide(pairs[slot, KEY]), wide(pairs[slot, SUBKEY]))] = True


@inline_kernel
def _walk(
    nodes: Rows, symbols: Codes, starts: Ints, stops: Ints, lanes: Ints, reached: Codes
) -> None:
    """Note the automaton's node after each symbol, counting positions from the first piece.

    Each lane walks one piece after another. They take turns, so that their cache misses overlap.
    """
    taken, busy = 0, True
    while busy:
        busy = False
        for lane in range(min(_LANES, len(starts))):
            node, at = lanes[lane, _NODE], lanes[lane, _AT]
            while at == lanes[lane, _STOP] and taken < len(starts):
                node, at, lanes[lane, _STOP] = 0, starts[taken], stops[taken]
                taken += 1
            if at == lanes[lane, _STOP]:
                lanes[lane, _AT] = at
                continue
            child = child_of(nodes, node, wide(symbols[unsigned(at)]))
            fallback = nodes[unsigned(node), FALLBACK]
            reached[unsigned(at - starts[0])], busy = child, True
            lanes[lane, _AT] = at + ((child != 0) | (node == 0))
            lanes[lane, _NODE] = max(child, fallback)  # A child is deeper, so it comes later.


@inline_kernel
def _read_piece(model: Tables, reached: Codes, size: int, paths: Ints) -> None:
    """Note the longest word and n-gram that end at each gap of a piece."""
    for end in range(1, size + 1):
        node = unsigned(reached[end - 1])
        word, gram = model.outputs[node, LONGEST_WORD], model.outputs[node, LONGEST_GRAM]
        paths[end, FOUND_WORD], paths[end, FOUND_GRAM] = word, gram
        # The sum is never used. Touching these rows now overlaps their cache misses.
        paths[end, BACKED_PATH] = (
            model.words[unsigned(word), LENGTH] + model.spelling[unsigned(gram), 0]
        )


@inline_kernel
def _tagged(score: int, tag: int) -> int:
    """Of two equal scores, the one with the lower tag is then the greater."""
    return (score << _TAG_BITS) - tag + _LAST_TAG


@inline_kernel
def _untagged(tagged: int) -> tuple[int, int]:
    return tagged >> _TAG_BITS, _LAST_TAG - (tagged & _LAST_TAG)


@inline_kernel
def _spell_on(spelling: NDArray[np.int16], paths: Ints, end: int) -> tuple[int, int]:
    """Add a symbol to the unknown words. Return the score and start of the best to end here."""
    last, here = paths[unsigned(end - 1)], paths[unsigned(end)]
    scores = spelling[unsigned(here[FOUND_GRAM])]
    longest, best = SPELLED + ORDER - 1, _tagged(NEVER, 0)
    here[LONG_START] = end - ORDER if last[longest - 1] > last[longest] else last[LONG_START]
    for k in range(ORDER):
        before = last[SPELLED + k - 1] if k else last[BACKED_SCORE]
        here[SPELLED + k] = (max(before, last[longest]) if k == ORDER - 1 else before) + scores[k]
        best = max(best, _tagged(here[SPELLED + k] + scores[ORDER + k], k))
    score, k = _untagged(best)
    return score, here[LONG_START] if k == ORDER - 1 else end - 1 - k


@inline_kernel
def _score_word(
    model: Tables, paths: Ints, word: int, start: int, held: int, least: int
) -> tuple[int, int]:
    """Return the best score of a path that ends in a known word, and which path that extends.

    A pair is looked up only if it could score more than `least`. If this very occurrence is in the
    word's count, `held` is the length of the word that it was counted after, and otherwise -1.
    """
    gap, entry, pairs, sieve = (
        paths[unsigned(start)],
        model.words[unsigned(word)],
        model.pairs,
        model.sieve,
    )
    score, previous = gap[BACKED_SCORE] + entry[ALONE + (held >= 0)], gap[BACKED_PATH]
    may_be_listed = sieve[_sieve_place(gap[BEST + WORD], word)]
    may_be_listed |= sieve[_sieve_place(gap[SECOND + WORD], word)]
    may_win = gap[BEST + SCORE] + entry[CEILING] > max(score, least)
    if not (may_be_listed & may_win):  # With `and`, there would be two branches to mispredict.
        return score, previous
    for before in range(BEST, SECOND + 1, SECOND):
        if gap[before + SCORE] + entry[CEILING] <= max(score, least):
            break
        slot = slot_of(pairs, gap[before + WORD], word)
        column = SECOND_VALUE if held == start - gap[before + START] else VALUE
        paired = gap[before + SCORE] + pairs[slot, column] if pairs[slot, KEY] >= 0 else NEVER
        previous = before if paired > score else previous
        score = max(score, paired)
    return score, previous


@inline_kernel
def _keep(words: Rows, gap: Ints, ends: Ints, best: int, second: int, earned: int) -> None:
    """Write a gap's two paths, with what a cut there has `earned`, and the better to back off."""
    (best, best_row), (second, second_row) = _untagged(best), _untagged(second)
    best_end, second_end = ends[unsigned(best_row)], ends[unsigned(second_row)]
    for field in range(WORD, PREVIOUS + 1):
        gap[BEST + field], gap[SECOND + field] = best_end[field], second_end[field]
    gap[BEST + SCORE] = best + earned
    gap[SECOND + SCORE] = second + earned if second > best - BEAM else NEVER
    by_best = _tagged(best + words[unsigned(best_end[WORD]), BACKOFF], BEST)
    by_second = _tagged(second + words[unsigned(second_end[WORD]), BACKOFF], SECOND)
    score, gap[BACKED_PATH] = _untagged(max(by_best, by_second))
    gap[BACKED_SCORE] = score + earned


@inline_kernel
def _find_paths(
    model: Tables, first: int, size: int, joined: Flags, bonus: Codes, held: Codes,
    paths: Ints, ends: Ints,
) -> None:  # fmt: skip
    """Fill in the two best paths to each gap of a piece that has been read.

    The rows of `ends` are the words that end at the current gap, the unknown one first.
    """
    words, learning, nowhere = model.words, len(held) > 0, _tagged(NEVER, 0)
    ends[0, WORD], ends[0, START], ends[0, PREVIOUS] = EDGE, 0, BEST
    _keep(words, paths[0], ends, _tagged(0, 0), nowhere, wide(0))
    paths[0, SPELLED:LONG_START], paths[0, LONG_START] = NEVER, 0
    for end in range(1, size + 1):
        at, gap, closes = unsigned(first + end - 1), paths[unsigned(end)], end == size
        score, start = _spell_on(model.spelling, paths, end)
        ends[0, WORD], ends[0, START], ends[0, PREVIOUS] = NEW, start, paths[start, BACKED_PATH]
        if joined[at] and not closes:
            _keep(words, gap, ends, nowhere, nowhere, wide(0))
            continue
        best, second = _tagged(score + closes * words[NEW, CLOSING], 0), nowhere
        word, row = gap[FOUND_WORD], 1
        while word:
            entry, ending = words[unsigned(word)], ends[unsigned(row)]
            start, closing, after = end - entry[LENGTH], closes * entry[CLOSING], -1
            if learning and held[at] == end - start:
                after = held[first + start - 1] if start else 0
            least = max(second >> _TAG_BITS, (best >> _TAG_BITS) - BEAM) - closing
            score, previous = _score_word(model, paths, word, start, after, least)
            ending[WORD], ending[START], ending[PREVIOUS] = word, start, previous
            path = _tagged(score + closing, row)
            best, second = max(best, path), max(second, min(best, path))
            word, row = wide(entry[SHORTER]), row + 1
        _keep(words, gap, ends, best, second, bonus[at] if learning else 0)


@kernel
def best_cuts(
    model: Tables, symbols: Codes, starts: Ints, stops: Ints, joined: Flags,
    bonus: Codes, held: Codes, cuts: Flags,
) -> None:  # fmt: skip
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
    paths, ends = np.empty((longest + 1, _COLUMNS), np.int64), np.empty((longest + 1, 4), np.int64)
    for piece in range(len(starts)):
        first, end, path = starts[piece], stops[piece] - starts[piece], BEST
        _read_piece(model, reached[first - starts[0] :], end, paths)
        _find_paths(model, first, end, joined, bonus, held, paths, ends)
        while end > 0:
            cuts[first + end - 1] = True
            end, path = paths[end, path + START], paths[end, path + PREVIOUS]

"""The kernels that find the likeliest path through the words of a piece of text.

Scores are natural logarithms in fixed point, so a path's score is exact on any machine.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.learning.words.cutting.pair_table import KEY, SECOND_VALUE, VALUE, Rows, slot_of, wide
from atomese.learning.words.cutting.trie import FALLBACK, SYMBOL, step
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


class Tables(NamedTuple):
    """A decoder's model."""

    nodes: Rows  # The trie of the words and of their n-grams.
    outputs: Rows  # For each node, the longest word and the longest n-gram that end it.
    spelling: NDArray[np.int16]  # For each n-gram, ORDER scores of reading and ORDER of ending.
    words: Rows
    pairs: Rows  # The score of each listed pair, with and without one of its occurrences.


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
def _read_piece(model: Tables, symbols: Codes, first: int, size: int, paths: Ints) -> None:
    """Note the longest word and n-gram that end at each gap of a piece."""
    node = wide(0)
    for end in range(1, size + 1):
        node = step(model.nodes, node, wide(symbols[first + end - 1]))
        word, gram = model.outputs[node, LONGEST_WORD], model.outputs[node, LONGEST_GRAM]
        paths[end, FOUND_WORD], paths[end, FOUND_GRAM] = word, gram
        # The sum is never used. Touching these rows now overlaps their cache misses.
        paths[end, BACKED_PATH] = model.words[word, LENGTH] + model.spelling[gram, 0]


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
    last, here, scores = paths[end - 1], paths[end], spelling[paths[end, FOUND_GRAM]]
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
    words: Rows, pairs: Rows, paths: Ints, word: int, start: int, held: int, least: int
) -> tuple[int, int]:
    """Return the best score of a path that ends in a known word, and which path that extends.

    A pair is looked up only if it could score more than `least`. If this very occurrence is in the
    word's count, `held` is the length of the word that it was counted after, and otherwise -1.
    """
    gap = paths[start]
    score, previous = gap[BACKED_SCORE] + words[word, ALONE + (held >= 0)], gap[BACKED_PATH]
    for before in range(BEST, SECOND + 1, SECOND):
        if gap[before + SCORE] + words[word, CEILING] <= max(score, least):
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
    for field in range(WORD, PREVIOUS + 1):
        gap[BEST + field], gap[SECOND + field] = ends[best_row, field], ends[second_row, field]
    gap[BEST + SCORE] = best + earned
    gap[SECOND + SCORE] = second + earned if second > best - BEAM else NEVER
    by_best = _tagged(best + words[ends[best_row, WORD], BACKOFF], BEST)
    by_second = _tagged(second + words[ends[second_row, WORD], BACKOFF], SECOND)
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
        at, closes = first + end - 1, end == size
        score, start = _spell_on(model.spelling, paths, end)
        ends[0, WORD], ends[0, START], ends[0, PREVIOUS] = NEW, start, paths[start, BACKED_PATH]
        if joined[at] and not closes:
            _keep(words, paths[end], ends, nowhere, nowhere, wide(0))
            continue
        best, second = _tagged(score + closes * words[NEW, CLOSING], 0), nowhere
        word, row = paths[end, FOUND_WORD], 1
        while word:
            start, closing, after = end - words[word, LENGTH], closes * words[word, CLOSING], -1
            if learning and held[at] == end - start:
                after = held[first + start - 1] if start else 0
            least = max(second >> _TAG_BITS, (best >> _TAG_BITS) - BEAM) - closing
            score, previous = _score_word(words, model.pairs, paths, word, start, after, least)
            ends[row, WORD], ends[row, START], ends[row, PREVIOUS] = word, start, previous
            path = _tagged(score + closing, row)
            best, second = max(best, path), max(second, min(best, path))
            word, row = wide(words[word, SHORTER]), row + 1
        _keep(words, paths[end], ends, best, second, bonus[at] if learning else 0)


@kernel
def best_cuts(
    model: Tables, symbols: Codes, starts: Ints, stops: Ints, joined: Flags,
    bonus: Codes, held: Codes, cuts: Flags,
) -> None:  # fmt: skip
    """Cut each piece along its likeliest path, but never after a `joined` position.

    Only the two best paths to each gap go on. `bonus` and `held` are empty, except while learning.
    Then a cut earns its `bonus`, and the word of length `held[i]` that now ends at position i is
    scored without its own occurrence.
    """
    longest = 0
    for piece in range(len(starts)):
        longest = max(longest, stops[piece] - starts[piece])
    paths, ends = np.empty((longest + 1, _COLUMNS), np.int64), np.empty((longest + 1, 4), np.int64)
    for piece in range(len(starts)):
        first, end, path = starts[piece], stops[piece] - starts[piece], BEST
        _read_piece(model, symbols, first, end, paths)
        _find_paths(model, first, end, joined, bonus, held, paths, ends)
        while end > 0:
            cuts[first + end - 1] = True
            end, path = paths[end, path + START], paths[end, path + PREVIOUS]

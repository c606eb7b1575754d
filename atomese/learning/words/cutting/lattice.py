"""The kernels that find the likeliest path through the words of a piece of text.

Scores are natural logarithms in fixed point, so a path's score is exact on any machine.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.learning.words.cutting.pair_table import KEY, SECOND_VALUE, VALUE, Rows, slot_of, wide
from atomese.learning.words.cutting.trie import FALLBACK, SYMBOL, step
from atomese.support.arrays import Codes, Flags, Ints
from atomese.support.kernels import kernel

UNIT = 256  # One nat.
ORDER = 4  # The longest n-gram of the spelling model.
EDGE, NEW = 0, 1  # The two words that every model has: a piece's edge, and any unknown word.
NEVER = -(1 << 60)
BEAM = 5 * UNIT  # A second path that is this much worse than the best is dropped.

# The columns of `Tables.outputs`.
LONGEST_WORD, LONGEST_GRAM = range(2)
# The columns of `Tables.words`: a word's length, the longest word that ends it, the scores of
# backing off and of closing a piece after it, the best score of any pair that it ends, and its
# score after backing off. One more column has that score without one of the word's occurrences.
LENGTH, SHORTER, BACKOFF, CLOSING, CEILING, ALONE = range(6)

# A path to a gap is its score, its last word, that word's start, and which path led there.
Path: TypeAlias = tuple[int, int, int, int]
SCORE, WORD, START, PREVIOUS = range(4)
# A row of `paths` is a gap. It has the BEST and the SECOND path, then the score and the path with
# which a word backs off from the gap, and then the automaton's outputs there.
BEST, SECOND, BACKED_SCORE, BACKED_PATH, FOUND_WORD, FOUND_GRAM, _COLUMNS = 0, 4, 8, 9, 10, 11, 12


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


@kernel
def _read_piece(model: Tables, symbols: Codes, first: int, size: int, paths: Ints) -> None:
    """Note the longest word and n-gram that end at each gap of a piece."""
    node = wide(0)
    for end in range(1, size + 1):
        node = step(model.nodes, node, wide(symbols[first + end - 1]))
        word, gram = model.outputs[node, LONGEST_WORD], model.outputs[node, LONGEST_GRAM]
        paths[end, FOUND_WORD], paths[end, FOUND_GRAM] = word, gram
        # The sum is never used. Touching these rows now overlaps their cache misses.
        paths[end, BACKED_PATH] = model.words[word, LENGTH] + model.spelling[gram, 0]


@kernel
def _spell_on(spelling: NDArray[np.int16], paths: Ints, end: int, unknown: Ints) -> Path:
    """Add a symbol to the unfinished unknown words, and return the best path that ends one here.

    `unknown[k]` has the best such word of k + 1 symbols, and its last row that of ORDER or more.
    """
    longest = ORDER - 1
    for k in range(longest, 0, -1):
        if k < longest or unknown[k - 1, SCORE] > unknown[k, SCORE]:
            unknown[k, SCORE], unknown[k, START] = unknown[k - 1, SCORE], unknown[k - 1, START]
    unknown[0, SCORE], unknown[0, START] = paths[end - 1, BACKED_SCORE], end - 1
    gram, best, start = paths[end, FOUND_GRAM], NEVER, 0
    for k in range(ORDER):
        unknown[k, SCORE] += spelling[gram, k]
        score = unknown[k, SCORE] + spelling[gram, ORDER + k]
        if score > best:
            best, start = score, unknown[k, START]
    return best, wide(NEW), start, paths[start, BACKED_PATH]


@kernel
def _path_by(
    words: Rows, pairs: Rows, paths: Ints, word: int, start: int, held: int, least: int
) -> Path:
    """Return the best path that ends in a known word, by backing off or through a pair.

    A pair is looked up only if it could score more than `least`. If this very occurrence is in the
    word's count, `held` is the length of the word that it was counted after, and otherwise -1.
    """
    score = paths[start, BACKED_SCORE] + words[word, ALONE + (held >= 0)]
    previous = paths[start, BACKED_PATH]
    for before in (BEST, SECOND):
        if paths[start, before + SCORE] + words[word, CEILING] > max(score, least):
            slot = slot_of(pairs, paths[start, before + WORD], word)
            if pairs[slot, KEY] >= 0:
                own_pair = held == start - paths[start, before + START]
                pair = pairs[slot, SECOND_VALUE if own_pair else VALUE]
                if paths[start, before + SCORE] + pair > score:
                    score, previous = paths[start, before + SCORE] + pair, before
    return score, word, start, previous


@kernel
def _keep(words: Rows, paths: Ints, end: int, best: Path, second: Path, earned: int) -> None:
    """Write a gap's two paths, with what a cut there has `earned`, and the better to back off."""
    for field in (WORD, START, PREVIOUS):
        paths[end, BEST + field], paths[end, SECOND + field] = best[field], second[field]
    in_beam = second[SCORE] > best[SCORE] - BEAM
    paths[end, BEST + SCORE] = best[SCORE] + earned
    paths[end, SECOND + SCORE] = second[SCORE] + earned if in_beam else NEVER
    by_best = best[SCORE] + words[best[WORD], BACKOFF]
    by_second = second[SCORE] + words[second[WORD], BACKOFF]
    paths[end, BACKED_SCORE] = max(by_best, by_second) + earned
    paths[end, BACKED_PATH] = SECOND if by_second > by_best else BEST


@kernel
def _find_paths(
    model: Tables, first: int, size: int, joined: Flags, bonus: Codes, held: Codes,
    paths: Ints, unknown: Ints,
) -> None:  # fmt: skip
    """Fill in the two best paths to each gap of a piece that has been read."""
    words, zero, learning = model.words, wide(0), len(held) > 0
    nowhere = wide(NEVER), wide(NEW), zero, zero
    _keep(words, paths, zero, (zero, wide(EDGE), zero, zero), nowhere, zero)
    unknown[:, SCORE], unknown[:, START] = NEVER, 0
    for end in range(1, size + 1):
        at, closes = first + end - 1, end == size
        score, word, start, previous = _spell_on(model.spelling, paths, end, unknown)
        if joined[at] and not closes:
            _keep(words, paths, end, nowhere, nowhere, zero)
            continue
        best, second = (score + closes * words[NEW, CLOSING], word, start, previous), nowhere
        word = paths[end, FOUND_WORD]
        while word:
            start, closing, after = end - words[word, LENGTH], closes * words[word, CLOSING], -1
            if learning and held[at] == end - start:
                after = held[first + start - 1] if start else 0
            least = max(second[SCORE], best[SCORE] - BEAM) - closing
            score, _, _, previous = _path_by(words, model.pairs, paths, word, start, after, least)
            if score + closing > best[SCORE]:
                best, second = (score + closing, word, start, previous), best
            elif score + closing > second[SCORE]:
                second = score + closing, word, start, previous
            word = wide(words[word, SHORTER])
        _keep(words, paths, end, best, second, wide(bonus[at]) if learning else zero)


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
    paths, unknown = np.empty((longest + 1, _COLUMNS), np.int64), np.empty((ORDER, 4), np.int64)
    for piece in range(len(starts)):
        first, end, path = starts[piece], stops[piece] - starts[piece], BEST
        _read_piece(model, symbols, first, end, paths)
        _find_paths(model, first, end, joined, bonus, held, paths, unknown)
        while end > 0:
            cuts[first + end - 1] = True
            end, path = paths[end, path + START], paths[end, path + PREVIOUS]

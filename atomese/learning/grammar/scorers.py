"""The built-in scores of an edge between two words, in bits."""

from typing import NamedTuple

import numpy as np

from atomese.atoms.types import Word
from atomese.learning.grammar.class_sets import WordClasses
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats, Ints, ints
from atomese.text.stops import is_punctuation

# These were fitted once, for all languages alike; docs/grammar.md gives the method.
DISTANCE_COST = 6.0  # For each doubling of an edge's length.
FUNCTION_SHARE = 0.002  # A word with this share of the text is half a function word.
FUNCTION_PAIR = 9.0  # An edge between two function words is not charged twice in full.
LOAD, LOAD_BY_HABIT, LOAD_BY_AGREEMENT, LOAD_BY_FREEDOM = 5.5, 14.0, 12.0, 2.5
PULL_BY_LEAN, PULL_BY_HABIT = 2.3, 13.0


class Edges(NamedTuple):
    """The numbers of each edge's two words, and how far apart they are."""

    lefts: Ints
    rights: Ints
    distances: Ints


def mi_scores(tables: WordTables, edges: Edges, classes: WordClasses | None) -> Floats:
    """Score by the pair's MI. An unseen pair takes its classes' MI, or else scores below all."""
    seen = tables.pairs(tables.window).mi
    mi = tables.cached("padded mi", lambda: np.append(seen, seen.min(initial=0) - 1))
    rows = _pair_rows(tables, edges.lefts, edges.rights)
    if classes is None:
        return mi[rows]
    return np.where(rows >= 0, mi[rows], np.log2(_class_ratios(tables, edges, classes)))


def dependency_scores(tables: WordTables, edges: Edges, classes: WordClasses | None) -> Floats:
    """Score by smoothed MI, less a cost for length and for hanging words on a function word."""
    lefts, rights, distances = edges
    function, rightward, leftward = tables.cached("roles", lambda: _roles(tables))
    scores: Floats = rightward[lefts] + leftward[rights] - DISTANCE_COST * np.log2(distances)
    scores += FUNCTION_PAIR * function[lefts] * function[rights]
    near = (distances <= (tables.window or 1)).nonzero()[0]
    scores[near] += _smoothed_mi(tables, Edges(*(each[near] for each in edges)), classes)
    return scores


SCORERS = {"dependency": dependency_scores, "mi": mi_scores}


def _pair_rows(tables: WordTables, lefts: Ints, rights: Ints) -> Ints:
    """Find each pair's row in the pair table, or -1."""
    pairs, size = tables.pairs(tables.window), len(tables.vocabulary.words) + 1
    keys = tables.cached("keys", lambda: np.append(pairs.lefts * size + pairs.rights, size * size))
    rows = keys.searchsorted(wanted := lefts * size + rights)
    return np.where(keys[rows] == wanted, rows, -1)


def _smoothed_mi(tables: WordTables, edges: Edges, classes: WordClasses | None) -> Floats:
    """Add one expected pair, which is seen as often as the two classes suggest, or else once."""
    pairs = tables.pairs(tables.window)
    counts = tables.cached("padded counts", lambda: np.append(pairs.counts, 0))
    total = tables.cached("total", lambda: max(pairs.counts.sum(), 1))
    expected = pairs.left_sums[edges.lefts] * pairs.right_sums[edges.rights] / total
    prior = 1.0 if classes is None else _class_ratios(tables, edges, classes)
    mi: Floats = np.log2((counts[_pair_rows(tables, *edges[:2])] + prior) / (expected + 1))
    return mi


def _class_ratios(tables: WordTables, edges: Edges, classes: WordClasses) -> Floats:
    """Tell how many times more often than chance each edge's two classes pair up."""
    last = tables.cached("class ratios", list[tuple[WordClasses, Ints, Floats]])
    if not last or last[0][0] is not classes:
        pairs, size = tables.pairs(tables.window), len(classes.groups) + 1
        numbers = np.append(classes._numbers_of(tables.vocabulary.words), size - 1)
        cells = numbers[pairs.lefts] * size + numbers[pairs.rights]
        seen = np.bincount(cells, pairs.counts, size * size).reshape(size, size)
        ratios = (seen + 1) / (np.outer(seen.sum(1), seen.sum(0)) / max(seen.sum(), 1) + 1)
        ratios[-1, :] = ratios[:, -1] = 1  # Nothing is known of a word without a class.
        last[:] = [(classes, ints(numbers), ratios)]
    _, numbers, ratios = last[0]
    return ratios[numbers[edges.lefts], numbers[edges.rights]]


def _roles(tables: WordTables) -> tuple[Floats, ...]:
    """Tell how far each word is a function word, and what it adds to an edge on either side of it.

    A function word is common, and should have one edge. One that opens clauses and never closes
    them, like "the", leans right, towards its head. The mean lean of all function words is the
    language's habit: above 0 with prepositions, and below 0 with postpositions.
    """
    words, _, _, counts = tables.vocabulary
    pairs, size = tables.pairs(None), len(words)
    marks = np.array([tables.level.is_a(Word) and is_punctuation(word) for word in words])
    starts, ends = tables.line_edges()
    opens = starts + np.bincount(pairs.rights, pairs.counts * marks[pairs.lefts], size)
    closes = ends + np.bincount(pairs.lefts, pairs.counts * marks[pairs.rights], size)
    lean = (opens - closes) / (opens + closes + 4)
    function = (counts - 1) / (counts - 1 + FUNCTION_SHARE * counts.sum())
    weights = function * counts * ~marks
    weights /= max(weights.sum(), 1)
    habit = weights @ lean
    # A common verb is told from a function word by having fewer kinds of neighbour behind it.
    behind = np.bincount(pairs.rights if habit > 0 else pairs.lefts, minlength=size)
    freedom = np.log2((behind + 1) / counts**0.8)
    load = LOAD + LOAD_BY_HABIT * abs(habit) + LOAD_BY_AGREEMENT * habit * lean
    load = function * (load + LOAD_BY_FREEDOM * (freedom - weights @ freedom))
    pull = PULL_BY_LEAN * lean + PULL_BY_HABIT * habit * function
    return tuple(np.append(each, 0) for each in (function, pull - load, -pull - load))

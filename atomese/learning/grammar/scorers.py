"""The built-in scores of an edge between two words, in bits."""

from typing import NamedTuple

import numpy as np

from atomese.learning.grammar.class_sets import WordClasses
from atomese.learning.grammar.roles import MARK_COST, Batch, Roles, roles_of, root_scores
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats, Ints, ints, ranges

# In bits. These were fitted once, for all languages alike; docs/grammar.md gives the method, and
# `Roles` the traits. "Root" is the square root of the chance that a word is the sentence's root.
NEIGHBOURS = 2.2
LENGTH, LENGTH_BY_ROOT = -2.3, 0.2  # For each doubling of an edge's length.
LENGTH_BY_OPENING, LENGTH_BY_OPENING_AND_FUNCTION = 0.4, 1.8  # Likewise, by its right word.
LOAD, LOAD_BY_HABIT, LOAD_BY_AGREEMENT, LOAD_BY_FREEDOM = 2.0, 5.6, 1.4, 0.6
PULL_BY_LEAN, PULL_BY_HABIT = 1.5, 5.0
RIGHT_OPENS, RIGHT_FOLLOWS_OPENERS, RIGHT_BEFORE_FUNCTION, RIGHT_NUMBER = -0.6, 3.4, 2.5, -3.4
ROOT_TO_OPENER, ROOT_TO_BEFORE_FUNCTION, BEFORE_FUNCTION_TO_ROOT = -3.2, 9.8, 14.7
BEFORE_OPENERS_TO_FUNCTION = -3.5

SMALL_TEXT = 500  # The counts of so few words say little, so length costs twice as much there.

# How much a grammar trusts the scores of edges and of roots, beside the bits of its sections.
EDGE_GAIN, ROOT_GAIN = 2.0, 2.0


class Edges(NamedTuple):
    """The numbers of each edge's two words, and how far apart they are."""

    lefts: Ints
    rights: Ints
    distances: Ints


def _all_edges(batch: Batch) -> tuple[Edges, Ints, Ints]:
    """Pair each word with the later ones of its sentence. Also return the positions of the ends."""
    positions = np.arange(len(batch.words))
    later = np.repeat(batch.lengths.cumsum(), batch.lengths) - positions - 1
    starts, ends = np.repeat(positions, later), ranges(positions + 1, later)
    return Edges(batch.words[starts], batch.words[ends], ends - starts), starts, ends


def mi_scores(tables: WordTables, batch: Batch, classes: WordClasses | None) -> Floats:
    """Score by the pair's MI. An unseen pair takes its classes' MI, or else scores below all."""
    seen, edges = tables.pairs(tables.window).mi, _all_edges(batch)[0]
    mi = tables.cached("padded mi", lambda: np.append(seen, seen.min(initial=0) - 1))
    rows = _pair_rows(tables, edges.lefts, edges.rights)
    if classes is None:
        return mi[rows]
    return np.where(rows >= 0, mi[rows], np.log2(_class_ratios(tables, edges, classes)))


def dependency_scores(tables: WordTables, batch: Batch, classes: WordClasses | None) -> Floats:
    """Score by smoothed MI, by length, and by the roles of the two words."""
    roles, (edges, starts, ends) = roles_of(tables), _all_edges(batch)
    terms = tables.cached("terms", lambda: _word_terms(roles, tables.vocabulary.counts.sum()))
    root = np.exp2(root_scores(roles, batch) / 2)
    (lefts, rights, distances), left_root, right_root = edges, root[starts], root[ends]
    scores: Floats = terms.on_left[lefts] + terms.on_right[rights] + NEIGHBOURS * (distances == 1)
    scores += np.log2(distances) * (
        terms.length[rights] + LENGTH_BY_ROOT * (left_root + right_root)
    )
    scores += left_root * terms.from_root[rights] + right_root * terms.to_root[lefts]
    scores += terms.to_function[lefts] * roles.function[rights]
    near = (distances <= (tables.window or 1)).nonzero()[0]
    scores[near] += _smoothed_mi(tables, Edges(*(each[near] for each in edges)), classes)
    return scores


class _Terms(NamedTuple):
    """What each word adds to an edge, alone or for each unit of something else."""

    on_left: Floats
    on_right: Floats
    length: Floats  # As the right word, for each doubling of the edge's length.
    from_root: Floats  # As the right word, if the left one is the root.
    to_root: Floats  # As the left word, if the right one is the root.
    to_function: Floats  # As the left word, if the right one is a function word.


def _word_terms(roles: Roles, size: float) -> _Terms:
    """A function word pays a load for each edge, so it ends as a leaf, pulled the way it leans."""
    habit, function, lean = roles.habit, roles.function, roles.lean
    load = LOAD + LOAD_BY_HABIT * abs(habit) + LOAD_BY_AGREEMENT * habit * lean
    load = function * (load + LOAD_BY_FREEDOM * roles.freedom) + MARK_COST * roles.mark
    pull = PULL_BY_LEAN * lean + PULL_BY_HABIT * habit * function
    on_right = RIGHT_OPENS * roles.opening + RIGHT_FOLLOWS_OPENERS * roles.left_opening
    on_right += RIGHT_BEFORE_FUNCTION * roles.right_function + RIGHT_NUMBER * roles.number
    reach = LENGTH_BY_OPENING + LENGTH_BY_OPENING_AND_FUNCTION * (3 * roles.mean_function - 1)
    from_root = ROOT_TO_BEFORE_FUNCTION * roles.firm_habit * roles.right_function
    return _Terms(
        on_left=pull - load,
        on_right=on_right - pull - load,
        length=LENGTH * (1 + 2 * SMALL_TEXT / (SMALL_TEXT + size)) + reach * roles.opening,
        from_root=from_root + ROOT_TO_OPENER * roles.opening,
        to_root=BEFORE_FUNCTION_TO_ROOT * roles.right_function,
        to_function=BEFORE_OPENERS_TO_FUNCTION * roles.firm_habit * roles.right_opening,
    )


def word_gains(tables: WordTables | None, batch: Batch) -> tuple[Floats, Floats]:
    """Give the bits by which the words' own counts favour each edge and each root in a grammar."""
    if tables is None:
        return np.zeros((batch.lengths * (batch.lengths - 1) // 2).sum()), np.zeros(
            len(batch.words)
        )
    edges, roots = dependency_scores(tables, batch, None), root_scores(roles_of(tables), batch)
    return EDGE_GAIN * edges, ROOT_GAIN * roots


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

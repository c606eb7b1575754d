"""The built-in scores of an edge between two words, in bits."""

import numpy as np

from atomese.learning.grammar.batches import Batch
from atomese.learning.grammar.class_sets import WordClasses
from atomese.learning.grammar.roles import MARK_COST, roles_of, root_scores
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.kernels import kernel
from atomese.support.vocabulary import MISSING

# In bits. These were fitted once, for all languages alike; docs/explanation/grammar.md says how.
# `Roles` has the traits. "Root" is the square root of the chance that a word is the root.
NEIGHBOURS = 2.2
LENGTH, LENGTH_BY_ROOT = -2.3, 0.2  # For each doubling of an edge's length.
LENGTH_BY_OPENING, LENGTH_BY_OPENING_AND_FUNCTION = 0.4, 1.8  # Likewise, by its right word.
LOAD, LOAD_BY_HABIT, LOAD_BY_AGREEMENT, LOAD_BY_FREEDOM = 2.0, 5.6, 1.4, 0.6
PULL_BY_LEAN, PULL_BY_HABIT = 1.5, 5.0
RIGHT_OPENS, RIGHT_FOLLOWS_OPENERS, RIGHT_BEFORE_FUNCTION, RIGHT_NUMBER = -0.6, 3.4, 2.5, -3.4
ROOT_TO_OPENER, ROOT_TO_BEFORE_FUNCTION, BEFORE_FUNCTION_TO_ROOT = -3.2, 9.8, 14.7
BEFORE_OPENERS_TO_FUNCTION = -3.5

SMALL_TEXT = 500  # The counts of so few words say little, so length costs twice as much there.

# How much a grammar trusts these scores beside the bits of its sections, and what it adds for each
# doubling of an edge's length, since sections that are counted again drift to short links.
EDGE_GAIN, ROOT_GAIN, LENGTH_GAIN = 3.0, 20.0, 1.5

# The columns of a table of what each word adds to an edge, alone or for each unit of something.
_ON_LEFT, _ON_RIGHT, _FUNCTION = range(3)
_LENGTH = 3  # As the right word, for each doubling of the edge's length.
_FROM_ROOT = 4  # As the right word, if the left one is the root.
_TO_ROOT = 5  # As the left word, if the right one is the root.
_TO_FUNCTION = 6  # As the left word, if the right one is a function word.


def mi_scores(tables: WordTables, batch: Batch, classes: WordClasses | None) -> Floats:
    """Score by the pair's MI. An unseen pair takes its classes' MI, or else scores below all."""
    pairs = tables.pairs(tables.window)
    # The last entry is where `find` points for an unseen pair.
    mi = tables.cached("padded mi", lambda: np.append(pairs.mi, pairs.mi.min(initial=0) - 1))
    lefts, rights = (batch.words[side] for side in batch.pairs())
    rows = pairs.find(lefts, rights)
    if classes is None:
        return mi[rows]
    numbers, ratios = _class_ratios(tables, classes)
    return np.where(rows == MISSING, np.log2(ratios[numbers[lefts], numbers[rights]]), mi[rows])


def dependency_scores(
    tables: WordTables, batch: Batch, classes: WordClasses | None, roots: Floats
) -> Floats:
    """Score by smoothed MI, by length, and by the roles of the two words."""
    return _dependency(tables, batch, classes, roots, 0.0)


SCORERS = ("dependency", "mi")


def word_gains(tables: WordTables | None, batch: Batch) -> tuple[Floats, Floats]:
    """Give the bits by which the words' own counts favour each edge and each root in a grammar."""
    if tables is None:
        return np.zeros(batch.edges), np.zeros(len(batch.words))
    roots = root_scores(roles_of(tables), batch)
    edges = _dependency(tables, batch, None, roots, LENGTH_GAIN / EDGE_GAIN)
    return EDGE_GAIN * edges, ROOT_GAIN * roots


def _dependency(
    tables: WordTables, batch: Batch, classes: WordClasses | None, roots: Floats, reach: float
) -> Floats:
    index, terms = tables.cached("dependency", lambda: (_pair_index(tables), _word_terms(tables)))
    numbers, ratios = _class_ratios(tables, classes)
    scores, window = np.empty(batch.edges), tables.window or 1
    words, lengths, roots = batch.words, batch.lengths, np.exp2(roots / 2)
    _score_edges(words, lengths, roots, terms, *index, numbers, ratios, window, reach, scores)
    return scores


@kernel
def _score_edges(
    words: Ints, lengths: Ints, roots: Floats, terms: Floats, bounds: Ints, rights: Ints,
    counts: Floats, left_shares: Floats, right_sums: Floats, classes: Ints, ratios: Floats,
    window: int, reach: float, scores: Floats,
) -> None:  # fmt: skip
    """Fill `scores` with every edge of each sentence, laid out as in `planar`.

    The MI is smoothed with one more expected pair, which is seen as often as its classes suggest.
    """
    end, edge = 0, 0
    for n in lengths:
        end += n
        for i in range(end - n, end):
            for j in range(i + 1, end):
                a, b = words[i], words[j]
                length = terms[b, _LENGTH] + LENGTH_BY_ROOT * (roots[i] + roots[j]) + reach
                score = terms[a, _ON_LEFT] + terms[b, _ON_RIGHT]
                score += NEIGHBOURS if j == i + 1 else length * np.log2(j - i)
                score += roots[i] * terms[b, _FROM_ROOT] + roots[j] * terms[a, _TO_ROOT]
                score += terms[a, _TO_FUNCTION] * terms[b, _FUNCTION]
                if j - i <= window:
                    seen = (
                        _pair_count(bounds, rights, counts, a, b) + ratios[classes[a], classes[b]]
                    )
                    score += np.log2(seen / (left_shares[a] * right_sums[b] + 1))
                scores[edge] = score
                edge += 1


@kernel
def _pair_count(bounds: Ints, rights: Ints, counts: Floats, left: int, right: int) -> float:
    """Look a pair up in the columns of a `_PairIndex`."""
    start, stop = bounds[left], bounds[left + 1]
    row = start + np.searchsorted(rights[start:stop], right)
    return float(counts[row]) if row < stop and rights[row] == right else 0.0


def _pair_index(tables: WordTables) -> tuple[Ints, Ints, Floats, Floats, Floats]:
    pairs = tables.pairs(tables.window)
    shares = pairs.left_sums / max(pairs.total, 1)
    return pairs.bounds, pairs.rights, pairs.counts, shares, pairs.right_sums


def _word_terms(tables: WordTables) -> Floats:
    """A function word pays a load for each edge, so it ends as a leaf, pulled the way it leans."""
    roles, size = roles_of(tables), tables.vocabulary.counts.sum()
    habit, function, lean = roles.habit, roles.function, roles.lean
    load = LOAD + LOAD_BY_HABIT * abs(habit) + LOAD_BY_AGREEMENT * habit * lean
    load = function * (load + LOAD_BY_FREEDOM * roles.freedom) + MARK_COST * roles.mark
    pull = PULL_BY_LEAN * lean + PULL_BY_HABIT * habit * function
    on_right = RIGHT_OPENS * roles.opening + RIGHT_FOLLOWS_OPENERS * roles.left_opening
    on_right += RIGHT_BEFORE_FUNCTION * roles.right_function + RIGHT_NUMBER * roles.number
    length = LENGTH * (1 + 2 * SMALL_TEXT / (SMALL_TEXT + size))
    reach = LENGTH_BY_OPENING + LENGTH_BY_OPENING_AND_FUNCTION * (3 * roles.mean_function - 1)
    from_root = ROOT_TO_BEFORE_FUNCTION * roles.firm_habit * roles.right_function
    terms = np.empty((len(function), _TO_FUNCTION + 1))
    terms[:, _ON_LEFT], terms[:, _ON_RIGHT] = pull - load, on_right - pull - load
    terms[:, _FUNCTION], terms[:, _LENGTH] = function, length + reach * roles.opening
    terms[:, _FROM_ROOT] = from_root + ROOT_TO_OPENER * roles.opening
    terms[:, _TO_ROOT] = BEFORE_FUNCTION_TO_ROOT * roles.right_function
    terms[:, _TO_FUNCTION] = BEFORE_OPENERS_TO_FUNCTION * roles.firm_habit * roles.right_opening
    return terms


def _class_ratios(tables: WordTables, classes: WordClasses | None) -> tuple[Ints, Floats]:
    """Number each word's class, and tell how many times more than chance two classes pair up."""
    if classes is None:
        size = len(tables.vocabulary.words) + 1
        return tables.cached("one class", lambda: (np.zeros(size, np.int64), np.ones((1, 1))))
    last = tables.cached("class ratios", list[tuple[WordClasses, Ints, Floats]])
    if not last or last[0][0] is not classes:
        pairs, size = tables.pairs(tables.window), len(classes.groups) + 1
        numbers = np.append(classes._numbers_of(tables.vocabulary.words), size - 1)
        cells = numbers[pairs.lefts] * size + numbers[pairs.rights]
        seen = np.bincount(cells, pairs.counts, size * size).reshape(size, size)
        ratios = (seen + 1) / (np.outer(seen.sum(1), seen.sum(0)) / max(seen.sum(), 1) + 1)
        ratios[-1, :] = ratios[:, -1] = 1  # Nothing is known of a word without a class.
        last[:] = [(classes, ints(numbers), ratios)]
    return last[0][1:]

"""The built-in scores of an edge between two words, in bits."""

import numpy as np

from atomese.learning.grammar.batches import Batch, Gains
from atomese.learning.grammar.class_sets import WordClasses
from atomese.learning.grammar.fitted import EDGE_WEIGHTS, EdgeWeights
from atomese.learning.grammar.roles import MARK_COST, roles_of, root_scores
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.kernels import kernel
from atomese.support.vocabulary import MISSING

SCORERS = ("dependency", "mi")

SMALL_TEXT = 500  # The counts of so few words say little, so length costs twice as much there.

# How much a grammar trusts these scores beside the bits of its sections, and what it adds for each
# doubling of an edge's length, since sections that are counted again drift to short links.
EDGE_GAIN = 3.0
ROOT_GAIN = 20.0
LENGTH_GAIN = 1.5
_REACHING_WEIGHTS = EDGE_WEIGHTS._replace(length=EDGE_WEIGHTS.length + LENGTH_GAIN / EDGE_GAIN)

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
    tables: WordTables,
    batch: Batch,
    classes: WordClasses | None,
    roots: Floats,
    weights: EdgeWeights = EDGE_WEIGHTS,
) -> Floats:
    """Score by smoothed MI, by length, and by the roles of the two words."""
    pairs = tables.pairs(tables.window)
    terms = tables.cached(("word terms", weights), lambda: _word_terms(tables, weights))
    numbers, ratios = _class_ratios(tables, classes)
    scores = np.empty(batch.edges)
    doublings = np.log2(np.arange(1, batch.lengths.max(initial=0) + 1))  # Of each length.
    _add_word_terms(*batch, np.exp2(roots / 2), terms, doublings, weights.neighbours, scores)
    counted = pairs.bounds, pairs.rights, pairs.counts, pairs.left_sums, pairs.right_sums
    total = max(pairs.total, 1.0)
    _add_mi(
        batch.words,
        batch.lengths,
        *counted,
        total,
        numbers,
        ratios,
        tables.window or 1,
        weights.mi,
        scores,
    )
    return scores


def word_gains(tables: WordTables, batch: Batch) -> Gains:
    """Give the bits by which the words' own counts favour each edge and each root in a grammar."""
    roots = root_scores(tables, batch)
    edges = EDGE_GAIN * dependency_scores(tables, batch, None, roots, _REACHING_WEIGHTS)
    return Gains(edges, edges, ROOT_GAIN * roots)


@kernel
def _add_word_terms(
    words: Ints,
    lengths: Ints,
    roots: Floats,
    terms: Floats,
    doublings: Floats,
    neighbours: float,
    scores: Floats,
) -> None:
    """Fill `scores` with every edge of each sentence, laid out as in `planar`."""
    end = 0
    edge = 0
    for n in lengths:
        end += n
        for i in range(end - n, end):
            a = words[i]
            for j in range(i + 1, end):
                b = words[j]
                score = terms[a, _ON_LEFT] + terms[b, _ON_RIGHT]
                score += neighbours if j == i + 1 else terms[b, _LENGTH] * doublings[j - i - 1]
                score += roots[i] * terms[b, _FROM_ROOT] + roots[j] * terms[a, _TO_ROOT]
                score += terms[a, _TO_FUNCTION] * terms[b, _FUNCTION]
                scores[edge] = score
                edge += 1


@kernel
def _add_mi(
    words: Ints,
    lengths: Ints,
    bounds: Ints,
    rights: Ints,
    counts: Floats,
    left_sums: Floats,
    right_sums: Floats,
    total: float,
    classes: Ints,
    ratios: Floats,
    window: int,
    weight: float,
    scores: Floats,
) -> None:
    """Add the MI of each edge within the window, from the columns of an ordered `PairTable`.

    The MI is smoothed with one more expected pair, which is seen as often as its classes suggest.
    """
    end = 0
    edge = 0  # The first of those that position i starts.
    for n in lengths:
        end += n
        for i in range(end - n, end):
            a = words[i]
            partners = rights[bounds[a] : bounds[a + 1]]
            for j in range(i + 1, min(i + window + 1, end)):
                b = words[j]
                seen = ratios[classes[a], classes[b]]
                row = np.searchsorted(partners, b)
                if row < len(partners) and partners[row] == b:
                    seen += counts[bounds[a] + row]
                expected = left_sums[a] * right_sums[b] / total
                scores[edge + j - i - 1] += weight * np.log2(seen / (expected + 1))
            edge += end - i - 1


def _word_terms(tables: WordTables, weights: EdgeWeights) -> Floats:
    """A function word pays a load for each edge, so it ends as a leaf, pulled the way it leans."""
    roles = roles_of(tables)
    habit = roles.habit
    function = roles.function
    load = weights.load_by_agreement * habit * roles.lean + weights.load_by_freedom * roles.freedom
    load += weights.load + weights.load_by_habit * abs(habit)
    loads = function * load + MARK_COST * roles.mark
    pull = weights.pull_by_lean * roles.lean + weights.pull_by_habit * habit * function

    on_right = weights.right_opens * roles.opening + weights.right_number * roles.number
    on_right += weights.right_follows_openers * roles.left_opening
    on_right += weights.right_before_function * roles.right_function

    smallness = SMALL_TEXT / (SMALL_TEXT + tables.vocabulary.counts.sum())
    length = weights.length * (1 + 2 * smallness) + weights.length_by_habit * abs(habit)
    reach = weights.length_by_opening_and_function * (3 * roles.mean_function - 1)

    from_root = weights.root_to_before_function * roles.firm_habit * roles.right_function
    to_function = weights.before_openers_to_function * roles.firm_habit * roles.right_opening

    terms = np.empty((len(function), _TO_FUNCTION + 1))
    terms[:, _ON_LEFT] = pull - loads
    terms[:, _ON_RIGHT] = on_right - pull - loads
    terms[:, _FUNCTION] = function
    terms[:, _LENGTH] = length + reach * roles.opening
    terms[:, _FROM_ROOT] = from_root + weights.root_to_opener * roles.opening
    terms[:, _TO_ROOT] = weights.before_function_to_root * roles.right_function
    terms[:, _TO_FUNCTION] = to_function + weights.function_to_function * function
    return terms


def _class_ratios(tables: WordTables, classes: WordClasses | None) -> tuple[Ints, Floats]:
    """Number each word's class, and tell how many times more than chance two classes pair up."""
    if classes is None:
        size = tables.size + 1
        return tables.cached("one class", lambda: (np.zeros(size, np.int64), np.ones((1, 1))))
    # Only the latest classes are kept, since a user may try very many.
    last = tables.cached("class ratios", list[tuple[WordClasses, Ints, Floats]])
    if not last or last[0][0] is not classes:
        pairs = tables.pairs(tables.window)
        size = len(classes.groups) + 1
        numbers = np.append(classes._numbers_of(tables.vocabulary.words), size - 1)
        cells = numbers[pairs.lefts] * size + numbers[pairs.rights]
        seen = np.bincount(cells, pairs.counts, size * size).reshape(size, size)
        ratios = (seen + 1) / (np.outer(seen.sum(1), seen.sum(0)) / max(seen.sum(), 1) + 1)
        ratios[-1, :] = ratios[:, -1] = 1  # Nothing is known of a word without a class.
        last[:] = [(classes, ints(numbers), ratios)]
    return last[0][1:]

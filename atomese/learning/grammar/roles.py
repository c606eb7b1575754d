"""What the counts tell of each word's part in a sentence, such as whether it could be the root."""

from collections.abc import Callable, Hashable
from math import tanh
from typing import NamedTuple

import numpy as np

from atomese.atoms.types import Word
from atomese.learning.grammar.batches import Batch
from atomese.learning.grammar.fitted import ROOT_WEIGHTS, RootWeights
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Flags, Floats, Ints, numbered, sums_by
from atomese.support.kernels import kernel
from atomese.text.stops import is_punctuation

FUNCTION_SHARE = 0.002  # A word with this share of the text is half a function word.
_FITTED_RANGE = 0.15  # Of `right_function`. An artificial text can go far past real ones.
MARK_COST = 100.0  # So that punctuation is never the root, and takes only one edge.

# A word's own counts outweigh its ending's from this many uses on, and an ending's outweigh a
# shorter ending's from this many words on.
_WORD_PRIOR, _ENDING_PRIOR = 3, 5

SPELLINGS: tuple[Callable[[str], Hashable], ...] = (
    lambda word: word[-1:],
    lambda word: word[-2:],
    lambda word: word[-3:],
    lambda word: (is_punctuation(word), any(map(str.isdigit, word)), word.istitle()),
)


class Roles(NamedTuple):
    """Traits of each word. Every array ends with an entry for unseen words, which is 0.

    A function word is a common one. A word leans right, up to 1, if it opens clauses and never
    closes them, like "the". The habit is the mean lean of the function words: above 0 in a language
    with prepositions, and below 0 with postpositions. The last four traits are smoothed by the
    word's ending, and measured from the mean of the text.
    """

    habit: float
    mean_function: float  # Over the text.
    mark: Flags
    number: Flags
    function: Floats
    lean: Floats
    freedom: Floats  # Of the neighbours behind it, which tells a common verb from a function word.
    opening: Floats  # Its lean.
    left_opening: Floats  # The lean of the words on its left.
    right_opening: Floats
    right_function: Floats

    @property
    def firm_habit(self) -> float:
        """The habit, pushed towards -1 or 1."""
        return tanh(4 * self.habit)


def roles_of(tables: WordTables) -> Roles:
    return tables.cached("roles", lambda: _roles(tables))


def _roles(tables: WordTables) -> Roles:
    words = tables.vocabulary.words.names
    counts = tables.vocabulary.counts.astype(np.float64)
    pairs = tables.pairs(None)
    size = len(words)
    spelled = tables.level.is_a(Word)
    mark = np.array([spelled and is_punctuation(word) for word in words])
    number = np.array([spelled and any(map(str.isdigit, word)) for word in words])
    smoothed = _smoother(words if spelled else [""] * size, counts, mark)

    def on_left(trait: Floats | Flags) -> Floats:
        return sums_by(pairs.rights, pairs.counts * trait[pairs.lefts], size)

    def on_right(trait: Floats | Flags) -> Floats:
        return sums_by(pairs.lefts, pairs.counts * trait[pairs.rights], size)

    starts, ends = tables.line_edges()
    opens = starts + on_left(mark)
    closes = ends + on_right(mark)
    lean = (opens - closes) / (opens + closes + 4)
    function = (counts - 1) / (counts - 1 + FUNCTION_SHARE * counts.sum()) * ~mark
    weights = function * counts / max(function @ counts, 1)
    habit = float(weights @ lean)
    behind = np.bincount(pairs.rights if habit > 0 else pairs.lefts, minlength=size)
    freedom = np.log2((behind + 1) / counts**0.8)

    opens = smoothed(opens)
    closes = smoothed(closes)
    opening = (opens - closes) / np.maximum(opens + closes, 1e-12) * ~mark
    around = map(smoothed, (on_left(opening), on_right(opening), on_right(function)))
    shares = counts * ~mark / max(counts @ ~mark, 1)
    centred = [(trait - shares @ trait) * ~mark for trait in (opening, *around)]
    centred[-1] = centred[-1].clip(-_FITTED_RANGE, _FITTED_RANGE)
    traits = [function, lean * ~mark, freedom - weights @ freedom, *centred]
    padded = (np.append(trait, 0) for trait in traits)
    flags = np.append(mark, False), np.append(number, False)
    return Roles(habit, float(shares @ function), *flags, *padded)


def _smoother(words: list[str], counts: Floats, mark: Flags) -> Callable[[Floats], Floats]:
    """Make a function that turns a sum over each word's uses into a mean, helped by its ending."""
    endings = [numbered(map(ending, words))[1] for ending in SPELLINGS[:3]]

    def smoothed(sums: Floats) -> Floats:
        mean = np.full(len(words), sums[~mark].sum() / max(counts[~mark].sum(), 1))
        for ending in endings:
            alike = np.bincount(ending, sums / counts)[ending]
            sizes = np.bincount(ending)[ending]
            mean = (alike + _ENDING_PRIOR * mean) / (sizes + _ENDING_PRIOR)
        means: Floats = (sums + _WORD_PRIOR * mean) / (counts + _WORD_PRIOR)
        return means

    return smoothed


def root_scores(tables: WordTables, batch: Batch, weights: RootWeights = ROOT_WEIGHTS) -> Floats:
    """Give log2 of the chance that each position is the root of its sentence."""
    roles = roles_of(tables)
    own = tables.cached(("root terms", weights), lambda: _root_terms(roles, weights))
    early = weights.early_by_habit * roles.firm_habit
    scores = np.empty(len(batch.words))
    _score_roots(batch.words, batch.lengths, own, roles.mark, early, weights.last, scores)
    return scores


def _root_terms(roles: Roles, weights: RootWeights) -> Floats:
    """Tell how well each word suits being the root, wherever it stands."""
    terms = weights.function * roles.function + weights.opens * roles.opening
    terms += weights.before_function * roles.right_function + weights.number * roles.number
    return terms - MARK_COST * roles.mark


@kernel
def _score_roots(
    words: Ints, lengths: Ints, own: Floats, mark: Flags, early: float, last: float, scores: Floats
) -> None:
    """Add to each word's own score a term for how many words follow it, and then normalise."""
    end = 0
    for n in lengths:
        end += n
        later = 0
        total = 0.0
        for i in range(end - 1, end - n - 1, -1):
            scores[i] = own[words[i]] + (early * np.log2(later + 1) if later else last)
            total += np.exp2(scores[i])
            if not mark[words[i]]:
                later += 1
        for i in range(end - n, end):
            scores[i] -= np.log2(total)

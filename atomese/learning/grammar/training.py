"""The one trainer, which fits a grammar to its examples and the default scorer to treebanks.

A lesson is a few sentences. Each of its candidates, such as a head for a word, scores the weighted
sum of its features. The lesson says which way each score should move, and AdaGrad follows.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Flags, Floats, Ints, group, ints


class Lesson(NamedTuple):
    """Candidates to score, and how to tell what is wrong with their scores."""

    used: Ints  # The distinct weights that the columns of `features` stand for.
    features: Any  # A dense or a sparse matrix, with a row for each candidate.
    correction: Callable[[Floats], Floats]


def sparse_lesson(numbers: NDArray[Any], correction: Callable[[Floats], Floats]) -> Lesson:
    """Make a lesson from a row for each candidate, which lists the weights that it adds up."""
    from scipy.sparse import csr_array

    flat = ints(numbers.ravel())
    used = group(flat)
    bounds = np.arange(0, len(flat) + 1, numbers.shape[1])
    return Lesson(flat[used.firsts], csr_array((np.ones(len(flat)), used.ids, bounds)), correction)


def train(lessons: Iterable[Lesson], count: int, size: int, rate: float) -> Floats:
    """Fit `size` weights to `count` lessons, and return their mean over the later half.

    A weight's steps shrink as its gradients add up, so a rare feature learns as fast as a common
    one. The mean evens out the noise of the last steps.
    """
    weights = np.zeros(size)
    squares = np.ones(size)
    excess = np.zeros(size)  # How far the latest weights are from that mean.
    first = count // 2
    for number, (used, features, correction) in enumerate(lessons):
        gradient = correction(features @ weights[used]) @ features
        squares[used] += gradient**2
        step = rate * gradient / np.sqrt(squares[used])
        weights[used] += step
        if number > first:
            excess[used] += step * (number - first) / (count - first)
    return weights - excess


def choosing(right: Flags, choices: Ints, margin: float = 0.0) -> Callable[[Floats], Floats]:
    """Correct scores, in bits, so that each choice is likely to fall on its right candidate.

    `choices` numbers the choice that each candidate is for, and a right one should win by `margin`.
    """

    def correction(scores: Floats) -> Floats:
        chances = np.exp2(scores - scores.max() - margin * right)
        corrections: Floats = right - chances / np.bincount(choices, chances)[choices]
        return corrections

    return correction

"""The formulas, each for many contexts or pairs at once.

`MEASURES` are of a context's transitions, and `ASSOCIATIONS` of how two things go together.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from atomese.errors import AtomeseValueError
from atomese.support.arrays import Flags, Floats, Ints, share, sums_by
from atomese.support.checks import number, one_of
from atomese.support.pair_table import pointwise_mi

_LOG_DICE_OFFSET = 14  # By its definition, so that the values met in practice are positive.


class TransitionCounts(NamedTuple):
    """The counts of the transitions of `size` contexts. `rows` gives each one's context."""

    rows: Ints
    counts: Ints
    size: int

    @classmethod
    def of_one(cls, counts: Ints) -> "TransitionCounts":
        return cls(np.zeros(len(counts), np.int64), counts, 1)

    def sums(self, terms: ArrayLike | None = None) -> Floats:
        return sums_by(self.rows, terms, self.size)

    def largest(self) -> Ints:
        largest = np.zeros(self.size, np.int64)
        np.maximum.at(largest, self.rows, self.counts)
        return largest

    def reaching(self, prune: float) -> Flags:
        """Tell which transitions reach `prune` times their context's largest."""
        return np.asarray(self.counts >= prune * self.largest()[self.rows])

    def pick(self, which: Flags | slice) -> "TransitionCounts":
        return TransitionCounts(self.rows[which], self.counts[which], self.size)

    def pruned(self, prune: float) -> "TransitionCounts":
        return self.pick(self.reaching(prune)) if prune else self

    def nonzero(self) -> "TransitionCounts":
        return self.pick(self.counts != 0)

    def logs(self) -> Floats:
        return np.log2(np.maximum(self.counts, 1))


@np.errstate(over="ignore")
def _power_sum(seen: TransitionCounts, p: float) -> Floats:
    seen = seen.nonzero()
    return seen.sums(seen.counts.astype(np.float64) ** p)


@np.errstate(over="ignore")
def _norm(seen: TransitionCounts, p: float) -> Floats:
    if p <= 0:
        raise AtomeseValueError("a norm needs p above 0; power_sum takes any p")
    seen = seen.nonzero()
    largest = seen.largest()  # Scaled by this, no power overflows.
    return np.asarray(largest * seen.sums((seen.counts / largest[seen.rows]) ** p) ** (1 / p))


def _branching_entropy(seen: TransitionCounts, p: float) -> Floats:
    seen = seen.nonzero()
    shares = seen.counts / seen.sums(seen.counts)[seen.rows]
    return seen.sums(shares * np.log2(1 / shares))


MEASURES: dict[str, Callable[[TransitionCounts, float], Floats]] = {
    "freedom": lambda seen, p: seen.sums(),
    "power_sum": _power_sum,
    "norm": _norm,
    "entropy": lambda seen, p: seen.sums(seen.logs()),
    "weighted_entropy": lambda seen, p: seen.sums(seen.counts * seen.logs()),
    "branching_entropy": _branching_entropy,
}


def measure_of(seen: TransitionCounts, measure: str, p: float = 1.0) -> Floats:
    return MEASURES[one_of("measure", measure, MEASURES)](seen, number("p", p, -np.inf, np.inf))


def check_prune(prune: object) -> float:
    return number("prune", prune, 0, 1)


def single_mi(joint: int, left: float, right: float, total: float) -> float:
    """Return `pointwise_mi` for one pair, without NumPy's set-up where the answer is finite."""
    if not joint:
        return -math.inf
    if left and right and total:
        return math.log2(float(joint) * total / (float(left) * right))
    return pointwise_mi(float(joint), float(left), float(right), float(total)).item()


def log_dice(joint: ArrayLike, left: ArrayLike, right: ArrayLike, total: ArrayLike) -> Floats:
    """Return Rychlý's logDice, which does not depend on the total, and so compares corpora."""
    return np.asarray(_LOG_DICE_OFFSET + np.log2(2 * share(joint, np.add(left, right))))


def log_likelihood(joint: ArrayLike, left: ArrayLike, right: ArrayLike, total: ArrayLike) -> Floats:
    """Return Dunning's G², over all four cells of the table that has these margins."""
    joint, left, right, total = (np.asarray(x, np.float64) for x in (joint, left, right, total))
    cells = (
        (joint, left, right),
        (left - joint, left, total - right),
        (right - joint, total - left, right),
        (total - left - right + joint, total - left, total - right),
    )
    both, only_left, only_right, neither = (
        seen * np.where(seen > 0, pointwise_mi(seen, row, column, total), 0.0)
        for seen, row, column in cells
    )
    bits = both + neither + (only_left + only_right)  # So that swapping the sides rounds alike.
    return np.asarray(np.maximum(2 * math.log(2) * bits, 0.0))


# A function of the joint count, each side's own count, and the total.
Association: TypeAlias = Callable[[ArrayLike, ArrayLike, ArrayLike, ArrayLike], Floats]

ASSOCIATIONS: dict[str, Association] = {
    "logdice": log_dice,
    "mi": pointwise_mi,
    "g2": log_likelihood,
}

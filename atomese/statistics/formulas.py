"""Each measure of a context's transitions, for many contexts at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from atomese.errors import AtomeseValueError
from atomese.support.arrays import Floats, Ints
from atomese.support.checks import number, one_of


class TransitionCounts(NamedTuple):
    """The counts of the transitions of `size` contexts. `rows` gives each one's context."""

    rows: Ints
    counts: Ints
    size: int

    def sums(self, terms: ArrayLike | None = None) -> Floats:
        return np.bincount(self.rows, terms, self.size).astype(np.float64, copy=False)

    def largest(self) -> Ints:
        largest = np.zeros(self.size, np.int64)
        np.maximum.at(largest, self.rows, self.counts)
        return largest

    def above(self, prune: float) -> Ints | slice:
        """Pick the transitions that reach `prune` times their context's largest."""
        return (
            (self.counts >= prune * self.largest()[self.rows]).nonzero()[0]
            if prune
            else slice(None)
        )

    def pick(self, which: Ints | slice) -> "TransitionCounts":
        return TransitionCounts(self.rows[which], self.counts[which], self.size)

    def counted(self) -> "TransitionCounts":
        return self.pick(self.counts.nonzero()[0])

    def logs(self) -> Floats:
        return np.log2(np.maximum(self.counts, 1))


def _power_sum(tally: TransitionCounts, p: float) -> Floats:
    tally = tally.counted()
    with np.errstate(over="ignore"):
        return tally.sums(tally.counts.astype(np.float64) ** p)


def _norm(tally: TransitionCounts, p: float) -> Floats:
    if p <= 0:
        raise AtomeseValueError("a norm needs p above 0; power_sum takes any p")
    tally = tally.counted()
    largest = tally.largest()  # Scaled by this, no power overflows.
    with np.errstate(over="ignore"):
        return np.asarray(
            largest * tally.sums((tally.counts / largest[tally.rows]) ** p) ** (1 / p)
        )


def _branching_entropy(tally: TransitionCounts, p: float) -> Floats:
    tally = tally.counted()
    shares = tally.counts / tally.sums(tally.counts)[tally.rows]
    return tally.sums(shares * np.log2(1 / shares))


MEASURES: dict[str, Callable[[TransitionCounts, float], Floats]] = {
    "freedom": lambda tally, p: tally.sums(),
    "power_sum": _power_sum,
    "norm": _norm,
    "entropy": lambda tally, p: tally.sums(tally.logs()),
    "weighted_entropy": lambda tally, p: tally.sums(tally.counts * tally.logs()),
    "branching_entropy": _branching_entropy,
}


def measure_of(tally: TransitionCounts, measure: str, p: float = 1.0) -> Floats:
    return MEASURES[one_of("measure", measure, MEASURES)](tally, number("p", p, -np.inf, np.inf))


def check_prune(prune: object) -> float:
    return number("prune", prune, 0, 1)


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """Divide, with NaN for 0 / 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(part, whole, dtype=np.float64))


def pointwise_mi(joint: ArrayLike, left: ArrayLike, right: ArrayLike, total: ArrayLike) -> Floats:
    """Return log2 [N(x,y) N(*,*) / (N(x,*) N(*,y))], which is -inf for a pair never counted."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = share(np.multiply(joint, total, dtype=float), np.multiply(left, right, dtype=float))
        return np.asarray(np.log2(np.where(np.equal(joint, 0), 0.0, ratio)))

"""Exact arithmetic on counts of rows, which can pass 64 bits: a star of five clauses is enough.

An array is int64 while no result can overflow, and holds Python's ints from then on.
"""

import numpy as np

from atomese.atoms.access import MAX_COUNT
from atomese.support.arrays import Ints


def product(left: Ints, right: Ints) -> Ints:
    return _wide_enough(left, _largest(left) * _largest(right)) * right


def total(weights: Ints) -> int:
    return int(_wide_enough(weights, _largest(weights) * len(weights)).sum())


def added(totals: Ints, places: Ints, weights: Ints) -> Ints:
    """Add each weight to the total at its place. This may change `totals`, or return a copy."""
    totals = _wide_enough(totals, _largest(totals) + _largest(weights) * len(weights))
    np.add.at(totals, places, weights.astype(totals.dtype, copy=False))
    return totals


def narrowed(weights: Ints) -> Ints:
    """Return the weights as int64 if they all fit."""
    return weights.astype(np.int64, copy=False) if _largest(weights) <= MAX_COUNT else weights


def _largest(weights: Ints) -> int:
    return int(weights.max(initial=0))


def _wide_enough(weights: Ints, bound: int) -> Ints:
    return weights if bound <= MAX_COUNT else weights.astype(object)

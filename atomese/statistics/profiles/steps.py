"""Steps from one value per position to another, which never look past the ends of a line.

A forward value at a position scores the gap after it, and a backward one the gap before it. A value
that needs a missing neighbour is NaN. Lines are never empty.
"""

import numpy as np

from atomese.statistics.readers.protocol import Direction
from atomese.support.arrays import Floats, Ints, ranges, share


def shift(values: Floats, bounds: Ints, by: int) -> Floats:
    """Give each position the value from `by` positions later, or earlier if that is negative."""
    moved = np.empty_like(values)
    if by > 0:
        moved[:-by] = values[by:]
    else:
        moved[-by:] = values[: max(len(values) + by, 0)]
    if abs(by) == 1:
        moved[bounds[1:] - 1 if by > 0 else bounds[:-1]] = np.nan
    elif by:
        edges = np.minimum(np.diff(bounds), abs(by))
        moved[ranges(bounds[1:] - edges if by > 0 else bounds[:-1], edges)] = np.nan
    return moved


def ahead(direction: Direction) -> int:
    """Return the step to the next position in the direction of travel."""
    return 1 if direction == "forward" else -1


@np.errstate(invalid="ignore")  # MI can be -inf on both sides.
def rise(values: Floats, bounds: Ints, direction: Direction) -> Floats:
    """Subtract the value before, in the direction of travel."""
    return values - shift(values, bounds, -ahead(direction))


@np.errstate(invalid="ignore")
def drop(values: Floats, bounds: Ints, direction: Direction) -> Floats:
    """Subtract the value after, in the direction of travel."""
    return values - shift(values, bounds, ahead(direction))


@np.errstate(invalid="ignore")
def peak(values: Floats, bounds: Ints, direction: Direction) -> Floats:
    return rise(values, bounds, direction) + drop(values, bounds, direction)


@np.errstate(invalid="ignore")
def above_line_mean(values: Floats, bounds: Ints) -> Floats:
    """Return how far each value lies above its line's mean, or 0."""
    known = ~np.isnan(values)
    starts = bounds[:-1]
    sums = np.add.reduceat(np.where(known, values, 0.0), starts)
    means = share(sums, np.add.reduceat(known, starts, dtype=np.int64))
    return np.maximum(values - np.repeat(means, np.diff(bounds)), 0.0)


def over_line_max(values: Floats, bounds: Ints) -> Floats:
    """Divide each value by its line's largest."""
    return share(values, np.repeat(np.fmax.reduceat(values, bounds[:-1]), np.diff(bounds)))


def to_gaps(values: Floats, bounds: Ints, direction: Direction) -> Floats:
    """Move each value to the position before the gap that it scores; NaN at a line's end."""
    if direction == "backward":
        return shift(values, bounds, 1)
    gaps = values.copy()
    gaps[bounds[1:] - 1] = np.nan
    return gaps

"""A statistic at every position or gap of a text, as an array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.statistics import profile_steps
from atomese.statistics.blended import BLENDED_MEASURES
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.count_sources import CountSource, context_level
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import MEASURES, check_prune
from atomese.statistics.profiler import GAP_MEASURES, Profiler
from atomese.statistics.readers import counts_of
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, Ints
from atomese.support.checks import instance, integer, one_of
from atomese.text.sources import Source

Text: TypeAlias = str | bytes | Sequence[str] | Sequence[int] | Stream


def _per_gap(
    space: CountSource, text: Text, measure: str, n: int, direction: Direction,
    level: AtomType | None, p: float, prune: float, leave_out: bool,
    step: Callable[[Floats, Ints, Direction], Floats] | None = None,
) -> Floats:  # fmt: skip
    n, prune = integer("n", n, 1, 2**20), check_prune(prune)
    one_of("measure", measure, (*MEASURES, *GAP_MEASURES, *BLENDED_MEASURES))
    one_of("direction", direction, DIRECTIONS)
    if instance("leave_out", leave_out, bool) and measure not in BLENDED_MEASURES:
        raise AtomeseValueError(f"leave_out is for 'ending' and 'cohesion', not for {measure!r}")
    reader = counts_of(space, context_level(space, text, level), n + 1)
    whole = Source.of_one(text, reader.level).encoded()
    lines, kept = whole.countable_part()
    values = Profiler(reader, lines).values(
        measure, n, direction, p=p, prune=prune, leave_out=leave_out
    )
    if step is not None:
        values = step(values, lines.bounds, direction)
    gaps = np.full(len(whole), np.nan)
    places = slice(None) if kept is None else kept
    gaps[places] = profile_steps.to_gaps(values, lines.bounds, direction)
    return gaps[:-1]


@statistic
def profile(
    space: CountSource,
    text: Text,
    measure: str = "freedom",
    *,
    n: int = 1,
    direction: Direction = "forward",
    level: AtomType | None = None,
    p: float = 1.0,
    prune: float = 0.0,
    leave_out: bool = False,
) -> Floats:
    """Measure the context at every gap of a text.

    Forward, a gap's context is the `n` symbols before it, and backward the `n` symbols after it.

    Parameters
    ----------
    %(space)s
    %(text)s
    %(measure)s
    %(n)s
    %(direction)s
    %(level)s
    %(p)s
    %(prune)s
    %(leave_out)s

    Returns
    -------
    %(gaps)s

    Raises
    ------
    %(unobserved)s

    See Also
    --------
    drop, peak : How the profile changes around each gap.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the cat", "the hat", "a rat"])
    >>> profile(space, "the cat")
    array([1., 2., 1., 3., 1., 2.])
    """
    return _per_gap(space, text, measure, n, direction, level, p, prune, leave_out)


@statistic
def drop(
    space: CountSource,
    text: Text,
    measure: str = "freedom",
    *,
    n: int = 1,
    direction: Direction = "forward",
    level: AtomType | None = None,
    p: float = 1.0,
    prune: float = 0.0,
    leave_out: bool = False,
) -> Floats:
    """Measure how far the `profile` of a text falls after each gap.

    The drop is a gap's value less that of the next gap in the direction of travel.

    Parameters
    ----------
    %(space)s
    %(text)s
    %(measure)s
    %(n)s
    %(direction)s
    %(level)s
    %(p)s
    %(prune)s
    %(leave_out)s

    Returns
    -------
    %(gaps)s

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the cat", "the hat", "a rat"])
    >>> drop(space, "the cat")
    array([-1.,  1., -2.,  2., -1.,  1.])
    """
    return _per_gap(
        space, text, measure, n, direction, level, p, prune, leave_out, profile_steps.drop
    )


@statistic
def peak(
    space: CountSource,
    text: Text,
    measure: str = "freedom",
    *,
    n: int = 1,
    direction: Direction = "forward",
    level: AtomType | None = None,
    p: float = 1.0,
    prune: float = 0.0,
    leave_out: bool = False,
) -> Floats:
    """Measure how far the `profile` of a text stands out at each gap.

    The peak is the rise to a gap plus the fall after it: twice the gap's value, less the values of
    the gaps on both sides. A high peak suggests a boundary.

    Parameters
    ----------
    %(space)s
    %(text)s
    %(measure)s
    %(n)s
    %(direction)s
    %(level)s
    %(p)s
    %(prune)s
    %(leave_out)s

    Returns
    -------
    %(gaps)s

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the cat", "the hat", "a rat"])
    >>> peak(space, "the cat")
    array([nan,  2., -3.,  4., -3.,  2.])
    """
    return _per_gap(
        space, text, measure, n, direction, level, p, prune, leave_out, profile_steps.peak
    )

"""A statistic at every position or gap of a text, as an array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from atomese.atoms.types import AtomType, ListLink, SequenceLink
from atomese.statistics import profile_steps
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import MEASURES, check_prune, measure_of, pointwise_mi, share
from atomese.statistics.level_counts import CountSource, LevelCounts, default_level
from atomese.statistics.ngrams import Ngrams
from atomese.statistics.sequence_names import sequence_type
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, Ints, group, ints
from atomese.support.checks import integer, one_of
from atomese.text.encoded import Encoded
from atomese.text.sources import Source

Text: TypeAlias = str | Sequence[str] | Stream

# These score the transition that a gap takes, and the others all the transitions that it could.
GAP_MEASURES = ("probability", "mi")


class Profiler:
    """Reads measures for a text without line breaks or empty lines. Use it under `reading`."""

    def __init__(self, counted: LevelCounts, text: Encoded) -> None:
        self.counted = counted
        self.grams = Ngrams(text.lowercased() if counted.lowercase else text)
        self._nodes: dict[int, Ints] = {}

    def nodes(self, n: int) -> Ints:
        """Return the node of each of the text's distinct n-grams, or MISSING."""
        if n not in self._nodes:
            code = sequence_type(self.counted.level, n)._code
            self._nodes[n] = self.counted.store.find_nodes(code, self.grams.names(n))
        return self._nodes[n]

    def values(
        self, measure: str, n: int, direction: Direction, *, p: float = 1.0, prune: float = 0.0,
        clipped: bool = False,
    ) -> Floats:  # fmt: skip
        """Measure the `n` symbols that end (forward) or start (backward) at each position.

        Where a line has too few, the value is NaN, or with `clipped` that of the ones it has.
        """
        bounds, forward = self.grams.text.bounds, direction == "forward"
        if measure in GAP_MEASURES:
            values = self._spread(self._of_transitions(measure, n, direction, prune), n + 1)
            return profile_steps.shift(values, bounds, 1 - n if forward else -1)
        values = self._spread(self._of_contexts(measure, self.nodes(n), direction, p, prune), n)
        if forward and n > 1:
            values = profile_steps.shift(values, bounds, 1 - n)
        for size in range(1, n if clipped else 1):
            starts = (bounds[:-1] if forward else bounds[1:] - size)[np.diff(bounds) >= size]
            contexts = group(ints(self.grams.layer(size).ids[starts]))
            nodes = self.nodes(size)[self.grams.layer(size).ids[starts[contexts.firsts]]]
            found = self._of_contexts(measure, nodes, direction, p, prune)
            values[starts + (size - 1) * forward] = found[contexts.ids]
        return values

    def _spread(self, per_gram: Floats, n: int) -> Floats:
        # An id of -1 takes the NaN.
        return np.append(per_gram, np.nan).take(self.grams.layer(n).ids)

    def _of_contexts(
        self, measure: str, nodes: Ints, direction: Direction, p: float, prune: float
    ) -> Floats:
        return measure_of(self.counted.transitions(nodes, direction, prune)[0], measure, p)

    def _of_transitions(
        self, measure: str, n: int, direction: Direction, prune: float, which: Ints | None = None
    ) -> Floats:
        """Measure the distinct (n + 1)-grams, or those at the indexes `which`."""
        store, layer, forward = self.counted.store, self.grams.layer, direction == "forward"
        chosen = slice(None) if which is None else which
        starts, heads = layer(n + 1).firsts[chosen], self.nodes(n + 1)[chosen]
        grams = ints(layer(n).ids[starts + (not forward)])
        contexts, nodes = group(grams), self.nodes(n)[grams]
        symbols = self.nodes(1)[layer(1).ids[starts + n * forward]]
        parts = [nodes, symbols][:: 1 if forward else -1]
        lists = store.find_links(ListLink._code, np.stack(parts, axis=1))
        links = store.find_links(SequenceLink._code, np.stack([heads, lists], axis=1))
        transitions, kept = self.counted.transitions(nodes[contexts.firsts], direction, prune)
        joint = store.counts(links) * (np.isin(links, kept) if prune else 1)
        totals = transitions.sums(transitions.counts)[contexts.ids]
        if measure == "probability":
            return share(joint, totals)
        return pointwise_mi(joint, totals, *self.counted.marginals(symbols, n, direction))


def _per_gap(
    space: CountSource, text: Text, measure: str, n: int, direction: Direction,
    level: AtomType | None, p: float, prune: float,
    step: Callable[[Floats, Ints, Direction], Floats] | None = None,
) -> Floats:  # fmt: skip
    level, n = default_level(space, level), integer("n", n, 1, 2**20)
    one_of("measure", measure, (*MEASURES, *GAP_MEASURES))
    one_of("direction", direction, DIRECTIONS)
    whole = Source.of_one(text, level).encoded()
    lines, kept = whole.countable_part()
    profiler = Profiler(LevelCounts(space, level, n + 1), lines)
    values = profiler.values(measure, n, direction, p=p, prune=check_prune(prune))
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
    return _per_gap(space, text, measure, n, direction, level, p, prune)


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
    return _per_gap(space, text, measure, n, direction, level, p, prune, profile_steps.drop)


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
    return _per_gap(space, text, measure, n, direction, level, p, prune, profile_steps.peak)

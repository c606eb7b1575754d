"""A statistic at every position or gap of a text, as an array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import MEASURES, TransitionCounts, check_prune, measure_of
from atomese.statistics.profiles import steps as profile_steps
from atomese.statistics.profiles.blended import (
    BLENDED_MEASURES,
    ContextEvidence,
    blend,
    line_edges,
    shannon_entropy,
)
from atomese.statistics.readers import Contexts, Counts, counts_of
from atomese.statistics.readers.links import DIRECTIONS, Direction
from atomese.statistics.readers.sources import CountSource, context_level
from atomese.streams.stream import Stream
from atomese.support.arrays import Codes, Floats, Ints, group, ints, share
from atomese.support.checks import instance, integer, one_of
from atomese.support.pair_table import pointwise_mi
from atomese.text.clusters import composed
from atomese.text.encoded import Encoded
from atomese.text.ngrams import Ngrams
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


# These score the transition that a gap takes, and the others all the transitions that it could.
GAP_MEASURES = ("probability", "mi")


class Profiler:
    """Reads measures for a text without line breaks or empty lines."""

    def __init__(self, counted: Counts, text: Encoded) -> None:
        self.counted = counted
        self.places: Ints | None = None  # Each position's place in `grams`, if composing moved any.
        if counted.lowercase:
            text, self.places = composed(text)
            text = text.lowercased()
        self.grams = Ngrams(text)
        self._nodes: dict[int, Contexts] = {}

    def nodes(self, n: int) -> Contexts:
        """Return the text's distinct n-grams as contexts: in a space, their nodes or MISSING."""
        if n not in self._nodes:
            self._nodes[n] = self.counted.find_all(self.grams, n)
        return self._nodes[n]

    def values(
        self, measure: str, n: int, direction: Direction, *, p: float = 1.0, prune: float = 0.0,
        clipped: bool = False, leave_out: bool = False,
    ) -> Floats:  # fmt: skip
        """Measure the `n` symbols that end (forward) or start (backward) at each position.

        Where a line has too few, the value is NaN, or with `clipped` that of the ones it has.
        """
        values = self._values(measure, n, direction, p, prune, clipped, leave_out)
        return values if self.places is None else values[self.places]

    def _values(
        self, measure: str, n: int, direction: Direction, p: float, prune: float, clipped: bool,
        leave_out: bool,
    ) -> Floats:  # fmt: skip
        bounds, forward = self.grams.text.bounds, direction == "forward"
        if measure in BLENDED_MEASURES:
            return self._blended(measure, n, direction, prune, leave_out)
        if measure in GAP_MEASURES:
            values = self._spread(self._of_transitions(measure, n, direction, prune), n + 1)
            return profile_steps.shift(values, bounds, 1 - n if forward else -1)
        values = self._spread(self._of_contexts(measure, self.nodes(n), direction, p, prune), n)
        if forward and n > 1:
            values = profile_steps.shift(values, bounds, 1 - n)
        lengths = np.diff(bounds)
        for size in range(1, min(n, lengths.max(initial=0) + 1) if clipped else 1):
            starts = (bounds[:-1] if forward else bounds[1:] - size)[lengths >= size]
            grams = ints(self.grams.layer(size).ids[starts])
            contexts = group(grams)
            nodes = self.counted.pick(self.nodes(size), grams[contexts.firsts])
            found = self._of_contexts(measure, nodes, direction, p, prune)
            values[starts + (size - 1) * forward] = found[contexts.ids]
        return values

    def _spread(self, per_gram: Floats, n: int) -> Floats:
        # An id of -1 takes the NaN.
        return np.append(per_gram, np.nan).take(self.grams.layer(n).ids)

    def _of_contexts(
        self, measure: str, nodes: Contexts, direction: Direction, p: float, prune: float
    ) -> Floats:
        return measure_of(self.counted.transitions(nodes, direction, prune)[0], measure, p)

    def _of_transitions(
        self, measure: str, n: int, direction: Direction, prune: float, which: Ints | None = None
    ) -> Floats:
        """Measure the distinct (n + 1)-grams, or those at the indexes `which`."""
        text, forward = self.grams.text, direction == "forward"
        starts = self.grams.layer(n + 1).firsts[slice(None) if which is None else which]
        grams = ints(self.grams.layer(n).ids[starts + (not forward)])
        contexts, codes = group(grams), text.codes[starts + n * forward]
        nodes = self.counted.pick(self.nodes(n), grams[contexts.firsts])
        transitions, joint = self._steps(nodes, ints(contexts.ids), codes, direction, prune)
        totals = transitions.sums(transitions.counts)[contexts.ids]
        if measure == "probability":
            return share(joint, totals)
        sums, total = self.counted.marginals(self.counted.numbers(text.alphabet), n, direction)
        return pointwise_mi(joint, totals, sums[codes], total)

    def _steps(
        self, nodes: Contexts, rows: Ints, codes: Codes, direction: Direction, prune: float = 0.0
    ) -> tuple[TransitionCounts, Ints]:
        """Return the contexts' transitions, and the count of each row's to the text's symbol."""
        transitions, steps = self.counted.transitions(nodes, direction, prune)
        known = transitions.rows << 32 | self.counted.tokens_of(steps, direction)
        wanted = rows << 32 | self.counted.numbers(self.grams.text.alphabet)[codes]
        keys = group(np.concatenate([known, wanted]))  # A MISSING token's is negative.
        counts = np.zeros(len(keys.counts) + 1, np.int64)
        counts[keys.ids[: len(known)]] = transitions.counts
        return transitions, counts[keys.ids[len(known) :]]

    def _blended(
        self, measure: str, longest: int, direction: Direction, prune: float, leave_out: bool
    ) -> Floats:
        counted, text = self.counted, self.grams.text
        if prune or counted.pruned:
            raise AtomeseValueError(
                f"{measure!r} would take pruned transitions for the ends of lines; "
                "use counts that are not pruned, or streams"
            )
        symbols: Contexts = counted.contexts(1)[0]
        counts = counted.counts(symbols)
        followed = counted.transitions(symbols, direction)[0].counts.sum(dtype=np.float64)
        if not (size := counts.sum(dtype=np.float64)):
            return np.full(len(text), np.nan)
        chances = np.maximum(counted.counts(self.nodes(1)), 1)[self.grams.layer(1).ids] / size
        ahead = np.roll(chances, -1 if direction == "forward" else 1)
        lengths = range(1, min(longest, np.diff(text.bounds).max(initial=0)) + 1)
        layers = (self._evidence(n, direction) for n in lengths)
        bits, end_rate = shannon_entropy(counts), max(size - followed, 1) / size
        return blend(layers, line_edges(text, direction), ahead, bits, end_rate, leave_out)[measure]

    def _evidence(self, n: int, direction: Direction) -> ContextEvidence:
        text, grams, forward = self.grams.text, self.grams.layer(n).ids, direction == "forward"
        starts = (grams >= 0).nonzero()[0]
        at, rows = starts + (n - 1) * forward, ints(grams[starts])
        codes = text.codes.take(at + (1 if forward else -1), mode="clip")
        transitions, steps = self._steps(self.nodes(n), rows, codes, direction)
        return ContextEvidence(at, rows, steps, self.counted.counts(self.nodes(n)), transitions)

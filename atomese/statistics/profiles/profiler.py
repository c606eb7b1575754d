"""A statistic at every position or gap of a text, as an array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import MEASURES, TransitionCounts, check_prune, measure_of
from atomese.statistics.profiles import steps
from atomese.statistics.profiles.blended import (
    BLENDED_MEASURES,
    Background,
    ContextEvidence,
    blend,
    shannon_entropy,
)
from atomese.statistics.readers import Contexts, Counts, counts_of
from atomese.statistics.readers.protocol import DIRECTIONS, Direction
from atomese.statistics.readers.sources import CountSource
from atomese.streams.stream import Stream
from atomese.support.arrays import Codes, Floats, Ints, group, ints, share
from atomese.support.checks import instance, integer, one_of
from atomese.support.pair_table import pair_keys, pointwise_mi
from atomese.text.clusters import composed
from atomese.text.encoded import Encoded
from atomese.text.ngrams import Ngrams
from atomese.text.sources import Source

Text: TypeAlias = str | bytes | Sequence[str] | Sequence[int] | Stream

# These score the transition that a gap takes, and the others all the transitions that it could.
GAP_MEASURES = ("probability", "mi")


def _per_gap(
    space: CountSource,
    text: Text,
    measure: str,
    n: int,
    direction: Direction,
    level: AtomType | None,
    p: float,
    prune: float,
    leave_out: bool,
    step: Callable[[Floats, Ints, Direction], Floats] | None = None,
) -> Floats:
    n = integer("n", n, 1, 2**20)
    prune = check_prune(prune)
    one_of("measure", measure, (*MEASURES, *GAP_MEASURES, *BLENDED_MEASURES))
    one_of("direction", direction, DIRECTIONS)
    if instance("leave_out", leave_out, bool) and measure not in BLENDED_MEASURES:
        raise AtomeseValueError(f"leave_out is for 'ending' and 'cohesion', not for {measure!r}")
    reader = counts_of(space, level, n + 1, like=text)
    whole = Source.of_one(text, reader.level).encoded()
    lines, kept = whole.countable_part()
    values = Profiler(reader, lines).values(
        measure, n, direction, p=p, prune=prune, leave_out=leave_out
    )
    if step is not None:
        values = step(values, lines.bounds, direction)
    gaps = np.full(len(whole), np.nan)
    places = slice(None) if kept is None else kept
    gaps[places] = steps.to_gaps(values, lines.bounds, direction)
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
    return _per_gap(space, text, measure, n, direction, level, p, prune, leave_out, steps.drop)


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
    return _per_gap(space, text, measure, n, direction, level, p, prune, leave_out, steps.peak)


class Profiler:
    """Reads measures for a text without line breaks or empty lines. Use it under `reading`."""

    def __init__(self, counted: Counts, text: Encoded) -> None:
        self.counted = counted
        self.places: Ints | None = None  # Each position's place in `grams`, if composing moved any.
        if counted.lowercase:
            text, self.places = composed(text)
            text = text.lowercased()
        self.grams = Ngrams(text)
        self._contexts: dict[int, Contexts] = {}

    def contexts(self, n: int) -> Contexts:
        """Return the text's distinct n-grams, in the order of their layer."""
        if n not in self._contexts:
            self._contexts[n] = self.counted.find_all(self.grams, n)
        return self._contexts[n]

    def values(
        self,
        measure: str,
        n: int,
        direction: Direction,
        *,
        p: float = 1.0,
        prune: float = 0.0,
        clipped: bool = False,
        leave_out: bool = False,
    ) -> Floats:
        """Measure the `n` symbols that end (forward) or start (backward) at each position.

        Where a line has too few, the value is NaN, or with `clipped` that of the ones it has.
        """
        if measure in BLENDED_MEASURES:
            values = self._blended(measure, n, direction, prune, leave_out)
        elif measure in GAP_MEASURES:
            values = self._spread(self._of_transitions(measure, n, direction, prune), n + 1)
            shift = 1 - n if direction == "forward" else -1
            values = steps.shift(values, self.grams.text.bounds, shift)
        else:
            measured = partial(self._of_contexts, measure, direction=direction, p=p, prune=prune)
            values = self._spread(measured(self.contexts(n)), n)
            if direction == "forward" and n > 1:
                values = steps.shift(values, self.grams.text.bounds, 1 - n)
            if clipped:
                self._fill_edges(values, measured, n, direction)
        return values if self.places is None else values[self.places]

    def _fill_edges(
        self, values: Floats, measured: Callable[[Contexts], Floats], n: int, direction: Direction
    ) -> None:
        """Measure the contexts that the edge of a line cuts to fewer than `n` symbols."""
        bounds = self.grams.text.bounds
        lengths = np.diff(bounds)
        for size in range(1, min(n, lengths.max(initial=0) + 1)):
            if direction == "forward":
                starts = bounds[:-1][lengths >= size]
                at = starts + size - 1
            else:
                starts = bounds[1:][lengths >= size] - size
                at = starts
            contexts, rows = self._contexts_at(starts, size)
            values[at] = measured(contexts)[rows]

    def _contexts_at(self, starts: Ints, n: int) -> tuple[Contexts, Ints]:
        """Return the distinct n-grams that start at some positions, and which is at each."""
        grams = ints(self.grams.layer(n).ids[starts])
        groups = group(grams)
        return self.contexts(n).pick(grams[groups.firsts]), ints(groups.ids)

    def _spread(self, per_gram: Floats, n: int) -> Floats:
        """Give each position the value of the n-gram that starts there."""
        # An id of -1 takes the NaN.
        return np.append(per_gram, np.nan).take(self.grams.layer(n).ids)

    def _of_contexts(
        self, measure: str, contexts: Contexts, direction: Direction, p: float, prune: float
    ) -> Floats:
        return measure_of(contexts.transitions(direction).pruned(prune), measure, p)

    def _of_transitions(
        self, measure: str, n: int, direction: Direction, prune: float, which: Ints | None = None
    ) -> Floats:
        """Measure the distinct (n + 1)-grams, or those at the indexes `which`."""
        text = self.grams.text
        starts = self.grams.layer(n + 1).firsts
        if which is not None:
            starts = starts[which]
        if direction == "forward":
            contexts, rows = self._contexts_at(starts, n)
            codes = text.codes[starts + n]
        else:
            contexts, rows = self._contexts_at(starts + 1, n)
            codes = text.codes[starts]
        transitions, joint = self._steps(contexts, rows, codes, direction, prune)
        totals = transitions.sums(transitions.counts)[rows]
        if measure == "probability":
            return share(joint, totals)
        sums, total = self.counted.marginals(self.counted.numbers(text.alphabet), n, direction)
        return pointwise_mi(joint, totals, sums[codes], total)

    def _steps(
        self, contexts: Contexts, rows: Ints, codes: Codes, direction: Direction, prune: float = 0.0
    ) -> tuple[TransitionCounts, Ints]:
        """Return the contexts' transitions, and the count of each row's to the text's symbol."""
        transitions, tokens = contexts.transitions_with_tokens(direction)
        if prune:
            kept = transitions.reaching(prune)
            transitions = transitions.pick(kept)
            tokens = tokens[kept]
        known = pair_keys(transitions.rows, tokens)
        wanted = pair_keys(rows, self.counted.numbers(self.grams.text.alphabet)[codes])
        # Hashing both together is linear. A MISSING token is in the group -1, whose count stays 0.
        keys = group(np.concatenate([known, wanted]))
        counts = np.zeros(len(keys.counts) + 1, np.int64)
        counts[keys.ids[: len(known)]] = transitions.counts
        return transitions, counts[keys.ids[len(known) :]]

    def _blended(
        self, measure: str, longest: int, direction: Direction, prune: float, leave_out: bool
    ) -> Floats:
        counted = self.counted
        text = self.grams.text
        if prune or counted.pruned:
            raise AtomeseValueError(
                f"{measure!r} would take pruned transitions for the ends of lines; "
                "use counts that are not pruned, or streams"
            )
        counted.require_transitions()
        counts = counted.cached("token counts", counted.token_counts)[1]
        size = counts.sum(dtype=np.float64)
        if not size:
            return np.full(len(text), np.nan)
        followed = counted.marginals(ints([]), 1, direction)[1]
        background = Background(
            chances=np.maximum(self.contexts(1).counts(), 1)[self.grams.layer(1).ids] / size,
            bits=shannon_entropy(counts),
            end_rate=max(size - followed, 1) / size,
        )
        lengths = range(1, min(longest, np.diff(text.bounds).max(initial=0)) + 1)
        layers = (self._evidence(n, direction) for n in lengths)
        return blend(text, layers, direction, background, leave_out)[measure]

    def _evidence(self, n: int, direction: Direction) -> ContextEvidence:
        grams = self.grams.layer(n).ids
        starts = (grams >= 0).nonzero()[0]
        rows = ints(grams[starts])
        at = starts + n - 1 if direction == "forward" else starts
        codes = self.grams.text.codes.take(at + steps.ahead(direction), mode="clip")
        contexts = self.contexts(n)
        transitions, taken = self._steps(contexts, rows, codes, direction)
        return ContextEvidence(at, rows, taken, contexts.counts(), transitions)

"""The gaps of a text, which are what a program's values are laid over."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import MISSING, reading
from atomese.spaces.owners import SpaceLike, SpaceOwner, space_of
from atomese.statistics.profiles.profiler import Profiler
from atomese.statistics.readers import Contexts, counts_of
from atomese.statistics.readers.observed import NodeContexts, ObservedCounts
from atomese.statistics.readers.protocol import Direction
from atomese.support.arrays import Flags, Floats, Ints
from atomese.text.encoded import Encoded


class GapSide(NamedTuple):
    """One side of a gap. A primitive receives a context as a tuple of these.

    Attributes
    ----------
    n : int
        How many symbols are read.
    direction : {"forward", "backward"}
        Forward reads the symbols before the gap, and backward those after it.
    prune : float, default 0.0
        Ignore the transitions that are rarer than this share of their context's commonest.
    """

    n: int
    direction: Direction
    prune: float = 0.0


class _RememberingProfiler(Profiler):
    """Measures each n-gram of the space once, and looks it up until the next write."""

    counted: ObservedCounts

    def _of_contexts(
        self, measure: str, contexts: Contexts, direction: Direction, p: float, prune: float
    ) -> Floats:
        measured = super()._of_contexts
        values = self._remembered(
            (measure, direction, p, prune),
            contexts,
            lambda new: measured(measure, contexts.pick(new), direction, p, prune),
        )
        return np.where(_nodes_of(contexts) == MISSING, 0.0, values)

    def _of_transitions(
        self, measure: str, n: int, direction: Direction, prune: float, which: Ints | None = None
    ) -> Floats:
        """A transition whose n-gram is not in the space is NaN."""
        return self._remembered(
            (measure, direction, prune),
            self.contexts(n + 1),
            partial(super()._of_transitions, measure, n, direction, prune),
        )

    def _remembered(
        self, key: Hashable, contexts: Contexts, measure: Callable[[Ints], Floats]
    ) -> Floats:
        """Return each context's value, or NaN if it is unseen. `measure` takes their indexes."""
        store = self.counted.store
        nodes = _nodes_of(contexts)

        def blank() -> tuple[Flags, Floats]:
            measure(nodes[:0])  # Whatever the space lacks is an error even for unseen text.
            # There is one entry more than there are atoms, so MISSING, which is -1, has its own.
            known = np.zeros(store.dense_size + 1, np.bool_)
            values = np.zeros(store.dense_size + 1)
            known[MISSING] = True
            values[MISSING] = np.nan
            return known, values

        known, values = store.cached(("measured", self.counted.level, key), blank)
        new = (~known[nodes]).nonzero()[0]
        if len(new):
            values[nodes[new]] = measure(new)
            known[nodes[new]] = True
        return values[nodes]


def _nodes_of(contexts: Contexts) -> Ints:
    assert isinstance(contexts, NodeContexts), "a program reads a space, and never streams"
    return contexts.nodes


class Gaps(SpaceOwner):
    """A text and a space's counts, as a primitive sees them.

    A line of n symbols has n + 1 gaps, those at its two ends included, and line `i` has the gaps
    from `bounds[i]` up to `bounds[i + 1]`. A signal holds a float for every gap, and cuts a bool.

    Attributes
    ----------
    space : AtomSpace
        The counts that `measure` reads.
    text : Encoded
        The lines, as `codes` that index an `alphabet`.
    bounds : ndarray of int
        The first gap of each line, and then the number of gaps.
    """

    def __init__(self, space: SpaceLike, text: Encoded) -> None:
        self.space = space_of(space)
        self.text = text
        self._order = 1  # The longest n-gram that has been read.
        self._profiler = _RememberingProfiler(counts_of(self.space, text.level, 1), text)
        self.bounds = text.bounds + np.arange(len(text.bounds))
        self._after = np.ones(len(self), np.bool_)  # Whether a gap comes after a symbol.
        self._after[self.bounds[:-1]] = False
        self._measured: dict[tuple[str, GapSide, float], Floats] = {}

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def _inner(self) -> Ints:
        """Return the gaps that have a symbol on both sides."""
        return (self._after & np.roll(self._after, -1)).nonzero()[0]

    def spread(self, values: Floats, direction: Direction = "forward") -> Floats:
        """Turn a value for each symbol into a signal.

        Parameters
        ----------
        values : ndarray of float
            One value for each symbol of `text`.
        direction : {"forward", "backward"}, default "forward"
            Whether a value goes to the gap after its symbol, or to the gap before it.

        Returns
        -------
        ndarray of float
            A value for each gap. The one gap of each line that gets none is NaN.
        """
        signal = np.empty(len(self) + 1)
        signal[:-1][self._after] = values
        signal[self.bounds] = np.nan
        # The gap before a symbol is one earlier than the gap after it.
        return signal[:-1] if direction == "forward" else signal[1:]

    def beside(self, test: Callable[[str], object]) -> tuple[Flags, Flags]:
        """Test the symbols on the two sides of each gap.

        Parameters
        ----------
        test : callable
            Takes a symbol, and returns whether it passes. A set of symbols arrives as such a test.

        Returns
        -------
        before, after : ndarray of bool
            For each gap, whether the symbol on that side passes; False where there is none.
        """
        passing = np.zeros(len(self) + 1, np.bool_)
        passing[:-1][self._after] = self.text.where(test)
        return passing[:-1], passing[1:]

    def _after_symbols(self, cuts: Flags) -> Flags:
        """Keep the gap after each symbol."""
        return cuts[self._after]

    @reading
    def measure(self, name: str, side: GapSide, p: float = 1.0) -> Floats:
        """Read a statistic at each gap. Near a line's end it reads the symbols that there are.

        Parameters
        ----------
        name : str
            A measure that `profile` takes, such as "freedom" or "branching_entropy".
        side : GapSide
            The context to measure.
        p : float, default 1.0
            The power, for "power_sum" and "norm".

        Returns
        -------
        ndarray of float
            A signal. It is shared, and so is read-only.

        Raises
        ------
        AtomeseValueError
            If the space was observed to an order below ``side.n + 1``.
        """
        key = (name, side, p)
        if key not in self._measured:
            counts_of(self.space, self.text.level, side.n + 1)  # Refuses too long a context.
            self._order = max(self._order, side.n + 1)
            values = self._profiler.values(
                name, side.n, side.direction, p=p, prune=side.prune, clipped=True
            )
            self._measured[key] = self.spread(values, side.direction)
            self._measured[key].flags.writeable = False
        return self._measured[key]

"""A stream as arrays of symbols and times, and what else the temporal modules share."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from math import fsum, hypot
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import Store
from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.types import Word
from atomese.display.printing import clip, quote
from atomese.errors import AtomeseValueError
from atomese.streams.clocks import Clock, Duration, Tick
from atomese.streams.stream import Stream
from atomese.streams.timestamps import forward_indexes
from atomese.support.arrays import Flags, Ints, ints, offsets_of
from atomese.support.checks import instance
from atomese.text.encoded import Encoded, encode_stream

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, repr=False, eq=False)
class Events:
    """The symbol and the tick at each position of a stream, at one moment."""

    text: Encoded
    clock: Clock
    ticks: NDArray[Any]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.text.codes, minlength=len(self.text.alphabet))

    @cached_property
    def by_symbol(self) -> Ints:
        """All positions, by symbol and then in order."""
        return ints(np.argsort(self.text.codes, kind="stable"))

    @cached_property
    def symbol_bounds(self) -> Ints:
        return offsets_of(self.counts)

    @cached_property
    def breaks(self) -> Flags:
        return self.text.where(LINE_BREAKS.__contains__)

    @cached_property
    def countable(self) -> Flags:
        """The positions that statistics see: no line breaks, and no separators between words."""
        return ~(self.text.where(str.isspace) if self.text.level.is_a(Word) else self.breaks)

    @cached_property
    def ranking(self) -> tuple[Ints, Ints]:
        """The symbols that are not countable, and the others, commonest first."""
        counts = np.bincount(self.text.codes[self.countable], minlength=len(self.counts))
        order = np.argsort(-counts, kind="stable")
        return order[counts[order] == 0], order[counts[order] > 0]

    @cached_property
    def lines(self) -> tuple[Ints, Ints]:
        """The countable positions, and the number of the line that each is on."""
        return self.countable.nonzero()[0], ints(self.breaks.cumsum()[self.countable])

    def gaps(self) -> NDArray[Any]:
        """Return, in the order of `by_symbol`, the time since the entry before."""
        ticks = self.ticks[self.by_symbol]
        return elapsed(ticks, np.roll(ticks, 1))

    def positive_span(self, name: str, duration: Duration) -> Tick:
        span = self.clock.span(name, duration)
        if not span > 0:  # This also refuses NaN.
            raise AtomeseValueError(f"{name} must be above 0")
        return span


class OverStream:
    """An object whose methods lock and read the space of its `stream`."""

    stream: Stream

    @property
    def _store(self) -> Store:
        return self.stream._store


def elapsed(later: NDArray[Any], earlier: NDArray[Any]) -> NDArray[Any]:
    """Subtract ticks. Whole ones stay exact, and do not wrap when they are over 2**63 apart."""
    difference: NDArray[Any] = later - earlier
    return difference.view(np.uint64) if difference.dtype == np.int64 else difference


def on_stream(function: F) -> F:
    """Check that the first argument is a Stream. Put this above `reading` or `writing`."""

    name = next(iter(inspect.signature(function).parameters))

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        stream, *rest = arguments or [keywords.pop(name, None)]
        return function(instance(name, stream, Stream), *rest, **keywords)

    return cast(F, checked)


def events_of(stream: Stream) -> Events:
    """Read a stream, once for each state of its space. Call this under `reading`."""
    indexes = forward_indexes(stream)

    def read() -> Events:
        return Events(encode_stream(stream), stream.times._clock, stream.times._ticks())

    return stream._store.cached(("events", stream._node, indexes), read)


def shown(symbol: str | int) -> str:
    """Write a symbol for a repr."""
    return clip(quote(symbol) if isinstance(symbol, str) else str(symbol), 60)


def cosine(first: Mapping[Any, float], second: Mapping[Any, float]) -> float:
    """Return the cosine of two sparse vectors, which is 0 if either is empty."""
    left = hypot(*first.values())
    right = hypot(*second.values())
    if not left or not right:
        return 0.0
    shared = first.keys() & second.keys()
    return min(1.0, fsum(first[key] / left * (second[key] / right) for key in shared))

"""The times of a stream's instances, kept as values in the graph.

Each instance holds its tick, which is a number, and the stream's LinkTypeNode holds the clock that
says what the ticks mean.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import le
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import reading
from atomese.display.printing import counted, preview, quote
from atomese.errors import AtomeseValueError
from atomese.storage.compact import RowChain
from atomese.storage.store import Store
from atomese.streams import chains, editing, stretches
from atomese.streams.clocks import NANOSECONDS, Clock, Duration, Tick, Time, Timing, to_ticks
from atomese.support.arrays import Codes, Flags, Ints, alike, ints, numbered

if TYPE_CHECKING:
    from atomese.streams.stream import Stream

CLOCK_KEY = "clock"
TICK_KEY = "time"
_SOME_WITHOUT = "instances with times and instances without"


def stored_clock(store: Store, node: int) -> Clock | None:
    """Return a stream's clock, or None if its time is position."""
    match store.value_of(node, CLOCK_KEY):
        case None:
            return None
        case (str(unit), str(zone)) if unit in NANOSECONDS:
            return Clock(unit, zone)
    raise _fault(store, node, f"a {CLOCK_KEY!r} value that names no clock")


def _fault(store: Store, node: int, what: str) -> AtomeseValueError:
    name = quote(store.name_of(node))
    return AtomeseValueError(f"the stream {name} has {what}; give it new times with set_times")


def _ticks_of(store: Store, instances: Ints) -> list[Tick]:
    ticks = store.value_list(TICK_KEY, instances)
    if not set(map(type, ticks)) <= {int, float}:
        lacking = [type(tick) in (int, float) for tick in ticks].index(False)
        raise _fault(store, chains.stream_of(store, instances.item(lacking)), _SOME_WITHOUT)
    return ticks


def _tick_at(store: Store, node: int, chain: chains.Chain, index: int) -> Tick:
    tick: Tick = store.value_of(chain.instance(index), TICK_KEY)
    if type(tick) not in (int, float):
        raise _fault(store, node, _SOME_WITHOUT)
    return tick


def _in_order(store: Store, node: int, ticks: list[Tick]) -> list[Tick]:
    if not all(map(le, ticks, islice(ticks, 1, None))):
        raise _fault(store, node, "times that are out of order")
    return ticks


def _by_clock(store: Store, nodes: Ints) -> Iterator[tuple[Clock | None, Ints]]:
    """Yield each clock that some streams have, with the indexes of those that have it."""
    _, numbers = numbered(store.value_list(CLOCK_KEY, nodes))
    for own in alike(numbers):
        yield stored_clock(store, nodes.item(own[0])), own


def times_of(store: Store, nodes: Ints, instances: Ints) -> list[Any]:
    """Return the time of an instance of each stream, or None if that stream was given no times."""
    times = [None] * len(nodes)
    for clock, own in _by_clock(store, nodes):
        if clock is not None:
            for at, tick in zip(own.tolist(), _ticks_of(store, instances[own]), strict=True):
                times[at] = clock.time(tick)
    return times


def are_within(store: Store, pairs: Ints, within: Duration) -> Flags:
    """Tell for each row of two instances of one stream whether at most so much time parts them."""
    fits = np.empty(len(pairs), np.bool_)
    nodes, indexes = stretches.located(store, pairs.ravel())
    for clock, own in _by_clock(store, nodes[::2]):
        longest = (clock or Clock()).span("within", within)
        if clock is None:
            ticks = indexes.reshape(-1, 2)[own].ravel().tolist()
        else:
            ticks = _ticks_of(store, pairs[own].ravel())
        # Python subtracts and compares these exactly, where NumPy could overflow or round.
        ends = zip(ticks[::2], ticks[1::2], strict=True)
        fits[own] = [last - first <= longest for first, last in ends]
    return fits


def forward_indexes(stream: Stream) -> range:
    """Return a stream's `indexes`, or refuse a slice in which time runs backward."""
    indexes = stream._indexes()
    if indexes.step < 0:
        raise AtomeseValueError("time runs backward in a reversed slice; take a forward one")
    return indexes


class Times(Sequence[Any]):
    """A live view of the time of each position of a stream, as `Stream.times` gives.

    It is a read-only sequence that `numpy.asarray` accepts. If the stream was given no times, each
    time is the position in the whole stream. `Stream.set_times` changes the times.

    Attributes
    ----------
    stream : Stream
        The stream, or slice, whose times these are.
    """

    def __init__(self, stream: Stream) -> None:
        self.stream = stream

    @property
    def _store(self) -> Store:
        return self.stream._store

    @property
    @reading
    def _stored(self) -> bool:
        """Whether the stream was given times."""
        return stored_clock(self._store, self.stream._node) is not None

    @property
    @reading
    def _clock(self) -> Clock:
        return stored_clock(self._store, self.stream._node) or Clock()

    def __len__(self) -> int:
        return len(self.stream)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> Times: ...
    @reading
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Times(self.stream[index])
        stream = self.stream
        stream[index]  # Refuses a bad index.
        at = self._indexes()[index]
        if not self._stored:
            return at
        return self._clock.time(_tick_at(self._store, stream._node, stream._chain(), at))

    def _indexes(self) -> range:
        """Return the stream's indexes, or refuse a slice whose times have changed."""
        indexes = self.stream._indexes()
        window = self.stream._window
        if window is not None and indexes != window and not self._stored:
            raise AtomeseValueError(
                f"the times of the stream {quote(self.stream.name)} are its positions, which have "
                "moved since this slice was taken; take it again, or give the stream times"
            )
        return indexes

    def _listed(self) -> Sequence[Tick]:
        indexes = self._indexes()
        if not self._stored or not indexes:
            return indexes
        low, high = sorted((indexes[0], indexes[-1]))
        ticks = _ticks_of(self._store, self.stream._chain().instances(low, high + 1))
        return _in_order(self._store, self.stream._node, ticks)[:: indexes.step]

    @reading
    def __iter__(self) -> Iterator[Any]:
        return map(self._clock.time, self._listed())

    @reading
    def _ticks(self) -> NDArray[Any]:
        """Return the times as numbers, in the clock's unit: int64 if all are whole."""
        ticks = self._listed()
        if isinstance(ticks, range):
            return np.arange(ticks.start, ticks.stop, ticks.step)
        return np.array(ticks)

    @reading
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        ticks = self._ticks()
        kind = self._clock.dtype
        return np.asarray(ticks if kind is None else ticks.astype(kind), dtype)

    @reading
    def _count_before(self, moment: Time, *, inclusive: bool = False) -> int:
        """Count the instances that are earlier than a moment, in logarithmic time."""
        store = self._store
        stream = self.stream
        search = bisect_right if inclusive else bisect_left
        if not forward_indexes(stream):
            return 0
        indexes = self._indexes()
        tick = self._clock.tick(moment)
        chain = stream._chain()
        if not self._stored:
            return search(indexes, tick)
        if isinstance(chain, RowChain):
            return search(indexes, tick, key=partial(_tick_at, store, stream._node, chain))
        # Times that were written by hand may be out of order, so all are checked.
        return search(store.cached(("ticks", stream._node, indexes), self._listed), tick)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Times | list | tuple | range):
            return NotImplemented
        return list(self) == list(other)

    def __repr__(self) -> str:
        first = preview((str(self[i]) for i in range(len(self))), len(self), 4)
        return f"<{counted(len(self), 'time')}{': ' if first else ''}{first}>"


def _check(clock: Clock, ticks: list[Tick], length: int, last: Tick | None = None) -> None:
    if len(ticks) != length:
        raise AtomeseValueError(f"got {counted(len(ticks), 'time')} for {counted(length, 'token')}")
    path = ticks if last is None else [last, *ticks]
    in_order = list(map(le, path, islice(path, 1, None)))
    if not all(in_order):
        at = in_order.index(False)
        raise AtomeseValueError(
            f"times cannot go back, and {clock.time(path[at + 1])} follows {clock.time(path[at])}; "
            "sort the events, or pass them through an EventBuffer"
        )


def forget(store: Store, nodes: Iterable[int]) -> None:
    """Take the clock off these LinkTypeNodes."""
    timed = [node for node in nodes if store.value_of(node, CLOCK_KEY) is not None]
    store.delete_column(CLOCK_KEY, ints(timed))


def _write(store: Store, node: int, start: int, ticks: list[Tick]) -> None:
    """Give ticks to a stream's instances from an index on."""
    chain = chains.chain_of(store, node)
    if len(ticks) == 1:  # Most appends, which this spares the arrays.
        store.set_value(chain.instance(start), TICK_KEY, ticks[0])
    else:
        store.set_column(TICK_KEY, chain.instances(start, chain.length), ticks)


def set_first_times(store: Store, nodes: Ints, lengths: Ints, timings: Sequence[Timing]) -> None:
    """Give times to many new streams of these lengths. Call this under `writing`."""
    for (clock, ticks), length in zip(timings, lengths.tolist(), strict=True):
        _check(clock, ticks, length)
    timed = nodes[lengths > 0]
    store.set_column(CLOCK_KEY, timed, [tuple(clock) for clock, ticks in timings if ticks])
    all_ticks = [tick for _, ticks in timings for tick in ticks]
    store.set_column(TICK_KEY, chains.instances_of(store, timed), all_ticks)


def set_times(store: Store, node: int, timing: Timing | None) -> None:
    """Replace all of a stream's times. Call this under `writing`."""
    if timing is not None:
        _check(*timing, chains.chain_of(store, node).length)
    if timing is not None and timing[1]:
        store.set_value(node, CLOCK_KEY, tuple(timing[0]))
        _write(store, node, 0, timing[1])
    elif store.value_of(node, CLOCK_KEY) is not None:
        forget(store, [node])
        chain = chains.chain_of(store, node)
        store.delete_column(TICK_KEY, chain.instances(0, chain.length))


def append(store: Store, node: int, tokens: Codes, times: Iterable[Time] | None) -> None:
    """Lengthen a stream, with times if and only if it has them. Call this under `writing`."""
    chain = chains.chain_of(store, node)
    clock = stored_clock(store, node)
    length = chain.length
    if times is None:
        if clock is not None and len(tokens):
            raise AtomeseValueError(
                f"the stream {quote(store.name_of(node))} has times, so each new token needs one: "
                "call append(symbol, time) or extend(symbols, times)"
            )
        editing.append(store, node, chain, tokens)
    elif not length:
        editing.append(store, node, chain, tokens)
        set_times(store, node, to_ticks(times))
    elif clock is None:
        raise _fault(store, node, "no times for the tokens that it holds")
    else:
        ticks = to_ticks(times, clock)[1]
        _check(clock, ticks, len(tokens), _tick_at(store, node, chain, length - 1))
        editing.append(store, node, chain, tokens)
        if ticks:
            _write(store, node, length, ticks)

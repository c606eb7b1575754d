"""The times of a stream's instances, kept as values in the graph.

The stream's LinkTypeNode holds its clock, and its ticks in blocks: a dict of values on every
instance would cost eight times as much. A tick is found by the index in its instance's name, so
removing instances leaves the times of the rest right. A stream that was already edited or built by
hand when it got its times has no such indexes to trust, and keeps a tick on each instance.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, takewhile
from operator import le
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import reading
from atomese.display.printing import counted, preview, quote
from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.positions import parse_instance_name
from atomese.storage.store import Store
from atomese.streams import chains, editing
from atomese.streams.clocks import NANOSECONDS, Clock, Tick, Time, to_ticks
from atomese.support.arrays import Ints

if TYPE_CHECKING:
    from atomese.streams.stream import Stream

CLOCK_KEY, BLOCK_KEY, TICK_KEY = "clock", "times:", "time"
BLOCK = 1024


def stored_clock(store: Store, node: int) -> Clock | None:
    """Return a stream's clock, or None if its time is position."""
    match store.values_of(node).get(CLOCK_KEY):
        case None:
            return None
        case (str(unit), str(zone)) if unit in NANOSECONDS:
            return Clock(unit, zone)
    raise _fault(store, node, f"a {CLOCK_KEY!r} value that names no clock")


def _fault(store: Store, node: int, what: str) -> AtomeseValueError:
    name = quote(store.name_of(node))
    return AtomeseValueError(f"the stream {name} has {what}; give it new times with set_times")


def _named_index(store: Store, node: int, name: str) -> int | None:
    parsed = parse_instance_name(name)
    return parsed[2] if parsed and parsed[1] == store.name_of(node) else None


def _all_ticks(store: Store, node: int) -> list[Tick]:
    """Return the tick of every instance, checked."""

    def read() -> list[Tick]:
        blocks: Iterator[Any] = takewhile(
            lambda block: type(block) is tuple,
            (store.values_of(node).get(f"{BLOCK_KEY}{i}") for i in count()),
        )
        ticks: list[Tick] = list(chain.from_iterable(blocks))
        if ticks and chains.is_compact(store, node):
            length = compact.length(store, node)
            ticks = ticks[:length] + [None] * (length - len(ticks))
        else:
            instances, by_index = chains.read_chain(store, node).instances, dict(enumerate(ticks))
            if ticks:
                indexes = (_named_index(store, node, name) for name in store.names(instances))
                ticks = [None if index is None else by_index.get(index) for index in indexes]
            else:
                ticks = [store.values_of(each).get(TICK_KEY) for each in instances.tolist()]
        if not set(map(type, ticks)) <= {int, float}:
            raise _fault(store, node, "instances with times and instances without")
        if not all(map(le, ticks, islice(ticks, 1, None))):
            raise _fault(store, node, "times that are out of order")
        return ticks

    return store.cached(("ticks", node), read)


def _tick_reader(store: Store, node: int) -> Callable[[int], Tick]:
    """Map an index of the whole stream to its tick. Blocks are read in place, at no set-up cost."""
    if stored_clock(store, node) is None:
        return int
    values = store.values_of(node)
    if f"{BLOCK_KEY}0" not in values or not chains.is_compact(store, node):
        return _all_ticks(store, node).__getitem__

    def read(index: int) -> Tick:
        block, at = values.get(f"{BLOCK_KEY}{index // BLOCK}"), index % BLOCK
        if type(block) is tuple and at < len(block) and type(block[at]) in (int, float):
            return block[at]
        return _all_ticks(store, node)[index]

    return read


def forward_indexes(stream: Stream) -> range:
    """Return a stream's `indexes`, or refuse a slice in which time runs backward."""
    if (indexes := stream._indexes()).step < 0:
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
        self.stream[index]  # Refuses a bad index.
        tick = _tick_reader(self._store, self.stream._node)(self.stream._indexes()[index])
        return self._clock.time(tick)

    @reading
    def __iter__(self) -> Iterator[Any]:
        indexes = self.stream._indexes()
        if not self._stored:
            return iter(indexes)
        ticks = _all_ticks(self._store, self.stream._node)
        return map(self._clock.time, map(ticks.__getitem__, indexes))

    @reading
    def _ticks(self) -> NDArray[Any]:
        """Return the times as numbers, in the clock's unit: int64 if all are whole."""
        store, node, indexes = self._store, self.stream._node, self.stream._indexes()
        at = np.arange(indexes.start, indexes.stop, indexes.step)
        if not self._stored or not indexes:
            return at
        return store.cached(("tick array", node), lambda: np.array(_all_ticks(store, node)))[at]

    @reading
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        ticks, kind = self._ticks(), self._clock.dtype
        return np.asarray(ticks if kind is None else ticks.astype(kind), dtype)

    @reading
    def _count_before(self, moment: Time, *, inclusive: bool = False) -> int:
        """Count the instances that are earlier than a moment, in logarithmic time."""
        indexes, search = forward_indexes(self.stream), bisect_right if inclusive else bisect_left
        if not indexes:
            return 0
        reader = _tick_reader(self._store, self.stream._node)
        return search(indexes, self._clock.tick(moment), key=reader)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Times | list | tuple | range):
            return NotImplemented
        return list(self) == list(other)

    def __repr__(self) -> str:
        first = preview((str(self[i]) for i in range(len(self))), len(self), 4)
        return f"<{counted(len(self), 'time')}{': ' if first else ''}{first}>"


def _checked(
    times: Iterable[Time], length: int, clock: Clock | None, last: Tick | None
) -> tuple[Clock, list[Tick]]:
    clock, ticks = to_ticks(times, clock)
    if len(ticks) != length:
        raise AtomeseValueError(f"got {counted(len(ticks), 'time')} for {counted(length, 'token')}")
    path = ticks if last is None else [last, *ticks]
    if not all(in_order := list(map(le, path, islice(path, 1, None)))):
        at = in_order.index(False)
        raise AtomeseValueError(
            f"times cannot go back, and {clock.time(path[at + 1])} follows {clock.time(path[at])}; "
            "sort the events, or pass them through an EventBuffer"
        )
    return clock, ticks


def _write_blocks(store: Store, node: int, start: int, ticks: list[Tick]) -> None:
    """Keep the ticks before index `start`, and put these after them."""
    values, first = dict(store.values_of(node)), start // BLOCK
    ticks = [*values.get(f"{BLOCK_KEY}{first}", ())[: start % BLOCK], *ticks]
    for number in count(first):
        if values.pop(f"{BLOCK_KEY}{number}", None) is None:
            break
    for number, at in enumerate(range(0, len(ticks), BLOCK), first):
        values[f"{BLOCK_KEY}{number}"] = tuple(ticks[at : at + BLOCK])
    store.set_values(node, values)


def forget(store: Store, nodes: Iterable[int]) -> None:
    """Take the clock and the blocks off these LinkTypeNodes."""
    for node in filter(store.values_of, nodes):
        values = store.values_of(node).items()
        kept = {k: v for k, v in values if k != CLOCK_KEY and not str(k).startswith(BLOCK_KEY)}
        store.set_values(node, kept)


def set_times(stream: Stream, times: Iterable[Time] | None) -> None:
    """Replace all of a whole stream's times. Call this under `writing`."""
    store, node, length = stream._store, stream._node, len(stream)
    clock, ticks = (None, []) if times is None else _checked(times, length, None, None)
    forget(store, [node])
    if clock is not None and ticks:
        store.set_values(node, {**store.values_of(node), CLOCK_KEY: tuple(clock)})
        if chains.is_compact(store, node):
            _write_blocks(store, node, 0, ticks)
        else:
            store.update_values(stream.instances()._ids, [TICK_KEY] * length, ticks)


def append(stream: Stream, tokens: Ints, times: Iterable[Time] | None) -> None:
    """Lengthen a whole stream, with times if and only if it has them. Call this under `writing`."""
    store, node, clock = stream._store, stream._node, stored_clock(stream._store, stream._node)
    if times is None:
        if clock is not None and len(tokens):
            raise AtomeseValueError(
                f"the stream {quote(stream.name)} has times, so each new token needs one: "
                "call append(symbol, time) or extend(symbols, times)"
            )
        editing.append(store, node, tokens)
    elif not (length := len(stream)):
        editing.append(store, node, tokens)
        set_times(stream, times)
    elif clock is None:
        raise _fault(store, node, "no times for the tokens that it holds")
    else:
        _, ticks = _checked(times, len(tokens), clock, _tick_reader(store, node)(length - 1))
        editing.append(store, node, tokens)
        if ticks and f"{BLOCK_KEY}0" in store.values_of(node):
            start = length
            if not chains.is_compact(store, node):
                start = _named_index(store, node, stream[length].name) or 0
            _write_blocks(store, node, start, ticks)
        elif ticks:
            store.update_values(stream[length:].instances()._ids, [TICK_KEY] * len(ticks), ticks)

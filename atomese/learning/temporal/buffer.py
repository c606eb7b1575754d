"""Events that arrive out of order, kept sorted until they join a stream."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, Self

from sortedcontainers import SortedKeyList

from atomese.atoms.access import reading
from atomese.atoms.alphabet import Symbol, encode, is_integer
from atomese.display.printing import clip, counted, quote
from atomese.errors import AtomeseValueError
from atomese.learning.temporal.events import OverStream, shown
from atomese.streams.clocks import NANOSECONDS, Clock, Duration, Tick, Time, clock_of, to_ticks
from atomese.streams.stream import Stream
from atomese.support.checks import instance, items, wrong_type


class EventBuffer(OverStream):
    """A waiting room that sorts (symbol, time) events before they join a stream.

    Events join on `flush`, on leaving a `with` block, or after `delay`. Events of one time keep
    their order of arrival. Waiting events are not in the graph, so a snapshot leaves them out.

    Parameters
    ----------
    stream : Stream
        A whole stream that has times, or is still empty.
    delay : number or timedelta, optional
        An event joins by itself once another is at least this much later. By default it waits.

    Examples
    --------
    >>> log = AtomSpace().add_stream([], level=Word)
    >>> with EventBuffer(log) as buffer:
    ...     buffer.update([("logout", 9), ("login", 2), ("edit", 5)])
    >>> log.tokens(), list(log.times)
    (['login', 'edit', 'logout'], [2, 5, 9])
    """

    def __init__(self, stream: Stream, delay: Duration | None = None) -> None:
        self.stream = instance("stream", stream, Stream)
        self.delay = delay
        stream.extend([], [])  # Refuses a slice, or a stream with tokens and no times.
        self._waiting = SortedKeyList(key=itemgetter(0))  # Of (rank, symbol, time).
        self._clock: Clock | None = None

    def add(self, symbol: Symbol, time: Time) -> None:
        """Take one event.

        Parameters
        ----------
        symbol : str or int
            What happened.
        time : number, date or datetime
            When it happened.

        Raises
        ------
        AtomeseValueError
            If the event is earlier than the last one in the stream.
        """
        self.update([(symbol, time)])

    def update(self, events: Iterable[tuple[Symbol, Time]]) -> None:
        """Take several events: all of them, or none.

        Parameters
        ----------
        events : iterable of (symbol, time)
            The symbols and their times, in any order.

        Raises
        ------
        AtomeseValueError
            If an event is earlier than the last one in the stream.
        """
        checked = list(map(_checked, items("events", events, "(symbol, time) pairs")))
        if checked:
            self._take(checked)

    @reading
    def _take(self, checked: list[tuple[Any, Any]]) -> None:
        symbols, times = map(list, zip(*checked, strict=True))
        stream = self.stream
        stored = self.stream.times
        encode([symbols], stream.level)  # Refuses a symbol that the stream would not take.
        clock, ticks = to_ticks(times, stored._clock if len(stream) else None)
        (self._clock or clock).check_comparable(clock)
        delay = None if self.delay is None else _rank(clock, clock.span("delay", self.delay))
        if delay is not None and delay < 0:
            raise AtomeseValueError("delay cannot be negative")
        if len(stream) and min(ticks) < clock.tick(stored[-1]):
            first = ticks.index(min(ticks))
            raise AtomeseValueError(
                f"{shown(symbols[first])} at {times[first]} comes too late: the stream "
                f"has reached {stored[-1]}; use a longer delay, or flush later"
            )
        self._clock = clock
        ranks = [_rank(clock, tick) for tick in ticks]
        self._waiting.update(zip(ranks, symbols, times, strict=True))
        if delay is not None:
            self._release(self._waiting.bisect_key_right(self._waiting[-1][0] - delay))

    @reading
    def flush(self, until: Time | None = None) -> int:
        """Append the waiting events to the stream, in order of time.

        Parameters
        ----------
        until : number, date or datetime, optional
            Append only the events that are not later than this.

        Returns
        -------
        int
            How many events were appended.
        """
        if until is None or self._clock is None:
            return self._release(len(self))
        clock = clock_of(until)
        self._clock.check_comparable(clock)
        return self._release(self._waiting.bisect_key_right(_rank(clock, clock.tick(until))))

    def _release(self, count: int) -> int:
        if count:
            _, symbols, times = zip(*self._waiting.islice(0, count), strict=True)
            self.stream.extend(symbols, times)
            del self._waiting[:count]
        return count

    def __len__(self) -> int:
        return len(self._waiting)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter([event[1:] for event in self._waiting])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.flush()

    def __repr__(self) -> str:
        name = clip(quote(self.stream.name), 60)
        return f"<EventBuffer: {counted(len(self), 'event')} waiting for {name}>"


def _rank(clock: Clock, tick: Tick) -> Tick:
    """Put ticks of any unit on one scale."""
    return tick * NANOSECONDS[clock.unit]


def _checked(event: tuple[Symbol, Time]) -> tuple[Any, Any]:
    match event:
        case (symbol, time) if isinstance(symbol, str) or is_integer(symbol):
            return symbol, time
    raise wrong_type("an event", "a (symbol, time) pair, with a str or an int first", event)

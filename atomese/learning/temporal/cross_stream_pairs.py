"""Pair counts and MI across two streams, within a window of time."""

from __future__ import annotations

from math import ceil, floor, inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import reading
from atomese.atoms.alphabet import symbol_name, symbol_named, symbols_named
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.learning.temporal.events import Events, events_of, on_stream
from atomese.statistics.pairs import PairTable
from atomese.statistics.readers.protocol import PairArrays, PairTerms
from atomese.streams.clocks import NANOSECONDS, Duration, Tick
from atomese.streams.listings import StreamList
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, ints, offsets_of
from atomese.support.checks import instance, wrong_type
from atomese.support.kernels import kernel
from atomese.support.pair_table import NumberedPairs
from atomese.support.vocabulary import Vocabulary

MAX_PAIRS = 100_000_000

Window = Duration | tuple[Duration, Duration]


class CrossPairs(PairTable):
    """A live view of how often a symbol of one stream has a symbol of another in its window.

    `cross_pairs` makes it, and it reads as the result of `pair_counts` does.

    Attributes
    ----------
    left, right : Stream
        The streams that the first and the second token of each pair come from.
    """

    def __init__(self, left: Stream, right: Stream, window: Window) -> None:
        super().__init__(left, left.level, None)
        self.left = left
        self.right = right
        self._time_window = window

    @reading
    def arrays(self) -> PairArrays:
        """Return the whole table as arrays. `tokens` only numbers the labels of both streams."""
        left = self.left
        right = self.right
        lags = _lags(events_of(left), events_of(right), self._time_window)
        key = ("cross pairs", left._node, left._indexes(), right._node, right._indexes(), lags)
        return self._store.cached(key, lambda: _tabulate(left, right, lags))

    def _numbers(self, arrays: PairArrays, pair: Any) -> list[int]:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise wrong_type("a pair", "a token of each stream, as in table['rain', 'wet']", pair)
        return [
            arrays.vocabulary.number(symbol_named(symbol_name(token, level), level))
            for token, level in zip(pair, (self.left.level, self.right.level), strict=True)
        ]

    @reading
    def _count(self, pair: Any) -> int | None:
        arrays = self.arrays()
        return arrays.count(*self._numbers(arrays, pair)) or None

    def _terms(self, pair: Any) -> PairTerms:
        arrays = self.arrays()
        left, right = self._numbers(arrays, pair)
        joint = arrays.count(left, right)
        if not joint:
            return PairTerms(0, 0, 0, arrays.total)  # Either token may be unknown.
        starting = arrays.left_sums.item(left)
        return PairTerms(joint, starting, arrays.right_sums.item(right), arrays.total)

    def total(self) -> int:
        """Return the sum of all the counts."""
        return int(self.arrays().total)

    def summary(self) -> str:
        """Say in a few words what the table holds."""
        return f"{counted(len(self), 'pair')} across two streams"

    @reading
    def __reduce__(self) -> tuple[Any, ...]:
        streams = StreamList([self.left, self.right])  # So that they are loaded into one space.
        return _unpickled, (streams, self._time_window, _first_times(streams))


def _first_times(streams: StreamList) -> list[Any]:
    return [stream.times[0] if len(stream) else None for stream in streams]


def _unpickled(streams: StreamList, window: Any, first_times: list[Any]) -> CrossPairs:
    """Move the window as far as pickling moved the streams, since a slice starts at 0 again."""
    now = _first_times(streams)
    if now != first_times and None not in now:
        shift = (now[1] - first_times[1]) - (now[0] - first_times[0])
        least, most = window if isinstance(window, tuple | list) else (-window, window)
        window = least + shift, most + shift
    left, right = streams
    return CrossPairs(left, right, window)


@on_stream
@reading
def cross_pairs(left: Stream, right: Stream, window: Window) -> CrossPairs:
    """Count the pairs of an event in one stream and an event in another that are close in time.

    An event is never paired with itself, and nothing is stored.

    Parameters
    ----------
    left, right : Stream
        Two streams of one space, or the same stream twice. Without times, positions are the time.
    window : number or timedelta, or a pair of those
        The most that two events lie apart either way, or the (least, most) by which the right one
        is later. Both ends are included.

    Returns
    -------
    CrossPairs
        A live mapping from (left token, right token) to a count, with `mi` and `to_pandas`.

    Raises
    ------
    AtomeseValueError
        If the streams are in different spaces, or there are over 100 million distinct pairs.

    Examples
    --------
    >>> space = AtomSpace()
    >>> sky = space.add_stream(["rain", "sun", "rain"], level=Word, times=[0, 10, 20])
    >>> road = space.add_stream(["wet", "dry", "wet"], level=Word, times=[1, 12, 21])
    >>> pairs = cross_pairs(sky, road, (0, 3))
    >>> pairs["rain", "wet"], pairs["rain", "dry"], round(pairs.mi("sun", "dry"), 2)
    (2, 0, 1.58)
    """
    if left._store is not instance("right", right, Stream)._store:
        raise AtomeseValueError("the two streams are in different spaces; merge those first")
    pairs = CrossPairs(left, right, window)
    pairs.arrays()
    return pairs


def _lags(left: Events, right: Events, window: Window) -> tuple[Tick, Tick]:
    """Return the least and the greatest lag, in ticks of the right stream."""
    if not len(left.text) or not len(right.text):
        return 0, 0
    left.clock.check_comparable(right.clock)
    if isinstance(window, tuple | list) and len(window) == 2:
        least, most = (right.clock.span("each end of the window", each) for each in window)
    else:
        most = right.clock.span("window", window)
        least = -most
    if least > most:
        raise AtomeseValueError("window must be at least 0, or (least, most) in that order")
    return least, most


def _reach(left: Events, right: Events, lag: Tick, *, after: bool) -> Ints:
    """For each left event, count the right events before its time plus `lag`, or also at it."""
    if abs(lag) == inf or not len(left.text) or not len(right.text):
        return np.full(len(left.text), len(right.text) * (lag > 0))
    ours, theirs = (NANOSECONDS[each.clock.unit] for each in (left, right))
    moments: NDArray[Any] = left.ticks
    if "f" in (moments.dtype.kind, right.ticks.dtype.kind):
        moments = moments + float(lag)
    else:
        shift = (floor if after else ceil)(lag * theirs)  # In nanoseconds, if these are datetimes.
        if max(-moments.item(0), moments.item(-1), 1) * ours + abs(shift) >= 2**63:
            moments = moments.astype(object)  # Slower, and cannot overflow.
        moments = moments * ours + shift
        moments = moments // theirs if after else -(-moments // theirs)
    return ints(right.ticks.searchsorted(moments, "right" if after else "left"))


def _tabulate(left: Stream, right: Stream, lags: tuple[Tick, Tick]) -> PairArrays:
    ours = events_of(left)
    theirs = events_of(right)
    lefts, rights = (symbols_named(each.text.alphabet, each.text.level) for each in (ours, theirs))
    vocabulary = Vocabulary(lefts)  # So a left symbol's code is its number.
    symbols = vocabulary.add_all(rights)[theirs.text.codes]
    labels = vocabulary.names
    sources = ours.by_symbol[ours.countable[ours.by_symbol]]
    seen = offsets_of(theirs.countable)
    starts = seen[_reach(ours, theirs, lags[0], after=False)[sources]]
    stops = np.maximum(seen[_reach(ours, theirs, lags[1], after=True)[sources]], starts)
    bounds = offsets_of(np.bincount(ours.text.codes[sources], minlength=len(labels)))
    walk = bounds, starts, stops, symbols[theirs.countable]
    size = _count_pairs(*walk, ints([]), ints([]), MAX_PAIRS)  # The first walk only measures.
    if size > MAX_PAIRS:
        raise AtomeseValueError(f"over {MAX_PAIRS:,} distinct pairs; use a narrower window")
    keys = np.empty(size, np.int64)
    counts = np.empty(size, np.int64)
    _count_pairs(*walk, keys, counts, size)
    order = keys.argsort(kind="stable")
    keys = keys[order]
    counts = counts[order]
    if left._node == right._node and lags[0] <= 0 <= lags[1]:
        # An event that is in both streams lies in its own window, and is no pair with itself.
        twice = ours.countable & np.isin(left.instances()._ids, right.instances()._ids)
        own_keys = ints(ours.text.codes[twice]) * (len(labels) + 1)
        np.subtract.at(counts, keys.searchsorted(own_keys), 1)
        keys = keys[counts > 0]
        counts = counts[counts > 0]
    firsts, seconds = np.divmod(keys, max(len(labels), 1))
    table = NumberedPairs(firsts, seconds, counts, len(labels))
    return PairArrays.labelled(table, labels, np.arange(len(labels)))


@kernel
def _count_pairs(
    bounds: Ints, starts: Ints, stops: Ints, symbols: Ints, keys: Ints, counts: Ints, limit: int
) -> int:
    """Count the distinct pairs, stopping past `limit`, and write those that `keys` has room for.

    The windows `symbols[starts[i]:stops[i]]` of one left symbol move only forward. So each right
    event is met once per left symbol, however many of its windows overlap there.
    """
    size = len(bounds) - 1
    found = 0
    tally = np.zeros(size, np.int64)
    met = np.zeros(size, np.int64)
    for left in range(size):
        # The windows from `closed` up to `opened` are those that hold the right event `at`.
        opened = bounds[left]
        closed = bounds[left]
        at = 0
        kinds = 0  # How many distinct right symbols `met` lists.
        for window in range(bounds[left], bounds[left + 1]):
            at = max(at, starts[window])
            while at < stops[window]:
                while opened < bounds[left + 1] and starts[opened] <= at:
                    opened += 1
                while stops[closed] <= at:
                    closed += 1
                if not tally[symbols[at]]:
                    met[kinds] = symbols[at]
                    kinds += 1
                tally[symbols[at]] += opened - closed
                at += 1
        for i in range(kinds):
            if found < len(keys):
                keys[found] = left * size + met[i]
                counts[found] = tally[met[i]]
            tally[met[i]] = 0
            found += 1
        if found > limit:
            break
    return found

"""Which stream, and which index there, each position belongs to."""

import copy
from bisect import bisect_right
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.storage.codes import MAX_POSITIONS, MISSING
from atomese.support.arrays import Ints, grown, ints, offsets_of

_COLUMNS = ("starts", "stops", "streams", "indexes", "before", "after")


class StreamRow(NamedTuple):
    """The positions of one stream. An index is the number in an instance's name."""

    segments: tuple[int, ...]  # In order of index.
    low: int  # The index of the first instance that is in the space.
    high: int  # The index after that of the last.
    atoms: int  # How many of its atoms are in the space.
    origin: Hashable  # The same while it only gains positions at the end and loses the first ones.

    @property
    def is_whole(self) -> bool:
        """Whether nothing is missing from `low` to `high`. No step leads to the first instance."""
        return self.atoms == 3 * (self.high - self.low) - 1


class Segments:
    """Runs of positions that follow each other in one stream. Positions are never moved or reused.

    The positions from a segment's stop to the next one's start are room for its stream to grow in.
    """

    def __init__(self) -> None:
        self.count = self.size = 0  # The number of segments, and of positions with all the room.
        self.starts: Ints = ints([])
        self.stops: Ints = ints([])
        self.streams: Ints = ints([])  # The LinkTypeNode of its stream.
        self.indexes: Ints = ints([])  # The index of its first position.
        self.before: Ints = ints([])  # The position that leads to its first, or MISSING.
        self.after: Ints = ints([])  # The position that follows its last, or MISSING.

    def copy(self) -> "Segments":
        twin = copy.copy(self)
        for name in _COLUMNS:
            column = np.empty(self.count + 16, np.int64)  # Room, or the first add copies again.
            column[: self.count] = getattr(self, name)[: self.count]
            setattr(twin, name, column)
        return twin

    def check_room(self, more: int) -> None:
        if self.size + more > MAX_POSITIONS:
            raise AtomeseValueError(
                f"a space holds at most {MAX_POSITIONS:,} stream positions, and counts those that "
                "were removed until it is copied"
            )

    def add(self, streams: Ints, indexes: Ints, lengths: Ints) -> Ints:
        """Add segments that nothing leads to or from yet, and return their numbers."""
        new = slice(self.count, self.count + len(streams))
        bounds = self.size + offsets_of(lengths)
        columns = bounds[:-1], bounds[1:], streams, indexes, MISSING, MISSING
        for name, values in zip(_COLUMNS, columns, strict=True):
            column = grown(getattr(self, name), new.stop, new.start)
            setattr(self, name, column)
            column[new] = values
        self.count = new.stop
        self.size = bounds.item(-1)
        return np.arange(new.start, new.stop)

    def join(self, firsts: int | Ints, seconds: int | Ints) -> None:
        """Let each second segment continue a first one."""
        self.before[seconds] = self.stops[firsts] - 1
        self.after[firsts] = self.starts[seconds]

    def row_of(self, segment: int) -> StreamRow:
        """Return the row that is just this segment, as it was added."""
        low = self.indexes.item(segment)
        length = self.stops.item(segment) - self.starts.item(segment)
        return StreamRow((segment,), low, low + length, 3 * length - 1, segment)

    def place_in(self, row: StreamRow, index: int) -> int:
        """Return which of a row's segments is the last to start by an index, or -1."""
        return bisect_right(row.segments, index, key=self.indexes.item) - 1

    def at(self, row: StreamRow, index: int) -> int:
        """Return the position at an index of a row, or MISSING."""
        segment = row.segments[max(self.place_in(row, index), 0) if len(row.segments) > 1 else 0]
        start = self.starts.item(segment)
        position = start + index - self.indexes.item(segment)
        return position if start <= position < self.stops.item(segment) else MISSING

    def between(self, row: StreamRow, start: int, stop: int) -> tuple[Ints, Ints]:
        """Return the first position and the length of each run in a range of a row's indexes."""
        first = max(self.place_in(row, start), 0)
        last = self.place_in(row, stop - 1)
        segments = ints(row.segments[first : last + 1])
        shift = self.starts[segments] - self.indexes[segments]
        starts = np.maximum(self.starts[segments], start + shift)
        return starts, np.maximum(np.minimum(self.stops[segments], stop + shift) - starts, 0)

    def of(self, positions: Ints) -> Ints:
        return self.starts[: self.count].searchsorted(positions, "right") - 1

    def of_one(self, position: int) -> int:
        return bisect_right(self.starts.data, position, 0, self.count) - 1

    def places(self, positions: Ints) -> tuple[Ints, Ints]:
        """Return the stream of each position, and its index there."""
        segments = self.of(positions)
        return self.streams[segments], self.indexes[segments] + positions - self.starts[segments]

    def place_of(self, position: int) -> tuple[int, int]:
        segment = self.of_one(position)
        offset = position - self.starts.item(segment)
        return self.streams.item(segment), self.indexes.item(segment) + offset

    def previous(self, positions: Ints) -> Ints:
        segments = self.of(positions)
        return np.where(positions == self.starts[segments], self.before[segments], positions - 1)

    def previous_of(self, position: int) -> int:
        segment = self.of_one(position)
        return self.before.item(segment) if position == self.starts.item(segment) else position - 1

    def next(self, positions: Ints) -> Ints:
        segments = self.of(positions)
        return np.where(positions + 1 == self.stops[segments], self.after[segments], positions + 1)

    def next_of(self, position: int) -> int:
        segment = self.of_one(position)
        is_last = position + 1 == self.stops.item(segment)
        return self.after.item(segment) if is_last else position + 1

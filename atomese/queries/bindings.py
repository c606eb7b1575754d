"""Partial results: a column of ids for each part of a pattern that is grounded so far.

A part is known by its slot. A constant's slot is negative and spells its id, so it needs no column.
A glob's column holds numbers from `GlobRuns`.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np

from atomese.queries import weights
from atomese.queries.memory import Room
from atomese.support.arrays import LOW_31, Flags, Ints, group, ints, joined, offsets_of, ranges

# Two slots that no query uses. ROW says which row of an outer table a row extends. WEIGHT says how
# many rows of the full result a row stands for, and is there only while counting.
ROW = 1 << 30
WEIGHT = ROW + 1

_GLOB_CELL_BYTES = 64  # A member of a glob is a Python int in a tuple.


def constant(number: int) -> int:
    """Turn an id, or MISSING, into a constant's slot, and back."""
    return -2 - number


class Bindings:
    """Rows of groundings. With no column and one row, it is where every search starts."""

    __slots__ = ("columns", "size")

    def __init__(self, size: int = 1, columns: dict[int, Ints] | None = None) -> None:
        self.size = size
        self.columns = columns or {}

    def __contains__(self, slot: int) -> bool:
        return slot < 0 or slot in self.columns

    def __getitem__(self, slot: int) -> Ints:
        return np.full(self.size, constant(slot)) if slot < 0 else self.columns[slot]

    def take(self, rows: Ints) -> "Bindings":
        return Bindings(len(rows), {slot: ids[rows] for slot, ids in self.columns.items()})

    def part(self, start: int, stop: int) -> "Bindings":
        size = min(stop, self.size) - start
        return Bindings(size, {slot: ids[start:stop] for slot, ids in self.columns.items()})

    def keep(self, wanted: Flags) -> "Bindings":
        rows = wanted.nonzero()[0]
        return self if len(rows) == self.size else self.take(rows)

    def only(self, slots: Iterable[int]) -> "Bindings":
        columns = {}
        for slot in slots:
            columns[slot] = self.columns[slot]
        return Bindings(self.size, columns)

    def with_column(self, slot: int, column: Ints) -> "Bindings":
        return Bindings(self.size, {**self.columns, slot: column})

    def beside(self, other: "Bindings") -> "Bindings":
        """Add the columns of another table of the same length."""
        return Bindings(self.size, self.columns | other.columns)

    def weighted(self) -> "Bindings":
        """Start counting, with each row standing for itself."""
        return self.with_column(WEIGHT, np.ones(self.size, np.int64))

    def bind(self, slot: int, ids: Ints) -> "Bindings":
        """Ground a slot; if it is grounded already, keep the rows that agree."""
        if slot in self:
            return self.keep(ids == (constant(slot) if slot < 0 else self.columns[slot]))
        return self.with_column(slot, ids)

    def cross(self, slot: int, ids: Ints) -> "Bindings":
        """Pair every row with every id."""
        return self.product(Bindings(len(ids), {slot: ids}))

    def product(self, other: "Bindings") -> "Bindings":
        """Pair every row with every row of a table that has other slots."""
        if self.size == 1 and not self.columns:
            return other
        columns = {slot: ids.repeat(other.size) for slot, ids in self.columns.items()}
        for slot, ids in other.columns.items():
            columns[slot] = ids if self.size == 1 else np.tile(ids, self.size)
        return Bindings(self.size * other.size, columns)

    def groups(self) -> tuple[Ints, Ints]:
        """Number equal rows alike, and return those numbers and where each first appears."""
        if self.size <= 1 or not self.columns:
            return np.zeros(self.size, np.int64), np.zeros(min(self.size, 1), np.int64)
        keys, *others = self.columns.values()
        for ids in others:
            if keys.max() > LOW_31:  # Make room in the key for one more id.
                keys = ints(group(keys).ids)
            keys = keys << 32 | ids
        found = group(keys)
        return ints(found.ids), found.firsts

    def cases(self, slots: Set[int]) -> tuple["Bindings", Ints]:
        """Return the distinct rows of some slots, numbered in ROW, and each row's number."""
        keys = self.only(self.columns.keys() & slots)
        numbers, firsts = keys.groups()
        return keys.take(firsts).with_column(ROW, np.arange(len(firsts))), numbers

    def summed(self, slots: Iterable[int]) -> "Bindings":
        """Keep each distinct row of some slots once, with the sum of its weights if it has any."""
        keys = self.only(slots)
        numbers, firsts = keys.groups()
        merged = keys if len(firsts) == self.size else keys.take(firsts)
        if WEIGHT not in self.columns:
            return merged
        sums = weights.added(np.zeros(merged.size, np.int64), numbers, self[WEIGHT])
        return merged.with_column(WEIGHT, sums)

    def merged(self, needed: Set[int]) -> "Bindings":
        """Drop the columns that are not needed, if any, and merge the rows that are then equal."""
        slots = self.columns.keys() - {WEIGHT}
        return self if slots <= needed else self.summed(slots & needed)


def stacked(parts: Sequence[Bindings], slots: Iterable[int]) -> Bindings:
    """Put the rows of several tables under one another, with only these columns."""
    if len(parts) == 1:
        return parts[0].only(slots)
    columns = {slot: joined([part[slot] for part in parts]) for slot in slots}
    return Bindings(sum(part.size for part in parts), columns)


def merging(
    chunks: Iterable[Bindings], slots: Sequence[int], at_least: int, room: Room
) -> Iterator[Bindings]:
    """Merge the rows that agree in some slots, and yield all of them so far each time.

    Rows stay in order of first appearance, and any weights add up. To keep this cheap, rows wait
    until they are `at_least` so many, and double those that were merged before.
    """
    parts: list[Bindings] = []
    merged = 0
    size = 0
    for chunk in chunks:
        parts.append(chunk)
        size += chunk.size
        room.check(size)
        if size >= max(2 * merged, at_least):
            parts = [stacked(parts, chunk.columns).summed(slots)]
            merged = parts[0].size
            size = merged
            yield parts[0]
    if size > merged:
        yield stacked(parts, parts[0].columns).summed(slots)


def without_repeats(
    chunks: Iterable[Bindings], slots: Sequence[int], at_least: int
) -> Iterator[Bindings]:
    """Yield each row of these columns once."""
    narrowed = (chunk.only(slots) for chunk in chunks)
    seen = 0
    for table in merging(narrowed, slots, at_least, Room(3 * len(slots))):
        yield table.part(seen, table.size)
        seen = table.size


class GlobRuns:
    """The runs of atoms that globs stand for, numbered so that equal runs have equal numbers."""

    def __init__(self) -> None:
        self.runs: list[tuple[int, ...]] = []
        self._numbers: dict[tuple[int, ...], int] = {}
        self._cells = 0

    @cached_property
    def _room(self) -> Room:
        return Room(1, "members of globs", cell_bytes=_GLOB_CELL_BYTES)

    def numbers(self, ids: Ints, starts: Ints, lengths: Ints, order: Any = None) -> Ints:
        """Number each slice of `ids`. With `order`, a sort key, the slices are multisets."""
        self._room.check(self._cells + lengths.sum())
        flat = tuple(ids.tolist())
        found = []
        for start, stop in zip(starts.tolist(), (starts + lengths).tolist(), strict=True):
            run = tuple(sorted(flat[start:stop], key=order)) if order else flat[start:stop]
            number = self._numbers.setdefault(run, len(self.runs))
            if number == len(self.runs):
                self.runs.append(run)
                self._cells += len(run)
            found.append(number)
        return ints(found)

    def members(self, numbers: Ints) -> tuple[Ints, Ints]:
        """Return these runs end to end, and the bounds of each."""
        runs = [self.runs[number] for number in numbers.tolist()]
        return ints([atom for run in runs for atom in run]), offsets_of(list(map(len, runs)))


def rows_by_arity(
    size: int, members: Sequence[tuple[Ints, bool]], glob_runs: GlobRuns
) -> Iterable[tuple[Ints | slice, Ints]]:
    """Lay columns side by side, with those of globs (flagged) spliced in.

    Yield, for each arity, the indexes of its rows and their members.
    """
    if not any(is_glob for _, is_glob in members):
        yield slice(None), ints([ids for ids, _ in members]).reshape(len(members), size).T
        return
    single = np.arange(size + 1)
    parts = [glob_runs.members(ids) if is_glob else (ids, single) for ids, is_glob in members]
    arities = np.sum([np.diff(bounds) for _, bounds in parts], axis=0)
    starts = offsets_of(arities)
    flat = np.empty(starts[-1], np.int64)
    at = starts[:-1]
    for ids, bounds in parts:
        flat[ranges(at, np.diff(bounds))] = ids
        at = at + np.diff(bounds)
    for arity in np.unique(arities).tolist():
        rows = (arities == arity).nonzero()[0]
        yield rows, flat[starts[rows, None] + np.arange(arity)]

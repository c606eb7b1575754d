"""Partial results: a column of ids for each part of a pattern that is grounded so far.

A part is known by its slot. A constant's slot is negative and spells its id, so it needs no column.
A glob's column holds numbers from `GlobRuns`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from atomese.queries.memory import Room
from atomese.support.arrays import Flags, Ints, group, ints, offsets_of, ranges

_GLOB_CELL_BYTES = 64  # A member of a glob is a Python int in a tuple.


def constant(number: int) -> int:
    """Turn an id, or MISSING, into a constant's slot, and back."""
    return -2 - number


class Bindings:
    """Rows of groundings. With no column and one row, it is where every search starts."""

    __slots__ = ("columns", "size")

    def __init__(self, size: int = 1, columns: dict[int, Ints] | None = None) -> None:
        self.size, self.columns = size, columns or {}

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
        return Bindings(self.size, {slot: self.columns[slot] for slot in slots})

    def bind(self, slot: int, ids: Ints) -> "Bindings":
        """Ground a slot; if it is grounded already, keep the rows that agree."""
        if slot in self:
            return self.keep(ids == (constant(slot) if slot < 0 else self.columns[slot]))
        return Bindings(self.size, {**self.columns, slot: ids})

    def cross(self, slot: int, ids: Ints) -> "Bindings":
        """Pair every row with every id."""
        if self.size == 1 and not self.columns:
            return Bindings(len(ids), {slot: ids})
        rows = np.repeat(np.arange(self.size), len(ids))
        return self.take(rows).bind(slot, np.tile(ids, self.size))

    def groups(self) -> tuple[Ints, Ints]:
        """Number equal rows alike, and return those numbers and where each first appears."""
        numbers, firsts = np.zeros(self.size, np.int64), np.zeros(min(self.size, 1), np.int64)
        for ids in self.columns.values():
            found = group(numbers << 32 | ids)
            numbers, firsts = ints(found.ids), found.firsts
        return numbers, firsts


def stacked(parts: Sequence[Bindings], slots: Iterable[int]) -> Bindings:
    """Put the rows of several tables under one another, with only these columns."""
    if len(parts) == 1:
        return parts[0].only(slots)
    columns = {slot: np.concatenate([ints([]), *(p[slot] for p in parts)]) for slot in slots}
    return Bindings(sum(part.size for part in parts), columns)


def without_repeats(
    chunks: Iterable[Bindings], slots: Sequence[int], at_least: int
) -> Iterator[Bindings]:
    """Yield each row of these columns once. Rows wait until they double those seen, to be cheap."""
    room, parts, seen, size = Room(3 * len(slots)), list[Bindings](), 0, 0

    def unseen() -> Bindings:
        table = stacked(parts, slots)
        parts[:] = [table.take(table.groups()[1])]
        return parts[0].part(seen, parts[0].size)

    for chunk in chunks:
        parts.append(chunk.only(slots))
        room.check(size := size + chunk.size)
        if size >= max(2 * seen, at_least):
            yield unseen()
            seen = size = parts[0].size
    if size > seen:
        yield unseen()


class GlobRuns:
    """The runs of atoms that globs stand for, numbered so that equal runs have equal numbers."""

    def __init__(self) -> None:
        self.runs: list[tuple[int, ...]] = []
        self._numbers: dict[tuple[int, ...], int] = {}
        self._cells, self._room = 0, Room(1, "members of globs", _GLOB_CELL_BYTES)

    def numbers(self, ids: Ints, starts: Ints, lengths: Ints, order: Any = None) -> Ints:
        """Number each slice of `ids`. With `order`, a sort key, the slices are multisets."""
        self._room.check(self._cells + lengths.sum())
        flat, found = tuple(ids.tolist()), []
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
    flat, at = np.empty(starts[-1], np.int64), starts[:-1]
    for ids, bounds in parts:
        flat[ranges(at, np.diff(bounds))] = ids
        at = at + np.diff(bounds)
    for arity in np.unique(arities).tolist():
        rows = (arities == arity).nonzero()[0]
        yield rows, flat[starts[rows, None] + np.arange(arity)]

"""Single calls without the lock or a journal, at the cost of one kernel call.

Such a call holds the GIL, so it is whole. The kernels decline while the path is shut, and when
anything is unusual; the caller then takes the lock, and the locked path raises any error. A locked
read shuts the path to writes, and a locked write shuts it altogether. It stays so until a call that
was declined has `Store._open_fast_path` open it again.

Only machine code holds the GIL throughout, so the path stays shut until a program has made enough
single calls to pay for that code. Even then, each kernel declines until it is earned in its turn.

Values are Python objects, so the methods that read and set them are Python too, and rely on CPython
switching threads, and raising KeyboardInterrupt, only at a Python call, after a C call, or at a
loop's end.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from types import MethodType
from typing import Any

import numpy as np

from atomese.storage import packing
from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.id_set import BLOCK_BITS, LOW_BYTE
from atomese.storage.permissions import (
    HAS_COLUMNS,
    HAS_ROWS,
    READS,
    ROOM,
    SERIAL,
    Columns,
    shut_permits,
)
from atomese.storage.value_table import ValueTable
from atomese.support.kernels.switching import Shortcut

_serials = count()
_SHUT = shut_permits()
_NO_VALUES = ValueTable()

# What a locked call, or a read by `Structure`, costs beyond its shortcut, in interpreted steps.
_LOCKED_STEPS, _READ_STEPS = 60, 6
_CALLS = {
    name: Shortcut("atomese.storage.single_calls", name.lstrip("_"), _LOCKED_STEPS)
    for name in ("find", "add", "add_link", "count", "increment", "set_count", "_remove")
}
_bundled = Shortcut("atomese.storage.single_calls", "bundled", _LOCKED_STEPS)
name_if_node = Shortcut("atomese.storage.single_reads", "name_if_node", _READ_STEPS)
members_if_plain = Shortcut("atomese.storage.single_reads", "members_if_plain", _READ_STEPS)


def decline(*arguments: Any) -> None:
    return None


class FastPath:
    """One store's way to the kernels of `single_calls`. Each of them returns None to decline."""

    __slots__ = (
        "_alive", "_bare_key", "_bound", "_is_followed", "_remove",
        "_serial", "_values", "add", "add_link", "atom_tag", "count", "find", "increment",
        "permits", "removals", "set_count",
    )  # fmt: skip
    find: Callable[[bytes, bytes], int | None]  # The id of a packed term, or MISSING.
    add: Callable[[bytes, bytes], int | None]
    add_link: Callable[[int, int, int, int], int | None]  # It takes a type code and members' ids.
    count: Callable[[int], int | None]
    increment: Callable[[int, int], int | None]
    set_count: Callable[[int, int], int | None]
    _remove: Callable[[int, int, int, dict[int, Any], dict[int, int], int], int | None]

    def __init__(self) -> None:
        self._serial = next(_serials)
        self.atom_tag = packing.atom_tag(self._serial)
        self.permits = _SHUT
        self._is_followed = False
        self.removals = 0  # This tells a store that what it cached is stale.
        self._bare_key: str | None = None
        self.release()

    def shut(self) -> None:
        self.permits[ROOM] = self.permits[READS] = 0

    def release(self) -> None:
        """Shut the path, and let go of arrays that are about to be replaced."""
        self.shut()
        self._bound: list[int] = []
        self._alive = _SHUT
        self._values = _NO_VALUES
        self.find = self.add = self.add_link = self._remove = decline
        self.count = self.increment = self.set_count = decline

    def open_to_reads(self, arrays: tuple[Any, ...], values: ValueTable, has_rows: bool) -> None:
        """Take `Columns` but the first two, and the values."""
        # `set_value` enters its atom in the log by an increment, which must not decline.
        if not (_CALLS["increment"].is_earned() and _bundled.is_earned()):
            return
        # The bundle keeps its arrays alive, so equal ids mean the same arrays.
        if (identities := list(map(id, arrays))) != self._bound:
            # Another thread may be about to pass the old bundle, so that one's path stays shut.
            self._bound, permits = [], shut_permits()
            columns = Columns(permits.obj, np.empty(packing.MAX_PARTS, np.int64), *arrays)
            bundle = _bundled(columns)
            for name, shortcut in _CALLS.items():
                setattr(self, name, MethodType(shortcut.shortest_way(), bundle))
            self._is_followed = len(columns.ring) > 1
            self.permits, self._alive, self._bound = permits, columns.alive.data, identities
        self._values = values
        self._bare_key = values.loose.bare_key or None
        self.permits[HAS_COLUMNS] = bool(values.columns)
        self.permits[SERIAL], self.permits[HAS_ROWS] = self._serial, has_rows
        self.permits[READS] = True

    def value(self, atom: int, key: str) -> Any:
        """Return an atom's value, None if it has no such value, or NotImplemented to decline."""
        if not self.permits[READS]:
            return NotImplemented
        table = self._values
        loose = table.loose.entries
        if atom in loose:
            held = loose[atom]
            if held.__class__ is not dict:
                if key == self._bare_key:
                    return held
            elif key in held:
                return held[key]
        alive = self._alive
        if key in table.columns and atom not in table.void:
            # A column never changes, so from here on another thread may run.
            for column in table.columns[key]:
                if atom < column.ids.stored_end:  # This is `rank_of`, without the cost of a call.
                    ids = column.ids
                    block = atom >> BLOCK_BITS
                    starts = ids.stored_view
                    rank = ids.lows.find(atom & LOW_BYTE, starts[block], starts[block + 1])
                else:
                    rank = column.ids.rank_of(atom)
                if rank >= 0:
                    return column.rows[rank]
        # A removed atom may be back under another id, which the locked path finds.
        return None if atom < FIRST_COMPUTED and alive[atom] else NotImplemented

    def set_value(self, atom: int, key: str, value: object, size: int = 1) -> bool:
        """Set an atom's value loosely, or decline with False. `size` counts its numbers."""
        entries: Any = None
        if key != self._bare_key:
            if self._bare_key is None or not key.isascii():
                return False
            entries = {}  # It is made first, since making a dict may run the cycle collector.
        table = self._values
        if not (self.permits[ROOM] and atom < FIRST_COMPUTED and self._alive[atom]):
            return False
        if table.allowance <= 0:  # The locked path will tidy the table.
            return False
        loose = table.loose.entries
        held: Any = None
        if atom in loose:  # `get` would be a C call, after which another thread may run.
            held = loose[atom]
        if held.__class__ is dict:
            inherited = table.loose.inherited
            if atom in inherited and inherited[atom] is held:
                return False
            held[key] = value
        elif entries is None:
            loose[atom] = value
        else:
            if held is not None:
                entries[self._bare_key] = held
            entries[key] = value
            loose[atom] = entries
        table.allowance -= size  # This also tells the store that what it cached is stale.
        if self._is_followed:
            self.increment(atom, 0)  # This enters the atom in the log.
        return True

    def remove(self, atom: int, nodes_too: int = 0, unheld_at: int = -1) -> bool:
        """Remove an atom with its values, or decline with False. See `single_calls._remove`."""
        remove = self._remove
        table = self._values
        self.removals += 1
        return remove(atom, nodes_too, unheld_at, table.loose.entries, table.void, atom) is not None

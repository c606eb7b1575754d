"""Single calls without the lock or a journal, at the cost of one kernel call.

Such a call holds the GIL, so it is whole. The kernels decline while the path is shut, and when
anything is unusual; the caller then takes the lock, and the locked path raises any error. A locked
read shuts the path to writes, and a locked write shuts it altogether. It stays so until a call that
was declined has `Store._open_fast_path` open it again.

Only machine code holds the GIL throughout, so the path stays shut until a program has made enough
single calls to pay for that code. Even then, each kernel declines until it is earned in its turn.

Values are read and set under the same permits, by `single_values`.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from types import MethodType
from typing import Any

import numpy as np

from atomese.storage import packing
from atomese.storage.codes import MISSING
from atomese.storage.permissions import (
    HAS_COLUMNS,
    HAS_ROWS,
    READS,
    ROOM,
    SERIAL,
    UNSPELLED_TYPE,
    Columns,
    shut_permits,
)
from atomese.storage.value_table import ValueTable
from atomese.support.kernels.switching import Shortcut

_serials = count()
_SHUT = shut_permits()
_NO_VALUES = ValueTable()

# What a locked call, or a read by `Structure`, costs beyond its shortcut, in interpreted steps.
_LOCKED_STEPS = 60
_READ_STEPS = 6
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
        "_bound",
        "_remove",
        "_serial",
        "add",
        "add_link",
        "alive",
        "atom_tag",
        "bare_key",
        "count",
        "find",
        "increment",
        "is_followed",
        "loose",
        "permits",
        "removals",
        "set_count",
        "values",
    )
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
        self.is_followed = False
        self.removals = 0  # This tells a store that what it cached is stale.
        self.bare_key: str | None = None
        self.release()

    def shut(self) -> None:
        self.permits[ROOM] = self.permits[READS] = 0

    def release(self) -> None:
        """Shut the path, and let go of arrays that are about to be replaced."""
        self.shut()
        self._bound: list[int] = []
        self.alive = _SHUT
        self.values = _NO_VALUES
        self.loose = _NO_VALUES.loose.entries
        self.find = self.add = self.add_link = self._remove = decline
        self.count = self.increment = self.set_count = decline

    def open_to_reads(self, arrays: tuple[Any, ...], values: ValueTable, has_rows: bool) -> None:
        """Take `Columns` but the first two, and the values."""
        # Setting a value enters its atom in the log by an increment, which must not decline.
        if not (_CALLS["increment"].is_earned() and _bundled.is_earned()):
            return
        # The bundle keeps its arrays alive, so equal ids mean the same arrays.
        identities = list(map(id, arrays))
        if identities != self._bound:
            # Another thread may be about to pass the old bundle, so that one's path stays shut.
            permits = shut_permits()
            self._bound = []  # If Ctrl-C falls below, the next opening binds all over again.
            columns = Columns(permits.obj, np.empty(packing.MAX_PARTS, np.int64), *arrays)
            bundle = _bundled(columns)
            for name, shortcut in _CALLS.items():
                setattr(self, name, MethodType(shortcut.shortest_way(), bundle))
            self.is_followed = len(columns.ring) > 1
            self.alive = columns.alive.data
            self.permits = permits
            self._bound = identities
        self.values = values
        self.loose = values.loose.entries  # Only a locked write replaces this dict.
        self.bare_key = values.loose.bare_key or None
        self.permits[HAS_COLUMNS] = bool(values.columns)
        self.permits[SERIAL] = self._serial
        self.permits[HAS_ROWS] = has_rows
        self.permits[UNSPELLED_TYPE] = MISSING
        self.permits[READS] = True  # This comes last, since it lets other threads in.

    def remove(self, atom: int, unspelled_at: int = -1, unheld_at: int = -1) -> bool:
        """Remove an atom with its values, or decline with False. See `single_calls._remove`."""
        remove = self._remove
        self.removals += 1
        return remove(atom, unspelled_at, unheld_at, self.loose, self.values.void, atom) is not None

"""Single calls without the lock or a journal, at the cost of one kernel call.

Such a call holds the GIL, so it is whole. The kernels decline while the path is shut, and when
anything is unusual; the caller then takes the lock, and the locked path raises any error. A locked
read shuts the path to writes, and a locked write shuts it altogether. It stays so until a call that
was declined has `State._open_fast_path` open it again.

Values lie in dicts, where no kernel reaches. The methods that handle them rely on CPython switching
threads, and raising KeyboardInterrupt, only at a Python call, after a C call, or at a loop's end.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import cache
from itertools import count
from threading import RLock
from typing import Any

import numpy as np

from atomese.storage import packing
from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.permissions import (
    DECLINED,
    HAS_ROWS,
    INCREMENT,
    READS,
    REMOVE,
    ROOM,
    SERIAL,
    Columns,
    shut_permits,
)

_serials = count()
_SHUT = shut_permits()
_Values = dict[int, Any]


def _decline(*arguments: Any) -> int:
    return DECLINED


@cache
def _entry_points() -> tuple[Any, Any, Any, Any, Any] | None:
    """Return a bundle that stays shut, the kernel that makes bundles, and those that take one."""
    try:
        from atomese.storage import single_calls

        return single_calls.entry_points()
    except Exception as error:  # Another version of numba may fail in any way.
        warnings.warn(f"single calls will be slow with this numba: {error!r}", stacklevel=1)
        return None


class FastPath:
    """One store's way to the kernels. Each takes `bundle` first; see `single_calls`."""

    __slots__ = (
        "_alive",
        "_bare_key",
        "_bound",
        "_inherited",
        "_is_followed",
        "_lock",
        "_serial",
        "_values",
        "atom_tag",
        "bundle",
        "on_atom",
        "on_members",
        "on_term",
        "permits",
        "removals",
        "values_set",
    )  # fmt: skip

    def __init__(self, lock: RLock) -> None:
        self._lock, self._serial = lock, next(_serials)
        self.atom_tag = packing.atom_tag(self._serial)
        self.on_term: Callable[[Any, int, bytes], int] = _decline
        self.on_members: Callable[[Any, int, int, int, int], int] = _decline
        self.on_atom: Callable[[Any, int, int, int], int] = _decline
        self.bundle: Any = None
        self.permits = self._alive = _SHUT
        self._bound: list[int] = []
        self._is_followed = False
        self.removals = self.values_set = 0  # These tell a store that what it cached is stale.
        self._bare_key = ""
        self._values: _Values = {}
        self._inherited: _Values = {}

    def shut(self) -> None:
        self.permits[ROOM] = self.permits[READS] = 0

    def release(self) -> None:
        """Shut the path, and let go of arrays that are about to be replaced."""
        self.shut()
        if self.bundle is not None and (entry_points := _entry_points()):
            self._bound, self._alive, self._values, self._inherited = [], _SHUT, {}, {}
            self.bundle = entry_points[0]

    def open_to_reads(
        self, arrays: tuple[Any, ...], values: tuple[_Values, _Values, str], has_rows: bool
    ) -> None:
        """Take `Columns` but the first two; and the values, the parent's, and the bare key."""
        if (entry_points := _entry_points()) is None:
            return
        # The bundle keeps its arrays alive, so equal ids mean the same arrays.
        if (identities := list(map(id, arrays))) != self._bound:
            # Another thread may be about to pass the old bundle, so that one's path stays shut.
            self._bound, permits = [], shut_permits()
            columns = Columns(permits.obj, np.empty(packing.MAX_PARTS, np.int64), *arrays)
            self.bundle = entry_points[1](columns)
            self.on_term, self.on_members, self.on_atom = entry_points[2:]
            self._is_followed = len(columns.ring) > 1
            self.permits, self._alive, self._bound = permits, columns.alive.data, identities
        self._values, self._inherited, self._bare_key = values
        self.permits[SERIAL], self.permits[HAS_ROWS] = self._serial, has_rows
        self.permits[READS] = True

    def value(self, atom: int, key: str) -> Any:
        """Return an atom's value, None if it has no such value, or NotImplemented to decline."""
        if not self.permits[READS]:
            return NotImplemented
        if atom not in self._values:
            return None if atom < FIRST_COMPUTED else NotImplemented
        held = self._values[atom]
        if held.__class__ is dict:
            return held[key] if key in held else None  # noqa: SIM401
        return held if key == self._bare_key else None

    def set_value(self, atom: int, key: str, value: object) -> bool:
        """Set an atom's value, or decline with False."""
        # A dict is made first if it may be needed, since making one may run the cycle collector.
        entries: Any = None if key == self._bare_key else {}
        if not (
            self.permits[ROOM] and atom < FIRST_COMPUTED and self._alive[atom] and self._bare_key
        ):
            return False
        values = self._values
        held: Any = values[atom] if atom in values else None  # noqa: SIM401
        if held.__class__ is dict:
            if atom in self._inherited and self._inherited[atom] is held:
                return False
            held[key] = value
        elif key == self._bare_key:
            values[atom] = value
        else:
            if held is not None:
                entries[self._bare_key] = held
            entries[key], values[atom] = value, entries
        self.values_set += 1
        if self._is_followed:
            self.on_atom(self.bundle, INCREMENT, atom, 0)  # This enters the atom in the log.
        return True

    def remove(self, atom: int) -> bool:
        """Remove an atom with its values, or decline with False."""
        with self._lock:
            permits, on_atom = self.permits, self.on_atom
            if not (room := permits[ROOM]):
                return False
            self.removals += 1
            try:
                on_atom(self.bundle, REMOVE, atom, 0)
            finally:
                removed = not permits[ROOM]  # The kernel shuts the path once it has done its half.
                if removed and atom in self._values:
                    del self._values[atom]
                permits[READS], permits[ROOM] = True, room
            return removed

"""Single writes without the lock or a journal, at the cost of one kernel call.

Such a call holds the GIL, so it is whole. It declines while the path is shut, and every locked read
or write shuts it. Only a finished single write opens it again, so whatever a write entails (a new
version, closed frames, a frame's own columns) has been done by then.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from atomese.storage.codes import MISSING
from atomese.storage.state import State


def _decline(*arguments: Any) -> int:
    return MISSING


class FastPath:
    __slots__ = ("_arrays", "_room", "add", "columns", "increment", "link")

    def __init__(self) -> None:
        self.columns: Any = None
        self.add: Callable[[Any, int, bytes], int] = _decline
        self.link: Callable[[Any, int, int, int, int], int] = _decline
        self.increment: Callable[[Any, int, int], int] = _decline
        self._arrays: list[int] = []
        self._room = memoryview(b"")

    def open(self, state: State) -> None:
        table = state._table
        with state.lock:
            table.fast_room[0] = 0
            is_shared = state._frames or not state._owns_columns
            if is_shared or state.closed or state._journal is not None:
                return
            state._settle()
            arrays = (*table.arrays, state._alive, state._count_column, state._live)
            arrays += state._log.ring, state._log.total
            # The bundle keeps its arrays alive, so equal ids mean the same arrays.
            if (identities := list(map(id, arrays))) != self._arrays:
                room = np.zeros(1, np.int64)
                self.columns = table.kernels.bundle(room, *arrays)
                calls = table.kernels.fast_calls(self.columns._numba_type_)
                self.add, self.link, self.increment = calls
                self._room, self._arrays = room.data, identities
            state._expire()
            table.fast_room = self._room
            self._room[0] = table.room

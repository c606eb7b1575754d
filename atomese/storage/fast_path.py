"""Single writes without the lock or a journal, at the cost of one kernel call.

Such a call holds the GIL, so it is whole, and it declines unless the gate is open. Every locked
read or write shuts the gate. Only a finished single write opens it again, so whatever a write
entails (a new version, closed frames, a frame's own columns) has been done by then.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from atomese.storage.codes import MISSING
from atomese.storage.state import State


def _decline(*arguments: Any) -> int:
    return MISSING


class FastPath:
    __slots__ = ("_arrays", "_flag", "add", "columns", "increment", "link")

    def __init__(self) -> None:
        self.columns: Any = None
        self.add: Callable[[Any, int, bytes], int] = _decline
        self.link: Callable[[Any, int, int, int, int], int] = _decline
        self.increment: Callable[[Any, int, int], int] = _decline
        self._arrays: list[int] = []
        self._flag = memoryview(b"")

    def open(self, state: State) -> None:
        table = state.table
        with state.lock:
            table.gate[0] = 0
            if state.journal is not None or state.frames or state.closed or not state.owns_columns:
                return
            state.settle()
            arrays = (*table.arrays, state.alive, state.count_column, state.live)
            # The bundle keeps its arrays alive, so equal ids mean the same arrays.
            if (identities := list(map(id, arrays))) != self._arrays:
                flag = np.zeros(1, np.int64)
                self.columns = table.kernels.bundle(flag, *arrays)
                calls = table.kernels.gate_calls(self.columns._numba_type_)
                self.add, self.link, self.increment = calls
                self._flag, self._arrays = flag.data, identities
            state.expire()
            table.gate = self._flag
            self._flag[0] = table.room

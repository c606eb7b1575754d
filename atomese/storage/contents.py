"""What a space holds at one moment, apart from the structure of its atoms."""

from __future__ import annotations

import copy
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.storage.journal import Journal, Undo
from atomese.storage.positions import Positions
from atomese.storage.value_table import ValueTable
from atomese.support.arrays import Flags, Ints


class Contents:
    """Which of a table's atoms are there, with their counts and values; streams; and settings.

    A frame reads its parent's contents until its first write, and then a `fork` of them.
    """

    def __init__(self, positions: Positions | None = None) -> None:
        self.alive: Flags = np.zeros(0, np.bool_)
        self.counts: Ints = np.zeros(0, np.int64)
        self.live: Ints = np.zeros(1, np.int64)  # How many atoms. An array, for kernels to change.
        self.values = ValueTable()
        self.metadata: dict[str, Any] = {}  # Never changed, only replaced.
        self.positions = Positions() if positions is None else positions
        self._owns_positions = positions is None

    def fork(self, size: int) -> Contents:
        """Copy the first `size` flags and counts, and the values. Streams are copied on demand."""
        twin = copy.copy(self)
        twin.resize(len(self.alive), size)
        twin.live = self.live.copy()
        twin.values = self.values.fork()
        twin._owns_positions = False
        return twin

    def take_place_of(self, parent: Contents, undo: Undo) -> None:
        """Own whatever the contents that these were forked from owned."""
        undo.append(partial(setattr, self, "_owns_positions", self._owns_positions))
        loose = self.values.loose
        undo.append(partial(setattr, loose, "inherited", loose.inherited))
        self._owns_positions |= parent._owns_positions
        loose.inherited = parent.values.loose.inherited

    def resize(self, capacity: int, size: int) -> None:
        """Move the flags and counts of `size` atoms to new columns. Spare room is not resident."""
        alive = _resized(self.alive, capacity, size)
        counts = _resized(self.counts, capacity, size)
        self.alive = alive  # No call lies between these two lines, so Ctrl-C cannot part them.
        self.counts = counts

    def writable_positions(self) -> Positions:
        if not self._owns_positions:
            self.positions = self.positions.copy()
            self._owns_positions = True
        return self.positions

    def writable(self, column: str, ids: Ints, journal: Journal) -> NDArray[Any]:
        """Note in the journal what `alive` or `counts` holds for some stored atoms. Return it."""
        values: NDArray[Any] = getattr(self, column)
        assert not len(ids) or ids.item(ids.argmax()) < len(values), "no such atom"
        older = ids[ids < journal.first_new]
        journal.undo.append(partial(self.restore, column, older, values[older]))
        return values

    def restore(self, column: str, at: int | Ints, before: Any) -> None:
        getattr(self, column)[at] = before  # By name, since the column may have grown since.

    def hide(self, first: int, stop: int) -> None:
        self.alive[first:stop] = False
        self.counts[first:stop] = 0


def _resized(column: NDArray[Any], capacity: int, size: int) -> NDArray[Any]:
    resized = np.zeros(capacity, column.dtype)
    used = min(size, len(column))
    resized[:used] = column[:used]
    return resized

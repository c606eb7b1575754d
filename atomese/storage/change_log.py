"""The latest changes to a store, from which derived results catch up without being rebuilt."""

import numpy as np

from atomese.support.arrays import Ints

ATOM, COUNT_CHANGE = 0, 1  # The columns of the ring.
CAPACITY = 1 << 16  # One megabyte. Replaying more than this is seldom quicker than a rebuild.


class ChangeLog:
    """A ring of changes. Change number `n` lies in row `n % len(ring)` until it is overwritten.

    The ring has one row until something follows the store, so that other stores pay nothing.
    """

    __slots__ = ("_oldest", "changes", "ring", "total")

    def __init__(self) -> None:
        self.ring: Ints = np.zeros((1, 2), np.int64)
        self.total: Ints = np.zeros(1, np.int64)  # An array, since kernels add to it too.
        self.changes = self.total.data  # The same, and quicker to read.
        self._oldest = 0  # Earlier changes were overwritten by ones that were then taken back.

    def start(self) -> None:
        """Keep changes from now on. That may replace the ring."""
        if len(self.ring) < CAPACITY:
            self.ring = np.zeros((CAPACITY, 2), np.int64)

    def note(self, ids: Ints, count_changes: int | Ints = 0) -> None:
        first = self.total.item()
        size = len(self.ring)
        if len(ids) <= size:
            start = first % size
            stop = start + len(ids)
            rows = slice(start, stop) if stop <= size else np.arange(start, stop) % size
            self.ring[rows, ATOM] = ids
            self.ring[rows, COUNT_CHANGE] = count_changes
        self.total[0] = first + len(ids)

    def note_one(self, atom: int, count_change: int = 0) -> None:
        number = self.total.item()
        row = number % len(self.ring)
        self.ring[row, ATOM] = atom
        self.ring[row, COUNT_CHANGE] = count_change
        self.total[0] = number + 1

    def take_back_to(self, length: int) -> None:
        """Forget the changes from a number on."""
        overwritten = min(self.total.item() - len(self.ring), length)
        self._oldest = max(min(self._oldest, length), overwritten)
        self.total[0] = length

    def since(self, first: int) -> tuple[Ints, Ints] | None:
        """Return the atoms and count changes from a number on, or None if some are lost."""
        last = self.total.item()
        size = len(self.ring)
        if first < max(last - size, self._oldest):
            return None
        rows = self.ring[first % size : first % size + last - first]
        if len(rows) < last - first:
            rows = np.concatenate([rows, self.ring[: last % size]])
        return rows[:, ATOM].copy(), rows[:, COUNT_CHANGE].copy()

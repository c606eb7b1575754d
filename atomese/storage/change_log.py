"""The latest changes to a store, from which derived results catch up without being rebuilt."""

import numpy as np

from atomese.support.arrays import Ints

ATOM, COUNT_CHANGE = 0, 1  # The columns of the ring.
CAPACITY = 1 << 16  # One megabyte. Replaying more than this is seldom quicker than a rebuild.


class ChangeLog:
    """A ring of changes. Change number `n` lies in row `n % len(ring)` until it is overwritten.

    The ring has one row until something follows the store, so that other stores pay nothing.
    """

    __slots__ = ("changes", "ring", "total")

    def __init__(self) -> None:
        self.ring: Ints = np.zeros((1, 2), np.int64)
        self.total: Ints = np.zeros(1, np.int64)  # An array, since kernels add to it too.
        self.changes = self.total.data  # The same, and quicker to read.

    def start(self) -> None:
        """Keep changes from now on. That may replace the ring."""
        if len(self.ring) < CAPACITY:
            self.ring = np.zeros((CAPACITY, 2), np.int64)

    def note(self, ids: Ints, count_changes: int | Ints = 0) -> None:
        first, size = self.total.item(), len(self.ring)
        if len(ids) <= size:
            start, stop = first % size, first % size + len(ids)
            rows = slice(start, stop) if stop <= size else np.arange(start, stop) % size
            self.ring[rows, ATOM], self.ring[rows, COUNT_CHANGE] = ids, count_changes
        self.total[0] = first + len(ids)

    def note_one(self, atom: int, count_change: int = 0) -> None:
        number = self.total.item()
        row = number % len(self.ring)
        self.ring[row, ATOM], self.ring[row, COUNT_CHANGE] = atom, count_change
        self.total[0] = number + 1

    def forget(self) -> None:
        """Make every follower rebuild."""
        self.total[0] += CAPACITY + 1

    def since(self, first: int) -> tuple[Ints, Ints] | None:
        """Return the atoms and count changes from a number on, or None if some are lost."""
        last, size = self.total.item(), len(self.ring)
        if last - first > size:
            return None
        rows = self.ring[first % size : first % size + last - first]
        if len(rows) < last - first:
            rows = np.concatenate([rows, self.ring[: last % size]])
        return rows[:, ATOM].copy(), rows[:, COUNT_CHANGE].copy()

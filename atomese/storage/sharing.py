"""How a space and its frames share one table, and how they give its end back.

One of them at a time is the table's writer, and appends to it. Each has a reach: every id that it
has given out is lower. When frames end, the table is cut back to the greatest reach of those that
are still open. An ended frame that is still referred to gets a copy of what was cut off, so that
its atoms keep their meaning.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from atomese.storage.atom_table import AtomTable
from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.structure import Structure

T = TypeVar("T")


class _Remnant(NamedTuple):
    first: int  # The id of its first atom.
    atoms: Structure


class _Holders:
    """The shares of one table. It knows them weakly, so a frame that is dropped has ended."""

    def __init__(self, root: Share) -> None:
        self.root = weakref.ref(root)
        self.writer: Callable[[], Share | None] = self.root
        self.open = weakref.WeakSet([root])
        self.ended: weakref.WeakSet[Share] = weakref.WeakSet()  # Those that a cut could affect.


class Share:
    """The part of a table that one space or frame may refer to."""

    def __init__(self, parent: Share | None) -> None:
        self._remnants: tuple[_Remnant, ...] = ()  # The latest cut comes last.
        if parent is None:
            self.table: AtomTable = AtomTable()
            self._holders: _Holders = _Holders(self)
            self._last_reach = 0  # The reach, unless this is the writer.
            self.lasting = FIRST_COMPUTED  # No atom that was handed out is cut off below this id.
        else:
            self.table = parent.table
            self._holders = parent._holders
            self._last_reach = parent.reach()
            self.lasting = min(parent.lasting, self._last_reach)
            self._holders.open.add(self)

    def is_writer(self) -> bool:
        return self._holders.writer() is self

    def reach(self) -> int:
        return self.table.size if self._holders.writer() is self else self._last_reach

    def read(self, read: Callable[[Structure, int], T], atom: int) -> T:
        """Read a stored atom that a cut may take, or has taken, out of the table."""
        with self.table.lock:
            for first, remnant in self._remnants:
                if atom >= first:
                    return read(remnant, atom - first)
            return read(self.table, atom)

    def become_writer(self) -> None:
        self._hand_table_to(self)

    def cover(self, other: Share) -> None:
        """Reach as far as another share does, so that its atoms stay when it ends."""
        self._last_reach = other.reach()

    def end(self) -> None:
        if self.is_writer():
            self._hand_table_to(None)
        self._holders.ended.add(self)
        self._holders.open.discard(self)

    def give_up_from(self, first: int) -> None:
        """Let go of the ids from one on, which nothing refers to, and free their memory."""
        self._hand_table_to(None)
        self._last_reach = first
        self.trim()
        self.table.shrink()

    def trim(self) -> None:
        """Cut off the end of the table if no open share needs it."""
        holders = self._holders
        root = holders.root()
        if holders.writer() is not None or root is None:
            return
        size = max(each._last_reach for each in holders.open)
        needy = [frame for frame in holders.ended if frame._last_reach > size]
        if needy:
            remnant = _Remnant(size, self.table.copy_from(size))
            for frame in needy:
                frame._remnants = (*frame._remnants, remnant)
                frame._last_reach = size
        for frame in list(holders.ended):
            if frame._last_reach <= root._last_reach:
                holders.ended.discard(frame)
        self.table.cut_back(size)

    def reopen(self, reaches: dict[Share, int], *, may_reuse_ids: bool) -> bool:
        """Open the shares that this one's write ended, with their old reaches and their atoms.

        If their atoms were cut off, the ids that were given out since must be taken back. Return
        False where that cannot be done.
        """
        self._hand_table_to(None)
        remnants = [frame._remnants[0] for frame in reaches if frame._remnants]
        if remnants:
            first, atoms = remnants[0]
            others = set(self._holders.open) - {self, *reaches}
            # A write to another frame, inside the one being undone, may have taken those ids.
            if not may_reuse_ids or any(other._last_reach > first for other in others):
                return False
            self._last_reach = first
            self.table.cut_back(first)
            self.table.intern(atoms.types, atoms.words, atoms.offsets.astype(np.int64), add=True)
        for frame, reach in reaches.items():
            frame._last_reach = reach
            frame._remnants = ()
            self._holders.open.add(frame)
            self._holders.ended.discard(frame)
        return True

    def _hand_table_to(self, writer: Share | None) -> None:
        holders = self._holders
        last = holders.writer()
        if last is not None:
            last._last_reach = self.table.size
        is_root = writer is not None and writer is holders.root()
        self.table.lasting = FIRST_COMPUTED if is_root else self.table.size
        holders.writer = _nobody if writer is None else weakref.ref(writer)


def _nobody() -> None:
    return None

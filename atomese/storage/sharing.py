"""How a space and its frames share one table, and how frames that end give their part back.

One of them at a time is the table's writer, and appends to it. Each has a reach: every id that it
has given out is lower. When frames end, the table is cut back to the greatest reach of those that
are still open. An ended frame that is still referred to gets a copy of what was cut off, so that
its atoms keep their meaning.
"""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from atomese.storage.atom_table import AtomTable
from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.fast_path import FastPath
from atomese.storage.structure import Structure

T = TypeVar("T")


class Sharer:
    """The part of a store that knows its parent, its frames and its share of the table."""

    def __init__(self, parent: Self | None) -> None:
        self._parent = parent
        self._frames: weakref.WeakSet[Any] = weakref.WeakSet()
        self.closed = ""  # Why this frame can no longer be used.
        self._remnants: tuple[tuple[int, Structure], ...] = ()  # Each after its first id.
        if parent is None:
            self._table: AtomTable = AtomTable()
            self._table.writer = weakref.ref(self)
            self._root: Self | None = None
            self._last_reach = 0  # The reach, unless this is the writer.
            self._lasting = FIRST_COMPUTED  # No id below this is ever cut off the table.
        else:
            self._table, self._root = parent._table, parent._root or parent
            self._last_reach = parent._reach()
            self._lasting = min(parent._lasting, self._last_reach)
            parent._frames.add(self)
        self.lock = self._table.lock
        self._fast_path = FastPath()

    def _reach(self) -> int:
        return self._table.size if self._table.writer() is self else self._last_reach

    def _may_append(self) -> bool:
        return self._table.writer() is self and not self._frames

    def _read_structure(self, read: Callable[[Structure, int], T], atom: int) -> T:
        """Read a stored atom that a cut may take, or has taken, out of the table."""
        with self.lock:
            for first, remnant in self._remnants:
                if atom >= first:
                    return read(remnant, atom - first)
            return read(self._table, atom)

    def _open_frames(self) -> list[Self]:
        """List the frames below this store, each after its parent."""
        found = list(self._frames)
        for frame in found:
            found.extend(frame._frames)
        return found

    def _take_table(self, undo: list[Callable[[], object]]) -> None:
        """Become the writer. That ends this store's frames, unless the write is undone."""
        if frames := self._open_frames():
            undo.append(partial(self._reopen, [(frame, frame._as_it_is()) for frame in frames]))
            self._end_frames("its parent was written to")
        self._trim_table()
        self._hand_table_to(self)

    def _hand_table_to(self, writer: Self | None) -> None:
        table = self._table
        if (last := table.writer()) is not None:
            last._last_reach = table.size
        table.lasting = table.size if writer is None or writer._root else FIRST_COMPUTED
        table.writer = _nobody if writer is None else weakref.ref(writer)

    def _end_frames(self, reason: str) -> None:
        for frame in reversed(self._open_frames()):
            frame._end(reason if frame._parent is self else "its parent frame has ended")

    def _end(self, reason: str) -> None:
        """End this frame, whose own frames have ended."""
        assert self._parent is not None
        self._fast_path.release()
        if self._table.writer() is self:
            self._hand_table_to(None)
        self._table.ended.add(self)
        self.closed = self.closed or reason
        self._parent._frames.discard(self)
        self._drop_content()

    def _drop_content(self) -> None:
        raise NotImplementedError

    def _others(self) -> list[Self]:
        """List the other open stores over this table."""
        root = self._root or self
        return [each for each in (root, *root._open_frames()) if each is not self]

    def _trim_table(self) -> None:
        """Cut off the end of the table if no open store needs it."""
        table = self._table
        if table.writer() is not None:
            return
        size = max(each._last_reach for each in (self, *self._others()))
        if needy := [frame for frame in table.ended if frame._last_reach > size]:
            remnant = size, table.copy_from(size)
            for frame in needy:
                frame._remnants, frame._last_reach = (*frame._remnants, remnant), size
        for frame in list(table.ended):
            if frame._last_reach <= (self._root or self)._last_reach:
                table.ended.discard(frame)
        table.cut_back(size)

    def _as_it_is(self) -> dict[str, Any]:
        return vars(self) | {"_last_reach": self._reach()}

    def _reopen(self, frames: list[tuple[Self, dict[str, Any]]]) -> None:
        """Put frames back as they were, with their atoms under the same ids."""
        table = self._table
        self._hand_table_to(None)
        if remnants := [frame._remnants[0] for frame, _ in frames if frame._remnants]:
            first, remnant = remnants[0]
            others = set(self._others()) - {frame for frame, _ in frames}
            if any(other._last_reach > first for other in others):
                return  # A write to another frame, inside the one being undone, took those ids.
            self._hide_from(first)
            self._last_reach = first
            table.cut_back(first)
            table.intern(remnant.types, remnant.words, remnant.offsets.astype(np.int64), add=True)
        for frame, before in frames:
            vars(frame).update(before)
            table.ended.discard(frame)
            frame._rejoin_parent()

    def _hide_from(self, first: int) -> None:
        raise NotImplementedError

    def _rejoin_parent(self) -> None:
        raise NotImplementedError


def _nobody() -> None:
    return None

"""What a space holds at this moment, and how changes to it are made whole or undone."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.storage.change_log import ChangeLog
from atomese.storage.permissions import READS, ROOM
from atomese.storage.positions import Positions
from atomese.storage.sharing import Sharer
from atomese.support.arrays import Flags, Ints, grown
from atomese.support.checks import wrong_type

P = ParamSpec("P")
T = TypeVar("T")

_CACHE_ENTRIES = 64


@dataclass(slots=True)
class Journal:
    """How to undo the write in progress. Atoms from `first_new` on need no entry."""

    first_new: int
    live: int
    writes: int
    undo: list[Callable[[], object]]  # Shared with the write around this one, if any.
    mark: int  # How many of those entries are not this write's.
    outer: "Journal | None"
    failed: bool = False


class State(Sharer):
    """Which of a table's atoms are there, with their counts and values, and the streams.

    A frame is a state over the same table. It shares its parent's columns until its first write.
    """

    def __init__(self, parent: Self | None = None) -> None:
        super().__init__(parent)
        self._journal: Journal | None = None
        self._owns_columns = self._owns_positions = parent is None
        self._writes = self._removals = 0
        self._cache: dict[Hashable, tuple[object, Any]] = {}
        self._followers: dict[Hashable, tuple[int, int, Any]] = {}
        self._log = ChangeLog()
        if parent is None:
            self._alive: Flags = np.zeros(len(self._table.types), np.bool_)
            self._count_column: Ints = np.zeros(len(self._table.types), np.int64)
            self._live: Ints = np.zeros(1, np.int64)
            # Each atom's bare value, or its dict of values, which a frame copies to change it.
            self._values: dict[int, Any] = {}
            self.metadata: dict[str, Any] = {}  # Never changed, only replaced.
            self._positions = Positions()
        else:
            self._share(parent._content())

    @property
    def _store(self) -> Self:
        """Lets `reading` and `writing` treat a store like anything that has one."""
        return self

    def _content(self) -> tuple[Any, ...]:
        columns = self._alive, self._count_column, self._live
        return *columns, self._values, self.metadata, self._positions

    def _share(self, content: tuple[Any, ...]) -> None:
        self._alive, self._count_column, self._live = content[:3]
        self._values, self.metadata, self._positions = content[3:]

    def _drop_content(self) -> None:
        self._alive, self._count_column = np.zeros(0, np.bool_), np.zeros(0, np.int64)
        self._values, self._cache, self._followers, self._log = {}, {}, {}, ChangeLog()

    def _hide_from(self, first: int) -> None:
        if self._owns_columns:
            new = slice(first, self._table.size)
            self._alive[new], self._count_column[new] = False, 0

    def _rejoin_parent(self) -> None:
        assert self._parent is not None
        if not self._owns_columns:
            self._share(self._parent._content())  # Its columns may have moved as they grew.
        self._parent._frames.add(self)

    def _settle(self) -> None:
        """Refuse a closed frame, and finish whatever an interrupt or a frame left to do."""
        if self.closed:
            raise AtomeseValueError(f"this frame can no longer be used: {self.closed}")
        if self._journal is not None and self._journal.failed:
            self._roll_back(self._journal)
        if len(self._count_column) < len(self._table.types):
            capacity, used = len(self._table.types), min(len(self._count_column), self._table.size)
            self._alive = grown(self._alive, capacity, used)
            self._count_column = grown(self._count_column, capacity, used)

    def _begin_change(self) -> Journal:
        """Get ready to change something; every change asks for its journal here."""
        journal = self._journal
        assert journal is not None, "a write outside @writing"
        if not self._owns_columns:
            self._alive, self._count_column = (
                _used_part(column, self._reach()) for column in (self._alive, self._count_column)
            )
            self._live, self._values = self._live.copy(), self._values.copy()
            self._owns_columns = True
        if not self._may_append():
            self._take_table(journal.undo)
        self._expire()
        return journal

    def _open_fast_path(self, *, to_writes: bool) -> bool:
        """Open the path if that is safe now, and tell whether it is open as far as was asked."""
        table, fast = self._table, self._fast_path
        if to_writes and self.lock._is_owned():  # type: ignore[attr-defined]
            return False  # The call around this one counts on nobody else writing.
        with self.lock:
            if not fast.permits[READS]:
                if self.closed or self._journal is not None:
                    return False
                table.open_path.shut()
                table.open_path = fast
                self._settle()
                arrays = *table.arrays_for_single_calls(), self._alive, self._count_column
                arrays += self._live, self._log.ring, self._log.total
                inherited = {} if self._parent is None else self._parent._values
                values = self._values, inherited, table.bare_key
                fast.open_to_reads(arrays, values, self._positions.size > 0)
            if to_writes and fast.permits[READS] and self._may_append():
                fast.permits[ROOM] = table.room
            return bool(fast.permits[ROOM if to_writes else READS])

    def _expire(self, *, removal: bool = False) -> None:
        """Outdate what is cached."""
        self._writes += 1
        self._removals += removal

    def _writable_positions(self) -> Positions:
        if not self._owns_positions:
            self._positions = self._positions.copy()
            self._owns_positions = True
        return self._positions

    def _roll_back(self, journal: Journal) -> None:
        """Undo a failed write. Every step can be repeated, in case this is interrupted too."""
        while len(journal.undo) > journal.mark:
            journal.undo[-1]()
            journal.undo.pop()
        if self._owns_columns and self._writes != journal.writes:
            self._hide_from(journal.first_new)
            self._live[0] = journal.live
            self._log.forget()
            self._expire(removal=True)
        self._journal = journal.outer

    @property
    def structure_version(self) -> tuple[int, int]:
        """Changes whenever an atom is added or removed."""
        return self._removals + self._fast_path.removals, self._live.item()

    def cached(self, key: Hashable, build: Callable[[], T], *, counts: bool = True) -> T:
        """Return `build()`, reused until the next write. Call this under `reading`.

        With `counts=False` it outlives writes that only change counts, values or metadata.
        """
        version: tuple[int, ...] = self._writes, self._log.changes[0], self._fast_path.values_set
        if not counts:
            version = self.structure_version
        entry = self._cache.pop(key, None)
        if entry is None or entry[0] != version:
            entry = None  # Frees the old result before the new one is built.
            entry = version, build()
        _remember(self._cache, key, entry)
        result: T = entry[1]
        return result

    def following(
        self, key: Hashable, build: Callable[[], T], update: Callable[[T, Ints, Ints], T | None]
    ) -> T:
        """Return `build()` at first, and after writes `update(result, ids, count_changes)`.

        The ids are the atoms that were added, removed, recounted or revalued, oldest change first.
        One may repeat, and its count changes add up to its new count less its old one. A stream's
        node stands for the positions that it gained. After a change of metadata alone there are no
        ids. `update` may change the result in place, or return None to have it built again. So it
        is after very many changes, an undone write or a kept frame. Call this under `reading`.
        """
        result: Any
        writes, seen, result = self._followers.get(key) or (None, 0, None)
        now = self._log.changes[0]
        if writes == self._writes and seen == now:
            return result  # type: ignore[no-any-return]
        self._followers.pop(key, None)  # So an interrupt cannot leave a result half updated.
        if writes is None:
            self._fast_path.shut()
            self._log.start()
        else:
            changes = self._log.since(seen)
            result = None if changes is None else update(result, *changes)
        if result is None:
            result = build()
        _remember(self._followers, key, (self._writes, now, result))
        return result  # type: ignore[no-any-return]


def _remember(recent: dict[Hashable, Any], key: Hashable, entry: object) -> None:
    recent[key] = entry
    if len(recent) > _CACHE_ENTRIES:
        del recent[next(iter(recent))]


def _used_part(column: Any, used: int) -> Any:
    """Copy a column without touching the pages of its spare room."""
    copy = np.zeros(len(column), column.dtype)
    copy[:used] = column[:used]
    return copy


def _state_of(function: Callable[..., Any], arguments: Any, keywords: Any) -> State:
    """Find the store behind the first argument, or say that there is none."""
    owner = arguments[0] if arguments else keywords.get("space")
    state = getattr(owner, "_store", None)
    if not isinstance(state, State):
        raise wrong_type(f"the first argument of {function.__name__}", "an AtomSpace", owner)
    return state


def reading(function: Callable[P, T]) -> Callable[P, T]:
    """Run `function` while no other thread uses the space of its first argument."""

    @wraps(function)
    def locked(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            state = arguments[0]._store  # type: ignore[attr-defined]
            fast = state._fast_path
        except (AttributeError, IndexError):
            state = _state_of(function, arguments, keywords)
            fast = state._fast_path
        with state.lock:
            state._table.open_path.permits[ROOM] = 0
            if not fast.permits[READS]:  # An open path shows that there is nothing to settle.
                state._settle()
            return function(*arguments, **keywords)

    return locked


def writing(function: Callable[P, T]) -> Callable[P, T]:
    """Like `reading`, and undo all that `function` wrote if it raises or is interrupted.

    A write inside another is undone with it too. This is no context manager because Ctrl-C can
    fall between a `with` statement's steps, and leave the lock held.
    """

    @wraps(function)
    def atomic(*arguments: P.args, **keywords: P.kwargs) -> T:
        state = _state_of(function, arguments, keywords)
        with state.lock:
            state._table.open_path.shut()
            state._settle()
            outer = state._journal
            undo = [] if outer is None else outer.undo
            journal = Journal(
                state._reach(), state._live.item(), state._writes, undo, len(undo), outer
            )
            try:
                state._journal = journal
                result = function(*arguments, **keywords)
                state._journal = outer
                return result
            except BaseException:
                journal.failed = True
                state._roll_back(journal)
                raise

    return atomic

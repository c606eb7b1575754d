"""Results that were derived from a store, and how they learn of its writes.

A cached result is dropped at the next write. A follower is brought up to date from the change log,
and is built again if the log has lost some of its changes. A follower of streams is too costly to
lose: before the log wraps around, the few changes that concern it move to a backlog of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from atomese.storage.atom_table import AtomTable
from atomese.storage.change_log import ChangeLog
from atomese.storage.codes import FIXED_TYPES, FLAG_BITS
from atomese.support.arrays import Ints, distinct, ints

T = TypeVar("T")

_MOST_KEPT = 64  # Of each kind of result.
_MOST_PARTS = 64  # Of a backlog, before they are joined.
_INHERITED = object()  # In a frame, stands for the result that its parent has under the same key.


@dataclass(slots=True)
class _Follower:
    result: Any
    writes: int  # The count of writes when it was last brought up to date.
    seen: int  # How many of the log's changes it has had, or has in its backlog.
    backlog: list[Ints] = field(default_factory=list)


class Derived:
    """The derived results of one store. None may refer to that store, or it would form a cycle."""

    def __init__(self, table: AtomTable, parent: Derived | None = None) -> None:
        self.log = ChangeLog()
        self.writes = 0  # Of locked writes. The fast path counts its own.
        self.removals = 0
        self._table = table
        self._parent = parent
        self._cache: dict[Hashable, tuple[object, Any]] = {}
        self._followers: dict[Hashable, _Follower] = {}
        self._stream_followers: dict[Hashable, _Follower] = {}
        self._drained = 0  # Every follower of streams has seen the log this far.
        if parent is not None and parent._stream_followers:
            self.log.start()
            for key in parent._stream_followers:
                self._stream_followers[key] = _Follower(_INHERITED, -1, 0)

    def expire(self, *, removal: bool = False) -> None:
        """Outdate what is cached."""
        self.writes += 1
        self.removals += removal

    def cached(self, key: Hashable, version: object, build: Callable[[], T]) -> T:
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
        follower = self._followers.get(key)
        now = self.log.changes[0]
        if follower is not None and follower.writes == self.writes and follower.seen == now:
            return follower.result  # type: ignore[no-any-return]
        self._followers.pop(key, None)  # So an interrupt cannot leave a result half updated.
        result = None
        if follower is None:
            self._start_log()
        else:
            changes = self.log.since(follower.seen)
            result = None if changes is None else update(follower.result, *changes)
        if result is None:
            follower = None  # Frees the old result before the new one is built.
            result = build()
        _remember(self._followers, key, _Follower(result, self.writes, now))
        return result

    def following_streams(
        self,
        key: Hashable,
        build: Callable[[], T],
        update: Callable[[T, Ints], T | None],
        fork: Callable[[T], T],
    ) -> T:
        follower = self._stream_followers.get(key)
        now = self.log.changes[0]
        if follower is not None and follower.writes == self.writes and follower.seen == now:
            return follower.result  # type: ignore[no-any-return]
        behind = self._behind(key)
        self._stream_followers.pop(key, None)
        result = None
        if follower is None or behind is None:
            self._start_log()
        else:
            result, ids = behind
            if follower.result is _INHERITED:
                result = fork(result)
            result = update(result, ids[ids < self._table.size])  # An undone write's may be gone.
        if result is None:
            follower = None  # These two free the old result before the new one is built.
            behind = None
            result = build()
        _remember(self._stream_followers, key, _Follower(result, self.writes, now))
        return result

    def _start_log(self) -> None:
        self._table.open_path.shut()  # Its kernels hold the ring, which may be replaced.
        self.log.start()

    def _behind(self, key: Hashable) -> tuple[Any, Ints] | None:
        """Return a follower of streams, maybe an ancestor's, and the changes that it lacks."""
        follower = self._stream_followers.get(key)
        changes = None if follower is None else self.log.since(follower.seen)
        if follower is None or changes is None:
            return None
        parts = [*follower.backlog, self._of_streams(changes[0])]
        if follower.result is not _INHERITED:
            return follower.result, np.concatenate(parts)
        inherited = None if self._parent is None else self._parent._behind(key)
        if inherited is None:
            return None
        return inherited[0], np.concatenate([inherited[1], *parts])

    def _of_streams(self, ids: Ints) -> Ints:
        """Keep the stored atoms of the types that streams are made of."""
        stored = ids[ids < self._table.size]
        return stored[self._table.types[stored] < FIXED_TYPES << FLAG_BITS]

    def note(self, ids: Ints, count_changes: int | Ints = 0) -> None:
        """Log that some atoms changed."""
        if self._stream_followers and self._is_due(len(ids)):
            self._drain(ids)
        self.log.note(ids, count_changes)

    def note_one(self, atom: int, count_change: int = 0) -> None:
        self.drain_if_due()
        self.log.note_one(atom, count_change)

    def drain_if_due(self) -> None:
        """Call this before any change that does not come through `note`.

        The fast path stops writing after each quarter of the ring, so that this is called in time.
        """
        if self._stream_followers and self._is_due(1):
            self._drain(ints([]))

    def _is_due(self, more: int) -> bool:
        return self.log.changes[0] + more - self._drained > len(self.log.ring) // 2

    def _drain(self, coming: Ints) -> None:
        """Move the logged changes, and some that are about to be logged, to the backlogs."""
        now = self.log.changes[0] + len(coming)
        coming = self._of_streams(coming)
        for key, follower in list(self._stream_followers.items()):
            changes = self.log.since(follower.seen)
            if changes is None:
                del self._stream_followers[key]
                continue
            _add_to_backlog(follower, np.concatenate([self._of_streams(changes[0]), coming]))
            follower.seen = now
        self._drained = now

    def undo(self, writes: int, logged: int) -> None:
        """Go back to before a write. Only the followers that have seen a part of it are lost."""
        self._cache = {}
        self._followers = _older(self._followers, writes)
        self._stream_followers = _older(self._stream_followers, writes)
        for follower in self._stream_followers.values():
            follower.seen = min(follower.seen, logged)  # A backlog may list too much.
        self._drained = min(self._drained, logged)
        self.log.take_back_to(logged)
        self.expire(removal=True)

    def forget(self) -> None:
        """Have everything built again."""
        self._followers = {}
        self._stream_followers = {}
        self.expire(removal=True)

    def adopt(self, frame: Derived) -> None:
        """Follow the contents of a frame that is kept. Only the followers of streams can."""
        behind = {key: frame._behind(key) for key in frame._stream_followers}
        for key, follower in frame._stream_followers.items():
            own = self._stream_followers.get(key)
            if follower.result is _INHERITED and (own is None or own.result is _INHERITED):
                behind[key] = None  # It is still an ancestor's, and not ours to change.
        self.forget()
        self._start_log()
        for key, found in behind.items():
            if found is not None:
                result, ids = found
                follower = _Follower(result, self.writes, self.log.changes[0], [ids])
                self._stream_followers[key] = follower
        self.expire()  # So that none of them passes for up to date.


def _add_to_backlog(follower: _Follower, ids: Ints) -> None:
    backlog = [*follower.backlog, distinct(ids)]
    if len(backlog) > _MOST_PARTS:
        backlog = [distinct(np.concatenate(backlog))]
    follower.backlog = backlog


def _older(followers: dict[Hashable, _Follower], writes: int) -> dict[Hashable, _Follower]:
    return {key: each for key, each in followers.items() if each.writes <= writes}


def _remember(recent: dict[Hashable, Any], key: Hashable, entry: object) -> None:
    recent[key] = entry
    if len(recent) > _MOST_KEPT:
        del recent[next(iter(recent))]

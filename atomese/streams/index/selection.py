"""The indexes of the streams that a caller named, which follow writes. Use under `reading`."""

from __future__ import annotations

import copy
from collections import Counter
from typing import TYPE_CHECKING

from atomese.atoms.types import TYPE_OF_CODE, AtomType
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.streams import chains
from atomese.streams.index.indexed_streams import IndexedStreams, ListedMembers, marks_of
from atomese.streams.index.stream_index import StreamIndex
from atomese.support.arrays import Ints, ints

if TYPE_CHECKING:
    from atomese.streams.stream import Stream

_KEPT_SELECTIONS = 6
_LONG_LIST = 100
_MANY_STREAMS = 50  # Listing them all costs as much as looking at one in this many, one by one.


class Selection:
    """Some streams, their levels, and an index for each level that was asked about."""

    def __init__(self, store: Store, members: IndexedStreams) -> None:
        self.members = members
        self.long_list: list[Stream] | None = None  # See `_find`.
        self.stale: set[int] = set()  # The streams that may have changed.
        self.version = object()  # Replaced whenever one may have.
        self._indexes: dict[int, StreamIndex] = {}
        self._list(store)

    def fork(self) -> Selection:
        """Return a selection for a frame, which shares all that is sorted."""
        twin = copy.copy(self)
        twin.long_list = None
        twin.stale = self.stale.copy()
        twin._indexes = {code: index.fork() for code, index in self._indexes.items()}
        twin._levels = self._levels.copy()
        twin._tally = self._tally.copy()
        return twin

    def _list(self, store: Store) -> None:
        self._levels = self.members.levels(store)
        self._tally = Counter(self._levels.values())

    def catch_up(self, store: Store) -> None:
        self.version = object()
        before = {key: self._levels.get(key) for key in self.stale}
        if len(self.stale) > 1 + len(self._levels) // _MANY_STREAMS:
            self._list(store)
        else:
            for key in self.stale:
                self._relevel(key, self.members.level(store, key))
        self._indexes = {code: each for code, each in self._indexes.items() if self._tally[code]}
        for code, index in self._indexes.items():
            # A node that is no stream, or one of another level, must not count toward a rebuild.
            index.stale.update(
                key for key in before if code in (before[key], self._levels.get(key))
            )
        self.stale.clear()

    def _relevel(self, key: int, code: int | None) -> None:
        if key in self._levels:
            self._tally[self._levels.pop(key)] -= 1
        if code is not None:
            self._levels[key] = code
            self._tally[code] += 1

    def size(self) -> int:
        return sum(map(len, self._indexes.values()))

    def levels(self) -> list[AtomType]:
        return [TYPE_OF_CODE[code] for code, n in self._tally.items() if n and code != MISSING]

    def has(self, level: AtomType) -> bool:
        return bool(self._tally.get(level._code))

    def keys(self, code: int) -> Ints:
        """Return the streams of one level, or with MISSING those that cannot be read."""
        if not self._tally.get(code):
            return ints([])
        return ints(sorted(key for key, own in self._levels.items() if own == code))

    def refuse_unreadable(self, store: Store) -> None:
        """Raise the error of a stream that is broken, or that was listed and is gone."""
        for key in self.keys(MISSING).tolist():
            self.members.indexes(store, key)

    def index(self, store: Store, level: AtomType, longest: int) -> StreamIndex:
        """Return a level's index, exact for sequences of up to `longest` symbols."""
        # While it is out of the dict, an interrupt cannot leave an index half updated.
        index = self._indexes.pop(level._code, None)
        if index is None or not index.catch_up(store, longest, self._levels):
            index = None  # Frees the old one before the new one is built.
            index = StreamIndex(store, level, self.members, self.keys(level._code))
        self._indexes[level._code] = index
        return index


def selection_of(store: Store, streams: list[Stream] | None) -> Selection:
    """Return the selection of some streams, or with None of all that the space has."""

    def note(kept: list[Selection], ids: Ints) -> list[Selection]:
        nodes = chains.touched(store, ids).tolist()
        if not nodes:
            return kept
        for each in kept:
            each.stale.update(each.members.keys_of(nodes))
        # A list with a removed stream can only be refused, so its memory is given back.
        gone = [node for node in nodes if not store.holds(node)]
        return [s for s in kept if s.members.marks is None or not s.members.keys_of(gone)]

    def fork(kept: list[Selection]) -> list[Selection]:
        return [each.fork() for each in kept]

    kept: list[Selection] = store.following_streams("stream selections", list, note, fork)
    selection = _find(store, kept, streams)
    if selection.stale:
        kept.remove(selection)  # So that an interrupt cannot leave it half updated.
        selection.catch_up(store)
        kept.insert(0, selection)
    return selection


def _find(store: Store, kept: list[Selection], streams: list[Stream] | None) -> Selection:
    """Find a selection among those kept, or add it.

    A long list is known again far sooner by its Stream objects than by their marks. Keeping those
    ties the space to its own store, so a frame, which must be freed at once, does without.
    """
    is_long = streams is not None and len(streams) > _LONG_LIST and store._parent is None
    for selection in kept if is_long else ():
        if selection.long_list == streams:
            return selection
    marks = None if streams is None else marks_of(store, streams)
    for selection in kept:
        if selection.members.marks == marks:
            return selection
    if len(kept) >= _KEPT_SELECTIONS:
        kept.remove(min(reversed(kept), key=Selection.size))  # The quickest to build again.
    selection = Selection(store, IndexedStreams() if marks is None else ListedMembers(marks))
    selection.long_list = list(streams) if streams and is_long else None
    kept.insert(0, selection)
    return selection

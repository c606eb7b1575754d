"""`Store`, which joins the parts of one space's storage and makes each write whole.

A store reads through `AtomReader`, from its `Share` of a table and its `Contents`. Each change is
noted in a `Journal`, so that it can be undone, and is told to the `Derived` results.
"""

from __future__ import annotations

import weakref
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage import packing, row_changes
from atomese.storage.codes import FIRST_COMPUTED, MAX_ATOMS, MAX_COUNT, MAX_WORDS, MISSING
from atomese.storage.contents import Contents
from atomese.storage.derived import Derived
from atomese.storage.fast_path import FastPath
from atomese.storage.journal import Journal, Undo
from atomese.storage.permissions import READS, ROOM
from atomese.storage.reads import AtomReader, all_stored, are_few
from atomese.storage.sharing import Share
from atomese.storage.typed_values import Typed
from atomese.storage.value_table import ValueTable
from atomese.support.arrays import Flags, Ints, distinct, ints
from atomese.support.kernels import kernel
from atomese.support.utf8 import Names, encode_text

T = TypeVar("T")

_CACHED_ROWS = 1 << 14
_ROOM_AHEAD = 1 << 20  # No more at a time, since most of a batch may be there already.
# Giving memory back takes a pass over the space, so an undone write must have added at least this
# many atoms or positions, and this share of those that stay.
_FEWEST_TO_GIVE_BACK, _SHARE_TO_GIVE_BACK = 1 << 14, 1 / 16
_COUNT_RANGE = "a count must stay between 0 and 2**63 - 1; nothing was changed"

_roots: weakref.WeakValueDictionary[int, Store] = weakref.WeakValueDictionary()


def root_stores() -> list[Store]:
    """List the stores of all the spaces that exist, without their frames."""
    found = (reference() for reference in _roots.valuerefs())  # A copy, so threads may add more.
    return [store for store in found if store is not None]


class _OpenFrame(NamedTuple):
    """What a frame loses when it ends, and gets back if the write that ended it is undone."""

    store: Store
    reach: int
    contents: Contents
    derived: Derived


class Store(AtomReader):
    """One space's atoms, behind a small interface over arrays of ids.

    `Store(parent)` makes the store of a frame. Call the methods that write under `writing`.
    """

    def __init__(self, parent: Store | None = None) -> None:
        self._parent = parent
        self._frames: weakref.WeakSet[Store] = weakref.WeakSet()
        self._owns_contents = parent is None
        self._journal: Journal | None = None
        self._fast_path = FastPath()
        self.closed = ""  # Why this frame can no longer be used.
        if parent is None:
            super().__init__(Share(None), Contents())
            self._derived: Derived = Derived(self._table)
            # The fingerprint of each snapshot as this space last read or wrote it, by its path.
            self.known_files: ChainMap[str, bytes] = ChainMap()
            self._settle()
            _roots[id(self)] = self
        else:
            super().__init__(Share(parent._share), parent._contents)
            self._derived = Derived(self._table, parent._derived)
            self.known_files = parent.known_files.new_child()
            parent._frames.add(self)

    @property
    def _store(self) -> Store:
        """Lets `reading` and `writing` treat a store like anything that has one."""
        return self

    def _settle(self) -> None:
        """Refuse a closed frame, and finish whatever an interrupt or a frame left to do."""
        if self.closed:
            raise AtomeseValueError(f"this frame can no longer be used: {self.closed}")
        if self._journal is not None and self._journal.failed:
            self._roll_back(self._journal)
        if len(self._contents.counts) < len(self._table.types):
            self._contents.resize(len(self._table.types), self._table.size)

    def _new_journal(self) -> Journal:
        self._table.open_path.shut()
        self._settle()
        outer = self._journal
        undo = [] if outer is None else outer.undo
        derived = self._derived
        return Journal(
            self._share.reach(),
            self._contents.live.item(),
            derived.writes,
            derived.log.changes[0],
            undo,
            len(undo),
            outer,
        )

    def _may_append(self) -> bool:
        return self._share.is_writer() and not self._frames

    def _begin_change(self) -> Journal:
        """Get ready to change something; every change asks for its journal here."""
        journal = self._journal
        assert journal is not None, "a write outside @writing"
        if not self._owns_contents:
            self._contents = self._contents.fork(self._share.reach())
            self._owns_contents = True
        if not self._may_append():
            self._take_table(journal)
        self._derived.expire()
        return journal

    def _take_table(self, journal: Journal) -> None:
        """Become the writer. That ends this store's frames, unless the write is undone."""
        frames = [
            _OpenFrame(frame, frame._share.reach(), frame._contents, frame._derived)
            for frame in self.open_frames()
        ]
        if frames:
            journal.undo.append(partial(self._reopen, frames))
            self._end_frames("its parent was written to")
        if not journal.outermost().keeps_ids:
            self._share.trim()
        self._share.become_writer()

    def keep_new_ids(self) -> None:
        """Call this before a user's code can see an atom that the write in progress added.

        An undone write otherwise gives its ids to other atoms, to have its memory back or to open
        again the frames that it ended. Called after the first change, it leaves those frames ended.
        """
        if self._journal is not None:
            self._journal.outermost().keeps_ids = True

    def _roll_back(self, journal: Journal) -> None:
        """Undo a failed write. Every step can be repeated, in case this is interrupted too."""
        positions_reached = self._positions.size
        # A step may cut the table, to give a frame its ids back, so its size is noted first.
        journal.size_reached = max(journal.size_reached, self._table.size)
        journal.take_back()
        if self._derived.writes != journal.writes:
            self._contents.hide(journal.first_new, journal.size_reached)
            self._contents.live[0] = journal.live
            self._derived.undo(journal.writes, journal.logged)
            if journal.outer is None and not journal.keeps_ids:
                self._give_back(journal.first_new, positions_reached)
        self._journal = journal.outer

    def _give_back(self, first_new: int, positions_reached: int) -> None:
        """Free the atoms and positions that an undone write added, if they are many."""
        contents = self._contents
        if _is_worth_giving_back(self._share.reach(), first_new):
            self._share.give_up_from(first_new)
            self._fast_path.release()
            contents.resize(len(self._table.types), self._table.size)
        if _is_worth_giving_back(positions_reached, contents.positions.size):
            contents.positions = contents.writable_positions().without_empty_pages()

    def open_frames(self) -> list[Store]:
        """List the frames below this store, each after its parent."""
        found = list(self._frames)
        for frame in found:
            found.extend(frame._frames)
        return found

    def _end_frames(self, reason: str) -> None:
        for frame in reversed(self.open_frames()):
            frame._end(reason if frame._parent is self else "its parent frame has ended")

    def _end(self, reason: str) -> None:
        """End this frame, whose own frames have ended."""
        assert self._parent is not None
        self._fast_path.release()
        self._share.end()
        self.closed = self.closed or reason
        self._parent._frames.discard(self)
        self._contents = Contents(self._positions)  # Those spell the names of its instances.
        self._derived = Derived(self._table)

    def _reopen(self, frames: list[_OpenFrame]) -> None:
        """Put frames back as they were, with their atoms under the same ids."""
        reaches = {frame.store._share: frame.reach for frame in frames}
        keeps_ids = self._journal is not None and self._journal.outermost().keeps_ids
        if self._share.reopen(reaches, may_reuse_ids=not keeps_ids):
            for store, _, contents, derived in frames:
                assert store._parent is not None
                store._contents = contents
                store._derived = derived
                store.closed = ""
                store._parent._frames.add(store)

    def _abandon_call(self) -> None:
        """In a forked child, recover from the call that a thread of the parent was in."""
        self.lock._at_fork_reinit()  # type: ignore[attr-defined]
        self._table.reindex()  # A kernel may have stopped in the middle of an atom.
        for store in (self, *self.open_frames()):
            if store._journal is not None:
                store._journal = store._journal.outermost()
                store._journal.failed = True  # The next call rolls it back.

    def _open_fast_path(self, *, to_writes: bool) -> bool:
        """Open the path if that is safe now, and tell whether it is open as far as was asked."""
        fast = self._fast_path
        if to_writes and self.lock._is_owned():  # type: ignore[attr-defined]
            return False  # The call around this one counts on nobody else writing.
        with self.lock:
            if not fast.permits[READS]:
                if self.closed or self._journal is not None:
                    return False
                self._bind_fast_path()
            if to_writes and fast.permits[READS] and self._may_append():
                self._derived.drain_if_due()
                fast.permits[ROOM] = self._table.room
            return bool(fast.permits[ROOM if to_writes else READS])

    def _bind_fast_path(self) -> None:
        table = self._table
        table.open_path.shut()
        table.open_path = self._fast_path
        self._settle()
        contents = self._contents
        log = self._derived.log
        arrays = *table.arrays_for_single_calls(), contents.alive, contents.counts
        arrays += contents.live, log.ring, log.total
        self._fast_path.open_to_reads(arrays, contents.values, contents.positions.size > 0)

    def find_packed(self, tag: bytes, packed: bytes) -> int | None:
        """Find a term by the fast path, opening it if need be. None means that it declined."""
        atom = self._fast_path.find(tag, packed)
        if atom is None and self._open_fast_path(to_writes=False):
            return self._fast_path.find(tag, packed)
        return atom

    def find_node(self, code: int, name: str) -> int:
        """Return the node of one name, or MISSING. Outside a write, the fast path is tried."""
        if self._journal is None:
            atom = self.find_packed(packing.node_tag(code), encode_text(name))
            if atom is not None:
                return atom
        return super().find_node(code, name)

    def count_of(self, atom: int) -> int:
        """Return an atom's count, or MISSING if it was removed. This takes the lock itself."""
        with self.lock:
            self._settle()
            if not self.holds(atom):
                return MISSING
            if atom < FIRST_COMPUTED:
                return self._contents.counts.item(atom)
            return int(self._positions.counts.item(atom - FIRST_COMPUTED))

    @property
    def structure_version(self) -> tuple[int, int]:
        """Changes whenever an atom is added or removed."""
        return self._derived.removals + self._fast_path.removals, self._contents.live.item()

    def cached(self, key: Hashable, build: Callable[[], T], *, counts: bool = True) -> T:
        """Return `build()`, reused until the next write. Call this under `reading`.

        With `counts=False` it outlives writes that only change counts, values or metadata.
        """
        derived = self._derived
        if not counts:
            return derived.cached(key, self.structure_version, build)
        version = derived.writes, derived.log.changes[0], self._contents.values.allowance
        return derived.cached(key, version, build)

    def following(
        self, key: Hashable, build: Callable[[], T], update: Callable[[T, Ints, Ints], T | None]
    ) -> T:
        """Return `build()` at first, and after writes `update(result, ids, count_changes)`.

        The ids are the atoms that were added, removed, recounted or revalued, oldest change first.
        One may repeat, and its count changes add up to its new count less its old one. A stream's
        node stands for the positions that it gained. No id tells of a change to metadata, or to the
        values of a computed atom. `update` may change the result in place, or return None to have
        it built again. So it is after very many changes or a kept frame. Call this under `reading`.
        """
        return self._derived.following(key, build, update)

    def following_streams(
        self,
        key: Hashable,
        build: Callable[[], T],
        update: Callable[[T, Ints], T | None],
        fork: Callable[[T], T],
    ) -> T:
        """Like `following`, for a result that outlives any number of changes, and a kept frame.

        `update(result, ids)` gets the stored LinkTypeNodes, instances, TokenLinks and
        EvaluationLinks that may have changed, in any order. A stream's node stands for its computed
        atoms. A frame starts from `fork(result)` of its parent, which it is free to change.
        """
        return self._derived.following_streams(key, build, update, fork)

    def expect_atoms(self, total: int) -> None:
        """Make room for about this many atoms in all. Growing by steps is a third slower."""
        if total > self._table.room:
            more = min(total + total // 16, MAX_ATOMS) - self._table.size
            # Room that is never used is not resident, while growing holds two copies.
            self._table.reserve(more, min(4 * more, MAX_WORDS // 2))
            self._settle()

    def add_nodes(self, code: int, names: Sequence[str] | Names) -> Ints:
        """Return the node of each name, adding those that are not there."""
        if are_few(names):
            return ints([self.add_node(code, name) for name in names])
        return self._reveal(self._interned(self._node_ids, code, names))

    def add_links(self, code: int, rows: Ints) -> Ints:
        """Add a link for each row of members, which are in the space. Shapes are not checked."""
        if len(rows) > _CACHED_ROWS and rows.size:
            return self.add_columns(code, list(rows.T))
        there = np.count_nonzero(self.is_alive(rows.ravel("K")))  # On a few, quicker than `all`.
        assert there == rows.size, "a member is not in the space"
        return self._reveal(self._interned(self._link_ids, code, rows))

    def add_columns(self, code: int, columns: Sequence[Ints]) -> Ints:
        """Like `add_links`, for a column of members at each position.

        Fresh pages cost more than the work, so the scratch arrays are small ones that are reused.
        """
        ids = np.empty(len(columns[0]), np.int64)
        for first in range(0, len(ids), _CACHED_ROWS):
            if first % _ROOM_AHEAD == 0:
                ahead = min(len(ids) - first, _ROOM_AHEAD)
                self._table.reserve(ahead, ahead * len(columns))
                self._settle()
            block = slice(first, first + _CACHED_ROWS)
            ids[block] = self.add_links(code, np.array([column[block] for column in columns]).T)
        return ids

    def add_node(self, code: int, name: str) -> int:
        """Return the node of one name, adding it if it is not there."""
        return self._reveal_one(self._interned(self._node_id, code, name))

    def add_link(self, code: int, members: Sequence[int]) -> int:
        """Return the link of these members, adding it if need be. Its shape is not checked."""
        return self._reveal_one(self._interned(self._link_id, code, members))

    def _interned(self, intern: Callable[[int, Any, bool], T], code: int, content: Any) -> T:
        """Intern some atoms. Unless all are in the space, become the table's writer first."""
        if not self._may_append():
            found = intern(code, content, False)
            if self.is_alive(ints(found)).all():
                return found
            self._begin_change()
        return intern(code, content, True)

    def _reveal_one(self, atom: int) -> int:
        if len(self._contents.counts) <= atom < FIRST_COMPUTED:
            self._settle()
        if not self.holds(atom):
            if self._begin_change().first_new <= atom < FIRST_COMPUTED:
                self._contents.alive[atom] = True
                self._contents.live[0] += 1
                self._derived.note_one(atom)
            else:
                self._reveal(ints([atom]))
        return atom

    def _reveal(self, ids: Ints) -> Ints:
        self._settle()
        alive = self.is_alive(ids)
        if np.count_nonzero(alive) < len(ids):
            hidden = ids[~alive]
            stored, computed = _parted(hidden)
            flags = self._writable("alive", stored)
            self._contents.live[0] += _switch_on(flags, stored)
            if len(computed):
                computed = distinct(computed)
                self._switch(computed, True)
                self._contents.live[0] += len(computed)
            self._derived.note(hidden)
        return ids

    def _writable(self, column: str, ids: Ints) -> NDArray[Any]:
        journal = self._begin_change()
        return self._contents.writable(column, ids, journal)

    def _switch(self, computed: Ints, alive: bool) -> None:
        undo = self._begin_change().undo
        self._derived.note(
            row_changes.switch(self._contents.writable_positions(), undo, computed, alive)
        )

    def increment(self, ids: Ints, amounts: int | Ints) -> None:
        """Add to the counts of atoms in the space, once for each time an atom is listed."""
        if not len(ids):
            return
        each = np.full(len(ids), amounts, np.int64)
        stored, computed = _parted(ids)
        share = each[ids < FIRST_COMPUTED] if len(computed) else each
        fits = _add_counts(self._writable("counts", stored), stored, share)
        if fits and len(computed):
            column = self._contents.writable_positions().counts
            at = distinct(computed) - FIRST_COMPUTED
            self._begin_change().undo.append(partial(column.__setitem__, at, column[at]))
            counts = column[at]
            places = at.searchsorted(computed - FIRST_COMPUTED)
            fits = _add_counts(counts, places, each[ids >= FIRST_COMPUTED])
            column[at] = counts
        if not fits:
            raise AtomeseValueError(_COUNT_RANGE)
        self._derived.note(ids, each)

    def increment_one(self, atom: int, amount: int) -> int:
        """Add to the count of one atom in the space, and return the new count."""
        count = self.count_of(atom) + amount
        if not 0 <= count <= MAX_COUNT:
            raise AtomeseValueError(_COUNT_RANGE)
        undo = self._begin_change().undo
        if atom >= FIRST_COMPUTED:
            column = self._contents.writable_positions().counts
            at = atom - FIRST_COMPUTED
            undo.append(partial(column.write, at, at + 1, count - amount))
            column.write(at, at + 1, count)
        else:
            undo.append(partial(self._contents.restore, "counts", atom, count - amount))
            self._contents.counts[atom] = count
        self._derived.note_one(atom, amount)
        return count

    def remove(self, ids: Ints) -> None:
        """Remove atoms of the space that no other link holds, with their counts and values."""
        ids = distinct(ids)
        if not len(ids):
            return
        counted = ids[self.counts(ids) != 0]
        self.increment(counted, -self.counts(counted))
        undo = self._begin_change().undo
        if self._contents.values:
            self._contents.values.clear(undo, ids)
        stored, computed = _parted(ids)
        self._writable("alive", stored)[stored] = False
        self._contents.live[0] -= len(ids)
        self._derived.note(ids)
        self._derived.expire(removal=True)
        if len(computed):
            self._switch(computed, False)
            self._free_positions()

    def remove_if_unheld(self, atom: int, may_be_spelled: Callable[[Store, int], bool]) -> bool:
        """Try to remove one atom by the fast path. Call this unlocked.

        `may_be_spelled` must give one answer for all the atoms of a type.
        """
        unspelled_at = self._derived.log.changes[0]
        if not 0 <= atom < FIRST_COMPUTED or may_be_spelled(self, atom):
            return False
        if not self._open_fast_path(to_writes=True):
            return False
        if self._fast_path.remove(atom, unspelled_at):
            return True
        unheld_at = self._log_length_if_unheld(atom)
        if unheld_at is None or not self._open_fast_path(to_writes=True):
            return False
        return self._fast_path.remove(atom, unspelled_at, unheld_at)

    def _log_length_if_unheld(self, atom: int) -> int | None:
        with self.lock:
            self._table.open_path.permits[ROOM] = 0  # As under `reading`.
            self._settle()
            return None if len(self.incoming_of(atom)) else self._derived.log.changes[0]

    def _free_positions(self) -> None:
        """Give back the memory of removed positions, once that is worth a pass over the rest."""
        positions = self._positions
        if positions.are_worth_freeing():
            undo = self._begin_change().undo
            undo.append(partial(setattr, self._contents, "positions", positions))
            self._contents.positions = positions.without_empty_pages()
            self._derived.forget()  # Or a follower might ask for a token that is gone.

    def _writable_values(self, ids: Ints) -> tuple[ValueTable, Undo]:
        """Get ready to change the values of some atoms in the space."""
        undo = self._begin_change().undo
        self._derived.note(ids if all_stored(ids) else ids[ids < FIRST_COMPUTED])
        return self._contents.values, undo

    def set_values(self, atom: int, values: Mapping[Any, Any]) -> None:
        """Replace all the values of an atom."""
        table, undo = self._writable_values(ints([atom]))
        table.clear(undo, ints([atom]))
        table.update(undo, [atom] * len(values), values, list(values.values()))

    def update_values(self, ids: Ints, keys: Iterable[Any], values: Iterable[Any]) -> None:
        """Give each atom a value under a key, and keep its others. Of two, the later stands."""
        if len(ids):
            table, undo = self._writable_values(ids)
            table.update(undo, ids.tolist(), keys, list(values))

    def set_value(self, atom: int, key: Any, value: Any) -> None:
        """Give one atom a value. This spares the arrays of `update_values`."""
        undo = self._begin_change().undo
        if atom < FIRST_COMPUTED:
            self._derived.note_one(atom)
        self._contents.values.update(undo, [atom], [key], [value])

    def set_column(self, key: Any, ids: Ints, values: Typed | NDArray[Any] | list[Any]) -> None:
        """Give each atom a value under one key. Of two values for one atom, the later stands.

        The values are an array, with a row for each atom if they are vectors, or a list of values
        in the form that `atoms.values.frozen` gives.
        """
        assert len(ids) == len(values), "not one value for each atom"
        if not len(ids):
            return
        if isinstance(values, np.ndarray):
            values = Typed.of_array(values) or values.tolist()
        table, undo = self._writable_values(ids)
        if isinstance(values, Typed):
            table.put(undo, key, ids, values)
        else:
            table.put_objects(undo, key, ids, list(values))

    def set_coded_column(
        self, key: Any, ids: Ints, names: Sequence[str], codes: NDArray[Any]
    ) -> None:
        """Give each atom the str `names[code]` under one key. A code of MISSING sets nothing."""
        given = codes >= 0
        self.set_column(key, ids[given], Typed.of_codes(names, codes[given]))

    def delete_column(self, key: Any, ids: Ints) -> None:
        """Delete the value under one key, from those of the atoms that have one."""
        if len(ids):
            table, undo = self._writable_values(ids)
            table.delete(undo, key, ids)

    def set_metadata(self, key: str, entry: Any) -> None:
        """Record how the space was made, as plain data that msgpack can hold; None deletes."""
        undo = self._begin_change().undo
        undo.append(partial(setattr, self._contents, "metadata", self.metadata))
        metadata = {**self.metadata, key: entry}
        if not entry:
            del metadata[key]
        self._contents.metadata = metadata


def _is_worth_giving_back(reached: int, kept: int) -> bool:
    return reached - kept >= max(_FEWEST_TO_GIVE_BACK, kept * _SHARE_TO_GIVE_BACK)


def _parted(ids: Ints) -> tuple[Ints, Ints]:
    """Return the stored atoms and the computed ones."""
    if all_stored(ids):
        return ints(ids), ids[:0]
    assert ids.min() >= 0, "MISSING cannot be written to"
    return ids[ids < FIRST_COMPUTED], ids[ids >= FIRST_COMPUTED]


@kernel
def _switch_on(flags: Flags, at: Ints) -> int:
    switched = 0
    for i in at:
        switched += not flags[i]
        flags[i] = True
    return switched


@kernel
def _add_counts(counts: Ints, at: Ints, amounts: Ints) -> bool:
    """Add each amount in turn, and stop with False at one that would leave the range."""
    for i in range(len(at)):
        count = counts[at[i]]
        if not -count <= amounts[i] <= MAX_COUNT - count:
            return False
        counts[at[i]] = count + amounts[i]
    return True

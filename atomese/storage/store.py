"""`Store`: the writes, on top of the reads in `reads`. Call these under `writing`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage import row_changes, tick_blocks
from atomese.storage.codes import FIRST_COMPUTED, MAX_ATOMS, MAX_COUNT, MAX_WORDS
from atomese.storage.reads import StoreReads, all_stored, are_few
from atomese.storage.state import reading
from atomese.support.arrays import Flags, Ints, distinct, ints
from atomese.support.kernels import kernel
from atomese.support.utf8 import Names

T = TypeVar("T")

_FEW = 32  # So many atoms are handled more quickly one by one than as an array.
_CACHED_ROWS = 1 << 14
_ROOM_AHEAD = 1 << 20  # No more at a time, since most of a batch may be there already.
_COUNT_RANGE = "a count must stay between 0 and 2**63 - 1; nothing was changed"
_Overwritten = list[tuple[dict[Any, Any], Any, Any]]  # A dict, a key, and its entry or None.


class Store(StoreReads):
    """One space's atoms, behind a small interface over arrays of ids."""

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
        if len(self._count_column) <= atom < FIRST_COMPUTED:
            self._settle()
        if not self.holds(atom):
            if self._begin_change().first_new <= atom < FIRST_COMPUTED:
                self._alive[atom] = True
                self._live[0] += 1
                self._log.note_one(atom)
            else:
                self._reveal(ints([atom]))
        return atom

    def _reveal(self, ids: Ints) -> Ints:
        self._settle()
        if np.count_nonzero(alive := self.is_alive(ids)) < len(ids):
            stored, computed = _parted(hidden := ids[~alive])
            self._live[0] += _switch_on(self._writable("_alive", stored), stored)
            if len(computed):
                self._switch(computed := distinct(computed), True)
                self._live[0] += len(computed)
            self._log.note(hidden)
        return ids

    def _writable(self, column: str, ids: Ints) -> NDArray[Any]:
        """Note in the journal what a column holds for these stored atoms, and return it."""
        journal = self._begin_change()
        values: NDArray[Any] = getattr(self, column)
        assert not len(ids) or ids.item(ids.argmax()) < len(values), "no such atom"
        older = ids[ids < journal.first_new]
        journal.undo.append(partial(_restore, self, column, older, values[older]))
        return values

    def _switch(self, computed: Ints, alive: bool) -> None:
        undo = self._begin_change().undo
        self._log.note(row_changes.switch(self._writable_positions(), undo, computed, alive))

    def increment(self, ids: Ints, amounts: int | Ints) -> None:
        """Add to the counts of atoms in the space, once for each time an atom is listed."""
        if not len(ids):
            return
        each = np.full(len(ids), amounts, np.int64)
        stored, computed = _parted(ids)
        share = each[ids < FIRST_COMPUTED] if len(computed) else each
        fits = _add_counts(self._writable("_count_column", stored), stored, share)
        if fits and len(computed):
            column, at = self._writable_positions().counts, distinct(computed) - FIRST_COMPUTED
            self._begin_change().undo.append(partial(column.__setitem__, at, column[at]))
            counts, places = column[at], at.searchsorted(computed - FIRST_COMPUTED)
            fits = _add_counts(counts, places, each[ids >= FIRST_COMPUTED])
            column[at] = counts
        if not fits:
            raise AtomeseValueError(_COUNT_RANGE)
        self._log.note(ids, each)

    def increment_one(self, atom: int, amount: int) -> int:
        """Add to the count of one atom in the space, and return the new count."""
        count = self.count_of(atom) + amount
        if not 0 <= count <= MAX_COUNT:
            raise AtomeseValueError(_COUNT_RANGE)
        undo = self._begin_change().undo
        if atom >= FIRST_COMPUTED:
            column, at = self._writable_positions().counts, atom - FIRST_COMPUTED
            undo.append(partial(column.write, at, at + 1, count - amount))
            column.write(at, at + 1, count)
        else:
            undo.append(partial(_restore, self, "_count_column", atom, count - amount))
            self._count_column[atom] = count
        self._log.note_one(atom, amount)
        return count

    def holders(self, ids: Ints, deep: bool = True) -> Ints:
        """Return the other atoms that hold any of these, directly or at any depth."""
        if len(ids) <= _FEW and (few := self._few_holders(ids.tolist(), deep)) is not None:
            return few
        found, frontier = [ids[:0]], distinct(ids)
        seen, dense = np.zeros(self.dense_size, np.bool_), self.dense
        while len(frontier):
            seen[dense(frontier)] = True
            if len(frontier) == 1:
                links = self.incoming_of(frontier.item())
            else:
                links = distinct(self.incoming(frontier)[1])
            frontier = links[~seen[dense(links)]]
            found.append(frontier)
            if not deep:
                break
        return np.concatenate(found)

    def _few_holders(self, atoms: list[int], deep: bool) -> Ints | None:
        """Like `holders`, with no scratch array of the space's size; None if there are many."""
        given, found = set(atoms), set[int]()
        while atoms:
            links = self.incoming_of(atoms.pop())
            if len(found) + len(links) > _FEW:
                return None
            new = set(links.tolist()) - given - found
            found |= new
            if deep:
                atoms += new
        return ints(sorted(found))

    def are_held(self, ids: Ints) -> Flags:
        """Tell which stored atoms a link or a stream holds, in one pass and with no index."""
        held = np.zeros(self.dense_size, np.bool_)
        for first in range(0, self._table.size, 1 << 21):
            atoms = np.arange(first, min(first + (1 << 21), self._table.size))
            held[self.dense(self.members(atoms[self.is_alive(atoms)])[0])] = True
        held[self._positions.held_tokens()] = True
        return held[ids]

    def remove(self, ids: Ints) -> None:
        """Remove atoms of the space that no other link holds, with their counts and values."""
        ids = distinct(ids)
        if not len(ids):
            return
        counted = ids[self.counts(ids) != 0]
        self.increment(counted, -self.counts(counted))
        few_values = len(self._values) < len(ids)
        valued = self.valued_ids()[np.isin(self.valued_ids(), ids)] if few_values else ids
        for atom in filter(self.values_of, valued.tolist()):
            self.set_values(atom, {})
        if self._values:
            tick_blocks.erase(self, ids)
        stored, computed = _parted(ids)
        self._writable("_alive", stored)[stored] = False
        self._live[0] -= len(ids)
        self._log.note(ids)
        self._expire(removal=True)
        if len(computed):
            self._switch(computed, False)
            self._free_positions()

    def remove_if_unheld(self, atom: int) -> bool:
        """Try to remove one atom by the fast path. Call this without the lock."""
        if not (0 <= atom < FIRST_COMPUTED and self._open_fast_path(to_writes=True)):
            return False
        if self._fast_path.remove(atom):
            return True
        unheld_at = self._log_length_if_unheld(atom)
        if unheld_at is None or not self._open_fast_path(to_writes=True):
            return False
        return self._fast_path.remove(atom, unheld_at)

    @reading
    def _log_length_if_unheld(self, atom: int) -> int | None:
        return None if len(self.incoming_of(atom)) else self._log.changes[0]

    def _free_positions(self) -> None:
        """Give back the memory of removed positions, once that is worth a pass over the rest."""
        if (positions := self._positions).are_worth_freeing():
            self._begin_change().undo.append(partial(setattr, self, "_positions", positions))
            self._positions = positions.without_empty_pages()
            self._log.forget()  # Or a follower might ask for a token that is gone.

    def set_values(self, atom: int, values: dict[Any, Any]) -> None:
        """Replace all the values of an atom in the space. The store takes the dict over."""
        journal = self._begin_change()
        journal.undo.append(partial(_put_back, [(self._values, atom, self._values.get(atom))]))
        _put(self._values, atom, values)
        self._log.note_one(atom)

    def update_values(self, ids: Ints, keys: Iterable[Any], values: Iterable[Any]) -> None:
        """Give each atom a value under a key, and keep its others. Of two, the later stands."""
        if not len(ids):
            return
        overwritten, table = self._overwritten(), self._table
        for atom, key, value in zip(ids.tolist(), keys, values, strict=True):
            if not table.bare_key and type(key) is str:
                table.bare_key = key
            if key and key == table.bare_key and type(held := self._values.get(atom)) is not dict:
                overwritten.append((self._values, atom, held))
                self._values[atom] = value
            else:
                self._own_values(atom, key, overwritten)[key] = value
        self._log.note(ids)

    def set_column(self, key: Any, ids: Ints, values: NDArray[Any] | Sequence[Any]) -> None:
        """Give each atom a value under one key. Of two values for one atom, the later stands.

        The values are an array, with a row for each atom if they are vectors, or a list of values
        in the form that `atoms.values.frozen` gives.
        """
        if isinstance(values, np.ndarray):
            values = list(map(tuple, values.tolist())) if values.ndim > 1 else values.tolist()
        self.update_values(ids, [key] * len(ids), values)

    def set_coded_column(
        self, key: Any, ids: Ints, names: Sequence[str], codes: NDArray[Any]
    ) -> None:
        """Give each atom the str `names[code]` under one key. A code of MISSING sets nothing."""
        given = codes >= 0
        self.set_column(key, ids[given], [names[code] for code in codes[given].tolist()])

    def coded_column(self, key: Any, ids: Ints) -> tuple[list[str], NDArray[np.int32]]:
        """Return distinct names, and which of them each atom has under a key.

        The code is MISSING where an atom has no str there. Some names may be unused.
        """
        numbers: dict[str, int] = {}
        codes = np.full(len(ids), -1, np.int32)
        for place, atom in enumerate(ids.tolist()):
            value = self.values_of(atom).get(key)
            if type(value) is str:
                codes[place] = numbers.setdefault(value, len(numbers))
        return list(numbers), codes

    def delete_value(self, atom: int, key: Any) -> None:
        """Delete one value that an atom has."""
        if len(self.values_of(atom)) == 1:
            self.set_values(atom, {})
        else:
            overwritten = self._overwritten()
            del self._own_values(atom, key, overwritten)[key]
            self._log.note_one(atom)

    def _overwritten(self) -> _Overwritten:
        """Start a list of the dict entries that the journal must put back."""
        overwritten: _Overwritten = []
        self._begin_change().undo.append(partial(_put_back, overwritten))
        return overwritten

    def _own_values(self, atom: int, key: Any, overwritten: _Overwritten) -> dict[Any, Any]:
        """Return an atom's values, which no parent shares, ready for a change under one key."""
        entries = self._values.get(atom)
        is_shared = self._parent is not None and entries is self._parent._values.get(atom)
        if type(entries) is not dict or is_shared:
            overwritten.append((self._values, atom, entries))
            entries = self._values[atom] = dict(self.values_of(atom))
        else:
            overwritten.append((entries, key, entries.get(key)))
        return entries

    def set_metadata(self, key: str, entry: Any) -> None:
        """Record how the space was made, as plain data that msgpack can hold; None deletes."""
        self._begin_change().undo.append(partial(setattr, self, "metadata", self.metadata))
        metadata = dict(self.metadata)
        _put(metadata, key, entry)
        self.metadata = metadata


def _parted(ids: Ints) -> tuple[Ints, Ints]:
    """Return the stored atoms and the computed ones."""
    if all_stored(ids):
        return ints(ids), ids[:0]
    assert ids.min() >= 0, "MISSING cannot be written to"
    return ids[ids < FIRST_COMPUTED], ids[ids >= FIRST_COMPUTED]


def _restore(owner: object, column: str, at: int | Ints, before: Any) -> None:
    getattr(owner, column)[at] = before  # By name, since the column may have grown since.


def _put(mapping: dict[Any, Any], key: Any, entry: Any) -> None:
    if entry:
        mapping[key] = entry
    else:
        mapping.pop(key, None)


def _put_back(overwritten: _Overwritten) -> None:
    for mapping, key, entry in reversed(overwritten):
        if entry is None:
            mapping.pop(key, None)
        else:
            mapping[key] = entry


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

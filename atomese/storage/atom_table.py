"""The structure of every stored atom: shared by a space and its frames."""

import secrets
import threading
from collections.abc import Callable, Hashable
from types import MethodType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage import hashing
from atomese.storage.codes import MAX_ATOMS, MAX_WORDS, SEED, SIZE, SURVEYED
from atomese.storage.fast_path import FastPath, members_if_plain, name_if_node
from atomese.storage.packing import MAX_BYTES
from atomese.storage.structure import Structure
from atomese.support.arrays import Ints, grown, ints, offsets_of, ranges
from atomese.support.kernels import kernel
from atomese.support.utf8 import Names, decode_padded

_BLOCK = 1 << 20  # Room is made a block at a time, since most of a batch may be there already.
_MAX_LOAD = 0.75
# After a cut, columns shrink if they are this many times too long, and longer than a small table's.
_SPARSE = 4
_SMALL = 1 << 16


class AtomTable(Structure):
    """Gives each distinct type and content an id. It does not know what is removed."""

    def __init__(self) -> None:
        super().__init__(
            np.zeros(64, np.uint16), np.zeros(65, np.uint32), np.zeros(1024, np.uint32)
        )
        self.header = np.zeros(4, np.int64)
        self.header[SEED] = secrets.randbits(62)
        self.slots: NDArray[np.uint32] = np.zeros(128, np.uint32)
        self.room = 64  # How many atoms fit before anything must grow.
        self.lock = threading.RLock()
        self.derived: dict[Hashable, Any] = {}  # Indexes of structure, caught up when read.
        self.open_path = FastPath()  # The only one that may be open.
        self._ever_held = np.zeros(0, np.bool_)  # Filled in by `single_calls`, as far as SURVEYED.
        self.lasting = MAX_ATOMS  # The next cut is not expected to go below this.
        self._codes: tuple[int, frozenset[int]] = 0, frozenset()  # See `codes`.

    def _set_columns(self, types: NDArray[Any], offsets: NDArray[Any], words: NDArray[Any]) -> None:
        columns = types, offsets, words
        # These two read one atom at the cost of a kernel call, or decline with None. They are
        # bound here, so that their callers need not know the columns.
        name: Callable[[int], str | None] = MethodType(name_if_node.shortest_way(), columns)
        members: Callable[[int], Any] = MethodType(members_if_plain.shortest_way(), columns)
        super()._set_columns(types, offsets, words)
        self.name_if_node = name
        self.members_if_plain = members

    @property
    def size(self) -> int:
        return self.header.item(SIZE)

    @property
    def arrays(self) -> tuple[Ints, NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]:
        return self.header, self.types, self.offsets, self.words, self.slots

    def arrays_for_single_calls(self) -> tuple[NDArray[Any], ...]:
        """Return the table's part of `Columns`, with room in which to spell out a packed term."""
        self.reserve(0, MAX_BYTES)
        if len(self._ever_held) != len(self.types):
            self.header[SURVEYED] = 0
            self._ever_held = np.zeros(len(self.types), np.bool_)
        return *self.arrays, self._ever_held

    def reserve(self, atoms: int, words: int) -> None:
        """Make room for more. Each step leaves a whole table, wherever Ctrl-C falls."""
        size = self.size
        used = self.offsets.item(size)
        if size + atoms > MAX_ATOMS or used + words >= MAX_WORDS:
            raise AtomeseValueError(
                f"a space holds at most {MAX_ATOMS:,} atoms and 16 GiB of names and members"
            )
        if used + words >= len(self.words):
            self.open_path.release()
            longer = grown(self.words, used + words + 1, used)[:MAX_WORDS]
            self._set_columns(self.types, self.offsets, longer)
        if size + atoms > self.room:
            self.open_path.release()
            types = grown(self.types, size + atoms, size)
            self._set_columns(types, grown(self.offsets, len(types) + 1, size + 1), self.words)
            if size + atoms > _MAX_LOAD * len(self.slots):
                self._reindex(int(max(1.5 * (size + atoms), 2.4 * size)))
            self.room = min(len(self.types), int(_MAX_LOAD * len(self.slots)), MAX_ATOMS)

    def copy_from(self, first: int) -> Structure:
        """Copy the atoms from one id on."""
        offsets = self.offsets[first : self.size + 1]
        words = self.words[offsets[0] : offsets[-1]]
        return Structure(self.types[first : self.size].copy(), offsets - offsets[0], words.copy())

    def cut_back(self, size: int) -> None:
        """Forget the atoms from one id on, and give their memory back if it is most of it."""
        if size >= self.size:
            return
        self.open_path.shut()
        for index in self.derived.values():
            index.cut_back(size)
        hashing.cut_back(*self.arrays, size)
        self._codes = min(self._codes[0], size), self._codes[1]
        used = self.offsets.item(size)
        if len(self.types) + len(self.words) > _SPARSE * (size + used) + _SMALL:
            self.shrink()

    def shrink(self) -> None:
        """Give back all spare room."""
        size = self.size
        used = self.offsets.item(size)
        self.open_path.release()
        self.room = size  # So the next atom makes `reserve` look at the new columns.
        self._reindex(2 * size + 128)
        columns = self.types[:size], self.offsets[: size + 1], self.words[: used + 1]
        self._set_columns(*map(np.copy, columns))
        self._ever_held = np.zeros(0, np.bool_)

    def codes(self) -> frozenset[int]:
        """Return the type codes of all the atoms, and maybe of some that were cut off."""
        seen, codes = self._codes
        size = self.size
        if seen < size:
            codes = codes.union(np.unique(self.types[seen:size]).tolist())
            self._codes = size, codes
        return codes

    def reindex(self) -> None:
        self.open_path.release()
        self._reindex(len(self.slots))

    def _reindex(self, slot_count: int) -> None:
        """Intern every atom again, onto itself, under a new index."""
        header = self.header.copy()
        slots = np.zeros(min(slot_count, MAX_WORDS), np.uint32)
        header[SIZE] = 0
        for first in range(0, self.size, _BLOCK):
            last = min(first + _BLOCK, self.size)
            bounds = ints(self.offsets[first : last + 1])
            ids = np.empty(last - first, np.int64)
            codes = self.types[first:last]
            hashing.intern_many(header, *self.columns, slots, codes, self.words, bounds, True, ids)
        self.slots = slots

    def intern(
        self, codes: int | NDArray[np.uint16], words: NDArray[np.uint32], bounds: Ints, add: bool
    ) -> Ints:
        """Return the id of each run of `words`; without `add`, MISSING for one never seen."""
        ids = np.empty(len(bounds) - 1, np.int64)
        types = np.full(len(ids), codes, np.uint16)
        for first in range(0, len(ids), _BLOCK):
            last = min(first + _BLOCK, len(ids))
            if add:
                self.open_path.shut()
                self.reserve(last - first, int(bounds[last] - bounds[first]))
            block = bounds[first : last + 1]
            hashing.intern_many(*self.arrays, types[first:last], words, block, add, ids[first:last])
        return ids

    def intern_names(self, code: int, names: Names, add: bool) -> Ints:
        text = names.text
        starts = ints(names.starts)
        stops = ints(names.stops)
        size = _words_needed(starts, stops, len(text)) if len(starts) == len(stops) else -1
        if size < 0:
            raise AtomeseValueError("a name lies outside its text")
        words = np.empty(size, np.uint32)
        bounds = np.zeros(len(starts) + 1, np.int64)
        hashing.pack_many(text, starts, stops, words, bounds)
        return self.intern(code, words, bounds, add)

    def intern_rows(self, code: int, rows: Ints, add: bool) -> Ints:
        words = rows.astype(np.uint32, order="C").reshape(-1)
        return self.intern(code, words, np.arange(len(rows) + 1) * rows.shape[1], add)

    def intern_one(self, code: int, payload: bytes, add: bool) -> int:
        size = self.header.item(SIZE)
        words = (len(payload) >> 2) + 1
        if size >= self.room or self.offsets.item(size) + words >= len(self.words):
            self.reserve(add, words)
        scratch = np.empty(words, np.uint32)
        return hashing.intern_one(*self.arrays, code, payload, scratch, add)

    def lengths(self, ids: Ints) -> Ints:
        return ints(self.offsets[ids + 1] - self.offsets[ids])

    def contents(self, ids: Ints) -> tuple[NDArray[np.uint32], Ints]:
        """Return the atoms' words end to end, and the bounds of each atom's."""
        lengths = self.lengths(ids)
        return self.words[ranges(self.offsets[ids], lengths)], offsets_of(lengths)

    def member_rows(self, ids: Ints, code: int, arity: int) -> tuple[Ints, Ints]:
        ids, at = ints(ids), np.empty(len(ids), np.int64)
        at = at[: _links_like(self.size, self.types, self.offsets, ids, code, arity, at)]
        rows = np.empty((arity, len(at)), np.int64)
        _copy_members(self.offsets, self.words, ids, at, rows)
        return at, rows

    def names(self, ids: Ints) -> list[str]:
        words, bounds = self.contents(ids)
        return decode_padded(words.tobytes(), 4 * bounds)

    def of_type(self, code: int, start: int, stop: int) -> Ints:
        """Return the ids in a range that have this exact type, removed or not."""
        return ints((self.types[start:stop] == code).nonzero()[0] + start)


@kernel
def _links_like(
    size: int, types: Any, offsets: Any, ids: Ints, code: int, arity: int, at: Ints
) -> int:
    """Fill `at` with the indexes of the ids that have this type and arity, and say how many."""
    found = 0
    for i in range(len(ids)):
        link = ids[i]
        if link < size and types[link] == code and offsets[link + 1] - offsets[link] == arity:
            at[found] = i
            found += 1
    return found


@kernel
def _copy_members(offsets: Any, words: Any, ids: Ints, at: Ints, rows: Ints) -> None:
    """Give `rows` a column for each link of `ids[at]`, all of which have `len(rows)` members."""
    for i in range(len(at)):
        for position in range(len(rows)):
            rows[position, i] = words[offsets[ids[at[i]]] + position]


@kernel
def _words_needed(starts: Ints, stops: Ints, text_length: int) -> int:
    """Count the 32-bit words that these slices of a text fill; -1 if one lies outside the text."""
    words = 0
    for i in range(len(starts)):
        if not 0 <= starts[i] <= stops[i] <= text_length:
            return -1
        words += (stops[i] - starts[i] + 3) >> 2
    return words

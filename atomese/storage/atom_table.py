"""The structure of every stored atom: append-only, and shared by a space and its frames."""

import secrets
import threading
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage.codes import MAX_ATOMS, MAX_WORDS
from atomese.support.arrays import Ints, grown, ints, offsets_of, ranges
from atomese.support.kernels import kernel
from atomese.support.utf8 import Names, decode_padded

_BLOCK = 1 << 20  # Room is made a block at a time, since most of a batch may be there already.
_MAX_LOAD = 0.75


class AtomTable:
    """Gives each distinct type and content an id, for good. It does not know what is removed."""

    def __init__(self) -> None:
        from atomese.storage import hashing

        self.kernels = hashing
        self.header = np.zeros(3, np.int64)
        self.header[hashing.SEED] = secrets.randbits(62)
        self.types: NDArray[np.uint16] = np.zeros(64, np.uint16)
        self.offsets: NDArray[np.uint32] = np.zeros(65, np.uint32)
        self.words: NDArray[np.uint32] = np.zeros(256, np.uint32)
        self.slots: NDArray[np.uint32] = np.zeros(128, np.uint32)
        self.room = 64  # How many atoms fit before anything must grow.
        self.lock = threading.RLock()
        self.fast_room = memoryview(np.zeros(1, np.int64).data)  # 0 shuts the open `FastPath`.
        self.derived: dict[Hashable, Any] = {}  # Indexes of structure, caught up when read.

    @property
    def size(self) -> int:
        return self.header.item(0)

    @property
    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self.header, self.types, self.offsets, self.words, self.slots

    def reserve(self, atoms: int, words: int) -> None:
        """Make room for more. Each step leaves a whole table, wherever Ctrl-C falls."""
        size = self.size
        used = self.offsets.item(size)
        if size + atoms > MAX_ATOMS or used + words >= MAX_WORDS:
            raise AtomeseValueError(
                f"a space holds at most {MAX_ATOMS:,} atoms and 16 GiB of names and members"
            )
        if used + words >= len(self.words):
            self.words = grown(self.words, used + words + 1, used)[:MAX_WORDS]
        if size + atoms > self.room:
            self.types = grown(self.types, size + atoms, size)
            self.offsets = grown(self.offsets, len(self.types) + 1, size + 1)
            if size + atoms > _MAX_LOAD * len(self.slots):
                self._reindex(int(max(1.5 * (size + atoms), 2.4 * size)))
            self.room = min(len(self.types), int(_MAX_LOAD * len(self.slots)), MAX_ATOMS)

    def _reindex(self, slot_count: int) -> None:
        """Intern every atom again, onto itself, under a new index."""
        header, slots = self.header.copy(), np.zeros(min(slot_count, MAX_WORDS), np.uint32)
        header[self.kernels.SIZE] = 0
        for first in range(0, self.size, _BLOCK):
            last = min(first + _BLOCK, self.size)
            self.kernels.intern_many(
                header, self.types, self.offsets, self.words, slots,
                self.types[first:last], self.words, ints(self.offsets[first : last + 1]),
                True, np.empty(last - first, np.int64),
            )  # fmt: skip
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
                self.reserve(last - first, int(bounds[last] - bounds[first]))
            self.kernels.intern_many(
                *self.arrays, types[first:last], words, bounds[first : last + 1], add,
                ids[first:last],
            )  # fmt: skip
        return ids

    def intern_names(self, code: int, names: Names, add: bool) -> Ints:
        text, starts, stops = names.text, ints(names.starts), ints(names.stops)
        lengths = stops - starts
        if len(starts) and (min(starts.min(), lengths.min()) < 0 or stops.max() > len(text)):
            raise AtomeseValueError("a name lies outside its text")
        words = np.empty(int(((lengths + 3) >> 2).sum()), np.uint32)
        bounds = np.zeros(len(starts) + 1, np.int64)
        self.kernels.pack_many(text, starts, stops, words, bounds)
        return self.intern(code, words, bounds, add)

    def intern_rows(self, code: int, rows: Ints, add: bool) -> Ints:
        bounds = np.arange(len(rows) + 1) * rows.shape[1]
        return self.intern(code, rows.astype(np.uint32, order="C").reshape(-1), bounds, add)

    def intern_one(self, code: int, payload: bytes, add: bool) -> int:
        size, words = self.header.item(0), (len(payload) >> 2) + 1
        if size >= self.room or self.offsets.item(size) + words >= len(self.words):
            self.reserve(add, words)
        atom: int = self.kernels.intern_one()(
            self.header, self.types, self.offsets, self.words, self.slots, code, payload, add
        )
        return atom

    def payload(self, atom: int) -> NDArray[np.uint32]:
        start, stop = self.offsets.item(atom), self.offsets.item(atom + 1)
        return self.words[start:stop]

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

"""The hash-consing kernels. Importing this loads numba, so it waits for the first space.

An atom is a type code and a run of 32-bit words: member ids for a link, or a node's UTF-8 padded
with 0xFF, a byte that UTF-8 never uses. A slot holds an id plus one, under spare bits of its hash
that spare most probes a look at the atom. Identity rests on content, never on the hash.
"""

from functools import cache
from typing import Any

import numpy as np
from numba import types as numba_types
from numba.experimental import structref

from atomese.storage.change_log import ATOM, COUNT_CHANGE
from atomese.storage.codes import LINK, MAX_COUNT, MISSING
from atomese.support.arrays import GOLDEN_MULTIPLIER, LOW_31, LOW_32
from atomese.support.kernels import jit
from atomese.support.utf8 import PADDING

SIZE, SEED, SINK = range(3)  # The fields of a table's header.
_BATCH = 128
_FINAL_MULTIPLIER = 0xBF58476D1CE4E5B9 - 2**64  # From the finaliser of SplitMix64, as an int64.


def _helper(function: Any) -> Any:
    # Helpers allocate nothing, and counting references to their arrays took 60% of a probe.
    return jit(function, forceinline=True, _nrt=False)


def _bulk(function: Any) -> Any:
    return jit(function, nogil=True)


@_helper
def _hash(seed: int, code: int, source: Any, start: int, stop: int) -> int:
    mixed = seed + code
    for i in range(start, stop):
        mixed = (mixed ^ source[i]) * GOLDEN_MULTIPLIER
        mixed ^= (mixed >> 32) & LOW_32
    return mixed * _FINAL_MULTIPLIER


@_helper
def _home(mixed: int, slot_count: int) -> int:
    return (((mixed >> 33) & LOW_31) * slot_count) >> 31


@_helper
def _id_mask(slot_count: int) -> int:
    mask = slot_count
    for shift in (1, 2, 4, 8, 16):
        mask |= mask >> shift
    return mask & LOW_32


@_helper
def _intern(
    header: Any, types: Any, offsets: Any, words: Any, slots: Any,
    code: int, source: Any, start: int, stop: int, mixed: int, add: bool,
) -> int:  # fmt: skip
    """Return the id of `source[start:stop]`, appending it if `add`. The caller has made room."""
    mask, length = _id_mask(len(slots)), stop - start
    tag, slot = mixed & LOW_32 & ~mask, _home(mixed, len(slots))
    found = MISSING
    while found == MISSING and slots[slot]:
        if slots[slot] & ~mask == tag:
            atom = (slots[slot] & mask) - 1
            first = np.int64(offsets[atom])
            if types[atom] == code and offsets[atom + 1] - first == length:
                same = 0
                while same < length and words[first + same] == source[start + same]:
                    same += 1
                if same == length:
                    found = atom
        slot = slot + 1 if slot + 1 < len(slots) else 0
    if found == MISSING and add:
        found = header[SIZE]
        first = np.int64(offsets[found])
        for i in range(length):
            words[first + i] = source[start + i]
        types[found], offsets[found + 1] = code, first + length
        slots[slot] = tag | (found + 1)
        header[SIZE] = found + 1
    return found


@_helper
def _pack(text: Any, start: int, stop: int, words: Any, at: int) -> int:
    """Copy bytes into `words` from `at`, padded, and return where they end."""
    for first in range(start, stop, 4):
        word = np.int64(0)
        for i in range(4):
            word |= np.int64(text[first + i] if first + i < stop else PADDING) << (8 * i)
        words[at] = word
        at += 1
    return at


@_bulk
def pack_many(text: Any, starts: Any, stops: Any, words: Any, bounds: Any) -> None:
    for i in range(len(starts)):
        bounds[i + 1] = _pack(text, starts[i], stops[i], words, bounds[i])


@_bulk
def intern_many(
    header: Any, types: Any, offsets: Any, words: Any, slots: Any,
    codes: Any, source: Any, bounds: Any, add: bool, ids: Any,
) -> None:  # fmt: skip
    """Intern each run of `source`. Touching a batch's slots first overlaps their cache misses."""
    hashes = np.empty(_BATCH, np.int64)
    for first in range(0, len(ids), _BATCH):
        last = min(first + _BATCH, len(ids))
        for i in range(first, last):
            hashes[i - first] = _hash(header[SEED], codes[i], source, bounds[i], bounds[i + 1])
        touched = 0
        for i in range(last - first):
            touched += slots[_home(hashes[i], len(slots))]
        header[SINK] = touched
        for i in range(first, last):
            ids[i] = _intern(
                header, types, offsets, words, slots,
                codes[i], source, bounds[i], bounds[i + 1], hashes[i - first], add,
            )  # fmt: skip


@_helper
def _intern_free(
    header: Any, types: Any, offsets: Any, words: Any, slots: Any, code: int, stop: int, add: bool
) -> int:
    """Intern what was written into the free words up to `stop`, where it stays if it is new."""
    start = np.int64(offsets[header[SIZE]])
    mixed = _hash(header[SEED], code, words, start, stop)
    atom: int = _intern(header, types, offsets, words, slots, code, words, start, stop, mixed, add)
    return atom


@_helper
def _intern_one(
    header: Any, types: Any, offsets: Any, words: Any, slots: Any,
    code: int, payload: bytes, add: bool,
) -> int:  # fmt: skip
    stop = _pack(payload, 0, len(payload), words, np.int64(offsets[header[SIZE]]))
    atom: int = _intern_free(header, types, offsets, words, slots, code, stop, add)
    return atom


@structref.register
class _ColumnsType(numba_types.StructRef):  # type: ignore[misc]
    pass


class Columns(structref.StructRefProxy):  # type: ignore[misc]
    """A store's arrays as one argument, which halves the cost of calling a kernel."""


_FIELDS = ["room", "header", "types", "offsets", "words", "slots", "alive", "counts", "live"]
_FIELDS += ["ring", "total"]
structref.define_proxy(Columns, _ColumnsType, _FIELDS)


@jit
def bundle(
    room: Any, header: Any, types: Any, offsets: Any, words: Any, slots: Any,
    alive: Any, counts: Any, live: Any, ring: Any, total: Any,
) -> Any:  # fmt: skip
    return Columns(room, header, types, offsets, words, slots, alive, counts, live, ring, total)


@_helper
def _note(ring: Any, total: Any, atom: int, count_change: int) -> None:
    row = total[0] & (len(ring) - 1)
    ring[row, ATOM], ring[row, COUNT_CHANGE] = atom, count_change
    total[0] += 1


@_helper
def _free_words(room: Any, header: Any, offsets: Any, words: Any, length: int) -> int:
    """Return where a new atom's words go, or MISSING if the fast path is shut or they may not fit.

    `room[0]` is how many atoms fit; it is 0 while the path is shut. The GIL is held throughout.
    """
    size = header[SIZE]
    fits = size < room[0] and offsets[size] + length < len(words)
    start: int = offsets[size] + 0 if fits else MISSING
    return start


@_helper
def _stage_bytes(room: Any, header: Any, offsets: Any, words: Any, payload: Any) -> int:
    start = _free_words(room, header, offsets, words, len(payload))
    stop: int = MISSING if start == MISSING else _pack(payload, 0, len(payload), words, start)
    return stop


@_helper
def _stage_ids(room: Any, header: Any, offsets: Any, words: Any, a: int, b: int, c: int) -> int:
    start: int = _free_words(room, header, offsets, words, 3)
    if start == MISSING:
        return MISSING
    words[start], words[start + 1], words[start + 2] = a, b, c
    return start + 2 + (c != MISSING)


@_helper
def _add_staged(
    header: Any, types: Any, offsets: Any, words: Any, slots: Any, alive: Any, live: Any,
    ring: Any, total: Any, code: int, stop: int,
) -> int:  # fmt: skip
    """Add and reveal the atom in the free words, or return MISSING where that needs the lock."""
    if stop == MISSING:
        return MISSING
    size = header[SIZE]
    for i in range(offsets[size] if code & LINK else stop, stop):
        if words[i] >= size or not alive[words[i]]:
            return MISSING
    atom: int = _intern_free(header, types, offsets, words, slots, code, stop, True)
    if not alive[atom]:
        alive[atom] = True
        live[0] += 1
        _note(ring, total, atom, 0)
    return atom


# These only unpack the bundle. With no branch in them, numba drops its reference counting.
@jit
def _add_one(s: Any, code: int, payload: bytes) -> Any:
    stop = _stage_bytes(s.room, s.header, s.offsets, s.words, payload)
    return _add_staged(
        s.header, s.types, s.offsets, s.words, s.slots, s.alive, s.live, s.ring, s.total, code, stop
    )


@jit
def _add_short_link(s: Any, code: int, a: int, b: int, c: int) -> Any:
    """`c` is MISSING for a link of two. Packing the ids in Python would add a quarter to a call."""
    stop = _stage_ids(s.room, s.header, s.offsets, s.words, a, b, c)
    return _add_staged(
        s.header, s.types, s.offsets, s.words, s.slots, s.alive, s.live, s.ring, s.total, code, stop
    )


@_helper
def _add_to_count(
    room: Any, alive: Any, counts: Any, ring: Any, total: Any, atom: int, amount: int
) -> int:
    """Return the new count, or MISSING where that needs the lock or an error."""
    if not (0 <= atom < room[0] and alive[atom] and 0 <= amount <= MAX_COUNT - counts[atom]):
        return MISSING
    counts[atom] += amount
    _note(ring, total, atom, amount)
    count: int = counts[atom]
    return count


@jit
def _increment_one(s: Any, atom: int, amount: int) -> Any:
    return _add_to_count(s.room, s.alive, s.counts, s.ring, s.total, atom, amount)


_BYTES = numba_types.Bytes(numba_types.uint8, 1, "C", readonly=True)
_INT = numba_types.int64


# A compiled entry point skips numba's dispatch, which costs three times the rest of a call. It
# also skips the check of argument types, so only storage calls these, with its own arrays.
@cache
def intern_one() -> Any:
    header, types, words = _INT[::1], numba_types.uint16[::1], numba_types.uint32[::1]
    signature = header, types, words, words, words, _INT, _BYTES, numba_types.boolean
    return _intern_one.compile(signature)


@cache
def fast_calls(columns_type: Any) -> tuple[Any, Any, Any]:
    return (
        _add_one.compile((columns_type, _INT, _BYTES)),
        _add_short_link.compile((columns_type, _INT, _INT, _INT, _INT)),
        _increment_one.compile((columns_type, _INT, _INT)),
    )

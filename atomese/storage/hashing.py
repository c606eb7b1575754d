"""The hash-consing kernels.

An atom is a type code and a run of 32-bit words: member ids for a link, or a node's UTF-8 padded
with 0xFF, a byte that UTF-8 never uses. A slot holds an id plus one, under spare bits of its hash
that spare most probes a look at the atom. Identity rests on content, never on the hash.
"""

from typing import Any

import numpy as np

from atomese.storage.codes import MISSING, SEED, SINK, SIZE, SURVEYED
from atomese.support.arrays import GOLDEN_MULTIPLIER, LOW_31, LOW_32
from atomese.support.kernels import inline_kernel, kernel, unchecked_kernel
from atomese.support.utf8 import PADDING

_BATCH = 128
_FINAL_MULTIPLIER = 0xBF58476D1CE4E5B9 - 2**64  # From the finaliser of SplitMix64, as an int64.

# Passing a narrower integer would compile the callee a second time.
wide: Any = np.int64


@inline_kernel
def _hash(seed: int, code: int, source: Any, start: int, stop: int) -> int:
    """Mix a type and its words. The seed is random, so no input can be made to collide."""
    mixed = seed + code
    for i in range(start, stop):
        mixed = (mixed ^ source[i]) * GOLDEN_MULTIPLIER
        mixed ^= (mixed >> 32) & LOW_32
    return mixed * _FINAL_MULTIPLIER


@inline_kernel
def _home(mixed: int, slot_count: int) -> int:
    """Scale the high bits of a hash to a slot. A product is far quicker than a remainder."""
    return (((mixed >> 33) & LOW_31) * slot_count) >> 31


@inline_kernel
def _id_mask(slot_count: int) -> int:
    """Return the low bits of a slot that hold an id: just enough for the number of slots."""
    mask = slot_count
    for shift in (1, 2, 4, 8, 16):
        mask |= mask >> shift
    return mask & LOW_32


@inline_kernel
def _intern(
    header: Any,
    types: Any,
    offsets: Any,
    words: Any,
    slots: Any,
    code: int,
    source: Any,
    start: int,
    stop: int,
    mixed: int,
    add: bool,
) -> int:
    """Return the id of `source[start:stop]`, appending it if `add`. The caller has made room."""
    length = stop - start
    mask = _id_mask(len(slots))
    tag = mixed & LOW_32 & ~mask
    slot = _home(mixed, len(slots))
    found = MISSING
    while found == MISSING and slots[slot]:
        if slots[slot] & ~mask == tag:
            atom = (slots[slot] & mask) - 1
            first = wide(offsets[atom])
            if types[atom] == code and offsets[atom + 1] - first == length:
                same = 0
                while same < length and words[first + same] == source[start + same]:
                    same += 1
                if same == length:
                    found = atom
        slot = slot + 1 if slot + 1 < len(slots) else 0
    if found == MISSING and add:  # The search ended at an empty slot.
        found = header[SIZE]
        first = wide(offsets[found])
        for i in range(length):
            words[first + i] = source[start + i]
        types[found] = code
        offsets[found + 1] = first + length
        slots[slot] = tag | (found + 1)
        header[SIZE] = found + 1
    return found


@inline_kernel
def pack_name(text: Any, start: int, stop: int, words: Any, at: int) -> int:
    """Copy bytes into `words` from `at`, padded, and return where they end."""
    for first in range(start, stop, 4):
        word = wide(0)
        for i in range(4):
            word |= wide(text[first + i] if first + i < stop else PADDING) << (8 * i)
        words[at] = word
        at += 1
    return at


@kernel
def pack_many(text: Any, starts: Any, stops: Any, words: Any, bounds: Any) -> None:
    """Pack slices of a text end to end, and note in `bounds` where each ends."""
    for i in range(len(starts)):
        bounds[i + 1] = pack_name(text, starts[i], stops[i], words, bounds[i])


@kernel
def intern_many(
    header: Any,
    types: Any,
    offsets: Any,
    words: Any,
    slots: Any,
    codes: Any,
    source: Any,
    bounds: Any,
    add: bool,
    ids: Any,
) -> None:
    """Intern each run of `source`. Touching a batch's slots first overlaps their cache misses."""
    hashes = np.empty(_BATCH, np.int64)
    for first in range(0, len(ids), _BATCH):
        last = min(first + _BATCH, len(ids))
        for i in range(first, last):
            code = wide(codes[i])
            hashes[i - first] = _hash(header[SEED], code, source, bounds[i], bounds[i + 1])
        touched = 0
        for i in range(last - first):
            touched += slots[_home(hashes[i], len(slots))]
        header[SINK] = touched  # Or the compiler would drop the reads as useless.
        for i in range(first, last):
            code = wide(codes[i])
            start = bounds[i]
            stop = bounds[i + 1]
            mixed = hashes[i - first]
            ids[i] = _intern(
                header, types, offsets, words, slots, code, source, start, stop, mixed, add
            )


@inline_kernel
def intern_free(
    header: Any, types: Any, offsets: Any, words: Any, slots: Any, code: int, stop: int, add: bool
) -> int:
    """Intern what was written into the free words up to `stop`, where it stays if it is new."""
    start = wide(offsets[header[SIZE]])
    mixed = _hash(header[SEED], code, words, start, stop)
    atom: int = _intern(header, types, offsets, words, slots, code, words, start, stop, mixed, add)
    return atom


@unchecked_kernel(
    "int64[::1], uint16[::1], uint32[::1], uint32[::1], uint32[::1],"
    "int64, Bytes(uint8, 1, 'C', readonly=True), uint32[::1], boolean"
)
def intern_one(
    header: Any,
    types: Any,
    offsets: Any,
    words: Any,
    slots: Any,
    code: int,
    payload: bytes,
    spelled: Any,
    add: bool,
) -> int:
    """Intern the atom whose content is `payload`, once that is padded into `spelled`.

    It is not spelled in the table's free words. Another thread's fast path may use those at any
    moment, and this kernel lets other threads run while it is plain Python.
    """
    stop = pack_name(payload, 0, len(payload), spelled, 0)
    mixed = _hash(header[SEED], code, spelled, 0, stop)
    return _intern(header, types, offsets, words, slots, code, spelled, 0, stop, mixed, add)


@kernel
def cut_back(header: Any, types: Any, offsets: Any, words: Any, slots: Any, size: int) -> None:
    """Forget the atoms from `size` on. No older atom's search passes their slots, which empty."""
    mask = _id_mask(len(slots))
    for atom in range(size, header[SIZE]):
        start = wide(offsets[atom])
        stop = wide(offsets[atom + 1])
        mixed = _hash(header[SEED], wide(types[atom]), words, start, stop)
        slot = _home(mixed, len(slots))
        while slots[slot] & mask != atom + 1:
            slot = slot + 1 if slot + 1 < len(slots) else 0
        slots[slot] = 0
    header[SIZE] = size
    header[SURVEYED] = min(header[SURVEYED], size)

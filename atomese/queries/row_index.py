"""Finding the rows of a table by the atoms in some of its columns, for many keys at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from atomese.atoms.access import MISSING
from atomese.queries.bindings import Bindings
from atomese.support.arrays import GOLDEN_MULTIPLIER, LOW_32, Codes, Ints, offsets_of
from atomese.support.kernels import inline_kernel, kernel

_SLOTS_PER_KEY = 4  # At least. Most searches then end at their first slot.


class RowIndex:
    """A hash index of one or more columns of ids, in which MISSING can be asked for but not held.

    The distinct keys are numbered in order of first appearance, and `numbers` has each row's. For
    one column, `keys` are the distinct atoms.
    """

    def __init__(self, columns: Sequence[Ints]) -> None:
        # A key is two ids in 64 bits. Of more columns, all but the last count as their number.
        self._front = RowIndex(columns[:-1]) if len(columns) > 2 else None
        self.numbers, firsts = Bindings(len(columns[0]), dict(enumerate(columns))).groups()
        self.keys = self._packed([column[firsts] for column in columns])
        self._bits = (_SLOTS_PER_KEY * len(firsts) + 1).bit_length()
        self._slots: Codes = np.full(1 << self._bits, MISSING, np.int32)
        _insert_keys(self.keys, self._slots, self._bits)

    def _packed(self, columns: Sequence[Ints]) -> Ints:
        if len(columns) == 1:
            return columns[0]
        keys = (columns[0] if self._front is None else self._front.find(columns[:-1])) << 32
        keys |= columns[-1]
        return keys

    def find(self, columns: Sequence[Ints]) -> Ints:
        """Return the number of the key in each row of these columns, or MISSING."""
        wanted = self._packed(columns)
        if not len(self.keys):
            return np.full(len(wanted), MISSING)
        numbers = np.empty(len(wanted), np.int64)
        _find_keys(self.keys, self._slots, self._bits, wanted, numbers, np.empty_like(numbers))
        return numbers

    @cached_property
    def sizes(self) -> Ints:
        """How many rows have each key. A last entry of 0 answers for MISSING."""
        return np.bincount(self.numbers, minlength=len(self.keys) + 1)

    @cached_property
    def bounds(self) -> Ints:
        """Where each key's rows start in `rows`."""
        return offsets_of(self.sizes)

    @cached_property
    def rows(self) -> Ints:
        """The rows, in order of their keys' numbers."""
        return np.sort(self.numbers << 32 | np.arange(len(self.numbers))) & LOW_32

    def pairs(self, numbers: Ints) -> tuple[Ints, Ints]:
        """Return each row that has each of these keys, after that key's index in `numbers`."""
        asking, found = np.empty((2, self.sizes[numbers].sum()), np.int64)
        _list_rows(numbers, self.bounds, self.rows, asking, found)
        return asking, found


@inline_kernel
def _first_slot(key: int, bits: int) -> int:
    """Hash a key to the slot where its search starts, among 2**bits."""
    mixed = (key ^ (key >> 29)) * GOLDEN_MULTIPLIER
    return (mixed >> (64 - bits)) & ((1 << bits) - 1)


@kernel
def _insert_keys(keys: Ints, slots: Codes, bits: int) -> None:
    """Put the number of each key in the first free slot from its own on. No two keys are equal."""
    last_slot = len(slots) - 1
    for number in range(len(keys)):
        slot = _first_slot(keys[number], bits)
        while slots[slot] != MISSING:
            slot = (slot + 1) & last_slot
        slots[slot] = number


@kernel
def _find_keys(
    keys: Ints, slots: Codes, bits: int, wanted: Ints, numbers: Ints, unsettled: Ints
) -> None:
    """Look up each wanted key. A search ends at the key or at a free slot, as some are free.

    The first pass tries only each key's first slot, and lists the keys that found another one
    there. It has no branch to mispredict, so its cache misses overlap.
    """
    left = 0
    for at in range(len(wanted)):
        number = slots[_first_slot(wanted[at], bits)]
        numbers[at] = number
        unsettled[left] = at
        left += (number != MISSING) & (keys[max(number, 0)] != wanted[at])
    last_slot = len(slots) - 1
    for i in range(left):
        at = unsettled[i]
        slot = (_first_slot(wanted[at], bits) + 1) & last_slot
        while slots[slot] != MISSING and keys[slots[slot]] != wanted[at]:
            slot = (slot + 1) & last_slot
        numbers[at] = slots[slot]


@kernel
def _list_rows(numbers: Ints, bounds: Ints, rows: Ints, asking: Ints, found: Ints) -> None:
    """Do `RowIndex.pairs`, into two arrays of just the right length."""
    listed = 0
    for at in range(len(numbers)):
        number = numbers[at]
        if number != MISSING:
            for place in range(bounds[number], bounds[number + 1]):
                asking[listed] = at
                found[listed] = rows[place]
                listed += 1

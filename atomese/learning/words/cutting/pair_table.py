"""A hash table whose rows are two keys and two values, for a trie's edges and for word pairs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import GOLDEN_MULTIPLIER
from atomese.support.kernels import inline_kernel, kernel

Rows: TypeAlias = NDArray[np.int32]

KEY, SUBKEY, VALUE, SECOND_VALUE = range(4)

wide: Any = np.int64  # One integer type for all arguments compiles each kernel once.
unsigned: Any = np.uint64  # Such an index needs no test for counting from the end.


def hash_table(room: int, *columns: NDArray[Any]) -> Rows:
    """Make a table that holds these distinct rows, and is at most half full with `room` rows."""
    table = np.full((4 << (room // 2).bit_length(), 4), -1, np.int32)
    rows = np.zeros((len(columns[0]), 4), np.int32)
    for at, column in enumerate(columns):
        rows[:, at] = column
    _fill(table, rows)
    return table


@inline_kernel
def slot_of(table: Rows, first: int, second: int) -> int:
    """Return the row that has these keys, or else the empty row where they belong."""
    mask = len(table) - 1
    slot = (((first << 32) + second) * GOLDEN_MULTIPLIER >> 33) & mask
    while table[slot, KEY] >= 0 and (table[slot, KEY] != first or table[slot, SUBKEY] != second):
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(table: Rows, rows: Rows) -> None:
    """Copy each row to the slot of its keys. The table has an empty row for each."""
    for i in range(len(rows)):
        slot = slot_of(table, wide(rows[i, KEY]), wide(rows[i, SUBKEY]))
        for column in range(table.shape[1]):
            table[slot, column] = rows[i, column]

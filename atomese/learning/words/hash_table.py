"""The hash table that kernels read: of a trie's edges, and of runs of symbols.

A row is two keys, which are not negative, and then its values. A row that is not in use has the
keys -1 and the values 0.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import GOLDEN_MULTIPLIER
from atomese.support.kernels import inline_kernel, kernel

Rows: TypeAlias = NDArray[np.int32]

KEY, SUBKEY, VALUE = range(3)
_WIDTH = 4  # With a spare column, a row of 16 bytes never lies across two cache lines.

wide: Any = np.int64  # One integer type for all arguments compiles each kernel once.
unsigned: Any = np.uint64  # Such an index needs no test for counting from the end.


def empty_table(room: int, width: int) -> Rows:
    """Make a table that is at most half full with `room` rows, so that probes stay short."""
    table = np.zeros((4 << (room // 2).bit_length(), width), np.int32)
    table[:, :VALUE] = -1
    return table


def hash_table(room: int, *columns: NDArray[Any]) -> Rows:
    """Make a table of these distinct rows, with room for more."""
    table = empty_table(room, _WIDTH)
    rows = np.zeros((len(columns[0]), _WIDTH), np.int32)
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

"""The permits of a `FastPath`: a few integers that tell its kernels what they may do now."""

from typing import Any, NamedTuple

import numpy as np

READS = 0  # Whether the kernels' arrays are the store's, and no write is in progress.
ROOM = 1  # How many atoms the table has room for; 0 while the kernels may not write.
HAS_ROWS = 2  # Whether some atoms are computed from streams, of which the kernels know nothing.
SERIAL = 3  # The store's number, by which its atoms are known in a packed term.
HAS_COLUMNS = 4  # Whether some values lie in columns, so that a removed atom must be made void.
# A type of node that no other node spells, or MISSING, and the table's size when that was last so.
UNSPELLED_TYPE = 5
UNSPELLED_SIZE = 6


def shut_permits() -> memoryview:
    return np.zeros(7, np.int64).data


class Columns(NamedTuple):
    """The arrays of a table, of a store over it, and of that store's change log."""

    permits: Any
    stack: Any
    header: Any
    types: Any
    offsets: Any
    words: Any
    slots: Any
    ever_held: Any
    alive: Any
    counts: Any
    live: Any
    ring: Any
    total: Any

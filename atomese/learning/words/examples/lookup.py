"""A hash table from runs of symbols to what is known of them, which kernels can read."""

import numpy as np

from atomese.support.arrays import GOLDEN_MULTIPLIER, Codes, Ints
from atomese.support.kernels import kernel

# The columns: a run's hash; its count as a word of the corpus, and of the examples; how many of the
# corpus's words it starts, and ends; and for a single symbol, its kind. An unused row is all zeros.
HASH, IN_CORPUS, IN_EXAMPLES, AS_PREFIX, AS_SUFFIX, KIND = range(6)

LONGEST_RUN = 24  # A longer run is known by this many symbols, which keeps the time linear.
LONGEST_AFFIX = 6

_LOW_62 = 2**62 - 1


def empty_table(runs: int) -> Ints:
    """Make a table that stays at most half full with this many runs."""
    return np.zeros((2 << max(runs, 1).bit_length(), KIND + 1), np.int64)


@kernel
def mixed(state: int, value: int) -> int:
    """Hash one more value. The result is positive."""
    state = ((state ^ value) + 1) * GOLDEN_MULTIPLIER & _LOW_62
    return (state ^ state >> 29) | 1 << 62


@kernel
def run_hash(keys: Codes, start: int, stop: int) -> int:
    state = stop - start
    for i in range(start, min(stop, start + LONGEST_RUN)):
        state = mixed(state << 1 & _LOW_62, keys[i])
    return state


@kernel
def row_of(table: Ints, hashed: int) -> int:
    """Return the row that has a hash, or else the unused row where it would go."""
    row = hashed & (len(table) - 1)
    while table[row, HASH] != hashed and table[row, HASH] != 0:
        row = (row + 1) & (len(table) - 1)
    return row


@kernel
def add_runs(table: Ints, column: int, keys: Codes, starts: Ints, stops: Ints, by: Ints) -> None:
    """Add an amount to a column, for each run. The table has room for them all."""
    for i in range(len(starts)):
        hashed = run_hash(keys, starts[i], stops[i])
        row = row_of(table, hashed)
        table[row, HASH] = hashed
        table[row, column] += by[i]

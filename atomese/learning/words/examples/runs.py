"""What is known of each run of symbols, in a hash table whose keys are the halves of its hash."""

from atomese.learning.words.hash_table import KEY, SUBKEY, VALUE, Rows, slot_of
from atomese.support.arrays import GOLDEN_MULTIPLIER, LOW_31, Codes, Ints
from atomese.support.kernels import inline_kernel, kernel

# The columns of values: a run's count as a word of the corpus, and of the examples; how many of
# the corpus's words it starts, and ends; and for a single symbol, its kind.
IN_CORPUS, IN_EXAMPLES, AS_PREFIX, AS_SUFFIX, KIND, COLUMNS = range(VALUE, VALUE + 6)

LONGEST_RUN = 24  # A longer run is known by this many symbols, which keeps the time linear.
LONGEST_AFFIX = 6

_LOW_62 = 2**62 - 1


@inline_kernel
def mixed(state: int, value: int) -> int:
    """Hash one more value. The result is positive."""
    state = ((state ^ value) + 1) * GOLDEN_MULTIPLIER & _LOW_62
    return (state ^ state >> 29) | 1 << 62


@inline_kernel
def run_hash(keys: Codes, start: int, stop: int) -> int:
    """Hash a run's length and its first symbols."""
    state = stop - start
    for i in range(start, min(stop, start + LONGEST_RUN)):
        state = mixed(state << 1 & _LOW_62, keys[i])
    return state


@kernel
def row_of(table: Rows, hashed: int) -> int:
    """Return the row that has a hash, or else the unused row where it would go."""
    return slot_of(table, hashed >> 31 & LOW_31, hashed & LOW_31)


@kernel
def add_runs(table: Rows, column: int, keys: Codes, starts: Ints, stops: Ints, by: Ints) -> None:
    """Add an amount to a column, for each run. The table has room for them all."""
    for i in range(len(starts)):
        hashed = run_hash(keys, starts[i], stops[i])
        row = row_of(table, hashed)
        table[row, KEY] = hashed >> 31 & LOW_31
        table[row, SUBKEY] = hashed & LOW_31
        table[row, column] = min(int(table[row, column]) + by[i], LOW_31)

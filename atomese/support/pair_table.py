"""How often each ordered pair of numbered things was seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atomese.support.arrays import (
    LOW_32,
    Floats,
    Ints,
    offsets_of,
    read_only,
    run_starts,
    share,
    sums_by,
)
from atomese.support.vocabulary import MISSING


@np.errstate(divide="ignore", invalid="ignore")
def pointwise_mi(joint: ArrayLike, left: ArrayLike, right: ArrayLike, total: ArrayLike) -> Floats:
    """Return log2 [N(x,y) N(*,*) / (N(x,*) N(*,y))], which is -inf for a pair never counted."""
    ratio = share(np.multiply(joint, total, dtype=float), np.multiply(left, right, dtype=float))
    return np.asarray(np.log2(np.where(np.equal(joint, 0), 0.0, ratio)))


def pair_keys(lefts: ArrayLike, rights: ArrayLike) -> Ints:
    """Pack each pair into one int that sorts as the pair does, and is negative if either is."""
    keys: Ints = np.asarray(lefts, np.int64) << 32 | np.asarray(rights, np.int64)
    return keys


@dataclass(frozen=True, repr=False, eq=False)
class NumberedPairs:
    """A row for each distinct pair of numbers below `size`, with its count, an int or a float.

    The rows may be in any order. A table never changes, so whatever is derived from it is computed
    once, and is read-only because every later reader gets the same array.
    """

    lefts: Ints
    rights: Ints
    counts: NDArray[Any]
    size: int

    @staticmethod
    def counted(
        lefts: NDArray[Any], rights: NDArray[Any], size: int, counts: NDArray[Any] | None = None
    ) -> NumberedPairs:
        """Count pairs that may repeat, or add up their `counts`. The rows come out in order.

        A pair that has a negative number, such as MISSING, or whose sum is 0, gets no row.
        """
        keys = pair_keys(lefts, rights)
        if counts is None:
            return NumberedPairs.of_keys(keys, size)
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        firsts = run_starts(keys)
        sums = np.add.reduceat(counts[order], firsts)
        keys = keys[firsts]
        kept = (keys >= 0) & (sums != 0)
        keys = keys[kept]
        return NumberedPairs(keys >> 32, keys & LOW_32, sums[kept], size)

    @staticmethod
    def of_keys(keys: Ints, size: int) -> NumberedPairs:
        """Like `counted`, for pairs that `pair_keys` has packed. This sorts `keys` in place."""
        keys.sort()  # Most pairs are distinct, and then sorting beats hashing.
        keys = keys[keys.searchsorted(0) :]
        firsts = run_starts(keys)
        counts = np.diff(firsts, append=len(keys))
        keys = keys[firsts]
        return NumberedPairs(keys >> 32, keys & LOW_32, counts, size)

    @staticmethod
    def summed(tables: Sequence[NumberedPairs]) -> NumberedPairs:
        """Add up one or more tables that are numbered alike."""
        if len(tables) == 1:
            return tables[0]
        return NumberedPairs.counted(
            np.concatenate([table.lefts for table in tables]),
            np.concatenate([table.rights for table in tables]),
            max(table.size for table in tables),
            np.concatenate([table.counts for table in tables]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def left_sums(self) -> Floats:
        """For each number, the sum of the counts of the pairs that it starts."""
        return read_only(sums_by(self.lefts, self.counts, self.size))

    @cached_property
    def right_sums(self) -> Floats:
        """For each number, the sum of the counts of the pairs that it ends."""
        return read_only(sums_by(self.rights, self.counts, self.size))

    @cached_property
    def total(self) -> float:
        """The sum of all the counts."""
        return float(self.left_sums.sum())

    @cached_property
    def mi(self) -> Floats:
        """Each pair's mutual information in bits."""
        starting = self.left_sums[self.lefts]
        ending = self.right_sums[self.rights]
        return read_only(pointwise_mi(self.counts, starting, ending, self.total))

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        """The keys of the pairs in ascending order, and the row of each."""
        keys = pair_keys(self.lefts, self.rights)
        rows = np.argsort(keys, kind="stable")  # Linear where the rows are in order already.
        return keys[rows], rows

    @cached_property
    def bounds(self) -> Ints:
        """The number `n` is on the left in the rows `bounds[n]:bounds[n + 1]`.

        That needs the rows to be in order, as `counted` leaves them.
        """
        return offsets_of(np.bincount(self.lefts, minlength=self.size))

    def find(self, lefts: ArrayLike, rights: ArrayLike) -> Ints:
        """Return the row of each pair, or MISSING. The two arguments are broadcast."""
        wanted = pair_keys(lefts, rights)
        keys, rows = self._index
        if not len(keys):
            return np.full(wanted.shape, MISSING, np.int64)
        at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        return np.where(keys[at] == wanted, rows[at], MISSING)

    def count(self, left: int, right: int) -> Any:
        """Return the count of one pair, which is 0 if it has no row."""
        key = left << 32 | right
        keys, rows = self._index
        at = keys.searchsorted(key)
        if at < len(keys) and keys[at] == key:
            return self.counts.item(rows[at])
        return 0

    def taken(self, which: NDArray[Any]) -> NumberedPairs:
        """Keep the rows that a mask or some indexes choose. The margins are then of those alone."""
        return NumberedPairs(self.lefts[which], self.rights[which], self.counts[which], self.size)

    def transposed(self) -> NumberedPairs:
        """Swap the two sides. The rows keep their places."""
        return NumberedPairs(self.rights, self.lefts, self.counts, self.size)

    def renumbered(self, numbers: NDArray[Any], size: int) -> NumberedPairs:
        """Put `numbers[n]` in the place of each `n`, and count again as `counted` does."""
        return NumberedPairs.counted(numbers[self.lefts], numbers[self.rights], size, self.counts)

"""A sorted set of atom ids at about one byte each, in which an id's rank is quick to find."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.storage.codes import FIRST_COMPUTED
from atomese.support.arrays import Flags, Ints, bisected, ints, joined, offsets_of
from atomese.support.kernels import kernel

BLOCK_BITS = 8
LOW_BYTE = (1 << BLOCK_BITS) - 1
_FIRST_COMPUTED_BLOCK = FIRST_COMPUTED >> BLOCK_BITS
_READ_COST = 64  # A search takes about as long as making the shortcut for this many ids.
_SPARSEST = 3  # The shortcut may take this many bytes for each id of the set.

_Starts: TypeAlias = NDArray[np.uint32]


class IdSet:
    """The ids are grouped in blocks of 256, and only the low byte of each is kept.

    A directory gives the rank at which each block starts, and then where the last one ends. Stored
    and computed atoms have a directory each, since a wide gap lies between their ids. A set's ids
    never change.
    """

    __slots__ = (
        "_computed",
        "_computed_view",
        "_low_array",
        "_reads",
        "_stored",
        "_stored_view",
        "lows",
        "shortcut",
    )

    def __init__(self, lows: NDArray[np.uint8], stored_sizes: Ints, computed_sizes: Ints) -> None:
        self.lows = lows.tobytes()  # `bytes.find` is Python's quickest way to search a block.
        self._low_array = np.frombuffer(self.lows, np.uint8)
        self._stored: _Starts = offsets_of(stored_sizes).astype(np.uint32)
        self._computed: _Starts = offsets_of(computed_sizes).astype(np.uint32) + self._stored[-1]
        self._stored_view = self._stored.data  # These two give Python ints quickly.
        self._computed_view = self._computed.data
        self._reads = 0
        # A range of stored ids; for each id there, one more than its rank within its block, or 0
        # where `rank_of` must tell; and the last rank before each block. A range without holes
        # needs only its ends, and has None for the rest. See `_make_shortcut`.
        self.shortcut: tuple[int, int, Any, Any] = 0, 0, None, None

    @classmethod
    def of(cls, ids: Ints) -> IdSet:
        """Make the set of some ids, which ascend."""
        return cls(ids.astype(np.uint8), *_block_sizes(ids))

    def __len__(self) -> int:
        return len(self.lows)

    def rank_of(self, atom: int) -> int:
        """Return how many of the ids are below one, or -1 if it is not among them."""
        self._reads += 1
        if self._reads == len(self.lows) // _READ_COST:
            self._make_shortcut()
        if atom < FIRST_COMPUTED:
            starts = self._stored_view
            block = atom >> BLOCK_BITS
        else:
            starts = self._computed_view
            block = (atom - FIRST_COMPUTED) >> BLOCK_BITS
        if not 0 <= block < len(starts) - 1:
            return -1
        return self.lows.find(atom & LOW_BYTE, starts[block], starts[block + 1])

    def _make_shortcut(self) -> None:
        """Spend a byte on each id in the range of a dense set, to spare single reads the search."""
        ids = self.between(0, FIRST_COMPUTED)
        span = range(ids.item(0), ids.item(-1) + 1) if len(ids) else range(0)
        if len(span) == len(ids):
            self.shortcut = span.start, span.stop, None, None
        elif len(span) <= _SPARSEST * len(ids):
            places = np.zeros(len(span), np.uint8)
            # The last id of a full block wraps around to 0, and so is searched for.
            places[ids - span.start] = np.arange(1, len(ids) + 1) - self._stored[ids >> BLOCK_BITS]
            ranks_before = (ints(self._stored) - 1).tolist()  # A list is the quickest to index.
            self.shortcut = span.start, span.stop, places.tobytes(), ranks_before

    def ranks(self, ids: Ints) -> tuple[Ints, Flags]:
        """Return how many of the ids are below each given one, and whether it is among them."""
        ranks = np.empty(len(ids), np.int64)
        found = np.empty(len(ids), np.bool_)
        _search(self._low_array, self._stored, self._computed, ints(ids), ranks, found)
        return ranks, found

    def between(self, start: int = 0, stop: int = 2 * FIRST_COMPUTED) -> Ints:
        """Return the ids in a range, by default all, in order."""
        parts = []
        for starts, base in ((self._stored, 0), (self._computed, FIRST_COMPUTED)):
            first = max(start - base, 0) >> BLOCK_BITS
            bounds = starts[first : (max(stop - base, 0) >> BLOCK_BITS) + 2]
            if len(bounds) > 1:
                blocks = np.arange(first, first + len(bounds) - 1)
                ids = np.repeat((blocks << BLOCK_BITS) + base, np.diff(bounds))
                ids += self._low_array[bounds[0] : bounds[-1]]
                parts.append(ids[ids.searchsorted(start) : ids.searchsorted(stop)])
        return parts[0] if len(parts) == 1 else joined(parts)

    def adding(self, ids: Ints, is_old: Flags) -> IdSet:
        """Add ascending ids that are new. `is_old` flags the ranks that they will not have."""
        lows = np.empty(len(is_old), np.uint8)
        lows[is_old] = self._low_array
        lows[~is_old] = ids.astype(np.uint8)
        return IdSet(lows, *self._sizes_after(ids, +1))

    def dropping(self, ids: Ints, is_kept: Flags) -> IdSet:
        """Drop ascending ids that are there. `is_kept` flags the ranks of all the others."""
        return IdSet(self._low_array[is_kept], *self._sizes_after(ids, -1))

    def _sizes_after(self, ids: Ints, sign: int) -> list[Ints]:
        result = []
        for starts, change in zip((self._stored, self._computed), _block_sizes(ids), strict=True):
            sizes = np.zeros(max(len(starts) - 1, len(change)), np.int64)
            sizes[: len(starts) - 1] = np.diff(starts)
            sizes[: len(change)] += sign * change
            result.append(sizes)
        return result


def _block_sizes(ids: Ints) -> tuple[Ints, Ints]:
    """Count ascending ids by block, for stored atoms and for computed ones."""
    stored = ids.searchsorted(FIRST_COMPUTED)
    blocks = ids >> BLOCK_BITS
    blocks[stored:] -= _FIRST_COMPUTED_BLOCK
    return np.bincount(blocks[:stored]), np.bincount(blocks[stored:])


@kernel
def _search(lows: Any, stored: Any, computed: Any, ids: Ints, ranks: Ints, found: Flags) -> None:
    """Bisect each id's block. MISSING is not found, and its rank means nothing."""
    for i in range(len(ids)):
        starts = stored
        block = ids[i] >> BLOCK_BITS
        if block >= _FIRST_COMPUTED_BLOCK:
            starts = computed
            block -= _FIRST_COMPUTED_BLOCK
        if block < 0 or block + 1 >= len(starts):
            ranks[i] = starts[len(starts) - 1]
            found[i] = False
            continue
        low = ids[i] & LOW_BYTE
        end = np.int64(starts[block + 1])
        # The lows in a block differ, which bounds the rank on both sides. A full block is settled.
        left = max(np.int64(starts[block]), end - (LOW_BYTE + 1 - low))
        right = min(end, np.int64(starts[block]) + low)
        rank = bisected(lows, low, left, right)
        ranks[i] = rank
        found[i] = rank < end and lows[rank] == low

"""The work that threads and clusters share: tallying a chunk, and summing a share of the tallies.

A hash only chooses where a row goes. Rows are told apart by their symbols.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.settings import Settings
from atomese.statistics.counting import tallies
from atomese.statistics.counting.ngrams import Sequences, frequent_prefixes
from atomese.statistics.counting.tallies import Tally, summed
from atomese.support.arrays import GOLDEN_MULTIPLIER, Codes, Ints, offsets_of

_BUCKET_BITS = 12
BUCKETS = 1 << _BUCKET_BITS


class Band(NamedTuple):
    """The n-grams of some lengths, or else the pairs within a window.

    A row goes where the hash of its `shortest` prefix sends it, so each of its prefixes meets all
    its equals. Lengths at most double within a band, so that few rows share that prefix.
    """

    shortest: int
    width: int
    window: int | None = None

    def tally(self, chunk: Codes, size: int) -> Tally:
        if self.window:
            return tallies.tally_pairs(chunk, size, self.window)
        return tallies.tally_ngrams(chunk, size, self.shortest, self.width)


class TallyRows(NamedTuple):
    """Rows of symbols and their counts, in the narrowest types that hold them."""

    symbols: NDArray[Any]
    counts: NDArray[Any]


class HashedRun(NamedTuple):
    """Rows in order of hash. Bucket `i` is those from `bounds[i]` to `bounds[i + 1]`."""

    rows: TallyRows
    bounds: NDArray[Any]


Share: TypeAlias = list[TallyRows]  # What one chunk has in a range of buckets, for each band.


class Totals(NamedTuple):
    """What is kept of all that the corpus has in a range of buckets."""

    ngrams: list[Sequences]
    pairs: list[TallyRows]


def bands(how: Settings) -> list[Band]:
    lengths = [1 << power for power in range(1, how.order.bit_length())]
    found = [Band(shortest, min(2 * shortest - 1, how.order)) for shortest in lengths]
    return [*found, Band(2, 2, how.window)] if how.window else found


def bucket_ranges(parts: int, first: int = 0, last: int = BUCKETS) -> list[tuple[int, int]]:
    """Cut a range of buckets into `parts`, or into single buckets if they are fewer."""
    size = last - first
    parts = min(parts, last - first)
    return [(first + size * i // parts, first + size * (i + 1) // parts) for i in range(parts)]


def count_chunk(chunk: Codes, how: Settings) -> list[HashedRun]:
    size = len(chunk) - tallies.reach(how)
    return [_by_hash(band.tally(chunk, size), band) for band in bands(how)]


def share_of(runs: list[HashedRun], first: int, last: int) -> Share:
    """Copy out a range of buckets."""
    return [
        TallyRows(*(column[run.bounds[first] : run.bounds[last]].copy() for column in run.rows))
        for run in runs
    ]


def sum_shares(shares: Sequence[Share], how: Settings) -> list[HashedRun]:
    """Add up the shares of some chunks, of which nothing can be pruned yet."""
    return [_by_hash(summed(_joined(shares, i)), band) for i, band in enumerate(bands(how))]


def total_shares(shares: Sequence[Share], how: Settings) -> Totals:
    """Add up the shares that all chunks have in one range of buckets, and prune."""
    totals = Totals([], [])
    for i, band in enumerate(bands(how)):
        if band.window:
            pairs = summed(_joined(shares, i))
            kept = pairs.counts >= how.min_count
            rows = pairs.rows().compress(kept, 0)
            totals.pairs.append(TallyRows(rows, narrowed(pairs.counts[kept])))
        else:
            joined = _joined(shares, i)
            totals.ngrams.append(frequent_prefixes(joined, band.shortest, how.min_count))
    return totals


def narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """Return non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _joined(shares: Sequence[Share], band: int) -> Tally:
    symbols, counts = zip(*(share[band] for share in shares), strict=True)
    return Tally.of(np.concatenate(symbols, dtype=np.int32), np.concatenate(counts, dtype=np.int64))


def _by_hash(tally: Tally, band: Band) -> HashedRun:
    rows = narrowed(tally.rows())
    hashes: Ints = np.zeros(len(rows), np.int64)
    for column in range(band.shortest):
        hashes ^= hashes >> 29  # The high bits are the best mixed.
        hashes += rows[:, column]
        hashes *= GOLDEN_MULTIPLIER
    buckets = (hashes.view(np.uint64) >> (64 - _BUCKET_BITS)).astype(np.uint16)
    order = buckets.argsort(kind="stable")
    bounds = offsets_of(np.bincount(buckets, minlength=BUCKETS))
    return HashedRun(
        TallyRows(rows.take(order, 0), narrowed(tally.counts).take(order)), narrowed(bounds)
    )

"""Counting the n-grams that are the prefixes of some rows, one length after another.

The rows that share an n-gram lie together. Sorting each such group by its next symbol gives the
groups of the next length, with no hashing and in a few small arrays.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.statistics.counting.tallies import Tally, tally_ngrams
from atomese.support.arrays import Codes, Ints, group, grown, ints
from atomese.support.kernels import kernel
from atomese.text.ngrams import BREAK

# The columns of an n-gram: its first row, how many rows it has, and which n-gram it is less its
# last symbol and less its first.
_COLUMNS = 4
_ROW, _SIZE, _FRONT, _BACK = range(_COLUMNS)
_NONE = -1
_FITS_THE_CACHE = 1 << 12  # So few positions are not worth tallying first.


class Sequences(NamedTuple):
    """Distinct sequences, shortest first, as slices of `symbols`, with their counts."""

    symbols: Codes
    starts: Ints
    lengths: NDArray[np.int8]
    counts: Ints
    # Which sequence each is, less its last and less its first symbol; negative if it is not here.
    fronts: Codes | None = None
    backs: Codes | None = None


def ngrams_of_text(chunk: Codes, size: int, order: int) -> Sequences:
    """Count the n-grams of two symbols and more that start in a chunk's first `size` positions."""
    if size > _FITS_THE_CACHE:
        tally = tally_ngrams(chunk, size, 2, order)
    else:  # Each position is a row of its own.
        nexts = np.arange(1, size + 1, dtype=np.int32)
        tally = Tally(chunk, np.arange(size), order, np.ones(size, np.int64), nexts)
    return prefixes(tally, 2)


def frequent_prefixes(tally: Tally, shortest: int, min_count: int) -> Sequences:
    """Count the rows' prefixes, keep the frequent, and drop the symbols that those do not need."""
    found = prefixes(tally, shortest, min_count)
    kept = found.counts >= min_count
    starts = found.starts[kept]
    used = group(starts)
    rows = tally._replace(starts=starts[used.firsts]).rows()
    starts = ints(used.ids) * tally.width
    return Sequences(rows.reshape(-1), starts, found.lengths[kept], found.counts[kept])


def prefixes(tally: Tally, shortest: int, min_count: int = 1) -> Sequences:
    """Count the rows' prefixes of `shortest` symbols and more. What is rare is not extended."""
    symbols, starts, width, weights, nexts = tally
    size = len(starts)
    assert symbols.min(initial=0) >= 0 and starts.max(initial=-width) + width <= len(symbols)
    if nexts is None:
        nexts = np.full(size, _NONE, np.int32)
    rows = np.arange(size, dtype=np.int32)
    next_rows = np.empty(size, np.int32)
    # Each row's n-gram of this length and of the next. The extra entry is that of no row.
    gram_at, next_gram_at = np.full((2, size + 1), _NONE, np.int32)
    latest = np.zeros(symbols.max(initial=0) + 1, np.int32)
    room = 1 + min(size * width, max(4 * size, 1 << 12))
    grams = np.zeros((room, _COLUMNS), np.int32)
    counts = np.zeros(room, np.int64)
    bounds = [0, 1]
    grams[0, _SIZE] = size  # The first n-gram is the empty one, which starts every row.
    for offset in range(width):
        first, last = bounds[-2:]
        if last + size > len(counts):
            counts = grown(counts, last + size, last)
            cells = grown(grams.reshape(-1), _COLUMNS * len(counts), _COLUMNS * last)
            grams = cells.reshape(-1, _COLUMNS)
        end = _extend(
            symbols[offset:],
            starts,
            weights,
            nexts,
            rows,
            gram_at,
            next_gram_at,
            latest,
            grams,
            counts,
            first,
            last,
        )
        bounds.append(end)
        if offset + 1 < width:
            _regroup(rows, next_rows, next_gram_at, grams, counts, min_count, *bounds[-3:])
            rows, next_rows = next_rows, rows
            gram_at, next_gram_at = next_gram_at, gram_at
    sizes = [stop - start for start, stop in pairwise(bounds[shortest:])]
    lengths = np.arange(shortest, width + 1, dtype=np.int8).repeat(sizes)
    grams = grams[bounds[shortest] : bounds[-1]]
    counts = counts[bounds[shortest] : bounds[-1]]
    fronts = grams[:, _FRONT] - bounds[shortest]
    backs = grams[:, _BACK] - bounds[shortest]
    return Sequences(symbols, starts[grams[:, _ROW]], lengths, counts, fronts, backs)


@kernel
def _extend(
    symbols: Codes,
    starts: Ints,
    weights: Ints,
    nexts: Codes,
    rows: Codes,
    gram_at: Codes,
    next_gram_at: Codes,
    latest: Codes,
    grams: Codes,
    counts: Ints,
    first: int,
    last: int,
) -> int:
    """Append the n-grams that extend those from `first` to `last`, and return where they end.

    `rows` lists each of those n-grams' rows in turn. `latest` holds the last n-gram that was
    made with each symbol, which belongs to an earlier group if it was made before this one began.
    """
    end = last
    at = 0
    for shorter in range(first, last):
        begun = end
        for row in rows[at : at + grams[shorter, _SIZE]]:
            symbol = symbols[starts[row]]
            if symbol == BREAK:
                next_gram_at[row] = _NONE
                continue
            if latest[symbol] < begun:
                grams[end, _ROW] = row
                grams[end, _FRONT] = shorter
                grams[end, _BACK] = gram_at[nexts[row]]
                latest[symbol] = end
                end += 1
            longer = latest[symbol]
            next_gram_at[row] = longer
            grams[longer, _SIZE] += 1
            counts[longer] += weights[row]
        at += grams[shorter, _SIZE]
    return end


@kernel
def _regroup(
    rows: Codes,
    next_rows: Codes,
    gram_at: Codes,
    grams: Codes,
    counts: Ints,
    min_count: int,
    first: int,
    last: int,
    end: int,
) -> None:
    """List the rows of each n-gram from `last` to `end`. What is rare is left with none."""
    free = np.empty(end - last, np.int32)
    taken = 0
    for gram in range(last, end):
        if counts[gram] < min_count:
            grams[gram, _SIZE] = 0
        free[gram - last] = taken if grams[gram, _SIZE] else _NONE
        taken += grams[gram, _SIZE]
    listed = 0
    for shorter in range(first, last):
        listed += grams[shorter, _SIZE]
    for row in rows[:listed]:
        gram = gram_at[row]
        if gram != _NONE and free[gram - last] != _NONE:
            next_rows[free[gram - last]] = row
            free[gram - last] += 1

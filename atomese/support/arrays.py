"""Array routines that several layers need and NumPy lacks."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atomese.support.kernels import inline_kernel, kernel

Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]

H = TypeVar("H", bound=Hashable)

GOLDEN_MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64  # 2**64 over the golden ratio (Knuth), as an int64.
LOW_31 = 2**31 - 1
LOW_32 = 2**32 - 1
EXACT_IN_FLOAT = 2**53  # A float holds every whole number up to this one.
# The columns of `group`'s table. A tally is a group's number above its count.
_KEY = 0
_TALLY = 1
# The fields of `found`.
_GROUPS = 0
_SINK = 1
_CACHED_ROWS = 1 << 14
_BATCH = 256
_NO_INTS = np.zeros(0, np.int64)


def ints(values: Any) -> Ints:
    """Return `values` as a contiguous int64 array, uncopied if it is one."""
    return np.ascontiguousarray(values, dtype=np.int64)


def joined(parts: Iterable[NDArray[np.integer[Any]]]) -> Ints:
    """Concatenate arrays of ints, of which there may be none."""
    return np.concatenate([_NO_INTS, *parts])


def offsets_of(lengths: Any) -> Ints:
    """Return where each of several pieces starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> Ints:
    """Concatenate `range(start, start + length)` for every start and length."""
    offsets = offsets_of(lengths)
    return ints(np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]))


def run_starts(ordered: NDArray[Any]) -> Ints:
    """Return the index at which each run of equal values starts."""
    changes = np.ones(len(ordered), np.bool_)
    changes[1:] = ordered[1:] != ordered[:-1]
    return changes.nonzero()[0]


def distinct(values: Ints) -> Ints:
    """Return the values sorted, once each. On ids this is several times quicker than np.unique."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def sums_by(rows: NDArray[Any], terms: ArrayLike | None, size: int) -> Floats:
    """Add up the terms of each of `size` rows. Without terms, count each row's entries."""
    return np.bincount(rows, terms, size).astype(np.float64, copy=False)


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """Divide, with NaN for 0 / 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(part, whole, dtype=np.float64))


@inline_kernel
def bisected(ascending: NDArray[Any], wanted: int, low: Any, high: Any) -> Any:
    """Do `bisect.bisect_left` in a kernel."""
    while low < high:
        middle = (low + high) >> 1
        if ascending[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Forbid writes to an array that several readers will share."""
    array.flags.writeable = False
    return array


def numbered(labels: Iterable[H]) -> tuple[list[H], Ints]:
    """Return the labels once each, in order of first appearance, and each one's index there."""
    numbers: dict[H, int] = {}
    indexes = ints([numbers.setdefault(label, len(numbers)) for label in labels])
    return list(numbers), indexes


def alike(*keys: NDArray[Any]) -> Iterator[Ints]:
    """Yield the indexes of each set of entries that agree in every key, in order of the keys."""
    order = np.lexsort(keys[::-1])
    starts = distinct(np.concatenate([run_starts(key[order]) for key in keys]))
    return (order[start:stop] for start, stop in pairwise([*starts.tolist(), len(order)]))


def among(values: Ints, known: Ints) -> Flags:
    """Tell which values are known. On ids far apart, np.isin is many times slower."""
    return among_sorted(values, np.sort(known))


def among_sorted(values: Ints, ordered: Ints) -> Flags:
    """Like `among`, for known values that are sorted already."""
    if not len(ordered):
        return np.zeros(len(values), np.bool_)
    return np.equal(ordered.take(ordered.searchsorted(values), mode="clip"), values)


def grown(array: NDArray[Any], size: int, used: int) -> NDArray[Any]:
    """Return `array`, or a longer copy of its used part. Untouched room is not resident."""
    if size <= len(array):
        return array
    longer = np.zeros(max(size, 2 * len(array)), array.dtype)
    longer[:used] = array[:used]
    return longer


class Groups(NamedTuple):
    """Equal keys, numbered in order of first appearance."""

    ids: Codes  # each key's group; -1 for a negative key
    firsts: Ints  # where each group first appears
    counts: Ints


def group(keys: Ints) -> Groups:
    """Group equal non-negative keys, of which there are under 2**31, in linear time."""
    keys = ints(keys)
    ids = np.empty(len(keys), np.int32)
    firsts = np.empty(len(keys), np.int64)
    table = np.zeros((min(3 * len(keys) + 2, _CACHED_ROWS), 2), np.int64)
    done = 0
    found = np.zeros(2, np.int64)
    # A table that fits the number of groups, which is not known yet, stays in the cache longest.
    while True:
        done = _group(keys, done, table, ids, firsts, found)
        if done == len(keys):
            break
        most = found[_GROUPS] + len(keys) - done
        full = table
        table = np.zeros((min(4 * len(full), 2 * most + 2), 2), np.int64)
        _move_groups(full, table)
    used = table[:, _TALLY].compress(table[:, _TALLY] != 0)
    counts = np.empty(len(used), np.int64)
    counts[used >> 32] = used & LOW_32
    return Groups(ids, firsts[: len(used)].copy(), counts)


@inline_kernel
def _home(key: int, size: int) -> int:
    """Scale the top 31 bits of a key's hash to the row, below `size`, where its search starts."""
    return ((((key ^ (key >> 29)) * GOLDEN_MULTIPLIER) >> 33 & LOW_31) * size) >> 31


@kernel
def _group(keys: Ints, start: int, table: Ints, ids: Codes, firsts: Ints, found: Ints) -> int:
    """Group keys from `start` until the table is half full, and return how far that got.

    A row holds a key, and its group above its count. Touching a batch's rows first overlaps their
    cache misses; `found` holds the number of groups, and then what keeps that read alive.
    """
    size = len(table)
    for first in range(start, len(keys), _BATCH):
        last = min(first + _BATCH, len(keys))
        if size > _CACHED_ROWS:
            touched = 0
            for i in range(first, last):
                touched += table[_home(keys[i], size), _TALLY]
            found[_SINK] = touched
        for i in range(first, last):
            key = keys[i]
            if key < 0:
                ids[i] = -1
                continue
            row = _home(key, size)
            while table[row, _KEY] != key and table[row, _TALLY]:
                row = row + 1 if row + 1 < size else 0
            if not table[row, _TALLY]:
                if 2 * found[_GROUPS] >= size:
                    return i
                table[row, _KEY] = key
                table[row, _TALLY] = found[_GROUPS] << 32
                firsts[found[_GROUPS]] = i
                found[_GROUPS] += 1
            table[row, _TALLY] += 1
            ids[i] = table[row, _TALLY] >> 32
    return len(keys)


@kernel
def _move_groups(source: Ints, target: Ints) -> None:
    """Put the rows of a full table where a search of a larger one will find them."""
    for old in range(len(source)):
        if source[old, _TALLY]:
            row = _home(source[old, _KEY], len(target))
            while target[row, _TALLY]:
                row = row + 1 if row + 1 < len(target) else 0
            target[row, _KEY] = source[old, _KEY]
            target[row, _TALLY] = source[old, _TALLY]


def places_in_order(symbols: list[Any]) -> Ints:
    """Return the place that each symbol or sequence would have if they were sorted."""
    try:
        order = sorted(range(len(symbols)), key=symbols.__getitem__)
    except TypeError:  # Pairs across two streams may have both ints and str.
        order = sorted(range(len(symbols)), key=lambda i: (type(symbols[i]) is str, symbols[i]))
    places = np.empty(len(symbols), np.int64)
    places[order] = np.arange(len(symbols))
    return places

"""A growing map from an id to many ids, at four bytes an entry and eight a key."""

import sys
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import LOW_32, Ints, ints, joined, offsets_of, ranges, run_starts
from atomese.support.kernels import kernel, unchecked_kernel

_SCAN_BLOCK = 1 << 15  # The scratch arrays of so few entries stay in the cache, and are reused.
_HIGH = int(sys.byteorder == "little")  # Which half of an entry, in memory, is its key.
_DENSE = 2  # Counting takes four bytes for every possible key, so keys must be about this dense.
_SMALL_RUN = 256  # A run of no more entries is always merged with the next.
_Columns = tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint32]]
_Scan = Callable[[int, int], tuple[Ints, Ints]]


class _Run(NamedTuple):
    keys: NDArray[np.uint32]  # sorted and distinct
    bounds: NDArray[np.uint32]
    values: NDArray[np.uint32]
    key_view: memoryview  # These two give Python ints quickly.
    bound_view: memoryview

    @classmethod
    def of(cls, parts: list[NDArray[np.uint64]]) -> "_Run":
        """Sort the entries of some arrays into a run. This may empty the list."""
        keys, bounds, values = _by_counting(parts) or _by_sorting(parts)
        return cls(keys, bounds, values, keys.data, bounds.data)

    def entries(self) -> NDArray[np.uint64]:
        return _entries(ints(np.repeat(self.keys, np.diff(self.bounds))), ints(self.values))

    def spans(self, keys: NDArray[np.uint32]) -> tuple[Ints, Ints]:
        """Return where each key's values start, and how many there are."""
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        starts = ints(self.bounds[at])
        return starts, (self.bounds[at + 1] - starts) * (self.keys[at] == keys)


def _entries(keys: Ints, values: Ints) -> NDArray[np.uint64]:
    return (keys << 32 | values).view(np.uint64)


def _by_sorting(parts: list[NDArray[np.uint64]]) -> _Columns:
    entries = np.concatenate(parts)
    parts.clear()
    entries.sort()
    halves = entries.view(np.uint32)
    keys = halves[_HIGH::2]
    values = halves[1 - _HIGH :: 2]
    starts = run_starts(keys)
    return keys[starts], np.append(starts, len(keys)).astype(np.uint32), values.copy()


def _by_counting(parts: list[NDArray[np.uint64]]) -> _Columns | None:
    """Sort in linear time and with little scratch, if the keys are dense and the values ascend."""
    count = sum(map(len, parts))
    if count < _SCAN_BLOCK:
        return None
    highest_key = max(int(part.max(initial=0)) for part in parts) >> 32
    if highest_key > _DENSE * count:
        return None
    places = np.zeros(highest_key + 1, np.uint32)
    last = 0
    for part in parts:
        last = _count_keys(part.view(np.int64), places, last)
        if last < 0:
            return None
    keys = places.nonzero()[0]
    values = np.empty(count, np.uint32)
    bounds = offsets_of(places[keys]).astype(np.uint32)
    places[keys] = bounds[:-1]
    for part in parts:
        _place_values(part.view(np.int64), places, values)
    return keys.astype(np.uint32), bounds, values


@kernel
def _count_keys(entries: Ints, counts: NDArray[np.uint32], last: int) -> int:
    """Count each key, and return the last value; or -1 if a value is below the one before."""
    for entry in entries:
        if entry & LOW_32 < last:
            return -1
        last = entry & LOW_32
        counts[entry >> 32 & LOW_32] += 1
    return last


@kernel
def _place_values(entries: Ints, places: NDArray[np.uint32], values: NDArray[np.uint32]) -> None:
    """Put each value at the next free place of its key."""
    for entry in entries:
        key = entry >> 32 & LOW_32
        values[places[key]] = entry & LOW_32
        places[key] += 1


@unchecked_kernel("uint32[::1], uint32[::1], uint32[::1], int64, int64[::1], int64")
def _copy_values(keys: Any, bounds: Any, values: Any, key: int, found: Ints, count: int) -> int:
    """Do `Multimap.copy_values` for one run, which has at least one key."""
    at = 0
    candidates = len(keys)
    while candidates > 1:
        half = candidates >> 1
        if keys[at + half] <= key:
            at += half
        candidates -= half
    if keys[at] == key:
        for i in range(bounds[at], bounds[at + 1]):
            if count < len(found):
                found[count] = values[i]
            count += 1
    return count


class Multimap:
    """Sorted runs, each under half the size of the one before, so that catching up is cheap."""

    def __init__(self) -> None:
        # How far the scans have got, the runs, and the range that was scanned for each.
        self._state: tuple[int, tuple[_Run, ...], tuple[range, ...]] = 0, (), ()

    def catch_up(self, size: int, scan: _Scan, lasting: int = 0) -> "Multimap":
        """Add the keys and values that `scan(start, stop)` finds past the last `size`.

        What it finds from `lasting` on is kept apart, so that `cut_back` to there loses no more.
        """
        if self._state[0] < lasting < size:
            self._extend(lasting, scan, 0)
        if self._state[0] < size:
            self._extend(size, scan, lasting if lasting < size else 0)
        return self

    def _extend(self, size: int, scan: _Scan, merge_from: int) -> None:
        first, runs, spans = self._state
        blocks = range(first, size, _SCAN_BLOCK)
        parts = [_entries(*scan(start, min(start + _SCAN_BLOCK, size))) for start in blocks]
        count = sum(map(len, parts))
        if count:
            while runs and spans[-1].start >= merge_from:
                if len(runs[-1].values) > max(2 * count, _SMALL_RUN):
                    break
                count += len(runs[-1].values)
                parts.append(runs[-1].entries())
                first = spans[-1].start
                runs = runs[:-1]
                spans = spans[:-1]
            runs = (*runs, _Run.of(parts))
            spans = (*spans, range(first, size))
        self._state = size, runs, spans  # Replaced whole, for Ctrl-C.

    def cut_back(self, size: int) -> None:
        """Forget what was scanned from `size` on."""
        seen, runs, spans = self._state
        while spans and spans[-1].stop > size:
            seen = spans[-1].start
            runs = runs[:-1]
            spans = spans[:-1]
        self._state = min(seen, size), runs, spans

    def values(self) -> list[NDArray[np.uint32]]:
        """Return every value, in a few arrays."""
        return [run.values for run in self._state[1]]

    def of_key(self, key: int) -> list[NDArray[np.uint32]]:
        """Return one key's values, in a few arrays."""
        found = []
        for _, _, values, keys, bounds in self._state[1]:
            if key <= keys[-1]:
                at = bisect_left(keys, key)
                if keys[at] == key:
                    found.append(values[bounds[at] : bounds[at + 1]])
        return found

    def copy_values(self, key: int, found: Ints, count: int) -> int:
        """Put one key's values after the first `count` of `found`, and return the new count.

        Values that do not fit are only counted. `found` is a contiguous array of int64.
        """
        for keys, bounds, values, _, _ in self._state[1]:
            count = _copy_values(keys, bounds, values, key, found, count)
        return count

    def keys_between(self, start: int, stop: int) -> Ints:
        """Return the keys in a range. One may repeat."""
        runs = (run.keys for run in self._state[1])
        parts = [k[bisect_left(k.data, start) : bisect_left(k.data, stop)] for k in runs]
        return joined(parts)

    def get(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return each value of each key, beside that key's index. MISSING has no values."""
        wanted = keys.astype(np.uint32)
        rows = [np.empty(0, np.int64)]
        found = [np.empty(0, np.uint32)]
        for run in self._state[1]:
            starts, lengths = run.spans(wanted)
            rows.append(np.repeat(np.arange(len(keys)), lengths))
            found.append(run.values[ranges(starts, lengths)])
        return np.concatenate(rows), np.concatenate(found, dtype=np.int64)

    def sizes(self, keys: Ints) -> Ints:
        """Return how many values each key has."""
        wanted = keys.astype(np.uint32)
        total = np.zeros(len(keys), np.int64)
        for run in self._state[1]:
            total += run.spans(wanted)[1]
        return total

"""An append-only map from an id to many ids, at four bytes an entry and eight a key."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Ints, ints, ranges, run_starts

_SCAN_BLOCK = 1 << 20


class _Run(NamedTuple):
    keys: NDArray[np.uint32]  # sorted and distinct
    bounds: NDArray[np.uint32]
    values: NDArray[np.uint32]

    @classmethod
    def of(cls, entries: NDArray[np.uint64]) -> "_Run":
        entries.sort()
        keys = (entries >> np.uint64(32)).astype(np.uint32)
        starts = run_starts(keys)
        bounds = np.append(starts, len(keys)).astype(np.uint32)
        return cls(keys[starts], bounds, entries.astype(np.uint32))

    def entries(self) -> NDArray[np.uint64]:
        return _entries(ints(np.repeat(self.keys, np.diff(self.bounds))), ints(self.values))

    def spans(self, keys: NDArray[np.uint32]) -> tuple[Ints, Ints]:
        """Return where each key's values start, and how many there are."""
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        starts = ints(self.bounds[at])
        return starts, (self.bounds[at + 1] - starts) * (self.keys[at] == keys)


def _entries(keys: Ints, values: Ints) -> NDArray[np.uint64]:
    return (keys << 32 | values).view(np.uint64)


class Multimap:
    """Sorted runs, each under half the size of the one before, so that catching up is cheap."""

    def __init__(self) -> None:
        self._state: tuple[int, tuple[_Run, ...]] = (0, ())  # Replaced whole, for Ctrl-C.

    def catch_up(self, size: int, scan: Callable[[int, int], tuple[Ints, Ints]]) -> "Multimap":
        """Add the keys and values that `scan(start, stop)` finds past the last `size`."""
        seen, runs = self._state
        if seen < size:
            blocks = range(seen, size, _SCAN_BLOCK)
            parts = [_entries(*scan(start, min(start + _SCAN_BLOCK, size))) for start in blocks]
            if count := sum(map(len, parts)):
                while runs and len(runs[-1].values) <= max(2 * count, 256):
                    count += len(runs[-1].values)
                    parts.append(runs[-1].entries())
                    runs = runs[:-1]
                runs += (_Run.of(np.concatenate(parts)),)
            self._state = size, runs
        return self

    def values(self) -> list[NDArray[np.uint32]]:
        """Return every value, in a few arrays."""
        return [run.values for run in self._state[1]]

    def of_key(self, key: int) -> list[NDArray[np.uint32]]:
        """Return one key's values, in a few arrays."""
        found = []
        for keys, bounds, values in self._state[1]:
            at = bisect_left(keys.data, key)
            if at < len(keys) and keys.item(at) == key:
                found.append(values[bounds.item(at) : bounds.item(at + 1)])
        return found

    def keys_between(self, start: int, stop: int) -> Ints:
        """Return the keys in a range. One may repeat."""
        runs = (run.keys for run in self._state[1])
        parts = [k[bisect_left(k.data, start) : bisect_left(k.data, stop)] for k in runs]
        return np.concatenate([ints([]), *parts])

    def get(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return each value of each key, beside that key's index. MISSING has no values."""
        wanted = keys.astype(np.uint32)
        rows, found = [np.empty(0, np.int64)], [np.empty(0, np.uint32)]
        for run in self._state[1]:
            starts, lengths = run.spans(wanted)
            rows.append(np.repeat(np.arange(len(keys)), lengths))
            found.append(run.values[ranges(starts, lengths)])
        return np.concatenate(rows), np.concatenate(found, dtype=np.int64)

    def sizes(self, keys: Ints) -> Ints:
        wanted, total = keys.astype(np.uint32), np.zeros(len(keys), np.int64)
        for run in self._state[1]:
            total += run.spans(wanted)[1]
        return total

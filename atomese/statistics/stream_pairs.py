"""The pair counts of streams, added up over the runs of their index."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from atomese.atoms.settings import Settings
from atomese.statistics.counting import tallies
from atomese.statistics.formulas import sums_by
from atomese.streams.index.runs import SuffixRun, summed_rows
from atomese.streams.index.stream_index import StreamIndex
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL
from atomese.support.arrays import LOW_32, Floats, Ints, ints

_EFFORT = 1 << 24  # Bounds the pairs that are sorted at once.


class _RunPairs(NamedTuple):
    keys: Ints  # The left symbol above the right one, ascending.
    counts: Ints
    left_sums: Floats  # By symbol. The last entry is 0, and stands for any larger symbol.
    right_sums: Floats
    total: int


def _summed(keys: list[Ints], counts: list[Ints]) -> tuple[Ints, Ints]:
    if len(keys) == 1:
        return keys[0], counts[0]
    joined = np.concatenate(keys)
    firsts, sums = summed_rows([joined], np.concatenate(counts))
    return joined[firsts], sums


def _count_pairs(run: SuffixRun, window: int) -> _RunPairs:
    signs, keys, counts = run.signs(), [], []
    size = tallies.chunk_size_for(Settings(1, window), _EFFORT)
    for sign in (1, -1) if signs.min() < 0 else (1,):
        text = np.where((signs == sign) & (run.text >= FIRST_SYMBOL), run.text, tallies.BREAK)
        for chunk in tallies.chunks([text], size, window):
            pairs = tallies.tally_pairs(chunk.astype(np.int32), len(chunk) - window, window)
            lefts, rights = ints(pairs.symbols.reshape(-1, 2)).T
            keys.append(lefts << 32 | rights)
            counts.append(sign * pairs.counts)
    all_keys, sums = _summed(keys, counts)
    symbols = int(run.text.max()) + 2
    margins = sums_by(all_keys >> 32, sums, symbols), sums_by(all_keys & LOW_32, sums, symbols)
    return _RunPairs(all_keys, sums, *margins, int(sums.sum()))


class StreamPairs:
    """The pairs up to `window` apart. Each run is counted once, so an edit costs only its own."""

    def __init__(self, index: StreamIndex, window: int) -> None:
        self._runs = [_pairs_of(run, window) for run in index.counted_runs()]

    def count(self, left: int, right: int) -> int:
        key, count = left << 32 | right, 0
        for keys, counts, *_ in self._runs:
            if (at := keys.searchsorted(key)) < len(keys) and keys[at] == key:
                count += counts.item(at)
        return count

    def margins(self, left: int, right: int) -> tuple[float, float]:
        """Count the pairs that one symbol starts, and those that another ends."""
        starting = sum(run.left_sums.take(left, mode="clip") for run in self._runs)
        ending = sum(run.right_sums.take(right, mode="clip") for run in self._runs)
        return float(starting), float(ending)

    def total(self) -> int:
        return sum(run.total for run in self._runs)

    def columns(self) -> tuple[Ints, Ints, Ints]:
        """Return every pair's left symbol, right symbol and count."""
        keys, counts = _summed([run.keys for run in self._runs], [run.counts for run in self._runs])
        return keys >> 32, keys & LOW_32, counts


def _pairs_of(run: SuffixRun, window: int) -> _RunPairs:
    return run.derived(("pairs", window), lambda: _count_pairs(run, window))

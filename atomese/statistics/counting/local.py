"""Counting on this machine's threads, with the tallies waiting in a temporary file."""

import os
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.settings import Settings
from atomese.statistics.counting import runs
from atomese.support.arrays import Codes
from atomese.support.files import naming_errors

_KEPT_IN_MEMORY = 1 << 24


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def running_ahead(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Yield futures in order, having started `ahead` more, so that results cannot pile up."""
    started: deque[Any] = deque()
    for future in futures:
        started.append(future)
        if len(started) > ahead:
            yield started.popleft()
    while started:
        yield started.popleft()


class _Stored(NamedTuple):
    """Where in the file an array is. `empty` has its type and the shape of its rows."""

    offset: int
    row_bytes: int
    empty: NDArray[Any]


class Threads:
    """Threads need no `__main__` guard, and the kernels and NumPy release the GIL."""

    def __init__(self, how: Settings, workers: int, folder: Path | None) -> None:
        self._how, self._workers = how, workers
        place = str(folder or tempfile.gettempdir())
        self._place = f"a temporary file in {place}"
        # The file has no name, so the system frees it however the process ends.
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY, dir=place)  # noqa: SIM115
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(workers, "atomese")
        self._chunks: list[list[tuple[list[_Stored], NDArray[Any]]]] = []

    def count(self, chunks: Iterable[Codes]) -> int:
        """Tally the chunks, and return how many parts the totals will come in."""
        futures = (self._pool.submit(self._count, chunk) for chunk in chunks)
        self._chunks = [future.result() for future in running_ahead(futures, self._workers)]
        return len(runs.bucket_ranges(len(self._chunks)))

    def totals(self) -> Iterator[runs.Totals]:
        ranges = runs.bucket_ranges(len(self._chunks))
        futures = (self._pool.submit(self._total, *each) for each in ranges)
        return (future.result() for future in running_ahead(futures, self._workers))

    def close(self) -> None:
        try:
            self._pool.shutdown(cancel_futures=True)
        finally:
            with suppress(OSError):  # On a full disk, closing repeats the write that failed.
                self._file.close()

    def _count(self, chunk: Codes) -> list[tuple[list[_Stored], NDArray[Any]]]:
        found = runs.count_chunk(chunk, self._how)
        return [([self._write(column) for column in run.rows], run.bounds) for run in found]

    def _total(self, first: int, last: int) -> runs.Totals:
        def rows(columns: list[_Stored], bounds: NDArray[Any]) -> runs.TallyRows:
            start, stop = bounds.item(first), bounds.item(last)
            return runs.TallyRows(*(self._read(column, start, stop) for column in columns))

        shares = [[rows(*run) for run in chunk] for chunk in self._chunks]
        return runs.total_shares(shares, self._how)

    def _write(self, array: NDArray[Any]) -> _Stored:
        with self._lock, naming_errors("write", self._place):
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(array.reshape(-1).view(np.uint8).data)
        return _Stored(offset, array[:1].nbytes, array[:0].copy())

    def _read(self, stored: _Stored, start: int, stop: int) -> NDArray[Any]:
        if start == stop:
            return stored.empty
        with self._lock, naming_errors("read", self._place):
            self._file.seek(stored.offset + start * stored.row_bytes)
            content = self._file.read((stop - start) * stored.row_bytes)
        return np.ndarray((stop - start, *stored.empty.shape[1:]), stored.empty.dtype, content)

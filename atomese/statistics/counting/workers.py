"""The workers that count chunks: threads of this machine, or a dask cluster."""

import os
import tempfile
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.settings import Settings
from atomese.errors import AtomeseError, AtomeseOSError, AtomeseValueError
from atomese.statistics.counting import runs
from atomese.statistics.counting.runs import BUCKETS, HashedRun, Totals, bucket_ranges
from atomese.support.arrays import Codes
from atomese.support.checks import optional_module, wrong_type
from atomese.support.files import naming_errors

_KEPT_IN_MEMORY = 1 << 24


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
        self._how = how
        self._workers = workers
        place = str(folder or tempfile.gettempdir())
        self._place = f"a temporary file in {place}"
        # The file has no name, so the system frees it however the process ends. It outlives
        # this method, so `close` closes it, and no `with`.
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY, dir=place)  # noqa: SIM115
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(workers, "atomese")
        self._chunks: list[list[tuple[list[_Stored], NDArray[Any]]]] = []

    def count(self, chunks: Iterable[Codes]) -> int:
        """Tally the chunks, and return how many parts the totals will come in."""
        futures = (self._pool.submit(self._count, chunk) for chunk in chunks)
        self._chunks = [future.result() for future in running_ahead(futures, self._workers)]
        return len(bucket_ranges(len(self._chunks)))

    def totals(self) -> Iterator[Totals]:
        ranges = bucket_ranges(len(self._chunks))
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

    def _total(self, first: int, last: int) -> Totals:
        def rows(columns: list[_Stored], bounds: NDArray[Any]) -> runs.TallyRows:
            start = bounds.item(first)
            stop = bounds.item(last)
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


# Tallies are split this many ways at a time. All ways at once would take chunks**2 tasks.
_FAN = 16


class Cluster:
    """A chunk travels inside its task, so a lost one is recomputed, and no disk is shared."""

    def __init__(self, how: Settings, client: Any) -> None:
        distributed = optional_module("distributed", "dask")
        if not isinstance(client, distributed.Client) or client.asynchronous:
            raise wrong_type("client", "a blocking dask.distributed.Client", client)
        if client.status != "running":
            raise AtomeseValueError(f"the dask client is {client.status}; connect a new one")
        self._how = how
        self._client = client
        self._chunks: list[Any] = []

    def count(self, chunks: Iterable[Codes]) -> int:
        """Tally the chunks, and return how many parts the totals will come in."""
        with self._naming_failures():
            for future in running_ahead(map(self._start, chunks), self._ahead()):
                error = future.exception()  # Waits, and fetches no data.
                if error is not None:
                    raise error
        return _count_parts(len(self._chunks), 0, BUCKETS)

    def totals(self) -> Iterator[Totals]:
        with self._naming_failures():
            futures = self._exchange(self._chunks, 0, BUCKETS)
            yield from (future.result() for future in running_ahead(futures, self._ahead()))

    def close(self) -> None:
        with suppress(Exception):  # A lost cluster has nothing to free, and was reported.
            self._client.cancel(self._chunks)  # All that depends on them goes too.

    def _start(self, chunk: Codes) -> Any:
        symbols = runs.narrowed(chunk)
        packed = zlib.compress(symbols.data, 1)
        self._chunks.append(self._submit(count_packed, packed, symbols.dtype.str, self._how))
        return self._chunks[-1]

    def _exchange(self, tallies: list[Any], first: int, last: int) -> Iterator[Any]:
        """Start the totals of a range of buckets, from runs that hold all of its rows."""
        for start, stop in bucket_ranges(min(len(tallies), _FAN), first, last):
            shares = [self._submit(runs.share_of, each, start, stop) for each in tallies]
            if _is_final(len(tallies), start, stop):
                yield self._submit(runs.total_shares, shares, self._how)
            else:
                batches = (shares[at : at + _FAN] for at in range(0, len(shares), _FAN))
                sums = [self._submit(runs.sum_shares, batch, self._how) for batch in batches]
                yield from self._exchange(sums, start, stop)

    def _submit(self, task: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(task, *arguments, pure=False)

    def _ahead(self) -> int:
        return max(2 * int(sum(self._client.nthreads().values())), _FAN)

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except AtomeseError:
            raise
        except Exception as error:
            raise AtomeseOSError(
                f"the cluster could not finish the count ({type(error).__name__}: {error}); its "
                "scheduler and workers need this version of atomese, and their logs say more"
            ) from error


def count_packed(packed: bytes, dtype: str, how: Settings) -> list[HashedRun]:
    return runs.count_chunk(np.frombuffer(zlib.decompress(packed), dtype).astype(np.int32), how)


def _is_final(tallies: int, start: int, stop: int) -> bool:
    return tallies <= _FAN or stop - start == 1


def _count_parts(tallies: int, first: int, last: int) -> int:
    ranges = bucket_ranges(min(tallies, _FAN), first, last)
    sums = -(-tallies // _FAN)
    return sum(1 if _is_final(tallies, *each) else _count_parts(sums, *each) for each in ranges)

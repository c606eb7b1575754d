"""Counting on the workers of a dask cluster. Dask schedules, moves, spills and recomputes."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from atomese.atoms.settings import Settings
from atomese.errors import AtomeseError, AtomeseOSError, AtomeseValueError
from atomese.statistics.counting import runs
from atomese.statistics.counting.local import running_ahead
from atomese.statistics.counting.runs import BUCKETS, HashedRun, Totals, bucket_ranges
from atomese.support.arrays import Codes
from atomese.support.checks import optional_module, wrong_type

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
        self._how, self._client = how, client
        self._chunks: list[Any] = []

    def count(self, chunks: Iterable[Codes]) -> int:
        """Tally the chunks, and return how many parts the totals will come in."""
        with self._naming_failures():
            for future in running_ahead(map(self._start, chunks), self._ahead()):
                if (error := future.exception()) is not None:  # Waits, and fetches no data.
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
    ranges, sums = bucket_ranges(min(tallies, _FAN), first, last), -(-tallies // _FAN)
    return sum(1 if _is_final(tallies, *each) else _count_parts(sums, *each) for each in ranges)

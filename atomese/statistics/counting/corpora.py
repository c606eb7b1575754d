"""`observe_files`: counting corpora that are too large to hold."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from atomese.atoms import settings
from atomese.atoms.access import Store, writing
from atomese.atoms.settings import Settings, checked_settings
from atomese.atoms.types import AtomType, Token, check_level
from atomese.corpora.opening import source_name
from atomese.corpora.reading import CORPUS_DOCS, Reading
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.reading import SymbolReader, size_of
from atomese.statistics.counting.recording import add_ngrams_of_nodes, add_window_pairs
from atomese.statistics.counting.runs import Totals
from atomese.statistics.counting.tallies import chunk_size_for, chunks, reach
from atomese.statistics.counting.workers import Cluster, Threads
from atomese.statistics.docs import STATISTIC_DOCS
from atomese.support.arrays import ints
from atomese.support.checks import instance, integer
from atomese.support.cores import available_cores
from atomese.support.docstrings import fill_docstring
from atomese.support.files import PathLike, as_path, naming_errors

MAX_WORKERS = 1024
_USUAL_EFFORT = 1 << 22
_LEAST_EFFORT = 1 << 17
_MOST_EFFORT = 1 << 27


@fill_docstring(STATISTIC_DOCS | CORPUS_DOCS)
def observe_files(
    paths: PathLike | Iterable[PathLike],
    order: int = 7,
    min_count: int = 1,
    client: Any = None,
    *,
    level: AtomType = Token,
    window: int | None = None,
    lowercase: bool = False,
    unit: str = "line",
    format: str | None = None,
    encoding: str = "utf-8",
    field: str | None = None,
    workers: int | None = None,
    chunk_size: int | None = None,
    temp_dir: PathLike | None = None,
    progress: bool | None = None,
) -> AtomSpace:
    """Count files of any size into a new space, exactly as `observe` and then `prune` would.

    What is seen under `min_count` times never enters the space, so memory follows what is kept.
    Workers count overlapping chunks of the text, and sort their counts by a hash. They then add up
    one range of hashes at a time. N-grams are told apart by their symbols, so the counts are exact.

    Parameters
    ----------
    %(paths)s
    %(order)s
    min_count : int, default 1
        Keep only the n-grams and pairs that were seen this often. Single tokens always stay.
    client : dask.distributed.Client, optional
        Count on this client's cluster, instead of on this machine's threads. `workers` and
        `temp_dir` then play no part.
    level : AtomType, default Token
        The type of the symbols. At any other level, white space separates those of plain text.
    %(window)s
    %(lowercase)s
    %(unit)s
    %(format)s
    %(encoding)s
    %(field)s
    workers : int, optional
        The number of threads. The default is one for each core.
    chunk_size : int, optional
        About how many symbols one task counts. It never changes the counts.
    temp_dir : str or Path, optional
        Where the threads' partial counts wait, in a nameless file. The default is the system's
        temporary folder.
    progress : bool, optional
        Whether to show bars on standard error. By default they show if that is a terminal.

    Returns
    -------
    AtomSpace
        A new space with the counts.

    Raises
    ------
    %(unreadable)s

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("cats.txt").write_text("the cat\\nthe hat\\nthis cat\\n")
    >>> successors(observe_files("cats.txt", order=3, min_count=2), "th")
    {'e': 2}
    >>> pair_counts(observe_files("cats.txt", 2, level=Word, window=6), level=Word)["the", "cat"]
    1
    """
    from tqdm import tqdm

    how = checked_settings(order, window, lowercase, min_count)
    level = check_level(level)
    hidden = None if progress is None else not instance("progress", progress, bool)
    size = _chunk_size(how, chunk_size)
    folder = _writable_folder(temp_dir)
    threads = available_cores() if workers is None else integer("workers", workers, 1, MAX_WORKERS)
    reading = Reading(unit, format, encoding, field)
    files = reading.files(paths)
    total_bytes = _readable_bytes(files)
    space = AtomSpace()
    bar = partial(tqdm, disable=hidden, leave=bool(progress), delay=0 if progress else 0.5)

    @writing
    def fill(store: Store, counter: Threads | Cluster) -> None:
        with bar(desc="counting", total=total_bytes, unit="B", unit_scale=True) as counting:
            reader = SymbolReader(store, level, lowercase, reading, counting.update)
            parts = counter.count(chunks(reader.symbols(files), size, reach(how)))
        with bar(counter.totals(), desc="summing", total=parts, unit=" parts") as summing:
            _record(store, level, how, summing, parts)
        named = replace(how, sources=tuple(map(source_name, files)))
        settings.record(store, level, settings.combined(store, level, named))

    counter = Threads(how, threads, folder) if client is None else Cluster(how, client)
    with closing(counter):
        fill(space._store, counter)
    return space


def _chunk_size(how: Settings, asked: int | None) -> int:
    """Keep to sizes at which neither the number of tasks nor one task's memory runs away."""
    if asked is None:
        return chunk_size_for(how, _USUAL_EFFORT)
    least = chunk_size_for(how, _LEAST_EFFORT)
    most = chunk_size_for(how, _MOST_EFFORT)
    return min(max(integer("chunk_size", asked, 1), least), most)


def _writable_folder(temp_dir: PathLike | None) -> Path | None:
    if temp_dir is None:
        return None
    folder = as_path(temp_dir)
    with naming_errors("write a temporary file in", folder), tempfile.TemporaryFile(dir=folder):
        return folder


def _readable_bytes(files: list[Path]) -> int | None:
    """Find an unreadable file now, not hours in. Return the total size, if all have one."""
    if not files:
        raise AtomeseValueError("there are no files to count: the list of paths is empty")
    sizes = []
    for path in files:
        with naming_errors("read", path):
            sizes.append(size_of(path))
            if sizes[-1] is not None:  # Opening a pipe would use it up.
                path.open("rb").close()
    return None if None in sizes else sum(filter(None, sizes))


def _record(
    store: Store, level: AtomType, how: Settings, totals: Iterable[Totals], parts: int
) -> None:
    tokens = len(store)
    atoms = 0
    for done, part in enumerate(totals, 1):
        for grams in part.ngrams:
            add_ngrams_of_nodes(store, level, grams)
            atoms += 5 * len(grams.counts)  # A node, and two links for each of two splits.
        for pairs in part.pairs:
            add_window_pairs(store, how.window, ints(pairs.symbols) - 1, pairs.counts)
            atoms += len(pairs.counts)
        if done == parts // 8 + 1 < parts:
            # Hashing makes the parts alike, so the first eighth tells how much room all will need.
            store.expect_atoms(tokens + atoms * parts // done)

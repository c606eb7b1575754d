"""Noticing that someone else has replaced a snapshot, even at the same moment as we do."""

import os
import time
from collections.abc import Iterator, MutableMapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from atomese.errors import AtomeseValueError

Fingerprints: TypeAlias = MutableMapping[str, bytes]  # By each file's real path.

_TAIL_BYTES = 64
_LOCK_PATIENCE = 5.0  # In seconds, as is the pause between tries.
_LOCK_PAUSE = 0.002


def fingerprint(file: BinaryIO) -> bytes:
    """Return a regular file's size and last bytes, and leave it at its start.

    A snapshot ends with its checksum, and so does each kind of compressed file. The time of the
    last change would not do: a copy or a `touch` alters it, and two quick saves may share it.
    """
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _TAIL_BYTES, 0))
    tail = file.read()
    file.seek(0)
    return size.to_bytes(8) + tail


def fingerprint_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return fingerprint(file)


def refuse_changed(path: Path, known: Fingerprints) -> None:
    """Refuse a file that was read or written before, and now holds something else."""
    before = known.get(os.path.realpath(path))
    if before and path.is_file() and path.stat().st_size and fingerprint_of(path) != before:
        raise AtomeseValueError(
            f"{path} has changed since this space read or wrote it, and saving would lose that "
            "change; load it again, save to another file, or replace it with overwrite=True"
        )


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Keep other saves out of a folder, for the moment between the last check and the renaming.

    The lock is advisory. Where the system has none, or another program holds it for long, the save
    goes on without it.
    """
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            deadline = time.monotonic() + _LOCK_PATIENCE
            while time.monotonic() < deadline:
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    time.sleep(_LOCK_PAUSE)
        yield

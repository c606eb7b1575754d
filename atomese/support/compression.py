"""Files that are compressed as their names say: .gz, .bz2 or .xz."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

DAMAGED = EOFError, lzma.LZMAError, zlib.error  # Other damage raises an OSError.


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _OPENERS


def opener_of(path: Path) -> Callable[..., Any]:
    """Return `open`, or the function like it that decompresses this file."""
    return _OPENERS[path.suffix.lower()] if is_compressed(path) else open


def compressing(file: BinaryIO, path: Path) -> AbstractContextManager[Any]:
    """Wrap an open file that is to get this path."""
    if not is_compressed(path):
        return nullcontext(file)
    if (opener := opener_of(path)) is gzip.open:  # Its header must not name the temporary file.
        return gzip.GzipFile(path.stem, "wb", fileobj=file, mtime=0)
    packed: AbstractContextManager[Any] = opener(file, "wb")
    return packed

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
_SIGNATURES = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ\0": ".xz"}

DAMAGED = EOFError, lzma.LZMAError, zlib.error  # Other damage raises an OSError.


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _OPENERS


def opener_of(path: Path) -> Callable[..., Any]:
    """Return `open`, or the function like it that decompresses this file."""
    return _OPENERS[path.suffix.lower()] if is_compressed(path) else open


def opener_of_content(path: Path) -> Callable[..., Any]:
    """Like `opener_of`, but by the first bytes of a regular file, which may have been renamed."""
    with path.open("rb") as file:
        opening = file.read(max(map(len, _SIGNATURES)))
    for signature, suffix in _SIGNATURES.items():
        if opening.startswith(signature):
            return _OPENERS[suffix]
    return open


def compressing(file: BinaryIO, path: Path) -> AbstractContextManager[Any]:
    """Wrap an open file that is to get this path."""
    if not is_compressed(path):
        return nullcontext(file)
    opener = opener_of(path)
    if opener is gzip.open:  # Its header must not name the temporary file.
        return gzip.GzipFile(path.stem, "wb", fileobj=file, mtime=0)
    packed: AbstractContextManager[Any] = opener(file, "wb")
    return packed

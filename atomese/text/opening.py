"""Finding the files of a corpus, and opening each as text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from atomese.errors import AtomeseValueError
from atomese.support.checks import instance, items
from atomese.support.files import PathLike, as_path, naming_errors

STANDARD_INPUT = Path("-")

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in OPENERS


def content_suffix(path: Path) -> str:
    """Return the lowercase suffix, less that of any compression."""
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def source_name(path: Path) -> str:
    if path == STANDARD_INPUT:
        return "standard input"
    return path.name.encode(errors="replace").decode()  # A file's name need not be text.


def corpus_files(paths: PathLike | Iterable[PathLike], suffix: str | None = None) -> list[Path]:
    """List files, and those below folders in order of name, without hidden ones.

    With `suffix`, a folder gives only its files of that kind.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else items("paths", paths, "paths")
    files = []
    for path in map(as_path, given):
        with naming_errors("read", path):
            if path == STANDARD_INPUT or not path.is_dir():
                if path != STANDARD_INPUT:
                    path.stat()
                files.append(path)
            elif found := [f for f in _files_below(path) if suffix in (None, content_suffix(f))]:
                files += found
            else:
                raise AtomeseValueError(f"the folder {path} holds no {suffix or 'text'} files")
    return files


def _files_below(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) not in above:  # A link may lead back up.
        for path in sorted(folder.iterdir()):
            if not path.name.startswith("."):
                yield from _files_below(path, (*above, real)) if path.is_dir() else [path]


def codec_of(encoding: str) -> str:
    """Check an encoding's name. UTF-8 may start with a BOM."""
    try:
        "".encode(instance("encoding", encoding, str))
    except (LookupError, ValueError):
        raise AtomeseValueError(f"{encoding!r} is not a text encoding that Python knows") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open a file, a compressed file or `-` for reading. CRLF and CR are read as LF."""
    codec, name = codec_of(encoding), "standard input" if path == STANDARD_INPUT else path
    with naming_errors("read", name), ExitStack() as stack:
        if path == STANDARD_INPUT:
            file = io.TextIOWrapper(sys.stdin.buffer, codec)
            stack.callback(file.detach)
        else:
            opener = OPENERS.get(path.suffix.lower(), open)
            file = stack.enter_context(opener(path, "rt", encoding=codec))
        try:
            yield file
        except UnicodeError as error:
            raise AtomeseValueError(
                f"{name} is not {encoding} text ({getattr(error, 'reason', error)}); name its "
                "encoding with --encoding, or with encoding= in Python"
            ) from None
        except (EOFError, lzma.LZMAError, zlib.error) as error:
            raise AtomeseValueError(f"cannot decompress {name}: {error}") from None

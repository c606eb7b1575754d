"""Finding the files of a corpus, and opening text files, compressed or not."""

import codecs
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from atomese.errors import AtomeseValueError
from atomese.support.checks import instance, lines_of
from atomese.support.compression import DAMAGED, is_compressed, opener_of
from atomese.support.file_kinds import kind_of
from atomese.support.files import (
    PathLike,
    as_path,
    is_open_as,
    naming_errors,
)

STANDARD_INPUT = Path("-")

# What file managers, archivers and editors leave in a folder.
_LITTER = re.compile(
    r"\..*|(eh)?thumbs\.db|desktop\.ini|\$recycle\.bin|.*:zone\.identifier|__macosx|icon\r"
    r"|__pycache__|~\$.*|.*~|#.*#",
    re.IGNORECASE,
)


def content_suffix(path: Path) -> str:
    """Return the lowercase suffix, less that of any compression."""
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def source_name(path: Path) -> str:
    if path == STANDARD_INPUT:
        return "standard input"
    return path.name.encode(errors="replace").decode()  # A file's name need not be text.


def corpus_files(
    paths: PathLike | Iterable[PathLike], suffixes: str | tuple[str, ...] | None = None
) -> list[Path]:
    """List files, and the texts below folders in order of name.

    With `suffixes`, a folder gives only its files of those kinds.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else lines_of("paths", paths, "paths")
    files = []
    for path in map(as_path, given):
        with naming_errors("read", path):
            if path != STANDARD_INPUT and stat.S_ISDIR(path.stat().st_mode):
                files += _folder_files(path, suffixes or "")
            else:
                _refuse_our_output(path)
                files.append(path)
    return files


def _folder_files(folder: Path, suffixes: str | tuple[str, ...]) -> list[Path]:
    if found := [path for path in _texts_below(folder) if content_suffix(path).endswith(suffixes)]:
        return found
    kind = suffixes if isinstance(suffixes, str) else suffixes[0]
    raise AtomeseValueError(f"the folder {folder} holds no {kind or 'text'} files")


def _refuse_our_output(path: Path) -> None:
    if path != STANDARD_INPUT and path.is_file() and kind_of(path) == "snapshot":
        raise AtomeseValueError(f"{path} is a snapshot, not a text; leave it out of the corpus")
    if is_open_as(Path("/dev/stdin") if path == STANDARD_INPUT else path, sys.stdout):
        raise AtomeseValueError(
            f"{source_name(path)} is also where the output goes; send that to another file"
        )


def _texts_below(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link may lead back up.
        return
    for path in sorted(folder.iterdir()):
        if _LITTER.fullmatch(path.name):
            continue
        with naming_errors("read", path):
            if path.is_dir():
                yield from _texts_below(path, (*above, real))
            elif _is_input(path):
                yield path


def _is_input(path: Path) -> bool:
    """Pass over what we wrote or are writing. An empty file may be about to get our output."""
    if not path.stat().st_size or is_open_as(path, sys.stdout) or is_open_as(path, sys.stderr):
        return False
    return kind_of(path) is None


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
            if sys.stdin is None:
                raise OSError("it is closed")
            file = io.TextIOWrapper(sys.stdin.buffer, codec)
            stack.callback(file.detach)
        else:
            file = stack.enter_context(opener_of(path)(path, "rt", encoding=codec))
        try:
            yield file
        except UnicodeError as error:
            raise AtomeseValueError(
                f"{name} is not {encoding} text ({getattr(error, 'reason', error)}); name its "
                "encoding with --encoding, or with encoding= in Python"
            ) from None
        except DAMAGED as error:
            raise AtomeseValueError(f"cannot decompress {name}: {error}") from None

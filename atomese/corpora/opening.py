"""Finding the files of a corpus, and opening text files, compressed or not."""

import codecs
import io
import os
import re
import stat
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from atomese.display.printing import counted, preview, visible
from atomese.errors import AtomeseValueError, AtomeseWarning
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
_LEFT_BY_SYSTEM = "hidden, or left by a program"
_SHOWN_FILES = 30


def content_suffix(path: Path) -> str:
    """Return the lowercase suffix, less that of any compression."""
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def source_name(path: Path) -> str:
    if path == STANDARD_INPUT:
        return "standard input"
    return path.name.encode(errors="replace").decode()  # A file's name need not be text.


def corpus_files(
    paths: PathLike | Iterable[PathLike], suffixes: tuple[str, ...] = ()
) -> list[Path]:
    """List files, and the texts below folders in order of name. A warning lists the rest.

    With `suffixes`, a folder gives only its files of those kinds.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else lines_of("paths", paths, "paths")
    files = []
    for path in map(as_path, given):
        with naming_errors("read", path):
            if path != STANDARD_INPUT and stat.S_ISDIR(path.stat().st_mode):
                files += _folder_files(path, suffixes)
            else:
                _refuse_our_output(path)
                files.append(path)
    return files


def _folder_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    texts = []
    passed_over = []
    for path, objection in _entries_below(folder, suffixes):
        if objection is None:
            texts.append(path)
        else:
            passed_over.append((path.relative_to(folder), objection))
    # Litter comes last, so that it cannot crowd a text out of the list.
    passed_over.sort(key=lambda entry: entry[1] == _LEFT_BY_SYSTEM)
    entries = (f"{path} ({objection})" for path, objection in passed_over)
    listed = visible(preview(entries, len(passed_over), _SHOWN_FILES))
    if not texts:
        kind = suffixes[0] if suffixes else "text"
        others = f", only {listed}" if listed else ""
        raise AtomeseValueError(f"the folder {folder} holds no {kind} files{others}")
    if passed_over:
        message = f"passed over {counted(len(passed_over), 'file')} in {folder}: {listed}"
        # Warned from here, a folder that is listed twice is reported once.
        warnings.warn(message, AtomeseWarning, stacklevel=1)
    return texts


def _refuse_our_output(path: Path) -> None:
    if path != STANDARD_INPUT and path.is_file() and kind_of(path) == "snapshot":
        raise AtomeseValueError(f"{path} is a snapshot, not a text; leave it out of the corpus")
    if is_open_as(Path("/dev/stdin") if path == STANDARD_INPUT else path, sys.stdout):
        raise AtomeseValueError(
            f"{source_name(path)} is also where the output goes; send that to another file"
        )


def _entries_below(
    folder: Path, suffixes: tuple[str, ...], above: tuple[Path, ...] = ()
) -> Iterator[tuple[Path, str | None]]:
    """Yield each file, with the reason to pass it over if there is one."""
    real = folder.resolve()
    if real in above:  # A link may lead back up.
        return
    for path in sorted(folder.iterdir()):
        with naming_errors("read", path):
            if _LITTER.fullmatch(path.name):
                yield path, _LEFT_BY_SYSTEM
            elif path.is_dir():
                yield from _entries_below(path, suffixes, (*above, real))
            else:
                yield path, _objection_to(path, suffixes)


def _objection_to(path: Path, suffixes: tuple[str, ...]) -> str | None:
    if is_open_as(path, sys.stdout) or is_open_as(path, sys.stderr):
        return "where the output goes"
    if not path.stat().st_size:  # It may be about to get our output through a pipe.
        return "empty"
    if suffixes and content_suffix(path) not in suffixes:
        return "of another format"
    kind = kind_of(path)
    return None if kind is None else f"an atomese {kind}"


def is_regular(file: IO[Any]) -> bool:
    """Tell whether reading never waits for a writer. On Windows even a pipe says it can seek."""
    try:
        return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    except io.UnsupportedOperation:  # It is in memory.
        return True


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
    codec = codec_of(encoding)
    name = "standard input" if path == STANDARD_INPUT else path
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


def stripped_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Number lines from 1 and strip them, also of a BOM, which files keep when they are joined."""
    for number, line in enumerate(lines, 1):
        yield number, line.strip().removeprefix("\ufeff")

"""Paths, clear errors about files, and replacing a file without ever leaving half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from atomese.errors import (
    AtomeseError,
    AtomeseFileNotFoundError,
    AtomeseOSError,
    AtomeseValueError,
)
from atomese.support.checks import wrong_type

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not isinstance(text := os.fspath(path), str):
        raise wrong_type("a path", "a str or a Path", path)
    try:
        usable = b"\0" not in os.fsencode(text) and text != ""
    except UnicodeError:
        usable = False
    if not usable:
        raise AtomeseValueError(f"{text!a:.200} is not a path")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises for a name like "~x")


@contextmanager
def naming_errors(verb: str, path: object) -> Iterator[None]:
    """Turn an OSError into one of ours that names the file."""
    try:
        yield
    except OSError as error:
        if isinstance(error, AtomeseError | BrokenPipeError):
            raise
        kind = AtomeseFileNotFoundError if isinstance(error, FileNotFoundError) else AtomeseOSError
        ours = kind(f"cannot {verb} {path}: {error.strerror or error}")
        ours.errno = error.errno
        raise ours from error


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only once it is whole and on disk."""
    named = as_path(path)
    with naming_errors("write", named):
        if named.exists() and not named.is_file():  # A device or a pipe must not be renamed over.
            with named.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(named))
        partial = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

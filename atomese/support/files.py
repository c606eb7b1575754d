"""Paths, clear errors about files, and replacing a file without ever leaving half of one."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeAlias

from atomese.errors import (
    AtomeseError,
    AtomeseFileNotFoundError,
    AtomeseOSError,
    AtomeseValueError,
)
from atomese.support.changed_files import Fingerprints, fingerprint_of, refuse_changed, taking_turns
from atomese.support.checks import instance, wrong_type
from atomese.support.compression import compressing
from atomese.support.file_kinds import Kind, kind_of

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_OUTPUT = Path("/dev/stdout")

_MOST_LINKS = 40  # As many symbolic links as Linux follows.

WRITING_DOCS = {
    "overwrite": """
        overwrite : bool, default False
            Whether to replace a file of another kind. By default only an empty file is replaced,
            or one of the same kind that atomese wrote."""
}


def as_path(path: object) -> Path:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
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


def is_open_as(path: Path, stream: IO[Any] | None) -> bool:
    """Tell whether a standard stream was redirected to or from this regular file."""
    try:
        opened = os.fstat(stream.fileno())  # type: ignore[union-attr]
        return stat.S_ISREG(opened.st_mode) and os.path.samestat(opened, path.stat())
    except (AttributeError, OSError, ValueError):  # The stream is closed, or has no descriptor.
        return False


def is_written_in_place(path: Path) -> bool:
    """Tell whether a path is a device, a pipe or an open descriptor, which is never replaced."""
    return _descriptor_of(path) is not None or (path.exists() and not path.is_file())


def check_replaceable(path: Path, kind: Kind, overwrite: bool) -> None:
    """Refuse a read-only file, and without `overwrite` one that holds anything but a `kind`."""
    instance("overwrite", overwrite, bool)
    with naming_errors("write", path):
        if is_written_in_place(path) or not path.exists():
            return
        if not os.access(path, os.W_OK):  # Renaming over it would need no such permission.
            raise PermissionError(errno.EACCES, "it is read-only; write to another file")
        if overwrite or not path.stat().st_size:
            return
        found = kind_of(path)
    if found != kind:
        what = f"is an atomese {found}, not" if found else "exists and is not"
        raise AtomeseValueError(
            f"{path} {what} an atomese {kind}; write to another file, or replace it with "
            "--overwrite, or with overwrite=True in Python"
        )


@contextmanager
def replacing(
    path: PathLike, kind: Kind, overwrite: bool = False, known: Fingerprints | None = None
) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only once it is whole and on disk.

    It is compressed if its name says so. `check_replaceable` tells which files are kept. So is one
    that differs from its entry in `known`, where the new file is then entered.
    """
    named = as_path(path)

    def check() -> None:
        check_replaceable(named, kind, overwrite)
        if known and not overwrite:
            refuse_changed(named, known)

    with naming_errors("write", named):
        check()
        if is_written_in_place(named):
            with _open_in_place(named) as file, compressing(file, named) as packed:
                yield packed
            return
        target = Path(os.path.realpath(named))
        partial = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")
        try:
            with _named_when_whole(partial) as file:
                if target.exists() and hasattr(os, "fchmod"):
                    os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
                with compressing(file, named) as packed:
                    yield packed
                file.flush()
                os.fsync(file.fileno())
            with taking_turns(target.parent):
                check()  # Another program may have written the file while we were writing ours.
                partial.replace(target)
                if known is not None:
                    known[str(target)] = fingerprint_of(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _named_when_whole(path: Path) -> Iterator[BinaryIO]:
    """Create a file. Linux can give it its name last, so a killed process leaves nothing."""
    with ExitStack() as stack:
        try:
            descriptors = os.open("/proc/self/fd", os.O_RDONLY)
            stack.callback(os.close, descriptors)
            nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
        except (AttributeError, OSError):  # Another system, or a file system without this.
            nameless = None
        with path.open("xb") if nameless is None else os.fdopen(nameless, "wb") as file:
            yield file
            if nameless is not None:
                os.link(str(nameless), path, src_dir_fd=descriptors)


def _open_in_place(path: Path) -> BinaryIO:
    """Write through a descriptor itself. Opening its path again would empty a log behind it."""
    descriptor = _descriptor_of(path)
    if descriptor is None:
        return path.open("wb")
    if sys.stdout is not None:
        sys.stdout.flush()
    return os.fdopen(descriptor, "wb", closefd=False)


def _descriptor_of(path: Path) -> int | None:
    """Return the number that a path such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MOST_LINKS):
        if path == STANDARD_OUTPUT:
            return 1
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None

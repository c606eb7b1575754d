"""What each kind of argument to a public call may be. Every call checks through these."""

import os
import re
import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping, MutableSequence, Sequence
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar

from atomese.errors import AtomeseImportError, AtomeseTypeError, AtomeseValueError

T = TypeVar("T")

_LONGEST_PATH = 4096  # PATH_MAX on Linux.
_NAME = re.compile(r"[\w*)\]]\.[A-Za-z]\w{0,7}\Z|\w[/\\]|[/\\]\w")  # A suffix, or a folder.


def wrong_type(name: str, wanted: str, value: object) -> AtomeseTypeError:
    return AtomeseTypeError(
        f"{name} must be {wanted}, not {type(value).__name__} {reprlib.repr(value)}"
    )


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        article = "an" if kind.__name__[0] in "AEIOUaeiou" else "a"
        raise wrong_type(name, f"{article} {kind.__name__}", value)
    return value


def integer(name: str, value: object, low: int, high: int = 2**63 - 1) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise wrong_type(name, "an integer", value)
        value = int(value)
    if not low <= value <= high:
        bound = f"at least {low:,}" if value < low else f"at most {high:,}"
        raise AtomeseValueError(f"{name} must be {bound}")
    return value


def number(name: str, value: object, low: float = -1e308, high: float = 1e308) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise wrong_type(name, "a number", value)
    if value != value or value < low or not value <= high:
        raise AtomeseValueError(f"{name} must be a number from {low:g} to {high:g}")
    return float(value)


def one_of(name: str, value: T, choices: Collection[str]) -> T:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise AtomeseValueError(f"{name} must be one of {listed}, not {reprlib.repr(value)}")
    return value


def items(name: str, value: Iterable[T], wanted: str) -> Iterator[T]:
    """Iterate over a collection whose order does not matter.

    Refuse whatever iterates as something other than what it holds: a string as its letters,
    a mapping as its keys, and a table as its columns.
    """
    if type(value) is list or type(value) is tuple:
        return iter(value)
    if isinstance(value, str | bytes | bytearray):
        raise wrong_type(name, wanted, value)
    if isinstance(value, Mapping):
        raise _mistaken(name, wanted, value, "pass its .keys() or its .values()")
    if _is_table(value):
        raise _mistaken(name, wanted, value, 'pass one column, as in table["name"]')
    try:
        return iter(value)
    except TypeError:
        raise wrong_type(name, wanted, value) from None


def ordered(name: str, value: Iterable[T], wanted: str) -> Iterator[T]:
    """Like `items`, where the order matters. A set is refused, as its order is an accident."""
    if isinstance(value, set | frozenset):
        raise _mistaken(name, wanted, value, "a set has no order, so pass a list")
    return items(name, value, wanted)


def flat(name: str, value: Iterable[T], wanted: str) -> Iterator[T]:
    """Like `ordered`, for one row of single things. An array must have one dimension."""
    each = ordered(name, value, wanted)
    if getattr(value, "ndim", 1) != 1:
        raise _mistaken(name, wanted, value, "pass one of its rows or columns")
    return each


def lines_of(name: str, value: Iterable[Any], wanted: str) -> Iterator[Any]:
    """Like `items`, for texts or sentences. Each row of a 2-D array is one.

    A line that the next may change is copied: a `groupby` group, or a buffer that is reused.
    A set is sorted, so that every run gives the same result.
    """
    lines = items(name, value, wanted)
    if isinstance(value, list | tuple):
        return lines
    if isinstance(value, set | frozenset):
        return iter(sorted(value, key=repr))
    if getattr(value, "shape", ())[1:] == (1,):
        raise _mistaken(name, wanted, value, "it is a single column, so pass array[:, 0]")
    fleeting = (list, Iterator, MutableSequence)
    return (list(x) if type(x) is not str and isinstance(x, fleeting) else x for x in lines)


def refuse_file_names(texts: Sequence[object]) -> None:
    """Refuse the first texts of a corpus if they are the names of files.

    A name has a suffix or a folder, so a text such as "a" is taken whatever files there are.
    """
    names = [str(text) for text in texts if isinstance(text, str) and _is_like_a_name(text)]
    if len(names) < len(texts):
        return
    found = next(filter(names_a_file, names), None)
    if found is not None:
        way = f"Path().glob({found!r})" if "*" in found else f"Path({found!r})"
        raise AtomeseValueError(
            f"{found!r} names a file or a folder, but a str is taken as the text itself; pass "
            f"{way} to read it, or [list({found!r})] to use the name as text"
        )


def _is_like_a_name(text: str) -> bool:
    return len(text) <= _LONGEST_PATH and "\n" not in text and bool(_NAME.search(text))


def names_a_file(text: str) -> bool:
    """Tell whether a text looks like a name, and a file, a folder or a match of it exists."""
    if not _is_like_a_name(text):
        return False
    expanded = os.path.expanduser(text)  # noqa: PTH111  (Path's raises for a name like "~x")
    folder, name = os.path.split(expanded)
    try:
        if "*" in name:
            return any(Path(folder).glob(name))
        return Path(folder, name).exists()
    except (OSError, ValueError):
        return False


def _is_table(value: object) -> bool:
    """Know the tables of pandas, Polars, Arrow and Hugging Face, and ours, with no import."""
    if getattr(value, "ndim", None) == 1:  # The labels of a Series show as its attributes.
        return False
    return hasattr(value, "columns") or hasattr(value, "column_names")


def _mistaken(name: str, wanted: str, value: object, way_out: str) -> AtomeseTypeError:
    kind = type(value).__name__
    shape = getattr(value, "shape", None)
    if shape:
        kind += f" of shape {tuple(shape)}"
    return AtomeseTypeError(f"{name} must be {wanted}, not {kind}; {way_out}")


def optional_module(name: str, extra: str) -> Any:
    """Import a dependency that only an extra installs."""
    try:
        return import_module(name)
    except ImportError as error:
        raise AtomeseImportError(
            f"this needs {name}: install atomese with its '{extra}' extra"
        ) from error

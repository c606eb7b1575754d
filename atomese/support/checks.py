"""Checks of the plain arguments that public calls take."""

import reprlib
from collections.abc import Collection, Iterable, Iterator, MutableSequence
from importlib import import_module
from numbers import Integral, Real
from typing import Any, TypeVar

from atomese.errors import AtomeseImportError, AtomeseTypeError, AtomeseValueError

T = TypeVar("T")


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
    """Iterate over a collection. A string is refused: its letters are rarely what is meant."""
    if isinstance(value, str | bytes | bytearray):
        raise wrong_type(name, wanted, value)
    try:
        return iter(value)
    except TypeError:
        raise wrong_type(name, wanted, value) from None


def lines_of(name: str, value: Iterable[Any], wanted: str) -> Iterator[Any]:
    """Like `items`, and copy each line that the next may change: a `groupby` group, a buffer."""
    lines = items(name, value, wanted)
    if isinstance(value, list | tuple):
        return lines
    fleeting = (list, Iterator, MutableSequence)
    return (list(x) if type(x) is not str and isinstance(x, fleeting) else x for x in lines)


def optional_module(name: str, extra: str) -> Any:
    """Import a dependency that only an extra installs."""
    try:
        return import_module(name)
    except ImportError as error:
        raise AtomeseImportError(
            f"this needs {name}: install atomese with its '{extra}' extra"
        ) from error

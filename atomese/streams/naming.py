"""The names that streams get when the user gives none."""

import re
import secrets
from collections.abc import Iterable
from typing import Any

from atomese.errors import AtomeseValueError

# Each made-up name has a random part, so that any two spaces can be merged.
_RANDOM_BYTES = 8
_WITH_ORIGIN = re.compile(r"(.*):([0-9]{1,18})#[0-9a-f]{16}", re.DOTALL)


def fresh_names(count: int) -> list[str]:
    stem = "stream-" + secrets.token_hex(_RANDOM_BYTES)
    return [stem] if count == 1 else [f"{stem}-{i}" for i in range(count)]


def origin_names(origins: Iterable[tuple[str, int]]) -> list[str]:
    """Make up names that say which source and line each stream came from. A line may repeat."""
    first = secrets.randbits(8 * _RANDOM_BYTES - 1)
    return [f"{source}:{line}#{i:016x}" for i, (source, line) in enumerate(origins, first)]


def origin_of(name: str) -> tuple[str, int] | None:
    """Undo `origin_names`."""
    match = _WITH_ORIGIN.fullmatch(name)
    return (match[1], int(match[2])) if match else None


def name_of_id(id: Any) -> str:
    """Name the stream of a table's events that have this id."""
    try:
        is_missing = id is None or bool(id != id)
    except (TypeError, ValueError):  # pandas' NA is neither equal nor unequal to itself.
        is_missing = True
    if is_missing:
        raise AtomeseValueError(f"an id cannot be {id!r:.40}; drop the events that have no id")
    if isinstance(id, float) and id.is_integer():
        return str(int(id))  # One missing entry makes pandas read a whole column of ints as floats.
    return str(id)

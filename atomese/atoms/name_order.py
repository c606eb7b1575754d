"""How the nodes of one type sort, which is by name unless the name has more to say."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from atomese.atoms.numerals import number_order
from atomese.storage.codes import TOKEN_INSTANCE

if TYPE_CHECKING:
    from atomese.atoms.types import AtomType

# An instance is named `token@stream:position`. One that was made by hand may leave out its stream.
_PLACE = re.compile(r"@(?:([^@]*):)?([0-9]{1,18})\Z")
# The names that the library makes up for streams end in a number, or in a line and a random part.
_LAST_NUMBER = re.compile(r"([0-9]{1,18})(?:#[0-9a-f]{16})?\Z")


def name_order(kind: AtomType) -> Callable[[str], Any]:
    """Return the function that gives a sort key for the name of a node of this type."""
    if kind._is_number:
        return number_order
    return instance_order if kind._code == TOKEN_INSTANCE else str


def instance_order(name: str) -> tuple[Any, ...]:
    """Sort instances by stream and then by position. Those whose names give neither come last."""
    place = _PLACE.search(name)
    if place is None:
        return True, name
    return False, stream_order(place[1] or ""), int(place[2]), name


def stream_order(name: str) -> tuple[str, int, str]:
    """Sort streams by name, reading a number at the end as a number, so line 9 precedes line 10."""
    number = _LAST_NUMBER.search(name)
    if number is None:
        return name, -1, name
    return name[: number.start()], int(number[1]), name

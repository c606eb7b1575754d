"""Kernels that hand one stored atom's name or members straight to Python.

They need neither the lock nor a permit, because an atom's structure never changes. Each takes a
`Structure`'s `columns`, and returns None for an atom that it leaves to `Structure`'s own methods.
"""

from typing import Any

from numba import types as numba_types

from atomese.storage.codes import FIRST_COMPUTED, LINK, UNORDERED
from atomese.storage.hashing import entry
from atomese.support.cheap_calls import python_ints, python_str
from atomese.support.utf8 import PADDING


@entry
def name_if_node(columns: Any, atom: int) -> Any:
    """Return a node's name, without the padding in the high bytes of its last word."""
    types, offsets, words = columns
    if not 0 <= atom < len(types) or types[atom] & LINK:
        return None
    content = words[offsets[atom] : offsets[atom + 1]]
    size = 4 * len(content)
    while size and content[-1] >> 8 * ((size - 1) % 4) & 0xFF == PADDING:
        size -= 1
    return python_str(content, size)


@entry
def members_if_plain(columns: Any, atom: int) -> Any:
    """Return a link's members, if it is ordered and they are all stored."""
    types, offsets, words = columns
    if not 0 <= atom < len(types) or types[atom] & (LINK | UNORDERED) != LINK:
        return None
    members = words[offsets[atom] : offsets[atom + 1]]
    for i in range(len(members)):
        if members[i] >= FIRST_COMPUTED:
            return None
    return python_ints(members)


def entry_points() -> tuple[Any, Any]:
    """Compile both kernels. An entry point checks no array's type, so only the table holds one."""
    words = numba_types.uint32[::1]
    signature = numba_types.Tuple([numba_types.uint16[::1], words, words]), numba_types.int64
    return name_if_node.compile(signature), members_if_plain.compile(signature)

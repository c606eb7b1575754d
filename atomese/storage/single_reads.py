"""Kernels that hand one stored atom's name or members straight to Python.

They need neither the lock nor a permit, because an atom's structure never changes. Each takes a
`Structure`'s `columns`, and returns None for an atom that it leaves to `Structure`'s own methods.
Importing this loads numba, so `fast_path` does so only once that is earned.
"""

from typing import Any

from atomese.storage.codes import FIRST_COMPUTED, LINK, UNORDERED
from atomese.support.kernels import unchecked_kernel
from atomese.support.kernels.cheap_calls import python_ints, python_str
from atomese.support.utf8 import PADDING

_COLUMNS_AND_ATOM = "Tuple((uint16[::1], uint32[::1], uint32[::1])), int64"


@unchecked_kernel(_COLUMNS_AND_ATOM)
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


@unchecked_kernel(_COLUMNS_AND_ATOM)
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

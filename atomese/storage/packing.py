"""A small term as a string of bytes, so that a single compiled call can find it or add it.

The bytes list a term's parts, members first. Each part starts with a byte that UTF-8 never uses:

======== ================================================================================
`NODE`   then a type code, and the UTF-8 of a name, which runs up to the next part
`LINK`   then a type code, and one byte that says how many of the parts before it are its
`ATOM`   then the serial number of a store, and the id of an atom there
`OPAQUE` a part that was too large to pack, or that must be checked as it is added
======== ================================================================================

A term holds those bytes in two pieces, `_tag` and `_packed`. A node's tag is what comes before its
name, which spares joining the two for every node that is made. Any other term's tag is empty.
"""

from functools import cache
from struct import Struct

OPAQUE, ATOM, LINK, NODE = range(0xFC, 0x100)
CODE_BYTES = 2
SERIAL_BYTES = 8
ID_BYTES = 4

MAX_ARITY = 32
MAX_BYTES = 512  # Every link copies the bytes of its members, so this bounds the cost of nesting.
MAX_PARTS = MAX_BYTES // (1 + CODE_BYTES)
UNPACKED = bytes([OPAQUE])

pack_id = Struct("<I").pack


@cache
def node_tag(code: int) -> bytes:
    return bytes([NODE]) + code.to_bytes(CODE_BYTES, "little")


@cache
def link_tags(code: int) -> list[bytes]:
    """Return what ends a link of one type, for each arity."""
    start = bytes([LINK]) + code.to_bytes(CODE_BYTES, "little")
    return [start + bytes([arity]) for arity in range(MAX_ARITY + 1)]


def atom_tag(serial: int) -> bytes:
    return bytes([ATOM]) + serial.to_bytes(SERIAL_BYTES, "little")

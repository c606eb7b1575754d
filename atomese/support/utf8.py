"""Node names in bulk, as slices of one UTF-8 buffer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.support.arrays import Bytes, Ints, offsets_of
from atomese.support.checks import wrong_type

PADDING = 0xFF  # UTF-8 never uses this byte.
TOP_BITS = 0xC0
CONTINUATION = 0x80  # The top bits of a byte that continues a character.


def encode_text(text: str, encoding: str = "utf-8") -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        around = text[max(0, error.start - 20) : error.start + 20]
        raise AtomeseValueError(
            f"{around!a} holds a lone surrogate, which is not text; "
            "decode its source with the right encoding"
        ) from None


class Names(NamedTuple):
    """Name `i` is `text[starts[i]:stops[i]]`. Slices may overlap, and end on whole characters."""

    text: Bytes
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, names: Sequence[str]) -> "Names":
        try:
            joined = "".join(names)
        except TypeError:
            stray = next(name for name in names if not isinstance(name, str))
            raise wrong_type("a name", "a str", stray) from None
        text = np.frombuffer(bytearray(encode_text(joined)), np.uint8)
        bounds = offsets_of(np.fromiter(map(len, names), np.int64, len(names)))
        if len(text) != len(joined):
            bounds = np.append((text & TOP_BITS != CONTINUATION).nonzero()[0], len(text))[bounds]
        return cls(text, bounds[:-1], bounds[1:])


def decode_padded(padded: bytes, bounds: Ints) -> list[str]:
    """Decode the names that lie between byte offsets, each padded with 0xFF."""
    if len(bounds) > 100 and b"\0" not in padded:  # Then NUL can part them, for one split in C.
        parted = np.insert(np.frombuffer(padded, np.uint8), bounds[1:-1], 0)
        return parted.tobytes().translate(None, b"\xff").decode().split("\0")
    return [padded[a:b].rstrip(b"\xff").decode() for a, b in pairwise(bounds.tolist())]

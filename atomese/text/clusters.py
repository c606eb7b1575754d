"""Grapheme clusters, which a reader sees as one character, and their composed spelling."""

from codecs import utf_32_le_decode
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, pairwise
from unicodedata import is_normalized

import numpy as np
import regex

from atomese.atoms.spelling import compose
from atomese.atoms.types import Token
from atomese.support.arrays import Codes, Flags, Ints, offsets_of
from atomese.support.utf8 import encode_text
from atomese.text.encoded import Encoded

# Unicode's cluster, and any combining mark that it leaves out, such as a Burmese vowel sign.
# Flags are paired first, because \X looks back over a whole run of them for each.
_CLUSTER = regex.compile(r"\p{RI}{2}(?=\p{RI})|\X(?:(?<![\r\n])(?=\p{M})\X)*")
_POINT = np.dtype(np.int32)
_JOINING = regex.compile(r"\p{M}|[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LV}\p{GCB=LVT}\r\n]")


def code_points(text: str) -> Codes:
    """Python encodes to "utf-32" without looking up a codec. Its first four bytes are a BOM."""
    return np.frombuffer(bytearray(encode_text(text, "utf-32")), _POINT, -1, 4)


def text_of(points: Codes) -> str:
    return utf_32_le_decode(points.data, "strict", True)[0]


@lru_cache(maxsize=1 << 16)
def may_join(character: str) -> bool:
    """Tell whether a character can draw a neighbour into a cluster. CR and LF do not count."""
    return _JOINING.match(character) is not None


def _ends(parts: list[str]) -> Ints:
    return offsets_of(np.fromiter(map(len, parts), np.int64, len(parts)))[1:] - 1


def inside_clusters(points: Codes, joining: Flags) -> Flags:
    """Tell which code points are not the last of their cluster, given those that `may_join`.

    Two characters that cannot join are always apart, so only the others and their neighbours
    are searched.
    """
    near = joining.copy()
    near[1:] |= joining[:-1]
    near[:-1] |= joining[1:]
    places = near.nonzero()[0]
    near[places[_ends(_CLUSTER.findall(text_of(points[places])))]] = False
    # The search saw distant places side by side, and may have taken a CR and an LF for a cluster.
    near[:-1] &= joining[:-1] | joining[1:]
    return near


def joined_to_next(text: Encoded) -> Flags:
    """Tell where no cut may follow, because a cluster goes on."""
    joining = text.where(may_join) if text.level is Token else None
    if joining is None or not joining.any():
        return np.zeros(len(text), np.bool_)
    points = code_points("".join(text.alphabet))[text.codes]
    breaks = text.bounds[1:-1]
    joined = inside_clusters(np.insert(points, breaks, ord("\n")), np.insert(joining, breaks, 0))
    return np.delete(joined, breaks + np.arange(len(breaks)))


def composed(text: Encoded) -> tuple[Encoded, Ints | None]:
    """Put lines of characters in NFC. If they change, also tell where each position went.

    The last position of a cluster goes to the last of its new form.
    """
    if text.level is not Token or not any(may_join(s) or compose(s) != s for s in text.alphabet):
        return text, None
    whole = text_of(code_points("".join(text.alphabet))[text.codes])
    lines = [whole[start:stop] for start, stop in pairwise(text.bounds.tolist())]
    if all(is_normalized("NFC", line) for line in lines):
        return text, None
    clusters = list(map(_CLUSTER.findall, lines))
    parts = [list(map(compose, line)) for line in clusters]
    ends = _ends(list(chain(*clusters)))
    new_ends = _ends(list(chain(*parts)))
    sizes = np.diff(ends, prepend=-1)
    new_starts = np.r_[0, new_ends[:-1] + 1]
    places = np.arange(len(text)) + np.repeat(new_ends - ends, sizes)
    return Encoded.of(map("".join, parts)), np.maximum(places, np.repeat(new_starts, sizes))


def cuts_as_composed(text: Encoded, find_cuts: Callable[[Encoded], Flags]) -> Flags:
    """Cut lines where their NFC is cut, and so nowhere inside a cluster."""
    new, places = composed(text)
    cuts = find_cuts(new)
    return (cuts if places is None else cuts[places]) & ~joined_to_next(text)

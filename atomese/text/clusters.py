"""Grapheme clusters, which a reader sees as one character, and their composed spelling."""

from functools import lru_cache

import numpy as np
import regex

from atomese.atoms.types import Token
from atomese.support.arrays import Codes, Flags, Ints, offsets_of
from atomese.support.utf8 import encode_text
from atomese.text.encoded import Encoded, compose

# Unicode's cluster, and any combining mark that it leaves out, such as a Burmese vowel sign.
_CLUSTER = regex.compile(r"\X(?:(?<![\r\n])(?=\p{M})\X)*")
_JOINING = regex.compile(r"\p{M}|[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LV}\p{GCB=LVT}\r\n]")


def code_points(text: str) -> Codes:
    return np.frombuffer(bytearray(encode_text(text, "utf-32-le")), np.int32)


def text_of(points: Codes) -> str:
    return str(points.data, "utf-32-le")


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
    return near


def joined_to_next(text: Encoded) -> Flags:
    """Tell where no cut may follow, because a cluster goes on. The text has no line breaks."""
    if text.level is not Token or not (joining := text.where(may_join)).any():
        return np.zeros(len(text), np.bool_)
    points, breaks = code_points("".join(text.alphabet))[text.codes], text.bounds[1:-1]
    joined = inside_clusters(np.insert(points, breaks, ord("\n")), np.insert(joining, breaks, 0))
    return np.delete(joined, breaks + np.arange(len(breaks)))


def composed_clusters(text: str) -> tuple[str, Ints, Ints]:
    """Return a text in NFC, and the last position of each cluster in the text and in that form."""
    clusters = _CLUSTER.findall(text)
    composed = list(map(compose, clusters))
    return "".join(composed), _ends(clusters), _ends(composed)

"""Gaps that lie inside what a reader sees as one character."""

from functools import lru_cache

import numpy as np
import regex

from atomese.atoms.types import Token
from atomese.support.arrays import Flags, run_starts
from atomese.text.encoded import Encoded

_JOINER, _ATTACHED, _PICTURE, _FLAG_HALF = 1, 2, 3, 4
_KINDS = regex.compile(
    r"(\u200d)|([\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}])"
    r"|(\p{Extended_Pictographic}|\p{Emoji_Presentation}(?<!\p{RI}))|(\p{RI})"
)


@lru_cache(maxsize=1 << 16)
def _kind(character: str) -> int:
    match = _KINDS.match(character)
    return (match and match.lastindex) or 0


def joined_to_next(text: Encoded) -> Flags:
    """Tell where no cut may follow: before a combining mark, or inside an emoji sequence."""
    joined = np.zeros(len(text), np.bool_)
    kinds_of = [_kind(symbol) for symbol in text.alphabet] if text.level is Token else []
    if {0, _PICTURE}.issuperset(kinds_of):
        return joined
    kinds = np.array(kinds_of, np.uint8)[text.codes]
    before, after = kinds[:-1], kinds[1:]
    in_emoji = (before == _JOINER) & (after == _PICTURE)
    joined[:-1] = (after == _ATTACHED) | (after == _JOINER) | in_emoji
    ends = text.line_ends()
    if _FLAG_HALF in kinds_of:  # Regional indicators pair up from the start of their run.
        inner = ((before == _FLAG_HALF) & (after == _FLAG_HALF) & ~ends[:-1]).nonzero()[0]
        starts = run_starts(inner - np.arange(len(inner)))
        first = np.repeat(inner[starts], np.diff(starts, append=len(inner)))
        joined[inner[(inner - first) % 2 == 0]] = True
    return joined & ~ends

"""Turning the cuts of a text into lists of tokens, and naming the Word of a token."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from atomese.atoms.spelling import sequence_name
from atomese.atoms.types import AtomType, Token, Word
from atomese.support.arrays import GOLDEN_MULTIPLIER, Codes, Flags, Ints, offsets_of
from atomese.support.kernels import inline_kernel, kernel
from atomese.text.clusters import code_points, text_of
from atomese.text.encoded import Encoded

FindCuts: TypeAlias = Callable[[str], Flags]  # Tells after which characters a token ends.

_START, _STOP = range(2)
_BETWEEN_LINES = "\r\n"  # The one line break that is a token of its own beside any other.


def word_name(word: Sequence[str], level: AtomType) -> str:
    """Name a word as a sequence of its level is named, but escape even a single symbol."""
    return "".join(word) if level is Token else sequence_name([*word, ""], level)[:-1]


def split_text(text: str, cuts: Flags) -> list[str]:
    """Mark each cut with a character that the text lacks, so that `str.split` makes the tokens."""
    mark = 0
    if "\0" in text:
        used = set(map(ord, text))
        mark = next(point for point in range(0xE000, 0xE001 + len(used)) if point not in used)
    marked = np.empty(2 * len(text), np.int32)
    size = mark_cuts(code_points(text), cuts, mark, marked)
    return split_marked(marked[:size], chr(mark))


def split_marked(marked: Codes, mark: str) -> list[str]:
    tokens = text_of(marked).split(mark)
    del tokens[-1]
    return tokens


def split_lines(lines: list[str], find_cuts: FindCuts) -> list[list[str]]:
    """Return the tokens of each of many texts.

    Equal tokens are one str. Making each its own would take a third of the time of cutting, mostly
    for fresh memory and for the cycle collector's visits to it.
    """
    encoded = encode_lines(lines, find_cuts)
    tokens = encoded.symbols()
    return [tokens[first : after - 1] for first, after in pairwise(encoded.bounds.tolist())]


def encode_lines(lines: list[str], find_cuts: FindCuts) -> Encoded:
    """Cut many texts as one, into lines of Words, each of which ends in a line break."""
    text = _BETWEEN_LINES.join([*lines, ""])
    cuts = find_cuts(text)
    sizes = np.fromiter(map(len, lines), np.int64, len(lines))
    bounds = cuts.nonzero()[0].searchsorted(offsets_of(sizes + len(_BETWEEN_LINES)))
    size = int(bounds[-1])
    codes = np.empty(size, np.int32)
    spans = np.empty((size, 2), np.int64)
    slots = np.zeros(2 << size.bit_length(), np.int32)
    distinct = _number_tokens(code_points(text), cuts, slots, codes, spans)
    alphabet = [text[start:stop] for start, stop in zip(*spans[:distinct].T.tolist(), strict=True)]
    return Encoded(Word, alphabet, codes, bounds)


def split_encoded(text: Encoded, cuts: Flags) -> list[list[tuple[str, ...]]]:
    """Return the tokens of each line, as tuples of the symbols' names."""
    ends = cuts.nonzero()[0] + 1
    symbols = tuple(text.symbols())
    tokens = [symbols[start:end] for start, end in pairwise([0, *ends.tolist()])]
    return [tokens[a:b] for a, b in pairwise(ends.searchsorted(text.bounds, "right").tolist())]


@kernel
def mark_cuts(points: Codes, cuts: Flags, mark: int, marked: Codes) -> int:
    """Write a mark after every point and keep it only at a cut, which needs no branch."""
    at = 0
    for i in range(len(points)):
        marked[at] = points[i]
        marked[at + 1] = mark
        at += 1 + cuts[i]
    return at


@inline_kernel
def _is_same_span(points: Codes, start: int, stop: int, span: Ints) -> bool:
    if stop - start != span[_STOP] - span[_START]:
        return False
    differences = 0
    for offset in range(stop - start):
        differences |= points[start + offset] ^ points[span[_START] + offset]
    return differences == 0


@kernel
def _number_tokens(points: Codes, cuts: Flags, slots: Codes, codes: Codes, spans: Ints) -> int:
    """Give equal tokens equal `codes`, note the first span of each code, and count the codes.

    `slots` is a hash table of zeros, in which a code is entered as one more. Its size is a power of
    two, and over twice the number of tokens.
    """
    mask = len(slots) - 1
    distinct = token = start = hashed = 0
    for at in range(len(points)):
        hashed = (hashed ^ points[at]) * GOLDEN_MULTIPLIER
        if not cuts[at]:
            continue
        slot = (hashed >> 33) & mask
        while slots[slot] and not _is_same_span(points, start, at + 1, spans[slots[slot] - 1]):
            slot = (slot + 1) & mask
        if not slots[slot]:
            spans[distinct, _START] = start
            spans[distinct, _STOP] = at + 1
            distinct += 1
            slots[slot] = distinct
        codes[token] = slots[slot] - 1
        token += 1
        start = at + 1
        hashed = 0
    return distinct

"""Turning the cuts of a text into lists of tokens, and naming the Word of a token."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from atomese.atoms.types import AtomType, Token
from atomese.support.arrays import Codes, Flags, offsets_of
from atomese.support.kernels import kernel
from atomese.text.clusters import code_points, text_of
from atomese.text.encoded import Encoded
from atomese.text.sequence_names import sequence_name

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


def split_lines(lines: list[str], find_cuts: Callable[[str], Flags]) -> list[list[str]]:
    """Cut many texts as one, and return the tokens of each."""
    text = _BETWEEN_LINES.join(lines)
    cuts = find_cuts(text)
    tokens = split_text(text, cuts)
    sizes = np.fromiter(map(len, lines), np.int64, len(lines))
    starts = offsets_of(sizes + len(_BETWEEN_LINES))[:-1]
    firsts = [*cuts.nonzero()[0].searchsorted(starts).tolist(), len(tokens) + 1]
    return [tokens[first : after - 1] for first, after in pairwise(firsts)]  # Less the line break.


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

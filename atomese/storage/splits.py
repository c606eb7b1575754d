"""Which SequenceLinks have a head that is the join of their two tokens, read from the columns."""

from typing import Any, NamedTuple

import numpy as np

from atomese.storage.atom_table import AtomTable
from atomese.support.arrays import Flags, Ints, ints
from atomese.support.kernels import kernel
from atomese.support.utf8 import CONTINUATION, PADDING, TOP_BITS

_SPACE = ord(" ")
_BACKSLASH = ord("\\")
# The rows of the kernel's output, as in `Splits`. A part and its length have a row for each side.
_LINK, _HEAD, _PART, _LENGTH = 0, 1, 2, 4


class Splits(NamedTuple):
    """SequenceLinks that are true joins, with each part and its length in symbols."""

    links: Ints
    heads: Ints
    lefts: Ints
    rights: Ints
    left_lengths: Ints
    right_lengths: Ints


def true_splits(
    table: AtomTable, links: Ints, list_code: int, symbol: int, sequence: int, single: int
) -> Splits:
    """Keep the stored links whose tokens have the types `symbol` or `sequence`, and do join.

    Where the two are one type, symbols are code points and are joined as they are. Elsewhere they
    are joined by a space, with their own spaces and backslashes escaped. Unless `single` is
    MISSING, the part on that side (0 or 1) must be one symbol.
    """
    assert not len(links) or 0 <= links.min() <= links.max() < table.size
    rows = np.empty((len(Splits._fields), len(links)), np.int64)
    text = table.words.view(np.uint8)
    codes = list_code, symbol, sequence, single
    found = _true_splits(
        table.size, table.types, table.offsets, table.words, text, ints(links), *codes, rows
    )
    return Splits(*rows[:, :found])


@kernel
def _true_splits(
    size: int,
    types: Any,
    offsets: Any,
    words: Any,
    text: Any,
    links: Ints,
    list_code: int,
    symbol: int,
    sequence: int,
    single: int,
    rows: Ints,
) -> int:
    """Walk each head's name along the names of its two parts, counting their symbols."""
    found = 0
    spaced = symbol != sequence
    for link in links:
        if offsets[link + 1] - offsets[link] != 2:
            continue
        head = np.int64(words[offsets[link]])
        pair = np.int64(words[offsets[link] + 1])
        if max(head, pair) >= size or types[head] != sequence or types[pair] != list_code:
            continue
        if offsets[pair + 1] - offsets[pair] != 2:
            continue
        if single >= 0:  # Most parts show by their size alone that they are longer.
            part = np.int64(words[offsets[pair] + single])
            if part >= size or (not spaced and offsets[part + 1] - offsets[part] > 1):
                continue
        at = 4 * np.int64(offsets[head])
        end = 4 * np.int64(offsets[head + 1])
        fits: Any = True
        for side in range(2):
            part = np.int64(words[offsets[pair] + side])
            if part >= size or (types[part] != symbol and types[part] != sequence):
                fits = False
                break
            if spaced and side:
                fits = fits and at < end and text[at] == _SPACE
                at += 1
            escape = spaced and types[part] == symbol
            length = np.int64(spaced)
            escaped = False
            for i in range(4 * np.int64(offsets[part]), 4 * np.int64(offsets[part + 1])):
                byte = text[i]
                if byte == PADDING:
                    break
                if not spaced:
                    length += byte & TOP_BITS != CONTINUATION
                elif not escape:
                    length += byte == _SPACE and not escaped
                    escaped = byte == _BACKSLASH and not escaped
                elif byte in (_SPACE, _BACKSLASH):
                    fits = fits and at < end and text[at] == _BACKSLASH
                    at += 1
                fits = fits and at < end and text[at] == byte
                at += 1
            fits = fits and length > (spaced and not escape) and not escaped
            rows[_PART + side, found] = part
            rows[_LENGTH + side, found] = length
        fits = fits and (single < 0 or rows[_LENGTH + single, found] == 1)
        if fits and (at == end or text[at] == PADDING):
            rows[_LINK, found] = link
            rows[_HEAD, found] = head
            found += 1
    return found


@kernel
def parts_and_counts(
    offsets: Any, words: Any, alive: Flags, counts: Ints, links: Any, side: int, rows: Ints
) -> int:
    """Write one part of each true split that is alive, above its count, and say how many."""
    found = 0
    for link in links:
        if alive[link]:
            pair = words[offsets[link] + 1]
            rows[0, found] = words[offsets[pair] + side]
            rows[1, found] = counts[link]
            found += 1
    return found

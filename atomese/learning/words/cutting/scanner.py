"""Kernels that cut one line by the kinds of its characters, as far as no statistics are needed.

`keys` holds the line's code points, `kinds` their kinds, and `gaps[i]` the state of the gap after
position i. All of a cluster has the kind of its first character, and its inner gaps are JOINED.
A *piece* is a run of letters of unspaced scripts. The decoder cuts it later.
"""

from atomese.learning.words.cutting.addresses import (
    AMPERSAND,
    PERIOD,
    address_stop,
    name_stop,
    reference_stop,
)
from atomese.learning.words.cutting.unicode_rules import (
    ADDRESS,
    APOSTROPHE,
    CASED,
    COMMA,
    CONNECTOR,
    DASH,
    DIGIT,
    LETTER,
    LINK,
    PERCENT,
    PICTURE,
    POINT,
    SEGMENTED,
    SPACE,
    SPACED,
)
from atomese.learning.words.hash_table import wide
from atomese.support.arrays import Bytes, Codes
from atomese.support.kernels import inline_kernel

OPEN = 0  # Statistics decide.
TIED = 1  # Beside the apostrophe of an unspaced `don't`. Only a listed word cuts here.
CUT = 2
BOUND = 3  # Inside a spaced word. Only a listed word with a mark in it cuts here.
JOINED = 4  # Inside a cluster or a number. Nothing cuts here.

_SIGNS = tuple(map(ord, "+-−±＋－"))
_CLOSING = tuple(map(ord, ")]}）"))
_BEFORE_FRACTION = tuple(map(ord, "($="))
_ASCII = 128
# Spaced words are shorter than this on average, if an ideograph counts as two letters.
_PHRASE_LETTERS = 10
_FIRST_IDEOGRAPH = 0x2E80


@inline_kernel
def _settle_segmented(keys: Codes, kinds: Bytes) -> None:
    """Take SEGMENTED letters as SPACED if this line has spaces between their words, too."""
    letters = spaces = 0
    last = -1
    for at in range(len(kinds)):
        if kinds[at] == SEGMENTED:
            letters += 2 if keys[at] >= _FIRST_IDEOGRAPH else 1
            if 0 <= last < at - 1:
                spaces += 1
            last = at
        elif kinds[at] != SPACE:
            last = -1
    if letters:
        spaced = spaces > 0 and letters < _PHRASE_LETTERS * (spaces + 1)
        for at in range(len(kinds)):
            if kinds[at] == SEGMENTED:
                kinds[at] = SPACED if spaced else LETTER


@inline_kernel
def _piece_stop(kinds: Bytes, gaps: Bytes, start: int) -> int:
    """Pass over unspaced letters, and tie any apostrophe to the cased letters around it."""
    at = start + 1
    while at < len(kinds):
        if kinds[at] > CASED:
            inner = at + 1 < len(kinds) and kinds[at - 1] == kinds[at + 1] == CASED
            if not (inner and kinds[at] == APOSTROPHE):
                break
            kinds[at] = CASED
            gaps[at - 1] = max(gaps[at - 1], TIED)
            gaps[at] = max(gaps[at], TIED)
        at += 1
    return at


@inline_kernel
def _prefix_length(keys: Codes, kinds: Bytes, at: int) -> int:
    """Count the marks here that begin a word: a number's sign and point, or a file name's point."""
    before = kinds[at - 1] if at else SPACE
    size = 0
    if keys[at] in _SIGNS:
        in_range = before == LETTER and at > 1 and kinds[at - 2] == DIGIT  # As in 1月-3月.
        after_mark = CONNECTOR <= before <= SPACE and (at == 0 or keys[at - 1] not in _CLOSING)
        if in_range or not (after_mark or before in (LETTER, POINT)):
            return 0
        size = 1
    elif before != SPACE and keys[at - 1] not in _BEFORE_FRACTION:
        return 0
    if at + size < len(keys) and keys[at + size] == PERIOD:
        size += 1
    if size == 0 or at + size == len(keys):
        return 0
    is_file = keys[at] == PERIOD and before == SPACE and kinds[at + size] == SPACED
    return size if is_file or kinds[at + size] == DIGIT else 0


@inline_kernel
def _links(keys: Codes, kinds: Bytes, start: int, stop: int, dense: bool) -> bool:
    """Tell whether a run of marks links the words around it, as in `e-mail`, `a.m` or `1/2`."""
    for at in range(start, stop):
        if keys[at] == AMPERSAND and reference_stop(keys, kinds, at):
            return False
    if dense:  # Unspaced writing parts numbers at a mark, and its own wide marks link nothing.
        has_letter = kinds[start - 1] == SPACED or kinds[stop] == SPACED
        narrow = keys[start] < _ASCII and kinds[start] not in (PERCENT, COMMA)
        return stop == start + 1 and has_letter and narrow
    for at in range(start, stop):
        doubled = kinds[at] == kinds[at + 1] and kinds[at] <= DASH
        if doubled or kinds[at] == COMMA or (kinds[at] == APOSTROPHE and stop > start + 1):
            return False
    return True


@inline_kernel
def _word_stop(keys: Codes, kinds: Bytes, gaps: Bytes, start: int, dense: bool) -> int:
    """Pass over spaced letters, digits and the marks that link them, and note what holds them."""
    at = start
    while True:
        while at < len(kinds) and SPACED <= kinds[at] <= DIGIT:
            if at > start and kinds[at - 1] == kinds[at] == DIGIT:
                gaps[at - 1] = JOINED
            at += 1
        after = at
        while after < len(kinds) and APOSTROPHE <= kinds[after] <= COMMA:
            after += 1
        if after == at:
            return at
        goes_on = after < len(kinds) and SPACED <= kinds[after] <= DIGIT
        in_number = goes_on and after == at + 1 and kinds[at - 1] == kinds[after] == DIGIT
        if in_number and kinds[at] in (POINT, COMMA):
            kinds[at] = DIGIT
        elif goes_on and _links(keys, kinds, at, after, dense):
            kinds[at:after] = LINK
            at = after
        else:
            takes_percent = dense and kinds[at - 1] == DIGIT and kinds[at] == PERCENT
            return at + 1 if takes_percent else at


@inline_kernel
def _mark_stop(keys: Codes, kinds: Bytes, start: int) -> int:
    """Pass over a mark or a space and its repeats. Each picture is a token of its own."""
    at = start + 1
    while at < len(keys) and keys[at] == keys[start] and kinds[start] != PICTURE:
        at += 1
    return at


@inline_kernel
def _begins_densely(kinds: Bytes, default: bool) -> bool:
    """Tell whether a line's first letter is of an unspaced script."""
    for kind in kinds:
        if kind <= SPACED:
            return bool(kind <= CASED)
    return default


@inline_kernel
def scan_line(keys: Codes, kinds: Bytes, gaps: Bytes, dense_by_default: bool) -> None:
    """CUT after each token and piece, and leave no OPEN gap but in pieces.

    Numbers and marks belong to no script. They follow the habits of unspaced writing, which is
    `dense`, from an unspaced letter up to the next spaced word that has a space before it.
    """
    _settle_segmented(keys, kinds)
    dense = _begins_densely(kinds, dense_by_default)
    start = searched = wide(0)  # No address begins before `searched`.
    while start < len(keys):
        kind = kinds[start]
        stop = 0
        address = 0
        if CASED <= kind <= DIGIT and start >= searched:
            searched = name_stop(keys, kinds, start)
            address = address_stop(keys, kinds, start, searched)
        if kind <= CASED:
            stop = _piece_stop(kinds, gaps, start)
            dense = True
        elif kind <= DIGIT:
            if kind == SPACED and start > 0 and kinds[start - 1] == SPACE:
                dense = False
            stop = _word_stop(keys, kinds, gaps, start, dense)
        elif kind < SPACE and keys[start] == AMPERSAND:
            address = reference_stop(keys, kinds, start)
        elif kind < SPACE:
            size = _prefix_length(keys, kinds, start)
            gaps[start : start + size] = JOINED
            stop = _word_stop(keys, kinds, gaps, start + size, dense) if size else 0
        if address >= max(stop, 1):
            stop = address
            kinds[start:stop] = ADDRESS
        if not stop:
            stop = _mark_stop(keys, kinds, start)
        while gaps[stop - 1] == JOINED:  # This ends, as the gap after a line is never JOINED.
            stop += 1
        if kinds[start] > CASED:
            for at in range(start, stop - 1):
                gaps[at] = max(gaps[at], BOUND)
        gaps[stop - 1] = CUT
        start = stop

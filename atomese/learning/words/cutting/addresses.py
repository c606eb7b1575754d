"""Kernels that find web and e-mail addresses, file names and HTML references in one line.

`keys` holds the line's code points and `kinds` their kinds. Each kernel returns where the thing
that begins at `start` stops, or 0 if none begins there.
"""

from atomese.learning.words.cutting.unicode_rules import CASED, DIGIT, SPACE
from atomese.support.arrays import Bytes, Codes
from atomese.support.kernels import inline_kernel

PERIOD = ord(".")
AMPERSAND = ord("&")
_SLASH, _COLON, _AT, _HASH, _SEMICOLON, _W, _DELETE = map(ord, "/:@#;w\x7f")
_IN_NAME = tuple(map(ord, "._-+@"))
_NOT_IN_URL = tuple(map(ord, ' "<>\\^`{|}'))
_MAY_END_URL = tuple(map(ord, "/=_-"))
_OPENING = tuple(map(ord, "(["))
_CLOSING = tuple(map(ord, ")]"))
_TEXT, _EDGE, _SPACE = range(3)  # What may lie beside a name.
_LONGEST_EXTENSION = 4
_LONGEST_REFERENCE = 8


@inline_kernel
def _is_alphanumeric(kind: int) -> bool:
    """A caseless letter of unspaced text is none, since it may begin the next word."""
    return CASED <= kind <= DIGIT


@inline_kernel
def name_stop(keys: Codes, kinds: Bytes, start: int) -> int:
    """Pass over letters and digits, and the single marks that link them in a name."""
    at = start
    while at < len(keys) and _is_alphanumeric(kinds[at]):
        at += 1
        if at + 1 < len(keys) and DIGIT < kinds[at] < SPACE and keys[at] in _IN_NAME:
            at += 1 if _is_alphanumeric(kinds[at + 1]) else 0
    return at


@inline_kernel
def _url_stop(keys: Codes, kinds: Bytes, start: int) -> int:
    """Pass over the rest of a URL, but not the marks after it or a bracket it never opened."""
    stop = start
    depth = 0
    for at in range(start, len(keys)):
        key = keys[at]
        if _is_alphanumeric(kinds[at]):
            stop = at + 1
        elif key >= _DELETE or kinds[at] == SPACE or key in _NOT_IN_URL:
            break
        elif key in _MAY_END_URL:
            stop = at + 1
        elif key in _OPENING:
            depth += 1
        elif key in _CLOSING:
            if depth == 0:
                break
            stop = at + 1
            depth = depth - 1
    return stop


@inline_kernel
def _past_marks(kinds: Bytes, at: int, step: int) -> int:
    """Walk over marks, and tell whether text, the line's edge or a space comes next."""
    while 0 <= at < len(kinds) and DIGIT < kinds[at] < SPACE:
        at += step
    if not 0 <= at < len(kinds):
        return _EDGE
    return _SPACE if kinds[at] == SPACE else _TEXT


@inline_kernel
def _stands_alone(kinds: Bytes, start: int, stop: int) -> bool:
    """Tell whether a name is the whole line, or has a space on one side and no text on either."""
    sides = _past_marks(kinds, start - 1, -1), _past_marks(kinds, stop, 1)
    return stop - start == len(kinds) or (_SPACE in sides and _TEXT not in sides)


@inline_kernel
def address_stop(keys: Codes, kinds: Bytes, start: int, stop: int) -> int:
    """Tell whether the name from `start` to `stop` is an address or a file's, or begins a URL.

    In an unspaced script, a period between letters more often ends a sentence. There a name
    without `://` has to stand alone.
    """
    if stop + 3 < len(keys) and keys[stop] == _COLON and keys[stop + 1] == keys[stop + 2] == _SLASH:
        return _url_stop(keys, kinds, stop)
    period = 0
    is_mail = False
    ends_in_letters = False
    unspaced = False
    for at in range(start, stop):
        if keys[at] == PERIOD:
            period = at
            ends_in_letters = False
        is_mail |= keys[at] == _AT
        ends_in_letters |= kinds[at] < DIGIT
        unspaced |= kinds[at] == CASED
    if not (period and ends_in_letters):
        return 0
    is_site = period > start + 3 and keys[start] == keys[start + 1] == keys[start + 2] == _W
    if not (is_mail or is_site or stop - period - 1 <= _LONGEST_EXTENSION):
        return 0
    if unspaced and _past_marks(kinds, start - 1, -1) == _TEXT:
        return 0
    if stop < len(keys) and keys[stop] == _SLASH and stop - period > 2:
        stop = _url_stop(keys, kinds, stop)
    return stop if not unspaced or _stands_alone(kinds, start, stop) else 0


@inline_kernel
def reference_stop(keys: Codes, kinds: Bytes, start: int) -> int:
    """Find a reference such as `&amp;` or `&#39;`, which text from the web is strewn with."""
    first = start + 1
    if first < len(keys) and keys[first] == _HASH:
        first += 1
    at = first
    while at < len(keys) and keys[at] < _DELETE and _is_alphanumeric(kinds[at]):
        at += 1
    if at == len(keys) or keys[at] != _SEMICOLON or not 2 <= at - first <= _LONGEST_REFERENCE:
        return 0
    size = at + 1 - start
    at += 1
    while at < len(keys) and keys[at] == keys[at - size]:  # Like any mark, it may be repeated.
        at += 1
    return at - (at - start) % size

"""Which line breaks end a sentence, and which only wrap one."""

from collections.abc import Iterator
from itertools import pairwise

import regex

_WIDEST_WRAP = 200  # Nobody wraps text at more columns.
_SPARE_COLUMNS = 25  # A line that leaves this many unused was ended on purpose.

_BREAK = regex.compile(r"(?:\r\n?|[\n\x85\u2028])\s*+|[\f\u2029]\s*+")
_BLANK = regex.compile(r"(?>\r\n?|[\n\x85\u2028])[^\S\r\n]*+[\r\n\x85\u2028]\s*+|\u2029\s*+")
_BULLET = regex.compile(r"[-*+•‣◦]\s|\d{1,2}[.)]\s")
_WIDE = regex.compile(r"\p{East_Asian_Width=W}")
_FIRST_UNIT = regex.compile(r"\p{East_Asian_Width=W}|\p{Line_Break=SA}|\S*")


def block_ends(text: str) -> Iterator[int]:
    """Yield the end of each stretch that no sentence runs out of, with its white space."""
    start = len(text) - len(text.lstrip())
    for blank in _BLANK.finditer(text, start):
        yield from _deliberate_breaks(text, start, blank.start())
        yield (start := blank.end())
    if start < len(text) or text.isspace():
        yield from _deliberate_breaks(text, start, len(text))
        yield len(text)


def _deliberate_breaks(text: str, start: int, stop: int) -> Iterator[int]:
    """Yield the breaks of a paragraph that wrapping cannot have made, as after a heading."""
    starts = [start, *(each.end() for each in _BREAK.finditer(text, start, stop))]
    if len(starts) == 1:
        return
    lines = [text[a:b].rstrip() for a, b in pairwise([*starts, stop])]
    wrappable = [line for line in lines if _first_unit(line) != line]
    widths = {size: max(map(size, wrappable), default=0) for size in (len, _columns)}
    is_list = sum(bool(_BULLET.match(line)) for line in lines) >= max(2, len(lines) / 3)
    for at, (line, following) in zip(starts[1:], pairwise(lines), strict=True):
        unit = _first_unit(following)
        spare = min(width - size(line + unit) for size, width in widths.items())
        is_unwrapped = widths[_columns] > _WIDEST_WRAP or spare >= _SPARE_COLUMNS
        goes_on = following[:1].islower() or line.endswith(",")
        if following and ((is_unwrapped and not goes_on) or (is_list and _BULLET.match(following))):
            yield at


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _first_unit(line: str) -> str:
    """Return the least of a line that wrapping could have moved up."""
    found = _FIRST_UNIT.match(line)
    return found[0] if found else ""

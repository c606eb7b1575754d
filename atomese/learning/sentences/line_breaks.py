"""Which line breaks end a sentence, and which only wrap one."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from atomese.learning.sentences.list_markers import numbered_lines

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
    items = _list_items(lines)
    wrappable = [line for line in lines if _first_unit(line) != line]
    # Some programs wrap by characters, and others by columns.
    most_characters = max(map(len, wrappable), default=0)
    most_columns = max(map(_columns, wrappable), default=0)
    for index, (line, following) in enumerate(pairwise(lines), 1):
        if index in items:
            yield starts[index]
        elif following and not (following[0].islower() or line.endswith(",")):
            longer = line + _first_unit(following)
            spare = min(most_characters - len(longer), most_columns - _columns(longer))
            if most_columns > _WIDEST_WRAP or spare >= _SPARE_COLUMNS:
                yield starts[index]


def _list_items(lines: list[str]) -> set[int]:
    """Return the indexes of a paragraph's lines that begin an item of a list."""
    bulleted = {index for index, line in enumerate(lines) if _BULLET.match(line)}
    if len(bulleted) < max(2, len(lines) / 3):  # Wrapping may put a dash or a number first.
        bulleted.clear()
    return bulleted | numbered_lines(lines)


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _first_unit(line: str) -> str:
    """Return the least of a line that wrapping could have moved up."""
    found = _FIRST_UNIT.match(line)
    return found[0] if found else ""

"""Which line breaks end a sentence, and which only wrap one."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import regex

from atomese.learning.sentences.list_markers import numbered_lines

_WIDEST_WRAP = 200  # Nobody wraps text at more columns.
_SPARE_COLUMNS = 25  # A line that leaves this many unused was ended on purpose.

# These scan all the text, which `re` does several times quicker than `regex`.
_BLANK = re.compile(
    r"[\r\n\x85\u2028\u2029](?:(?<=\u2029)|(?:(?<=\r)\n)?+[^\S\r\n]*+[\r\n\x85\u2028])\s*+"
)
_BULLET = re.compile(r"[-–*+•‣◦]\s|\d{1,2}[.)]\s")
_LIKE_AN_ITEM = re.compile(r"[-–*+•‣◦]\s|[(\[]?\w{1,6}+(?:[.)\]]\s|\.\d)")
_WIDE = regex.compile(r"\p{East_Asian_Width=W}")
_FIRST_UNIT = regex.compile(r"\p{East_Asian_Width=W}|\p{Line_Break=SA}|\S*")


def block_ends(text: str) -> Iterator[int]:
    """Yield the end of each stretch that no sentence runs out of, with its white space."""
    start = len(text) - len(text.lstrip())
    for blank in _BLANK.finditer(text, start):
        yield from _deliberate_breaks(text, start, blank.start())
        start = blank.end()
        yield start
    if start < len(text) or text.isspace():
        yield from _deliberate_breaks(text, start, len(text))
        yield len(text)


def _deliberate_breaks(text: str, start: int, stop: int) -> Iterator[int]:
    """Yield the breaks of a paragraph that wrapping cannot have made, as after a heading."""
    written = text[start:stop].splitlines(keepends=True)
    if len(written) < 2:
        return
    lines = list(map(str.strip, written))
    breaks = _list_items(lines) | _after_short_lines(lines)
    if breaks:
        starts = list(accumulate(map(len, written), initial=start))
        for index in sorted(breaks - {0}):
            indent = len(written[index]) - len(written[index].lstrip())
            yield starts[index] + indent


def _after_short_lines(lines: list[str]) -> set[int]:
    """Return the indexes of the lines that would have fitted, in part, on the line before."""
    lengths = list(map(len, lines))
    longest = max(lengths)
    if longest - min(lengths[:-1]) < _SPARE_COLUMNS and 2 * longest <= _WIDEST_WRAP:
        return set()  # As in most paragraphs. A character takes two columns at most.
    wrappable = [line for line in lines if _first_unit(line) != line]
    # Some programs wrap by characters, and others by columns.
    most_characters = max(map(len, wrappable), default=0)
    most_columns = max(map(_columns, wrappable), default=0)
    found = set()
    for index, (line, following) in enumerate(pairwise(lines), 1):
        if following and not (following[0].islower() or line.endswith(",")):
            longer = line + _first_unit(following)
            spare = min(most_characters - len(longer), most_columns - _columns(longer))
            if most_columns > _WIDEST_WRAP or spare >= _SPARE_COLUMNS:
                found.add(index)
    return found


def _list_items(lines: list[str]) -> set[int]:
    """Return the indexes of a paragraph's lines that begin an item of a list."""
    if len(list(filter(_LIKE_AN_ITEM.match, lines))) < 2:
        return set()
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

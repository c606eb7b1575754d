"""Drawing a parse as arcs over its words, in plain text."""

from functools import lru_cache

from atomese.display.printing import visible
from atomese.display.tables import screen_width

# A cell is the sum of the directions in which lines leave it, or an arrowhead.
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_TO_LEFT, _TO_RIGHT = 16, 17
_STROKES = " │││─╯╮┤─╰╭├─┴┬┼<>"
_LINE = bytes([_LEFT | _RIGHT])
_ROOT_LABEL = "root"


@lru_cache(maxsize=1 << 14)
def _label(word: str) -> tuple[str, int]:
    """Return a word as it is printed, and its width on the screen."""
    label = visible(word) or '""'
    return label, max(screen_width(label), 1)


def diagram(words: dict[int, str], edges: list[tuple[int, int]], heads: list[int | None]) -> str:
    """Draw the words at some positions. An arrow points from a head to its dependent."""
    middles = {}
    labels = []
    width = 0
    for position, word in words.items():
        label, size = _label(word)
        labels.append(label)
        middles[position] = width + (size - 1) // 2
        width += size + 1
    rows = list[bytearray]()
    heights = [0] * len(heads)  # Of the arcs so far over the gap after each position.
    for i, j in sorted(edges, key=lambda edge: edge[1] - edge[0]):
        height = max(heights[i:j])
        heights[i:j] = [height + 1] * (j - i)
        if height == len(rows):
            rows.append(bytearray(width))
        row = rows[height]
        left = middles[i]
        right = middles[j]
        row[left + 1 : right] = _LINE * (right - left - 1)
        row[left] |= _RIGHT | _DOWN
        row[right] |= _LEFT | _DOWN
        if heads[i] == j:
            row[left + 1] = _TO_LEFT
        elif heads[j] == i:
            row[right - 1] = _TO_RIGHT
        for lower in rows[:height]:
            lower[left] |= _UP | _DOWN
            lower[right] |= _UP | _DOWN
    title = []
    roots = [middles[i] for edge in edges for i in edge if heads[i] is None]
    if roots:
        for row in rows:
            row[roots[0]] |= _UP | _DOWN
        title = [" " * max(roots[0] - 1, 0) + _ROOT_LABEL]
    arcs = (row.decode("ascii").translate(_STROKES).rstrip() for row in reversed(rows))
    return "\n".join([*title, *arcs, " ".join(labels)])

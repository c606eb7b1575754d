"""Finding the few stretches of a text in which a pattern can match.

Most patterns hold tokens that every match must have. The rarest of those is the anchor. Its places
come from an index, the other required tokens thin them out, and only the text near the remaining
ones is read.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from atomese.streams.patterns.bits import WORD_BITS, Bits, bits_from
from atomese.streams.patterns.columns import Text
from atomese.streams.patterns.trees import (
    ANY,
    AnyOf,
    Choice,
    Labelled,
    One,
    Repeat,
    Row,
    Test,
    Tree,
    lengths_of,
)
from atomese.support.arrays import Codes, Ints, ints
from atomese.support.kernels import kernel

# These affect only the time. With an anchor at every other place, the windows cover the text.
COMMONEST_ANCHOR = 0.5
_MOST_CHECKS = 12  # How many other required tokens are looked for beside each anchor.
_WIDEST_CHECK = 256
_SHORT_REACH = 32  # A shorter window is not worth cutting at the ends of its line.

_ANCHOR, _START, _STOP = range(3)  # The rows of the windows that are being narrowed.


class Slot(NamedTuple):
    """Some tokens of every match: one that passes a test, or with ANY a number of any."""

    test: Test
    least: int
    most: int


class Required(NamedTuple):
    """A token that every match has, and the fewest and the most tokens that come before it."""

    test: Test
    least_before: int
    most_before: int


class Outline:
    """What every match of a pattern has in common."""

    def __init__(self, tree: Tree) -> None:
        self.required: list[Required] = []
        least = 0
        self.longest = 0
        for slot in _slots(tree):
            if slot.test is not ANY:
                self.required.append(Required(slot.test, least, self.longest))
            least += slot.least
            self.longest += slot.most


def _slots(tree: Tree) -> list[Slot]:
    match tree:
        case One(test):
            return [Slot(test, 1, 1)]
        case Row(parts):
            return [slot for part in parts for slot in _slots(part)]
        case Labelled(_, body):
            return _slots(body)
        case Repeat(body, least, most):
            optional = Slot(ANY, 0, (most - least) * lengths_of(body)[1])
            return [*_slots(body) * least, optional]
        case Choice(branches):
            return _slots_of_choice(branches) or [Slot(ANY, *lengths_of(tree))]
    return []


def _slots_of_choice(branches: tuple[Tree, ...]) -> list[Slot] | None:
    """If each branch requires a token, then every match has the first such of one branch."""
    outlines = list(map(Outline, branches))
    if not all(outline.required for outline in outlines):
        return None
    firsts = [outline.required[0] for outline in outlines]
    most_after = max(each.longest - each.required[0].most_before - 1 for each in outlines)
    least_before = min(first.least_before for first in firsts)
    most_before = max(first.most_before for first in firsts)
    return [
        Slot(ANY, least_before, most_before),
        Slot(AnyOf(tuple(first.test for first in firsts)), 1, 1),
        Slot(ANY, 0, most_after),
    ]


def windows(outline: Outline, text: Text) -> tuple[Ints, Ints]:
    """Return the starts and stops of stretches, in order and apart, that hold every match."""
    size = text.lines.size
    rarest_first = sorted(outline.required, key=lambda each: text.most(each.test))
    if not rarest_first or text.most(rarest_first[0].test) > COMMONEST_ANCHOR * size:
        return ints([0]), ints([size])
    anchor = rarest_first[0]
    places = text.places(anchor.test)
    found = np.empty((3, len(places)), np.int32)
    found[_ANCHOR] = places
    np.subtract(places, min(anchor.most_before, size), out=found[_START])
    np.add(places, min(outline.longest - anchor.most_before, size), out=found[_STOP])
    count = len(places)
    for other in rarest_first[1 : 1 + _MOST_CHECKS]:
        nearest, farthest = sorted(
            (other.least_before - anchor.least_before, other.most_before - anchor.most_before)
        )
        is_selective = text.most(other.test) <= COMMONEST_ANCHOR * size
        if count and is_selective and farthest - nearest < _WIDEST_CHECK:
            before = min(other.most_before, size)
            after = min(outline.longest - other.most_before, size)
            count = _thin(found, count, text.bits(other.test), nearest, farthest, before, after)
    anchors, starts, stops = found[:, :count]

    stops = np.maximum(starts, stops)  # Two checks may leave nothing of a window.
    if outline.longest > _SHORT_REACH:
        breaks = text.lines.breaks
        following = breaks.searchsorted(anchors)
        starts = np.maximum(starts, breaks[np.maximum(following - 1, 0)])
        stops = np.maximum(np.minimum(stops, breaks[following]), starts)
    is_apart = np.ones(count + 1, np.bool_)
    np.greater(starts[1:], stops[:-1], out=is_apart[1:-1])
    starts = starts.compress(is_apart[:-1])
    stops = stops.compress(is_apart[1:])
    return np.maximum(ints(starts), 0), np.minimum(ints(stops), size)


@kernel
def _thin(
    found: Codes, count: int, bits: Bits, nearest: int, farthest: int, before: int, after: int
) -> int:
    """Keep those of `count` anchors that have a set bit at some offset within a range.

    A match reaches at most `before` and `after` from such a place, which narrows the anchor's
    window. The starts and the stops of the windows both stay in order. Return how many are kept.
    """
    kept = 0
    for i in range(count):
        anchor = found[_ANCHOR, i]
        first = max(anchor + nearest, 0)
        last = min(anchor + farthest, WORD_BITS * (len(bits) - 1) - 1)
        while first <= last and not bits_from(bits, first, 1):
            first += 1
        if first > last:
            continue
        while not bits_from(bits, last, 1):
            last -= 1
        found[_ANCHOR, kept] = anchor
        found[_START, kept] = max(found[_START, i], first - before)
        found[_STOP, kept] = min(found[_STOP, i], last + after)
        kept += 1
    return kept

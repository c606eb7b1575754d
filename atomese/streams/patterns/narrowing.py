"""Finding the few stretches of a text in which a pattern can match.

Most patterns hold tokens that every match must have. The rarest of those is the anchor. Its places
come from an index, the other required tokens thin them out, and only the text near the remaining
ones is read.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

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
from atomese.support.arrays import Ints, ints

# These affect only the time. With an anchor at every other place, the windows cover the text.
_COMMONEST_ANCHOR = 0.5
_MOST_CHECKS = 24  # How many places beside each anchor are looked at, before the automaton runs.
_FEW_ANCHORS = 100  # Checking fewer costs more in NumPy's set-up than it can save.
_SHORT_REACH = 16  # A shorter window is not worth cutting at the ends of its line.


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
    if not rarest_first or text.most(rarest_first[0].test) > _COMMONEST_ANCHOR * size:
        return ints([0]), ints([size])
    anchor = rarest_first[0]
    places = _thinned(text, anchor, text.places(anchor.test), rarest_first[1:])
    if not len(places):
        return places, places

    starts = places - min(anchor.most_before, size)
    stops = places + min(outline.longest - anchor.most_before, size)
    if outline.longest > _SHORT_REACH:
        breaks = text.lines.breaks
        following = breaks.searchsorted(places)
        starts = np.maximum(starts, breaks[np.maximum(following - 1, 0)])
        stops = np.minimum(stops, breaks[following])
    is_apart = np.ones(len(places) + 1, np.bool_)
    np.greater(starts[1:], stops[:-1], out=is_apart[1:-1])
    return np.maximum(starts[is_apart[:-1]], 0), np.minimum(stops[is_apart[1:]], size)


def _thinned(text: Text, anchor: Required, places: Ints, others: list[Required]) -> Ints:
    """Drop the anchor's places that lack another required token where it would have to be."""
    checks_left = _MOST_CHECKS
    for other in others:
        if len(places) < _FEW_ANCHORS:
            break
        nearest, farthest = sorted(
            (other.least_before - anchor.least_before, other.most_before - anchor.most_before)
        )
        width = farthest - nearest + 1
        if width > checks_left or width * text.most(other.test) > text.lines.size:
            continue
        checks_left -= width
        is_near = text.passes(other.test, places + nearest)
        for offset in range(nearest + 1, farthest + 1):
            is_near |= text.passes(other.test, places + offset)
        places = places.compress(is_near)
    return places

"""Matching a pattern against a text, whether its tokens are words or the letters of words."""

from collections.abc import Iterator

import numpy as np

from atomese.streams.patterns.automata import Automaton, Scan
from atomese.streams.patterns.columns import Places, Text
from atomese.streams.patterns.gapped import Gapped
from atomese.streams.patterns.matches import LAST
from atomese.streams.patterns.narrowing import Outline, windows
from atomese.streams.patterns.trees import Tree, leaves_of
from atomese.support.arrays import Ints, offsets_of, ranges
from atomese.support.kernels import kernel

# A block has this many places, or fewer if they would need more flags than the second number. So
# its arrays stay in the cache, and Ctrl-C is soon heard.
_BLOCK_PLACES = 1 << 14
_BLOCK_FLAGS = 1 << 24

_MOST_LEAVES_AS_BITS = 64  # `Gapped` takes a bit for each leaf at each place of the whole text.


class Pattern:
    """A tree that is ready to be matched. A text must give a filter for each of its `leaves`."""

    def __init__(self, tree: Tree) -> None:
        self.automaton = Automaton(tree)
        self.outline = Outline(tree)
        leaves = (leaf for test in self.automaton.tests for leaf in leaves_of(test))
        self.leaves = list(dict.fromkeys(leaves))
        self._gapped = None
        if len(self.leaves) <= _MOST_LEAVES_AS_BITS:
            self._gapped = Gapped.of(tree, list(self.automaton.labels))

    def shortest_matches(self, text: Text) -> Ints:
        """Return the shortest match from each start, in order, as rows that `matches` describes.

        A match has at least one token, and lies within a line.
        """
        matches = None if self._gapped is None else self._gapped.shortest_matches(text)
        return self._scanned(text) if matches is None else matches

    def _scanned(self, text: Text) -> Ints:
        automaton = self.automaton
        scan = Scan(automaton)
        block = min(_BLOCK_PLACES, _BLOCK_FLAGS // len(automaton.states))
        found = []
        for places in _last_blocks_first(*windows(self.outline, text), block):
            tested = Places(text, places)
            in_line = tested.in_lines()
            passes = np.empty((len(automaton.tests), len(places)), np.bool_)
            for number, test in enumerate(automaton.tests):
                np.logical_and(tested.passing(test), in_line, out=passes[number])
            if automaton.needs_edges:
                starts_line = ~text.lines.holds(places - 1)
                ends_line = ~text.lines.holds(places + 1)
            else:
                starts_line = ends_line = np.zeros(len(places), np.bool_)
            # A copy, or each block's few rows would keep the room for all its places.
            found.append(scan.matches(places, passes, starts_line, ends_line).copy())
        return np.concatenate([np.empty((0, automaton.columns), np.int64), *reversed(found)])


def outermost(matches: Ints) -> Ints:
    """Drop each match that lies inside an earlier one. This overwrites the array."""
    return matches[: _keep_outermost(matches)]


@kernel
def _keep_outermost(matches: Ints) -> int:
    """Move the matches that end after every earlier one to the front, and count them."""
    kept = 0
    reach = -1
    for row in range(len(matches)):
        last = matches[row, LAST]
        # Every row is copied, since a branch here would often be predicted wrongly.
        for column in range(matches.shape[1]):
            matches[kept, column] = matches[row, column]
        kept += last > reach
        reach = max(reach, last)
    return kept


def _last_blocks_first(starts: Ints, stops: Ints, block: int) -> Iterator[Ints]:
    """Yield the places of some windows, at most `block` at a time."""
    offsets = offsets_of(stops - starts)
    for high in range(offsets.item(-1), 0, -block):
        low = max(high - block, 0)
        first = int(offsets.searchsorted(low, "right")) - 1
        last = int(offsets.searchsorted(high))
        own_starts = starts[first:last].copy()
        own_stops = stops[first:last].copy()
        own_starts[0] += low - offsets[first]
        own_stops[-1] -= offsets[last] - high
        yield ranges(own_starts, own_stops - own_starts)

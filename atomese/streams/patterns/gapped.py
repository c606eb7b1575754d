"""Matching tokens with gaps between them, such as `"if" []{0,8} "will"`, without reading the gaps.

The places of the rarest token lead to those of the next, and so on to the last token. From there
they lead back to the first, and each place takes the earliest next one that it can. That gives its
shortest match, because of two places of one token, the earlier never ends later. So it is also
enough to ask at the end whether a match stays in its line: no longer one would.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from atomese.streams.patterns import narrowing
from atomese.streams.patterns.bits import WORD_BITS, Bits, bits_from, lowest_bit, moved, set_places
from atomese.streams.patterns.columns import Text
from atomese.streams.patterns.matches import FIRST, LAST
from atomese.streams.patterns.trees import ANY, Labelled, One, Repeat, Row, Test, Tree
from atomese.support.arrays import Codes, Ints
from atomese.support.kernels import inline_kernel, kernel

# If more than this share of a text is the anchor, comparing all its bits costs less than a step.
_DENSE_ANCHOR = 1 / 48
_MOST_COMPARED = 8


class _Piece(NamedTuple):
    """One token that passes a test, or with None a gap of up to `slack` tokens."""

    test: Test | None
    labels: tuple[str, ...]
    slack: int = 0


def _pieces(tree: Tree, labels: tuple[str, ...]) -> list[_Piece] | None:
    """Write a tree out, or return None if it has more than tokens and gaps without a label."""
    match tree:
        case One(test):
            return [_Piece(test, labels)]
        case Labelled(label, body):
            return _pieces(body, (*labels, label))
        case Row(parts):
            pieces: list[_Piece] = []
            for part in parts:
                own = _pieces(part, labels)
                if own is None:
                    return None
                pieces += own
            return pieces
        case Repeat(One(test), least, most) if least == most:
            return [_Piece(test, labels)] * least
        case Repeat(One(test), least, most) if test is ANY and not labels:
            return [*[_Piece(ANY, ())] * least, _Piece(None, (), most - least)]
    return None


class Gapped:
    """Tokens in a row, each within some range of distances from the one before."""

    def __init__(self, pieces: list[_Piece], labels: list[str]) -> None:
        tokens = [pieces[0]]
        self._distances: list[tuple[int, int]] = []  # From each token to the next.
        nearest = farthest = 1
        for number, piece in enumerate(pieces[1:], 2):
            if piece.test is None:
                farthest += piece.slack
            elif piece.test is ANY and not piece.labels and number < len(pieces):
                nearest += 1
                farthest += 1
            else:
                tokens.append(piece)
                self._distances.append((nearest, farthest))
                nearest = farthest = 1
        self._tests = [token.test for token in tokens]
        self._columns = [0, len(tokens) - 1]  # The token whose place each column of a match has.
        for label in labels:
            own = [number for number, token in enumerate(tokens) if label in token.labels]
            self._columns += [own[0], own[-1]]

    @classmethod
    def of(cls, tree: Tree, labels: list[str]) -> Gapped | None:
        """Return a pattern in this form, if it has it."""
        pieces = _pieces(tree, ())
        if not pieces or pieces[0].test is None or pieces[-1].test is None:
            return None
        if set(labels) != {label for piece in pieces for label in piece.labels}:
            return None
        return cls(pieces, labels)

    def shortest_matches(self, text: Text) -> Ints | None:
        """Do as `Pattern.shortest_matches` does, or return None if no token is rare enough."""
        counts = list(map(text.most, self._tests))
        anchor = counts.index(min(counts))
        if counts[anchor] > narrowing.COMMONEST_ANCHOR * text.lines.size:
            return None
        last = len(counts) - 1
        places = self._anchor_places(text, anchor, counts)
        for token in range(anchor + 1, last + 1):
            nearest, farthest = self._distances[token - 1]
            places, _ = _step(text, places, self._tests[token], counts[token], nearest, farthest)
        kept = {last: places}
        for token in range(last - 1, -1, -1):
            nearest, farthest = self._distances[token]
            test = self._tests[token]
            places, sources = _step(text, places, test, counts[token], -farthest, -nearest)
            kept = {later: theirs.take(sources) for later, theirs in kept.items()}
            if token in self._columns:
                kept[token] = places
        matches = np.empty((len(places), len(self._columns)), np.int64)
        for column, token in enumerate(self._columns):
            matches[:, column] = kept[token]
        return matches[: _keep_in_lines(matches, text.lines.breaks, text.lines.first_breaks)]

    def _anchor_places(self, text: Text, anchor: int, counts: list[int]) -> Codes:
        """Return the anchor's places. A common one is first compared with its fixed neighbours."""
        test = self._tests[anchor]
        if counts[anchor] < _DENSE_ANCHOR * text.lines.size:
            return text.places(test)
        offsets = self._fixed_offsets(anchor)
        if not offsets:
            return text.places(test)
        bits = text.bits(test)
        for token in sorted(offsets, key=counts.__getitem__)[:_MOST_COMPARED]:
            bits = bits & moved(text.bits(self._tests[token]), offsets[token])
        return set_places(bits, counts[anchor])

    def _fixed_offsets(self, anchor: int) -> dict[int, int]:
        """Map each token that is always equally far from the anchor to its offset from there."""
        offsets = {}
        for direction in (1, -1):
            offset = 0
            token = anchor + direction
            while 0 <= token < len(self._tests):
                nearest, farthest = self._distances[min(token, token - direction)]
                if nearest != farthest:
                    break
                offset += direction * nearest
                if self._tests[token] is not ANY:
                    offsets[token] = offset
                token += direction
        return offsets


def _step(
    text: Text, places: Codes, test: Test, most: int, low: int, high: int
) -> tuple[Codes, Codes]:
    """Return the places that pass a test at an offset from `low` to `high` from any of some others.

    With each comes the index of the first of those others. At most `most` places pass the test.
    """
    room = min(most, len(places) * (high - low + 1))
    reached = np.empty(room, np.int32)
    sources = np.empty(room, np.int32)
    lines = text.lines
    bits = text.bits(test)
    count = _reach(places, bits, low, high, lines.breaks, lines.first_breaks, reached, sources)
    return reached[:count], sources[:count]


@inline_kernel
def _break_from(breaks: Ints, first_breaks: Codes, place: int) -> int:
    """Return the index of the first break that is not before a place."""
    index: int = first_breaks[place // WORD_BITS]
    while breaks[index] < place:
        index += 1
    return index


@kernel
def _reach(
    places: Codes,
    bits: Bits,
    low: int,
    high: int,
    breaks: Ints,
    first_breaks: Codes,
    reached: Codes,
    sources: Codes,
) -> int:
    """Fill the two arrays for `_step`, and return how far. No bit is read twice."""
    size = breaks[len(breaks) - 1] + 1
    is_wide = high - low >= WORD_BITS  # A narrower window is not worth cutting at its line's ends.
    count = 0
    unread = 0
    for source in range(len(places)):
        place = places[source]
        start = max(place + low, unread)
        stop = min(place + high + 1, size)
        if is_wide:
            following = _break_from(breaks, first_breaks, place)
            start = max(start, breaks[max(following - 1, 0)])
            stop = min(stop, breaks[following])
        unread = max(unread, stop)
        while start < stop:
            word = bits_from(bits, start, min(stop - start, WORD_BITS))
            while word:
                reached[count] = start + lowest_bit(word)
                sources[count] = source
                count += 1
                word &= word - 1
            start += WORD_BITS
    return count


@kernel
def _keep_in_lines(matches: Ints, breaks: Ints, first_breaks: Codes) -> int:
    """Move the matches that hold no break to the front, and count them."""
    kept = 0
    for row in range(len(matches)):
        line_end = breaks[_break_from(breaks, first_breaks, matches[row, FIRST])]
        is_in_line = matches[row, LAST] < line_end
        for column in range(matches.shape[1]):
            matches[kept, column] = matches[row, column]
        kept += is_in_line
    return kept

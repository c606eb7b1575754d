"""Turning a change to a stream into a few pieces of text that count or cancel.

Counts add up over texts. So appending "d" to "abc" is the same as adding the text "bcd" and taking
away the text "bc", for every sequence of up to three symbols. The `reach` is how many symbols of
context such pieces have: they are exact for sequences of up to `reach + 1` symbols.
"""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np

from atomese.streams.index.runs import StreamPiece
from atomese.streams.index.suffixes import SymbolArray


class Edit(NamedTuple):
    """The first `dropped` symbols go, the next `kept` stay, and `tail` replaces the rest."""

    dropped: int
    kept: int
    tail: SymbolArray

    @classmethod
    def between(cls, old: SymbolArray, new: SymbolArray) -> Edit:
        """Keep what two texts have in common at their start."""
        shorter = min(len(old), len(new))
        differs = old[:shorter] != new[:shorter]
        kept = int(differs.argmax()) if differs.any() else shorter
        return cls(0, kept, new[kept:])


class StreamCopy:
    """One stream's symbols as the index last saw them.

    Offsets count from the stream's start in the index's first run, so dropping symbols moves none.
    """

    def __init__(self, key: int, original: SymbolArray) -> None:
        self.key = key
        self._original = original
        self.symbols = original
        self._room = original  # `symbols` is the start of this.
        self._owns_room = False
        self.offset = 0  # That of the first symbol.
        self._intact = len(original)  # The symbols before this offset are the original's.

    def fork(self) -> StreamCopy:
        """Return a twin. The two share their symbols until either gains some."""
        self._owns_room = False
        return copy.copy(self)

    def apply(self, edit: Edit, reach: int, separators: list[int]) -> list[StreamPiece]:
        """Make an edit, in amortised time for what it changes, and return its pieces."""
        pieces = _pieces(self.key, self.offset, self.symbols, edit, reach, separators)
        dropped, kept, tail = edit
        room = self._room[dropped:]
        size = kept + len(tail)
        if len(tail):
            if not self._owns_room or size > len(room) or tail.itemsize > room.itemsize:
                room = np.empty(2 * size, np.result_type(room, tail))
                room[:kept] = self.symbols[dropped : dropped + kept]
                self._owns_room = True
            room[kept:size] = tail
        self._room = room
        self.symbols = room[:size]
        self.offset += dropped
        self._intact = min(self._intact, self.offset + kept)
        return pieces

    def all_pieces(self, reach: int, separators: list[int]) -> list[StreamPiece]:
        """Return the pieces of one edit that does what all of them so far did."""
        kept = max(self._intact - self.offset, 0)
        edit = Edit(self.offset, kept, self.symbols[kept:])
        return _pieces(self.key, 0, self._original, edit, reach, separators)


def _pieces(
    key: int, offset: int, old: SymbolArray, edit: Edit, reach: int, separators: list[int]
) -> list[StreamPiece]:
    dropped, kept, tail = edit
    rest = old[dropped:]
    pieces = []
    if dropped:
        context = _context_size(rest, reach, separators)
        pieces.append(StreamPiece(key, offset, -1, old[: dropped + context].copy()))
        pieces.append(StreamPiece(key, offset + dropped, 1, rest[:context].copy()))
    if kept < len(rest) or len(tail):
        start = kept - _context_size(rest[:kept][::-1], reach, separators)
        offset += dropped + start
        pieces.append(StreamPiece(key, offset, -1, rest[start:].copy()))
        pieces.append(StreamPiece(key, offset, 1, np.concatenate([rest[start:kept], tail])))
    return [piece for piece in pieces if len(piece.symbols)]


def _context_size(symbols: SymbolArray, reach: int, separators: list[int]) -> int:
    """Say how many symbols from the start hold at least `reach` that are not separators."""
    size = reach
    while separators and size < len(symbols):
        if size - np.count_nonzero(np.isin(symbols[:size], separators)) >= reach:
            break
        size *= 2
    return min(size, len(symbols))

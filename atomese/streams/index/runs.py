"""A run: pieces of streams in one text that never changes, with its suffixes sorted on demand."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from atomese.streams.index.ranges import bound
from atomese.streams.index.suffixes import END, SymbolArray, join_lines, narrowest, sort_suffixes
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL
from atomese.support.arrays import Codes, Ints, ints, offsets_of

T = TypeVar("T")

KEY, OFFSET, SIGN = range(3)  # The columns of a run's labels.


class StreamPiece(NamedTuple):
    """Symbols of the stream `key` from `offset` on, which count (+1) or cancel others (-1)."""

    key: int
    offset: int
    sign: int
    symbols: SymbolArray


class SortedText(NamedTuple):
    text: SymbolArray
    order: Codes
    sums: Codes  # The running total of the sorted suffixes' signs; empty if all are +1.


class SuffixRun:
    """Piece `i` is `text[starts[i]:starts[i + 1] - 1]`, and an END lies on each side of it."""

    def __init__(self, text: SymbolArray, starts: Ints, labels: Ints) -> None:
        self.text = text
        self.starts = starts
        self.labels = labels
        self._derived: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, pieces: Sequence[StreamPiece], largest: int) -> SuffixRun:
        """Join pieces, none of whose symbols is above `largest`."""
        end = np.array([END], np.uint8)
        parts = [end, *(part for piece in pieces for part in (piece.symbols, end))]
        text: SymbolArray = np.concatenate(parts, dtype=narrowest(largest), casting="unsafe")
        starts = offsets_of([len(piece.symbols) + 1 for piece in pieces]) + 1
        return cls(text, starts, ints([piece[:3] for piece in pieces]))

    @classmethod
    def of_streams(cls, keys: Ints, tokens: Any, bounds: Ints, symbol_of_token: Any) -> SuffixRun:
        """Join whole streams, whose keys ascend."""
        labels = np.zeros((len(keys), 3), np.int64)
        labels[:, KEY] = keys
        labels[:, SIGN] = 1
        starts = bounds + np.arange(1, len(bounds) + 1)
        return cls(join_lines(tokens, bounds, symbol_of_token), starts, labels)

    def __len__(self) -> int:
        return len(self.text)

    def joined(self, later: SuffixRun) -> SuffixRun:
        return SuffixRun(
            np.concatenate([self.text, later.text[1:]]),
            np.concatenate([self.starts[:-1], later.starts + len(self) - 1]),
            np.concatenate([self.labels, later.labels]),
        )

    def stream(self, key: int) -> SymbolArray:
        """Return one stream's symbols from a run of whole streams; none if it is not there."""
        i = self.labels[:, KEY].searchsorted(key)
        there = i < len(self.labels) and self.labels[i, KEY] == key
        return self.text[self.starts[i] : self.starts[i + 1] - 1] if there else self.text[:0]

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """Return `build()`, which is kept as long as the run."""
        if key not in self._derived:
            self._derived[key] = build()
        result: T = self._derived[key]
        return result

    def without(self, separators: list[int]) -> SuffixRun:
        """Return the run less some symbols. Its places no longer say where in a stream they are."""

        def build() -> SuffixRun | None:
            dropped = np.isin(self.text, separators, kind="table").nonzero()[0]
            if not len(dropped):
                return None  # The run itself would refer to itself, and be freed late.
            starts = self.starts - dropped.searchsorted(self.starts)
            return SuffixRun(np.delete(self.text, dropped), starts, self.labels)

        return self.derived("without separators", build) or self

    def sorted(self, forward: bool) -> SortedText:
        """Sort the suffixes of the text, or backward those of the text reversed."""

        def build() -> SortedText:
            text = self.text if forward else self.text[::-1].copy()
            order = sort_suffixes(text)
            sums = np.zeros(0, np.int32)
            if self.labels[:, SIGN].min(initial=1) < 0:
                signs = self.signs() if forward else self.signs()[::-1]
                sums = offsets_of(signs[order]).astype(np.int32)
            return SortedText(text, order, sums)

        return self._derived.get(forward) or self.derived(forward, build)

    def signs(self) -> SymbolArray:
        """Return the sign at each place."""
        signs = np.zeros(len(self), np.int8)
        signs[1:] = np.repeat(self.labels[:, SIGN].astype(np.int8), np.diff(self.starts))
        return signs

    def lines(self) -> tuple[Ints, Ints, Ints]:
        """Return the start, the length and the sign of each line."""

        def build() -> tuple[Ints, Ints, Ints]:
            ends = (self.text < FIRST_SYMBOL).nonzero()[0]
            starts = ends[:-1] + 1
            return starts, ends[1:] - starts, self.labels[self._pieces_at(starts), SIGN]

        return self.derived("lines", build)

    def total(self, length: int) -> int:
        """Count all the sequences of one length that lie within a line."""

        def add_up() -> int:
            _, lengths, signs = self.lines()
            return int(np.maximum(lengths - length + 1, 0) @ signs)

        return self.derived(("total", length), add_up)

    def places(self, pattern: Codes) -> tuple[Ints, Ints, Ints]:
        """Return the key, the offset and the sign of each occurrence of a pattern."""
        text, order, _ = self.sorted(True)
        low = bound(text, order, pattern, 0, False)
        places = np.sort(order[low : bound(text, order, pattern, low, True)])
        pieces = self._pieces_at(places)
        keys, offsets, signs = self.labels[pieces].T
        return keys, offsets + places - self.starts[pieces], signs

    def _pieces_at(self, places: Any) -> Ints:
        return ints(self.starts.searchsorted(places, "right") - 1)


def summed_rows(columns: Sequence[Any], counts: Ints) -> tuple[Ints, Ints]:
    """Add up the counts of equal rows. Return one index for each sum that is not 0, and the sums.

    The rows come in sorted order.
    """
    order = np.lexsort(columns[::-1])
    differs = np.arange(len(order)) == 0
    for column in columns:
        ordered = column[order]
        differs[1:] |= ordered[1:] != ordered[:-1]
    firsts = differs.nonzero()[0]
    sums = np.add.reduceat(counts[order], firsts)
    return order[firsts[sums != 0]], sums[sums != 0]

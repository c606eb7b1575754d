"""A bounded random sample of a corpus: the text that is counted, and the part that is scored."""

import heapq
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from random import Random
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.alphabet import symbols_of
from atomese.atoms.types import AtomType, Token
from atomese.corpora.reading import Corpus
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import observe
from atomese.support.arrays import Flags
from atomese.text.encoded import Encoded
from atomese.text.ngrams import Ngrams
from atomese.text.sources import Source

LONGEST_PIECE = 2000
TRIAL_SYMBOLS = 50_000

_CONTEXT_LENGTHS = range(2, 6)
_UNBROKEN = re.compile(r"[^\r\n]+")


class Piece(NamedTuple):
    """A line, or part of a long one. The pieces of highest `lot` are kept."""

    lot: float
    line: int
    start: int
    symbols: Sequence[str]


class CorpusSample:
    """About `size` symbols of a source, which is read once and never held whole.

    `lines` are in the source's order. `trial` is a random part of them, without line breaks.
    """

    def __init__(
        self, source: Source, size: int, order: int | None, lowercase: bool, random: Random
    ) -> None:
        self.lowercase = lowercase
        self.level: AtomType = source.level
        self.has_whole_lines = True
        self.source_lines = 0
        heap: list[Piece] = []
        held = 0
        for line, start, symbols in self._pieces(source):
            heapq.heappush(heap, Piece(random.random(), line, start, symbols))
            held += len(symbols)
            while held - len(heap[0].symbols) >= size:
                held -= len(heapq.heappop(heap).symbols)
        self._sources = source.names
        heap.sort(reverse=True)
        sizes = accumulate((len(piece.symbols) for piece in heap), initial=0)
        self._tried = [
            piece for piece, before in zip(heap, sizes, strict=False) if before < TRIAL_SYMBOLS
        ]
        in_order = sorted(heap, key=lambda piece: (piece.line, piece.start))
        self.lines: list[Any] = [piece.symbols for piece in in_order]
        self.trial, self._kept = Encoded.of((p.symbols for p in self._tried), self.level).unbroken()
        if not (np.diff(self.trial.bounds) > 1).any():
            raise AtomeseValueError("the text has no line of two or more symbols to search on")
        self.text = Encoded.of(self.lines, self.level)
        self.order = order or _useful_order(self.text.lowercased() if lowercase else self.text)

    def _pieces(self, source: Source) -> Iterator[tuple[int, int, Sequence[str]]]:
        for line in source.lines():
            if self.level is Token:
                spans = [match.span() for match in _UNBROKEN.finditer(line)]
            else:
                spans = [(0, len(line))]
            for first, stop in spans:
                self.has_whole_lines &= stop - first <= LONGEST_PIECE
                for start in range(first, stop, LONGEST_PIECE):
                    yield self.source_lines, start, line[start : min(start + LONGEST_PIECE, stop)]
            self.source_lines += 1

    def observed(self, lines: list[Any], order: int | None = None) -> AtomSpace:
        """Count some of the lines into a new space."""
        space = AtomSpace()
        text = Corpus(lines, self._sources)
        observe(space, text, order or self.order, level=self.level, lowercase=self.lowercase)
        return space

    def trial_cuts(self, reference: Sequence[Sequence[Any]]) -> Flags:
        """Tell where tokens end in the trial text, given the tokens of every line of the source."""
        if len(reference) != self.source_lines:
            raise AtomeseValueError(
                f"the text has {self.source_lines:,} lines, and the reference {len(reference):,}"
            )
        known = {}  # For each line, its symbols and where its tokens end.
        cuts = []
        for _, line, start, symbols in self._tried:
            if line not in known:
                whole = list(symbols_of(list(chain.from_iterable(reference[line])), self.level))
                ends = np.zeros(len(whole) + 1, np.bool_)
                ends[list(accumulate(map(len, reference[line])))] = True
                known[line] = whole, ends[1:]
            span = slice(start, start + len(symbols))
            whole, ends = known[line]
            if whole[span] != list(symbols):
                raise AtomeseValueError(f"line {line + 1} is another text than the reference's")
            cuts.append(ends[span])
        flags = np.concatenate(cuts)
        return (flags if self._kept is None else flags[self._kept]) | self.trial.line_ends()


def _useful_order(text: Encoded) -> int:
    """Allow the contexts that occur twice on average. Longer ones cost time and tell little."""
    grams = Ngrams(text)
    longest = _CONTEXT_LENGTHS[0]
    for n in _CONTEXT_LENGTHS[1:]:
        counts = grams.layer(n).counts
        if counts.sum() <= 2 * len(counts):
            break
        longest = n
    return longest + 1

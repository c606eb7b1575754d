"""One level's counts, read from the index of some streams."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from atomese.atoms.alphabet import symbols_named
from atomese.atoms.types import AtomType
from atomese.statistics.count_links import Direction
from atomese.statistics.count_sources import StreamSource, selected_streams, streams_level
from atomese.statistics.formulas import TransitionCounts, sums_by
from atomese.statistics.neighbours import Neighbours
from atomese.statistics.sequence_names import as_given
from atomese.statistics.text_ngrams import Ngrams
from atomese.streams.index.runs import SuffixRun
from atomese.streams.index.stream_index import Patterns
from atomese.support.arrays import Floats, Ints, ints, ranges

_ANY = Patterns.of_one(np.zeros(0, np.int32))


class StreamCounts:
    """Answers as `LevelCounts` does for the observed streams, for n-grams of up to `order`.

    Contexts are `Patterns`, and tokens are numbered as in the index. Use it under `reading`.
    """

    lowercase = pruned = False

    def __init__(self, streams: StreamSource, level: AtomType | None, order: int) -> None:
        store, selection = streams._store, selected_streams(streams)
        self.level = streams_level(selection, level)
        self.index = selection.index(store, self.level, order)
        self._alphabet = self.index.alphabet
        if self._alphabet.strays:
            self.index.refuse_strays(store)

    def cased(self, symbols: Sequence[str]) -> Sequence[str]:
        return symbols

    def knows(self, symbols: Sequence[str]) -> bool:
        return bool(self.counts(Patterns.of_one(self._alphabet.pattern(symbols))))

    def neighbours(self, symbols: Sequence[str], direction: Direction, length: int) -> Neighbours:
        if length == 1:
            found = self.index.beside(symbols, direction == "forward")
            counts = np.array([*found.values()], np.int64)
            return Neighbours(counts, lambda: symbols_named(found, self.level), self.level, False)
        context = Patterns.of_one(self._alphabet.pattern(symbols))
        _, rows, counts = self.index.extensions(context, direction == "forward", length)
        return Neighbours(counts, lambda: self._spelled(rows), self.level, False)

    def _spelled(self, rows: Any) -> list[Any]:
        names = np.array(self._alphabet.names, object)[rows].tolist()
        return [as_given(row, self.level) for row in names]

    def contexts(self, n: int, min_count: int = 0) -> tuple[Patterns, list[Any]]:
        _, rows, counts = self.index.extensions(_ANY, True, n)
        rows = rows[counts >= min_count]
        patterns = Patterns(rows.astype(np.int32).ravel(), n * np.arange(len(rows)), n)
        return patterns, self._spelled(rows)

    def find_all(self, grams: Ngrams, n: int) -> Patterns:
        symbols = self._alphabet.pattern(grams.text.alphabet)[grams.text.codes]
        return Patterns(symbols, grams.layer(n).firsts, n)

    def pick(self, contexts: Patterns, which: Ints) -> Patterns:
        return contexts._replace(starts=contexts.starts[which])

    def counts(self, contexts: Patterns) -> Ints:
        rows, _, found = self.index.extensions(contexts, True, 0)
        counts = np.zeros(len(contexts.starts), np.int64)
        counts[rows] = found
        return counts

    def transitions(
        self, contexts: Patterns, direction: Direction, prune: float = 0.0
    ) -> tuple[TransitionCounts, Ints]:
        rows, symbols, counts = self.index.extensions(contexts, direction == "forward", 1)
        transitions = TransitionCounts(rows, counts, len(contexts.starts))
        kept = transitions.above(prune) if prune else slice(None)
        return transitions.pick(kept), ints(symbols[kept, 0])

    def tokens_of(self, steps: Ints, direction: Direction) -> Ints:
        return steps

    def numbers(self, names: Sequence[str]) -> Ints:
        return ints(self._alphabet.pattern(names))

    def names(self, tokens: Ints) -> list[str]:
        return list(map(self._alphabet.names.__getitem__, tokens.tolist()))

    def marginals(self, tokens: Ints, n: int, direction: Direction) -> tuple[Floats, float]:
        sums = np.zeros(len(tokens))
        for run in self.index.counted_runs():
            own = run.derived(("marginals", n, direction), lambda: _marginals(run, n, direction))  # noqa: B023
            sums += own.take(tokens, mode="clip")
        return sums, float(self.index.total(n + 1))

    def marginal(self, name: str, n: int) -> tuple[float, float]:
        sums, total = self.marginals(self.numbers([name]), n, "forward")
        return sums.item(), total

    def total(self, length: int) -> float:
        return float(self.index.total(length))


def _marginals(run: SuffixRun, n: int, direction: Direction) -> Floats:
    """Count each symbol where its line has `n` before it (forward), or after it.

    The first entry and the last are 0, so that a clipped index finds 0 for any unknown symbol.
    """
    starts, lengths, _ = run.lines()
    edges, signs = np.minimum(lengths, n), run.signs()
    signs[ranges(starts if direction == "forward" else starts + lengths - edges, edges)] = 0
    size, block = int(run.text.max()) + 2, 1 << 20  # bincount widens all that it is given.
    sums = np.zeros(size)
    for first in range(0, len(run), block):
        sums += sums_by(run.text[first : first + block], signs[first : first + block], size)
    sums[0] = 0
    return sums

"""One level's counts, read from the index of some streams."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.alphabet import symbols_named
from atomese.atoms.settings import Settings
from atomese.atoms.types import AtomType
from atomese.statistics.counting import tallies
from atomese.statistics.formulas import TransitionCounts
from atomese.statistics.readers.links import Direction
from atomese.statistics.readers.protocol import Neighbours
from atomese.statistics.readers.sources import StreamSource, selected_streams, streams_level
from atomese.streams.index.runs import SuffixRun, summed_rows
from atomese.streams.index.stream_index import Patterns, StreamIndex
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL
from atomese.support.arrays import LOW_32, Floats, Ints, ints, ranges, sums_by
from atomese.text.ngrams import Ngrams
from atomese.text.sequence_names import as_given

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


_EFFORT = 1 << 24  # Bounds the pairs that are sorted at once.


class _RunPairs(NamedTuple):
    keys: Ints  # The left symbol above the right one, ascending.
    counts: Ints
    left_sums: Floats  # By symbol. The last entry is 0, and stands for any larger symbol.
    right_sums: Floats
    total: int


def _summed(keys: list[Ints], counts: list[Ints]) -> tuple[Ints, Ints]:
    if len(keys) == 1:
        return keys[0], counts[0]
    joined = np.concatenate(keys)
    firsts, sums = summed_rows([joined], np.concatenate(counts))
    return joined[firsts], sums


def _count_pairs(run: SuffixRun, window: int) -> _RunPairs:
    signs, keys, counts = run.signs(), [], []
    size = tallies.chunk_size_for(Settings(1, window), _EFFORT)
    for sign in (1, -1) if signs.min() < 0 else (1,):
        text = np.where((signs == sign) & (run.text >= FIRST_SYMBOL), run.text, tallies.BREAK)
        for chunk in tallies.chunks([text], size, window):
            pairs = tallies.tally_pairs(chunk.astype(np.int32), len(chunk) - window, window)
            lefts, rights = ints(pairs.symbols.reshape(-1, 2)).T
            keys.append(lefts << 32 | rights)
            counts.append(sign * pairs.counts)
    all_keys, sums = _summed(keys, counts)
    symbols = int(run.text.max()) + 2
    margins = sums_by(all_keys >> 32, sums, symbols), sums_by(all_keys & LOW_32, sums, symbols)
    return _RunPairs(all_keys, sums, *margins, int(sums.sum()))


class StreamPairs:
    """The pairs up to `window` apart. Each run is counted once, so an edit costs only its own."""

    def __init__(self, index: StreamIndex, window: int) -> None:
        self._runs = [_pairs_of(run, window) for run in index.counted_runs()]

    def count(self, left: int, right: int) -> int:
        key, count = left << 32 | right, 0
        for keys, counts, *_ in self._runs:
            if (at := keys.searchsorted(key)) < len(keys) and keys[at] == key:
                count += counts.item(at)
        return count

    def margins(self, left: int, right: int) -> tuple[float, float]:
        """Count the pairs that one symbol starts, and those that another ends."""
        starting = sum(run.left_sums.take(left, mode="clip") for run in self._runs)
        ending = sum(run.right_sums.take(right, mode="clip") for run in self._runs)
        return float(starting), float(ending)

    def total(self) -> int:
        return sum(run.total for run in self._runs)

    def columns(self) -> tuple[Ints, Ints, Ints]:
        """Return every pair's left symbol, right symbol and count."""
        keys, counts = _summed([run.keys for run in self._runs], [run.counts for run in self._runs])
        return keys >> 32, keys & LOW_32, counts


def _pairs_of(run: SuffixRun, window: int) -> _RunPairs:
    return run.derived(("pairs", window), lambda: _count_pairs(run, window))

"""One level's counts, read from the index of some streams.

The index is a few runs of text whose counts add up. Whatever is derived from a run is kept with
it, so an edit costs only the small run that it adds.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import MISSING
from atomese.atoms.spelling import lower_as_known
from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import TransitionCounts
from atomese.statistics.readers.protocol import (
    Counts,
    Direction,
    Neighbours,
    PairArrays,
    PairTerms,
    pairs_of_nodes,
)
from atomese.streams.concordance import Concordance
from atomese.streams.finding import is_lowercased
from atomese.streams.index.runs import SuffixRun
from atomese.streams.index.selection import Selection
from atomese.streams.index.stream_index import Patterns, StreamIndex
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL
from atomese.support.arrays import Codes, Floats, Ints, ints, ranges, sums_by
from atomese.support.pair_table import NumberedPairs
from atomese.text.encoded import encode_tokens
from atomese.text.ngrams import BREAK, Ngrams, window_pairs
from atomese.text.sequence_names import spelled_rows

T = TypeVar("T")

_ANY = Patterns.of_one(np.zeros(0, np.int32))
_MOST_BESIDE_HITS = 1 << 26  # Reading so many tokens takes a few gigabytes.
_PAIRS_AT_ONCE = 1 << 24  # Bounds the memory that sorting them takes.
_SYMBOLS_AT_ONCE = 1 << 20  # bincount widens all that it is given.


class StreamCounts(Counts):
    """The reader of streams, which answers as if they were observed.

    Its number for a token is the token's symbol in the index.
    """

    def __init__(self, space: AtomSpace, selection: Selection, level: AtomType, order: int) -> None:
        self.space = space
        self.level = level
        self._selection = selection
        self._order = 0
        self._reach(order)

    def _reach(self, order: int) -> None:
        """Make the index exact for sequences of up to `order`. That may number symbols anew."""
        if order > self._order:
            self.index = self._selection.index(self.space._store, self.level, order)
            self._order = order
            if self.index.alphabet.strays:
                self.index.refuse_strays(self.space._store)

    @property
    def settings(self) -> None:
        return None

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        return self.index.counted_runs()[-1].derived(("counts", key), build)  # Any edit adds a run.

    def lacks(self, what: str) -> AtomeseValueError:
        return AtomeseValueError(f"the streams are too short to have {self.level} {what}")

    def require_transitions(self) -> None:
        """Streams are the text itself, so a count of 0 is a true answer."""

    def require_pairs(self, window: int | None) -> None:
        """Streams can be read with any window."""

    def cased(self, symbols: Sequence[str]) -> Sequence[str]:
        """Lowercase the symbols that no stream has, where the level's text was lowercased."""
        if not is_lowercased(self.space._store, self.level):
            return symbols
        known = self.index.alphabet.pattern(symbols) != MISSING
        return [
            symbol if is_known else lower_as_known(symbol, self.level, self._has_token)
            for symbol, is_known in zip(symbols, known.tolist(), strict=True)
        ]

    def _has_token(self, name: str) -> bool:
        return bool(self.index.alphabet.pattern([name])[0] != MISSING)

    def _symbols(self, names: Sequence[str]) -> Codes:
        """Return the index's symbol for each name, once it is `cased`, or MISSING."""
        symbols = self.index.alphabet.pattern(names)
        if MISSING in symbols.tolist():
            return self.index.alphabet.pattern(self.cased(names))
        return symbols

    def numbers(self, names: Sequence[str]) -> Ints:
        return ints(self._symbols(names))

    def names(self, numbers: NDArray[Any]) -> list[str]:
        return list(map(self.index.alphabet.names.__getitem__, numbers.tolist()))

    def _nodes(self, numbers: NDArray[Any]) -> Ints:
        return ints(self.index.alphabet.tokens).take(numbers)

    def token_counts(self) -> tuple[Ints, Ints]:
        symbols = np.arange(FIRST_SYMBOL, len(self.index.alphabet.names))
        counts = ints(self.marginals(symbols, 0, "forward")[0])
        return self._nodes(symbols[counts > 0]), counts[counts > 0]

    def tokens_by_stream(self) -> tuple[Ints, Ints, Ints]:
        """Return the streams' nodes, all their tokens end to end, and the bounds of each one's."""
        members = self._selection.members
        keys = self._selection.keys(self.level._code)
        tokens, bounds = members.tokens(self.space._store, keys)
        return ints(list(map(members.node, keys.tolist()))), ints(tokens), bounds

    def _pattern(self, symbols: Sequence[str]) -> Patterns:
        return Patterns.of_one(self._symbols(symbols))

    def knows(self, symbols: Sequence[str]) -> bool:
        return bool(PatternContexts(self.index, self._pattern(symbols)).counts())

    def neighbours(self, symbols: Sequence[str], direction: Direction, length: int) -> Neighbours:
        self._reach(len(symbols) + length)
        found = self.index.extensions(self._pattern(symbols), direction == "forward", length)
        return Neighbours(found.counts, partial(self._spelled, found.symbols), self.level)

    def _spelled(self, rows: NDArray[Any]) -> list[Any]:
        return spelled_rows(self.names(rows.ravel()), rows.shape[1], self.level)

    def _all_ngrams(self, n: int, min_count: int) -> tuple[NDArray[Any], Ints]:
        _, rows, counts = self.index.extensions(_ANY, True, n)
        return rows[counts >= min_count], counts[counts >= min_count]

    def contexts(self, n: int, min_count: int = 0) -> tuple[PatternContexts, list[Any]]:
        rows = self._all_ngrams(n, min_count)[0]
        patterns = Patterns(rows.astype(np.int32).ravel(), n * np.arange(len(rows)), n)
        return PatternContexts(self.index, patterns), self._spelled(rows)

    def find_all(self, grams: Ngrams, n: int) -> PatternContexts:
        symbols = self._symbols(grams.text.alphabet)[grams.text.codes]
        return PatternContexts(self.index, Patterns(symbols, grams.layer(n).firsts, n))

    def ngrams(self, n: int, min_count: int = 1) -> tuple[Ints, Ints]:
        rows, counts = self._all_ngrams(n, min_count)
        return self.vocabulary().numbers_of_nodes(self._nodes(rows)), counts

    def marginals(self, numbers: Ints, n: int, direction: Direction) -> tuple[Floats, float]:
        sums = np.zeros(len(numbers))
        for run in self.index.counted_runs():
            own = run.derived(("marginals", n, direction), partial(_marginals, run, n, direction))
            sums += own.take(numbers, mode="clip")
        return sums, self.total(n + 1)

    def marginal(self, name: str, n: int) -> tuple[float, float]:
        sums, total = self.marginals(self.numbers([name]), n, "forward")
        return sums.item(), total

    def total(self, length: int) -> float:
        return float(self.index.total(length))

    def _run_pairs(self, window: int | None) -> list[NumberedPairs]:
        """Return the pairs of each run, with negative counts too. Call it before `numbers`."""
        reach = window or 1
        self._reach(reach + 1)
        runs = self.index.counted_runs()
        return [run.derived(("pairs", reach), partial(_count_pairs, run, reach)) for run in runs]

    def pair_count(self, left: str, right: str, window: int | None) -> int | None:
        tables = self._run_pairs(window)
        first, second = self.numbers([left, right]).tolist()
        return sum(table.count(first, second) for table in tables) or None

    def pair_terms(self, left: str, right: str, window: int | None) -> PairTerms:
        tables = self._run_pairs(window)
        first, second = self.numbers([left, right]).tolist()
        joint = sum(table.count(first, second) for table in tables)
        starting = sum(table.left_sums.take(first, mode="clip") for table in tables)
        ending = sum(table.right_sums.take(second, mode="clip") for table in tables)
        total = sum(table.total for table in tables)
        return PairTerms(joint, float(starting), float(ending), total)

    def pair_total(self, window: int | None) -> int:
        return int(sum(table.total for table in self._run_pairs(window)))

    def pair_arrays(self, window: int | None) -> PairArrays:
        tables = self._run_pairs(window)

        def build() -> PairArrays:
            table = NumberedPairs.summed(tables)
            lefts = self._nodes(table.lefts)
            rights = self._nodes(table.rights)
            return pairs_of_nodes(self.space._store, self.level, lefts, rights, table.counts)

        return self.cached(("pair arrays", window), build)

    def pairs(self, window: int | None) -> NumberedPairs:
        tables = self._run_pairs(window)

        def build() -> NumberedPairs:  # Going through `pair_arrays` would keep one more copy.
            tokens = self.vocabulary()
            symbols = np.arange(len(self.index.alphabet.names))
            numbers = tokens.numbers_of_nodes(self._nodes(symbols))
            return NumberedPairs.summed(tables).renumbered(numbers, len(tokens.words))

        return self.cached(("pairs", window), build)


class PatternContexts(NamedTuple):
    """Sequences of one length, spelled in the symbols of an index."""

    searched: StreamIndex
    patterns: Patterns

    def pick(self, which: Ints) -> PatternContexts:
        picked = self.patterns._replace(starts=self.patterns.starts[which])
        return PatternContexts(self.searched, picked)

    def counts(self) -> Ints:
        rows, _, found = self.searched.extensions(self.patterns, True, 0)
        counts = np.zeros(len(self.patterns.starts), np.int64)
        counts[rows] = found
        return counts

    def transitions(self, direction: Direction) -> TransitionCounts:
        return self.transitions_with_tokens(direction)[0]

    def transitions_with_tokens(self, direction: Direction) -> tuple[TransitionCounts, Ints]:
        rows, symbols, counts = self.searched.extensions(self.patterns, direction == "forward", 1)
        return TransitionCounts(rows, counts, len(self.patterns.starts)), ints(symbols[:, 0])


def tokens_beside_hits(hits: Concordance, width: int, forward: bool) -> Ints:
    """Return the nodes on one side of each hit, nearest first, with MISSING beyond its line."""
    if len(hits) * width > _MOST_BESIDE_HITS:
        raise AtomeseValueError(
            f"{width:,} tokens beside each of {len(hits):,} hits are over {_MOST_BESIDE_HITS:,}; "
            "ask about fewer tokens, or about a `sample` of the hits"
        )
    return hits._beside(width, forward)


def neighbours_of_hits(hits: Concordance, direction: Direction, length: int) -> Neighbours:
    """Count the sequences of one length that follow or precede the hits of a concordance."""
    level = hits._level
    rows = tokens_beside_hits(hits, length, direction == "forward")
    rows = rows[rows[:, -1] != MISSING]
    if direction == "backward":
        rows = rows[:, ::-1]
    text = encode_tokens(hits._store, level, rows.ravel(), length * np.arange(len(rows) + 1))
    sequences = Ngrams(text).layer(length)
    codes = text.codes[ranges(sequences.firsts, np.full(len(sequences.firsts), length))]
    spell = partial(spelled_rows, text.vocabulary.spell(codes), length, level)
    return Neighbours(sequences.counts, spell, level)


def _table_size(run: SuffixRun) -> int:
    """Size a table by symbol so that both ends hold 0, which any unknown symbol is clipped to."""
    return int(run.text.max()) + 2


def _marginals(run: SuffixRun, n: int, direction: Direction) -> Floats:
    """Count each symbol where its line has `n` before it (forward), or after it."""
    starts, lengths, _ = run.lines()
    edges = np.minimum(lengths, n)
    if direction == "backward":
        starts = starts + lengths - edges
    signs = run.signs()
    signs[ranges(starts, edges)] = 0
    sums = np.zeros(_table_size(run))
    for first in range(0, len(run), _SYMBOLS_AT_ONCE):
        block = slice(first, first + _SYMBOLS_AT_ONCE)
        sums += sums_by(run.text[block], signs[block], len(sums))
    sums[:FIRST_SYMBOL] = 0
    return sums


def _count_pairs(run: SuffixRun, window: int) -> NumberedPairs:
    """Count the pairs of a run. Those in its cancelling pieces count as negative."""
    signs = run.signs()
    step = _PAIRS_AT_ONCE // (window + 1)
    tables = []
    for sign in (1, -1) if signs.min() < 0 else (1,):
        text = np.where((signs == sign) & (run.text >= FIRST_SYMBOL), run.text, BREAK)
        text = np.pad(text, (0, window), constant_values=BREAK)
        for first in range(0, len(run), step):
            chunk = text[first : first + step + window]
            pairs = window_pairs(chunk, len(chunk) - window, window)
            tables.append(replace(pairs, counts=sign * pairs.counts, size=_table_size(run)))
    return NumberedPairs.summed(tables)

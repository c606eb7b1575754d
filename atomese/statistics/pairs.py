"""Pair counts, and their probabilities and mutual information."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import MISSING, Store, reading
from atomese.atoms.alphabet import Symbol, symbol_name, symbols_named, symbols_of
from atomese.atoms.settings import MAX_WINDOW, METADATA_KEY
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, Token
from atomese.display import html
from atomese.display.printing import counted, preview
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import single_mi
from atomese.statistics.readers.indexed import StreamCounts, StreamPairs
from atomese.statistics.readers.links import pair_links, pair_sums
from atomese.statistics.readers.observed import LevelCounts
from atomese.statistics.readers.sources import (
    CountSource,
    StreamSource,
    default_level,
    is_streams,
    lasting,
)
from atomese.streams.editing import pair_label
from atomese.streams.index.stream_index import StreamIndex
from atomese.support.arrays import Floats, Ints, ints, places_in_order, sums_by
from atomese.support.checks import integer, wrong_type
from atomese.support.pair_table import pointwise_mi


def _shared(column: NDArray[Any]) -> NDArray[Any]:
    """Make a column read-only, since every later reader gets the same one."""
    column.flags.writeable = False
    return column


@dataclass(frozen=True, repr=False, eq=False)
class PairArrays:
    """A pair table at one moment, as read-only arrays with one entry for each pair.

    Attributes
    ----------
    labels : list of str, or of int
        The symbol of each token that is in some pair.
    tokens : ndarray of int
        A number that identifies each label's token, ascending.
    lefts, rights : ndarray of int
        Each pair's first and second token, as indexes into `labels`.
    counts : ndarray of int
        Each pair's count.
    """

    labels: list[Any]
    tokens: Ints
    lefts: Ints
    rights: Ints
    counts: Ints

    @cached_property
    def left_sums(self) -> Floats:
        """For each label, the sum of the counts of the pairs that it starts."""
        return _shared(sums_by(self.lefts, self.counts, len(self.labels)))

    @cached_property
    def right_sums(self) -> Floats:
        """For each label, the sum of the counts of the pairs that it ends."""
        return _shared(sums_by(self.rights, self.counts, len(self.labels)))

    @cached_property
    def total(self) -> float:
        """The sum of all the counts."""
        return float(self.left_sums.sum())

    @cached_property
    def mi(self) -> Floats:
        """Each pair's mutual information in bits."""
        sums = self.left_sums[self.lefts], self.right_sums[self.rights]
        return _shared(pointwise_mi(self.counts, *sums, self.total))

    def names(self, indexes: Ints) -> list[Any]:
        """Look up the names of some tokens.

        Parameters
        ----------
        indexes : ndarray of int
            Indexes into `labels`, such as `lefts` or `rights`.

        Returns
        -------
        list of str
            The label at each index.
        """
        names: list[Any] = np.array(self.labels, object)[indexes].tolist()
        return names


def pair_arrays(
    store: Store, level: AtomType, lefts: Ints, rights: Ints, counts: Ints
) -> PairArrays:
    """Make the arrays of pairs that are given by their tokens' ids. Call this under `reading`."""
    used = np.zeros(max(lefts.max(initial=0), rights.max(initial=0)) + 1, np.bool_)
    used[lefts] = used[rights] = True
    tokens, numbers = used.nonzero()[0], used.cumsum() - 1
    columns = tokens, numbers[lefts], numbers[rights], counts
    return PairArrays(symbols_named(store.names(tokens), level), *map(_shared, columns))


Pair = tuple[Any, Any]  # Two symbols: ints at a numeric level, and otherwise str.


class PairTable(Tabular, Mapping[Pair, int]):
    """A live mapping from ordered pairs of tokens to their counts, as `pair_counts` returns it.

    ``pairs["t", "h"]`` is a count, which is 0 for an unseen pair. A slice, such as ``pairs[:10]``,
    gives those rows of `table`, commonest first. The counts follow every write to the space.

    Attributes
    ----------
    space : AtomSpace or streams
        Where the counts are read.
    level : AtomType
        The type of the tokens.
    window : int or None
        How far apart a pair's tokens may lie, or None for neighbours.
    """

    def __init__(
        self, space: AtomSpace | StreamSource, level: AtomType, window: int | None
    ) -> None:
        self.space, self.level, self.window = space, level, window

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.space._store

    def _level_counts(self) -> LevelCounts:
        return LevelCounts(self.space, self.level, 1 if self.window else 2, self.window)

    @reading
    def arrays(self) -> PairArrays:
        """Give the whole table as NumPy arrays.

        Returns
        -------
        PairArrays
            The pairs, counts, marginal sums and mutual information as they are now.
        """
        store = self._level_counts().store

        def build() -> PairArrays:
            links, lefts, rights = pair_links(store, self.level, self.window)
            return pair_arrays(store, self.level, lefts, rights, store.counts(links))

        return store.cached(("pairs", self.level, self.window), build)

    def _names(self, pair: Any) -> list[str]:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise wrong_type("a pair", "two tokens, as in table['t', 'h']", pair)
        return [symbol_name(token, self.level) for token in pair]

    @reading
    def _find(self, pair: Any) -> tuple[int, int, int, int]:
        """Return the ids of a pair's two tokens and of its link, and its count."""
        source, names = self._level_counts(), self._names(pair)
        store, spelled = source.store, self.level is Token
        tokens = [source.find(name if spelled and name else [name]) for name in names]
        label = store.find_node(LinkTypeNode._code, pair_label(self.window))
        link = store.find_link(EvaluationLink._code, [label, *tokens])
        if link == MISSING and spelled and len(store.metadata.get(METADATA_KEY, ())) > 1:
            for name in pair:  # Another level was observed too, so a word here is a slip.
                symbols_of([name] if isinstance(name, str) else [], Token)
        return tokens[0], tokens[1], link, 0 if link == MISSING else store.count_of(link)

    def _margins(self, left: int, right: int) -> tuple[float, float]:
        """Count the pairs that the left token of a pair starts, and those its right one ends."""
        starting, ending = pair_sums(self._store, self.level, self.window)
        return starting.of_token[left], ending.of_token[right]

    def __getitem__(self, pair: tuple[Symbol | Term, Symbol | Term] | slice) -> Any:
        return self.table()[pair] if isinstance(pair, slice) else self._find(pair)[3]

    def __contains__(self, pair: object) -> bool:
        return self._find(pair)[2] != MISSING

    def get(self, pair: Pair, default: Any = None) -> Any:
        """Look up a pair's count, telling an unseen pair from one with the count 0.

        Parameters
        ----------
        pair : tuple of two str
            The first and the second token.
        default : object, default None
            What to return for an unseen pair.

        Returns
        -------
        int or object
            The count, or `default`.
        """
        *_, link, count = self._find(pair)
        return default if link == MISSING else count

    def __len__(self) -> int:
        return len(self.arrays().counts)

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.to_dict())

    def to_dict(self) -> dict[Pair, int]:
        """Copy the counts as they are now.

        Returns
        -------
        dict
            The count of each pair, by the names of its two tokens.
        """
        arrays = self.arrays()
        pairs = zip(arrays.names(arrays.lefts), arrays.names(arrays.rights), strict=True)
        return dict(zip(pairs, arrays.counts.tolist(), strict=True))

    def items(self) -> ItemsView[Pair, int]:
        """Return each pair with its count, as they are now."""
        return ItemsView(self.to_dict())

    def values(self) -> ValuesView[int]:
        """Return the counts as they are now, in the order of the pairs."""
        return dict(enumerate(self.arrays().counts.tolist())).values()

    @reading
    def total(self) -> int:
        """Return the sum of all the counts."""
        return pair_sums(self._store, self.level, self.window)[0].total

    @statistic
    def probability(self, left: Symbol | Term, right: Symbol | Term) -> float:
        """Give a pair's share of all the counts.

        Parameters
        ----------
        %(pair)s

        Returns
        -------
        float
            The joint probability, not the chance of `right` given `left`; NaN in an empty table.
        """
        count, total = self[left, right], self.total()
        return count / total if total else np.nan

    @statistic
    def mi(self, left: Symbol | Term, right: Symbol | Term) -> float:
        """Give a pair's pointwise mutual information, with the table's own sums as marginals.

        Parameters
        ----------
        %(pair)s

        Returns
        -------
        float
            The information in bits; -inf for an unseen pair.
        """
        first, second, _, count = self._find((left, right))
        return single_mi(count, *self._margins(first, second), self.total()) if count else -np.inf

    def table(self, limit: int | None = None) -> Table:
        """Tabulate the pairs, commonest first and then in the order of their symbols.

        Parameters
        ----------
        limit : int, optional
            The most rows to give. The default is all of them.

        Returns
        -------
        Table
            The columns "left", "right", "count" and "mi".
        """
        arrays = self.arrays()
        size = len(arrays.counts)
        limit = size if limit is None else min(integer("limit", limit, 0), size)
        least = np.partition(arrays.counts, size - limit)[size - limit] if limit else np.inf
        rows, places = (arrays.counts >= least).nonzero()[0], places_in_order(arrays.labels)
        ties = places[arrays.lefts[rows]] << 32 | places[arrays.rights[rows]]
        order = rows[np.lexsort((ties, -arrays.counts[rows]))[:limit]]
        lefts, rights = arrays.names(arrays.lefts[order]), arrays.names(arrays.rights[order])
        return Table(
            {"left": lefts, "right": rights, "count": arrays.counts[order], "mi": arrays.mi[order]}
        )

    def most_common(self, n: int | None = None) -> list[tuple[Pair, int]]:
        """List the commonest pairs, as a Counter does.

        Parameters
        ----------
        n : int, optional
            The most pairs to list. The default is all of them.

        Returns
        -------
        list of ((str, str), int)
            Each pair with its count.
        """
        rows = self.table(None if n is None else integer("n", n, 0))
        return [((left, right), count) for left, right, count, _ in rows]

    def summary(self) -> str:
        """Say in a few words what the table holds."""
        return counted(len(self), f"{pair_label(self.window)} {self.level} pair")

    def __repr__(self) -> str:
        first = preview((f"{pair!r}: {count}" for pair, count in self.most_common(4)), len(self), 4)
        return f"<{self.summary()}{': ' if first else ''}{first}>"

    def _html(self) -> str:
        rows = html.table(["left", "right", "count", "MI"], self.table(html.ROWS), len(self))
        return html.title(self.summary()) + rows


class _IndexedPairs(PairTable):
    """The pairs of streams. Their tokens are numbered as in the index, and they have no links."""

    space: StreamSource

    def _index(self) -> StreamIndex:
        return StreamCounts(self.space, self.level, (self.window or 1) + 1).index

    def _pairs(self) -> StreamPairs:
        return StreamPairs(self._index(), self.window or 1)

    @reading
    def arrays(self) -> PairArrays:
        """Return the whole table as NumPy arrays, as it is now."""
        index = self._index()

        def build() -> PairArrays:
            (lefts, rights, counts), tokens = self._pairs().columns(), ints(index.alphabet.tokens)
            return pair_arrays(self._store, self.level, tokens[lefts], tokens[rights], counts)

        # Every edit replaces the last run.
        return index.counted_runs()[-1].derived(("pair arrays", self.window), build)

    @reading
    def _find(self, pair: Any) -> tuple[int, int, int, int]:
        left, right = self._index().alphabet.pattern(self._names(pair)).tolist()
        count = self._pairs().count(left, right)
        return left, right, 0 if count else MISSING, count

    def _margins(self, left: int, right: int) -> tuple[float, float]:
        return self._pairs().margins(left, right)

    @reading
    def total(self) -> int:
        """Return the sum of all the counts."""
        return self._pairs().total()


@statistic
def pair_counts(
    space: CountSource, *, level: AtomType | None = None, window: int | None = None
) -> PairTable:
    """Give the counts of ordered pairs of tokens, with their mutual information.

    Parameters
    ----------
    %(space)s
    %(level)s
    window : int, optional
        Read the pairs that lie 1 to `window` apart, instead of neighbours. A space must have
        been observed with this same window.

    Returns
    -------
    PairTable
        A mapping from pairs to counts, which follows later writes to the space.

    Raises
    ------
    AtomeseValueError
        If the level was never observed, or was observed with another window.

    Examples
    --------
    >>> pairs = pair_counts(AtomSpace().add_stream("abracadabra"))
    >>> pairs["a", "b"], pairs["b", "a"], round(pairs.mi("a", "b"), 2)
    (2, 0, 1.32)
    >>> pairs[:2]["left"]
    ['a', 'b']
    """
    window = None if window is None else integer("window", window, 1, MAX_WINDOW)
    level = default_level(space, level)
    if is_streams(counts := lasting(space)):
        return _IndexedPairs(counts, level, window)
    table = PairTable(counts, level, window)
    source = table._level_counts()
    how = source.settings
    # Observed counts are real even if there are none; elsewhere an empty table is a silent zero.
    if (how is not None and window in (None, how.window)) or table.total() or len(table):
        return table
    if how is None:
        raise source.lacks(f"{pair_label(window)} pairs")
    raise AtomeseValueError(f"{level} pairs were observed with window={how.window}, not {window}")

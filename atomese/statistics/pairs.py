"""Pair counts, and their probabilities and mutual information."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import Any, Self

import numpy as np

from atomese.atoms.access import Store, reading
from atomese.atoms.alphabet import Symbol, symbol_name
from atomese.atoms.settings import MAX_WINDOW
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.display import html
from atomese.display.printing import counted, preview
from atomese.display.tables import Table, Tabular
from atomese.spaces.space import AtomSpace
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import single_mi
from atomese.statistics.readers import Counts, counts_of
from atomese.statistics.readers.protocol import PairArrays, PairTerms
from atomese.statistics.readers.sources import (
    CountSource,
    StreamSource,
    lasting,
)
from atomese.streams.editing import pair_label
from atomese.support.arrays import places_in_order
from atomese.support.checks import integer, wrong_type
from atomese.support.pair_table import pair_keys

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
        self.space = space
        self.level = level
        self.window = window

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.space._store

    def _reader(self) -> Counts:
        return counts_of(self.space, self.level)

    @reading
    def arrays(self) -> PairArrays:
        """Give the whole table as NumPy arrays.

        Returns
        -------
        PairArrays
            The pairs, counts, marginal sums and mutual information as they are now.
        """
        return self._reader().pair_arrays(self.window)

    def _names(self, pair: Any) -> tuple[str, str]:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise wrong_type("a pair", "two tokens, as in table['t', 'h']", pair)
        return symbol_name(pair[0], self.level), symbol_name(pair[1], self.level)

    @reading
    def _count(self, pair: Any) -> int | None:
        """Return a pair's count, or None if the table lacks the pair."""
        return self._reader().pair_count(*self._names(pair), self.window)

    def _terms(self, pair: Any) -> PairTerms:
        return self._reader().pair_terms(*self._names(pair), self.window)

    def __getitem__(self, pair: tuple[Symbol | Term, Symbol | Term] | slice) -> Any:
        if isinstance(pair, slice):
            return self.table()[pair]
        return self._count(pair) or 0

    def __contains__(self, pair: object) -> bool:
        return self._count(pair) is not None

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
        count = self._count(pair)
        return default if count is None else count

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
        return self._reader().pair_total(self.window)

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
        count = self[left, right]
        total = self.total()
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
        return single_mi(*self._terms((left, right)))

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
        size = len(arrays)
        limit = size if limit is None else min(integer("limit", limit, 0), size)
        # Only the rows that reach the count of the last one to be listed need sorting.
        least = np.partition(arrays.counts, size - limit)[size - limit] if limit else np.inf
        rows = (arrays.counts >= least).nonzero()[0]
        places = places_in_order(arrays.labels)
        ties = pair_keys(places[arrays.lefts[rows]], places[arrays.rights[rows]])
        rows = rows[np.lexsort((ties, -arrays.counts[rows]))[:limit]]
        return Table(
            {
                "left": arrays.names(arrays.lefts[rows]),
                "right": arrays.names(arrays.rights[rows]),
                "count": arrays.counts[rows],
                "mi": arrays.mi[rows],
            }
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

    def __copy__(self) -> Self:
        return self

    @reading
    def __reduce__(self) -> tuple[Any, ...]:
        """Take along the pairs or their streams, and nothing else of the space."""
        source = self.space
        if isinstance(source, AtomSpace):
            links, _, _ = counts_of(source, self.level).pair_links(self.window)
            source, _ = source._copy_part(links)
        return PairTable, (source, self.level, self.window)

    def __repr__(self) -> str:
        first = preview((f"{pair!r}: {count}" for pair, count in self.most_common(4)), len(self), 4)
        return f"<{self.summary()}{': ' if first else ''}{first}>"

    def _html(self) -> str:
        rows = html.table(["left", "right", "count", "MI"], self.table(html.ROWS), len(self))
        return html.title(self.summary()) + rows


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
        If the level has no counts, or was observed with another window.

    Examples
    --------
    >>> pairs = pair_counts(AtomSpace().add_stream("abracadabra"))
    >>> pairs["a", "b"], pairs["b", "a"], round(pairs.mi("a", "b"), 2)
    (2, 0, 1.32)
    >>> pairs[:2]["left"]
    ['a', 'b']
    """
    window = None if window is None else integer("window", window, 1, MAX_WINDOW)
    reader = counts_of(space, level)
    reader.require_pairs(window)
    return PairTable(lasting(space), reader.level, window)

"""What follows or precedes one context."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np

from atomese.atoms.types import AtomType
from atomese.display.printing import preview
from atomese.display.tables import Table, Tabular
from atomese.statistics.formulas import TransitionCounts, measure_of
from atomese.support.arrays import Ints, ints
from atomese.text.sequence_names import as_given


class NeighbourCounts(Tabular, Counter[Any]):
    """How often each token was seen beside a context, commonest first.

    This is a `collections.Counter`, so an unseen token has the count 0. A slice keeps the entries
    of those ranks, and `to_pandas` gives a row for each. It does not follow later writes.

    Examples
    --------
    >>> after = successors(AtomSpace().add_stream("abacab"), "a")
    >>> after["b"], after["z"], after[:1], after.total()
    (2, 0, {'b': 2}, 3)
    """

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return NeighbourCounts(dict(iter(self.table()[key])))
        return super().__getitem__(key)

    def table(self) -> Table:
        """Tabulate the counts, commonest first.

        Returns
        -------
        Table
            The columns "token" and "count".
        """
        tokens = [token for token, _ in self.most_common()]
        return Table({"token": tokens, "count": ints([self[token] for token in tokens])})

    def __repr__(self) -> str:
        return "{" + preview((f"{k!r}: {n}" for k, n in self.items()), len(self), 20) + "}"


class Neighbours:
    """The counts of what is next to one context. Most statistics never need the symbols.

    It may be kept in a store's cache and shared, so nothing may change it.
    """

    __slots__ = ("_ranked", "_spell", "_symbols", "_total", "counts", "level", "lowercase")

    def __init__(
        self, counts: Ints, spell: Callable[[], list[Any]], level: AtomType, lowercase: bool
    ) -> None:
        self.counts, self._spell, self.level, self.lowercase = counts, spell, level, lowercase
        self._symbols: list[Any] | None = None
        self._ranked: dict[Any, int] | None = None
        self._total: float | None = None

    def symbols(self) -> list[Any]:
        if self._symbols is None:
            self._symbols = self._spell()
        return self._symbols

    def above(self, prune: float) -> Neighbours:
        kept = TransitionCounts.of_one(self.counts).above(prune)
        symbols = list(compress(self.symbols(), kept))
        return Neighbours(self.counts[kept], lambda: symbols, self.level, self.lowercase)

    def measure(self, measure: str, p: float = 1.0) -> float:
        return measure_of(TransitionCounts.of_one(self.counts), measure, p).item()

    def mapping(self) -> NeighbourCounts:
        """Return each neighbour's count, commonest first and then in order."""
        if self._ranked is None:
            entries = sorted(zip(self.symbols(), self.counts.tolist(), strict=True))
            entries.sort(key=itemgetter(1), reverse=True)
            self._ranked = dict(entries)
        copy = NeighbourCounts.__new__(NeighbourCounts)  # Counter's constructor is slower.
        dict.update(copy, self._ranked)
        return copy

    def count(self, names: Sequence[str]) -> int:
        """Return the count of one neighbour, given by its symbols' names as they were counted."""
        wanted = names if type(names) is str else as_given(names, self.level)
        if self._ranked is not None:
            return self._ranked.get(wanted, 0)
        try:
            return self.counts.item(self.symbols().index(wanted))
        except ValueError:
            return 0

    def total(self) -> float:
        if self._total is None:
            self._total = float(np.add.reduce(self.counts, dtype=np.float64))
        return self._total

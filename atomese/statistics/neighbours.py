"""What follows or precedes one context."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

from atomese.display.printing import preview
from atomese.display.tables import Table, Tabular
from atomese.statistics.count_sources import streams_text as stream_text
from atomese.statistics.formulas import TransitionCounts
from atomese.support.arrays import Ints, ints

__all__ = ["NeighbourCounts", "Neighbours", "stream_text"]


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

    @classmethod
    def _of(cls, counts: dict[Any, int]) -> NeighbourCounts:
        """Copy counts, in a third of the time that Counter's constructor takes."""
        copy = cls.__new__(cls)
        dict.update(copy, counts)
        return copy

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


class Neighbours(NamedTuple):
    """The counts of what is next to one context."""

    counts: Ints
    symbols: Callable[[], list[Any]]  # Most statistics never need them.

    def above(self, prune: float) -> Neighbours:
        kept = TransitionCounts.of_one(self.counts).above(prune)
        return Neighbours(self.counts[kept], lambda: list(compress(self.symbols(), kept)))

    def ranked(self) -> dict[Any, int]:
        """Return each neighbour's count, commonest first and then in order."""
        entries = sorted(zip(self.symbols(), self.counts.tolist(), strict=True))
        entries.sort(key=itemgetter(1), reverse=True)
        return dict(entries)

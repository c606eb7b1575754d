"""Pair counts, and their probabilities and mutual information."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import MISSING, Store, reading
from atomese.atoms.alphabet import symbol_name, symbols_of
from atomese.atoms.settings import MAX_WINDOW, METADATA_KEY
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, Token
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import counted, preview
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.statistics.count_links import pair_links
from atomese.statistics.formulas import TransitionCounts, pointwise_mi, share
from atomese.statistics.level_counts import CountSource, LevelCounts, counts_in, default_level
from atomese.streams.editing import pair_label
from atomese.support.arrays import Floats, Ints
from atomese.support.checks import integer, wrong_type

if TYPE_CHECKING:
    import pandas as pd

Pair = tuple[str, str]


def _shared(column: NDArray[Any]) -> NDArray[Any]:
    """Make a column read-only, since every later reader gets the same one."""
    column.flags.writeable = False
    return column


@dataclass(frozen=True, repr=False, eq=False)
class PairArrays:
    """A pair table at one moment. `lefts` and `rights` index `labels` and `tokens`."""

    labels: list[str]
    tokens: Ints  # The id of each label's node, ascending.
    lefts: Ints
    rights: Ints
    counts: Ints

    @cached_property
    def left_sums(self) -> Floats:
        return _shared(
            TransitionCounts(self.lefts, self.counts, len(self.labels)).sums(self.counts)
        )

    @cached_property
    def right_sums(self) -> Floats:
        return _shared(
            TransitionCounts(self.rights, self.counts, len(self.labels)).sums(self.counts)
        )

    @cached_property
    def total(self) -> float:
        return float(self.left_sums.sum())

    @cached_property
    def mi(self) -> Floats:
        sums = self.left_sums[self.lefts], self.right_sums[self.rights]
        return _shared(pointwise_mi(self.counts, *sums, self.total))

    def names(self, indexes: Ints) -> list[str]:
        names: list[str] = np.array(self.labels, object)[indexes].tolist()
        return names


class PairTable(Shown, Mapping[Pair, int]):
    """A live view of ordered pairs' counts, by the two tokens' names. An unseen pair has 0."""

    def __init__(self, space: CountSource, level: AtomType, window: int | None) -> None:
        self.space, self.level, self.window = space, level, window

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.space._store

    def _counted(self) -> LevelCounts:
        return LevelCounts(self.space, self.level, 1 if self.window else 2, self.window)

    @reading
    def arrays(self) -> PairArrays:
        """Return the whole table as arrays, with its marginals and MI."""
        store = self._counted().store

        def build() -> PairArrays:
            links, lefts, rights = pair_links(store, self.level, self.window)
            used = np.zeros(max(lefts.max(initial=0), rights.max(initial=0)) + 1, np.bool_)
            used[lefts] = used[rights] = True
            tokens, numbers = used.nonzero()[0], used.cumsum() - 1
            columns = tokens, numbers[lefts], numbers[rights], store.counts(links)
            return PairArrays(store.names(tokens), *map(_shared, columns))

        return store.cached(("pairs", self.level, self.window), build)

    @reading
    def _find(self, pair: Any) -> tuple[int, int, int, int]:
        """Return the ids of a pair's two tokens and of its link, and its count."""
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise wrong_type("a pair", "two tokens, as in table['t', 'h']", pair)
        source, names = self._counted(), (symbol_name(token, self.level) for token in pair)
        store, spelled = source.store, self.level is Token
        tokens = [source.find(name if spelled and name else [name]) for name in names]
        label = store.find_node(LinkTypeNode._code, pair_label(self.window))
        link = store.find_link(EvaluationLink._code, [label, *tokens])
        if link == MISSING and spelled and len(store.metadata.get(METADATA_KEY, ())) > 1:
            for name in pair:  # Another level was observed too, so a word here is a slip.
                symbols_of([name] if isinstance(name, str) else [], Token)
        return tokens[0], tokens[1], link, 0 if link == MISSING else store.count_of(link)

    def __getitem__(self, pair: tuple[str | Term, str | Term]) -> int:
        return self._find(pair)[3]

    def __contains__(self, pair: object) -> bool:
        return self._find(pair)[2] != MISSING

    def get(self, pair: Pair, default: Any = None) -> Any:
        """Return a pair's count, or `default` if it was never seen."""
        *_, link, count = self._find(pair)
        return default if link == MISSING else count

    def __len__(self) -> int:
        return len(self.arrays().counts)

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.to_dict())

    def to_dict(self) -> dict[Pair, int]:
        """Return the counts as they are now."""
        arrays = self.arrays()
        pairs = zip(arrays.names(arrays.lefts), arrays.names(arrays.rights), strict=True)
        return dict(zip(pairs, arrays.counts.tolist(), strict=True))

    def items(self) -> ItemsView[Pair, int]:
        return ItemsView(self.to_dict())

    def values(self) -> ValuesView[int]:
        return dict(enumerate(self.arrays().counts.tolist())).values()

    def total(self) -> int:
        """Return the sum of all the counts."""
        return sum(self.arrays().counts.tolist())

    @reading
    def probability(self, left: str | Term, right: str | Term) -> float:
        """Return a pair's share of all the counts."""
        return share(float(self[left, right]), self.arrays().total).item()

    @reading
    def mi(self, left: str | Term, right: str | Term) -> float:
        """Return a pair's mutual information in bits, from the table's own sums; -inf if unseen."""
        *tokens, _, count = self._find((left, right))
        if not count:
            return -np.inf
        arrays = self.arrays()
        row, column = arrays.tokens.searchsorted(tokens)
        sums = arrays.left_sums[row], arrays.right_sums[column]
        return pointwise_mi(float(count), *sums, arrays.total).item()

    def table(self, rows: int | None = None) -> Table:
        """Tabulate the pairs, or the first `rows`, with their counts and MI, commonest first."""
        arrays = self.arrays()
        order = np.argsort(-arrays.counts, kind="stable")
        order = order if rows is None else order[: integer("rows", rows, 0)]
        lefts, rights = arrays.names(arrays.lefts[order]), arrays.names(arrays.rights[order])
        return Table(
            {"left": lefts, "right": rights, "count": arrays.counts[order], "mi": arrays.mi[order]}
        )

    def most_common(self, n: int | None = None) -> list[tuple[Pair, int]]:
        """List the `n` commonest pairs with their counts, as a Counter does."""
        return [((left, right), count) for left, right, count, _ in self.table(n)]

    def to_pandas(self) -> "pd.DataFrame":
        """Return `table()` as a DataFrame. This needs the `pandas` extra."""
        return self.table().to_pandas()

    def summary(self) -> str:
        """Say in a few words what the table holds."""
        return counted(len(self), f"{pair_label(self.window)} {self.level} pair")

    def __repr__(self) -> str:
        first = preview((f"{pair!r}: {count}" for pair, count in self.most_common(4)), len(self), 4)
        return f"<{self.summary()}{': ' if first else ''}{first}>"

    def _html(self) -> str:
        rows = html.table(["left", "right", "count", "MI"], self.table(html.ROWS), len(self))
        return html.title(self.summary()) + rows


@reading
def pair_counts(
    space: CountSource, *, level: AtomType | None = None, window: int | None = None
) -> PairTable:
    """Return the counts of neighbouring pairs, or of those in the `window` that was observed.

    >>> pairs = pair_counts(AtomSpace().add_stream("abracadabra"))
    >>> pairs["a", "b"], pairs["b", "a"], round(pairs.mi("a", "b"), 2)
    (2, 0, 1.32)
    """
    window = None if window is None else integer("window", window, 1, MAX_WINDOW)
    table = PairTable(counts_in(space), default_level(space, level), window)
    source = table._counted()
    how = source.settings
    # Observed counts are real even if there are none; elsewhere an empty table is a silent zero.
    if (how is None or window not in (None, how.window)) and not len(table):
        if how is not None:
            raise AtomeseValueError(
                f"{table.level} pairs were observed with window={how.window}, not {window}"
            )
        raise source.lacks(f"{pair_label(window)} pairs")
    return table

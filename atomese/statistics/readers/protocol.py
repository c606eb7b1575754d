"""What every reader of counts answers, and the forms that the answers take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.alphabet import symbols_named
from atomese.atoms.settings import Settings
from atomese.atoms.types import AtomType
from atomese.display.printing import preview
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import TransitionCounts, measure_of
from atomese.support.arrays import Floats, Ints, ints, places_in_order, read_only
from atomese.support.pair_table import NumberedPairs
from atomese.support.vocabulary import MISSING, Vocabulary
from atomese.text.ngrams import Ngrams
from atomese.text.sequence_names import as_given

T = TypeVar("T")

Direction: TypeAlias = Literal["forward", "backward"]
DIRECTIONS: tuple[Direction, Direction] = ("forward", "backward")


class Contexts(Protocol):
    """Many sequences of one length, in whatever form their reader finds quickest."""

    def pick(self, which: Ints) -> Self:
        """Keep the contexts at some indexes."""

    def counts(self) -> Ints:
        """Count the occurrences of each context."""

    def transitions(self, direction: Direction) -> TransitionCounts:
        """Count each token that is next to each context."""

    def transitions_with_tokens(self, direction: Direction) -> tuple[TransitionCounts, Ints]:
        """Like `transitions`, with the token of each one as `Counts.numbers` gives it."""


class Counts(Protocol):
    """The counts of one level of one source. Get it from `counts_of`, and use it under `reading`.

    A reader is cheap to make and holds only until the next write. It answers about sequences of
    up to the `order` that `counts_of` was given, except where a method says otherwise.
    """

    space: AtomSpace
    level: AtomType

    @property
    def settings(self) -> Settings | None:
        """How the level was observed. Streams, and counts that were made by hand, have none."""

    @property
    def lowercase(self) -> bool:
        """Whether the text was lowercased before it was counted."""
        settings = self.settings
        return settings is not None and settings.lowercase

    @property
    def pruned(self) -> bool:
        """Whether rare n-grams and pairs were deleted."""
        return self.settings is not None and self.settings.min_count > 1

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """Return `build()`, which is kept until the counts may have changed."""

    def lacks(self, what: str) -> AtomeseValueError:
        """Make the error for a source that has none of something, such as "transitions"."""

    def require_transitions(self) -> None:
        """Refuse a source that would answer 0 for every context, because nothing was counted."""

    def require_pairs(self, window: int | None) -> None:
        """Refuse a source whose pairs were not counted with this window."""

    # Tokens. A reader has a number of its own for each, which is valid only in its own calls.

    def cased(self, symbols: Sequence[str]) -> Sequence[str]:
        """Spell symbols as they were counted."""

    def numbers(self, names: Sequence[str]) -> Ints:
        """Return the number of each token, or MISSING."""

    def names(self, numbers: Ints) -> list[str]:
        """Undo `numbers`."""

    def token_counts(self) -> tuple[Ints, Ints]:
        """Return the node and the count of each token that was counted, in no order."""

    def vocabulary(self) -> CountedTokens:
        """List the tokens that were counted, commonest first and then by name."""

        def build() -> CountedTokens:
            nodes, counts = self.token_counts()
            names = Vocabulary(self.space._store.names(nodes))
            order = np.lexsort((places_in_order(names.names), -counts))
            return CountedTokens(names.taken(order)[0], counts[order], nodes[order])

        return self.cached("vocabulary", build)

    # Sequences.

    def knows(self, symbols: Sequence[str]) -> bool:
        """Tell whether a sequence is there, once it is `cased`."""

    def neighbours(self, symbols: Sequence[str], direction: Direction, length: int) -> Neighbours:
        """Count the sequences of one length next to one context, whatever the `order`."""

    def contexts(self, n: int, min_count: int = 0) -> tuple[Contexts, list[Any]]:
        """Return every sequence of `n` symbols, and each as users spell it."""

    def find_all(self, grams: Ngrams, n: int) -> Contexts:
        """Return the distinct n-grams of a text, seen or not, in the order of their layer."""

    def ngrams(self, n: int, min_count: int = 1) -> tuple[Ints, Ints]:
        """Return a row of numbers in `vocabulary` for each sequence of `n`, and their counts."""

    def marginals(self, numbers: Ints, n: int, direction: Direction) -> tuple[Floats, float]:
        """Return how often each token is next to any context of length `n`, and the total."""

    def marginal(self, name: str, n: int) -> tuple[float, float]:
        """Return the forward `marginals` of one token, by its name."""

    def total(self, length: int) -> float:
        """Count all the occurrences of sequences of one length, which is 2 or more."""

    # Pairs, whatever the `order`: those up to `window` apart, or with None the neighbours. The
    # calls about one pair follow writes without building the whole table again.

    def pair_count(self, left: str, right: str, window: int | None) -> int | None:
        """Return one pair's count, or None if there is no such pair."""

    def pair_terms(self, left: str, right: str, window: int | None) -> PairTerms:
        """Count one pair, those that its left token starts and its right one ends, and all."""

    def pair_total(self, window: int | None) -> int:
        """Add up the counts of all pairs."""

    def pair_arrays(self, window: int | None) -> PairArrays:
        """Return all the pairs, labelled by their tokens."""

    def pairs(self, window: int | None) -> NumberedPairs:
        """Return the pairs that have a count, in order, numbered as in `vocabulary`."""

        def build() -> NumberedPairs:
            arrays = self.pair_arrays(window)
            tokens = self.vocabulary()
            return arrays.renumbered(tokens.numbers_of_nodes(arrays.tokens), len(tokens.words))

        return self.cached(("pairs", window), build)


class PairTerms(NamedTuple):
    """What a pair's mutual information is made of: N(x, y), N(x, *), N(*, y) and N(*, *)."""

    joint: int
    starting: float
    ending: float
    total: float


class CountedTokens(NamedTuple):
    """The names of some tokens, and for each its count and its node."""

    words: Vocabulary[str]
    counts: Ints
    nodes: Ints

    def numbers_of_nodes(self, nodes: Ints) -> Ints:
        """Return the number of each token, or MISSING."""
        largest = max(self.nodes.max(initial=0), nodes.max(initial=0))
        numbers = np.full(largest + 2, MISSING)  # The node MISSING takes the last entry.
        numbers[self.nodes] = np.arange(len(self.nodes))
        return numbers[nodes]


@dataclass(frozen=True, repr=False, eq=False)
class PairArrays(NumberedPairs):
    """A pair table at one moment, as read-only arrays.

    Attributes
    ----------
    labels : list of str, or of int
        The symbol of each token that is in some pair.
    tokens : ndarray of int
        A number that identifies each label's token, ascending.
    lefts, rights : ndarray of int
        Each pair's first and second token, as indexes into `labels`.
    counts, mi : ndarray
        Each pair's count, and its mutual information in bits.
    left_sums, right_sums : ndarray of float
        For each label, the sum of the counts of the pairs that it starts, and that it ends.
    total : float
        The sum of all the counts.
    """

    labels: list[Any]
    tokens: Ints

    @classmethod
    def labelled(cls, table: NumberedPairs, labels: list[Any], tokens: Ints) -> Self:
        """Give labels to the numbers of a table.

        Parameters
        ----------
        table : NumberedPairs
            The pairs, whose arrays become read-only.
        labels : list
            The symbol of each number.
        tokens : ndarray of int
            What identifies each number's token, ascending.
        """
        lefts, rights, counts = map(read_only, (table.lefts, table.rights, table.counts))
        return cls(lefts, rights, counts, len(labels), labels, read_only(tokens))

    @cached_property
    def vocabulary(self) -> Vocabulary[Any]:
        """The labels, to find the index of one."""
        return Vocabulary(self.labels)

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
        return self.vocabulary.spell(np.asarray(indexes))


def pairs_of_nodes(
    store: Store, level: AtomType, lefts: Ints, rights: Ints, counts: Ints
) -> PairArrays:
    """Make the arrays of distinct pairs that are given by their tokens' nodes."""
    used = np.zeros(max(lefts.max(initial=0), rights.max(initial=0)) + 1, np.bool_)
    used[lefts] = True
    used[rights] = True
    tokens = used.nonzero()[0]
    numbers = used.cumsum() - 1
    table = NumberedPairs(numbers[lefts], numbers[rights], counts, len(tokens))
    return PairArrays.labelled(table, symbols_named(store.names(tokens), level), tokens)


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

    __slots__ = ("_ranked", "_spell", "_symbols", "_total", "counts", "level")

    def __init__(self, counts: Ints, spell: Callable[[], list[Any]], level: AtomType) -> None:
        self.counts = counts
        self.level = level
        self._spell = spell
        self._symbols: list[Any] | None = None
        self._ranked: dict[Any, int] | None = None
        self._total: float | None = None

    def symbols(self) -> list[Any]:
        if self._symbols is None:
            self._symbols = self._spell()
        return self._symbols

    def pruned(self, prune: float) -> Neighbours:
        kept = TransitionCounts.of_one(self.counts).reaching(prune)
        symbols = list(compress(self.symbols(), kept))
        return Neighbours(self.counts[kept], lambda: symbols, self.level)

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

"""One level's words and pair counts, numbered alike, for everything in this package to read."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.alphabet import is_numeric, symbol_name
from atomese.atoms.settings import MAX_WINDOW, settings_of
from atomese.atoms.types import AtomType, MemberLink, Token, Word
from atomese.learning.grammar.atom_types import Connector, ConnectorSeq, NeighbourLink, Section
from atomese.spaces.space import AtomSpace
from atomese.statistics.pairs import pair_counts
from atomese.statistics.readers.links import pair_links
from atomese.statistics.readers.observed import LevelCounts
from atomese.statistics.readers.sources import CountSource, counts_in, default_level, is_streams
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.checks import integer
from atomese.text.encoded import lower

T = TypeVar("T")

STREAM_WINDOW = 6
_TABLES = "grammar tables"
_UNOBSERVED = [kind._code for kind in (MemberLink, NeighbourLink, Section, ConnectorSeq, Connector)]


class Vocabulary(NamedTuple):
    """The observed words, commonest first. `len(words)` numbers any other word."""

    words: list[str]
    numbers: dict[str, int]
    nodes: Ints
    counts: Floats


class Pairs(NamedTuple):
    """The counted pairs in order of left and right word. The sums end with a 0 for unseen words."""

    lefts: Ints
    rights: Ints
    counts: Floats
    mi: Floats
    left_sums: Floats
    right_sums: Floats


def word_level(space: CountSource, level: AtomType | None) -> AtomType:
    """Apply the rule for `level=`. The default is Word, unless a space has only ints or bytes."""
    source = counts_in(space)
    if level is None and isinstance(source, AtomSpace) and not settings_of(source._store, Word):
        return next(filter(is_numeric, source.settings), Word)
    return default_level(space, level, Word)


class WordTables:
    """One level's words and pairs, kept until their counts change. Use it under `reading`."""

    def __init__(
        self, space: CountSource, level: AtomType | None, window: int | None = None, order: int = 1
    ) -> None:
        self.source, self.level = counts_in(space), word_level(space, level)
        window = None if window is None else integer("window", window, 1, MAX_WINDOW)
        if is_streams(self.source):
            self.observed = LevelCounts(space, self.level, max(order, 2), window or STREAM_WINDOW)
        else:
            self.observed = LevelCounts(space, self.level, order)
        self.store, settings = self.observed.store, self.observed.settings
        self.window = window or (settings.window if settings else None)
        self.pruned = self.observed.pruned
        self._built: dict[Hashable, Any] = _tables_of(self.store)

    @property
    def has_neighbours(self) -> bool:
        """Whether pairs of neighbours were counted, and not only those within a window."""
        settings = self.observed.settings
        return settings is None or settings.order > 1

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """Return `build()`, which depends on nothing but observed counts."""
        key = self.level, self.window, self.pruned, key
        if key not in self._built:
            self._built[key] = build()
        table: T = self._built[key]
        return table

    @property
    def vocabulary(self) -> Vocabulary:
        return self.cached("vocabulary", self._vocabulary)

    def _vocabulary(self) -> Vocabulary:
        store = self.store
        nodes = store.ids([self.level._code])
        counts = store.counts(nodes).astype(np.float64)
        if self.observed.settings is None:  # Pairs counted by hand may have uncounted words.
            for window in {None, self.window}:
                links, *sides = pair_links(store, self.level, window)
                for side in sides:
                    sums = np.bincount(nodes.searchsorted(side), store.counts(links), len(nodes))
                    counts = np.maximum(counts, sums / (window or 1))
        nodes, counts = nodes[counts > 0], np.ceil(counts[counts > 0])
        if not len(nodes):
            raise self.observed.lacks("counts")
        names = store.names(nodes)
        order = ints(sorted(range(len(names)), key=names.__getitem__))
        order = order[np.argsort(-counts[order], kind="stable")]
        words = [names[i] for i in order.tolist()]
        numbers = {word: number for number, word in enumerate(words)}
        return Vocabulary(words, numbers, nodes[order], counts[order])

    def numbers(self, words: Iterable[str]) -> Ints:
        numbers = self.vocabulary.numbers
        unseen = len(numbers)
        return ints([numbers.get(word, unseen) for word in self.observed.cased(list(words))])

    def numbers_of_nodes(self, nodes: Ints) -> Ints:
        own = self.vocabulary.nodes
        numbers = np.full(max(own.max(), nodes.max(initial=0)) + 1, len(own))
        numbers[own] = np.arange(len(own))
        return numbers[nodes]

    def name(self, word: object) -> str:
        return counted_name(word, self.level, self.observed.lowercase)

    def pairs(self, window: int | None) -> Pairs:
        """Return the pairs within a window, or with None the nearest neighbours."""

        def build() -> Pairs:
            table = pair_counts(self.observed.space, level=self.level, window=window).arrays()
            numbers, size = self.numbers_of_nodes(table.tokens), len(self.vocabulary.words)
            lefts, rights = numbers[table.lefts], numbers[table.rights]
            kept = ((table.counts > 0) & (lefts < size) & (rights < size)).nonzero()[0]
            kept = kept[np.argsort(lefts[kept] * size + rights[kept])]
            lefts, rights, counts = lefts[kept], rights[kept], table.counts[kept].astype(np.float64)
            sums = (np.bincount(side, counts, size + 1).astype(float) for side in (lefts, rights))
            return Pairs(lefts, rights, counts, table.mi[kept], *sums)

        return self.cached(("pairs", window), build)

    def line_edges(self) -> tuple[Floats, Floats]:
        """Count how often each word starts a line, and ends one. Pruning leaves that unknown."""
        pairs, counts = self.pairs(None), self.vocabulary.counts * (not self.pruned)
        starts, ends = counts - pairs.right_sums[:-1], counts - pairs.left_sums[:-1]
        return np.maximum(starts, 0), np.maximum(ends, 0)


def counted_name(word: object, level: AtomType, lowercase: bool) -> str:
    """Return the name under which a word, given as a str or as its atom, was counted."""
    name = symbol_name(word, level)
    return lower(name, level) if lowercase and (level is not Token or len(name) == 1) else name


def _tables_of(store: Store) -> dict[Hashable, Any]:
    """Return the cached tables, which edits to classes and sections leave as they are."""

    def kept(tables: T, ids: Ints, count_changes: Ints) -> T | None:
        recounted = store.types(ids[count_changes != 0])
        return tables if len(ids) and np.isin(recounted, _UNOBSERVED).all() else None

    return store.cached(_TABLES, lambda: store.following(_TABLES, dict[Hashable, Any], kept))


@contextmanager
def keeping_tables(store: Store) -> Iterator[None]:
    """Keep the cached tables through a write that changes no observed count."""
    tables = _tables_of(store)
    yield
    store.cached(_TABLES, lambda: tables)


def remove_unused(store: Store, atoms: Ints) -> None:
    """Remove those of the atoms that have no count and no value, and that no link holds."""
    atoms = atoms[(store.counts(atoms) == 0) & ~np.isin(atoms, store.valued_ids())]
    if len(atoms):
        store.remove(np.delete(atoms, store.incoming(atoms)[0]))

"""One level's words and pair counts, numbered alike, for everything in this package to read."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.alphabet import is_numeric, symbol_name
from atomese.atoms.settings import MAX_WINDOW, settings_of
from atomese.atoms.spelling import lower
from atomese.atoms.types import AtomType, MemberLink, Token, Word
from atomese.learning.grammar.atom_types import Connector, ConnectorSeq, NeighbourLink, Section
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers import counts_of
from atomese.statistics.readers.protocol import CountedTokens
from atomese.statistics.readers.sources import CountSource, counts_in, default_level, is_streams
from atomese.support.arrays import Floats, Ints
from atomese.support.checks import integer
from atomese.support.pair_table import NumberedPairs

T = TypeVar("T")

STREAM_WINDOW = 6
_TABLES = "grammar tables"
_UNOBSERVED = [kind._code for kind in (MemberLink, NeighbourLink, Section, ConnectorSeq, Connector)]


def word_level(space: CountSource, level: AtomType | None) -> AtomType:
    """Apply the rule for `level=`. The default is Word, unless a space has only ints or bytes."""
    source = counts_in(space)
    if level is None and isinstance(source, AtomSpace) and not settings_of(source._store, Word):
        return next(filter(is_numeric, source.settings), Word)
    return default_level(space, level, Word)


class WordTables:
    """One level's words and pairs, and what is derived from them. Use it under `reading`.

    Words are numbered commonest first. The next number, `size`, stands for any unseen word.
    """

    def __init__(
        self, space: CountSource, level: AtomType | None, window: int | None = None, order: int = 1
    ) -> None:
        self.source = counts_in(space)
        self.store = self.source._store
        self.level = word_level(space, level)
        self.window = None if window is None else integer("window", window, 1, MAX_WINDOW)
        self._built: dict[Hashable, Any]
        if is_streams(self.source):
            self.window = self.window or STREAM_WINDOW
            self.reader = counts_of(self.source, self.level, max(order, self.window + 1))
            self._built = self.reader.cached(_TABLES, dict)
        else:
            self.reader = counts_of(self.source, self.level, order)
            settings = self.reader.settings
            self.window = self.window or (settings.window if settings else None)
            self._built = _tables_of(self.store)
        self._key = self.level, self.window, self.reader.pruned

    @property
    def has_neighbours(self) -> bool:
        """Whether pairs of neighbours were counted, and not only those within a window."""
        settings = self.reader.settings
        return settings is None or settings.order > 1

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """Return `build()`, which depends on nothing but the counts of words and their pairs."""
        key = self._key, key
        if key not in self._built:
            self._built[key] = build()
        table: T = self._built[key]
        return table

    @property
    def vocabulary(self) -> CountedTokens:
        tokens = self.cached("vocabulary", self.reader.vocabulary)
        if not len(tokens.nodes):
            raise self.reader.lacks("counts")
        return tokens

    @property
    def size(self) -> int:
        return len(self.vocabulary.nodes)

    def numbers(self, words: Iterable[str]) -> Ints:
        return self.numbers_as_spelled(self.reader.cased(list(words)))

    def numbers_as_spelled(self, words: Iterable[str]) -> Ints:
        known = self.vocabulary.words
        return known.numbers(words, len(known))

    def name(self, word: object) -> str:
        return counted_name(word, self.level, self.reader.lowercase)

    def pairs(self, window: int | None) -> NumberedPairs:
        """Return the pairs within a window, or with None the neighbours, in order.

        The table has room for the number of unseen words, whose sums are 0.
        """

        def build() -> NumberedPairs:
            size = self.size + 1
            self.reader.require_pairs(window)
            table = self.reader.pairs(window)
            return NumberedPairs(table.lefts, table.rights, table.counts.astype(np.float64), size)

        return self.cached(("pairs", window), build)

    def line_edges(self) -> tuple[Floats, Floats]:
        """Count how often each word starts a line, and ends one. Pruning leaves that unknown."""
        pairs = self.pairs(None)
        if self.reader.pruned:
            return np.zeros(self.size), np.zeros(self.size)
        starts = self.vocabulary.counts - pairs.right_sums[:-1]
        ends = self.vocabulary.counts - pairs.left_sums[:-1]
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

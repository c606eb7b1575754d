"""Words as sparse vectors over their contexts: similarity, and the nearest words to one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.alphabet import is_one_symbol, symbols_of
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.spelling import sequence_symbols
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.display.printing import clip
from atomese.display.tables import Table
from atomese.errors import AtomeseKeyError, AtomeseValueError
from atomese.learning.grammar.disjuncts import word_sections
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.phrase_contexts import phrase_contexts
from atomese.learning.grammar.word_tables import WordTables
from atomese.statistics.readers.sources import CountSource, is_streams, reading_counts
from atomese.support.arrays import Floats, Ints, group, ints
from atomese.support.checks import integer, one_of
from atomese.support.pair_table import NumberedPairs, pointwise_mi
from atomese.support.vocabulary import MISSING
from atomese.text.sequence_names import as_given

Phrase: TypeAlias = str | Term | Sequence[str]

MEASURES = ("cosine", "mi")
CONTEXTS = ("neighbours", "window", "sections")


class Vectors:
    """A row for each word: unit vectors of positive MI for the cosine, and otherwise counts.

    The rows from `size` on are phrases. They are measured against the words, and add to no total.
    """

    def __init__(
        self, words: Ints, contexts: Ints, values: Floats, size: int, cosine: bool, phrases: int = 0
    ) -> None:
        from scipy.sparse import csr_array

        if cosine:
            positive = values > 0
            words = words[positive]
            contexts = contexts[positive]
            values = values[positive]
            values = values / np.sqrt(np.bincount(words, values**2))[words]
        self.cosine = cosine
        shape = size + phrases, contexts.max(initial=0) + 1
        self.rows: Any = csr_array((values, (words, contexts)), shape)
        self.columns: Any = self.rows.T.tocsr()
        self.sums: Floats = self.rows @ self.rows[:size].sum(axis=0)
        self.total = self.sums[:size].sum()

    def row(self, word: int) -> tuple[Ints, Floats]:
        own = slice(*self.rows.indptr[word : word + 2])
        return self.rows.indices[own], self.rows.data[own]

    def between(self, word: int, other: int) -> float:
        ours, values = self.row(word)
        theirs, other_values = self.row(other)
        _, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        return float(self._scaled(values[here] @ other_values[there], word, other))

    def around(self, word: int) -> tuple[Ints, Floats]:
        """Score the words that share a context with this one. No other word is looked at."""
        contexts, values = self.row(word)
        products = values @ self.columns[contexts]
        others = products.nonzero()[0]
        return others, self._scaled(products[others], word, others)

    def _scaled(self, products: Any, word: int, others: int | Ints) -> Floats:
        if self.cosine:
            return np.asarray(np.minimum(products, 1.0))
        return pointwise_mi(products, self.sums[word], self.sums[others], self.total)


def _vectors(tables: WordTables, measure: str, by: str, length: int) -> Vectors:
    cosine = one_of("measure", measure, MEASURES) == "cosine"
    size = tables.size
    if one_of("by", by, CONTEXTS) == "window" and tables.window is None:
        raise AtomeseValueError(
            f"{tables.level}s were observed without a window; observe a new space with window=6"
        )
    if length > 1 and by != "neighbours":
        raise AtomeseValueError(f"phrases are compared by their neighbours, not by={by!r}")

    def of_pairs() -> Vectors:
        pairs = tables.pairs(tables.window if by == "window" else None)
        words = np.concatenate([pairs.lefts, pairs.rights])
        contexts = np.concatenate([pairs.rights, pairs.lefts + size])
        values = np.tile(pairs.mi if cosine else pairs.counts, 2)
        outer = phrase_contexts(tables, length)
        words = np.append(words, outer.rows)
        contexts = np.append(contexts, outer.contexts)
        values = np.append(values, outer.mi if cosine else outer.counts)
        return Vectors(words, contexts, values, size, cosine, len(outer.uses) - size)

    if by != "sections":
        return tables.cached(("vectors", measure, by, length), of_pairs)
    table = word_sections(tables)

    def of_sections() -> Vectors:
        words = tables.vocabulary.numbers_of_nodes(table.words)
        contexts = group(table.disjuncts).ids
        pairs = NumberedPairs.counted(words, contexts, max(size, len(contexts)), table.counts)
        values = pairs.mi if cosine else pairs.counts.astype(np.float64)
        return Vectors(pairs.lefts, pairs.rights, values, size, cosine)

    key = "section vectors", tables.level, measure
    # A space's sections can change while the counts of its words stay as they are.
    cached = tables.cached if is_streams(tables.source) else tables.store.cached
    return cached(key, of_sections)


def _words_of(tables: WordTables, phrase: Phrase) -> tuple[str, ...]:
    """Name the words of a phrase. A str with spaces is a phrase too, unless it is a known word."""
    level = tables.level
    if isinstance(phrase, Term) and phrase.type is level.sequence:
        names = sequence_symbols(phrase.name, level)
    elif isinstance(phrase, Term) or is_one_symbol(phrase, level):
        name = tables.name(phrase)
        names = (name,)
        if name not in tables.vocabulary.words and name.split():
            names = tuple(name.split())
    else:
        names = tuple(symbols_of(phrase, level))
    return tuple(map(tables.name, names)) or ("",)


def _row(tables: WordTables, words: tuple[str, ...], length: int) -> int:
    """Find the vector of a word or a phrase."""
    if len(words) > 1:
        row = phrase_contexts(tables, length).find(tables.numbers(words))
    else:
        row = tables.vocabulary.words.number(words[0])
    if row == MISSING:
        what = f"{tables.level} {clip(repr(words[0]), 60)} was never observed"
        if len(words) > 1:
            what = f"phrase {clip(repr(words), 60)} was never observed beside a word"
        raise AtomeseKeyError(f"the {what}, so it has no vector")
    return row


def _reaching(tables: WordTables, length: int) -> WordTables:
    """Return tables that have the neighbours of phrases of this length."""
    return WordTables(tables.source, tables.level, order=length + 1) if length > 1 else tables


@with_grammar_docs
@reading_counts
def similarity(
    space: CountSource,
    word: Phrase,
    other: Phrase,
    *,
    measure: str = "cosine",
    by: str = "neighbours",
    level: AtomType | None = None,
) -> float:
    """Tell how alike the contexts of two words or phrases are.

    Parameters
    ----------
    %(space)s
    %(phrase)s
    other : str, Term or tuple of str
        The word or the phrase to compare it with.
    %(vectors)s
    %(level)s

    Returns
    -------
    float
        The similarity. If the words share no context, the cosine is 0 and the MI is -inf.

    Raises
    ------
    AtomeseKeyError
        If either was never observed.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["a", "cat"], ["a", "dog"], ["it", "ran"]], level=Word, order=2)
    >>> similarity(space, "cat", "dog"), similarity(space, "cat", "ran")
    (1.0, 0.0)
    """
    tables = WordTables(space, level)
    both = _words_of(tables, word), _words_of(tables, other)
    length = max(map(len, both))
    tables = _reaching(tables, length)
    vectors = _vectors(tables, measure, by, length)
    return vectors.between(*(_row(tables, each, length) for each in both))


@with_grammar_docs
@reading_counts
def nearest(
    space: CountSource,
    word: Phrase,
    n: int = 10,
    *,
    measure: str = "cosine",
    by: str = "neighbours",
    min_count: int = 1,
    max_length: int | None = None,
    level: AtomType | None = None,
) -> Table:
    """Find the words, or the phrases too, of highest `similarity` to a word or a phrase.

    The search is exact. The word itself is left out, and so is any that shares no context with it.
    Among phrases, one that only starts or ends the other is left out, since the two would be alike
    merely by occurring together; so is one that only ever occurs inside a longer one.

    Parameters
    ----------
    %(space)s
    %(phrase)s
    n : int, default 10
        How many words to keep at most.
    %(vectors)s
    min_count : int, default 1
        Leave out the words that were seen fewer times. A rare word can come close by chance, so
        pass 10 or so on a large corpus.
    max_length : int, optional
        The most words that a result may have. By default it is as many as `word` has. The space
        must have been observed to an order of one more.
    %(level)s

    Returns
    -------
    Table
        The columns "word", "similarity" and "count", nearest first. A phrase is a tuple.

    Raises
    ------
    AtomeseKeyError
        If the word was never observed.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["a", "cat"], ["a", "dog"], ["it", "ran"]], level=Word, order=2)
    >>> list(nearest(space, "cat"))
    [('dog', 1.0, 1)]
    """
    tables = WordTables(space, level)
    n = integer("n", n, 0)
    words = _words_of(tables, word)
    min_count = integer("min_count", min_count, 0)
    most = len(words) if max_length is None else integer("max_length", max_length, 1, MAX_ORDER)
    length = max(most, len(words))
    tables = _reaching(tables, length)
    vectors = _vectors(tables, measure, by, length)
    phrases = phrase_contexts(tables, length)
    rows, scores = vectors.around(_row(tables, words, length))
    kept = (phrases.uses[rows] >= min_count) & (phrases.lengths[rows] <= most)
    if most > 1:
        kept &= ~phrases.bound[rows]
    rows = rows[kept]
    scores = scores[kept]
    found = dict[int, Any]()
    for at in _best_first(scores, n + 1):
        if len(found) == n:
            break
        names = phrases.words(tables, rows.item(at))
        short, long = sorted((names, words), key=len)
        if short not in (long[: len(short)], long[-len(short) :]):
            found[at] = as_given(names, tables.level)
    best = ints(list(found))
    counts = phrases.uses[rows[best]]
    return Table({"word": list(found.values()), "similarity": scores[best], "count": counts})


def _best_first(scores: Floats, likely: int) -> Iterator[int]:
    """Yield indexes by falling score, sorting more than the `likely` best only if need be."""
    top = scores >= (np.partition(scores, -likely)[-likely] if likely < len(scores) else -np.inf)
    for part in (top.nonzero()[0], (~top).nonzero()[0]):
        yield from part[np.argsort(-scores[part], kind="stable")].tolist()

"""Words as sparse vectors over their contexts: similarity, and the nearest words to one."""

from __future__ import annotations

from typing import Any

import numpy as np

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.display.printing import clip
from atomese.display.tables import Table
from atomese.errors import AtomeseKeyError, AtomeseValueError
from atomese.learning.grammar.disjuncts import section_table
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.word_tables import WordTables
from atomese.statistics.count_sources import (
    CountSource,
    reading_counts,
)
from atomese.statistics.formulas import pointwise_mi
from atomese.support.arrays import Floats, Ints, group, ints
from atomese.support.checks import integer, one_of

MEASURES = ("cosine", "mi")
CONTEXTS = ("neighbours", "window", "sections")


class Vectors:
    """A row for each word: unit vectors of positive MI for the cosine, and otherwise counts."""

    def __init__(self, words: Ints, contexts: Ints, values: Floats, size: int, cosine: bool):
        from scipy.sparse import csr_array

        if cosine:
            words, contexts, values = words[values > 0], contexts[values > 0], values[values > 0]
            values = values / np.sqrt(np.bincount(words, values**2))[words]
        self.cosine = cosine
        self.rows: Any = csr_array((values, (words, contexts)), (size, contexts.max(initial=0) + 1))
        self.columns: Any = self.rows.T.tocsr()
        self.sums: Floats = self.rows @ self.rows.sum(axis=0)
        self.total = self.sums.sum()

    def row(self, word: int) -> tuple[Ints, Floats]:
        own = slice(*self.rows.indptr[word : word + 2])
        return self.rows.indices[own], self.rows.data[own]

    def between(self, word: int, other: int) -> float:
        (ours, values), (theirs, other_values) = self.row(word), self.row(other)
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


def _vectors(tables: WordTables, measure: str, by: str) -> Vectors:
    cosine, size = one_of("measure", measure, MEASURES) == "cosine", len(tables.vocabulary.words)
    if one_of("by", by, CONTEXTS) == "window" and tables.window is None:
        raise AtomeseValueError(
            f"{tables.level}s were observed without a window; observe a new space with window=6"
        )

    def of_pairs() -> Vectors:
        pairs = tables.pairs(tables.window if by == "window" else None)
        words = np.concatenate([pairs.lefts, pairs.rights])
        contexts = np.concatenate([pairs.rights, pairs.lefts + size])
        values = np.tile(pairs.mi if cosine else pairs.counts, 2)
        return Vectors(words, contexts, values, size, cosine)

    if by != "sections":
        return tables.cached(("vectors", measure, by), of_pairs)
    table = section_table(tables)

    def of_sections() -> Vectors:
        seen = (words := tables.numbers_of_nodes(table.words)) < size
        words, contexts = words[seen], ints(group(table.disjuncts[seen]).ids)
        values = table.counts[seen].astype(np.float64)
        if cosine:
            sums = (np.bincount(side, values)[side] for side in (words, contexts))
            values = pointwise_mi(values, next(sums), next(sums), values.sum())
        return Vectors(words, contexts, values, size, cosine)

    return tables.store.cached(("section vectors", tables.level, measure), of_sections)


def _number(tables: WordTables, word: str | Term) -> int:
    number = tables.vocabulary.numbers.get(name := tables.name(word))
    if number is None:
        raise AtomeseKeyError(
            f"the {tables.level} {clip(repr(name), 60)} was never observed, so it has no vector"
        )
    return number


@with_grammar_docs
@reading_counts
def similarity(
    space: CountSource, word: str | Term, other: str | Term, *, measure: str = "cosine",
    by: str = "neighbours", level: AtomType | None = None,
) -> float:  # fmt: skip
    """Tell how alike the contexts of two words are.

    Parameters
    ----------
    %(space)s
    %(word)s
    other : str or Term
        The word to compare it with.
    %(vectors)s
    %(level)s

    Returns
    -------
    float
        The similarity. If the words share no context, the cosine is 0 and the MI is -inf.

    Raises
    ------
    AtomeseKeyError
        If either word was never observed.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["a", "cat"], ["a", "dog"], ["it", "ran"]], level=Word, order=2)
    >>> similarity(space, "cat", "dog"), similarity(space, "cat", "ran")
    (1.0, 0.0)
    """
    tables = WordTables(space, level)
    return _vectors(tables, measure, by).between(_number(tables, word), _number(tables, other))


@with_grammar_docs
@reading_counts
def nearest(
    space: CountSource, word: str | Term, n: int = 10, *, measure: str = "cosine",
    by: str = "neighbours", min_count: int = 1, level: AtomType | None = None,
) -> Table:  # fmt: skip
    """Find the words of highest `similarity` to a word.

    The search is exact. The word itself is left out, and so is any that shares no context with it.

    Parameters
    ----------
    %(space)s
    %(word)s
    n : int, default 10
        How many words to keep at most.
    %(vectors)s
    min_count : int, default 1
        Leave out the words that were seen fewer times. A rare word can come close by chance, so
        pass 10 or so on a large corpus.
    %(level)s

    Returns
    -------
    Table
        The columns "word", "similarity" and "count", nearest first.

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
    tables, n = WordTables(space, level), integer("n", n, 0)
    own, vocabulary = _number(tables, word), tables.vocabulary
    others, scores = _vectors(tables, measure, by).around(own)
    kept = (others != own) & (vocabulary.counts[others] >= integer("min_count", min_count, 0))
    if 0 < n < kept.sum():
        kept &= scores >= np.partition(scores[kept], -n)[-n]
    best = kept.nonzero()[0][np.argsort(-scores[kept], kind="stable")[:n]]
    words = [vocabulary.words[number] for number in others[best].tolist()]
    counts = tables.store.counts(vocabulary.nodes[others[best]])
    return Table({"word": words, "similarity": scores[best], "count": counts})

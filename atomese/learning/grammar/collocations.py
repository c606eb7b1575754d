"""Set phrases: runs of words that occur together far more than apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from atomese.atoms.access import writing
from atomese.atoms.alphabet import symbols_named
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.spelling import Symbols, sequence_name
from atomese.atoms.types import AtomType, ConceptNode, MemberLink, Word
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.word_tables import keeping_tables, word_level
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import ASSOCIATIONS, Association, log_likelihood
from atomese.statistics.readers import Counts, counts_of
from atomese.statistics.readers.sources import CountSource, reading_counts
from atomese.support.arrays import Floats, Ints, ints, places_in_order, share
from atomese.support.checks import integer, items, one_of
from atomese.text.encoded import Encoded
from atomese.text.ngrams import Ngrams
from atomese.text.sequence_names import context_symbols, spelled_rows
from atomese.text.stops import is_punctuation

SET_PHRASES = ConceptNode("set phrases")


def _dice(joint: ArrayLike, left: ArrayLike, right: ArrayLike, total: ArrayLike) -> Floats:
    """Weigh the share of its parts' uses that a phrase takes by the log of its count."""
    return np.asarray(2 * share(joint, np.add(left, right)) * np.log2(joint))


MEASURES: dict[str, Association] = {"dice": _dice, "likelihood": log_likelihood, **ASSOCIATIONS}


@with_grammar_docs
@reading_counts
def phrases(
    space: CountSource,
    n: int | None = 100,
    *,
    length: int = 2,
    measure: str = "dice",
    min_count: int = 2,
    level: AtomType | None = None,
) -> Table:
    """Rank the phrases that occur more often than by chance.

    A phrase of three or more words scores as the weaker of its two end splits. A phrase of Words
    never holds punctuation.

    Parameters
    ----------
    %(space)s
    n : int or None, default 100
        How many phrases to keep at most. None keeps them all.
    length : int, default 2
        The number of words in a phrase. The space must have been observed to this order.
    measure : {"dice", "logdice", "mi", "g2", "likelihood"}, default "dice"
        "dice" is Dice's coefficient times log2 of the count, which favours names and set phrases.
        The next three are the measures of `collocates`. "g2", for which "likelihood" is another
        name, favours common pairs such as "of the", and "mi" favours rare ones.
    min_count : int, default 2
        Leave out the phrases that were seen fewer times.
    %(level)s

    Returns
    -------
    Table
        The columns "phrase" (a tuple of words), "count" and "score", best first.

    Examples
    --------
    >>> space = AtomSpace()
    >>> text = ["in new york", "to new york", "in a rush", "to a fault", "in time"]
    >>> observe(space, [line.split() for line in text], level=Word, order=2)
    >>> list(phrases(space))
    [(('new', 'york'), 2, 1.0)]
    """
    length = integer("length", length, 2, MAX_ORDER)
    n = None if n is None else integer("n", n, 0)
    formula = MEASURES[one_of("measure", measure, MEASURES)]
    reader = counts_of(space, word_level(space, level), length)
    if reader.settings is None:
        reader.require_transitions()
    words = reader.vocabulary().words
    rows, counts = reader.ngrams(length, integer("min_count", min_count, 1))
    if reader.level.is_a(Word):
        is_mark = np.fromiter(map(is_punctuation, words), np.bool_, len(words))
        worded = ~is_mark[rows].any(axis=1)
        rows = rows[worded]
        counts = counts[worded]
    scores = _scores(reader, rows, counts, formula)
    # Ties go in the order of their words.
    places = places_in_order(symbols_named(words.names, reader.level))[rows]
    best = np.lexsort([*places.T[::-1], -scores])[: np.count_nonzero(scores > -np.inf)][:n]
    found = spelled_rows(words.spell(rows[best].ravel()), length, reader.level)
    return Table({"phrase": found, "count": counts[best], "score": scores[best]})


def _scores(reader: Counts, rows: Ints, counts: Ints, formula: Association) -> Floats:
    """Score each phrase by its weaker end split; -inf if either is no commoner than chance."""
    joint = counts.astype(np.float64)
    total = reader.vocabulary().counts.sum(dtype=np.float64)
    scores = np.full(len(rows), np.inf)
    for cut in {1, rows.shape[1] - 1}:
        # Counts that were made by hand may leave a part rarer than the whole.
        left = np.maximum(_counts_of_rows(reader, rows[:, :cut]), joint)
        right = np.maximum(_counts_of_rows(reader, rows[:, cut:]), joint)
        whole = np.maximum(left, right).max(initial=total)
        own = np.where(joint * whole > left * right, formula(joint, left, right, whole), -np.inf)
        scores = np.minimum(scores, own)
    return scores


def _counts_of_rows(reader: Counts, rows: Ints) -> Ints:
    """Count the sequences that are given as rows of numbers in the vocabulary."""
    words, uses, _ = reader.vocabulary()
    size, length = rows.shape
    if length == 1:
        return uses.take(rows[:, 0])
    bounds = length * np.arange(size + 1)
    grams = Ngrams(Encoded(reader.level, words.names, rows.astype(np.int32).ravel(), bounds))
    counts = reader.find_all(grams, length).counts()
    return ints(counts[grams.layer(length).ids[bounds[:-1]]])


@with_grammar_docs
def mark_phrases(
    space: SpaceLike, found: Table | Iterable[Sequence[str]], *, level: AtomType | None = None
) -> AtomArray:
    """Record phrases in the space, as members of ``ConceptNode("set phrases")``.

    No count changes, and the words of a marked phrase are still parsed and classified apart.

    Parameters
    ----------
    %(written_space)s
    found : Table or iterable of tuple of str
        A table from `phrases`, or phrases of two or more words each.
    %(level)s

    Returns
    -------
    AtomArray
        The MemberLink of each phrase.

    Examples
    --------
    >>> print(mark_phrases(AtomSpace(), [("new", "york")])[0])
    (MemberLink (WordSequence "new york") (ConceptNode "set phrases"))
    """
    space = space_of(space)
    level = word_level(space, level)
    listed = found["phrase"] if isinstance(found, Table) else items("found", found, "phrases")
    return _mark(space, [context_symbols(phrase, level) for phrase in listed], level)


@writing
def _mark(space: AtomSpace, found: list[Symbols], level: AtomType) -> AtomArray:
    observed = counts_of(space, level)
    store = space._store
    names = []
    for phrase in found:
        if len(phrase) < 2:
            raise AtomeseValueError(f"a phrase is a tuple of two or more words, not {phrase!r:.60}")
        names.append(sequence_name(observed.cased(phrase), level))
    with keeping_tables(store):
        nodes = store.add_nodes(level.sequence._code, names)
        mark = np.full_like(nodes, store.add_node(ConceptNode._code, SET_PHRASES.name))
        return AtomArray(space, store.add_links(MemberLink._code, np.stack([nodes, mark], 1)))

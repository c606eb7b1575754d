"""Set phrases: runs of words that occur together far more than apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.types import AtomType, ConceptNode, MemberLink, Word
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.word_tables import keeping_tables, word_level
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.links import all_splits
from atomese.statistics.readers.observed import LevelCounts
from atomese.statistics.readers.sources import CountSource, reading_counts
from atomese.support.arrays import Floats, ints, run_starts, share
from atomese.support.checks import integer, items, one_of
from atomese.text.sequence_names import Symbols, context_symbols, sequence_name
from atomese.text.stops import is_punctuation

SET_PHRASES = ConceptNode("set phrases")


def _dice(joint: Floats, left: Floats, right: Floats, total: float) -> Floats:
    """Weigh the share of its parts' uses that a phrase takes by the log of its count."""
    return share(2 * joint, left + right) * np.log2(joint)


def _likelihood(joint: Floats, left: Floats, right: Floats, total: float) -> Floats:
    """Return Dunning's log-likelihood ratio, G²."""
    from scipy.special import xlogy

    cells = joint, left - joint, right - joint, np.maximum(total - left - right + joint, 0)
    margins = left, right, total - left, total - right
    gain = sum(xlogy(x, x) for x in (*cells, total)) - sum(xlogy(x, x) for x in margins)
    return np.asarray(2 * gain)


MEASURES = {"dice": _dice, "likelihood": _likelihood}


@with_grammar_docs
@reading_counts
def phrases(
    space: CountSource, n: int | None = 100, *, length: int = 2, measure: str = "dice",
    min_count: int = 2, level: AtomType | None = None,
) -> Table:  # fmt: skip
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
    measure : {"dice", "likelihood"}, default "dice"
        Dice's coefficient times log2 of the count, which favours names and set phrases, or
        Dunning's G², which favours common pairs such as "of the".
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
    level, length = word_level(space, level), integer("length", length, 2, MAX_ORDER)
    n, formula = (
        n if n is None else integer("n", n, 0),
        MEASURES[one_of("measure", measure, MEASURES)],
    )
    observed = LevelCounts(space, level, length)
    store, splits = observed.store, all_splits(observed.store, level)
    if not (len(splits.links) or observed.settings):
        raise observed.lacks("transitions")
    at_an_end = np.minimum(splits.left_lengths, splits.right_lengths) == 1
    wanted = at_an_end & (splits.left_lengths + splits.right_lengths == length)
    wanted &= store.counts(splits.heads) >= integer("min_count", min_count, 1)
    rows = wanted.nonzero()[0][np.argsort(splits.heads[wanted], kind="stable")]
    heads, symbols = ints(splits.heads[rows]), store.ids([level._code])
    joint = store.counts(heads).astype(np.float64)
    left = np.maximum(store.counts(ints(splits.lefts[rows])), joint)
    right = np.maximum(store.counts(ints(splits.rights[rows])), joint)
    total = np.maximum(left, right).max(initial=store.counts(symbols).sum(dtype=np.float64))
    scores = np.where(joint * total > left * right, formula(joint, left, right, total), -1)
    firsts = run_starts(heads)
    heads, scores = heads[firsts], np.minimum.reduceat(scores, firsts)
    heads, scores = heads[scores >= 0], scores[scores >= 0]
    found = observed.symbols(heads, length)
    ranked = sorted(zip((-scores).tolist(), found, range(len(found)), strict=True))
    worded = level.is_a(Word)
    kept = (row for _, words, row in ranked if not (worded and any(map(is_punctuation, words))))
    best = ints(list(islice(kept, n)))
    columns = [found[row] for row in best.tolist()], store.counts(heads[best]), scores[best]
    return Table(dict(zip(("phrase", "count", "score"), columns, strict=True)))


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
    level = word_level(space := space_of(space), level)
    listed = found["phrase"] if isinstance(found, Table) else items("found", found, "phrases")
    return _mark(space, [context_symbols(phrase, level) for phrase in listed], level)


@writing
def _mark(space: AtomSpace, found: list[Symbols], level: AtomType) -> AtomArray:
    observed, store, names = LevelCounts(space, level, 1), space._store, []
    for phrase in found:
        if len(phrase) < 2:
            raise AtomeseValueError(f"a phrase is a tuple of two or more words, not {phrase!r:.60}")
        names.append(sequence_name(observed.cased(phrase), level))
    with keeping_tables(store):
        nodes = store.add_nodes(level.sequence._code, names)
        mark = np.full_like(nodes, store.add_node(ConceptNode._code, SET_PHRASES.name))
        return AtomArray(space, store.add_links(MemberLink._code, np.stack([nodes, mark], 1)))

"""Set phrases: runs of words that occur together far more than apart."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.atom import AtomArray
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.types import AtomType, ConceptNode, MemberLink, Word
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.lexicon import keeping_tables
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_links import all_splits
from atomese.statistics.formulas import share
from atomese.statistics.level_counts import CountSource, LevelCounts, context_symbols, default_level
from atomese.statistics.sequence_names import sequence_name
from atomese.support.arrays import Floats, ints, run_starts
from atomese.support.checks import instance, integer, items, one_of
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


@reading
def phrases(
    space: CountSource, n: int | None = 100, *, length: int = 2, measure: str = "dice",
    min_count: int = 2, level: AtomType | None = None,
) -> Table:  # fmt: skip
    """Rank the phrases of `length` words that occur more than by chance, and keep the best `n`.

    `measure` is "dice", Dice's coefficient times log2 of the count, or "likelihood", G². A longer
    phrase scores as the weaker of its two end splits. No phrase of Words holds punctuation.

    >>> space = AtomSpace()
    >>> text = ["in new york", "to new york", "in a rush", "to a fault", "in time"]
    >>> observe(space, [line.split() for line in text], level=Word, order=2)
    >>> list(phrases(space))
    [(('new', 'york'), 2, 1.0)]
    """
    level, length = default_level(space, level, Word), integer("length", length, 2, MAX_ORDER)
    n, formula = n if n is None else integer("n", n, 0), one_of("measure", measure, MEASURES)
    counted = LevelCounts(space, level, length)
    store, splits = counted.store, all_splits(counted.store, level)
    if not (len(splits.links) or counted.settings):
        raise counted.lacks("transitions")
    at_an_end = np.minimum(splits.left_lengths, splits.right_lengths) == 1
    wanted = at_an_end & (splits.left_lengths + splits.right_lengths == length)
    wanted &= store.counts(splits.heads) >= integer("min_count", min_count, 1)
    rows = wanted.nonzero()[0][np.argsort(splits.heads[wanted], kind="stable")]
    heads, symbols = ints(splits.heads[rows]), store.ids([level._code])
    joint = store.counts(heads).astype(np.float64)
    left, right = (
        np.maximum(store.counts(ints(side[rows])), joint) for side in (splits.lefts, splits.rights)
    )
    total = max(
        store.counts(symbols).sum(dtype=np.float64), *(x.max(initial=0) for x in (left, right))
    )
    scores = np.where(
        joint * total > left * right, MEASURES[formula](joint, left, right, total), -1
    )
    firsts = run_starts(heads)
    heads, scores = heads[firsts], np.minimum.reduceat(scores, firsts)
    heads, scores = heads[scores >= 0], scores[scores >= 0]
    found = counted.symbols(heads, length)
    ranked = sorted(zip((-scores).tolist(), found, range(len(found)), strict=True))
    worded = level.is_a(Word)
    kept = (row for _, words, row in ranked if not (worded and any(map(is_punctuation, words))))
    best = ints(list(islice(kept, n)))
    columns = [found[row] for row in best.tolist()], store.counts(heads[best]), scores[best]
    return Table(dict(zip(("phrase", "count", "score"), columns, strict=True)))


@writing
def mark_phrases(
    space: AtomSpace, found: Table | Iterable[Sequence[str]], *, level: AtomType | None = None
) -> AtomArray:
    """Add `MemberLink(phrase, ConceptNode("set phrases"))` for each phrase, and return the links.

    `found` is a table from `phrases`, or tuples of words. No count changes.
    """
    level = default_level(instance("space", space, AtomSpace), level, Word)
    counted, store, names = LevelCounts(space, level, 1), space._store, []
    for phrase in found["phrase"] if isinstance(found, Table) else items("found", found, "phrases"):
        if len(symbols := context_symbols(phrase, level)) < 2:
            raise AtomeseValueError(f"a phrase is a tuple of two or more words, not {phrase!r:.60}")
        names.append(sequence_name(counted.cased(symbols), level))
    with keeping_tables(store):
        nodes = store.add_nodes(level.sequence._code, names)
        mark = np.full_like(nodes, store.add_node(ConceptNode._code, SET_PHRASES.name))
        return AtomArray(space, store.add_links(MemberLink._code, np.stack([nodes, mark], 1)))

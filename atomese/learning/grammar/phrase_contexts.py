"""The words just outside each phrase, read from the counts of the n-grams that are one longer."""

from typing import NamedTuple

import numpy as np

from atomese.learning.grammar.word_tables import WordTables
from atomese.statistics.readers.links import all_splits
from atomese.support.arrays import Flags, Floats, Ints, group, ints
from atomese.support.pair_table import pointwise_mi
from atomese.text.sequence_names import sequence_symbols


class PhraseContexts(NamedTuple):
    """Words and then phrases, numbered by row, and an entry for each context of a phrase.

    A context is the number of the word on the right, or of that on the left plus the number of
    words.
    """

    nodes: Ints
    uses: Floats
    lengths: Ints
    bound: Flags  # Whether it recurs, always beside the same word, within the greatest length.
    rows: Ints
    contexts: Ints
    counts: Floats
    mi: Floats

    def words(self, tables: WordTables, row: int) -> tuple[str, ...]:
        name = tables.store.name_of(self.nodes.item(row))
        return tuple(sequence_symbols(name, tables.level)) if self.lengths[row] > 1 else (name,)


def phrase_contexts(tables: WordTables, length: int) -> PhraseContexts:
    """Gather the contexts of the phrases of up to `length` words."""
    return tables.cached(("phrase contexts", length), lambda: _gather(tables, length))


def _gather(tables: WordTables, length: int) -> PhraseContexts:
    _, _, word_nodes, word_uses = tables.vocabulary
    store, size = tables.store, len(word_nodes)
    nodes, lengths, contexts, counts = _beside(tables, length)
    groups = group(np.append(word_nodes, nodes))
    rows, phrases = ints(groups.ids[size:]), groups.firsts[size:] - size
    uses = np.append(word_uses, store.counts(nodes[phrases])).astype(np.float64)
    bound = np.zeros(len(uses), np.bool_)
    bound[rows[(counts > 1) & (counts >= uses[rows]) & (lengths < length)]] = True
    sides = 2 * rows + (contexts >= size)
    totals = np.bincount(contexts, counts * (lengths == 1))
    ours = (lengths > 1) & (totals[contexts] > 0)
    mi = pointwise_mi(
        counts[ours], np.bincount(sides, counts)[sides[ours]], totals[contexts[ours]],
        totals[:size].sum(),
    )  # fmt: skip
    return PhraseContexts(
        np.append(word_nodes, nodes[phrases]), uses, np.append(ints([1] * size), lengths[phrases]),
        bound, rows[ours], contexts[ours], counts[ours], mi,
    )  # fmt: skip


def _beside(tables: WordTables, length: int) -> tuple[Ints, Ints, Ints, Floats]:
    """List each word or phrase with its length, a context and their count; none for words alone."""
    if length == 1:
        return ints([]), ints([]), ints([]), np.zeros(0)
    splits, size = all_splits(tables.store, tables.level), len(tables.vocabulary.words)
    nodes, others = np.append(splits.lefts, splits.rights), np.append(splits.rights, splits.lefts)
    lengths = np.append(splits.left_lengths, splits.right_lengths)
    counts = np.tile(tables.store.counts(splits.links), 2).astype(np.float64)
    numbers = tables.numbers_of_nodes(ints(others))
    kept = (lengths <= length) & (numbers < size) & (counts > 0)
    contexts = numbers + size * (np.arange(len(nodes)) >= len(splits.links))
    return ints(nodes[kept]), ints(lengths[kept]), contexts[kept], counts[kept]

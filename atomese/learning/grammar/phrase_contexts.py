"""The words just outside each phrase, read from the counts of the n-grams that are one longer."""

from typing import NamedTuple

import numpy as np

from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Flags, Floats, Ints, group, ints
from atomese.support.pair_table import pointwise_mi
from atomese.support.vocabulary import MISSING
from atomese.text.ngrams import group_rows


class PhraseContexts(NamedTuple):
    """Words and then phrases, numbered by row, and an entry for each context of a phrase.

    A context is the number of the word on the right, or of that on the left plus the number of
    words.
    """

    members: Ints  # The numbers of each row's words, filled up with MISSING.
    uses: Ints
    lengths: Ints
    bound: Flags  # Whether it recurs, always beside the same word, within the greatest length.
    rows: Ints
    contexts: Ints
    counts: Floats
    mi: Floats

    def words(self, tables: WordTables, row: int) -> tuple[str, ...]:
        return tuple(tables.vocabulary.words.spell(self.members[row, : self.lengths[row]]))

    def find(self, numbers: Ints) -> int:
        """Return the row of a phrase, or MISSING."""
        rows = np.flatnonzero(self.members[:, 0] == numbers[0])
        rows = rows[self.lengths[rows] == len(numbers)]
        rows = rows[(self.members[rows, : len(numbers)] == numbers).all(axis=1)]
        return rows.item(0) if len(rows) else MISSING


def phrase_contexts(tables: WordTables, length: int) -> PhraseContexts:
    """Gather the contexts of the phrases of up to `length` words."""
    return tables.cached(("phrase contexts", length), lambda: _gather(tables, length))


def _gather(tables: WordTables, length: int) -> PhraseContexts:
    size = tables.size
    members = [_filled_up(np.arange(size)[:, None], length)]
    uses = [tables.vocabulary.counts]
    if length == 1:
        none = ints([])
        unbound = np.zeros(size, np.bool_)
        ones = np.ones(size, np.int64)
        return PhraseContexts(
            members[0], uses[0], ones, unbound, none, none, np.zeros(0), np.zeros(0)
        )

    pairs = tables.pairs(None)
    phrases = np.stack([pairs.lefts, pairs.rights], 1)
    phrase_uses = ints(pairs.counts)
    entries = [_entries(pairs.lefts, pairs.rights, phrases, phrase_uses, size)]
    for n in range(2, length + 1):
        longer, counts = tables.reader.ngrams(n + 1)
        stacked = np.concatenate([phrases, longer[:, :-1], longer[:, 1:]])
        symbols = (stacked + 1).astype(np.int32).ravel()  # The symbol 0 would end a row.
        numbers = group_rows(symbols, n * np.arange(len(stacked)), n).ids
        own, inside = np.split(numbers, [len(phrases)])
        # Only a phrase that was seen beside some word gets a row.
        beside = group(ints(inside))
        first_row = sum(map(len, uses))
        heads, tails = np.split(first_row + ints(beside.ids), 2)
        entries.append(_entries(heads, tails, longer, counts, size))
        spelled = stacked[len(phrases) + beside.firsts]
        members.append(_filled_up(spelled, length))
        uses.append(ints(np.bincount(own, phrase_uses, len(numbers))[inside[beside.firsts]]))
        phrases = longer
        phrase_uses = counts
    rows, contexts, counts = map(np.concatenate, zip(*entries, strict=True))
    return _measured(np.concatenate(members), np.concatenate(uses), rows, contexts, counts, size)


def _entries(
    heads: Ints, tails: Ints, ngrams: Ints, counts: Ints, size: int
) -> tuple[Ints, Ints, Ints]:
    """List each n-gram twice: as its head before its last word, and its tail after its first."""
    contexts = np.append(ngrams[:, -1], ngrams[:, 0] + size)
    return np.append(heads, tails), contexts, np.tile(counts, 2)


def _measured(
    members: Ints, uses: Ints, rows: Ints, contexts: Ints, counts: Ints, size: int
) -> PhraseContexts:
    """Give each context of a phrase its MI, against how often single words have that context."""
    lengths = (members != MISSING).sum(axis=1)
    extensible = lengths[rows] < members.shape[1]
    bound = np.zeros(len(uses), np.bool_)
    bound[rows[(counts > 1) & (counts >= uses[rows]) & extensible]] = True
    sides = 2 * rows + (contexts >= size)
    totals = np.bincount(contexts, counts * (rows < size))
    ours = (rows >= size) & (totals[contexts] > 0)
    side_totals = np.bincount(sides, counts)[sides[ours]]
    mi = pointwise_mi(counts[ours], side_totals, totals[contexts[ours]], totals[:size].sum())
    weights = counts[ours].astype(np.float64)
    return PhraseContexts(members, uses, lengths, bound, rows[ours], contexts[ours], weights, mi)


def _filled_up(rows: Ints, length: int) -> Ints:
    return np.pad(rows, ((0, 0), (0, length - rows.shape[1])), constant_values=MISSING)

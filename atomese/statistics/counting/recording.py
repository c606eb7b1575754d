"""Writing counts into the graph. Call these under `writing`."""

from typing import Any

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, ListLink, SequenceLink
from atomese.statistics.counting.tallies import BREAK, Sequences
from atomese.statistics.sequence_names import SequenceNames
from atomese.streams.editing import pair_label
from atomese.support.arrays import Codes, Ints, group, ints
from atomese.text.encoded import Encoded

_BLOCK = 1 << 18


def add_tokens(store: Store, text: Encoded, lowercase: bool) -> Codes:
    """Count a text's single tokens, and return its symbols, with a BREAK between lines."""
    text = (text.lowercased() if lowercase else text).countable()
    counts = np.bincount(text.codes, minlength=len(text.alphabet))
    used, symbols = counts.nonzero()[0], np.zeros(len(counts), np.int32)
    tokens = store.add_nodes(text.level._code, [text.alphabet[code] for code in used.tolist()])
    store.increment(tokens, counts[used])
    symbols[used] = tokens + 1
    if len(text.bounds) <= 2:
        return symbols.take(text.codes)
    return np.insert(symbols.take(text.codes), text.bounds[1:-1], BREAK)


def add_ngrams(store: Store, level: AtomType, grams: Sequences) -> None:
    """Count sequences of two or more tokens, each with the splits at its first and last token."""
    if not (size := len(grams.starts)):
        return
    symbols = grams.symbols
    names, nodes = _sequence_names(store, level, symbols), np.empty(size, np.int64)
    store.expect_atoms(4 * size + int(np.count_nonzero(grams.lengths > 2)))

    def add_nodes(starts: Ints, lengths: Any) -> Ints:
        return store.add_nodes(level.sequence._code, names.names(starts, lengths))

    def parts(places: Ints | None, at: Ints, shift: int) -> Ints:
        """Return the nodes of sequences less one symbol, by name where their place is unknown."""
        known = np.full(len(at), -1) if places is None else places[at]
        found = nodes[known]
        if len(unknown := at[known < 0]):
            # A part is as frequent as the whole, so its own count comes too, if it has not yet.
            found[known < 0] = add_nodes(grams.starts[unknown] + shift, grams.lengths[unknown] - 1)
        return found

    for first in range(0, size, _BLOCK):
        block = slice(first, first + _BLOCK)
        starts, lengths, counts = grams.starts[block], grams.lengths[block], grams.counts[block]
        heads = nodes[block] = add_nodes(starts, lengths)
        store.increment(heads, counts)
        firsts, lasts = ints(symbols[starts]) - 1, ints(symbols[starts + lengths - 1]) - 1
        if two := int(lengths.searchsorted(3)):
            add_splits(store, heads[:two], firsts[:two], lasts[:two], counts[:two])
            add_pairs(store, None, firsts[:two], lasts[:two], counts[:two])
        if len(longer := np.arange(first + two, first + len(heads))):
            heads, counts = heads[two:], counts[two:]
            add_splits(store, heads, parts(grams.fronts, longer, 0), lasts[two:], counts)
            add_splits(store, heads, firsts[two:], parts(grams.backs, longer, 1), counts)


def _sequence_names(store: Store, level: AtomType, symbols: Codes) -> SequenceNames:
    used = group(ints(symbols))
    tokens = ints(symbols[used.firsts]) - 1
    names = iter(store.names(tokens[tokens >= 0]))
    alphabet = [next(names) if token >= 0 else "" for token in tokens.tolist()]
    return SequenceNames(Encoded(level, alphabet, used.ids, ints([0, len(symbols)])))


def add_window_pairs(store: Store, window: int | None, rows: Codes, counts: Ints) -> None:
    """Count pairs, given as rows of two symbols."""
    store.expect_atoms(len(rows))
    for first in range(0, len(rows), _BLOCK):
        lefts, rights = ints(rows[first : first + _BLOCK]).T - 1
        add_pairs(store, window, lefts, rights, counts[first : first + _BLOCK])


def add_splits(store: Store, heads: Ints, lefts: Ints, rights: Ints, counts: Ints) -> None:
    """Count `SequenceLink(head, ListLink(left, right))` for each row."""
    lists = store.add_links(ListLink._code, np.stack([lefts, rights], axis=1))
    store.increment(store.add_links(SequenceLink._code, np.stack([heads, lists], axis=1)), counts)


def add_pairs(store: Store, window: int | None, lefts: Ints, rights: Ints, counts: Ints) -> None:
    """Count pairs of tokens as nearest neighbours, or as within a window."""
    if len(lefts):
        labels = np.full_like(lefts, store.add_node(LinkTypeNode._code, pair_label(window)))
        rows = np.stack([labels, lefts, rights], axis=1)
        store.increment(store.add_links(EvaluationLink._code, rows), counts)

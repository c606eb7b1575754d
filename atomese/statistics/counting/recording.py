"""Writing counts into the graph. Call these under `writing`.

Counting works on an unbroken text: an `Encoded` of one line, in which the code BREAK, named "",
stands between the real lines. An array of `tokens` gives the node of each of its other codes.
"""

from typing import Any

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, ListLink, SequenceLink
from atomese.statistics.counting.ngrams import Sequences
from atomese.streams.editing import pair_label
from atomese.streams.index.suffixes import join_lines
from atomese.support.arrays import Codes, Ints, group, ints
from atomese.text.clusters import composed
from atomese.text.encoded import Encoded
from atomese.text.ngrams import BREAK
from atomese.text.sequence_names import SequenceNames

_BLOCK = 1 << 16  # The scratch arrays of a block stay in the cache, and are used again.


def add_tokens(store: Store, text: Encoded, lowercase: bool) -> tuple[Encoded, Ints]:
    """Count a text's single tokens, and return it unbroken, with its `tokens`."""
    if lowercase:
        text = composed(text)[0].lowercased()
    text = text.countable()
    names = ["", *text.alphabet]
    symbols = join_lines(text.codes, text.bounds, np.arange(1, len(names), dtype=np.int32))[1:-1]
    counts = np.bincount(symbols, minlength=1)
    counts[BREAK] = 0
    used = counts.nonzero()[0]
    unbroken = Encoded(text.level, names, symbols, ints([0, len(symbols)]))
    tokens = np.full(len(names), MISSING)
    tokens[used] = store.add_nodes(text.level._code, unbroken.vocabulary.spell(used))
    store.increment(tokens[used], counts[used])
    return unbroken, tokens


def add_ngrams_of_nodes(store: Store, level: AtomType, grams: Sequences) -> None:
    """Like `add_ngrams`, where each symbol is its token's node plus one."""
    used = group(ints(np.append(BREAK, grams.symbols)))
    tokens = np.append(MISSING, grams.symbols[used.firsts[1:] - 1] - 1)
    codes = used.ids[1:]
    text = Encoded(level, ["", *store.names(tokens[1:])], codes, ints([0, len(codes)]))
    add_ngrams(store, text, tokens, grams._replace(symbols=codes))


def add_ngrams(store: Store, text: Encoded, tokens: Ints, grams: Sequences) -> None:
    """Count sequences of two or more tokens, each with the splits at its first and last token.

    The symbols of `grams` are codes of the unbroken `text`.
    """
    size = len(grams.starts)
    if not size:
        return
    symbols = grams.symbols
    level = text.level
    nodes = np.empty(size, np.int64)
    names = SequenceNames(Encoded(level, text.alphabet, symbols, ints([0, len(symbols)])))
    bigrams = int(grams.lengths.searchsorted(np.int8(3)))
    store.expect_atoms(5 * size - bigrams)  # A node, and two links for each of two splits.

    def add_nodes(starts: Any, lengths: Any) -> Ints:
        return store.add_nodes(level.sequence._code, names.names(starts, lengths))

    def parts(known: Codes | None, at: slice, shift: int) -> Ints:
        """Return the nodes of sequences less one symbol, by name where they are not among these."""
        places = np.full(at.stop - at.start, -1) if known is None else known[at]
        found = nodes.take(places, mode="clip")
        unknown = (places < 0).nonzero()[0]
        if len(unknown):
            # A part is as frequent as the whole, so its own count comes too, if it has not yet.
            starts = grams.starts[at][unknown]
            lengths = grams.lengths[at][unknown]
            found[unknown] = add_nodes(starts + shift, lengths - 1)
        return found

    for first in range(0, size, _BLOCK):
        block = slice(first, min(first + _BLOCK, size))
        starts = grams.starts[block]
        lengths = grams.lengths[block]
        counts = grams.counts[block]
        heads = add_nodes(starts, lengths)
        nodes[block] = heads
        firsts = tokens[symbols[starts]]
        lasts = tokens[symbols[starts + lengths - 1]]
        two = min(max(bigrams - first, 0), len(heads))  # The bigrams in this block.
        longer = slice(first + two, block.stop)
        # A bigram has one split. Any other has one before its last token and one after its first.
        lefts = np.concatenate([firsts[:two], parts(grams.fronts, longer, 0), firsts[two:]])
        rights = np.concatenate([lasts, parts(grams.backs, longer, 1)])
        splits = _split_links(store, np.concatenate([heads, heads[two:]]), lefts, rights)
        pairs = _pair_links(store, None, firsts[:two], lasts[:two])
        amounts = np.concatenate([counts, counts, counts[two:], counts[:two]])
        store.increment(np.concatenate([heads, splits, pairs]), amounts)


def add_window_pairs(store: Store, window: int | None, tokens: Ints, counts: Ints) -> None:
    """Count pairs, given as rows of two tokens."""
    store.expect_atoms(len(tokens))
    for first in range(0, len(tokens), _BLOCK):
        block = slice(first, first + _BLOCK)
        store.increment(_pair_links(store, window, *tokens[block].T), counts[block])


def _split_links(store: Store, heads: Ints, lefts: Ints, rights: Ints) -> Ints:
    """Add `SequenceLink(head, ListLink(left, right))` for each row."""
    lists = store.add_links(ListLink._code, np.array([lefts, rights]).T)
    return store.add_links(SequenceLink._code, np.array([heads, lists]).T)


def _pair_links(store: Store, window: int | None, lefts: Ints, rights: Ints) -> Ints:
    """Add the link of each pair of tokens, as nearest neighbours or as within a window."""
    if not len(lefts):
        return ints([])
    labels = np.full(len(lefts), store.add_node(LinkTypeNode._code, pair_label(window)))
    return store.add_links(EvaluationLink._code, np.array([labels, lefts, rights]).T)

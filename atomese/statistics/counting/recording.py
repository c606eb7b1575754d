"""Writing counts into the graph. Call these under `writing`."""

from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, ListLink, SequenceLink
from atomese.statistics.counting.ngrams import Sequences
from atomese.streams.editing import pair_label
from atomese.support.arrays import Codes, Ints, group, ints
from atomese.support.kernels import kernel
from atomese.text.clusters import composed
from atomese.text.encoded import Encoded
from atomese.text.ngrams import BREAK
from atomese.text.sequence_names import SequenceNames

_BLOCK = 1 << 16  # The scratch arrays of a block stay in the cache, and are used again.


class Alphabet(NamedTuple):
    """The name and the token that each symbol of a text stands for. BREAK has no token."""

    level: AtomType
    names: list[str]
    tokens: Ints

    @classmethod
    def of_tokens(cls, store: Store, level: AtomType, symbols: Codes) -> tuple["Alphabet", Codes]:
        """Renumber symbols that are each a token's id plus one."""
        used = group(ints(np.append(BREAK, symbols)))
        tokens = np.append(MISSING, symbols[used.firsts[1:] - 1] - 1)
        return cls(level, ["", *store.names(tokens[1:])], tokens), used.ids[1:]


def add_tokens(store: Store, text: Encoded, lowercase: bool) -> tuple[Alphabet, Codes]:
    """Count a text's single tokens, and return its symbols, with a BREAK between lines."""
    text = (composed(text)[0].lowercased() if lowercase else text).countable()
    symbols = np.empty(len(text) + max(len(text.bounds) - 2, 0), np.int32)
    counts = np.zeros(len(text.alphabet) + 1, np.int64)
    _join_lines(text.codes, ints(text.bounds), symbols, counts)
    names, used = ["", *text.alphabet], counts.nonzero()[0]
    tokens = np.full(len(names), MISSING)
    tokens[used] = added = store.add_nodes(text.level._code, [names[at] for at in used.tolist()])
    store.increment(added, counts[used])
    return Alphabet(text.level, names, tokens), symbols


@kernel
def _join_lines(codes: Codes, bounds: Ints, symbols: Codes, counts: Ints) -> None:
    """Write each code plus one, with a BREAK between lines, and count each such symbol."""
    for line in range(len(bounds) - 1):
        if line:
            symbols[bounds[line] + line - 1] = BREAK
        for at in range(bounds[line], bounds[line + 1]):
            symbols[at + line] = codes[at] + 1
            counts[codes[at] + 1] += 1


def add_ngrams(store: Store, alphabet: Alphabet, grams: Sequences) -> None:
    """Count sequences of two or more tokens, each with the splits at its first and last token."""
    if not (size := len(grams.starts)):
        return
    symbols, level, nodes = grams.symbols, alphabet.level, np.empty(size, np.int64)
    names = SequenceNames(Encoded(level, alphabet.names, symbols, ints([0, len(symbols)])))
    bigrams = int(grams.lengths.searchsorted(np.int8(3)))
    store.expect_atoms(5 * size - bigrams)

    def add_nodes(starts: Any, lengths: Any) -> Ints:
        return store.add_nodes(level.sequence._code, names.names(starts, lengths))

    def parts(known: Codes | None, at: slice, shift: int) -> Ints:
        """Return the nodes of sequences less one symbol, by name where they are not among these."""
        places = np.full(at.stop - at.start, -1) if known is None else known[at]
        found = nodes.take(places, mode="clip")
        if len(unknown := (places < 0).nonzero()[0]):
            # A part is as frequent as the whole, so its own count comes too, if it has not yet.
            starts, lengths = grams.starts[at][unknown], grams.lengths[at][unknown]
            found[unknown] = add_nodes(starts + shift, lengths - 1)
        return found

    for first in range(0, size, _BLOCK):
        block = slice(first, min(first + _BLOCK, size))
        starts, lengths, counts = (
            grams.starts[block],
            grams.lengths[block],
            grams.counts[block],
        )
        heads = nodes[block] = add_nodes(starts, lengths)
        firsts = alphabet.tokens[symbols[starts]]
        lasts = alphabet.tokens[symbols[starts + lengths - 1]]
        two = min(max(bigrams - first, 0), len(heads))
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

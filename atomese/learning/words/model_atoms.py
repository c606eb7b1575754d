"""The learned model as atoms: Words with counts, their pairs, and the user's corrections."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from atomese.atoms.settings import Settings
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, ConceptNode, MemberLink, Token, Word
from atomese.learning.words.word_counts import WordCounts, token_spans
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_links import pair_links
from atomese.statistics.observing import count_text
from atomese.statistics.sequence_names import SequenceNames, sequence_name, sequence_symbols
from atomese.support.arrays import Flags, group, ints
from atomese.text.encoded import Encoded

FORCED, FORBIDDEN = ConceptNode("forced word"), ConceptNode("forbidden word")


def word_name(word: Sequence[str], level: AtomType) -> str:
    """Name a word as a sequence of its level is named, but escape even a single symbol."""
    return "".join(word) if level is Token else sequence_name([*word, ""], level)[:-1]


def words_named(names: list[str], level: AtomType) -> list[Any]:
    """Undo `word_name`."""
    return [sequence_symbols(name, level) for name in names]


def words_of(text: Encoded) -> list[Any]:
    """Return each line as a str, or at a level other than Token as a tuple of symbols."""
    symbols = np.array(text.alphabet, object)[text.codes].tolist()
    whole = "".join(symbols) if text.level is Token else tuple(symbols)
    return [whole[start:stop] for start, stop in pairwise(text.bounds.tolist())]


def read_counts(space: AtomSpace, level: AtomType) -> WordCounts:
    """Read every Word that has a count, and the pairs between them. Call this under `reading`."""
    store = space._store
    atoms = store.ids([Word._code])
    links, lefts, rights = pair_links(store, Word, None)
    seen = store.counts(links) > 0
    words = Encoded.of(words_named(store.names(atoms), level), level)
    counts = WordCounts(
        words,
        store.counts(atoms).astype(np.float64),
        atoms.searchsorted(lefts[seen]),
        atoms.searchsorted(rights[seen]),
        store.counts(links[seen]).astype(np.float64),
    )
    return counts.taken((counts.counts > 0) & (np.diff(words.bounds) > 0))


def add_counts(space: AtomSpace, text: Encoded, cuts: Flags, separators: Flags) -> None:
    """Observe a text's tokens as Words, to order 2, without those that are separators."""
    starts, stops = token_spans(cuts)
    starts, stops = starts[~separators[starts]], stops[~separators[starts]]
    nodes = space._store.add_nodes(Word._code, SequenceNames(text).names(starts, stops - starts))
    found = group(nodes)
    names = space._store.names(nodes[found.firsts])
    bounds = ints(starts.searchsorted(text.bounds))
    words = replace(text, level=Word, alphabet=names, codes=found.ids, bounds=bounds)
    count_text(space._store, words, Settings(2))


def read_corrections(space: AtomSpace, kind: Term, level: AtomType) -> Encoded:
    """Return the Words that are members of FORCED or FORBIDDEN, one on each line."""
    if (concept := space.get(kind)) is None:
        return Encoded.of([], level)
    store = space._store
    members = store.member(concept.incoming(MemberLink, position=1)._ids, 0)
    names = store.names(members[store.types(members) == Word._code])
    return Encoded.of(words_named(list(filter(None, names)), level), level)

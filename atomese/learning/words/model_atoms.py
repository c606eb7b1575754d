"""The learned model as atoms: Words with counts, their pairs, and the user's corrections."""

from itertools import pairwise
from typing import Any

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.settings import Settings
from atomese.atoms.spelling import compose, sequence_symbols
from atomese.atoms.terms import Term
from atomese.atoms.types import (
    AtomType,
    ConceptNode,
    EvaluationLink,
    LinkTypeNode,
    MemberLink,
    Token,
    Word,
)
from atomese.learning.words.word_counts import WordCounts
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import count_text
from atomese.statistics.readers.links import pair_links
from atomese.streams.editing import pair_label
from atomese.support.arrays import Ints, distinct
from atomese.support.pair_table import NumberedPairs
from atomese.text.encoded import Encoded

FORCED = ConceptNode("forced word")
FORBIDDEN = ConceptNode("forbidden word")
FORCED_PREFIX = ConceptNode("forced prefix")
FORCED_SUFFIX = ConceptNode("forced suffix")
CORRECTIONS = FORCED, FORBIDDEN, FORCED_PREFIX, FORCED_SUFFIX


def words_named(names: list[str], level: AtomType) -> list[Any]:
    """Undo `word_name` for each of some names."""
    return [sequence_symbols(name, level) for name in names]


def words_of(text: Encoded) -> list[Any]:
    """Return each line as a str, or at a level other than Token as a tuple of symbols."""
    symbols = text.symbols()
    whole = "".join(symbols) if text.level is Token else tuple(symbols)
    return [whole[start:stop] for start, stop in pairwise(text.bounds.tolist())]


def read_counts(space: AtomSpace, level: AtomType) -> WordCounts:
    """Read every Word that has a count, and the pairs between them. Call this under `reading`."""
    store = space._store
    atoms = store.ids([Word._code])
    names = store.names(atoms)
    words = Encoded.of(map(compose, names) if level is Token else words_named(names, level), level)
    counts = WordCounts(words, store.counts(atoms).astype(np.float64), read_pairs(store, atoms))
    return counts.taken((counts.counts > 0) & (np.diff(words.bounds) > 0))


def read_pairs(store: Store, words: Ints) -> NumberedPairs:
    """Read the counted pairs of neighbours, given the ids of all the Words in ascending order."""
    links, lefts, rights = pair_links(store, Word, None)
    counts = store.counts(links).astype(np.float64)
    pairs = NumberedPairs(words.searchsorted(lefts), words.searchsorted(rights), counts, len(words))
    return pairs.taken(counts > 0)


def add_counts(space: AtomSpace, words: Encoded, lowercase: bool) -> None:
    """Observe lines of Words to order 2. White space is in no pair."""
    count_text(space._store, words, Settings(2, lowercase=lowercase))


def touches_model(store: Store, ids: Ints, count_changes: Ints, kinds: list[AtomType]) -> bool:
    """Tell whether changes reach a Word's count, a pair's, a correction, or an atom of `kinds`."""
    types = store.types(ids)
    recounted = count_changes != 0
    if np.isin(types, [kind._code for kind in kinds]).any():
        return True
    if (types[recounted] == Word._code).any():
        return True
    pairs = ids[recounted & (types == EvaluationLink._code)]
    pairs = pairs[store.arities(pairs) == 3]
    pairs = pairs[store.types(store.member(pairs, 1)) == Word._code]
    if _has_member(store, pairs, 0, LinkTypeNode, {pair_label(None)}):
        return True
    memberships = ids[types == MemberLink._code]
    memberships = memberships[store.arities(memberships) == 2]
    return _has_member(store, memberships, 1, ConceptNode, {kind.name for kind in CORRECTIONS})


def _has_member(store: Store, links: Ints, position: int, kind: AtomType, names: set[str]) -> bool:
    nodes = distinct(store.member(links, position))
    return not names.isdisjoint(store.names(nodes[store.types(nodes) == kind._code]))


def read_corrections(space: AtomSpace, kind: Term, level: AtomType) -> list[Any]:
    """Return the words that are members of a kind of correction, such as FORCED."""
    concept = space.get(kind)
    if concept is None:
        return []
    store = space._store
    members = store.member(concept.incoming(MemberLink, position=1)._ids, 0)
    names = store.names(members[store.types(members) == Word._code])
    return words_named(list(filter(None, names)), level)

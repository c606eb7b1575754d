"""The learned model as atoms: Words with counts, their pairs, and the user's corrections."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.settings import Settings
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
from atomese.text.encoded import Encoded, compose
from atomese.text.sequence_names import sequence_name, sequence_symbols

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
    names = store.names(atoms)
    words = Encoded.of(map(compose, names) if level is Token else words_named(names, level), level)
    counts = WordCounts(
        words,
        store.counts(atoms).astype(np.float64),
        atoms.searchsorted(lefts[seen]),
        atoms.searchsorted(rights[seen]),
        store.counts(links[seen]).astype(np.float64),
    )
    return counts.taken((counts.counts > 0) & (np.diff(words.bounds) > 0))


def add_counts(space: AtomSpace, words: Encoded, lowercase: bool) -> None:
    """Observe lines of Words to order 2. White space is in no pair."""
    count_text(space._store, words, Settings(2, lowercase=lowercase))


def touches_model(store: Store, ids: Ints, count_changes: Ints, kinds: list[AtomType]) -> bool:
    """Tell whether changes reach a Word's count, a pair's, a correction, or an atom of `kinds`."""
    types, counted = store.types(ids), count_changes != 0
    if np.isin(types, [kind._code for kind in kinds]).any() or (types[counted] == Word._code).any():
        return True
    pairs, members = ids[counted & (types == EvaluationLink._code)], ids[types == MemberLink._code]
    pairs, members = pairs[store.arities(pairs) == 3], members[store.arities(members) == 2]
    pairs = pairs[store.types(store.member(pairs, 1)) == Word._code]
    return _has_member(store, pairs, 0, LinkTypeNode, {pair_label(None)}) or _has_member(
        store, members, 1, ConceptNode, {FORCED.name, FORBIDDEN.name}
    )


def _has_member(store: Store, links: Ints, position: int, kind: AtomType, names: set[str]) -> bool:
    nodes = distinct(store.member(links, position))
    return not names.isdisjoint(store.names(nodes[store.types(nodes) == kind._code]))


def read_corrections(space: AtomSpace, kind: Term, level: AtomType) -> Encoded:
    """Return the Words that are members of FORCED or FORBIDDEN, one on each line."""
    if (concept := space.get(kind)) is None:
        return Encoded.of([], level)
    store = space._store
    members = store.member(concept.incoming(MemberLink, position=1)._ids, 0)
    names = store.names(members[store.types(members) == Word._code])
    return Encoded.of(words_named(list(filter(None, names)), level), level)

"""Removing atoms, so that nothing is left which holds them or spells them."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from atomese.atoms.atom import atom_of
from atomese.atoms.settings import METADATA_KEY, settings_of
from atomese.atoms.spelling import sequence_symbols
from atomese.atoms.types import TYPE_OF_CODE, AtomType, SequenceLink, Token
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import LINK, TOKEN_INSTANCE, TOKEN_LINK
from atomese.storage.locking import reading
from atomese.storage.store import Store
from atomese.streams import breaks, referents
from atomese.support.arrays import LOW_31, Ints, alike, among, distinct, ints
from atomese.support.multimap import Multimap

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


def remove(space: AtomSpace, ids: Ints, recursive: bool) -> None:
    """Remove atoms of the space, and the nodes that spell them. Call this under `writing`."""
    store = space._store
    spelling = spellers(store, ids)
    doomed = np.concatenate([ids, spelling])
    if recursive:
        breaks.stand_in_for(store, ids, spelling)
    holders = store.holders(doomed, deep=recursive)
    if len(holders) and not recursive:
        raise _refusal(space, ids, doomed, store.members(holders)[0])
    going = np.concatenate([doomed, holders])
    referents.forget(store, going)
    store.remove(going)


def _refusal(space: AtomSpace, ids: Ints, doomed: Ints, members: Ints) -> AtomeseValueError:
    held = ids[among(ids, members)]
    if len(held):
        atom = atom_of(space, held.item(0))
        what = repr(atom)
    else:
        atom = atom_of(space, doomed[among(doomed, members)].item(0))
        what = f"{atom!r}, which spells a token that is to go"
    links = len(atom.incoming())
    verb = "holds" if links == 1 else "hold"
    return AtomeseValueError(
        f"cannot remove {what}: {counted(links, 'link')} {verb} it; "
        "pass recursive=True to remove them too"
    )


def may_be_spelled(store: Store, atom: int) -> bool:
    """Return False if a quick look shows that no sequence spells an atom."""
    level = TYPE_OF_CODE[store.type_of(atom)]._level
    if level is None:
        return False
    if level is Token:
        if Token._key in store.metadata.get(METADATA_KEY, ()):
            return True
        return store.ever_had(SequenceLink._family) and _ever_split_a_token(store)
    return store.ever_had((level._sequence._code,))


@reading
def _ever_split_a_token(store: Store) -> bool:
    """Tell whether any SequenceLink, removed or not, has a head of the very type Token."""

    def entries(links: Ints) -> tuple[Ints, Ints]:
        links = links[store.arities(links) > 0]
        one = links[store.types(store.member(links, 0)) == Token._code][:1]
        return one, one

    indexes = (store.index(("split tokens", code), code, entries) for code in SequenceLink._family)
    return any(index.values() for index in indexes)


def spellers(store: Store, ids: Ints) -> Ints:
    """Return the sequences and the instances whose names spell any of the tokens among `ids`."""
    tokens = ids[store.types(ids) & LINK == 0]
    found = [tokens[:0]]
    for same_type in alike(store.types(tokens)):
        own = distinct(tokens[same_type])
        kind = TYPE_OF_CODE[store.type_of(own.item(0))]
        if kind._level is not None:
            found.append(_instances(store, own))
            if may_be_spelled(store, own.item(0)):
                found.append(_sequences(store, kind, kind._level, own))
    return np.concatenate(found)


def _instances(store: Store, tokens: Ints) -> Ints:
    rows, labels = store.incoming(tokens, (TOKEN_LINK,), 1)
    instances = store.member(labels, 0)
    is_stored = ~compact.are_computed(instances) & (store.types(instances) == TOKEN_INSTANCE)
    stored = instances[is_stored]
    # An instance that was made by hand may have any name, and then it stays.
    names = zip(store.names(stored), store.repeated_names(tokens[rows[is_stored]]), strict=True)
    is_named = np.array([name.startswith(f"{token}@") for name, token in names], np.bool_)
    return np.concatenate([stored[is_named], compact.instances_named_for(store, tokens)])


def _sequences(store: Store, kind: AtomType, level: AtomType, tokens: Ints) -> Ints:
    """Return the sequences that have within them one of some tokens, all of one type."""
    is_run = kind is level.sequence
    runs = {sequence_symbols(name, level) if is_run else (name,) for name in store.names(tokens)}
    runs.discard("")
    index = _sequences_by_symbol(store, level)
    rarest = [min(map(_key, run), key=lambda key: sum(map(len, index.of_key(key)))) for run in runs]
    candidates = distinct(index.get(distinct(ints(rarest)))[1])
    candidates = candidates[store.is_alive(candidates)]
    if level is Token:
        candidates = _true_sequences(store, candidates)
    lengths = set(map(len, runs))

    def has_a_run(name: str) -> bool:
        symbols = sequence_symbols(name, level)
        spans = ((at, at + size) for size in lengths for at in range(len(symbols) - size + 1))
        return any(symbols[start:stop] in runs for start, stop in spans)

    return candidates[np.array(list(map(has_a_run, store.names(candidates))), np.bool_)]


def _true_sequences(store: Store, tokens: Ints) -> Ints:
    """Keep the Tokens that are n-grams: those that a SequenceLink splits, or that were observed.

    Any other is just a node with a long name, as `Token("cat")` may be beside `Token("a")`.
    """
    is_sequence = np.zeros(len(tokens), np.bool_)
    is_sequence[store.incoming(tokens, SequenceLink._family, 0)[0]] = True
    how = settings_of(store, Token)
    if how is not None:
        lengths = ints(list(map(len, store.names(tokens))))
        is_sequence |= (lengths <= how.order) & (store.counts(tokens) > 0)
    return tokens[is_sequence]


def _key(symbol: str) -> int:
    return hash(symbol) & LOW_31


def _sequences_by_symbol(store: Store, level: AtomType) -> Multimap:
    """Map each symbol's `_key` to the sequences that have it, and to a few that do not."""

    def entries(nodes: Ints) -> tuple[Ints, Ints]:
        symbols = [sequence_symbols(name, level) for name in store.names(nodes)]
        hashes = np.fromiter(map(hash, chain.from_iterable(symbols)), np.int64)
        return hashes & LOW_31, np.repeat(nodes, ints(list(map(len, symbols))))

    return store.index(("sequences by symbol", level._code), level.sequence._code, entries)

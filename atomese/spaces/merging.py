"""Adding the whole of one space to another. The caller holds both locks, and is `writing`."""

from typing import TYPE_CHECKING

import numpy as np

from atomese.atoms import settings
from atomese.atoms.atom import atom_of
from atomese.atoms.types import AtomType
from atomese.atoms.values import same_value
from atomese.display.printing import clip, quote
from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import LINK_TYPE_NODE, MISSING
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.streams import chains, editing
from atomese.streams.stream import Stream
from atomese.support.arrays import Flags, Ints, distinct, ints

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace

_BLOCK = 1 << 20


def merge(space: "AtomSpace", other: "AtomSpace") -> None:
    target, source = space._store, other._store
    records = _merged_settings(target, source)
    _check_metadata(target, source)
    _check_values(space, other)
    streams = chains.all_streams(source)
    shared = _shared_streams(space, other, streams)
    whole = chains.surely_compact(source, streams)

    ids = _atoms_to_copy(source, streams[whole])
    counts, valued = source.counts(ids), source.valued_ids()
    _copy_streams(target, source, streams[whole & ~shared])
    copies = translate(source, ids, target, add=True)
    for first in range(0, len(ids), _BLOCK):
        atoms, amounts = copies[first : first + _BLOCK], counts[first : first + _BLOCK]
        target.increment(atoms[amounts != 0], amounts[amounts != 0])
    for atom, copy in zip(valued.tolist(), copies[ids.searchsorted(valued)].tolist(), strict=True):
        target.set_values(copy, {**target.values_of(copy), **source.values_of(atom)})
    for key, entry in source.metadata.items():
        if key != settings.METADATA_KEY:
            target.set_metadata(key, entry)
    for level, record in records.items():
        settings.record(target, level, record)


def _merged_settings(target: Store, source: Store) -> dict[AtomType, settings.Settings]:
    for store in (target, source):
        for level, record in settings.all_settings(store).items():
            settings.refuse_pruned(level, record)
    theirs = settings.all_settings(source)
    return {level: settings.combined(target, level, record) for level, record in theirs.items()}


def _check_metadata(target: Store, source: Store) -> None:
    for key, entry in source.metadata.items():
        if key != settings.METADATA_KEY and target.metadata.get(key, entry) != entry:
            raise AtomeseValueError(f"cannot merge: the spaces differ in their {key!r} settings")


def _check_values(space: "AtomSpace", other: "AtomSpace") -> None:
    valued = other._store.valued_ids()
    if not len(valued) or not len(space._store.valued_ids()):
        return
    twins = translate(other._store, valued, space._store, add=False)
    for twin, atom in zip(twins.tolist(), valued.tolist(), strict=True):
        entries = other._store.values_of(atom)
        for key, value in space._store.values_of(twin).items():
            if not same_value(value, entries.get(key, value)):
                raise AtomeseValueError(
                    f"cannot merge: under {key!r}, {atom_of(space, twin)!r} has "
                    f"{clip(repr(value), 60)} here and {clip(repr(entries[key]), 60)} there"
                )


def _shared_streams(space: "AtomSpace", other: "AtomSpace", streams: Ints) -> Flags:
    """Tell which of the other space's streams are here already, or refuse one that differs."""
    twins = space._store.find_nodes(LINK_TYPE_NODE, other._store.names(streams))
    shared: Flags = np.isin(twins, chains.all_streams(space._store)) & (twins != MISSING)
    for twin, node in zip(twins[shared].tolist(), streams[shared].tolist(), strict=True):
        ours, theirs = Stream(space, twin), Stream(other, node)
        same = ours.level is theirs.level and ours._names() == theirs._names()
        if same:  # The first instance of a compact stream tells the names of all.
            both = chains.is_compact(space._store, twin) and chains.is_compact(other._store, node)
            told = slice(1 if both else None)
            same = ours[told].instances().names == theirs[told].instances().names
        if not same:
            raise AtomeseValueError(
                f"cannot merge: the stream {quote(ours.name)} has other content in each space"
            )
    return shared


def _atoms_to_copy(source: Store, whole: Ints) -> Ints:
    """Return all atoms but those of compact streams that carry nothing, which come in bulk."""
    ids = source.ids()
    computed, valued = ids[compact.are_computed(ids)], source.valued_ids()
    needed = ~np.isin(compact.places(source, computed)[0], whole) | (source.counts(computed) != 0)
    extra = distinct(np.concatenate([computed[needed], valued[compact.are_computed(valued)]]))
    return np.concatenate([ids[: len(ids) - len(computed)], extra])


def _copy_streams(target: Store, source: Store, streams: Ints) -> None:
    tokens, bounds = compact.tokens_of(source, streams)
    copies = translate(source, ints(tokens), target, add=True)
    instances = compact.instances_at(source, streams, np.arange(len(streams)), 0)
    firsts = compact.places(source, instances)[1]
    editing.start_streams(target, source.names(streams), copies, bounds, firsts)

"""Adding the whole of one space to another. The caller holds both locks, and is `writing`."""

from typing import TYPE_CHECKING, Any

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
from atomese.storage.translation import find_twins, translate
from atomese.streams import chains, editing
from atomese.streams.stream import Stream
from atomese.support.arrays import Flags, Ints, among_sorted, ints

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace

_BLOCK = 1 << 20


def merge(space: "AtomSpace", other: "AtomSpace") -> None:
    target = space._store
    source = other._store
    records = _merged_settings(target, source)
    _check_metadata(target, source)
    valued = source.valued_ids()
    values = source.values_by_key()
    _check_values(space, source, valued, values)
    streams = chains.all_streams(source)
    shared = _shared_streams(space, other, streams)
    whole = chains.surely_compact(source, streams)

    ids = _atoms_to_copy(source, streams[whole])
    counts = source.counts(ids)
    _copy_streams(target, source, streams[whole & ~shared])
    copies = translate(source, ids, target, add=True)
    for first in range(0, len(ids), _BLOCK):
        atoms = copies[first : first + _BLOCK]
        amounts = counts[first : first + _BLOCK]
        target.increment(atoms[amounts != 0], amounts[amounts != 0])
    if values:
        twins = np.empty(len(valued), np.int64)
        is_listed = among_sorted(valued, ids)  # The others came with their streams.
        twins[is_listed] = copies[ids.searchsorted(valued[is_listed])]
        twins[~is_listed] = find_twins(source, valued[~is_listed], target)
        for key, atoms, column in values:
            target.set_column(key, twins[valued.searchsorted(atoms)], column)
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


def _check_values(
    space: "AtomSpace", source: Store, valued: Ints, values: list[tuple[Any, Ints, Any]]
) -> None:
    """Refuse a value that differs, given the source's `valued_ids` and `values_by_key`."""
    target = space._store
    if not len(valued) or not len(target.valued_ids()):
        return
    twins = find_twins(source, valued, target)
    keys_here = set(target.value_keys(twins[twins != MISSING]))
    for key, atoms, _ in values:
        if key not in keys_here:
            continue
        own = twins[valued.searchsorted(atoms)]
        here = target.value_list(key, own)
        there = source.value_list(key, atoms)
        for twin, ours, theirs in zip(own.tolist(), here, there, strict=True):
            if ours is not None and not same_value(ours, theirs):
                raise AtomeseValueError(
                    f"cannot merge: under {key!r}, {atom_of(space, twin)!r} has "
                    f"{clip(repr(ours), 60)} here and {clip(repr(theirs), 60)} there"
                )


def _shared_streams(space: "AtomSpace", other: "AtomSpace", streams: Ints) -> Flags:
    """Tell which of the other space's streams are here already, or refuse one that differs."""
    twins = space._store.find_nodes(LINK_TYPE_NODE, other._store.names(streams))
    shared: Flags = np.isin(twins, chains.all_streams(space._store)) & (twins != MISSING)
    for twin, node in zip(twins[shared].tolist(), streams[shared].tolist(), strict=True):
        ours = Stream(space, twin)
        theirs = Stream(other, node)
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
    """Return all atoms but those of compact streams that have no count, which come in bulk."""
    ids = source.ids()
    computed = ids[compact.are_computed(ids)]
    needed = ~np.isin(compact.places(source, computed)[0], whole) | (source.counts(computed) != 0)
    return np.concatenate([ids[: len(ids) - len(computed)], computed[needed]])


def _copy_streams(target: Store, source: Store, streams: Ints) -> None:
    tokens, bounds = compact.tokens_of(source, streams)
    copies = translate(source, ints(tokens), target, add=True)
    instances = compact.instances_at(source, streams, np.arange(len(streams)), 0)
    firsts = compact.places(source, instances)[1]
    editing.start_streams(target, source.names(streams), copies, bounds, firsts)

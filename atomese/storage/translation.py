"""From the atoms of one store to those of another that have the same structure."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from atomese.storage import compact
from atomese.storage.codes import FIRST_COMPUTED, LINK, LINK_TYPE_NODE, MISSING
from atomese.storage.positions import STEP, split_ids
from atomese.storage.store import Store
from atomese.support.arrays import LOW_32, Flags, Ints, alike, distinct, group, ints, run_starts
from atomese.support.kernels import kernel

_BLOCK = 1 << 18


def translate(source: Store, ids: Ints, target: Store, *, add: bool) -> Ints:
    """Return the atoms of `target` with the structure that `ids` have in `source`.

    Those that it lacks are added, or else are MISSING. The caller holds both locks.
    """
    stored = source._table.size
    at = source.dense(ids)
    wanted = _flag_with_members(source, ids)
    heights, twins = np.zeros((2, source.dense_size), np.uint32)  # A twin is an id plus one.

    def dense(atoms: Ints) -> Ints:  # The source's own map moves if it is also the target.
        return np.where(atoms < FIRST_COMPUTED, atoms, atoms - FIRST_COMPUTED + stored)

    for parts in _members_first(source, wanted):
        members, bounds = source.members(parts)
        members = dense(members)
        arities = np.diff(bounds)
        types = source.types(parts)
        places = dense(parts)
        computed = parts >= FIRST_COMPUTED
        heights[places[computed]] = arities[computed] > 0
        _measure_heights(places, members, bounds, heights)
        for batch in alike(heights[places], types, arities):
            code = types.item(batch[0])
            if code & LINK:
                rows = ints(twins[members[bounds[batch, None] + np.arange(arities[batch[0]])]]) - 1
                found = (target.add_links if add else target.find_links)(code, rows)
            else:
                names = source.names(parts[batch])
                found = (target.add_nodes if add else target.find_nodes)(code, names)
            twins[places[batch]] = found + 1
    return np.subtract(twins[at], 1, dtype=np.int64)


def find_twins(source: Store, ids: Ints, target: Store) -> Ints:
    """Like `translate` without adding. Names are slow, so a row's atoms pair by their place."""
    twins = np.full(len(ids), MISSING)
    in_row = ids >= FIRST_COMPUTED
    if in_row.any():
        twins[in_row] = _twins_in_rows(source, ids[in_row], target)
    by_name = twins == MISSING if compact.claims(target) else ~in_row
    if by_name.any():
        twins[by_name] = translate(source, ids[by_name], target, add=False)
    return twins


def _twins_in_rows(source: Store, ids: Ints, target: Store) -> Ints:
    """Return the computed atom of `target` that equals each computed atom, or MISSING."""
    roles = split_ids(ids)[1]
    streams, indexes = compact.places(source, ids)
    own_nodes = distinct(streams[run_starts(streams)])
    which = own_nodes.searchsorted(streams)
    # A row outlives the node of its stream, so a removed one is looked up too.
    nodes = target._node_ids(LINK_TYPE_NODE, source.names(own_nodes), add=False)
    instances = compact.instances_by_index(target, nodes, which, indexes)
    at = (instances != MISSING).nonzero()[0]
    found = instances[at] + roles[at]
    same = target.is_alive(found)
    same[same] = _have_same_tokens(source, ids[at[same]], target, found[same])
    steps = same & (roles[at] == STEP)  # A step also holds the instance before.
    before = source.member(ids[at[steps]], 1)
    same[steps] = _have_same_tokens(source, before, target, target.member(found[steps], 1))
    twins = np.full(len(ids), MISSING)
    twins[at[same]] = found[same]
    return twins


def _have_same_tokens(source: Store, ours: Ints, target: Store, theirs: Ints) -> Flags:
    """Compare the tokens at two lists of positions, looking at each distinct pair once."""
    pairs = compact.tokens_at(source, ours) << 32 | compact.tokens_at(target, theirs)
    groups = group(pairs)
    lefts = pairs[groups.firsts] >> 32
    rights = pairs[groups.firsts] & LOW_32
    names = zip(source.names(lefts), target.names(rights), strict=True)
    same = np.array([left == right for left, right in names], np.bool_)
    same &= source.types(lefts) == target.types(rights)
    return same[groups.ids]


def _members_first(store: Store, wanted: Flags) -> Iterator[Ints]:
    """Yield flagged atoms in blocks, to keep scratch arrays small. None precedes its members."""
    stored = wanted[: store._table.size]
    computed = wanted[len(stored) :].nonzero()[0] + FIRST_COMPUTED
    if len(computed):
        nodes = _flag_with_members(store, computed)[: len(stored)].nonzero()[0]
        yield np.concatenate([nodes, computed])
    for first in range(0, len(stored), _BLOCK):
        block = stored[first : first + _BLOCK].nonzero()[0]
        if len(block):
            yield block + first


def _flag_with_members(store: Store, ids: Ints) -> Flags:
    """Flag the atoms and their members at any depth, by dense id."""
    flags = np.zeros(store.dense_size, np.bool_)
    for atoms in chain([ids], store.members_below(ids)):
        flags[store.dense(atoms)] = True
    return flags


@kernel
def _measure_heights(atoms: Ints, members: Ints, bounds: Ints, heights: Any) -> None:
    """Put each link one above its highest member. A stored link comes after its stored members."""
    for i in range(len(atoms)):
        for j in range(bounds[i], bounds[i + 1]):
            heights[atoms[i]] = max(heights[atoms[i]], heights[members[j]] + 1)

"""From the atoms of one store to those of another that have the same structure."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from atomese.storage.codes import FIRST_COMPUTED, LINK
from atomese.storage.store import Store
from atomese.support.arrays import Flags, Ints, alike, distinct, ints
from atomese.support.kernels import kernel

_BLOCK = 1 << 18


def translate(source: Store, ids: Ints, target: Store, *, add: bool) -> Ints:
    """Return the atoms of `target` with the structure that `ids` have in `source`.

    Those that it lacks are added, or else are MISSING. The caller holds both locks.
    """
    stored, at, wanted = source._table.size, source.dense(ids), _with_members(source, ids)
    heights, twins = np.zeros((2, source.dense_size), np.uint32)  # A twin is an id plus one.

    def dense(atoms: Ints) -> Ints:  # The source's own map moves if it is also the target.
        return np.where(atoms < FIRST_COMPUTED, atoms, atoms - FIRST_COMPUTED + stored)

    for parts in _members_first(source, wanted):
        members, bounds = source.members(parts)
        members, arities, types = dense(members), np.diff(bounds), source.types(parts)
        places, computed = dense(parts), parts >= FIRST_COMPUTED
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


def _members_first(store: Store, wanted: Flags) -> Iterator[Ints]:
    """Yield flagged atoms in blocks, to keep scratch arrays small. None precedes its members."""
    stored = wanted[: store._table.size]
    if len(computed := wanted[len(stored) :].nonzero()[0] + FIRST_COMPUTED):
        nodes = _with_members(store, computed)[: len(stored)].nonzero()[0]
        yield np.concatenate([nodes, computed])
    for first in range(0, len(stored), _BLOCK):
        if len(block := stored[first : first + _BLOCK].nonzero()[0]):
            yield block + first


def _with_members(store: Store, ids: Ints) -> Flags:
    """Flag the atoms and their members at any depth, by dense id."""
    seen, pending = np.zeros(store.dense_size, np.bool_), [ids]
    seen[store.dense(ids)] = True
    while pending:
        frontier = pending.pop()
        for first in range(0, len(frontier), _BLOCK):
            members = store.members(frontier[first : first + _BLOCK])[0]
            if len(new := distinct(members[~seen[store.dense(members)]])):
                seen[store.dense(new)] = True
                pending.append(new)
    return seen


@kernel
def _measure_heights(atoms: Ints, members: Ints, bounds: Ints, heights: Any) -> None:
    """Put each link one above its highest member. A stored link comes after its stored members."""
    for i in range(len(atoms)):
        for j in range(bounds[i], bounds[i + 1]):
            heights[atoms[i]] = max(heights[atoms[i]], heights[members[j]] + 1)

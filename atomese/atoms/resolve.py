"""From terms, and from the atoms of any space, to the ids of one store."""

from collections.abc import Callable
from typing import Any

import numpy as np

from atomese.arrays import Ints, alike, distinct, ints
from atomese.atoms.shapes import check_shape
from atomese.atoms.terms import Term, fold
from atomese.checks import wrong_type
from atomese.compiled import kernel
from atomese.errors import AtomeseKeyError
from atomese.storage.codes import FIRST_COMPUTED, LINK, MISSING
from atomese.storage.store import Store


def _id_of(
    store: Store, term: Any, node: Callable[[int, str], int], link: Callable[[Term, list[int]], int]
) -> int:
    """Resolve a term from its leaves up. An atom that is in this store needs no look-up."""

    def leaf(part: Any) -> int | None:
        if part._space is not None and part._space.store is store and store.holds(part._id):
            return part._id  # type: ignore[no-any-return]
        kind = part.type
        return None if kind.is_link else node(kind.code, part.name)

    if not isinstance(term, Term):
        raise wrong_type("the atom", 'a term such as Token("a"), or an atom', term)
    return fold(term, leaf, link)


def find(store: Store, term: Term) -> int:
    """Return the id of the atom with this structure, or MISSING."""
    return _id_of(store, term, store.find_node, lambda t, ids: store.find_link(t.type.code, ids))


def require(store: Store, term: Term) -> int:
    if (atom := find(store, term)) == MISSING:
        raise AtomeseKeyError(f"{term!r} is not in the space: it was removed, or never added")
    return atom


def add(store: Store, term: Term) -> int:
    def link(part: Term, members: list[int]) -> int:
        check_shape(store, kind := part.type, members)
        return store.add_link(kind.code, members)

    return _id_of(store, term, store.add_node, link)


def translate(source: Store, ids: Ints, target: Store, *, add: bool) -> Ints:
    """Return the atoms of `target` with the structure that `ids` have in `source`.

    Those that it lacks are added, or else are MISSING. The caller holds both locks.
    """
    parts = _with_members(source, ids)
    at, size, wanted = source.dense(parts), source.dense_size, source.dense(ids)
    members, bounds = source.members(parts)
    members, arities, types = source.dense(members), np.diff(bounds), source.types(parts)
    heights, found = np.zeros(size, np.int64), np.zeros(size, np.int64)
    heights[at[parts >= FIRST_COMPUTED]] = arities[parts >= FIRST_COMPUTED] > 0
    _measure_heights(at, members, bounds, heights)
    for batch in alike(heights[at], types, arities):
        code = types.item(batch[0])
        if code & LINK:
            rows = found[members[bounds[batch, None] + np.arange(arities[batch[0]])]]
            found[at[batch]] = (target.add_links if add else target.find_links)(code, rows)
        else:
            names = source.names(parts[batch])
            found[at[batch]] = (target.add_nodes if add else target.find_nodes)(code, names)
    return found[wanted]


def _with_members(store: Store, ids: Ints) -> Ints:
    seen, frontier, parts = np.zeros(store.dense_size, np.bool_), distinct(ids), [ids[:0]]
    while len(frontier):
        seen[store.dense(frontier)] = True
        parts.append(frontier)
        members = store.members(frontier)[0]
        frontier = distinct(members[~seen[store.dense(members)]])
    return ints(np.sort(np.concatenate(parts)))


@kernel
def _measure_heights(atoms: Ints, members: Ints, bounds: Ints, heights: Ints) -> None:
    """Put each link one above its highest member. A stored link comes after its stored members."""
    for i in range(len(atoms)):
        for j in range(bounds[i], bounds[i + 1]):
            heights[atoms[i]] = max(heights[atoms[i]], heights[members[j]] + 1)

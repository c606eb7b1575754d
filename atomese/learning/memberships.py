"""What classes, scenes and entities share as atoms. Call these under `reading` or `writing`."""

from collections.abc import Collection, Sequence

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.atom import atom_of
from atomese.atoms.types import MemberLink
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, among, distinct


def memberships(store: Store, groups: Ints, codes: Collection[int]) -> tuple[Ints, Ints]:
    """Return the MemberLinks that put an atom of these types in each group, beside its index."""
    rows, links = store.incoming(groups, (MemberLink._code,), 1)
    ours = (store.arities(links) == 2) & np.isin(store.types(store.member(links, 0)), list(codes))
    return rows[ours], links[ours]


def remove_replaced(space: AtomSpace, what: str, old: Sequence[Ints], new: Sequence[Ints]) -> Ints:
    """Remove and return the old links that are not among the new, unless a user's holds one."""
    stale = distinct(np.concatenate(old))
    stale = stale[~among(stale, np.concatenate(new))]
    held = space._store.holders(stale, deep=False) if len(stale) else stale
    if len(held):
        raise AtomeseValueError(
            f"the earlier {what} cannot be replaced: {atom_of(space, held.item(0))!r} holds one of "
            "their links; remove it, or work in a copy of the space"
        )
    space._store.remove(stale)
    return stale

"""How a frame differs from its parent."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.atoms.atom_array import AtomArray
from atomese.atoms.values import same_value
from atomese.display.printing import counted
from atomese.storage import compact, frames
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.support.arrays import Ints, among, ints

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


class Changes(NamedTuple):
    """How a frame differs from its parent, as `Frame.changes` reports it.

    Attributes
    ----------
    added : AtomArray
        The atoms that only the frame has.
    removed : AtomArray
        The atoms that only the parent has. These belong to the parent.
    recounted : AtomArray
        The atoms in both whose counts differ.
    revalued : AtomArray
        The atoms in both whose values differ.
    """

    added: AtomArray
    removed: AtomArray
    recounted: AtomArray
    revalued: AtomArray

    def __repr__(self) -> str:
        parts = (f"{counted(len(atoms), 'atom')} {what}" for what, atoms in self._asdict().items())
        return f"<Changes: {', '.join(parts)}>"


def changes_of(frame: AtomSpace, parent: AtomSpace) -> Changes:
    """Compare a frame with its parent. Call this under `reading`."""
    ours, theirs = frame._store, parent._store
    added, removed, common = frames.compare(ours, theirs)
    # A stream that was removed and added again has the same atoms under other ids.
    twins = _twins(theirs, removed, ours)
    moved = twins != MISSING
    now, before = np.append(common, twins[moved]), np.append(common, removed[moved])
    valued = among(now, ours.valued_ids()) | among(before, theirs.valued_ids())
    revalued = [
        new
        for new, old in zip(now[valued].tolist(), before[valued].tolist(), strict=True)
        if not _same_values(ours.values_of(new), theirs.values_of(old))
    ]
    return Changes(
        AtomArray(frame, added[~among(added, twins)]),
        AtomArray(parent, removed[~moved]),
        AtomArray(frame, now[ours.counts(now) != theirs.counts(before)]),
        AtomArray(frame, ints(revalued)),
    )


def _twins(parent: Store, removed: Ints, frame: Store) -> Ints:
    """Find the frame's equal of each atom. Names are slow, so a row's atoms pair by their place."""
    twins, computed = np.full(len(removed), MISSING), compact.are_computed(removed)
    twins[computed] = compact.twins(parent, removed[computed], frame)
    by_name = twins == MISSING if compact.claims(frame) else ~computed
    twins[by_name] = translate(parent, removed[by_name], frame, add=False)
    return twins


def _same_values(ours: Mapping[Any, Any], theirs: Mapping[Any, Any]) -> bool:
    return ours is theirs or (
        ours.keys() == theirs.keys() and all(same_value(ours[k], theirs[k]) for k in ours)
    )

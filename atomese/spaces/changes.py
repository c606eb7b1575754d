"""How a frame differs from its parent."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.atoms.atom import AtomArray
from atomese.atoms.values import same_value
from atomese.display.printing import counted
from atomese.storage import frames
from atomese.support.arrays import ints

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
    valued = np.intersect1d(common, np.append(ours.valued_ids(), theirs.valued_ids())).tolist()
    revalued = [at for at in valued if not _same_values(ours.values_of(at), theirs.values_of(at))]
    return Changes(
        AtomArray(frame, added),
        AtomArray(parent, removed),
        AtomArray(frame, common[ours.counts(common) != theirs.counts(common)]),
        AtomArray(frame, ints(revalued)),
    )


def _same_values(ours: Mapping[Any, Any], theirs: Mapping[Any, Any]) -> bool:
    return ours is theirs or (
        ours.keys() == theirs.keys() and all(same_value(ours[k], theirs[k]) for k in ours)
    )

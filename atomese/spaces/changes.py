"""How a frame differs from its parent."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.atoms.atom_array import AtomArray
from atomese.atoms.values import same_value
from atomese.display.printing import counted
from atomese.storage import frames
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.storage.translation import find_twins
from atomese.support.arrays import Flags, Ints, among, among_sorted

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
    ours = frame._store
    theirs = parent._store
    added, removed, common = frames.compare(ours, theirs)
    # A stream that was removed and added again has the same atoms under other ids.
    twins = find_twins(theirs, removed, ours)
    moved = twins != MISSING
    now = np.append(common, twins[moved])
    before = np.append(common, removed[moved])
    doubtful = (now != before) | among_sorted(now, frames.may_differ_in_values(ours, theirs))
    revalued = now[doubtful][_differ(ours, now[doubtful], theirs, before[doubtful])]
    return Changes(
        AtomArray(frame, added[~among(added, twins)]),
        AtomArray(parent, removed[~moved]),
        AtomArray(frame, now[ours.counts(now) != theirs.counts(before)]),
        AtomArray(frame, revalued),
    )


def _differ(ours: Store, now: Ints, theirs: Store, before: Ints) -> Flags:
    """Tell for each pair of atoms whether their values differ."""
    pairs = map(_same_values, ours.values_of_each(now), theirs.values_of_each(before))
    return ~np.fromiter(pairs, np.bool_, len(now))


def _same_values(ours: dict[Any, Any], theirs: dict[Any, Any]) -> bool:
    return ours.keys() == theirs.keys() and all(same_value(ours[key], theirs[key]) for key in ours)

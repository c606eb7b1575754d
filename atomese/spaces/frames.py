"""Frames: copy-on-write children of a space, for trying something out."""

from typing import NamedTuple, Self
from weakref import WeakSet

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.atom import AtomArray
from atomese.atoms.values import same_value
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.fast_path import FastPath
from atomese.storage.store import Store
from atomese.support.arrays import ints
from atomese.support.checks import instance


class Changes(NamedTuple):
    """How a frame differs from its parent. `removed` holds the parent's atoms."""

    added: AtomArray
    removed: AtomArray
    recounted: AtomArray
    revalued: AtomArray

    def __repr__(self) -> str:
        parts = (f"{counted(len(atoms), 'atom')} {what}" for what, atoms in self._asdict().items())
        return f"<Changes: {', '.join(parts)}>"


class Frame(AtomSpace):
    """A space that starts as its parent is, and keeps its own writes apart until `keep`.

    Leaving a `with` block discards a frame that was not kept. A write to the parent ends its open
    frames. The first write to a frame copies nine bytes for each of the parent's atoms.

    >>> space = AtomSpace()
    >>> with space.frame() as trial:
    ...     _ = trial.add(Token("a"))
    ...     trial.changes().added
    <1 atom: (Token "a")>
    >>> len(space)
    0
    """

    __slots__ = ("_kept", "parent")

    def __init__(self, parent: AtomSpace) -> None:
        self.parent = instance("parent", parent, AtomSpace)
        self._store = reading(Store)(parent._store)
        self._gate = FastPath()
        self._kept: WeakSet[Frame] = WeakSet()  # Kept children, which go where this frame goes.

    def _check_open(self) -> None:
        if self._store is self.parent._store:
            raise AtomeseValueError("this frame was kept, and is now its parent by another name")

    @reading
    def changes(self) -> Changes:
        """List the atoms added or removed, and the others whose counts or values differ."""
        self._check_open()
        ours, theirs = self._store, self.parent._store
        theirs.settle()
        now, before = ours.ids(), theirs.ids()
        older = now < FIRST_COMPUTED + 3 * theirs.positions.size
        older[older] = theirs.is_alive(now[older])
        common = now[older]
        revalued = ints(sorted(
            atom for atom in ours.values.keys() | theirs.values.keys()
            if not _same_values(ours.values.get(atom, {}), theirs.values.get(atom, {}))
        ))  # fmt: skip
        return Changes(
            AtomArray(self, now[~older]),
            AtomArray(self.parent, before[~ours.is_alive(before)]),
            AtomArray(self, common[ours.counts(common) != theirs.counts(common)]),
            AtomArray(self, revalued[np.isin(revalued, common)]),
        )

    @reading
    def keep(self) -> None:
        """Make the frame's content its parent's. Its atoms are then the parent's too."""
        self._check_open()
        writing(Store.adopt)(self.parent._store, self._store)
        aliases = [self]
        for alias in aliases:
            alias._store = self.parent._store
            aliases.extend(alias._kept)
        if isinstance(self.parent, Frame):
            self.parent._kept.add(self)

    def discard(self) -> None:
        """End the frame, and leave its parent as it is."""
        with self._store.lock:
            self._check_open()
            self._store.table.gate[0] = 0
            self._store.close("it was discarded")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._store is not self.parent._store:
            self.discard()


def _same_values(ours: dict[object, object], theirs: dict[object, object]) -> bool:
    return ours is theirs or (
        ours.keys() == theirs.keys() and all(same_value(ours[k], theirs[k]) for k in ours)  # type: ignore[arg-type]
    )

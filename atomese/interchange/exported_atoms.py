"""What an exporter writes: a whole space, or some of its atoms with all that they hold."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

from atomese.atoms import resolve
from atomese.atoms.access import InSpace
from atomese.atoms.atom import Atom
from atomese.atoms.atom_array import AtomArray
from atomese.errors import AtomeseValueError
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, ints
from atomese.support.checks import items, wrong_type

Exportable: TypeAlias = SpaceLike | Atom | Iterable[Atom]

EXPORT_DOCS = {
    "exported": """
        space : AtomSpace, Tokenizer or iterable of Atom
            The space to export, or a tokenizer whose space it is. Given some atoms of one space,
            only those are exported, with all that they hold and without the space's settings.
        """
}

_WANTED = "an AtomSpace, or some atoms of one"


class ExportedAtoms(InSpace):
    """Make one outside the lock, since it consumes the user's iterator."""

    def __init__(self, source: Any) -> None:
        self._chosen: AtomArray | list[Atom] | None = None
        if isinstance(source, AtomArray):
            self.space = source.space
            self._chosen = source
        elif isinstance(source, Stream):  # Its instances alone would not spell it.
            raise wrong_type("space", _WANTED, source)
        elif isinstance(source, AtomSpace) or not isinstance(source, Iterable | Atom):
            self.space = space_of(source)
        else:
            atoms = [source] if isinstance(source, Atom) else list(items("space", source, _WANTED))
            for atom in atoms:
                if not isinstance(atom, Atom):
                    raise wrong_type("each thing to export", "an atom of a space", atom)
                if atom._space is not atoms[0]._space:
                    raise AtomeseValueError("the atoms are of several spaces; merge those first")
            self.space = atoms[0]._space if atoms else AtomSpace()
            self._chosen = atoms

    @property
    def metadata(self) -> dict[str, Any]:
        """The settings describe all of a space's counts, and would be false of a part."""
        return self._store.metadata if self._chosen is None else {}

    def ids(self) -> Ints:
        """Return the atoms in ascending order. Call this under `reading`."""
        store = self._store
        if self._chosen is None:
            return store.ids()
        if isinstance(self._chosen, AtomArray):
            return store.with_members(self._chosen._current_ids())
        return store.with_members(ints([resolve.require(store, atom) for atom in self._chosen]))

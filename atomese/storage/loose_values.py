"""Values as Python objects, atom by atom."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from atomese.storage.journal import Undo
from atomese.support.arrays import Ints, ints

_NO_VALUES: Mapping[Any, Any] = {}
_Overwritten: TypeAlias = list[tuple[dict[Any, Any], Any, Any]]  # A dict, a key, its entry or None.


class LooseValues:
    """Maps an atom to its dict of values. No value is None or a dict.

    An atom whose only value has the `bare_key`, the first key that was set, maps straight to that
    value. That spares the commonest case a dict for each atom.
    """

    def __init__(self, bare_key: str = "") -> None:
        self.entries: dict[int, Any] = {}
        self.bare_key = bare_key
        self.inherited: dict[int, Any] = {}  # The parent's entries, whose dicts must not change.

    def fork(self) -> LooseValues:
        """Return a copy for a frame. This one must not change while that is in use."""
        twin = LooseValues(self.bare_key)
        twin.entries = self.entries.copy()
        twin.inherited = self.entries
        return twin

    def of(self, atom: int) -> Mapping[Any, Any]:
        held = self.entries.get(atom, _NO_VALUES)
        return held if type(held) is dict else {self.bare_key: held}

    def key_counts(self) -> Counter[Any]:
        """Count the atoms that have a value under each key."""
        dicts = self._dicts()
        counts = Counter(chain.from_iterable(dicts))
        if len(dicts) < len(self.entries):
            counts[self.bare_key] += len(self.entries) - len(dicts)
        return counts

    def _dicts(self) -> list[dict[Any, Any]]:
        if dict not in set(map(type, self.entries.values())):  # The usual case needs no loop.
            return []
        return [held for held in self.entries.values() if type(held) is dict]

    def by_key(self, keys: Collection[Any]) -> dict[Any, tuple[Ints, list[Any]]]:
        """Return the atoms that have each of some of the `key_counts`, and their values."""
        if keys and not self._dicts():
            atoms = np.fromiter(self.entries, np.int64, len(self.entries))
            return {self.bare_key: (atoms, list(self.entries.values()))}
        found: dict[Any, dict[int, Any]] = {key: {} for key in keys}
        for atom in self.entries if keys else ():
            for key, value in self.of(atom).items():
                if key in found:
                    found[key][atom] = value
        return {key: (ints(list(own)), list(own.values())) for key, own in found.items()}

    def without(self, gone: Mapping[Any, Container[int]]) -> LooseValues:
        """Return a copy that lacks, under each of some keys, the values of some atoms."""
        rest = LooseValues(self.bare_key)
        for atom in self.entries:
            values = self.of(atom)
            kept = {key: values[key] for key in values if atom not in gone.get(key, ())}
            if len(kept) == 1 and self.bare_key and self.bare_key in kept:
                rest.entries[atom] = kept[self.bare_key]
            elif kept:
                rest.entries[atom] = kept
        return rest

    def update(
        self, undo: Undo, atoms: Iterable[int], keys: Iterable[Any], values: Iterable[Any]
    ) -> None:
        """Give each atom a value under a key, and keep its others. Of two, the later stands."""
        overwritten = _overwritten(undo)
        entries = self.entries
        for atom, key, value in zip(atoms, keys, values, strict=True):
            if not self.bare_key and type(key) is str:
                self.bare_key = key
            held = entries.get(atom)
            if key and key == self.bare_key and type(held) is not dict:
                overwritten.append((entries, atom, held))
                entries[atom] = value
            else:
                self._own(atom, key, overwritten)[key] = value

    def delete(self, undo: Undo, atoms: Iterable[int], key: Any) -> None:
        """Delete the value under one key, wherever there is one."""
        overwritten = _overwritten(undo)
        for atom in atoms:
            values = self.of(atom)
            if key not in values:
                continue
            if len(values) > 1:
                del self._own(atom, key, overwritten)[key]
            else:
                overwritten.append((self.entries, atom, self.entries[atom]))
                del self.entries[atom]

    def clear(self, undo: Undo, atoms: Iterable[int]) -> None:
        """Delete all the values of some atoms."""
        overwritten = _overwritten(undo)
        for atom in atoms:
            if atom in self.entries:
                overwritten.append((self.entries, atom, self.entries[atom]))
                del self.entries[atom]

    def _own(self, atom: int, key: Any, overwritten: _Overwritten) -> dict[Any, Any]:
        """Return an atom's dict, which no parent shares, ready for a change under one key."""
        held = self.entries.get(atom)
        if type(held) is dict and held is not self.inherited.get(atom):
            overwritten.append((held, key, held.get(key)))
            return held
        overwritten.append((self.entries, atom, held))
        own = dict(self.of(atom))
        self.entries[atom] = own
        return own


def _overwritten(undo: Undo) -> _Overwritten:
    """Start a list of the dict entries that the journal must put back."""
    overwritten: _Overwritten = []
    undo.append(partial(_put_back, overwritten))
    return overwritten


def _put_back(overwritten: _Overwritten) -> None:
    for mapping, key, entry in reversed(overwritten):
        if entry is None:
            mapping.pop(key, None)
        else:
            mapping[key] = entry

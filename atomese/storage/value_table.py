"""The values of all the atoms of a space: in typed columns where they can be, and else loose.

A column never changes, so frames share it and an undo only has to put the old one back. Making a
new one takes time in proportion to its length, so a small change is not made there. A new value
is set loosely, where it hides any in a column, and an atom whose values go is marked as void.
When enough such changes have gathered, `tidy` moves them all into new columns.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.storage.codes import MISSING
from atomese.storage.journal import Undo
from atomese.storage.loose_values import LooseValues
from atomese.storage.typed_values import Typed, as_array, by_kind
from atomese.storage.value_columns import Column, all_with_values, all_without
from atomese.support.arrays import Codes, Flags, Ints, distinct, ints, joined
from atomese.support.vocabulary import Vocabulary

_FEWEST_IN_COLUMN = 256  # Every column slows the listing of each atom's values a little.
# A loose value takes about as long as copying this many of a column's.
_LOOSE_COST = 128
# A loose number takes twelve times the memory, so this share keeps a float under 16 bytes.
_LOOSE_SHARE = 1 / 32
_LEAST_ALLOWANCE = 1 << 14


Columns: TypeAlias = dict[Any, tuple[Column, ...]]  # A key's columns differ in kind and in ids.


class _Found(NamedTuple):
    """The values that some atoms have under one key, by their places among those atoms."""

    typed: list[tuple[Ints, Typed]]
    loose_at: list[int]
    loose: list[Any]


class ValueTable:
    """Each change first lists how it is undone."""

    __slots__ = ("allowance", "columns", "loose", "void")

    def __init__(self) -> None:
        self.loose = LooseValues()
        self.columns: Columns = {}  # Never changed, only replaced.
        self.void: dict[int, int] = {}  # The atoms whose values in columns do not count.
        self.allowance = _LEAST_ALLOWANCE  # How many more numbers may be set loosely until `tidy`.

    def __bool__(self) -> bool:
        return bool(self.columns or self.loose.entries)

    def fork(self) -> ValueTable:
        """Return a copy for a frame. This one must not change while that is in use."""
        twin = copy.copy(self)
        twin.loose = self.loose.fork()
        twin.void = self.void.copy()
        return twin

    def get(self, atom: int, key: Any) -> Any:
        """Return one value, or None."""
        value = self.loose.of(atom).get(key)
        return self._in_columns(atom, key) if value is None else value

    def _in_columns(self, atom: int, key: Any) -> Any:
        if atom not in self.void:
            for column in self.columns.get(key, ()):
                rank = column.ids.rank_of(atom)
                if rank >= 0:
                    return column.rows[rank]
        return None

    def of(self, atom: int) -> Mapping[Any, Any]:
        """Return all the values of one atom."""
        if not self.columns:
            return self.loose.of(atom)
        found = ((key, self._in_columns(atom, key)) for key in self.columns)
        return {key: value for key, value in found if value is not None} | dict(self.loose.of(atom))

    def ids(self, key: Any = None) -> Ints:
        """Return, in order, the atoms that have a value under one key, or else under any."""
        loose = self.loose
        if key is None:
            return self._joined(list(loose.entries), (c.ids.between() for c in self._all_columns()))
        atoms = [atom for atom in loose.entries if key in loose.of(atom)]
        return self._joined(atoms, (column.ids.between() for column in self.columns.get(key, ())))

    def ids_between(self, start: int, stop: int) -> Ints:
        """Like `ids`, within a range."""
        span = range(start, stop)
        entries = self.loose.entries
        if len(span) < len(entries):
            atoms = list(filter(entries.__contains__, span))
        else:
            atoms = list(filter(span.__contains__, entries))
        return self._joined(atoms, (each.ids.between(start, stop) for each in self._all_columns()))

    def _joined(self, loose: list[int], in_columns: Iterable[Ints]) -> Ints:
        ids = joined(in_columns)
        return distinct(np.concatenate([ids[~_are_in(ids, self.void)], ints(loose)]))

    def _all_columns(self) -> Iterator[Column]:
        for columns in self.columns.values():
            yield from columns

    def _loose_among(self, ids: Ints) -> list[int]:
        """Return those of some atoms that have a loose value."""
        atoms: list[int] = ids[_are_in(ids, self.loose.entries)].tolist()
        return atoms

    def keys_among(self, ids: Ints) -> list[Any]:
        """Return the keys under which any of some atoms has a value."""
        valid = ids[~_are_in(ids, self.void)]
        keys = {
            key: None
            for key, columns in self.columns.items()
            if any(column.ids.ranks(valid)[1].any() for column in columns)
        }
        for atom in self._loose_among(ids):
            keys.update(dict.fromkeys(self.loose.of(atom)))
        return list(keys)

    def _find(self, key: Any, ids: Ints) -> _Found:
        loose_at = []
        loose = []
        if self.loose.entries:
            at = _are_in(ids, self.loose.entries).nonzero()[0]
            for place, atom in zip(at.tolist(), ids[at].tolist(), strict=True):
                value = self.loose.of(atom).get(key)
                if value is not None:
                    loose_at.append(place)
                    loose.append(value)
        return _Found(self._typed(key, ids, loose_at), loose_at, loose)

    def _typed(self, key: Any, ids: Ints, hidden: list[int]) -> list[tuple[Ints, Typed]]:
        """Return what a key's columns hold for some atoms, except at the places `hidden`."""
        typed = []
        for column in self.columns.get(key, ()):
            ranks, found = column.ids.ranks(ids)
            if hidden:
                found[hidden] = False
            if self.void:
                found[found] = ~_are_in(ids[found], self.void)
            at = found.nonzero()[0]
            if len(at):
                typed.append((at, column.values.taken(ranks[at])))
        return typed

    def of_each(self, ids: Ints) -> list[dict[Any, Any]]:
        """Do `of` for many atoms, reading a whole column at a time."""
        found: list[dict[Any, Any]] = [{} for _ in range(len(ids))]
        for key in self.columns:
            for at, typed in self._typed(key, ids, []):
                for place, value in zip(at.tolist(), typed.tolist(), strict=True):
                    found[place][key] = value
        for place in _are_in(ids, self.loose.entries).nonzero()[0].tolist():
            found[place].update(self.loose.of(ids.item(place)))
        return found

    def loose_values(self, ids: Ints) -> list[Any]:
        """Return those values of some atoms that are in no column."""
        return [value for atom in self._loose_among(ids) for value in self.loose.of(atom).values()]

    def listed(self, key: Any, ids: Ints, default: Any = None) -> list[Any]:
        """Return each atom's value under a key, as a Python object."""
        return _listed(self._find(key, ids), len(ids), default)

    def column(self, key: Any, ids: Ints, default: Any = None) -> NDArray[Any] | list[Any]:
        """Like `listed`, but as an array where one can hold all of them exactly."""
        found = self._find(key, ids)
        parts = list(found.typed)
        loose_at = ints(found.loose_at)
        for at, typed in by_kind(found.loose):
            if typed is None:
                return _listed(found, len(ids), default)
            parts.append((loose_at[at], typed))
        array = as_array(parts, len(ids), default)
        return _listed(found, len(ids), default) if array is None else array

    def coded(self, key: Any, ids: Ints) -> tuple[list[str], Codes]:
        """Return distinct names, and which of them each atom has under a key, or MISSING."""
        found = self._find(key, ids)
        names = Vocabulary[str]()
        codes = np.full(len(ids), MISSING, np.int32)
        for at, typed in found.typed:
            if typed.names is not None:  # Only one of a key's columns holds strings.
                used = typed.without_unused_names()
                names = Vocabulary(used.names or ())
                codes[at] = used.data
        for place, value in zip(found.loose_at, found.loose, strict=True):
            if type(value) is str:
                codes[place] = names.add(value)
        return names.names, codes

    def may_differ(self, other: ValueTable) -> Ints:
        """Return the atoms whose values may differ in a table that this was forked from."""
        if other is self:
            return ints([])
        unshared = {*self._all_columns()} ^ {*other._all_columns()}
        changed = [*self.loose.entries, *other.loose.entries, *self.void.keys() ^ other.void.keys()]
        return distinct(np.concatenate([ints(changed), *(each.ids.between() for each in unshared)]))

    def update(self, undo: Undo, atoms: list[int], keys: Iterable[Any], values: list[Any]) -> None:
        """Give each atom a value under its own key. Of two values, the later stands."""
        self.loose.update(undo, atoms, keys, values)
        self.allowance -= sum(len(each) if type(each) is tuple else 1 for each in values)
        self._tidy_if_due(undo)

    def put_objects(self, undo: Undo, key: Any, ids: Ints, values: list[Any]) -> None:
        """Give each atom a value under one key. Of two values, the later stands."""
        if len(ids) < _FEWEST_IN_COLUMN:
            self.update(undo, ids.tolist(), [key] * len(ids), values)
            return
        order = _last_of_each(ids)
        if order is not None:
            ids = ids[order]
            values = [values[i] for i in order.tolist()]
        for at, typed in by_kind(values):
            if typed is None or len(at) < _FEWEST_IN_COLUMN:
                rest = [values[i] for i in at.tolist()]
                self.update(undo, ids[at].tolist(), [key] * len(at), rest)
            else:
                self.put(undo, key, ids[at], typed)

    def put(self, undo: Undo, key: Any, ids: Ints, values: Typed) -> None:
        """Like `put_objects`. The table takes the values over."""
        held = sum(map(len, self.columns.get(key, ())))
        is_matrix = values.data.ndim > 1  # Even a small one is kept whole, to keep its dtype.
        if len(ids) * _LOOSE_COST < held or (len(ids) < _FEWEST_IN_COLUMN and not is_matrix):
            self.update(undo, ids.tolist(), [key] * len(ids), values.tolist())
            return
        order = _last_of_each(ids)
        if order is not None:
            ids = ids[order]
            values = values.taken(order).without_unused_names()
        if _are_in(ids, self.void).any():
            self._replace(undo, self.loose, self._valid_columns(), {})
        self.loose.delete(undo, self._loose_among(ids), key)
        columns = all_with_values(self.columns.get(key, ()), ids, values)
        self._replace(undo, self.loose, {**self.columns, key: columns}, self.void)

    def delete(self, undo: Undo, key: Any, ids: Ints) -> None:
        """Delete the values that some atoms have under one key."""
        self.loose.delete(undo, self._loose_among(ids), key)
        columns = self.columns.get(key, ())
        if len(ids) * _LOOSE_COST >= sum(map(len, columns)):
            self._drop(undo, [key] if columns else [], ids)
            return
        for atom in ids.tolist():
            if self._in_columns(atom, key) is not None:
                others = {other: value for other, value in self.of(atom).items() if other != key}
                self._make_void(undo, [atom])
                self.loose.update(undo, [atom] * len(others), others, others.values())
        self._tidy_if_due(undo)

    def clear(self, undo: Undo, ids: Ints) -> None:
        """Delete all the values of some atoms."""
        self.loose.clear(undo, self._loose_among(ids))
        if len(ids) * _LOOSE_COST >= sum(map(len, self._all_columns())):
            self._drop(undo, list(self.columns), ids)
            return
        is_held = np.logical_or.reduce([each.ids.ranks(ids)[1] for each in self._all_columns()])
        self._make_void(undo, ids[is_held].tolist())
        self._tidy_if_due(undo)

    def _drop(self, undo: Undo, keys: list[Any], ids: Ints) -> None:
        if keys:
            ids = distinct(ids)
            changed = {key: all_without(self.columns[key], ids) for key in keys}
            self._replace(undo, self.loose, self.columns | changed, self.void)

    def _make_void(self, undo: Undo, atoms: list[int]) -> None:
        new = {atom: atom for atom in atoms if atom not in self.void}
        undo.append(partial(_discard, self.void, new))
        self.void.update(new)

    def _replace(
        self, undo: Undo, loose: LooseValues, columns: Columns, void: dict[int, int]
    ) -> None:
        undo.append(partial(self._become, self.loose, self.columns, self.void))
        self._become(loose, {key: own for key, own in columns.items() if own}, void)

    def _become(self, loose: LooseValues, columns: Columns, void: dict[int, int]) -> None:
        self.loose = loose
        self.columns = columns
        self.void = void

    def _valid_columns(self) -> Columns:
        void = np.sort(ints(list(self.void)))
        return {key: all_without(columns, void) for key, columns in self.columns.items()}

    def _tidy_if_due(self, undo: Undo) -> None:
        if self.allowance <= len(self.void):
            self.tidy(undo)

    def tidy(self, undo: Undo) -> None:
        """Move into columns all that can go there. No value is then hidden by another, or void."""
        columns = self._valid_columns()
        counts = self.loose.key_counts()
        keys = [key for key in counts if key in columns or counts[key] >= _FEWEST_IN_COLUMN]
        moved = {}
        for key, (ids, values) in self.loose.by_key(keys).items():
            columns[key], moved[key] = _taking_in(columns.get(key, ()), ids, values)
        left = counts.total() - sum(map(len, moved.values()))
        loose = self.loose
        if not left:
            loose = LooseValues(loose.bare_key)
        elif left < counts.total():
            loose = loose.without({key: set(ids.tolist()) for key, ids in moved.items()})
        self._replace(undo, loose, columns, {})
        # What stays loose is looked at again next time, so the wait grows with it.
        numbers = sum(column.values.data.size for column in self._all_columns())
        self.allowance = max(_LEAST_ALLOWANCE, int(numbers * _LOOSE_SHARE), 4 * left)

    def tidied(self) -> ValueTable:
        """Return a tidy table to read, and leave this one as it is."""
        twin = copy.copy(self)
        twin.tidy([])
        return twin

    def only(self, ids: Ints) -> ValueTable:
        """Return a tidy table of the values of some ascending ids."""
        part = ValueTable()
        for key in self.columns:
            for at, typed in self._find(key, ids).typed:
                part.put([], key, ids[at], typed.without_unused_names())
        for atom in self._loose_among(ids):
            values = self.loose.of(atom)
            part.loose.update([], [atom] * len(values), values, values.values())
        return part.tidied()


def _are_in(ids: Ints, atoms: Mapping[int, Any]) -> Flags:
    """Tell which ids are keys of a dict, going through whichever are fewer."""
    if len(ids) <= 4 * len(atoms):
        return np.fromiter(map(atoms.__contains__, ids.tolist()), np.bool_, len(ids))
    if not atoms:
        return np.zeros(len(ids), np.bool_)
    return np.isin(ids, np.fromiter(atoms, np.int64, len(atoms)))


def _last_of_each(ids: Ints) -> Ints | None:
    """Return the last place of each distinct id, in order of id; None if they ascend already."""
    if (ids[1:] > ids[:-1]).all():
        return None
    order = ids.argsort(kind="stable")
    ordered = ids[order]
    return ints(order[np.append(ordered[1:] != ordered[:-1], True)])


def _taking_in(
    columns: tuple[Column, ...], ids: Ints, values: list[Any]
) -> tuple[tuple[Column, ...], Ints]:
    """Return a key's columns with its loose values, and the atoms whose values went in."""
    stays = np.ones(len(ids), np.bool_)
    for at, typed in by_kind(values):
        kinds = [column.values.kind for column in columns]
        if typed is not None and (len(at) >= _FEWEST_IN_COLUMN or typed.kind in kinds):
            order = ids[at].argsort()
            columns = all_with_values(columns, ids[at][order], typed.taken(order))
            stays[at] = False
    return all_without(columns, np.sort(ids[stays])), ids[~stays]


def _listed(found: _Found, size: int, default: Any) -> list[Any]:
    if len(found.typed) == 1 and len(found.typed[0][0]) == size:
        return found.typed[0][1].tolist()
    objects = np.empty(size, object)
    objects.fill(default)
    for at, typed in found.typed:
        objects[at] = np.fromiter(typed.tolist(), object, len(at))
    objects[found.loose_at] = np.fromiter(found.loose, object, len(found.loose))
    listed: list[Any] = objects.tolist()
    return listed


def _discard(void: dict[int, int], atoms: Iterable[int]) -> None:
    for atom in atoms:
        void.pop(atom, None)

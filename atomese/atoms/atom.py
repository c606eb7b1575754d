"""Handles on the atoms of a space, singly and in arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from atomese.atoms import resolve
from atomese.atoms.access import InSpace, reading, writing
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, AtomType, check_type
from atomese.atoms.values import Key, Values, frozen, frozen_key
from atomese.display import html
from atomese.display.printing import clip, counted, preview
from atomese.display.tables import Table, Tabular
from atomese.errors import (
    AtomeseAttributeError,
    AtomeseIndexError,
    AtomeseKeyError,
    AtomeseValueError,
)
from atomese.storage.codes import LINK, MAX_COUNT, MISSING, UNORDERED
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.support.arrays import Ints, ints
from atomese.support.checks import integer, items, wrong_type

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.concordance import Concordance

_MAX_POSITION = 2**32


class Atom(Term):
    """A term that is in a space, where it has a count, values and an incoming set.

    Atoms come from a space, as in ``space.add(term)`` or ``space[term]``. They compare by
    structure, so an atom equals its term, and its twin in another space. A removed atom keeps its
    type, name and members, but reading its count, values or incoming set raises a KeyError.
    """

    __slots__ = ("_id", "_space")
    _id: int
    _space: AtomSpace

    @property
    def space(self) -> AtomSpace:
        """The space that this atom is from."""
        return self._space

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self._space._store

    @property
    def type(self) -> AtomType:
        """The exact type."""
        return TYPE_OF_CODE[self._space._store.type_of(self._id)]

    @property
    def name(self) -> str:
        """A node's name. For a link this raises an AttributeError."""
        store = self._space._store
        return super().name if store.type_of(self._id) & LINK else store.name_of(self._id)

    @property
    def out(self) -> tuple[Atom, ...]:
        """A link's members as a tuple, sorted if the link is unordered; `()` for a node."""
        space, kind = self._space, self.type
        if not kind.is_link:
            return ()
        store = space._store
        ids = store.members_of(self._id)
        if kind.is_unordered and sum(store.type_of(id) & LINK for id in ids) > 1:
            return tuple([atom_of(space, member) for member in _in_order(space, self._id)])
        members = [atom_of(space, member) for member in ids]
        return tuple(sorted(members) if kind.is_unordered else members)

    def _current_id(self) -> int:
        """Return the id in `store`, or raise if the atom was removed. Call this under `reading`."""
        store = self._space._store
        return self._id if store.holds(self._id) else resolve.require(store, self)

    @property
    def count(self) -> int:
        """How often this atom was counted: an exact int from 0 to 2**63 - 1. It can be set."""
        count = self._space._store.count_of(self._id)
        return self._space[self].count if count == MISSING else count

    @count.setter
    @writing
    def count(self, count: int) -> None:
        self._increment(integer("a count", count, 0) - self.count)

    def increment(self, by: int = 1) -> int:
        """Add to the count, or subtract from it.

        Parameters
        ----------
        by : int, default 1
            How much to add. It may be negative.

        Returns
        -------
        int
            The new count. An atom whose count falls to 0 stays in the space.

        Raises
        ------
        AtomeseValueError
            If the count would fall below 0 or exceed 2**63 - 1.
        """
        fast = self._space._fast_path
        if by.__class__ is int and 0 <= by <= MAX_COUNT:
            count = fast.increment(fast.columns, self._id, by)
            if count >= 0:
                return count
        count = self._increment(integer("the increment", by, -MAX_COUNT))
        fast.open(self._store)
        return count

    @writing
    def _increment(self, by: int) -> int:
        return self._store.increment_one(self._current_id(), by)

    @property
    def values(self) -> Values:
        """A mapping from strings or atoms to bools, numbers, strings, atoms and tuples of them."""
        return Values(self)

    @reading
    def incoming(self, type: AtomType | None = None, position: int | None = None) -> AtomArray:
        """List the links that hold this atom directly.

        The cost follows the size of the answer, not that of the whole incoming set.

        Parameters
        ----------
        type : AtomType, optional
            Keep only links of this type and its subtypes.
        position : int, optional
            Keep only links that have this atom at this index of their `out`.

        Returns
        -------
        AtomArray
            The links as they are now, once each.
        """
        store = self._space._store
        atom = self._current_id()
        codes = None if type is None else check_type(type, link=True)._family
        if position is None:
            return AtomArray(self._space, store.incoming_of(atom, codes))
        position = integer("position", position, 0, _MAX_POSITION)
        ordered, unordered = store.link_codes(codes)
        links = store.incoming_of(atom, ordered, position)
        if unordered:  # These are stored in order of id, which is not that of `out`.
            sets = AtomArray(self._space, store.incoming_of(atom, unordered))
            there = [self in link.out[position : position + 1] for link in sets]
            links = np.concatenate([links, sets._ids[np.array(there, np.bool_)]])
        return AtomArray(self._space, links)

    def occurrences(self, width: int = 10) -> Concordance:
        """List where this token occurs in the space's streams.

        Parameters
        ----------
        width : int, default 10
            How many tokens of context to give on each side.

        Returns
        -------
        Concordance
            Each occurrence in its context, as `AtomSpace.occurrences` gives.
        """
        return self._space.occurrences(self, width=width)

    def _identity(self) -> Hashable:
        return id(self._space), self._id

    def _equals_at_a_glance(self, other: Term) -> bool | None:
        if isinstance(other, Atom) and (store := self._space._store) is other._space._store:
            if self._id == other._id:
                return True
            with store.lock:
                if store.holds(self._id) and store.holds(other._id):
                    return False
        return None


new_object = object.__new__


def atom_of(space: AtomSpace, id: int) -> Atom:
    atom = new_object(Atom)
    atom._space, atom._id = space, id
    return atom


def _in_order(space: AtomSpace, link: int) -> list[int]:
    """Sort an unordered link's members, innermost links first, so that comparing never recurses."""
    store = space._store
    with store.lock:
        known: dict[int, list[int]] = store.cached("members in order", dict, counts=False)
        pending = [link]
        while link not in known:
            members = store.members_of(last := pending[-1])
            if inner := [id for id in members if id not in known and store.type_of(id) & LINK]:
                pending += inner
            elif pending.pop() not in known:
                if store.type_of(last) & UNORDERED:
                    members.sort(key=lambda id: atom_of(space, id))
                known[last] = members
        return known[link]


class AtomArray(InSpace, Tabular, Sequence[Atom]):
    """A fixed sequence of atoms of one space, at eight bytes each.

    Arrays come from calls such as `AtomSpace.atoms` and `AtomSpace.add_nodes`. An int index gives
    an atom, and a slice, a list or a NumPy array gives another array. The atoms in an array never
    change, but their counts and values are read afresh each time. Reading those of a removed atom
    raises a KeyError.

    Attributes
    ----------
    space : AtomSpace
        The space that the atoms are from.
    """

    __slots__ = ("_ids", "space")

    def __init__(self, space: AtomSpace, ids: Ints) -> None:
        store = getattr(space, "_store", None)
        is_row = isinstance(ids, np.ndarray) and ids.ndim == 1 and ids.dtype.kind in "iu"
        if not (isinstance(store, Store) and is_row and store.knows(ids := ints(ids))):
            raise AtomeseValueError("an array of atoms takes a space, and ids that came from it")
        self.space, self._ids = space, ids

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Atom: ...
    @overload
    def __getitem__(self, index: slice | list[int] | np.ndarray[Any, Any]) -> AtomArray: ...
    def __getitem__(self, index: Any) -> Atom | AtomArray:
        try:
            found = self._ids[index]
        except (IndexError, TypeError, ValueError, OverflowError) as error:
            raise AtomeseIndexError(f"among {counted(len(self), 'atom')}: {error}") from None
        if found.ndim > 1:
            raise AtomeseIndexError("an array of atoms takes an index of one dimension")
        return AtomArray(self.space, ints(found)) if found.ndim else atom_of(self.space, int(found))

    def __iter__(self) -> Iterator[Atom]:
        space = self.space
        for first in range(0, len(self._ids), 4096):
            for id in self._ids[first : first + 4096].tolist():
                atom = new_object(Atom)
                atom._space, atom._id = space, id
                yield atom

    @reading
    def __contains__(self, term: object) -> bool:
        if not isinstance(term, Term):
            return False
        if (atom := resolve.find(self._store, term)) != MISSING and atom in self._ids:
            return True
        return any(term == each for each in self[~self._store.is_alive(self._ids)])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AtomArray | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        size, listed = counted(len(self), "atom"), preview(map(repr, self), len(self))
        if len(listed) <= 80:
            return f"<{size}{': ' if listed else ''}{listed}>"
        lines = [clip(f"  {atom!r}", 96) for atom in self[:5]] + ["  …"] * (len(self) > 5)
        return "\n".join([f"<{size}>", *lines])

    def __reduce__(self) -> tuple[Any, ...]:
        return _array_of, (self.space, list(self))  # Ids do not survive a snapshot.

    def _current_ids(self) -> Ints:
        """Return the ids, all in the space, or raise. Call this under `reading`."""
        store, ids = self._store, self._ids
        alive = store.is_alive(ids)
        if not alive.all():
            ids = ids.copy()
            ids[~alive] = translate(store, ids[~alive], store, add=False)
            if ids.min() == MISSING:
                raise AtomeseKeyError(f"{self[int(ids.argmin())]!r} was removed from the space")
        return ids

    @property
    @reading
    def names(self) -> list[str]:
        """The name of each node, as a list. If there is a link, this raises an AttributeError."""
        links = (self._store.types(self._ids) & LINK).nonzero()[0]
        if len(links):
            raise AtomeseAttributeError(f"{self[links[0]]!r} is a link, and has no name")
        return self._store.repeated_names(self._ids)

    @property
    @reading
    def counts(self) -> Ints:
        """The count of each atom, as a NumPy array. Changing the array changes no count."""
        return self._store.counts(self._current_ids())

    @writing
    def increment(self, by: ArrayLike = 1) -> None:
        """Add to the counts of all the atoms. An atom that is listed twice gains twice.

        Parameters
        ----------
        by : int or sequence of int, default 1
            One amount for all, or an amount for each atom. Amounts may be negative.

        Raises
        ------
        AtomeseValueError
            If a count would fall below 0 or exceed 2**63 - 1. No count is changed then.
        """
        self._store.increment(self._current_ids(), _amounts(by, len(self)))

    @reading
    def get_values(self, key: Key, default: Any = None) -> list[Any]:
        """Read each atom's value under one key.

        Parameters
        ----------
        key : str or Term
            The key to read.
        default : object, default None
            What to give for an atom that has no such value.

        Returns
        -------
        list
            A value for each atom, in order.
        """
        key, values_of = frozen_key(key), self._store.values_of
        return [values_of(id).get(key, default) for id in self._current_ids().tolist()]

    @writing
    def set_values(self, key: Key, values: Iterable[object]) -> None:
        """Give each atom its own value under one key.

        Parameters
        ----------
        key : str or Term
            The key to write.
        values : iterable
            A value for each atom, of the kinds that `Atom.values` holds.

        Raises
        ------
        AtomeseValueError
            If there are more or fewer values than atoms.
        """
        key, store = frozen_key(key), self._store
        each = [frozen(value) for value in items("values", values, "one value for each atom")]
        if len(each) != len(self):
            raise AtomeseValueError(f"got {len(each):,} values for {counted(len(self), 'atom')}")
        store.update_values(self._current_ids(), [key] * len(each), each)

    @reading
    def table(self) -> Table:
        """Return a row for each atom: `atom` as Atomese, the name of its `type`, and `count`."""
        types = [atom.type.name for atom in self]
        return Table({"atom": list(map(str, self)), "type": types, "count": self.counts})

    def _html(self) -> str:
        rows = ((a, a.count if a in self.space else html.literal("removed")) for a in self)
        title = html.title(counted(len(self), "atom"))
        return title + html.table(["atom", "count"], rows, len(self))


@reading
def _array_of(space: AtomSpace, terms: list[Term]) -> AtomArray:
    return AtomArray(space, ints([resolve.require(space._store, term) for term in terms]))


def _amounts(by: Any, length: int) -> int | Ints:
    if isinstance(by, np.ndarray) and by.ndim == 1 and by.dtype.kind in "iu":
        integer("an increment", by.max(initial=0), 0)
        amounts = ints(by)
    elif isinstance(by, Iterable) and getattr(by, "ndim", 1) == 1:
        amounts = ints([integer("an increment", each, -MAX_COUNT) for each in by])
    elif isinstance(by, Iterable):
        raise wrong_type("the increment", "an integer or a row of them", by)
    else:
        return integer("the increment", by, -MAX_COUNT)
    if len(amounts) != length:
        raise AtomeseValueError(f"got {len(amounts):,} increments for {counted(length, 'atom')}")
    return amounts

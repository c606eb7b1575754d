"""A handle on one atom of a space."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from atomese.atoms import resolve
from atomese.atoms.access import keepsake, reading, writing
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, AtomType, TokenInstance, check_type
from atomese.atoms.values import Values
from atomese.errors import (
    AtomeseAttributeError,
)
from atomese.storage.codes import FIRST_COMPUTED, LINK, MAX_COUNT, MISSING, UNORDERED
from atomese.storage.packing import pack_id
from atomese.storage.store import Store
from atomese.support.arrays import ints
from atomese.support.checks import integer

if TYPE_CHECKING:
    from atomese.atoms.atom_array import AtomArray
    from atomese.spaces.space import AtomSpace
    from atomese.streams.concordance import Concordance
    from atomese.streams.stream import Stream

MAX_POSITION = 2**32


class Atom(Term):
    """A term that is in a space, where it has a count, values and an incoming set.

    Atoms come from a space, as in ``space.add(term)`` or ``space[term]``. They compare by
    structure, so an atom equals its term, and its twin in another space. A removed atom keeps its
    type, name and members, but reading its count, values or incoming set raises a KeyError.
    """

    __slots__ = ("_id", "_keepsake", "_space")
    _id: int
    _keepsake: object  # Keeps the tokens of a removed stream for as long as this atom needs them.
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
    def _packed(self) -> bytes:  # type: ignore[override]
        return self._space._store._fast_path.atom_tag + pack_id(self._id)

    @property
    def type(self) -> AtomType:
        """The exact type."""
        return TYPE_OF_CODE[self._space._store.type_of(self._id)]

    @property
    def name(self) -> str:
        """A node's name. For a link this raises an AttributeError."""
        store = self._space._store
        if self._id < store._lasting:
            name_if_node = store._table.name_if_node  # As a method, it is looked up more slowly.
            name = name_if_node(self._id)
            if name is not None:
                return name
        return self._no_name() if self.type.is_link else store.name_of(self._id)

    @property
    def out(self) -> tuple[Atom, ...]:
        """A link's members as a tuple, sorted if the link is unordered; `()` for a node."""
        space = self._space
        store = space._store
        if self._id < store._lasting:
            members_if_plain = store._table.members_if_plain
            ids = members_if_plain(self._id)
            if ids is not None:
                members = []
                for id in ids:
                    atom = new_object(Atom)  # This is `atom_of`, without the cost of a call.
                    atom._space = space
                    atom._id = id
                    members.append(atom)
                return tuple(members)
        return _members(space, self._id)

    @property
    def token(self) -> Atom:
        """The token of a `TokenInstance`. For another atom this raises an AttributeError."""
        return self._instance_space("token")._token_of(self)

    @property
    def stream(self) -> Stream:
        """The stream that a `TokenInstance` is in."""
        return self._instance_space("stream")._stream_of(self)

    @property
    def time(self) -> Any:
        """The time of a `TokenInstance`, as its stream's `times` has it."""
        return self._instance_space("time")._time_of(self)

    def _instance_space(self, wanted: str) -> AtomSpace:
        if not self.type.is_a(TokenInstance):
            raise AtomeseAttributeError(f"{self!r} is no TokenInstance, and has no {wanted}")
        return self._space

    def _current_id(self) -> int:
        """Return the id in `store`, or raise if the atom was removed. Call this under `reading`."""
        store = self._space._store
        return self._id if store.holds(self._id) else resolve.require(store, self)

    @property
    def count(self) -> int:
        """How often this atom was counted: an exact int from 0 to 2**63 - 1. It can be set."""
        store = self._space._store
        count_of = store._fast_path.count
        count = count_of(self._id)
        if count is not None:
            return count
        store._open_fast_path(to_writes=False)
        count = store.count_of(self._id)
        return self._space[self].count if count == MISSING else count

    @count.setter
    def count(self, count: int) -> None:
        store = self._space._store
        count = integer("a count", count, 0)
        if store._fast_path.set_count(self._id, count) is None:
            store._open_fast_path(to_writes=True)
            if store._fast_path.set_count(self._id, count) is None:
                self._set_count(count)

    @writing
    def _set_count(self, count: int) -> None:
        self._increment(count - self.count)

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
        store = self._space._store
        increment = store._fast_path.increment
        try:
            count = increment(self._id, by) if type(by) is int else None
            if count is not None:
                return count
        except OverflowError:
            pass
        by = integer("the increment", by, -MAX_COUNT)
        store._open_fast_path(to_writes=True)
        count = store._fast_path.increment(self._id, by)
        return self._increment(by) if count is None else count

    @writing
    def _increment(self, by: int) -> int:
        return self._store.increment_one(self._current_id(), by)

    @property
    def values(self) -> Values:
        """A mapping from strings or atoms to bools, numbers, strings, atoms and tuples of them."""
        values = Values()
        values._atom = self
        return values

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
            return self._space._array_of(store.incoming_of(atom, codes))
        position = integer("position", position, 0, MAX_POSITION)
        if store.link_codes(codes)[1]:  # Unordered links are not stored in the order of `out`.
            return self._space._array_of(ints([atom])).incoming(type, position)
        return self._space._array_of(store.incoming_of(atom, codes, position))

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
        store = self._space._store
        if isinstance(other, Atom) and store is other._space._store:
            if self._id == other._id:
                return True
            with store.lock:
                if not store.closed and store.holds(self._id) and store.holds(other._id):
                    return False
        return None


new_object = object.__new__


def atom_of(space: AtomSpace, id: int) -> Atom:
    atom = new_object(Atom)
    atom._space = space
    atom._id = id
    if id >= FIRST_COMPUTED:
        atom._keepsake = keepsake(space._store)
    return atom


def _members(space: AtomSpace, atom: int) -> tuple[Atom, ...]:
    """Return `out` for any atom, whether it is unordered, computed, or in a frame."""
    store = space._store
    code = store.type_of(atom)
    if not code & LINK:
        return ()
    ids = store.members_of(atom)
    if not code & UNORDERED:
        return tuple([atom_of(space, member) for member in ids])
    if sum(store.type_of(id) & LINK for id in ids) > 1:
        return tuple([atom_of(space, member) for member in _in_order(space, atom)])
    return tuple(sorted([atom_of(space, member) for member in ids]))


def _in_order(space: AtomSpace, link: int) -> list[int]:
    """Sort an unordered link's members, innermost links first, so that comparing never recurses."""
    store = space._store
    with store.lock:
        known: dict[int, list[int]] = store.cached("members in order", dict, counts=False)
        pending = [link]
        while link not in known:
            last = pending[-1]
            members = store.members_of(last)
            inner = [id for id in members if id not in known and store.type_of(id) & LINK]
            if inner:
                pending += inner
            elif pending.pop() not in known:
                if store.type_of(last) & UNORDERED:
                    members.sort(key=lambda id: atom_of(space, id))
                known[last] = members
        return known[link]

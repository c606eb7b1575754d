"""An array of the atoms of one space, whose methods work on all of them in one step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from atomese.atoms import comparing
from atomese.atoms.access import InSpace, keepsake, reading, writing
from atomese.atoms.atom import MAX_POSITION, Atom, atom_of, new_object
from atomese.atoms.members import Members
from atomese.atoms.terms import Term, texts_of
from atomese.atoms.types import AtomType, check_type
from atomese.atoms.values import Key, frozen_column, frozen_key
from atomese.display import html
from atomese.display.printing import clip, counted, preview
from atomese.display.tables import Table, Tabular, selected
from atomese.errors import (
    AtomeseAttributeError,
    AtomeseKeyError,
    AtomeseValueError,
)
from atomese.storage.codes import LINK, MAX_COUNT, MISSING
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.support.arrays import Flags, Ints, among, distinct, group, ints
from atomese.support.checks import flat, integer

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


class AtomArray(InSpace, Tabular, Sequence[Atom]):
    """A fixed sequence of atoms of one space, at eight bytes each.

    Arrays come from calls such as `AtomSpace.atoms` and `AtomSpace.add_nodes`. An int index gives
    an atom, and a slice, a list or a NumPy array gives another array. The atoms in an array never
    change, but their counts and values are read afresh each time. Reading those of a removed atom
    raises a KeyError.

    Comparing with a term or with another array gives a NumPy mask, as in
    ``links[links.out[0] == Word("cat")]``, and `<` follows the order of `sorted`. NumberNodes also
    compare with a plain number, and NaN is neither less nor greater than anything. Comparing with a
    list of terms gives one bool.

    A pickled array takes along only its own atoms and their members, with their counts and values.

    Attributes
    ----------
    space : AtomSpace
        The space that the atoms are from.
    """

    __slots__ = ("_ids", "_keepsake", "space")

    def __init__(self, space: AtomSpace, ids: Ints) -> None:
        store = getattr(space, "_store", None)
        is_row = isinstance(ids, np.ndarray) and ids.ndim == 1 and ids.dtype.kind in "iu"
        if not (isinstance(store, Store) and is_row and store.knows(ints(ids))):
            raise AtomeseValueError("an array of atoms takes a space, and ids that came from it")
        self.space = space
        self._ids = ints(ids)
        self._keepsake = keepsake(store)

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Atom: ...
    @overload
    def __getitem__(self, index: slice | list[int] | np.ndarray[Any, Any]) -> AtomArray: ...
    def __getitem__(self, index: Any) -> Atom | AtomArray:
        if isinstance(index, np.ndarray) and index.ndim == 1 and index.dtype.kind in "biu":
            with suppress(IndexError):  # This spares `selected` an array as long as this one.
                return self._with(self._ids[index])
        at = selected(index, len(self._ids), "atom")
        if isinstance(at, int):
            atom = atom_of(self.space, self._ids.item(at))
            atom._keepsake = self._keepsake
            return atom
        return self._with(ints(self._ids[at]))

    def _with(self, ids: Ints) -> AtomArray:
        atoms = array_of(self.space, ids)
        atoms._keepsake = self._keepsake
        return atoms

    def __iter__(self) -> Iterator[Atom]:
        space = self.space
        kept = self._keepsake
        for id in self._ids.data:
            atom = new_object(Atom)
            atom._space = space
            atom._id = id
            atom._keepsake = kept
            yield atom

    def __contains__(self, term: object) -> bool:
        return isinstance(term, Term) and bool(comparing.equal_to_term(self, term).any())

    def index(self, term: Term, start: int = 0, stop: int | None = None) -> int:
        """Find where an atom first appears.

        Parameters
        ----------
        term : Term
            The atom to look for.
        start : int, default 0
            The first index to look at.
        stop : int, optional
            The index before which to stop. By default this is the end.

        Returns
        -------
        int
            The atom's index.

        Raises
        ------
        AtomeseValueError
            If the atom is not there.
        """
        part = self[start:stop]
        found = comparing.equal_to_term(part, term).nonzero()[0] if isinstance(term, Term) else []
        if not len(found):
            raise AtomeseValueError(f"{clip(repr(term))} is not among these atoms")
        return range(len(self))[start:stop][int(found[0])]

    def count(self, term: Term) -> int:
        """Count how often an atom appears in this array. For the atoms' own counts, see `counts`.

        Parameters
        ----------
        term : Term
            The atom to look for.

        Returns
        -------
        int
            The number of indexes at which the atom appears.
        """
        return int(comparing.equal_to_term(self, term).sum()) if isinstance(term, Term) else 0

    def __eq__(self, other: object) -> Any:
        return comparing.equal(self, other)

    def __ne__(self, other: object) -> Any:
        equal = comparing.equal(self, other)
        return equal if equal is NotImplemented else equal ^ True

    def __lt__(self, other: object) -> Flags:
        return comparing.signs(self, other) < 0

    def __le__(self, other: object) -> Flags:
        return comparing.signs(self, other) <= 0

    def __gt__(self, other: object) -> Flags:
        return comparing.signs(self, other) > 0

    def __ge__(self, other: object) -> Flags:
        return comparing.signs(self, other) >= 0

    def __repr__(self) -> str:
        size = counted(len(self), "atom")
        listed = preview(map(repr, self), len(self))
        if len(listed) <= 80:
            return f"<{size}{': ' if listed else ''}{listed}>"
        lines = [clip(f"  {atom!r}", 96) for atom in self[:5]]
        if len(self) > 5:
            lines.append("  …")
        return "\n".join([f"<{size}>", *lines])

    def __copy__(self) -> AtomArray:
        return self

    @reading
    def __reduce__(self) -> tuple[Any, ...]:
        return AtomArray, self.space._copy_part(self._current_ids())

    def _ids_in(self, store: Store) -> Ints:
        """Return the ids that these atoms now have in a store, or MISSING. Hold both locks."""
        ids = self._ids
        if store is not self._store:
            return translate(self._store, ids, store, add=False)
        alive = store.is_alive(ids)
        if not alive.all():
            ids = ids.copy()
            ids[~alive] = translate(store, ids[~alive], store, add=False)
        return ids

    def _current_ids(self) -> Ints:
        """Return the ids, all in the space, or raise. Call this under `reading`."""
        ids = self._ids_in(self._store)
        if ids is not self._ids and ids.min() == MISSING:
            raise AtomeseKeyError(f"{self[int(ids.argmin())]!r} was removed from the space")
        return ids

    @property
    def out(self) -> Members:
        """The links' members by position: ``out[0]`` is the array of their first members."""
        return Members(self)

    @property
    @reading
    def arities(self) -> Ints:
        """How many members each atom has, as a NumPy array; 0 for a node."""
        return self._store.arities(self._ids)

    @reading
    def incoming(self, type: AtomType | None = None, position: int | None = None) -> AtomArray:
        """List the links that directly hold any of these atoms.

        Parameters
        ----------
        type : AtomType, optional
            Keep only links of this type and its subtypes.
        position : int, optional
            Keep only links that have one of these atoms at this index of their `out`.

        Returns
        -------
        AtomArray
            The links as they are now, once each.
        """
        store = self._store
        ids = distinct(self._current_ids())
        codes = None if type is None else check_type(type, link=True)._family
        if position is None:
            return AtomArray(self.space, distinct(store.incoming(ids, codes)[1]))
        position = integer("position", position, 0, MAX_POSITION)
        in_order, unordered = store.link_codes(codes)
        sets = AtomArray(self.space, distinct(store.incoming(ids, unordered)[1]))
        sets = sets[sets.arities > position]
        there = sets._ids[among(sets.out[position]._ids, ids)]
        links = np.concatenate([store.incoming(ids, in_order, position)[1], there])
        return AtomArray(self.space, distinct(links))

    @reading
    def unique(self) -> AtomArray:
        """Drop the repeats.

        Returns
        -------
        AtomArray
            Each atom once, in the order in which the atoms first appear.
        """
        current = self._ids_in(self._store)
        return self[group(np.where(current == MISSING, self._ids, current)).firsts]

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
        self._refuse_other_order(by)
        self._increment(_amounts(by, len(self)))

    @writing
    def _increment(self, amounts: int | Ints) -> None:
        self._store.increment(self._current_ids(), amounts)

    @reading
    def get_values(self, key: Key, default: Any = None) -> Any:
        """Read each atom's value under one key.

        Parameters
        ----------
        key : str or Term
            The key to read.
        default : object, default None
            What to give for an atom that has no such value.

        Returns
        -------
        numpy.ndarray or list
            A value for each atom, in order. They come as an array if all of them are numbers, and
            as a matrix if all are vectors of one length. Pass ``default=numpy.nan`` or 0 where some
            atoms have none; it fills a whole row of a matrix.
        """
        return self._store.column(frozen_key(key), self._current_ids(), default)

    def set_values(self, key: Key, values: object) -> None:
        """Give all the atoms a value under one key.

        Parameters
        ----------
        key : str or Term
            The key to write.
        values : iterable, or one value
            A value for each atom, of the kinds that `Atom.values` holds; or one bool, number, str
            or term for all of them. A matrix gives each atom a row, and keeps its dtype.

        Raises
        ------
        AtomeseValueError
            If there are more or fewer values than atoms.
        """
        self._refuse_other_order(values)
        each = frozen_column(values, len(self))
        if len(each) != len(self):
            raise AtomeseValueError(f"got {len(each):,} values for {counted(len(self), 'atom')}")
        self._set_values(frozen_key(key), each)

    def _refuse_other_order(self, row: Any) -> None:
        """Refuse a Series that labels its entries with these atoms' names, in another order."""
        labels = row.index.tolist() if hasattr(row, "iloc") and row.ndim == 1 else []
        if labels and isinstance(labels[0], str):
            names = [None if atom.type.is_link else atom.name for atom in self]
            if labels != names and set(labels) == set(names):
                raise AtomeseValueError(
                    "the Series has these atoms' names in another order, and is read by position; "
                    "pass series[atoms.names]"
                )

    @writing
    def _set_values(self, key: Key, values: Any) -> None:
        self._store.set_column(key, self._current_ids(), values)

    @reading
    def table(self) -> Table:
        """Return a row for each atom: `atom` as Atomese, the name of its `type`, and `count`."""
        types = [atom.type.name for atom in self]
        return Table({"atom": texts_of(self), "type": types, "count": self.counts})

    def _html(self) -> str:
        rows = ((a, a.count if a in self.space else html.literal("removed")) for a in self)
        title = html.title(counted(len(self), "atom"))
        return title + html.table(["atom", "count"], rows, len(self))


def array_of(space: AtomSpace, ids: Ints) -> AtomArray:
    """Make an array without checking the ids, which have just come from the space's store."""
    atoms = new_object(AtomArray)
    atoms.space = space
    atoms._ids = ids
    atoms._keepsake = keepsake(space._store)
    return atoms


def _amounts(by: Any, length: int) -> int | Ints:
    if isinstance(by, np.ndarray) and by.ndim == 1 and by.dtype.kind in "iu":
        integer("an increment", by.max(initial=0), 0)
        amounts = ints(by)
    elif isinstance(by, Iterable):
        each = flat("the increment", by, "an integer or a row of them")
        amounts = ints([integer("an increment", amount, -MAX_COUNT) for amount in each])
    else:
        return integer("the increment", by, -MAX_COUNT)
    if len(amounts) != length:
        raise AtomeseValueError(f"got {len(amounts):,} increments for {counted(length, 'atom')}")
    return amounts

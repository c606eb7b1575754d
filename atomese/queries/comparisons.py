"""The constraints of `Different` and `Less`, which compare two atoms of each row."""

from typing import TypeAlias

import numpy as np

from atomese.atoms import comparing
from atomese.atoms.access import MISSING
from atomese.atoms.atom_array import array_of
from atomese.atoms.terms import Term
from atomese.queries import relations
from atomese.queries.bindings import Bindings
from atomese.queries.conditions import Same
from atomese.queries.row_index import RowIndex
from atomese.queries.solving import SHAPE_CHECK, TEST, Constraint, Search, Step
from atomese.support.arrays import Floats, Ints, distinct, ints

Operand: TypeAlias = int | Term  # A variable's slot, or a term, which need not be in the space.


class Unequal(Constraint):
    """Two slots hold different atoms."""

    def __init__(self, left: int, right: int) -> None:
        self.left = left
        self.right = right

    @property
    def slots(self) -> frozenset[int]:
        return frozenset([self.left, self.right])

    def check(self, search: Search, table: Bindings) -> Step | None:
        if self.left not in table or self.right not in table:
            return None
        return Step(SHAPE_CHECK, lambda: table.keep(table[self.left] != table[self.right]))

    def opposite(self) -> Constraint:
        return Same(self.left, self.right)


class Ordered(Constraint):
    """The left atom sorts before the right one, or perhaps equals it. One of them is a slot."""

    def __init__(self, left: Operand, right: Operand, or_equal: bool) -> None:
        self.left = left
        self.right = right
        self.holds = np.less_equal if or_equal else np.less

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(each for each in (self.left, self.right) if isinstance(each, int))

    def check(self, search: Search, table: Bindings) -> Step | None:
        if not all(slot in table for slot in self.slots):
            return None
        return Step(TEST, lambda: table.keep(self.holds(self._signs(search, table), 0)))

    def _signs(self, search: Search, table: Bindings) -> Floats:
        left = self.left
        right = self.right
        if isinstance(left, Term):
            assert isinstance(right, int)
            return -comparing.signs(array_of(search.space, table[right]), left)
        if isinstance(right, Term):
            return comparing.signs(array_of(search.space, table[left]), right)
        both = np.concatenate([table[left], table[right]])
        places = search.once(self, _Places).of(search, both)
        return places[: table.size] - places[table.size :]


class _Places:
    """The places of atoms in their sorted order, kept from one chunk of rows to the next."""

    def __init__(self) -> None:
        self._index = RowIndex([ints([])])
        self._places: Floats = np.zeros(0)
        self._sorted_so_far = 0

    def of(self, search: Search, ids: Ints) -> Floats:
        numbers = self._index.find([ids])
        if numbers.min() == MISSING:
            self._sort(search, distinct(ids))
            numbers = self._index.find([ids])
        return self._places[numbers]

    def _sort(self, search: Search, atoms: Ints) -> None:
        """Sort these atoms; or, once it is little dearer, all of their types, to be kept."""
        store = search.store
        codes = frozenset(np.unique(store.types(atoms)).tolist())
        self._sorted_so_far += len(atoms)
        so_far = self._sorted_so_far
        if so_far < relations.MANY_ROWS or 2 * so_far < search.population(codes):
            self._index, self._places = _sorted(search, atoms)
        else:
            self._index, self._places = store.cached(
                ("places", codes), lambda: _sorted(search, search.atoms(codes)), counts=False
            )


def _sorted(search: Search, atoms: Ints) -> tuple[RowIndex, Floats]:
    return RowIndex([atoms]), comparing.places(array_of(search.space, atoms))

"""Constraints on one atom: the tests of a `Where`, and being one of some others."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import eq
from typing import Any

import numpy as np

from atomese.atoms.access import LINK, Store
from atomese.atoms.numerals import is_single_number, plain_number
from atomese.atoms.types import NumberNode
from atomese.atoms.values import same_value
from atomese.queries.bindings import Bindings
from atomese.queries.clauses import Where
from atomese.queries.solving import SHAPE_CHECK, TEST, Constraint, Search, Step
from atomese.support.arrays import Flags, Ints, among, distinct, offsets_of


class OneOf(Constraint):
    """The slot holds one of these atoms."""

    def __init__(self, slot: int, ids: Ints) -> None:
        self.slot = slot
        self.ids = ids  # They are distinct.

    @property
    def slots(self) -> frozenset[int]:
        return frozenset([self.slot])

    def check(self, search: Search, table: Bindings) -> Step | None:
        if self.slot not in table:
            return None
        return Step(SHAPE_CHECK, lambda: table.keep(among(table[self.slot], self.ids)))

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        if not survey:
            yield Step(table.size * len(self.ids), lambda: table.cross(self.slot, self.ids))


class Same(Constraint):
    """Two slots hold one atom. A slot that is the same as itself holds any atom at all."""

    def __init__(self, slot: int, other: int) -> None:
        self.slot = slot
        self.other = other

    @property
    def slots(self) -> frozenset[int]:
        return frozenset([self.slot, self.other])

    def check(self, search: Search, table: Bindings) -> Step | None:
        if self.slot in table:
            return Step(SHAPE_CHECK, lambda: table.bind(self.other, table[self.slot]))
        if self.other in table:
            return Step(SHAPE_CHECK, lambda: table.bind(self.slot, table[self.other]))
        return None

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        if survey:
            cost = table.size * len(search.store)
            yield Step(cost, lambda: table.cross(self.slot, search.atoms(None)), (self,))


class Condition(Constraint):
    """The slot's atom, or each atom of its glob, passes the tests of a `Where`."""

    def __init__(self, slot: int, where: Where, is_glob: bool) -> None:
        self.slot = slot
        self.where = where
        self.is_glob = is_glob
        self.codes = where._codes

    @property
    def slots(self) -> frozenset[int]:
        return frozenset([self.slot])

    def check(self, search: Search, table: Bindings) -> Step | None:
        def run() -> Bindings:
            test = self._runs_passing if self.is_glob else self._passing
            return table.keep(_once_each(table[self.slot], lambda ids: test(search, ids)))

        return Step(TEST, run) if self.slot in table else None

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        def candidates() -> Ints:
            ids = search.atoms(self.codes)
            return ids[self._passing(search, ids)]

        if survey and not self.is_glob:
            cost = table.size * search.population(self.codes)
            if table.size == 1:  # Testing afterwards lets a limit stop the tests early.
                yield Step(cost, lambda: table.cross(self.slot, search.atoms(self.codes)), (self,))
            else:
                yield Step(cost, lambda: table.cross(self.slot, search.once(self, candidates)))

    def _runs_passing(self, search: Search, numbers: Ints) -> Flags:
        members, bounds = search.glob_runs.members(numbers)
        failures = offsets_of(~_once_each(members, lambda ids: self._passing(search, ids)))
        passed: Flags = np.diff(failures[bounds]) == 0
        if self.where.length is not None:
            passed &= _numbers_passing(self.where.length, np.diff(bounds))
        return passed

    def _passing(self, search: Search, ids: Ints) -> Flags:
        """Apply each test to only the atoms that have passed those before it."""
        store = search.store
        where = self.where
        passed = np.ones(len(ids), np.bool_)
        if self.codes is not None:
            passed = np.isin(store.types(ids), list(self.codes))
        if where.min_count:
            passed &= store.counts(ids) >= where.min_count
        if where.count is not None:
            passed[passed] = _numbers_passing(where.count, store.counts(ids[passed]))
        if where.name is not None:
            passed &= store.types(ids) & LINK == 0
            passed[passed] = _each_passing(where.name, store.names(ids[passed]))
        if where.number is not None:
            passed &= np.isin(store.types(ids), list(NumberNode._family))
            numbers = map(_number_named, store.names(ids[passed]))
            test = where.number if callable(where.number) else partial(eq, where.number)
            passed[passed] = [number is not None and bool(test(number)) for number in numbers]
        for key, test in where.values.items():
            passed[passed] = _values_passing(store, ids[passed], key, test)
        return passed


def _number_named(name: str) -> int | float | None:
    return plain_number(name) if is_single_number(name) else None


def _once_each(numbers: Ints, test: Callable[[Ints], Flags]) -> Flags:
    once = distinct(numbers)
    return test(once)[once.searchsorted(numbers)]


def _each_passing(test: Any, subjects: list[Any]) -> Flags:
    verdicts = map(test, subjects) if callable(test) else (each == test for each in subjects)
    return np.fromiter(map(bool, verdicts), np.bool_, len(subjects))


def _numbers_passing(test: Any, numbers: Ints) -> Flags:
    return _once_each(numbers, lambda once: _each_passing(test, once.tolist()))


def _values_passing(store: Store, ids: Ints, key: Any, test: Any) -> Flags:
    def passes(value: Any) -> bool:
        if value is None:
            return False
        return bool(test(value) if callable(test) else value == test or same_value(value, test))

    return _each_passing(passes, store.value_list(key, ids))

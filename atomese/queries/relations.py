"""A whole clause as one constraint, whose matches are put in a table once many rows ask for them.

For a few rows, a clause is met link by link, from the incoming sets. For many, it is quicker to
list all its matches once, as a relation, and to join with that by hashing. Labels and nesting then
cost nothing more, and the number of matches of each row is known without listing them.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from atomese.atoms.access import MISSING
from atomese.queries import weights
from atomese.queries.bindings import WEIGHT, Bindings, stacked
from atomese.queries.links import LinkPattern
from atomese.queries.row_index import RowIndex
from atomese.queries.solving import (
    SHAPE_CHECK,
    Constraint,
    Made,
    Search,
    Step,
    all_steps,
    first_check,
)
from atomese.support.arrays import Ints
from atomese.support.memory import fits

MANY_ROWS = 256  # For fewer, it is not worth asking whether a relation would pay.

# Meeting a clause link by link costs a row about as much as tabulating this many matches.
_MATCHES_PER_ROW = 2
_CELL_BYTES = 64  # With its share of the indexes.
# A space keeps its latest relations for later queries, until an atom is added or removed.
_MOST_KEPT = 32
_MOST_KEPT_ROWS = 1 << 22


class Relation:
    """Distinct rows of atoms, with whatever has been derived from them, such as indexes."""

    def __init__(self, table: Bindings, slots: Sequence[int]) -> None:
        self.size = table.size
        self.columns = [table[slot] for slot in slots]
        self.derived: dict[Hashable, Any] = {}

    def table(self, slots: Sequence[int]) -> Bindings:
        """Return the rows, with these slots for the columns."""
        return Bindings(self.size, dict(zip(slots, self.columns, strict=True)))

    def index(self, places: tuple[int, ...]) -> RowIndex:
        """Return the index of the columns at these places."""
        if places not in self.derived:
            self.derived[places] = RowIndex([self.columns[place] for place in places])
        index: RowIndex = self.derived[places]
        return index


@dataclass
class _Tabulation:
    """The relation of one shape of clause, or else how many rows have done without it.

    It is built once going link by link has cost about what the relation costs, so queries never
    spend much more than the better of the two ways would have.
    """

    relation: Relation | None = None
    rows_served: int = 0


def _kept(search: Search) -> dict[Hashable, _Tabulation]:
    """Return the tabulations that a space keeps by shape, oldest first."""
    return search.store.cached("relations", dict, counts=False)


def _forget_oldest(kept: dict[Hashable, _Tabulation]) -> None:
    def rows() -> int:
        return sum(each.relation.size for each in kept.values() if each.relation is not None)

    while len(kept) > _MOST_KEPT or rows() > _MOST_KEPT_ROWS:
        del kept[next(iter(kept))]


class Pattern(Constraint):
    """The links of one clause, of which the first is the outermost. None has a glob.

    `shared` are the slots that other constraints may use: its variables, and perhaps its own atom.
    """

    def __init__(self, parts: tuple[LinkPattern, ...], shared: set[int]) -> None:
        self.parts = parts
        self.shared = shared
        self._constraints: Sequence[Constraint] = parts  # What is solved to make the relation.

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(self.shared)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        """Number the slots in order of appearance, which clauses of one shape agree on."""
        slots = (slot for part in self.parts for slot in (part.slot, *part.members) if slot >= 0)
        return {slot: number for number, slot in enumerate(dict.fromkeys(slots))}

    @cached_property
    def columns(self) -> list[int]:
        """The shared slots, in the order of the relation's columns."""
        return sorted(self.shared, key=self._numbers.__getitem__)

    @cached_property
    def shape(self) -> Hashable:
        """What is left of the clause without the names of its variables."""

        def renamed(slots: Sequence[int]) -> tuple[int, ...]:
            return tuple(self._numbers.get(slot, slot) for slot in slots)

        links = [(part.type._code, renamed([part.slot, *part.members])) for part in self.parts]
        return *links, renamed(self.columns)

    def size(self, search: Search) -> int:
        """Bound the number of matches: the links that fit, times the orders of their members."""
        unordered = (part for part in self.parts if part.type.is_unordered)
        orders = math.prod(math.factorial(len(part.members)) for part in unordered)
        return self.parts[0].size(search) * orders

    def _tabulation(self, search: Search) -> _Tabulation:
        def recall() -> _Tabulation:
            kept = _kept(search)
            tabulation = kept.pop(self.shape, None) or _Tabulation()
            kept[self.shape] = tabulation  # It is now the newest.
            _forget_oldest(kept)
            return tabulation

        return search.once(self.shape, recall)

    def known_relation(self, search: Search) -> Relation | None:
        return self._tabulation(search).relation

    def relation(self, search: Search) -> Relation:
        tabulation = self._tabulation(search)
        if tabulation.relation is None:
            chunks = list(Search(search.space).solve(Bindings(), self._constraints))
            tabulation.relation = Relation(stacked(chunks, self.columns), self.columns)
            _forget_oldest(_kept(search))
        return tabulation.relation

    def _pays(self, search: Search, rows: float) -> bool:
        """Tell whether the relation is there, or is worth building for so many more rows."""
        tabulation = self._tabulation(search)
        if tabulation.relation is not None:
            return True
        size = self.size(search)
        is_due = (tabulation.rows_served + rows) * _MATCHES_PER_ROW >= size
        return is_due and fits(size * len(self.columns) * _CELL_BYTES)

    def _relation_for(self, search: Search, table: Bindings) -> Relation | None:
        """Return the relation, if it is there or these rows make it worth its cost."""
        if self.parts[0].slot in table:  # Taking the link apart is quicker than any join.
            return None
        if table.size < MANY_ROWS and not search.has_many_rows:
            return None
        if not self.shared.isdisjoint(table.columns) and self._pays(search, table.size):
            return self.relation(search)
        return self.known_relation(search)

    def _noting(self, search: Search, table: Bindings, step: Step) -> Step:
        """Have a step that goes link by link count toward building the relation."""

        def run() -> Made:
            search.has_many_rows = True
            self._tabulation(search).rows_served += max(table.size, int(step.cost))
            return step.run()

        return step if max(table.size, step.cost) < MANY_ROWS else step._replace(run=run)

    def _look_up(self, relation: Relation, table: Bindings) -> tuple[RowIndex, Ints]:
        """Return the index of the columns that are grounded, and each row's key in it."""
        places = tuple(place for place, slot in enumerate(self.columns) if slot in table)
        index = relation.index(places)
        return index, index.find([table[self.columns[place]] for place in places])

    def meet_alone(self, search: Search, table: Bindings) -> Bindings | None:
        return self.parts[0].meet_alone(search, table) if len(self.parts) == 1 else None

    def ways(self, search: Search, table: Bindings, counting: bool) -> Ints | None:
        relation = self._relation_for(search, table)
        if relation is None:
            return None
        if self.shared.isdisjoint(table.columns):
            return np.full(table.size, relation.size)
        index, numbers = self._look_up(relation, table)
        return index.sizes[numbers]

    def ways_with(self, other: Constraint, search: Search, table: Bindings) -> Ints | None:
        if not isinstance(other, Pattern) or not search.has_many_rows:
            return None
        # With one slot grounded, the two are a tree, which is counted quicker one after the other.
        if len(table.columns.keys() & (self.shared | other.shared)) < 2:
            return None
        pair = search.once((self, other), lambda: _PatternPair(self, other))
        pair.rows_asked += table.size
        return pair.ways(search, table, counting=True)

    def check(self, search: Search, table: Bindings) -> Step | None:
        relation = self._relation_for(search, table)
        if relation is None:
            step = first_check(search, table, self.parts)
            return step and self._noting(search, table, step)
        if self.shared.difference(table.columns, [self.parts[0].slot]):
            return None
        # The variables settle the link, so each row has at most one match.
        return Step(
            SHAPE_CHECK, lambda: self._join(relation, table, *self._look_up(relation, table))
        )

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        relation = self._relation_for(search, table)
        if relation is None:
            for step in all_steps(search, table, self.parts, survey):
                yield self._or_tabulating(search, table, step)
        elif survey:
            return
        elif self.shared.isdisjoint(table.columns):
            cross = partial(table.product, relation.table(self.columns))
            yield Step(table.size * relation.size, cross, source_rows=relation.size)
        else:
            index, numbers = self._look_up(relation, table)
            sizes = index.sizes[numbers]
            join = partial(self._join, relation, table, index, numbers)
            yield Step(sizes.sum().item(), join, (), sizes, relation.size)

    def _or_tabulating(self, search: Search, table: Bindings, step: Step) -> Step:
        """Replace a step that makes many rows by making the relation and planning again."""

        def tabulate() -> Bindings:
            search.has_many_rows = True
            self.relation(search)
            return table

        if step.cost < MANY_ROWS or search.is_limited or not self._pays(search, step.cost):
            return self._noting(search, table, step)
        return Step(step.cost, tabulate, (self,), source_rows=np.inf)

    def _join(self, relation: Relation, table: Bindings, index: RowIndex, keys: Ints) -> Bindings:
        new = self.shared.difference(table.columns)
        if not new:
            return table.keep(keys != MISSING)
        rows, matches = index.pairs(keys)
        return table.take(rows).beside(relation.table(self.columns).only(new).take(matches))


class _PatternPair(Pattern):
    """Two clauses as one, so that the two halves of a cycle can meet in the middle."""

    def __init__(self, first: Pattern, second: Pattern) -> None:
        super().__init__(first.parts + second.parts, first.shared | second.shared)
        self._constraints = first, second
        self.rows_asked = 0  # In this query alone, as each of the two has its own relation to keep.

    def _pays(self, search: Search, rows: float) -> bool:
        return self.size(search) <= _MOST_KEPT_ROWS and super()._pays(search, self.rows_asked)

    def size(self, search: Search) -> int:
        def count() -> int:
            chunks = Search(search.space).solve(Bindings().weighted(), self._constraints, set())
            return sum(weights.total(chunk[WEIGHT]) for chunk in chunks)

        return search.once((self, "size"), count)

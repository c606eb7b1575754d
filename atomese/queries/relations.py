"""A whole clause as one constraint, whose matches are put in a table once many rows ask for them.

For a few rows, a clause is met link by link, from the incoming sets. For many, it is quicker to
list all its matches once, as a relation, and to join with that by hashing. Labels and nesting then
cost nothing more, and the number of matches of each row is known without listing them.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from atomese.atoms.access import MISSING
from atomese.queries.bindings import Bindings, stacked
from atomese.queries.links import LinkPattern
from atomese.queries.row_index import RowIndex
from atomese.queries.solving import SHAPE_CHECK, Constraint, Search, Step, all_steps, first_check
from atomese.support.arrays import Ints
from atomese.support.memory import fits

MANY_ROWS = 256  # For fewer, it is not worth asking whether a relation would pay.

# Meeting a clause link by link costs a row about as much as tabulating this many matches.
_MATCHES_PER_ROW = 4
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


class _Tabulation:
    """Decides for one search when the clauses of one shape get their relation.

    That is once going link by link has cost about what the relation costs, so a search never
    spends much more than the better of the two ways would have.
    """

    def __init__(self, search: Search, pattern: "Pattern") -> None:
        self._shape = pattern.shape
        self._kept: dict[Hashable, Relation] = search.store.cached("relations", dict, counts=False)
        self._rows_served = 0.0
        self.relation = self._kept.get(self._shape)

    def pays_after(self, rows: float, search: Search, pattern: "Pattern") -> bool:
        size = pattern.size(search)
        is_due = (self._rows_served + rows) * _MATCHES_PER_ROW >= size
        return is_due and fits(size * len(pattern.columns) * _CELL_BYTES)

    def note(self, rows: int) -> None:
        self._rows_served += rows

    def tabulate(self, search: Search, pattern: "Pattern") -> Relation:
        if self.relation is None:
            chunks = list(Search(search.space).solve(Bindings(), pattern.parts))
            self.relation = Relation(stacked(chunks, pattern.columns), pattern.columns)
            self._keep(self.relation)
        return self.relation

    def _keep(self, relation: Relation) -> None:
        kept = self._kept
        if relation.size <= _MOST_KEPT_ROWS:
            kept[self._shape] = relation
        while len(kept) > _MOST_KEPT or sum(each.size for each in kept.values()) > _MOST_KEPT_ROWS:
            del kept[next(iter(kept))]


class Pattern(Constraint):
    """The links of one clause, of which the first is the outermost. None has a glob.

    `shared` are the slots that other constraints may use: its variables, and perhaps its own atom.
    """

    def __init__(self, parts: tuple[LinkPattern, ...], shared: set[int]) -> None:
        self.parts = parts
        self.shared = shared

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
        """Estimate the number of matches, by the part that has the fewest."""
        return search.once(("size", self.shape), lambda: min(p.size(search) for p in self.parts))

    def _tabulation(self, search: Search) -> _Tabulation:
        return search.once(self.shape, lambda: _Tabulation(search, self))

    def relation(self, search: Search) -> Relation:
        return self._tabulation(search).tabulate(search, self)

    def known_relation(self, search: Search) -> Relation | None:
        return self._tabulation(search).relation

    def _relation_for(self, search: Search, table: Bindings) -> Relation | None:
        """Return the relation, if it is there or these rows make it worth its cost."""
        if self.parts[0].slot in table:  # Taking the link apart is quicker than any join.
            return None
        if table.size < MANY_ROWS and not search.has_many_rows:
            return None
        tabulation = self._tabulation(search)
        if tabulation.relation is None and not self.shared.isdisjoint(table.columns):
            if tabulation.pays_after(table.size, search, self):
                return self.relation(search)
            tabulation.note(table.size)
        return tabulation.relation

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

    def check(self, search: Search, table: Bindings) -> Step | None:
        relation = self._relation_for(search, table)
        if relation is None:
            return first_check(search, table, self.parts)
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

        if step.cost < MANY_ROWS or search.is_limited:
            return step
        tabulation = self._tabulation(search)
        if tabulation.relation is None and not tabulation.pays_after(step.cost, search, self):
            return step
        return Step(step.cost, tabulate, (self,), source_rows=np.inf)

    def _join(self, relation: Relation, table: Bindings, index: RowIndex, keys: Ints) -> Bindings:
        new = self.shared.difference(table.columns)
        if not new:
            return table.keep(keys != MISSING)
        rows, matches = index.pairs(keys)
        return table.take(rows).beside(relation.table(self.columns).only(new).take(matches))

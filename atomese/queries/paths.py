"""The constraint of a `Reaches`: a path of one or more steps joins two atoms."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from atomese.atoms.access import MISSING
from atomese.queries import solving
from atomese.queries.bindings import Bindings, constant, stacked, without_repeats
from atomese.queries.relations import Pattern, Relation
from atomese.queries.row_index import RowIndex
from atomese.queries.solving import SHAPE_CHECK, TEST, Constraint, Search, Step
from atomese.queries.walks import Digraph
from atomese.support.arrays import Ints, among_sorted, distinct, ints, joined

FORWARD = 0  # A direction is also the index of the end from which it sets out.
BACKWARD = 1

_ASSUMED_REACH = 32  # How far an atom reaches is not known before the walk, so plans assume this.
# Exploring costs as much as tabulating so many steps: for each level, and for each step found.
_LEVEL_COST = 4000
_STEP_COST = 4


class Steps:
    """The single steps of a path: the pairs of atoms in two slots that meet some constraints.

    These slots and constraints are numbered apart from those of the query around them.
    """

    def __init__(self, constraints: Sequence[Constraint], ends: tuple[int, int]) -> None:
        self.constraints = constraints
        self.ends = ends
        self._pattern: Pattern | None = None  # Set if that pattern's own relation is the steps.
        match constraints:
            case [Pattern() as pattern] if pattern.slots == set(ends):
                self._pattern = pattern
        self._spent_exploring = 0

    def size(self, search: Search) -> float:
        """Estimate how many steps there are."""
        return search.once((self, "size"), lambda: search.first_cost(Bindings(), self.constraints))

    def graph(self, search: Search, direction: int, starts: Ints | None = None) -> Digraph:
        """Return a graph with every step that a walk from these atoms, or from any, can take."""
        tail = self.ends[direction]
        head = self.ends[1 - direction]
        is_known = self._pattern is not None and self._pattern.known_relation(search) is not None
        if starts is not None and not is_known:
            nearby = self._explore(search, starts, tail, head)
            if nearby is not None:
                return Digraph(nearby[tail], nearby[head])
        if self._pattern is None:
            slots = list(self.ends)
            relation = search.once(self, lambda: Relation(self.pairs(search, Bindings()), slots))
        else:
            slots = self._pattern.columns
            relation = self._pattern.relation(search)
        key = "graph", slots.index(tail)
        if key not in relation.derived:
            columns = relation.table(slots)
            relation.derived[key] = Digraph(columns[tail], columns[head])
        graph: Digraph = relation.derived[key]
        return graph

    def pairs(self, search: Search, table: Bindings) -> Bindings:
        """Return the steps that agree with some rows, each once."""
        chunks = search.unlimited().solve(table, self.constraints, set(self.ends))
        return stacked(list(without_repeats(chunks, self.ends, solving.CHUNK_ROWS)), self.ends)

    def _explore(self, search: Search, starts: Ints, tail: int, head: int) -> Bindings | None:
        """Collect the steps near some atoms, level by level, so that a short walk is cheap.

        Return None once exploring has cost about what listing all the steps costs.
        """
        frontier = distinct(starts)
        seen = frontier
        levels = []
        while len(frontier):
            self._spent_exploring += _LEVEL_COST + _STEP_COST * len(frontier)
            if self._spent_exploring > self.size(search):
                return None
            levels.append(self.pairs(search, Bindings(len(frontier), {tail: frontier})))
            self._spent_exploring += _STEP_COST * levels[-1].size
            heads = distinct(levels[-1][head])
            frontier = heads[~among_sorted(heads, seen)]
            seen = np.sort(np.concatenate([seen, frontier]))
        return stacked(levels, self.ends)

    def reached(self, search: Search, starts: Ints, direction: int) -> Ints:
        """Return the atoms that a path from any of these reaches, once each."""
        walks = self.graph(search, direction, starts).walks(starts, len(starts), together=True)
        return joined(atoms for _, atoms in walks)


class Path(Constraint):
    """One or more steps lead from the atom in the first of two slots to that in the second."""

    def __init__(self, single_steps: Steps, ends: tuple[int, int]) -> None:
        self.single_steps = single_steps
        self.ends = ends

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(self.ends)

    def _open_directions(self, table: Bindings) -> list[int]:
        """List the directions in which a walk can set out, since that end is grounded."""
        return [direction for direction in (FORWARD, BACKWARD) if self.ends[direction] in table]

    def check(self, search: Search, table: Bindings) -> Step | None:
        if constant(MISSING) in self.ends:
            return Step(SHAPE_CHECK, lambda: Bindings(0))
        if not all(end in table for end in self.ends):
            return None
        return Step(TEST, lambda: self._connected(search, table))

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        grounded = self._open_directions(table)
        if grounded and not survey:
            (direction,) = grounded
            cost = table.size * _ASSUMED_REACH
            if self.ends[direction] < 0 and table.size > 1:  # Every row gets the whole walk.
                cost = max(cost, table.size * int(self.single_steps.size(search)))
            extend = partial(self._extend, search, table, direction)
            from_any = partial(self._from_any_row, search, table, direction)
            yield Step(cost, extend, source_rows=np.inf, run_for_any_row=from_any)
        elif not grounded and survey:

            def from_every_source() -> Bindings:
                sources = self.single_steps.graph(search, FORWARD).sources
                return table.cross(self.ends[FORWARD], sources)

            size = self.single_steps.size(search)
            yield Step(table.size * size * _ASSUMED_REACH, from_every_source, (self,))

    def _walks(self, search: Search, starts: Ints, direction: int) -> Iterator[tuple[Ints, Ints]]:
        graph = self.single_steps.graph(search, direction, starts)
        return graph.walks(starts, solving.CHUNK_ROWS)

    def _extend(self, search: Search, table: Bindings, direction: int) -> Iterator[Bindings]:
        """Walk once from each distinct atom, and give what it reaches to all the rows with it."""
        rows_of = RowIndex([table[self.ends[direction]]])
        at_once = max(solving.CHUNK_ROWS // int(rows_of.sizes.max()), 1)
        for owners, atoms in self._walks(search, rows_of.keys, direction):
            for first in range(0, len(owners), at_once):
                found, rows = rows_of.pairs(owners[first : first + at_once])
                yield table.take(rows).bind(self.ends[1 - direction], atoms[first + found])

    def _from_any_row(self, search: Search, table: Bindings, direction: int) -> Bindings:
        atoms = self.single_steps.reached(search, table[self.ends[direction]], direction)
        return Bindings(len(atoms), {self.ends[1 - direction]: atoms})

    def _connected(self, search: Search, table: Bindings) -> Bindings:
        """Keep the rows whose ends are joined, walking from the end that has fewer atoms."""
        columns = [table[end] for end in self.ends]
        sides = [distinct(column) for column in columns]
        direction = FORWARD if len(sides[FORWARD]) <= len(sides[BACKWARD]) else BACKWARD
        starts = sides[direction]
        asked = RowIndex([columns[direction], columns[1 - direction]])
        is_joined = np.zeros(len(asked.sizes), np.bool_)  # The last entry takes what is not asked.
        for owners, atoms in self._walks(search, starts, direction):
            is_joined[asked.find([starts[owners], atoms])] = True
        return table.keep(is_joined[asked.numbers])

    def ways(self, search: Search, table: Bindings, counting: bool) -> Ints | None:
        grounded = self._open_directions(table)
        if len(grounded) != 1 or constant(MISSING) in self.ends:
            return None
        (direction,) = grounded
        if not counting:  # A path leads from an atom if one step does.
            tail = self.single_steps.ends[direction]
            rows = Bindings(table.size, {tail: table[self.ends[direction]]})
            return ints(search.can_meet(rows, self.single_steps.constraints))
        cases, numbers = table.cases(self.slots)
        sizes = np.zeros(cases.size, np.int64)
        for owners, _ in self._walks(search, cases[self.ends[direction]], direction):
            np.add.at(sizes, owners, 1)
        return sizes[numbers]

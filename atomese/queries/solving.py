"""The search: meet the constraints a whole table at a time, always the cheapest one next.

Costs are measured on the rows at hand, from the sizes of incoming sets, so a hub is reached last
and by look-up. A step that would make many rows takes its input in parts, which bounds memory.

A search that is asked for only some slots, or for a count, avoids most rows in two ways. It drops
each column as soon as nothing reads it, and merges the rows that are then equal. And where some
constraints are a branch, which grounds nothing that is read elsewhere, it only asks in how many
ways each row meets them. A count over a tree of clauses is thus a sum of products of degrees.
"""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from atomese.queries import weights
from atomese.queries.bindings import ROW, WEIGHT, Bindings, GlobRuns
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Flags, Ints, distinct

T = TypeVar("T")

CHUNK_ROWS = 1 << 15  # So many rows stay in the cache, and their memory is used again.

# The costs of steps that make no rows. A user's function sees only atoms of the right shape.
SHAPE_CHECK = -2
TEST = -1

_WORTH_A_SURVEY = 1 << 17
_FIRST_PIECE_ROWS = 16
_MOST_NESTED_BRANCHES = 100  # Each takes a few of Python's frames.
_MOST_SUBTRACTED = 6  # Each constraint that is counted by subtraction doubles the number of counts.

Pending: TypeAlias = tuple["Constraint", ...]
Made: TypeAlias = Bindings | Iterator[Bindings]


class Step(NamedTuple):
    """A way forward. Its cost is the most rows that it makes, and `then` is what it leaves."""

    cost: float
    run: Callable[[], Made]
    then: Pending = ()
    row_costs: Ints | None = None  # Each row's share of the cost, where rows differ.
    source_rows: float = 0  # It may make as many rows at once as its source holds already.
    # A quicker `run` for when no column of the table is read again, and rows are not counted.
    run_for_any_row: Callable[[], Made] | None = None

    def before(self, pending: Pending, at: int) -> "Step":
        """Return this step of ``pending[at]``, with the other constraints left for afterwards."""
        if len(pending) == 1:
            return self
        then = (*self.then, *pending[:at], *pending[at + 1 :])
        return Step(self.cost, self.run, then, *self[3:])


class Constraint:
    @property
    def slots(self) -> frozenset[int]:
        """The slots that this reads or grounds."""
        raise NotImplementedError

    def check(self, search: "Search", table: Bindings) -> Step | None:
        """Return a step that adds no rows, if enough is grounded for one."""
        return None

    def steps(self, search: "Search", table: Bindings, survey: bool) -> Iterator[Step]:
        """Yield the ways to ground more.

        With `survey`, yield instead those that are seldom best and cost a pass over the space to
        weigh: taking all the atoms of a type, or all the links under a label.
        """
        yield from ()

    def meet_alone(self, search: "Search", table: Bindings) -> Bindings | None:
        """Meet this as the last constraint on one row, if there is only one sensible way to.

        Weighing a step takes longer than a small query does, and is idle if it has no rival.
        """
        return None

    def ways(self, search: "Search", table: Bindings, counting: bool) -> Ints | None:
        """Count the ways in which each row meets this, if that is known without making them.

        Unless `counting`, any number above 0 may stand for some.
        """
        return None

    def ways_with(self, other: "Constraint", search: "Search", table: Bindings) -> Ints | None:
        """Like `ways`, for this and another constraint together."""
        return None

    def opposite(self) -> "Constraint | None":
        """Return a constraint that is met exactly where this is not, if few rows meet that one."""
        return None


class Search:
    """One run of one query. Use it under `reading`.

    With a limit, rows go through the steps in pieces that start small and double, so that the work
    done is in proportion to the work that the limit needed.
    """

    def __init__(self, space: AtomSpace, limit: int | None = None) -> None:
        self.space = space
        self.store = space._store
        self.glob_runs = GlobRuns()
        self.is_limited = limit is not None
        self.piece_rows = CHUNK_ROWS if limit is None else min(max(limit, 1), _FIRST_PIECE_ROWS)
        self._known: dict[Hashable, Any] = {}
        self._nested_branches = 0
        self.has_many_rows = False  # Whether some step has been large enough to want a relation.

    def unlimited(self) -> "Search":
        """Return a search that shares what this one knows, for work that no limit can cut short."""
        twin = copy.copy(self)
        twin.is_limited = False
        return twin

    def once(self, key: Hashable, find: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = find()
        found: T = self._known[key]
        return found

    def atoms(self, codes: frozenset[int] | None) -> Ints:
        return self.once(("atoms", codes), lambda: self.store.ids(codes))

    def population(self, codes: frozenset[int] | None) -> int:
        store = self.store
        counts = store.cached("type counts", store.type_counts, counts=False)
        return sum(count for code, count in counts.items() if codes is None or code in codes)

    def solve(
        self, table: Bindings, constraints: Sequence[Constraint], wanted: set[int] | None = None
    ) -> Iterator[Bindings]:
        """Yield, in non-empty chunks, every extension of the rows that meets the constraints.

        With `wanted`, only those slots are sure to be there, and their rows may repeat. If the
        table has a WEIGHT column, the weights of equal rows then add up to their full number.
        """
        given = tuple(constraints)
        pending = given
        # Tables that wait for their turn, each with the constraints that it has yet to meet.
        stack: list[tuple[Iterator[Bindings], Pending]] = []
        while True:
            if self.is_limited and table.size > self.piece_rows and not self._nested_branches:
                stack.append((iter([table.part(self.piece_rows, table.size)]), pending))
                table = table.part(0, self.piece_rows)
                self.piece_rows *= 2
            if table.size and pending:
                made, pending = self._advance(table, pending, wanted, pending is given)
                if isinstance(made, Bindings):
                    table = made
                    continue
                stack.append((made, pending))
            elif table.size:
                yield table
            if not stack:
                return
            tables, pending = stack[-1]
            table = next(tables, _NO_MORE)
            if table is _NO_MORE:
                stack.pop()

    def _advance(
        self, table: Bindings, pending: Pending, wanted: set[int] | None, is_start: bool
    ) -> tuple[Made, Pending]:
        """Take one step, and return what it makes and the constraints that are left."""
        if len(pending) == 1 and table.size == 1:
            met = pending[0].meet_alone(self, table)
            if met is not None:
                return met, ()
        check = first_check(self, table, pending)
        if check is not None:
            return check.run(), check.then
        if wanted is not None:
            branch = self._branch(table, pending, wanted, is_start)
            if branch:
                rest = tuple(each for each in pending if each not in branch)
                return self._past_branch(table, branch), rest
            table = table.merged(wanted | slots_of(pending))
        steps = self._steps(table, pending)
        parts = _parts(table, steps)
        if parts is not None:
            return parts, pending
        best = steps[0]
        if best.run_for_any_row is not None and wanted is not None:
            read_later = wanted | slots_of(best.then) | {WEIGHT}
            if read_later.isdisjoint(table.columns):
                return best.run_for_any_row(), best.then
        return best.run(), best.then

    def first_cost(self, table: Bindings, constraints: Sequence[Constraint]) -> float:
        """Return the cost of the step with which solving these constraints would begin."""
        pending = tuple(constraints)
        return (first_check(self, table, pending) or self._steps(table, pending)[0]).cost

    def _steps(self, table: Bindings, pending: Pending) -> list[Step]:
        """List the steps that are worth a thought, cheapest first."""
        found: list[Step] = []
        for survey in (False, True):
            found += all_steps(self, table, pending, survey)
            found.sort(key=attrgetter("cost"))
            if found and found[0].cost <= min(len(self.store) // 8, _WORTH_A_SURVEY):
                break
        return found

    def _branch(
        self, table: Bindings, pending: Pending, wanted: set[int], is_start: bool
    ) -> Pending:
        """Find constraints whose open slots are neither wanted nor shared with the others."""
        if self._nested_branches >= _MOST_NESTED_BRANCHES:
            return ()
        branches = [each for each, slots in _connected(table, pending) if slots.isdisjoint(wanted)]
        branch = min(branches, key=len, default=())
        if len(branch) < len(pending):
            return branch
        # All that is left is one branch. At the start, that is the very question being asked.
        # If no wanted column is carried along, merging rows on the way mostly saves as much.
        if is_start:
            return ()
        if len(branch) <= 2 or not wanted.isdisjoint(table.columns):
            return branch
        return branch if WEIGHT in table and self._subtracted(branch) else ()

    def _subtracted(self, constraints: Sequence[Constraint]) -> Constraint | None:
        """Pick a constraint to count by subtraction, which no longer ties its slots together."""
        found = [each for each in constraints if each.opposite() is not None]
        return found[0] if self.has_many_rows and 0 < len(found) <= _MOST_SUBTRACTED else None

    def _past_branch(self, table: Bindings, branch: Pending) -> Bindings:
        if WEIGHT not in table:
            return table.keep(self.can_meet(table, branch))
        ways = self._ways(table, branch, counting=True)
        return table.with_column(WEIGHT, weights.product(table[WEIGHT], ways)).keep(ways != 0)

    def can_meet(self, table: Bindings, constraints: Sequence[Constraint]) -> Flags:
        """Tell which rows can be extended to meet the constraints."""
        return np.not_equal(self._ways(table, constraints, counting=False), 0)

    def _ways(self, table: Bindings, constraints: Sequence[Constraint], counting: bool) -> Ints:
        """Count each row's extensions, once for all the rows that agree in what is read."""
        known = None
        if len(constraints) == 1:
            known = constraints[0].ways(self, table, counting)
        elif len(constraints) == 2:
            known = constraints[0].ways_with(constraints[1], self, table)
        if known is not None:
            return known
        subtracted = self._subtracted(constraints) if counting else None
        if subtracted is not None:
            rest = [each for each in constraints if each is not subtracted]
            opposite = cast(Constraint, subtracted.opposite())
            regardless = self._ways(table, rest, counting)
            failing = self._ways(table, [*rest, opposite], counting)
            return regardless - failing
        cases, numbers = table.cases(slots_of(constraints))
        if counting:
            cases = cases.weighted()
        ways = np.zeros(cases.size, np.int64)
        self._nested_branches += 1
        for chunk in self.solve(cases, constraints, {ROW}):
            if counting:
                ways = weights.added(ways, chunk[ROW], chunk[WEIGHT])
            else:
                ways[chunk[ROW]] = 1
                if ways.all():
                    break
        self._nested_branches -= 1
        return ways[numbers]


_NO_MORE = Bindings(0)


def slots_of(constraints: Iterable[Constraint]) -> frozenset[int]:
    return frozenset().union(*(constraint.slots for constraint in constraints))


def first_check(search: Search, table: Bindings, pending: Pending) -> Step | None:
    """Return the first check of a shape that is possible now, or else the first test."""
    test = None
    for at, constraint in enumerate(pending):
        step = constraint.check(search, table)
        if step is not None:
            if step.cost == SHAPE_CHECK:
                return step.before(pending, at)
            test = test or step.before(pending, at)
    return test


def all_steps(search: Search, table: Bindings, pending: Pending, survey: bool) -> Iterator[Step]:
    for at, constraint in enumerate(pending):
        for step in constraint.steps(search, table, survey):
            yield step.before(pending, at)


def _connected(table: Bindings, pending: Pending) -> list[tuple[Pending, set[int]]]:
    """Group the constraints that share slots which are still open, and list each group's."""
    groups: list[tuple[Pending, set[int]]] = []
    for constraint in pending:
        members: Pending = (constraint,)
        slots = {slot for slot in constraint.slots if slot not in table}
        apart = []
        for theirs, their_slots in groups:
            if slots.isdisjoint(their_slots):
                apart.append((theirs, their_slots))
            else:
                members = theirs + members
                slots |= their_slots
        groups = [*apart, (members, slots)]
    return groups


def _parts(table: Bindings, steps: list[Step]) -> Iterator[Bindings] | None:
    """Divide rows to plan for them separately, if some meet a hub or all make too many rows."""
    best = steps[0]
    if best.cost <= CHUNK_ROWS // 2 or table.size == 1:
        return None
    if best.row_costs is not None:
        least = np.min([step.row_costs for step in steps if step.row_costs is not None], axis=0)
        dearer = least < best.row_costs
        if 2 * least.sum() < best.cost and not dearer.all():
            return map(table.keep, (~dearer, dearer))
    if best.cost <= max(CHUNK_ROWS, best.source_rows):
        return None
    cuts = np.array([table.size // 2])
    if best.row_costs is not None:
        # Each part starts at a row where the running cost enters another chunk.
        chunks = best.row_costs.cumsum() // max(CHUNK_ROWS * 3 // 4, 1)
        cuts = np.diff(chunks).nonzero()[0] + 1
        cuts = cuts if len(cuts) else np.array([1])
    bounds = distinct(np.concatenate([[0], cuts, [table.size]])).tolist()
    return (table.part(start, stop) for start, stop in pairwise(bounds))

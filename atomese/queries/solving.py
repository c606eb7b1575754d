"""The search: meet the constraints a whole table at a time, always the cheapest one next.

Costs are measured on the rows at hand, from the sizes of incoming sets, so a hub is reached last
and by look-up. A step that would make many rows takes its input in halves, which bounds memory.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from atomese.queries.bindings import Bindings, GlobRuns, without_repeats
from atomese.queries.memory import Room
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Flags, Ints

T = TypeVar("T")

CHUNK_ROWS = 1 << 18

# The costs of steps that make no rows. A user's function sees only atoms of the right shape.
SHAPE_CHECK, TEST = -2, -1

_WORTH_A_SURVEY = 1 << 17
_FIRST_PIECE_ROWS = 16
_WEIGHT = 1 << 30  # A slot that no query uses.


class Step(NamedTuple):
    """A way forward. Its cost is the most rows that it makes, and `then` is what it leaves."""

    cost: float
    run: Callable[[], Bindings | Iterator[Bindings]]
    then: tuple["Constraint", ...] = ()
    row_costs: Ints | None = None  # Each row's share of the cost, where rows differ.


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


class Search:
    """One run of one query. Use it under `reading`.

    With a limit, rows go through the steps in pieces that start small and double, so that the work
    done is in proportion to the work that the limit needed.
    """

    def __init__(self, space: AtomSpace, limit: int | None = None) -> None:
        self.space, self.store, self.glob_runs = space, space._store, GlobRuns()
        self._in_pieces = limit is not None
        self.piece_rows = CHUNK_ROWS if limit is None else min(max(limit, 1), _FIRST_PIECE_ROWS)
        self._known: dict[Hashable, Any] = {}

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

    def options(self, table: Bindings, pending: Sequence[Constraint]) -> list[tuple[Step, int]]:
        """List the steps worth a thought, cheapest first, each with its constraint's index."""
        found = []
        for at, constraint in enumerate(pending):
            if step := constraint.check(self, table):
                if step.cost == SHAPE_CHECK:
                    return [(step, at)]
                found.append((step, at))
        if found:
            return found
        for survey in (False, True):
            for at, constraint in enumerate(pending):
                found += [(step, at) for step in constraint.steps(self, table, survey)]
            found.sort(key=lambda each: each[0].cost)
            if found and found[0][0].cost <= min(len(self.store) // 8, _WORTH_A_SURVEY):
                break
        return found

    def solve(
        self, table: Bindings, constraints: Sequence[Constraint], room: Room | None = None
    ) -> Iterator[Bindings]:
        """Yield, in non-empty chunks, every extension of the rows that meets the constraints.

        With `room`, refuse as soon as it is certain that they would not all fit.
        """
        stack = [(iter([table]), tuple(constraints))]
        while stack:
            tables, pending = stack[-1]
            if (table := next(tables, _NO_MORE)) is _NO_MORE:
                stack.pop()
            elif self._in_pieces and table.size > self.piece_rows:
                size, self.piece_rows = self.piece_rows, 2 * self.piece_rows
                stack.append((iter([table.part(size, table.size)]), pending))
                stack.append((iter([table.part(0, size)]), pending))
            elif table.size and not pending:
                yield table
            elif table.size:
                options = self.options(table, pending)
                step, at = options[0]
                if room is not None and step.cost > CHUNK_ROWS and not room.holds(step.cost):
                    self._count_ahead(table, pending, room)
                if (apart := _rows_apart(table, [step for step, _ in options])) is not None:
                    stack.append((iter([table.keep(~apart), table.keep(apart)]), pending))
                else:
                    made = step.run()
                    rest = (*step.then, *pending[:at], *pending[at + 1 :])
                    stack.append((iter([made]) if isinstance(made, Bindings) else made, rest))

    def _count_ahead(self, table: Bindings, pending: Sequence[Constraint], room: Room) -> None:
        """Count the result by extending just one of each set of rows that are extended alike."""
        keys = table.only(slots_of(pending).intersection(table.columns))
        numbers, firsts = keys.groups()
        if 2 * len(firsts) <= table.size:
            total, cases = 0, keys.take(firsts).bind(_WEIGHT, np.bincount(numbers))
            for chunk in self.solve(cases, pending):
                room.check(total := total + chunk[_WEIGHT].sum().item())


_NO_MORE = Bindings(0)


def slots_of(constraints: Iterable[Constraint]) -> frozenset[int]:
    return frozenset().union(*(constraint.slots for constraint in constraints))


def _rows_apart(table: Bindings, steps: list[Step]) -> Flags | None:
    """Pick rows to plan for separately: those that meet a hub on the best step, or else a half."""
    best = steps[0]
    if best.cost <= CHUNK_ROWS // 16 or table.size == 1:
        return None
    if best.row_costs is not None:
        least = np.min([step.row_costs for step in steps if step.row_costs is not None], axis=0)
        if 2 * least.sum() < best.cost and not (dearer := least < best.row_costs).all():
            return np.asarray(dearer)
    return np.arange(table.size) >= table.size // 2 if best.cost > CHUNK_ROWS else None


class Choice(Constraint):
    """Met by any of several lists of constraints. All of them ground the slots in `grounds`.

    The slots in `needs` are read by only some, so they are grounded first, by other constraints.
    """

    def __init__(
        self, alternatives: list[list[Constraint]], grounds: set[int], needs: set[int]
    ) -> None:
        self.alternatives, self.grounds, self.needs = alternatives, grounds, needs

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(self.grounds | self.needs)

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        def run() -> Iterator[Bindings]:
            chunks = (chunk for each in self.alternatives for chunk in search.solve(table, each))
            return without_repeats(chunks, [*{*table.columns, *self.grounds}], search.piece_rows)

        if not survey and all(slot in table for slot in self.needs):
            costs = (search.options(table, each)[0][0].cost for each in self.alternatives)
            yield Step(sum(max(cost, table.size) for cost in costs), run)


class Absence(Constraint):
    """Met by the rows that its own constraints cannot extend. `shared` are the outer variables."""

    def __init__(self, constraints: list[Constraint], shared: set[int], row_slot: int) -> None:
        self.constraints, self.shared, self.row_slot = constraints, shared, row_slot

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(self.shared)

    def check(self, search: Search, table: Bindings) -> Step | None:
        def run() -> Bindings:
            keys = table.only(self.shared)
            numbers, firsts = keys.groups()
            absent = np.ones(len(firsts), np.bool_)
            cases = keys.take(firsts).bind(self.row_slot, np.arange(len(firsts)))
            for chunk in search.solve(cases, self.constraints):
                absent[chunk[self.row_slot]] = False
                if not absent.any():
                    break
            return table.keep(absent[numbers])

        return Step(TEST, run) if all(slot in table for slot in self.shared) else None

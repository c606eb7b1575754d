"""The constraints that hold other constraints: a choice among several lists, and an absence."""

from collections.abc import Iterator

import numpy as np

from atomese.queries.bindings import ROW, Bindings, without_repeats
from atomese.queries.solving import TEST, Constraint, Search, Step


class Choice(Constraint):
    """Met by any of several lists of constraints. All of them ground the slots in `grounds`.

    The slots in `needs` are read by only some, so they are grounded first, by other constraints.
    Each row gets each grounding once, however many alternatives find it.
    """

    def __init__(
        self, alternatives: list[list[Constraint]], grounds: set[int], needs: set[int]
    ) -> None:
        self.alternatives = alternatives
        self.grounds = grounds
        self.needs = needs

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(self.grounds | self.needs)

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        if not survey and all(slot in table for slot in self.needs):
            costs = (search.first_cost(table, each) for each in self.alternatives)
            cost = sum(max(cost, table.size) for cost in costs)
            yield Step(cost, lambda: self._choose(search, table))

    def _choose(self, search: Search, table: Bindings) -> Iterator[Bindings]:
        new = self.grounds.difference(table.columns)
        rows = table.only(self.slots - new).with_column(ROW, np.arange(table.size))
        wanted = {ROW, *new}
        chunks = (chunk for each in self.alternatives for chunk in search.solve(rows, each, wanted))
        for found in without_repeats(chunks, list(wanted), search.piece_rows):
            yield table.take(found[ROW]).beside(found.only(new))


class Absence(Constraint):
    """Met by the rows that its own constraints cannot extend. `shared` are the outer variables."""

    def __init__(self, constraints: list[Constraint], shared: set[int]) -> None:
        self.constraints = constraints
        self.shared = shared

    @property
    def slots(self) -> frozenset[int]:
        return frozenset(self.shared)

    def check(self, search: Search, table: Bindings) -> Step | None:
        def run() -> Bindings:
            # A variable of the same name that is not shared is another variable.
            return table.keep(~search.can_meet(table.only(self.shared), self.constraints))

        return Step(TEST, run) if all(slot in table for slot in self.shared) else None

"""The work behind `AtomSpace.count`."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.terms import Term
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.queries import weights
from atomese.queries.bindings import WEIGHT, Bindings, merging, stacked
from atomese.queries.clauses import Clause, checked_clauses, checked_test
from atomese.queries.compiling import Query
from atomese.queries.matching import passing
from atomese.queries.memory import Room
from atomese.queries.row_tables import plain_cells
from atomese.queries.rows import Rows, RowTest
from atomese.queries.solving import CHUNK_ROWS, Search
from atomese.queries.templates import Variables
from atomese.spaces.space import AtomSpace


class RowCounts(Table):
    """How many rows of a query have each atom, as ``space.count(…, by=x)`` gives.

    It is a `Table` with a column of atoms for each variable, and the column ``"count"``. The
    largest count is first, and equal counts are in the order in which their atoms were added.

    Examples
    --------
    >>> space, x, y = AtomSpace(), Variable("x"), Variable("y")
    >>> _ = space.add_links(ListLink, map(Token, "abb"), map(Token, "bcd"))
    >>> counts = space.count(ListLink(x, y), by=x)
    >>> counts["x"].names, counts["count"].tolist(), dict(counts.table())
    (['b', 'a'], [2, 1], {'b': 2, 'a': 1})
    """

    def table(self) -> Table:
        """Return the counts beside plain data in place of atoms, as `Rows.table` gives.

        Returns
        -------
        Table
            A column for each variable, and the counts.
        """
        *names, _ = self.columns
        plain = {name: plain_cells(self[name]) for name in names}
        return Table(plain | {"count": self["count"]})


@reading
def count(
    space: AtomSpace,
    clauses: tuple[Clause, ...],
    by: Sequence[str | Term] | None,
    where: RowTest | None,
) -> int | RowCounts:
    query = Query(space._store, checked_clauses(clauses))
    search = Search(space)
    variables = Variables(query.variables, query.globs, search.glob_runs).chosen(by or ())
    if "count" in variables.slots:
        raise AtomeseValueError('cannot count by a variable named "count"; give it another name')
    slots = list(variables.slots.values())
    start = Bindings().weighted()
    where = checked_test(where)
    if where is None:
        chunks = search.solve(start, query.constraints, set(slots))
    else:
        chunks = passing(search, query, search.solve(start, query.constraints), where)
    if by is None:
        return sum(weights.total(chunk[WEIGHT]) for chunk in chunks)
    table = _largest_first(_summed(chunks, slots), slots)
    counts = weights.narrowed(table[WEIGHT])
    return RowCounts(Rows(space, variables, table).columns | {"count": counts})


def _summed(chunks: Iterator[Bindings], slots: list[int]) -> Bindings:
    """Add up the weights of equal rows."""
    columns = [*slots, WEIGHT]
    room = Room(3 * len(columns), "groups", "narrow it, or count by fewer variables")
    narrowed = (chunk.only(columns) for chunk in chunks)
    last = deque(merging(narrowed, slots, 2 * CHUNK_ROWS, room), maxlen=1)
    return stacked(last, columns)


def _largest_first(table: Bindings, slots: list[int]) -> Bindings:
    return table.take(np.lexsort([*(table[slot] for slot in reversed(slots)), -table[WEIGHT]]))

"""The work behind `AtomSpace.match` and `AtomSpace.rewrite`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from atomese.atoms.access import MISSING, reading, writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.errors import AtomeseValueError
from atomese.queries import weights
from atomese.queries.bindings import WEIGHT, Bindings, stacked, without_repeats
from atomese.queries.clauses import Clause, checked_clauses, checked_test
from atomese.queries.compiling import Query
from atomese.queries.memory import Room
from atomese.queries.rows import Rows, RowTest
from atomese.queries.solving import Search
from atomese.queries.templates import Variables
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import among, ints, joined

COUNT_AHEAD_ROWS = 1 << 20  # A result that passes this size is counted before more of it is built.


@reading
def match(
    space: AtomSpace,
    clauses: tuple[Clause, ...],
    where: RowTest | None = None,
    limit: int | None = None,
    select: Sequence[str | Term] | None = None,
) -> Rows:
    query = Query(space._store, checked_clauses(clauses))
    search = Search(space, limit)
    variables = Variables(query.variables, query.globs, search.glob_runs)
    if select is not None:
        variables = variables.chosen(select)
    slots = list(variables.slots.values())
    table = distinct_rows(search, query, slots, checked_test(where), limit, Room(len(slots)).check)
    return Rows(space, variables, table, clauses)


def distinct_rows(
    search: Search,
    query: Query,
    slots: list[int],
    where: RowTest | None,
    limit: int | None,
    check_size: Callable[[int], None],
) -> Bindings:
    """Find the rows of some of a query's variables, once each.

    `check_size` is told each time that more rows are certain, and may refuse them by raising.
    """
    has_all = len(slots) == len(query.variables)
    wanted = None if has_all or where is not None else set(slots)
    chunks = search.solve(Bindings(), query.constraints, wanted)
    if where is not None:
        chunks = passing(search, query, chunks, where, limit if has_all else None)
    if not has_all:
        chunks = without_repeats(chunks, slots, search.piece_rows)
    found = []
    size = 0
    for chunk in chunks if limit != 0 else ():
        if limit is not None:
            chunk = chunk.part(0, limit - size)
        if where is None and size <= COUNT_AHEAD_ROWS < size + chunk.size:
            _count_ahead(search.space, query, slots, limit, check_size)
        size += chunk.size
        check_size(size)
        found.append(chunk.only(slots))
        if size == limit or (size and not slots):
            break
    return found[0] if len(found) == 1 else stacked(found, slots)


def _count_ahead(
    space: AtomSpace,
    query: Query,
    slots: list[int],
    limit: int | None,
    check_size: Callable[[int], None],
) -> None:
    """Count rows without building them, so that too many are refused before they take memory.

    Rows that agree in the other variables differ in those that are kept. So the count for one
    choice of the others is a lower bound, and with no others it is exact.
    """
    search = Search(space)
    start = Bindings()
    others = set(query.variables.values()).difference(slots)
    if others:
        first = Search(space, limit=1)
        start = next(first.solve(start, query.constraints)).part(0, 1).only(others)
        search.glob_runs = first.glob_runs
    size = 0
    for chunk in search.solve(start.weighted(), query.constraints, set()):
        size += weights.total(chunk[WEIGHT])
        if limit is not None and size >= limit:
            check_size(limit)
            return
        check_size(size)


def passing(
    search: Search,
    query: Query,
    chunks: Iterable[Bindings],
    where: RowTest,
    limit: int | None = None,
) -> Iterator[Bindings]:
    """Keep the rows that pass a user's test, and stop calling it once `limit` of them have."""
    search.store.keep_new_ids()
    variables = Variables(query.variables, query.globs, search.glob_runs)
    for chunk in chunks:
        passed = (i for i, row in enumerate(Rows(search.space, variables, chunk)) if where(row))
        kept = chunk.take(ints(list(islice(passed, limit))))
        yield kept
        if limit is not None:
            limit -= kept.size


@writing
def rewrite(
    space: AtomSpace,
    clauses: tuple[Clause, ...],
    add: Sequence[Term],
    remove: Sequence[Term],
    recursive: bool,
    where: RowTest | None,
    limit: int | None,
) -> AtomArray:
    if not add and not remove:
        raise AtomeseValueError("rewrite needs a template: pass add=, remove= or both")
    store = space._store
    rows = match(space, clauses, where, limit)
    variables = rows._variables
    unwanted = joined(variables.find(store, template, rows._table) for template in remove)
    added = joined(variables.add(store, template, rows._table, []) for template in add)
    if len(unwanted):
        unwanted = unwanted[(unwanted != MISSING) & ~among(unwanted, added)]
        space.remove(AtomArray(space, unwanted), recursive)
    return AtomArray(space, added)

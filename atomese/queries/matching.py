"""The work behind `AtomSpace.match` and `AtomSpace.rewrite`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from atomese.atoms.access import MISSING, reading, writing
from atomese.atoms.atom import AtomArray
from atomese.atoms.terms import Term
from atomese.errors import AtomeseValueError
from atomese.queries.bindings import Bindings, stacked, without_repeats
from atomese.queries.compiling import Query
from atomese.queries.memory import Room
from atomese.queries.patterns import Clause, checked_clauses
from atomese.queries.rows import Rows, RowTest
from atomese.queries.solving import Search
from atomese.queries.templates import Variables, variable_name
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, among, ints


@reading
def match(
    space: AtomSpace,
    clauses: tuple[Clause, ...],
    where: RowTest | None = None,
    limit: int | None = None,
    select: Sequence[str | Term] | None = None,
) -> Rows:
    query, search = Query(space._store, checked_clauses(clauses)), Search(space, limit)
    variables = chosen = Variables(query.variables, query.globs, search.glob_runs)
    if select is not None:
        names = [variable_name(key, query.variables) for key in select]
        chosen = variables._replace(slots={name: query.variables[name] for name in names})
    slots = list(chosen.slots.values())
    room = Room(len(slots))
    keeps_every_row = where is None and limit is None and select is None
    chunks = search.solve(Bindings(), query.constraints, room if keeps_every_row else None)
    # Without a choice the variables settle every part, so no grounding comes twice.
    if query.has_choices:
        chunks = without_repeats(chunks, list(variables.slots.values()), search.piece_rows)
    if where is not None:
        chunks = passing(space, variables, chunks, where, limit if select is None else None)
    if select is not None:
        chunks = without_repeats(chunks, slots, search.piece_rows)
    found, size = [], 0
    for chunk in chunks if limit != 0 else ():
        if limit is not None and size + chunk.size > limit:
            chunk = chunk.part(0, limit - size)
        room.check(size := size + chunk.size)
        found.append(chunk.only(slots))
        if size == limit:
            break
    return Rows(space, chosen, stacked(found, slots))


def passing(
    space: AtomSpace,
    variables: Variables,
    chunks: Iterable[Bindings],
    where: RowTest,
    limit: int | None = None,
) -> Iterator[Bindings]:
    """Keep the rows that pass a user's test, and stop calling it once `limit` of them have."""
    for chunk in chunks:
        passed = (i for i, row in enumerate(Rows(space, variables, chunk)) if where(row))
        yield (kept := chunk.take(ints(list(islice(passed, limit)))))
        limit = None if limit is None else limit - kept.size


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
    store, rows = space._store, match(space, clauses, where, limit)
    variables, table = rows._variables, rows._table
    unwanted = _joined(variables.find(store, template, table) for template in remove)
    added = _joined(variables.add(store, template, table, []) for template in add)
    if len(unwanted):
        unwanted = unwanted[(unwanted != MISSING) & ~among(unwanted, added)]
        space.remove(AtomArray(space, unwanted), recursive)
    return AtomArray(space, added)


def _joined(columns: Iterable[Ints]) -> Ints:
    return np.concatenate([ints([]), *columns])

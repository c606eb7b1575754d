"""The work behind `AtomSpace.match` and `AtomSpace.rewrite`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from atomese.atoms.access import MISSING, reading, writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.atoms.types import Variable
from atomese.errors import AtomeseValueError
from atomese.queries.bindings import Bindings, GlobRuns, constant, stacked, without_repeats
from atomese.queries.compiling import Query
from atomese.queries.links import LABEL_CODES, LinkPattern
from atomese.queries.memory import Room
from atomese.queries.patterns import AnyOf, Clause, Quote, checked_clauses, checked_test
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
    keeps_every_row = where is None and limit is None and select is None
    is_simple = keeps_every_row and len(clauses) == 1
    if is_simple and (rows := _around_one_node(space, clauses[0])) is not None:
        return rows
    query, search = Query(space._store, checked_clauses(clauses)), Search(space, limit)
    where = checked_test(where)
    variables = chosen = Variables(query.variables, query.globs, search.glob_runs)
    if select is not None:
        names = [variable_name(key, query.variables) for key in select]
        chosen = variables._replace(slots={name: query.variables[name] for name in names})
    slots = list(chosen.slots.values())
    room = Room(len(slots))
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


def _around_one_node(space: AtomSpace, clause: Clause) -> Rows | None:
    """Match an ordered link of nodes and variables, or return None for any other clause.

    This commonest query needs no plan, and making one would take four fifths of its time.
    """
    if not isinstance(clause, Term) or (kind := clause.type) in (AnyOf, Quote) or kind.is_unordered:
        return None
    store, slots, members, start = space._store, dict[str, int](), [], None
    for position, part in enumerate(clause.out):
        if (code := part.type._code) == Variable._code:
            members.append(slots.setdefault(part.name, len(slots) + 1))
        elif part.type.is_link or code in Variable._family:
            return None
        else:
            members.append(constant(node := store.find_node(code, part.name)))
            if code not in LABEL_CODES:  # A label has many links, so start from another node.
                if start is not None:
                    return None
                start = node, position
    if start is None or start[0] == MISSING:
        return None
    links = store.incoming_of(start[0], (kind._code,), start[1])
    pattern = LinkPattern(0, kind, tuple(members), frozenset())
    table = pattern.take_apart(store, Bindings(len(links), {0: links}))
    return Rows(space, Variables(slots, set(), GlobRuns()), table)


def passing(
    space: AtomSpace,
    variables: Variables,
    chunks: Iterable[Bindings],
    where: RowTest,
    limit: int | None = None,
) -> Iterator[Bindings]:
    """Keep the rows that pass a user's test, and stop calling it once `limit` of them have."""
    space._store.keep_new_ids()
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

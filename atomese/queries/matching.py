"""`match` and `rewrite`, which an AtomSpace has as methods."""

from collections.abc import Callable

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.atom import AtomArray
from atomese.atoms.terms import Term
from atomese.queries.bindings import Bindings, check_size, stacked
from atomese.queries.compiling import Query
from atomese.queries.patterns import Clause, checked_clauses
from atomese.queries.rows import Row, Rows
from atomese.queries.solving import Search
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance, integer, wrong_type


@reading
def match(
    space: AtomSpace,
    *clauses: Clause,
    where: Callable[[Row], object] | None = None,
    limit: int | None = None,
) -> Rows:
    """Return each way to ground the variables so that every clause holds, exactly once.

    A clause is a term with `Variable`, `Glob`, `AnyOf` or `Quote` in it, a `Where` or an `Absent`.
    `where` keeps the rows that it returns true for, and `limit` stops early. Nothing is written.

    >>> space, x, y = AtomSpace(), Variable("x"), Variable("y")
    >>> _ = space.add_links(ListLink, map(Token, "abc"), map(Token, "bcd"))
    >>> match(space, ListLink(Token("a"), x), ListLink(x, y))
    <1 row>
      Row(x=(Token "b"), y=(Token "c"))
    """
    if where is not None and not callable(where):
        raise wrong_type("where", "a function of a row", where)
    limit = None if limit is None else integer("limit", limit, 0)
    query, search = Query(space._store, checked_clauses(clauses)), Search(space)
    slots = list(query.variables.values())

    def rows_of(table: Bindings) -> Rows:
        return Rows(space, query.variables, query.globs, table, search.glob_runs)

    def gathered(chunks: list[Bindings]) -> Bindings:
        table = stacked(chunks, slots)
        # Without a choice the variables settle every part, so no grounding comes twice.
        return table.distinct() if query.has_choices else table

    chunks, size = [], 0
    for chunk in search.solve(Bindings(), query.constraints):
        chunk = chunk.only(slots)
        if where is not None:
            chunk = chunk.keep(np.array([bool(where(row)) for row in rows_of(chunk)]))
        chunks.append(chunk)
        check_size(size := size + chunk.size)
        if limit is not None and size >= limit:
            chunks = [gathered(chunks)]
            if (size := chunks[0].size) >= limit:
                return rows_of(chunks[0].take(np.arange(limit)))
    return rows_of(gathered(chunks))


@writing
def rewrite(
    space: AtomSpace,
    *clauses: Clause,
    add: Term,
    where: Callable[[Row], object] | None = None,
    limit: int | None = None,
) -> AtomArray:
    """Add a template for each row of a `match`, and return its atom for each row.

    All the rows are found before anything is added, and either all is added or nothing.

    >>> space, x, y = AtomSpace(), Variable("x"), Variable("y")
    >>> _ = space.add(ListLink(Token("a"), Token("b")))
    >>> rewrite(space, ListLink(x, y), add=ListLink(y, x))
    <1 atom: (ListLink (Token "b") (Token "a"))>
    """
    template = instance("add", add, Term)
    rows = match(space, *clauses, where=where, limit=limit)
    return AtomArray(space, rows._instantiate(template, add=True))

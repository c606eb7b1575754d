"""The methods of `AtomSpace` that run queries. They hand their work up to `queries`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from atomese.atoms.atom import AtomArray
from atomese.atoms.terms import Term

if TYPE_CHECKING:
    from atomese.queries.patterns import Clause
    from atomese.queries.rows import Row, Rows
    from atomese.spaces.space import AtomSpace


def match(
    self: AtomSpace,
    *clauses: Clause,
    where: Callable[[Row], object] | None = None,
    limit: int | None = None,
) -> Rows:
    """Find each way to fill in the variables so that every clause holds.

    Parameters
    ----------
    %(query)s

    Returns
    -------
    Rows
        One row for each way, with the atom that each variable stands for.
    """
    from atomese.queries.matching import match

    return match(self, *clauses, where=where, limit=limit)


def rewrite(
    self: AtomSpace,
    *clauses: Clause,
    add: Term,
    where: Callable[[Row], object] | None = None,
    limit: int | None = None,
) -> AtomArray:
    """Add an atom for each row that `match` finds.

    Parameters
    ----------
    %(query)s
    add : Term
        The template to add, whose variables are filled in from each row.

    Returns
    -------
    AtomArray
        The template's atom for each row.
    """
    from atomese.queries.matching import rewrite

    return rewrite(self, *clauses, add=add, where=where, limit=limit)

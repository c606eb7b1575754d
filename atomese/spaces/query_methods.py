"""The methods of `AtomSpace` that run queries. They hand their work up to `queries`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.spaces.methods import SpaceMethods
from atomese.support.checks import instance, integer, items
from atomese.support.docstrings import fill_docstring

if TYPE_CHECKING:
    from atomese.queries.clauses import Clause
    from atomese.queries.counting import RowCounts
    from atomese.queries.rows import Rows, RowTest
    from atomese.queries.rules import Rule

QUERY_DOCS = {
    "query": """
        *clauses : Term or other clause
            The conditions that must all hold. A term may have `Variable`, `Glob`, `AnyOf` or
            `Quote` in it. The other clauses are `Where`, `Absent` and `Reaches`, and `Either`,
            `ForAll`, `Different` and `Less` from `atomese.queries`.
        where : callable, optional
            A test of each row. Only the rows for which it returns true are kept.""",
    "limit": """
        limit : int, optional
            Stop as soon as this many rows are found. By default all are found.""",
}


@fill_docstring(QUERY_DOCS)
class QueryMethods(SpaceMethods):
    """The part of `AtomSpace` that matches patterns and applies rules."""

    __slots__ = ()

    def match(
        self,
        *clauses: Clause,
        where: RowTest | None = None,
        limit: int | None = None,
        select: Term | str | Iterable[Term | str] | None = None,
    ) -> Rows:
        """Find each way to fill in the variables so that every clause holds. Nothing is written.

        Parameters
        ----------
        %(query)s
        %(limit)s
        select : Variable or str, or a list of them, optional
            Keep only these variables' columns, and each row of them once. `where` still sees all.

        Returns
        -------
        Rows
            One row for each way, with the atom that each variable stands for.

        Raises
        ------
        AtomeseValueError
            If the rows would not fit in the free memory, or would be over 100 million.

        Examples
        --------
        >>> space, x, y = AtomSpace(), Variable("x"), Variable("y")
        >>> _ = space.add_links(ListLink, map(Token, "abb"), map(Token, "bcd"))
        >>> len(space.match(ListLink(x, y)))
        3
        >>> sorted(space.match(ListLink(x, y), select=x)["x"].names)
        ['a', 'b']
        """
        import atomese.queries.matching as matching

        if limit is not None:
            limit = integer("limit", limit, 0)
        keys = None if select is None else _variables("select", select)
        return matching.match(self._as_space, clauses, where, limit, keys)

    @overload
    def count(self, *clauses: Clause, by: None = None, where: RowTest | None = None) -> int: ...
    @overload
    def count(
        self, *clauses: Clause, by: Term | str | Iterable[Term | str], where: RowTest | None = None
    ) -> RowCounts: ...
    def count(
        self,
        *clauses: Clause,
        by: Term | str | Iterable[Term | str] | None = None,
        where: RowTest | None = None,
    ) -> int | RowCounts:
        """Count the rows that `match` would find, without making them.

        Where the clauses form no cycle, the time follows the number of links rather than that of
        rows. A `where` function has to see each row, so prefer `Where`, `Different` and `Less`.

        Parameters
        ----------
        %(query)s
        by : Variable or str, or a list of them, optional
            Count separately for each atom of this variable, or each combination of these.

        Returns
        -------
        int or RowCounts
            The number of rows, which is exact at any size. With `by`, a table with a column of
            atoms for each variable and the column ``"count"``, the largest count first.

        Examples
        --------
        >>> space, (x, y, z) = AtomSpace(), map(Variable, "xyz")
        >>> _ = space.add_links(ListLink, map(Token, "abbc"), map(Token, "bcdd"))
        >>> space.count(ListLink(x, y), ListLink(y, z))
        3
        >>> list(space.count(ListLink(x, y), ListLink(y, z), by=x))
        [((Token "a"), 2), ((Token "b"), 1)]
        """
        from atomese.queries.counting import count

        return count(self._as_space, clauses, None if by is None else _variables("by", by), where)

    def rewrite(
        self,
        *clauses: Clause,
        add: Term | Iterable[Term] = (),
        remove: Term | Iterable[Term] = (),
        recursive: bool = False,
        where: RowTest | None = None,
        limit: int | None = None,
    ) -> AtomArray:
        """Add or remove atoms for each row that `match` finds.

        All the rows are found before anything is written, and either all is written or nothing. To
        repeat until nothing new follows, use `saturate`.

        Parameters
        ----------
        %(query)s
        %(limit)s
        add : Term or list of Term, optional
            The templates to add, whose variables are filled in from each row.
        remove : Term or list of Term, optional
            The templates whose atoms to remove, where they are there. An atom that `add` also
            spells stays, with its count and values.
        recursive : bool, default False
            Whether to remove also the links that hold a removed atom. Otherwise that is refused.

        Returns
        -------
        AtomArray
            The atom that `add` spells for each row, new or not. With several templates, those of
            the first come before those of the second.

        Examples
        --------
        >>> space, x, y = AtomSpace(), Variable("x"), Variable("y")
        >>> _ = space.add(ListLink(Token("a"), Token("b")))
        >>> space.rewrite(ListLink(x, y), add=ListLink(y, x), remove=ListLink(x, y))
        <1 atom: (ListLink (Token "b") (Token "a"))>
        """
        from atomese.queries.clauses import checked_templates
        from atomese.queries.matching import rewrite

        add = checked_templates("add", add)
        remove = checked_templates("remove", remove)
        if limit is not None:
            limit = integer("limit", limit, 0)
        recursive = instance("recursive", recursive, bool)
        return rewrite(self._as_space, clauses, add, remove, recursive, where, limit)

    def saturate(self, *rules: Rule, limit: int = 20_000_000) -> AtomArray:
        """Apply rules until nothing new follows from them.

        The result does not depend on the order of the rules. A rule with an `Absent` waits until
        the rules that could add what it looks for have finished.

        Parameters
        ----------
        *rules : Rule
            The rules to apply.
        limit : int, default 20,000,000
            The most atoms that may be added.

        Returns
        -------
        AtomArray
            The atoms that were added, each once, those inside nested templates included.

        Raises
        ------
        AtomeseValueError
            If an `Absent` looks for what its own rule leads to, or if the rules seem never to end:
            they pass `limit`, or their links grow over a thousand deeper or wider. The space is
            then as it was.

        Examples
        --------
        >>> space, (x, y, z) = AtomSpace(), map(Variable, "xyz")
        >>> _ = space.add_links(ListLink, map(Token, "abc"), map(Token, "bcd"))
        >>> len(space.saturate(Rule(ListLink(x, y), ListLink(y, z), add=ListLink(x, z))))
        3
        """
        from atomese.queries.rules import Rule
        from atomese.queries.saturation import saturate

        checked = [instance("each rule", rule, Rule) for rule in rules]
        return saturate(self._as_space, checked, integer("limit", limit, 0))


def _variables(name: str, given: Term | str | Iterable[Term | str]) -> list[Term | str]:
    if isinstance(given, Term | str):
        return [given]
    return list(items(name, given, "a variable or a list of them"))

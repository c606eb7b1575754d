"""The methods of `AtomSpace` that run queries. They hand their work up to `queries`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.spaces.methods import SpaceMethods
from atomese.support.checks import instance, integer, items
from atomese.support.docstrings import fill_docstring

if TYPE_CHECKING:
    from atomese.queries.patterns import Clause
    from atomese.queries.rows import Rows, RowTest
    from atomese.queries.rules import Rule

QUERY_DOCS = {
    "query": """
        *clauses : Term, Where, Absent, Either or ForAll
            The conditions that must all hold. A term may have `Variable`, `Glob`, `AnyOf` or
            `Quote` in it. `Either` and `ForAll` are in `atomese.queries`.
        where : callable, optional
            A test of each row. Only the rows for which it returns true are kept.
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

        if isinstance(select, Term | str):
            select = [select]
        elif select is not None:
            select = list(items("select", select, "a variable or a list of them"))
        return matching.match(self._as_space, clauses, where, _checked(limit), select)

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
        from atomese.queries.matching import rewrite
        from atomese.queries.patterns import checked_templates

        add, remove = checked_templates("add", add), checked_templates("remove", remove)
        recursive = instance("recursive", recursive, bool)
        return rewrite(self._as_space, clauses, add, remove, recursive, where, _checked(limit))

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


def _checked(limit: int | None) -> int | None:
    return None if limit is None else integer("limit", limit, 0)

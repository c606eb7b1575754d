"""What a query is written in, besides ordinary terms with variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Glob, Link, check_type
from atomese.atoms.values import Key, frozen, frozen_key
from atomese.display.printing import clip, preview
from atomese.errors import AtomeseValueError
from atomese.support.checks import instance, integer, items, wrong_type

AnyOf = Link.subtype("AnyOfLink", "In a query, matches whatever one of its members matches.")
Quote = Link.subtype("QuoteLink", "In a query, matches its member as it stands, variables and all.")

Clause: TypeAlias = "Term | Where | Absent"


class Where:
    """A clause of a query whose atom must also pass some tests.

    ``Where(x, type=Word)`` gives a variable a type. Tests run as soon as their atom is known, so
    they cut the search short. On a glob, each test but `length` applies to every member.

    Parameters
    ----------
    pattern : Term
        A variable, a glob, or a link with variables in it.
    type : AtomType or iterable of AtomType, optional
        The type that the atom must have, or several that it may have.
    subtypes : bool, default True
        Whether the subtypes of `type` pass too.
    name : str or callable, optional
        A name to equal, or a function of the name. A link has no name, and fails.
    count : int or callable, optional
        A count to equal, or a function of the count.
    min_count : int, default 0
        The least count that passes.
    values : dict, optional
        For each key, a value to equal or a function of the value. An atom without the key fails.
    length : int or callable, optional
        For a glob only: its number of members, or a function of that number.

    Examples
    --------
    >>> space = AtomSpace()
    >>> space.add_nodes(Word, ["the", "The", "a"]).increment([9, 2, 1])
    >>> space.match(Where(Variable("w"), type=Word, name=str.islower, min_count=2))["w"]
    <1 atom: (Word "the")>
    """

    def __init__(
        self,
        pattern: Term,
        *,
        type: AtomType | Iterable[AtomType] | None = None,
        subtypes: bool = True,
        name: str | Callable[[str], object] | None = None,
        count: int | Callable[[int], object] | None = None,
        min_count: int = 0,
        values: Mapping[Any, object] | None = None,
        length: int | Callable[[int], object] | None = None,
    ) -> None:
        self.pattern = instance("the pattern of a Where", pattern, Term)
        if length is not None and not pattern.type.is_a(Glob):
            raise AtomeseValueError(f"length= is for a glob, and {pattern!r} is none")
        if not (name is None or isinstance(name, str) or callable(name)):
            raise wrong_type("name", "a str or a function, such as a regex's `search`", name)
        if not isinstance(values, Mapping | None):
            raise wrong_type("values", "a dict from keys to values or functions", values)
        kinds = [type] if isinstance(type, AtomType) else type
        self.types = None if kinds is None else [*map(check_type, items("type", kinds, "a type"))]
        self.subtypes = instance("subtypes", subtypes, bool)
        self.name, self.min_count = name, integer("min_count", min_count, 0)
        self.count, self.length = _number_test("count", count), _number_test("length", length)
        self.values: dict[Key, Any] = {
            frozen_key(key): test if callable(test) else frozen(test)
            for key, test in (values or {}).items()
        }

    @property
    def _codes(self) -> frozenset[int] | None:
        """The codes of the types that pass, as they are declared now; None if all do."""
        if self.types is None:
            return None
        return frozenset(c for t in self.types for c in (t._family if self.subtypes else [t._code]))

    def __repr__(self) -> str:
        return f"Where({self.pattern!r}, …)"


def _number_test(name: str, test: Any) -> Any:
    return test if test is None or callable(test) else integer(name, test, 0)


class Absent:
    """A clause of a query that holds where its own clauses, taken together, match nothing.

    A variable that appears only inside is its own, and is no column of the result. A `Where` for
    such a variable goes inside too.

    Parameters
    ----------
    *clauses : Term, Where or Absent
        One or more clauses, as for `AtomSpace.match`.

    Examples
    --------
    >>> space, x = AtomSpace(), Variable("x")
    >>> _ = space.add(ListLink(Token("a"), Token("b")))
    >>> space.match(Where(x, type=Token), Absent(ListLink(x, Variable("any"))))["x"]
    <1 atom: (Token "b")>
    """

    def __init__(self, *clauses: Clause) -> None:
        self.clauses = checked_clauses(clauses)

    def __repr__(self) -> str:
        shown = ("Absent(…)" if isinstance(c, Absent) else repr(c) for c in self.clauses)
        return clip(f"Absent({preview(shown, len(self.clauses))})")


def checked_clauses(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    if not clauses:
        raise AtomeseValueError('give at least one clause, such as ListLink(Variable("x"), …)')
    for clause in clauses:
        if not isinstance(clause, Term | Where | Absent):
            raise wrong_type("each clause", "a term, a Where or an Absent", clause)
    return clauses


def quoted_term(quote: Term) -> Term:
    if len(quote.out) != 1:
        raise AtomeseValueError(f"a Quote holds one term, and {quote!r} does not")
    return quote.out[0]


def single_atom(pattern: Term) -> Term:
    """Refuse a glob where a pattern must stand for one atom."""
    if pattern.type.is_a(Glob):
        raise AtomeseValueError(f"{pattern!r} stands for members of a link, and must be in one")
    return pattern

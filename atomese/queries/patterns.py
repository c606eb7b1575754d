"""What a query is written in, besides ordinary terms with variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Glob, Link, check_type, library_type
from atomese.atoms.values import Key, frozen, frozen_key
from atomese.display.printing import clip, preview
from atomese.errors import AtomeseValueError
from atomese.support import checks
from atomese.support.arrays import Ints
from atomese.support.checks import instance, integer, items, wrong_type

AnyOf = library_type(Link, "AnyOfLink", "In a query, matches whatever one of its members matches.")
Quote = library_type(
    Link, "QuoteLink", "In a query, matches its member as it stands, variables and all."
)

Clause: TypeAlias = "Term | Where | Absent | Either"
T = TypeVar("T")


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
    number : number or callable, optional
        A number to equal, or a function of the number. Only a `NumberNode` of one number passes.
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
        number: float | Callable[[Any], object] | None = None,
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
        self.number = number if number is None or callable(number) else _exact(number)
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


def _exact(number: float) -> int | float:
    checked = checks.number("number", number)
    return int(number) if isinstance(number, Integral) else checked


def _number_test(name: str, test: Any) -> Any:
    return test if test is None or callable(test) else integer(name, test, 0)


class Absent:
    """A clause of a query that holds where its own clauses, taken together, match nothing.

    A variable that appears only inside is its own, and is no column of the result. A `Where` for
    such a variable goes inside too.

    Parameters
    ----------
    *clauses : Term, Where, Absent, Either or ForAll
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
        return clip(f"Absent({_briefly(self.clauses)})")


class ForAll(Absent):
    """A clause of a query that holds where every match of some clauses also satisfies others.

    It holds too where the first clauses match nothing. A variable that appears only inside is its
    own, and is no column of the result.

    Parameters
    ----------
    *clauses : Term, Where, Absent, Either or ForAll
        The clauses that say which cases to look at.
    then : clause or list of clauses
        What must hold in each of those cases.

    Examples
    --------
    The tokens whose every successor is a vowel:

    >>> space, x, y, z = AtomSpace(), Variable("x"), Variable("y"), Variable("z")
    >>> _ = space.add_links(ListLink, map(Token, "bbcc"), map(Token, "aeat"))
    >>> vowels_only = ForAll(ListLink(x, z), then=Where(z, name="aeiou".__contains__))
    >>> space.match(ListLink(x, y), vowels_only, select=x)["x"]
    <1 atom: (Token "b")>
    """

    def __init__(self, *clauses: Clause, then: Clause | Iterable[Clause]) -> None:
        super().__init__(*checked_clauses(clauses), Absent(*_conjunction("then", then)))

    def __repr__(self) -> str:
        return clip(f"ForAll({_briefly(self.clauses[:-1])}, then=…)")


class Either:
    """A clause of a query that holds where at least one of several lists of clauses does.

    A variable is a column of the result if every alternative has it, or if a clause outside does.
    Any other variable is its alternative's own. A row that several alternatives find comes once.

    Parameters
    ----------
    *alternatives : clause or list of clauses
        Each alternative, whose clauses must all hold. It may have its own `Where` and `Absent`.

    Examples
    --------
    What is one step or two from "a":

    >>> space, a, x, y = AtomSpace(), Token("a"), Variable("x"), Variable("y")
    >>> _ = space.add_links(ListLink, map(Token, "abc"), map(Token, "bcd"))
    >>> rows = space.match(Either(ListLink(a, x), [ListLink(a, y), ListLink(y, x)]))
    >>> rows.variables, sorted(rows["x"].names)
    (('x',), ['b', 'c'])
    """

    def __init__(self, *alternatives: Clause | Iterable[Clause]) -> None:
        if not alternatives:
            raise AtomeseValueError("give Either at least one alternative")
        self.alternatives = tuple(_conjunction("an alternative", each) for each in alternatives)

    def __repr__(self) -> str:
        shown = (f"[{_briefly(each)}]" for each in self.alternatives)
        return clip(f"Either({preview(shown, len(self.alternatives))})")


class Among(Where):
    """A clause whose atom is one of some distinct ids. Rules join fresh atoms by it."""

    def __init__(self, pattern: Term, ids: Ints) -> None:
        super().__init__(pattern)
        self.ids = ids


def _briefly(clauses: Sequence[Clause]) -> str:
    shown = (repr(c) if isinstance(c, Term | Where) else f"{type(c).__name__}(…)" for c in clauses)
    return preview(shown, len(clauses))


def _conjunction(name: str, given: Clause | Iterable[Clause]) -> tuple[Clause, ...]:
    if isinstance(given, Term | Where | Absent | Either):
        return (given,)
    return checked_clauses(tuple(items(name, given, "a clause or a list of clauses")))


def checked_templates(name: str, given: Term | Iterable[Term]) -> tuple[Term, ...]:
    terms = [given] if isinstance(given, Term) else items(name, given, "a term or a list of terms")
    return tuple(instance(f"a template of {name}=", term, Term) for term in terms)


def checked_test(where: T) -> T:
    if where is not None and not callable(where):
        raise wrong_type("where", "a function of a row", where)
    return where


def pattern_of(clause: Term | Where) -> Term:
    return clause.pattern if isinstance(clause, Where) else clause


def parts_of(root: Term, *, quoted: bool = False) -> Iterator[Term]:
    """Yield a term and all that it holds, each once. Only if `quoted` is a `Quote` looked into."""
    seen, pending = set(), [root]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            if quoted or part.type is not Quote:
                pending += reversed(part.out)


def checked_clauses(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    if not clauses:
        raise AtomeseValueError('give at least one clause, such as ListLink(Variable("x"), …)')
    for clause in clauses:
        if not isinstance(clause, Term | Where | Absent | Either):
            raise wrong_type(
                "each clause", "a term, a Where, an Absent, an Either or a ForAll", clause
            )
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

"""The clauses of a query, besides patterns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Glob, Variable, check_type
from atomese.atoms.values import Key, frozen, frozen_key
from atomese.display.printing import clip, preview
from atomese.errors import AtomeseValueError
from atomese.queries.patterns import AnyOf, parts_of, single_atom, variables_in
from atomese.support import checks
from atomese.support.arrays import Ints
from atomese.support.checks import instance, integer, items, wrong_type

Clause: TypeAlias = "Term | Where | Absent | Either | Reaches | Comparison"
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
        self.name = name
        self.min_count = integer("min_count", min_count, 0)
        self.number = number if number is None or callable(number) else _exact(number)
        self.count = _number_test("count", count)
        self.length = _number_test("length", length)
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
    *clauses : Term or other clause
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
    *clauses : Term or other clause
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


class Reaches:
    """A clause of a query that holds where a path of one or more steps leads from here to there.

    Each pair of ends comes once, however many paths join them. An atom reaches itself only if it
    lies on a cycle. The variables of the step belong to the step alone, so the rest of the query
    may use the same names for other things.

    Parameters
    ----------
    step : clause or list of clauses
        What one step is, such as ``ListLink(x, y)``. A step leads from the variable that appears
        first to the one that appears second. Use a `Where` to follow only some links.
    start : Term
        Where the path starts: an atom, or a variable.
    end : Term
        Where the path ends: an atom, or a variable. With a variable as `start` and an atom here,
        the path is followed backward.
    along : pair of Variable, optional
        The variables from which and to which a step leads. This is needed if the step has more
        than two. The others may stand for other atoms at each step.

    Examples
    --------
    >>> space, (x, y, z) = AtomSpace(), map(Variable, "xyz")
    >>> _ = space.add_links(ListLink, map(Word, ["dog", "mammal"]), map(Word, ["mammal", "animal"]))
    >>> sorted(space.match(Reaches(ListLink(x, y), Word("dog"), z))["z"].names)
    ['animal', 'mammal']
    >>> space.match(Reaches(ListLink(x, y), z, Word("mammal")))["z"].names
    ['dog']
    """

    def __init__(
        self,
        step: Clause | Iterable[Clause],
        start: Term,
        end: Term,
        *,
        along: Iterable[Term] | None = None,
    ) -> None:
        self.step = _conjunction("the step", step)
        self.start = _variable_or_atom("the start of a Reaches", start)
        self.end = _variable_or_atom("the end of a Reaches", end)
        if along is None:
            self.along = tuple(_variables_of(self.step))
        else:
            listed = items("along", along, "two variables")
            self.along = tuple(instance("each of along", each, Term) for each in listed)
        are_variables = all(each.type is Variable for each in self.along)
        if len(set(self.along)) != 2 or len(self.along) != 2 or not are_variables:
            found = preview(map(repr, self.along), len(self.along)) or "none"
            raise AtomeseValueError(
                f"a step leads from one variable to another, and here there are {found}; "
                "write it with two variables, or name two of them as in along=(x, y)"
            )

    def __repr__(self) -> str:
        return clip(f"Reaches({_briefly(self.step)}, {self.start!r}, {self.end!r})")


def _variables_of(clauses: Sequence[Clause]) -> list[Term]:
    """List the variables that would be the columns of these clauses' rows."""
    found: list[Term] = []
    for clause in clauses:
        if isinstance(clause, Either):
            first, *others = map(_variables_of, clause.alternatives)
            found += [each for each in first if all(each in other for other in others)]
        else:
            found += variables_found_by(clause)
    return list(dict.fromkeys(found))


def _variable_or_atom(name: str, given: Term) -> Term:
    term = single_atom(instance(name, given, Term))
    if term.type.is_link and (variables_in(term) or any(p.type is AnyOf for p in parts_of(term))):
        raise AtomeseValueError(
            f"{name} is a variable or one atom, and {term!r} is a pattern; put a variable there"
        )
    return term


class Comparison:
    """A clause that compares atoms which other clauses find."""

    def __init__(self, terms: Sequence[Term]) -> None:
        kind = type(self).__name__
        self.terms = [_variable_or_atom(f"what {kind} compares", term) for term in terms]
        if len(terms) < 2 or not any(term.type.is_a(Variable) for term in terms):
            raise AtomeseValueError(f"{kind} compares a variable with another, or with an atom")

    def __repr__(self) -> str:
        return clip(f"{type(self).__name__}({_briefly(self.terms)})")


class Different(Comparison):
    """A clause of a query that holds where no two of some atoms are the same.

    Parameters
    ----------
    *terms : Term
        Two or more variables or atoms. Other clauses must find the variables.

    Examples
    --------
    >>> space, (x, y, z) = AtomSpace(), map(Variable, "xyz")
    >>> _ = space.add_links(ListLink, Token("a"), map(Token, "bcd"))
    >>> space.count(ListLink(x, y), ListLink(x, z), Different(y, z))
    6
    """

    def __init__(self, *terms: Term) -> None:
        super().__init__(terms)


class Less(Comparison):
    """A clause of a query that holds where one atom sorts before another.

    Atoms sort by type and then by name, but NumberNodes by size and instances by stream and
    position. NaN is neither less nor greater than anything.

    Parameters
    ----------
    left : Term
        A variable that another clause finds, or an atom such as ``NumberNode(5)``.
    right : Term
        Likewise. At least one of the two is a variable.
    or_equal : bool, default False
        Whether the clause also holds where the two are the same atom.

    Examples
    --------
    >>> space, (x, y, z) = AtomSpace(), map(Variable, "xyz")
    >>> _ = space.add_links(ListLink, Token("a"), map(Token, "bcd"))
    >>> space.count(ListLink(x, y), ListLink(x, z), Less(y, z))
    3
    """

    def __init__(self, left: Term, right: Term, *, or_equal: bool = False) -> None:
        super().__init__([left, right])
        self.or_equal = instance("or_equal", or_equal, bool)


_CLAUSE_TYPES = Term, Where, Absent, Either, Reaches, Comparison


class Among(Where):
    """A clause whose atom is one of some distinct ids. Rules join fresh atoms by it."""

    def __init__(self, pattern: Term, ids: Ints) -> None:
        super().__init__(pattern)
        self.ids = ids


def _briefly(clauses: Sequence[Clause]) -> str:
    shown = (repr(c) if isinstance(c, Term | Where) else f"{type(c).__name__}(…)" for c in clauses)
    return preview(shown, len(clauses))


def _conjunction(name: str, given: Clause | Iterable[Clause]) -> tuple[Clause, ...]:
    if isinstance(given, _CLAUSE_TYPES):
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


def variables_found_by(clause: Clause) -> list[Term]:
    """List the variables that a clause grounds by itself. For an `Either`, ask each alternative."""
    if isinstance(clause, Reaches):
        return [end for end in (clause.start, clause.end) if end.type.is_a(Variable)]
    if isinstance(clause, Term | Where) and not pattern_of(clause).type.is_a(Glob):
        return variables_in(pattern_of(clause))
    return []


def checked_clauses(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    if not clauses:
        raise AtomeseValueError('give at least one clause, such as ListLink(Variable("x"), …)')
    for clause in clauses:
        if not isinstance(clause, _CLAUSE_TYPES):
            raise wrong_type("each clause", "a term, or a clause such as Where or Absent", clause)
    return clauses

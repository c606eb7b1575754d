"""The typed language of programs: its kinds of value, its constants, and its table of links."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

import regex

from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.terms import Term, fold
from atomese.atoms.types import AtomType, Link, Node, NumberNode, check_type, library_type
from atomese.display.printing import clip
from atomese.errors import AtomeseTypeError, AtomeseValueError
from atomese.learning.programs.gaps import GapSide
from atomese.statistics.readers.protocol import DIRECTIONS, Direction
from atomese.support.checks import instance, number, ordered, wrong_type

MAX_ATOMS = 10_000
MAX_DEPTH = 100


class Kind(Enum):
    """The type of a value in a program. A number also fits wherever a signal does.

    Attributes
    ----------
    CUTS
        A bool for each gap. A whole program gives cuts.
    SIGNAL
        A float for each gap.
    NUMBER
        One float.
    CONTEXT
        A tuple of `GapSide`.
    SYMBOLS
        A function that tells whether a symbol is in a set.
    """

    CUTS = "cuts"
    SIGNAL = "a signal"
    NUMBER = "a number"
    CONTEXT = "a context"
    SYMBOLS = "a set of symbols"

    def _fits(self, wanted: Kind) -> bool:
        return self is wanted or (self is Kind.NUMBER and wanted is Kind.SIGNAL)


@dataclass(frozen=True)
class Primitive:
    """What a type of link or node means in a program. A node's function parses its name."""

    inputs: tuple[Kind, ...]
    output: Kind
    function: Callable[..., Any]
    variadic: bool = False
    constants: tuple[float, ...] = ()
    whole_line: bool = False

    def slots(self, count: int) -> tuple[Kind, ...]:
        return self.inputs[:1] * max(count, 2) if self.variadic else self.inputs


PRIMITIVES: dict[AtomType, Primitive] = {}


def primitive(
    name: str | AtomType,
    inputs: Iterable[Kind],
    output: Kind,
    *,
    constants: Iterable[float] = (0.5, 1, 2),
    variadic: bool = False,
    whole_line: bool = False,
    doc: str = "",
) -> Callable[[Callable[..., Any]], AtomType]:
    """Register the decorated function as a type of link that programs and searches can use.

    The function takes the text's `Gaps` and a value for each of `inputs`, and returns a new value.
    Registering a name again replaces your earlier function. A snapshot holds no code, so register
    a primitive again before loading a model that uses it.

    Parameters
    ----------
    name : str or AtomType
        The name of the new link type, or a link type that exists.
    inputs : iterable of Kind
        The kind of each of the link's members.
    output : Kind
        The kind of value that the function returns, which cannot be a number.
    constants : iterable of float, default (0.5, 1, 2)
        The values that a search draws for an input that is a number.
    variadic : bool, default False
        Whether it takes two or more values. It must then be commutative and associative.
    whole_line : bool, default False
        Whether it depends on far parts of a line, and so is not drawn if lines are cut in pieces.
    doc : str, optional
        What `help` says about the link. The default is the function's docstring.

    Returns
    -------
    callable
        A decorator, which returns the link type in place of the function.

    Raises
    ------
    AtomeseValueError
        If the name is that of a built-in primitive.

    Examples
    --------
    >>> from atomese.learning.programs import Kind, primitive
    >>> @primitive("RootLink", [Kind.SIGNAL], Kind.SIGNAL)
    ... def RootLink(gaps, signal):
    ...     return signal**0.5
    """
    kinds = tuple(instance("an input", kind, Kind) for kind in ordered("inputs", inputs, "a list"))
    numbers = tuple(
        number("a constant", each) for each in ordered("constants", constants, "a list")
    )
    if instance("output", output, Kind) is Kind.NUMBER or not numbers:
        raise AtomeseValueError("a primitive cannot return a number, nor have no constants")
    if variadic and set(kinds) != {output}:
        raise AtomeseValueError("a variadic primitive returns the one kind of value that it takes")
    link = library_type(Link, name) if isinstance(name, str) else check_type(name, link=True)

    def register(function: Callable[..., Any]) -> AtomType:
        if not callable(function):
            raise wrong_type("a primitive", "a function", function)
        if link in PRIMITIVES and is_built_in(link):
            raise AtomeseValueError(f"{link} is a built-in primitive; choose another name")
        PRIMITIVES[link] = Primitive(kinds, output, function, variadic, numbers, whole_line)
        takes = ", ".join(kind.value for kind in kinds)
        if variadic:
            takes += ", …"
        link.__doc__ = f"{link}({takes}) gives {output.value}. {doc or function.__doc__ or ''}"
        return link

    return register


def is_built_in(kind: AtomType) -> bool:
    return str(getattr(PRIMITIVES[kind].function, "__module__", "")).startswith(__package__)


def _constant(name: str, output: Kind, parse: Callable[[str], Any], doc: str) -> AtomType:
    node = library_type(Node, name, doc)
    PRIMITIVES[node] = Primitive((), output, parse)
    return node


def _number(name: str) -> float:
    value = float(name)
    if not math.isfinite(value):
        raise ValueError("a number must be finite")
    return value


def _context(name: str, doc: str, *directions: Direction) -> AtomType:
    def sides(length: str) -> tuple[GapSide, ...]:
        if not (length.isdecimal() and 1 <= int(length) < MAX_ORDER):
            raise ValueError(f"a context is named by its length, from 1 to {MAX_ORDER - 1}")
        return tuple(GapSide(int(length), direction) for direction in directions)

    return _constant(name, Kind.CONTEXT, sides, doc)


def _unicode_class(name: str) -> Callable[[str], object]:
    if regex.fullmatch("[A-Za-z_]+", name):
        with suppress(regex.error):
            return regex.compile(rf"\p{{{name}}}+").fullmatch
    raise ValueError("name a Unicode property or script, such as Digit or Han")


PRIMITIVES[NumberNode] = Primitive((), Kind.NUMBER, _number)
ForwardNode = _context("ForwardNode", "So many symbols before a gap.", "forward")
BackwardNode = _context("BackwardNode", "So many symbols after a gap.", "backward")
BothWaysNode = _context("BothWaysNode", "So many symbols on each side.", *DIRECTIONS)
SymbolNode = _constant("SymbolNode", Kind.SYMBOLS, lambda name: name.__eq__, "The symbol it names.")
UnicodeNode = _constant("UnicodeNode", Kind.SYMBOLS, _unicode_class, "A Unicode class or script.")

CONTEXT_TYPES = (ForwardNode, BackwardNode, BothWaysNode)


def numeral(value: float, digits: int = 17) -> Term:
    """Make the NumberNode for a value, rounded to so many significant digits."""
    rounded = float(f"{min(max(value, -1e300), 1e300):.{digits}g}") + 0.0  # Zero has no sign.
    return NumberNode(rounded)


def kind_of(term: Term) -> Kind:
    return PRIMITIVES[term.type].output


def size_of(term: Term) -> int:
    """Count a program's atoms as a tree: a shared part counts each time."""
    return 1 + sum(map(size_of, term.out))


def parts_of(term: Term) -> list[Term]:
    return [term, *(part for member in term.out for part in parts_of(member))]


def check_program(program: Term, wanted: Kind | None = Kind.CUTS) -> Kind:
    """Return the kind of value that a term computes, or say what is wrong with it.

    Parameters
    ----------
    program : Term
        A program, or a part of one.
    wanted : Kind or None, default Kind.CUTS
        The kind that it must give. None accepts any.

    Returns
    -------
    Kind
        The kind that it gives.

    Raises
    ------
    AtomeseTypeError
        If an atom is no primitive, or a value is of the wrong kind.
    AtomeseValueError
        If a constant is malformed, or the program has over 10,000 atoms or is over 100 deep.

    Examples
    --------
    >>> from atomese.learning import programs as p
    >>> p.check_program(p.FreedomLink(p.ForwardNode("2")), wanted=None)
    <Kind.SIGNAL: 'a signal'>
    """

    # Each part is folded into its kind, its size and its depth.
    def node(term: Term) -> tuple[Kind, int, int] | None:
        if term.type not in PRIMITIVES:
            raise AtomeseTypeError(f"{term.type} is no primitive; register it with @primitive")
        if term.type.is_link:
            return None
        try:
            PRIMITIVES[term.type].function(term.name)
        except ValueError as error:
            raise AtomeseValueError(f"{term!r} is no constant: {clip(str(error))}") from None
        return kind_of(term), 1, 1

    def link(term: Term, members: list[tuple[Kind, int, int]]) -> tuple[Kind, int, int]:
        _check_inputs(term, [kind for kind, _, _ in members])
        size = 1 + sum(size for _, size, _ in members)
        depth = 1 + max((depth for _, _, depth in members), default=0)
        if size > MAX_ATOMS or depth > MAX_DEPTH:
            raise AtomeseValueError(f"a program has at most {MAX_ATOMS:,} atoms, {MAX_DEPTH} deep")
        return kind_of(term), size, depth

    kind = fold(instance("a program", program, Term), node, link)[0]
    if wanted is not None and not kind._fits(wanted):
        advice = "; put it under an AtLeastLink" if kind is Kind.SIGNAL else ""
        raise AtomeseTypeError(
            f"this needs {wanted.value}, and a {program.type} gives {kind.value}{advice}"
        )
    return kind


def _check_inputs(term: Term, given: Sequence[Kind]) -> None:
    wanted = PRIMITIVES[term.type].slots(len(given))
    if len(given) != len(wanted) or not all(map(Kind._fits, given, wanted)):
        raise AtomeseTypeError(
            f"a {term.type} takes {_in_words(wanted)}, and {term!r} gives it {_in_words(given)}"
        )


def _in_words(kinds: Sequence[Kind]) -> str:
    return " and ".join(kind.value for kind in kinds[:5]) or "nothing"


def pretty(program: Term, width: int = 88) -> str:
    """Write a program as Atomese, indented wherever a link does not fit on its line.

    Parameters
    ----------
    program : Term
        A well-typed program, or a part of one.
    width : int, default 88
        The columns that a link may take before its members go on lines of their own.

    Returns
    -------
    str
        Text that reads back as the same program.

    Examples
    --------
    >>> from atomese.learning import programs as p
    >>> print(p.pretty(p.FreedomLink(p.ForwardNode("2")), width=20))
    (FreedomLink
      (ForwardNode "2"))
    """
    check_program(program, None)

    def lines(term: Term, indent: str) -> str:
        flat = indent + str(term)
        if len(flat) <= width or not term.out:
            return flat
        members = "\n".join(lines(member, indent + "  ") for member in term.out)
        return f"{indent}({term.type}\n{members})"

    return lines(program, "")

"""The type hierarchy. Types are shared by all spaces, and known by name."""

from __future__ import annotations

import re
import threading
from typing import Any, NoReturn

from atomese.atoms.terms import Term, TermMaker
from atomese.errors import AtomeseKeyError, AtomeseTypeError, AtomeseValueError
from atomese.storage import codes
from atomese.support.checks import instance, wrong_type

TYPE_NAME = re.compile(r"[^\W\d]\w{0,199}")
MAX_TYPE_DEPTH = 100

TYPE_OF_CODE: dict[int, AtomType] = {}
TYPE_OF_NAME: dict[str, AtomType] = {}

_FIXED_CODES = {
    "TokenInstance": codes.TOKEN_INSTANCE,
    "LinkTypeNode": codes.LINK_TYPE_NODE,
    "TokenLink": codes.TOKEN_LINK,
    "EvaluationLink": codes.EVALUATION_LINK,
}
_declaring = threading.RLock()


class AtomType(TermMaker):
    """A kind of node or link. Call it to make a term, and extend it with `subtype`.

    Types are shared by all the spaces of a program, and are known by name. A type is not a Python
    class, although ``isinstance(atom, Token)`` works.

    Attributes
    ----------
    name : str
        The type's name.
    parent : AtomType or None
        The type directly above it; None for `Node` and `Link`.
    is_link : bool
        Whether its atoms have members rather than a name.
    is_unordered : bool
        Whether the order of those members is ignored.

    Examples
    --------
    >>> Phone = Token.subtype("Phone")
    >>> Phone("ʃ"), Phone.is_a(Token)
    ((Phone "ʃ"), True)
    """

    def __init__(self, name: str, parent: AtomType | None, flags: int) -> None:
        serial = len(TYPE_OF_CODE) + codes.FIXED_TYPES
        if serial >= codes.MAX_TYPES or (parent and len(parent._lineage) >= MAX_TYPE_DEPTH):
            raise AtomeseValueError(
                f"cannot declare {name}: a program has at most 16,000 types, {MAX_TYPE_DEPTH} deep"
            )
        self.name, self.parent = name, parent
        self._code: int = _FIXED_CODES.get(name, serial << codes.FLAG_BITS | flags)
        self.is_link, self.is_unordered = bool(flags & codes.LINK), bool(flags & codes.UNORDERED)
        self._lineage: tuple[AtomType, ...] = (self, *(parent._lineage if parent else ()))
        self._family: frozenset[int] = frozenset()  # The codes of this type and all below it.
        # Whether a single add may go straight to storage, with nothing to check or look up first.
        shaped = any(each.name in ("SequenceLink", "TokenLink") for each in self._lineage)
        self._quick_link = self.is_link and not self.is_unordered and not shaped
        self._quick_node = not self.is_link and self._code != codes.TOKEN_INSTANCE
        for ancestor in self._lineage:
            ancestor._family |= {self._code}
        TYPE_OF_CODE[self._code] = TYPE_OF_NAME[name] = self

    def subtype(self, name: str, doc: str | None = None) -> AtomType:
        """Declare a type below this one. Declaring it again returns the same type.

        A subtype of `Token` is a level, and comes with a type for its sequences, named like
        `WordSequence`.

        Parameters
        ----------
        name : str
            Up to 200 letters, digits and underscores, not starting with a digit.
        doc : str, optional
            What `help` says of the type.

        Returns
        -------
        AtomType
            The type, which lasts as long as the program.

        Raises
        ------
        AtomeseValueError
            If the name is already declared under another parent.
        """
        kind = self._declare(name)
        if doc is not None:
            kind.__doc__ = instance("doc", doc, str)
        return kind

    def _declare(self, name: str) -> AtomType:
        if not TYPE_NAME.fullmatch(instance("a type's name", name, str)):
            raise AtomeseValueError(
                f"{name[:50]!r} cannot name a type: use up to 200 letters, digits and underscores"
            )
        with _declaring:
            if known := TYPE_OF_NAME.get(name):
                if known.parent is not self:
                    place = f"a subtype of {known.parent}" if known.parent else "a root"
                    raise AtomeseValueError(
                        f"the type {name} is already declared as {place}, not of {self}"
                    )
                return known
            if self.name == "Token" and name.endswith("Sequence"):
                return AtomType(name, self, 0)
            if any(each.name == "Token" for each in self._lineage):
                Token.subtype(name + "Sequence")
            return AtomType(name, self, self._code & (codes.LINK | codes.UNORDERED))

    def is_a(self, other: AtomType) -> bool:
        """Tell whether this type is another type or lies below it.

        Parameters
        ----------
        other : AtomType
            The type to compare with.

        Returns
        -------
        bool
            True for ``Word.is_a(Token)`` and for ``Token.is_a(Token)``.
        """
        return check_type(other) in self._lineage

    @property
    def is_level(self) -> bool:
        """Whether this type's nodes are symbols: it is `Token` or below, and no sequence type."""
        return self.is_a(Token) and not (self.parent is Token and self.name.endswith("Sequence"))

    @property
    def sequence(self) -> AtomType:
        """The type of the nodes that name a run of this level's symbols; `Token` for `Token`."""
        return self if check_level(self) is Token else TYPE_OF_NAME[self.name + "Sequence"]

    def __instancecheck__(self, term: object) -> bool:
        return isinstance(term, Term) and self in term.type._lineage

    def __mro_entries__(self, bases: object) -> NoReturn:
        raise AtomeseTypeError(f'a type is no class; declare one as Name = {self}.subtype("Name")')

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        if self.parent is None:
            return type_named, (self.name,)
        return AtomType.subtype, (self.parent, self.name)


def type_named(name: str) -> AtomType:
    try:
        return TYPE_OF_NAME[name]
    except KeyError:
        raise AtomeseKeyError(f"no type is named {name!r}; declare it with `subtype`") from None


def check_type(value: object, *, link: bool | None = None) -> AtomType:
    """Require a type, and optionally that it is, or is not, a link type."""
    if not isinstance(value, AtomType):
        raise wrong_type("the type", "an atom type such as Token", value)
    if link is not None and value.is_link != link:
        kinds = ("node", "link") if link else ("link", "node")
        raise AtomeseTypeError(f"{value} is a {kinds[0]} type, and this takes a {kinds[1]} type")
    return value


def check_level(value: object) -> AtomType:
    if not isinstance(value, AtomType) or not value.is_level:
        raise wrong_type("level", "Token, Word or a type made by Token.subtype", value)
    return value


Node = AtomType("Node", None, 0)
Link = AtomType("Link", None, codes.LINK)
UnorderedLink = AtomType("UnorderedLink", Link, codes.LINK | codes.UNORDERED)

Token = Node.subtype(
    "Token", "Token(name): a character, or a run of them. Its subtypes are the other levels."
)
Word = Token.subtype(
    "Word", "Word(name): one word, named exactly so. A run of words is a `Word.sequence`."
)
TokenInstance = Node.subtype("TokenInstance", "TokenInstance(name): one position of a stream.")
LinkTypeNode = Node.subtype(
    "LinkTypeNode", "LinkTypeNode(name): the label of a stream or of a kind of pair."
)
ConceptNode = Node.subtype("ConceptNode", "ConceptNode(name): a node with no built-in meaning.")
PredicateNode = Node.subtype(
    "PredicateNode", "PredicateNode(name): a relation, or a value's key, as OpenCog has them."
)
Variable = Node.subtype("Variable", "Variable(name): in a query, any one atom.")
Glob = Variable.subtype("Glob", "Glob(name): in a query, a run of a link's members.")

ListLink = Link.subtype("ListLink", "ListLink(*members): an ordered list.")
ChoiceLink = Link.subtype("ChoiceLink", "ChoiceLink(*alternatives): one of several.")
SequenceLink = Link.subtype(
    "SequenceLink", "SequenceLink(Token ab, ListLink(Token a, Token b)): one way to split a token."
)
TokenLink = Link.subtype(
    "TokenLink", "TokenLink(instance, token): the token at one position of a stream."
)
EvaluationLink = Link.subtype(
    "EvaluationLink",
    "EvaluationLink(label, *members): a counted pair, a step of a stream, or any relation.",
)
NameLink = Link.subtype("NameLink", "NameLink(token, structure): a name for a structure.")
MemberLink = Link.subtype("MemberLink", "MemberLink(member, group): membership of a class.")
SetLink = UnorderedLink.subtype("SetLink", "SetLink(*members): members in no order.")

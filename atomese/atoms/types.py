"""The type hierarchy. Types are shared by all spaces.

A type is identified by its name and its parent, so several types may share a name. Only the core
types, which are declared at the end of this module, keep their names to themselves.
"""

from __future__ import annotations

import gc
import re
import threading
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NoReturn

from atomese.atoms.making import LinkMaker, NodeMaker
from atomese.atoms.terms import Term
from atomese.errors import AtomeseKeyError, AtomeseTypeError, AtomeseValueError
from atomese.storage import codes
from atomese.storage.locking import reading
from atomese.storage.store import Store, root_stores
from atomese.support.checks import instance, wrong_type

TYPE_NAME = re.compile(r"[^\W\d]\w{0,199}")
MAX_TYPE_DEPTH = 100

TYPE_OF_CODE: dict[int, AtomType] = {}
CORE_TYPES: dict[str, AtomType] = {}
LEVEL_OF_KEY: dict[str, AtomType] = {}  # By `_key`, which is how a space's records name a level.
_NAMESAKES: dict[str, list[AtomType]] = {}  # The latest to be declared comes first.

_FIXED_CODES = {
    "TokenInstance": codes.TOKEN_INSTANCE,
    "LinkTypeNode": codes.LINK_TYPE_NODE,
    "TokenLink": codes.TOKEN_LINK,
    "EvaluationLink": codes.EVALUATION_LINK,
}
_FLAGS = codes.LINK | codes.UNORDERED
_TYPES_WITH_RULES = ("SequenceLink", "TokenLink", "NumberNode")
_declaring = threading.RLock()


class Origin(IntEnum):
    """Where a type came from. A name in text means the type whose origin is first in this list."""

    DECLARED = 0
    LIBRARY = 1
    SAVED = 2
    GUESSED = 3


class AtomType:
    """A kind of node or link. Call it to make a term, and extend it with `subtype`.

    Types are shared by all the spaces of a program. Two types are the same if they have the same
    name and parent. A type is not a Python class, although ``isinstance(atom, Token)`` works.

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

    # What `making` gives to node types, and to link types.
    _tag: bytes
    _encode_name: Callable[[Any], bytes]
    _is_well_shaped: Any

    def __init__(
        self, name: str, parent: AtomType | None, flags: int, level: AtomType | None = None
    ) -> None:
        """Make a type. Given a `level`, it is the type of that level's sequences."""
        serial = len(TYPE_OF_CODE) + codes.FIXED_TYPES
        if serial >= codes.MAX_TYPES - (level is None):  # A level needs room for its sequences.
            raise AtomeseValueError(f"cannot declare {name}: a program has at most 16,000 types")
        self.name = name
        # The number by which a `Store` knows this type, in this process only. See
        # `atomese.storage`.
        self._code: int = serial << codes.FLAG_BITS | flags
        if not CORE_TYPES:
            self._code = _FIXED_CODES.get(name, self._code)
        self.is_link = bool(flags & codes.LINK)
        self.is_unordered = bool(flags & codes.UNORDERED)
        self._origin = Origin.GUESSED if CORE_TYPES else Origin.DECLARED
        self._family = frozenset([self._code])  # The codes of this type and all below it.
        self._level = level  # The level that this type is, or whose sequences it names.
        self._sequence: AtomType = self
        TYPE_OF_CODE[self._code] = self
        _NAMESAKES.setdefault(name, []).insert(0, self)
        self._place_below(parent)
        self._prepare_to_make_terms()

    def _prepare_to_make_terms(self) -> None:
        raise NotImplementedError

    def __call__(self, *parts: Any) -> Term:
        """Make a term: a node from its name, or a link from its members."""
        raise NotImplementedError

    def _place_below(self, parent: AtomType | None) -> None:
        """Set all that follows from the parent. A guessed type may later move further down."""
        self.parent = parent
        self._lineage: tuple[AtomType, ...] = (self, *(parent._lineage if parent else ()))
        for ancestor in self._lineage:
            ancestor._family |= {self._code}
        core_name = "" if CORE_TYPES else self.name
        self._is_number: bool = core_name == "NumberNode" or bool(parent and parent._is_number)
        # Whether its atoms are checked or respelled as they are added.
        self._has_rules: bool = core_name in _TYPES_WITH_RULES or bool(parent and parent._has_rules)
        self._key = self.name  # For a level, the path to it from below Token, as "Word/Noun".
        if self._level is not None:
            self._key = self._level._key + "*"
        elif core_name == "Token":
            self._level = LEVEL_OF_KEY[self._key] = self
        elif parent and parent._level:
            token = self._lineage[-2]
            if parent is not token:
                self._key = f"{parent._key}/{self.name}"
            self._level = LEVEL_OF_KEY[self._key] = self
            self._sequence = NodeType(self.name + "Sequence", token, 0, self)
        self._sort_key = (*(each.name for each in self._lineage), self._key)

    def subtype(self, name: str, doc: str | None = None) -> AtomType:
        """Declare a type below this one. Declaring it again returns the same type.

        A subtype of `Token` is a level, and comes with a type for its sequences, named like
        `WordSequence`. If a type of this name was guessed when Atomese text was read, its atoms
        become atoms of the declared type.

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
            If the name is that of a core type, such as `Word`, or if some space holds atoms that
            go by this name and cannot become atoms of the new type.
        """
        if doc is not None:
            instance("doc", doc, str)
        _refuse_clash(self, instance("a type's name", name, str))
        kind = type_below(self, name, Origin.DECLARED)
        if doc is not None:
            kind.__doc__ = doc
        return kind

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
        return self._level is self

    @property
    def sequence(self) -> AtomType:
        """The type of the nodes that name a run of this level's symbols; `Token` for `Token`."""
        return check_level(self)._sequence

    def __instancecheck__(self, term: object) -> bool:
        return isinstance(term, Term) and self in term.type._lineage

    def __mro_entries__(self, bases: object) -> NoReturn:
        raise AtomeseTypeError(f'a type is no class; declare one as Name = {self}.subtype("Name")')

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        if self.parent is None or CORE_TYPES.get(self.name) is self:
            return type_named, (self.name,)
        if self._level not in (None, self):
            return getattr, (self._level, "sequence")
        return type_below, (self.parent, self.name, max(self._origin, Origin.SAVED))


class NodeType(NodeMaker, AtomType):
    """An `AtomType` whose atoms have a name. Call it with a name to make a term."""


class LinkType(LinkMaker, AtomType):
    """An `AtomType` whose atoms have members. Call it with the members to make a term."""


def library_type(parent: AtomType, name: str, doc: str | None = None) -> AtomType:
    """Declare one of the library's own types, and leave its name free for users' types."""
    kind = type_below(parent, name, Origin.LIBRARY)
    if doc is not None:
        kind.__doc__ = doc
    return kind


def type_below(parent: AtomType, name: str, origin: Origin) -> AtomType:
    """Find or make the type with this parent and name. A guess gives way to any other type."""
    check_type_name(name)
    if len(parent._lineage) >= MAX_TYPE_DEPTH:
        raise AtomeseValueError(f"cannot declare {name}: types are at most {MAX_TYPE_DEPTH} deep")
    with _declaring:
        if name in CORE_TYPES and CORE_TYPES[name].parent is parent:
            return CORE_TYPES[name]
        namesakes = _rivals(name)
        kind = next((each for each in namesakes if each.parent is parent), None)
        alike = [each for each in namesakes if _holds_the_same(each, parent)]
        if origin is Origin.GUESSED and alike:
            return alike[0]
        if kind is None:
            kind = next((each for each in alike if each._origin is Origin.GUESSED), None)
            if kind is None:
                kind = type(parent)(name, parent, parent._code & _FLAGS)
            else:
                kind._place_below(parent)
        parent._origin = min(parent._origin, Origin.SAVED)  # What has subtypes must stay put.
        if origin <= kind._origin:
            kind._origin = kind._sequence._origin = origin
            _NAMESAKES[name] = [kind, *(each for each in _NAMESAKES[name] if each is not kind)]
        return kind


def _rivals(name: str) -> list[AtomType]:
    """List the types that were given this name. A sequence type only borrows its level's."""
    return [each for each in types_named(name) if each._level in (None, each)]


def _holds_the_same(kind: AtomType, parent: AtomType) -> bool:
    """Tell whether any atom of `kind` is fit to be an atom of a type below `parent`, and back."""
    same_flags = kind._code & _FLAGS == parent._code & _FLAGS
    return same_flags and not kind._has_rules and not parent._has_rules


def _refuse_clash(parent: AtomType, name: str) -> None:
    """Refuse a declaration after which a name would no longer mean the atoms that go by it."""
    if name in CORE_TYPES and CORE_TYPES[name].parent is not parent:
        above = CORE_TYPES[name].parent
        place = f"a subtype of {above}" if above else "a root"
        raise AtomeseValueError(f"the type {name} is already declared as {place}, not of {parent}")
    rivals = _rivals(name)
    if any(each.parent is parent for each in rivals):
        return
    for rival in rivals:
        if rival._origin is Origin.DECLARED and _is_in_use(rival):
            raise AtomeseValueError(
                f"the type {name} is already declared as a subtype of {rival.parent}, not of "
                f"{parent}, and a space holds atoms of it; drop that space, or choose another name"
            )
        if (
            rival._origin is Origin.GUESSED
            and rival.is_link == parent.is_link
            and not _holds_the_same(rival, parent)
            and _is_in_use(rival)
        ):
            raise AtomeseValueError(
                f"a space holds atoms for which {name} was guessed to be a plain {rival.parent}, "
                f"and as a {parent} they would be other atoms; drop that space, declare {name}, "
                "and read the text again"
            )


def _is_in_use(kind: AtomType) -> bool:
    gc.collect()  # A space that was dropped may still be part of a cycle.
    return any(_has_atoms(root, kind) for root in root_stores())


@reading
def _has_atoms(root: Store, kind: AtomType) -> bool:
    for store in (root, *root.open_frames()):
        store._settle()
        if not kind._family.isdisjoint(store.type_counts()):
            return True
    return False


def types_named(name: str) -> list[AtomType]:
    """List the types of one name, starting with the one that the name means in text."""
    return sorted(_NAMESAKES.get(name, ()), key=lambda kind: kind._origin)


def type_named(name: str) -> AtomType:
    namesakes = types_named(name)
    if not namesakes:
        raise AtomeseKeyError(f"no type is named {name!r}; declare it with `subtype`")
    return CORE_TYPES.get(name, namesakes[0])


def level_of_key(key: str) -> AtomType:
    """Return the level that a record in a space names by its `_key`."""
    if key not in LEVEL_OF_KEY:
        raise AtomeseKeyError(f"no level is named {key!r:.60}; declare it with `Token.subtype`")
    return LEVEL_OF_KEY[key]


def check_type_name(name: object) -> None:
    text = instance("a type's name", name, str)
    if not TYPE_NAME.fullmatch(text):
        raise AtomeseValueError(
            f"{text[:50]!r} cannot name a type: use up to 200 letters, digits and underscores"
        )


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


Node: AtomType = NodeType("Node", None, 0)
Link: AtomType = LinkType("Link", None, codes.LINK)
UnorderedLink: AtomType = LinkType("UnorderedLink", Link, codes.LINK | codes.UNORDERED)
Node.__doc__ = "Node(name): the root of the types whose atoms have a name."
Link.__doc__ = "Link(*members): the root of the types whose atoms hold other atoms."
UnorderedLink.__doc__ = "UnorderedLink(*members): the root of the link types that ignore order."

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
NumberNode = Node.subtype(
    "NumberNode", "NumberNode(number): a number. Equal numbers are one atom, and they sort by size."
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

CORE_TYPES.update({kind.name: kind for kind in TYPE_OF_CODE.values()})

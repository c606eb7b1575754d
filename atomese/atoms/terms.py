"""Terms: immutable descriptions of atoms, which belong to no space.

Nothing here recurses, so links nest to any depth.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar

from atomese.atoms.name_order import name_order
from atomese.atoms.numerals import is_single_number
from atomese.display.printing import REPR_LENGTH, clip, quote
from atomese.errors import AtomeseAttributeError, AtomeseTypeError, AtomeseValueError

if TYPE_CHECKING:
    from atomese.atoms.types import AtomType

T = TypeVar("T")

MAX_TEXT = 1 << 28
# A term that is deeper or wider than this is compared part by part.
_KEY_DEPTH = 3
_KEY_ARITY = 8
_FEW_PIECES = 1000  # A text of no more pieces is not worth measuring first.


class Term:
    """The description of an atom: a type with a name, or a type with members.

    Call a type to make a term, as in ``ListLink(Token("a"), Token("b"))``. A term is immutable and
    belongs to no space, so it has no count; `AtomSpace.add` gives its `Atom`. Terms and atoms are
    equal when their structure is. They can be hashed and sorted, and they print as Atomese. `repr`
    shortens a long term, while `str` gives all of it.
    """

    __slots__ = ("_hash", "_order")
    _hash: int
    _order: tuple[Any, ...]
    _packed: bytes  # `storage.packing` describes these two.
    _tag = b""

    def __init__(self, *arguments: object) -> None:
        raise AtomeseTypeError('call a type to make a term, as in Token("a"); a space makes atoms')

    @property
    def type(self) -> AtomType:
        """The exact type."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        """A node's name. For a link this raises an AttributeError."""
        return self._no_name()

    def _no_name(self) -> NoReturn:
        raise AtomeseAttributeError(f"{self!r} is a link, and has members in `out` but no name")

    @property
    def out(self) -> tuple[Term, ...]:
        """A link's members, and `()` for a node."""
        return ()

    def _identity(self) -> Hashable:
        """Return a key that is the same wherever this very term is shared inside another."""
        return id(self)

    def _equals_at_a_glance(self, other: Term) -> bool | None:
        return True if self is other else None

    def __hash__(self) -> int:
        return _known_hash(self) or fold(self, _known_hash, _hash_link)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        pending: list[tuple[Term, Term]] = [(self, other)]
        compared = set()
        while pending:
            left, right = pending.pop()
            known = left._equals_at_a_glance(right)
            if known is not None:
                if not known:
                    return False
            elif left.type is not right.type:
                return False
            elif not left.type.is_link:
                if left.name != right.name:
                    return False
            elif (left._identity(), right._identity()) not in compared:
                compared.add((left._identity(), right._identity()))
                lefts = left.out
                rights = right.out
                if len(lefts) != len(rights):
                    return False
                pending += zip(lefts, rights, strict=True)
        return True

    def __lt__(self, other: Term) -> bool:
        """Order terms by type name, and then by name or by members.

        Sorting asks only this, and needs a place for every term, so NaN follows the numbers here.
        The other comparisons are false for NaN.
        """
        try:
            ours = self._order
            theirs = other._order
        except AttributeError:
            if not isinstance(other, Term):
                return NotImplemented
            ours = self._sort_key()
            theirs = other._sort_key()
        return ours < theirs if ours and theirs else self._precedes(other)

    def __le__(self, other: Term) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        return not (other < self or self._is_sizeless() or other._is_sizeless())

    def __gt__(self, other: Term) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        return other < self and not (self._is_sizeless() or other._is_sizeless())

    def _is_sizeless(self) -> bool:
        """Tell whether this is a NumberNode that names no single number, such as NaN."""
        return self.type._is_number and not is_single_number(self.name)

    def _sort_key(self) -> tuple[Any, ...]:
        key = getattr(self, "_order", None)
        if key is None:
            key = self._order = _short_key(self, _KEY_DEPTH)
        return key

    def _precedes(self, other: Term) -> bool:
        left = self
        right = other
        while left.type is right.type and left.type.is_link:
            lefts = left.out
            rights = right.out
            differing = ((a, b) for a, b in zip(lefts, rights, strict=False) if a != b)
            pair = next(differing, None)
            if pair is None:
                return len(lefts) < len(rights)
            left, right = pair
        if left.type is right.type:
            return _short_key(left, 0) < _short_key(right, 0)
        return (left.type.name, left.type._code) < (right.type.name, right.type._code)

    def __str__(self) -> str:
        return _short_text(self) or "".join(pieces(self))

    def __repr__(self) -> str:
        text = ""
        for piece in pieces(self):
            text += piece
            if len(text) > REPR_LENGTH:
                break
        return clip(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return unflatten, (flatten(self),)


class NodeTerm(Term):
    __slots__ = ("_packed", "_tag", "_type")
    __init__ = object.__init__
    _space: ClassVar[None] = None
    _type: AtomType

    @property
    def type(self) -> AtomType:
        return self._type

    @property
    def name(self) -> str:
        return self._packed.decode()


class LinkTerm(Term):
    __slots__ = ("_out", "_packed", "_type")
    __init__ = object.__init__
    _space: ClassVar[None] = None
    _out: tuple[Term, ...]
    _type: AtomType

    @property
    def type(self) -> AtomType:
        return self._type

    @property
    def out(self) -> tuple[Term, ...]:
        return self._out


def _short_key(term: Term, depth: int) -> tuple[Any, ...]:
    """Return a tuple that sorts as the term does, or `()` if the term is too large for that."""
    kind = term.type
    if not kind.is_link:
        return kind.name, kind._code, name_order(kind)(term.name)
    members = term.out if depth else ()
    if not depth or len(members) > _KEY_ARITY:
        return ()
    key: tuple[Any, ...] = kind.name, kind._code
    for member in members:
        part = _short_key(member, depth - 1)
        if not part:
            return ()
        key += (part,)
    return key


def fold(root: Term, leaf: Callable[[Term], T | None], link: Callable[[Term, list[T]], T]) -> T:
    """Compute a result for a term from those of its members, once for each shared part.

    `leaf` gives the result for every node, and for a link either its result or None to look inside.
    """
    result = leaf(root)
    if result is not None:
        return result
    done: dict[Hashable, T] = {}
    stack: list[tuple[Term, Iterator[Term], list[T]]] = [(root, iter(root.out), [])]
    while True:
        term, members, results = stack[-1]
        for member in members:
            result = leaf(member)
            if result is None:
                result = done.get(member._identity())
            if result is None:
                stack.append((member, iter(member.out), []))
                break
            results.append(result)
        else:
            result = done[term._identity()] = link(term, results)
            stack.pop()
            if not stack:
                return result
            stack[-1][2].append(result)


def _known_hash(term: Term) -> int | None:
    known: int | None = getattr(term, "_hash", None)
    if known is None:
        kind = term.type
        if not kind.is_link:
            known = term._hash = hash((kind._code, term.name))
    return known


def _hash_link(term: Term, members: list[int]) -> int:
    term._hash = hash((term.type._code, *members))
    return term._hash


def extent(root: Term) -> tuple[int, int]:
    """Return how deep a term's links nest, and about how long its Atomese is, without making it."""

    def leaf(part: Term) -> tuple[int, int] | None:
        return None if part.type.is_link else (0, len(part.type.name) + len(part.name) + 6)

    def link(part: Term, members: list[tuple[int, int]]) -> tuple[int, int]:
        depth = 1 + max((depth for depth, _ in members), default=0)
        return depth, len(part.type.name) + 3 + sum(length for _, length in members)

    return fold(root, leaf, link)


def texts_of(terms: Iterable[Term]) -> list[str]:
    """Return each term's Atomese. One that is too long is refused before any long one is made."""
    begun = [_short_text(term) or term for term in terms]
    return [each if isinstance(each, str) else "".join(pieces(each)) for each in begun]


def names_or_texts(terms: Iterable[Term]) -> list[str]:
    """Return each node's name and each link's Atomese."""
    listed = list(terms)
    texts = iter(texts_of(term for term in listed if term.type.is_link))
    return [next(texts) if term.type.is_link else term.name for term in listed]


def _short_text(term: Term) -> str | None:
    """Return a term's Atomese if that is quickly made, and refuse one that could never be."""
    rest = pieces(term)
    text = "".join(islice(rest, _FEW_PIECES))
    if not next(rest, ""):
        return text
    if extent(term)[1] > MAX_TEXT:
        raise AtomeseValueError(
            f"as Atomese, this {term.type} has more than {MAX_TEXT:,} characters, since a "
            "shared part is spelled out each time; `repr` shows how it begins"
        )
    return None


def pieces(root: Term, quoted: Callable[[str], str] = quote) -> Iterator[str]:
    """Yield a term's Atomese bit by bit."""
    stack = [iter((root,))]
    space = ""
    while stack:
        term = next(stack[-1], None)
        if term is None:
            stack.pop()
            yield ")" if stack else ""
        elif term.type.is_link:
            stack.append(iter(term.out))
            yield f"{space}({term.type.name}"
        else:
            yield f"{space}({term.type.name} {quoted(term.name)})"
        space = " "


Flat = list[tuple["AtomType", str | list[int]]]


def flatten(root: Term) -> Flat:
    """List a term's parts, members first and itself last. Links hold indexes into the list."""
    parts: Flat = []

    def add(term: Term, content: str | list[int]) -> int:
        parts.append((term.type, content))
        return len(parts) - 1

    fold(root, lambda term: None if term.type.is_link else add(term, term.name), add)
    return parts


def unflatten(parts: Flat) -> Term:
    terms: list[Term] = []
    for kind, content in parts:
        terms.append(
            kind(content) if isinstance(content, str) else kind(*(terms[i] for i in content))
        )
    return terms[-1]


def detached(term: Term) -> Term:
    """Return an equal term that refers to no space."""
    return term if isinstance(term, NodeTerm) else unflatten(flatten(term))

"""What calling a type does: make a term, and pack it as `storage.packing` describes.

A script makes several terms for every atom that it adds, so the usual term is made in one Python
call, and the checks that name a mistake run only once something has gone wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from atomese.atoms.numerals import number_name
from atomese.atoms.terms import LinkTerm, NodeTerm, Term
from atomese.errors import AtomeseTypeError
from atomese.storage.packing import MAX_ARITY, MAX_BYTES, UNPACKED, link_tags, node_tag
from atomese.support.checks import wrong_type
from atomese.support.utf8 import encode_text

_NO_NAME: Any = ...
_join = b"".join


class NodeMaker:
    """The part of a node type that makes its terms."""

    _encode_name: Callable[[Any], bytes]  # This also checks the name, and respells a number.

    def _prepare_to_make_terms(self: Any) -> None:
        self._tag = node_tag(self._code)
        self._encode_name = _encode_number if self._is_number else str.encode

    def __call__(self: Any, name: Any = _NO_NAME, *more: Any) -> Term:
        """Make the term of a node from its name."""
        if more:
            raise AtomeseTypeError(f"a {self} takes one name, not {1 + len(more)} arguments")
        encode_name = self._encode_name  # Python looks this up more slowly as a method.
        term: NodeTerm = NodeTerm()
        term._type = self
        term._tag = self._tag
        try:
            term._packed = encode_name(name)
        except (TypeError, UnicodeError):
            _explain_bad_name(self, name)
            raise
        return term


def _encode_number(number: object) -> bytes:
    return encode_text(number_name(number))


def _explain_bad_name(kind: Any, name: object) -> None:
    """Raise the error that names the mistake, unless it is a number's, which has its own."""
    if name is _NO_NAME:
        raise AtomeseTypeError(f"a {kind} takes one name, not 0 arguments") from None
    if isinstance(name, str):
        encode_text(name)
    elif not kind._is_number:
        raise wrong_type(f"the name of a {kind}", "a str", name) from None


class LinkMaker:
    """The part of a link type that makes its terms."""

    # `shapes` gives a test to each type whose links need one. A link that fails stays unpacked, so
    # adding it takes the locked path, which raises the error.
    _is_well_shaped: Callable[[Sequence[Term]], bool] | None

    def _prepare_to_make_terms(self: Any) -> None:
        self._tags = link_tags(self._code)
        self._is_well_shaped = self.parent._is_well_shaped if self.parent else None

    def __call__(self: Any, *members: Any) -> Term:
        """Make the term of a link from its members."""
        if self.is_unordered:
            members = tuple(sorted(_checked_members(self, members)))
        arity = len(members)
        try:
            if arity == 2:  # The usual arities are spelled out, since a loop takes a third longer.
                a, b = members
                packed = _join((a._tag, a._packed, b._tag, b._packed, self._tags[2]))
            elif arity == 3:
                a, b, c = members
                end = self._tags[3]
                packed = _join((a._tag, a._packed, b._tag, b._packed, c._tag, c._packed, end))
            elif arity <= MAX_ARITY:
                packed = _join([each._tag + each._packed for each in members]) + self._tags[arity]
            else:
                _checked_members(self, members)
                packed = UNPACKED
        except (AttributeError, TypeError):
            _checked_members(self, members)
            raise
        is_well_shaped = self._is_well_shaped
        if len(packed) > MAX_BYTES or (is_well_shaped is not None and not is_well_shaped(members)):
            packed = UNPACKED
        term: LinkTerm = LinkTerm()
        term._type = self
        term._out = members
        term._packed = packed
        return term


def _checked_members(kind: Any, members: Sequence[Any]) -> Sequence[Term]:
    for member in members:
        if not isinstance(member, Term):
            raise wrong_type(f"a member of a {kind}", "a term or an atom", member) from None
    return members

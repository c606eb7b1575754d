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
from atomese.support.checks import instance, wrong_type
from atomese.support.utf8 import encode_text

_NO_NAME: Any = object()
_join = b"".join


class NodeMaker:
    """The part of a node type that makes its terms."""

    def _prepare_to_make_terms(self: Any) -> None:
        self._tag = node_tag(self._code)
        # A number is respelled first, so `AtomSpace.add_node` may not pack one as it is given.
        self._tag_of_plain_name = None if self._is_number else self._tag

    def __call__(self: Any, name: Any = _NO_NAME, *more: Any) -> Term:
        """Make the term of a node from its name."""
        if type(name) is not str or more or self._is_number:
            name = _checked_name(self, name, more)
        term: NodeTerm = NodeTerm()
        term._type = self
        term._name = name
        try:
            term._packed = self._tag + name.encode()
        except UnicodeError:
            encode_text(name)  # This raises the error that names the character.
            raise
        return term


def _checked_name(kind: Any, name: object, more: tuple[object, ...]) -> str:
    if name is _NO_NAME or more:
        given = 0 if name is _NO_NAME else 1 + len(more)
        raise AtomeseTypeError(f"a {kind} takes one name, not {given} arguments")
    if kind._is_number:
        return number_name(name)
    return str.__str__(instance(f"the name of a {kind}", name, str))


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
                first, second = members
                packed = _join((first._packed, second._packed, self._tags[2]))
            elif arity == 3:
                first, second, third = members
                packed = _join((first._packed, second._packed, third._packed, self._tags[3]))
            elif arity <= MAX_ARITY:
                packed = _join([member._packed for member in members]) + self._tags[arity]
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

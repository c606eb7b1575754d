"""The shapes that SequenceLinks and TokenLinks must have. A variable fits anywhere in them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from atomese.atoms.terms import Term
from atomese.atoms.types import (
    TYPE_OF_CODE,
    AtomType,
    ChoiceLink,
    Glob,
    ListLink,
    SequenceLink,
    Token,
    TokenInstance,
    TokenLink,
    Variable,
)
from atomese.errors import AtomeseTypeError
from atomese.storage.store import Store
from atomese.support.arrays import Ints, group, ints


class _ShapeReader(Protocol):
    """What the checks ask of a store about its ids, or of `_Terms` about terms."""

    def type_of(self, part: Any, /) -> int: ...
    def members_of(self, part: Any, /) -> Sequence[Any]: ...


class _Terms:
    def type_of(self, term: Term) -> int:
        return term.type._code

    def members_of(self, term: Term) -> Sequence[Term]:
        return term.out


_Fits = Callable[[_ShapeReader, Any], bool]


def _of_type(kind: AtomType) -> _Fits:
    def fits(store: _ShapeReader, atom: Any) -> bool:
        code = store.type_of(atom)
        return code in kind._family or code in Variable._family

    return fits


def _has_glob(store: _ShapeReader, members: Sequence[Any]) -> bool:
    return any(store.type_of(member) in Glob._family for member in members)


def _is_pair(store: _ShapeReader, atom: Any) -> bool:
    code = store.type_of(atom)
    if code not in ListLink._family:
        return code in Variable._family
    members = store.members_of(atom)
    return len(members) == 2 or _has_glob(store, members)


def _is_split(store: _ShapeReader, atom: Any) -> bool:
    if store.type_of(atom) not in ChoiceLink._family:
        return _is_pair(store, atom)
    choices = store.members_of(atom)
    return bool(choices) and all(_is_pair(store, choice) for choice in choices)


class _Shape(NamedTuple):
    members: tuple[_Fits, _Fits]
    description: str

    def fits(self, store: _ShapeReader, members: Sequence[Any]) -> bool:
        first, second = self.members
        if len(members) == 2 and first(store, members[0]) and second(store, members[1]):
            return True
        return _has_glob(store, members)


_SHAPES = {
    SequenceLink: _Shape(
        (_of_type(Token), _is_split), "a token and a ListLink of two, or a ChoiceLink of such lists"
    ),
    TokenLink: _Shape((_of_type(TokenInstance), _of_type(Token)), "a TokenInstance and a token"),
}


def _is_usual_token_link(members: Sequence[Term]) -> bool:
    """Pass the commonest TokenLinks in a third of the time. The locked path checks the rest."""
    return len(members) == 2 and members[0].type is TokenInstance and bool(members[1].type._level)


SequenceLink._is_well_shaped = partial(_SHAPES[SequenceLink].fits, _Terms())
TokenLink._is_well_shaped = _is_usual_token_link


def _shape_of(kind: AtomType) -> _Shape | None:
    for each in kind._lineage:
        if each in _SHAPES:
            return _SHAPES[each]
    return None


def check_shape(store: Store, kind: AtomType, members: list[int]) -> None:
    shape = _shape_of(kind) if kind._has_rules else None
    if shape is not None and not shape.fits(store, members):
        given = ", ".join(_describe(store, member) for member in members[:4]) or "nothing"
        raise AtomeseTypeError(f"a {kind} holds {shape.description}; this one holds {given}")


def _describe(store: Store, atom: int) -> str:
    kind = TYPE_OF_CODE[store.type_of(atom)]
    return f"a {kind} of {len(store.members_of(atom))}" if kind.is_link else f"a {kind}"


def check_shapes(store: Store, kind: AtomType, rows: Ints) -> None:
    """Check one row for each combination of members' types and arities, and every doubtful one."""
    if _shape_of(kind) is None or not len(rows):
        return
    keys = np.zeros(len(rows), np.int64)
    doubtful = np.full(len(rows), rows.shape[1] != 2)
    for column in map(ints, rows.T[:2]):
        types = store.types(column)
        arities = store.arities(column)
        keys = keys << 16 | types
        doubtful |= (arities != 0) & (arities != 2)
        for code in ListLink._family:
            doubtful |= (types == code) & (arities == 0)
        for code in ChoiceLink._family:
            doubtful |= types == code
    for row in np.concatenate([group(np.where(doubtful, -1, keys)).firsts, doubtful.nonzero()[0]]):
        check_shape(store, kind, rows[row].tolist())


def check_all_shapes(store: Store) -> None:
    for code in SequenceLink._family | TokenLink._family:
        links = store.stored_ids(code)
        binary = store.arities(links) == 2
        check_shapes(store, TYPE_OF_CODE[code], store.members(links[binary])[0].reshape(-1, 2))
        for link in links[~binary].tolist():
            check_shape(store, TYPE_OF_CODE[code], store.members_of(link))

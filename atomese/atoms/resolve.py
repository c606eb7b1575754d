"""From a term, or an atom of any space, to the ids of one store."""

from collections.abc import Callable
from typing import Any

from atomese.atoms.shapes import check_shape
from atomese.atoms.terms import Term, fold
from atomese.errors import AtomeseKeyError
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.support.checks import wrong_type


def _id_of(
    store: Store, term: Any, node: Callable[[int, str], int], link: Callable[[Term, list[int]], int]
) -> int:
    """Resolve a term from its leaves up. An atom that is in this store needs no look-up."""

    def leaf(part: Any) -> int | None:
        if part._space is not None and part._space._store is store and store.holds(part._id):
            return part._id  # type: ignore[no-any-return]
        kind = part.type
        return None if kind.is_link else node(kind._code, part.name)

    if not isinstance(term, Term):
        raise wrong_type("the atom", 'a term such as Token("a"), or an atom', term)
    return fold(term, leaf, link)


def find(store: Store, term: Term) -> int:
    """Return the id of the atom with this structure, or MISSING."""
    return _id_of(store, term, store.find_node, lambda t, ids: store.find_link(t.type._code, ids))


def require(store: Store, term: Term) -> int:
    atom = find(store, term)
    if atom == MISSING:
        raise not_there(term)
    return atom


def not_there(term: Term) -> AtomeseKeyError:
    return AtomeseKeyError(f"{term!r} is not in the space: it was removed, or never added")


def add(store: Store, term: Term) -> int:
    def link(part: Term, members: list[int]) -> int:
        kind = part.type
        check_shape(store, kind, members)
        return store.add_link(kind._code, members)

    return _id_of(store, term, store.add_node, link)

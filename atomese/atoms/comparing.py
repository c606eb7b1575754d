"""Comparing an array of atoms element by element, with no Python loop over its rows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, Store, reading
from atomese.atoms.name_order import instance_order, name_order
from atomese.atoms.numerals import is_single_number
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, NumberNode, TokenInstance
from atomese.display.printing import counted
from atomese.errors import AtomeseTypeError, AtomeseValueError
from atomese.storage import compact
from atomese.support.arrays import Flags, Floats, Ints, alike, group, ints
from atomese.support.checks import wrong_type

if TYPE_CHECKING:
    from atomese.atoms.atom_array import AtomArray

_COLUMN_DEPTH = 4  # Links that nest deeper are ranked as terms, which never recurse.


def equal(atoms: AtomArray, other: object) -> Any:
    """Return a mask for a term, a number or an array, and one bool for a list."""
    if isinstance(other, Real):
        same = equal_to_term(atoms, _as_number(atoms, other))
        return same & (other == other)  # As a plain number, NaN equals nothing.
    if isinstance(other, Term):
        return equal_to_term(atoms, other)
    if isinstance(other, type(atoms)):
        _check_lengths(atoms, other)
        return atoms.space._beside([other.space], lambda: _equal_in_pairs(atoms, other))
    if not isinstance(other, list | tuple):
        return NotImplemented
    return len(atoms) == len(other) and all(a == b for a, b in zip(atoms, other, strict=True))


@reading
def equal_to_term(atoms: AtomArray, term: Term) -> Flags:
    atom = resolve.find(atoms._store, term)
    same: Flags = atoms._ids_in(atoms._store) == atom
    if atom == MISSING:  # Then only a removed atom can equal it.
        same[same] = [each == term for each in atoms[same]]
    return same


def _equal_in_pairs(atoms: AtomArray, others: AtomArray) -> Flags:
    ids = atoms._ids_in(atoms._store)
    same: Flags = ids == others._ids_in(atoms._store)
    absent = same & (ids == MISSING)
    same[absent] = [a == b for a, b in zip(atoms[absent], others[absent], strict=True)]
    return same


def signs(atoms: AtomArray, other: object) -> Floats:
    """Tell by a sign whether each atom sorts before its counterpart, with it, or after it.

    The sign is NaN where either is a NumberNode with no size, so that no comparison holds.
    """
    if isinstance(other, Real):
        other = _as_number(atoms, other)
    if isinstance(other, Term):
        return _signs_beside_term(atoms, other)
    if not isinstance(other, type(atoms)):
        raise wrong_type("what atoms are compared with", "a term, a number or atoms", other)
    _check_lengths(atoms, other)
    if other.space is not atoms.space:
        return _signs_across_spaces(atoms, other)
    both = np.concatenate([atoms._ids, other._ids])
    groups = group(both)
    found = places(atoms._with(both[groups.firsts]))[groups.ids]
    return found[: len(atoms)] - found[len(atoms) :]


def places(atoms: AtomArray) -> Floats:
    """Give distinct atoms numbers that compare as the atoms do, with NaN for those of no size."""
    return np.where(_are_sizeless(atoms), np.nan, _ranks_of_distinct(atoms))


def _signs_beside_term(atoms: AtomArray, term: Term) -> Floats:
    """Sort the distinct atoms, and find the term's place among them by bisection."""
    groups = group(atoms._ids)
    once = atoms[groups.firsts]
    order = _ranks_of_distinct(once).argsort()
    found = np.zeros(len(once))
    in_order = once[order]
    found[order[: bisect_left(in_order, term)]] = -1
    found[order[bisect_right(in_order, term) :]] = 1
    found[_are_sizeless(once) | term._is_sizeless()] = np.nan
    return found[groups.ids]


def _signs_across_spaces(atoms: AtomArray, others: AtomArray) -> Floats:
    ours = group(atoms._ids)
    theirs = group(others._ids)
    terms = [*atoms[ours.firsts], *others[theirs.firsts]]
    found = np.where([term._is_sizeless() for term in terms], np.nan, _ranks_of_keys(terms))
    return found[ours.ids] - found[len(ours.firsts) + theirs.ids]


@reading
def _are_sizeless(atoms: AtomArray) -> Flags:
    store = atoms._store
    found = np.isin(store.types(atoms._ids), list(NumberNode._family))
    found[found] = [not is_single_number(name) for name in store.names(atoms._ids[found])]
    return found


def ranks(atoms: AtomArray, depth: int = _COLUMN_DEPTH) -> Ints:
    """Number atoms so that the numbers sort as the atoms do. Only distinct ones are compared."""
    groups = group(atoms._ids)
    return _ranks_of_distinct(atoms[groups.firsts], depth)[groups.ids]


@reading
def _ranks_of_distinct(atoms: AtomArray, depth: int = _COLUMN_DEPTH) -> Ints:
    """Rank the atoms of each type among themselves, and put the types in order of their names."""
    types = atoms._store.types(atoms._ids)
    batches = {TYPE_OF_CODE[types.item(at[0])]: at for at in alike(types)}
    found = np.empty(len(atoms), np.int64)
    first = 0
    for kind in sorted(batches, key=lambda kind: (kind.name, kind._code)):
        at = batches[kind]
        found[at] = first + _ranks_in_type(atoms[at], depth)
        first += len(at)
    return found


def _ranks_in_type(atoms: AtomArray, depth: int) -> Ints:
    store = atoms._store
    ids = atoms._ids
    kind = atoms[0].type
    if kind is TokenInstance and compact.are_computed(ids).all() and store.is_alive(ids).all():
        return _ranks_of_instances(store, ids)
    if not kind.is_link:
        return _ranks_of_keys(list(map(name_order(kind), store.names(ids))))
    arities = store.arities(ids)
    if not depth or kind.is_unordered or not 0 < arities.max() <= len(ids):
        return _ranks_of_keys(list(atoms))
    members, bounds = store.members(ids)
    member_ranks = ranks(atoms._with(members), depth - 1)
    found = np.zeros(len(ids), np.int64)
    for position in range(arities.max()):
        # A link that has no member here sorts before those that agree with it so far.
        here = member_ranks.take(bounds[:-1] + position, mode="clip") + 1
        found = _ranks_of_pairs(found, np.where(position < arities, here, 0))
        if found.max() + 1 == len(ids):
            break
    return found


def _ranks_of_instances(store: Store, ids: Ints) -> Ints:
    """Rank positions of streams as their names sort, making only one name for each stream."""
    streams, indexes = compact.places(store, ids)
    groups = group(streams)
    stream_ranks = _ranks_of_keys(list(map(instance_order, store.names(ids[groups.firsts]))))
    return _ranks_of_pairs(stream_ranks[groups.ids], indexes)


def _ranks_of_pairs(firsts: Ints, seconds: Ints) -> Ints:
    return ints(np.unique(firsts << 32 | seconds, return_inverse=True)[1])


def _ranks_of_keys(keys: Sequence[Any]) -> Ints:
    order = sorted(range(len(keys)), key=keys.__getitem__)
    found = np.zeros(len(keys), np.int64)
    found[order[1:]] = np.cumsum([keys[a] < keys[b] for a, b in pairwise(order)])
    return found


@reading
def _as_number(atoms: AtomArray, number: Real) -> Term:
    """Make a NumberNode to compare with, if that is what all the atoms are."""
    others = (atoms._store.types(atoms._ids) != NumberNode._code).nonzero()[0]
    if len(others):
        raise AtomeseTypeError(f"cannot compare {atoms[others[0]]!r} with the number {number}")
    return NumberNode(number)


def _check_lengths(atoms: AtomArray, others: AtomArray) -> None:
    if len(atoms) != len(others):
        raise AtomeseValueError(
            f"cannot compare {counted(len(atoms), 'atom')} with {len(others):,} one by one; "
            "to compare the arrays as wholes, make them lists"
        )

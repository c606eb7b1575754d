"""Comparing an array of atoms element by element, with no Python loop over its rows."""

from __future__ import annotations

from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, reading
from atomese.atoms.terms import Term
from atomese.atoms.types import NumberNode
from atomese.display.printing import counted
from atomese.errors import AtomeseTypeError, AtomeseValueError
from atomese.support.arrays import Flags, Ints, group, ints, offsets_of
from atomese.support.checks import wrong_type

if TYPE_CHECKING:
    from atomese.atoms.atom_array import AtomArray


def equal(atoms: AtomArray, other: object) -> Any:
    """Return a mask for a term, a number or an array, and one bool for a list."""
    if isinstance(other, Real):
        other = _as_number(atoms, other)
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


def signs(atoms: AtomArray, other: object) -> Ints:
    """Tell by a sign whether each atom sorts before its counterpart, with it, or after it."""
    if isinstance(other, type(atoms)):
        _check_lengths(atoms, other)
        ours, theirs = ranks(atoms, other)
        return ours - theirs
    if isinstance(other, Real):
        other = _as_number(atoms, other)
    if not isinstance(other, Term):
        raise wrong_type("what atoms are compared with", "a term, a number or atoms", other)
    groups = group(atoms._ids)
    return ints([(other < each) - (each < other) for each in atoms[groups.firsts]])[groups.ids]


def ranks(*arrays: AtomArray) -> list[Ints]:
    """Number the atoms of some arrays in their sorted order. Only distinct ones are compared."""
    groupings = [group(atoms._ids) for atoms in arrays]
    each = zip(arrays, groupings, strict=True)
    once = [atom for atoms, groups in each for atom in atoms[groups.firsts]]
    order = sorted(range(len(once)), key=once.__getitem__)
    found = np.zeros(len(once), np.int64)
    found[order[1:]] = np.cumsum([once[a] < once[b] for a, b in pairwise(order)])
    starts = offsets_of([len(groups.firsts) for groups in groupings])
    return [found[start:][groups.ids] for start, groups in zip(starts, groupings, strict=False)]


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

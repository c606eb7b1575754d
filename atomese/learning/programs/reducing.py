"""Bringing equivalent programs to one form, so that a search tries each once."""

from __future__ import annotations

import math
from collections.abc import Iterable

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, NumberNode
from atomese.learning.programs import primitives as links
from atomese.learning.programs.language import PRIMITIVES, check_program, numeral

_IDEMPOTENT = (links.AndLink, links.OrLink, links.MaxLink, links.MinLink)
# A weight may be applied before or after any of these.
_LINEAR = (
    links.RiseLink,
    links.DropLink,
    links.PeakLink,
    links.ShiftLink,
    links.SmoothLink,
    links.SharpenLink,
)
_DIGITS = 12  # Few enough that 0.1 + 0.2 is written 0.3.


def reduce_program(program: Term) -> Term:
    """Return the normal form of a program, which computes the same up to rounding.

    Sums, products and the like are flattened and sorted, weights move outward and are combined,
    and steps that do nothing are dropped.

    Parameters
    ----------
    program : Term
        A well-typed program, or a part of one.

    Returns
    -------
    Term
        The normal form. Two programs may still compute the same and have different forms.

    Examples
    --------
    >>> from atomese.learning import programs as p
    >>> freedom = p.FreedomLink(p.ForwardNode("1"))
    >>> print(p.reduce_program(p.PlusLink(freedom, freedom)))
    (TimesLink (NumberNode "2") (FreedomLink (ForwardNode "1")))
    """
    check_program(program, None)
    return _reduced(program)


def _reduced(term: Term) -> Term:
    if not term.type.is_link:
        return numeral(float(term.name)) if term.type is NumberNode else term.type(term.name)
    return reduced_link(term.type, *map(_reduced, term.out))


def reduced_link(kind: AtomType, *members: Term) -> Term:
    """Make the normal form of a link whose members are in normal form."""
    if PRIMITIVES[kind].variadic:
        return _gathered(kind, members)
    if kind is links.MinusLink:
        return reduced_link(links.PlusLink, members[0], weighted(-1, members[1]))
    if kind is links.ShiftLink and members[1].name == "0":
        return members[0]
    if kind in _LINEAR:
        weight, rest = _weight_and_rest(members[0])
        if weight != 1:
            return weighted(weight, reduced_link(kind, rest, *members[1:]))
    if kind is links.NotLink and members[0].type is kind:
        return members[0].out[0]
    if kind is links.PrunedLink and members[0].type is kind:
        return kind(members[0].out[0], members[1])
    return kind(*members)


def weighted(weight: float, signal: Term, digits: int = _DIGITS) -> Term:
    return reduced_link(links.TimesLink, numeral(weight, digits), signal)


def _weight_and_rest(signal: Term) -> tuple[float, Term]:
    if signal.type is not links.TimesLink or signal.out[0].type is not NumberNode:
        return 1.0, signal
    weight, *rest = signal.out
    return float(weight.name), links.TimesLink(*rest) if len(rest) > 1 else rest[0]


def _flattened(kind: AtomType, terms: Iterable[Term]) -> list[Term]:
    return [part for each in terms for part in (each.out if each.type is kind else [each])]


def _gathered(kind: AtomType, given: tuple[Term, ...]) -> Term:
    """Make the normal form of a link whose members may come in any order and grouping."""
    members = _flattened(kind, given)
    if kind in _IDEMPOTENT:
        members = list(dict.fromkeys(members))
    numbers = [each for each in members if each.type is NumberNode]
    others = [each for each in members if each.type is not NumberNode]
    if kind in (links.PlusLink, links.TimesLink) and numbers:
        values = [float(each.name) for each in numbers]
        is_sum = kind is links.PlusLink
        value = sum(values) if is_sum else math.prod(values)
        numbers = [numeral(value, _DIGITS)]
        neutral = "0" if is_sum else "1"
        if others and numbers[0].name == neutral:
            numbers = []
    if kind is links.PlusLink:
        others = _like_terms_joined(others)
    members = sorted(numbers) + sorted(others)
    return members[0] if len(members) == 1 else kind(*members)


def _like_terms_joined(terms: list[Term]) -> list[Term]:
    weights: dict[Term, float] = {}
    for weight, rest in map(_weight_and_rest, terms):
        weights[rest] = weights.get(rest, 0) + weight
    if len(weights) == len(terms):
        return terms
    return _flattened(links.PlusLink, (weighted(weight, rest) for rest, weight in weights.items()))

"""From clauses to constraints over numbered slots. Call this under `reading`."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, Store
from atomese.atoms.terms import Term, fold
from atomese.atoms.types import AtomType, Glob, Variable
from atomese.errors import AtomeseValueError
from atomese.queries.bindings import constant
from atomese.queries.conditions import Condition, OneOf, Same
from atomese.queries.links import LinkPattern
from atomese.queries.patterns import (
    Absent,
    Among,
    AnyOf,
    Clause,
    Either,
    Quote,
    Where,
    parts_of,
    pattern_of,
    quoted_term,
    single_atom,
)
from atomese.queries.solving import Absence, Choice, Constraint, slots_of
from atomese.support.arrays import ints

MAX_PARTS = 1000
MAX_NESTING = 32


class _Open(NamedTuple):
    """A link that holds a variable or a choice."""

    type: AtomType
    members: list["_Part"]


_Part: TypeAlias = int | Term | _Open  # A constant's id or MISSING, a variable, or an open link.


class Query:
    """A compiled query. `variables` maps the result's columns to their slots."""

    def __init__(self, store: Store, clauses: Sequence[Clause]) -> None:
        self.store, self.has_choices, self.globs = store, False, set[int]()
        self._slots, self._parts = count(), count(1)
        self._named: dict[str, int] = {}
        self._in_unordered: dict[int, bool] = {}
        self.constraints, used = self._conjunction(clauses, set(), 0)
        self.variables = {name: slot for name, slot in self._named.items() if slot in used}

    def _conjunction(
        self, clauses: Sequence[Clause], outer: set[int], depth: int
    ) -> tuple[list[Constraint], set[int]]:
        """Return the constraints, and the variables that they ground or take from outside."""
        constraints: list[Constraint] = []
        used, tested_globs = set[int](), list[Term]()
        roots: dict[Term, int] = {}  # A Where on another clause tests that clause's own atom.
        for clause in clauses:
            if isinstance(clause, Either):
                used |= self._in_every_alternative(clause, depth)
            if isinstance(clause, Absent | Either):
                continue
            term = pattern_of(clause)
            if term.type.is_a(Glob) and isinstance(clause, Where):
                tested_globs.append(term)
                constraints.append(Condition(self._variable(term), clause, is_glob=True))
                continue
            if term not in roots:
                if term.type.is_a(Variable):
                    slot = self._variable(single_atom(term))
                    used.add(slot)
                    constraints.append(Same(slot, slot))
                else:
                    slot = next(self._slots)
                    used |= self._ground(self._parsed(term), slot, constraints, depth)
                roots[term] = slot
            if isinstance(clause, Among):
                constraints.append(OneOf(roots[term], clause.ids))
            elif isinstance(clause, Where):
                constraints.append(Condition(roots[term], clause, is_glob=False))
        for glob in tested_globs:
            if (slot := self._variable(glob)) not in used | outer:
                raise AtomeseValueError(f"{glob!r} is tested by a Where, but is in no link pattern")
            used.add(slot)
        grounded = used | outer
        for clause in clauses:
            if isinstance(clause, Absent):
                inner, theirs = self._conjunction(clause.clauses, grounded, _deeper(depth))
                constraints.append(Absence(inner, theirs & grounded, next(self._slots)))
                used |= theirs & grounded
            elif isinstance(clause, Either):
                constraints.append(choice := self._either(clause, grounded, depth))
                used |= choice.needs
        if self.has_choices:
            _check_order(constraints, outer)
        return constraints, used

    def _in_every_alternative(self, either: Either, depth: int) -> set[int]:
        """Return the variables that an `Either` grounds, whichever alternative holds."""
        each: list[set[int]] = []
        for alternative in either.alternatives:
            each.append(set())
            for clause in alternative:
                if isinstance(clause, Either):
                    each[-1] |= self._in_every_alternative(clause, _deeper(depth))
                elif not isinstance(clause, Absent) and not pattern_of(clause).type.is_a(Glob):
                    parts = parts_of(pattern_of(clause))
                    each[-1] |= {self._variable(part) for part in parts if part.type.is_a(Variable)}
        return set.intersection(*each)

    def _either(self, either: Either, outer: set[int], depth: int) -> Choice:
        self.has_choices = True
        grounds = self._in_every_alternative(either, depth)
        compiled = [
            self._conjunction(each, outer - grounds, _deeper(depth)) for each in either.alternatives
        ]
        needs = (set.union(*(used for _, used in compiled)) & outer) - grounds
        return Choice([constraints for constraints, _ in compiled], grounds, needs)

    def _parsed(self, term: Term) -> _Part:
        def leaf(part: Term) -> _Part | None:
            if part.type is Quote:
                return resolve.find(self.store, quoted_term(part))
            if part.type.is_a(Variable):
                self._variable(part)
                return part
            return None if part.type.is_link else self.store.find_node(part.type._code, part.name)

        def link(part: Term, members: list[_Part]) -> _Part:
            ids = [member for member in members if isinstance(member, int)]
            if part.type is AnyOf or len(ids) < len(members):
                return _Open(part.type, members)
            return self.store.find_link(part.type._code, ids)

        return fold(term, leaf, link)

    def _variable(self, term: Term) -> int:
        is_glob = term.type.is_a(Glob)
        if term.name not in self._named:
            self._named[term.name] = next(self._slots)
            if is_glob:
                self.globs.add(self._named[term.name])
        if is_glob != (self._named[term.name] in self.globs):
            raise AtomeseValueError(f"{term.name!r} names a variable and a glob; rename one")
        return self._named[term.name]

    def _ground(self, root: _Part, slot: int, into: list[Constraint], depth: int) -> set[int]:
        """Add the constraints by which `slot` matches a part, and return its variables."""
        used, pending = set[int](), [(root, slot)]
        while pending:
            part, slot = pending.pop()
            if next(self._parts) > MAX_PARTS:
                raise AtomeseValueError(
                    f"a query has at most {MAX_PARTS:,} clauses and links with variables in them"
                )
            if isinstance(part, int):
                into.append(_one_of(slot, [part]))
            elif isinstance(part, Term):
                used.add(variable := self._variable(single_atom(part)))
                into.append(Same(slot, variable))
            elif part.type is AnyOf:
                used |= self._choose(part.members, slot, into, depth)
            else:
                members = []
                for member in part.members:
                    if isinstance(member, _Open):
                        members.append(next(self._slots))
                        pending.append((member, members[-1]))
                    elif isinstance(member, Term):
                        members.append(self._variable(member))
                        used.add(members[-1])
                    else:
                        members.append(constant(member))
                into.append(self._link(slot, part.type, members))
        return used

    def _link(self, slot: int, kind: AtomType, members: list[int]) -> LinkPattern:
        globs = [member for member in members if member in self.globs]
        if kind.is_unordered:
            if len(globs) > 1:
                raise AtomeseValueError(f"a {kind} is unordered, so its pattern takes one glob")
            members.sort(key=set(self._named.values()).__contains__)  # Links prune sooner.
        for glob in globs:
            if self._in_unordered.setdefault(glob, kind.is_unordered) != kind.is_unordered:
                raise AtomeseValueError(
                    "one glob cannot be in both an ordered and an unordered link; use two"
                )
        return LinkPattern(slot, kind, tuple(members), frozenset(globs))

    def _choose(
        self, parts: list[_Part], slot: int, into: list[Constraint], depth: int
    ) -> set[int]:
        self.has_choices = True
        constants = [part for part in parts if isinstance(part, int)]
        if len(constants) == len(parts):
            into.append(_one_of(slot, constants))
            return set()
        alternatives, variables = list[list[Constraint]](), list[set[int]]()
        if constants:
            alternatives.append([_one_of(slot, constants)])
            variables.append(set())
        for part in parts:
            if not isinstance(part, int):
                alternatives.append([])
                variables.append(self._ground(part, slot, alternatives[-1], _deeper(depth)))
        if uneven := set.union(*variables) - set.intersection(*variables):
            name = next(name for name, each in self._named.items() if each in uneven)
            raise AtomeseValueError(
                f"the variable {name!r} is in some alternatives of an AnyOf and not in others, "
                "which would leave it with no value; put it in all, or use Either"
            )
        into.append(Choice(alternatives, {slot, *variables[0]}, set()))
        return variables[0]


def _one_of(slot: int, constants: list[int]) -> OneOf:
    return OneOf(slot, ints(sorted(set(constants) - {MISSING})))


def _check_order(constraints: list[Constraint], outer: set[int]) -> None:
    """Refuse choices that each wait for a variable of the other."""
    waiting = [each for each in constraints if isinstance(each, Choice)]
    grounding = (each for each in constraints if isinstance(each, LinkPattern | Same))
    known = outer | slots_of(grounding)
    while ready := [choice for choice in waiting if choice.needs <= known]:
        known = known.union(*(choice.grounds for choice in ready))
        waiting = [choice for choice in waiting if choice not in ready]
    if waiting:
        raise AtomeseValueError(
            "two Eithers each test a variable that only the other one finds; "
            "add a clause that finds one of those variables"
        )


def _deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise AtomeseValueError(f"AnyOf, Either and Absent nest at most {MAX_NESTING} deep")
    return depth + 1

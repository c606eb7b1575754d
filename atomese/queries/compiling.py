"""From clauses to constraints over numbered slots. Call this under `reading`."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, Store
from atomese.atoms.terms import Term, fold
from atomese.atoms.types import AtomType, Glob, Variable
from atomese.errors import AtomeseValueError
from atomese.queries.bindings import constant
from atomese.queries.clauses import (
    Absent,
    Among,
    Clause,
    Comparison,
    Either,
    Less,
    Reaches,
    Where,
    pattern_of,
    variables_found_by,
)
from atomese.queries.comparisons import Operand, Ordered, Unequal
from atomese.queries.conditions import Condition, OneOf, Same
from atomese.queries.links import LinkPattern
from atomese.queries.logic import Absence, Choice
from atomese.queries.paths import Path, Steps
from atomese.queries.patterns import AnyOf, Quote, quoted_term, single_atom, unquoted
from atomese.queries.relations import Pattern
from atomese.queries.solving import Constraint, slots_of
from atomese.support.arrays import ints

MAX_PARTS = 1000
MAX_NESTING = 32


class _Open(NamedTuple):
    """A link that holds a variable or a choice."""

    type: AtomType
    members: list["_Part"]


_Part: TypeAlias = int | Term | _Open  # A constant's id or MISSING, a variable, or an open link.


class Query:
    """A compiled query. `variables` maps the result's columns to their slots.

    The variables settle every other slot, so its constraints give each row of them once.
    """

    def __init__(self, store: Store, clauses: Sequence[Clause], depth: int = 0) -> None:
        self.store = store
        self.globs: set[int] = set()
        self._slot_count = 0
        self._part_count = 0
        self._choice_count = 0
        self._named: dict[str, int] = {}
        self._in_unordered: dict[int, bool] = {}
        self.constraints, used = self._conjunction(clauses, set(), depth)
        self.variables = self._named
        if len(used) < len(self._named):
            self.variables = {name: slot for name, slot in self._named.items() if slot in used}

    def _new_slot(self) -> int:
        self._slot_count += 1
        return self._slot_count

    def _conjunction(
        self, clauses: Sequence[Clause], outer: set[int], depth: int
    ) -> tuple[list[Constraint], set[int]]:
        """Return the constraints, and the variables that they ground or take from outside."""
        constraints: list[Constraint] = []
        used: set[int] = set()
        tests = _tests_by_pattern(clauses)
        later = []  # These clauses read variables that the others ground.
        for clause in clauses:
            if isinstance(clause, Term):
                if not tests or clause not in tests:
                    used |= self._clause(clause, (), constraints, depth)
                    continue
                clause = Where(clause)
            if isinstance(clause, Reaches):
                used |= self._reaches(clause, constraints, depth)
            elif isinstance(clause, Where) and not clause.pattern.type.is_a(Glob):
                own = tests[clause.pattern]
                if own:
                    used |= self._clause(clause.pattern, own, constraints, depth)
                    own.clear()  # The first clause with this pattern has taken all its tests.
            else:
                later.append(clause)
                if isinstance(clause, Either):
                    used |= self._in_every_alternative(clause, depth)
                elif isinstance(clause, Where):
                    self._variable(clause.pattern)  # Columns are in order of first appearance.
        if later:
            grounded = used | outer
            for clause in later:
                used |= self._dependent(clause, grounded, constraints, depth)
            _check_order(constraints, outer)
        return constraints, used

    def _clause(
        self, term: Term, tests: Sequence[Where], into: list[Constraint], depth: int
    ) -> set[int]:
        """Add the constraints of a pattern and of the tests on its atom. Return its variables."""
        own: list[Constraint] = []
        choices = self._choice_count
        if term.type._code in Variable._family:
            slot = self._variable(single_atom(term))
            used = {slot}
            own.append(Same(slot, slot))
        else:
            slot = self._new_slot()
            root = self._parsed(term)
            used = self._ground(root, slot, own, depth)
            is_only_links = isinstance(root, _Open) and choices == self._choice_count
            if is_only_links and used.isdisjoint(self.globs):
                links: Any = tuple(own)
                own = [Pattern(links, used | {slot} if tests else used)]
        for test in tests:
            if isinstance(test, Among):
                own.append(OneOf(slot, test.ids))
            else:
                own.append(Condition(slot, test, is_glob=False))
        if choices == self._choice_count:
            into += own
        else:  # Several atoms may match with the same variables, and they make one row.
            into.append(Choice([own], used, set()))
        return used

    def _reaches(self, clause: Reaches, into: list[Constraint], depth: int) -> set[int]:
        start = self._operand(clause.start)
        end = self._operand(clause.end)
        into.append(Path(steps_of(self.store, clause, clause.step, depth), (start, end)))
        return {slot for slot in (start, end) if slot >= 0}

    def _operand(self, term: Term) -> int:
        """Return the slot of a variable, or that of a constant."""
        if term.type.is_a(Variable):
            return self._variable(term)
        return constant(resolve.find(self.store, unquoted(term)))

    def _dependent(
        self, clause: Clause, grounded: set[int], into: list[Constraint], depth: int
    ) -> set[int]:
        """Add the constraints of a clause that reads other clauses' variables, and return those."""
        if isinstance(clause, Absent):
            inner, theirs = self._conjunction(clause.clauses, grounded, _deeper(depth))
            into.append(Absence(inner, theirs & grounded))
            return theirs & grounded
        if isinstance(clause, Either):
            choice = self._either(clause, grounded, depth)
            into.append(choice)
            return choice.needs
        if isinstance(clause, Comparison):
            return self._comparison(clause, grounded, into)
        assert isinstance(clause, Where)
        glob = self._variable(clause.pattern)
        if glob not in grounded:
            raise AtomeseValueError(
                f"{clause.pattern!r} is tested by a Where, but is in no link pattern"
            )
        into.append(Condition(glob, clause, is_glob=True))
        return {glob}

    def _comparison(
        self, clause: Comparison, grounded: set[int], into: list[Constraint]
    ) -> set[int]:
        variables = [term for term in clause.terms if term.type.is_a(Variable)]
        for variable in variables:
            if self._variable(variable) not in grounded:
                raise AtomeseValueError(
                    f"{clause!r} only compares, and no other clause finds {variable.name!r}; "
                    "add one that does"
                )
        if isinstance(clause, Less):
            sides: list[Operand] = [
                self._variable(term) if term in variables else unquoted(term)
                for term in clause.terms
            ]
            into.append(Ordered(sides[0], sides[1], clause.or_equal))
        else:
            for left, right in combinations(clause.terms, 2):
                if left in variables or right in variables:
                    into.append(Unequal(self._operand(left), self._operand(right)))
                elif unquoted(left) == unquoted(right):
                    into.append(_one_of(self._new_slot(), []))
        return set(map(self._variable, variables))

    def _in_every_alternative(self, either: Either, depth: int) -> set[int]:
        """Return the variables that an `Either` grounds, whichever alternative holds."""
        each: list[set[int]] = []
        for alternative in either.alternatives:
            each.append(set())
            for clause in alternative:
                if isinstance(clause, Either):
                    each[-1] |= self._in_every_alternative(clause, _deeper(depth))
                else:
                    each[-1] |= set(map(self._variable, variables_found_by(clause)))
        return set.intersection(*each)

    def _either(self, either: Either, outer: set[int], depth: int) -> Choice:
        grounds = self._in_every_alternative(either, depth)
        compiled = [
            self._conjunction(each, outer - grounds, _deeper(depth)) for each in either.alternatives
        ]
        needs = (set.union(*(used for _, used in compiled)) & outer) - grounds
        return Choice([constraints for constraints, _ in compiled], grounds, needs)

    def _parsed(self, term: Term) -> _Part:
        whole = self._parsed_leaf(term)
        if whole is not None:
            return whole
        members = []
        for member in term.out:  # Most members are nodes, which need no walk.
            part = self._parsed_leaf(member)
            if part is None:
                part = fold(member, self._parsed_leaf, self._parsed_link)
            members.append(part)
        return self._parsed_link(term, members)

    def _parsed_leaf(self, part: Term) -> _Part | None:
        kind = part.type
        if kind.is_link:
            return resolve.find(self.store, quoted_term(part)) if kind is Quote else None
        if kind._code in Variable._family:
            self._variable(part)
            return part
        return self.store.find_node(kind._code, part.name)

    def _parsed_link(self, part: Term, members: list[_Part]) -> _Part:
        kind = part.type
        ids = []
        for member in members:
            if not isinstance(member, int):
                return _Open(kind, members)
            ids.append(member)
        return _Open(kind, members) if kind is AnyOf else self.store.find_link(kind._code, ids)

    def _variable(self, term: Term) -> int:
        name = term.name
        is_glob = term.type._code in Glob._family
        slot = self._named.get(name)
        if slot is None:
            slot = self._named[name] = self._new_slot()
            if is_glob:
                self.globs.add(slot)
        elif is_glob != (slot in self.globs):
            raise AtomeseValueError(f"{name!r} names a variable and a glob; rename one")
        return slot

    def _ground(self, root: _Part, slot: int, into: list[Constraint], depth: int) -> set[int]:
        """Add the constraints by which `slot` matches a part, and return its variables."""
        used: set[int] = set()
        pending = [(root, slot)]
        while pending:
            part, slot = pending.pop()
            self._part_count += 1
            if self._part_count > MAX_PARTS:
                raise AtomeseValueError(
                    f"a query has at most {MAX_PARTS:,} clauses and links with variables in them"
                )
            if isinstance(part, int):
                into.append(_one_of(slot, [part]))
            elif isinstance(part, Term):
                variable = self._variable(single_atom(part))
                used.add(variable)
                into.append(Same(slot, variable))
            elif part.type is AnyOf:
                used |= self._choose(part.members, slot, into, depth)
            else:
                members = []
                for member in part.members:
                    if isinstance(member, int):
                        members.append(constant(member))
                    elif isinstance(member, _Open):
                        members.append(self._new_slot())
                        pending.append((member, members[-1]))
                    else:
                        members.append(self._named[member.name])
                        used.add(members[-1])
                into.append(self._link(slot, part.type, members))
        return used

    def _link(self, slot: int, kind: AtomType, members: list[int]) -> LinkPattern:
        globs = [member for member in members if member in self.globs] if self.globs else ()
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
        self._choice_count += 1
        constants = [part for part in parts if isinstance(part, int)]
        if len(constants) == len(parts):
            into.append(_one_of(slot, constants))
            return set()
        alternatives: list[list[Constraint]] = []
        variables: list[set[int]] = []
        if constants:
            alternatives.append([_one_of(slot, constants)])
            variables.append(set())
        for part in parts:
            if not isinstance(part, int):
                alternatives.append([])
                variables.append(self._ground(part, slot, alternatives[-1], _deeper(depth)))
        uneven = set.union(*variables) - set.intersection(*variables)
        if uneven:
            name = next(name for name, each in self._named.items() if each in uneven)
            raise AtomeseValueError(
                f"the variable {name!r} is in some alternatives of an AnyOf and not in others, "
                "which would leave it with no value; put it in all, or use Either"
            )
        into.append(Choice(alternatives, {slot, *variables[0]}, set()))
        return variables[0]


def steps_of(store: Store, reaches: Reaches, clauses: Sequence[Clause], depth: int = 0) -> Steps:
    """Compile the step of a `Reaches`, or a narrower form of it, as a query of its own."""
    step = Query(store, clauses, _deeper(depth))
    for variable in reaches.along:
        if variable.name not in step.variables or step.variables[variable.name] in step.globs:
            raise AtomeseValueError(f"the step of {reaches!r} does not find {variable!r}")
    tail, head = (step.variables[variable.name] for variable in reaches.along)
    return Steps(step.constraints, (tail, head))


def _tests_by_pattern(clauses: Sequence[Clause]) -> dict[Term, list[Where]]:
    """Gather the `Where`s on each pattern. They and a clause of that pattern test the same atom."""
    tests: dict[Term, list[Where]] = {}
    for clause in clauses:
        if isinstance(clause, Where):
            tests.setdefault(pattern_of(clause), []).append(clause)
    return tests


def _one_of(slot: int, constants: list[int]) -> OneOf:
    return OneOf(slot, ints(sorted(set(constants) - {MISSING})))


def _check_order(constraints: list[Constraint], outer: set[int]) -> None:
    """Refuse choices that each wait for a variable of the other."""
    waiting = [each for each in constraints if isinstance(each, Choice)]
    grounding = (
        each for each in constraints if isinstance(each, LinkPattern | Pattern | Path | Same)
    )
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
        raise AtomeseValueError(
            f"AnyOf, Either, Absent and Reaches nest at most {MAX_NESTING} deep"
        )
    return depth + 1

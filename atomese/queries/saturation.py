"""Applying rules until nothing new follows. Each round joins only what the one before added."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, permutations

import numpy as np

from atomese.atoms.access import Store, writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term, fold
from atomese.atoms.types import Glob, Variable
from atomese.errors import AtomeseValueError
from atomese.queries.bindings import Bindings
from atomese.queries.compiling import Query
from atomese.queries.matching import passing
from atomese.queries.patterns import (
    Absent,
    Among,
    AnyOf,
    Clause,
    Either,
    Quote,
    parts_of,
    pattern_of,
)
from atomese.queries.rules import Rule, strata
from atomese.queries.solving import Constraint, Search, Step
from atomese.queries.templates import Variables
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, among, among_sorted, distinct, ints
from atomese.support.multimap import Multimap

# Rules that never end may add one atom a round, but then their links get ever deeper or wider.
MAX_GROWTH = 1000

_Matches = Iterator[tuple[Variables, Bindings]]


@writing
def saturate(space: AtomSpace, rules: Sequence[Rule], limit: int) -> AtomArray:
    store, added = space._store, [ints([])]
    most = len(store) + limit
    if any(rule.where is not None for rule in rules):
        store.keep_new_ids()  # A test may keep an atom that it is shown, though the write fails.
    for group in strata(space, rules):
        matchers = [_Transitive.of(space, rule) or _Matcher(space, rule) for rule in group]
        fresh: Ints | None = None
        has_globs, first_width = any(matcher.has_globs for matcher in matchers), 0
        for round_number in count(1):
            if not len(fresh := _one_round(store, matchers, fresh, most, limit)):
                break
            added.append(fresh)
            if has_globs:
                width = store.arities(fresh).max().item()
                if round_number == 1:
                    first_width = width
                elif width > max(2 * first_width, first_width + MAX_GROWTH):
                    raise _endless(f"widen their links by over {MAX_GROWTH:,} members")
            if round_number >= MAX_GROWTH and round_number.bit_count() == 1:
                _check_nesting(store, fresh, np.concatenate(added))
    return AtomArray(space, np.concatenate(added))


def _one_round(
    store: Store, matchers: Sequence["_Matcher"], fresh: Ints | None, most: int, limit: int
) -> Ints:
    """Apply each rule to the matches that rest on fresh atoms, and return the atoms added."""
    new = [ints([])]
    for matcher in matchers:
        for variables, chunk in matcher.matches(fresh):
            matcher.add(variables, chunk, new)
            if len(store) > most:
                raise _endless(f"add over {limit:,} atoms", ", or pass a higher limit=")
    return np.concatenate(new)


def _endless(what: str, way_out: str = "") -> AtomeseValueError:
    return AtomeseValueError(
        f"these rules {what}, and may never end; nothing was added. Narrow them with a Where"
        + way_out
    )


def _check_nesting(store: Store, atoms: Ints, added: Ints) -> None:
    added = np.sort(added)
    for _ in range(MAX_GROWTH):
        members = distinct(store.members(atoms)[0])
        atoms = members[among_sorted(members, added)]
        if not len(atoms):
            return
    raise _endless(f"nest their own results over {MAX_GROWTH:,} deep")


class _Matcher:
    """Finds and adds what follows from one rule."""

    def __init__(self, space: AtomSpace, rule: Rule) -> None:
        self.space, self.rule = space, rule
        self.has_globs = any(part.type.is_a(Glob) for each in rule.add for part in parts_of(each))
        query, search = Query(space._store, rule.clauses), Search(space)
        variables = Variables(query.variables, query.globs, search.glob_runs)
        no_rows = Bindings(0, dict.fromkeys(query.variables.values(), ints([])))
        for template in rule.add:  # A faulty template is an error even if nothing matches.
            variables.find(space._store, template, no_rows)

    def matches(self, fresh: Ints | None) -> _Matches:
        """Yield the matches that rest on a fresh atom; with None, all of them."""
        clauses = self.rule.clauses
        for variant in [clauses] if fresh is None else _seeded(clauses, fresh):
            yield from self.solved(variant)

    def solved(self, clauses: Sequence[Clause]) -> _Matches:
        # Compiled each time, as a constant that was missing may have been added since.
        query, search = Query(self.space._store, clauses), Search(self.space)
        variables = Variables(query.variables, query.globs, search.glob_runs)
        chunks = search.solve(Bindings(), query.constraints)
        if self.rule.where is not None:
            chunks = passing(self.space, variables, chunks, self.rule.where)
        return ((variables, chunk) for chunk in chunks)

    def add(self, variables: Variables, chunk: Bindings, new: list[Ints]) -> None:
        for template in self.rule.add:
            variables.add(self.space._store, template, chunk, new)


def _seeded(clauses: Sequence[Clause], fresh: Ints) -> list[tuple[Clause, ...]]:
    """List the clauses once for each of them that could be the one to match a fresh atom."""
    variants: list[tuple[Clause, ...]] = []
    for at, clause in enumerate(clauses):
        if isinstance(clause, Either):
            each = [_seeded(one, fresh) or [one] for one in clause.alternatives]
            for _, *alternatives in zip(
                range(max(map(len, each))), *map(cycle, each), strict=False
            ):
                variants.append((*clauses[:at], Either(*alternatives), *clauses[at + 1 :]))
        elif not isinstance(clause, Absent) and not pattern_of(clause).type.is_a(Glob):
            variants.append((*clauses, Among(pattern_of(clause), fresh)))
    return variants


class _Transitive(_Matcher):
    """The rule "x to y and y to z give x to z", in any pattern of two variables.

    Joining paths with paths would find a path again for each place where it can be cut. Extending
    paths by single edges, which are the matches that this rule did not make, finds the same ones.
    """

    def __init__(
        self, space: AtomSpace, rule: Rule, first: Term, second: Term, names: Sequence[str]
    ) -> None:
        super().__init__(space, rule)
        self.first, self.second = first, second
        self.start, self.middle, self.end = names
        self.edges, self.edge_count = Multimap(), 0
        self.own = [ints([])]  # What this rule added in the last round.

    @classmethod
    def of(cls, space: AtomSpace, rule: Rule) -> "_Transitive | None":
        terms = [clause for clause in rule.clauses if isinstance(clause, Term)]
        if (len(rule.clauses), len(terms), len(rule.add), rule.where) != (2, 2, 1, None):
            return None
        found = {part for term in terms for part in parts_of(term) if part.type.is_a(Variable)}
        special = any(part.type in (AnyOf, Quote) for part in parts_of(terms[0]))
        if special or len(found) != 3 or any(part.type is not Variable for part in found):
            return None
        for first, second in permutations(terms):
            for x, y, z in permutations(found):
                if (
                    first.type.is_link
                    and found.intersection(parts_of(first)) == {x, y}
                    and _renamed(first, {x: y, y: z}) == second
                    and _renamed(first, {y: z}) == rule.add[0]
                ):
                    return cls(space, rule, first, second, [x.name, y.name, z.name])
        return None

    def matches(self, fresh: Ints | None) -> _Matches:
        own, self.own = np.concatenate(self.own), [ints([])]
        if fresh is None:
            paths = edges = self._pairs([self.first])
        else:
            paths, edges = self._pairs([Among(self.first, fresh)]), []
            if len(own) < len(fresh):
                others = fresh[~among(fresh, own)]
                edges = self._pairs([Among(self.first, others)])
                yield from self.solved([self.first, Among(self.second, others)])
        for edge in edges:
            self._note(edge)
        search = Search(self.space)
        slots = {self.start: _START, self.end: _END}
        variables = Variables(slots, set(), search.glob_runs)
        for path in paths:
            yield from ((variables, rows) for rows in search.solve(path, [_Edge(self.edges)]))

    def _pairs(self, clauses: Sequence[Clause]) -> list[Bindings]:
        names = {_START: self.start, _MIDDLE: self.middle}
        return [
            Bindings(rows.size, {slot: rows[found.slots[name]] for slot, name in names.items()})
            for found, rows in self.solved(clauses)
        ]

    def _note(self, edges: Bindings) -> None:
        before, self.edge_count = self.edge_count, self.edge_count + edges.size

        def scan(start: int, stop: int) -> tuple[Ints, Ints]:
            part = edges.part(start - before, stop - before)
            return part[_START], part[_MIDDLE]

        self.edges.catch_up(self.edge_count, scan)

    def add(self, variables: Variables, chunk: Bindings, new: list[Ints]) -> None:
        before = len(new)
        super().add(variables, chunk, new)
        self.own += new[before:][-1:]  # The template's own atoms come after those that they hold.


_START, _MIDDLE, _END = range(3)


class _Edge(Constraint):
    """An edge leads from the middle to the end."""

    def __init__(self, edges: Multimap) -> None:
        self.edges = edges

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        def run() -> Bindings:
            rows, ends = self.edges.get(table[_MIDDLE])
            return table.only([_START]).take(rows).bind(_END, ends)

        if not survey:
            yield Step(self.edges.sizes(table[_MIDDLE]).sum().item(), run)


def _renamed(term: Term, names: dict[Term, Term]) -> Term:
    def leaf(part: Term) -> Term | None:
        return None if part.type.is_link else names.get(part, part)

    return fold(term, leaf, lambda link, members: link.type(*members))

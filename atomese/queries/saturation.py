"""Applying rules until nothing new follows. Each joins only what is new since its last turn."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, cycle, filterfalse

import numpy as np

from atomese.atoms.access import MISSING, Store, writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.atoms.types import Glob, Variable
from atomese.errors import AtomeseValueError
from atomese.queries.bindings import Bindings, stacked
from atomese.queries.clauses import Among, Clause, Either, Reaches, Where, pattern_of
from atomese.queries.compiling import Query, steps_of
from atomese.queries.matching import distinct_rows
from atomese.queries.paths import BACKWARD, FORWARD
from atomese.queries.patterns import AnyOf, Quote, parts_of, variables_in
from atomese.queries.rules import Rule, closure_of, strata
from atomese.queries.solving import CHUNK_ROWS, Search
from atomese.queries.templates import Variables
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, among_sorted, distinct, ints, joined

# Rules that never end may add one atom a round, but then their links get ever deeper or wider.
MAX_GROWTH = 1000


class _Additions:
    """The atoms that rules have added, in batches, and the limit on their number."""

    def __init__(self, store: Store, limit: int) -> None:
        self.batches: list[Ints] = []
        self._store = store
        self._limit = limit
        self._most_atoms = len(store) + limit

    def since(self, batch: int) -> Ints:
        return joined(self.batches[batch:])

    @property
    def allowed(self) -> int:
        """How many more atoms may be added."""
        return self._most_atoms - len(self._store)

    def check(self, more: int) -> None:
        if more > self.allowed:
            raise _endless(f"add over {self._limit:,} atoms", ", or pass a higher limit=")


@writing
def saturate(space: AtomSpace, rules: Sequence[Rule], limit: int) -> AtomArray:
    if any(rule.where is not None for rule in rules):
        # A test may keep an atom that it is shown, though the write fails.
        space._store.keep_new_ids()
    additions = _Additions(space._store, limit)
    for group in strata(space, rules):
        _apply_in_rounds(space, group, additions)
    return AtomArray(space, additions.since(0))


def _apply_in_rounds(space: AtomSpace, rules: Sequence[Rule], additions: _Additions) -> None:
    store = space._store
    matchers = [_Matcher(space, rule, additions) for rule in rules]
    has_globs = any(_has_glob(template) for rule in rules for template in rule.add)
    first_width = 0
    for round_number in count(1):
        first_batch = len(additions.batches)
        for matcher in matchers:
            matcher.take_turn()
        fresh = additions.since(first_batch)
        if not len(fresh):
            return
        if has_globs:
            width = store.arities(fresh).max().item()
            if round_number == 1:
                first_width = width
            elif width > max(2 * first_width, first_width + MAX_GROWTH):
                raise _endless(f"widen their links by over {MAX_GROWTH:,} members")
        if round_number >= MAX_GROWTH and round_number.bit_count() == 1:
            _check_nesting(store, fresh, additions.since(0))


def _has_glob(template: Term) -> bool:
    return any(part.type.is_a(Glob) for part in parts_of(template))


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

    def __init__(self, space: AtomSpace, rule: Rule, additions: _Additions) -> None:
        self.space = space
        self.rule = rule
        self.additions = additions
        self.seen_batches: int | None = None  # None before the first turn.
        self.closure = closure_of(rule)
        self.steps = ints([])  # For a closure, the atoms that this rule did not add itself.
        # Templates with the same variables are filled from the same rows.
        self.templates: dict[frozenset[Term], list[Term]] = {}
        query = Query(space._store, rule.clauses)
        variables = Variables(query.variables, query.globs, Search(space).glob_runs)
        no_rows = stacked([], query.variables.values())
        for template in rule.add:
            variables.find(space._store, template, no_rows)  # Refuse a fault even with no match.
            self.templates.setdefault(frozenset(variables_in(template)), []).append(template)

    def take_turn(self) -> None:
        """Apply the rule to the matches that rest on an atom which it has not seen yet."""
        fresh = None if self.seen_batches is None else self.additions.since(self.seen_batches)
        self.seen_batches = len(self.additions.batches)
        if fresh is not None and not len(fresh):
            return
        clauses = self.rule.clauses if self.closure is None else self._paths(self.closure, fresh)
        variants = [clauses] if fresh is None else _seeded(self.space, clauses, fresh)
        for variant in filterfalse(_is_barren, variants):
            self._apply(variant)
        if self.closure is not None:  # Nothing follows by this rule from what it has just added.
            self.seen_batches = len(self.additions.batches)

    def _paths(self, closure: Reaches, fresh: Ints | None) -> tuple[Clause, ...]:
        """Give the paths of a transitive rule, over only the links that it did not add itself."""
        (step,) = closure.step
        assert isinstance(step, Term)
        store = self.space._store
        if fresh is None:
            self.steps = store.ids({step.type._code})
            return (closure,)
        self.steps = np.concatenate([self.steps, _of_its_type(store, step, fresh)])
        return (Reaches(Among(step, self.steps), closure.start, closure.end, along=closure.along),)

    def _apply(self, clauses: Sequence[Clause]) -> None:
        if self.rule.where is None:
            for used, templates in self.templates.items():
                self._add(templates, *self._rows(clauses, used))
            return
        # A test is asked once about each row, so one search serves all the templates.
        variables, table = self._rows(clauses, frozenset().union(*self.templates))
        for used, templates in self.templates.items():
            own = variables.chosen(used)
            self._add(templates, own, table.merged(set(own.slots.values())))

    def _rows(self, clauses: Sequence[Clause], used: frozenset[Term]) -> tuple[Variables, Bindings]:
        """Find the distinct rows of some of the variables."""
        # Made each time, as a missing constant may have been added since.
        query = Query(self.space._store, clauses)
        search = Search(self.space)
        variables = Variables(query.variables, query.globs, search.glob_runs).chosen(used)
        slots = list(variables.slots.values())
        check = partial(self._check_rows, search, self.templates.get(used, []))
        return variables, distinct_rows(search, query, slots, self.rule.where, None, check)

    def _add(self, templates: list[Term], variables: Variables, table: Bindings) -> None:
        store = self.space._store
        for template in templates:
            if table.size > self.additions.allowed:
                missing = sum(
                    np.count_nonzero(variables.find(store, template, chunk) == MISSING)
                    for chunk in _chunks(table)
                )
                self.additions.check(_fewest_atoms(template, int(missing)))
            for chunk in _chunks(table):
                variables.add(store, template, chunk, self.additions.batches)
                self.additions.check(0)

    def _check_rows(self, search: Search, templates: list[Term], rows: int) -> None:
        """Refuse so many distinct rows, if they must add too much whatever is there already."""
        if rows > self.additions.allowed:
            for template in templates:
                there = search.population(frozenset([template.type._code]))
                self.additions.check(_fewest_atoms(template, rows) - there)


def _chunks(table: Bindings) -> Iterator[Bindings]:
    return (table.part(first, first + CHUNK_ROWS) for first in range(0, table.size, CHUNK_ROWS))


def _fewest_atoms(template: Term, rows: int) -> int:
    """Bound from below how many links a template spells for so many distinct rows of its own."""
    if not template.type.is_link or _has_glob(template):
        return 0
    unordered = (part for part in parts_of(template) if part.type.is_unordered)
    return rows // math.prod(math.factorial(len(part.out)) for part in unordered)


def _seeded(space: AtomSpace, clauses: Sequence[Clause], fresh: Ints) -> list[tuple[Clause, ...]]:
    """List the clauses once for each of them that could be the one to match a fresh atom."""
    variants: list[tuple[Clause, ...]] = []
    for at, clause in enumerate(clauses):
        if isinstance(clause, Either):
            # One variant of the Either serves a variant of each of its alternatives.
            each = [_seeded(space, one, fresh) or [one] for one in clause.alternatives]
            turns = range(max(map(len, each)))
            for _, *alternatives in zip(turns, *map(cycle, each), strict=False):
                variants.append((*clauses[:at], Either(*alternatives), *clauses[at + 1 :]))
        elif isinstance(clause, Reaches):
            narrowing = _ends_of_new_paths(space, clause, fresh)
            if narrowing is not None:
                variants.append((*clauses, *narrowing))
        elif isinstance(clause, Term | Where) and not pattern_of(clause).type.is_a(Glob):
            pattern = pattern_of(clause)
            variants.append((*clauses, Among(pattern, _of_its_type(space._store, pattern, fresh))))
    return variants


def _of_its_type(store: Store, pattern: Term, atoms: Ints) -> Ints:
    """Keep the atoms that a pattern could match, as far as their type tells."""
    if pattern.type in (AnyOf, Quote) or not pattern.type.is_link:
        return atoms
    return ints(atoms[store.types(atoms) == pattern.type._code])


def _is_barren(variant: Sequence[Clause]) -> bool:
    return any(isinstance(clause, Among) and not len(clause.ids) for clause in variant)


def _ends_of_new_paths(space: AtomSpace, reaches: Reaches, fresh: Ints) -> list[Clause] | None:
    """Narrow one end to the atoms at which a path over a fresh step can end; None if none can."""
    store = space._store
    search = Search(space)
    tails = []
    heads = []
    for variant in filterfalse(_is_barren, _seeded(space, reaches.step, fresh)):
        steps = steps_of(store, reaches, variant)
        pairs = steps.pairs(search, Bindings())
        tails.append(pairs[steps.ends[FORWARD]])
        heads.append(pairs[steps.ends[BACKWARD]])
    if not sum(map(len, tails)):
        return None
    steps = steps_of(store, reaches, reaches.step)
    choices = []
    for end, parts, direction in (reaches.start, tails, BACKWARD), (reaches.end, heads, FORWARD):
        if end.type.is_a(Variable):
            atoms = np.concatenate(parts)
            further = steps.reached(search, atoms, direction)
            choices.append(Among(end, distinct(np.concatenate([atoms, further]))))
    return [min(choices, key=lambda among: len(among.ids))] if choices else []

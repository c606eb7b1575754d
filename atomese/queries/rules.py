"""`Rule`, and the order in which rules must be applied for `Absent` to have one meaning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from atomese.atoms.terms import Term
from atomese.atoms.types import Glob, Variable
from atomese.display.printing import clip, preview
from atomese.errors import AtomeseValueError
from atomese.queries.clauses import (
    Absent,
    Clause,
    Either,
    Reaches,
    Where,
    checked_clauses,
    checked_templates,
    checked_test,
    pattern_of,
    variables_found_by,
)
from atomese.queries.patterns import AnyOf, Quote, parts_of, quoted_term, renamed, variables_in
from atomese.queries.rows import RowTest
from atomese.spaces.space import AtomSpace


class Rule:
    """Clauses to match, and what to add wherever they hold. `AtomSpace.saturate` applies rules.

    Parameters
    ----------
    *clauses : Term or other clause
        The conditions that must all hold, as for `AtomSpace.match`.
    add : Term or list of Term
        One or more templates, whose variables are filled in from each match.
    where : callable, optional
        A test of each row. It should look at the row alone, as the space is changing meanwhile.

    Examples
    --------
    >>> space, (x, y, z) = AtomSpace(), map(Variable, "xyz")
    >>> _ = space.add_links(ListLink, map(Token, "ab"), map(Token, "bc"))
    >>> space.saturate(Rule(ListLink(x, y), ListLink(y, z), add=ListLink(x, z)))
    <1 atom: (ListLink (Token "a") (Token "c"))>
    """

    def __init__(
        self, *clauses: Clause, add: Term | Iterable[Term], where: RowTest | None = None
    ) -> None:
        self.clauses = checked_clauses(clauses)
        self.where = checked_test(where)
        self.add = checked_templates("add", add)
        if not self.add:
            raise AtomeseValueError("a rule needs at least one template in add=")

    def __repr__(self) -> str:
        clauses = preview(map(repr, self.clauses), len(self.clauses))
        return clip(f"Rule({clauses}, add={preview(map(repr, self.add), len(self.add))})")


def closure_of(rule: Rule) -> Reaches | None:
    """Restate the rule "x to y and y to z give x to z" as the paths that it would add in the end.

    Joining paths with paths would find a path again for each place where it can be cut.
    """
    terms = [clause for clause in rule.clauses if isinstance(clause, Term)]
    if (len(rule.clauses), len(terms), len(rule.add), rule.where) != (2, 2, 1, None):
        return None
    found = {variable for term in terms for variable in variables_in(term)}
    is_special = any(part.type in (AnyOf, Quote) for part in parts_of(terms[0]))
    if is_special or len(found) != 3 or any(each.type is not Variable for each in found):
        return None
    for first, second in permutations(terms):
        for x, y, z in permutations(found):
            if (
                set(variables_in(first)) == {x, y}
                and renamed(first, {x: y, y: z}) == second
                and renamed(first, {y: z}) == rule.add[0]
            ):
                return Reaches(first, x, z, along=(x, y))
    return None


def strata(space: AtomSpace, rules: Sequence[Rule]) -> list[list[Rule]]:
    """Group rules so that whatever a rule needs to be absent is settled by earlier groups."""
    made = [[part for each in rule.add for part in _made_by(space, each)] for rule in rules]
    needs = [
        (reader, maker, is_absent)
        for reader, rule in enumerate(rules)
        for clause, is_absent in _looked_for(rule.clauses, set(), False)
        for maker, parts in enumerate(made)
        if any(_may_satisfy(part, clause) for part in parts)
    ]
    # Raise each rule until it is no lower than its makers, and above those of what it negates.
    heights = [0] * len(rules)
    raised = True
    while raised:
        raised = False
        for reader, maker, is_absent in needs:
            if heights[reader] < heights[maker] + is_absent:
                heights[reader] = heights[maker] + is_absent
                raised = True
                if is_absent and heights[reader] >= len(rules):
                    raise AtomeseValueError(
                        f"{rules[reader]!r} needs atoms to be absent that the rules go on adding, "
                        "so the result would depend on their order; give what is tested a label or "
                        "a type of its own, or take one step at a time with rewrite"
                    )
    return [
        [rule for rule, own in zip(rules, heights, strict=True) if own == height]
        for height in sorted(set(heights))
    ]


def _made_by(space: AtomSpace, template: Term) -> Iterator[Term]:
    """Yield the parts of a template that can be new atoms."""
    for part in parts_of(template):
        if part.type is Quote:
            quoted = parts_of(quoted_term(part), quoted=True)
            yield from (each for each in quoted if each not in space)
        elif part.type.is_link or not (part.type.is_a(Variable) or part in space):
            yield part


def _looked_for(
    clauses: Sequence[Clause], known: set[Term], is_absent: bool
) -> Iterator[tuple[Term | Where, bool]]:
    """Yield the clauses that a new atom could satisfy, and whether each is inside an `Absent`."""
    plain = [clause for clause in clauses if isinstance(clause, Term | Where)]
    links = [clause for clause in plain if pattern_of(clause).type.is_link]
    paths = [clause for clause in clauses if isinstance(clause, Reaches)]
    known = known.union(*map(variables_found_by, [*links, *paths]))
    # A Where on a variable that a link grounds only tests it, and looks for nothing.
    yield from ((clause, is_absent) for clause in plain if pattern_of(clause) not in known)
    known = known | {pattern for pattern in map(pattern_of, plain) if pattern.type.is_a(Variable)}
    for clause in clauses:
        if isinstance(clause, Absent):
            yield from _looked_for(clause.clauses, known, True)
        elif isinstance(clause, Reaches):
            yield from _looked_for(clause.step, set(), is_absent)
        elif isinstance(clause, Either):
            for alternative in clause.alternatives:
                yield from _looked_for(alternative, known, is_absent)


def _may_satisfy(made: Term, clause: Term | Where) -> bool:
    """Tell whether a template could spell an atom that a clause matches. In doubt, it could."""
    codes = clause._codes if isinstance(clause, Where) else None
    if codes is not None and made.type._code not in codes:
        return False
    pending = [(made, pattern_of(clause))]
    while pending:
        ours, theirs = pending.pop()
        if theirs.type is AnyOf:
            if not any(_may_satisfy(ours, choice) for choice in theirs.out):
                return False
        elif any(each.type.is_a(Variable) or each.type is Quote for each in (ours, theirs)):
            continue
        elif ours.type is not theirs.type or (not ours.type.is_link and ours != theirs):
            return False
        elif not ours.type.is_unordered:
            members = zip(ours.out, theirs.out, strict=False)
            for pair in members:
                if any(each.type.is_a(Glob) for each in pair):
                    break  # From here on, the members may not line up.
                pending.append(pair)
            else:
                rest = ours.out[len(theirs.out) :] + theirs.out[len(ours.out) :]
                if not all(each.type.is_a(Glob) for each in rest):
                    return False
    return True

"""The matcher against one that tries every atom for every clause."""

from collections import Counter
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    EvaluationLink,
    Glob,
    LinkTypeNode,
    ListLink,
    Reaches,
    Rule,
    SetLink,
    Token,
    TokenLink,
    Variable,
    Word,
)
from atomese.queries import (
    Absent,
    AnyOf,
    Different,
    Either,
    ForAll,
    Less,
    Where,
    paths,
    relations,
    solving,
)
from atomese.queries.rules import strata

NODES = [Token("a"), Token("b"), Word("a"), LinkTypeNode("s")]
VARIABLES = [Variable(name) for name in "xyz"]
TESTS = Absent, Different, Less
LINKS = [ListLink, SetLink, EvaluationLink]


def unify(pattern, atom, row):
    if pattern.type is Variable:
        if row.get(pattern.name, atom) == atom:
            yield {**row, pattern.name: atom}
    elif pattern.type is AnyOf:
        for alternative in pattern.out:
            yield from unify(alternative, atom, row)
    elif not pattern.type.is_link:
        if pattern == atom:
            yield row
    elif pattern.type is atom.type:
        unordered = atom.type.is_unordered
        for members in set(permutations(atom.out)) if unordered else [atom.out]:
            yield from unify_all(pattern.out, members, row, sorted if unordered else list)


def unify_all(patterns, atoms, row, arrange):
    if not patterns:
        if not atoms:
            yield row
    elif patterns[0].type is Glob:
        for cut in range(len(atoms) + 1):
            name, run = patterns[0].name, tuple(arrange(atoms[:cut]))
            if row.get(name, run) == run:
                yield from unify_all(patterns[1:], atoms[cut:], {**row, name: run}, arrange)
    elif atoms:
        for longer in unify(patterns[0], atoms[0], row):
            yield from unify_all(patterns[1:], atoms[1:], longer, arrange)


def names_in(term):
    own = {term.name} if term.type.is_a(Variable) else set()
    return own.union(*map(names_in, term.out))


def found_by(clause):
    """The variables that a clause gives a value whenever it holds."""
    if isinstance(clause, Either):
        each = (set().union(*map(found_by, one)) for one in clause.alternatives)
        return set.intersection(*each)
    if isinstance(clause, Reaches):
        return names_in(clause.start) | names_in(clause.end)
    return set() if isinstance(clause, TESTS) else names_in(getattr(clause, "pattern", clause))


def joined_by_paths(atoms, clause):
    rows = groundings(atoms, clause.step, {})
    pairs = {tuple(row[each.name] for each in clause.along) for row in rows}
    while longer := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs |= longer
    return pairs


def compares(clause, row):
    atoms = [filled(term, row) for term in clause.terms]
    if isinstance(clause, Different):
        return len(set(atoms)) == len(atoms)
    return atoms[0] <= atoms[1] if clause.or_equal else atoms[0] < atoms[1]


def extensions(atoms, clause, row, visible):
    if isinstance(clause, Reaches):
        for pair in joined_by_paths(atoms, clause):
            yield from unify_all([clause.start, clause.end], pair, row, list)
        return
    if isinstance(clause, Either):
        for alternative in clause.alternatives:
            for new in groundings(atoms, alternative, row):
                yield {name: atom for name, atom in new.items() if name in visible}
        return
    if isinstance(clause, Where):
        atoms = [a for a in atoms if a.count >= clause.min_count]
        atoms = [a for a in atoms if any(map(a.type.is_a, clause.types or [a.type]))]
        atoms = [a for a in atoms if clause.subtypes or a.type in clause.types]
    for atom in atoms:
        yield from unify(getattr(clause, "pattern", clause), atom, row)


def groundings(atoms, clauses, row):
    rows, visible = [row], set(row).union(*map(found_by, clauses))
    eithers = [clause for clause in clauses if isinstance(clause, Either)]
    for clause in [c for c in clauses if not isinstance(c, (*TESTS, Either))] + eithers:
        # An Either is first asked only for candidates, as it may test what a later one finds.
        loose = Either(*map(without_absences, clause.alternatives)) if clause in eithers else clause
        found = (new for row in rows for new in extensions(atoms, loose, row, visible))
        rows = list(map(dict, {frozenset(new.items()) for new in found}))
    for clause in clauses:
        if isinstance(clause, Absent):
            rows = [row for row in rows if not groundings(atoms, clause.clauses, row)]
        elif isinstance(clause, TESTS):
            rows = [row for row in rows if compares(clause, row)]
        elif isinstance(clause, Either):
            rows = [row for row in rows if list(extensions(atoms, clause, row, visible))]
    return rows


def without_absences(clauses):
    kept = [
        Either(*map(without_absences, c.alternatives)) if isinstance(c, Either) else c
        for c in clauses
        if not isinstance(c, TESTS)
    ]
    return kept or [Absent(Token("never there"))]


def random_term(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(NODES)
    members = [
        random_term(rng, rng.randrange(depth)) for _ in range(rng.choice([0, 1, 2, 2, 3, 5]))
    ]
    kind = rng.choice(LINKS)
    return kind(*members[: 3 if kind is SetLink else 5])


def random_pattern(rng, term, top=True):
    """Blur a term that is in the space, so that most patterns have some hits."""
    if rng.random() < (0.03 if top else 0.45):
        return rng.choice(VARIABLES)
    if not term.type.is_link:
        return AnyOf(term, rng.choice(NODES)) if rng.random() < 0.15 else term
    members = [random_pattern(rng, member, top=False) for member in term.out]
    for _ in range(rng.choice([0, 0, 0, 1] if term.type is SetLink else [0, 0, 0, 1, 2])):
        start = rng.randint(0, len(members))
        glob = Glob("u" if term.type is SetLink else rng.choice("gh"))
        members[start : rng.randint(start, len(members))] = [glob]
    if rng.random() < 0.15:
        return AnyOf(term.type(*members), rng.choice([ListLink, term.type])(*reversed(members)))
    return term.type(*members)


def random_clause(rng, links, depth=2):
    def some():
        return [random_clause(rng, links, depth - 1) for _ in range(rng.randint(1, 2))]

    if depth and (kind := rng.random()) < 0.3:
        if kind < 0.12:
            return Absent(*some())
        return ForAll(*some(), then=some()) if kind < 0.16 else Either(some(), some())
    if rng.random() < 0.1:
        return Where(rng.choice(VARIABLES), type=rng.choice([Token, Word, ListLink]))
    pattern = random_pattern(rng, rng.choice(links))
    return Where(pattern, min_count=1) if rng.random() < 0.1 else pattern


def random_space(rng):
    space = AtomSpace()
    space.add(ListLink(*NODES[:2]))
    if rng.random() < 0.4:
        space.add_stream("abab"[: rng.randint(1, 4)], name="s")
    for _ in range(rng.randint(3, 12)):
        space.add(random_term(rng, 3)).increment(rng.randint(0, 1))
    if rng.random() < 0.5:
        space = space.frame()
        space.add(SetLink(rng.choice(list(space)), rng.choice(list(space))))
        space.remove(rng.choice([a for a in space if a.type is not Token]), recursive=True)
        space.add(ListLink(*NODES[:2]))
    return space


def check_query(rng, space, clauses):
    """Compare the rows with brute force, and then the other ways of asking with the rows."""
    rows = space.match(*clauses)
    found = [frozenset(dict(row).items()) for row in rows]
    assert len(found) == len(set(found)) == len(rows) == space.count(*clauses), clauses
    expected = groundings(list(space), clauses, {})
    assert set(found) == {frozenset(row.items()) for row in expected}, clauses
    limited = [frozenset(dict(row).items()) for row in space.match(*clauses, limit=3)]
    assert len(set(limited) & set(found)) == len(limited) == min(3, len(found))
    chosen = rng.sample(rows.variables, rng.randint(0, len(rows.variables)))
    cut_down = Counter(tuple(row[name] for name in chosen) for row in rows)
    assert sorted(space.match(*clauses, select=chosen)) == sorted(cut_down), (clauses, chosen)
    assert len(space.match(*clauses, select=chosen, limit=2)) == min(2, len(cut_down))
    counts = space.count(*clauses, by=chosen)
    assert {row[:-1]: row[-1] for row in counts} == cut_down, (clauses, chosen)
    assert counts["count"].tolist() == sorted(cut_down.values(), reverse=True)


@pytest.fixture(params=["as a few rows", "as many rows", "in tiny chunks"])
def plan(request, monkeypatch):
    """Have a small space take the ways that the planner keeps for a large one."""
    if request.param == "as many rows":
        monkeypatch.setattr(relations, "MANY_ROWS", 1)
    elif request.param == "in tiny chunks":
        monkeypatch.setattr(relations, "MANY_ROWS", 4)
        monkeypatch.setattr(solving, "CHUNK_ROWS", 2)
        monkeypatch.setattr(paths, "_LEVEL_COST", 0)
        monkeypatch.setattr(paths, "_STEP_COST", 0)


@pytest.mark.slow
@given(st.randoms(use_true_random=True))
def test_match_agrees_with_brute_force(plan, rng):
    space = random_space(rng)
    atoms = list(space)
    links = [atom for atom in atoms if atom.type.is_link]
    for _ in range(4):
        try:
            check_query(rng, space, [random_clause(rng, links) for _ in range(rng.randint(1, 3))])
        except AtomeseError as error:
            assert "both an ordered and an unordered" in str(error) or "two Eithers" in str(error)
    assert list(space) == atoms


def random_graph(rng):
    """Dense relations over a few nodes, of which some are the instances of the stream "s"."""
    space = AtomSpace()
    nodes = [*space.add_stream("abab", name="s"), Token("a"), Word("b")]
    for _ in range(rng.randint(5, 25)):
        space.add(edge(rng.choice(["p", "p", "u", "nested"]), *rng.choices(nodes, k=2))).increment(
            rng.randint(0, 1)
        )
    if rng.random() < 0.5:
        space.count(edge("p", *VARIABLES[:2]))  # The frame must not take over what this keeps.
        space = space.frame()
        space.remove(space.add(edge("p", *rng.choices(nodes, k=2))))
        space.add(edge("p", *rng.choices(nodes, k=2)))
    return space, [*nodes, Token("absent")]


def random_join(rng, nodes):
    """Paths, stars, cycles or products, with comparisons and absences."""
    variables = [Variable(name) for name in "wxyz"]

    def some():
        ends = [rng.choice(nodes if rng.random() < 0.1 else variables) for _ in range(2)]
        label = rng.choice(["p", "p", "s", "u", "nested"])
        if rng.random() < 0.2:
            step = edge(label, *rng.sample(variables, 2))
            return Reaches(Where(step, min_count=1) if rng.random() < 0.2 else step, *ends)
        return Where(edge(label, *ends), min_count=1) if rng.random() < 0.1 else edge(label, *ends)

    clauses = [some() for _ in range(rng.randint(1, 4))]
    found = [Variable(name) for name in sorted(set().union(*map(found_by, clauses)))]
    for _ in range(rng.randint(0, 2) if found else 0):
        ends = rng.sample([rng.choice(found), rng.choice([*found, *found, rng.choice(nodes)])], 2)
        less = Less(*ends, or_equal=rng.random() < 0.3)
        different = Different(*ends, *rng.sample(found, rng.randint(0, 1)))
        clauses.append(
            rng.choice(
                [less, different, Absent(some()), Either(less, some()), Absent(some(), different)]
            )
        )
    return clauses


@pytest.mark.slow
@given(st.randoms(use_true_random=True))
def test_joins_and_paths_agree_with_brute_force(plan, rng):
    space, nodes = random_graph(rng)
    for _ in range(3):
        check_query(rng, space, random_join(rng, nodes))


@given(st.randoms(use_true_random=True))
def test_rewrite_adds_what_adding_each_row_would(rng):
    space, x, g = random_space(rng), Variable("x"), Glob("g")
    clause, expected = ListLink(x, g), space.copy()
    terms = [SetLink(Token("new"), ListLink(*run, a, *run)) for a, run in space.match(clause)]
    for term in terms:
        expected.add(term)
    assert list(space.rewrite(clause, add=SetLink(Token("new"), ListLink(g, x, g)))) == terms
    assert set(space) == set(expected)


@given(st.text("abc", max_size=30), st.text("abc", min_size=1, max_size=3))
def test_a_chain_of_stream_clauses_finds_a_substring(text, wanted):
    space, at = AtomSpace(), [Variable(str(i)) for i in range(len(wanted))]
    stream = space.add_stream(text, name="s")
    space.add_stream("abcabc", name="other")
    steps = [EvaluationLink(LinkTypeNode("s"), a, b) for a, b in pairwise(at)]
    labels = [TokenLink(instance, Token(c)) for instance, c in zip(at, wanted, strict=True)]
    rows = space.match(*steps, *labels, where=lambda row: row[0] in stream)
    starts = sorted(map(stream.index, rows["0"]))
    assert starts == [i for i in range(len(text)) if text.startswith(wanted, i)]


def edge(label, left, right):
    if label == "u":
        return SetLink(left, right)
    if label == "nested":
        return EvaluationLink(LinkTypeNode(label), ListLink(left, right))
    return EvaluationLink(LinkTypeNode(label), left, right)


def random_rule(rng):
    """A rule over a few relations, which is often transitive and never makes a new node."""
    (x, y, z), labels = VARIABLES, ["p", "q", "r", "u", "nested"]
    if rng.random() < 0.35:
        label = rng.choice(labels)
        return Rule(*rng.sample([edge(label, x, y), edge(label, y, z)], 2), add=edge(label, x, z))

    def some(*ends):
        return edge(rng.choice(labels), *rng.sample(ends, 2))

    clauses = rng.choice(
        [
            [some(x, y)],
            [some(x, z), some(z, y)],
            [Either(some(x, y), [some(x, z), some(z, y)])],
            [some(x, y), Either(some(x, z), Absent(some(y, z)))],
            [some(x, y), Absent(some(x, y))],
            [some(x, z), some(y, z), rng.choice([Different, Less])(x, y)],
            [Reaches(some(x, y), x, y)],
            [Reaches(some(x, y), x, z), some(z, y)],
            [Either(Reaches([some(x, z), some(z, y)], x, y, along=(x, y)), some(x, y))],
            [some(x, y), Reaches(some(x, y), Token("a"), y)],
            [some(x, y), Absent(Reaches(some(x, y), y, x))],
            [Where(x, type=Word), Where(y, type=Token, subtypes=False)],
        ]
    )
    return Rule(*clauses, add=[some(x, y) for _ in range(rng.randint(1, 2))])


def filled(template, row):
    if template.type.is_link:
        return template.type(*(filled(member, row) for member in template.out))
    return row[template.name] if template.type is Variable else template


def follows_from(atoms, rules):
    rows = ((rule, row) for rule in rules for row in groundings(list(atoms), rule.clauses, {}))
    return {filled(template, row) for rule, row in rows for template in rule.add}


@pytest.mark.slow
@given(st.randoms(use_true_random=True))
def test_saturating_gives_what_applying_each_stratum_again_and_again_would(plan, rng):
    space, nodes = AtomSpace(), [Token("a"), Token("b"), Token("c"), Token("d"), Word("e")]
    for _ in range(rng.randint(2, 9)):
        space.add(edge(rng.choice(["p", "p", "q", "u", "nested"]), *rng.sample(nodes, 2)))
    space.remove(space.add(edge("p", *rng.sample(nodes, 2))))  # It may come back with its old id.
    rules = [random_rule(rng) for _ in range(rng.randint(1, 3))]
    before, expected, other = set(space), space.copy(), space.copy()
    try:
        new = space.saturate(*rules)
    except AtomeseError as error:
        assert "depend on their order" in str(error) and set(space) == before
        return
    for group in strata(expected, rules):
        while missing := [term for term in follows_from(expected, group) if term not in expected]:
            for term in missing:
                expected.add(term)
    other.saturate(*reversed(rules))
    assert set(space) == set(expected) == set(other) >= follows_from(space, rules)
    assert sorted(new) == sorted(set(space) - before)

"""The matcher against one that tries every atom for every clause."""

from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    EvaluationLink,
    Glob,
    LinkTypeNode,
    ListLink,
    SetLink,
    Token,
    TokenLink,
    Variable,
    Word,
)
from atomese.queries import solving
from atomese.queries.matching import match, rewrite
from atomese.queries.patterns import Absent, AnyOf, Where

NODES = [Token("a"), Token("b"), Word("a"), LinkTypeNode("s")]
VARIABLES = [Variable(name) for name in "xyz"]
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


def groundings(atoms, clauses, row):
    rows = [row]
    for clause in clauses:
        if isinstance(clause, Where):
            fit = [a for a in atoms if a.count >= clause.min_count]
            fit = [a for a in fit if any(map(a.type.is_a, clause.types or [a.type]))]
            rows = [new for row in rows for a in fit for new in unify(clause.pattern, a, row)]
        elif not isinstance(clause, Absent):
            rows = [new for row in rows for a in atoms for new in unify(clause, a, row)]
    for clause in clauses:
        if isinstance(clause, Absent):
            rows = [row for row in rows if not groundings(atoms, clause.clauses, row)]
    return rows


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
    if depth and rng.random() < 0.15:
        return Absent(*(random_clause(rng, links, depth - 1) for _ in range(rng.randint(1, 2))))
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


def check_one(rng):
    space = random_space(rng)
    atoms = list(space)
    links = [atom for atom in atoms if atom.type.is_link]
    for _ in range(4):
        clauses = [random_clause(rng, links) for _ in range(rng.randint(1, 3))]
        try:
            rows = match(space, *clauses)
        except AtomeseError as error:
            assert "both an ordered and an unordered" in str(error)
            continue
        found = [frozenset(dict(row).items()) for row in rows]
        assert len(found) == len(set(found)) == len(rows), clauses
        assert set(found) == {frozenset(r.items()) for r in groundings(atoms, clauses, {})}, clauses
        limited = [frozenset(dict(row).items()) for row in match(space, *clauses, limit=3)]
        assert len(set(limited) & set(found)) == len(limited) == min(3, len(found))
    assert list(space) == atoms


@pytest.mark.parametrize("chunk_rows", [2, solving.CHUNK_ROWS])
@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_match_agrees_with_brute_force(chunk_rows, rng):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solving, "CHUNK_ROWS", chunk_rows)
        check_one(rng)


@given(st.randoms(use_true_random=True))
def test_rewrite_adds_what_adding_each_row_would(rng):
    space, x, g = random_space(rng), Variable("x"), Glob("g")
    clause, expected = ListLink(x, g), space.copy()
    terms = [SetLink(Token("new"), ListLink(*run, a, *run)) for a, run in match(space, clause)]
    for term in terms:
        expected.add(term)
    assert rewrite(space, clause, add=SetLink(Token("new"), ListLink(g, x, g))) == terms
    assert set(space) == set(expected)


@given(st.text("abc", max_size=30), st.text("abc", min_size=1, max_size=3))
def test_a_chain_of_stream_clauses_finds_a_substring(text, wanted):
    space, at = AtomSpace(), [Variable(str(i)) for i in range(len(wanted))]
    stream = space.add_stream(text, name="s")
    space.add_stream("abcabc", name="other")
    steps = [EvaluationLink(LinkTypeNode("s"), a, b) for a, b in pairwise(at)]
    labels = [TokenLink(instance, Token(c)) for instance, c in zip(at, wanted, strict=True)]
    rows = match(space, *steps, *labels, where=lambda row: row[0] in stream)
    starts = sorted(map(stream.index, rows["0"]))
    assert starts == [i for i in range(len(text)) if text.startswith(wanted, i)]

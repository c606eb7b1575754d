"""`Reaches`, and the kernels below it against plain Python."""

import networkx as nx
import numpy as np
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    ConceptNode,
    EvaluationLink,
    ListLink,
    MemberLink,
    Reaches,
    Rule,
    Token,
    Variable,
    Where,
)
from atomese.queries.row_index import RowIndex
from atomese.queries.walks import Digraph
from atomese.storage.store import Store
from atomese.support.arrays import ints

x, y, z = map(Variable, "xyz")
IDS = st.sampled_from([0, 1, 2, 3, 4, 2**31, 2**32 - 2])


@given(st.lists(st.tuples(IDS, IDS, IDS)), st.lists(st.tuples(IDS, IDS, IDS)), st.integers(1, 3))
def test_an_index_finds_the_rows_that_a_loop_finds(held, asked, width):
    def columns(rows):
        return [ints([row[at] for row in rows]) for at in range(width)]

    index = RowIndex(columns(held))
    found = np.column_stack(index.pairs(index.find(columns(asked)))).tolist()
    pairs = [[i, j] for i in range(len(asked)) for j in range(len(held))]
    assert found == [[i, j] for i, j in pairs if asked[i][:width] == held[j][:width]]


@given(st.lists(st.tuples(IDS, IDS)), st.lists(IDS), st.integers(1, 9))
def test_walks_reach_what_networkx_does(edges, starts, chunk_rows):
    closure = nx.transitive_closure(nx.DiGraph(edges))
    expected = [(i, b) for i, start in enumerate(starts) for a, b in closure.edges if a == start]
    graph = Digraph(ints([a for a, _ in edges]), ints([b for _, b in edges]))

    def walked(**options):
        walks = graph.walks(ints(starts), chunk_rows, **options)
        return [pair for owners, atoms in walks for pair in zip(owners, atoms, strict=True)]

    assert sorted(walked()) == sorted(expected)
    assert sorted(b for _, b in walked(together=True)) == sorted({b for _, b in expected})


def chain(length):
    space = AtomSpace()
    nodes = space.add_nodes(ConceptNode, map(str, range(length)))
    space.add_links(ListLink, nodes[:-1], nodes[1:])
    return space, nodes


def test_a_path_writes_nothing_and_keeps_its_variables_to_itself():
    space, nodes = chain(5)
    before = content(space)
    rows = space.match(Reaches(ListLink(x, y), y, nodes[2]))
    assert rows.variables == ("y",) and sorted(rows["y"]) == list(nodes[:2])
    assert space.match(Reaches(ListLink(x, y), nodes[1], z, along=(y, x)))["z"] == [nodes[0]]
    assert content(space) == before


def test_a_path_follows_any_stream():
    space = AtomSpace()
    first, _ = space.add_streams(["abcd", "abc"])
    step = EvaluationLink(Variable("stream"), x, y)
    assert sorted(space.match(Reaches(step, first[1], z, along=(x, y)))["z"]) == list(first[2:])
    assert space.count(Reaches(step, x, z, along=(x, y))) == 6 + 3


def test_a_short_walk_reads_little_of_a_large_graph(monkeypatch):
    space, nodes = chain(50_000)
    sizes, member_rows = [], Store.member_rows
    monkeypatch.setattr(Store, "member_rows", lambda *a: sizes.append(len(a[1])) or member_rows(*a))
    assert space.count(Reaches(ListLink(x, y), nodes[-4], z)) == 3 == sum(sizes)
    assert space.count(Reaches(ListLink(x, y), nodes[0], z)) == 49_999 and len(sizes) < 50


def test_the_ends_of_many_paths_are_found_in_one_walk(monkeypatch):
    space, _ = chain(2000)
    sizes, walks = [], Digraph.walks

    def spy(*arguments, **options):
        for owners, atoms in walks(*arguments, **options):
            sizes.append(len(atoms))
            yield owners, atoms

    monkeypatch.setattr(Digraph, "walks", spy)
    for end in (x, z):
        clauses = Where(x, type=ConceptNode), Reaches(ListLink(x, y), x, z)
        assert len(space.match(*clauses, select=end)) == 1999
    assert sum(sizes) < 10_000


def test_a_transitive_rule_takes_up_links_that_other_rules_add_one_by_one():
    space, nodes = chain(12)
    space.add(MemberLink(nodes[0], nodes[1]))
    onward = Rule(MemberLink(x, y), ListLink(y, z), add=MemberLink(y, z))
    transitive = Rule(MemberLink(x, y), MemberLink(y, z), add=MemberLink(x, z))
    assert len(space.saturate(transitive, onward)) == 12 * 11 // 2 - 1


def test_a_wrong_path_is_refused():
    for step in (ListLink(x), ListLink(x, y, z), ListLink(x, x)):
        with refused(ValueError, "along="):
            Reaches(step, Token("a"), z)
    with refused(ValueError, "is a pattern"):
        Reaches(ListLink(x, y), ListLink(x), z)
    with refused(TypeError, "the start"):
        Reaches(ListLink(x, y), "dog", z)
    with refused(ValueError, "does not find"):
        AtomSpace().match(Reaches(ListLink(x, y), x, y, along=(x, z)))

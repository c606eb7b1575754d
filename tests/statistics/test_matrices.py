import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

from atomese import (
    AtomSpace,
    ConceptNode,
    Glob,
    Link,
    ListLink,
    MemberLink,
    SetLink,
    Variable,
    Word,
    from_networkx,
    pair_counts,
)
from atomese.statistics.matrices import to_digraph, to_incidence, to_sparse

x, y, z = map(Variable, "xyz")
names = st.sampled_from("abcd")


def cells_of(table, **options):
    array, rows, columns = to_sparse(table, **options)
    cells = {(rows[i], columns[j]): weight for (i, j), weight in array.todok().items()}
    assert cells == {(a, b): w for a, b, w in to_digraph(table, **options).edges(data="weight")}
    return cells


@given(st.dictionaries(st.tuples(names, names, names), st.integers(1, 9)))
def test_a_relation_has_the_matrix_marginals_and_mi_of_its_rows(triples):
    space, clause = AtomSpace(), ListLink(x, y, z)
    for triple, count in triples.items():
        space.add(ListLink(*map(Word, triple))).increment(count)
    rows, ends = space.match(clause), {"source": z, "target": "x"}
    assert cells_of(rows, **ends) == Counter((c, a) for a, _, c in triples)
    joint = Counter((c, a) for a, _, c in Counter(triples).elements())
    assert cells_of(rows, counts=clause, **ends) == joint
    assert cells_of(rows, counts=list(rows[clause].counts), **ends) == joint
    left, right = (Counter(pair[side] for pair in joint.elements()) for side in (0, 1))
    matrix = to_sparse(rows, counts=clause, **ends)
    assert (+Counter(matrix.row_sums), +Counter(matrix.column_sums)) == (left, right)
    mi = {(a, b): math.log2(n * joint.total() / left[a] / right[b]) for (a, b), n in joint.items()}
    graph = to_digraph(rows, "mi", counts=clause, **ends)
    assert {(a, b): w for a, b, w in graph.edges(data="weight")} == pytest.approx(mi)


def test_paths_are_found_by_name_and_by_csgraph():
    space = AtomSpace()
    space.add_links(ListLink, map(Word, ["cat", "pet"]), map(Word, ["pet", "animal"]))
    rows = space.match(ListLink(x, y))
    assert nx.shortest_path(to_digraph(rows), "cat", "animal") == ["cat", "pet", "animal"]
    for table in (rows, pair_counts(space.add_stream(["cat", "pet", "animal"], level=Word))):
        array, labels, _ = to_sparse(table)
        assert array.indices.dtype == array.indptr.dtype == np.int32
        assert csgraph.dijkstra(array)[labels.index("cat"), labels.index("animal")] == 2


def test_atoms_that_share_a_name_stay_apart():
    space = AtomSpace()
    space.add(ListLink(Word("a"), ConceptNode("a")))
    space.add(ListLink(Word("b"), ListLink()))
    expected = {('(Word "a")', '(ConceptNode "a")'): 1, ("b", "(ListLink)"): 1}
    assert cells_of(space.match(ListLink(x, y))) == expected


def test_rows_that_make_no_matrix_are_refused():
    space = AtomSpace()
    space.add(ListLink(Word("a"), Word("b")))
    rows = space.match(ListLink(x, y))
    for kind, message, call in [
        (ValueError, "source= and target=", lambda: to_sparse(space.match(ListLink(x, y, z)))),
        (ValueError, "glob", lambda: to_sparse(space.match(ListLink(x, Glob("g"))))),
        (KeyError, "no variable", lambda: to_sparse(rows, source="x", target="q")),
        (TypeError, "one for each row", lambda: to_sparse(rows, counts=[1, 2])),
        (ValueError, "negative", lambda: to_sparse(rows, "mi", counts=[-1])),
        (TypeError, "query rows", lambda: to_sparse(pair_counts(space.add_stream("ab")), source=x)),
    ]:
        with refused(kind, message):
            call()


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@given(st.lists(st.tuples(names, names, st.sampled_from([0, 2, -0.5, None])), max_size=8))
def test_a_weighted_graph_comes_back_with_its_weights(kind, edges):
    graph = kind()
    graph.add_nodes_from("dcbae")
    graph.add_edges_from((a, b, {} if w is None else {"weight": w}) for a, b, w in edges)
    if graph.is_multigraph():  # A link that lacks the value gets the default only once.
        graph.add_weighted_edges_from((a, b, 3) for a, b, _ in edges)
    space = from_networkx(graph)
    nodes = space.atoms(ConceptNode)
    wanted = nx.to_numpy_array(graph, nodelist=nodes.names).tolist()
    pattern = ListLink(x, y) if graph.is_directed() else SetLink(x, y)
    for table in (space.atoms(Link), space.match(pattern)):
        options = {"value": "weight", "default": 1, "nodes": nodes}
        assert to_sparse(table, **options).array.toarray().tolist() == wanted
        assert nx.to_numpy_array(to_digraph(table, **options)).tolist() == wanted


@pytest.fixture
def pets():
    space = AtomSpace()
    a, b, c = map(Word, "abc")
    space.add(ListLink(a, b)).values["w"] = 2.5
    space.add(ListLink(b, c)).values["w"] = 4.0
    for link in (MemberLink(b, a), MemberLink(b, c), SetLink(a, c, c)):
        space.add(link)
    return space


def test_a_value_is_taken_once_from_the_clause_that_is_named(pets):
    rows = pets.match(ListLink(x, y), MemberLink(y, z))
    assert cells_of(rows, source=x, target=y, value="w", counts=ListLink(x, y)) == {("a", "b"): 2.5}
    with refused(ValueError, "which clause"):
        to_sparse(rows, source=x, target=y, value="w")


def test_relations_share_the_numbering_of_their_nodes(pets):
    nodes = [Word("c"), Word("a"), Word("b")]
    lists = to_sparse(pets.match(ListLink(x, y)), nodes=iter(nodes))
    members = to_sparse(pets.match(MemberLink(x, y)), nodes=nodes)
    pairs = to_sparse(pair_counts(AtomSpace().add_stream(["b", "c"], level=Word)), nodes=nodes)
    assert lists.rows == members.columns == pairs.rows == ["c", "a", "b"]
    assert lists.array.toarray().tolist() == [[0, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert members.array.toarray().tolist() == [[0, 0, 0], [0, 0, 0], [1, 1, 0]]
    assert pairs.array.toarray().tolist() == [[0, 0, 0], [0, 0, 0], [1, 0, 0]]


def test_an_incidence_matrix_has_each_links_members(pets):
    links = pets.atoms(Link)
    array, members, columns = to_incidence(links)
    for link, column in zip(columns, array.toarray().T.tolist(), strict=True):
        assert column == [link.out.count(Word(name)) for name in members]
    weighted = to_incidence(links, value="w", default=0, nodes=map(Word, "cba"))
    assert list(weighted.row_sums.items()) == [("c", 4), ("b", 6.5), ("a", 2.5)]


def test_missing_values_and_nodes_are_named(pets):
    lists = pets.atoms(ListLink)
    with refused(ValueError, "MemberLink.* has no value 'w'.*default="):
        to_sparse(pets.atoms(MemberLink), value="w")
    with refused(ValueError, '"c".* is not among the nodes'):
        to_sparse(lists, nodes=map(Word, "ab"))
    with refused(ValueError, '"a".* twice'):
        to_sparse(lists, nodes=map(Word, "abca"))
    with refused(ValueError, "two ends.*to_incidence"):
        to_sparse(pets.atoms(Link))
    with refused(TypeError, "a link"):
        to_incidence(pets.atoms(Word))
    for value in ("heavy", (1.0, 2.0), math.nan):
        lists.set_values("w", [value, value])
        with refused(TypeError, "a finite number"):
            to_sparse(lists, value="w")

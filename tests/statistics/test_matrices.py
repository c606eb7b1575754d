import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

from atomese import AtomSpace, ConceptNode, Glob, ListLink, Variable, Word, pair_counts
from atomese.statistics.matrices import to_digraph, to_sparse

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

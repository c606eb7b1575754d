import json
import math
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st
from interchange.spaces import assert_same, full_space, spaces

from atomese import AtomSpace, ListLink, Token, Word, contexts, observe, pair_counts
from atomese.atoms.types import types_named
from atomese.interchange.graphs import from_networkx, to_networkx
from atomese.interchange.hif import to_hif, write_hif
from atomese.statistics.matrices import to_digraph, to_sparse
from atomese.statistics.tables import transition_counts


def cells_of(table, **options):
    array, rows, columns = to_sparse(table, **options)
    cells = {(rows[i], columns[j]): weight for (i, j), weight in array.todok().items()}
    assert cells == {(a, b): w for a, b, w in to_digraph(table, **options).edges(data="weight")}
    return cells


@given(st.text("abc", min_size=4, max_size=20), st.integers(1, 3), st.sampled_from([Token, Word]))
def test_tables_agree_with_counting(text, n, level):
    space, symbols = AtomSpace(), text if level is Token else tuple(text)
    observe(space, [symbols], order=4, level=level)
    assert cells_of(pair_counts(space, level=level)) == Counter(pairwise(text))
    grams = [symbols[i : i + n + 1] for i in range(len(text) - n)]
    for direction, context, token in [("forward", slice(n), n), ("backward", slice(1, None), 0)]:
        expected = Counter((g[context] if n > 1 else g[context][0], g[token]) for g in grams)
        table = transition_counts(space, n, direction=direction, level=level)
        assert cells_of(table) == expected
        assert table.to_pandas()["count"].tolist() == sorted(expected.values(), reverse=True)


def test_weights_frames_and_empty_tables():
    space = AtomSpace()
    observe(space, "abac", order=2)
    pairs = pair_counts(space)
    assert cells_of(pairs, weight="mi")["b", "a"] == pytest.approx(pairs.mi("b", "a"))
    with space.frame() as frame:
        frame.remove(Token("c"), recursive=True)
        for table in (pair_counts(frame), transition_counts(frame)):
            assert cells_of(table) == {("a", "b"): 1, ("b", "a"): 1}
    assert len(cells_of(pairs)) == 3
    assert cells_of(transition_counts(space.add_stream("a"))) == {}
    for kind, message, call in [
        (TypeError, "pair_counts", lambda: to_digraph(space)),
        (TypeError, "pair_counts", lambda: to_sparse(contexts(space))),
        (ValueError, "weight", lambda: to_sparse(transition_counts(space), weight="mi")),
        (ValueError, "order=2", lambda: transition_counts(space, 2)),
        (ValueError, "no Word transitions", lambda: transition_counts(space, level=Word)),
    ]:
        with refused(kind, message):
            call()


def test_a_relabelled_graph_is_read():
    space = full_space()
    graph = nx.relabel_nodes(to_networkx(space), lambda vertex: f"v{vertex}")
    assert_same(from_networkx(graph), space)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda graph: graph.add_node("v"), "'v': its `type`"),
        (lambda graph: graph.add_node("v", type="Token"), "its `name`"),
        (lambda graph: graph.add_node("v", type="Token", name="a"), "same atom"),
        (lambda graph: graph.add_node(0, count=-1), "count"),
        (lambda graph: graph.add_node(0, values={"k": None}), "a value"),
        (lambda graph: graph.add_node(2, type="TokenLink"), "vertex 2: a TokenLink holds"),
        (lambda graph: graph.add_edge(2, 0), "position"),
        (lambda graph: graph.add_edge(2, 0, position=1), "no gap or repeat"),
        (lambda graph: graph.add_edge(0, 1, position=0), "is a node"),
        (lambda graph: graph.add_edge(2, 2, position=2), "cycle"),
    ],
)
def test_a_wrong_graph_is_refused_and_declares_nothing(damage, message):
    space = AtomSpace()
    space.add(ListLink(Token("a"), Token("b")))
    graph = to_networkx(space)
    graph.graph["types"] = [("NeverDeclared", "Node")]
    damage(graph)
    with refused(ValueError, message):
        from_networkx(graph)
    assert not types_named("NeverDeclared")
    with refused(TypeError, "directed"):
        from_networkx(graph.to_undirected())


@given(spaces())
def test_hif_has_only_the_standard_fields_and_spells_every_atom(space):
    hif = json.loads(json.dumps(to_hif(space), allow_nan=False))
    assert hif.keys() == {"network-type", "metadata", "nodes", "edges", "incidences"}
    for part, ids in {"nodes": ["node"], "edges": ["edge"], "incidences": ["edge", "node"]}.items():
        assert all(list(entry) == [*ids, "attrs"] for entry in hif[part])
    assert {each["node"] for each in hif["incidences"]} <= {each["node"] for each in hif["nodes"]}
    graph = nx.MultiDiGraph()
    for entry in hif["nodes"] + hif["edges"]:
        graph.add_node(entry.get("node", entry.get("edge")), **entry["attrs"] | {"values": {}})
    for each in hif["incidences"]:
        for position in each["attrs"]["positions"]:
            graph.add_edge(each["edge"], each["node"], position=position)
    assert {(a, a.count) for a in from_networkx(graph)} == {(a, a.count) for a in space}


def test_a_hif_file_is_strict_json(tmp_path):
    space = AtomSpace()
    space.add(Token("ねこ")).values[Token("k")] = (math.nan, 1)
    write_hif(space, tmp_path / "space.json")
    (node,) = json.loads((tmp_path / "space.json").read_bytes())["nodes"]
    assert node["attrs"]["values"] == [[{"atom": '(Token "k")'}, [{"float": "nan"}, 1]]]


@pytest.mark.parametrize("direction", [np.zeros((2, 2)), None, "sideways"])
def test_a_wrong_direction_is_refused(direction):
    with refused(ValueError, "direction"):
        transition_counts(AtomSpace().add_stream("abab"), direction=direction)

"""Ordinary graphs and edge lists coming in, and GraphML and GEXF going out."""

import datetime
import io
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import ODD_NAMES, content, refused
from hypothesis import given, settings
from hypothesis import strategies as st
from interchange.spaces import assert_same, full_space, spaces

from atomese import (
    AtomSpace,
    ConceptNode,
    EvaluationLink,
    Link,
    ListLink,
    MemberLink,
    Node,
    PredicateNode,
    SetLink,
    Token,
    Word,
    from_networkx,
    from_sexpr,
    to_hif,
    to_networkx,
    to_sexpr,
)

A, B = ConceptNode("a"), ConceptNode("b")
FORMATS = [(nx.write_graphml_xml, nx.read_graphml), (nx.write_gexf, nx.read_gexf)]


def through_a_file(space, write, read):
    write(to_networkx(space), file := io.BytesIO())
    return from_networkx(read(io.BytesIO(file.getvalue())))


def test_the_karate_club():
    club = nx.karate_club_graph()
    space = from_networkx(club)
    assert space.type_counts() == {SetLink: 78, ConceptNode: 34}
    assert all(space[ConceptNode(str(v))].values == club.nodes[v] for v in club)
    for a, b, attributes in club.edges(data=True):
        assert space[SetLink(ConceptNode(str(b)), ConceptNode(str(a)))].values == attributes


@given(
    st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]),
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))),
)
def test_a_link_counts_its_edges(kind, edges):
    graph = kind(edges)
    graph.add_node((9, 9))
    space, link = from_networkx(graph, node_type=Word), ListLink if graph.is_directed() else SetLink
    assert set(space.atoms(Word).names) == set(map(str, graph))
    assert {atom: atom.count for atom in space.atoms(Link)} == {
        link(Word(str(a)), Word(str(b))): graph.number_of_edges(a, b) for a, b in edges
    }


def test_any_attribute_is_kept():
    graph = nx.MultiDiGraph()
    day = datetime.date(2020, 1, 2)
    graph.add_node("a", type="Word", xy=np.ones(2), viz={"r": 1}, day=day, none=None, big=2**70)
    graph.add_edge("a", "b", "likes", weight=2)
    graph.add_edge("a", "b", "fears")
    space = from_networkx(graph)
    assert space[A].values == {
        "type": "Word", "xy": (1, 1), "viz": (("r", 1),), "day": "2020-01-02", "big": str(2**70),
    }  # fmt: skip
    assert space[ListLink(A, B)].values == {"key": ("likes", "fears"), "weight": (2, ())}
    likes = PredicateNode("likes")
    assert from_networkx(graph, relation="key")[EvaluationLink(likes, A, B)].values == {"weight": 2}
    assert EvaluationLink(likes, SetLink(A, B)) in from_networkx(
        nx.MultiGraph(graph), relation="key"
    )


def test_an_edge_list():
    frame = pd.DataFrame({"w": [1.5, None], "Target": ["b", "a"], "Source": ["a", "b"]})
    links = from_networkx(frame).atoms(Link)
    assert {link: dict(link.values) for link in links} == {
        ListLink(A, B): {"w": 1.5},
        ListLink(B, A): {},
    }
    triples = pd.DataFrame({"s": ["a"], "p": ["in"], "o": ["b"]})
    space = from_networkx(triples, source="s", target="o", relation="p")
    assert EvaluationLink(PredicateNode("in"), A, B) in space
    assert MemberLink(A, B) in from_networkx(triples[["s", "o"]], link_type=MemberLink)
    assert len(from_networkx(frame[:0])) == 0


def test_graphs_that_would_be_misread_are_refused():
    for kind, message, graph, options in [
        (ValueError, "one node", nx.Graph([(1, "1")]), {}),
        (ValueError, "has no 'verb'", nx.Graph([(1, 2)]), {"relation": "verb"}),
        (ValueError, "source= and target=", pd.DataFrame({"s": [1], "p": [2], "o": [3]}), {}),
        (ValueError, "row 1 .* no 'b'", pd.DataFrame({"a": [1, 2], "b": [3, None]}), {}),
        (ValueError, "no options", to_networkx(AtomSpace()), {"node_type": Word}),
        (TypeError, "networkx graph", [(1, 2)], {}),
    ]:
        with refused(kind, message):
            from_networkx(graph, **options)


@pytest.mark.parametrize(("write", "read"), FORMATS)
def test_xml_keeps_an_observed_space_and_odd_names(write, read):
    space = full_space()
    odd = [*ODD_NAMES, "", " a ", "\r\n", "\t", "\0", "\\x00", "\uffff", "<&>", "true"]
    space.add_nodes(Token, odd).set_values("note", odd)
    for name in odd:
        space[Token("a")].values[name] = name
    assert_same(through_a_file(space, write, read), space)


@settings(max_examples=40)
@given(spaces(), st.sampled_from(FORMATS))
def test_xml_keeps_any_space(space, format):
    assert_same(through_a_file(space, *format), space)


def test_plain_values_are_attributes_of_their_own():
    space = AtomSpace()
    space.add(A).values.update(mi=2.5, pair=(1, 2))
    attributes = to_networkx(space).nodes[0]
    assert (attributes["values.mi"], json.loads(attributes["values"])) == (2.5, [["pair", [1, 2]]])


def test_a_layout_made_by_hand_is_read():
    graph = nx.DiGraph(types=[("HandLink", "Link")])
    graph.add_node("n", type="ConceptNode", name="a", values={"k": 1})
    graph.add_node("l", type="HandLink")
    graph.add_edge("l", "n", position=0)
    assert from_networkx(graph)[Link.subtype("HandLink")(A)].out[0].values == {"k": 1}


@given(spaces(), st.data())
def test_some_atoms_are_exported_with_what_they_hold(space, data):
    chosen = data.draw(st.lists(st.sampled_from(list(space)), max_size=3))
    expected = AtomSpace()
    for atom in chosen:
        expected.add(atom)
    for atom in expected:
        atom.count = space[atom].count
        atom.values.update(space[atom].values)
    assert content(from_sexpr(to_sexpr(iter(chosen)))) == content(expected)
    assert content(from_networkx(to_networkx(set(chosen)))) == content(expected)
    assert len(to_hif(chosen)["edges"]) == len(expected.atoms(Link))


def test_a_part_has_no_settings_and_one_space():
    space = full_space()
    assert not from_sexpr(to_sexpr(space.atoms(Token))).settings
    with refused(ValueError, "several spaces"):
        to_sexpr([space.add(A), AtomSpace().add(A)])
    with refused(TypeError, "an atom of a space"):
        to_sexpr([A])


def test_ids_that_pandas_made_floats_are_whole_again():
    frame = pd.DataFrame({"source": [1, 2, None], "target": [2, 3, 1], "kind": [7, 7, None]})
    frame = frame.dropna()
    for graph in (frame, nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.DiGraph)):
        space = from_networkx(graph, relation="kind")
        assert sorted(space.atoms(Node).names) == ["1", "2", "3", "7"]
    with refused(ValueError, "dtype=str"):
        from_networkx(pd.DataFrame({"source": [2.0**60], "target": [0.5]}))

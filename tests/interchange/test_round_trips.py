"""Text and networkx keep everything."""

import json
import pickle
import subprocess
import sys

import pytest
from helpers import ODD_NAMES, content, refused
from hypothesis import given, settings
from interchange.spaces import assert_same, full_space, spaces

from atomese import AtomSpace, ListLink, Token, TokenLink, freedom
from atomese.interchange.graphs import from_networkx, to_networkx
from atomese.interchange.sexpr import from_sexpr, read_sexpr, to_sexpr, write_sexpr


def by_text(space):
    return from_sexpr(to_sexpr(space))


def by_graph(space):
    return from_networkx(to_networkx(space))


either_way = pytest.mark.parametrize("travel", [by_text, by_graph])


@settings(max_examples=100)
@given(spaces())
def test_any_space(space):
    assert_same(by_text(space), space)
    assert_same(by_graph(space), space)


@either_way
def test_statistics_streams_and_settings(travel):
    space = full_space()
    assert_same(copy := travel(space), space)
    assert freedom(copy, "TH") == 1
    assert_same(travel(AtomSpace()), AtomSpace())


@either_way
def test_a_whole_stream_comes_back_compact_and_a_broken_one_broken(travel):
    space = AtomSpace()
    space.add_stream("ab" * 500, name="whole")
    space.remove(space.add_stream("abcd", name="broken")[1], recursive=True)
    space.remove(TokenLink(space.add_stream("ab", name="bare")[1], Token("b")))
    copy = travel(space)
    assert content(copy) == content(space)
    assert copy._store._table.size < 30
    with refused(ValueError, "gap"):
        copy.stream("broken")


@either_way
def test_a_frame_travels_as_it_is_seen(travel):
    space = full_space()
    before = content(space)
    with space.frame() as frame:
        frame.remove(Token("h"), recursive=True)
        frame.add(ListLink(Token("new"))).values["k"] = 1
        frame[Token("t")].increment()
        frame.stream("z").append("q")
        assert_same(travel(frame), frame)
        assert content(travel(space)) == before != content(frame)


@pytest.mark.parametrize("name", ["atoms.scm", "atoms.scm.gz", "atoms.XZ"])
def test_names_survive_ten_cycles(tmp_path, name):
    names = [*ODD_NAMES, "\r", "\r\n", "\x83\u200b\u2028", "\ufeff", "\\n", "\U000e0001"]
    space, term = AtomSpace(), ListLink(*map(Token, names))
    space.add(term)
    for _ in range(10):
        write_sexpr(space, tmp_path / name)
        (link,) = read_sexpr(tmp_path / name).atoms(ListLink)
        space = from_sexpr(str(link))
    assert term in space and len(space) == len(names) + 1


def test_types_arrive_in_a_fresh_process_in_the_c_locale(tmp_path):
    space = full_space()
    space.add(ListLink(*map(Token, ["ねこ", "قط", "🐈"])))
    write_sexpr(space, tmp_path / "in.scm")
    graph = to_networkx(space)
    graph.graph["types"] = [*json.loads(graph.graph["atomese"])["types"], ("GBag", "UnorderedLink")]
    graph.add_node("bag", type="GBag")
    (tmp_path / "graph").write_bytes(pickle.dumps(graph))
    script = """if True:
        import pickle, sys
        from atomese.interchange import graphs
        from atomese.interchange import sexpr
        folder = sys.argv[1]
        sexpr.write_sexpr(space := sexpr.read_sexpr(folder + "/in.scm"), folder + "/out.scm")
        print(space.stream("empty").level._lineage, [level._lineage for level in space.settings])
        space = graphs.from_networkx(pickle.load(open(folder + "/graph", "rb")))
        print([kind._lineage for kind in space.type_counts() if kind.name == "GBag"])
    """
    command = [sys.executable, "-X", "utf8=0", "-c", script, tmp_path]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LC_ALL", "C")
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [
        "(TravelEmpty, Token, Node) [(Token, Node), (TravelVowel, TravelPhone, Token, Node)]",
        "[(GBag, UnorderedLink, Link)]",
    ]
    assert_same(read_sexpr(tmp_path / "out.scm"), space)

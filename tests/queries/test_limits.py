"""A limit stops a query early, and a result that cannot fit is refused before it is built."""

import tracemalloc

import numpy as np
import pytest
from helpers import refused

from atomese import (
    AnyOf,
    AtomSpace,
    ConceptNode,
    ListLink,
    MemberLink,
    Rule,
    SetLink,
    Token,
    TokenLink,
    Variable,
    Where,
)
from atomese.queries import Either, memory

x, y, z, hub = map(Variable, ["x", "y", "z", "hub"])


@pytest.fixture(scope="module")
def space():
    """40,000 nodes, each linked to the first."""
    space = AtomSpace()
    nodes = space.add_nodes(ConceptNode, map(str, range(40_000)))
    space.add_links(ListLink, nodes[0], nodes)
    space.add_links(MemberLink, nodes[:1000], nodes[1])
    return space


class Spy(list):
    def __call__(self, subject):
        self.append(subject)
        return True


@pytest.mark.parametrize(
    "query",
    [
        lambda spy: ([ListLink(x, y)], {"where": spy}),
        lambda spy: ([ListLink(x, y)], {"where": spy, "select": y}),
        lambda spy: ([Where(x, type=ConceptNode, name=spy)], {}),
        lambda spy: ([AnyOf(ListLink(x, y), SetLink(x, y)), Where(y, name=spy)], {}),
        lambda spy: ([Either([ListLink(x, y), Where(y, name=spy)], SetLink(x, y))], {}),
        lambda spy: ([AnyOf(ListLink(x, y), SetLink(x, y))], {"where": spy}),
    ],
)
def test_a_limit_stops_the_tests_early(space, query):
    clauses, options = query(spy := Spy())
    assert len(space.match(*clauses, limit=1, **options)) == 1 and len(spy) < 100


def test_a_limit_reaches_into_a_choice_of_huge_joins(space):
    huge = [ListLink(hub, x), ListLink(hub, y), ListLink(hub, z)]
    assert len(space.match(Either(huge, huge[::-1]), limit=5)) == 5


@pytest.mark.parametrize(
    "clauses",
    [
        [Where(x, type=ConceptNode), Where(y, type=ConceptNode)],
        [ListLink(hub, x), ListLink(hub, y)],
        [MemberLink(each, ConceptNode("1")) for each in (x, y, z)],
        [MemberLink(each, ConceptNode("1")) for each in (x, y, z, hub)],
    ],
)
def test_a_billion_rows_are_refused_before_they_take_memory(space, clauses):
    tracemalloc.start()
    with refused(ValueError, "pass limit="):
        space.match(*clauses)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


def test_a_product_is_refused_as_soon_with_some_columns_selected(space):
    with refused(ValueError, "the limit|free memory"):
        space.match(*(Where(each, type=ConceptNode) for each in (x, y, z)), select=[x, y])


@pytest.mark.parametrize("shape", ["product", "hub", "closure"])
def test_a_rule_that_would_add_too_much_is_refused_before_it_adds_anything(shape):
    space = AtomSpace()
    nodes = space.add_nodes(ConceptNode, map(str, range(7100 if shape == "closure" else 5000)))
    space.add_links(ListLink, nodes[:-1], nodes[1:])
    space.add_links(MemberLink, nodes, nodes[0])
    clauses = {
        "product": [Where(x, type=ConceptNode), Where(z, type=ConceptNode)],
        "hub": [MemberLink(x, hub), MemberLink(z, hub)],
        "closure": [ListLink(x, y), ListLink(y, z)],
    }
    stored = space._store._table.size
    tracemalloc.start()
    with refused(ValueError, "over 20,000,000 atoms"):
        space.saturate(Rule(*clauses[shape], add=ListLink(x, z)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6 and space._store._table.size == stored


def test_a_rule_with_many_matches_and_few_results_is_applied(space):
    with space.frame() as frame:
        rule = Rule(ListLink(hub, x), ListLink(hub, y), add=[SetLink(x), SetLink(y, hub)])
        assert len(frame.saturate(rule, limit=80_000)) == 80_000


def test_a_result_is_refused_by_the_free_memory(space, monkeypatch):
    clauses = MemberLink(x, ConceptNode("1")), ListLink(ConceptNode("0"), y)
    assert memory.free_bytes() > 0
    monkeypatch.setattr(memory, "free_bytes", lambda: 200_000_000)
    with refused(ValueError, "free memory"):
        space.match(*clauses)
    assert len(space.match(*clauses, select=x, limit=3)) == 3


def test_a_comparison_of_columns_picks_its_rows(space):
    rows = space.match(ListLink(x, y))
    assert rows[rows["y"] == ConceptNode("7")]["y"].names == ["7"]
    assert len(rows[rows["x"] != rows["y"]]) == len(rows) - 1
    for index in (True, np.False_):
        with refused(IndexError):
            rows[index]


def test_rows_keep_their_meaning_after_their_stream_is_removed():
    space = AtomSpace()
    space.add_stream("ab" * 200_000, name="s")
    rows = space.match(TokenLink(x, Token("b")))[:2]
    names = rows["x"].names
    space.remove_stream("s")
    space.add_stream("cd" * 200_000, name="t")
    assert rows["x"].names == names == [row["x"].name for row in rows]


def test_columns_compare_by_order(space):
    rows = space.match(MemberLink(x, y))
    assert rows[rows["x"] < rows["y"]]["x"].names == ["0"]


def test_a_comparison_is_no_index_into_a_row(space):
    [row] = space.match(ListLink(x, y), limit=1)
    with refused(IndexError, "True or False"):
        row[row["x"] == ConceptNode("0")]


def test_a_table_with_an_endless_cell_is_refused_at_once():
    space, term = AtomSpace(), ConceptNode("a")
    for _ in range(40):
        term = space.add(ListLink(term, term))
    with refused(ValueError, "spelled out each time"):
        space.match(ListLink(x, x)).table()

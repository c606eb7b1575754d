import pickle
import re

import numpy as np
import pytest
from helpers import content, refused

from atomese import (
    Absent,
    AnyOf,
    AtomeseError,
    AtomSpace,
    ChoiceLink,
    EvaluationLink,
    Glob,
    LinkTypeNode,
    ListLink,
    MemberLink,
    Quote,
    SequenceLink,
    SetLink,
    Token,
    TokenInstance,
    TokenLink,
    Variable,
    Where,
    Word,
)
from atomese.atoms.types import NumberNode
from atomese.queries import memory
from atomese.storage.store import Store

a, b, c, k, m, n = map(Token, "abckmn")
x, y, z = map(Variable, "xyz")
g, h = Glob("g"), Glob("h")


def space_of(*terms):
    space = AtomSpace()
    for term in terms:
        space.add(term)
    return space


def test_a_link_added_many_times_matches_once():
    space = space_of(*[ListLink(a, b)] * 5, space_of(ListLink(a, b))[ListLink(a, b)])
    assert list(space.match(ListLink(a, x))) == [(b,)]
    space.remove(ListLink(a, b))
    assert len(space.match(ListLink(a, x))) == 0


@pytest.mark.parametrize("names", ["xy", "yx", ("$1", "")])
def test_an_unordered_link_matches_both_ways(names):
    space = space_of(SetLink(a, b), SetLink(b, a))
    assert len(space.atoms(SetLink)) == 1
    assert sorted(space.match(SetLink(*map(Variable, names)))) == [(a, b), (b, a)]


def test_a_wide_unordered_pattern_tries_no_needless_order():
    tokens = [Token(str(i)) for i in range(30)]
    space = space_of(SetLink(*(ListLink(t, a) for t in tokens)), SetLink(*[a] * 30))
    assert len(space.match(SetLink(*(ListLink(t, Variable(t.name)) for t in tokens)))) == 1
    assert len(space.match(SetLink(a, *(Variable(t.name) for t in tokens[1:])))) == 1


def test_globs_take_every_cut():
    rows = space_of(ListLink(k, k, k, k)).match(ListLink(Glob("pre"), k, Glob("post")))
    assert sorted((len(pre), len(post)) for pre, post in rows) == [(0, 3), (1, 2), (2, 1), (3, 0)]


def test_a_repeated_glob_takes_equal_runs():
    space = space_of(ListLink(a, m, b, m), ListLink(a, m, b, n))
    assert space.match(pattern := ListLink(a, g, b, g))[pattern] == [ListLink(a, m, b, m)]


def test_queries_never_write():
    space = space_of(ListLink(a, b), SetLink(a, c))
    space.add_stream("abc", name="s")
    before, stored = content(space), space._store._table.size
    with space.frame() as frame:
        hits = [len(space.match(ListLink(Token("ab"[i % 2] * (i % 3)), x))) for i in range(1000)]
        assert len(frame) == len(space)  # A write to the parent would have ended the frame.
    assert set(hits) == {0, 1}
    assert (content(space), space._store._table.size) == (before, stored)


def test_a_frame_is_matched_and_rewritten_apart_from_its_parent():
    space = space_of(ListLink(a, b), ListLink(a, c))
    with space.frame() as frame:
        frame.remove(ListLink(a, b))
        frame.add(ListLink(a, k)).increment()
        frame.rewrite(ListLink(space[a], x), add=MemberLink(x, a))
        assert sorted(frame.match(MemberLink(x, a))["x"]) == [c, k]
        assert frame.match(Where(ListLink(a, x), min_count=1))["x"] == [k]
        assert sorted(space.match(ListLink(a, x))["x"]) == [b, c]
        assert not space.match(MemberLink(x, y))
    with refused(ValueError, "discarded"):
        frame.match(ListLink(a, x))


def test_conditions():
    space = space_of(ListLink(a, Word("Ab")), ListLink(a, b), ListLink(a, ListLink()))
    space[ListLink(a, b)].values.update({"mi": 2.5, "seen": False, a: [1, 2]})
    space[ListLink(a, b)].increment(2**53 + 1)
    link = ListLink(a, x)

    def found(pattern, **tests):
        return sorted(space.match(link, Where(pattern, **tests))["x"])

    assert found(x, type=Token) == [b, Word("Ab")]
    assert found(x, type=Token, subtypes=False) == found(x, name="b") == [b]
    assert found(x, type=[Word, ListLink]) == [ListLink(), Word("Ab")]
    assert found(x, name=re.compile("^A").search) == [Word("Ab")]
    assert found(link, count=2**53 + 1) == found(link, count=lambda count: count > 2**53) == [b]
    assert found(link, values={"mi": lambda mi: mi > 2, "seen": False, a: (1, 2)}) == [b]
    assert found(link, count=2**53) == found(link, values={"mi": 2}) == []


def test_conditions_on_a_glob():
    space = space_of(ListLink(a), ListLink(a, b, c), ListLink(a, b, Word("c")))
    assert space.match(ListLink(a, g), Where(g, length=0))["g"] == [()]
    rows = space.match(ListLink(a, g), Where(g, length=bool, type=Token, subtypes=False))
    assert rows["g"] == [(b, c)]


def test_quotes_and_choice_links_are_data():
    space = space_of(ListLink(x, a), ListLink(b, c), ChoiceLink(a, b))
    assert space.match(ListLink(Quote(x), y))["y"] == [a]
    assert space.match(ChoiceLink(a, y))["y"] == [b]
    assert space.rewrite(ChoiceLink(a, y), add=ListLink(y, Quote(y))) == [ListLink(b, y)]


def test_a_clause_with_no_variable_is_one_row_or_none():
    space = space_of(ListLink(a, b))
    assert list(space.match(ListLink(a, b), Absent(c))) == [()]
    assert list(space.match(ListLink(b, a))) == []


def test_rows_by_index_and_by_column():
    space = space_of(ListLink(a, b, c), ListLink(ListLink(a), k))
    rows = space.match(ListLink(x, g))
    rows = rows[np.argsort([-len(run) for run in rows[g]])]
    assert rows.variables == ("x", "g")
    assert dict(rows[0]) == {"x": a, "g": (b, c)}
    assert rows[-1][x] == rows[-1]["x"] == rows[-1][0] == a
    assert list(rows[1:2]) == [(ListLink(a), (k,))]
    assert rows.to_pandas().to_dict("list") == {
        "x": ["a", '(ListLink (Token "a"))', "a"],
        "g": [("b", "c"), ("k",), ()],
    }
    with refused(KeyError, "no variable"):
        rows[0]["y"]
    with refused(KeyError, "has no"):
        rows[SetLink(x)]
    for index in (3, 1.5, None, [7]):
        with refused(IndexError):
            rows[index]


def test_a_repr_is_short():
    space = AtomSpace()
    space.add_nodes(Token, [str(i) * 500 for i in range(100)])
    assert len(repr(space.match(x, y))) < 700


def test_a_failed_or_empty_rewrite_adds_nothing():
    space = space_of(ListLink(a, b))
    before = content(space)
    assert space.rewrite(MemberLink(x, y), add=ListLink(c, x)) == []
    with refused(TypeError, "SequenceLink holds"):
        space.rewrite(ListLink(x, y), add=ListLink(c, SequenceLink(x, y)))
    with refused(KeyError, "no variable"):
        space.rewrite(ListLink(x, y), add=ListLink(c, z))
    assert content(space) == before


@pytest.mark.parametrize(
    ("clauses", "kind", "message"),
    [
        ([], ValueError, "at least one"),
        (["a"], TypeError, "each clause"),
        ([g], ValueError, "members of a link"),
        ([Where(g, length=1)], ValueError, "in no link"),
        ([ListLink(AnyOf(g, a))], ValueError, "members of a link"),
        ([ListLink(x, Glob("x"))], ValueError, "variable and a glob"),
        ([SetLink(g, h)], ValueError, "one glob"),
        ([SetLink(g), ListLink(g)], ValueError, "ordered and an unordered"),
        ([AnyOf(ListLink(x), ListLink(y))], ValueError, "some alternatives"),
        ([Quote(a, b)], ValueError, "holds one term"),
    ],
)
def test_a_wrong_query_is_refused(clauses, kind, message):
    with refused(kind, message):
        AtomSpace().match(*clauses)


def test_wrong_tests_are_refused():
    for tests in ({"name": re.compile("a")}, {"type": "Token"}, {"count": 1.5}, {"values": 3}):
        with refused(TypeError):
            Where(x, **tests)


def test_constants_nest_without_limit_and_patterns_do_not():
    ground, doubling, choice = a, x, x
    for _ in range(3000):
        ground, doubling, choice = ListLink(ground), ListLink(doubling, doubling), AnyOf(choice)
    space = space_of(MemberLink(ground, b))
    assert space.match(MemberLink(ground, x))["x"] == [b]
    for pattern in (doubling, choice):
        with refused(ValueError, "at most"):
            space.match(pattern)


def test_a_huge_result_is_refused_and_a_limit_stops_early(monkeypatch):
    space = AtomSpace()
    space.add_nodes(Token, map(str, range(3000)))
    assert len(space.match(x, y, z, limit=7)) == 7
    monkeypatch.setattr(memory, "MAX_ROWS", 1_000_000)
    with refused(ValueError, "limit="):
        space.match(x, y, z)


def sizes_taken_apart(monkeypatch):
    sizes, member_rows = [], Store.member_rows

    def spy(store, ids, *shape):
        sizes.append(len(ids))
        return member_rows(store, ids, *shape)

    monkeypatch.setattr(Store, "member_rows", spy)
    return sizes


@pytest.mark.parametrize("order", [1, -1])
def test_joins_go_around_a_hub(monkeypatch, order):
    space, label = AtomSpace(), LinkTypeNode("t")
    spokes = space.add_nodes(Token, map(str, range(5000)))
    space.add_links(EvaluationLink, label, a, spokes)
    space.add_links(EvaluationLink, label, spokes[:3], b)
    space.add_stream("a" * 5000 + "b", name="s")
    sizes = sizes_taken_apart(monkeypatch)
    stored = [EvaluationLink(label, a, x), EvaluationLink(label, x, b)]
    computed = [TokenLink(x, a), EvaluationLink(LinkTypeNode("s"), x, y), TokenLink(y, b)]
    assert (len(space.match(*stored[::order])), len(space.match(*computed[::order]))) == (3, 1)
    assert max(sizes) <= 3


def test_each_row_of_a_cycle_goes_around_its_own_hub(monkeypatch):
    space = space_of(ListLink(b, c), ListLink(c, a), ListLink(a, b))
    spokes = space.add_nodes(Token, map(str, range(1000)))
    space.add_links(ListLink, a, spokes)
    space.add_links(ListLink, spokes, a)
    sizes = sizes_taken_apart(monkeypatch)
    assert len(space.match(ListLink(x, y), ListLink(y, z), ListLink(z, x))) == 3
    assert sum(sizes) < 20_000


def test_rows_hold_their_cells_and_refuse_a_bare_bool():
    space = AtomSpace()
    space.add(ListLink(Token("a"), Token("b")))
    rows = space.match(ListLink(Variable("x"), Variable("y")))
    assert rows[0] in rows and Token("b") in rows and Token("c") not in rows
    with pytest.raises(AtomeseError, match="no index"):
        rows[True]


def test_numbers_compare_and_sort_as_numbers():
    space, large = AtomSpace(), 2**53 + 1
    for number in (15, 5, 2.5, -1, large, large - 1, "1 2 3"):
        space.add(ListLink(a, NumberNode(number)))
    space.add(ListLink(a, Token("7")))

    def found(test):
        return [n.name for n in sorted(space.match(ListLink(a, x), Where(x, number=test))["x"])]

    assert found(lambda n: 2 < n < 100) == ["2.5", "5", "15"]
    assert found(5.0) == ["5"] and found(large) == [str(large)]


def test_a_table_has_numbers_for_number_nodes():
    large = 2**70
    space = space_of(*(ListLink(NumberNode(n), NumberNode(n / 2)) for n in (7, 40, 300)))
    frame = space.match(ListLink(x, y)).to_pandas()
    assert (frame["x"].max(), frame["y"].min()) == (300, 3.5)
    assert (frame["x"].dtype, frame["y"].dtype) == (np.int64, np.float64)
    space = space_of(MemberLink(NumberNode(large), NumberNode("1 2"), a, NumberNode(2)))
    assert list(space.match(MemberLink(x, y, g)).table()) == [(large, "1 2", ("a", 2))]


def test_pickled_rows_hold_only_their_own_atoms():
    data = pickle.dumps(space_of(ListLink(a, b), Token("secret")).match(ListLink(a, x)))
    assert b"secret" not in data and pickle.loads(data)[0]["x"] == b


def test_a_data_frame_carries_counts_and_values():
    space = space_of(ListLink(a, b), MemberLink(b, c), MemberLink(b, k))
    space[MemberLink(b, c)].values["mi"] = 2.5
    space[ListLink(a, b)].increment(3)
    rows = space.match(ListLink(a, x), MemberLink(x, y))
    frame = rows.to_pandas(counts=True, values="mi").sort_values("y").fillna(-1)
    assert frame["link1.count"].tolist() == [3, 3] and frame["link2.mi"].tolist() == [2.5, -1]
    assert "link1.mi" not in frame and frame["y.count"].tolist() == [0, 0]
    selected = space.match(ListLink(a, x), MemberLink(x, y), select=x).to_pandas(counts=True)
    assert list(selected) == ["x", "x.count", "link1.count"]
    with refused(KeyError, "value under 'MI'"):
        rows.to_pandas(values=["MI"])


def test_a_variable_named_link_keeps_its_own_count():
    space = space_of(ListLink(a, b))
    space[b].increment(2)
    space[ListLink(a, b)].increment(3)
    frame = space.match(ListLink(a, Variable("link"))).to_pandas(counts=True)
    assert frame.to_dict("records") == [{"link": "b", "link.count": 2, "link_.count": 3}]


def test_a_data_frame_says_where_and_when_instances_are():
    space = AtomSpace()
    timed = space.add_stream("abca", "timed", times=[10, 20, 30, 40])
    space.remove(timed[0], recursive=True)
    space.add_stream("ba", "plain")
    first, second = TokenInstance("one"), TokenInstance("two")
    for term in (TokenLink(first, b), TokenLink(second, a), TokenLink(TokenInstance("loose"), a)):
        space.add(term)
    space.add(EvaluationLink(LinkTypeNode("by hand"), first, second))
    frame = space.match(TokenLink(x, a)).to_pandas(places=True).fillna({"x.stream": ""}).fillna(-1)
    assert sorted(frame[["x.stream", "x.position", "x.time"]].values.tolist()) == [
        ["", -1, -1],
        ["by hand", 1, -1],
        ["plain", 1, -1],
        ["timed", 2, 40],
    ]

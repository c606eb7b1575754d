import copy
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import ODD_NAMES, content, refused

from atomese import (
    AtomSpace,
    ChoiceLink,
    EvaluationLink,
    Glob,
    Link,
    LinkTypeNode,
    ListLink,
    NameLink,
    Node,
    SequenceLink,
    SetLink,
    Token,
    TokenInstance,
    TokenLink,
    UnorderedLink,
    Variable,
    Word,
    observe,
)
from atomese.atoms.access import writing
from atomese.atoms.types import NumberNode

a, b, c = map(Token, "abc")


@pytest.fixture
def space():
    return AtomSpace()


@pytest.mark.parametrize(
    "term",
    [
        SequenceLink(Token("ab"), ListLink(a, b)),
        SequenceLink(Token("abc"), ChoiceLink(ListLink(Token("ab"), c), ListLink(a, Token("bc")))),
        EvaluationLink(
            LinkTypeNode("SequenceLink"), ListLink(Token("abc"), ListLink(Token("ab"), c))
        ),
        NameLink(
            Token("abc"), EvaluationLink(LinkTypeNode("SequenceLink"), ListLink(Token("ab"), c))
        ),
        EvaluationLink(LinkTypeNode("stream-id-42"), TokenInstance("a@9f"), TokenInstance("b@07")),
        TokenLink(TokenInstance("a@9f"), Word("a")),
        SequenceLink(Variable("x"), ListLink(a, Variable("y"))),
        SequenceLink(a, ListLink(Glob("rest"))),
        TokenLink(Glob("both")),
    ],
)
def test_well_shaped_links_are_added(space, term):
    assert space.add(term) == term == space.add_links(term.type, *([m] for m in term.out))[0]


@pytest.mark.parametrize(
    "term",
    [
        SequenceLink(a),
        SequenceLink(a, b),
        SequenceLink(a, ListLink()),
        SequenceLink(a, ListLink(a, b, c)),
        SequenceLink(a, SetLink(a, b)),
        SequenceLink(a, ChoiceLink()),
        SequenceLink(a, ChoiceLink(ListLink(a, b), ListLink(a))),
        SequenceLink(LinkTypeNode("a"), ListLink(a, b)),
        TokenLink(a, TokenInstance("a@1")),
        TokenLink.subtype("SpecialTokenLink")(a, a),
    ],
)
def test_misshapen_links_are_refused_by_every_route(space, term):
    with refused(TypeError, "holds a"):
        space.add(term)
    assert len(space) == 0
    members = [space.add(member) for member in term.out]
    good = [Variable("x"), ListLink(a, b) if term.type is SequenceLink else a]
    space.add_node(Token, "opens the fast route")
    before = content(space)
    with refused(TypeError):
        space.add_link(term.type, members)
    with refused(TypeError):
        space.add_links(term.type, *zip(good, members, strict=False))
    assert content(space) == before


def test_identity_is_structure(space):
    assert space.add(ListLink(a, ListLink(b, c))) != space.add(ListLink(ListLink(a, b), c))
    assert space.add(Token("a")) != space.add(Word("a"))
    assert space.add(SetLink(b, a)) == space.add_link(SetLink, [a, b]) == SetLink(a, b)
    assert len({space[a], a, AtomSpace().add(a)}) == 1
    with refused(TypeError, "must be a str"):
        Token(2)


def test_a_link_added_many_times_is_one_atom(space):
    link = ListLink(a, b)
    foreign = AtomSpace().add(link)
    foreign.increment(9)
    assert len({space.add(each) for each in [link] * 5 + [foreign]}) == 1
    assert space[link].count == 0
    space.remove(link)
    assert link not in space and len(space) == 2


def test_recursive_removal_leaves_the_other_members(space):
    space.add(ListLink(a, b, c)), space.add(ListLink(a, b))
    with refused(ValueError, r'cannot remove \(Token "a"\): 2 links hold it'):
        space.remove(a)
    space.remove(a, recursive=True)
    assert list(space) == [b, c] and not space[b].incoming() and not space[c].incoming()


def test_a_repeated_member_has_the_link_once(space):
    link = space.add(ListLink(*[a] * 9))
    assert len(link.out) == 9 and space[a].incoming() == [link] == space[a].incoming(position=7)


def test_a_removed_atom_is_never_another(space):
    atom, atoms = space.add(a), space.add_nodes(Token, ["a", "b"])
    atom.increment()
    space.remove(a)
    space.add(c)
    for call in (
        lambda: atom.count,
        atom.increment,
        atom.incoming,
        atoms.increment,
        lambda: atom.values["k"],
    ):
        with refused(KeyError, "removed"):
            call()
    assert atom.name == "a" and space[b].count == 0
    space.add_link(ListLink, [atom, atom])
    assert atom.count == 0


def test_arrays_from_another_space_bring_their_structure(space):
    other = AtomSpace()
    other.add(c)
    links = other.add_links(
        ListLink, other.add_nodes(Token, ["a", "b"]), other.add_stream("xy", "s")
    )
    assert space.add_links(SetLink, links) == [SetLink(link) for link in links]


def test_arrays_streams_and_rows_pickle_as_the_same_atoms(space):
    space.add(c)
    atoms, stream = space.add_nodes(Token, ["a", "b"]), space.add_stream("xyz", "s")[1:]
    space.remove(c)
    twins, twin = pickle.loads(pickle.dumps((atoms, stream)))
    assert twins.names == ["a", "b"] and twin.tokens() == ["y", "z"]
    rows = space.match(TokenLink(Variable("instance"), Variable("token")))
    assert list(map(tuple, pickle.loads(pickle.dumps(rows)))) == list(map(tuple, rows))
    assert copy.deepcopy(atoms).names == ["a", "b"]


@pytest.mark.parametrize("start", [2**24, 2**31 - 1, 2**53])
def test_counts_are_exact(space, start):
    space.add(a).increment(start)
    space[a].increment()
    space.merge(space.copy())
    assert pickle.loads(pickle.dumps(space))[a].count == 2 * start + 2


def test_counts_never_wrap(space):
    atoms = space.add_nodes(Token, ["b", "a"])
    atoms[1].count = 2**63 - 1
    for call in (
        atoms[1].increment,
        atoms.increment,
        lambda: space.merge(space),
        lambda: atoms[0].increment(-1),
        lambda: atoms[0].increment(2**64),
    ):
        with refused(ValueError):
            call()
    assert atoms.counts.tolist() == [0, 2**63 - 1]


def test_values_are_typed_and_add_no_atoms(space):
    values = space.add(a).values
    values.update(
        {"list": [1, 2.5, ["x"]], "array": np.arange(2), b: ListLink(c), "flag": np.True_}
    )
    assert dict(values) == {"list": (1, 2.5, ("x",)), "array": (0, 1), b: ListLink(c), "flag": True}
    assert len(space) == 1
    with refused(TypeError):
        values.update({"fine": 1, "bad": object()})
    del values["flag"]
    assert len(values) == 3 and "fine" not in values


def test_types_extend_the_hierarchy(space):
    pair = UnorderedLink.subtype("PairLink")
    assert pair is UnorderedLink.subtype("PairLink") and pair.is_a(Link)
    assert space.add(pair(Word("x"), a)) == pair(a, Word("x"))
    assert space.atoms(Token).names == ["a", "x"] and space.atoms(Token, subtypes=False) == [a]
    assert space.levels == (Token, Word)
    with refused(ValueError, "already declared"):
        Node.subtype("PairLink")
    assert isinstance(space[Word("x")], Token) and not isinstance(a, Word)
    with refused(TypeError, "Token.subtype"):

        class Phone(Token):
            pass


def test_any_name_is_kept_and_prints_visibly(space):
    names = [*ODD_NAMES, "\u200b\x83", "x" * 5000]
    assert (
        space.add_nodes(Token, names).names
        == names
        == [space.add_node(Token, n).name for n in names]
    )
    assert all(str(atom).isprintable() for atom in space)
    assert str(Token('\0\u200b\x83"\\\n')) == r'(Token "\x00\u200b\x83\"\\\n")'
    with refused(ValueError, "surrogate"):
        space.add_node(Token, "\ud800")


def test_links_nest_to_any_depth(space):
    deep = shared = a
    for _ in range(1500):
        deep, shared = ListLink(deep), ListLink(shared, shared)
    for term in (deep, shared):
        atom = space.add(term)
        assert atom == term and hash(atom) == hash(term) and len(repr(atom)) <= 300
    assert str(deep).count("(") == 1501
    (merged := AtomSpace()).merge(space)
    assert shared in merged and len(merged) == 3001


def test_no_repr_floods_the_screen(space):
    atoms = space.add_nodes(Token, [str(i) * 300 for i in range(2000)])
    wide = space.add_link(ListLink, atoms)
    wide.values.update({str(i): "x" * 999 for i in range(99)})
    streams = space.add_streams(["abc" * 999] * 99)
    for each in (
        space,
        atoms,
        wide,
        wide.values,
        streams[0],
        space.streams,
        space.occurrences("a"),
    ):
        assert len(repr(each)) < 1000


def test_growth_keeps_every_atom_through_both_routes(space):
    nodes = [space.add_node(Token, str(i)) for i in range(3000)]
    singles = [space.add_link(ListLink, [node, nodes[0]]) for node in nodes]
    assert (
        space.add_links(ListLink, space.add_nodes(Token, map(str, range(3000))), nodes[0])
        == singles
    )
    assert len(space) == 6000 and len(nodes[0].incoming(ListLink, position=1)) == 3000


def test_merge_refuses_conflicts_before_any_write(space):
    space.add(a).values["k"] = 1
    space.add_stream("xy", "s")
    observe(space, "ab", order=2)
    before, frame = content(space), space.frame()
    for spoil, cause in (
        (lambda other: other.add(a).values.update(k=True), "under 'k'"),
        (lambda other: other.add_stream("xz", "s"), "other content"),
        (lambda other: observe(other, "ab", order=3), "order=3"),
        (lambda other: observe(other, "ab", order=2, min_count=2), "pruned"),
    ):
        (other := AtomSpace()).add(Token("new")).increment()
        spoil(other)
        with refused(ValueError, cause):
            space.merge(other)
    assert content(space) == before == content(frame)


def test_unordered_links_nest_deeply_and_share_parts():
    space = AtomSpace()
    term = SetLink(Token("a"), Token("b"))
    for i in range(1200):
        term = SetLink(SetLink(Token(f"x{i}"), Token(f"y{i}")), term)
    assert str(space.add(term)) == str(term)
    older, newer = SetLink(Token("a")), SetLink(Token("b"))
    for _ in range(40):
        older, newer = newer, SetLink(older, newer)
    assert space.add(newer) == newer


@pytest.mark.parametrize("odd", [["", "ね🐈", "abcd"], ["\0", ""]])
def test_many_names_read_back_at_once(space, odd):
    names = [*odd, *map(str, range(200)), ""]
    assert space._store.names(space.add_nodes(Token, names)._ids) == names


def test_a_term_whose_text_would_never_end_is_refused_at_once(space):
    term = a
    for _ in range(40):
        term = ListLink(term, term)
    for each in (term, space.add(term)):
        with refused(ValueError, "spelled out each time"):
            str(each)
    with refused(ValueError, "spelled out each time"):
        space.atoms().table()
    assert str(ListLink(*[a] * 2000)) == "(ListLink" + ' (Token "a")' * 2000 + ")"


def test_many_values_on_one_atom_take_little_memory(space):
    values, keys = space.add(a).values, list(map(str, range(20_000)))

    @writing
    def fill(space):
        values.update(dict.fromkeys(keys, 1))
        for key in keys[:1000]:
            values[key] = 2
            del values[key]

    tracemalloc.start()
    fill(space)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6 and len(values) == 19_000


def test_no_copy_or_frame_shares_an_atoms_values(space):
    space.add(a).values.update(k=1, j=1)
    twin, frame = space.copy(), space.frame()
    twin[a].values["k"] = 2
    frame[a].values["k"] = 3
    del frame.frame()[a].values["j"]
    assert [dict(each[a].values) for each in (space, twin, frame)] == [
        {"k": k, "j": 1} for k in (1, 2, 3)
    ]


ITERATING = {
    "add": lambda space, each: space.add(each([b, c])),
    "add_link": lambda space, each: space.add_link(ListLink, each([a, b])),
    "add_nodes": lambda space, each: space.add_nodes(Token, each("ab")),
    "add_links": lambda space, each: space.add_links(ListLink, each([a, b]), each([b, a])),
    "remove": lambda space, each: space.remove(each([a])),
    "increment": lambda space, each: space.atoms().increment(each([1])),
    "set_values": lambda space, each: space.atoms().set_values("k", each([1])),
    "update": lambda space, each: space[a].values.update(each([("k", 1)])),
}


@pytest.mark.parametrize("name", ITERATING)
def test_other_threads_can_use_the_space_while_an_iterator_runs(space, name):
    space.add(a)
    before = content(space)
    with ThreadPoolExecutor(1) as pool:

        def each(things):
            for thing in things:
                assert pool.submit(content, space).result(timeout=20) == before
                yield thing

        ITERATING[name](space, each)
    assert content(space) != before


def test_numbers_are_one_atom_by_every_route_and_sort_by_size(space):
    five = space.add(NumberNode(5))
    assert five == space.add_node(NumberNode, "5.0") == space.add_nodes(NumberNode, [5.0])[0]
    numbers = space.add_nodes(NumberNode, [15, "-2", 5.5, 5])
    assert [each.name for each in sorted(numbers)] == ["-2", "5", "5.5", "15"]
    assert sorted(map(ListLink, numbers)) == [ListLink(each) for each in sorted(numbers)]


def test_an_instance_knows_its_token_time_and_stream(space):
    instance = space.add_stream("ab", "s", times=[10, 20])[1]
    assert (instance.token, instance.time, instance.stream.name) == (b, 20, "s")
    for attribute in ("token", "time", "stream"):
        with refused(AttributeError, "no TokenInstance"):
            getattr(instance.token, attribute)


def test_many_terms_are_added_together_or_not_at_all(space):
    with refused(TypeError):
        space.add([a, SequenceLink(b)])
    assert len(space) == 0 and space.add([a, ListLink(b), a]) == [a, ListLink(b), a]


def test_links_are_added_alike_in_any_number_of_blocks(space):
    nodes = space.add_nodes(Token, map(str, range(300)))
    lefts, rights = np.random.default_rng(0).integers(300, size=(2, 40_000))
    links = space.add_links(ListLink, nodes[lefts], a, nodes[rights])
    assert (links.out[0] == nodes[lefts]).all() and (links.out[2] == nodes[rights]).all()
    assert len(space) == 301 + len(set(zip(lefts, rights, strict=True)))
    assert set(nodes[7].incoming()) == set(links[(lefts == 7) | (rights == 7)])


def test_a_refused_merge_names_the_first_conflict():
    ours, theirs = AtomSpace(), AtomSpace()
    keys = [f"key {number}" for number in range(50)]
    ours.add(Token("a")).values.update(dict.fromkeys(keys, 1))
    theirs.add(Token("a")).values.update(dict.fromkeys(keys, 2))
    with refused(ValueError, "under 'key 0'"):
        ours.merge(theirs)

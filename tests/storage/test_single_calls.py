"""The fast path does what the locked path does, and is as safe."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ODD_NAMES, content, race, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    ListLink,
    SequenceLink,
    SetLink,
    Token,
    TokenInstance,
    TokenLink,
)
from atomese.atoms.access import Store, reading, writing
from atomese.atoms.types import TYPE_OF_CODE
from atomese.storage import fast_path, store
from atomese.support.kernels import switching

pytestmark = pytest.mark.usefixtures("compiled")

a, b = map(Token, "ab")
NAMES = st.sampled_from([*ODD_NAMES[:4], "a", "ねこ", "a@s:0", "x" * 300])
TERMS = st.recursive(
    st.builds(lambda kind, name: kind(name), st.sampled_from([Token, TokenInstance]), NAMES),
    lambda inner: st.builds(
        lambda kind, out: kind(*out),
        st.sampled_from([ListLink, SetLink, TokenLink, SequenceLink]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=5,
)
CALLS = [
    lambda space, term: space.add(term),
    lambda space, term: space.add(ListLink(space.add(term), term)),
    lambda space, term: space.add_link(SetLink, [space.add(a), space.add(term)]),
    lambda space, term: space.add_link(ListLink, [space.add(a), space.add(term)]),
    lambda space, term: term in space,
    lambda space, term: space[term].out,
    lambda space, term: space[term].name,
    lambda space, term: list(space[term].incoming()),
    lambda space, term: space.add(term).increment(2),
    lambda space, term: space[term].increment(-3),
    lambda space, term: space[term].count,
    lambda space, term: setattr(space.add(term), "count", len(space)),
    lambda space, term: setattr(space[term], "count", 2**63 - 1),
    lambda space, term: [space.remove(part) for part in (term, *term.out)],
    lambda space, term: space.add(term).values.__setitem__("k", len(space)),
    lambda space, term: space.add(term).values.__setitem__("j", 0.0),
    lambda space, term: space.add(term).values.__setitem__("", False),
    lambda space, term: space.add(term).values.__setitem__("é", 1),
    lambda space, term: space.add(term).values.__setitem__("\ud800", 1),
    lambda space, term: space[term].values.pop("j"),
    lambda space, term: space[term].values["k"],
    lambda space, term: space[term].values.get("k", 0),
    lambda space, term: space.remove(term),
    lambda space, term: space.remove(space.add(term)),
    lambda space, term: len(space.add_stream("a", "s")),
]


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except AtomeseError as error:
        return str(error)


@given(st.lists(TERMS, min_size=1, max_size=3), st.lists(st.sampled_from(CALLS), max_size=25))
def test_both_paths_agree(terms, calls):
    quick, locked = AtomSpace(), AtomSpace()
    for i, call in enumerate(calls):
        term = terms[i % len(terms)]
        under_lock = writing(lambda space: outcome(call, space, term))  # noqa: B023
        assert outcome(call, quick, term) == under_lock(locked)
    assert content(quick) == content(locked) and len(quick) == len(locked)


def test_the_usual_single_calls_keep_no_journal(monkeypatch):
    space = AtomSpace()
    space.add(b).values["k"] = 0
    monkeypatch.setattr(store, "Journal", None)
    term = TokenLink(space.add(TokenInstance("i")), a)
    link = space.add(term)
    len(space)
    link.increment()
    len(space)
    link.count += 1
    len(space)
    link.values["k"] = 1
    len(space)
    space.remove(link)
    space.remove(a)
    assert link not in space and dict(space.add(term).values) == {} and link.count == 0


def test_nodes_of_one_type_are_checked_for_sequences_only_once(monkeypatch):
    space = AtomSpace()
    first, *rest = space.add_nodes(Token, list("abc"))
    space.remove(first)
    monkeypatch.delattr(Store, "remove_if_unheld")
    for node in rest:
        space.remove(node)
        space.remove(space.add(Token(node.name * 2)))
    assert len(space) == 0


def test_a_link_added_just_after_the_check_for_holders_stops_a_removal(monkeypatch):
    space = AtomSpace()
    space.remove(space.add(ListLink(a)))
    check = Store._log_length_if_unheld

    def check_and_then_add(store, atom):
        length = check(store, atom)
        space.add(ListLink(a))  # As another thread could.
        return length

    monkeypatch.setattr(Store, "_log_length_if_unheld", check_and_then_add)
    with refused(ValueError, "1 link holds it"):
        space.remove(a)
    assert list(space) == [a, ListLink(a)]


def test_an_instances_count_is_undone_with_its_write_and_kept_out_of_the_parent():
    space = AtomSpace()
    first, second = space.add_stream("ab")
    first.count = 2**62

    @writing
    def fail(space):
        first.increment(), second.increment()
        space[Token("absent")]

    with refused(KeyError):
        fail(space)
    with space.frame() as trial:
        assert (trial[first].increment(), trial[second].increment(5)) == (2**62 + 1, 5)
        assert (first.count, second.count) == (2**62, 0)


def test_a_term_does_not_carry_ids_from_one_space_to_another():
    first, second = AtomSpace(), AtomSpace()
    second.add(b)
    assert second.add(ListLink(first.add(a))).out == (a,)


def test_a_write_inside_a_read_lets_no_other_thread_write():
    space = AtomSpace()
    atom = space.add(a)

    @reading
    def read(space, pool):
        atom.increment(), atom.increment()
        other = pool.submit(atom.increment)
        with pytest.raises(TimeoutError):
            other.result(timeout=0.1)
        return atom.count

    with ThreadPoolExecutor(1) as pool:
        assert read(space, pool) == 2
    assert atom.count == 3


def test_threads_never_see_half_a_removal_or_an_undone_write():
    space = AtomSpace()
    steady = space.add(a)
    steady.values["k"] = 0

    @writing
    def fail(space):
        steady.values["k"] = steady.increment()
        space.add_nodes(Token, ["undone", *map(str, range(len(space) * 4))])
        space[Token("absent")]

    def work(worker):
        for i in range(600):
            link = space.add(ListLink(a, Token(f"{worker} {i % 100}")))
            assert (link.increment(), link.values.get("k")) == (1, None)
            link.values["k"] = i
            assert (steady.count, steady.values["k"], Token("undone") in space) == (0, 0, False)
            space.remove(link)
            if i % 20 == worker:
                with refused(KeyError):
                    fail(space)

    race(work, 3)
    assert len(space) == 301


def test_everything_works_if_numba_no_longer_offers_the_entry_points(monkeypatch):
    monkeypatch.setattr(switching.Shortcut, "kernel", None)
    for shortcut in (*fast_path._CALLS.values(), fast_path._bundled, fast_path.name_if_node):
        vars(shortcut).pop("kernel", None)
    with pytest.warns(UserWarning, match="will be slow"):
        space = AtomSpace()
        link = space.add(ListLink(a, b))
        link.values["k"] = link.increment()
        assert link in space and link.values["k"] == link.count == 1
        assert [member.name for member in link.out] == ["a", "b"]
        space.remove(link)
    assert list(space) == [a, b]


@given(st.lists(TERMS | st.text(max_size=9).map(Token), max_size=4))
def test_the_kernels_read_what_plain_python_reads(terms):
    space = AtomSpace()
    instance = space.add_stream("ab")[0]
    for term in [*terms, ListLink(a, instance), ListLink(*[a] * 300)]:
        outcome(space.add, term)
    table = space._store._table
    for atom in range(table.size):
        kind = TYPE_OF_CODE[table.type_of(atom)]
        is_plain = kind.is_link and not kind.is_unordered
        is_plain = is_plain and instance._id > max(table.members_of(atom), default=0)
        name = None if kind.is_link else table.name_of(atom)
        members = tuple(table.members_of(atom)) if is_plain else None
        assert table.name_if_node(atom) == name
        assert table.members_if_plain(atom) == members
    for absent in (-1, len(table.types)):
        assert table.name_if_node(absent) is None
        assert table.members_if_plain(absent) is None


def test_single_calls_leak_no_python_objects():
    space = AtomSpace()
    space.add_nodes(Token, map(str, range(300)))  # Python never allocates the ints below 257.

    def work():
        for i in range(1000):
            link = space.add(ListLink(Token("first"), Token("second")))
            link.values["k"], link.values["j"] = i / 3, [i, "text"]
            assert [member.name for member in link.out] == ["first", "second"]
            space.remove(link)

    work()
    before = sys.getallocatedblocks()
    work()
    assert abs(sys.getallocatedblocks() - before) < 100


@pytest.mark.parametrize("by", [2**63, -(2**63), 10**30, -(10**30)])
def test_an_increment_too_large_for_the_kernel_is_refused(by):
    atom = AtomSpace().add(a)
    atom.increment()
    with refused(ValueError):
        atom.increment(by)
    assert atom.count == 1


def test_every_read_of_a_value_follows_an_atom_that_came_back_under_another_id():
    space = AtomSpace()
    old = space.add(ListLink(space.add_stream("abc", "s")[0]))
    space.remove_stream("s", recursive=True)
    space.add(ListLink(space.add_stream("abc", "s")[0])).values["k"] = 1.0
    assert (old.values["k"], old.values.get("k"), "k" in old.values) == (1.0, 1.0, True)

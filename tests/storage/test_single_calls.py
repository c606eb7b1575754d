"""The fast path does what the locked path does, and is as safe."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ODD_NAMES, content, refused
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
from atomese.atoms.access import reading, writing
from atomese.storage import fast_path, single_calls, state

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
    lambda space, term: space.add(term).increment(2),
    lambda space, term: space[term].increment(-3),
    lambda space, term: space[term].count,
    lambda space, term: space.add(term).values.__setitem__("k", len(space)),
    lambda space, term: space.add(term).values.__setitem__("j", 0.0),
    lambda space, term: space.add(term).values.__setitem__("", False),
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
    monkeypatch.setattr(state, "Journal", None)
    term = TokenLink(space.add(TokenInstance("i")), a)
    link = space.add(term)
    len(space)
    link.increment()
    len(space)
    link.values["k"] = 1
    len(space)
    space.remove(link)
    assert link not in space and dict(space.add(term).values) == {} and link.count == 0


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
    space, interval = AtomSpace(), sys.getswitchinterval()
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

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(work, range(3)))
    finally:
        sys.setswitchinterval(interval)
    assert len(space) == 301


def test_everything_works_if_numba_no_longer_offers_the_entry_points(monkeypatch):
    monkeypatch.delattr(single_calls, "BundleType")
    monkeypatch.setattr(fast_path, "_entry_points", fast_path._entry_points.__wrapped__)
    space = AtomSpace()
    with pytest.warns(UserWarning, match="will be slow"):
        link = space.add(ListLink(a, b))
        link.values["k"] = link.increment()
        assert link in space and link.values["k"] == link.count == 1
        space.remove(link)
    assert list(space) == [a, b]

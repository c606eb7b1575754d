"""Arrays of atoms answer as a loop over their atoms would."""

import copy
import operator
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ListLink, SetLink, Token, TokenInstance, TokenLink
from atomese.atoms.access import reading
from atomese.atoms.types import NumberNode

a, b, c = map(Token, "abc")
TERMS = st.recursive(
    st.sampled_from([c, a, b]),
    lambda inner: st.builds(
        lambda kind, out: kind(*out),
        st.sampled_from([ListLink, SetLink]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=4,
)


@given(st.lists(st.tuples(TERMS, TERMS)), TERMS, st.booleans(), st.booleans())
def test_comparing_goes_element_by_element(pairs, term, foreign, removed):
    space = AtomSpace()
    lefts = space.add([left for left, _ in pairs])
    rights = (AtomSpace() if foreign else space).add([right for _, right in pairs])
    if removed:
        space.remove(space.add(a), recursive=True)
    assert (lefts == rights).tolist() == [left == right for left, right in pairs]
    assert (lefts != rights).tolist() == [left != right for left, right in pairs]
    assert (lefts == term).tolist() == [left == term for left, _ in pairs]
    assert list(lefts[term != lefts]) == [left for left, _ in pairs if left != term]
    assert (term in lefts) == (term in list(lefts))
    assert list(lefts.unique()) == list(dict.fromkeys(lefts))


@given(st.lists(TERMS), st.integers(-2, 2), st.sampled_from([None, ListLink, SetLink]))
def test_members_and_incoming_sets_agree_with_loops(terms, index, kind):
    space = AtomSpace()
    atoms = space.add(terms)
    links = atoms[atoms.arities >= max(index + 1, -index)]
    assert list(links.out[index]) == [link.out[index] for link in links]
    candidates, at = space.atoms(kind), abs(index)
    assert atoms.incoming(kind) == [k for k in candidates if set(k.out) & set(terms)]
    assert atoms.incoming(kind, at) == [k for k in candidates if set(k.out[at:][:1]) & set(terms)]


def test_members_that_are_not_there_are_refused():
    atoms = AtomSpace().add([ListLink(a, b), ListLink(c)])
    first, second = atoms[:1].out
    assert (first, second, atoms.out[-1]) == ([a], [b], [b, c])
    with refused(IndexError, "no member at index 1"):
        atoms.out[1]
    with refused(ValueError, "from 1 to 2 members"):
        list(atoms.out)
    with refused(ValueError, "one by one"):
        atoms == atoms[:1]  # noqa: B015


@pytest.mark.parametrize("index", [True, False, np.True_, np.array(True), np.array([True]), 2])
def test_a_bool_is_no_index(index):
    with refused(IndexError):
        AtomSpace().add_nodes(Token, ["a", "b"])[index]


@pytest.mark.parametrize("given", [{0: 5, 1: 7}, {5, 7}, b"ab"])
def test_what_is_no_row_is_refused_as_values_and_increments(given):
    atoms = AtomSpace().add_nodes(Token, ["a", "b"])
    before = content(atoms.space)
    for call in (atoms.increment, lambda values: atoms.set_values("k", values)):
        with refused(TypeError):
            call(given)
    assert content(atoms.space) == before


@pytest.mark.parametrize("value", [1.5, 2, True, "ab", c, np.float32(2), np.array(3)])
def test_one_value_stands_for_all(value):
    atoms = AtomSpace().add_nodes(Token, ["a", "b"])
    atoms.set_values("k", value)
    assert list(atoms.get_values("k")) == [value, value]


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1.5, 2], float),
        ([1, 2**62 + 1], np.int64),
        ([True, False], bool),
        ([0.5, 2**62 + 1], None),
        ([1, True], None),
        ([1, "1"], None),
        ([(1, 2), (3,)], None),
    ],
)
def test_numbers_come_back_as_an_array_that_loses_nothing(values, dtype):
    atoms = AtomSpace().add_nodes(Token, ["a", "b"])
    atoms.set_values("k", values)
    found = atoms.get_values("k")
    assert list(found) == values and getattr(found, "dtype", None) == dtype
    assert atoms.get_values("other") == [None, None]
    assert np.isnan(atoms.get_values("other", np.nan)).all()


@given(st.lists(TERMS), st.booleans(), st.integers(0, 3))
def test_member_rows_agree_with_a_loop(terms, stream, arity):
    space = AtomSpace()
    space.add(terms)
    space.add_stream("ab" * stream)
    atoms, store = space.atoms(), space._store
    for kind in (ListLink, TokenLink):
        at, rows = reading(type(store).member_rows)(store, atoms._ids, kind._code, arity)
        links = [k for k in atoms if k.type is kind and len(k.out) == arity]
        assert atoms[at] == links and rows.T.tolist() == [[m._id for m in k.out] for k in links]


@given(st.lists(st.tuples(TERMS, TERMS)), TERMS, st.booleans())
def test_ordering_goes_element_by_element(pairs, term, foreign):
    lefts = AtomSpace().add([left for left, _ in pairs])
    rights = (AtomSpace() if foreign else lefts.space).add([right for _, right in pairs])
    for compare in (operator.lt, operator.le, operator.gt, operator.ge):
        assert compare(lefts, rights).tolist() == [compare(*pair) for pair in pairs]
        assert compare(term, lefts).tolist() == [compare(term, left) for left, _ in pairs]
    assert [left < right for left, right in pairs] == [x._precedes(y) for x, y in pairs]


def test_numbers_compare_with_plain_numbers():
    space = AtomSpace()
    numbers = space.add_nodes(NumberNode, [15, 4, 4.5])
    assert (numbers > 4).tolist() == [True, False, True] == (numbers != 4.0).tolist()
    with refused(TypeError, "with the number 4"):
        space.add([a]) > 4  # noqa: B015


def test_a_series_that_names_the_atoms_in_another_order_is_refused():
    atoms, series = AtomSpace().add_nodes(Token, ["a", "b"]), pd.Series({"b": 2, "a": 1})
    for write in (atoms.increment, partial(atoms.set_values, "k")):
        with refused(ValueError, "another order"):
            write(series)
        write(series[atoms.names])
    assert atoms.counts.tolist() == atoms.get_values("k").tolist() == [1, 2]


def test_instances_sort_by_stream_and_then_by_position():
    space = AtomSpace()
    streams = space.add_streams(["zyx" * 4] * 12)
    in_order = [instance for stream in streams for instance in stream]
    atoms = space.atoms(TokenInstance)[::-1]
    assert streams[0][9] < streams[0][10] < streams[2][0] < streams[10][0]
    assert sorted(atoms) == in_order == sorted(TokenInstance(name) for name in atoms.names)
    for others in (atoms[::-1], space.add([TokenInstance("by hand"), *atoms[1:][::-1]])):
        places = {atom: at for at, atom in enumerate([*in_order, TokenInstance("by hand")])}
        expected = [places[x] < places[y] for x, y in zip(atoms, others, strict=True)]
        assert (atoms < others).tolist() == expected
    assert (atoms < streams[1][10]).sum() == 22
    assert TokenInstance("z@9") < TokenInstance("a@10")


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
@pytest.mark.parametrize("name", ["nan", "1 2"])
def test_what_has_no_size_is_neither_less_nor_greater(compare, name):
    space, odd, one = AtomSpace(), NumberNode(name), NumberNode(1)
    odds, ones = space.add([odd]), space.add([one])
    for left, right in (odds, ones), (odds, odds), (odds, one), (odds, 1), (ones, float("nan")):
        assert not compare(left, right).any() and not compare(right, left).any()
    assert not compare(odds, AtomSpace().add([one])).any()
    assert not compare(odd, one)
    assert sorted([NumberNode(2), odd, one]) == [one, NumberNode(2), odd]
    assert not (odds == float("nan")).any() and (odds == odd).all()


def test_index_and_count_agree_with_a_list():
    atoms = AtomSpace().add([a, b, a, c, a])
    assert (atoms.index(a), atoms.index(a, 1), atoms.index(a, -2), atoms.count(a)) == (0, 2, 4, 3)
    for arguments in [(c, 0, 3), (Token("z"),), ("a",)]:
        with refused(ValueError, "not among"):
            atoms.index(*arguments)


def test_a_pickle_holds_only_the_atoms_of_its_array():
    space = AtomSpace()
    space.add(Token("secret"))
    stream = space.add_stream("xh")
    atoms = space.add([ListLink(a, b), c, stream[0], c])
    atoms.increment()
    atoms.set_values("k", 1.5)
    copied = pickle.loads(pickle.dumps(atoms))
    assert copied == list(atoms) and copied.counts.tolist() == [1, 2, 1, 2]
    assert copied.get_values("k").tolist() == [1.5] * 4
    members = pickle.loads(pickle.dumps(atoms[:1].out))
    assert members[1] == [b]
    for part in (copied.space, members.space):
        assert Token("secret") not in part and Token("h") not in part
    assert copy.copy(atoms).space is space

"""Spaces with some of everything, and the check that one came back whole."""

from helpers import ODD_NAMES, content
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    ConceptNode,
    ListLink,
    Node,
    PredicateNode,
    SetLink,
    Token,
    TokenLink,
    UnorderedLink,
    Variable,
    Word,
    observe,
)

Vowel = Token.subtype("TravelPhone").subtype("TravelVowel")
Bag = UnorderedLink.subtype("TravelBag")
OnlyInValue = Node.subtype("travel_in_value")
OnlyEmpty = Token.subtype("TravelEmpty")

names = st.sampled_from(ODD_NAMES) | st.text(max_size=4)
terms = st.recursive(
    st.builds(
        lambda kind, name: kind(name),
        st.sampled_from([Token, Word, Vowel, ConceptNode, PredicateNode, Variable]),
        names,
    ),
    lambda inner: st.builds(
        lambda kind, members: kind(*members),
        st.sampled_from([ListLink, SetLink, Bag]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=5,
)
scalars = st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | names | terms
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3), max_leaves=4)
labels = st.sampled_from(["k", "k'", "*-Count-*", "stv"])
keys = labels | labels.map(PredicateNode) | names | terms


@st.composite
def spaces(draw):
    space = AtomSpace()
    for text in draw(st.lists(st.text('a@"\n', max_size=3), max_size=2)):
        space.add_stream(text, name=f"s@{len(space.streams)}")
    for term in draw(st.lists(terms, min_size=1, max_size=3)):
        space.add(term)
    for atom in draw(st.lists(st.sampled_from(list(space)), max_size=3)):
        atom.count = draw(st.integers(0, 2**63 - 1))
        atom.values.update(draw(st.dictionaries(keys, values, max_size=3)))
    return space


def full_space():
    space = AtomSpace()
    observe(space, "the cat\nthe hat", order=3, lowercase=True)
    observe(space, [["a b", "c"]], level=Vowel, order=2, window=2)
    space.add_stream("abca", name="z")
    space.add_stream([], name="empty", level=OnlyEmpty)
    space.add_stream(["one"], name="one", level=Word)
    space.add(Bag(space.stream("z")[1], Token("a"))).values[OnlyInValue("k")] = (
        0.1 + 0.2,
        2**63 - 1,
    )
    space.stream("z")[2].increment(2**53 + 1)
    space.add(ListLink(Token("a"), Token("a")))
    space.add(TokenLink(space.stream("z")[0], Word("second label")))
    return space


def assert_same(copy, space):
    assert content(copy) == content(space)
    assert (copy.settings, copy.levels) == (space.settings, space.levels)
    assert copy._store.metadata == space._store.metadata
    streams = [
        [(s.name, s.level, s.tokens()) for s in each.streams.values()] for each in (copy, space)
    ]
    assert streams[0] == streams[1]

"""One atom's incoming set is the same whether its links are indexed yet or not."""

from itertools import count, product

from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, EvaluationLink, Link, ListLink, SetLink, Token
from atomese.storage import incoming

TOKENS = [Token(name) for name in ("a", "b", "\0\0\0\0")]  # The last is spelled like the id 0.
LINKS = st.builds(
    lambda kind, members: kind(*members),
    st.sampled_from([ListLink, EvaluationLink, SetLink]),
    st.lists(st.sampled_from(TOKENS), max_size=5),
)
STEPS = st.sampled_from(["add", "add", "remove", "fill", "ask", "open a frame", "discard"])


def assert_agrees_with_a_scan(space):
    links = list(space.atoms(Link))
    for token, kind, at in product(TOKENS, (None, ListLink, SetLink), (None, 0, 2, 4)):
        expected = [
            link
            for link in links
            if kind in (None, link.type)
            and token in (link.out if at is None else link.out[at : at + 1])
        ]
        assert list(space[token].incoming(kind, at)) == expected


@given(st.lists(st.tuples(STEPS, LINKS), max_size=20))
def test_incoming_sets_follow_writes_and_frames(steps):
    spaces, serials = [AtomSpace()], count()
    spaces[0].add(TOKENS)
    for step, link in steps:
        space = spaces[-1]
        if step == "add":
            space.add(link)
        elif step == "remove":
            space.remove(space.add(link))
        elif step == "fill":  # Two of these make the index catch up.
            space.add(Token(f"{next(serials)}".ljust(3 * incoming._MOST_UNINDEXED)))
        elif step == "ask":
            assert_agrees_with_a_scan(space)
        elif step == "open a frame":
            spaces.append(space.frame())
        elif len(spaces) > 1:
            spaces.pop().discard()
    for space in spaces:
        assert_agrees_with_a_scan(space)


def test_a_hub_that_grows_link_by_link():
    space, links = AtomSpace(), []
    hub = space.add(Token("hub"))
    for i in range(3 * incoming._MOST_UNINDEXED):
        members = [hub] * (1 + i % 2)
        members.insert(i % 3, Token(str(i)))
        links.append(space.add(ListLink(*members))._id)
        assert hub.incoming()._ids.tolist() == links


def test_asking_after_every_add_seldom_updates_the_index(monkeypatch):
    surveys, survey = [], incoming.IncomingIndex._survey
    monkeypatch.setattr(incoming.IncomingIndex, "_survey", lambda *a: surveys.append(survey(*a)))
    space = AtomSpace()
    for i in range(2000):
        node = space.add(ListLink(Token(str(i)), Token(str(i + 1)))).out[0]
        assert len(node.incoming(ListLink if i % 2 else None)) == min(i + 1, 2)
    assert 0 < len(surveys) < 10

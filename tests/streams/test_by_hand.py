from contextlib import suppress

import pytest
from helpers import refused
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    Token,
    TokenInstance,
    TokenLink,
)
from atomese.streams import linked


def step(left, right):
    return EvaluationLink(LinkTypeNode("s"), left, right)


def read(space):
    try:
        return space.stream("s").tokens(), space.stream("s").instances().names
    except (ValueError, KeyError) as error:
        return type(error)


@pytest.mark.parametrize("name", ["a@{}", "a@s:{}"])
def test_appending_and_sliding_by_hand_do_not_walk_the_stream_each_time(name, monkeypatch):
    space, walks, walk = AtomSpace(), [], linked.walk
    monkeypatch.setattr(linked, "walk", lambda *both: walks.append(1) or walk(*both))
    stream = space.add_stream("xyz", "s")
    for i in range(3, 60):
        last, new = stream[-1], TokenInstance(name.format(i))
        space.add(TokenLink(new, Token("a"))), space.add(step(last, new))
        assert space.stream("s")[-1] == new and stream.index(new) == len(stream) - 1
        if i > 10:
            space.remove(stream[0], recursive=True)
    stream.append("b")
    assert stream.tokens() == [*"a" * 11, "b"]
    assert len(walks) == 2  # At first, and when the last of "xyz" went.


actions = st.sampled_from(["append", "step", "label", "unstep", "unlabel", "remove"])
numbers = st.integers(0, 7)


@pytest.mark.slow
@settings(max_examples=100)
@given(
    st.lists(st.lists(st.tuples(actions, numbers, numbers), max_size=3), max_size=8), st.booleans()
)
def test_a_followed_stream_reads_as_a_fresh_walk_does(batches, named):
    space = AtomSpace()
    nodes = [TokenInstance(f"a@s:{i}" if named else f"a@{i}") for i in range(8)]
    for i in range(4):
        space.add(TokenLink(nodes[i], Token("a"))), space.add(step(nodes[i], nodes[i + 1]))
    space.add(TokenLink(nodes[4], Token("a")))
    for batch in batches:
        read(space)
        for action, i, j in batch:
            label = TokenLink(nodes[i], Token("ab"[j % 2]))
            if action == "append":
                space.add(label), space.add(step(nodes[i - 1], nodes[i]))
            elif action in ("step", "label"):
                space.add(label if action == "label" else step(nodes[i], nodes[j]))
            else:
                gone = {
                    "unstep": step(nodes[i - 1], nodes[i]),
                    "unlabel": label,
                    "remove": nodes[i],
                }
                with suppress(KeyError):
                    space.remove(gone[action], recursive=True)
        assert read(space) == read(space.copy())


def test_an_instance_knows_its_token_stream_and_time():
    space = AtomSpace()
    stream = space.add_stream("abc", "s", times=[5, 6, 7])
    space.remove(stream[0], recursive=True)
    mine = space.add(TokenInstance("mine"))
    with refused(ValueError, "no TokenLink"):
        _ = mine.token
    with refused(ValueError, "no stream"):
        _ = mine.stream
    space.add(TokenLink(mine, Token("d"))), space.add(step(stream[-1], mine))
    mine.values["time"] = 9
    assert [(each.token.name, each.time, each.stream) for each in stream] == [
        ("b", 6, stream),
        ("c", 7, stream),
        ("d", 9, stream),
    ]

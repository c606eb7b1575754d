import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    Token,
    TokenInstance,
    TokenLink,
    Word,
)


def by_hand(steps, tokens="abcd"):
    space = AtomSpace()
    instances = [TokenInstance(f"{token}@{i}f") for i, token in enumerate(tokens)]
    for instance, token in zip(instances, tokens, strict=True):
        space.add(TokenLink(instance, Token(token)))
    for left, right in steps:
        space.add(EvaluationLink(LinkTypeNode("s"), instances[left], instances[right]))
    return space


def test_a_stream_built_by_hand_reads_back_and_grows():
    stream = by_hand([(2, 3), (0, 1), (1, 2)]).stream("s")
    stream.append("e")
    assert stream.tokens() == list("abcde") and stream.next(stream[3]) == stream[-1]
    assert stream.previous(stream[0]) is None and stream.next(stream[4]) is None


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ([(0, 1), (0, 2)], "fork"),
        ([(0, 2), (1, 2)], "fork"),
        ([(0, 1), (2, 3)], "gap"),
        ([(0, 1), (1, 0)], "cycle"),
        ([(0, 1), (2, 3), (3, 2)], "cycle"),
    ],
)
def test_a_broken_stream_says_how(steps, fault):
    with refused(ValueError, fault):
        by_hand(steps).stream("s")


def test_removing_an_interior_atom_leaves_a_gap_that_adding_it_back_closes():
    space = AtomSpace()
    stream = space.add_stream("abc", "s")
    step = EvaluationLink(LinkTypeNode("s"), stream[1], stream[2])
    space.remove(step)
    with refused(ValueError, "gap"):
        stream.tokens()
    assert "gap" in repr(stream)
    space.add(step)
    assert stream.tokens() == list("abc")


@given(st.lists(st.tuples(st.integers(0, 1), st.text("ab\n", max_size=3))), st.slices(12))
def test_interleaved_appends_and_slices_match_lists(appends, part):
    space = AtomSpace()
    streams, texts = space.add_streams(["", ""]), ["", ""]
    for which, text in appends:
        streams[which].append(text)
        texts[which] += text
    for stream, text in zip(streams, texts, strict=True):
        assert (
            stream[part].tokens() == list(text[part]) and list(stream[part]) == list(stream)[part]
        )
        assert space.copy().stream(stream.name).tokens() == list(text)


def test_names_are_checked_and_defaults_are_unique():
    space = AtomSpace()
    space.add_stream("", "s")
    for name in ("s", "nearest-neighbor", "window-6"):
        with refused(ValueError, "in use|reserved"):
            space.add_stream("abc", name)
    assert space.add_stream("a").name != AtomSpace().add_stream("a").name
    assert (
        space.add_stream(["a@b"], "c", level=Word)[0]
        != space.add_stream(["a"], "b@c", level=Word)[0]
    )


def test_levels_take_the_right_symbols():
    space = AtomSpace()
    with refused(TypeError, "list of symbols"):
        space.add_stream("the cat", level=Word)
    with refused(ValueError, "one character"):
        space.add_stream(["the", "cat"])
    assert len(space) == 0
    space.add_stream([], "s", level=Word)
    stream = space.copy().stream("s")
    stream.append("New York"), stream.append(["is", "big"])
    assert stream.tokens() == ["New York", "is", "big"] and stream.level is Word


def test_occurrences_come_with_context():
    space = AtomSpace()
    with refused(ValueError, "no stream"):
        space.add(Token("a")).occurrences()
    stream = space.add_stream("abracadabra", "s")
    found = space[Token("c")].occurrences(width=2)
    assert list(found) == [(stream, 4, "ra", "c", "ad", stream[4], 5)]
    assert [each.position for each in stream[2:].occurrences("b")] == [8]
    assert len(space.occurrences("z")) == 0
    with refused(ValueError, "no stream of Words"):
        space.occurrences("the", level=Word)


def test_a_removed_stream_frees_its_name():
    space = AtomSpace()
    old = space.add_stream("ab", "s")[0]
    space.add(ListLink(old))
    with refused(ValueError, "recursive"):
        space.remove_stream("s")
    space.remove_stream("s", recursive=True)
    assert not len(space) and not space.streams
    assert space.add_stream("ba", "s").tokens() == ["b", "a"]
    assert old.name == "a@s:0" and old not in space and content(space.copy()) == content(space)


@given(
    st.lists(st.text("ab", max_size=8), min_size=1, max_size=3),
    st.text("ab", min_size=1, max_size=3),
)
def test_runs_of_tokens_are_found_within_streams(lines, run):
    space = AtomSpace()
    streams, words = space.add_streams(lines), space.add_stream(list(lines[0]), level=Word)
    starts = [[i for i in range(len(line)) if line.startswith(run, i)] for line in lines]
    assert [(each.stream, each.position, each.token) for each in space.occurrences(Token(run))] == [
        (stream, i, run) for stream, found in zip(streams, starts, strict=True) for i in found
    ]
    assert [each.position for each in words.occurrences(tuple(run))] == starts[0]
    assert space.streams[-1] == words


def test_a_stream_under_a_freed_name_is_compact_again():
    space = AtomSpace()
    space.add_stream("old", "s")
    space.remove_stream("s")
    space.add_stream("new" * 100, "s").append("!")
    (merged := AtomSpace()).merge(space)
    assert merged._store._positions.size == space.copy()._store._positions.size == 301
    assert merged.stream("s").tokens() == space.copy().stream("s").tokens() == [*"new" * 100, "!"]

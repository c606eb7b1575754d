"""Streams, arrays of atoms and occurrences as rows."""

import pickle
from datetime import date

import pytest

from atomese import AtomeseError, AtomSpace, ListLink, Token, Word, learn


@pytest.fixture
def space():
    space = AtomSpace()
    space.add_streams(["abca", ""], ["text", "empty"])
    space.add_stream(["x", "y"], "days", level=Word, times=[date(2020, 1, 1), date(2020, 1, 3)])
    return space


def columns(result):
    pytest.importorskip("pandas")
    return result.to_pandas().to_dict("list")


def test_streams_slice_like_a_list(space):
    streams = list(space.streams.values())
    for index in (slice(2), slice(None, None, -1), slice(5, None)):
        assert space.streams[index] == space.streams[:][index] == streams[index]
    first = space.streams[:1]
    assert ("text" in first, streams[0] in first, "days" in first) == (True, True, False)
    assert repr(first) == '<1 stream: "text">'
    assert pickle.loads(pickle.dumps(first))[0].tokens() == list("abca")
    for bad in (lambda: first[1], lambda: space.streams["a":], lambda: space.streams[::0]):
        with pytest.raises(AtomeseError):
            bad()


def test_streams_as_rows(space):
    assert columns(space.streams) == {
        "name": ["text", "empty", "days"],
        "level": ["Token", "Token", "Word"],
        "length": [4, 0, 2],
    }
    assert columns(space.streams[1:][1:])["name"] == ["days"]
    assert "days" in space.streams._repr_html_()


def test_a_stream_as_rows(space):
    assert columns(space.stream("text")[1:3]) == {"position": [1, 2], "token": ["b", "c"]}
    assert columns(space.stream("empty")) == {"position": [], "token": []}
    assert columns(space.stream("days"))["time"] == [date(2020, 1, 1), date(2020, 1, 3)]


def test_atoms_as_rows(space):
    links = space.add_links(ListLink, [Token("a")])
    links.increment(3)
    assert columns(links) == {
        "atom": ['(ListLink (Token "a"))'],
        "type": ["ListLink"],
        "count": [3],
    }


def test_occurrences_as_rows(space):
    assert columns(space.occurrences("a", 1)) == {
        "stream": ["text", "text"],
        "position": [0, 3],
        "left": ["", "c"],
        "token": ["a", "a"],
        "right": ["b", ""],
        "end": [1, 4],
    }


def test_merge_takes_a_tokenizer_but_no_stream(space):
    tokenizer, merged = learn(["the cat sat", "the cat ran"] * 5), AtomSpace()
    merged.merge(tokenizer)
    assert set(merged) == set(tokenizer.space)
    with pytest.raises(AtomeseError, match="must be an AtomSpace"):
        merged.merge(space.stream("text"))

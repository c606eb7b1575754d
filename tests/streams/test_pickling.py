"""A pickled stream holds what it needs of its space, and no more."""

import copy
import pickle

import pytest
from helpers import content

from atomese import AtomSpace, Word, observe, successors


@pytest.fixture
def space():
    space = AtomSpace()
    space.add_stream(["secret", *map(str, range(3000))], "large", level=Word)
    space.add_stream(["to", "be", "or"], "a", level=Word, times=[1, 2, 3])
    space.add_stream(["not", "to", "go"], "b", level=Word)
    space.add_stream([], "empty", level=Word)
    space[Word("to")].increment(2)
    space.stream("a")[1].values["lemma"] = "BE"
    return space


def reloaded(thing):
    data = pickle.dumps(thing)
    assert b"secret" not in data and len(data) < 5000
    return pickle.loads(data)


def test_a_stream_keeps_its_name_times_and_values(space):
    stream = reloaded(space.stream("a"))
    assert (stream.name, stream.tokens(), stream.times) == ("a", ["to", "be", "or"], [1, 2, 3])
    assert stream[1].values["lemma"] == "BE" and list(stream.space.streams) == ["a"]
    assert reloaded(space.stream("empty")).level is Word
    assert copy.copy(space.stream("a")).space is space


@pytest.mark.parametrize("index", [slice(5, 8), slice(9, 4, -2), slice(5, 5), slice(-1, None)])
def test_a_slice_holds_only_its_stretch(space, index):
    part = space.stream("large")[index]
    assert reloaded(part).tokens() == part.tokens()


@pytest.mark.parametrize("kind", [list, lambda streams: streams])
def test_the_streams_of_a_list_come_back_in_one_space(space, kind):
    streams = reloaded(kind(space.streams[1:]))
    assert successors(streams, ("to",)) == {"be": 1, "go": 1}
    assert streams[0].space[Word("to")].count == 2


def test_slices_of_one_stream_keep_their_tokens(space):
    slices = [space.stream("large")[5:7], space.stream("large")[9:10]]
    for listed in (slices, type(space.streams[:0])(slices)):
        assert [each.tokens() for each in reloaded(listed)] == [["4", "5"], ["8"]]


@pytest.mark.parametrize("index", [None, slice(1, 3), slice(None, None, -2)])
def test_a_short_stream_holds_what_a_copy_of_its_part_would(space, index):
    observe(space, [["to", "be"]], level=Word, lowercase=True)
    space[Word("be")].values[Word("key")] = (1, Word("value"))
    stream = space.stream("a")
    stream[2].increment(3)
    for link in stream[2].incoming():
        link.increment(5)
        link.values["note"] = 0.5
    stream = stream if index is None else stream[index]
    alone = pickle.loads(pickle.dumps(stream))
    [listed] = pickle.loads(pickle.dumps(type(space.streams[:0])([stream])))
    assert content(alone.space) == content(listed.space)
    assert alone.space.settings == listed.space.settings
    assert (alone.tokens(), alone.times) == (stream.tokens(), stream.times)


def test_a_stream_that_is_pickled_twice_comes_back_once(space):
    first, second = reloaded([space.stream("a"), space.stream("a")])
    assert first == second and first.space[Word("to")].count == 2


def test_a_concordance_keeps_its_hits_and_their_contexts(space):
    [hit] = reloaded(space.find('"2000" []', width=1))
    assert (hit.stream.name, hit.stream.origin, hit.position, hit.end) == (
        "large",
        None,
        2001,
        2003,
    )
    assert (hit.left, hit.token, hit.right) == (("1999",), "2000 2001", ("2002",))


@pytest.mark.parametrize("lines", [[], ["ab", "c"]])
def test_all_the_streams_leave_the_other_atoms_behind(lines):
    space = AtomSpace()
    space.add(Word("secret"))
    space.add_streams(lines)
    assert ["".join(each.tokens()) for each in reloaded(space.streams).values()] == lines


def test_a_stream_of_a_frame_comes_back_in_a_plain_space(space):
    stream = reloaded(space.frame().add_stream(["new", "words"], level=Word))
    assert type(stream.space) is AtomSpace and stream.tokens() == ["new", "words"]

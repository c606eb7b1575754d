"""A search of an edited space, whose index only follows the edits, against one of a fresh copy."""

import random

import pytest

from atomese import AtomSpace, ConceptNode, MemberLink, Word

QUERIES = ['"a" []{0,3} "b"', '[tag="N"]+ x:"c|d"', '[member_of="kind"] [tag!="N"]', '"d" $']


def line(rng):
    return rng.choices(["a", "b", "c", "d", " "], k=rng.randrange(8))


def edit(space, rng):
    stream = rng.choice(space.streams[1:])
    match rng.randrange(7):
        case 0:
            space.remove_stream(stream.name, recursive=True)
        case 1:
            stream.extend(line(rng))
        case 2:
            space.add_stream(line(rng), level=Word)
        case 3:
            stream.annotate("tag", rng.choices(["N", "V", None], k=len(stream)))
        case 4 if len(stream) > 1:
            space.remove(stream[rng.choice([0, -1])], recursive=True)
        case 5 if len(stream):
            space.add(MemberLink(rng.choice(stream), ConceptNode("kind")))
        case 6:
            name, tokens = stream.name, stream.tokens()
            space.remove_stream(name, recursive=True)
            space.add_stream(tokens, name, level=Word)


def assert_as_in_a_copy(space):
    fresh = space.copy()
    for query in QUERIES:
        hits, wanted = space.find(query), fresh.find(query)
        rows = [(hit.stream.name, hit.position, hit.end, hit.token) for hit in hits]
        assert sorted(rows) == sorted((h.stream.name, h.position, h.end, h.token) for h in wanted)
        assert [hits[at] for at in range(len(hits))] == list(hits)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_searches_follow_edits_in_a_space_and_in_its_frames(seed):
    rng = random.Random(seed)
    space = AtomSpace()
    space.add_stream(["filler"] * 9000, level=Word)  # So that following is cheaper than a rebuild.
    space.add_streams([line(rng) for _ in range(20)], level=Word)
    space.streams.annotate("tag", {"a": "N", "filler": "V"})
    space.streams[0][0].values["tag"] = "N"
    space.add(MemberLink(Word("b"), ConceptNode("kind")))
    for _ in range(15):
        assert_as_in_a_copy(space)
        if rng.random() < 0.3:
            frame = space.frame()
            edit(frame, rng)
            assert_as_in_a_copy(frame)
            assert_as_in_a_copy(space)
            if rng.random() < 0.5:
                frame.keep()
        else:
            edit(space, rng)

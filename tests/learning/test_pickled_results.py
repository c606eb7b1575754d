"""A result or a view pickles with what it needs of its space, and with nothing else."""

import copy
import pickle

import pytest

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    ListLink,
    SequenceLink,
    Token,
    Word,
    add_scenes,
    cross_pairs,
    observe,
    pair_counts,
)


@pytest.fixture
def space():
    space = AtomSpace()
    space.add_stream(["SECRET", "words"], level=Word)
    return space


def sent(result):
    pickled = pickle.dumps(result)
    assert b"SECRET" not in pickled
    return pickle.loads(pickled)


@pytest.mark.parametrize("window", [None, 2])
def test_observed_pairs_keep_their_counts_and_their_case(space, window):
    observe(space, ["The cat", "the hat"], order=4, window=2, lowercase=True)
    pairs = pair_counts(space, window=window)
    twin = sent(pairs)
    assert list(twin.table()) == list(pairs.table())
    assert twin["T", "h"] == 2 and twin.mi("t", "h") == pairs.mi("t", "h")
    assert Token("the") not in twin.space
    assert copy.copy(pairs).space is space


def test_pairs_that_were_counted_on_sequence_links_are_kept(space):
    space.add(SequenceLink(Token("ab"), ListLink(Token("a"), Token("b")))).increment(3)
    assert sent(pair_counts(space)).to_dict() == {("a", "b"): 3}


@pytest.mark.parametrize("window", [1, (0, 2)])
@pytest.mark.parametrize("times", [None, range(0, 16, 2)])
def test_pairs_across_slices_stay_the_same(space, window, times):
    one = space.add_stream("abcdefgh", times=times)
    other = space.add_stream("stuvwxyz", times=times)
    for left, right in [(one[:4], one[2:]), (one[3:], other), (one, other[5:]), (one[:0], other)]:
        pairs = cross_pairs(left, right, window)
        assert sent(pairs).to_dict() == pairs.to_dict()


def test_a_scene_keeps_its_own_stretch(space):
    found = add_scenes(space.add_stream(["a", "SECRET", "c", "d", "e"], level=Word), [2])
    [twin] = sent(found[1:])
    assert twin.stream.tokens() == ["c", "d", "e"]
    assert twin[1:] == found[1][1:]


def test_a_tokenizer_over_streams_keeps_only_those(space):
    tokenizer = FreedomTokenizer(space.add_streams(["the cat sat", "the dog sat"]))
    twin = sent(tokenizer)
    assert twin.tokenize("the cat") == tokenizer.tokenize("the cat")
    assert len(twin.space.streams) == 2

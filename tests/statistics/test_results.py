"""Statistics take a tokenizer, and their results behave as tables."""

import numpy as np
import pytest

import atomese as am
from atomese import AtomSpace, Token, Word
from atomese.spaces.owners import SpaceOwner


class Model(SpaceOwner):
    level = Token

    def __init__(self):
        self.space = AtomSpace()
        am.observe(self, ["the cat", "the hat", "a cat"], order=3)


@pytest.mark.parametrize(
    ("statistic", "arguments"),
    [
        (am.successors, ["t"]),
        (am.entropy, ["t"]),
        (am.probability, ["t", "h"]),
        (am.mutual_information, ["t", "he"]),
        (am.peak, ["the cat"]),
        (am.contexts, []),
        (am.transition_counts, []),
        (am.pair_counts, []),
    ],
)
def test_a_model_stands_for_its_space(statistic, arguments):
    model = Model()
    assert repr(statistic(model, *arguments)) == repr(statistic(model.space, *arguments))


def test_a_model_with_words_is_read_and_pruned_at_the_level_word():
    model = Model()
    am.observe(model, [["a", "cat"], ["a", "cat"], ["a", "hat"]], level=Word)
    assert am.successors(model, "a") == {"cat": 2, "hat": 1}
    assert am.successors(model, "a", level=Token) == {"t": 3, " ": 1}
    am.prune(model, 2)
    assert am.successors(model, "a") == {"cat": 2}
    assert np.array_equal(am.profile(model, ["a", "cat"]), [1])


def test_neighbours_and_pairs_are_mappings_with_slices_and_frames():
    space = Model().space
    after, pairs = am.successors(space, " "), am.pair_counts(space)
    assert after == {"c": 2, "h": 1} and after[1:] == {"h": 1} and after["z"] == 0
    assert after.to_pandas().to_dict("list") == {"token": ["c", "h"], "count": [2, 1]}
    assert len(am.successors(space, "z").to_pandas()) == 0
    assert [row[:3] for row in pairs[:1]] == [("a", "t", 3)]
    assert len(pairs[:]) == len(pairs) == len(pairs.to_pandas())
    for result in (after, pairs):
        with pytest.raises(am.AtomeseError):
            result["a":]

"""A Word that was removed is in nothing that a tokenizer gives or writes."""

import copy
import pickle

import pytest

from atomese import Tokenizer, Word, learn, learn_morphemes

LINES = ["My pin is 4711 today.", "It is 4711. The cat sat.", "The pin sat today."]


def taught(lines):
    examples = [["my", "pin", "is", "4711", "to", "day", "."]]
    return learn(lines, examples=examples, force="4711")


@pytest.mark.parametrize("learner", [learn, learn_morphemes, taught])
def test_a_removed_word_leaves_no_trace(learner, tmp_path):
    tokenizer = learner(LINES)
    tokenizer.sentences(" ".join(LINES))  # Whatever is derived from the graph is there by now.
    assert b"4711" in pickle.dumps(tokenizer)

    tokenizer.space.remove(Word("4711"), recursive=True)

    tokenizer.save(tmp_path / "model")
    assert b"4711" not in (tmp_path / "model").read_bytes()
    assert b"4711" not in pickle.dumps(tokenizer)
    for each in (tokenizer, copy.deepcopy(tokenizer), Tokenizer.load(tmp_path / "model")):
        assert "4711" not in each.lexicon() and not each.forced
        each.update(["The cat sat."])
        assert not any("4711" in word.name for word in each.space.atoms(Word))

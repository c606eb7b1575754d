import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atomese.support.vocabulary import MISSING, Vocabulary

names = st.lists(st.sampled_from(["a", "b", "", "a b", "é", ("a", "b"), 7]), max_size=20)


@given(names, names)
def test_growing_keeps_every_number(first, second):
    vocabulary, numbers = Vocabulary.of(first)
    known = vocabulary.numbers(second)
    added = vocabulary.add_all(second)
    assert list(vocabulary) == list(dict.fromkeys(first + second))
    assert vocabulary.spell(numbers) == first
    assert vocabulary.spell(added) == second
    assert known.tolist() == [vocabulary.number(x) if x in first else MISSING for x in second]


def test_unknown_names_get_the_number_asked_for():
    vocabulary = Vocabulary("ab")
    assert vocabulary.numbers("bca", unknown=2).tolist() == [1, 2, 0]
    assert vocabulary.number("c") == MISSING
    assert "c" not in vocabulary


def test_taking_some_names_renumbers_them():
    vocabulary = Vocabulary("abc")
    kept, numbers = vocabulary.taken(np.array([2, 0]))
    assert (kept.names, numbers.tolist()) == (["c", "a"], [1, MISSING, 0])
    kept, numbers = vocabulary.taken(np.array([False, True, True]))
    assert (kept.names, numbers.tolist()) == (["b", "c"], [MISSING, 0, 1])


def test_a_pickle_grows_apart_from_its_original():
    vocabulary = Vocabulary("ab")
    copy = pickle.loads(pickle.dumps(vocabulary))
    assert (copy.add("c"), len(vocabulary)) == (2, 2)

from itertools import product

import pytest

from atomese import AtomSpace, Grammar, learn_grammar

PHRASES = [[d, *a, n] for d, a, n in product(["the", "a"], [[], ["big"]], ["cat", "dog", "rat"])]
TEXT = [[*s, v, *o] for s, v, o in product(PHRASES, ["saw", "ate"], PHRASES)]
TEXT += [[*s, v] for s, v in product(PHRASES, ["slept", "ran"])] * 4


@pytest.fixture(scope="session")
def toy_text():
    return TEXT


@pytest.fixture(scope="session")
def toy_space():
    return learn_grammar(TEXT, n=5).space


@pytest.fixture(scope="session")
def stopped():
    """A grammar of sentences that all end with a full stop."""
    return learn_grammar([[*words, "."] for words in TEXT], n=6)


@pytest.fixture
def toy(toy_space: AtomSpace):
    """A grammar of its own, which a test may edit."""
    return Grammar(toy_space.copy())

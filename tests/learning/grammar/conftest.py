from itertools import product
from random import Random
from typing import NamedTuple

import pytest

from atomese import AtomSpace, Grammar, learn_grammar

PHRASES = [[d, *a, n] for d, a, n in product(["the", "a"], [[], ["big"]], ["cat", "dog", "rat"])]
TEXT = [[*s, v, *o] for s, v, o in product(PHRASES, ["saw", "ate"], PHRASES)]
TEXT += [[*s, v] for s, v in product(PHRASES, ["slept", "ran"])] * 4


class Tree(NamedTuple):
    words: list
    heads: list

    def mirrored(self):
        last = len(self.words) - 1
        return Tree(self.words[::-1], [None if h is None else last - h for h in self.heads[::-1]])


def made_up_tree(random):
    """Draw a sentence of a language like English, whose content words head their phrases."""
    words = []
    heads = {}

    def add(word):
        words.append(word)
        return len(words) - 1

    def rare(ending):
        return add(f"w{int(300 ** random.random())}x{random.randrange(4)}{ending}")

    def phrase(preposition):
        before = [add(random.choice(["of", "in", "to"]))] if preposition else []
        if random.random() < 0.8:
            before.append(add(random.choice(["the", "a"])))
        if random.random() < 0.3:
            before.append(rare("ous"))
        noun = rare("ion")
        heads.update(dict.fromkeys(before, noun))
        if random.random() < 0.2:
            heads[phrase(True)] = noun
        return noun

    dependents = [add(random.choice(["he", "she"])) if random.random() < 0.5 else phrase(False)]
    if random.random() < 0.3:
        dependents.append(add("has"))
    verb = rare("ed")
    if random.random() < 0.8:
        dependents.append(phrase(False))
    heads.update(dict.fromkeys(dependents, verb))
    return Tree(words, [heads.get(i) for i in range(len(words))])


@pytest.fixture(scope="session")
def treebank():
    random = Random(0)
    return [made_up_tree(random) for _ in range(400)]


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

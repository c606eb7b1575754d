import random

import pytest

from atomese import learn
from atomese.text.sample import sample_sentences

WORDS = [
    "the",
    "cat",
    "dog",
    "sat",
    "ran",
    "on",
    "mat",
    "a",
    "big",
    "small",
    "red",
    "house",
    "tree",
    "bird",
    "sings",
    "jumps",
    "over",
    "under",
]


@pytest.fixture(scope="session")
def invented():
    """Make sentences of words drawn at random."""

    def sentences(words=WORDS, count=300, seed=0):
        pick = random.Random(seed)
        return [pick.choices(words, k=pick.randint(3, 8)) for _ in range(count)]

    return sentences


@pytest.fixture
def toy(invented):
    return learn(map("".join, invented()))


@pytest.fixture(scope="session")
def english():
    return sample_sentences()

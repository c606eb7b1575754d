"""Guessing each word's tag from a few tagged examples, as evidence for its head.

The examples teach far more about heads once words that behave alike share a tag. The features are
hashed as in `arc_features`, and are likewise a part of the snapshot format.
"""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from atomese.learning.grammar.arc_features import hashed
from atomese.learning.grammar.training import Lesson, choosing, sparse_lesson, train
from atomese.support.arrays import Codes, Floats, Ints, ints
from atomese.support.vocabulary import Vocabulary

_TAGS = 20  # Universal Dependencies has 17. Rarer tags than these share the last number.
_ROWS = 1 << 14
TAG_SIZE = _ROWS * _TAGS

_TRAITS = (
    "class word kind last1 last2 last3 first1 first2 length band opening left_opening "
    "right_opening right_function class- class+ word- word+ last1- last1+"
)
_EPOCHS = 5
_RATE = 0.4
_LESSON_WORDS = 100
_FOLDS = 5


def tag_features(traits: dict[str, Ints], lengths: Ints) -> Codes:
    """Give each position a row of the weights for each of its features."""
    rows: Codes = hashed(traits, _TRAITS.split(), lengths, salt=3) % _ROWS
    return rows


def likeliest_tags(features: Codes, weights: Floats) -> Ints:
    table = weights.reshape(_ROWS, _TAGS)
    scores = np.zeros((len(features), _TAGS))
    for rows in features.T:
        scores += table[rows]
    return ints(scores.argmax(axis=1))


def fit_tags(features: Codes, tags: list[Hashable]) -> tuple[Floats, Ints]:
    """Return the weights, and each position's tag as guessed by weights that never saw it.

    Those guesses are as often wrong as the ones for a new sentence will be, so whatever learns
    from them does not trust them too far.
    """
    commonest = Vocabulary(tag for tag, _ in Counter(tags).most_common(_TAGS - 1))
    numbers = commonest.numbers(tags, _TAGS - 1)
    positions = np.arange(len(numbers))
    guesses = np.zeros_like(numbers)
    for fold in np.array_split(positions, _FOLDS):
        others = np.delete(positions, fold)
        guesses[fold] = likeliest_tags(features[fold], _fitted(features[others], numbers[others]))
    return _fitted(features, numbers), guesses


def _fitted(features: Codes, tags: Ints) -> Floats:
    def lesson(positions: Ints) -> Lesson:
        candidates = np.arange(_TAGS)
        numbers = features[positions, None, :] * _TAGS + candidates[:, None]
        right = (tags[positions, None] == candidates).ravel()
        choices = np.repeat(np.arange(len(positions)), _TAGS)
        return sparse_lesson(numbers.reshape(len(right), -1), choosing(right, choices))

    random = np.random.default_rng(0)
    orders = [random.permutation(len(tags)) for _ in range(_EPOCHS)]
    starts = range(0, len(tags), _LESSON_WORDS)
    parts = [order[start : start + _LESSON_WORDS] for order in orders for start in starts]
    return train(map(lesson, parts), len(parts), TAG_SIZE, _RATE)

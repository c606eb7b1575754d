"""A text as `references` sees it, and what a word's other occurrences tell about one of them."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.spelling import lower
from atomese.atoms.types import Word
from atomese.support.arrays import Flags, Floats, Ints, numbered, sums_by

NO_GROUP = -1

_PRIOR_OCCURRENCES = 5  # A word that is rarer than this says less than the text's average does.
_LEAST_LIFT = 0.1  # So that no single context rules a mention out.


class Text:
    """The words of all the sentences in one row. Each array has an entry for each position."""

    def __init__(self, sentences: list[list[str]], group_of: Mapping[str, int]) -> None:
        self.written = list(chain.from_iterable(sentences))
        self.sentences = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
        self.starts_sentence = np.diff(self.sentences, prepend=-1) > 0

        spellings, spelled = numbered(self.written)
        self.lowercased, words = numbered(lower(each, Word) for each in spellings)
        self.words = words[spelled]
        # A single capital is mostly an initial, or a word such as the English "I".
        self.capitalised = np.array([each[:1].isupper() and len(each) > 1 for each in spellings])
        self.capitalised = self.capitalised[spelled]

        self.groups = self.by_word(lambda word: group_of.get(word, NO_GROUP))
        self.is_pronoun = self.groups != NO_GROUP
        self.is_word = self.by_word(lambda word: word[:1].isalpha())
        self.follows_word = np.roll(self.is_word, 1) & ~self.starts_sentence
        # The start of a sentence counts as one more word.
        self.previous = np.where(self.starts_sentence, len(self.lowercased), np.roll(self.words, 1))
        self.following = np.roll(self.words, -1)

    def by_word(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """Apply a function once to each lowercased word, and give its result at each position."""
        return np.array([function(word) for word in self.lowercased])[self.words]


def totals(keys: Ints, terms: NDArray[Any] | None = None) -> Floats:
    """Give each entry the sum of the terms of all the entries with its key, or their number."""
    return sums_by(keys, terms, 0)[keys]


def rate_elsewhere(
    keys: Ints, happened: NDArray[Any], prior: float | Floats, weight: float = _PRIOR_OCCURRENCES
) -> Floats:
    """Tell how often something happened at the other entries with each entry's key.

    An entry is left out of its own rate, or a word that occurs once would vouch for itself.
    """
    others = totals(keys) - 1
    rates: Floats = (totals(keys, happened) - happened + weight * prior) / (others + weight)
    return rates


def log_lift(keys: Ints, happened: Flags, prior: Floats | None = None) -> Floats:
    """Tell how much likelier than usual something is with each entry's key, as a logarithm."""
    if not happened.any():
        return np.zeros(len(keys))
    usual = float(happened.mean())
    rates = rate_elsewhere(keys, happened, usual if prior is None else prior)
    return np.log(rates / usual + _LEAST_LIFT)

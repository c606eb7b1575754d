"""The classes that a word may be in if the grammar has never seen it."""

from collections import defaultdict

import numpy as np

from atomese.learning.grammar.roles import SPELLINGS
from atomese.support.arrays import Floats, Ints, ints

# link-parser's time grows with about the fourth power of this number, where unseen words meet.
MOST_CLASSES = 7

_RARE = 2  # Unseen words are taken to be like the words that were seen this often or less.
_LEAST_SHARE = 0.02  # A class is open to a spelling if it has this share of such rare words.
_ENOUGH_WORDS = 5  # How many rare words it takes for an ending to outweigh a shorter one.
_LONGEST_ENDING = 3

_shape_of = SPELLINGS[-1]

Guess = tuple[Ints, Floats]  # The open classes, and the share that each has of the rare words.


class UnseenWords:
    """Guesses a new word's class from the rare words that are spelled like it.

    The open classes depend only on a capital at the start or else on the ending, so that a Link
    Grammar dictionary can say the same with regular expressions.

    Attributes
    ----------
    capitals, capitalised
        The capitals that rare words start with, and the guess for any word that starts so.
    endings
        The guess for each common ending. The longest that fits counts, and "" fits every word.
    """

    def __init__(
        self, names: list[str] | None, words: Ints, classes: Ints, counts: Floats, size: int
    ) -> None:
        """Take a grammar's members. There are no `names` at a level that has no spelling."""
        self._uses = np.bincount(classes, counts, size) + 1
        uses = np.bincount(words, counts)[words]
        rare = uses <= max(_RARE, np.quantile(uses, 0.5))
        self._shares = np.bincount(classes[rare], minlength=size) / rare.sum()
        by_ending = defaultdict[str, list[int]](list)
        by_shape = defaultdict[object, list[int]](list)
        of_capitals = []
        self.capitals = set[str]()
        for word, k in zip(words[rare].tolist(), classes[rare].tolist(), strict=True):
            name = names[word] if names else ""
            for length in range(1, min(len(name), _LONGEST_ENDING) + 1):
                by_ending[name[-length:]].append(k)
            if name:
                by_shape[_shape_of(name)].append(k)
            if name[:1].isupper():
                self.capitals.add(name[0])
                of_capitals.append(k)

        shares = {"": self._shares}
        for ending in sorted(by_ending, key=len):  # Each is smoothed by the next shorter one.
            if len(by_ending[ending]) >= _ENOUGH_WORDS:
                shares[ending] = _smoothed(by_ending[ending], shares[ending[1:]])
        self.endings = {ending: _likeliest(each) for ending, each in shares.items()}
        self.capitalised = _likeliest(_smoothed(of_capitals, self._shares))
        self._shapes = {shape: _smoothed(each, self._shares) for shape, each in by_shape.items()}

    def choices(self, word: str) -> tuple[Ints, Floats]:
        """Give the open classes, and P(word | class) as if it had been seen once among them."""
        if word[:1] in self.capitals:
            classes, shares = self.capitalised
        else:
            endings = (word[start:] for start in range(-_LONGEST_ENDING, 0))
            classes, shares = self.endings[next(filter(self.endings.__contains__, endings), "")]
            by_shape = self._shapes.get(_shape_of(word), self._shares)
            shares = shares * by_shape[classes] / self._shares[classes]
        return classes, shares / shares.sum() / self._uses[classes]


def _smoothed(classes: list[int], prior: Floats) -> Floats:
    tally = np.bincount(ints(classes), minlength=len(prior))
    return (tally + _ENOUGH_WORDS * prior) / (len(classes) + _ENOUGH_WORDS)


def _likeliest(shares: Floats) -> Guess:
    best = np.argsort(-shares, kind="stable")[:MOST_CLASSES]
    classes = np.sort(best[shares[best] >= min(_LEAST_SHARE, shares.max())])
    return classes, shares[classes]

"""Mixing an n-gram model of words with n-gram models of their classes (Brown et al., 1992).

A class model predicts the next word's class, and then the word by its share of that class. The
classes, and the weight of each model, are learned with a part of the text held out: classes that
had seen that part would seem to predict it better than they predict anything new.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from atomese.learning.grammar.class_sets import WordClasses
from atomese.learning.grammar.classifying import MAX_FLAT_CLASSES, word_classes
from atomese.learning.prediction.ngram_trie import FIRST_SYMBOL, STOP, NgramTrie, estimate
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import observe
from atomese.support.arrays import Codes, Flags, Floats, distinct, ints, offsets_of
from atomese.text.encoded import Encoded

CLASS_COUNTS = (50, 200, 1000)  # From parts of speech to near-synonyms.
_WORDS_PER_CLASS = 4  # At least, on average. Finer classes would only repeat the word model.
_HELD_OUT = 10  # One line in this many.
_ROUNDS = 30  # Of expectation maximisation, by when the weights have two stable digits.


class ClassModel(NamedTuple):
    """An n-gram model of classes, with each symbol's class and its share of that class."""

    trie: NgramTrie
    classes: Codes
    shares: Floats

    def predict(self, text: Codes) -> Floats:
        return self.trie.predict(self.classes[text]) * self.shares[text]

    def distribution(self, context: Codes) -> Floats:
        return self.trie.distribution(self.classes[context])[self.classes] * self.shares


class Mixture(NamedTuple):
    """A weighted sum of models, which answers as each of them does."""

    models: list[NgramTrie | ClassModel]
    weights: Floats

    def predict(self, text: Codes) -> Floats:
        return self._mixed([model.predict(text) for model in self.models])

    def distribution(self, context: Codes) -> Floats:
        return self._mixed([model.distribution(context) for model in self.models])

    def _mixed(self, answers: list[Floats]) -> Floats:
        mixed: Floats = np.einsum("m,ms->s", self.weights, answers)  # BLAS would start threads.
        return mixed


def mix_with_classes(text: Encoded, order: int) -> Mixture:
    """Learn classes of several sizes, and the weights with which they best predict new text."""
    size = len(text.alphabet)
    counts = sorted({min(count, size // _WORDS_PER_CLASS) for count in CLASS_COUNTS} - {0, 1})
    if not counts:
        return Mixture(_models(text, [], order), np.ones(1))
    kept, held = _hold_out(text)
    classings = _classify(kept, counts)
    trial = np.insert(held.codes + FIRST_SYMBOL, held.bounds[1:], STOP)
    predicted = np.array([model.predict(trial) for model in _models(kept, classings, order)])
    # A class model gives nothing to a word that only the held-out part has.
    weights = _best_weights(predicted[:, predicted.all(axis=0)])
    return Mixture(_models(text, classings, order), weights)


def _hold_out(text: Encoded) -> tuple[Encoded, Encoded]:
    """Split a text in two parts with its whole alphabet. A few long lines are first cut up."""
    bounds = text.bounds
    if np.diff(bounds).max() > len(text) // _HELD_OUT or len(bounds) <= _HELD_OUT:
        cuts = ints(np.linspace(0, len(text), _HELD_OUT**2 + 1))
        bounds = distinct(np.concatenate([bounds, cuts]))
    lengths = np.diff(bounds)
    is_held = np.arange(len(lengths)) % _HELD_OUT == _HELD_OUT // 2

    def part(lines: Flags) -> Encoded:
        codes = text.codes[np.repeat(lines, lengths)]
        return replace(text, codes=codes, bounds=offsets_of(lengths[lines]))

    return part(~is_held), part(is_held)


def _classify(text: Encoded, counts: list[int]) -> list[Codes]:
    """Give each code a class in each of these rising numbers of classes.

    A word of the alphabet that the text lacks joins the class with the most words.
    """
    space = AtomSpace()  # No streams hold just this part of the text, whose lines may be cut up.
    observe(space, text.lines(), 2, level=text.level)
    classings = []
    classes: WordClasses | None = None
    for count in counts:
        within = classes if count > MAX_FLAT_CLASSES else None  # Dividing those is far quicker.
        classes = word_classes(space, count, within=within, write=False, level=text.level)
        largest = int(np.argmax([len(words) for words in classes.groups]))
        classings.append(np.array([classes.get(name, largest) for name in text.alphabet], np.int32))
    return classings


def _models(text: Encoded, classings: list[Codes], order: int) -> list[NgramTrie | ClassModel]:
    size = len(text.alphabet)
    models: list[NgramTrie | ClassModel] = [estimate(text.codes, text.bounds, size, order)]
    counts = np.bincount(text.codes, minlength=size)
    marks = np.arange(FIRST_SYMBOL, dtype=np.int32)  # Each mark is a class of its own.
    for classes in classings:
        trie = estimate(classes[text.codes], text.bounds, int(classes.max()) + 1, order)
        shares = counts / np.bincount(classes, counts)[classes]
        with_marks = np.concatenate([marks, classes + FIRST_SYMBOL])
        models.append(ClassModel(trie, with_marks, np.concatenate([np.ones(len(marks)), shares])))
    return models


def _best_weights(predicted: Floats) -> Floats:
    """Find the weights of the rows whose sum is likeliest. One more vote each keeps all above 0."""
    weights = np.full(len(predicted), 1 / len(predicted))
    for _ in range(_ROUNDS):
        votes = 1 + weights * (predicted @ (1 / (weights @ predicted)))
        weights = votes / votes.sum()
    return weights

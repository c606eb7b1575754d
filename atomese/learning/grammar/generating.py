"""Sampling a sentence's classes so that they hold given words, and then its other words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from atomese.learning.grammar.class_chains import Choices, ClassChain
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import Floats

FREE = -1  # A place that holds none of the required words.

_UNSEEN_PAIR = 0.01  # What a pair that was never seen counts, if its two words are common.


def _draw(weights: Floats, random: np.random.Generator) -> int:
    sums = weights.cumsum()
    return int(sums.searchsorted(random.random() * sums[-1], "right"))


def skeletons(
    chain: ClassChain, required: Choices, lengths: range, random: np.random.Generator
) -> Iterator[tuple[list[int], list[int]]]:
    """Yield chains of classes without end, with the required word at each place, or FREE.

    They are drawn exactly from the chains of these lengths that hold every required word, in any
    order. `future[i, placed, k]` is the weight of all ways to go on after `i` words, the last of
    class k, where `placed` has a bit for each required word so far.
    """
    transitions = chain.transitions
    wall = chain.size
    count = len(required.bounds) - 1
    fits = np.zeros((count + 1, wall + 1))  # The last row, FREE, is for any word at all.
    fits[np.repeat(np.arange(count), np.diff(required.bounds)), required.classes] = required.chances
    fits[FREE, :wall] = chain.totals > 0
    sets = np.arange(1 << count)
    future = np.zeros((lengths.stop + 1, 1 << count, wall + 1))
    for i in reversed(range(lengths.stop)):
        ahead = future[i + 1] * fits[FREE]
        for word in range(count):
            lacking = sets[sets & 1 << word == 0]
            ahead[lacking] += future[i + 1, lacking | 1 << word] * fits[word]
        ahead[-1, wall] = i in lengths
        future[i] = ahead @ transitions.T
        if i < lengths.start:  # Only ratios matter here, and a long sentence would underflow.
            future[i] /= future[i].max()
    while True:
        classes = list[int]()
        words = list[int]()
        placed = 0
        last = wall
        for i in range(lengths.stop):
            options = [word for word in range(count) if not placed & 1 << word]
            after = [*(placed | 1 << word for word in options), placed]
            weights = future[i + 1, after] * fits[[*options, FREE]]
            weights[-1, wall] = not options and i in lengths
            row, last = divmod(_draw((weights * transitions[last]).ravel(), random), wall + 1)
            if last == wall:
                break
            placed = after[row]
            classes.append(last)
            words.append([*options, FREE][row])
        yield classes, words


class WordFiller:
    """Picks members of given classes, by how often each word was seen after each other."""

    def __init__(self, chain: ClassChain, tables: WordTables | None) -> None:
        from scipy.sparse import csr_array

        self.chain = chain
        size = len(chain.words)
        self.pairs: Any = csr_array((size, size))
        self.starts = self.ends = np.zeros(size)
        if tables is not None:
            own = chain.words.numbers(tables.vocabulary.words)
            pairs = tables.pairs(None).renumbered(own, size)
            self.pairs = csr_array((pairs.counts, (pairs.lefts, pairs.rights)), (size, size))
            edges = (np.bincount(own + 1, each, size + 1)[1:] for each in tables.line_edges())
            self.starts, self.ends = (each.astype(np.float64) for each in edges)
        self.unseen = _UNSEEN_PAIR * chain.uses / chain.uses.sum()

    def fill(
        self, classes: list[int], given: list[str | None], random: np.random.Generator
    ) -> list[str]:
        """Draw all the open places at once, so that a word suits its right neighbour too."""
        members = self.chain.members
        ahead = self.ends + _UNSEEN_PAIR
        futures = []
        for place in reversed(range(len(classes))):
            word = given[place]
            allowed = np.zeros(len(ahead))
            known = None if word is None else self.chain.as_known(word)
            if known is not None and known in self.chain.words:
                allowed[self.chain.words.number(known)] = 1
            else:
                allowed[members.words[members.classes == classes[place]]] = 1
            future = allowed * ahead / self.chain.uses
            future /= future.sum()
            futures.append(future)
            ahead = self.pairs @ future + self.unseen @ future
        words = []
        after = self.starts
        for word, future in zip(given, reversed(futures), strict=True):
            number = _draw((after + self.unseen) * future, random)
            words.append(self.chain.words[number] if word is None else word)
            after = self.pairs[[number]].toarray()[0]
        return words

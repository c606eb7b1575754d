"""Sentences in the form that the parsers' kernels take: numbered, and laid end to end."""

from collections.abc import Iterator, Sequence, Sized
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from atomese.atoms.alphabet import symbols_of
from atomese.atoms.types import AtomType
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, Ints, offsets_of, ranges
from atomese.support.checks import instance
from atomese.text.sources import Source, TextSource, level_of

Sentence: TypeAlias = Sequence[str] | Stream

BATCH_EDGES = 1 << 17  # So that the scores of a batch's edges stay in the processor's cache.
LONGEST_PART = 250  # Parsing takes cubic time. This is also about link-parser's own limit.


class Batch(NamedTuple):
    """Sentences laid end to end, as the numbers of their words and their lengths."""

    words: Ints
    lengths: Ints

    @property
    def edges(self) -> int:
        """How many pairs of positions share a sentence."""
        return int(self.lengths @ self.lengths - len(self.words)) // 2

    def pairs(self) -> tuple[Ints, Ints]:
        """List the two positions of every edge, in the order of `planar`."""
        positions = np.arange(len(self.words))
        later = np.repeat(self.lengths.cumsum(), self.lengths) - positions - 1
        return np.repeat(positions, later), ranges(positions + 1, later)

    def in_parts(self, longest: int) -> "Batch":
        """Cut each sentence of over `longest` words into equal parts."""
        if len(self.words) <= longest or self.lengths.max() <= longest:
            return self
        parts = -(-self.lengths // longest)
        lengths = np.repeat(self.lengths, parts)
        places = np.arange(len(lengths)) - np.repeat(offsets_of(parts)[:-1], parts)
        return Batch(self.words, (lengths + places) // np.repeat(parts, parts))


class Gains(NamedTuple):
    """The bits by which something favours each tree of a batch. Edges lie as in `planar`."""

    leftward: Floats  # For each edge, if its right word is the head.
    rightward: Floats
    roots: Floats

    @staticmethod
    def none(batch: Batch) -> "Gains":
        edges = np.zeros(batch.edges)
        return Gains(edges, edges, np.zeros(len(batch.words)))


def sentence_words(sentence: Any, level: AtomType) -> list[str]:
    """Return a new list of the names of one sentence's words."""
    if isinstance(sentence, Stream):
        level_of(sentence, level)
        sentence = sentence._names()
    words = list(symbols_of(sentence, level))
    if not set(map(type, words)) <= {str}:
        words = [str.__str__(instance("a word", word, str)) for word in words]
    return words


def each_sentence(sentences: TextSource, level: AtomType) -> Iterator[list[str]]:
    """Yield the words of sentences that are given as to `observe`."""
    if isinstance(sentences, str | Stream | Streams | PathLike):
        source = Source(sentences, level)
    else:
        source = Source.of_each(sentences, level)
    return (sentence_words(line, level) for line in source.lines())


def edge_count(words: Sized) -> int:
    """Tell about how much of a batch's BATCH_EDGES a sentence takes."""
    return len(words) ** 2 // 2

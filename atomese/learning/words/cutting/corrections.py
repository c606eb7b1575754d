"""The words that a user forces or forbids: reading them, and taking forbidden ones out."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.alphabet import symbols_of
from atomese.atoms.types import AtomType, Token
from atomese.errors import AtomeseValueError
from atomese.learning.words.cutting.trie import Trie
from atomese.learning.words.lexicon_files import read_lexicon
from atomese.learning.words.model_atoms import words_named, words_of
from atomese.learning.words.word_counts import spans_of
from atomese.statistics.sequence_names import Symbols
from atomese.support.arrays import Flags
from atomese.support.checks import items
from atomese.text.clusters import joined_to_next
from atomese.text.encoded import LINE_BREAKS, Encoded

Words: TypeAlias = str | os.PathLike[str] | Iterable[Any]


def given_words(words: Words, level: AtomType) -> Encoded:
    """Encode one word, an iterable of words, or the Path of a lexicon, with a word on each line."""
    if isinstance(words, str) and words.lower().endswith((".txt", ".csv", ".tsv")):
        raise AtomeseValueError(
            f"{words!r} looks like a file: pass a Path to read it, or a list if it is a word"
        )
    if isinstance(words, os.PathLike):
        words = words_named(read_lexicon(words), level)
    elif isinstance(words, str) or (
        level is not Token and isinstance(words, tuple) and words and isinstance(words[0], str)
    ):
        words = [words]
    listed = items("words", words, "a word, a list of words or a Path")
    encoded = Encoded.of([symbols_of(word, level) for word in listed], level)
    if not np.diff(encoded.bounds).all() or not LINE_BREAKS.isdisjoint(encoded.alphabet):
        raise AtomeseValueError("a word cannot be empty or hold a line break")
    return encoded


def avoid(
    forbidden: Trie, counts: Mapping[Symbols, float], text: Encoded, cuts: Flags, apart: Flags
) -> None:
    """Split each forbidden token into its likeliest parts, or else join it to a neighbour.

    Positions that are `apart`, such as spaces and forced words, take in no neighbour.
    """
    joined, ends = joined_to_next(text), text.line_ends()

    @cache
    def best_split(word: Symbols, inner: bytes) -> int:
        gaps = [gap for gap in range(1, len(word)) if not inner[gap - 1]]
        return max(
            gaps, key=lambda i: counts.get(word[:i], 0.1) * counts.get(word[i:], 0.1), default=0
        )

    changed = True
    while changed:
        changed, (starts, stops) = False, forbidden.find(text, cuts, cuts)
        words = words_of(spans_of(text, starts, stops))
        for start, stop, word in zip(starts.tolist(), stops.tolist(), words, strict=True):
            if gap := best_split(word, joined[start:stop].tobytes()):
                cuts[start + gap - 1] = changed = True
    while True:
        starts, stops = forbidden.find(text, cuts, cuts)
        leftward = ~(ends | apart)[starts - 1]
        rightward = ~leftward & ~(ends | np.roll(apart, -1))[stops - 1]
        if not (leftward | rightward).any():
            return
        cuts[starts[leftward] - 1] = cuts[stops[rightward] - 1] = False

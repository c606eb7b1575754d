"""The words of cut texts: how each is written, where it lies, and which Word it is."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.types import Word
from atomese.support.arrays import Codes, Ints, ints, offsets_of
from atomese.support.vocabulary import MISSING
from atomese.text.encoded import Encoded, compose, lower


class SpelledWords(NamedTuple):
    """The words of text `i` are `codes[bounds[i]:bounds[i + 1]]`, which index into `spellings`.

    `starts` and `stops` are offsets into all the texts laid end to end, as `text_starts` are.
    """

    spellings: list[str]
    codes: Codes
    bounds: Ints
    starts: Ints
    stops: Ints
    text_starts: Ints

    @staticmethod
    def of(token_lists: list[list[str]], word_in: Callable[[str], str]) -> "SpelledWords":
        """Find the words among tokens. `word_in` strips a token, and gives "" for a separator."""
        tokens = Encoded.of(token_lists, Word)
        words = list(map(word_in, tokens.alphabet))
        token_sizes = ints(list(map(len, tokens.alphabet)))
        word_sizes = ints(list(map(len, words)))
        indents = ints(list(map(str.find, tokens.alphabet, words)))
        offsets = offsets_of(token_sizes[tokens.codes])
        is_word = word_sizes > 0
        kept = is_word[tokens.codes].nonzero()[0]
        codes = tokens.codes[kept]
        starts = offsets[kept] + indents[codes]
        numbers = (is_word.cumsum() - 1).astype(np.int32)
        return SpelledWords(
            spellings=list(filter(None, words)),
            codes=numbers[codes],
            bounds=kept.searchsorted(tokens.bounds),
            starts=starts,
            stops=starts + word_sizes[codes],
            text_starts=offsets[tokens.bounds[:-1]],
        )

    def rows(self, names: list[str]) -> list[list[tuple[str, str, int]]]:
        """List each text's words as spelling, name and offset, given each spelling's name."""
        starts = self.starts - np.repeat(self.text_starts, np.diff(self.bounds))
        rows = [
            (self.spellings[code], names[code], start)
            for code, start in zip(self.codes.tolist(), starts.tolist(), strict=True)
        ]
        return [rows[first:after] for first, after in pairwise(self.bounds.tolist())]


def word_names(store: Store, spellings: list[str], lowercase: bool) -> list[str]:
    """Name the Word of each spelling, as learning would have. Call this under `reading`.

    Where a spelling could be either of two Words, and only the less usual was counted, it is that.
    """
    names = [lower(each, Word) if lowercase else compose(each) for each in spellings]
    for index, spelling in enumerate(spellings):
        could_differ = "I" in spelling or "'" in spelling or "’" in spelling
        if could_differ and not _is_counted(store, names[index]):
            others = _other_names(spelling, names[index], lowercase)
            names[index] = next((each for each in others if _is_counted(store, each)), names[index])
    return names


def _other_names(spelling: str, name: str, lowercase: bool) -> Iterator[str]:
    yield name.replace("'", "’")
    yield name.replace("’", "'")
    if lowercase:
        yield lower(compose(spelling).replace("I", "ı"), Word)  # As in Turkish.


def _is_counted(store: Store, name: str) -> bool:
    atom = store.find_node(Word._code, name)
    return atom != MISSING and bool(store.counts(ints([atom]))[0] > 0)

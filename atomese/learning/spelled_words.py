"""The words of cut texts: how each is written, where it lies, and which Word it is."""

from collections.abc import Callable, Iterator
from itertools import compress, pairwise

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.spelling import compose, lower, lower_dotless
from atomese.atoms.types import Word
from atomese.support.arrays import Flags, Ints, ints, offsets_of
from atomese.support.vocabulary import MISSING
from atomese.text.encoded import Encoded


class SpelledWords:
    """The words of text `i` are `codes[bounds[i]:bounds[i + 1]]`, which index into `spellings`."""

    def __init__(self, tokens: Encoded, word_in: Callable[[str], str]) -> None:
        """Find the words among the tokens that `encode_lines` gave.

        `word_in` strips a token of white space, and gives "" for a separator.
        """
        self._tokens = tokens
        self._stripped = list(map(word_in, tokens.alphabet))  # For each distinct token.
        self._is_word = np.fromiter(map(bool, self._stripped), np.bool_, len(self._stripped))
        self._places = self._is_word.take(tokens.codes).nonzero()[0]  # Among the tokens.
        self.spellings = list(filter(None, self._stripped))
        numbers = (self._is_word.cumsum() - 1).astype(np.int32)
        self.codes = numbers.take(tokens.codes.take(self._places))
        self.bounds = self._places.searchsorted(tokens.bounds)

    def touch_next(self) -> Flags:
        """Tell which words are followed at once by another, or by the end of their text."""
        alphabet = self._tokens.alphabet
        opens = self._is_word & np.fromiter(map(str.startswith, alphabet, self._stripped), np.bool_)
        closes = np.fromiter(map(str.endswith, alphabet, self._stripped), np.bool_)
        opening = opens.take(self._tokens.codes)
        opening[self._tokens.bounds[1:] - 1] = True  # This line break is no part of the text.
        return np.asarray(closes[self._is_word].take(self.codes) & opening.take(self._places + 1))

    def starts(self) -> Ints:
        """Return the offset of each word in its text."""
        tokens = self._tokens
        offsets = offsets_of(ints(list(map(len, tokens.alphabet)))[tokens.codes])
        indents = ints(list(map(str.find, tokens.alphabet, self._stripped)))
        starts: Ints = offsets[self._places] + indents[tokens.codes[self._places]]
        starts -= np.repeat(offsets[tokens.bounds[:-1]], np.diff(self.bounds))
        return starts

    def rows(self, names: list[str]) -> list[list[tuple[str, str, int]]]:
        """List each text's words as spelling, name and offset, given each spelling's name."""
        rows = [
            (self.spellings[code], names[code], start)
            for code, start in zip(self.codes.tolist(), self.starts().tolist(), strict=True)
        ]
        return [rows[first:after] for first, after in pairwise(self.bounds.tolist())]


def word_names(store: Store, spellings: list[str], lowercase: bool) -> list[str]:
    """Name the Word of each spelling, as learning would have. Call this under `reading`.

    Where a spelling could be either of two Words, and only the less usual was counted, it is that.
    """
    names = [lower(each, Word) if lowercase else compose(each) for each in spellings]
    rows = [
        (index, other)
        for index, spelling in enumerate(spellings)
        if "I" in spelling or "'" in spelling or "’" in spelling
        for other in _other_names(spelling, names[index], lowercase)
    ]
    is_better = _are_counted(store, [other for _, other in rows])
    is_better &= ~_are_counted(store, [names[index] for index, _ in rows])
    for index, other in compress(rows, is_better):
        names[index] = other
    return names


def _other_names(spelling: str, name: str, lowercase: bool) -> Iterator[str]:
    yield name.replace("'", "’")
    yield name.replace("’", "'")
    if lowercase:
        yield lower_dotless(spelling, Word)


def _are_counted(store: Store, names: list[str]) -> Flags:
    atoms = store.find_nodes(Word._code, names)
    counted = atoms != MISSING
    counted[counted] = store.counts(atoms[counted]) > 0
    return np.asarray(counted)

"""Turning the names in a user's text into a model's symbols, as the streams were read."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.spelling import compose
from atomese.atoms.types import Word
from atomese.learning.prediction.ngram_trie import FIRST_SYMBOL, START, STOP, UNKNOWN
from atomese.support.arrays import Codes, Ints
from atomese.support.checks import wrong_type
from atomese.support.kernels import kernel
from atomese.support.vocabulary import Vocabulary
from atomese.text.encoded import Encoded

SKIPPED = -1


class SymbolNumbers:
    """The symbol of each name. A line break is STOP, and a Word of white space is SKIPPED."""

    def __init__(self, text: Encoded) -> None:
        # The marks come first, so that a name's number is its symbol. Only STOP has a name.
        marks: list[Any] = [object() for _ in range(FIRST_SYMBOL)]
        marks[STOP] = "\n"
        self.vocabulary = Vocabulary[str]([*marks, *text.alphabet])
        self.alphabet = text.alphabet
        self.counts = np.concatenate([np.zeros(FIRST_SYMBOL, np.int64), np.bincount(text.codes)])
        self._skips_spaces = text.level.is_a(Word)

    def symbols(self, names: Sequence[str]) -> Codes:
        number = self.vocabulary.number
        try:
            return np.array([number(name, 0) or self._of_unseen(name) for name in names], np.int32)
        except TypeError:
            stray = next(name for name in names if not isinstance(name, str))
            raise wrong_type("a symbol", "a str", stray) from None

    def _of_unseen(self, name: str) -> int:
        is_space = str.isspace(name)  # This refuses what is no str.
        if name in LINE_BREAKS:
            return STOP
        return SKIPPED if is_space and self._skips_spaces else UNKNOWN

    def context(self, names: Sequence[str], start: bool) -> Codes:
        """Return the symbols of the last line, after START if the line is known to begin there."""
        symbols = self.symbols(["\n", *names] if start else names)
        symbols = symbols.compress(symbols != SKIPPED)
        breaks = (symbols == STOP).nonzero()[0]
        if len(breaks):
            symbols = symbols[breaks[-1] :]
            symbols[0] = START
        return symbols

    def near_misses(self, names: Iterable[str]) -> list[str]:
        """List the names that would be known but for their case, or for marks at their ends."""
        unknown = filterfalse(self.vocabulary.__contains__, names)
        return list(dict.fromkeys(filter(self._is_near_miss, unknown)))

    def _is_near_miss(self, name: str) -> bool:
        known = self._folded_names
        return _folded(name) in known or (not name.isalnum() and _folded(_bare(name)) in known)

    @cached_property
    def _folded_names(self) -> set[str]:
        return set(map(_folded, self.alphabet))


def _folded(name: str) -> str:
    return name.lower() if name.isascii() else compose(name.casefold()).replace("’", "'")


def _bare(name: str) -> str:
    marks = (each for each in name if unicodedata.category(each)[0] in "PSZC")
    return name.strip("".join(marks))


@kernel
def predicted_positions(symbols: Codes) -> Ints:
    """List the positions that hold neither SKIPPED nor the STOP of an empty line."""
    positions = np.empty(len(symbols), np.int64)
    found = 0
    previous = STOP
    for i in range(len(symbols)):
        ends_empty_line = symbols[i] == STOP and previous == STOP
        if symbols[i] != SKIPPED and not ends_empty_line:
            positions[found] = i
            found += 1
            previous = symbols[i]
    return positions[:found]

"""Numbering one level's tokens densely, so that most texts take a byte for each symbol."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.types import AtomType, Token, Word
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.streams.index.suffixes import narrowest
from atomese.support.arrays import Codes, ints
from atomese.support.kernels import kernel
from atomese.support.vocabulary import Vocabulary

# END and the line breaks come first: they end every context.
_SYMBOL_OF_BREAK = {name: symbol for symbol, name in enumerate(sorted(LINE_BREAKS), 1)}
FIRST_SYMBOL = 1 + len(LINE_BREAKS)


def is_separator(name: str, level: AtomType) -> bool:
    """Tell whether a token is a Word of white space, which statistics and searches pass over."""
    return name.isspace() and name not in LINE_BREAKS and level.is_a(Word)


class SymbolNumbering:
    """A token keeps its symbol for good, so the vocabulary may list some that no longer occur."""

    def __init__(self, level: AtomType) -> None:
        self.level = level
        # What statistics must never find is listed under a number, which no name can equal.
        self.vocabulary: Vocabulary[Any] = Vocabulary(range(FIRST_SYMBOL))
        self.tokens = [MISSING] * FIRST_SYMBOL
        self.of_token: dict[int, int] = {}
        self.separators: list[int] = []
        self.strays: list[int] = []  # Tokens of another level, or of several characters.

    @property
    def names(self) -> list[str]:
        """The name of each symbol that statistics count."""
        return self.vocabulary.names

    def copy(self) -> SymbolNumbering:
        twin = copy.copy(self)
        twin.vocabulary = Vocabulary(self.vocabulary)
        twin.tokens = self.tokens.copy()
        twin.of_token = self.of_token.copy()
        twin.separators = self.separators.copy()
        twin.strays = self.strays.copy()
        return twin

    def learn(self, store: Store, tokens: Iterable[int]) -> None:
        """Give a symbol to each of these distinct tokens that has none."""
        new = [token for token in tokens if token not in self.of_token]
        if not new:
            return
        fitting = (store.types(ints(new)) == self.level._code).tolist()
        for token, name, fits in zip(new, store.names(ints(new)), fitting, strict=True):
            if fits and name in LINE_BREAKS:
                self.of_token[token] = _SYMBOL_OF_BREAK[name]
                continue
            symbol = len(self.tokens)
            self.of_token[token] = symbol
            self.tokens.append(token)
            is_stray = not fits or (self.level is Token and len(name) != 1)
            self.vocabulary.add(symbol if is_stray else name)
            if is_stray:
                self.strays.append(symbol)
            elif is_separator(name, self.level):
                self.separators.append(symbol)

    def table(self, store: Store, tokens: NDArray[Any]) -> NDArray[Any]:
        """Learn the tokens of a long text, and return an array from token id to symbol."""
        seen = np.zeros(int(tokens.max(initial=0)) + 1, np.bool_)
        _mark(tokens, seen)
        used = seen.nonzero()[0].tolist()
        self.learn(store, used)
        table: NDArray[Any] = np.zeros(len(seen), narrowest(len(self.tokens) - 1))
        table[used] = [self.of_token[token] for token in used]
        return table

    def pattern(self, names: Iterable[str]) -> Codes:
        """Spell a sequence to look for. An unknown name is MISSING, which no text holds."""
        return self.vocabulary.numbers(names).astype(np.int32)


@kernel
def _mark(tokens: Any, seen: Any) -> None:
    """Do `seen[tokens] = True`, for which NumPy would first widen every token to eight bytes."""
    for token in tokens:
        seen[token] = True

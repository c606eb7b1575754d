"""Numbering one level's tokens densely, so that most texts take a byte for each symbol."""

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

FIRST_SYMBOL = 1 + len(LINE_BREAKS)  # END and the line breaks come first: they end every context.


class SymbolNumbering:
    """A token keeps its symbol for good, so the alphabet may list some that no longer occur."""

    def __init__(self, level: AtomType) -> None:
        self.level = level
        self.names = ["", *sorted(LINE_BREAKS)]
        self.tokens = [MISSING] * FIRST_SYMBOL
        self.of_token: dict[int, int] = {}
        self.of_name: dict[str, int] = {}  # Only those that statistics count.
        self.separators: list[int] = []  # Words of white space, which statistics pass over.
        self.strays: list[int] = []  # Tokens of another level, or of several characters.

    def learn(self, store: Store, tokens: Iterable[int]) -> None:
        """Give a symbol to each of these distinct tokens that has none."""
        if not len(new := ints([token for token in tokens if token not in self.of_token])):
            return
        fitting, has_separators = store.types(new) == self.level._code, self.level.is_a(Word)
        for token, name, fits in zip(new.tolist(), store.names(new), fitting.tolist(), strict=True):
            if fits and name in LINE_BREAKS:
                self.of_token[token] = self.names.index(name)
                continue
            symbol = self.of_token[token] = len(self.names)
            self.names.append(name)
            self.tokens.append(token)
            if not fits or (self.level is Token and len(name) != 1):
                self.strays.append(symbol)
            elif has_separators and name.isspace():
                self.separators.append(symbol)
            else:
                self.of_name[name] = symbol

    def table(self, store: Store, tokens: NDArray[Any]) -> NDArray[Any]:
        """Learn the tokens of a long text, and return an array from token id to symbol."""
        seen = np.zeros(int(tokens.max(initial=0)) + 1, np.bool_)
        _mark(tokens, seen)
        used = seen.nonzero()[0].tolist()
        self.learn(store, used)
        table: NDArray[Any] = np.zeros(len(seen), narrowest(len(self.names) - 1))
        table[used] = [self.of_token[token] for token in used]
        return table

    def pattern(self, names: Iterable[str]) -> Codes:
        """Spell a sequence to look for. What statistics leave out is MISSING, and never found."""
        symbol = self.of_name.get
        return np.array([symbol(name, MISSING) for name in names], np.int32)


@kernel
def _mark(tokens: Any, seen: Any) -> None:
    for token in tokens:
        seen[token] = True

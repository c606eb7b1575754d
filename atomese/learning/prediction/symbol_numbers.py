"""Turning the names in a user's text into a model's symbols, as the streams were read."""

from collections.abc import Sequence

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.types import AtomType, Word
from atomese.learning.prediction.ngram_trie import FIRST_SYMBOL, START, STOP, UNKNOWN
from atomese.support.arrays import Codes, Ints
from atomese.support.checks import wrong_type
from atomese.support.kernels import kernel

SKIPPED = -1


class SymbolNumbers:
    """The symbol of each name. A line break is STOP, and a Word of white space is SKIPPED."""

    def __init__(self, alphabet: list[str], level: AtomType) -> None:
        self.alphabet, self._skips_spaces = alphabet, level.is_a(Word)
        self.known = {name: symbol for symbol, name in enumerate(alphabet, FIRST_SYMBOL)}
        self.known |= dict.fromkeys(LINE_BREAKS, STOP)

    def symbols(self, names: Sequence[str]) -> Codes:
        known = self.known
        try:
            return np.array([known.get(name) or self._unknown(name) for name in names], np.int32)
        except TypeError:
            stray = next(name for name in names if not isinstance(name, str))
            raise wrong_type("a symbol", "a str", stray) from None

    def _unknown(self, name: str) -> int:
        is_space = str.isspace(name)
        return SKIPPED if is_space and self._skips_spaces else UNKNOWN

    def context(self, names: Sequence[str], start: bool) -> Codes:
        """Return the symbols of the last line, after START if the line is known to begin there."""
        symbols = self.symbols(["\n", *names] if start else names)
        symbols = symbols.compress(symbols != SKIPPED)
        if len(breaks := (symbols == STOP).nonzero()[0]):
            symbols = symbols[breaks[-1] :]
            symbols[0] = START
        return symbols


@kernel
def predicted_positions(symbols: Codes) -> Ints:
    """List the positions that hold neither SKIPPED nor the STOP of an empty line."""
    positions, found, previous = np.empty(len(symbols), np.int64), 0, STOP
    for i in range(len(symbols)):
        if symbols[i] != SKIPPED and not symbols[i] == previous == STOP:
            positions[found], previous = i, symbols[i]
            found += 1
    return positions[:found]

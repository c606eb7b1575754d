"""Trying a regular expression on a vocabulary, so that it is never tried on the text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.alphabet import encode
from atomese.atoms.types import Token
from atomese.streams.index.suffixes import END, SymbolArray, join_lines, narrowest
from atomese.streams.patterns.columns import Column, Filter, Lines, Text
from atomese.streams.patterns.matches import FIRST
from atomese.streams.patterns.regexes import Regex
from atomese.support.arrays import Flags, Ints

_KEPT_FILTERS = 64


class NamedColumn:
    """A column whose codes stand for names. Two codes may have one name."""

    def __init__(self, codes: NDArray[Any], names: Sequence[str]) -> None:
        self.column = Column(codes, len(names))
        self.names = names
        self._filters: dict[Regex, Filter] = {}

    def matching(self, regex: Regex) -> Filter:
        """Return the places whose whole name matches."""
        found = self._filters.get(regex)
        if found is None:
            if len(self._filters) == _KEPT_FILTERS:
                self._filters.clear()
            found = self._filters[regex] = Filter(self.column, self._spelled_like(regex))
        return found

    def _spelled_like(self, regex: Regex) -> Flags:
        if regex.literals is None:
            return self._letters.spelled_like(regex)
        found = np.zeros(len(self.names), np.bool_)
        for code in np.isin(self._hashes, list(map(hash, regex.literals))).nonzero()[0].tolist():
            found[code] = self.names[code] in regex.literals
        return found

    @cached_property
    def _hashes(self) -> Ints:
        return np.fromiter(map(hash, self.names), np.int64, len(self.names))

    @cached_property
    def _letters(self) -> "_Letters":
        return _Letters(self.names)


class _Letters:
    """Some names as a text of characters, with a line for each."""

    def __init__(self, names: Sequence[str]) -> None:
        alphabet, codes, bounds = encode(names, Token)
        self._alphabet = "".join(alphabet)
        dtype = narrowest(len(alphabet))
        after_end: SymbolArray = np.arange(END + 1, len(alphabet) + 1, dtype=dtype)
        self._column = Column(join_lines(codes, bounds, after_end), len(alphabet) + 1)
        self._lines = Lines(self._column, END + 1)
        self._is_empty: Flags = bounds[1:] == bounds[:-1]

    def spelled_like(self, regex: Regex) -> Flags:
        pattern = regex.pattern
        filters = {}
        leaf: Any
        for leaf in pattern.leaves:
            accepted = np.zeros(self._column.size, np.bool_)
            accepted[END + 1 :][leaf.accepted(self._alphabet)] = True
            filters[leaf] = Filter(self._column, accepted)
        starts: Ints = pattern.shortest_matches(Text(self._lines, filters))[:, FIRST]
        found = self._is_empty & pattern.automaton.matches_empty
        found[self._lines.breaks.searchsorted(starts) - 1] = True
        return found

"""The distinct n-grams of a text, length by length."""

from functools import cached_property

import numpy as np

from atomese.statistics.sequence_names import SequenceNames
from atomese.support.arrays import Groups, Ints, group, ints
from atomese.support.utf8 import Names
from atomese.text.encoded import Encoded


class Ngrams:
    def __init__(self, text: Encoded) -> None:
        self.text = text
        self._layers: list[Groups] = []

    def layer(self, n: int) -> Groups:
        """Group positions by the n-gram that starts there; -1 where the line ends too soon."""
        while len(self._layers) < n:
            self._layers.append(group(self._keys(len(self._layers))))
        return self._layers[n - 1]

    def _keys(self, shorter: int) -> Ints:
        """Key each n-gram by its prefix, one symbol shorter, and its last symbol."""
        codes = self.text.codes
        if not shorter:
            return ints(codes)
        keys = np.multiply(self._layers[-1].ids, len(self.text.alphabet), dtype=np.int64)
        keys[:-shorter] += codes[shorter:]
        overrunning = self.text.bounds - shorter
        keys[overrunning[overrunning >= 0]] = -1
        return keys

    @cached_property
    def _sequence_names(self) -> SequenceNames:
        return SequenceNames(self.text)

    def names(self, n: int) -> Names:
        """Name each distinct n-gram, in the order of its layer."""
        firsts = self.layer(n).firsts
        if n == 1:
            return Names.of([self.text.alphabet[code] for code in self.text.codes[firsts].tolist()])
        return self._sequence_names.names(firsts, n)

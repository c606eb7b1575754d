"""The distinct n-grams of a text that is asked about, and where each occurs."""

from functools import cached_property

import numpy as np

from atomese.statistics.counting.tallies import group_rows
from atomese.statistics.sequence_names import SequenceNames
from atomese.support.arrays import Codes, Groups, group, ints, ranges
from atomese.support.utf8 import Names
from atomese.text.encoded import Encoded


class Ngrams:
    def __init__(self, text: Encoded) -> None:
        self.text = text
        self._layers: dict[int, Groups] = {}

    def layer(self, n: int) -> Groups:
        """Group positions by the n-gram that starts there; -1 where the line ends too soon."""
        if n not in self._layers:
            self._layers[n] = group(ints(self.text.codes)) if n == 1 else self._grouped(n)
        return self._layers[n]

    def _grouped(self, n: int) -> Groups:
        bounds = self.text.bounds
        starts = ranges(bounds[:-1], np.maximum(bounds[1:] - bounds[:-1] - n + 1, 0))
        rows = group_rows(self._symbols, starts, n if len(starts) else 1)
        ids = np.full(len(self.text), -1, np.int32)
        ids[starts] = rows.ids
        return Groups(ids, starts[rows.firsts], rows.counts)

    @cached_property
    def _symbols(self) -> Codes:
        return self.text.codes + np.int32(1)  # Counting keeps 0 for the end of a line.

    @cached_property
    def _sequence_names(self) -> SequenceNames:
        return SequenceNames(self.text)

    def names(self, n: int) -> Names:
        """Name each distinct n-gram, in the order of its layer."""
        firsts = self.layer(n).firsts
        if n == 1:
            return Names.of([self.text.alphabet[code] for code in self.text.codes[firsts].tolist()])
        return self._sequence_names.names(firsts, n)

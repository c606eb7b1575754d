"""The distinct n-grams of a text that is asked about, and where each occurs."""

from functools import cached_property

import numpy as np

from atomese.support.arrays import Codes, Groups, Ints, group, ints, ranges
from atomese.support.kernels import kernel
from atomese.support.utf8 import Names
from atomese.text.encoded import Encoded
from atomese.text.sequence_names import SequenceNames

BREAK = 0  # Ends a line in a text whose symbols are all positive.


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


def group_rows(symbols: Codes, starts: Ints, width: int) -> Groups:
    """Group rows by content. A key holds the group so far, and as many more symbols as fit."""
    assert symbols.min(initial=0) >= 0
    assert not len(starts) or 0 <= starts.min() <= starts.max() <= len(symbols) - width
    keys, done, used = np.zeros(len(starts), np.int64), 0, 0
    bits = int(symbols.max(initial=1)).bit_length()
    while True:
        stop = min(done + (63 - used) // bits, width)
        _append_symbols(keys, symbols, starts, done, stop, bits)
        groups = group(keys)
        if stop == width:
            return groups
        keys, done, used = ints(groups.ids), stop, len(groups.firsts).bit_length()


@kernel
def _append_symbols(
    keys: Ints, symbols: Codes, starts: Ints, first: int, stop: int, bits: int
) -> None:
    """Shift the columns from `first` up to `stop` into each row's key, `bits` for each.

    Whatever follows a BREAK is left out, so rows that agree up to their line's end get one key.
    """
    for row in range(len(keys)):
        key, ended = keys[row], False
        for at in range(starts[row] + first, starts[row] + stop):
            ended |= symbols[at] == BREAK
            key = key << bits | (BREAK if ended else symbols[at])
        keys[row] = key

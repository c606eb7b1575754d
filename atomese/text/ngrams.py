"""Finding the distinct n-grams and pairs of a text that is held as arrays."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Codes, Groups, Ints, group, ints, ranges
from atomese.support.kernels import kernel
from atomese.support.pair_table import NumberedPairs
from atomese.support.utf8 import Names
from atomese.text.encoded import Encoded
from atomese.text.sequence_names import SequenceNames

BREAK = 0  # Ends a line in a text whose symbols are all positive.


class Ngrams:
    """The distinct n-grams of a text, and where each occurs."""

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
            return Names.of(self.text.vocabulary.spell(self.text.codes[firsts]))
        return self._sequence_names.names(firsts, n)


def group_rows(symbols: Codes, starts: Ints, width: int) -> Groups:
    """Group rows by content. A key holds the group so far, and as many more symbols as fit."""
    assert symbols.min(initial=0) >= 0
    assert not len(starts) or 0 <= starts.min() <= starts.max() <= len(symbols) - width
    keys = np.zeros(len(starts), np.int64)
    done = 0  # The columns that the keys stand for.
    used = 0  # The bits that they take.
    bits = int(symbols.max(initial=1)).bit_length()
    while True:
        stop = min(done + (63 - used) // bits, width)
        _append_symbols(keys, symbols, starts, done, stop, bits)
        groups = group(keys)
        if stop == width:
            return groups
        keys = ints(groups.ids)
        done = stop
        used = len(groups.firsts).bit_length()


@kernel
def _append_symbols(
    keys: Ints, symbols: Codes, starts: Ints, first: int, stop: int, bits: int
) -> None:
    """Shift the columns from `first` up to `stop` into each row's key, `bits` for each.

    Whatever follows a BREAK is left out, so rows that agree up to their line's end get one key.
    """
    for row in range(len(keys)):
        key = keys[row]
        ended = False
        for at in range(starts[row] + first, starts[row] + stop):
            ended |= symbols[at] == BREAK
            key = key << bits | (BREAK if ended else np.int64(symbols[at]))
        keys[row] = key


def window_pairs(symbols: NDArray[Any], size: int, window: int) -> NumberedPairs:
    """Count the pairs, up to `window` apart in a line, that start in the first `size` positions.

    At least `window` symbols must follow those positions.
    """
    lefts = ints(symbols[:size]) << 32
    filled = symbols != BREAK
    in_line = filled[:size].copy()  # Whether no BREAK lies between a position and its partner.
    keys = [lefts[:0]]
    for distance in range(1, window + 1):
        in_line &= filled[distance : distance + size]
        if not in_line.any():
            break
        keys.append((lefts | symbols[distance : distance + size])[in_line])
    return NumberedPairs.of_keys(np.concatenate(keys), int(symbols.max(initial=0)) + 1)

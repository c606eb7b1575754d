"""A text as columns of codes, and the places in it that pass a test."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.streams.patterns.bits import WORD_BITS, Bits, bits_of_flags, bits_of_places
from atomese.streams.patterns.trees import AllOf, AnyOf, Not, Test
from atomese.support.arrays import Codes, Flags, Ints, ints, offsets_of, ranges, run_starts
from atomese.support.kernels import kernel

# Up to this share of a text, a filter's places take little more room than its bits, and are kept.
_FEW_PLACES = 1 / 16


class Column:
    """A code from 0 to `size - 1` for each place of a text. It never changes."""

    def __init__(self, codes: NDArray[Any], size: int) -> None:
        self.codes = codes
        self.size = size

    @cached_property
    def counts(self) -> Ints:
        counts = np.zeros(self.size, np.int64)
        block = 1 << 20  # bincount widens all that it is given.
        for first in range(0, len(self.codes), block):
            counts += np.bincount(self.codes[first : first + block], minlength=self.size)
        return counts

    @cached_property
    def _by_code(self) -> tuple[Codes, Ints]:
        """All places, sorted by their code, and where each code's start."""
        starts = offsets_of(self.counts)
        places = np.empty(len(self.codes), np.int32)
        _distribute(self.codes, starts.copy(), places)
        return places, starts

    def places(self, codes: Ints) -> Codes:
        """Return where any of some distinct codes are, in order. Do not change the array."""
        places, starts = self._by_code
        if len(codes) == 1:
            return places[starts[codes[0]] : starts[codes[0] + 1]]
        return np.sort(places[ranges(starts[codes], self.counts[codes])])


@kernel
def _distribute(codes: Any, next_free: Ints, places: Codes) -> None:
    """Sort the places by counting, which keeps those of one code in order."""
    for place in range(len(codes)):
        places[next_free[codes[place]]] = place
        next_free[codes[place]] += 1


class Filter:
    """The places at which a column has one of the codes that are flagged in `accepted`."""

    def __init__(self, column: Column, accepted: Flags) -> None:
        self.column = column
        self.accepted = accepted
        self._places: Codes | None = None

    @cached_property
    def _codes(self) -> Ints:
        return self.accepted.nonzero()[0]

    @cached_property
    def count(self) -> int:
        return int(self.column.counts[self._codes].sum())

    @cached_property
    def _is_rare(self) -> bool:
        return self.count <= _FEW_PLACES * len(self.column.codes)

    def places(self) -> Codes:
        """Return the places in order. Do not change the array."""
        if self._places is not None:
            return self._places
        places = self.column.places(self._codes)
        if self._is_rare:
            self._places = places
        return places

    @cached_property
    def bits(self) -> Bits:
        if self._is_rare or len(self._codes) == 1:
            return bits_of_places(self.places(), len(self.column.codes))
        return bits_of_flags(self.accepted[self.column.codes])


class Lines:
    """Where a text's lines are. Its codes below `first_symbol` end them, as its ends must."""

    def __init__(self, symbols: Column, first_symbol: int) -> None:
        self.symbols = symbols
        self.first_symbol = first_symbol
        self.size = len(symbols.codes)

    @cached_property
    def breaks(self) -> Ints:
        return (self.symbols.codes < self.first_symbol).nonzero()[0]

    @cached_property
    def first_breaks(self) -> Codes:
        """For each word of bits, the index of the first break that is not before its places."""
        return self.breaks.searchsorted(np.arange(0, self.size, WORD_BITS)).astype(np.int32)

    @cached_property
    def bits(self) -> Bits:
        """The places that are in a line."""
        return bits_of_flags(self.symbols.codes >= self.first_symbol)

    def holds(self, places: Ints) -> Flags:
        """Tell which places are in a line."""
        codes = self.symbols.codes.take(places, mode="clip")
        in_lines: Flags = codes >= self.first_symbol
        return in_lines


class Places:
    """Some places of a text, to which tests are applied. Each column is read there only once."""

    def __init__(self, text: Text, places: NDArray[Any]) -> None:
        self._text = text
        self._places = places
        self._codes: dict[Column, Ints] = {}

    def _read(self, column: Column) -> Ints:
        if column not in self._codes:
            self._codes[column] = ints(column.codes.take(self._places))
        return self._codes[column]

    def in_lines(self) -> Flags:
        lines = self._text.lines
        return self._read(lines.symbols) >= lines.first_symbol

    def passing(self, test: Test) -> Flags:
        """Tell which places pass a test. The answer means nothing for a place between lines."""
        if isinstance(test, Not):
            return ~self.passing(test.test)
        if isinstance(test, AllOf):
            flags = np.ones(len(self._places), np.bool_)
            for each in test.tests:
                flags &= self.passing(each)
            return flags
        if isinstance(test, AnyOf):
            flags = np.zeros(len(self._places), np.bool_)
            for each in test.tests:
                flags |= self.passing(each)
            return flags
        own = self._text.filters[test]
        return own.accepted.take(self._read(own.column))


class Text(NamedTuple):
    """A text as one pattern sees it, with a filter for each leaf of the pattern's tests."""

    lines: Lines
    filters: Mapping[Hashable, Filter]

    def most(self, test: Test) -> int:
        """Bound from above how many places pass a test, without looking at any."""
        if isinstance(test, Not):
            return self.lines.size
        if isinstance(test, AllOf):
            return min(map(self.most, test.tests), default=self.lines.size)
        if isinstance(test, AnyOf):
            return sum(map(self.most, test.tests))
        return self.filters[test].count

    def places(self, test: Test) -> Codes:
        """Return the places that pass a test, in order. Its `most` must be below the size."""
        if isinstance(test, AllOf):
            places = self.places(min(test.tests, key=self.most))
            return places.compress(Places(self, places).passing(test))
        if isinstance(test, AnyOf):
            places = np.sort(np.concatenate(list(map(self.places, test.tests))))
            return places[run_starts(places)]
        return self.filters[test].places()

    def bits(self, test: Test) -> Bits:
        """Return the places that pass a test. They mean nothing between lines."""
        if isinstance(test, Not):
            return self.lines.bits & ~self.bits(test.test)
        if isinstance(test, AllOf):
            if not test.tests:
                return self.lines.bits
            return reduce(np.bitwise_and, map(self.bits, test.tests))
        if isinstance(test, AnyOf):
            return reduce(np.bitwise_or, map(self.bits, test.tests))
        return self.filters[test].bits

"""A text as columns of codes, and the places in it that pass a test."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.streams.patterns.trees import AllOf, AnyOf, Not, Test
from atomese.support.arrays import Codes, Flags, Ints, distinct, ints, offsets_of, ranges
from atomese.support.kernels import kernel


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

    def places(self, codes: Ints) -> Ints:
        """Return where any of some distinct codes are, in order."""
        places, starts = self._by_code
        if len(codes) == 1:
            return ints(places[starts[codes[0]] : starts[codes[0] + 1]])
        return ints(np.sort(places[ranges(starts[codes], self.counts[codes])]))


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

    @cached_property
    def _codes(self) -> Ints:
        return self.accepted.nonzero()[0]

    @cached_property
    def count(self) -> int:
        return int(self.column.counts[self._codes].sum())

    def places(self) -> Ints:
        return self.column.places(self._codes)

    def passes(self, places: Ints) -> Flags:
        """Tell which places pass. One outside the text is read as the nearest inside."""
        flags: Flags = self.accepted.take(self.column.codes.take(places, mode="clip"))
        return flags


class Lines:
    """Where a text's lines are. Its codes below `first_symbol` end them, as its ends must."""

    def __init__(self, symbols: Column, first_symbol: int) -> None:
        self._codes = symbols.codes
        self._first_symbol = first_symbol
        self.size = len(symbols.codes)

    @cached_property
    def breaks(self) -> Ints:
        return (self._codes < self._first_symbol).nonzero()[0]

    def holds(self, places: Ints) -> Flags:
        """Tell which places are in a line."""
        return np.greater_equal(self._codes.take(places, mode="clip"), self._first_symbol)


class Text(NamedTuple):
    """A text as one pattern sees it, with a filter for each leaf of the pattern's tests."""

    lines: Lines
    filters: Mapping[Hashable, Filter]

    def passes(self, test: Test, places: Ints) -> Flags:
        """Tell which places pass a test. The answer means nothing for a place between lines."""
        if isinstance(test, Not):
            return ~self.passes(test.test, places)
        if isinstance(test, AllOf):
            flags = np.ones(len(places), np.bool_)
            for each in test.tests:
                flags &= self.passes(each, places)
            return flags
        if isinstance(test, AnyOf):
            flags = np.zeros(len(places), np.bool_)
            for each in test.tests:
                flags |= self.passes(each, places)
            return flags
        return self.filters[test].passes(places)

    def most(self, test: Test) -> int:
        """Bound from above how many places pass a test, without looking at any."""
        if isinstance(test, Not):
            return self.lines.size
        if isinstance(test, AllOf):
            return min(map(self.most, test.tests), default=self.lines.size)
        if isinstance(test, AnyOf):
            return sum(map(self.most, test.tests))
        return self.filters[test].count

    def places(self, test: Test) -> Ints:
        """Return the places that pass a test, in order. Its `most` must be below the size."""
        if isinstance(test, AllOf):
            places = self.places(min(test.tests, key=self.most))
            return places[self.passes(test, places)]
        if isinstance(test, AnyOf):
            return distinct(np.concatenate(list(map(self.places, test.tests))))
        return self.filters[test].places()

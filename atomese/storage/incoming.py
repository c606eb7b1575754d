"""The incoming index: one multimap per link type and position, each built when first asked for."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from atomese.storage.atom_table import AtomTable
from atomese.storage.codes import LINK
from atomese.support.arrays import Ints, ints, ranges
from atomese.support.kernels import kernel
from atomese.support.multimap import Multimap

TAIL = 3  # Positions from here on share one multimap, so that a wide link makes only four.


class IncomingIndex:
    """Covers stored links, removed or not, so it serves a space and its frames alike."""

    def __init__(self) -> None:
        self._maps: dict[tuple[int, int], Multimap] = {}
        self._widths: dict[int, int] = {}
        self._seen = 0
        self._ready: dict[object, list[Multimap]] = {}  # What `maps` gave since the table grew.

    @staticmethod
    def of(table: AtomTable) -> "IncomingIndex":
        index: IncomingIndex | None = table.derived.get(IncomingIndex)
        return index or table.derived.setdefault(IncomingIndex, IncomingIndex())

    def cut_back(self, size: int) -> None:
        self._seen, self._ready = min(self._seen, size), {}
        for each in self._maps.values():
            each.cut_back(size)

    def maps(
        self, table: AtomTable, codes: Collection[int] | None, position: int | None
    ) -> list[Multimap]:
        """Return the multimaps that cover these link types at a position, or at any."""
        self.widths(table)
        key = None if codes is None else frozenset(codes), position
        if (maps := self._ready.get(key)) is None:
            maps = self._ready[key] = list(self._covering(table, codes, position))
        return maps

    def _covering(
        self, table: AtomTable, codes: Collection[int] | None, position: int | None
    ) -> Iterator[Multimap]:
        size = table.size
        for code, width in self._widths.items():
            if codes is None or code in codes:
                if position is None:
                    for place in range(min(width, TAIL + 1)):
                        yield self._map(table, size, code, place)
                elif position < width:
                    yield self._map(table, size, code, min(position, TAIL))

    def widths(self, table: AtomTable) -> dict[int, int]:
        """Return the greatest arity of each link type."""
        if self._seen < (size := table.size):
            self._survey(table, size)
        return self._widths

    def _survey(self, table: AtomTable, size: int) -> None:
        types, widths = table.types[self._seen : size], dict(self._widths)
        longest = np.zeros(int(types.max()) + 1, np.uint32)
        _measure(types, table.offsets[self._seen : size + 1], longest)
        for code in longest.nonzero()[0].tolist():
            if code & LINK:
                widths[code] = max(widths.get(code, 0), longest.item(code))
        self._widths, self._ready, self._seen = widths, {}, size

    def _map(self, table: AtomTable, size: int, code: int, place: int) -> Multimap:
        def scan(start: int, stop: int) -> tuple[Ints, Ints]:
            if place < TAIL:
                members, links = np.empty((2, stop - start), np.int64)
                columns = table.types, table.offsets, table.words
                found = _members_at(*columns, start, code, place, members, links)
                return members[:found], links[:found]
            links = table.of_type(code, start, stop)
            spare = np.maximum(table.lengths(links) - place, 0)
            at = ranges(ints(table.offsets[links]) + place, spare)
            return ints(table.words[at]), np.repeat(links, spare)

        if (code, place) not in self._maps:
            self._maps[code, place] = Multimap()
        return self._maps[code, place].catch_up(size, scan, table.lasting)


@kernel
def _measure(types: Any, offsets: Any, longest: Any) -> None:
    """Raise each type's entry in `longest` to the length of its longest atom."""
    for atom in range(len(types)):
        longest[types[atom]] = max(longest[types[atom]], offsets[atom + 1] - offsets[atom])


@kernel
def _members_at(
    types: Any, offsets: Any, words: Any, start: int, code: int, place: int,
    members: Ints, links: Ints,
) -> int:  # fmt: skip
    """Among `len(links)` atoms from `start` on, list one type's links with a member at a place."""
    found = 0
    for link in range(start, start + len(links)):
        if types[link] == code and offsets[link] + place < offsets[link + 1]:
            members[found], links[found] = words[offsets[link] + place], link
            found += 1
    return found

"""The incoming index: one multimap per link type and position, each built when first asked for."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from atomese.storage.atom_table import AtomTable
from atomese.storage.codes import LINK, SIZE
from atomese.support.arrays import Flags, Ints, ints, ranges
from atomese.support.kernels import kernel, unchecked_kernel
from atomese.support.multimap import Multimap

TAIL = 3  # Positions from here on share one multimap, so that a wide link makes only four.
# Catching up takes over 100 µs and reading this many words under one, so a question about one atom
# leaves up to so many of the table's newest words out of the index, and reads them instead.
_MOST_UNINDEXED = 1024
_FEW_TO_SORT = 48  # A kernel sorts so few by insertion, which spares a call to NumPy.
_ANY_POSITION = _ANY_TYPE = -1


class _Covering(NamedTuple):
    """The multimaps of some link types at a position, and the codes of those types."""

    maps: list[Multimap]
    codes: Ints


class IncomingIndex:
    """Covers stored links, removed or not, so it serves a space and its frames alike."""

    def __init__(self) -> None:
        self._maps: dict[tuple[int, int], Multimap] = {}
        self._widths: dict[int, int] = {}
        self._seen = 0
        self._ready: dict[object, _Covering] = {}  # These last until `_seen` changes.
        self._found = np.empty(_MOST_UNINDEXED, np.int64)  # Scratch for `links_of`.

    @staticmethod
    def of(table: AtomTable) -> "IncomingIndex":
        index: IncomingIndex | None = table.derived.get(IncomingIndex)
        return index or table.derived.setdefault(IncomingIndex, IncomingIndex())

    def cut_back(self, size: int) -> None:
        self._seen = min(self._seen, size)
        self._ready = {}
        for each in self._maps.values():
            each.cut_back(size)

    def maps(
        self, table: AtomTable, codes: Collection[int] | None, position: int | None
    ) -> list[Multimap]:
        """Return the multimaps that cover these link types at a position, or at any."""
        self.widths(table)
        return self._covering(table, codes, position).maps

    def links_of(
        self,
        table: AtomTable,
        alive: Flags,
        atom: int,
        codes: Collection[int] | None,
        position: int | None,
    ) -> Ints:
        """Return the links that are alive and hold one atom, in order of id."""
        found = self._found
        count = self._collect(table, atom, codes, position, found)
        if count > len(found):
            found = np.empty(count, np.int64)
            self._collect(table, atom, codes, position, found)
        if count > _FEW_TO_SORT:
            found[:count].sort()
        return found[: _sort_and_keep_alive(found, count, alive)].copy()

    def _collect(
        self,
        table: AtomTable,
        atom: int,
        codes: Collection[int] | None,
        position: int | None,
        found: Ints,
    ) -> int:
        """Count the links that hold an atom, and put as many of them in `found` as fit."""
        maps, wanted = self._covering(table, codes, position)
        place = _ANY_POSITION if position is None else position
        count = _find_in_newest(table.header, table.columns, self._seen, atom, wanted, place, found)
        if count < 0:
            maps = self.maps(table, codes, position)
            count = 0
        for each in maps:
            count = each.copy_values(atom, found, count)
        return count

    def _covering(
        self, table: AtomTable, codes: Collection[int] | None, position: int | None
    ) -> _Covering:
        key = None if codes is None else frozenset(codes), position
        ready = self._ready.get(key)
        if ready is None:
            maps = list(self._caught_up(table, codes, position))
            wanted = ints([_ANY_TYPE] if codes is None else list(codes))
            ready = self._ready[key] = _Covering(maps, wanted)
        return ready

    def _caught_up(
        self, table: AtomTable, codes: Collection[int] | None, position: int | None
    ) -> Iterator[Multimap]:
        size = self._seen
        for code, width in self._widths.items():
            if codes is None or code in codes:
                if position is None:
                    for place in range(min(width, TAIL + 1)):
                        yield self._map(table, size, code, place)
                elif position < width:
                    yield self._map(table, size, code, min(position, TAIL))

    def widths(self, table: AtomTable) -> dict[int, int]:
        """Return the greatest arity of each link type."""
        size = table.size
        if self._seen < size:
            self._survey(table, size)
        return self._widths

    def _survey(self, table: AtomTable, size: int) -> None:
        types = table.types[self._seen : size]
        widths = dict(self._widths)
        longest = np.zeros(int(types.max()) + 1, np.uint32)
        _measure(types, table.offsets[self._seen : size + 1], longest)
        for code in longest.nonzero()[0].tolist():
            if code & LINK:
                widths[code] = max(widths.get(code, 0), longest.item(code))
        self._widths = widths
        self._ready = {}
        self._seen = size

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
    types: Any,
    offsets: Any,
    words: Any,
    start: int,
    code: int,
    place: int,
    members: Ints,
    links: Ints,
) -> int:
    """Among `len(links)` atoms from `start` on, list one type's links with a member at a place."""
    found = 0
    for link in range(start, start + len(links)):
        if types[link] == code and offsets[link] + place < offsets[link + 1]:
            members[found] = words[offsets[link] + place]
            links[found] = link
            found += 1
    return found


@unchecked_kernel(
    "int64[::1], Tuple((uint16[::1], uint32[::1], uint32[::1])), "
    "int64, int64, int64[::1], int64, int64[::1]"
)
def _find_in_newest(
    header: Ints, columns: Any, first: int, atom: int, codes: Ints, place: int, found: Ints
) -> int:
    """List the links from `first` on that hold an atom, and say how many; or -1 for too many words.

    A link that holds the atom twice is listed twice.
    """
    types, offsets, words = columns
    start = np.int64(offsets[first])
    stop = np.int64(offsets[header[SIZE]])
    if stop - start > _MOST_UNINDEXED:
        return -1
    count = 0
    link = first
    for at in range(start, stop):
        if words[at] == atom:
            while offsets[link + 1] <= at:
                link += 1
            if types[link] & LINK and (place == _ANY_POSITION or at == offsets[link] + place):
                is_wanted = False
                for i in range(len(codes)):
                    is_wanted |= codes[i] == _ANY_TYPE or codes[i] == types[link]
                found[count] = link
                count += is_wanted
    return count


@unchecked_kernel("int64[::1], int64, boolean[::1]")
def _sort_and_keep_alive(links: Ints, count: int, alive: Flags) -> int:
    """Sort the first `count` links by insertion, keep those that are alive once, and count them."""
    for i in range(1, count):
        link = links[i]
        at = i
        while at and links[at - 1] > link:
            links[at] = links[at - 1]
            at -= 1
        links[at] = link
    kept = 0
    for i in range(count):
        if alive[links[i]] and (kept == 0 or links[kept - 1] != links[i]):
            links[kept] = links[i]
            kept += 1
    return kept

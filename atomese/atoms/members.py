"""The members of an array of links, by position."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from atomese.atoms.access import InSpace, reading
from atomese.atoms.comparing import ranks
from atomese.display.printing import counted
from atomese.errors import AtomeseIndexError, AtomeseValueError
from atomese.storage.codes import MAX_WORDS, UNORDERED
from atomese.support.arrays import distinct
from atomese.support.checks import integer

if TYPE_CHECKING:
    from atomese.atoms.atom_array import AtomArray


class Members(InSpace, Sequence["AtomArray"]):
    """The members of an array of links, with one array for each position, as `AtomArray.out` gives.

    ``out[i]`` needs every link to have a member at that index, which may be negative. Counting or
    unpacking the positions needs all the links to have the same number of members.
    """

    __slots__ = ("_links", "space")

    def __init__(self, links: AtomArray) -> None:
        self.space = links.space
        self._links = links

    def __reduce__(self) -> tuple[Any, ...]:
        return Members, (self._links,)

    def __len__(self) -> int:
        arities = distinct(self._links.arities)
        if len(arities) > 1:
            raise AtomeseValueError(
                f"these atoms have from {arities[0]} to {arities[-1]} members; "
                "select some of them, as in atoms[atoms.arities == 2]"
            )
        return int(arities.sum())

    def __iter__(self) -> Iterator[AtomArray]:
        return (self[position] for position in range(len(self)))

    @reading
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        store = self._store
        links = self._links
        position = integer("a member's index", index, -MAX_WORDS, MAX_WORDS)
        arities = links.arities
        short = arities < max(position + 1, -position)
        if short.any():
            raise AtomeseIndexError(
                f"{links[int(short.argmax())]!r} has no member at index {position}; "
                "select the atoms that have one by their `arities`"
            )
        unordered = store.types(links._ids) & UNORDERED != 0
        if position >= 0 and not unordered.any():
            return links._with(store.member(links._ids, position))
        # An unordered link is stored in order of id, and `out` gives its members sorted.
        members, bounds = store.members(links._ids)
        in_set = np.repeat(unordered, arities)
        owners = np.repeat(np.arange(len(links)), arities)[in_set]
        order = ranks(links._with(members[in_set]))
        members[in_set] = members[in_set][np.lexsort((order, owners))]
        starts = bounds[:-1] if position >= 0 else bounds[1:]
        return links._with(members[starts + position])

    def __repr__(self) -> str:
        return f"<the members of {counted(len(self._links), 'atom')}, by position>"

"""The part of a graph that goes into the page. Use it under `reading`."""

from typing import Any

import numpy as np

from atomese.atoms.access import LINK, Store
from atomese.atoms.types import LinkTypeNode, Token, TokenInstance
from atomese.display.printing import clip
from atomese.spaces.space import AtomSpace
from atomese.statistics.ranking import heaviest, in_turns, prominence
from atomese.support.arrays import Ints, distinct, ints, ranges

LINKS_PER_TYPE = 5
NAME_LENGTH = 200

_LABELS = 30
_WORDS_PER_PHRASE = 10
_MEMBERS = 30
_VALUES = 10
_ATOMS_PER_NODE = 60  # Bounds the page, however wide or deep the links are.


def exact(count: int) -> int | str:
    """Write a count so that JavaScript reads it without rounding."""
    return count if count <= 2**53 else str(count)


def commonest_nodes(space: AtomSpace, limit: int) -> Ints:
    """Choose nodes by count, and then by links. Each type gets a fair share, as do characters."""
    store, parts, ranks = space._store, [ints([])], [ints([])]
    phrases = {level.sequence for level in space.levels} - {Token}
    for kind in space.type_counts():
        if kind.is_link or kind is TokenInstance:
            continue
        ids = store.ids([kind._code])
        sizes = store.incoming_sizes(ids)
        weights = store.counts(ids) + sizes / (sizes.max() + 1)
        several = [len(name) > 1 for name in store.names(ids)] if kind is Token else ids < 0
        # There is a LinkTypeNode for each stream, and a corpus may have a million.
        most = _LABELS if kind is LinkTypeNode else limit
        parts.append(ids[in_turns(ints(several), weights, most)])
        ranks.append(np.arange(len(parts[-1])) * (_WORDS_PER_PHRASE if kind in phrases else 1))
    return np.concatenate(parts)[np.argsort(np.concatenate(ranks), kind="stable")[:limit]]


def _commonest_holders(store: Store, ids: Ints, limit: int) -> Ints:
    """Return the commonest links of each type that hold each atom."""
    rows, links = store.incoming(ids)
    codes, kinds = np.unique(store.types(links), return_inverse=True)
    return distinct(links[heaviest(rows * len(codes) + kinds, prominence(store, links), limit)])


class Excerpt:
    """Some atoms with their commonest links and those links' members, or all of a small space."""

    def __init__(self, space: AtomSpace, detailed: Ints, mentioned: Ints, nodes: int) -> None:
        self.store = store = space._store
        room = _ATOMS_PER_NODE * max(nodes, 100)
        if len(space) <= room // 4:
            self.ids = store.ids()
            return
        links = _commonest_holders(store, detailed, LINKS_PER_TYPE)
        # A ListLink means little without the counted link that holds it.
        links = np.union1d(links, _commonest_holders(store, links[store.counts(links) == 0], 1))
        links = links[np.argsort(-prominence(store, links), kind="stable")[: room // 2]]
        self.ids = distinct(np.concatenate([detailed, mentioned, links]))
        while len(links) and len(self.ids) < room:
            links = np.setdiff1d(self._first_members(links)[0], self.ids)[: room - len(self.ids)]
            self.ids = np.insert(self.ids, self.ids.searchsorted(links), links)

    def _first_members(self, ids: Ints) -> tuple[Ints, Ints]:
        members, bounds = self.store.members(ids)
        lengths = np.minimum(np.diff(bounds), _MEMBERS)
        return members[ranges(bounds[:-1], lengths)], lengths

    def numbers(self, ids: Ints) -> list[int]:
        """Return each atom's place in the page, or -1."""
        if not len(self.ids):
            return [-1] * len(ids)
        at = self.ids.searchsorted(ids)
        numbers: list[int] = np.where(self.ids.take(at, mode="clip") == ids, at, -1).tolist()
        return numbers

    def columns(self, type_numbers: dict[int, int]) -> dict[str, Any]:
        """Return the atoms as the page reads them. A content is a name or a list of members."""
        store, ids = self.store, self.ids
        types = store.types(ids)
        names = iter(store.names(ids[types & LINK == 0]))
        members, lengths = self._first_members(ids)
        numbers, ends = self.numbers(members), lengths.cumsum().tolist()
        rows = zip(types.tolist(), lengths.tolist(), ends, store.arities(ids).tolist(), strict=True)
        contents = [
            numbers[end - length : end] + [-1] * (arity > length)
            if code & LINK
            else clip(next(names), NAME_LENGTH)
            for code, length, end, arity in rows
        ]
        valued = ids[np.isin(ids, store.valued_ids())]
        values = map(self._values, valued.tolist())
        return {
            "types": [type_numbers[code] for code in types.tolist()],
            "contents": contents,
            "counts": list(map(exact, store.counts(ids).tolist())),
            "incoming": np.bincount(store.incoming(ids)[0], minlength=len(ids)).tolist(),
            "values": dict(zip(self.numbers(valued), values, strict=True)),
        }

    def _values(self, atom: int) -> list[list[str]]:
        entries = list(self.store.values_of(atom).items())
        rows = [
            [clip(part if isinstance(part, str) else repr(part), NAME_LENGTH) for part in entry]
            for entry in entries[:_VALUES]
        ]
        return rows + [["…", f"{len(entries) - _VALUES:,} more"]] * (len(entries) > _VALUES)

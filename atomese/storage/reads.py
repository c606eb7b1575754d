"""The questions that upper layers ask of a store, over arrays of ids.

Stored and computed atoms answer alike. Ids are int64; MISSING stands for no atom, and is accepted
wherever a method says what it gives for it. Call these under `reading` or `writing`.
"""

import struct
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from atomese.storage.codes import (
    EVALUATION_LINK,
    FIRST_COMPUTED,
    LINK,
    LINK_TYPE_NODE,
    MISSING,
    TOKEN_INSTANCE,
    TOKEN_LINK,
    UNORDERED,
)
from atomese.storage.contents import Contents
from atomese.storage.incoming import TAIL, IncomingIndex
from atomese.storage.paged import Paged
from atomese.storage.positions import (
    ROLE_ARITIES,
    ROLE_TYPES,
    Positions,
    instance_name,
    parse_instance_name,
    split_ids,
)
from atomese.storage.sharing import Share
from atomese.storage.splits import Splits, parts_and_counts, true_splits
from atomese.storage.structure import Structure
from atomese.storage.typed_values import Typed
from atomese.support.arrays import LOW_32, Codes, Flags, Ints, distinct, ints, offsets_of, ranges
from atomese.support.multimap import Multimap
from atomese.support.utf8 import Names, encode_text

# Where computed links hold a node of each type. Any other node can only be a token.
_PLACES_OF_TYPE = {
    TOKEN_INSTANCE: [(TOKEN_LINK, 0), (EVALUATION_LINK, 1), (EVALUATION_LINK, 2)],
    LINK_TYPE_NODE: [(EVALUATION_LINK, 0)],
}
_BLOCK = 1 << 18  # So many atoms at a time keep scratch arrays small.
_FEW = 32  # So many atoms are handled more quickly one by one than as an array.
_COMPUTED_PLACES = [(TOKEN_LINK, 1), *(at for places in _PLACES_OF_TYPE.values() for at in places)]


def all_stored(ids: Ints) -> bool:
    # MISSING is huge when unsigned. On a few ids, argmax costs a quarter of what max does.
    return not len(ids) or 0 <= ids.item(ids.view(np.uint64).argmax()) < FIRST_COMPUTED


def are_few(names: Sequence[str] | Names) -> TypeGuard[list[str]]:
    """Tell whether single calls would be quicker than setting up a bulk one."""
    return isinstance(names, list) and len(names) < 12 and all(type(n) is str for n in names)


_SHORT_PACKERS = [struct.Struct(f"<{arity}I").pack for arity in range(16)]


def pack_members(code: int, members: Sequence[int]) -> bytes:
    if code & UNORDERED:
        members = sorted(members)
    if len(members) < 16:
        return _SHORT_PACKERS[len(members)](*members)
    return struct.pack(f"<{len(members)}I", *members)


class AtomReader:
    """Answers questions about the atoms that some contents select from a share of a table."""

    def __init__(self, share: Share, contents: Contents) -> None:
        self._share = share
        self._contents = contents
        self._table = share.table
        self._lasting = share.lasting  # An atom below this id can be read without the lock.
        self.lock = share.table.lock

    @property
    def _positions(self) -> Positions:
        return self._contents.positions

    @property
    def metadata(self) -> dict[str, Any]:
        """How the space was made. Do not change it; see `Store.set_metadata`."""
        return self._contents.metadata

    def __len__(self) -> int:
        return self._contents.live.item()

    def __bool__(self) -> bool:
        return True

    def ids(self, codes: Collection[int] | None = None) -> Ints:
        """Return the atoms of these exact types, or all atoms, in order of id."""
        size = self._table.size
        stored = self._contents.alive[:size]
        roles = np.ones(3, np.bool_)
        if codes is not None:
            wanted = np.zeros(1 << 16, np.bool_)
            wanted[list(codes)] = True
            types = self._table.types[:size]
            stored = stored & (types == next(iter(codes)) if len(codes) == 1 else wanted[types])
            roles = wanted[ROLE_TYPES]
        computed = self._positions.ids(roles)
        if not len(computed):
            return stored.nonzero()[0]
        return np.concatenate([stored.nonzero()[0], computed])

    def stored_ids(self, code: int) -> Ints:
        """Return the atoms of one exact type, less those that streams compute."""
        ids = self._table.of_type(code, 0, self._table.size)
        return ids[self.is_alive(ids)]

    def index(
        self, key: Hashable, code: int, entries: Callable[[Ints], tuple[Ints, Ints]]
    ) -> Multimap:
        """Return a map of the keys and values that `entries` gives for stored atoms of one type.

        It sees each atom once, removed or not, so it may read structure only.
        """
        table = self._table
        index: Multimap = table.derived.get(key) or table.derived.setdefault(key, Multimap())
        return index.catch_up(
            table.size, lambda *span: entries(table.of_type(code, *span)), table.lasting
        )

    def splits(
        self, links: Ints, list_code: int, symbol: int, sequence: int, single: int
    ) -> Splits:
        """Keep the SequenceLinks whose head is the join of their parts. See `true_splits`."""
        return true_splits(self._table, links, list_code, symbol, sequence, single)

    def parts_and_counts(self, links: NDArray[np.uint32], side: int) -> tuple[Ints, Ints]:
        """Of some links that `splits` kept, return one part and the count of each that is alive."""
        table = self._table
        rows = np.empty((2, len(links)), np.int64)
        columns = table.offsets, table.words, self._contents.alive, self._contents.counts
        found = parts_and_counts(*columns, links, side, rows)
        return rows[0, :found], rows[1, :found]

    def type_counts(self) -> dict[int, int]:
        """Return how many atoms there are of each type code that has any."""
        types = self._table.types[: self._table.size]
        alive = self._contents.alive[: self._table.size]
        counts = np.zeros(1 << 16, np.int64)
        for first in range(0, len(types), 1 << 20):  # bincount widens all that it is given.
            block = slice(first, first + (1 << 20))
            found = np.bincount(types[block][alive[block]])
            counts[: len(found)] += found
        counts[ROLE_TYPES] += self._positions.role_counts()
        return {code: counts.item(code) for code in counts.nonzero()[0].tolist()}

    @property
    def dense_size(self) -> int:
        """The length of a scratch array that has a place for every atom. See `dense`."""
        return self._table.size + 3 * self._positions.size

    def dense(self, ids: Ints) -> Ints:
        """Map ids below `dense_size`, to index a scratch array. Adding atoms changes the map."""
        if all_stored(ids):
            return ids
        return np.where(ids < FIRST_COMPUTED, ids, ids - FIRST_COMPUTED + self._table.size)

    def _gather(self, ids: Ints, stored: NDArray[Any], computed: Paged) -> NDArray[Any]:
        if all_stored(ids):
            return stored.take(ids)
        found = np.zeros(len(ids), stored.dtype)
        high = ids >= FIRST_COMPUTED
        low = (ids >= 0) & ~high
        found[low] = stored[ids[low]]
        found[high] = computed[ids[high] - FIRST_COMPUTED]
        return found

    def is_alive(self, ids: Ints) -> Flags:
        """Tell which atoms are in the space; False for MISSING."""
        return self._gather(ids, self._contents.alive, self._positions.alive)

    def counts(self, ids: Ints) -> Ints:
        """Return each atom's count; 0 for MISSING."""
        return self._gather(ids, self._contents.counts, self._positions.counts)

    def types(self, ids: Ints) -> NDArray[np.uint16]:
        """Return each atom's type code. MISSING is not allowed."""
        if all_stored(ids):
            return self._table.types.take(ids)
        assert ids.min() >= 0, "MISSING has no type"
        found = ROLE_TYPES[split_ids(ids)[1]]
        stored = ids < FIRST_COMPUTED
        found[stored] = self._table.types[ids[stored]]
        return found

    def arities(self, ids: Ints) -> Ints:
        """Return how many members each atom has; 0 for a node."""
        if all_stored(ids):
            return ints(self._table.lengths(ids) * (self._table.types[ids] & LINK))
        assert ids.min() >= 0, "MISSING has no arity"
        found = ROLE_ARITIES[split_ids(ids)[1]]
        stored = ids < FIRST_COMPUTED
        found[stored] = self.arities(ids[stored])
        return ints(found)

    def member(self, ids: Ints, position: int) -> Ints:
        """Return each link's member at a position; MISSING for MISSING or if there is none."""
        if all_stored(ids):
            at = ints(self._table.offsets[ids]) + position
            there = (at < self._table.offsets[ids + 1]) & (self._table.types[ids] & LINK != 0)
            return np.where(there, ints(self._table.words.take(at, mode="clip")), MISSING)
        found = np.full(len(ids), MISSING)
        high = ids >= FIRST_COMPUTED
        low = (ids >= 0) & ~high
        found[low] = self.member(ids[low], position)
        found[high] = self._positions.member(ids[high], position)
        return found

    def members(self, ids: Ints) -> tuple[Ints, Ints]:
        """Return the members of all the links end to end, and the bounds of each link's.

        Those of an unordered link come in order of id.
        """
        arities = self.arities(ids)
        stored = ids < FIRST_COMPUTED
        bounds = offsets_of(arities)
        words = self._table.words[ranges(self._table.offsets[ids[stored]], arities[stored])]
        if stored.all():
            return ints(words), bounds
        found = np.empty(bounds[-1], np.int64)
        found[ranges(bounds[:-1][stored], arities[stored])] = words
        for position in range(3):
            at = (~stored & (arities > position)).nonzero()[0]
            found[bounds[at] + position] = self._positions.member(ids[at], position)
        return found, bounds

    def members_below(self, ids: Ints) -> Iterator[Ints]:
        """Yield, in blocks, the other atoms that these hold at any depth. Each comes once."""
        seen = np.zeros(self.dense_size, np.bool_)
        seen[self.dense(ids)] = True
        pending = [ids]
        while pending:
            frontier = pending.pop()
            for first in range(0, len(frontier), _BLOCK):
                members = self.members(frontier[first : first + _BLOCK])[0]
                new = distinct(members[~seen[self.dense(members)]])
                if len(new):
                    seen[self.dense(new)] = True
                    pending.append(new)
                    yield new

    def with_members(self, ids: Ints) -> Ints:
        """Return some atoms and all that they hold at any depth, once each and in order of id."""
        return distinct(np.concatenate([ids, *self.members_below(ids)]))

    def member_rows(self, ids: Ints, code: int, arity: int) -> tuple[Ints, Ints]:
        """Return where among `ids` the links of one exact type and arity are, and their members.

        The members come as a row for each position. MISSING is not allowed.
        """
        if not all_stored(ids):
            at = ((self.types(ids) == code) & (self.arities(ids) == arity)).nonzero()[0]
            return at, ints(self.members(ids[at])[0].reshape(len(at), arity).T)
        return self._table.member_rows(ids, code, arity)

    def names(self, ids: Ints) -> list[str]:
        """Return the name of each node."""
        if all_stored(ids):
            return self._table.names(ids)
        assert ids.min() >= 0, "MISSING has no name"
        computed = ids >= FIRST_COMPUTED
        positions = split_ids(ids[computed])[0]
        streams, indexes = self._positions.segments.places(positions)
        tokens = self.repeated_names(self._positions.tokens_at(positions))
        instances = map(instance_name, tokens, self.repeated_names(streams), indexes.tolist())
        stored = iter(self._table.names(ids[~computed]))
        return [next(instances if flag else stored) for flag in computed.tolist()]

    def repeated_names(self, ids: Ints) -> list[str]:
        """Like `names`, and quicker where the same nodes come again and again."""
        if len(ids) < 64:
            return self.names(ids)
        once = distinct(ids)
        names: list[str] = np.array(self.names(once), object)[once.searchsorted(ids)].tolist()
        return names

    def knows(self, ids: Ints) -> bool:
        """Tell whether all these ids were ever given out here."""
        if not len(ids):
            return True
        highest = ids.item(ids.view(np.uint64).argmax())
        if highest < FIRST_COMPUTED:
            return 0 <= highest < self._table.size
        stored = ids[ids < FIRST_COMPUTED]
        return highest < FIRST_COMPUTED + 3 * self._positions.size and self.knows(stored)

    def type_of(self, atom: int) -> int:
        """Return one atom's type code, even if it was removed."""
        if atom < self._lasting:
            return self._table.type_view[atom]
        if atom < FIRST_COMPUTED:
            return self._share.read(Structure.type_of, atom)
        return ROLE_TYPES.item((atom - FIRST_COMPUTED) % 3)

    def name_of(self, atom: int) -> str:
        """Return one node's name, even if it was removed."""
        if atom < self._lasting:
            return self._table.name_of(atom)
        if atom < FIRST_COMPUTED:
            return self._share.read(Structure.name_of, atom)
        with self.lock:
            position = (atom - FIRST_COMPUTED) // 3
            stream, index = self._positions.segments.place_of(position)
            token = self._positions.token_at(position)
            return instance_name(self.name_of(token), self.name_of(stream), index)

    def members_of(self, atom: int) -> list[int]:
        """Return one link's members, even if it was removed."""
        if atom < self._lasting:
            return self._table.members_of(atom)
        if atom < FIRST_COMPUTED:
            return self._share.read(Structure.members_of, atom)
        with self.lock:
            return self._positions.members_of(atom)

    def holds(self, atom: int) -> bool:
        """Tell whether one atom is in the space; False for MISSING."""
        if atom < FIRST_COMPUTED:
            return atom >= 0 and self._contents.alive.item(atom)
        return bool(self._positions.alive.item(atom - FIRST_COMPUTED))

    def valued_ids(self, key: Any = None) -> Ints:
        """Return, in order, the atoms that have a value under one key, or else under any."""
        return self._contents.values.ids(key)

    def values_of(self, atom: int) -> Mapping[Any, Any]:
        """Return an atom's values as they are now. Copy the mapping to keep it past a write."""
        return self._contents.values.of(atom)

    def values_of_each(self, ids: Ints) -> list[dict[Any, Any]]:
        """Return a copy of each atom's values."""
        return self._contents.values.of_each(ids)

    def loose_values(self, ids: Ints) -> list[Any]:
        """Return some atoms' values that are in no typed column. Only those can hold atoms."""
        return self._contents.values.loose_values(ids)

    def value_of(self, atom: int, key: Any) -> Any:
        """Return one value of an atom, or None."""
        return self._contents.values.get(atom, key)

    def value_keys(self, ids: Ints) -> list[Any]:
        """Return the keys under which any of these atoms has a value."""
        return self._contents.values.keys_among(ids)

    def values_by_key(self) -> list[tuple[Any, Ints, Typed | list[Any]]]:
        """Return all the values, in parts that `Store.set_column` takes. A key may have several."""
        table = self._contents.values.tidied()
        loose = table.loose.by_key(table.loose.key_counts())
        parts: list[tuple[Any, Ints, Typed | list[Any]]] = [(key, *loose[key]) for key in loose]
        for key, columns in table.columns.items():
            parts += [(key, column.ids.between(), column.values) for column in columns]
        return parts

    def value_list(self, key: Any, ids: Ints, default: Any = None) -> list[Any]:
        """Return each atom's value under a key, or the default, also for MISSING."""
        return self._contents.values.listed(key, ids, default)

    def column(self, key: Any, ids: Ints, default: Any = None) -> NDArray[Any] | list[Any]:
        """Like `value_list`; numbers come as an array, and equally long vectors as a matrix."""
        return self._contents.values.column(key, ids, default)

    def coded_column(self, key: Any, ids: Ints) -> tuple[list[str], Codes]:
        """Return distinct names, and which of them each atom has under a key.

        The code is MISSING where an atom has no str there.
        """
        return self._contents.values.coded(key, ids)

    def find_nodes(self, code: int, names: Sequence[str] | Names) -> Ints:
        """Return the node of each name, or MISSING."""
        if are_few(names):
            return ints([self.find_node(code, name) for name in names])
        return self._only_alive(self._node_ids(code, names, add=False))

    def find_links(self, code: int, rows: Ints) -> Ints:
        """Return the link of each row of members, or MISSING, also for a row that has one."""
        return self._only_alive(self._link_ids(code, rows, add=False))

    def find_node(self, code: int, name: str) -> int:
        """Return the node of one name, or MISSING."""
        atom = self._node_id(code, name, add=False)
        return atom if self.holds(atom) else MISSING

    def find_link(self, code: int, members: Sequence[int]) -> int:
        """Return the link of these members, or MISSING, also if a member is MISSING."""
        atom = MISSING if MISSING in members else self._link_id(code, members, add=False)
        return atom if self.holds(atom) else MISSING

    def _only_alive(self, ids: Ints) -> Ints:
        return np.where(self.is_alive(ids), ids, MISSING)

    def _node_id(self, code: int, name: str, add: bool) -> int:
        computed = self._computed_instance(name) if code == TOKEN_INSTANCE else MISSING
        if computed != MISSING:
            return computed
        return self._table.intern_one(code, encode_text(name), add)

    def _link_id(self, code: int, members: Sequence[int], add: bool) -> int:
        if code in (TOKEN_LINK, EVALUATION_LINK) and max(members, default=0) >= FIRST_COMPUTED:
            return self._link_ids(code, ints([members]), add).item()
        return self._table.intern_one(code, pack_members(code, members), add)

    def _node_ids(self, code: int, names: Sequence[str] | Names, add: bool) -> Ints:
        packed = names if isinstance(names, Names) else Names.of(names)
        if code != TOKEN_INSTANCE or not self._positions.size:
            return self._table.intern_names(code, packed, add)
        assert not isinstance(names, Names), "instances are looked up by str"
        ids = ints([self._computed_instance(name) for name in names])
        stored = ids == MISSING
        rest = Names(packed.text, packed.starts[stored], packed.stops[stored])
        ids[stored] = self._table.intern_names(code, rest, add)
        return ids

    def _link_ids(self, code: int, rows: Ints, add: bool) -> Ints:
        if code & UNORDERED:
            rows = np.sort(rows, axis=1)
        may_be_computed = code in (TOKEN_LINK, EVALUATION_LINK) and self._positions.size
        if not may_be_computed or all_stored(rows.ravel("K")):  # Such a link holds an instance.
            return self._table.intern_rows(code, rows, add)
        ids = self._positions.find_links(code, rows)
        stored = ids == MISSING
        ids[stored] = self._table.intern_rows(code, rows[stored], add)
        return ids

    def _computed_instance(self, name: str) -> int:
        parsed = parse_instance_name(name) if self._positions.size else None
        if parsed is not None:
            token, stream, index = parsed
            position = self._positions.at(self._node_id(LINK_TYPE_NODE, stream, add=False), index)
            if position != MISSING and self.name_of(self._positions.token_at(position)) == token:
                return FIRST_COMPUTED + 3 * position
        return MISSING

    def incoming(
        self, ids: Ints, codes: Collection[int] | None = None, position: int | None = None
    ) -> tuple[Ints, Ints]:
        """Return each link of these exact types that holds an atom, beside that atom's index.

        A link comes once per atom. MISSING has none. Positions are those of `members`.
        """
        parts = [each.get(ids) for each in self._maps(codes, position)]
        parts += [self._positions.incoming(ids, *at) for at in self._places(codes, position)]
        rows, links = map(np.concatenate, zip((ids[:0], ids[:0]), *parts, strict=True))
        wanted = self.is_alive(links)
        rows = rows[wanted]
        links = links[wanted]
        if position is not None and position >= TAIL:
            wanted = self.member(links, position) == ids[rows]
            rows = rows[wanted]
            links = links[wanted]
        if position is None or position >= TAIL:
            pairs = distinct(rows << 32 | links)
            rows = pairs >> 32
            links = pairs & LOW_32
        return rows, links

    def incoming_of(
        self, atom: int, codes: Collection[int] | None = None, position: int | None = None
    ) -> Ints:
        """Return one atom's `incoming`, in order of id."""
        if position is not None and position >= TAIL:
            return self.incoming(ints([atom]), codes, position)[1]
        links = self._stored_incoming_of(atom, codes, position)
        if not self._positions.size:
            return links
        places = self._places(codes, position)
        if atom >= FIRST_COMPUTED:
            own = ints(self._positions.incoming_of(atom, places))
            return np.concatenate([links, own]) if len(links) else own
        code = self.type_of(atom)
        if places and not code & LINK:
            fitting = _PLACES_OF_TYPE.get(code, [(TOKEN_LINK, 1)])
            parts = [
                self._positions.incoming(ints([atom]), *at)[1] for at in places if at in fitting
            ]
            if any(map(len, parts)):
                computed = np.concatenate(parts)
                links = np.concatenate([links, np.sort(computed[self.is_alive(computed)])])
        return links

    def _stored_incoming_of(
        self, atom: int, codes: Collection[int] | None, position: int | None
    ) -> Ints:
        table = self._table
        return IncomingIndex.of(table).links_of(table, self._contents.alive, atom, codes, position)

    def incoming_sizes(
        self, ids: Ints, codes: Collection[int] | None = None, position: int | None = None
    ) -> Ints:
        """Bound the size of each atom's `incoming` from above, at no cost for a hub."""
        sizes = np.zeros(len(ids), np.int64)
        for each in self._maps(codes, position):
            sizes += each.sizes(ids)
        for at in self._places(codes, position):
            sizes += self._positions.incoming_sizes(ids, *at)
        return sizes

    def holders(self, ids: Ints, deep: bool = True) -> Ints:
        """Return the other atoms that hold any of these, directly or at any depth."""
        few = self._few_holders(ids.tolist(), deep) if len(ids) <= _FEW else None
        if few is not None:
            return few
        found = [ids[:0]]
        frontier = distinct(ids)
        seen = np.zeros(self.dense_size, np.bool_)
        dense = self.dense
        while len(frontier):
            seen[dense(frontier)] = True
            if len(frontier) == 1:
                links = self.incoming_of(frontier.item())
            else:
                links = distinct(self.incoming(frontier)[1])
            frontier = links[~seen[dense(links)]]
            found.append(frontier)
            if not deep:
                break
        return np.concatenate(found)

    def _few_holders(self, atoms: list[int], deep: bool) -> Ints | None:
        """Like `holders`, with no scratch array of the space's size; None if there are many."""
        given = set(atoms)
        found = set[int]()
        while atoms:
            links = self.incoming_of(atoms.pop())
            if len(found) + len(links) > _FEW:
                return None
            new = set(links.tolist()) - given - found
            found |= new
            if deep:
                atoms += new
        return ints(sorted(found))

    def are_held(self, ids: Ints) -> Flags:
        """Tell which stored atoms a link or a stream holds, in one pass and with no index."""
        held = np.zeros(self.dense_size, np.bool_)
        for first in range(0, self._table.size, 1 << 21):
            atoms = np.arange(first, min(first + (1 << 21), self._table.size))
            held[self.dense(self.members(atoms[self.is_alive(atoms)])[0])] = True
        held[self._positions.held_tokens()] = True
        return held[ids]

    def ever_had(self, codes: Collection[int]) -> bool:
        """Return False if no atom of these types was ever stored. This needs no lock."""
        return not self._table.codes().isdisjoint(codes)

    def link_codes(self, codes: Collection[int] | None = None) -> tuple[list[int], list[int]]:
        """Return the ordered and the unordered link types, among these, that may have links."""
        known = IncomingIndex.of(self._table).widths(self._table).keys()
        used = {*known, TOKEN_LINK, EVALUATION_LINK} if codes is None else codes
        return [c for c in used if not c & UNORDERED], [c for c in used if c & UNORDERED]

    def _maps(self, codes: Collection[int] | None, position: int | None) -> list[Multimap]:
        return IncomingIndex.of(self._table).maps(self._table, codes, position)

    def _places(self, codes: Collection[int] | None, position: int | None) -> list[tuple[int, int]]:
        if not self._positions.size:
            return []
        if codes is None and position is None:
            return _COMPUTED_PLACES
        return [
            (code, place)
            for code, place in _COMPUTED_PLACES
            if (codes is None or code in codes) and position in (None, place)
        ]

"""Streams that are held as a row of token ids, whose atoms are computed. A stream is its node's id.

The functions take and give atom ids and indexes into a stream, so no caller sees a position. An
index is the number in an instance's name, which stays when the instances before it are removed.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.storage import row_changes
from atomese.storage.codes import FIRST_COMPUTED, MISSING, TOKEN_INSTANCE
from atomese.storage.positions import (
    INSTANCE,
    LABEL,
    ROLE_TYPES,
    Positions,
    atom_ids,
    parse_instance_name,
    split_ids,
)
from atomese.storage.segments import StreamRow
from atomese.storage.store import Store
from atomese.support.arrays import Codes, Flags, Ints, distinct, ints, joined, offsets_of, ranges


class RowChain:
    """A stream that is just its row, read by places from its first instance.

    It is valid until an atom is added or removed.
    """

    __slots__ = ("_first", "_row", "_store", "_stream", "dropped", "length", "origin")

    def __init__(self, store: Store, stream: int, row: StreamRow) -> None:
        self._store = store
        self._stream = stream
        self._row = row
        self.dropped = row.low
        self.length = row.high - row.low
        self.origin = row.origin
        is_one_run = len(row.segments) == 1
        self._first = self._store._positions.segments.at(row, row.low) if is_one_run else MISSING

    def instance(self, at: int) -> int:
        if self._first != MISSING:
            return FIRST_COMPUTED + 3 * (self._first + at)
        return FIRST_COMPUTED + 3 * self._store._positions.segments.at(self._row, self.dropped + at)

    def token(self, at: int) -> int:
        return self._store._positions.token_at((self.instance(at) - FIRST_COMPUTED) // 3)

    def _runs(self, start: int, stop: int) -> tuple[Ints, Ints]:
        stop = min(stop, self.length)
        if self._first != MISSING:
            return ints([self._first + start]), ints([max(stop - start, 0)])
        return self._store._positions.segments.between(
            self._row, self.dropped + start, self.dropped + stop
        )

    def instances(self, start: int, stop: int) -> Ints:
        if self._first != MISSING:
            return np.arange(self.instance(start), self.instance(min(stop, self.length)), 3)
        return atom_ids(ranges(*self._runs(start, stop)), INSTANCE)

    def tokens(self, start: int, stop: int) -> NDArray[Any]:
        return self._store._positions.tokens.read(*self._runs(start, stop))

    def index(self, atom: int) -> int:
        """Return where an instance is, or MISSING."""
        position, role = divmod(atom - FIRST_COMPUTED, 3)
        if position < 0 or role != INSTANCE or not self._store._positions.alive.item(3 * position):
            return MISSING
        stream, index = self._store._positions.segments.place_of(position)
        return index - self.dropped if stream == self._stream else MISSING


def row_of(store: Store, stream: int) -> StreamRow | None:
    """Return a stream's row, which it has while one of its computed instances is in the space."""
    return store._positions.row(stream)


def streams(store: Store) -> Ints:
    """Return the streams that have a row, even if their node was removed."""
    return ints([*store._positions.plain, *store._positions.edited])


def broken_streams(store: Store) -> Ints:
    """Return the streams whose row has lost an atom between its first instance and its last."""
    return ints([stream for stream, row in store._positions.edited.items() if not row.is_whole])


def have_rows(store: Store, nodes: Ints) -> Flags:
    return store._positions.have_rows(nodes)


def growth(store: Store, stream: int) -> Hashable:
    """Return a value that changes whenever a stream's row gains positions, or is gone."""
    row = row_of(store, stream)
    return row and (row.segments[-1], store._positions.segments.stops.item(row.segments[-1]))


def instances_of(store: Store, nodes: Ints) -> tuple[Ints, Ints]:
    """Like `tokens_of`, for the instances. Those removed from inside a row are among them."""
    starts, lengths, bounds = store._positions.runs(nodes)
    instances = ranges(starts, lengths)
    instances *= 3  # This is `atom_ids`, in place, since a corpus may have very many.
    instances += FIRST_COMPUTED + INSTANCE
    return instances, offsets_of(lengths)[bounds]


def _is_in_a_row(positions: Positions, parts: list[NDArray[np.uint32]]) -> bool:
    """Tell whether any of a token's positions is left, without listing those of a common one."""
    is_alive = positions.alive.item
    # Streams are mostly removed in order, so the last or the first position is likely to be left.
    for part in parts:
        if is_alive(3 * part.item(-1) + LABEL) or is_alive(3 * part.item(0) + LABEL):
            return True
    return any(positions.alive[3 * ints(part) + LABEL].any() for part in parts)


def instances_named_for(store: Store, tokens: Ints) -> Ints:
    """Return the computed instances in the space whose names spell these tokens."""
    if not store._positions.size:
        return ints([])
    instances = atom_ids(store._positions._token_index().get(tokens)[1], INSTANCE)
    return instances[store.is_alive(instances)]


def are_held(store: Store, tokens: Ints) -> Flags:
    """Tell which tokens a row or a stored link holds."""
    positions = store._positions
    positions_of = positions._token_index().of_key
    held = [
        _is_in_a_row(positions, positions_of(token))
        or len(store._stored_incoming_of(token, None, None)) > 0
        for token in tokens.tolist()
    ]
    return np.array(held, np.bool_)


def tokens_of(store: Store, nodes: Ints) -> tuple[Codes, Ints]:
    """Return the tokens of whole rows end to end, and the bounds of each stream's."""
    starts, lengths, bounds = store._positions.runs(nodes)
    return store._positions.tokens.read(starts, lengths), offsets_of(lengths)[bounds]


def instances_at(store: Store, nodes: Ints, which: Ints, offsets: Ints | int) -> Ints:
    """Return the instance at each offset from the first of the whole row `nodes[which]`."""
    starts, lengths, bounds = store._positions.runs(nodes)
    before = offsets_of(lengths)
    at = before[bounds[which]] + offsets
    runs = before.searchsorted(at, "right") - 1
    return atom_ids(starts[runs] + at - before[runs], INSTANCE)


def instances_by_index(store: Store, nodes: Ints, which: Ints, indexes: Ints) -> Ints:
    """Return the instance with each index in the row `nodes[which]`, or MISSING."""
    with_rows = have_rows(store, nodes).nonzero()[0]
    if not len(with_rows):
        return np.full(len(which), MISSING)
    starts, lengths, bounds = store._positions.runs(nodes[with_rows])
    # One sorted key for each run, made of its row and its first index. Rows are 2**33 apart.
    firsts = (
        np.repeat(with_rows, np.diff(bounds)) << 33 | store._positions.segments.places(starts)[1]
    )
    starts = starts[lengths > 0]
    firsts = firsts[lengths > 0]
    lengths = lengths[lengths > 0]
    wanted = which << 33 | indexes
    runs = firsts.searchsorted(wanted, "right") - 1
    offsets = wanted - firsts[runs]
    is_inside = (offsets >= 0) & (offsets < lengths[runs])
    return atom_ids(np.where(is_inside, starts[runs] + offsets, MISSING), INSTANCE)


def tokens_at(store: Store, instances: Ints) -> Ints:
    """Return the token that each computed instance is named after."""
    return store._positions.tokens_at(split_ids(instances)[0])


def are_computed(ids: Ints) -> Flags:
    """Tell which atoms belong to a row."""
    return ids >= FIRST_COMPUTED


def places(store: Store, ids: Ints) -> tuple[Ints, Ints]:
    """Return the stream of each computed atom, and its index there."""
    return store._positions.segments.places(split_ids(ids)[0])


def stream_at(store: Store, atom: int) -> int:
    """Return the stream of one computed atom."""
    return store._positions.segments.place_of((atom - FIRST_COMPUTED) // 3)[0]


def keepsake(store: Store) -> object:
    """Return what a result must hold for its computed atoms to keep their names after removal."""
    return store._positions.tokens


def check_room(store: Store, more: int) -> None:
    store._positions.segments.check_room(more)


def add_rows(store: Store, nodes: Ints, indexes: Ints, lengths: Ints, tokens: NDArray[Any]) -> None:
    """Give streams that have no row runs of the tokens, each of a length and from an index on."""
    undo = store._begin_change().undo
    positions = store._contents.writable_positions()
    store._contents.live[0] += row_changes.add_rows(
        positions, undo, nodes, indexes, lengths, tokens
    )
    store._derived.note(nodes)


def append(store: Store, stream: int, tokens: NDArray[Any]) -> None:
    """Add tokens after the last instance of a stream's row."""
    undo = store._begin_change().undo
    positions = store._contents.writable_positions()
    row = positions.row(stream)
    assert row is not None, "the stream has no row"
    store._contents.live[0] += row_changes.append(positions, undo, stream, row, tokens)
    store._derived.note_one(stream)


def holders_of_row(store: Store, stream: int) -> Ints:
    """Return the stored links that hold a stream's node or an atom of its row."""
    first, stop = _id_range(store, stream)
    keys = [each.keys_between(first, stop) for each in store._maps(None, None)]
    of_node = store._stored_incoming_of(stream, None, None)
    if not any(map(len, keys)):
        return ints(of_node)
    held = _in_row(store, stream, distinct(joined(keys)))
    links = store.incoming(held)[1] if len(held) else held
    return np.append(of_node, links[~are_computed(links)])


def remove_row(store: Store, stream: int) -> None:
    """Remove a whole row that no stored link holds, without listing its atoms."""
    first, stop = _id_range(store, stream)
    near = store._positions.counts.nonzero(first - FIRST_COMPUTED, stop - FIRST_COMPUTED)
    if len(near):
        counted = _in_row(store, stream, near + FIRST_COMPUTED)
        store.increment(counted, -store.counts(counted))
    valued = _in_row(store, stream, store._contents.values.ids_between(first, stop))
    undo = store._begin_change().undo
    positions = store._contents.writable_positions()
    row = positions.row(stream)
    assert row is not None, "the stream has no row"
    if len(valued):
        store._contents.values.clear(undo, valued)
    row_changes.drop(positions, undo, stream, row)
    store._contents.live[0] -= row.atoms
    store._derived.note_one(stream)
    store._derived.expire(removal=True)
    store._free_positions()


def _id_range(store: Store, stream: int) -> tuple[int, int]:
    """Return a range of ids that has all the atoms of a stream's row."""
    row = row_of(store, stream)
    assert row is not None, "the stream has no row"
    chain = RowChain(store, stream, row)
    return chain.instance(0), chain.instance(chain.length - 1) + len(ROLE_TYPES)


def _in_row(store: Store, stream: int, ids: Ints) -> Ints:
    ids = ids[are_computed(ids)]
    if not len(ids):
        return ids
    ids = ids[store.is_alive(ids)]
    return ints(ids[places(store, ids)[0] == stream])


class _Claims:
    def __init__(self) -> None:
        self.by_stream: defaultdict[str, set[int]] = defaultdict(set)
        self.seen = 0

    def cut_back(self, size: int) -> None:
        if self.seen > size:
            self.by_stream = defaultdict(set)
            self.seen = 0


def claims(store: Store) -> dict[str, set[int]]:
    """Map a stream's name to the stored instances, removed or not, that are named for it."""
    table = store._table
    found: _Claims = table.derived.get(_Claims) or table.derived.setdefault(_Claims, _Claims())
    size = table.size
    if found.seen < size:
        instances = table.of_type(TOKEN_INSTANCE, found.seen, size)
        if len(instances):
            for instance, name in zip(instances.tolist(), table.names(instances), strict=True):
                parsed = parse_instance_name(name)
                if parsed:
                    found.by_stream[parsed[1]].add(instance)
        found.seen = size
    return found.by_stream

"""Streams that are held as a row of token ids, whose atoms are computed. A stream is its node's id.

The functions take and give atom ids and indexes into a stream, so no caller sees a position.
"""

from collections import defaultdict
from functools import partial

import numpy as np

from atomese.storage.codes import EVALUATION_LINK, FIRST_COMPUTED, TOKEN_INSTANCE
from atomese.storage.positions import INSTANCE, atom_ids, parse_instance_name, split_ids
from atomese.storage.store import Store
from atomese.support.arrays import Flags, Ints, ints


def streams(store: Store) -> Ints:
    """Return the streams that have a row, removed or not."""
    return ints(list(store._positions.chains))


def edited_streams(store: Store) -> Ints:
    """Return the streams that may have lost an atom of their row."""
    return ints(list(store._positions.edited))


def length(store: Store, stream: int) -> int:
    """Return the length of a stream's row; 0 if it has none."""
    return store._positions.length(stream)


def have_rows(store: Store, nodes: Ints) -> Flags:
    return np.fromiter(map(store._positions.chains.__contains__, nodes.tolist()), np.bool_)


def is_whole(store: Store, stream: int) -> bool:
    """Tell whether a stream has a row, with all its atoms, and no step that is stored beside it."""
    positions = store._positions
    if stream not in positions.chains or not store.holds(stream):
        return False
    if stream in positions.edited:
        flags = positions.alive[: 3 * positions.size].reshape(-1, 3)[positions.of_stream(stream)]
        if np.count_nonzero(flags) < flags.size - 1:  # No step leads to the first instance.
            return False
    return not len(store._stored_incoming_of(stream, (EVALUATION_LINK,), 0))


def instance_at(store: Store, stream: int, index: int) -> int:
    return FIRST_COMPUTED + 3 * store._positions.at(stream, index)


def token_at(store: Store, stream: int, index: int) -> int:
    return store._positions.tokens.item(store._positions.at(stream, index))


def part(store: Store, stream: int, start: int, stop: int) -> tuple[Ints, Ints]:
    """Return the instances, removed or not, and the tokens of a range of a stream's row."""
    positions = store._positions.between(stream, start, stop)
    return atom_ids(positions, INSTANCE), ints(store._positions.tokens[positions])


def tokens_of(store: Store, nodes: Ints) -> tuple[Ints, Ints]:
    """Return the tokens of whole rows end to end, and the bounds of each stream's."""
    positions, bounds = store._positions.of_streams(nodes)
    return ints(store._positions.tokens[positions]), bounds


def are_computed(ids: Ints) -> Flags:
    """Tell which atoms belong to a row."""
    return ids >= FIRST_COMPUTED


def places(store: Store, ids: Ints) -> tuple[Ints, Ints]:
    """Return the stream of each computed atom, and its index there."""
    return store._positions.places(split_ids(ids)[0])


def check_room(store: Store, more: int) -> None:
    store._positions.check_room(more)


def extend(store: Store, nodes: Ints, indexes: Ints, lengths: Ints, tokens: Ints) -> None:
    """Give each stream `length` of the tokens, from its index on. Index 0 starts a row afresh."""
    journal, positions = store._begin_change(), store._writable_positions()
    journal.undo.append(partial(positions.truncate, positions.size, positions.segment_count))
    store._live[0] += positions.extend(nodes, indexes, lengths, np.asarray(tokens, np.uint32))


class _Claims:
    def __init__(self) -> None:
        self.by_stream: defaultdict[str, set[int]] = defaultdict(set)
        self.seen = 0


def claims(store: Store) -> dict[str, set[int]]:
    """Map a stream's name to the stored instances, removed or not, that are named for it."""
    table = store._table
    found: _Claims = table.derived.get(_Claims) or table.derived.setdefault(_Claims, _Claims())
    if found.seen < (size := table.size):
        if len(instances := table.of_type(TOKEN_INSTANCE, found.seen, size)):
            for instance, name in zip(instances.tolist(), table.names(instances), strict=True):
                if parsed := parse_instance_name(name):
                    found.by_stream[parsed[1]].add(instance)
        found.seen = size
    return found.by_stream

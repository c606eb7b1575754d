"""Reading what lies around very many instances at once, as a concordance has to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from atomese.storage import compact
from atomese.storage.codes import MISSING
from atomese.storage.segments import StreamRow
from atomese.storage.store import Store
from atomese.streams import chains
from atomese.support.arrays import Flags, Ints, among_sorted, distinct, ints, offsets_of, ranges

_FEW = 8  # So many are read more quickly one by one than as arrays.


class Stretches(NamedTuple):
    """The instances and the tokens of some stretches of streams, end to end."""

    instances: Ints
    tokens: Ints
    bounds: Ints


def _compact_among(store: Store, streams: Ints) -> tuple[Flags, Ints]:
    """Tell which streams are compact, and list those once each. A stream may repeat."""
    once = distinct(streams)
    rows = once[chains.surely_compact(store, once)]
    return among_sorted(streams, rows), rows


def _rows_of(store: Store, streams: Ints) -> Iterator[StreamRow]:
    return filter(None, (compact.row_of(store, stream) for stream in streams.tolist()))


def located(store: Store, instances: Ints) -> tuple[Ints, Ints]:
    """Return each instance's stream and its index there now, or MISSING if it was removed."""
    streams = np.full(len(instances), MISSING)
    indexes = np.full(len(instances), MISSING)
    is_left = np.ones(len(instances), np.bool_)
    if len(instances) > _FEW:
        at = (compact.are_computed(instances) & store.is_alive(instances)).nonzero()[0]
        nodes, numbers = compact.places(store, instances[at])
        is_row, rows = _compact_among(store, nodes)
        at = at[is_row]
        streams[at] = nodes[is_row]
        # The number in an instance's name still counts the instances that were removed before it.
        lost = ints([row.low for row in _rows_of(store, rows)])
        indexes[at] = numbers[is_row] - lost[rows.searchsorted(streams[at])]
        is_left[at] = False
    for place in is_left.nonzero()[0].tolist():
        instance = instances.item(place)
        stream = chains.stream_of(store, instance) if store.holds(instance) else MISSING
        if stream != MISSING:
            streams[place] = stream
            indexes[place] = chains.chain_of(store, stream).index(instance)
    return streams, indexes


def read(store: Store, streams: Ints, starts: Ints, stops: Ints) -> Stretches:
    """Read a range of indexes of each stream, or as much of it as the stream has."""
    starts = np.maximum(starts, 0)
    lengths = np.maximum(stops - starts, 0)
    is_row = np.zeros(len(streams), np.bool_)
    rows = ints([])
    if len(streams) > _FEW:
        is_row, rows = _compact_among(store, streams)
    others = {
        at: chains.chain_of(store, streams.item(at)) for at in (~is_row).nonzero()[0].tolist()
    }
    sizes = np.empty(len(streams), np.int64)
    sizes[~is_row] = [chain.length for chain in others.values()]
    which = rows.searchsorted(streams[is_row])
    if len(rows):
        sizes[is_row] = ints([row.high - row.low for row in _rows_of(store, rows)])[which]
    lengths = np.minimum(lengths, np.maximum(sizes - starts, 0))

    bounds = offsets_of(lengths)
    found = Stretches(np.empty(bounds[-1], np.int64), np.empty(bounds[-1], np.int64), bounds)
    if len(rows):
        indexes = ranges(starts[is_row], lengths[is_row])
        instances = compact.instances_at(store, rows, which.repeat(lengths[is_row]), indexes)
        in_rows = is_row.repeat(lengths)
        found.instances[in_rows] = instances
        found.tokens[in_rows] = compact.tokens_at(store, instances)
    for at, chain in others.items():
        start = starts.item(at)
        stop = start + lengths.item(at)
        found.instances[bounds[at] : bounds[at + 1]] = chain.instances(start, stop)
        found.tokens[bounds[at] : bounds[at + 1]] = chain.tokens(start, stop)
    return found

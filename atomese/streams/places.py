"""From many instances at once to where they are in their streams."""

import numpy as np

from atomese.storage import compact
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.streams.chains import chain_of, stream_of, surely_compact
from atomese.support.arrays import Ints, among, distinct


def places_of(store: Store, instances: Ints) -> tuple[Ints, Ints]:
    """Return the stream of each instance and its index there now; MISSING for one in no stream."""
    streams, indexes = np.full((2, len(instances)), MISSING)
    computed = compact.are_computed(instances)
    streams[computed], indexes[computed] = compact.places(store, instances[computed])
    once = distinct(streams[computed])
    rows = once[surely_compact(store, once)]
    is_row = among(streams, rows)
    # The index in an instance's name still counts the instances that were removed in front.
    dropped = compact.places(store, compact.instances_at(store, rows, np.arange(len(rows)), 0))[1]
    indexes[is_row] -= dropped[rows.searchsorted(streams[is_row])]
    for at in (~is_row).nonzero()[0].tolist():
        instance = instances.item(at)
        stream = stream_of(store, instance)
        indexes[at] = MISSING if stream == MISSING else chain_of(store, stream).index(instance)
        streams[at] = MISSING if indexes[at] == MISSING else stream
    return streams, indexes

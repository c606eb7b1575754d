"""Finding the scenes and entities stored over a stream, and their instances' positions."""

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, ints


def whole(stream: Stream, what: str) -> Stream:
    """Return a stream, or refuse a slice of one."""
    entire = Stream(stream.space, stream._node)
    if stream._indexes() != entire._indexes():
        raise AtomeseValueError(f"{what} belong to a whole stream, and this is a slice")
    return entire


def instance_index(stream: Stream) -> tuple[Ints, Ints, Ints]:
    """Return a stream's instances in order, the same sorted by id, and the positions of those."""

    def build() -> tuple[Ints, Ints, Ints]:
        instances = stream.instances()._ids
        order = ints(instances.argsort(kind="stable"))
        return instances, instances[order], order

    return stream._store.cached(("instance index", stream._node), build, counts=False)


def positions_in(stream: Stream, instances: Ints) -> Ints:
    """Return where each instance is in a stream, or MISSING."""
    _, known, positions = instance_index(stream)
    at = known.searchsorted(instances).clip(max=len(known) - 1)
    return np.where(known[at] == instances, positions[at], MISSING)


def links_over(stream: Stream, kind: AtomType) -> Ints:
    """Return a stream's SceneLinks or EntityLinks, which start with its name."""
    links = stream._store.incoming_of(stream._node, (kind._code,), 0)
    return ints(links[stream._store.arities(links) == 3])

"""Pickling streams with the part of their space that they need, and nothing else of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.errors import AtomeseValueError
from atomese.storage.codes import LINK_TYPE_NODE, MISSING
from atomese.storage.compact import RowChain
from atomese.storage.store import Store
from atomese.storage.translation import translate
from atomese.streams import chains, editing
from atomese.streams.excerpts import Excerpt, add_excerpt, excerpt_of
from atomese.support.arrays import ints

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.stream import Stream


class Landing:
    """Where the streams that one pickle took from one space come together again.

    Pickle writes an object once however often it is referred to. So the streams of a plain list,
    though each is pickled apart, find the same Landing when they are loaded.
    """

    def __init__(self, new_space: Callable[[], AtomSpace]) -> None:
        self._new_space = new_space
        self.space: AtomSpace | None = None

    def receive(self, part: AtomSpace) -> AtomSpace:
        """Return the space in which a part's streams now are."""
        if self.space is None:
            self.space = part
            return part
        try:
            _merge_once(part, self.space)
        except AtomeseValueError:  # Such as two slices of one stream, which stay apart.
            return part
        return self.space

    def receive_excerpt(self, excerpt: Excerpt) -> AtomSpace:
        """Return the space in which an excerpt now is a stream."""
        space = self.space
        if space is not None and _add_if_new(space._store, excerpt):
            return space
        part = self._new_space()
        _add_if_new(part._store, excerpt)
        return self.receive(part)


@writing
def _add_if_new(store: Store, excerpt: Excerpt) -> bool:
    is_new = store.find_node(LINK_TYPE_NODE, excerpt.name) == MISSING
    if is_new:
        add_excerpt(store, excerpt)
    return is_new


@writing
def _merge_once(part: AtomSpace, target: AtomSpace) -> None:
    """Merge, without adding again the counts of atoms that an earlier part brought."""
    store = part._store
    ids = store.ids()
    counted = ids[store.counts(ids) != 0]
    known = counted[reading(translate)(store, counted, target._store, add=False) >= 0]
    store.increment(known, -store.counts(known))
    target.merge(part)


# By the id of a space. An entry lasts as long as the pickler that refers to it.
_landings: WeakValueDictionary[int, Landing] = WeakValueDictionary()


class Packed(NamedTuple):
    """Some streams as a part of their space, with the name and any slice's indexes of each."""

    landing: Landing
    part: AtomSpace
    names: list[str]
    windows: list[range | None]

    def unpack(self) -> list[Stream]:
        space = self.landing.receive(self.part)
        wholes = space.streams[:] if space is self.part else map(space.stream, self.names)
        by_name = {stream.name: stream for stream in wholes}
        return [
            by_name[name] if window is None else by_name[name]._slice(window)
            for name, window in zip(self.names, self.windows, strict=True)
        ]


class PackedExcerpt(NamedTuple):
    """One stream as an excerpt, with its indexes there if it is a slice."""

    landing: Landing
    excerpt: Excerpt
    window: range | None

    def unpack(self) -> list[Stream]:
        whole = self.landing.receive_excerpt(self.excerpt).stream(self.excerpt.name)
        return [whole if self.window is None else whole._slice(self.window)]


def _landing_of(space: AtomSpace) -> Landing:
    landing = _landings.get(id(space))
    if landing is None:
        # This layer cannot import AtomSpace. A part is one, even if it was taken from a frame.
        empty, _ = space._copy_part(ints([]))
        landing = _landings.setdefault(id(space), Landing(type(empty)))
    return landing


def _shifted(indexes: range, lost: int) -> range:
    return range(indexes.start - lost, indexes.stop - lost, indexes.step)


@reading
def pack_one(space: AtomSpace, stream: Stream) -> Packed | PackedExcerpt:
    """Like `pack`, and quick for a short stream, since those of a plain list are pickled apart."""
    chain = chains.chain_of(space._store, stream._node)
    indexes = stream._indexes()
    if isinstance(chain, RowChain) and indexes:
        start, last = sorted((indexes[0], indexes[-1]))
        excerpt = excerpt_of(space._store, stream._node, chain, start, last + 1)
        if excerpt is not None:
            window = None if stream._window is None else _shifted(indexes, start)
            return PackedExcerpt(_landing_of(space), excerpt, window)
    return pack(space, [stream])


@reading
def pack(space: AtomSpace, streams: Sequence[Stream]) -> Packed:
    """Copy some streams of a space. Of a slice, only the stretch that it covers is copied."""
    store = space._store
    nodes = ints([stream._node for stream in streams])
    wholes = {stream._node for stream in streams if stream._window is None}
    covered: dict[int, list[int]] = {}  # The outermost indexes of the slices of each other stream.
    for stream in streams:
        if stream._node not in wholes:
            indexes = stream._indexes()
            covered.setdefault(stream._node, []).extend([*indexes[:1], *indexes[-1:]])

    atoms = [nodes, chains.instances_of(store, ints(sorted(wholes)))]
    for node, ends in covered.items():
        if ends:
            atoms.append(chains.chain_of(store, node).instances(min(ends), max(ends) + 1))
    part, copies = space._copy_part(np.concatenate(atoms))

    windows: list[range | None] = []
    for stream, copy in zip(streams, copies[: len(streams)].tolist(), strict=True):
        if stream._window is None:
            windows.append(None)
            continue
        lost = min(covered.get(stream._node, []), default=0)
        windows.append(_shifted(stream._indexes(), lost))
        if covered.get(stream._node) == []:
            writing(editing.mark_empty)(part._store, copy, stream.level)
    return Packed(_landing_of(space), part, store.names(nodes), windows)

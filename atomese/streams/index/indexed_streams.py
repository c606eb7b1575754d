"""The streams that an index covers, each under a key, and how their tokens are read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.streams import chains
from atomese.support.arrays import Ints, group, ints, offsets_of
from atomese.support.checks import wrong_type

if TYPE_CHECKING:
    from atomese.streams.stream import Stream


Mark: TypeAlias = tuple[int, range | None, tuple[int, ...]]  # A Stream's node, window and ends.


class Span(NamedTuple):
    """Which part of a row a stream is. While the row stays, so does the token at each place."""

    row: Hashable
    start: int
    stop: int


class IndexedStreams:
    """All the streams of a space, whichever those are at the time. A stream's key is its node."""

    marks: list[Mark] | None = None
    has_steps = False  # Whether one is a slice with a step, in which neighbours are not such.

    def node(self, key: int) -> int:
        return key

    def keys_of(self, nodes: list[int]) -> list[int]:
        return nodes

    def indexes(self, store: Store, key: int) -> range:
        """Return which part of its whole stream a member is, or raise why it cannot be read."""
        return range(chains.chain_of(store, key).length)

    def levels(self, store: Store) -> dict[int, int]:
        """Return each stream's level code, or MISSING if it cannot be read."""
        nodes = chains.all_streams(store)
        return dict(zip(nodes.tolist(), chains.level_codes(store, nodes).tolist(), strict=True))

    def level(self, store: Store, key: int) -> int | None:
        """Like `levels` for one stream, with None if there is no such stream."""
        if not chains.is_stream(store, key):
            return None
        return chains.level_codes(store, ints([key])).item()

    def tokens(self, store: Store, keys: Ints) -> tuple[Any, Ints]:
        """Return the streams' tokens end to end, and the bounds of each one's."""
        return chains.tokens_of(store, keys)

    def instances(self, store: Store, keys: Ints) -> Ints:
        """Return the streams' instances end to end."""
        return chains.instances_of(store, keys)

    def tokens_from(self, store: Store, key: int, start: int) -> Ints:
        chain = chains.chain_of(store, self.node(key))
        return chains.picked(chain.tokens, self.indexes(store, key)[start:])

    def span(self, store: Store, key: int) -> Span | None:
        """Return where a member lies in its row, or None for a slice that is not one run."""
        indexes = self.indexes(store, key)
        if indexes.step != 1:
            return None
        chain = chains.chain_of(store, self.node(key))
        first = chain.dropped + indexes.start
        return Span(chain.origin, first, first + len(indexes))

    def in_whole_streams(self, store: Store, keys: Ints, indexes: Ints) -> tuple[Ints, Ints]:
        """Turn places in members into the nodes of whole streams, and the indexes there."""
        return keys, indexes


def marks_of(store: Store, streams: list[Stream]) -> list[Mark]:
    """Describe a caller's streams by numbers alone, or refuse them."""
    kind = type(streams[0])
    space = streams[0].space
    for stream in streams:
        if type(stream) is not kind:
            raise wrong_type("each of the streams", "a Stream", stream)
        if stream.space is not space and stream._store is not store:
            raise AtomeseValueError("the streams are in different spaces; merge those first")
    return [(stream._node, stream._window, stream._ends) for stream in streams]


class ListedMembers(IndexedStreams):
    """Some streams and slices, of which one may be listed twice. A key is a place in the list.

    The store holds this, so it holds neither the space nor a Stream. A frame would otherwise keep
    its memory until the cycle collector ran.
    """

    marks: list[Mark]

    def __init__(self, marks: list[Mark]) -> None:
        self.marks = marks
        self._nodes = ints([node for node, _, _ in marks])
        self._is_slice = np.array([window is not None for _, window, _ in marks])
        self.has_steps = any(window and window.step != 1 for _, window, _ in marks)
        self._keys: defaultdict[int, list[int]] = defaultdict(list)
        for key, (node, _, _) in enumerate(marks):
            self._keys[node].append(key)

    def node(self, key: int) -> int:
        return self.marks[key][0]

    def keys_of(self, nodes: list[int]) -> list[int]:
        return [key for node in nodes for key in self._keys.get(node, ())]

    def indexes(self, store: Store, key: int) -> range:
        return chains.covered(store, *self.marks[key])[1]

    def levels(self, store: Store) -> dict[int, int]:
        is_plain = chains.surely_compact(store, self._nodes) & ~self._is_slice
        codes = np.full(len(is_plain), MISSING)
        codes[is_plain] = chains.level_codes(store, self._nodes[is_plain])
        codes[~is_plain] = [self.level(store, key) for key in (~is_plain).nonzero()[0].tolist()]
        return dict(enumerate(codes.tolist()))

    def level(self, store: Store, key: int) -> int:
        try:
            chain, _ = chains.covered(store, *self.marks[key])
        except (LookupError, AtomeseValueError):
            return MISSING
        return chains.level_of(store, self.node(key), chain)._code

    def tokens(self, store: Store, keys: Ints) -> tuple[Any, Ints]:
        if not self._is_slice[keys].any():
            return chains.tokens_of(store, self._nodes[keys])
        parts = [self.tokens_from(store, key, 0).astype(np.uint32) for key in keys.tolist()]
        return np.concatenate(parts), offsets_of(list(map(len, parts)))

    def instances(self, store: Store, keys: Ints) -> Ints:
        if not self._is_slice[keys].any():
            return chains.instances_of(store, self._nodes[keys])
        covered = (chains.covered(store, *self.marks[key]) for key in keys.tolist())
        return np.concatenate([chains.picked(chain.instances, part) for chain, part in covered])

    def in_whole_streams(self, store: Store, keys: Ints, indexes: Ints) -> tuple[Ints, Ints]:
        if self._is_slice[keys].any():
            found = group(keys)
            parts = [self.indexes(store, key) for key in keys[found.firsts].tolist()]
            starts = ints([part.start for part in parts])
            steps = ints([part.step if len(part) > 1 else 1 for part in parts])
            indexes = starts[found.ids] + steps[found.ids] * indexes
        return self._nodes[keys], indexes

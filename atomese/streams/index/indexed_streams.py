"""The streams that an index covers, each under a key, and how their tokens are read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias
from weakref import ref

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

    def node(self, key: int) -> int:
        return key

    def keys_of(self, nodes: list[int]) -> list[int]:
        return nodes

    def check(self, store: Store, key: int) -> None:
        """Raise the error of a stream that cannot be read."""
        chains.chain_of(store, key)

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

    def tokens_from(self, store: Store, key: int, start: int) -> Ints:
        return ints(chains.chain_of(store, key).tokens(start, 1 << 62))

    def span(self, store: Store, key: int) -> Span | None:
        return Span(*chains.span(store, key))

    def in_whole_streams(self, keys: Ints, indexes: Ints) -> tuple[Ints, Ints]:
        """Turn places in members into the nodes of whole streams, and the indexes there."""
        return keys, indexes


def marks_of(store: Store, streams: list[Stream]) -> list[Mark]:
    """Describe a caller's streams by numbers alone, or refuse them."""
    kind, space = type(streams[0]), streams[0].space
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

    def __init__(self, first: Stream, marks: list[Mark]) -> None:
        self.marks, self._space, self._make = marks, ref(first.space), type(first)
        self._keys: defaultdict[int, list[int]] = defaultdict(list)
        for key, (node, _, _) in enumerate(marks):
            self._keys[node].append(key)

    def _stream(self, key: int) -> Stream:
        space, (node, window, ends) = self._space(), self.marks[key]
        assert space is not None
        stream = self._make(space, node)
        stream._window, stream._ends = window, ends
        return stream

    def _is_slice(self, key: int) -> bool:
        return self.marks[key][1] is not None

    def node(self, key: int) -> int:
        return self.marks[key][0]

    def keys_of(self, nodes: list[int]) -> list[int]:
        return [key for node in nodes for key in self._keys.get(node, ())]

    def check(self, store: Store, key: int) -> None:
        len(self._stream(key))

    def levels(self, store: Store) -> dict[int, int]:
        nodes = ints([node for node, _, _ in self.marks])
        is_plain = chains.surely_compact(store, nodes)
        is_plain &= [window is None for _, window, _ in self.marks]
        codes = np.full(len(nodes), MISSING)
        codes[is_plain] = chains.level_codes(store, nodes[is_plain])
        codes[~is_plain] = [self.level(store, key) for key in (~is_plain).nonzero()[0].tolist()]
        return dict(enumerate(codes.tolist()))

    def level(self, store: Store, key: int) -> int:
        try:
            len(stream := self._stream(key))
        except (LookupError, AtomeseValueError):
            return MISSING
        return stream.level._code

    def tokens(self, store: Store, keys: Ints) -> tuple[Any, Ints]:
        if not any(map(self._is_slice, keys.tolist())):
            return chains.tokens_of(store, ints(list(map(self.node, keys.tolist()))))
        parts = [self.tokens_from(store, key, 0).astype(np.uint32) for key in keys.tolist()]
        return np.concatenate(parts), offsets_of(list(map(len, parts)))

    def tokens_from(self, store: Store, key: int, start: int) -> Ints:
        if self._is_slice(key):
            return self._stream(key)[start:].token_atoms()._ids
        return super().tokens_from(store, self.node(key), start)

    def span(self, store: Store, key: int) -> Span | None:
        whole = Span(*chains.span(store, self.node(key)))
        if not self._is_slice(key):
            return whole
        if (indexes := self._stream(key)._indexes()).step != 1 or not indexes:
            return None
        return Span(whole.row, whole.start + indexes.start, whole.start + indexes.stop)

    def in_whole_streams(self, keys: Ints, indexes: Ints) -> tuple[Ints, Ints]:
        def mapping(key: int) -> tuple[int, int, int]:
            part = self._stream(key)._indexes() if self._is_slice(key) else range(2)
            return self.node(key), part.start, part.step if len(part) > 1 else 1

        found = group(keys)
        rows = ints(list(map(mapping, keys[found.firsts].tolist())))
        nodes, starts, steps = rows.reshape(-1, 3)[found.ids].T
        return nodes, starts + steps * indexes

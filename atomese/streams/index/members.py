"""The streams that an index covers, each under a key, and how their tokens are read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.streams import chains
from atomese.support.arrays import Ints, group, ints, offsets_of
from atomese.support.checks import wrong_type

if TYPE_CHECKING:
    from atomese.streams.stream import Stream


class Span(NamedTuple):
    """Which part of a row a stream is. While the row stays, so does the token at each place."""

    row: Hashable
    start: int
    stop: int


class Members:
    """All the streams of a space, whichever those are at the time. A stream's key is its node."""

    streams: list[Stream] | None = None

    def node(self, key: int) -> int:
        return key

    def keys_of(self, nodes: list[int]) -> list[int]:
        return nodes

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
        return chains.read_part(store, key, start, 1 << 62).tokens

    def span(self, store: Store, key: int) -> Span | None:
        return Span(*chains.span(store, key))

    def in_whole_streams(self, keys: Ints, indexes: Ints) -> tuple[Ints, Ints]:
        """Turn places in members into the nodes of whole streams, and the indexes there."""
        return keys, indexes


class ListedMembers(Members):
    """Some streams and slices, of which one may be listed twice. A key is a place in the list."""

    streams: list[Stream]

    def __init__(self, store: Store, streams: list[Stream]) -> None:
        self.streams = list(streams)
        self._keys: defaultdict[int, list[int]] = defaultdict(list)
        for key, stream in enumerate(streams):
            if not isinstance(stream, type(streams[0])):
                raise wrong_type("each of the streams", "a Stream", stream)
            if stream._store is not store:
                raise AtomeseValueError("the streams are in different spaces; merge those first")
            self._keys[stream._node].append(key)

    def node(self, key: int) -> int:
        return self.streams[key]._node

    def keys_of(self, nodes: list[int]) -> list[int]:
        return [key for node in nodes for key in self._keys.get(node, ())]

    def levels(self, store: Store) -> dict[int, int]:
        nodes = ints([stream._node for stream in self.streams])
        codes, plain = (
            chains.level_codes(store, nodes).tolist(),
            chains.surely_compact(store, nodes),
        )
        for key, (stream, is_plain) in enumerate(zip(self.streams, plain.tolist(), strict=True)):
            if not is_plain or stream._window is not None:
                codes[key] = self.level(store, key)
        return dict(enumerate(codes))

    def level(self, store: Store, key: int) -> int:
        try:
            len(self.streams[key])
        except (LookupError, AtomeseValueError):
            return MISSING
        return self.streams[key].level._code

    def tokens(self, store: Store, keys: Ints) -> tuple[Any, Ints]:
        streams = [self.streams[key] for key in keys.tolist()]
        if all(stream._window is None for stream in streams):
            return chains.tokens_of(store, ints([stream._node for stream in streams]))
        parts = [stream.token_atoms()._ids.astype(np.uint32) for stream in streams]
        return np.concatenate(parts), offsets_of(list(map(len, parts)))

    def tokens_from(self, store: Store, key: int, start: int) -> Ints:
        return self.streams[key][start:].token_atoms()._ids

    def span(self, store: Store, key: int) -> Span | None:
        whole, indexes = Span(*chains.span(store, self.node(key))), self.streams[key]._indexes()
        if indexes.step != 1 or not indexes:
            return None
        return Span(whole.row, whole.start + indexes.start, whole.start + indexes.stop)

    def in_whole_streams(self, keys: Ints, indexes: Ints) -> tuple[Ints, Ints]:
        def mapping(stream: Stream) -> tuple[int, int, int]:
            part = range(1) if stream._window is None else stream._indexes()
            return stream._node, part.start, part.step if len(part) > 1 else 1

        found = group(keys)
        rows = ints([mapping(self.streams[key]) for key in keys[found.firsts].tolist()])
        nodes, starts, steps = rows.reshape(-1, 3)[found.ids].T
        return nodes, starts + steps * indexes

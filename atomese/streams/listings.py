"""Several streams at once: those of a space by name, and a list of some."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from atomese.atoms.access import InSpace, reading
from atomese.atoms.alphabet import is_integer
from atomese.display import html
from atomese.display.printing import clip, counted, preview, quote
from atomese.display.tables import Table, Tabular, selected
from atomese.errors import AtomeseIndexError, AtomeseKeyError, AtomeseValueError
from atomese.storage.codes import LINK_TYPE_NODE, MISSING
from atomese.streams import chains
from atomese.streams.annotating import LayeredStreams
from atomese.streams.pickling import Packed, pack
from atomese.streams.stream import Stream, streams_at
from atomese.support.arrays import Ints, ints
from atomese.support.checks import instance

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


class StreamList(LayeredStreams, Tabular, list[Stream]):
    """A list of streams, as a slice of `AtomSpace.streams` gives. `in` takes a stream or a name."""

    def __getitem__(self, index: Any) -> Any:
        at = selected(index, len(self), "stream")
        if isinstance(at, int):
            return super().__getitem__(at)
        return StreamList(self[i] for i in np.arange(len(self))[at])

    def __contains__(self, item: object) -> bool:
        return any(item in (stream, stream.name) for stream in self)

    def _searched(self) -> tuple[AtomSpace, list[Stream]]:
        if not self:
            raise AtomeseValueError("the list of streams is empty, so there is nothing to read")
        return self[0].space, self

    def table(self) -> Table:
        """Return a row for each stream: its `name`, the name of its `level`, and its `length`."""
        names = [each.name for each in self]
        levels = [each.level.name for each in self]
        return Table({"name": names, "level": levels, "length": ints(list(map(len, self)))})

    def __reduce__(self) -> tuple[Any, ...]:
        if not self or any(stream.space is not self[0].space for stream in self):
            return StreamList, (list(self),)
        return _unpickled, (pack(self[0].space, self),)

    def __copy__(self) -> StreamList:
        return StreamList(self)

    def __repr__(self) -> str:
        return _listing((stream.name for stream in self), len(self))


def _unpickled(packed: Packed) -> StreamList:
    return StreamList(packed.unpack())


def _listing(names: Iterable[str], length: int) -> str:
    listed = preview(map(quote, names), length)
    return f"<{counted(length, 'stream')}{': ' if listed else ''}{listed}>"


class Streams(InSpace, LayeredStreams, Tabular, Mapping[str, Stream]):
    """A live mapping of a space's streams by name, oldest first.

    Iterating gives the names, as for any mapping, and `values` gives the streams. An int picks a
    stream by its place, and a slice gives a list of streams. Both the mapping and a slice have
    `to_pandas`.

    Attributes
    ----------
    space : AtomSpace
        The space that holds the streams.
    """

    def __init__(self, space: AtomSpace) -> None:
        self.space = space

    @reading
    def _nodes(self) -> Ints:
        return chains.all_streams(self._store)

    @reading
    def _find(self, name: str) -> int:
        node = self._store.find_node(LINK_TYPE_NODE, name)
        return node if chains.is_stream(self._store, node) else MISSING

    @overload
    def __getitem__(self, name: str | int) -> Stream: ...
    @overload
    def __getitem__(self, name: slice) -> StreamList: ...
    @reading
    def __getitem__(self, name: str | int | slice) -> Stream | StreamList:
        if isinstance(name, slice):
            return self._at(self._nodes()[selected(name, len(self), "stream")])
        if is_integer(name):
            at = int(name)
            if not -len(self) <= at < len(self):
                raise AtomeseIndexError(f"there is no stream {at}; the space has {self!r}")
            return Stream(self.space, self._nodes().item(at))
        name = instance("a stream's name", name, str)
        node = self._find(name)
        if node == MISSING:
            raise AtomeseKeyError(f"no stream is named {clip(quote(name))}; the space has {self!r}")
        return Stream(self.space, node)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._find(name) != MISSING

    def __iter__(self) -> Iterator[str]:
        return iter(self._store.names(self._nodes()))

    def __len__(self) -> int:
        return len(self._nodes())

    def values(self) -> ValuesView[Stream]:
        """Return the streams as they are now, without looking each up by its name."""
        return dict(enumerate(self[:])).values()

    def _searched(self) -> tuple[AtomSpace, None]:
        return self.space, None

    def _at(self, nodes: Ints) -> StreamList:
        return StreamList(streams_at(self.space, nodes.tolist()))

    @reading
    def table(self) -> Table:
        """Return a row for each stream: its `name`, the name of its `level`, and its `length`."""
        return self[:].table()

    @reading
    def __reduce__(self) -> tuple[Any, ...]:
        return Streams, (pack(self.space, self[:]).part,)

    def __copy__(self) -> Streams:
        return self

    def __repr__(self) -> str:
        return _listing(self._store.names(self._nodes()[:6]), len(self))

    def _html(self) -> str:
        return html.table(["name", "level", "length"], self[: html.ROWS].table(), len(self))

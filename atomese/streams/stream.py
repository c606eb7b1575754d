"""Streams as users see them: sequences of TokenInstance atoms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import reading, writing
from atomese.atoms.atom import Atom, AtomArray, atom_of
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, TYPE_OF_NAME, AtomType, Token
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import clip, counted, preview, quote
from atomese.errors import AtomeseError, AtomeseIndexError, AtomeseKeyError, AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import (
    EVALUATION_LINK,
    LINK_TYPE_NODE,
    MISSING,
    TOKEN_LINK,
)
from atomese.storage.store import Store
from atomese.streams import chains, concordance, editing, timestamps
from atomese.streams.clocks import Time
from atomese.support.arrays import Ints, ints
from atomese.support.checks import instance, integer

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


class Stream(Shown, Sequence[Atom]):
    """A live view of one stream's TokenInstance atoms, in order. A slice is a view too.

    >>> stream = AtomSpace().add_stream("abracadabra", name="s")
    >>> stream[1], stream.next(stream[1]), stream[4:7].tokens()
    ((TokenInstance "b@s:1"), (TokenInstance "r@s:2"), ['c', 'a', 'd'])
    """

    __slots__ = ("_chain", "_node", "_version", "_window", "space")

    def __init__(self, space: AtomSpace, node: int, window: range | None = None) -> None:
        store = getattr(space, "_store", None)
        known = (
            isinstance(store, Store)
            and type(node) is int
            and 0 <= node < 2**32
            and store.knows(ints([node]))
        )
        if (
            not known
            or space._store.type_of(node) != LINK_TYPE_NODE
            or not isinstance(window, range | None)
        ):
            raise AtomeseValueError("streams come from a space: use add_stream, or stream(name)")
        self.space, self._node, self._window = space, node, window
        self._chain: chains.Chain | None = None  # None while the stream is compact.
        self._version: object = None

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.space._store

    @property
    def name(self) -> str:
        """The name of the stream's LinkTypeNode."""
        return self._store.name_of(self._node)

    def _indexes(self) -> range:
        """Return the part of the whole stream that this covers. Call this under `reading`."""
        store, node = self._store, self._node
        if self._version != (store, store.structure_version):
            if chains.is_compact(store, node):
                self._chain = None
            elif chains.is_stream(store, node):
                self._chain = chains.read_chain(store, node)
            else:
                raise AtomeseKeyError(f"the stream {quote(self.name)} was removed from the space")
            self._version = store, store.structure_version
        length = compact.length(store, node) if self._chain is None else len(self._chain.tokens)
        if self._window and max(self._window[0], self._window[-1]) >= length:
            raise AtomeseIndexError(f"the stream {quote(self.name)} no longer reaches this slice")
        return range(length) if self._window is None else self._window

    def _part(self, indexes: range) -> chains.Chain:
        if not indexes:
            return chains.Chain(ints([]), ints([]))
        low, high = sorted((indexes[0], indexes[-1]))
        if self._chain is None:
            whole = compact.part(self._store, self._node, low, high + 1)
        else:
            whole = self._chain.instances[low : high + 1], self._chain.tokens[low : high + 1]
        return chains.Chain(*(ints(ids[:: indexes.step]) for ids in whole))

    @reading
    def __len__(self) -> int:
        return len(self._indexes())

    @overload
    def __getitem__(self, index: int) -> Atom: ...
    @overload
    def __getitem__(self, index: slice) -> Stream: ...
    @reading
    def __getitem__(self, index: int | slice) -> Atom | Stream:
        indexes = self._indexes()
        try:
            at = indexes[index]
        except (IndexError, TypeError, ValueError) as error:
            raise AtomeseIndexError(
                f"in a stream of {counted(len(indexes), 'token')}: {error}"
            ) from None
        if isinstance(at, range):
            return Stream(self.space, self._node, at)
        if self._chain is not None:
            return atom_of(self.space, self._chain.instances.item(at))
        return atom_of(self.space, compact.instance_at(self._store, self._node, at))

    def __iter__(self) -> Iterator[Atom]:
        return iter(self.instances())

    @reading
    def instances(self) -> AtomArray:
        """Return the TokenInstance atoms."""
        return AtomArray(self.space, self._part(self._indexes()).instances)

    @reading
    def token_atoms(self) -> AtomArray:
        """Return the token at each position, as atoms."""
        return AtomArray(self.space, self._part(self._indexes()).tokens)

    @reading
    def tokens(self) -> list[str]:
        """Return the name of the token at each position."""
        return self._store.repeated_names(self.token_atoms()._ids)

    @property
    @reading
    def level(self) -> AtomType:
        """The type of the stream's first token."""
        whole = Stream(self.space, self._node) if self._window is not None else self
        if not whole._indexes():
            marked = self._store.values_of(self._node).get(chains.EMPTY_STREAM_KEY)
            return TYPE_OF_NAME.get(marked, Token)  # type: ignore[arg-type]
        if whole._chain is not None:
            return TYPE_OF_CODE[self._store.type_of(whole._chain.tokens.item(0))]
        return TYPE_OF_CODE[self._store.type_of(compact.token_at(self._store, self._node, 0))]

    def append(self, symbols: str | Iterable[str], time: Time | None = None) -> None:
        """Add to the end. A str is one symbol, except at the level Token, where it is text."""
        one = isinstance(symbols, str) and self.level is not Token
        self.extend([symbols] if one else symbols, None if time is None else [time])  # type: ignore[list-item]

    @writing
    def extend(self, symbols: Iterable[str], times: Iterable[Time] | None = None) -> None:
        """Add a sequence of symbols to the end, in amortised constant time each.

        A stream that has times needs one for each new symbol.
        """
        if self._window is not None:
            raise AtomeseValueError("a slice cannot grow; append to the whole stream")
        tokens, _ = editing.add_tokens(self._store, [symbols], self.level)
        timestamps.append(self, tokens, times)

    @property
    def times(self) -> timestamps.Times:
        """The time of each instance, which is its position unless the stream was given times."""
        return timestamps.Times(self)

    @writing
    def set_times(self, times: Iterable[Time] | None) -> None:
        """Give each instance a number or a datetime, in order. With None, time is position."""
        if self._window is not None:
            raise AtomeseValueError("a slice cannot take times; set those of the whole stream")
        timestamps.set_times(self, times)

    @reading
    def between(self, start: Time | None = None, stop: Time | None = None) -> Stream:
        """Return the slice from the time `start` up to, and not including, the time `stop`."""
        first, last = (None if t is None else self.times._count_before(t) for t in (start, stop))
        return self[first:last]

    @reading
    def at(self, moment: Time) -> Atom | None:
        """Return the instance that was current at a moment: the last one not later, if any."""
        passed = self.times._count_before(moment, inclusive=True)
        return self[passed - 1] if passed else None

    @reading
    def index(self, instance: Term, start: int = 0, stop: int | None = None) -> int:
        """Return the position of a TokenInstance."""
        indexes, atom, at = self._indexes(), resolve.find(self._store, instance), MISSING
        if self._chain is not None:
            at = self._index_of(self._chain).get(atom, MISSING)
        elif compact.are_computed(found := ints([atom])).all() and not instance.type.is_link:
            stream, index = compact.places(self._store, found)
            at = index.item() if stream == self._node else MISSING
        limits = (
            None if each is None else integer("a limit", each, -(2**63)) for each in (start, stop)
        )
        if at not in indexes[slice(*limits)]:
            raise AtomeseValueError(f"{instance!r} is not an instance of {self!r}")
        return indexes.index(at)

    def _index_of(self, chain: chains.Chain) -> dict[int, int]:
        def build() -> dict[int, int]:
            return {atom: i for i, atom in enumerate(chain.instances.tolist())}

        return self._store.cached(("indexes", self._node), build, counts=False)

    def __contains__(self, instance: object) -> bool:
        len(self)  # A broken stream is an error, not an absence.
        try:
            return isinstance(instance, Term) and self.index(instance) >= 0
        except AtomeseValueError:
            return False

    @reading
    def next(self, instance: Term) -> Atom | None:
        """Return the instance after this one, or None at the end."""
        at = self.index(instance) + 1
        return self[at] if at < len(self) else None

    @reading
    def previous(self, instance: Term) -> Atom | None:
        """Return the instance before this one, or None at the start."""
        at = self.index(instance)
        return self[at - 1] if at else None

    def occurrences(self, token: concordance.Sought, width: int = 10) -> concordance.Concordance:
        """List where a token, or a run of them, occurs here, with `width` tokens either side."""
        return concordance.in_stream(self, token, width)

    @reading
    def atoms(self) -> AtomArray:
        """Return each instance's TokenLink and the EvaluationLink that leads to it, in order."""
        store, (instances, tokens) = self._store, self._part(self._indexes())
        labels = store.find_links(TOKEN_LINK, np.stack([instances, tokens], axis=1))
        rows = np.stack(
            [np.full_like(tokens, self._node), np.roll(instances, 1), instances], axis=1
        )
        links = np.stack([labels, store.find_links(EVALUATION_LINK, rows)], axis=1).ravel()
        return AtomArray(self.space, links[links != MISSING])

    def to_atomese(self) -> str:
        """Return the stream's links as Atomese, one to a line, ready for `print`."""
        return "\n".join(map(str, self.atoms()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _stream_of, (self.space, self.name, self._window)  # Ids do not survive a snapshot.

    def _key(self) -> tuple[Any, ...]:
        return id(self._store), self._node, self._window

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Stream) else NotImplemented

    def __hash__(self) -> int:
        return hash((self._node, self._window))

    def __repr__(self) -> str:
        name = clip(quote(self.name), 60)
        try:
            length, level, first = len(self), self.level, self[:61].tokens()
        except AtomeseError as error:
            return f"<Stream {name}: {clip(str(error), 200)}>"
        text = (
            clip(quote("".join(first)), 62)
            if level is Token
            else preview(map(quote, first), length, 8)
        )
        return f"<Stream {name} of {counted(length, level.name)}{': ' if text else ''}{text}>"

    def _html(self) -> str:
        title = f"Stream {clip(quote(self.name), 60)} of {counted(len(self), self.level.name)}"
        return html.title(title) + html.chips(self[: html.TOKENS].tokens(), len(self))


@reading
def tokens_of_many(
    space: AtomSpace, streams: list[Stream], level: AtomType
) -> list[list[str]] | None:
    """Return each stream's `tokens()` in one step, if all are whole, compact and of this level."""
    store, nodes = space._store, ints([stream._node for stream in streams])
    whole = all(stream.space is space and stream._window is None for stream in streams)
    if not whole or not chains.surely_compact(store, nodes).all():
        return None
    tokens, bounds = compact.tokens_of(store, nodes)
    if (store.types(tokens) != level._code).any():
        return None
    names = store.repeated_names(tokens)
    return [names[start:stop] for start, stop in pairwise(bounds.tolist())]


def _stream_of(space: AtomSpace, name: str, window: range | None) -> Stream:
    return Stream(space, space.streams[name]._node, window)


class Streams(Mapping[str, Stream]):
    """A live view of a space's streams by name, oldest first. An int picks one by its place."""

    def __init__(self, space: AtomSpace) -> None:
        self.space = space

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.space._store

    @reading
    def _nodes(self) -> Ints:
        return chains.all_streams(self._store)

    @reading
    def _find(self, name: str) -> int:
        node = self._store.find_node(LINK_TYPE_NODE, name)
        return node if chains.is_stream(self._store, node) else MISSING

    @reading
    def __getitem__(self, name: str | int) -> Stream:
        if type(name) is int:
            if not -len(self) <= name < len(self):
                raise AtomeseIndexError(f"there is no stream {name}; the space has {self!r}")
            return Stream(self.space, self._nodes().item(name))
        name = instance("a stream's name", name, str)
        if (node := self._find(name)) == MISSING:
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
        return {node: Stream(self.space, node) for node in self._nodes().tolist()}.values()

    def __repr__(self) -> str:
        nodes = self._nodes()
        names = preview(map(quote, self._store.names(nodes[:6])), len(nodes))
        return f"<{counted(len(nodes), 'stream')}{': ' if names else ''}{names}>"

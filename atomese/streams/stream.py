"""Streams as users see them: sequences of TokenInstance atoms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import length_hint
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import InSpace, reading, writing
from atomese.atoms.alphabet import (
    Symbol,
    encode,
    is_numeric,
    is_one_symbol,
    symbols_named,
)
from atomese.atoms.atom import Atom, atom_of, new_object
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token
from atomese.display import html
from atomese.display.printing import clip, counted, preview, quote
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseError, AtomeseIndexError, AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import EVALUATION_LINK, LINK_TYPE_NODE, MISSING, TOKEN_LINK
from atomese.storage.store import Store
from atomese.streams import chains, editing, layers, naming, timestamps
from atomese.streams.annotating import Layered
from atomese.streams.clocks import Time, listed_times, to_ticks
from atomese.streams.pickling import Packed, PackedExcerpt, pack_one
from atomese.support.arrays import Codes, ints
from atomese.support.checks import integer

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


class Stream(InSpace, Layered, Tabular, Sequence[Atom]):
    """A live view of one stream's TokenInstance atoms, in order.

    Streams come from `AtomSpace.add_stream` and `AtomSpace.stream`. Indexing, iteration and `in`
    deal in instances, not in symbols: `tokens` gives the symbols. A slice is a view too. It stays
    on its instances when others are removed, and refuses to be read once it has lost one.

    Attributes
    ----------
    space : AtomSpace
        The space that holds the stream.

    Examples
    --------
    >>> stream = AtomSpace().add_stream("abracadabra", name="s")
    >>> stream[1], stream.next(stream[1]), stream[4:7].tokens()
    ((TokenInstance "b@s:1"), (TokenInstance "r@s:2"), ['c', 'a', 'd'])
    """

    __slots__ = ("_ends", "_node", "_read", "_window", "space")

    _window: range | None  # The indexes that a slice had when it was taken.
    _ends: tuple[int, ...]  # A slice's first and last instance, if it has any.
    _read: tuple[object, chains.Chain, range] | None  # What was last read, and the version then.

    def __init__(self, space: AtomSpace, node: int) -> None:
        is_id = isinstance(getattr(space, "_store", None), Store) and type(node) is int
        known = is_id and 0 <= node < 2**32 and space._store.knows(ints([node]))
        if not known or space._store.type_of(node) != LINK_TYPE_NODE:
            raise AtomeseValueError("streams come from a space: use add_stream, or stream(name)")
        self.space = space
        self._node = node
        self._window = None
        self._ends = ()
        self._read = None

    @property
    def name(self) -> str:
        """The name of the stream's LinkTypeNode."""
        return self._store.name_of(self._node)

    @property
    def origin(self) -> tuple[str, int] | None:
        """The source and the line that the stream came from, or None if they were not recorded."""
        return naming.origin_of(self.name)

    def _current(self) -> tuple[object, chains.Chain, range]:
        store = self.space._store
        version = (store, store.structure_version)
        if self._read is None or self._read[0] != version:
            self._read = (version, *chains.covered(store, self._node, self._window, self._ends))
        return self._read

    def _searched(self) -> tuple[AtomSpace, list[Stream]]:
        return self.space, [self]

    def _chain(self) -> chains.Chain:
        """Return the whole stream's instances and tokens. Call this under `reading`."""
        return self._current()[1]

    def _indexes(self) -> range:
        """Return the part of the whole stream that this covers now. Call this under `reading`."""
        return self._current()[2]

    def _slice(self, window: range) -> Stream:
        chain = self._chain()
        [part] = streams_at(self.space, [self._node])
        part._window = window
        part._ends = (chain.instance(window[0]), chain.instance(window[-1])) if window else ()
        return part

    @reading
    def __len__(self) -> int:
        return len(self._indexes())

    @overload
    def __getitem__(self, index: int) -> Atom: ...
    @overload
    def __getitem__(self, index: slice) -> Stream: ...
    @reading
    def __getitem__(self, index: int | slice) -> Atom | Stream:
        _, chain, indexes = self._current()
        try:
            if type(index) is bool:
                raise TypeError("True or False is no index")
            at = indexes[index]
        except (IndexError, TypeError, ValueError) as error:
            raise AtomeseIndexError(f"among {counted(len(indexes), 'token')}: {error}") from None
        return self._slice(at) if isinstance(at, range) else atom_of(self.space, chain.instance(at))

    def __iter__(self) -> Iterator[Atom]:
        return iter(self.instances())

    @reading
    def instances(self) -> AtomArray:
        """List the stream's positions as atoms.

        Returns
        -------
        AtomArray
            The TokenInstance at each position. No two are the same.
        """
        return AtomArray(self.space, chains.picked(self._chain().instances, self._indexes()))

    @reading
    def token_atoms(self) -> AtomArray:
        """List the stream's tokens as atoms.

        Returns
        -------
        AtomArray
            The token at each position. A token that recurs is the same atom each time.
        """
        return AtomArray(self.space, chains.picked(self._chain().tokens, self._indexes()))

    @reading
    def tokens(self) -> list[Any]:
        """List the stream's symbols.

        Returns
        -------
        list of str, or of int
            The symbol at each position. Those of a stream of integers or of bytes are ints.
        """
        return symbols_named(self._names(), self.level)

    @reading
    def _names(self) -> list[str]:
        """Return the name of the token at each position."""
        return self._store.repeated_names(chains.picked(self._chain().tokens, self._indexes()))

    @property
    @reading
    def level(self) -> AtomType:
        """The type of the stream's first token."""
        return chains.level_of(self._store, self._node, self._chain())

    def append(self, symbols: Symbol | Iterable[Symbol], time: Time | None = None) -> None:
        """Add one symbol, or some text, to the end of the stream. Nothing is counted.

        Parameters
        ----------
        symbols : str, int, or iterable of them
            A str is one symbol, except at the level `Token`, where each character is one.
        time : number or datetime, optional
            The time of the one new symbol. It is required if the stream has times.

        Raises
        ------
        AtomeseValueError
            If this is a slice, or the time is missing or earlier than the last.
        """
        run: Any = [symbols] if is_one_symbol(symbols, self.level) else symbols
        self.extend(run, None if time is None else [time])

    def extend(self, symbols: Iterable[Symbol], times: Iterable[Time] | None = None) -> None:
        """Add symbols to the end of the stream, in amortised constant time each.

        Parameters
        ----------
        symbols : str, bytes, or iterable of str or int
            A text at the level `Token`, and a list of symbols at any other level.
        times : iterable of numbers or datetimes, optional
            A time for each new symbol. They are required if the stream has times.

        Raises
        ------
        AtomeseValueError
            If this is a slice, or the times are missing or go back.
        """
        if self._window is not None:
            raise AtomeseValueError("a slice cannot grow; append to the whole stream")
        level = self.level
        compact.check_room(self._store, length_hint(symbols))  # Before the costly encoding.
        alphabet, codes, _ = encode([symbols], level)
        self._extend(level, alphabet, codes, None if times is None else listed_times(times))

    @writing
    def _extend(self, level: AtomType, alphabet: list[str], codes: Codes, times: Any) -> None:
        tokens = editing.add_tokens(self._store, level, alphabet, codes)
        timestamps.append(self._store, self._node, tokens, times)

    @property
    def times(self) -> timestamps.Times:
        """The time of each instance, which is its position unless the stream was given times."""
        return timestamps.Times(self)

    def set_times(self, times: Iterable[Time] | None) -> None:
        """Replace the times of the whole stream.

        Parameters
        ----------
        times : iterable of numbers or datetimes, or None
            A time for each position, never decreasing. None makes time the position again.

        Raises
        ------
        AtomeseValueError
            If this is a slice, or the times go back or are too many or too few.
        """
        if self._window is not None:
            raise AtomeseValueError("a slice cannot take times; set those of the whole stream")
        timing = None if times is None else to_ticks(times)
        writing(timestamps.set_times)(self._store, self._node, timing)

    @reading
    def between(self, start: Time | None = None, stop: Time | None = None) -> Stream:
        """Take the part of the stream between two times.

        Parameters
        ----------
        start : number or datetime, optional
            The earliest time to include. By default the part starts where the stream does.
        stop : number or datetime, optional
            The first time to leave out. By default the part runs to the end.

        Returns
        -------
        Stream
            A slice, which may be empty.
        """
        first, last = (None if t is None else self.times._count_before(t) for t in (start, stop))
        return self[first:last]

    @reading
    def at(self, moment: Time) -> Atom | None:
        """Find the instance that was current at a moment.

        Parameters
        ----------
        moment : number or datetime
            A time of the same kind as the stream's times.

        Returns
        -------
        Atom or None
            The last instance that is not later than the moment, or None if all are later.
        """
        passed = self.times._count_before(moment, inclusive=True)
        return self[passed - 1] if passed else None

    @reading
    def index(self, instance: Term, start: int = 0, stop: int | None = None) -> int:
        """Find the position of an instance. To find a token, use `occurrences`.

        Parameters
        ----------
        instance : Term
            A TokenInstance.
        start : int, default 0
            The first position to look at.
        stop : int, optional
            The position before which to stop. By default this is the end.

        Returns
        -------
        int
            The position. In a slice it counts from the slice's start.

        Raises
        ------
        AtomeseValueError
            If the instance is not there.
        """
        indexes = self._indexes()
        at = self._chain().index(resolve.find(self._store, instance))
        limits = (i if i is None else integer("a limit", i, -(2**63)) for i in (start, stop))
        if at not in indexes[slice(*limits)]:
            raise AtomeseValueError(f"{instance!r} is not an instance of {self!r}")
        return indexes.index(at)

    def __contains__(self, instance: object) -> bool:
        len(self)  # A broken stream is an error, not an absence.
        try:
            return isinstance(instance, Term) and self.index(instance) >= 0
        except AtomeseValueError:
            return False

    @reading
    def next(self, instance: Term) -> Atom | None:
        """Step forward from an instance.

        Parameters
        ----------
        instance : Term
            A TokenInstance of this stream.

        Returns
        -------
        Atom or None
            The instance after it, or None at the end of the stream or slice.
        """
        at = self.index(instance) + 1
        return self[at] if at < len(self) else None

    @reading
    def previous(self, instance: Term) -> Atom | None:
        """Step back from an instance.

        Parameters
        ----------
        instance : Term
            A TokenInstance of this stream.

        Returns
        -------
        Atom or None
            The instance before it, or None at the start of the stream or slice.
        """
        at = self.index(instance)
        return self[at - 1] if at else None

    def layer(self, key: str) -> list[Any]:
        """List a layer's value at each position.

        Parameters
        ----------
        key : str
            The layer, such as "lemma", or "word" for the words as they were written.

        Returns
        -------
        list
            The values, with None where a position has none.

        Raises
        ------
        AtomeseKeyError
            If no position in the space has such a layer.
        """
        return self._layer(key)[0]

    @reading
    def atoms(self) -> AtomArray:
        """List the links that make up the stream.

        Returns
        -------
        AtomArray
            For each instance in order, its TokenLink and the EvaluationLink that leads to it.
        """
        store = self._store
        instances = self.instances()._ids
        labels = store.find_links(TOKEN_LINK, np.column_stack([instances, self.token_atoms()._ids]))
        # The first instance is paired with the last, and no such link is found.
        previous = np.roll(instances, 1)
        steps = np.column_stack([np.full_like(instances, self._node), previous, instances])
        links = np.column_stack([labels, store.find_links(EVALUATION_LINK, steps)]).ravel()
        return AtomArray(self.space, links[links != MISSING])

    def to_atomese(self) -> str:
        """Write out the links that `atoms` lists.

        Returns
        -------
        str
            Atomese with one link to a line, ready for `print`.
        """
        return "\n".join(map(str, self.atoms()))

    @reading
    def table(self) -> Table:
        """Return a row for each token.

        Returns
        -------
        Table
            Its `position` in the whole stream, the `token`, any `time`, and each layer.
        """
        columns: dict[str, Any] = {"position": ints(self._indexes()), "token": self.tokens()}
        if self.times._stored:
            columns["time"] = list(self.times)
        for key in layers.keys_of(self._store, self.instances()._ids):
            columns[key] = self.layer(key)
        return Table(columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (pack_one(self.space, self),)

    def __copy__(self) -> Stream:
        return self

    def _key(self) -> tuple[Any, ...]:
        return self._node, self._ends, None if self._window is None else len(self._window)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Stream):
            return NotImplemented
        return self._store is other._store and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        name = clip(quote(self.name), 60)
        try:
            length = len(self)
            level = self.level
            first = self[:61]._names()
        except AtomeseError as error:
            return f"<Stream {name}: {clip(str(error), 200)}>"
        text = preview(first if is_numeric(level) else map(quote, first), length, 8)
        if level is Token:
            text = clip(quote("".join(first)), 62)
        return f"<Stream {name} of {counted(length, level.name)}{': ' if text else ''}{text}>"

    def _html(self) -> str:
        title = f"Stream {clip(quote(self.name), 60)} of {counted(len(self), self.level.name)}"
        return html.title(title) + html.chips(self[: html.TOKENS]._names(), len(self))


def streams_at(space: AtomSpace, nodes: Iterable[int]) -> list[Stream]:
    """Return the whole stream of each LinkTypeNode, without the checks of `Stream`."""
    streams = []
    for node in nodes:
        stream = new_object(Stream)
        stream.space = space
        stream._node = node
        stream._window = None
        stream._ends = ()
        stream._read = None
        streams.append(stream)
    return streams


def _unpickled(packed: Packed | PackedExcerpt) -> Stream:
    return packed.unpack()[0]

"""The methods of `AtomSpace` that add, find and remove streams."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import pairwise, repeat
from operator import length_hint
from typing import TYPE_CHECKING, Any

import numpy as np

from atomese.atoms.access import MISSING, reading, writing
from atomese.atoms.alphabet import Symbol, encode, level_for, level_for_lines
from atomese.atoms.atom import Atom, atom_of
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.types import AtomType, Word, check_level
from atomese.corpora.reading import texts_by_origin
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.spaces.methods import SPACE_DOCS, SpaceMethods
from atomese.storage import compact
from atomese.streams import chains, editing, linked, naming, timestamps
from atomese.streams.clocks import Time, Timing, to_ticks
from atomese.streams.concordance import OCCURRENCE_DOCS, Concordance, Sought, in_space
from atomese.streams.listings import StreamList, Streams
from atomese.streams.stream import Stream, streams_at
from atomese.support.arrays import Codes, Ints, distinct, ints, numbered, offsets_of
from atomese.support.checks import flat, instance, lines_of, ordered, refuse_file_names, wrong_type
from atomese.support.cycle_collector import collector_paused
from atomese.support.docstrings import fill_docstring

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace

STREAM_DOCS = {
    "inferred_level": """
        level : AtomType, optional
            The type of the symbols: `Token` for characters, `Word`, or a subtype of `Token`. By
            default it is `Token`, but integers and bytes have levels of their own.""",
}


@fill_docstring(SPACE_DOCS | OCCURRENCE_DOCS | STREAM_DOCS)
class StreamMethods(SpaceMethods):
    """The part of `AtomSpace` that stores streams and finds what is in them."""

    __slots__ = ()

    def add_stream(
        self,
        symbols: Iterable[Symbol],
        name: str | None = None,
        *,
        level: AtomType | None = None,
        times: Iterable[Time] | None = None,
    ) -> Stream:
        """Store a text, or a sequence of other symbols, position by position.

        Each position is a TokenInstance, its TokenLink, and an EvaluationLink from the position
        before. Nothing is counted: `observe` does that.

        Parameters
        ----------
        symbols : str, bytes, or iterable of str or int
            A text at the level `Token`, and a list or an array of symbols at any other level.
        name : str, optional
            The stream's name. By default a random name is made up.
        %(inferred_level)s
        times : iterable of numbers or datetimes, optional
            A time for each symbol, never decreasing. By default a symbol's time is its position.

        Returns
        -------
        Stream
            A live view of the new stream.

        Raises
        ------
        AtomeseValueError
            If the name is in use, or the times do not fit the symbols.
        """
        if isinstance(symbols, os.PathLike):
            raise wrong_type(
                "symbols", "one text (`add_streams` reads the lines of a file)", symbols
            )
        names, timings = None if name is None else [name], None if times is None else [times]
        stream: Stream = self.add_streams([symbols], names, level=level, times=timings)[0]
        return stream

    def add_streams(
        self,
        lines: Iterable[Iterable[Symbol]] | os.PathLike[str],
        names: Iterable[str] | None = None,
        *,
        level: AtomType | None = None,
        times: Iterable[Iterable[Time]] | None = None,
        source: str | None = None,
    ) -> StreamList:
        """Store many streams at once, which is far quicker than `add_stream` for each.

        Parameters
        ----------
        lines : iterable of str, bytes, lists or arrays; or Path
            The symbols of each stream, or files or folders. Of those, each line that is not empty
            is stored, with its file and its number as `Stream.origin`.
        names : iterable of str, optional
            An unused name for each stream. By default random names are made up.
        %(inferred_level)s
        times : iterable of sequences of numbers or datetimes, optional
            For each stream, the time of each of its symbols.
        source : str, optional
            Where the lines came from. With each line's number, from 1, it becomes `Stream.origin`.
            It is kept in the made-up names, so it cannot go with `names`.

        Returns
        -------
        list of Stream
            The new streams, in order.
        """
        if names is not None and source is not None:
            raise AtomeseValueError(
                "pass names or a source, not both: a source is kept in the names"
            )
        if isinstance(lines, set | frozenset) and (names is not None or times is not None):
            raise wrong_type(
                "lines that go with names or times", "a list (a set has no order)", lines
            )
        rows, origins = _listed_lines(lines)
        level = level_for_lines(rows, level)
        listed = None if names is None else list(flat("names", names, "a list of str"))
        timings = None
        if times is not None:
            timings = list(
                map(to_ticks, ordered("times", times, "a list of times for each stream"))
            )
        for what, given in (("name", listed), ("time list", timings)):
            if given is not None and len(given) != len(rows):
                got, wanted = counted(len(given), what), counted(len(rows), "stream")
                raise AtomeseValueError(f"got {got} for {wanted}")
        if source is not None:
            origins = list(zip(repeat(instance("source", source, str)), range(1, len(rows) + 1)))
        if listed is None and origins:
            listed = naming.origin_names(origins)
        compact.check_room(self._store, sum(map(length_hint, rows)))  # Before the costly encoding.
        return _store_streams(self._as_space, listed, level, *encode(rows, level), timings)

    def add_events(
        self,
        ids: Iterable[object],
        symbols: Iterable[Symbol],
        times: Iterable[Time] | None = None,
        *,
        level: AtomType | None = None,
    ) -> StreamList:
        """Store a table of events as a stream for each id, such as each user or each sensor.

        The arguments are columns of one length, as in
        ``space.add_events(table["user"], table["action"], table["time"])``.

        Parameters
        ----------
        ids : iterable
            Which stream each event belongs to. A stream is named by its id, as a str.
        symbols : iterable of str or int
            What happened.
        times : iterable of numbers or datetimes, optional
            When it happened. Each stream is sorted by time, and events of one time keep their
            order. By default the events keep their order, and a time is a position.
        level : AtomType, optional
            The type of the symbols. By default it is `Word`, but integers have a level of their
            own.

        Returns
        -------
        list of Stream
            The new streams, in the order in which their ids first appear.

        Raises
        ------
        AtomeseValueError
            If the columns differ in length, an id or a time is missing, or a name is in use.
        """
        names, owners = numbered(map(naming.name_of_id, flat("ids", ids, "a column")))
        each = flat("symbols", symbols, "a column")
        column = symbols if hasattr(symbols, "dtype") else list(each)
        level = level_for(column, level, Word)
        alphabet, codes, _ = encode([column], level)
        timing = None if times is None else to_ticks(times)
        lengths = [len(owners), len(codes), *([len(timing[1])] if timing else [])]
        if len(set(lengths)) > 1:
            raise AtomeseValueError(f"the columns must be of one length, not of {lengths}")
        order = np.arange(len(codes))
        if timing:  # Python compares ints and floats exactly, where NumPy would round.
            order = ints(sorted(range(len(codes)), key=timing[1].__getitem__))
        order = order[owners[order].argsort(kind="stable")]
        bounds, timings = offsets_of(np.bincount(owners)), None
        if timing:
            ticks = list(map(timing[1].__getitem__, order.tolist()))
            timings = [(timing[0], ticks[start:stop]) for start, stop in pairwise(bounds.tolist())]
        return _store_streams(self._as_space, names, level, alphabet, codes[order], bounds, timings)

    @property
    def streams(self) -> Streams:
        """The streams, as a live mapping from their names. It also takes an int or a slice."""
        return Streams(self._as_space)

    @reading
    def stream(self, name: str) -> Stream:
        """Find a stream by name, whether `add_stream` made it or it was built from atoms.

        Parameters
        ----------
        name : str
            The stream's name.

        Returns
        -------
        Stream
            A live view of the stream.

        Raises
        ------
        AtomeseKeyError
            If no stream has this name.
        AtomeseValueError
            If the stream's links have a gap, a fork or a cycle.
        """
        stream = self.streams[name]
        stream._indexes()
        return stream

    @writing
    def remove_stream(self, name: str, recursive: bool = False) -> None:
        """Remove a stream's name, instances and links, even if it has a gap.

        The tokens stay in the space, with their counts.

        Parameters
        ----------
        name : str
            The stream's name.
        %(recursive)s

        Raises
        ------
        AtomeseValueError
            If another link holds one of the stream's atoms and `recursive` is False.
        """
        store, node = self._store, self.streams[name]._node
        instance("recursive", recursive, bool)
        if chains.is_compact(store, node):  # Its atoms need not be listed, unless one is refused.
            holders = AtomArray(self._as_space, distinct(compact.holders_of_row(store, node)))
            if recursive or not holders:
                if holders:
                    self._as_space.remove(holders, recursive)
                compact.remove_row(store, node)
                store.remove(ints([node]))
                return
        self._as_space.remove(AtomArray(self._as_space, editing.own_atoms(store, node)), recursive)

    def occurrences(
        self, token: Sought, width: int = 10, *, level: AtomType | None = None
    ) -> Concordance:
        """List where a token, or a run of tokens, occurs in the stored streams.

        Parameters
        ----------
        %(sought)s
        level : AtomType, optional
            The level to search. By default it is that of the streams, if they have only one.
            Otherwise it is `Token`, but integers and bytes have levels of their own.

        Returns
        -------
        Concordance
            Each occurrence in its context, by stream and then by position.

        Raises
        ------
        AtomeseValueError
            If no stream of this level is stored. `observe` counts but keeps no positions.
        """
        return in_space(self._as_space, token, None if level is None else check_level(level), width)

    # An atom reaches these three through its space, since streams are built on atoms.

    @reading
    def _token_of(self, atom: Atom) -> Atom:
        """Return the token of a TokenInstance, for `Atom.token`."""
        if (token := linked.token_of(atom._store, atom._current_id())) == MISSING:
            raise AtomeseValueError(f"no TokenLink gives one token to {atom!r}; add one")
        return atom_of(atom.space, token)

    @reading
    def _stream_of(self, atom: Atom) -> Stream:
        """Return the stream of a TokenInstance, for `Atom.stream`."""
        store, instance = atom._store, atom._current_id()
        nodes = [chains.named_stream(store, instance)]
        if nodes == [MISSING]:
            nodes = distinct(chains.stepped_streams(store, ints([instance]))).tolist()
        if len(nodes) != 1:
            raise AtomeseValueError(f"{atom!r} is in {counted(len(nodes), 'stream')}, not in one")
        return streams_at(atom.space, nodes)[0]

    @reading
    def _time_of(self, atom: Atom) -> Any:
        """Return the time of a TokenInstance in its stream, for `Atom.time`."""
        stream = self._stream_of(atom)
        return stream.times[stream.index(atom)]


def _listed_lines(lines: Any) -> tuple[list[Any], list[tuple[str, int]]]:
    """Run through a user's lines. If they are files, read those, and say where each line was."""
    is_path = isinstance(lines, os.PathLike)
    rows = [lines] if is_path else list(lines_of("lines", lines, "a list of lines"))
    if rows and isinstance(rows[0], os.PathLike):
        texts, origins = texts_by_origin(rows)
        return list(texts), origins
    if not hasattr(lines, "sources"):  # The lines of a corpus are text, whatever they look like.
        refuse_file_names(rows[:2])
    if not set(map(type, rows)) <= {str, list}:
        rows = [list(row) if isinstance(row, Iterator) else row for row in rows]
    return rows, []


@writing
def _store_streams(
    space: AtomSpace,
    names: list[str] | None,
    level: AtomType,
    alphabet: list[str],
    codes: Codes,
    bounds: Ints,
    timings: list[Timing] | None,
) -> StreamList:
    store = space._store
    if names is not None:
        editing.check_names_free(store, names)
    tokens = editing.add_tokens(store, level, alphabet, codes)
    nodes = editing.start_streams(
        store, names or naming.fresh_names(len(bounds) - 1), tokens, bounds
    )
    if names is not None:
        timestamps.forget(store, nodes.tolist())  # A name may outlive its stream and its times.
    for node in nodes[bounds[1:] == bounds[:-1]].tolist():
        editing.mark_empty(store, node, level)
    for node, timing in zip(nodes.tolist(), timings or (), strict=False):
        timestamps.set_times(store, node, timing)
    with collector_paused():
        return StreamList(streams_at(space, nodes.tolist()))

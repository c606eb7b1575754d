"""The methods of `AtomSpace` that add, find and remove streams."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, repeat
from operator import length_hint
from typing import TYPE_CHECKING, Any

import numpy as np

from atomese.atoms.access import MISSING, reading, writing
from atomese.atoms.alphabet import Symbol, encode, level_for, level_for_lines
from atomese.atoms.atom import Atom, atom_of
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.types import AtomType, Token, Word
from atomese.corpora.annotated import TreebankSentence
from atomese.corpora.reading import Corpus, read_corpus
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.spaces.methods import SPACE_DOCS, SpaceMethods
from atomese.storage import compact
from atomese.storage.codes import TOKEN_LINK
from atomese.streams import chains, editing, linked, naming
from atomese.streams.adding import add_lines, add_or_extend
from atomese.streams.clocks import Time, to_ticks
from atomese.streams.finding import Searchable
from atomese.streams.layers import SENTENCE_ID, SPACE_AFTER, Layer
from atomese.streams.listings import StreamList, Streams
from atomese.streams.stream import Stream, streams_at
from atomese.support.arrays import ints, numbered, offsets_of
from atomese.support.checks import flat, instance, lines_of, ordered, refuse_file_names, wrong_type
from atomese.support.docstrings import fill_docstring

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace

STREAM_DOCS = {
    "inferred_level": """
        level : AtomType, optional
            The type of the symbols: `Token` for characters, `Word`, or a subtype of `Token`. By
            default it is `Token`, but integers and bytes have levels of their own.""",
}


@fill_docstring(SPACE_DOCS | STREAM_DOCS)
class StreamMethods(SpaceMethods, Searchable):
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
        names = None if name is None else [name]
        timings = None if times is None else [times]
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
            is stored, with its file and its number as `Stream.origin`. A corpus gives origins too,
            and at the level `Word` a treebank gives its annotations as layers.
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
            time_lists = ordered("times", times, "a list of times for each stream")
            timings = list(map(to_ticks, time_lists))
        for what, given in (("name", listed), ("time list", timings)):
            if given is not None and len(given) != len(rows):
                raise AtomeseValueError(
                    f"got {counted(len(given), what)} for {counted(len(rows), 'stream')}"
                )
        if source is not None:
            origins = list(zip(repeat(instance("source", source, str)), range(1, len(rows) + 1)))
        compact.check_room(self._store, sum(map(length_hint, rows)))  # Before the costly encoding.
        layers, stream_values = ({}, {}) if level is Token else _treebank_layers(rows)
        return add_lines(
            self._as_space,
            level,
            *encode(rows, level),
            names=listed,
            origins=origins or None,
            timings=timings,
            layers=layers,
            stream_values=stream_values,
        )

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
        ``space.add_events(table["user"], table["action"], table["time"])``. If an id already has a
        stream, its events are appended, so a log can be read in batches.

        Parameters
        ----------
        ids : iterable
            Which stream each event belongs to. A stream is named by its id, as a str.
        symbols : iterable of str or int
            What happened.
        times : iterable of numbers, datetimes or ISO 8601 text, optional
            When it happened. Each stream's new events are sorted by time, and events of one time
            keep their order. By default the events keep their order, and a time is a position.
        level : AtomType, optional
            The type of the symbols. By default it is `Word`, but integers have a level of their
            own.

        Returns
        -------
        list of Stream
            The stream of each id, in the order in which the ids first appear.

        Raises
        ------
        AtomeseValueError
            If the columns differ in length, an id or a time is missing, or an event is earlier
            than the last that its stream has. Nothing is stored then.
        """
        names, owners = numbered(map(naming.name_of_id, flat("ids", ids, "a column")))
        each = flat("symbols", symbols, "a column")
        column = symbols if hasattr(symbols, "dtype") else list(each)
        level = level_for(column, level, Word)
        alphabet, codes, _ = encode([column], level)
        clock, ticks = to_ticks(() if times is None else times)
        lengths = [len(owners), len(codes)]
        if times is not None:
            lengths.append(len(ticks))
        if len(set(lengths)) > 1:
            raise AtomeseValueError(f"the columns must be of one length, not of {lengths}")

        order = np.arange(len(codes))
        if times is not None:  # Python compares ints and floats exactly, where NumPy would round.
            order = ints(sorted(range(len(codes)), key=ticks.__getitem__))
        order = order[owners[order].argsort(kind="stable")]
        bounds = offsets_of(np.bincount(owners))
        timings = None
        if times is not None:
            ticks = list(map(ticks.__getitem__, order.tolist()))
            timings = [(clock, ticks[start:stop]) for start, stop in pairwise(bounds.tolist())]
        return add_or_extend(self._as_space, level, alphabet, codes[order], bounds, names, timings)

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

        Its tokens go too, except those that have a count or a value, or that another stream or
        link holds.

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
        store = self._store
        space = self._as_space
        node = self.streams[name]._node
        instance("recursive", recursive, bool)
        is_compact = chains.is_compact(store, node)
        if is_compact and recursive:
            space.remove(AtomArray(space, compact.holders_of_row(store, node)), recursive)
        if is_compact and not len(compact.holders_of_row(store, node)):
            # The stream's atoms need not be listed, which spares a long one much time and memory.
            tokens = compact.tokens_of(store, ints([node]))[0]
            compact.remove_row(store, node)
            store.remove(ints([node]))
        else:
            atoms = editing.own_atoms(store, node)
            tokens = store.member(atoms[store.types(atoms) == TOKEN_LINK], 1).astype(np.int32)
            space.remove(AtomArray(space, atoms), recursive)
        editing.remove_unused(store, tokens)

    def _searched(self) -> tuple[AtomSpace, None]:
        return self._as_space, None

    # An atom reaches these three through its space, since streams are built on atoms.

    @reading
    def _token_of(self, atom: Atom) -> Atom:
        """Return the token of a TokenInstance, for `Atom.token`."""
        token = linked.token_of(atom._store, atom._current_id())
        if token == MISSING:
            raise AtomeseValueError(f"no TokenLink gives one token to {atom!r}; add one")
        return atom_of(atom.space, token)

    @reading
    def _stream_of(self, atom: Atom) -> Stream:
        """Return the stream of a TokenInstance, for `Atom.stream`."""
        node = chains.stream_of(atom._store, atom._current_id())
        if node == MISSING:
            raise AtomeseValueError(f"{atom!r} is in no stream")
        return streams_at(atom.space, [node])[0]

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
        corpus = read_corpus(rows)
        return list(corpus), corpus.origins
    if not hasattr(lines, "sources"):  # The lines of a corpus are text, whatever they look like.
        refuse_file_names(rows[:2])
    if not set(map(type, rows)) <= {str, list}:
        rows = [list(row) if isinstance(row, Iterator) else row for row in rows]
    return rows, lines.origins if isinstance(lines, Corpus) else []


def _treebank_layers(rows: list[Any]) -> tuple[dict[str, Layer], dict[str, Layer]]:
    """Return what any sentences of a treebank say about their words, and about themselves."""
    if TreebankSentence not in set(map(type, rows)):
        return {}, {}
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    sentence_ids = []
    position = 0
    for row in rows:
        is_annotated = isinstance(row, TreebankSentence)
        sentence_ids.append(row.sent_id if is_annotated else None)
        if is_annotated:
            for key, values in {**row.layers, SPACE_AFTER: _spaces_after(row.tokens)}.items():
                columns[key] += [None] * (position - len(columns[key]))
                columns[key] += values
        position += len(getattr(row, "words", row))
    for values in columns.values():
        values += [None] * (position - len(values))
    layers = {key: Layer.of(values) for key, values in columns.items()}
    return layers, {SENTENCE_ID: Layer.of(sentence_ids)}


def _spaces_after(tokens: list[str]) -> list[bool | None]:
    """Return False for each word that another follows at once, and None for the others."""
    pairs = pairwise([*tokens, " "])
    return [None if after.isspace() else False for word, after in pairs if not word.isspace()]

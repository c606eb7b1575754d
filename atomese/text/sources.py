"""The forms in which users hand over text, brought to one."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.alphabet import is_numeric, level_for, level_for_lines, symbols_of
from atomese.atoms.types import AtomType, Token, check_level
from atomese.corpora.opening import corpus_files, source_name
from atomese.corpora.reading import Corpus, Reading
from atomese.errors import AtomeseValueError
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import ints
from atomese.support.checks import lines_of, ordered, refuse_file_names, wrong_type
from atomese.text.encoded import Encoded, encode_stream, encode_whole_streams

TextSource: TypeAlias = str | Stream | os.PathLike[str] | Iterable[Any]
_Runs: TypeAlias = Iterator[tuple[type, Iterator[Any]]]

_STREAMS_AT_ONCE = 1 << 16
_WANTED = "a str, a Path, a Stream or an iterable of lines"


def level_of(stream: Stream, level: AtomType | None) -> AtomType:
    if level is not None and check_level(level) is not stream.level:
        raise AtomeseValueError(f"{stream!r} is not at the level {level}")
    return stream.level


def _is_one_line(source: object) -> bool:
    is_row = isinstance(source, Iterable) and getattr(source, "ndim", 1) == 1
    return is_row and is_numeric(level_for(source))


def in_batches(
    texts: Iterable[Any], symbols: int, cost: Callable[[Any], int] = len
) -> Iterator[list[Any]]:
    """Group texts until their costs reach `symbols`, counting one more for each text's end."""
    batch = []
    size = 0
    for text in texts:
        batch.append(text)
        size += cost(text) + 1
        if size >= symbols:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


class Source:
    """A Stream, a str of text, a Path, or an iterable of lines, streams or Paths. Read it once.

    A str that names a file is refused, unless the texts are `literal`. Bytes, or a row of integers,
    are one line, and have a level of their own.
    """

    def __init__(
        self,
        source: TextSource,
        level: AtomType | None = None,
        default: AtomType = Token,
        *,
        literal: bool = False,
    ) -> None:
        self.names: list[str] = list(getattr(source, "sources", ()))  # Grows as files are read.
        if isinstance(source, Streams):
            level = level_of(source[0], level) if source else level
            source = [source]
        if isinstance(source, str | Stream | os.PathLike) or _is_one_line(source):
            source = [source]
        name = getattr(source, "name", None) if hasattr(source, "read") else None
        if isinstance(name, str):
            self.names.append(source_name(Path(name)))
        lines = lines_of("the text", source, _WANTED)
        ahead = list(islice(lines, 2))
        if not literal and not isinstance(source, Corpus):
            refuse_file_names(ahead)
        self._lines = chain(ahead, lines)
        if ahead and isinstance(ahead[0], Stream):
            level = level_of(ahead[0], level)
        self.level = level_for_lines(ahead, level, default)

    @classmethod
    def of_one(cls, text: Any, level: AtomType | None) -> "Source":
        """Take a single text. A Path is refused, since it stands for many."""
        if isinstance(text, os.PathLike):
            raise wrong_type("the text", "one text (`read_corpus` gives those of a file)", text)
        return cls([text], level, literal=True)

    @classmethod
    def of_each(cls, texts: Iterable[Any], level: AtomType | None) -> "Source":
        """Take texts that each get an answer, in order, as `of_one` would take each."""
        return cls(ordered("lines", texts, "a list of texts"), level, literal=True)

    def _runs(self) -> Iterator[tuple[bool, _Runs]]:
        """Part the streams from the other lines, and each of the two into runs of one type."""
        return groupby(groupby(self._lines, type), lambda run: run[0] in (Stream, Streams))

    def lines(self) -> Iterator[Any]:
        """Yield each line as a str at the level Token, and as a sequence of symbols elsewhere."""
        for are_stored, runs in self._runs():
            if are_stored:
                for text in self._of_streams(runs):
                    yield from map("".join, text.lines()) if self.level is Token else text.lines()
            elif is_numeric(self.level):
                yield from (symbols_of(each, self.level) for each in self._as_given(runs))
            else:
                yield from self._as_given(runs)

    def _as_given(self, runs: _Runs) -> Iterator[Any]:
        """Like `lines`, but leave integers as they are, since `encode` is quicker on those."""
        plain: set[type] = {str if self.level is Token else list}
        if is_numeric(self.level):
            plain |= {bytes, np.ndarray}
        for kind, lines in runs:
            if kind in plain:
                yield from lines
            elif issubclass(kind, os.PathLike):
                for path in chain.from_iterable(map(corpus_files, lines)):
                    self.names.append(source_name(path))
                    yield from (symbols_of(text, self.level) for text in Reading().texts(path))
            else:
                yield from (symbols_of(line, self.level) for line in lines)

    def _of_streams(self, runs: _Runs) -> Iterator[Encoded]:
        """Encode streams many at a time. Those of a whole space need no Stream objects."""
        for kind, each in runs:
            if kind is Stream:
                while streams := list(islice(each, _STREAMS_AT_ONCE)):
                    yield self._of_listed(streams)
                continue
            for listing in each:
                space = listing.space
                nodes = listing._nodes()
                for first in range(0, len(nodes), _STREAMS_AT_ONCE):
                    some = nodes[first : first + _STREAMS_AT_ONCE]
                    text = encode_whole_streams(space, some, self.level)
                    if text is None:
                        text = self._one_by_one(listing._at(some))
                    yield text

    def _of_listed(self, streams: list[Stream]) -> Encoded:
        space = streams[0].space
        if all(stream.space is space and stream._window is None for stream in streams):
            nodes = ints([stream._node for stream in streams])
            text = encode_whole_streams(space, nodes, self.level)
            if text is not None:
                return text
        return self._one_by_one(streams)

    def _one_by_one(self, streams: list[Stream]) -> Encoded:
        for stream in streams:
            level_of(stream, self.level)
        if len(streams) == 1:
            return encode_stream(streams[0])
        return Encoded.of([stream.tokens() for stream in streams], self.level)

    def batches(self, symbols: int) -> Iterator[Encoded]:
        """Encode whole lines, in batches that pass `symbols` by less than a line."""
        for are_stored, runs in self._runs():
            if are_stored:
                for text in self._of_streams(runs):
                    yield from text.batches(symbols)
            else:
                for batch in in_batches(self._as_given(runs), symbols):
                    yield Encoded.of(batch, self.level)

    def encoded(self) -> Encoded:
        """Encode all the lines at once."""
        return Encoded.joined(self.batches(2**63), self.level)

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
from atomese.streams.stream import Stream, tokens_of_many
from atomese.support.checks import lines_of, ordered, refuse_file_names, wrong_type
from atomese.text.encoded import Encoded, encode_stream

TextSource: TypeAlias = str | Stream | os.PathLike[str] | Iterable[Any]

_STREAMS_AT_ONCE = 1000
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
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + cost(text) + 1) >= symbols:
            yield batch
            batch, size = [], 0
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
            source = source.values()
        if isinstance(source, str | Stream | os.PathLike) or _is_one_line(source):
            source = [source]
        if hasattr(source, "read") and isinstance(name := getattr(source, "name", None), str):
            self.names.append(source_name(Path(name)))
        lines = lines_of("the text", source, _WANTED)
        ahead = list(islice(lines, 2))
        if not literal and not isinstance(source, Corpus):
            refuse_file_names(ahead)
        self._lines = chain(ahead, lines)
        self._only_stream = None
        if ahead and isinstance(ahead[0], Stream):
            level = level_of(ahead[0], level)
            self._only_stream = ahead[0] if len(ahead) == 1 else None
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

    def lines(self) -> Iterator[Any]:
        """Yield each line as a str at the level Token, and as a sequence of symbols elsewhere."""
        lines = self._as_given()
        return (symbols_of(each, self.level) for each in lines) if is_numeric(self.level) else lines

    def _as_given(self) -> Iterator[Any]:
        """Like `lines`, but leave integers as they are, since `encode` is quicker on those."""
        plain: set[type] = {str if self.level is Token else list}
        if is_numeric(self.level):
            plain |= {bytes, np.ndarray}
        for kind, lines in groupby(self._lines, type):
            if kind in plain:
                yield from lines
            elif issubclass(kind, os.PathLike):
                for path in chain.from_iterable(map(corpus_files, lines)):
                    self.names.append(source_name(path))
                    yield from (symbols_of(text, self.level) for text in Reading().texts(path))
            elif kind is Stream:
                while streams := list(islice(lines, _STREAMS_AT_ONCE)):
                    yield from (symbols_of(tokens, self.level) for tokens in self._tokens(streams))
            else:
                yield from (symbols_of(line, self.level) for line in lines)

    def _tokens(self, streams: list[Stream]) -> Iterable[list[str]]:
        together = tokens_of_many(streams[0].space, streams, self.level)
        return together or (each.tokens() for each in streams if level_of(each, self.level))

    def batches(self, symbols: int) -> Iterator[Encoded]:
        """Encode whole lines, in batches that pass `symbols` by less than a line."""
        if self._only_stream is not None:
            yield encode_stream(self._only_stream)
            return
        for batch in in_batches(self._as_given(), symbols):
            yield Encoded.of(batch, self.level)

    def encoded(self) -> Encoded:
        """Encode all the lines at once."""
        return next(self.batches(2**63), Encoded.of([], self.level))

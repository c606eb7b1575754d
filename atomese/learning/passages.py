"""Any source of text as passages: stretches that no sentence runs out of, with their origins."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from atomese.atoms.types import Token
from atomese.corpora.opening import source_name
from atomese.corpora.reading import Corpus, Reading
from atomese.errors import AtomeseValueError
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.checks import lines_of
from atomese.text.sources import Source, TextSource


class Passage(NamedTuple):
    """A text, and the line of a file on which it starts."""

    text: str
    file: str | None = None
    line: int = 1
    has_lines_of_file: bool = True  # The line breaks inside a table's field may be escapes.


def passages_of(source: TextSource, reading: Reading, by_line: bool) -> Iterator[Passage]:
    """Yield a source's passages. With `by_line`, no passage holds more than one line."""
    for passage in _passages(source, reading, by_line):
        if not by_line or "\n" not in passage.text:
            yield passage
            continue
        step = int(passage.has_lines_of_file)
        for index, line in enumerate(passage.text.split("\n")):
            yield passage._replace(text=line, line=passage.line + step * index)


def _passages(source: TextSource, reading: Reading, by_line: bool) -> Iterator[Passage]:
    if isinstance(source, Corpus) and source.origins:
        return _of_corpus(source, by_line)
    if isinstance(source, Streams):
        source = source.values()
    if isinstance(source, str | Stream | os.PathLike):
        items: list[Any] = [source]
    else:
        items = list(lines_of("the text", source, "a str, a Path, a corpus or a list of texts"))
    if any(isinstance(item, os.PathLike) for item in items):
        return _of_files(reading.files(items), reading, by_line)
    if reading.field is not None or reading.format is not None:
        raise AtomeseValueError("only a file has a format or a field, so give the file as a Path")
    name = getattr(source, "name", None) if hasattr(source, "read") else None
    file = source_name(Path(name)) if isinstance(name, str) else None
    checked = Source(Corpus(items) if isinstance(source, Corpus) else items, Token).lines()
    # A str of a subclass stays as it is, since it may say that it is one sentence.
    pairs = zip(items, checked, strict=True)
    return _of_lines((item if isinstance(item, str) else text for item, text in pairs), file)


def _of_files(paths: list[Path], reading: Reading, by_line: bool) -> Iterator[Passage]:
    reading = replace(reading, unit="line")
    for path in paths:
        name = source_name(path)
        with reading.opened(path) as (file, format):
            is_plain = format == "text"
            if is_plain and not by_line:
                yield Passage(file.read(), name)
            else:
                for line, text in reading._numbered(file, name, format):
                    yield Passage(text, name, line, has_lines_of_file=is_plain)


def _of_corpus(corpus: Corpus, by_line: bool) -> Iterator[Passage]:
    """Put the lines of plain text together again, where they followed each other in their file."""
    wrapped: list[str] = []
    origins = corpus.origins
    for index, (file, line) in enumerate(origins):
        is_plain = file in corpus._plain_files
        if by_line or corpus.unit != "line" or not is_plain:
            yield Passage(corpus[index], file, line, has_lines_of_file=is_plain)
            continue
        wrapped.append(corpus[index])
        if origins[index + 1 : index + 2] != [(file, line + 1)]:
            yield Passage("\n".join(wrapped), file, line + 1 - len(wrapped))
            wrapped.clear()


def _of_lines(lines: Iterable[str], file: str | None) -> Iterator[Passage]:
    """Make a passage of each text. One that ends in a line break goes on, as in an open file."""
    wrapped: list[str] = []
    for line in lines:
        wrapped.append(line)
        if not line.endswith("\n"):
            yield Passage("".join(wrapped) if len(wrapped) > 1 else line, file)
            wrapped.clear()
    if wrapped:
        yield Passage("".join(wrapped), file)

"""The passages of the text that a page holds: read from streams, or from what the user gave."""

import os
import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from atomese.atoms.types import AtomType, Token, Word
from atomese.corpora.reading import Corpus, Reading
from atomese.display.printing import clip
from atomese.errors import AtomeseValueError
from atomese.explorer.labels import Labels, place_label
from atomese.learning import passages as running_text
from atomese.spaces.space import AtomSpace
from atomese.streams.layers import Written
from atomese.streams.stream import Stream
from atomese.text.sources import Source, TextSource

_CHARACTERS = 5_000_000  # Of a page's text and its labels. That is several novels.
_LONGEST_LABEL = 90


class Passage(NamedTuple):
    """A line, a sentence or a sample."""

    name: str
    level: AtomType
    symbols: Sequence[str]
    source: Hashable | None = None  # Passages with one source follow each other in one text.
    is_written: bool = False  # Whether words come with all the white space that stood between them.


class Quoted(NamedTuple):
    """The start of a text, and whether that is all of it."""

    passages: list[Passage]
    whole: bool


def first_passages(found: Iterator[Passage]) -> Quoted:
    """Read as much of a text as a page holds."""
    passages = []
    room = _CHARACTERS
    for passage in found:
        symbols = passage.symbols
        size = len(symbols) if isinstance(symbols, str) else sum(map(len, symbols))
        if size > room:
            passages.append(passage._replace(symbols=symbols[: len(symbols) * room // size]))
            return Quoted([each for each in passages if len(each.symbols)], False)
        if size:
            passages.append(passage)
            room = max(room - size - len(passage.name), 0)
    return Quoted(passages, True)


def of_streams(space: AtomSpace) -> Iterator[Passage]:
    """Yield the stored text. Use it under `reading`."""
    labels = Labels(space)
    for stream in space.streams.values():
        label = clip(labels.of_stream(stream.name), _LONGEST_LABEL)
        source = stream.origin and stream.origin[0]
        try:
            start = stream[: _CHARACTERS + 1]
            if stream.level is Token:
                yield Passage(label, Token, "".join(start._names()), source)
            elif stream.level is Word:
                symbols, is_written = _as_written(start)
                yield Passage(label, Word, symbols, source, is_written)
            else:
                yield Passage(label, stream.level, start._names(), source)
        except AtomeseValueError:  # A stream with a gap has no text, and its atoms still show.
            continue


def _as_written(stream: Stream) -> tuple[list[str], bool]:
    """Return the words, with the spaces between them if those were recorded, and whether so."""
    names = stream._names()
    written = Written(stream._store, stream.instances()._ids, names)
    if not written.has_spacing:
        return written.words, False
    symbols = written.words[:1]
    for at in range(1, len(names)):
        symbols += filter(None, [written.gap_before(at), written.words[at]])
    return symbols, True


def of_text(text: TextSource) -> Iterator[Passage]:
    """Yield the lines of a text, each labelled by its file and line if it has such."""
    if isinstance(text, Iterator) and not hasattr(text, "read"):
        ahead = list(islice(text, 1))
        text = chain(ahead, text)
    else:
        ahead = list(text[:1]) if isinstance(text, list | tuple) else [text]
    names_files = bool(ahead) and isinstance(ahead[0], os.PathLike)
    if names_files or (isinstance(text, Corpus) and text.origins):
        return of_files(text, Reading())
    return _of_lines(text)


def of_files(files: TextSource, reading: Reading) -> Iterator[Passage]:
    """Yield the lines of files or of a corpus. A phrase never runs out of a table's record."""
    source = object()
    previous = running_text.Passage("")
    for each in running_text.passages_of(files, reading, by_line=True):
        goes_on = each.has_lines_of_file and each.file == previous.file
        if not (goes_on and each.line > previous.line):
            source = object()
        previous = each
        yield Passage(place_label(str(each.file), each.line), Token, each.text, source)


def _of_lines(text: TextSource) -> Iterator[Passage]:
    """Keep the texts of a list apart. One that ends in a line break goes on, as in an open file."""
    given = Source(text)
    file = given.names[0] if given.names and hasattr(text, "read") else None
    source = object()
    number = 0
    for each in given.lines():
        lines = re.split(r"\r\n?|\n", each) if given.level is Token else [each]
        goes_on = len(lines) > 1 and not lines[-1]
        for line in lines[:-1] if goes_on else lines:
            number += 1
            label = place_label(file, number) if file else f"text {number:,}"
            yield Passage(label, given.level, line, source)
        if not goes_on:
            source = object()

"""The passages of the text that a page holds: read from streams, or from what the user gave."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from atomese.atoms.types import AtomType, Token, Word
from atomese.display.printing import clip
from atomese.errors import AtomeseValueError
from atomese.explorer.labels import Labels, place_label
from atomese.learning.token_lists import word_name
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.spaces.space import AtomSpace
from atomese.streams.layers import SPACE_AFTER, WORD
from atomese.streams.stream import Stream
from atomese.text.sources import Source, TextSource

_CHARACTERS = 5_000_000  # Of a page's text and its labels. That is several novels.
_LONGEST_LABEL = 90
_WORD = regex.compile(r"\s+|\w+(?:['’-]\w+)*|\S")
_SENTENCE_GAP = regex.compile(r"(?<=\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*)\s+")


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
                yield Passage(label, Word, _as_written(start), source, is_written=True)
            else:
                yield Passage(label, stream.level, start._names(), source)
        except AtomeseValueError:  # A stream with a gap has no text, and its atoms still show.
            continue


def _as_written(stream: Stream) -> list[str]:
    names = stream._names()
    if any(map(str.isspace, names)):
        return names
    written = []
    for word, space in zip(stream.layer(WORD), stream.layer(SPACE_AFTER), strict=True):
        written.append(str(word))
        if space is not False:
            written.append(" ")
    return written[:-1] if written[-1:] == [" "] else written


def of_text(text: TextSource) -> Iterator[Passage]:
    """Yield the lines of a text, each labelled by its file and line if it was read from a Path."""
    source = Source(text)
    files = len(source.names)
    number = 0
    for index, given in enumerate(source.lines()):
        if len(source.names) > files:
            files = len(source.names)
            number = 0
        is_file = len(source.names) > len(getattr(text, "sources", ()))
        # Texts in a list are apart from each other, and the lines of a file are not.
        whole = source.names[-1] if source.names else index
        for line in _lines_in(given) if source.level is Token else [given]:
            number += 1
            label = place_label(source.names[-1], number) if is_file else f"text {number:,}"
            yield Passage(label, source.level, line, whole)


def of_file(name: str, texts: Iterable[str], unit: str) -> Iterator[Passage]:
    """Yield the lines of a file's texts. `unit` says what such a text is, such as a paragraph."""
    for number, text in enumerate(texts, 1):
        for line in _lines_in(text):
            yield Passage(place_label(name, number, unit), Token, line, name)


def _lines_in(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def as_sentences(tokenizer: Tokenizer | None, passages: list[Passage]) -> list[Passage]:
    """Join the lines of each text and part it into sentences, labelled as their first lines are."""
    found = []
    for (source, level), group in groupby(passages, lambda each: (each.source, each.level)):
        lines = list(group)
        if source is None or level is not Token:
            found += lines
            continue
        text = "\n".join("".join(line.symbols) for line in lines)
        if tokenizer is not None and tokenizer.level is Token:
            sentences = tokenizer.sentences(text)
        else:
            sentences = _SENTENCE_GAP.split(text)
        line = start = end = 0
        for sentence in filter(None, map(str.strip, sentences)):
            previous_start = start
            start = text.index(sentence, end)
            end = start + len(sentence)
            line += text.count("\n", previous_start, start)
            found.append(Passage(lines[line].name, Token, " ".join(sentence.split()), source))
    return found


def as_words(tokenizer: Tokenizer | None, passages: list[Passage]) -> list[Passage]:
    """Cut the passages that can be cut into Words: by the tokenizer, or at spaces and marks."""
    level = tokenizer.level if tokenizer else Token
    if level is not Token and not isinstance(tokenizer, LearnedTokenizer):
        return []
    ours = [passage for passage in passages if passage.level is level]
    texts = [passage.symbols for passage in ours]
    if tokenizer is None:
        found = [_WORD.findall("".join(text)) for text in texts]
    else:
        found = tokenizer.tokenize_batch(texts)
    if level is not Token:
        found = [[word_name(list(map(str, word)), level) for word in line] for line in found]
    return [
        passage._replace(level=Word, symbols=words, is_written=level is Token)
        for passage, words in zip(ours, found, strict=True)
    ]

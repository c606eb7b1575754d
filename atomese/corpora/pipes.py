"""Reading text as it arrives: in large pieces from a file, and without delay from a pipe."""

import codecs
import io
import select
from collections.abc import Callable, Iterator
from typing import TextIO, cast

from atomese.corpora.opening import is_regular
from atomese.corpora.reading import UNSPACED, paragraphs_of

_READ_BYTES = 1 << 20
_HELD_CHARACTERS = 1 << 20
_PATIENCE = 0.1  # The seconds of silence after which a pipe's writer is taken to await an answer.


def arriving_lines(file: TextIO) -> Iterator[str]:
    """Yield all the whole lines that each read completes, as one str. Nothing was read before."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(file.encoding)(), True)
    unfinished: list[str] = []
    while data := cast(io.BufferedIOBase, file.buffer).read1(_READ_BYTES):
        lines, newline, rest = decoder.decode(data).rpartition("\n")
        if newline:
            yield "".join([*unfinished, lines, newline])
            unfinished.clear()
        unfinished.append(rest)
    rest = "".join(unfinished) + decoder.decode(b"", final=True)
    if rest:
        yield rest


def arriving_sentences(file: TextIO, split: Callable[[str], list[str]]) -> Iterator[list[str]]:
    """Yield lists of a file's sentences, which may run over line breaks.

    A paragraph is judged whole, unless it is huge or its writer pauses. Then only its last sentence
    is held back, if more words could belong to it.
    """
    held = ""
    for lines in arriving_lines(file):
        paragraphs, blank, held = (held + lines).rpartition("\n\n")
        sentences = split(paragraphs + blank)
        if held and (len(held) > _HELD_CHARACTERS or _is_silent(file)):
            *finished, held = split(held)
            sentences += finished
            is_whole = split(held + "Xx")[0] == held  # A next word would start another.
            if is_whole or len(held) > _HELD_CHARACTERS:
                sentences.append(held)
                held = ""
        yield [each for each in sentences if not each.isspace()]
    yield [each for each in split(held) if not each.isspace()]


def _is_silent(file: TextIO) -> bool:
    if is_regular(file):
        return False
    try:
        return not select.select([file], [], [], _PATIENCE)[0]
    except OSError:  # Windows cannot watch a pipe.
        return True


def unwrapped(text: str) -> str:
    """Join a text's lines as those of a paragraph are joined."""
    if "\n" not in text.strip():
        return text
    lines = text.split("\n")
    if text.isascii() or not UNSPACED.search(text):
        return " ".join(filter(None, map(str.strip, lines)))
    return " ".join(paragraph for _, paragraph in paragraphs_of(lines))

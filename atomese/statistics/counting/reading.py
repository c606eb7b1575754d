"""Streaming files as symbols, a block at a time, however long their lines are."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.alphabet import LINE_BREAKS
from atomese.atoms.types import AtomType, Token
from atomese.corpora.annotated import Sentence
from atomese.corpora.opening import STANDARD_INPUT
from atomese.corpora.reading import Reading
from atomese.statistics.counting.recording import add_tokens
from atomese.support.arrays import Codes
from atomese.support.utf8 import Names, encode_text
from atomese.text.encoded import Encoded, lowers_plainly
from atomese.text.ngrams import BREAK
from atomese.text.sources import in_batches

BLOCK = 1 << 20

_SPACE_IN_LINE = re.compile(r"[^\S\n]+")
_WORD_OR_BREAK = re.compile(r"\S+|\n")
_SPACE_BEYOND_ASCII = re.compile(r"[^\S\x00-\x7f]")
_IS_SPACE_BYTE = np.array([byte < 128 and chr(byte).isspace() for byte in range(256)])


def size_of(path: Path) -> int | None:
    """Return a file's size in bytes, or None for a pipe."""
    return path.stat().st_size if path != STANDARD_INPUT and path.is_file() else None


@dataclass
class SymbolReader:
    """Reads as `read_corpus` does. Above the level Token, whitespace parts plain text's symbols."""

    store: Store
    level: AtomType
    lowercase: bool
    reading: Reading
    advance: Callable[[int], object]  # Hears of each number of bytes read.

    def symbols(self, files: Iterable[Path]) -> Iterator[Codes]:
        """Count the single tokens into the store, and yield the text in parts."""
        for kind, pieces in groupby(chain.from_iterable(map(self._pieces, files)), type):
            for batch in in_batches(filter(None, pieces), BLOCK):
                if kind is list:
                    yield from self._add_tokens(list(chain.from_iterable(batch)))
                    continue
                text = "".join(batch)
                if self.level is Token:
                    yield from self._add_tokens(text)
                elif self.lowercase and not lowers_plainly(text):
                    yield from self._add_tokens(_WORD_OR_BREAK.findall(text) or [" "])
                else:
                    yield self._add_words(text)

    def _add_tokens(self, tokens: str | list[str]) -> Iterator[Codes]:
        """The first and last lines may go on in other parts, unless a line break is there."""
        if tokens[0] in LINE_BREAKS:
            yield np.array([BREAK], np.int32)
        text, nodes = add_tokens(self.store, Encoded.of([tokens], self.level), self.lowercase)
        yield (nodes + 1).astype(np.int32)[text.codes]  # Ids are the same in every chunk.
        if tokens[-1] in LINE_BREAKS:
            yield np.array([BREAK], np.int32)

    def _add_words(self, text: str) -> Codes:
        """Split as `str.split` does, but make no Python strings, which would hold the GIL."""
        if not text.isascii():
            text = _SPACE_BEYOND_ASCII.sub(" ", text)
        if self.lowercase:
            text = text.lower()
        data = np.frombuffer(bytearray(encode_text(f" {text} ")), np.uint8)
        spaces = _IS_SPACE_BYTE.take(data)
        starts, stops = ((spaces[1:] != spaces[:-1]).nonzero()[0] + 1).reshape(-1, 2).T
        words = self.store.add_nodes(self.level._code, Names(data, starts, stops))
        self.store.increment(words, 1)
        line_ends = starts.searchsorted((data == ord("\n")).nonzero()[0])
        return np.insert((words + 1).astype(np.int32), line_ends, BREAK)

    def _pieces(self, path: Path) -> Iterator[str | list[str]]:
        """Yield text, or the words that a file marks itself. LF ends each line in either."""
        with self.reading.opened(path) as (file, format):
            if self.reading.unit != "line" or format not in ("text", "segmented"):
                yield from self._texts(self.reading.texts_in(file, path, format), path)
            elif self.level is not Token:
                yield from _whole_words(self._blocks(file, path))
            elif format == "segmented":
                yield from map(partial(_SPACE_IN_LINE.sub, ""), self._blocks(file, path))
            else:
                yield from self._blocks(file, path)

    def _blocks(self, file: TextIO, path: Path) -> Iterator[str]:
        done = 0
        seekable = size_of(path) is not None
        for block in iter(partial(file.read, BLOCK), ""):
            # The descriptor's place is in the bytes on disk, compressed or not.
            place = os.lseek(file.fileno(), 0, os.SEEK_CUR) if seekable else done + len(block)
            self.advance(place - done)
            done = place
            yield block
        yield "\n"

    def _texts(self, texts: Iterable[str], path: Path) -> Iterator[str | list[str]]:
        left = size_of(path) or 0
        for text in texts:
            step = min(len(text), left)  # An estimate, made good at the end.
            self.advance(step)
            left -= step
            if self.level is Token:
                yield from _cut(text + "\n")
            elif isinstance(text, Sentence):
                yield from _cut([*text.words, "\n"])
            else:
                yield from _whole_words(_cut(text.replace("\n", " ") + "\n"))
        self.advance(left)


def _cut(text: Any) -> Iterator[Any]:
    return (text[at : at + BLOCK] for at in range(0, len(text), BLOCK))


def _whole_words(blocks: Iterable[str]) -> Iterator[str]:
    """Move the word that a block ends in to the next block. The last block ends in a space."""
    held: list[str] = []
    for block in blocks:
        cut = len(block) - (0 if block[-1].isspace() else len(block.rsplit(None, 1)[-1]))
        if cut:
            yield "".join([*held, block[:cut]])
            held = []
        held.append(block[cut:])

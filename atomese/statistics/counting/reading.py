"""Streaming files as symbols, a block at a time, however long their lines are."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from atomese.arrays import ints
from atomese.atoms.types import AtomType, Token
from atomese.text.corpus import Sentence, read_file
from atomese.text.encoded import Encoded
from atomese.text.opening import STANDARD_INPUT, content_suffix, open_text

BLOCK = 1 << 20


def size_of(path: Path) -> int | None:
    """Return a file's size in bytes, or None for a pipe."""
    return path.stat().st_size if path != STANDARD_INPUT and path.is_file() else None


@dataclass
class Reader:
    """Reads as `read_corpus` does. Above the level Token, whitespace parts plain text's symbols."""

    level: AtomType
    unit: str
    format: str
    encoding: str
    advance: Callable[[int], object]  # Hears of each number of bytes read.

    def blocks(self, files: Iterable[Path]) -> Iterator[Encoded]:
        """Yield one long line in parts. The symbol LF marks where the files' lines end."""
        batch, size = [], 0
        for path in files:
            for piece in self._pieces(path):
                batch.append(piece)
                if (size := size + len(piece)) >= BLOCK:
                    yield self._encoded(batch)
                    batch, size = [], 0
        if size:
            yield self._encoded(batch)

    def _encoded(self, pieces: list[Sequence[str]]) -> Encoded:
        text = Encoded.of(pieces, self.level)
        return replace(text, bounds=ints([0, len(text)]))

    def _pieces(self, path: Path) -> Iterator[Sequence[str]]:
        if self.unit != "line" or self.format == "conllu" or content_suffix(path) == ".conllu":
            return self._texts(path)
        blocks = self._characters(path)
        if self.level is not Token:
            return map(_words, _whole_words(blocks))
        return map(_unspaced, blocks) if self.format == "segmented" else blocks

    def _characters(self, path: Path) -> Iterator[str]:
        with open_text(path, self.encoding) as file:
            done, seekable = 0, size_of(path) is not None
            for block in iter(partial(file.read, BLOCK), ""):
                # The descriptor's place is in the bytes on disk, compressed or not.
                place = os.lseek(file.fileno(), 0, os.SEEK_CUR) if seekable else done + len(block)
                self.advance(place - done)
                done = place
                yield block
        yield "\n"

    def _texts(self, path: Path) -> Iterator[Sequence[str]]:
        left = size_of(path) or 0
        for text in read_file(path, self.unit, self.format, self.encoding):
            self.advance(step := min(len(text), left))  # An estimate, made good at the end.
            left -= step
            symbols: Sequence[str] = text
            if self.level is not Token:
                symbols = text.words if isinstance(text, Sentence) else text.split()
            yield from (symbols[at : at + BLOCK] for at in range(0, len(symbols), BLOCK))
            yield "\n" if self.level is Token else ["\n"]
        self.advance(left)


def _whole_words(blocks: Iterable[str]) -> Iterator[str]:
    """Move the word that a block ends in to the next block. The last block ends in a space."""
    held: list[str] = []
    for block in blocks:
        cut = len(block) - (0 if block[-1].isspace() else len(block.rsplit(None, 1)[-1]))
        if cut:
            yield "".join([*held, block[:cut]])
            held = []
        held.append(block[cut:])


def _words(block: str) -> list[str]:
    words: list[str] = []
    for line in block.split("\n"):
        words += line.split()
        words.append("\n")
    words.pop()
    return words


def _unspaced(block: str) -> str:
    return "".join(_words(block))

"""`read_corpus`: the one way in which the library and the command line read text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Self, TextIO

import regex

from atomese.display.printing import counted, preview
from atomese.support.checks import one_of
from atomese.support.files import PathLike
from atomese.text.conllu import annotated_sentences, surface_tokens
from atomese.text.opening import content_suffix, corpus_files, open_text, source_name

UNITS = ("line", "paragraph", "file")
FORMATS = ("text", "conllu", "segmented")

_UNSPACED = regex.compile(
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}\p{East_Asian_Width=F}]"
)


class Sentence(str):
    """A sentence whose file also gives its tokens. At the level Word it stands for its words."""

    tokens: list[str]  # They join to the text.

    def __new__(cls, tokens: Sequence[str]) -> Self:
        sentence = super().__new__(cls, "".join(tokens))
        sentence.tokens = list(tokens)
        return sentence

    @property
    def words(self) -> list[str]:
        """The tokens that are not spaces."""
        return [token for token in self.tokens if not token.isspace()]


class Corpus(list[str]):
    """A list of texts that knows the base names of its files, as `sources`."""

    def __init__(self, texts: Iterable[str] = (), sources: Iterable[str] = ()) -> None:
        super().__init__(texts)
        self.sources = tuple(sources)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Corpus(found, self.sources) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        shown = preview((repr(text[:100]) for text in self), len(self), 3)
        return f"<Corpus of {counted(len(self), 'text')}{': ' if shown else ''}{shown}>"


def read_corpus(
    paths: PathLike | Iterable[PathLike],
    unit: str = "line",
    format: str = "text",
    *,
    encoding: str = "utf-8",
) -> Corpus:
    """Read files, folders, `.gz`, `.bz2` or `.xz` files, or `"-"` for standard input, into a list.

    `unit` is "line", "paragraph" (blank lines part them, and wrapped lines are joined) or "file".
    `format` is "text", "conllu" (any `.conllu` file is read so) or "segmented" (words between
    spaces, which are taken out). The last two give strs that also have `tokens` and `words`.
    """
    files = corpus_files(
        paths, ".conllu" if one_of("format", format, FORMATS) == "conllu" else None
    )
    texts = (text for path in files for text in read_file(path, unit, format, encoding) if text)
    return Corpus(texts, map(source_name, files))


def read_file(
    path: Path, unit: str = "line", format: str = "text", encoding: str = "utf-8"
) -> Iterator[str]:
    """Yield one file's texts as they are read, empty lines included."""
    one_of("unit", unit, UNITS)
    one_of("format", format, FORMATS)
    with open_text(path, encoding) as file:
        if format == "conllu" or content_suffix(path) == ".conllu":
            sentences = annotated_sentences(file, source_name(path))
            yield from _whole(unit, (Sentence(surface_tokens(each)) for each in sentences))
        elif format == "segmented":
            texts = _paragraphs(file, " ") if unit == "paragraph" else file
            yield from _whole(unit, (Sentence(text.split()) for text in texts))
        elif unit == "file":
            yield file.read()
        elif unit == "paragraph":
            yield from _paragraphs(file)
        else:
            yield from (line.removesuffix("\n") for line in file)


def _whole(unit: str, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    if unit != "file":
        return sentences
    return iter([Sentence([t for each in sentences if each for t in (*each.tokens, "\n")])])


def _paragraphs(file: TextIO, joint: str = "") -> Iterator[str]:
    """Join wrapped lines by a space, or by `joint` between scripts that are written without any."""
    for filled, lines in groupby(map(str.strip, file), bool):
        if filled:
            parts = [next(lines)]
            for line in lines:
                unspaced = _UNSPACED.match(line) and _UNSPACED.match(parts[-1][-1])
                parts += [joint if unspaced else " ", line]
            yield "".join(parts)

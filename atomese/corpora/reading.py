"""`read_corpus`: the one way in which the library and the command line read text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

import regex

from atomese.corpora.annotated import Sentence as Sentence
from atomese.corpora.conllu import treebank_sentences
from atomese.corpora.fasta import fasta_records
from atomese.corpora.formats import SUFFIXES, format_of
from atomese.corpora.opening import codec_of, corpus_files, open_text, source_name
from atomese.corpora.ull import linked_sentences
from atomese.display.printing import counted, preview
from atomese.support.checks import one_of
from atomese.support.docstrings import fill_docstring
from atomese.support.files import PathLike

UNITS = ("line", "paragraph", "file")
FORMATS = ("text", "conllu", "segmented", "ull", "fasta")

CORPUS_DOCS = {
    "paths": """
        paths : str, Path or iterable of them
            Files, folders, or "-" for standard input. A folder gives the files below it in
            order of name, without hidden files, the system's litter and snapshots. A .gz, .bz2
            or .xz file is decompressed.""",
    "unit": """
        unit : {"line", "paragraph", "file"}, default "line"
            What makes one text. Blank lines separate paragraphs, and the wrapped lines of a
            paragraph are joined.""",
    "format": """
        format : {"text", "conllu", "segmented", "ull", "fasta"}, default "text"
            Plain text, a CoNLL-U treebank, words with spaces between them, which are taken out,
            Link Grammar linkages, or FASTA records. A treebank, linkages and records are known by
            their suffix or their first lines, so they rarely need this.""",
    "encoding": """
        encoding : str, default "utf-8"
            The files' encoding. UTF-8 may start with a byte order mark.""",
    "unreadable": """
        AtomeseOSError
            If a file cannot be read.
        AtomeseValueError
            If a file is not in the encoding or the format that was named.""",
}

UNSPACED = regex.compile(
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}\p{East_Asian_Width=F}]"
)


class Corpus(list[str]):
    """A list of texts that knows which files they came from, as `read_corpus` returns it.

    A slice is a Corpus too. `observe` records the sources in the settings of its level.

    Parameters
    ----------
    texts : iterable of str, optional
        The texts.
    sources : iterable of str, optional
        The base names of their files.

    Attributes
    ----------
    sources : tuple of str
        Those names.
    """

    def __init__(self, texts: Iterable[str] = (), sources: Iterable[str] = ()) -> None:
        super().__init__(texts)
        self.sources = tuple(sources)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Corpus(found, self.sources) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        shown = preview((repr(text[:100]) for text in self), len(self), 3)
        return f"<Corpus of {counted(len(self), 'text')}{': ' if shown else ''}{shown}>"


@fill_docstring(CORPUS_DOCS)
def read_corpus(
    paths: PathLike | Iterable[PathLike],
    unit: str = "line",
    format: str = "text",
    *,
    encoding: str = "utf-8",
) -> Corpus:
    """Read files into a list of texts, leaving out the empty ones.

    Parameters
    ----------
    %(paths)s
    %(unit)s
    %(format)s
    %(encoding)s

    Returns
    -------
    Corpus
        A list of str. Sentences also have `tokens` and `words`, those of linkages `edges`, and
        those of a treebank `tags` and `heads` too. FASTA records have a `name`.

    Raises
    ------
    %(unreadable)s

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("cats.txt").write_text("the cat\\nsat\\n\\nthe end\\n")
    >>> read_corpus("cats.txt", unit="paragraph")
    <Corpus of 2 texts: 'the cat sat', 'the end'>
    >>> read_corpus("cats.txt", format="segmented")[0].words
    ['the', 'cat']
    """
    files = files_to_read(paths, unit, format, encoding)
    texts = (text for path in files for text in read_file(path, unit, format, encoding) if text)
    return Corpus(texts, map(source_name, files))


def files_to_read(
    paths: PathLike | Iterable[PathLike], unit: str, format: str, encoding: str
) -> list[Path]:
    """Check the options of `read_corpus`, and list the files that it would read."""
    one_of("unit", unit, UNITS)
    codec_of(encoding)
    return corpus_files(paths, SUFFIXES.get(one_of("format", format, FORMATS)))


def read_file(
    path: Path, unit: str = "line", format: str = "text", encoding: str = "utf-8"
) -> Iterator[str]:
    """Yield one file's texts as they are read, empty lines included. Check the options first."""
    with open_text(path, encoding) as file:
        yield from texts_of(file, path, unit, format_of(file, path, format))


def texts_of(file: TextIO, path: Path, unit: str, format: str) -> Iterator[str]:
    """Yield the texts of an open file, in the format that `format_of` gave."""
    if format == "conllu":
        yield from _whole(unit, treebank_sentences(file, source_name(path)))
    elif format == "ull":
        yield from _whole(unit, linked_sentences(file, source_name(path)))
    elif format == "fasta":
        records = fasta_records(file, source_name(path))
        yield from ["\n".join(filter(None, records))] if unit == "file" else records
    elif format == "segmented":
        texts = paragraphs_of(file, " ") if unit == "paragraph" else file
        yield from _whole(unit, (Sentence(text.split()) for text in texts))
    elif unit == "file":
        yield file.read()
    elif unit == "paragraph":
        yield from paragraphs_of(file)
    else:
        yield from (line.removesuffix("\n") for line in file)


def _whole(unit: str, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    if unit != "file":
        return sentences
    return iter([Sentence([t for each in sentences if each for t in (*each.tokens, "\n")])])


def paragraphs_of(file: Iterable[str], joint: str = "") -> Iterator[str]:
    """Join wrapped lines by a space, or by `joint` between scripts that are written without any."""
    for filled, lines in groupby(map(str.strip, file), bool):
        if filled:
            parts = [next(lines)]
            for line in lines:
                unspaced = UNSPACED.match(line) and UNSPACED.match(parts[-1][-1])
                parts += [joint if unspaced else " ", line]
            yield "".join(parts)


def texts_by_origin(
    paths: Iterable[PathLike], unit: str = "line", format: str = "text", encoding: str = "utf-8"
) -> tuple[Corpus, list[tuple[str, int]]]:
    """Read the texts of some files that are not empty, and the file and the number of each."""
    files = files_to_read(paths, unit, format, encoding)
    texts, origins = Corpus(sources=map(source_name, files)), []
    for file, name in zip(files, texts.sources, strict=True):
        for number, text in enumerate(read_file(file, unit, format, encoding), 1):
            if text:
                texts.append(text)
                origins.append((name, number))
    return texts, origins

"""`read_corpus`: the one way in which the library and the command line read text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

import regex

from atomese.corpora.annotated import FieldText
from atomese.corpora.annotated import Sentence as Sentence
from atomese.corpora.conllu import treebank_sentences
from atomese.corpora.fasta import fasta_records, fastq_records
from atomese.corpora.formats import FORMATS, SUFFIXES, TABLE_SUFFIXES, format_of
from atomese.corpora.opening import codec_of, corpus_files, open_text, source_name
from atomese.corpora.tables import field_texts
from atomese.corpora.ull import linked_sentences
from atomese.display.printing import counted, preview
from atomese.errors import AtomeseValueError
from atomese.support.checks import instance, one_of
from atomese.support.docstrings import fill_docstring
from atomese.support.files import PathLike

UNITS = ("line", "paragraph", "file")

CORPUS_DOCS = {
    "paths": """
        paths : str, Path or iterable of them
            Files, folders, or "-" for standard input. A folder gives the files below it in
            order of name. It passes over hidden and empty files, the system's litter and what
            atomese wrote, and a warning lists those. A .gz, .bz2 or .xz file is decompressed.""",
    "unit": """
        unit : {"line", "paragraph", "file"}, default "line"
            What makes one text. Blank lines separate paragraphs, and the wrapped lines of a
            paragraph are joined. A record of a table counts as one line.""",
    "format": """
        format : str, optional
            "text" for plain text, "segmented" for words with spaces between them, which are taken
            out, "conllu" for a treebank, "ull" for Link Grammar linkages, "fasta" or "fastq" for
            sequences, or "jsonl", "csv" or "tsv" for a table. A format that is named always wins.
            By default the suffix decides, then the first lines of a treebank, linkages or FASTA,
            and any other file is plain text.""",
    "field": """
        field : str, optional
            The field of JSON Lines, or the column of a CSV or TSV table, that holds the text.
            Without it such a file is refused, with a list of its fields.""",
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
    format: str | None = None,
    *,
    encoding: str = "utf-8",
    field: str | None = None,
) -> Corpus:
    """Read files into a list of texts, leaving out the empty ones.

    Parameters
    ----------
    %(paths)s
    %(unit)s
    %(format)s
    %(encoding)s
    %(field)s

    Returns
    -------
    Corpus
        A list of str. Sentences also have `tokens` and `words`, those of linkages `edges`, and
        those of a treebank `tags`, `heads`, `layers` and `sent_id` too. Sequences have a `name`.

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
    return Reading(unit, format, encoding, field).corpus(paths)


@dataclass(frozen=True)
class Reading:
    """How to read the files of a corpus: the options of `read_corpus`, which are checked here."""

    unit: str = "line"
    format: str | None = None
    encoding: str = "utf-8"
    field: str | None = None
    plain: str = "text"  # The format of a file that shows no other.

    def __post_init__(self) -> None:
        one_of("unit", self.unit, UNITS)
        codec_of(self.encoding)
        if self.format is not None:
            one_of("format", self.format, FORMATS)
        if self.field is not None:
            instance("field", self.field, str)

    def files(self, paths: PathLike | Iterable[PathLike]) -> list[Path]:
        """List the files to read. A format or a field narrows a folder to files of that kind."""
        if self.format is None and self.field is not None:
            return corpus_files(paths, sum(TABLE_SUFFIXES.values(), ()))
        return corpus_files(paths, SUFFIXES.get(self.format or self.plain, ()))

    def corpus(self, paths: PathLike | Iterable[PathLike]) -> Corpus:
        """Read the texts that are not empty."""
        files = self.files(paths)
        texts = (text for path in files for text in self.texts(path) if text)
        return Corpus(texts, map(source_name, files))

    def texts(self, path: Path) -> Iterator[str]:
        """Yield one file's texts as they are read, empty lines included."""
        with self.opened(path) as (file, format):
            yield from self.texts_in(file, path, format)

    @contextmanager
    def opened(self, path: Path) -> Iterator[tuple[TextIO, str]]:
        """Open a file, and tell its format."""
        with open_text(path, self.encoding) as file:
            format = format_of(file, path, self.format) or self.plain
            if self.field is not None and format not in TABLE_SUFFIXES:
                raise AtomeseValueError(
                    f"{source_name(path)} is read as {format}, which has no field {self.field!r}; "
                    "name jsonl, csv or tsv with --format, or with format= in Python"
                )
            yield file, format

    def texts_in(self, file: TextIO, path: Path, format: str) -> Iterator[str]:
        """Yield the texts of a file that `opened` gave."""
        name = source_name(path)
        unit = self.unit
        if format == "conllu":
            yield from _whole(unit, treebank_sentences(file, name))
        elif format == "ull":
            yield from _whole(unit, linked_sentences(file, name))
        elif format == "segmented":
            texts = paragraphs_of(file, " ") if unit == "paragraph" else file
            yield from _whole(unit, (Sentence(text.split()) for text in texts))
        elif format in ("fasta", "fastq"):
            records = (fasta_records if format == "fasta" else fastq_records)(file, name)
            yield from ["\n".join(filter(None, records))] if unit == "file" else records
        elif format in TABLE_SUFFIXES:
            yield from _in_units(unit, field_texts(file, name, format, self.field))
        elif unit == "file":
            yield file.read()
        elif unit == "paragraph":
            yield from paragraphs_of(file)
        else:
            yield from (line.removesuffix("\n") for line in file)


def _in_units(unit: str, records: Iterator[FieldText]) -> Iterator[str]:
    if unit == "line":
        yield from records
    elif unit == "file":
        yield "\n\n".join(filter(None, records))  # No sentence runs on into the next record.
    else:
        for record in records:
            for paragraph in paragraphs_of(record.split("\n")):
                yield FieldText.at(record.line, paragraph)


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
    paths: Iterable[PathLike], reading: Reading | None = None
) -> tuple[Corpus, list[tuple[str, int]]]:
    """Read the texts that are not empty, and the file and the number of each.

    The number of a table's text is the line on which its record starts.
    """
    reading = reading or Reading()
    files = reading.files(paths)
    texts = Corpus(sources=map(source_name, files))
    origins = []
    for file, name in zip(files, texts.sources, strict=True):
        for number, text in enumerate(reading.texts(file), 1):
            if text:
                texts.append(text)
                origins.append((name, text.line if isinstance(text, FieldText) else number))
    return texts, origins

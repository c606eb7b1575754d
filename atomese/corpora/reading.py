"""`read_corpus`: the one way in which the library and the command line read text."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast

import regex

from atomese.corpora.annotated import Sentence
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


Numbered = Iterator[tuple[int, str]]  # Texts, each after the line on which it starts.


class _AsRead(NamedTuple):
    """A corpus's texts as they were read, with the file and the line of each."""

    texts: Sequence[str] = ()
    files: Sequence[str] = ()
    lines: Sequence[int] = ()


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
    unit : str
        What one text is, as for `read_corpus`.
    """

    unit = "line"
    _as_read = _AsRead()
    _plain_files: frozenset[str] = frozenset()  # The sources whose lines may be wrapped prose.

    def __init__(self, texts: Iterable[str] = (), sources: Iterable[str] = ()) -> None:
        super().__init__(texts)
        self.sources = tuple(sources)

    @property
    def origins(self) -> list[tuple[str, int]]:
        """The file and the line on which each text starts; none once the list has been changed."""
        if self._as_read.texts != self:
            return []
        return list(zip(self._as_read.files, self._as_read.lines, strict=True))

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if not isinstance(index, slice):
            return found
        part = Corpus(found, self.sources)
        part.unit = self.unit
        part._plain_files = self._plain_files
        texts, files, lines = self._as_read
        part._as_read = _AsRead(texts[index], files[index], lines[index])
        return part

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
        corpus = Corpus(sources=map(source_name, files))
        names: list[str] = []
        lines = array("q")
        plain_files = set()
        for path, name in zip(files, corpus.sources, strict=True):
            with self.opened(path) as (file, format):
                for line, text in self._numbered(file, name, format):
                    if text:
                        corpus.append(text)
                        lines.append(line)
            if format == "text":
                plain_files.add(name)
            names += [name] * (len(corpus) - len(names))
        corpus.unit = self.unit
        corpus._plain_files = frozenset(plain_files)
        corpus._as_read = _AsRead(list(corpus), names, lines)
        return corpus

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
        return map(itemgetter(1), self._numbered(file, source_name(path), format))

    def _numbered(self, file: TextIO, name: str, format: str) -> Numbered:
        texts: Numbered
        if format == "conllu":
            texts = treebank_sentences(file, name)
        elif format == "ull":
            texts = linked_sentences(file, name)
        elif format == "fasta":
            texts = fasta_records(file, name)
        elif format == "fastq":
            texts = fastq_records(file, name)
        elif format == "segmented":
            rows = paragraphs_of(file, " ") if self.unit == "paragraph" else enumerate(file, 1)
            texts = ((line, Sentence(text.split())) for line, text in rows)
        elif format in TABLE_SUFFIXES:
            texts = field_texts(file, name, format, self.field)
            if self.unit == "paragraph":
                texts = _paragraphs_of_records(texts)
        elif self.unit == "file":
            return iter([(1, file.read())])
        elif self.unit == "paragraph":
            return paragraphs_of(file)
        else:
            return enumerate(map(methodcaller("removesuffix", "\n"), file), 1)
        return iter([(1, _as_one_text(texts, format))]) if self.unit == "file" else texts


def _paragraphs_of_records(records: Numbered) -> Numbered:
    for line, record in records:
        for _, paragraph in paragraphs_of(record.split("\n")):
            yield line, paragraph


def _as_one_text(numbered: Numbered, format: str) -> str:
    texts = [text for _, text in numbered if text]
    if texts and isinstance(texts[0], Sentence):
        sentences = cast(list[Sentence], texts)
        return Sentence([token for each in sentences for token in (*each.tokens, "\n")])
    # A blank line keeps a sentence from running on into a table's next record.
    return ("\n\n" if format in TABLE_SUFFIXES else "\n").join(texts)


def paragraphs_of(lines: Iterable[str], joint: str = "") -> Numbered:
    """Join wrapped lines by a space, or by `joint` between scripts that are written without any."""
    start = 1
    for is_filled, group in groupby(map(str.strip, lines), bool):
        wrapped = list(group)
        if is_filled:
            parts = [wrapped[0]]
            for before, line in pairwise(wrapped):
                is_unspaced = UNSPACED.match(line) and UNSPACED.match(before[-1])
                parts += [joint if is_unspaced else " ", line]
            yield start, "".join(parts)
        start += len(wrapped)

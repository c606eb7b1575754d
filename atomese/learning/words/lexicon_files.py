"""Lexicons as files: a `.csv` or `.tsv` table, or a plain list with one word a line."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from atomese.atoms.types import AtomType
from atomese.corpora.opening import content_suffix, open_text
from atomese.corpora.reading import UNSPACED
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.token_lists import word_name
from atomese.support.csv_files import from_text, write_csv
from atomese.support.files import PathLike, as_path, replacing

HEADER = ("word", "count")

_DELIMITERS = {".csv": ",;\t", ".tsv": "\t"}
_COUNT_AFTER = re.compile(
    r"(?P<word>.*?[^\s,;])(?:\s++|(?<!\d)[,;]\s*+)"
    r"(?P<count>\d+(?:\.\d+)?)(?:[\s,;]++[A-Za-z]+)?"
)
_COUNT_BEFORE = re.compile(r"(?P<count>\d+)\s++(?P<word>\S+)")
_NOTES = re.compile(r"(?P<word>\S+)(?:\s++\d+)?(?:\s++[a-z]{1,4})?")
# Entries such as `Route 66` end in numbers too. A list of counts has one on every line, and gives
# no word twice. It must also be this long if it is sorted by count, and this long if it is not.
_SURE_SORTED_LINES = 5
_SURE_LINES = 50


def read_lexicon(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """Read the words of a lexicon file.

    Parameters
    ----------
    path : str or Path
        A `.csv` or `.tsv` table, or a plain list with one word a line and tabs between columns. The
        words are in the column headed `word`, or else in the first. A plain list may also have a
        count and a tag after spaces, as jieba's dictionaries do, or a count first, as from `uniq`.
        Numbers after spaced words are taken for counts under the header `word count`, or if every
        line has one and the list is long or sorted by them.
    encoding : str, default "utf-8"
        The file's encoding.

    Returns
    -------
    list of str
        The words in the file's order, without their counts or any blank entry.

    Raises
    ------
    AtomeseValueError
        If a table is not well formed, or the numbers in a plain list could be counts or parts of
        the entries, as in `catch 22`.

    Examples
    --------
    >>> learn(["the cat and the dog"]).save_lexicon("words.csv")
    >>> read_lexicon("words.csv")
    ['the', 'and', 'cat', 'dog']
    """
    file = as_path(path)
    with open_text(file, encoding) as opened:
        lines = [line for line in opened if line.strip()]
    delimiters = _DELIMITERS.get(content_suffix(file))
    if delimiters:
        delimiter = max(delimiters, key="".join(lines[:10]).count)
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise AtomeseValueError(f"{file} is not a well-formed table: {error}") from None
        rows = [list(map(from_text, row)) for row in rows]
    else:
        rows = _plain_rows(lines, file)
    first = column = 0
    for number, row in enumerate(rows[:10]):  # A title may stand above the header.
        cells = [cell.strip().lower() for cell in row]
        if "word" in cells and ("count" in cells or (delimiters and not number and _heads(cells))):
            first = number + 1
            column = cells.index("word")
            break
    else:
        column = int(_is_numbered(rows))
        if rows[1:] and rows[0] == ["count"] and all(row[0].isdigit() for row in rows[1:]):
            raise AtomeseValueError(f"{file} has only counts; add a column headed `word`")
    words = (row[column].strip() for row in rows[first:] if column < len(row))
    return list(filter(None, words))


def _plain_rows(written: list[str], file: Path) -> list[list[str]]:
    """Part lines at tabs. A space is within a word, unless most lines have a count after one."""
    lines = [line.strip() for line in written]
    if any("\t" in line for line in lines):
        return [line.split("\t") for line in lines]
    for pattern in (_COUNT_AFTER, _COUNT_BEFORE):
        matches = list(map(pattern.fullmatch, lines))
        counted = list(filter(None, matches))
        if 2 * len(counted) <= len(lines):
            continue
        has_header = set(re.split(r"[\s,;]+", lines[0].lower())[:2]) == set(HEADER)
        is_from_uniq = pattern is _COUNT_BEFORE and all(line[0] == " " for line in written)
        if not (has_header or is_from_uniq or _are_counts(counted, len(lines))):
            raise AtomeseValueError(
                f"in {file}, {counted[0][0][:40]!r} could be one entry, or a word and its count; "
                "if the numbers are counts, make `word count` the first line, and if they belong "
                "to the entries, save the list as a .csv file"
            )
        lines = [
            match["word"] if match else line for match, line in zip(matches, lines, strict=True)
        ]
        if has_header:
            del lines[0]
        break
    return [[_without_notes(line)] for line in lines]


def _are_counts(counted: list[re.Match[str]], lines: int) -> bool:
    """Tell whether the numbers beside the words of a list can only be their counts."""
    words = [match["word"] for match in counted]
    if 2 * sum(bool(UNSPACED.search(word)) for word in words) > len(words):
        return True  # Such a script has no space within an entry.
    if len(set(words)) < lines:
        return False
    counts = [float(match["count"]) for match in counted]
    is_sorted = counts == sorted(counts, reverse=True)
    return lines >= (_SURE_SORTED_LINES if is_sorted else _SURE_LINES)


def _without_notes(line: str) -> str:
    """A script without spaces has none within a word, so a count or a tag follows one."""
    found = _NOTES.fullmatch(line)
    return found["word"] if found and UNSPACED.search(found["word"]) else line


def _is_numbered(rows: list[list[str]]) -> bool:
    """Tell whether the first column holds ranks or counts, and the second the words."""
    return all(row[0].strip().isdigit() for row in rows) and any(
        any(map(str.isalpha, "".join(row[1:2]))) for row in rows
    )


def _heads(cells: list[str]) -> bool:
    return not any(cell[:1].isdigit() for cell in cells)


def lexicon_lines(lexicon: Table, level: AtomType) -> Iterator[str]:
    """Yield the lines of a plain list, with a header and a count after a tab."""
    yield "\t".join(HEADER)
    yield from (f"{word_name(word, level)}\t{count}" for word, count in lexicon)


def write_lexicon(lexicon: Table, level: AtomType, path: PathLike, overwrite: bool) -> None:
    """Write the form that the path's suffix names, in UTF-8."""
    file = as_path(path)
    text = io.StringIO()
    delimiters = _DELIMITERS.get(content_suffix(file))
    if delimiters:
        rows = ((word_name(word, level), count) for word, count in lexicon)
        write_csv(text, HEADER, rows, delimiters[0])
    else:
        text.writelines(line + "\n" for line in lexicon_lines(lexicon, level))
    with replacing(file, "lexicon", overwrite) as opened:
        opened.write(text.getvalue().encode())

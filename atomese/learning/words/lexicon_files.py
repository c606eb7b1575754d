"""Lexicons as files: a `.csv` or `.tsv` table, or a plain list with one word a line."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator

from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.words.model_atoms import word_name
from atomese.support.files import PathLike, as_path, replacing
from atomese.text.opening import content_suffix, is_compressed, open_text

HEADER = ("word", "count")

_DELIMITERS = {".csv": ",;\t", ".tsv": "\t"}
_FORMULA = re.compile(r"'*[=+\-@]")  # A spreadsheet would run this, unless a quote comes first.


def read_lexicon(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """Read the words of a lexicon file.

    Parameters
    ----------
    path : str or Path
        A `.csv` or `.tsv` table, or a plain list with one word a line and tabs between columns. The
        words are in the column headed `word`, or else in the first.
    encoding : str, default "utf-8"
        The file's encoding.

    Returns
    -------
    list of str
        The words in the file's order, without their counts or any blank entry.

    Raises
    ------
    AtomeseValueError
        If a table is not well formed.

    Examples
    --------
    >>> learn(["the cat and the dog"]).save_lexicon("words.csv")
    >>> read_lexicon("words.csv")
    ['the', 'and', 'cat', 'dog']
    """
    with open_text(file := as_path(path), encoding) as opened:
        lines = [line for line in opened if line.strip()]
    if delimiters := _DELIMITERS.get(content_suffix(file)):
        delimiter = max(delimiters, key="".join(lines[:10]).count)
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise AtomeseValueError(f"{file} is not a well-formed table: {error}") from None
        rows = [[c.removeprefix("'") if _FORMULA.match(c) else c for c in row] for row in rows]
    else:
        rows = [line.strip().split("\t") for line in lines]
    first = column = 0
    for number, row in enumerate(rows[:10]):  # A title may stand above the header.
        cells = [cell.strip().lower() for cell in row]
        if "word" in cells and ("count" in cells or (delimiters and not number and _heads(cells))):
            first, column = number + 1, cells.index("word")
            break
    return [word for row in rows[first:] if (word := "".join(row[column : column + 1]).strip())]


def _heads(cells: list[str]) -> bool:
    return not any(cell[:1].isdigit() for cell in cells)


def lexicon_lines(lexicon: Table, level: AtomType) -> Iterator[str]:
    """Yield the lines of a plain list, with a header and a count after a tab."""
    yield "\t".join(HEADER)
    yield from (f"{word_name(word, level)}\t{count}" for word, count in lexicon)


def write_lexicon(lexicon: Table, level: AtomType, path: PathLike) -> None:
    """Write the form that the path's suffix names, in UTF-8."""
    if is_compressed(file := as_path(path)):
        raise AtomeseValueError(f"cannot write {file}: a lexicon is written uncompressed")
    text = io.StringIO()
    if delimiters := _DELIMITERS.get(content_suffix(file)):
        writer = csv.writer(text, delimiter=delimiters[0], lineterminator="\n")
        writer.writerow(HEADER)
        for word, count in lexicon:
            name = word_name(word, level)
            writer.writerow(("'" + name if _FORMULA.match(name) else name, count))
    else:
        text.writelines(line + "\n" for line in lexicon_lines(lexicon, level))
    with replacing(file) as opened:
        opened.write(text.getvalue().encode())

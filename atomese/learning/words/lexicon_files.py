"""Lexicons as files: a `.csv` or `.tsv` table, or a plain list with one word a line."""

import csv
import io
import re
from collections.abc import Iterator

from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.files import PathLike, as_path, replacing
from atomese.learning.words.lexicon import word_name
from atomese.tables import Table
from atomese.text.opening import content_suffix, is_compressed, open_text

HEADER = ("word", "count")

_DELIMITERS = {".csv": ",;\t", ".tsv": "\t"}
_FORMULA = re.compile(r"'*[=+\-@]")  # A spreadsheet would run this, unless a quote comes first.


def read_lexicon(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """Read the first column of a `.csv` or `.tsv` file, or a plain list with one word a line.

    In a plain list, a tab and whatever follows it is ignored. So is a `word`, `count` header.
    """
    with open_text(file := as_path(path), encoding) as opened:
        lines = [line for line in opened if line.strip()]
    if delimiters := _DELIMITERS.get(content_suffix(file)):
        delimiter = max(delimiters, key="".join(lines[:1]).count)
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise AtomeseValueError(f"{file} is not a well-formed table: {error}") from None
        for row in rows:
            row[0] = row[0].removeprefix("'") if _FORMULA.match(row[0]) else row[0]
    else:
        rows = [line.strip().split("\t") for line in lines]
    header = bool(rows) and tuple(cell.strip().lower() for cell in rows[0][:2]) == HEADER
    return [word for row in rows[header:] if (word := row[0].strip())]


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

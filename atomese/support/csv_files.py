"""Writing CSV that a spreadsheet shows, and never runs."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TextIO

# A spreadsheet runs a cell that starts so, unless a quote comes first. Quotes that are there
# already get one more, which keeps the change reversible.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-](?:[0-9]++[.,]?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")


def as_text(cell: object) -> object:
    """Put a `'` before a str that a spreadsheet would run. A signed number stays a number."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


class _WithLineFeeds:
    """Ends each row with LF. The writer itself must use CRLF, or it would leave a CR unquoted."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, row: str) -> None:
        self._file.write(row.removesuffix("\r\n") + "\n")


def write_csv(
    file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ","
) -> None:
    """Write a header and some rows, in which None is an empty cell."""
    writer = csv.writer(_WithLineFeeds(file), delimiter=delimiter)
    writer.writerows(map(as_text, row) for row in chain([header], rows))

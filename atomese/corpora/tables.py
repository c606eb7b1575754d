"""Texts that stand in a field of JSON Lines, or in a column of a CSV or TSV table."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile
from typing import NamedTuple, NoReturn

from atomese.corpora.formats import how_to_name
from atomese.corpora.opening import stripped_lines
from atomese.display.printing import counted, preview
from atomese.errors import AtomeseValueError

_DELIMITERS = ",;\t"  # Spreadsheets write semicolons where the comma is the decimal mark.
_LONGEST_CELL = 2**31 - 1  # A cell may hold a book. This is the most that every system allows.
_SHOWN_FIELDS = 40
_NO_ROW = re.compile(r"(sep=.)?[,;\s]*")  # Excel may name its delimiter above the header.
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_LEFT_OPEN = re.compile(r'(?:^|\t)"(?:[^"]++|"")*+\Z')

Rows = Iterator[tuple[int, list[str]]]  # The line on which each row starts, and its cells.


class Columns(NamedTuple):
    """A table that is being read. Every row has a cell for each name of the header."""

    header: list[str]
    chosen: int  # The place of the column that the user named.
    rows: Rows


def field_texts(
    lines: Iterable[str], name: str, format: str, field: str | None
) -> Iterator[tuple[int, str]]:
    """Yield the line on which each record starts, and its text."""
    table = read_columns(lines, name, format, field)
    for line, cells in table.rows:
        yield line, cells[table.chosen]


def _json_texts(lines: Iterable[str], name: str, field: str | None) -> Iterator[tuple[int, str]]:
    for number, line in stripped_lines(lines):
        if not line:
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise AtomeseValueError(
                f"{name}, line {number}: JSON Lines have one whole object on each line; "
                f"this one is {line[:60]!r}"
            )
        if field not in record:
            _refuse_field(f"{name}, line {number}," if field else name, field, list(record))
        text = record[field]
        if not isinstance(text, str | None):
            raise AtomeseValueError(
                f"{name}, line {number}: the field {field!r} holds {json.dumps(text):.60}, "
                "which is not a string; name the field that holds the text"
            )
        yield number, text or ""


def read_columns(lines: Iterable[str], name: str, format: str, field: str | None) -> Columns:
    """Read the header of a table, and find a column in it. Of JSON Lines, read only that one."""
    if format == "jsonl":
        texts = _json_texts(lines, name, field)
        return Columns([field or ""], 0, ((line, [text]) for line, text in texts))
    numbered = dropwhile(lambda each: _NO_ROW.fullmatch(each[1]), enumerate(lines, 1))
    first, heading = next(numbered, (1, ""))
    rest = chain([heading], (line for _, line in numbered))
    if format == "tsv":
        rows = _tab_rows(rest, first, heading, name)
    else:
        delimiter = _delimiter(heading, field)
        is_padded = heading.count(delimiter + " ") == heading.count(delimiter) > 0
        rows = _csv_rows(rest, first, name, delimiter, is_padded)
    _, header = next(rows, (first, list[str]()))
    return Columns(header, place_of(field, header, name), _filled(rows, len(header), name))


def _delimiter(heading: str, field: str | None) -> str:
    """Choose the delimiter that sets the field apart, and failing that the commonest."""

    def merit(delimiter: str) -> tuple[bool, int]:
        names = [_loosely(name.strip().strip('"')) for name in heading.split(delimiter)]
        return field is not None and _loosely(field) in names, len(names)

    return max(_DELIMITERS, key=merit)


def _loosely(name: str) -> str:
    return name.strip().casefold()


def place_of(field: str | None, header: list[str], name: str) -> int:
    places = [place for place, each in enumerate(header) if each == field]
    if field is not None and not places:
        places = [place for place, each in enumerate(header) if _loosely(each) == _loosely(field)]
    if not places:
        _refuse_field(f"the first row of {name}, which must be its header,", field, header)
    if len(places) > 1:
        raise AtomeseValueError(f"{name} has {len(places)} columns named {field!r}; rename one")
    return places[0]


def _refuse_field(where: str, field: str | None, fields: Sequence[str]) -> NoReturn:
    listed = preview((repr(each[:40]) for each in fields), len(fields), _SHOWN_FIELDS) or "none"
    if field is not None:
        raise AtomeseValueError(f"{where} has no field {field!r}; its fields are {listed}")
    raise AtomeseValueError(
        f"{where} has the fields {listed}; name the one that holds the text with --field, or "
        f"field= of read_corpus. To read its lines as they are, pass {how_to_name('text')}"
    )


def _filled(rows: Rows, width: int, name: str) -> Rows:
    """Pad short rows, as spreadsheets drop empty cells. In a long row a text has been cut."""
    for line, cells in rows:
        if "".join(cells[width:]).strip():
            raise AtomeseValueError(
                f"{name}, line {line}: the row has {len(cells)} cells, but the header has "
                f"{counted(width, 'name')}; put quotes around a text that holds the delimiter"
            )
        if cells:
            yield line, cells[:width] + [""] * (width - len(cells))


def _csv_rows(
    lines: Iterable[str], first: int, name: str, delimiter: str, is_padded: bool = False
) -> Rows:
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise AtomeseValueError(
            f"{name}, line {line}: the row is not well formed ({error}); a cell that starts with "
            "a quote must end with one, and a quote inside it is written twice"
        ) from None


def _tab_rows(lines: Iterable[str], first: int, heading: str, name: str) -> Rows:
    """Read TSV, in which quotes may be the text's own, or a spreadsheet's around a cell.

    A spreadsheet quotes a cell only for a quote, a tab or a line break in it. R quotes every text,
    and shows that in the header. Any other quote is the text's own.
    """
    tabs = heading.count("\t")
    quotes_all = any(map(_QUOTED.fullmatch, heading.rstrip("\n").split("\t")))
    for line, parts in _tab_records(lines, first, tabs):
        record = "".join(parts).rstrip("\n")
        if '"' not in record:
            yield line, record.split("\t") if record else []
        elif quotes_all or "\n" in record or record.count("\t") > tabs:
            yield from _csv_rows(parts, line, name, "\t")
        else:
            yield line, list(map(_unquoted, record.split("\t")))


def _tab_records(lines: Iterable[str], first: int, tabs: int) -> Iterator[tuple[int, list[str]]]:
    """Group the lines of each row. An open quote never joins two lines that are whole rows."""
    parts: list[str] = []
    is_open = False
    seen_tabs = 0
    for number, line in enumerate(lines, first):
        both_whole = min(seen_tabs, line.count("\t")) >= tabs
        if parts and (both_whole or not is_open):
            yield first, parts
            first = number
            parts = []
            is_open = False
            seen_tabs = 0
        parts.append(line)
        seen_tabs += line.count("\t")
        is_open = bool(_LEFT_OPEN.search('"' + line if is_open else line))
    yield first, parts


def _unquoted(cell: str) -> str:
    if '""' in cell[1:-1] and _QUOTED.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell

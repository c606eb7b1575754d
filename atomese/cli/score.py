"""`atomese score`."""

import codecs
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast

import click
import numpy as np

from atomese.cli.common import (
    PATH,
    check_output,
    corpus_options,
    is_unit_given,
    output_option,
    print_csv,
)
from atomese.corpora.opening import STANDARD_INPUT, content_suffix, source_name
from atomese.corpora.reading import UNSPACED, Reading
from atomese.corpora.tables import Columns, place_of, read_columns
from atomese.display.printing import counted
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.passages import Passage, passages_of
from atomese.learning.prediction import LanguageModel
from atomese.learning.prediction.written_words import words_of_passages
from atomese.learning.tokenizer import Tokenizer
from atomese.support.arrays import ints
from atomese.support.csv_files import write_csv
from atomese.support.files import replacing

_MEASURES = ("bits", "count", "unknown")
_DECIMALS = 6
_LONGEST_UNSPACED_WORD = 12  # In characters. Thai and Khmer take several for each syllable.


class _Scored(NamedTuple):
    """A file's scores, and the rows to write for them."""

    table: Table
    header: list[str]
    rows: Iterable[Iterable[Any]]


@click.command("score")
@click.argument("model", type=PATH)
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@output_option("Write a .csv or a .tsv file instead.", "TABLE", required=False)
@corpus_options
@click.option("--order", type=int, default=5, show_default=True, help="The longest n-gram.")
@click.option("--classes", is_flag=True, help="Mix in word classes, which is slower and better.")
@click.option(
    "--cells",
    type=click.Choice(["words", "texts"], case_sensitive=False),
    help="Whether a column has one text's words in turn, or a text in each row.  "
    "[default: words, if --by is given or most cells are single words]",
)
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="The rows that agree in this column, such as an item or a reader, are one text's words.",
)
def command(
    model: Path,
    files: tuple[Path, ...],
    output: Path | None,
    overwrite: bool,
    reading: Reading,
    order: int,
    classes: bool,
    cells: str | None,
    by: tuple[str, ...],
) -> None:
    """Print CSV with the surprisal of each word of FILE, or of standard input.

    MODEL is from `atomese learn --keep-text`, and its text is what the words are predicted from.
    A table of words, whose column --field names, keeps its rows and gains three columns.
    """
    if (by or cells) and reading.field is None:
        raise click.UsageError("--by and --cells are for a table; name its column with --field.")
    if by and cells == "texts":
        raise click.UsageError("--by does not apply with --cells texts.")
    paths = reading.files(files or STANDARD_INPUT)
    if output is not None:
        check_output(output, [model, *paths], overwrite, "table of scores")
    predictor = LanguageModel(Tokenizer.load(model), order, classes=classes)
    if predictor.tokenizer is None:
        raise AtomeseValueError(f"{model} stores no words of a text; learn it with --keep-text")
    if reading.field is None:
        by_line = is_unit_given() and reading.unit == "line"
        parts = [_of_running_text(predictor, passages_of(paths, reading, by_line))]
    else:
        parts = [_of_table(predictor, path, reading, cells, by) for path in paths]
    for path, part in zip(paths, parts, strict=False):
        if part.header != parts[0].header:
            raise AtomeseValueError(f"{path} has other columns than {paths[0]}; score each alone")
    _write(output, overwrite, parts[0].header, (row for part in parts for row in part.rows))
    words = counted(sum(len(part.table) for part in parts), "word")
    unknown = sum(part.table["unknown"].sum() for part in parts)
    click.echo(f"Scored {words}, of which {unknown:,} unknown.", err=True)


def _score(model: LanguageModel, passages: Iterable[Passage]) -> Table:
    return model._table_of(words_of_passages(cast(Tokenizer, model.tokenizer), passages))


def _of_running_text(model: LanguageModel, passages: Iterable[Passage]) -> _Scored:
    table = _score(model, passages)
    header = ["file", "line", "sentence", "position", "word"]
    if not len(table):
        raise AtomeseValueError("the input holds no words to score")
    cells = Table({name: table[name] for name in header})
    return _Scored(table, [*header, *_MEASURES], _with_measures(cells, table))


def _of_table(
    model: LanguageModel, path: Path, reading: Reading, cells: str | None, by: tuple[str, ...]
) -> _Scored:
    name = source_name(path)
    with reading.opened(path) as (file, format):
        columns = read_columns(file, name, format, reading.field)
        rows = [row for _, row in columns.rows]
    if by or cells == "words" or (cells is None and _are_words(rows, columns.chosen)):
        keys = [place_of(key, columns.header, name) for key in by]
        return _of_words(model, columns, rows, keys)
    return _of_texts(model, columns, rows)


def _are_words(rows: list[list[str]], column: int) -> bool:
    def is_word(cell: str) -> bool:
        is_short = len(cell) <= _LONGEST_UNSPACED_WORD or not UNSPACED.search(cell)
        return is_short and len(cell.split()) == 1

    cells = [row[column] for row in rows if row[column].strip()]
    return 2 * sum(map(is_word, cells)) > len(cells)


def _of_words(
    model: LanguageModel, columns: Columns, rows: list[list[str]], keys: list[int]
) -> _Scored:
    """Keep every row in its place. The rows that agree in the columns `keys` spell one text."""
    texts: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        texts[tuple(row[key] for key in keys)].append(number)
    table = model.score([[rows[each][columns.chosen] for each in text] for text in texts.values()])
    scored_rows = [number for text in texts.values() for number in text]
    table = table[np.argsort(ints(scored_rows))]
    return _Scored(table, _extended(columns.header, _MEASURES), _with_measures(rows, table))


def _of_texts(model: LanguageModel, columns: Columns, rows: list[list[str]]) -> _Scored:
    """Give each word a row, with the other cells of the row that holds its text."""
    header = list(columns.header)
    del header[columns.chosen]
    table = _score(model, [Passage(row.pop(columns.chosen)) for row in rows])
    places = Table({name: table[name] for name in ("text", "position", "word")})
    cells = ([*rows[text], text, position, word] for text, position, word in places)
    header = _extended(header, ["row", "position", "word", *_MEASURES])
    return _Scored(table, header, _with_measures(cells, table))


def _extended(header: list[str], names: Iterable[str]) -> list[str]:
    """Add our columns, under another name where the table has one of theirs."""
    header = list(header)
    for name in names:
        while name in header:
            name = "model_" + name
        header.append(name)
    return header


def _with_measures(rows: Iterable[Iterable[Any]], table: Table) -> Iterator[list[Any]]:
    measures = Table({name: table[name] for name in _MEASURES})
    for row, (bits, count, unknown) in zip(rows, measures, strict=True):
        yield [*row, None if math.isnan(bits) else round(bits, _DECIMALS), count, unknown]


def _write(
    output: Path | None, overwrite: bool, header: list[str], rows: Iterable[Iterable[Any]]
) -> None:
    if output is not None:
        delimiter = "\t" if content_suffix(output) == ".tsv" else ","
        with replacing(output, "table of scores", overwrite) as file:
            text = codecs.getwriter("utf-8")(file, "backslashreplace")
            write_csv(cast(TextIO, text), header, rows, delimiter)
    else:
        print_csv(header, rows)

"""What several subcommands share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource
from tqdm import tqdm

from atomese.corpora.annotated import Sentence
from atomese.corpora.formats import FORMATS
from atomese.corpora.opening import STANDARD_INPUT, is_regular
from atomese.corpora.pipes import arriving_lines, arriving_sentences
from atomese.corpora.reading import UNITS, Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.support.csv_files import write_csv
from atomese.support.file_kinds import Kind
from atomese.support.files import (
    STANDARD_OUTPUT,
    check_replaceable,
    is_open_as,
    is_written_in_place,
    naming_errors,
)
from atomese.text.sources import in_batches

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

PATH = click.Path(path_type=Path, allow_dash=True)

encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of the input."
)


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `read_corpus`. The command gets them as one argument, `reading`."""

    @click.option(
        "--unit",
        type=click.Choice(UNITS, case_sensitive=False),
        default="line",
        show_default=True,
        help="What one text is. Use paragraph for hard-wrapped books.",
    )
    @format_option(FORMATS)
    @click.option(
        "--field",
        "--column",
        metavar="NAME",
        help="The field of JSON Lines, or the column of CSV or TSV, that holds the text.",
    )
    @encoding_option
    @wraps(command)
    def with_reading(
        unit: str, format: str | None, encoding: str, field: str | None, **others: Any
    ) -> None:
        command(reading=Reading(unit, format, encoding, field), **others)

    return with_reading


def is_unit_given() -> bool:
    return click.get_current_context().get_parameter_source("unit") != ParameterSource.DEFAULT


def format_option(formats: Sequence[str]) -> Callable[[F], F]:
    return click.option(
        "--format",
        type=click.Choice(formats, case_sensitive=False),
        help="The format of the input.  [default: by its suffix]",
    )


def output_option(what: str, metavar: str, required: bool = True) -> Callable[[F], F]:
    """Add -o and --overwrite, which a command passes to `check_output`."""
    output = click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
        required=required,
        metavar=metavar,
        help=what,
        callback=lambda _context, _option, path: STANDARD_OUTPUT if path == Path("-") else path,
    )
    overwrite = click.option(
        "--overwrite", is_flag=True, help="Let the output replace a file of another kind."
    )
    return lambda command: output(overwrite(command))


def check_output(
    output: Path, inputs: Iterable[Path], overwrite: bool = False, kind: Kind = "snapshot"
) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something."""
    with naming_errors("write", output):
        if is_written_in_place(output):
            return
        folder = Path(os.path.realpath(output)).parent
        if not folder.is_dir():
            raise AtomeseValueError(f"cannot write {output}: the folder {folder} does not exist")
        if not os.access(folder, os.W_OK):
            raise AtomeseValueError(f"cannot write {output}: its folder is read-only")
        if output.exists() and any(_is_read_from(output, path) for path in inputs):
            raise AtomeseValueError(f"{output} is also an input; write to another file")
    check_replaceable(output, kind, overwrite)


def _is_read_from(file: Path, path: Path) -> bool:
    if path == STANDARD_INPUT:
        return is_open_as(file, sys.stdin)
    return path.exists() and file.samefile(path)


def arriving_texts(
    path: Path, reading: Reading, characters: int, split: Callable[[str], list[str]] | None = None
) -> Iterator[list[str]]:
    """Yield a file's texts, as many at once as can be had without waiting.

    With `split` they are its sentences, which may run over wrapped lines unless --unit is given.
    """
    with reading.opened(path) as (file, format):
        if (format, reading.unit) != ("text", "line"):
            size = characters if is_regular(file) else 1
            batches = in_batches(reading.texts_in(file, path, format), size)
        elif split and not is_unit_given():
            yield from arriving_sentences(file, split)
            return
        else:
            batches = (lines.removesuffix("\n").split("\n") for lines in arriving_lines(file))
        for texts in batches:
            yield list(_sentences(texts, split)) if split else texts


def _sentences(texts: list[str], split: Callable[[str], list[str]]) -> Iterator[str]:
    for text in texts:
        is_sentence = isinstance(text, Sentence)  # Its file has marked its words, and its end.
        yield from filter(str.strip, [text] if is_sentence else split(text))


def print_csv(header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write CSV to standard output. A terminal is shown control characters, and obeys none."""
    if sys.stdout.isatty():
        header = list(map(visible, header))
        rows = ([visible(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_csv(sys.stdout, header, rows)


def progress(steps: Iterable[T], what: str, unit: str = " lines") -> Iterable[T]:
    """Show a bar on standard error, if that is a terminal and the work takes a while."""
    return tqdm(steps, what, unit=unit, unit_scale=True, disable=None, leave=False, delay=0.5)

"""What several subcommands share."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click
from tqdm import tqdm

from atomese.errors import AtomeseValueError
from atomese.text.corpus import FORMATS, UNITS

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

PATH = click.Path(path_type=Path, allow_dash=True)

encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of the input."
)


def corpus_options(command: F) -> F:
    """Add the options that `read_corpus` takes, under its names."""
    unit = click.option(
        "--unit", type=click.Choice(UNITS, case_sensitive=False), default="line", show_default=True,
        help="What one text is. Use paragraph for hard-wrapped books.",
    )  # fmt: skip
    return unit(format_option(FORMATS, "text")(encoding_option(command)))


def format_option(formats: Sequence[str], default: str) -> Callable[[F], F]:
    return click.option(
        "--format", type=click.Choice(formats, case_sensitive=False), default=default,
        show_default=True, help="A .conllu file is always read as conllu.",
    )  # fmt: skip


def output_option(what: str, metavar: str, required: bool = True) -> Callable[[F], F]:
    kind = click.Path(path_type=Path, dir_okay=False)
    return click.option("-o", "--output", type=kind, required=required, metavar=metavar, help=what)


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    folder = output.absolute().parent
    if not folder.is_dir():
        raise AtomeseValueError(f"cannot write {output}: the folder {output.parent} does not exist")
    if not os.access(output if output.is_char_device() else folder, os.W_OK):
        raise AtomeseValueError(f"cannot write {output}: its folder is read-only")
    if output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise AtomeseValueError(f"{output} is also an input; write to another file")


def progress(steps: Iterable[T], what: str, unit: str = " lines") -> Iterable[T]:
    """Show a bar on standard error, if that is a terminal and the work takes a while."""
    return tqdm(steps, what, unit=unit, unit_scale=True, disable=None, leave=False, delay=0.5)

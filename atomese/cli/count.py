"""`atomese count`."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

from atomese.atoms.types import Token, Word
from atomese.cli.common import PATH, check_output, corpus_options, output_option
from atomese.corpora.reading import Reading
from atomese.display.printing import counted
from atomese.errors import AtomeseOSError, AtomeseValueError
from atomese.statistics.counting.corpora import observe_files
from atomese.support.checks import optional_module

_CONNECT_SECONDS = 10


@click.command("count")
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@output_option("The snapshot to write.", "SNAPSHOT")
@click.option("--words", is_flag=True, help="Count the words between whitespace, not characters.")
@click.option("--order", type=int, help="The longest n-gram.  [default: 7, or 2 with --words]")
@click.option("--window", type=int, metavar="N", help="Also count the pairs 1 to N apart.")
@click.option("--lowercase", is_flag=True, help="Count without regard to case.")
@click.option(
    "--min-count",
    type=int,
    default=1,
    show_default=True,
    help="Leave out rarer n-grams and pairs. Above 1, the snapshot cannot be merged.",
)
@corpus_options
@click.option("--workers", type=int, help="How many threads count.  [default: one for each core]")
@click.option("--chunk-size", type=int, help="About how many symbols one task counts.")
@click.option("--temp-dir", type=click.Path(path_type=Path), help="Where partial counts wait.")
@click.option("--scheduler", metavar="ADDRESS", help="Count on the dask cluster at this address.")
@click.option("--progress/--no-progress", default=None, help="[default: on a terminal]")
def command(
    corpus: tuple[Path, ...],
    output: Path,
    words: bool,
    order: int | None,
    scheduler: str | None,
    overwrite: bool,
    reading: Reading,
    **options: Any,
) -> None:
    """Count the n-grams and pairs of a corpus of any size.

    CORPUS is files, folders, .gz, .bz2 or .xz files, or - for standard input.
    """
    files = reading.files(corpus)
    check_output(output, files, overwrite)
    if order is None:
        order = 2 if words else 7
    with nullcontext() if scheduler is None else _connect(scheduler) as client:
        space = observe_files(
            files,
            order,
            client=client,
            level=Word if words else Token,
            unit=reading.unit,
            format=reading.format,
            encoding=reading.encoding,
            field=reading.field,
            **options,
        )
    space.save(output, overwrite=overwrite)
    click.echo(f"Saved {output}: {counted(len(space), 'atom')}", err=True)


def _connect(address: str) -> AbstractContextManager[Any]:
    if not address.strip():  # Dask would take this for a wish to start a cluster.
        raise AtomeseValueError("--scheduler is empty; give an address like tcp://HOST:8786")
    connect = optional_module("distributed", "dask").Client
    try:
        client: AbstractContextManager[Any] = connect(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError, TypeError) as error:
        raise AtomeseOSError(
            f"cannot reach a dask scheduler at {address} ({error}); "
            "give the address that `dask scheduler` printed"
        ) from error
    return client

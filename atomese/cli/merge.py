"""`atomese merge`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from atomese.atoms.settings import refuse_pruned
from atomese.cli.common import PATH, check_output, output_option, progress
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import prune


@click.command("merge")
@click.argument("snapshots", type=PATH, nargs=-1, required=True)
@output_option("The snapshot to write.", "SNAPSHOT")
@click.option(
    "--min-count",
    type=click.IntRange(1, 2**63 - 1),
    default=1,
    metavar="N",
    help="Then delete the n-grams and pairs seen under N times. The result takes no more counts.",
)
def command(snapshots: tuple[Path, ...], output: Path, overwrite: bool, min_count: int) -> None:
    """Add up unpruned snapshots that were counted with the same settings."""
    check_output(output, snapshots, overwrite)
    space = AtomSpace.load(snapshots[0])
    if len(snapshots) > 1:
        with _naming(snapshots[0]):
            for level, settings in space.settings.items():
                refuse_pruned(level, settings)
    for path in progress(snapshots[1:], "merging", " snapshots"):
        _add(space, path)
    if min_count > 1:
        if not space.settings:
            raise AtomeseValueError("there is nothing to prune: no snapshot holds observed counts")
        for level in space.settings:
            prune(space, min_count, level=level)
    space.save(output, overwrite=overwrite)
    click.echo(f"Saved {output}: {counted(len(space), 'atom')}", err=True)


def _add(space: AtomSpace, path: Path) -> None:
    other = AtomSpace.load(path)
    with _naming(path):
        space.merge(other)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except AtomeseValueError as error:
        raise AtomeseValueError(f"{path}: {error}") from error

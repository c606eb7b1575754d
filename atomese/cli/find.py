"""`atomese find`."""

import shutil
import sys
from datetime import timedelta
from pathlib import Path

import click

from atomese.atoms.access import reading
from atomese.cli.common import PATH, print_csv
from atomese.display.printing import visible
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.streams import timestamps
from atomese.streams.concordance import Concordance
from atomese.streams.occurrences import aligned

_PIPE_COLUMNS = 120


@click.command("find")
@click.argument("model", type=PATH)
@click.argument("query")
@click.option(
    "--width",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="How many tokens of context to give on each side.",
)
@click.option(
    "--within",
    type=click.FloatRange(0, 1e12),
    metavar="TIME",
    help="The longest that a hit may last: in seconds if the times are dates, else in their unit.",
)
@click.option("--sample", type=click.IntRange(0), metavar="N", help="Keep N hits, drawn at random.")
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of --sample.")
@click.option("--sort", metavar="BY", help="Sort by left, right, match, file, stream or a label.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Print only the first N rows.")
@click.option("--count", is_flag=True, help="Print only how many hits there are.")
@click.option("--count-by", metavar="BY", help="Count the hits by match, file, stream or a label.")
@click.option("--layer", metavar="KEY", help="The layer to count or to sort by, such as lemma.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def command(
    model: Path,
    query: str,
    width: int,
    within: float | None,
    sample: int | None,
    seed: int,
    sort: str | None,
    limit: int | None,
    count: bool,
    count_by: str | None,
    layer: str | None,
    as_csv: bool,
) -> None:
    """Print the concordance of a query in CQL, such as '"a" x:[] "of"'.

    MODEL is a snapshot that holds streams, as `atomese learn --keep-text` writes.
    """
    if count and count_by is not None:
        raise click.UsageError("give --count or --count-by, not both")
    if sort is not None and (count or count_by is not None):
        raise click.UsageError("--sort orders lines; counts are printed with the largest first")
    if layer is not None and count_by is None and sort is None:
        raise click.UsageError("--layer goes with --count-by or --sort")
    space = AtomSpace.load(model)
    if not space.streams:
        raise AtomeseValueError(f"{model} holds no text to search; learn it with --keep-text")
    hits = space.find(query, width, within=None if within is None else _duration(space, within))
    if sample is not None:
        hits = hits.sample(sample, seed)
    if count:
        print(len(hits))
    elif count_by is not None:
        _print_counts(hits.count_by(count_by, layer)[:limit], as_csv)
    else:
        if sort is not None:
            hits = hits.sort_by(sort, layer)
        _print_hits(hits[:limit], as_csv)


@reading
def _duration(space: AtomSpace, within: float) -> float | timedelta:
    clocks = (timestamps.stored_clock(space._store, each._node) for each in space.streams.values())
    has_dates = any(clock is not None and clock.unit != "number" for clock in clocks)
    return timedelta(seconds=within) if has_dates else within


def _print_counts(table: Table, as_csv: bool) -> None:
    if as_csv:
        print_csv(list(table.columns), ((_text(value), n) for value, n in table))
        return
    for value, number in table:
        print(number, visible(_text(value)), sep="\t")


def _text(value: object) -> str:
    if isinstance(value, tuple | bytes):
        return " ".join(map(str, value))
    return "" if value is None else str(value)


def _print_hits(hits: Concordance, as_csv: bool) -> None:
    lines = [line for block in hits._blocks() for line in block._lines()]
    if as_csv:
        columns = dict(hits.table().columns)
        # A context reads better as the text that was written than as a tuple of its words.
        columns["left"] = [line.left for line in lines]
        columns["token"] = [line.match for line in lines]
        columns["right"] = [line.right for line in lines]
        print_csv(list(columns), (map(_text, row) for row in zip(*columns.values(), strict=True)))
        return
    screen = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_COLUMNS
    for text in aligned(lines, [line.source or line.place for line in lines], screen):
        print(text)

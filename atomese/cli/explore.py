"""`atomese explore`."""

from pathlib import Path

import click

from atomese.cli.common import PATH, check_output, corpus_options, output_option
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.explorer.page import DEFAULT_NODES, write_page
from atomese.explorer.passages import of_files
from atomese.spaces.space import AtomSpace
from atomese.support.files import is_written_in_place


@click.command("explore")
@click.argument("snapshot", type=PATH)
@output_option("The page to write.", "PAGE.html")
@click.option("--title", help="The page's heading.  [default: the snapshot's name]")
@click.option(
    "--nodes",
    type=int,
    default=DEFAULT_NODES,
    show_default=True,
    help="How many of the commonest nodes get details.",
)
@click.option("--sample", multiple=True, help="A text to show with its cuts and its parse.")
@click.option("--text", type=PATH, multiple=True, help="A corpus to quote, in place of streams.")
@corpus_options
def command(
    snapshot: Path,
    output: Path,
    title: str | None,
    nodes: int,
    sample: tuple[str, ...],
    text: tuple[Path, ...],
    reading: Reading,
    overwrite: bool,
) -> None:
    """Write one page in which anyone can browse a snapshot, with no server or network."""
    corpus = reading.files(text) if text else []
    check_output(output, [snapshot, *corpus], overwrite, "page")
    space = AtomSpace.load(snapshot)
    passages = of_files(corpus, reading) if corpus else None
    title = snapshot.name if title is None else title
    write_page(space, output, title, nodes, passages, sample, overwrite)
    size = "" if is_written_in_place(output) else f" ({output.stat().st_size / 1e6:.1f} MB)"
    if text or space.streams:
        note = "It holds the text, which whoever gets the page can read."
    else:
        note = "The snapshot stores no text; for occurrences in context, add --text CORPUS."
    click.echo(visible(f"Wrote {output}{size}. {note}"), err=True)

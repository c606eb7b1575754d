"""`atomese info`."""

from collections.abc import Iterator
from pathlib import Path

import click

from atomese.cli.common import PATH
from atomese.display.printing import clip, counted, preview, quote, visible
from atomese.learning.tokenizer import saved_tokenizer
from atomese.spaces.space import AtomSpace

_SHOWN_TYPES = 20


@click.command("info")
@click.argument("snapshot", type=PATH)
def command(snapshot: Path) -> None:
    """Say what a snapshot holds and how it was made."""
    for line in _describe(AtomSpace.load(snapshot), snapshot):
        click.echo(visible(line))


def _describe(space: AtomSpace, path: Path) -> Iterator[str]:
    yield f"{path.name}: {counted(len(space), 'atom')}"
    types = list(space.type_counts().items())
    for kind, count in types[:_SHOWN_TYPES]:
        yield f"  {count:>12,}  {kind}"
    if len(types) > _SHOWN_TYPES:
        yield f"  and {counted(len(types) - _SHOWN_TYPES, 'more type')}"
    for level, settings in space.settings.items():
        yield f"{level} counts: {settings}"
        if settings.sources:
            yield f"  from {preview(settings.sources, len(settings.sources), 30)}"
    streams = space.streams
    names = f" ({preview(map(quote, streams), len(streams), 3)})" if streams else ""
    yield f"Streams: {len(streams):,}{names}"
    tokenizer = saved_tokenizer(space, path)
    if tokenizer:
        yield f"Tokenizer: {clip(repr(tokenizer))}"

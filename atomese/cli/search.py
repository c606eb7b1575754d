"""`atomese search`."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import Any

import click

from atomese.cli.common import PATH, F, check_output, corpus_options, output_option
from atomese.corpora.annotated import Sentence
from atomese.corpora.reading import Reading
from atomese.errors import AtomeseValueError
from atomese.learning.programs import FITNESS_NAMES, pretty, search
from atomese.learning.programs.searching import STRATEGIES

_OUTPUT_HELP = "The snapshot to write.  [default: a new search.msgpack, search-2.msgpack, ...]"


def _option(name: str, kind: Any, help: str) -> Callable[[F], F]:
    """Offer an argument of `search`, with its default."""
    default = signature(search).parameters[name.replace("-", "_")].default
    return click.option(f"--{name}", type=kind, default=default, show_default=True, help=help)


@click.command("search")
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@output_option(_OUTPUT_HELP, "MODEL", required=False)
@corpus_options
@_option("fitness", click.Choice(FITNESS_NAMES), "labelled needs a segmented or conllu corpus.")
@_option("budget", int, "How many programs to score.")
@_option("seed", int, "The same seed gives the same program.")
@_option("temperature", float, "A program this many bits behind is elaborated half as often.")
@_option("complexity", float, "The bits that each atom costs. A bit is 0.01 of fitness.")
@_option("max-atoms", int, "The largest program.")
@_option("strategy", click.Choice(STRATEGIES), "random is a baseline.")
@_option("sample", int, "How many characters to count.")
@click.option("--lowercase/--keep-case", default=True, show_default=True, help="How to count.")
def command(
    corpus: tuple[Path, ...],
    output: Path | None,
    reading: Reading,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Find a short program that tokenizes a corpus, print it, and save it as a model.

    The default fitness, agreement, distils the model that `atomese learn` would make. Ctrl-C stops
    the search and keeps the best program so far.
    """
    output = output or _unused_name()
    files = reading.files(corpus)
    check_output(output, files, overwrite)
    texts = reading.corpus(files)
    if settings["fitness"] == "labelled":
        if not all(isinstance(text, Sentence) for text in texts):
            raise AtomeseValueError("--fitness labelled needs --format segmented or conllu")
        settings["reference"] = texts
    found = search(texts, **settings)
    found.best.save(output, overwrite=overwrite)
    click.echo(pretty(found.program))
    click.echo(f"Saved {output}: {found.summary()}", err=True)


def _unused_name() -> Path:
    path = Path("search.msgpack")
    number = 1
    while path.exists():
        number += 1
        path = Path(f"search-{number}.msgpack")
    return path

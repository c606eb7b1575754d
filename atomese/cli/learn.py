"""`atomese learn`."""

from pathlib import Path

import click

from atomese.atoms.space import AtomSpace
from atomese.cli.common import PATH, check_output, corpus_options, output_option, progress
from atomese.errors import AtomeseValueError
from atomese.learning.kolonin import METRICS, FreedomTokenizer
from atomese.statistics.observing import observe
from atomese.text.corpus import read_corpus
from atomese.text.opening import corpus_files


@click.command("learn")
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@output_option("The snapshot to write.", "MODEL")
@corpus_options
@click.option("--keep-text", is_flag=True, help="Store the texts as streams too.")
@click.option("--metric", type=click.Choice(list(METRICS)), default="peak", show_default=True)
@click.option("-n", "lengths", type=int, multiple=True, default=(1, 2), help="A context length.")
@click.option("--threshold", type=float, default=0.5, show_default=True)
@click.option("--prune", type=float, default=0.0, show_default=True)
def command(
    corpus: tuple[Path, ...], output: Path, unit: str, format: str, encoding: str, keep_text: bool,
    metric: str, lengths: tuple[int, ...], threshold: float, prune: float,
) -> None:  # fmt: skip
    """Learn a tokenizer from files, folders, or - for standard input."""
    check_output(output, corpus_files(corpus))
    texts, space = read_corpus(corpus, unit, format, encoding=encoding), AtomSpace()
    if not texts:
        raise AtomeseValueError("the corpus holds no text to learn from")
    observe(space, texts, order=max(lengths) + 1, lowercase=True)
    if keep_text:
        space.add_streams(progress(texts, "storing"))
    FreedomTokenizer(space, metric, lengths, threshold, prune).save(output)
    click.echo(f"Saved {output}: {space.summary()}", err=True)

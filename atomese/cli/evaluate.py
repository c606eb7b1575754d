"""`atomese evaluate`."""

import json
from pathlib import Path

import click

from atomese.cli.common import PATH, encoding_option, format_option
from atomese.corpora.formats import SUFFIXES
from atomese.corpora.opening import content_suffix, corpus_files
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.learning.evaluation import commonest_errors, evaluate
from atomese.learning.tokenizer import Tokenizer


@click.command("evaluate")
@click.argument("model", type=PATH)
@click.argument("gold", type=PATH, nargs=-1, required=True)
@format_option(["segmented", "conllu"])
@encoding_option
@click.option(
    "--spaces/--no-spaces",
    default=None,
    help="Whether the model sees spaces. By default it does if it learned from spaced text.",
)
@click.option(
    "--errors", type=click.IntRange(0), default=0, metavar="N", help="List the N commonest errors."
)
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def command(
    model: Path,
    gold: tuple[Path, ...],
    format: str | None,
    encoding: str,
    spaces: bool | None,
    errors: int,
    as_json: bool,
) -> None:
    """Score a model against GOLD: words between spaces, a sentence a line, or CoNLL-U."""
    files = [file for path in gold for file in _gold_files(path)]
    sentences = Reading(format=format, encoding=encoding, plain="segmented").corpus(files)
    tokenizer = Tokenizer.load(model)
    scores = evaluate(tokenizer, sentences, spaces=spaces)
    table = commonest_errors(tokenizer, sentences, spaces=spaces, limit=errors) if errors else None
    if as_json:
        record: dict[str, object] = {name: score._asdict() for name, score in scores.items()}
        if table is not None:
            record["errors"] = [dict(zip(table.columns, row, strict=True)) for row in table]
        click.echo(json.dumps(record))
        return
    click.echo(f"{'':18}{'precision':>10}{'recall':>8}{'F1':>8}")
    for name, (precision, recall, f1) in scores.items():
        click.echo(f"{name:18}{precision:10.3f}{recall:8.3f}{f1:8.3f}")
    if table:
        click.echo(f"\n{'count':>7}  {'kind':9}found -> wanted")
        for found, wanted, kind, count in table:
            click.echo(visible(f"{count:7,}  {kind:9}{found} -> {wanted}"))


def _gold_files(path: Path) -> list[Path]:
    """List the files at a path. A treebank's folder also holds a licence, which is no gold."""
    files = corpus_files(path)
    return [file for file in files if content_suffix(file) in SUFFIXES["conllu"]] or files

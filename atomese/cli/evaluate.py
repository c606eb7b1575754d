"""`atomese evaluate`."""

import json
from pathlib import Path

import click

from atomese.cli.common import PATH, encoding_option
from atomese.learning.evaluation import evaluate
from atomese.learning.tokenizer import Tokenizer
from atomese.text.corpus import read_corpus


@click.command("evaluate")
@click.argument("model", type=PATH)
@click.argument("gold", type=PATH, nargs=-1, required=True)
@click.option(
    "--format", type=click.Choice(["segmented", "conllu"], case_sensitive=False),
    default="segmented", show_default=True, help="A .conllu file is always read as conllu.",
)  # fmt: skip
@encoding_option
@click.option(
    "--spaces/--no-spaces", default=None,
    help="Whether the model sees spaces. By default it does if it learned from spaced text.",
)  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def command(
    model: Path, gold: tuple[Path, ...], format: str, encoding: str, spaces: bool | None,
    as_json: bool,
) -> None:  # fmt: skip
    """Score a model against GOLD: words between spaces, a sentence a line, or CoNLL-U."""
    sentences = read_corpus(gold, format=format, encoding=encoding)
    scores = evaluate(Tokenizer.load(model), sentences, spaces=spaces)
    if as_json:
        click.echo(json.dumps({name: score._asdict() for name, score in scores.items()}))
        return
    click.echo(f"{'':18}{'precision':>10}{'recall':>8}{'F1':>8}")
    for name, (precision, recall, f1) in scores.items():
        click.echo(f"{name:18}{precision:10.3f}{recall:8.3f}{f1:8.3f}")

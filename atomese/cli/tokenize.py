"""`atomese tokenize`."""

import json
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

import click

from atomese.atoms.types import Token
from atomese.cli.common import PATH, arriving_texts, corpus_options, progress
from atomese.corpora.opening import STANDARD_INPUT
from atomese.corpora.pipes import unwrapped
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer, token_offsets

_BATCH_CHARACTERS = 1 << 20


@click.command("tokenize")
@click.argument("model", type=PATH)
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@corpus_options
@click.option(
    "--sentences",
    is_flag=True,
    help="Print a sentence a line. One may run over wrapped lines, unless --unit line is given.",
)
@click.option(
    "--json",
    "--jsonl",
    "as_json",
    is_flag=True,
    help="Print JSON Lines with every token, spaces too, and its offsets.",
)
@click.option(
    "--mark",
    metavar="TEXT",
    help="Keep the written words apart, and put this at each cut inside a word: kitap-lar-ı.",
)
def command(
    model: Path,
    files: tuple[Path, ...],
    reading: Reading,
    sentences: bool,
    as_json: bool,
    mark: str | None,
) -> None:
    """Print each line of FILE, or of standard input, as words between spaces."""
    if as_json and mark is not None:
        raise click.UsageError("--mark does not apply with --json.")
    paths = reading.files(files or STANDARD_INPUT)
    tokenizer = Tokenizer.load(model)
    if tokenizer.level is not Token:
        raise AtomeseValueError(f"{model} cuts sequences of {tokenizer.level}s, not text")
    split = tokenizer.sentences if sentences else None
    write: Callable[[list[str]], str] = _json_line if as_json else _plain_line
    if mark is not None:
        write = partial(_marked_line, tokenizer, mark)
    on_screen = sys.stdout.isatty()
    batches = chain.from_iterable(
        arriving_texts(path, reading, _BATCH_CHARACTERS, split) for path in paths
    )
    for batch in batches if on_screen else progress(batches, "tokenizing", " batches"):
        texts = map(unwrapped, batch) if sentences and not as_json else batch
        lines = map(write, tokenizer.tokenize_batch(texts))
        sys.stdout.writelines((visible(line) if on_screen else line) + "\n" for line in lines)
        sys.stdout.flush()


def _plain_line(tokens: list[str]) -> str:
    return " ".join(" ".join(tokens).split())


def _marked_line(tokenizer: Tokenizer, mark: str, tokens: list[str]) -> str:
    return " ".join(tokenizer._marked(tokens, mark).split())


def _json_line(tokens: list[str]) -> str:
    record = {"tokens": tokens, "offsets": token_offsets(tokens)}
    line = json.dumps(record, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(record)

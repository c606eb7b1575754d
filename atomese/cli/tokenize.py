"""`atomese tokenize`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from atomese.atoms.types import Token
from atomese.cli.common import PATH, corpus_options, progress
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer, token_offsets
from atomese.support.files import naming_errors
from atomese.text.corpus import read_file
from atomese.text.opening import STANDARD_INPUT, corpus_files
from atomese.text.sources import in_batches

_BATCH_CHARACTERS = 1 << 20


@click.command("tokenize")
@click.argument("model", type=PATH)
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@corpus_options
@click.option(
    "--json", "--jsonl", "as_json", is_flag=True,
    help="Print JSON Lines with every token, spaces too, and its offsets.",
)  # fmt: skip
def command(
    model: Path, files: tuple[Path, ...], unit: str, format: str, encoding: str, as_json: bool
) -> None:
    """Print each line of FILE, or of standard input, as words between spaces."""
    paths = corpus_files(files or STANDARD_INPUT, ".conllu" if format == "conllu" else None)
    tokenizer = Tokenizer.load(model)
    if tokenizer.level is not Token:
        raise AtomeseValueError(f"{model} cuts sequences of {tokenizer.level}s, not text")
    texts: Iterable[str] = (t for path in paths for t in read_file(path, unit, format, encoding))
    on_screen, typed = sys.stdout.isatty(), STANDARD_INPUT in paths and sys.stdin.isatty()
    if not on_screen:
        texts = progress(texts, "tokenizing")
    for batch in in_batches(texts, 1 if typed else _BATCH_CHARACTERS):
        lines = []
        for tokens in tokenizer.tokenize_batch(batch):
            if as_json:
                record = {"tokens": tokens, "offsets": token_offsets(tokens)}
                line = json.dumps(record, ensure_ascii=False)
                line = line if line.isprintable() else json.dumps(record)
            else:
                line = " ".join(" ".join(tokens).split())
            lines.append((visible(line) if on_screen else line) + "\n")
        with naming_errors("write", "standard output"):
            sys.stdout.writelines(lines)
            sys.stdout.flush()

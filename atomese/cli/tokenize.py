"""`atomese tokenize`."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

from atomese.atoms.types import Token
from atomese.cli.common import PATH, corpus_options, is_unit_given, progress
from atomese.corpora.opening import STANDARD_INPUT, is_regular
from atomese.corpora.pipes import arriving_lines, arriving_sentences, unwrapped
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer, token_offsets
from atomese.text.sources import in_batches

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
    splitter = tokenizer if sentences else None
    write: Callable[[list[str]], str] = _json_line if as_json else _plain_line
    if mark is not None:
        write = partial(_marked_line, tokenizer, mark)
    on_screen = sys.stdout.isatty()
    batches = (each for path in paths for each in _batches(path, reading, splitter))
    for batch in batches if on_screen else progress(batches, "tokenizing", " batches"):
        texts = map(unwrapped, batch) if sentences and not as_json else batch
        lines = map(write, tokenizer.tokenize_batch(texts))
        sys.stdout.writelines((visible(line) if on_screen else line) + "\n" for line in lines)
        sys.stdout.flush()


def _batches(path: Path, reading: Reading, splitter: Tokenizer | None) -> Iterator[list[str]]:
    """Yield a file's texts or sentences, as many at once as can be had without waiting."""
    with reading.opened(path) as (file, format):
        if (format, reading.unit) != ("text", "line"):
            size = _BATCH_CHARACTERS if is_regular(file) else 1
            batches = in_batches(reading.texts_in(file, path, format), size)
        elif splitter and not is_unit_given():
            yield from arriving_sentences(file, splitter.sentences)
            return
        else:
            batches = (lines.removesuffix("\n").split("\n") for lines in arriving_lines(file))
        for batch in batches:
            if splitter:
                batch = [
                    each for text in batch for each in splitter.sentences(text) if each.strip()
                ]
            yield batch


def _plain_line(tokens: list[str]) -> str:
    return " ".join(" ".join(tokens).split())


def _marked_line(tokenizer: Tokenizer, mark: str, tokens: list[str]) -> str:
    return " ".join(tokenizer._marked(tokens, mark).split())


def _json_line(tokens: list[str]) -> str:
    record = {"tokens": tokens, "offsets": token_offsets(tokens)}
    line = json.dumps(record, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(record)

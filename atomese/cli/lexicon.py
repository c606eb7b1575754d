"""`atomese lexicon`."""

import sys
from pathlib import Path

import click

from atomese.cli.common import PATH, check_output, output_option
from atomese.display.printing import visible
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.lexicon_files import lexicon_lines


@click.command("lexicon")
@click.argument("model", type=PATH)
@output_option("Write a .csv, a .tsv or a plain file instead.", "FILE", required=False)
def command(model: Path, output: Path | None, overwrite: bool) -> None:
    """Print a model's words and their counts, commonest first, with a tab between."""
    if output is not None:
        check_output(output, [model], overwrite, "lexicon")
        LearnedTokenizer.load(model).save_lexicon(output, overwrite=overwrite)
        return
    tokenizer = LearnedTokenizer.load(model)
    for line in lexicon_lines(tokenizer.lexicon(), tokenizer.level):
        if sys.stdout.isatty():
            line = "\t".join(map(visible, line.split("\t")))
        sys.stdout.write(line + "\n")

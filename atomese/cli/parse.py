"""`atomese parse`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from atomese.atoms.types import Word
from atomese.cli.common import PATH, corpus_options, is_unit_given
from atomese.cli.grammar import sentences_in
from atomese.corpora.opening import STANDARD_INPUT, is_regular
from atomese.corpora.pipes import arriving_sentences, unwrapped
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.grammar import Grammar, Linkage
from atomese.learning.tokenizer import saved_tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.cutting.unicode_rules import Rules
from atomese.text.sources import in_batches

_BATCH_CHARACTERS = 1 << 16


@click.command("parse")
@click.argument("model", type=PATH)
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@corpus_options
@click.option("--conllu", is_flag=True, help="Print CoNLL-U in place of diagrams.")
def command(model: Path, files: tuple[Path, ...], reading: Reading, conllu: bool) -> None:
    """Parse each sentence of FILE, or of standard input, with a model of `atomese grammar`.

    A sentence may run over wrapped lines, unless --unit line is given.
    """
    paths = reading.files(files or STANDARD_INPUT)
    grammar = Grammar.load(model)
    if grammar.level is not Word:
        raise AtomeseValueError(f"{model} parses sequences of {grammar.level}s, not text")
    tokenizer = saved_tokenizer(grammar.space, model)
    if not isinstance(tokenizer, LearnedTokenizer):  # As when it was saved from Python.
        tokenizer = LearnedTokenizer(grammar.space, Rules(" ", lowercase=True, punctuation=True))
    for path in paths:
        for batch in _batches(path, reading, tokenizer):
            parses = grammar.parse_batch(filter(None, batch))
            sys.stdout.writelines(map(_as_conllu if conllu else _as_diagram, parses))
            sys.stdout.flush()


def _batches(
    path: Path, reading: Reading, tokenizer: LearnedTokenizer
) -> Iterator[Iterator[list[str]]]:
    """Yield the words of a file's sentences, as many at once as can be had without waiting."""
    with reading.opened(path) as (file, format):
        if format == "text" and not is_unit_given():
            for sentences in arriving_sentences(file, tokenizer.sentences):
                yield map(tokenizer.words, map(unwrapped, sentences))
        else:
            size = _BATCH_CHARACTERS if is_regular(file) else 1
            for texts in in_batches(reading.texts_in(file, path, format), size):
                yield sentences_in(texts, tokenizer)


def _as_diagram(parse: Linkage) -> str:
    verdict = "accepted" if parse.accepted else "not accepted"
    return f"{parse}\n{verdict}, {parse.cost:.1f} bits\n\n"


def _as_conllu(parse: Linkage) -> str:
    lines = parse.to_conllu().split("\n")
    if sys.stdout.isatty():
        lines = ["\t".join(map(visible, line.split("\t"))) for line in lines]
    notes = [f"# accepted = {'yes' if parse.accepted else 'no'}", f"# cost = {parse.cost:.2f}"]
    return "\n".join([*notes, *lines])

"""`atomese parse`."""

import sys
from pathlib import Path

import click

from atomese.atoms.types import Word
from atomese.cli.common import PATH, arriving_texts, corpus_options
from atomese.corpora.opening import STANDARD_INPUT
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.grammar import Grammar, Linkage, Rejection
from atomese.learning.grammar.given_sentences import given_sentences
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.cutting.unicode_rules import Rules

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
    # A grammar that was learned from lists has no tokenizer, so spaces and marks part its words.
    spaced = Rules(" ", lowercase=True, punctuation=True)
    tokenizer = grammar.tokenizer or LearnedTokenizer(grammar.space, spaced)
    number = 1
    for path in paths:
        for batch in arriving_texts(path, reading, _BATCH_CHARACTERS, tokenizer.sentences):
            sentences = [each for each in given_sentences(batch, Word, tokenizer) if each.names]
            parses = grammar._parse_all(sentences, number)
            number += len(parses)
            sys.stdout.writelines(map(_as_conllu if conllu else _as_diagram, parses))
            sys.stdout.flush()


def _as_diagram(parse: Linkage) -> str:
    if parse.rejection is None:
        return f"{parse}\naccepted, {parse.cost:.1f} bits\n\n"
    return f"{parse}\nnot accepted, {parse.cost:.1f} bits; {_fault(parse.rejection)}\n\n"


def _as_conllu(parse: Linkage) -> str:
    notes = f"# accepted = {'yes' if parse.accepted else 'no'}\n# cost = {parse.cost:.2f}\n"
    if parse.rejection is not None:
        notes += f"# rejection = {_fault(parse.rejection)}\n"
    rows = parse.to_conllu()
    if sys.stdout.isatty():
        rows = "\n".join("\t".join(map(visible, row.split("\t"))) for row in rows.split("\n"))
    return notes + rows


def _fault(rejection: Rejection) -> str:
    return f"at word {rejection.position + 1}, {rejection.reason}"

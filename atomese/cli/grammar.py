"""`atomese grammar`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from atomese.atoms.access import writing
from atomese.atoms.types import Word
from atomese.cli.common import (
    PATH,
    check_output,
    corpus_options,
    is_unit_given,
    output_option,
    progress,
)
from atomese.corpora.annotated import Sentence
from atomese.corpora.pipes import unwrapped
from atomese.corpora.reading import Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.grammar import Grammar, learn_grammar
from atomese.learning.grammar.class_chains import MAX_GRAMMAR_CLASSES
from atomese.learning.grammar.dictionaries import check_folder
from atomese.learning.grammar.inducing import MAX_ROUNDS
from atomese.learning.words import LearnedTokenizer, learn
from atomese.learning.words.sentences import count_usage
from atomese.text.encoded import lower


@click.command("grammar")
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@output_option("The snapshot to write.", "MODEL")
@corpus_options
@click.option(
    "--dictionary", type=click.Path(path_type=Path, file_okay=False), metavar="FOLDER",
    help="Also write a dictionary for link-parser.",
)  # fmt: skip
@click.option(
    "--classes", type=click.IntRange(1, MAX_GRAMMAR_CLASSES), help="How many; by default up to 50."
)
@click.option("--rounds", type=click.IntRange(0, MAX_ROUNDS), default=2, show_default=True)
@click.option(
    "--generate", type=click.IntRange(0), default=0, metavar="N", help="Print N new sentences."
)
def command(
    corpus: tuple[Path, ...], output: Path, overwrite: bool, reading: Reading,
    dictionary: Path | None, classes: int | None, rounds: int, generate: int,
) -> None:  # fmt: skip
    """Learn words, sentences and a grammar from files, folders, or - for standard input.

    A sentence may run over wrapped lines, unless --unit line is given.
    """
    paths = reading.files(corpus)
    check_output(output, paths, overwrite)
    if dictionary is not None:
        check_folder(dictionary, overwrite)
    texts = [text for path in paths for text in _texts(path, reading)]
    if not any(text.strip() for text in texts):
        raise AtomeseValueError("the corpus holds no text to learn from")
    tokenizer = learn(texts)
    sentences = sentences_in(progress(texts, "cutting", " texts"), tokenizer)
    lowered = ([lower(word, Word) for word in words] for words in sentences)
    grammar = learn_grammar(lowered, n=classes, rounds=rounds)
    _moved(grammar, tokenizer, texts).save(output, overwrite=overwrite)
    click.echo(f"{grammar.rounds}\nSaved {output}: {grammar!r}", err=True)
    if dictionary is not None:
        grammar.write_dictionary(dictionary, overwrite=overwrite)
    for seed in range(generate):
        click.echo(visible(" ".join(grammar.generate(seed=seed))))


def _texts(path: Path, reading: Reading) -> list[str]:
    """Read a file's texts. Plain lines are joined, so that a sentence can run over them."""
    texts = list(reading.texts(path))
    if (
        is_unit_given()
        or reading.field is not None
        or any(isinstance(text, Sentence) for text in texts)
    ):
        return texts
    return ["\n".join(texts)]


def sentences_in(texts: Iterable[str], tokenizer: LearnedTokenizer) -> Iterator[list[str]]:
    """Yield the words of each sentence. A file that marks its own words keeps them."""
    for text in texts:
        if isinstance(text, Sentence):
            yield text.words
        else:
            yield from map(tokenizer.words, map(unwrapped, tokenizer.sentences(text)))


@writing
def _moved(grammar: Grammar, tokenizer: LearnedTokenizer, texts: list[str]) -> LearnedTokenizer:
    """Make a tokenizer that reads the grammar's counts of the same words, to be saved with it."""
    count_usage(grammar.space, texts)
    return LearnedTokenizer(grammar.space, tokenizer._rules)

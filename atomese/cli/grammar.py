"""`atomese grammar`."""

from itertools import chain
from pathlib import Path
from typing import cast

import click

from atomese.atoms.types import Word
from atomese.cli.common import (
    PATH,
    check_output,
    corpus_options,
    is_unit_given,
    output_option,
)
from atomese.corpora.annotated import Sentence
from atomese.corpora.reading import Corpus, Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.grammar import learn_grammar
from atomese.learning.grammar.class_chains import MAX_GRAMMAR_CLASSES
from atomese.learning.grammar.dictionaries import check_folder
from atomese.learning.grammar.inducing import MAX_ROUNDS
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer, learn
from atomese.learning.words.sentences import UsageLink
from atomese.spaces.space import AtomSpace


@click.command("grammar")
@click.argument("corpus", type=PATH, nargs=-1)
@output_option("The snapshot to write.", "MODEL")
@corpus_options
@click.option(
    "--from", "base", type=PATH, metavar="MODEL", help="Cut the text with this tokenizer."
)
@click.option("--examples", type=PATH, multiple=True, help="A treebank of parses to follow.")
@click.option("--keep-text", is_flag=True, help="Store the corpus in the model, as streams.")
@click.option(
    "--dictionary",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Also write a dictionary for link-parser.",
)
@click.option(
    "--classes", type=click.IntRange(1, MAX_GRAMMAR_CLASSES), help="How many; by default up to 50."
)
@click.option("--rounds", type=click.IntRange(0, MAX_ROUNDS), default=2, show_default=True)
@click.option(
    "--generate", type=click.IntRange(0), default=0, metavar="N", help="Print N new sentences."
)
def command(
    corpus: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    reading: Reading,
    base: Path | None,
    examples: tuple[Path, ...],
    keep_text: bool,
    dictionary: Path | None,
    classes: int | None,
    rounds: int,
    generate: int,
) -> None:
    """Learn words, sentences and a grammar from files, folders, or - for standard input.

    A sentence may run over wrapped lines, unless --unit line is given. With --from, the corpus may
    be left out if that model has stored a text. Such a grammar reads its counts from the text, so
    --from always keeps the text, as --keep-text does.
    """
    if not corpus and base is None:
        raise click.UsageError("Missing argument 'CORPUS...'.")
    paths = reading.files(corpus)
    treebanks = Reading(format="conllu", encoding=reading.encoding)
    check_output(output, [*paths, *treebanks.files(examples)], overwrite)
    if dictionary is not None:
        check_folder(dictionary, overwrite)
    parsed = treebanks.corpus(examples)
    if examples and not parsed:
        raise AtomeseValueError("the file of examples holds no sentences")
    corpora = [reading.corpus(path) for path in paths]
    if corpus and not any(corpora):
        raise AtomeseValueError("the corpus holds no text to learn from")
    tokenizer = learn(chain.from_iterable(corpora)) if base is None else Tokenizer.load(base)
    if corpus:
        is_in_place = base is not None and output.exists() and output.samefile(base)
        earlier = _sentences(tokenizer) if is_in_place and not overwrite else set()
        _store(corpora, tokenizer, reading)
        if earlier and not earlier <= _sentences(tokenizer):
            raise AtomeseValueError(
                f"{base} has stored text that the corpus lacks, and that would be lost; write to "
                "another file, leave out the corpus, or replace the text with --overwrite"
            )
    elif not tokenizer.space.streams:
        raise AtomeseValueError(f"{base} has stored no text, so name a corpus too")
    if keep_text or base is not None:
        grammar = learn_grammar(tokenizer, examples=parsed, n=classes, rounds=rounds)
        grammar.save(output, overwrite=overwrite)
    else:
        grammar = learn_grammar(tokenizer.space.streams, examples=parsed, n=classes, rounds=rounds)
        _moved(cast(LearnedTokenizer, tokenizer), grammar.space).save(output, overwrite=overwrite)
    click.echo(f"{grammar.rounds}\n" + visible(f"Saved {output}: {grammar!r}"), err=True)
    if dictionary is not None:
        grammar.write_dictionary(dictionary, overwrite=overwrite)
    for seed in range(generate):
        click.echo(visible(" ".join(grammar.generate(seed=seed))))


def _moved(tokenizer: LearnedTokenizer, space: AtomSpace) -> LearnedTokenizer:
    """Make a tokenizer that reads another space's counts of the same words."""
    usage = tokenizer.space.atoms(UsageLink)
    space.add(usage).increment(usage.counts)
    return LearnedTokenizer(space, tokenizer._rules)


def _sentences(tokenizer: Tokenizer) -> set[tuple[object, ...]]:
    return {tuple(stream.tokens()) for stream in tokenizer.space.streams.values()}


def _store(corpora: list[Corpus], tokenizer: Tokenizer, reading: Reading) -> None:
    """Make these the tokenizer's only text. A file that marks its own words keeps them."""
    space = tokenizer.space
    for name in list(space.streams):
        space.remove_stream(name, recursive=True)
    for texts in corpora:
        marked = [text.words for text in texts if isinstance(text, Sentence)]
        if marked:
            space.add_streams(map(tokenizer._word_names, marked), level=Word)
        elif texts:
            tokenizer.add_text(texts, unit=reading.unit if is_unit_given() else None)

"""`atomese demo`."""

import click

from atomese.learning.scoring import span_score
from atomese.learning.words import learn
from atomese.text.sample import sample_sentences


@click.command("demo")
def command() -> None:
    """Find the words again in English that has lost its spaces."""
    gold = sample_sentences()
    lines = ["".join(words) for words in gold]
    click.echo(
        f"Learning from {len(lines):,} sentences of Python's help, without their spaces "
        f"({sum(map(len, lines)):,} characters)."
    )
    tokenizer = learn(lines)
    found = tokenizer.tokenize_batch(lines)
    short = [i for i, line in enumerate(lines) if 40 <= len(line) <= 60]
    for i in short[:: len(short) // 5 + 1]:
        click.echo(f"\n  {lines[i]}\n  {' '.join(found[i])}")
    words = [word for word in tokenizer.lexicon()["word"] if word.isalpha()]
    click.echo(f"\nThe commonest of {len(words):,} words found: {' '.join(words[:10])}")
    score = span_score(found, gold)
    click.echo(
        f"Word F1 against the original: {score.f1:.3f} "
        f"(precision {score.precision:.3f}, recall {score.recall:.3f})"
    )

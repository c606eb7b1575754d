"""`atomese demo`."""

import re
from pydoc_data.topics import topics

import click

from atomese.atoms.space import AtomSpace
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.scoring import span_score
from atomese.statistics.observing import observe


def _sentences() -> list[list[str]]:
    """Return the words of each distinct plain sentence in Python's own help topics."""
    paragraphs = (p for text in topics.values() for p in re.split(r"\n\s*\n", text))
    sentences = (s for p in paragraphs for s in re.split(r"(?<=[.:]) ", " ".join(p.split())))
    prose = (s for s in sentences if re.fullmatch(r"[A-Z][A-Za-z ,;()’\"*-]{30,}[.:]", s))
    plain = dict.fromkeys(re.sub(r"[\"*]", "", sentence).lower() for sentence in prose)
    return [re.findall(r"[a-z]+|\S", sentence) for sentence in plain]


@click.command("demo")
def command() -> None:
    """Find the words again in English that has lost its spaces."""
    gold = _sentences()
    lines = ["".join(words) for words in gold]
    click.echo(
        f"Learning from {len(lines):,} sentences of Python's help, without their spaces "
        f"({sum(map(len, lines)):,} characters)."
    )
    observe(space := AtomSpace(), lines, order=5)
    found = FreedomTokenizer(space, "peak", [2, 3, 4], 0.25).tokenize_batch(lines)
    short = [i for i, line in enumerate(lines) if 40 <= len(line) <= 60]
    for i in short[:: len(short) // 5 + 1]:
        click.echo(f"\n  {lines[i]}\n  {' '.join(found[i])}")
    score = span_score(found, gold)
    click.echo(
        f"\nWord F1 against the original: {score.f1:.3f} "
        f"(precision {score.precision:.3f}, recall {score.recall:.3f})"
    )

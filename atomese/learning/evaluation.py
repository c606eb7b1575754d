"""Scoring a tokenizer on sentences whose words are known."""

from collections.abc import Iterable, Sequence

from atomese.atoms.types import Token
from atomese.errors import AtomeseValueError
from atomese.learning.scoring import Score, boundary_score, span_score
from atomese.learning.tokenizer import Tokenizer
from atomese.support.checks import instance, items, wrong_type


def evaluate(
    tokenizer: Tokenizer, gold: Iterable[Sequence[str]], *, spaces: bool | None = None
) -> dict[str, Score]:
    """Tokenize the text of each gold sentence, and score its "words" and "boundaries".

    A sentence is a list of tokens, or comes from `read_corpus`. Its spaces are taken out unless
    `spaces`, which defaults to whether the tokenizer learned from spaced text. If they are kept, a
    third score, "words and spaces", counts them as tokens; gold with none gets one between words.

    >>> evaluate(learn(["A cat sat."]), [["The", " ", "dog", " ", "sat."]])["words"].recall
    0.666...
    """
    if not isinstance(tokenizer, Tokenizer):
        raise wrong_type("tokenizer", "a Tokenizer", tokenizer)
    if tokenizer.level is not Token:
        raise AtomeseValueError(f"this tokenizer cuts sequences of {tokenizer.level}s, not text")
    separator = getattr(tokenizer, "separator", " " if Token(" ") in tokenizer.space else None)
    spaces = separator is not None if spaces is None else instance("spaces", spaces, bool)
    lines = [
        [instance("a token", token, str) for token in items("a sentence", tokens, "a token list")]
        for line in items("gold", gold, "a list of sentences")
        for tokens in [getattr(line, "tokens", line)]
    ]
    joint = separator or " "

    def bare(sentences: list[list[str]]) -> list[list[str]]:
        stripped = (("".join(t.replace(joint, " ").split()) for t in each) for each in sentences)
        return [list(filter(None, each)) for each in stripped]

    words = bare(lines)
    if not spaces:
        lines = words
    elif not any(token.isspace() or token == joint for line in lines for token in line):
        lines = [[token for word in line for token in (word, joint)][:-1] for line in lines]
    found = tokenizer.tokenize_batch(map("".join, lines))
    scores = {
        "words": span_score(bare(found), words),
        "boundaries": boundary_score(bare(found), words),
    }
    return scores | ({"words and spaces": span_score(found, lines)} if spaces else {})

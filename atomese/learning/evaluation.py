"""Scoring a tokenizer on sentences whose words are known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from atomese.atoms.types import Token
from atomese.errors import AtomeseValueError
from atomese.learning.scoring import Score, boundary_score, span_score
from atomese.learning.tokenizer import Tokenizer
from atomese.support.checks import instance, items, wrong_type


def evaluate(
    tokenizer: Tokenizer, gold: Iterable[Sequence[str]], *, spaces: bool | None = None
) -> dict[str, Score]:
    """Tokenize the text of sentences whose words are known, and score the result.

    Parameters
    ----------
    tokenizer : Tokenizer
        A tokenizer of text, which is to say at the level Token.
    gold : iterable of list of str
        The right tokens of each sentence, or sentences from `read_corpus`.
    spaces : bool, optional
        Whether the tokenizer is given the spaces. By default it is if it learned from spaced text.
        If they are kept and `gold` has none, one is put between each two words.

    Returns
    -------
    dict of str to Score
        "words" is the `span_score` and "boundaries" the `boundary_score`, both with the spaces left
        out. If spaces are kept, "words and spaces" is the `span_score` that counts them as tokens.

    Raises
    ------
    AtomeseValueError
        If the tokenizer is at another level, or `gold` has no tokens.

    Examples
    --------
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
    unspaced = bare(found)
    scores = {"words": span_score(unspaced, words), "boundaries": boundary_score(unspaced, words)}
    return scores | ({"words and spaces": span_score(found, lines)} if spaces else {})

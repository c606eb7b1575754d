"""Scoring a tokenizer on sentences whose words are known, and listing its errors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from atomese.atoms.types import Token
from atomese.corpora.reading import UNSPACED
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.scoring import LinePair, Score, inner_cuts, pooled_score, spans
from atomese.learning.tokenizer import Tokenizer
from atomese.support.arrays import ints
from atomese.support.checks import flat, instance, integer, lines_of, wrong_type
from atomese.support.docstrings import fill_docstring

_EVALUATION_DOCS = {
    "tokenizer_gold_and_spaces": """
        tokenizer : Tokenizer or callable
            A tokenizer of text, or any function from a str to its tokens, such as `str.split`. The
            function may leave out white space, but must keep every other character.
        gold : iterable of list of str
            The right tokens of each sentence, or sentences from `read_corpus`.
        spaces : bool, optional
            Whether the tokenizer is given the spaces. If so and `gold` has none, one is put between
            each two words. By default a tokenizer that learned from unspaced text is given none,
            and no space is put into a script that is written without, such as Chinese.
    """,
    "refusals": """
        AtomeseValueError
            If the tokenizer is at another level or changes the text, or `gold` has no tokens.
    """,
}

Cutting: TypeAlias = Tokenizer | Callable[[str], Iterable[str]]


class _Comparison(NamedTuple):
    """The tokens of each sentence as they were found and as they are wanted, and their words."""

    tokens: list[LinePair]
    words: list[LinePair]
    spaces: bool


@fill_docstring(_EVALUATION_DOCS)
def evaluate(
    tokenizer: Cutting, gold: Iterable[Sequence[str]], *, spaces: bool | None = None
) -> dict[str, Score]:
    """Tokenize the text of sentences whose words are known, and score the result.

    Parameters
    ----------
    %(tokenizer_gold_and_spaces)s

    Returns
    -------
    dict of str to Score
        "words" is the `span_score` and "boundaries" the `boundary_score`, both with the spaces left
        out. If the tokenizer was given the spaces and kept them, "words and spaces" is the
        `span_score` that counts them as tokens.

    Raises
    ------
    %(refusals)s

    Examples
    --------
    >>> evaluate(learn(["A cat sat."]), [["The", " ", "dog", " ", "sat."]])["words"].recall
    0.666...
    >>> evaluate(list, [["我", "喜欢", "猫"]])["words"].precision
    0.5
    """
    compared = _compared(tokenizer, gold, spaces)
    scores = {
        "words": pooled_score(compared.words, spans),
        "boundaries": pooled_score(compared.words, inner_cuts),
    }
    if compared.spaces and all(
        "".join(ours) == "".join(theirs) for ours, theirs in compared.tokens
    ):
        scores["words and spaces"] = pooled_score(compared.tokens, spans)
    return scores


@fill_docstring(_EVALUATION_DOCS)
def commonest_errors(
    tokenizer: Cutting,
    gold: Iterable[Sequence[str]],
    *,
    spaces: bool | None = None,
    limit: int | None = 20,
) -> Table:
    """List the stretches that a tokenizer most often cuts otherwise than the reference does.

    Parameters
    ----------
    %(tokenizer_gold_and_spaces)s
    limit : int or None, default 20
        The most rows to give; None for all.

    Returns
    -------
    Table
        The columns `found` and `wanted`, each with a space at every cut; `kind`; and `count`. The
        kind is "joined" if several words were taken for one, "split" if one was taken for several,
        and otherwise "crossed".

    Raises
    ------
    %(refusals)s

    Examples
    --------
    >>> list(commonest_errors(str.split, [["I", " ", "do", "n't"], ["Do", " ", "go"]]))
    [("don't", "do n't", 'joined', 1)]
    """
    limit = None if limit is None else integer("limit", limit, 0)
    compared = _compared(tokenizer, gold, spaces)
    rows = Counter(error for pair in compared.words for error in _errors(*pair)).most_common(limit)
    return Table(
        {
            "found": [" ".join(found) for (found, _), _ in rows],
            "wanted": [" ".join(wanted) for (_, wanted), _ in rows],
            "kind": [_kind(*error) for error, _ in rows],
            "count": ints([count for _, count in rows]),
        }
    )


def _errors(found: list[str], wanted: list[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Yield the tokens of both sides between each two cuts that they share, where they differ."""
    ours = _index_by_start(found)
    theirs = _index_by_start(wanted)
    for start, stop in pairwise(cut for cut in ours if cut in theirs):
        our_tokens = tuple(found[ours[start] : ours[stop]])
        their_tokens = tuple(wanted[theirs[start] : theirs[stop]])
        if our_tokens != their_tokens:
            yield our_tokens, their_tokens


def _index_by_start(tokens: list[str]) -> dict[int, int]:
    return {start: index for index, start in enumerate(accumulate(map(len, tokens), initial=0))}


def _kind(found: Sequence[str], wanted: Sequence[str]) -> str:
    if len(found) == 1:
        return "joined"
    return "split" if len(wanted) == 1 else "crossed"


def _compared(
    tokenizer: Cutting, gold: Iterable[Sequence[str]], spaces: bool | None
) -> _Comparison:
    separator = _separator(tokenizer)
    joint = separator or " "
    wanted = [
        _tokens("a sentence", getattr(line, "tokens", line))
        for line in lines_of("gold", gold, "a list of sentences")
    ]
    wanted_words = [_words(tokens, joint) for tokens in wanted]
    if not any(wanted_words):
        raise AtomeseValueError("the reference has no tokens to score against")
    given = separator is not None if spaces is None else instance("spaces", spaces, bool)
    if not given:
        wanted = wanted_words
    elif not any(token.isspace() or token == joint for line in wanted for token in line):
        wanted = [
            line if not spaces and _is_unspaced(line) else _spaced(line, joint) for line in wanted
        ]
    texts = list(map("".join, wanted))
    if isinstance(tokenizer, Tokenizer):
        found = tokenizer.tokenize_batch(texts)
    else:
        found = [_tokens("the function's result", tokenizer(text)) for text in texts]
    words = list(zip((_words(tokens, joint) for tokens in found), wanted_words, strict=True))
    for number, (ours, theirs) in enumerate(words):
        if "".join(ours) != "".join(theirs):
            raise AtomeseValueError(
                f"the tokens do not spell sentence {number + 1}: {texts[number][:60]!r} "
                f"became {' '.join(ours)[:60]!r}; only white space may be left out or changed"
            )
    return _Comparison(list(zip(found, wanted, strict=True)), words, given)


def _separator(tokenizer: Cutting) -> str | None:
    """Check a tokenizer, and tell what it expects between words."""
    if not isinstance(tokenizer, Tokenizer):
        if not callable(tokenizer):
            raise wrong_type(
                "tokenizer", "a Tokenizer, or a function from text to tokens", tokenizer
            )
        owner = getattr(tokenizer, "__self__", None)  # As of `tokenizer.words`.
        return _separator(owner) if isinstance(owner, Tokenizer) else " "
    tokenizer._check_cuts_text()
    return getattr(tokenizer, "separator", " " if Token(" ") in tokenizer.space else None)


def _tokens(name: str, tokens: Iterable[str]) -> list[str]:
    return [instance("a token", token, str) for token in flat(name, tokens, "a list of tokens")]


def _words(tokens: list[str], joint: str) -> list[str]:
    return list(filter(None, ("".join(token.replace(joint, " ").split()) for token in tokens)))


def _is_unspaced(words: list[str]) -> bool:
    return 4 * sum(bool(UNSPACED.search(word)) for word in words) > len(words)


def _spaced(words: list[str], joint: str) -> list[str]:
    return [token for word in words for token in (word, joint)][:-1]

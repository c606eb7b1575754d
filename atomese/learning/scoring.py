"""Scoring a tokenization against a reference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, TypeAlias

from atomese.errors import AtomeseValueError
from atomese.support.checks import lines_of, ordered, wrong_type
from atomese.support.docstrings import fill_docstring

_SCORE_DOCS = {
    "found_and_reference": """
        found : iterable of list of str
            The tokens of each line, as `tokenize_batch` gives them. A flat list of str is one line.
            At a level other than Token, each token is a tuple of symbols, or bytes.
        reference : iterable of list of str
            The right tokens of the same lines, in that form or as sentences from `read_corpus`.
    """,
}


Lines: TypeAlias = Iterable[Sequence[Any]]
LinePair: TypeAlias = tuple[list[Any], list[Any]]  # A line's tokens as found, and as wanted.


class Score(NamedTuple):
    """How well what was found matches a reference. Each figure runs from 0 to 1.

    Attributes
    ----------
    precision : float
        The share of what was found that is right.
    recall : float
        The share of the reference that was found.
    f1 : float
        Their harmonic mean. From `bag_score`, it is the mean of each line's F1.
    """

    precision: float
    recall: float
    f1: float


def score_counts(hits: int, found: int, wanted: int) -> Score:
    """Score `hits` among things found and wanted. Finding nothing where there is none is right."""
    precision = hits / found if found else float(not wanted)
    recall = hits / wanted if wanted else float(not found)
    return Score(precision, recall, 2 * hits / (found + wanted) if found + wanted else 1.0)


def _paired(found: Lines, reference: Lines) -> list[LinePair]:
    ours = token_lines("found", found)
    theirs = token_lines("reference", reference)
    if len(ours) != len(theirs):
        raise AtomeseValueError(f"got {len(ours):,} lines, and the reference has {len(theirs):,}")
    if not any(theirs):
        raise AtomeseValueError("the reference has no tokens to score against")
    return list(zip(ours, theirs, strict=True))


def token_lines(name: str, lines: Lines) -> list[list[Any]]:
    """Take lists of tokens, the sentences of a segmented corpus, or the tokens of one line."""
    listed = lines_of(name, ordered(name, lines, "lists of tokens"), "lists of tokens")
    rows = [getattr(line, "tokens", line) for line in listed]
    if rows and all(isinstance(row, str | bytes) for row in rows):
        rows = [rows]
    return [list(map(_token, ordered("a line", row, "a list of tokens"))) for row in rows]


def _token(token: object) -> str | tuple[Any, ...]:
    if isinstance(token, bytes):
        return tuple(token)
    if not isinstance(token, str | tuple):
        raise wrong_type("a token", "a str, bytes or a tuple of symbols", token)
    return token


def _joined(tokens: list[Any]) -> Any:
    try:
        return "".join(tokens)
    except TypeError:
        return tuple(chain.from_iterable(tokens))


def _of_same_text(found: Lines, reference: Lines) -> list[LinePair]:
    lines = _paired(found, reference)
    for number, (ours, theirs) in enumerate(lines, 1):
        if _joined(ours) != _joined(theirs):
            raise AtomeseValueError(
                f"line {number} is another text than the reference's: "
                f"{_joined(ours)[:40]!r} and {_joined(theirs)[:40]!r}"
            )
    return lines


def spans(tokens: list[Any]) -> set[tuple[int, int]]:
    """Return the start and the end of each token that is not empty."""
    return set(pairwise(accumulate(filter(None, map(len, tokens)), initial=0)))


def inner_cuts(tokens: list[Any]) -> set[int]:
    """Return the offsets between tokens."""
    return set(list(accumulate(filter(None, map(len, tokens))))[:-1])


def pooled_score(lines: Iterable[LinePair], things: Callable[[list[Any]], set[Any]]) -> Score:
    """Score the `things` of lines that were checked, such as their `spans`, over all the lines."""
    hits = found = wanted = 0
    for our_tokens, their_tokens in lines:
        ours = things(our_tokens)
        theirs = things(their_tokens)
        hits += len(ours & theirs)
        found += len(ours)
        wanted += len(theirs)
    return score_counts(hits, found, wanted)


@fill_docstring(_SCORE_DOCS)
def span_score(found: Lines, reference: Lines) -> Score:
    """Score tokens by word F1: a token is right when both its ends are.

    The counts are pooled over all lines. A space is a token like any other.

    Parameters
    ----------
    %(found_and_reference)s

    Returns
    -------
    Score
        The precision, the recall and their F1.

    Raises
    ------
    AtomeseValueError
        If the numbers of lines differ, a line's tokens join to another text than the reference's,
        or the reference has no tokens.

    Examples
    --------
    >>> span_score([["the", "c", "at"]], [["the", "cat"]]).f1
    0.4
    """
    return pooled_score(_of_same_text(found, reference), spans)


@fill_docstring(_SCORE_DOCS)
def boundary_score(found: Lines, reference: Lines) -> Score:
    """Score the cuts inside lines, pooled over all lines.

    The two ends of a line are always right, and so are not counted.

    Parameters
    ----------
    %(found_and_reference)s

    Returns
    -------
    Score
        The precision, the recall and their F1.

    Raises
    ------
    AtomeseValueError
        If the numbers of lines differ, a line's tokens join to another text than the reference's,
        or the reference has no tokens.

    Examples
    --------
    >>> boundary_score([["the", "c", "at"]], [["the", "cat"]]).precision
    0.5
    """
    return pooled_score(_of_same_text(found, reference), inner_cuts)


@fill_docstring(_SCORE_DOCS)
def bag_score(found: Lines, reference: Lines) -> Score:
    """Score each line as a bag of tokens, spaces included, and average, as Kolonin's paper does.

    A token is right if the reference has it anywhere in the line, so the texts need not match.

    Parameters
    ----------
    %(found_and_reference)s

    Returns
    -------
    Score
        The precision, the recall and their F1.

    Raises
    ------
    AtomeseValueError
        If the numbers of lines differ, or the reference has no tokens.

    Examples
    --------
    >>> bag_score([["a", "b", "ab"]], [["ab", "a", "b"]]).f1
    1.0
    """
    scores = [
        score_counts((Counter(ours) & Counter(theirs)).total(), len(ours), len(theirs))
        for ours, theirs in _paired(found, reference)
        if ours or theirs
    ]
    return Score(*(sum(column) / len(scores) for column in zip(*scores, strict=True)))

"""The text that goes into the page, once for each level that can be asked about."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import regex

from atomese.atoms.alphabet import is_numeric
from atomese.atoms.types import AtomType, Token, Word
from atomese.explorer.passages import Passage
from atomese.learning.token_lists import word_name
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.spaces.space import AtomSpace

_WORD = regex.compile(r"\s+|\w+(?:['’-]\w+)*|\S")


def texts_data(
    space: AtomSpace, tokenizer: Tokenizer | None, passages: list[Passage]
) -> list[dict[str, Any]]:
    """Return the text of each counted level as script/text.js reads it. Use it under `reading`."""
    store = space._store
    counted = [level for level in space.levels if store.counts(store.ids([level._code])).any()]
    texts = []
    for number, level in enumerate(space.levels):
        if counted and level not in counted:
            continue
        ours = at_level(level, tokenizer, passages)
        if ours:
            runs_on = [_runs_on(*pair) for pair in pairwise(ours)]
            texts.append(
                {
                    "level": number,
                    "labels": [passage.name for passage in ours],
                    "passages": [_with_spaces(passage) for passage in ours],
                    "runsOn": [*map(int, runs_on), 0],
                }
            )
    return texts


def at_level(
    level: AtomType, tokenizer: Tokenizer | None, passages: list[Passage]
) -> list[Passage]:
    """Choose a level's passages. Failing those, cut characters into words, or spell words out."""
    ours = [passage for passage in passages if passage.level is level]
    if ours:
        return ours
    if level is Word:
        return as_words(tokenizer, passages)
    if level is Token:
        return [
            passage._replace(level=Token, symbols=_characters(passage, tokenizer))
            for passage in passages
            if passage.level is Word
        ]
    return []


def _characters(passage: Passage, tokenizer: Tokenizer | None) -> str:
    """Spell words out. Where no spacing was recorded, space them as the tokenizer's text is."""
    if tokenizer is not None and not passage.is_written and not tokenizer._expects_spaces():
        return "".join(passage.symbols)
    return "".join(_with_spaces(passage)).rstrip()


def as_words(tokenizer: Tokenizer | None, passages: list[Passage]) -> list[Passage]:
    """Cut the passages that can be cut into Words: by the tokenizer, or at spaces and marks."""
    level = tokenizer.level if tokenizer else Token
    if level is not Token and not isinstance(tokenizer, LearnedTokenizer):
        return []
    ours = [passage for passage in passages if passage.level is level]
    texts = [passage.symbols for passage in ours]
    if tokenizer is None:
        found = [_WORD.findall("".join(text)) for text in texts]
    else:
        found = tokenizer.tokenize_batch(texts)
    if level is not Token:
        found = [[word_name(list(map(str, word)), level) for word in line] for line in found]
    return [
        passage._replace(level=Word, symbols=words, is_written=level is Token)
        for passage, words in zip(ours, found, strict=True)
    ]


def _runs_on(passage: Passage, following: Passage) -> bool:
    """Tell whether a phrase may reach from one passage into the next, as over a wrapped line."""
    is_prose = not is_numeric(passage.level)
    return is_prose and passage.source is not None and passage.source == following.source


def _with_spaces(passage: Passage) -> Sequence[str]:
    """Give each word the white space that follows it. Characters stay one str."""
    if passage.level is Token:
        return "".join(passage.symbols)
    if not passage.is_written and not any(map(str.isspace, passage.symbols)):
        return [*(f"{symbol} " for symbol in passage.symbols[:-1]), *passage.symbols[-1:]]
    words: list[str] = []
    for symbol in passage.symbols:
        if not symbol.isspace():
            words.append(symbol)
        elif words:
            words[-1] += symbol
    return words

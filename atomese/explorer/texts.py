"""The text that goes into the page, once for each level that can be asked about."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from atomese.atoms.alphabet import is_numeric
from atomese.atoms.types import AtomType, Token, Word
from atomese.explorer.passages import Passage, as_words
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace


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
            passage._replace(level=Token, symbols="".join(_with_spaces(passage)).rstrip())
            for passage in passages
            if passage.level is Word
        ]
    return []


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

"""Cutting one text into sentences, by what a space holds."""

from collections.abc import Callable, Iterator
from itertools import accumulate, chain, pairwise
from typing import Any, TypeVar

import regex

from atomese.atoms.access import Store
from atomese.atoms.types import AtomType, Token, Word
from atomese.learning.words.model_atoms import (
    FORCED,
    read_corrections,
    touches_model,
    word_name,
    words_of,
)
from atomese.learning.words.sentences.line_breaks import block_ends
from atomese.learning.words.sentences.periods import Periods
from atomese.learning.words.sentences.terminals import bare_ends, terminal_ends
from atomese.learning.words.sentences.unmarked import LineEdges
from atomese.learning.words.sentences.usage import TERMINALS, UsageLink, Use, read_usage, spelling
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints

T = TypeVar("T")

_FULL_STOP = regex.compile(rf"[{TERMINALS}]\W{{0,4}}(?:\Z|\s\p{{Lu}})|[。！？]")


def split_sentences(
    space: AtomSpace,
    text: Any,
    level: AtomType,
    tokenize: Callable[[Any], list[Any]],
    separator: str | None,
) -> list[Any]:
    """Cut a text into sentences that join back to it. Call this under `reading`."""
    store = space._store
    edges = _table(store, "line edges", lambda: LineEdges(store))
    if level is not Token:
        tokens = tokenize(text)
        names = [token[0] if token[0].isspace() else word_name(token, level) for token in tokens]
        bounds = [0, *edges.starts(names, None), len(tokens)]
        return [tuple(chain(*tokens[a:b])) for a, b in pairwise(bounds) if a < b]
    periods = _table(store, "periods", lambda: _read_periods(space))
    spaced = text.replace(separator, " ") if separator and not separator.isspace() else text
    ends = set(_marked_ends(spaced, periods))
    if edges.is_unmarked and not _FULL_STOP.search(text):
        tokens = tokenize(text)
        offsets = list(accumulate(map(len, tokens), initial=0))
        ends.update(offsets[i] for i in edges.starts(tokens, separator))
    return [text[a:b] for a, b in pairwise([0, *sorted(ends)])]


def _table(store: Store, name: str, build: Callable[[], T]) -> T:
    """Return a table of the model's, built again only after a write that reaches the model."""

    def kept(table: T, ids: Ints, count_changes: Ints) -> T | None:
        return None if touches_model(store, ids, count_changes, [UsageLink]) else table

    return store.following(name, build, kept)


def _marked_ends(text: str, periods: Periods) -> Iterator[int]:
    for start, stop in pairwise([0, *block_ends(text)]):
        block = text[start:stop]
        for end in chain(terminal_ends(block, periods), bare_ends(block, periods)):
            yield start + end
        yield stop


def _read_periods(space: AtomSpace) -> Periods:
    """Read the usage. A Word without any, as in an old snapshot, is judged by its name."""
    store = space._store
    usage, words = read_usage(store), store.ids([Word._code])
    unused = [
        (name, count)
        for name, count in zip(store.names(words), store.counts(words).tolist(), strict=True)
        if count and spelling(name) not in usage
    ]
    for name, count in unused:
        usage[spelling(name)][Use.BARE] += count
    known = [name for name, _ in unused] + words_of(read_corrections(space, FORCED, Token))
    return Periods(usage, {spelling(name) for name in known if name.endswith(".")})

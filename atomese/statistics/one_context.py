"""Asking what is next to one context. Call these under `reading`.

A loop along a text asks about the same few contexts again and again, so the answers from a space
are kept until its next write.
"""

from __future__ import annotations

from collections.abc import Hashable

from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.types import AtomType, Token
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.count_sources import (
    CountSource,
    context_level,
    default_level,
    is_streams,
    selected_streams,
    streams_level,
)
from atomese.statistics.formulas import check_prune
from atomese.statistics.neighbours import Neighbours
from atomese.statistics.readers import counts_of
from atomese.statistics.sequence_names import Context, Symbols, context_symbols
from atomese.support.checks import integer, one_of

_KEPT_COUNTS = 200_000  # In all the kept answers, which then take some tens of megabytes.
_ANSWER_COST = 10  # An answer itself takes as much room as this many counts.


class _Answers(dict[Hashable, Neighbours]):
    size = 0

    def keep(self, key: Hashable, answer: Neighbours) -> None:
        if self.size > _KEPT_COUNTS:
            self.clear()
            self.size = 0
        self[key] = answer
        self.size += _ANSWER_COST + len(answer.counts)


def level_for_context(space: CountSource, context: Context, level: AtomType | None) -> AtomType:
    if type(space) is AtomSpace and type(context) is str and (level is None or level is Token):
        return Token  # The commonest call, which is spared the rest.
    level = context_level(space, context, level)
    if is_streams(space):
        return streams_level(selected_streams(space), level)
    return default_level(space, level)


def neighbours_of(
    space: CountSource, context: Context, direction: Direction, level: AtomType | None,
    length: int = 1, prune: float = 0.0,
) -> Neighbours:  # fmt: skip
    """Count the sequences of `length` symbols next to a context."""
    level = level_for_context(space, context, level)
    symbols = context_symbols(context, level)
    if type(space) is AtomSpace and type(length) is int and length == 1 and type(direction) is str:
        kept = space._store.cached("neighbours", _Answers)
        if (found := kept.get(key := (symbols, direction, level))) is None:
            kept.keep(key, found := _read(space, symbols, direction, level, 1))
    else:
        found = _read(space, symbols, direction, level, integer("length", length, 1, 2**31))
    if level is not Token and not len(found.counts):
        refuse_if_unsplit(space, context, level)
    if type(prune) is float and not prune:
        return found
    return found.above(check_prune(prune))


def _read(
    space: CountSource, symbols: Symbols, direction: Direction, level: AtomType, length: int
) -> Neighbours:
    reader = counts_of(space, level, len(symbols) + length)
    return reader.neighbours(symbols, one_of("direction", direction, DIRECTIONS), length)


def refuse_if_unsplit(space: CountSource, context: Context, level: AtomType) -> None:
    """Refuse a str of several words that is not itself the name of a word."""
    if isinstance(context, str) and not counts_of(space, level, 1).knows([context]):
        refuse_unsplit(context, level)

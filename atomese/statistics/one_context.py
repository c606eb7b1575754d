"""Asking what is next to one context. Call these under `reading`.

A loop along a text asks about the same few contexts again and again, so the answers from a space
are kept until its next write.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.types import AtomType, Token
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.count_sources import CountSource, context_level, default_level
from atomese.statistics.formulas import check_prune
from atomese.statistics.neighbours import Neighbours
from atomese.statistics.readers import Counts, counts_of
from atomese.statistics.sequence_names import Context, as_given, context_symbols
from atomese.support.arrays import Ints
from atomese.support.checks import integer, one_of
from atomese.text.encoded import lower

T = TypeVar("T")

_KEPT_COUNTS = 200_000  # In all the kept answers, which then take some tens of megabytes.
_ANSWER_COST = 4  # An answer itself takes as much room as this many counts.


class Ranked(NamedTuple):
    """A context's neighbours, commonest first. It is shared, so never change it."""

    counts: dict[Any, int]
    total: int
    level: AtomType
    lowercase: bool

    def count(self, symbols: Sequence[str]) -> int:
        if self.lowercase:
            symbols = [lower(symbol, self.level) for symbol in symbols]
        return self.counts.get(as_given(symbols, self.level), 0)


class _Answers(dict[Hashable, Any]):
    size = 0


def level_for_context(space: CountSource, context: Context, level: AtomType | None) -> AtomType:
    level = context_level(space, context, level)
    return level if level is Token else default_level(space, level)


def answer(
    finish: Callable[[Counts, Neighbours], T], space: CountSource, context: Context,
    direction: Direction, level: AtomType | None, length: int, prune: float,
) -> T:  # fmt: skip
    """Count the sequences of `length` symbols next to a context, and pass them to `finish`."""
    kept, key = None, (finish, context, direction, level, length, prune)
    # Arguments of other types may be unhashable, or be wrong although they equal right ones.
    if (
        type(space) is AtomSpace
        and type(context) is type(direction) is str
        and type(length) is int
        and type(prune) is float
        and (level is None or type(level) is AtomType)
    ):
        kept = space._store.cached("neighbours", _Answers)
        known: T | None = kept.get(key)
        if known is not None:
            return known
    level = level_for_context(space, context, level)
    symbols, length = context_symbols(context, level), integer("length", length, 1, 2**31)
    reader = counts_of(space, level, len(symbols) + length)
    found = reader.neighbours(symbols, one_of("direction", direction, DIRECTIONS), length)
    if level is not Token and not len(found.counts) and not reader.knows(symbols):
        refuse_unsplit(context, level)
    if (type(prune) is not float or prune) and check_prune(prune):
        found = found.above(prune)
    result = finish(reader, found)
    if kept is not None:
        if kept.size > _KEPT_COUNTS:
            kept.clear()
            kept.size = 0
        kept[key] = result
        kept.size += _ANSWER_COST + length * len(found.counts)
    return result


def as_counts(reader: Counts, found: Neighbours) -> Ints:
    return found.counts


def as_ranked(reader: Counts, found: Neighbours) -> Ranked:
    counts = found.ranked()
    return Ranked(counts, sum(counts.values()), reader.level, reader.lowercase)

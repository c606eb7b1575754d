"""Choosing how a source's counts are read: from observed atoms, or from the index of streams."""

from __future__ import annotations

from typing import Any, TypeAlias

from atomese.atoms.types import AtomType, Token
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.indexed import StreamCounts
from atomese.statistics.readers.observed import LevelCounts
from atomese.statistics.readers.sources import CountSource, counts_in, default_level, is_streams

Counts: TypeAlias = LevelCounts | StreamCounts
Contexts: TypeAlias = Any  # Many contexts, in a form that only the reader which gave them knows.


def counts_of(space: CountSource, level: AtomType | None, order: int) -> Counts:
    """Return a reader for n-grams of up to `order`. Call and use it under `reading`."""
    if is_streams(space):
        return StreamCounts(space, level, order)
    if type(space) is AtomSpace and level is Token:  # The commonest call is spared the rest.
        return LevelCounts(space, level, order)
    source, level = counts_in(space), default_level(space, level)
    if is_streams(source):
        return StreamCounts(source, level, order)
    return LevelCounts(source, level, order)

"""Choosing how a source's counts are read: from observed atoms, or from the index of streams."""

from __future__ import annotations

from typing import Any, TypeAlias

from atomese.atoms.types import AtomType, check_level
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_sources import CountSource, counts_in, default_level, is_streams
from atomese.statistics.level_counts import LevelCounts
from atomese.statistics.stream_counts import StreamCounts

Counts: TypeAlias = LevelCounts | StreamCounts
Contexts: TypeAlias = Any  # Many contexts, in a form that only the reader which gave them knows.


def counts_of(space: CountSource, level: AtomType | None, order: int) -> Counts:
    """Return a reader for n-grams of up to `order`. Call and use it under `reading`."""
    if type(space) is AtomSpace and type(level) is AtomType:
        return LevelCounts(space, check_level(level), order)
    if is_streams(source := counts_in(space)):
        return StreamCounts(
            source, level if source is space else default_level(space, level), order
        )
    return LevelCounts(source, default_level(space, level), order)

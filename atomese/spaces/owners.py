"""Models that keep their content in a space, and can be passed in its place."""

from __future__ import annotations

from typing import TypeAlias

from atomese.atoms.access import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.support.checks import wrong_type

__all__ = ["SpaceLike", "SpaceOwner", "space_of"]

SpaceLike: TypeAlias = AtomSpace | SpaceOwner


def space_of(source: SpaceLike) -> AtomSpace:
    """Return a space as it is, or a model's space."""
    if isinstance(source, AtomSpace):
        return source
    if isinstance(source, SpaceOwner):
        return source.space
    raise wrong_type("space", "an AtomSpace, or a tokenizer that has one", source)

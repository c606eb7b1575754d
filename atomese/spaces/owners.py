"""Models that keep their content in a space, and can be passed in its place."""

from __future__ import annotations

from typing import TypeAlias

from atomese.atoms.access import Store
from atomese.spaces.space import AtomSpace
from atomese.support.checks import wrong_type


class SpaceOwner:
    """A model, such as a tokenizer, that any call which reads a space also takes."""

    space: AtomSpace

    @property
    def _store(self) -> Store:
        return self.space._store


SpaceLike: TypeAlias = AtomSpace | SpaceOwner


def space_of(source: SpaceLike) -> AtomSpace:
    """Return a space as it is, or a model's space."""
    if isinstance(source, AtomSpace):
        return source
    if isinstance(source, SpaceOwner):
        return source.space
    raise wrong_type("space", "an AtomSpace, or a tokenizer that has one", source)

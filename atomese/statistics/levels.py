"""The level that is meant when a call names none."""

from atomese.atoms.types import AtomType, Token, Word
from atomese.spaces.owners import SpaceOwner


def usual_level(space: object) -> AtomType:
    """Return Token for a space; for a tokenizer, Word if it has words, or else its own level."""
    if isinstance(space, SpaceOwner) and Word in space.space.settings:
        return Word
    return getattr(space, "level", Token)

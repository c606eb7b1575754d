"""What the groups of `AtomSpace`'s methods have in common. Each group is a base class of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from atomese.storage.store import Store

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace

SPACE_DOCS = {
    "term": """
        term : Term
            A term such as ``Token("a")``, or an atom of any space.""",
    "level": """
        level : AtomType, default Token
            The type of the symbols: `Token` for characters, `Word`, or a subtype of `Token`.""",
    "recursive": """
        recursive : bool, default False
            Whether to remove also the links that hold what is removed, at any depth.""",
}


class SpaceMethods:
    """The base of a group of methods, such as those for queries, which only `AtomSpace` extends."""

    __slots__ = ()
    _store: Store

    @property
    def _as_space(self) -> AtomSpace:
        """This very object, as the whole space that it is."""
        return cast("AtomSpace", self)

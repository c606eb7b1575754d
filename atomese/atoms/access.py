"""How the layers above reach a space's storage: its `Store`, and the two ways to lock it.

Whatever stands for a space or a part of one has a `_store`. A function under `reading` or `writing`
may call the methods of its first argument's store, which `atomese.storage` lists. Nothing above
`spaces` imports `atomese.storage`; the names that the interface speaks in are here.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from atomese.storage.codes import LINK, MAX_COUNT, MISSING
from atomese.storage.compact import keepsake
from atomese.storage.flat_columns import COLUMNS, FlatColumns, ValueColumn, flatten_store, restore
from atomese.storage.locking import reading, writing
from atomese.storage.positions import parse_instance_name
from atomese.storage.splits import Splits
from atomese.storage.store import Store
from atomese.storage.typed_values import Typed

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace

__all__ = [
    "COLUMNS",
    "LINK",
    "MAX_COUNT",
    "MISSING",
    "FlatColumns",
    "Splits",
    "Store",
    "Typed",
    "ValueColumn",
    "flatten_store",
    "keepsake",
    "parse_instance_name",
    "reading",
    "restore",
    "writing",
]


class InSpace:
    """Anything that has a `space`, and so can be the first argument under `reading`."""

    __slots__ = ()
    space: AtomSpace

    @property
    def _store(self) -> Store:
        return self.space._store


class SpaceOwner(InSpace):
    """A model, such as a tokenizer, that any call which reads a space also takes."""

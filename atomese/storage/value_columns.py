"""The typed columns of one key. A column never changes: each operation gives a new one."""

from __future__ import annotations

from typing import Any

import numpy as np

from atomese.storage.id_set import IdSet
from atomese.storage.typed_values import Typed
from atomese.support.arrays import Ints


class Column:
    """Values of one kind under one key, in order of their atoms' ids."""

    __slots__ = ("ids", "rows", "values")

    def __init__(self, ids: IdSet, values: Typed) -> None:
        self.ids = ids
        self.values = values
        is_plain = values.names is None and values.data.ndim == 1
        self.rows: Any = values.data.data if is_plain else values  # Gives each rank's value.

    def __len__(self) -> int:
        return len(self.ids)

    def with_values(self, ids: Ints, values: Typed) -> Column:
        """Return a column in which these ascending ids have these values."""
        ranks, found = self.ids.ranks(ids)
        is_new = ~found
        ranks += np.cumsum(is_new) - is_new  # Each moves up by the new ones before it.
        is_old = np.ones(len(self) + np.count_nonzero(is_new), np.bool_)
        is_old[ranks[is_new]] = False
        merged, given = self.values.room_with(values, len(is_old))
        merged.data[is_old] = self.values.data
        merged.data[ranks] = given
        if found.any():
            merged = merged.without_unused_names()
        return Column(self.ids.adding(ids[is_new], is_old), merged)

    def without(self, ids: Ints) -> Column:
        """Return a column that lacks these ascending ids, which may be this very one."""
        ranks, found = self.ids.ranks(ids)
        if not found.any():
            return self
        is_kept = np.ones(len(self), np.bool_)
        is_kept[ranks[found]] = False
        kept = self.values.taken(is_kept).without_unused_names()
        return Column(self.ids.dropping(ids[found], is_kept), kept)


def all_without(columns: tuple[Column, ...], ids: Ints) -> tuple[Column, ...]:
    """Take ascending ids out of one key's columns, and drop any that is left empty."""
    if not len(ids):
        return columns
    return tuple(filter(len, (column.without(ids) for column in columns)))


def all_with_values(columns: tuple[Column, ...], ids: Ints, values: Typed) -> tuple[Column, ...]:
    """Put values in the column of their kind, and take their atoms out of the key's others."""
    others = all_without(tuple(each for each in columns if each.values.kind != values.kind), ids)
    for column in columns:
        # A column whose values are all replaced is dropped, so that its dtype goes with it.
        if column.values.kind == values.kind and (
            len(ids) < len(column) or np.count_nonzero(column.ids.ranks(ids)[1]) < len(column)
        ):
            return column.with_values(ids, values), *others
    return Column(IdSet.of(ids), values), *others

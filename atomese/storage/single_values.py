"""Reading and setting one value without the lock, while the `FastPath` is open.

Values are Python objects, so this is Python too. It is safe because CPython switches threads, and
raises KeyboardInterrupt, only at a Python call, after a C call, or at a loop's end. None of those
lies between looking at a permit and the last step that depends on it. That is why the code says
`key in mapping` and then `mapping[key]`, where `mapping.get(key)` would be a call.
"""

from abc import ABC, abstractmethod
from typing import Any

from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.id_set import BLOCK_BITS
from atomese.storage.permissions import READS, ROOM

DECLINED: Any = object()


class SingleValues(ABC):
    """The subscripts of a mapping of one atom's values. They repeat a few lines to spare calls."""

    __slots__ = ("_atom",)
    _atom: Any

    @abstractmethod
    def _get_locked(self, key: Any) -> Any:
        """Return a value, or raise."""

    @abstractmethod
    def _set_checked(self, key: Any, value: Any) -> None:
        """Check a key and a value, and set it."""

    def __getitem__(self, key: Any) -> Any:
        atom = self._atom
        fast = atom._space._store._fast_path
        if type(key) is str and fast.permits[READS]:
            # These are the two commonest cases of `_peek`.
            id = atom._id
            table = fast.values
            if id in fast.loose:
                held = fast.loose[id]
                if key == fast.bare_key and held.__class__ is not dict:
                    return held
            elif key in table.columns and id not in table.void:
                column = table.columns[key][0]
                first, stop, places, ranks_before = column.ids.shortcut
                if first <= id < stop:
                    if places is None:
                        return column.rows[id - first]
                    place = places[id - first]
                    if place:
                        return column.rows[ranks_before[id >> BLOCK_BITS] + place]
        value = self._peek(key)
        return self._get_locked(key) if value is None or value is DECLINED else value

    def _peek(self, key: Any) -> Any:
        """Return a value, None if the atom has none under this key, or DECLINED."""
        atom = self._atom
        fast = atom._space._store._fast_path
        if type(key) is not str or not fast.permits[READS]:
            return DECLINED
        id = atom._id
        table = fast.values
        # A removed atom may be back under another id, which the locked path finds.
        missing = None if id < FIRST_COMPUTED and fast.alive[id] else DECLINED
        if id in fast.loose:
            held = fast.loose[id]
            if held.__class__ is not dict:
                if key == fast.bare_key:
                    return held
            elif key in held:
                return held[key]
        if key in table.columns and id not in table.void:
            # A column never changes, so from here on another thread may run.
            for column in table.columns[key]:
                rank = column.ids.rank_of(id)
                if rank >= 0:
                    return column.rows[rank]
        return missing

    def __setitem__(self, key: Any, value: Any) -> None:
        atom = self._atom
        fast = atom._space._store._fast_path
        # This is the commonest case of `_try_to_set`.
        if type(value) is float and type(key) is str and key == fast.bare_key:
            id = atom._id
            table = fast.values
            if fast.permits[ROOM] and table.allowance > 0 and id < FIRST_COMPUTED:
                loose = fast.loose
                if fast.alive[id] and (id not in loose or loose[id].__class__ is not dict):
                    loose[id] = value
                    table.allowance -= 1
                    if fast.is_followed:
                        fast.increment(id, 0)
                    return
        self._set_checked(key, value)

    def _try_to_set(self, key: Any, value: Any) -> bool:
        """Set a checked value loosely, or decline with False."""
        if type(key) is not str or not (key.isascii() or key.isprintable()):  # No lone surrogate.
            return False
        size = len(value) if type(value) is tuple else 1
        entries = {}  # It is made first, since making a dict may run the cycle collector.
        id = self._atom._id
        fast = self._atom._space._store._fast_path
        table = fast.values
        if not (fast.permits[ROOM] and id < FIRST_COMPUTED and fast.alive[id]):
            return False
        if fast.bare_key is None or table.allowance <= 0:  # The locked path sees to both.
            return False
        loose = fast.loose
        held: Any = None
        if id in loose:
            held = loose[id]
        if held.__class__ is dict:
            inherited = table.loose.inherited
            if id in inherited and inherited[id] is held:
                return False
            held[key] = value
        elif key == fast.bare_key:
            loose[id] = value
        else:
            if held is not None:
                entries[fast.bare_key] = held
            entries[key] = value
            loose[id] = entries
        table.allowance -= size or 1  # This also tells the store that what it cached is stale.
        if fast.is_followed:
            fast.increment(id, 0)  # This enters the atom in the log.
        return True

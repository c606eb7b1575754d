"""The typed values that an atom carries beside its count."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.terms import Term, detached
from atomese.display.printing import clip, preview
from atomese.errors import AtomeseError, AtomeseKeyError, AtomeseValueError
from atomese.storage.single_values import DECLINED, SingleValues
from atomese.storage.store import Store
from atomese.storage.typed_values import Typed, by_kind
from atomese.support.arrays import ints
from atomese.support.checks import integer, ordered, wrong_type
from atomese.support.utf8 import encode_text

if TYPE_CHECKING:
    from atomese.atoms.atom import Atom

Key: TypeAlias = str | Term
Value: TypeAlias = bool | int | float | str | Term | tuple["Value", ...]

MAX_VALUE_DEPTH = 32


def frozen_key(key: object) -> Key:
    if not isinstance(key, str | Term):
        raise wrong_type("a value's key", "a str or an atom", key)
    return detached(key) if isinstance(key, Term) else _plain_text(key)


def _plain_text(text: str) -> str:
    encode_text(text)
    return str.__str__(text)


def frozen(value: object, depth: int = 0) -> Value:
    """Return a value in the immutable form in which it is kept and saved."""
    if type(value) is float or (type(value) is int and abs(value) < 2**63):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return integer("an integer value", value, -(2**63))
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, str | Term):
        return frozen_key(value)
    if isinstance(value, np.ndarray):
        return frozen(value.tolist(), depth)
    if isinstance(value, list | tuple):
        if depth >= MAX_VALUE_DEPTH:
            raise AtomeseValueError(f"a value nests at most {MAX_VALUE_DEPTH} sequences deep")
        return tuple([frozen(item, depth + 1) for item in value])
    raise wrong_type("a value", "a bool, number, str or atom, or a sequence of those", value)


def frozen_column(values: Any, length: int) -> Typed | list[Any]:
    """Like `frozen`, for a value for each of some atoms, or one for all. An array stays whole."""
    if is_one_value(values):
        value = frozen(values)
        typed = next(by_kind([value]))[1]
        return [value] * length if typed is None else typed.taken(np.zeros(length, np.uint8))
    is_series = hasattr(values, "iloc") and getattr(values, "ndim", None) == 1
    has_array = is_series and isinstance(getattr(values, "dtype", None), np.dtype)
    if has_array or (isinstance(values, np.ndarray) and not np.ma.is_masked(values)):
        typed = Typed.of_array(np.asarray(values))
        if typed is not None:
            return typed
    return list(map(frozen, ordered("values", values, "one value, or one for each atom")))


def is_one_value(value: object) -> bool:
    """Tell a single value from a row of them."""
    return isinstance(value, str | Term | Real | np.bool_) or getattr(value, "ndim", None) == 0


def same_value(left: Value, right: Value) -> bool:
    """Compare as a merge must: 1 is not True, and NaN is NaN."""
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and all(map(same_value, left, right))
    return type(left) is type(right) and (left == right or (left != left and right != right))


class Values(SingleValues, MutableMapping[Key, Any]):
    """A live, mutable mapping of one atom's values, as `Atom.values` gives.

    A key is a str or a term. A value is a bool, a number, a str, a term or a sequence of those.
    Values are stored in immutable form: a list or an array reads back as a tuple, and an atom reads
    back as a term of no space.
    """

    __slots__ = ()
    _atom: Atom

    @property
    def _store(self) -> Store:
        return self._atom._store

    @reading
    def _current(self) -> dict[Key, Value]:
        return dict(self._store.values_of(self._atom._current_id()))

    def get(self, key: Key, default: Any = None) -> Any:
        """Read one value, with no error if there is none.

        Parameters
        ----------
        key : str or Term
            The key to read.
        default : object, default None
            What to give if the atom has no such value.

        Returns
        -------
        object
            The value, or the default.
        """
        value = self._peek(key)
        if value is DECLINED:
            return super().get(key, default)
        return default if value is None else value

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    @reading
    def _get_locked(self, key: Key) -> Any:
        self._store._open_fast_path(to_writes=False)
        atom = self._atom._current_id()
        value = self._store.value_of(atom, key) if isinstance(key, str | Term) else None
        if value is None:
            raise AtomeseKeyError(f"{self._atom!r} has no value under {clip(repr(key))}")
        return value

    def _set_checked(self, key: Key, value: object) -> None:
        if type(value) is not float:
            value = frozen(value)
        if self._try_to_set(key, value):
            return
        key = frozen_key(key)
        if not (self._store._open_fast_path(to_writes=True) and self._try_to_set(key, value)):
            self._set_one(key, value)

    @writing
    def _set_one(self, key: Key, value: object) -> None:
        self._store.set_value(self._atom._current_id(), key, value)

    @writing
    def _set(self, entries: dict[Key, Any]) -> None:
        ids = np.full(len(entries), self._atom._current_id())
        self._store.update_values(ids, entries, entries.values())

    @writing
    def __delitem__(self, key: Key) -> None:
        self[key]
        self._store.delete_column(key, ints([self._atom._current_id()]))

    @writing
    def clear(self) -> None:
        """Delete all the values."""
        if self:
            self._store.set_values(self._atom._current_id(), {})

    def update(self, other: Any = (), /, **entries: object) -> None:
        """Set several values: all of them or, after an error, none.

        Parameters
        ----------
        other : mapping or iterable of pairs, optional
            The keys and their values.
        **entries : object
            More values, under the keywords' names.
        """
        try:
            pairs = dict(other)
        except AtomeseError:
            raise
        except (TypeError, ValueError):
            raise wrong_type("the values", "a mapping, or pairs of key and value", other) from None
        self._set({frozen_key(key): frozen(value) for key, value in (pairs | entries).items()})

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._current(),)  # A live view would take its whole space along.

    def __iter__(self) -> Iterator[Key]:
        return iter(self._current())

    @reading
    def __len__(self) -> int:
        return len(self._store.values_of(self._atom._current_id()))

    def __repr__(self) -> str:
        current = self._current()
        return "{" + preview((f"{k!r}: {v!r}" for k, v in current.items()), len(current), 8) + "}"

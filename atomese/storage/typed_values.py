"""Values of one kind as an array: numbers, bools, vectors of one length, or coded strings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import EXACT_IN_FLOAT, Ints, alike, ints, numbered
from atomese.support.vocabulary import Vocabulary

_DTYPES: dict[type, type] = {float: np.float64, int: np.int64, bool: np.bool_}
_TYPES = {"f": float, "i": int, "u": int, "b": bool}  # By the kind of a dtype.


@dataclass(frozen=True)
class Typed:
    """A row of `data` for each value. Neither the array nor the names are ever changed."""

    data: NDArray[Any]
    names: list[str] | None = None  # For strings: distinct names, to which `data` are the codes.
    # Vectors that came as Python floats are held as float32 if that loses nothing, since they are
    # often rows of such a matrix. Users then get float64, whichever numbers they gave.
    is_narrowed: bool = False

    @classmethod
    def of_array(cls, array: NDArray[Any]) -> Typed | None:
        """Take numbers or bools, or a row of them for each value; None for any other array."""
        if array.dtype.kind not in _TYPES or array.ndim not in (1, 2) or not array.size:
            return None
        dtype = array.dtype.newbyteorder("=")
        if dtype.kind == "f" and (dtype.itemsize > 8 or (dtype.itemsize < 4 and array.ndim == 1)):
            dtype = np.dtype(np.float64)
        elif dtype == np.uint64:
            if array.max() >= 2**63:
                return None
            dtype = np.dtype(np.int64)
        return cls(np.array(array, dtype, order="C"))

    @classmethod
    def of_codes(cls, names: Sequence[str], codes: NDArray[Any]) -> Typed:
        """Take strings, and keep only the names that are used, so that no other can be saved."""
        is_used = np.zeros(len(names), np.bool_)
        is_used[codes] = True
        used = is_used.nonzero()[0]
        kept, numbers = numbered(map(names.__getitem__, used.tolist()))
        new_codes = np.zeros(len(names), np.min_scalar_type(len(kept)))
        new_codes[used] = numbers
        return cls(new_codes[codes], kept)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def kind(self) -> tuple[type, tuple[int, ...]]:
        """The Python type of the values or of their items, and the shape of each value."""
        return str if self.names is not None else _TYPES[self.data.dtype.kind], self.data.shape[1:]

    def __getitem__(self, row: int) -> Any:
        if self.names is not None:
            return self.names[self.data.item(row)]
        return self.data.item(row) if self.data.ndim == 1 else tuple(self.data[row].tolist())

    def tolist(self) -> list[Any]:
        listed: list[Any] = self.data.tolist()
        if self.names is not None:
            return list(map(self.names.__getitem__, listed))
        return listed if self.data.ndim == 1 else list(map(tuple, listed))

    def taken(self, rows: NDArray[Any]) -> Typed:
        return Typed(self.data[rows], self.names, self.is_narrowed)

    def without_unused_names(self) -> Typed:
        return self if self.names is None else Typed.of_codes(self.names, self.data)

    def room_with(self, other: Typed, size: int) -> tuple[Typed, NDArray[Any]]:
        """Return `size` empty rows that fit the data of both, and `other`'s data to put there."""
        shape = size, *self.data.shape[1:]
        if self.names is None or other.names is None:
            room = np.empty(shape, np.result_type(self.data, other.data))
            return Typed(room, None, _widest([self, other]) != room.dtype), other.data
        names = Vocabulary(self.names)
        codes = names.add_all(other.names)[other.data]
        return Typed(np.empty(shape, np.min_scalar_type(len(names))), names.names), codes


def _kind_of(value: Any) -> Any:
    """Return the `Typed.kind` that could hold a value, or None."""
    if type(value) is not tuple:
        return (type(value), ()) if type(value) is str or type(value) in _DTYPES else None
    types = set(map(type, value))
    return (types.pop(), (len(value),)) if len(types) == 1 and types <= _DTYPES.keys() else None


def by_kind(values: list[Any]) -> Iterator[tuple[Ints, Typed | None]]:
    """Yield where the values of each kind are, and their array; None for those that have none."""
    types = set(map(type, values))
    if len(types) == 1 and tuple not in types:  # The usual case needs no call for each value.
        yield np.arange(len(values)), _typed(_kind_of(values[0]), values)
    elif values:
        kinds, numbers = numbered(map(_kind_of, values))
        for at in alike(numbers):
            yield at, _typed(kinds[numbers[at[0]]], [values[i] for i in at.tolist()])


def _typed(kind: Any, values: list[Any]) -> Typed | None:
    if kind is None:
        return None
    item_type, shape = kind
    if item_type is str:
        names, codes = numbered(values)
        return Typed(codes.astype(np.min_scalar_type(len(names))), names)
    if not shape:
        return Typed(np.fromiter(values, _DTYPES[item_type], len(values)))
    data: NDArray[Any] = np.array(values, _DTYPES[item_type])
    if item_type is float:
        with np.errstate(over="ignore"):
            narrow = data.astype(np.float32)
        if np.array_equal(narrow, data, equal_nan=True):
            return Typed(narrow, None, True)
    return Typed(data)


def _widest(parts: Sequence[Typed]) -> np.dtype[Any]:
    """Return the dtype in which users get these vectors: that of their matrices, if it fits all."""
    if all(part.is_narrowed for part in parts):
        return np.dtype(np.float64)
    return np.result_type(*(part.data for part in parts))


def as_array(parts: list[tuple[Ints, Typed]], size: int, filler: Any) -> NDArray[Any] | None:
    """Put numbers, or vectors of one length, in their places in one array, and `filler` elsewhere.

    Return None if no array holds all of them exactly. A number fills a whole row of a matrix.
    """
    typed = [part for _, part in parts]
    shapes = {part.data.shape[1:] for part in typed}
    has_holes = sum(map(len, typed)) < size
    if has_holes:
        fill = _as_filler(filler)
        if fill is None:
            return None
        typed.append(fill)
        if fill.data.ndim > 1 or not shapes:
            shapes.add(fill.data.shape[1:])
    types = {part.kind[0] for part in typed}
    if len(shapes) > 1 or not (types == {bool} or types <= {int, float}):
        return None
    if types == {int, float} and not all(map(_fits_a_float, typed)):
        return None
    shape = shapes.pop() if shapes else ()
    dtype: Any = _DTYPES[next(iter(types))] if len(types) == 1 else np.float64
    vectors = [part for part in typed if part.data.ndim > 1]
    if vectors and _TYPES[_widest(vectors).kind] is _TYPES[np.dtype(dtype).kind]:
        dtype = _widest(vectors) if not has_holes or _fits(filler, _widest(vectors)) else dtype
    array = np.empty((size, *shape), dtype)
    if has_holes:
        array[:] = typed[-1].data
    for at, part in parts:
        array[at] = part.data
    return array


def _as_filler(filler: Any) -> Typed | None:
    if isinstance(filler, list | tuple):
        return next(by_kind([tuple(filler)]))[1]
    is_numeric = isinstance(filler, int | float | np.generic | np.ndarray)
    return Typed.of_array(np.array([filler])) if is_numeric else None


def _fits(filler: Any, dtype: np.dtype[Any]) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(np.array(filler).astype(dtype), np.array(filler), equal_nan=True)


def _fits_a_float(part: Typed) -> bool:
    if part.kind[0] is float:
        return True
    data = ints(part.data)
    return bool(data.min() >= -EXACT_IN_FLOAT and data.max() <= EXACT_IN_FLOAT)

"""How a snapshot holds values: most in typed columns, and the rest atom by atom."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import FlatColumns, Typed, ValueColumn
from atomese.atoms.terms import Term, flatten, unflatten
from atomese.atoms.types import AtomType
from atomese.atoms.values import MAX_VALUE_DEPTH, frozen, frozen_key
from atomese.errors import AtomeseValueError
from atomese.interchange.declarations import Declarations, TypeLabels
from atomese.streams.chains import EMPTY_STREAM_KEY
from atomese.support.checks import instance, integer, one_of

_DTYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<f2", "<f4", "<f8")


def packed_term(term: Term, types: TypeLabels) -> dict[str, Any]:
    return {"atom": [(types.number(kind), content) for kind, content in flatten(term)]}


def level_marks(flat: FlatColumns) -> Iterator[Mapping[Any, Any]]:
    """Yield all the values that may name the level of an empty stream."""
    yield from flat.loose_values.values()
    for key, _, values in flat.value_columns:
        if key == EMPTY_STREAM_KEY:
            yield from ({key: name} for name in values.names or ())


def described(column: ValueColumn, types: TypeLabels) -> dict[str, Any]:
    """Return a column's entry in the header."""
    key, _, values = column
    return {
        "key": key if isinstance(key, str) else packed_term(key, types),
        "dtype": values.data.dtype.newbyteorder("<").str,
        "shape": values.data.shape[1:],
        "names": values.names,
        "narrowed": values.is_narrowed,
    }


def arrays_of(columns: list[ValueColumn]) -> dict[str, NDArray[Any]]:
    """Return the two arrays of each column, flat and under their names in the file."""
    arrays = {}
    for number, (_, ids, values) in enumerate(columns):
        little_endian = values.data.dtype.newbyteorder("<")
        arrays[f"valued_{number}"] = ids.astype("<u4")
        arrays[f"values_{number}"] = values.data.astype(little_endian, copy=False).reshape(-1)
    return arrays


def dtypes_of(entries: Any) -> dict[str, str]:
    """Return the dtype of each array that the header's entries announce."""
    dtypes = {}
    for number, entry in enumerate(entries):
        dtypes[f"valued_{number}"] = "<u4"
        dtypes[f"values_{number}"] = one_of("a column's dtype", entry["dtype"], _DTYPES)
    return dtypes


class ValueReader:
    """Checks the values of one snapshot, and gives them the form in which they are kept."""

    def __init__(self, declarations: Declarations, types: list[AtomType]) -> None:
        self._declarations = declarations
        self._types = types

    def loose(self, entries: Any) -> dict[Any, Any]:
        values = {
            frozen_key(self._unpacked(key)): frozen(self._unpacked(value)) for key, value in entries
        }
        if EMPTY_STREAM_KEY in values:
            values[EMPTY_STREAM_KEY] = self._declarations.level_key(values[EMPTY_STREAM_KEY])
        return values

    def column(self, number: int, entry: Any, arrays: dict[str, NDArray[Any]]) -> ValueColumn:
        key = frozen_key(self._unpacked(entry["key"]))
        ids = arrays[f"valued_{number}"]
        shape = [integer("a vector's length", size, 1) for size in entry["shape"]]
        data = arrays[f"values_{number}"].reshape(len(ids), *shape)
        if data.dtype == np.bool_:
            data = data.view(np.uint8) != 0  # NumPy misreads a bool that is neither 0 nor 1.
        values = Typed.of_array(data)
        if values is None:
            raise AtomeseValueError("a column of values is empty, or holds more than vectors")
        if entry["names"] is None:
            is_narrowed = bool(entry["narrowed"] and shape and data.dtype == np.float32)
            return ValueColumn(key, ids, Typed(values.data, None, is_narrowed))
        names = [instance("a name", name, str) for name in entry["names"]]
        if shape or data.dtype.kind != "u" or data.max() >= len(names):
            raise AtomeseValueError("a column of strings has a code that no name has")
        if key == EMPTY_STREAM_KEY:
            names = list(map(self._declarations.level_key, names))
        return ValueColumn(key, ids, Typed.of_codes(names, data))

    def _unpacked(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, dict):
            return unflatten([(self._types[number], content) for number, content in value["atom"]])
        if isinstance(value, tuple) and depth < MAX_VALUE_DEPTH:
            return [self._unpacked(item, depth + 1) for item in value]
        return value

"""Layers: values under one key on the instances of streams, such as each word's lemma."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.values import Value
from atomese.storage.store import Store
from atomese.support.arrays import Ints


class Layer(NamedTuple):
    """A value for each of some positions: `values[code]`, or none where the code is MISSING."""

    values: Sequence[Value]
    codes: NDArray[Any]


def write(store: Store, key: str, instances: Ints, layer: Layer) -> None:
    """Set the values that a layer gives. Call this under `writing`."""
    values: Any = layer.values
    kinds = set(map(type, values))
    if kinds <= {str}:
        store.set_coded_column(key, instances, values, layer.codes)
        return
    given = layer.codes >= 0
    if kinds in ({bool}, {int}, {float}):
        store.set_column(key, instances[given], np.array(values)[layer.codes[given]])
    else:
        each = [values[code] for code in layer.codes[given].tolist()]
        store.set_column(key, instances[given], each)

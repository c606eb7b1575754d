"""Layers: values under one key on the instances of streams, such as each word's lemma."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.values import Value, frozen
from atomese.display.printing import clip, preview, quote
from atomese.errors import AtomeseKeyError
from atomese.storage.codes import MISSING, TOKEN_INSTANCE
from atomese.storage.store import Store
from atomese.support.arrays import Ints, numbered

WORD = "word"  # The spelling as written, where that is not the token's own name.
SPACE_AFTER = "space_after"  # False where no space followed.
SENTENCE_ID = "sent_id"  # A value of a stream's node.

# Two attributes of `find` that are no layers.
TOKEN = "token"
MEMBER_OF = "member_of"

RESERVED_KEYS = (TOKEN, MEMBER_OF, "position", "time")

_MANY = 500


class Layer(NamedTuple):
    """A value for each of some positions: `values[code]`, or none where the code is MISSING."""

    values: Sequence[Value]
    codes: NDArray[Any]

    @classmethod
    def of(cls, entries: list[Any]) -> Layer:
        """Number a value, or None, for each position."""
        kinds = set(map(type, entries)) - {type(None)}
        if kinds in ({str}, {int}, {bool}):
            distinct, codes = numbered(entries)
        else:  # 1, 1.0 and True are equal, yet must be kept apart. A list is not even hashable.
            distinct = entries
            codes = np.arange(len(entries))
        is_given = np.array([each is not None for each in distinct], np.bool_)
        new_codes = np.where(is_given, is_given.cumsum() - 1, MISSING)
        return cls([frozen(each) for each in distinct if each is not None], new_codes[codes])


def or_else(values: list[Any], defaults: list[Any]) -> list[Any]:
    pairs = zip(values, defaults, strict=True)
    return [default if value is None else value for value, default in pairs]


class Written:
    """The words at some positions as they were written. Use it under `reading`."""

    def __init__(self, store: Store, instances: Ints, names: list[str]) -> None:
        self._store = store
        self._instances = instances
        self.words = list(map(str, or_else(store.value_list(WORD, instances), names)))

    @cached_property
    def _space_after(self) -> list[Any]:
        return self._store.value_list(SPACE_AFTER, self._instances)

    @property
    def has_spacing(self) -> bool:
        """Whether any position says if a space followed it."""
        return any(value is not None for value in self._space_after)

    def gap_before(self, at: int) -> str:
        """Return the space between a word and the one before it, or "" if there was none."""
        is_spaced = self.words[at - 1].isspace() or self.words[at].isspace()
        return "" if is_spaced or self._space_after[at - 1] is False else " "

    def text(self, start: int, stop: int) -> str:
        rest = (self.gap_before(at) + self.words[at] for at in range(start + 1, stop))
        return self.words[start] + "".join(rest) if start < stop else ""


def read(store: Store, key: str, instances: Ints) -> Layer:
    """Return what some instances have under a key."""
    if len(instances) >= _MANY:  # Text, the usual kind of layer, needs no object for each position.
        names, codes = store.coded_column(key, instances)
        if key not in store.value_keys(instances[codes == MISSING]):
            return Layer(names, codes)
    return Layer.of(store.value_list(key, instances))


def keys_of(store: Store, instances: Ints) -> list[str]:
    """List the layers that any of some instances has."""
    keys = store.value_keys(instances)
    return [key for key in keys if isinstance(key, str) and key not in RESERVED_KEYS]


def _valued_instances(store: Store, key: str | None) -> Ints:
    valued = store.valued_ids(key)
    return valued.compress(store.types(valued) == TOKEN_INSTANCE)


def why_unknown(store: Store, key: str) -> str | None:
    """If no position in the space has a layer, say so, since its key is likely to be misspelled."""
    if key in (WORD, SPACE_AFTER):
        return None
    if store.cached(("has layer", key), lambda: len(_valued_instances(store, key)) > 0):
        return None
    known = list(dict.fromkeys([WORD, *keys_of(store, _valued_instances(store, None))]))
    listed = preview(known, len(known), 20)
    return f"no position has a layer {clip(quote(key), 40)}; the layers are: {listed}"


def require(store: Store, key: str) -> None:
    cause = why_unknown(store, key)
    if cause is not None:
        raise AtomeseKeyError(cause)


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

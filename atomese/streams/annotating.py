"""Adding a layer to some streams, and reading one back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.values import frozen_key, is_one_value
from atomese.display.printing import counted, quote
from atomese.errors import AtomeseValueError
from atomese.storage.codes import MISSING
from atomese.streams import chains, layers, stretches
from atomese.streams.finding import Searchable
from atomese.streams.index.indexed_streams import IndexedStreams, ListedMembers, marks_of
from atomese.streams.layers import Layer
from atomese.streams.linked import Stretches
from atomese.support.arrays import Ints, group, ints
from atomese.support.checks import instance, ordered

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace
    from atomese.streams.stream import Stream


class Layered(Searchable):
    """One stream or several, whose positions can be given layers."""

    __slots__ = ()

    def annotate(
        self, key: str, values: Iterable[Any] | Mapping[Any, Any] | Callable[[Any], Any]
    ) -> None:
        """Give the positions a layer, such as classes or senses, which `find` can then test.

        The layer is a value under `key` on each instance. It replaces what these positions had
        under that key, and None leaves a position without a value.

        Parameters
        ----------
        key : str
            The layer's name.
        values : iterable, mapping or function
            A value for each position, or a list of such values for each stream. A mapping or a
            function gives the value of each symbol. A mapping may leave symbols out, and may name a
            word as it was written, which then goes before the symbol.

        Raises
        ------
        AtomeseValueError
            If there are too many or too few values, or the key is reserved.

        Examples
        --------
        >>> stream = AtomSpace().add_stream(["the", "dog", "ran"], level=Word)
        >>> stream.annotate("kind", {"dog": "animal", "cat": "animal"})
        >>> stream.layer("kind"), stream.find('[kind="animal"]')[0].position
        ([None, 'animal', None], 1)
        """
        frozen_key(instance("a layer's key", key, str))
        if key in layers.RESERVED_KEYS:
            raise AtomeseValueError(f"{quote(key)} has a meaning of its own; pick another key")
        space, streams = self._searched()
        # A user's function or iterator runs between the two locks, since it may use the space.
        positions = positions_of(space, streams)
        if isinstance(values, Mapping):
            layer = _by_mapping(space, positions, values)
        elif callable(values):
            layer = _by_symbol(space, positions, values)
        else:
            layer = _by_position(positions, values)
        _replace(space, str(key), positions.instances, layer)

    def _layer(self, key: str) -> list[list[Any]]:
        """Return a list of a layer's values for each stream."""
        return _read(*self._searched(), instance("a layer's key", key, str))


class LayeredStreams(Layered):
    """Several streams, whose layers are read as a list for each."""

    def layer(self, key: str) -> list[list[Any]]:
        """List a layer's value at each position of each stream.

        Parameters
        ----------
        key : str
            The layer, such as "lemma", or "word" for the words as they were written.

        Returns
        -------
        list of list
            The values of each stream, with None where a position has none.

        Raises
        ------
        AtomeseKeyError
            If no position in the space has such a layer.
        """
        return self._layer(key)


@reading
def positions_of(space: AtomSpace, streams: list[Stream] | None) -> Stretches:
    store = space._store
    if streams is None:
        members = IndexedStreams()
        keys = chains.all_streams(store)
    else:
        members = ListedMembers(marks_of(store, streams))
        keys = np.arange(len(streams))
    tokens, bounds = members.tokens(store, keys)
    return Stretches(members.instances(store, keys), ints(tokens), bounds)


def _by_symbol(space: AtomSpace, positions: Stretches, value_of: Callable[[Any], Any]) -> Layer:
    groups = group(positions.tokens)
    layer = Layer.of(list(map(value_of, _symbols(space, positions.tokens[groups.firsts]))))
    return Layer(layer.values, layer.codes[groups.ids])


def _by_mapping(space: AtomSpace, positions: Stretches, mapping: Mapping[Any, Any]) -> Layer:
    """In a text that was lowercased, a key such as "Emma" names no symbol, but a spelling."""
    by_symbol = _by_symbol(space, positions, mapping.get)
    written = _spellings(space, positions.instances)
    by_spelling = Layer.of(list(map(mapping.get, written.values)))
    codes = np.append(by_spelling.codes, MISSING)[written.codes]
    codes = np.where(codes == MISSING, by_symbol.codes, codes + len(by_symbol.values))
    return Layer([*by_symbol.values, *by_spelling.values], codes)


@reading
def _spellings(space: AtomSpace, instances: Ints) -> Layer:
    return layers.read(space._store, layers.WORD, instances)


@reading
def _symbols(space: AtomSpace, tokens: Ints) -> list[Any]:
    return stretches.symbols_of(space._store, tokens)


def _by_position(positions: Stretches, values: Iterable[Any]) -> Layer:
    wanted = "a value for each position, a list for each stream, a mapping or a function"
    listed = list(ordered("values", values, wanted))
    lengths = np.diff(positions.bounds).tolist()
    are_lists = len(listed) == len(lengths) and not any(
        each is None or is_one_value(each) for each in listed
    )
    if are_lists:
        lists = [list(ordered("a stream's values", each, "a list")) for each in listed]
        misfits = [at for at, own in enumerate(lists) if len(own) != lengths[at]]
        if not misfits:
            return Layer.of(list(chain.from_iterable(lists)))
        if len(listed) != len(positions.instances):
            at = misfits[0]
            got = counted(len(lists[at]), "value")
            raise AtomeseValueError(f"got {got} for stream {at}, which has {lengths[at]:,}")
    if len(listed) != len(positions.instances):
        raise AtomeseValueError(
            f"got {counted(len(listed), 'value')} for {counted(sum(lengths), 'position')} "
            f"in {counted(len(lengths), 'stream')}"
        )
    return Layer.of(listed)


@writing
def _replace(space: AtomSpace, key: str, instances: Ints, layer: Layer) -> None:
    store = space._store
    if not store.is_alive(instances).all():
        raise AtomeseValueError("the streams lost positions while their values were being read")
    store.delete_column(key, instances[layer.codes == MISSING])
    layers.write(store, key, instances, layer)


@reading
def _read(space: AtomSpace, streams: list[Stream] | None, key: str) -> list[list[Any]]:
    store = space._store
    instances, tokens, bounds = positions_of(space, streams)
    layers.require(store, key)
    values = store.value_list(key, instances)
    if key == layers.WORD:
        values = layers.or_else(values, _symbols(space, tokens))
    elif key == layers.SPACE_AFTER:
        values = layers.or_else(values, [True] * len(values))
    return [values[start:stop] for start, stop in pairwise(bounds.tolist())]

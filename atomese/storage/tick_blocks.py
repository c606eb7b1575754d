"""The times of a stream's positions, as values of its LinkTypeNode: a tuple for each 1,024 indexes.

A dict of values on every instance would cost eight times as much. A tick is found by the index in
its instance's name, so removing instances leaves the times of the rest right.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from atomese.storage.codes import FIRST_COMPUTED, LINK_TYPE_NODE, MISSING, TOKEN_INSTANCE
from atomese.storage.positions import parse_instance_name, split_ids
from atomese.support.arrays import Ints, alike, ints

if TYPE_CHECKING:
    from atomese.storage.store import Store

BLOCK_KEY, BLOCK = "times:", 1024
NO_TICK: Any = False  # Fills a block up to its last tick.


def _block(values: Mapping[Any, Any], number: int) -> tuple[Any, ...]:
    block = values.get(f"{BLOCK_KEY}{number}")
    return block if type(block) is tuple else ()


def read(values: Mapping[Any, Any], start: int, stop: int) -> list[Any]:
    """Return the tick, or NO_TICK, at each index of a range."""
    ticks: list[Any] = []
    for first in range(start - start % BLOCK, stop, BLOCK):
        ticks += _block(values, first // BLOCK)[max(start - first, 0) : stop - first]
        ticks += [NO_TICK] * (min(first + BLOCK, stop) - start - len(ticks))
    return ticks


def write(store: Store, stream: int, start: int, ticks: list[Any]) -> None:
    """Keep the ticks before an index, and put these after them."""
    first = start - start % BLOCK
    ticks = read(store.values_of(stream), first, start) + ticks
    blocks = {
        f"{BLOCK_KEY}{(first + at) // BLOCK}": tuple(ticks[at : at + BLOCK])
        for at in range(0, len(ticks), BLOCK)
    }
    store.update_values(ints([stream] * len(blocks)), list(blocks), list(blocks.values()))


def erase(store: Store, ids: Ints) -> None:
    """Take away the ticks of the instances among some atoms that are being removed."""
    instances = ids[store.types(ids) == TOKEN_INSTANCE]
    if not len(instances):
        return
    positions = store._positions
    computed = instances >= FIRST_COMPUTED
    streams, indexes = positions.segments.places(split_ids(instances[computed])[0])
    places = []
    for name in store.names(instances[~computed]):
        if parsed := parse_instance_name(name):
            stream = store.find_node(LINK_TYPE_NODE, parsed[1])
            position = positions.at(stream, parsed[2])
            if position == MISSING or not positions.alive.item(3 * position):  # Else it is a stray.
                places.append((stream, parsed[2]))
    if places:
        streams, indexes = ints([*zip(streams, indexes, strict=True), *places]).T
    for own in alike(streams, indexes // BLOCK):
        stream, number = streams.item(own[0]), indexes.item(own[0]) // BLOCK
        if block := list(_block(store.values_of(stream), number)):
            for at in (indexes[own] % BLOCK).tolist():
                if at < len(block):
                    block[at] = NO_TICK
            while block and block[-1] is NO_TICK:
                block.pop()
            key = f"{BLOCK_KEY}{number}"
            if block:
                store.update_values(ints([stream]), [key], [tuple(block)])
            else:
                store.delete_value(stream, key)

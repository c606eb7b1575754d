"""Bringing a loaded space up to date with what this release expects."""

import re
from typing import Any

from atomese.atoms.access import Store, parse_instance_name, writing
from atomese.atoms.atom import Atom
from atomese.atoms.numerals import number_name
from atomese.atoms.terms import detached
from atomese.atoms.types import LinkTypeNode, NumberNode
from atomese.atoms.values import same_value
from atomese.spaces.space import AtomSpace
from atomese.streams.linked import named_instances
from atomese.streams.timestamps import TICK_KEY
from atomese.support.arrays import ints

_BLOCK_KEY = re.compile(r"times:(0|[1-9][0-9]{0,9})")
_BLOCK = 1024
_DISPLACED_KEY = "own time"


def migrate(space: AtomSpace, version: int) -> None:
    if version < 3:
        respell_numbers(space)
        unpack_times(space._store)


def is_block_key(key: object) -> bool:
    return isinstance(key, str) and _BLOCK_KEY.fullmatch(key) is not None


@writing
def unpack_times(store: Store) -> None:
    """Give each instance its tick, which formats 1 and 2 kept in blocks on the stream's node.

    The block `times:n` has the ticks from the index `1024 * n` on, with False for none.
    """
    valued = store.valued_ids()
    instances: list[int] = []
    ticks: list[Any] = []
    for node in valued[store.types(valued) == LinkTypeNode._code].tolist():
        values = dict(store.values_of(node))
        tick_at: dict[int, Any] = {}
        for key in list(filter(is_block_key, values)):
            if type(values[key]) is tuple:
                first = int(key.removeprefix("times:")) * _BLOCK
                tick_at.update(enumerate(values.pop(key), first))
        named = named_instances(store, node) if tick_at else ints([])
        if len(named):  # On a node that names no stream, the values are the user's own.
            store.set_values(node, values)
            for instance, name in zip(named.tolist(), store.names(named), strict=True):
                parsed = parse_instance_name(name)
                tick = tick_at.get(parsed[2], False) if parsed else False
                if tick is not False:
                    instances.append(instance)
                    ticks.append(tick)
    # A tick in a block hid any value of the instance's own, which is kept under another key.
    for instance, own in zip(instances, store.value_list(TICK_KEY, ints(instances)), strict=True):
        if own is not None:
            store.set_value(instance, _DISPLACED_KEY, own)
    store.set_column(TICK_KEY, ints(instances), ticks)


def respell_numbers(space: AtomSpace) -> None:
    """Give NumberNodes their canonical names, which formats 1 and 2 spelled otherwise.

    Atoms that become one have their counts added. If their values conflict, the later value is
    kept under a key that says which atom it came from.
    """
    numbers = [node for node in space.atoms(NumberNode) if number_name(node.name) != node.name]
    stale: list[Atom] = list(numbers)
    seen = set(stale)
    for atom in stale:
        holders = [link for link in atom.incoming() if link not in seen]
        seen.update(holders)
        stale += holders
    contents = [(atom, atom.count, dict(atom.values)) for atom in stale]
    for old, count, values in contents:
        new = space.add(detached(old))
        new.increment(count)
        for key, value in values.items():
            is_free = same_value(value, new.values.get(key, value))
            new.values[key if is_free else f"{key} of {old!r}"] = value
    for node in numbers:
        space.remove(node, recursive=True)

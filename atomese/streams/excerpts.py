"""A short stretch of a stream as plain data, which is far quicker to pickle than a small space."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.settings import Settings, record, settings_of
from atomese.atoms.types import TYPE_OF_CODE, AtomType
from atomese.storage import compact
from atomese.storage.codes import LINK_TYPE_NODE
from atomese.storage.positions import INSTANCE, LABEL, STEP
from atomese.storage.store import Store
from atomese.support.arrays import Ints, ints

_LONGEST = 2_000  # From here on, the arrays of a snapshot are quicker than lists.


class Excerpt(NamedTuple):
    """All that a copy of the stretch would hold. Counts and values go by the order of `_atoms`."""

    name: str
    level: AtomType
    settings: Settings | None
    first_index: int  # The one in its first instance's name.
    symbols: list[str]
    counts: dict[int, int]
    values: dict[Any, list[Any]]


def _atoms(node: int, tokens: Ints, instances: Ints) -> Ints:
    """List a stream's node, and the token, instance and links of each position in a stretch."""
    labels = instances + (LABEL - INSTANCE)
    steps = instances[1:] + (STEP - INSTANCE)
    return np.concatenate([[node], tokens, instances, labels, steps])


def excerpt_of(
    store: Store, node: int, chain: compact.RowChain, start: int, stop: int
) -> Excerpt | None:
    """Read a stretch of a compact stream, or return None if it is empty or long."""
    if not 0 < stop - start <= _LONGEST:
        return None
    tokens = ints(chain.tokens(start, stop))
    level = TYPE_OF_CODE[store.type_of(tokens.item(0))]
    if (store.types(tokens) != level._code).any():
        return None
    atoms = _atoms(node, tokens, chain.instances(start, stop))
    counts = store.counts(atoms)
    settings = settings_of(store, level)
    return Excerpt(
        store.name_of(node),
        level,
        None if settings is None else replace(settings, sources=()),
        chain.dropped + start,
        store.names(tokens),
        {at: counts.item(at) for at in counts.nonzero()[0].tolist()},
        {key: store.value_list(key, atoms) for key in store.value_keys(atoms)},
    )


def add_excerpt(store: Store, excerpt: Excerpt) -> None:
    """Add an excerpt as a stream whose name is free. Call this under `writing`.

    The store holds only parts of the excerpt's own space, so a token's count is set, not added to.
    """
    size = len(excerpt.symbols)
    nodes = store.add_nodes(LINK_TYPE_NODE, [excerpt.name])
    node = nodes.item(0)
    tokens = store.add_nodes(excerpt.level._code, excerpt.symbols)
    compact.add_rows(store, nodes, ints([excerpt.first_index]), ints([size]), tokens)
    if excerpt.settings is not None:
        record(store, excerpt.level, excerpt.settings)
    if not excerpt.counts and not excerpt.values:
        return
    atoms = _atoms(node, tokens, compact.instances_of(store, nodes)[0])
    count_of = {atoms.item(at): count for at, count in excerpt.counts.items()}
    counted = ints(list(count_of))
    store.increment(counted, ints(list(count_of.values())) - store.counts(counted))
    for key, values in excerpt.values.items():
        given = [at for at, value in enumerate(values) if value is not None]
        store.set_column(key, atoms[given], [values[at] for at in given])

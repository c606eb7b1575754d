"""What follows and precedes each of the page's tokens. Use it under `reading`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.prominence import heaviest
from atomese.atoms.spelling import lower, sequence_symbols
from atomese.atoms.types import TYPE_OF_CODE, AtomType, Word
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import TransitionCounts, measure_of
from atomese.statistics.readers import counts_of
from atomese.statistics.readers.links import has_transitions
from atomese.statistics.readers.protocol import Direction
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.pair_table import pointwise_mi

NEIGHBOURS = 20


class TokenNeighbours(NamedTuple):
    """One side of a token: its measures, and its commonest neighbours."""

    freedom: int
    entropy: float
    ids: Ints
    counts: Ints
    mi: Floats


def by_level_and_length(space: AtomSpace, nodes: Ints) -> dict[tuple[AtomType, int], Ints]:
    """Sort the tokens among some nodes by their level and their number of symbols."""
    store = space._store
    groups = defaultdict(list)
    levels = {kind: level for level in space.levels for kind in (level, level.sequence)}
    for node, name in zip(nodes.tolist(), store.names(nodes), strict=True):
        kind = TYPE_OF_CODE[store.type_of(node)]
        level = levels.get(kind)
        if level:
            length = len(sequence_symbols(name, level)) if kind is level.sequence else 1
            groups[level, length].append(node)
    return {key: np.sort(ints(ids)) for key, ids in groups.items() if key[1]}


def longest_context(space: AtomSpace, level: AtomType) -> float:
    """Return how many symbols a context may have for its neighbours to be known."""
    store = space._store
    if has_transitions(store, level, "forward"):
        return space.settings[level].order - 1 if level in space.settings else np.inf
    return 1 if len(counts_of(space, level).pair_arrays(None)) else 0


def find_words(store: Store, names: Sequence[str], level: AtomType = Word) -> Ints:
    """Return the node of each name, or else that of its lowercase form, or MISSING."""
    found = store.find_nodes(level._code, names)
    lowered = store.find_nodes(level._code, [lower(name, Word) for name in names])
    return np.where(found == MISSING, lowered, found)


def neighbours_of(
    space: AtomSpace, level: AtomType, nodes: Ints, n: int, direction: Direction
) -> list[TokenNeighbours]:
    """Describe one side of ascending nodes of `n` symbols, from transitions or else from pairs."""
    store = space._store
    forward = direction == "forward"
    if has_transitions(store, level, direction):
        counted = counts_of(space, level, n + 1)
        tally, others = counted.at(nodes, n).transitions_with_tokens(direction)
        totals = tally.sums(tally.counts)[tally.rows]
        mi = pointwise_mi(tally.counts, totals, *counted.marginals(others, n, direction))
    else:
        pairs = counts_of(space, level).pair_arrays(None)
        lefts = pairs.tokens[pairs.lefts]
        rights = pairs.tokens[pairs.rights]
        own, others = (lefts, rights) if forward else (rights, lefts)
        ours = np.isin(own, nodes)
        tally = TransitionCounts(nodes.searchsorted(own[ours]), pairs.counts[ours], len(nodes))
        others = others[ours]
        mi = pairs.mi[ours]
    top = heaviest(tally.rows, tally.counts, NEIGHBOURS)
    parts = np.split(top, tally.rows[top].searchsorted(np.arange(1, len(nodes))))
    measures = measure_of(tally, "freedom"), measure_of(tally, "branching_entropy")
    return [
        TokenNeighbours(int(freedom), float(entropy), others[part], tally.counts[part], mi[part])
        for freedom, entropy, part in zip(*measures, parts, strict=False)
    ]

"""What follows and precedes each of the page's tokens. Use it under `reading`."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from atomese.arrays import Floats, Ints, ints
from atomese.atoms.space import AtomSpace
from atomese.atoms.types import TYPE_OF_CODE, AtomType
from atomese.display.ranking import heaviest
from atomese.statistics.counted import Counted
from atomese.statistics.formulas import Tally, measure_of, pointwise_mi
from atomese.statistics.graph import Direction, has_transitions, pair_links
from atomese.statistics.pairs import PairTable
from atomese.statistics.spelling import sequence_symbols

NEIGHBOURS = 20


class Side(NamedTuple):
    """One side of a token: its measures, and its commonest neighbours."""

    freedom: int
    entropy: float
    ids: Ints
    counts: Ints
    mi: Floats


def by_level_and_length(space: AtomSpace, nodes: Ints) -> dict[tuple[AtomType, int], Ints]:
    """Sort the tokens among some nodes by their level and their number of symbols."""
    store, groups = space.store, defaultdict(list)
    levels = {kind: level for level in space.levels for kind in (level, level.sequence)}
    for node, name in zip(nodes.tolist(), store.names(nodes), strict=True):
        if level := levels.get(kind := TYPE_OF_CODE[store.type_of(node)]):
            length = len(sequence_symbols(name, level)) if kind is level.sequence else 1
            groups[level, length].append(node)
    return {key: np.sort(ints(ids)) for key, ids in groups.items() if key[1]}


def longest_context(space: AtomSpace, level: AtomType) -> float:
    """Return how many symbols a context may have for its neighbours to be known."""
    if has_transitions(space.store, level, "forward"):
        return space.settings[level].order - 1 if level in space.settings else np.inf
    store = space.store
    return store.cached(
        ("paired", level), lambda: min(len(pair_links(store, level, None).links), 1)
    )


def sides(
    space: AtomSpace, level: AtomType, nodes: Ints, n: int, direction: Direction
) -> list[Side]:
    """Describe one side of ascending nodes of `n` symbols, from transitions or else from pairs."""
    store, forward = space.store, direction == "forward"
    if has_transitions(store, level, direction):
        counted = Counted(space, level, n + 1)
        tally, links = counted.transitions(nodes, direction)
        others = store.member(store.member(links, 1), int(forward))
        totals = tally.sums(tally.counts)[tally.rows]
        mi = pointwise_mi(tally.counts, totals, *counted.marginals(others, n, direction))
    else:
        pairs = PairTable(space, level, None).arrays()
        own, others = (
            pairs.tokens[each] for each in (pairs.lefts, pairs.rights)[:: 2 * forward - 1]
        )
        ours = np.isin(own, nodes)
        tally = Tally(nodes.searchsorted(own[ours]), pairs.counts[ours], len(nodes))
        others, mi = others[ours], pairs.mi[ours]
    top = heaviest(tally.rows, tally.counts, NEIGHBOURS)
    parts = np.split(top, tally.rows[top].searchsorted(np.arange(1, len(nodes))))
    measures = measure_of(tally, "freedom"), measure_of(tally, "branching_entropy")
    return [
        Side(int(freedom), float(entropy), others[part], tally.counts[part], mi[part])
        for freedom, entropy, part in zip(*measures, parts, strict=False)
    ]

"""Choosing the few atoms that are worth showing. Call these under `reading`."""

import numpy as np

from atomese.atoms.access import Store
from atomese.support.arrays import Floats, Ints, run_starts


def prominence(store: Store, ids: Ints) -> Floats:
    """Return each atom's count. One without, like a ListLink, takes the sum of its holders'."""
    weights = store.counts(ids).astype(np.float64)
    uncounted = (weights == 0).nonzero()[0]
    rows, holders = store.incoming(ids[uncounted])
    weights[uncounted] = np.bincount(rows, store.counts(holders), len(uncounted))
    return weights


def heaviest(rows: Ints, weights: Floats | Ints, limit: int) -> Ints:
    """Return the indexes of each row's `limit` heaviest entries, by row and then by weight."""
    # The bits of a float32 that is not negative sort as it does, so one integer sort will do.
    order = np.argsort(rows << 32 | ~weights.astype(np.float32).view(np.uint32), kind="stable")
    starts = run_starts(rows[order])
    ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    return order[ranks < limit]


def in_turns(groups: Ints, weights: Floats | Ints, limit: int) -> Ints:
    """Return the indexes of `limit` entries: each group's heaviest, then each one's second…"""
    order = heaviest(groups, weights, limit)
    ranks = np.arange(len(order)) - groups[order].searchsorted(groups[order])
    return order[np.argsort(ranks, kind="stable")[:limit]]

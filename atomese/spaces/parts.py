"""Copying a part of a space. `AtomSpace.copy` and the pickles of results are made this way."""

from dataclasses import replace

import numpy as np

from atomese.atoms import settings
from atomese.storage.codes import EVALUATION_LINK, TOKEN_INSTANCE, TOKEN_LINK
from atomese.storage.flat_columns import flatten_part, restore
from atomese.storage.locking import writing
from atomese.storage.store import Store
from atomese.streams import chains
from atomese.support.arrays import Ints, among, among_sorted, ints


@writing
def copy_part(target: Store, source: Store, ids: Ints) -> Ints:
    """Fill an empty store with some atoms and what they need, and return their ids there.

    The caller holds the lock of `source`, and the atoms are in that space.
    """
    part = source.with_members(ids)
    of_streams = _stream_atoms(source, part)
    if len(of_streams):
        part = source.with_members(np.concatenate([part, of_streams]))
    flat, renumber = flatten_part(source, part)
    restore(target, flat)
    used = target.type_counts()
    for level, how in settings.all_settings(source).items():
        if level._code in used or level.sequence._code in used:
            settings.record(target, level, replace(how, sources=()))
    return ints(renumber(ids))


def _stream_atoms(store: Store, ids: Ints) -> Ints:
    """Return what makes the instances among `ids` positions: TokenLinks, streams and steps."""
    instances = ids[store.types(ids) == TOKEN_INSTANCE]
    if not len(instances):
        return ints(instances)
    labels = store.incoming(instances, (TOKEN_LINK,), 0)[1]
    steps = store.incoming(instances, (EVALUATION_LINK,), 2)[1]
    steps = steps[among_sorted(store.member(steps, 1), instances)]
    steps = steps[among(store.member(steps, 0), chains.all_streams(store))]
    return np.concatenate([labels, steps, chains.named_streams(store, instances)])

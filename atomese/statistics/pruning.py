"""Deleting rare n-grams and pairs."""

from dataclasses import replace

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import writing
from atomese.atoms.types import AtomType, LinkTypeNode, check_level
from atomese.errors import AtomeseValueError
from atomese.spaces.owners import SpaceLike, space_of
from atomese.statistics.count_links import all_splits, pair_links
from atomese.statistics.levels import usual_level
from atomese.streams.editing import pair_label
from atomese.support.arrays import distinct
from atomese.support.checks import integer


@writing
def prune(space: SpaceLike, min_count: int, *, level: AtomType | None = None) -> int:
    """Delete a level's n-grams and pairs seen under `min_count` times, and say how many atoms went.

    Single tokens stay, and so does any n-gram's token that a link of yours holds. The level then
    takes no more counts. `space.copy()` gives the memory back.

    >>> space = AtomSpace()
    >>> observe(space, "the then thy", order=2)
    >>> _ = prune(space, min_count=2)
    >>> successors(space, "h")
    {'e': 2}
    """
    level = usual_level(space) if level is None else check_level(level)
    space, min_count = space_of(space), integer("min_count", min_count, 1)
    store = space._store
    if (how := settings.settings_of(store, level)) is None:
        raise AtomeseValueError(
            f"{level} was never observed here; the space holds {space.summary()}"
        )
    size, splits = len(store), all_splits(store, level)
    rare = np.maximum(store.counts(splits.heads), store.counts(splits.links)) < min_count
    pairs = np.concatenate([pair_links(store, level, w).links for w in {None, how.window}])
    counted = np.concatenate([splits.links[rare], pairs[store.counts(pairs) < min_count]])
    if len(held := counted[store.are_held(counted)]):
        raise AtomeseValueError(
            f"cannot prune {space.atom(held.item(0))!r}: a link holds it; remove that link first"
        )
    labels = store.find_nodes(LinkTypeNode._code, [pair_label(w) for w in {None, how.window}])
    lists = store.member(splits.links[rare], 1)
    store.remove(counted)
    for unused in (lists, np.concatenate([distinct(splits.heads[rare]), labels[labels >= 0]])):
        store.remove(unused[~store.are_held(unused)])
    settings.record(store, level, replace(how, min_count=max(min_count, how.min_count)))
    return size - len(store)

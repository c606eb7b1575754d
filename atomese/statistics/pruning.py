"""Deleting rare n-grams and pairs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import writing
from atomese.atoms.atom import atom_of
from atomese.atoms.types import AtomType, LinkTypeNode
from atomese.errors import AtomeseValueError
from atomese.spaces.owners import SpaceLike, space_of
from atomese.statistics.count_links import all_splits, pair_links
from atomese.statistics.count_sources import default_level
from atomese.streams.editing import pair_label
from atomese.support.arrays import among, distinct
from atomese.support.checks import integer


@writing
def prune(space: SpaceLike, min_count: int, *, level: AtomType | None = None) -> int:
    """Delete the rare n-grams and pairs of one level.

    Single tokens stay. So do the transitions and pairs that you added and never counted, and the
    token of any n-gram that a link of yours holds. The level
    then takes no more counts, since its totals would be wrong. `space.copy()` gives the memory
    back. To ignore rare transitions without deleting them, pass ``prune=`` to a statistic.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to prune, or a tokenizer that has one.
    min_count : int
        Delete what was seen fewer times than this.
    level : AtomType, optional
        The level to prune. The default is Token. For a tokenizer it is Word if its space has
        observed words, and otherwise the tokenizer's level.

    Returns
    -------
    int
        The number of atoms removed.

    Raises
    ------
    AtomeseValueError
        If the level was never observed, or a link of yours holds a rare transition or pair.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, "the then thy", order=2)
    >>> _ = prune(space, min_count=2)
    >>> successors(space, "h")
    {'e': 2}
    """
    level = default_level(space, level)
    space, min_count = space_of(space), integer("min_count", min_count, 1)
    store = space._store
    if (how := settings.settings_of(store, level)) is None:
        holds = space.summary()
        raise AtomeseValueError(f"{level} was never observed here; the space holds {holds}")
    size, splits = len(store), all_splits(store, level)
    seen = store.counts(splits.links)  # What was never counted was put there by hand, and stays.
    rare = (seen > 0) & (np.maximum(store.counts(splits.heads), seen) < min_count)
    pairs = np.concatenate([pair_links(store, level, w)[0] for w in {None, how.window}])
    seen = store.counts(pairs)
    doomed = np.concatenate([splits.links[rare], pairs[(seen > 0) & (seen < min_count)]])
    if len(held := doomed[store.are_held(doomed)]):
        atom = atom_of(space, held.item(0))
        raise AtomeseValueError(f"cannot prune {atom!r}: a link holds it; remove that link first")
    labels = store.find_nodes(LinkTypeNode._code, [pair_label(w) for w in {None, how.window}])
    lists = store.member(splits.links[rare], 1)
    store.remove(doomed)
    parts = np.concatenate([lists, labels[labels >= 0]])
    parts = parts[(store.counts(parts) == 0) & ~among(parts, store.valued_ids())]
    for unused in (parts, distinct(splits.heads[rare])):
        store.remove(unused[~store.are_held(unused)])
    settings.record(store, level, replace(how, min_count=max(min_count, how.min_count)))
    return size - len(store)

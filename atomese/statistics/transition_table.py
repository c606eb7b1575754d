"""`transition_counts`: the transitions from every context at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.statistics.count_links import DIRECTIONS, Direction, all_splits, part_of
from atomese.statistics.docs import statistic
from atomese.statistics.level_counts import CountSource, LevelCounts, default_level
from atomese.support.arrays import distinct
from atomese.support.checks import integer, one_of


@statistic
def transition_counts(
    space: CountSource,
    n: int = 1,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
) -> Table:
    """Tabulate how often each token was seen next to each context of one length.

    Parameters
    ----------
    %(space)s
    %(n)s
    %(direction)s
    %(level)s

    Returns
    -------
    Table
        The columns "context", "token" and "count", commonest first.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> list(transition_counts(AtomSpace().add_stream("ababac"), n=2))
    [('ab', 'a', 2), ('ba', 'b', 1), ('ba', 'c', 1)]
    """
    level, n = default_level(space, level), integer("n", n, 1, 2**20)
    forward = one_of("direction", direction, DIRECTIONS) == "forward"
    observed = LevelCounts(space, level, n + 1)
    store, splits = observed.store, all_splits(observed.store, level)
    ours = (splits.left_lengths if forward else splits.right_lengths) == n
    contexts = distinct((splits.lefts if forward else splits.rights)[ours])
    links = observed.transitions(contexts, direction)[1]
    links = links[np.lexsort((links, -store.counts(links)))]

    def side(right: bool, length: int) -> list[Any]:
        nodes = part_of(store, links, right)
        once = distinct(nodes)
        symbols = observed.symbols(once, length)
        return [symbols[at] for at in once.searchsorted(nodes).tolist()]

    context_names, token_names = side(not forward, n), side(forward, 1)
    return Table({"context": context_names, "token": token_names, "count": store.counts(links)})

"""The statistics of every context at once: `contexts` and `transition_counts`."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from atomese.atoms.alphabet import symbols_named
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import check_prune, measure_of
from atomese.statistics.readers import counts_of
from atomese.statistics.readers.protocol import DIRECTIONS, Direction
from atomese.statistics.readers.sources import CountSource
from atomese.support.arrays import group, places_in_order
from atomese.support.checks import integer, one_of

_MEASURES = ("freedom", "branching_entropy", "entropy", "weighted_entropy")


@statistic
def contexts(
    space: CountSource,
    n: int = 1,
    *,
    min_count: int = 0,
    level: AtomType | None = None,
    prune: float = 0.0,
) -> Table:
    """Tabulate the count, freedoms and entropies of every context of one length.

    Parameters
    ----------
    %(space)s
    %(n)s
    min_count : int, default 0
        Leave out the contexts that were seen fewer times than this.
    %(level)s
    %(prune)s

    Returns
    -------
    Table
        A row for each context, commonest first. After "context" and "count" come "freedom",
        "branching_entropy", "entropy" and "weighted_entropy", each twice: with the prefix
        ``forward_`` and with ``backward_``.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> table = contexts(AtomSpace().add_stream("abracadabra"), n=1, min_count=2)
    >>> table["context"], table["forward_freedom"]
    (['a', 'b', 'r'], array([3, 1, 1]))
    """
    n = integer("n", n, 1, 2**20)
    prune = check_prune(prune)
    found, spelled = counts_of(space, level, n + 1).contexts(n, integer("min_count", min_count, 0))
    counts = found.counts()
    rows = np.lexsort((places_in_order(spelled), -counts))
    found = found.pick(rows)
    columns: dict[str, Any] = {
        "context": [spelled[i] for i in rows.tolist()],
        "count": counts[rows],
    }
    sides = {side: found.transitions(side).pruned(prune) for side in DIRECTIONS}
    for measure, side in product(_MEASURES, DIRECTIONS):
        values = measure_of(sides[side], measure)
        columns[f"{side}_{measure}"] = values.astype(np.int64) if measure == "freedom" else values
    # A node that only a stream or a learner added is no context.
    seen = (columns["count"] | columns["forward_freedom"] | columns["backward_freedom"]) != 0
    return Table(columns) if seen.all() else Table(columns)[seen]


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
    n = integer("n", n, 1, 2**20)
    direction = one_of("direction", direction, DIRECTIONS)
    reader = counts_of(space, level, n + 1)
    found, contexts = reader.contexts(n)
    (rows, counts, _), numbers = found.transitions_with_tokens(direction)
    tokens = group(numbers)
    symbols = symbols_named(reader.names(numbers[tokens.firsts]), reader.level)
    order = np.lexsort(
        (places_in_order(symbols)[tokens.ids], places_in_order(contexts)[rows], -counts)
    )
    return Table(
        {
            "context": [contexts[row] for row in rows[order].tolist()],
            "token": [symbols[token] for token in tokens.ids[order].tolist()],
            "count": counts[order],
        }
    )

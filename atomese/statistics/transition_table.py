"""`transition_counts`: the transitions from every context at once."""

from __future__ import annotations

import numpy as np

from atomese.atoms.alphabet import symbols_named
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.count_sources import CountSource
from atomese.statistics.docs import statistic
from atomese.statistics.ranking import places_in_order
from atomese.statistics.readers import Contexts, counts_of
from atomese.support.arrays import group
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
    n, direction = integer("n", n, 1, 2**20), one_of("direction", direction, DIRECTIONS)
    reader = counts_of(space, level, n + 1)
    found: Contexts
    found, contexts = reader.contexts(n)
    (rows, counts, _), steps = reader.transitions(found, direction)
    numbers = reader.tokens_of(steps, direction)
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

"""The rows in which matches are handed from the automaton up to a concordance."""

from typing import NamedTuple

from atomese.support.arrays import Ints

# The columns of a match are its first and its last token, and then the same two for each label.
FIRST, LAST, LABELS = range(3)


class Found(NamedTuple):
    """Matches as rows of instances. A label that matched no token has MISSING."""

    rows: Ints
    labels: list[str]

"""A table of pair counts at one moment, as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.access import Store
from atomese.atoms.alphabet import symbols_named
from atomese.atoms.types import AtomType
from atomese.statistics.formulas import pointwise_mi, sums_by
from atomese.support.arrays import Floats, Ints


def _shared(column: NDArray[Any]) -> NDArray[Any]:
    """Make a column read-only, since every later reader gets the same one."""
    column.flags.writeable = False
    return column


@dataclass(frozen=True, repr=False, eq=False)
class PairArrays:
    """A pair table at one moment, as read-only arrays with one entry for each pair.

    Attributes
    ----------
    labels : list of str, or of int
        The symbol of each token that is in some pair.
    tokens : ndarray of int
        A number that identifies each label's token, ascending.
    lefts, rights : ndarray of int
        Each pair's first and second token, as indexes into `labels`.
    counts : ndarray of int
        Each pair's count.
    """

    labels: list[Any]
    tokens: Ints
    lefts: Ints
    rights: Ints
    counts: Ints

    @cached_property
    def left_sums(self) -> Floats:
        """For each label, the sum of the counts of the pairs that it starts."""
        return _shared(sums_by(self.lefts, self.counts, len(self.labels)))

    @cached_property
    def right_sums(self) -> Floats:
        """For each label, the sum of the counts of the pairs that it ends."""
        return _shared(sums_by(self.rights, self.counts, len(self.labels)))

    @cached_property
    def total(self) -> float:
        """The sum of all the counts."""
        return float(self.left_sums.sum())

    @cached_property
    def mi(self) -> Floats:
        """Each pair's mutual information in bits."""
        sums = self.left_sums[self.lefts], self.right_sums[self.rights]
        return _shared(pointwise_mi(self.counts, *sums, self.total))

    def names(self, indexes: Ints) -> list[Any]:
        """Look up the names of some tokens.

        Parameters
        ----------
        indexes : ndarray of int
            Indexes into `labels`, such as `lefts` or `rights`.

        Returns
        -------
        list of str
            The label at each index.
        """
        names: list[Any] = np.array(self.labels, object)[indexes].tolist()
        return names


def pair_arrays(
    store: Store, level: AtomType, lefts: Ints, rights: Ints, counts: Ints
) -> PairArrays:
    """Make the arrays of pairs that are given by their tokens' ids. Call this under `reading`."""
    used = np.zeros(max(lefts.max(initial=0), rights.max(initial=0)) + 1, np.bool_)
    used[lefts] = used[rights] = True
    tokens, numbers = used.nonzero()[0], used.cumsum() - 1
    columns = tokens, numbers[lefts], numbers[rights], counts
    return PairArrays(symbols_named(store.names(tokens), level), *map(_shared, columns))

"""Turning a numeric signal into symbols."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from atomese.display.printing import clip, counted, preview
from atomese.errors import AtomeseValueError
from atomese.support.arrays import Floats, offsets_of
from atomese.support.checks import flat, integer, one_of, wrong_type

GAP = "nan"
MAX_BINS = 65_536
METHODS = ("quantile", "uniform", "kmeans")

_KMEANS_ROUNDS = 500


@dataclass(frozen=True, repr=False)
class Quantiser:
    """A function from a numeric signal to symbols, which names the bin of each sample.

    A sample is "q0" below the first edge, "q1" from there up to the next, and so on. A missing
    sample is "nan". `Quantiser.fit` chooses the edges from a signal.

    Parameters
    ----------
    edges : sequence of float
        The borders between bins, finite and strictly rising. A sample on an edge is in the bin
        above.
    centres : sequence of float, optional
        A typical value for each bin, which `decode` returns. By default it is the bin's middle, or
        its only edge for the first and the last bin.

    Examples
    --------
    >>> quantiser = Quantiser.fit([0.1, 0.2, 5.0, 5.2, 9.7, 9.9], bins=3)
    >>> quantiser([0.0, 9.0, 5.1])
    ['q0', 'q2', 'q1']
    >>> quantiser.decode(["q2", "q1"]).round(1).tolist()
    [9.8, 5.1]
    """

    edges: tuple[float, ...]
    centres: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        edges = _samples("edges", self.edges)
        centres = _samples("centres", self.centres)
        if not np.isfinite(edges).all() or (edges[1:] <= edges[:-1]).any():
            raise AtomeseValueError("edges must be finite and rise strictly")
        if not len(centres) and len(edges):
            centres = np.concatenate([edges[:1], _midpoints(edges), edges[-1:]])
        if len(centres) != len(edges) + 1:
            raise AtomeseValueError("there must be one centre more than there are edges")
        object.__setattr__(self, "edges", tuple(edges.tolist()))
        object.__setattr__(self, "centres", tuple(centres.tolist()))

    @classmethod
    def fit(cls, signal: ArrayLike, bins: int = 8, method: str = "quantile") -> Quantiser:
        """Choose the bins for a signal.

        Parameters
        ----------
        signal : array_like
            Real numbers in one dimension. Those that are not finite are ignored.
        bins : int, default 8
            The most bins to make. With no more distinct values than this, each has its own bin.
        method : {"quantile", "uniform", "kmeans"}, default "quantile"
            Whether the bins are equally full, are equally wide, or gather around the levels where
            the signal dwells. Only "uniform" can leave a bin empty.

        Returns
        -------
        Quantiser
            A quantiser with those bins.
        """
        bins = integer("bins", bins, 1, MAX_BINS)
        method = one_of("method", method, METHODS)
        samples = _samples("the signal", signal)
        values, counts = np.unique(samples[np.isfinite(samples)], return_counts=True)
        if not len(values):
            raise AtomeseValueError("the signal has no finite sample to fit bins to")
        before = offsets_of(counts)
        middles = _midpoints(values)
        sums = np.append(0, np.cumsum(values * (counts / before[-1])))

        def tidy(cuts: Any) -> Any:
            """Bound the bins, as indexes of `values`."""
            return np.unique(np.concatenate([[0], cuts, [len(values)]]))

        def means(bounds: Any) -> Floats:
            found = np.diff(sums[bounds]) / (np.diff(before[bounds]) / before[-1])
            return np.asarray(found.clip(values[bounds[:-1]], values[bounds[1:] - 1]))

        shares = np.arange(1, bins) / bins
        if len(values) <= bins:
            bounds = np.arange(len(values) + 1)
        elif method == "uniform":
            edges = np.unique(values[0] * (1 - shares) + values[-1] * shares)
            return cls(tuple(edges), tuple(_midpoints(np.r_[values[0], edges, values[-1]])))
        else:
            bounds = tidy(_equal_cuts(before, bins))
            for _ in range(_KMEANS_ROUNDS if method == "kmeans" else 0):
                earlier = bounds
                bounds = tidy(values.searchsorted(_midpoints(means(bounds))))
                if np.array_equal(bounds, earlier):
                    break
        cuts = bounds[1:-1]
        # Between two neighbouring floats, the middle may round down to the lower.
        edges = np.where(middles[cuts - 1] > values[cuts - 1], middles[cuts - 1], values[cuts])
        return cls(tuple(edges), tuple(means(bounds)))

    @property
    def symbols(self) -> list[str]:
        """The name of each bin, lowest first."""
        return [f"q{number}" for number in range(len(self.centres))]

    def __call__(self, signal: ArrayLike) -> list[str]:
        """Name the bin of each sample.

        Parameters
        ----------
        signal : array_like
            Real numbers in one dimension.

        Returns
        -------
        list of str
            A symbol for each sample, ready for `AtomSpace.add_stream`.
        """
        samples = _samples("the signal", signal)
        bins = np.where(np.isnan(samples), -1, np.searchsorted(self.edges, samples, "right"))
        symbols: list[str] = np.array([*self.symbols, GAP], object)[bins].tolist()
        return symbols

    def decode(self, symbols: Iterable[str]) -> Floats:
        """Turn symbols back into numbers.

        Parameters
        ----------
        symbols : iterable of str
            Symbols of this quantiser; any other raises a ValueError.

        Returns
        -------
        ndarray
            The centre of each symbol's bin, and NaN for "nan".
        """
        centres = dict(zip(self.symbols, self.centres, strict=True)) | {GAP: np.nan}
        listed = list(flat("symbols", symbols, "a sequence of str"))
        try:
            return np.array([centres[symbol] for symbol in listed], np.float64)
        except (KeyError, TypeError) as error:
            raise AtomeseValueError(f"not a symbol of {self!r}: {clip(str(error), 60)}") from None

    def __repr__(self) -> str:
        edges = preview((f"{edge:.4g}" for edge in self.edges), len(self.edges), 8)
        return f"<Quantiser of {counted(len(self.centres), 'bin')}, with edges {edges or 'none'}>"


def _equal_cuts(before: Any, bins: int) -> list[int]:
    """Share the samples out evenly. A value that overfills its bin takes no other bin."""
    cuts = [0]
    last = len(before) - 1
    for left in range(bins, 1, -1):
        goal = int(before[cuts[-1]] + (before[-1] - before[cuts[-1]]) // left)
        cut = int(before.searchsorted(goal))
        if before[cut] - goal > goal - before[cut - 1]:  # The cut before is nearer the goal.
            cut -= 1
        cuts.append(min(max(cut, cuts[-1] + 1), last - left + 1))
    return cuts


def _midpoints(values: Floats) -> Floats:
    return values[:-1] / 2 + values[1:] / 2


def _samples(name: str, signal: Any) -> Floats:
    try:
        array: Any = np.ma.asarray(list(signal) if hasattr(signal, "__next__") else signal)
        if array.ndim == 1 and array.dtype.kind in "biufO":
            return np.asarray(array.astype(np.float64).filled(np.nan))
    except (TypeError, ValueError, OverflowError):
        pass
    raise wrong_type(name, "a sequence of real numbers, in one dimension", signal)

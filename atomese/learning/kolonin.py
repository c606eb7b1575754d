"""Kolonin and Ramesh's tokenizer, which cuts where transition freedom is high."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.types import AtomType, level_of_key
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.owners import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import check_prune
from atomese.statistics.profiles import steps as profile_steps
from atomese.statistics.profiles.profiler import Profiler
from atomese.statistics.readers import Counts, counts_of
from atomese.statistics.readers.protocol import DIRECTIONS, Direction
from atomese.statistics.readers.sources import CountSource, default_level, is_streams, lasting
from atomese.support.arrays import Flags, Floats, Ints
from atomese.support.checks import integer, items, number, one_of
from atomese.text.encoded import Encoded

METRICS: dict[str, Callable[[Floats, Ints, Direction], Floats]] = {
    "freedom": lambda values, bounds, direction: values,
    "derivative": profile_steps.rise,
    "variance": lambda values, bounds, direction: profile_steps.above_line_mean(values, bounds),
    "peak": profile_steps.peak,
}


class FreedomTokenizer(Tokenizer):
    """Cuts where a metric of freedom, in either direction, reaches a share of its line's largest.

    This is the method of Kolonin and Ramesh (2022). The tokenizer only reads its space, and follows
    every write to it. Letter case is ignored only if the space was observed in lower case.

    Parameters
    ----------
    space : AtomSpace, Tokenizer, Streams, list of Stream or Stream
        A space observed to the order ``max(n) + 1``, or a tokenizer that has one. Or streams, which
        take contexts of any length. A tokenizer over streams cannot be saved.
    metric : {"peak", "freedom", "derivative", "variance"}, default "peak"
        What is measured: the freedom's rise plus the fall after it, the freedom itself, its rise,
        or how far it lies above the line's mean.
    n : int or iterable of int, default (1, 2)
        The context lengths over which the metric is summed.
    threshold : float, default 0.5
        The share of the line's largest value at which a cut falls.
    prune : float, default 0.0
        Ignore the transitions that are rarer than this share of their context's commonest.
    level : AtomType, optional
        The type of the symbols. The default is Token, or the streams' own level. For a tokenizer it
        is Word if its space has counts of Words, and otherwise the tokenizer's level.

    Attributes
    ----------
    source : AtomSpace or streams
        Where the counts are read. The other settings are attributes too.

    Raises
    ------
    AtomeseValueError
        If the space was not observed at this level, or to too low an order.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, "the cat sat\\nthe dog sat\\na cat ran\\nthe rat ran", order=2)
    >>> FreedomTokenizer(space, metric="freedom", n=1, threshold=0.9).tokenize("the cat ran")
    ['the', ' ', 'cat', ' ', 'ran']
    """

    _kind = "kolonin"

    def __init__(
        self,
        space: CountSource,
        metric: str = "peak",
        n: int | Iterable[int] = (1, 2),
        threshold: float = 0.5,
        prune: float = 0.0,
        *,
        level: AtomType | None = None,
    ) -> None:
        source = lasting(space)
        self.source = source
        self.level = default_level(space if isinstance(space, SpaceOwner) else source, level)
        self.space = source if isinstance(source, AtomSpace) else source.space
        self.metric = one_of("metric", metric, METRICS)
        lengths = items("n", n, "a length or a list of them") if isinstance(n, Iterable) else [n]
        self.n = tuple(integer("n", length, 1, 2**20) for length in lengths)
        if not self.n:
            raise AtomeseValueError("n must list at least one context length")
        self.threshold = number("threshold", threshold)
        self.prune = check_prune(prune)
        self._check_space()

    @reading
    def _check_space(self) -> None:
        self._counts().require_transitions()

    def _counts(self) -> Counts:
        return counts_of(self.source, self.level, max(self.n) + 1)

    @reading
    def _scores(self, text: Encoded) -> Floats:
        """Return the higher of the two directions' scores for the gap after each position."""
        profiler = Profiler(self._counts(), text)
        bounds = text.bounds
        gaps = []
        for direction in DIRECTIONS:
            total = np.zeros(len(text))
            for n in self.n:
                freedoms = profiler.values("freedom", n, direction, prune=self.prune, clipped=True)
                total += METRICS[self.metric](freedoms, bounds, direction)
            shares = profile_steps.over_line_max(total, bounds)
            gaps.append(profile_steps.to_gaps(shares, bounds, direction))
        return np.asarray(np.fmax(gaps[0], gaps[1]))

    def _cuts(self, text: Encoded) -> Flags:
        counted, kept = text.countable_part()
        cuts = self._scores(counted) >= self.threshold if len(counted) else np.zeros(0, np.bool_)
        if kept is None:
            return cuts
        # The counts leave out separators between words, so each takes the cut before it.
        return np.append(True, cuts | counted.line_ends()).take(kept.cumsum())

    def _can_be_saved(self) -> bool:
        return not is_streams(self.source)

    def _settings(self) -> dict[str, Any]:
        if not self._can_be_saved():
            raise AtomeseValueError(
                "a tokenizer over streams has no counts to save; observe the streams into a space"
            )
        plain = {name: getattr(self, name) for name in ("metric", "n", "threshold", "prune")}
        return plain | {"level": self.level._key}

    @classmethod
    def _restore(cls, space: AtomSpace, settings: dict[str, Any]) -> Self:
        return cls(space, level=level_of_key(settings.pop("level")), **settings)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out `space`, of which a source of streams takes along only its own part."""
        return {name: value for name, value in vars(self).items() if name != "space"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.space = self.source if isinstance(self.source, AtomSpace) else self.source.space

    def __repr__(self) -> str:
        return (
            f"FreedomTokenizer(metric={self.metric!r}, n={list(self.n)}, "
            f"threshold={self.threshold}, prune={self.prune})"
        )

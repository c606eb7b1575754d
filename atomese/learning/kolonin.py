"""Kolonin and Ramesh's tokenizer, which cuts where transition freedom is high."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.types import AtomType, type_named
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics import profile_steps
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.formulas import check_prune
from atomese.statistics.level_counts import CountSource, LevelCounts, default_level
from atomese.statistics.profiles import Profiler
from atomese.streams.stream import Stream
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

    `metric` is "freedom", "derivative", "variance" or "peak". It is summed over the context lengths
    `n`, so the space must be observed to `max(n) + 1`. `prune` ignores transitions under that share
    of their context's commonest. The tokenizer only reads, and follows every write to the space.

    >>> space = AtomSpace()
    >>> observe(space, "the cat sat\\nthe dog sat\\na cat ran\\nthe rat ran", order=2)
    >>> FreedomTokenizer(space, metric="freedom", n=1, threshold=0.9).tokenize("the cat ran")
    ['the', ' ', 'cat', ' ', 'ran']
    """

    kind = "kolonin"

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
        self.level = default_level(space, level)
        self.source = space
        self.space = space.space if isinstance(space, Stream) else space
        self.metric = one_of("metric", metric, METRICS)
        lengths = items("n", n, "a length or a list of them") if isinstance(n, Iterable) else [n]
        self.n = tuple(integer("n", length, 1, MAX_ORDER - 1) for length in lengths)
        if not self.n:
            raise AtomeseValueError("n must list at least one context length")
        self.threshold = number("threshold", threshold)
        self.prune = check_prune(prune)
        self._check_space()

    @reading
    def _check_space(self) -> None:
        self._counted().transitions(np.zeros(0, np.int64), "forward")

    def _counted(self) -> LevelCounts:
        return LevelCounts(self.source, self.level, max(self.n) + 1)

    @reading
    def scores(self, text: Encoded) -> Floats:
        """Return the higher of the two directions' scores for the gap after each position."""
        profiler, bounds, metric = (
            Profiler(self._counted(), text),
            text.bounds,
            METRICS[self.metric],
        )
        gaps = []
        for direction in DIRECTIONS:
            total = np.zeros(len(text))
            for n in self.n:
                freedoms = profiler.values("freedom", n, direction, prune=self.prune, clipped=True)
                total += metric(freedoms, bounds, direction)
            gaps.append(
                profile_steps.to_gaps(profile_steps.over_line_max(total, bounds), bounds, direction)
            )
        return np.asarray(np.fmax(gaps[0], gaps[1]))

    def _cuts(self, text: Encoded) -> Flags:
        counted, kept = text.countable_part()
        cuts = self.scores(counted) >= self.threshold if len(counted) else np.zeros(0, np.bool_)
        if kept is None:
            return cuts
        # The counts leave out separators between words, so each takes the cut before it.
        return np.append(True, cuts | counted.line_ends()).take(kept.cumsum())

    def _settings(self) -> dict[str, Any]:
        if isinstance(self.source, Stream):
            raise AtomeseValueError(
                "a tokenizer over a stream has no counts to save; observe the stream into a space"
            )
        plain = {
            "metric": self.metric,
            "n": self.n,
            "threshold": self.threshold,
            "prune": self.prune,
        }
        return plain | {"level": self.level.name}

    @classmethod
    def _restore(cls, space: AtomSpace, settings: dict[str, Any]) -> Self:
        return cls(space, level=type_named(settings.pop("level")), **settings)

    def __repr__(self) -> str:
        return (
            f"FreedomTokenizer(metric={self.metric!r}, n={list(self.n)}, "
            f"threshold={self.threshold}, prune={self.prune})"
        )

"""The counts that a statistic reads: a space's own, or those derived from one stream."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.access import MISSING, reading
from atomese.atoms.settings import MAX_ORDER, Settings, settings_of
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_NAME, AtomType, Token, check_level
from atomese.errors import AtomeseValueError
from atomese.spaces.owners import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.statistics import count_links
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.formulas import TransitionCounts, sums_by
from atomese.statistics.levels import usual_level
from atomese.statistics.observing import observe
from atomese.statistics.sequence_names import sequence_name, sequence_symbols, sequence_type
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, Ints, distinct
from atomese.support.checks import integer, one_of, wrong_type
from atomese.text.encoded import lower
from atomese.text.sources import level_of

CountSource: TypeAlias = AtomSpace | SpaceOwner | Stream


def counts_in(source: CountSource) -> AtomSpace | Stream:
    """Return a space or a stream as it is, or the one that a tokenizer reads."""
    if isinstance(source, AtomSpace | Stream):
        return source
    if isinstance(source, SpaceOwner):
        return getattr(source, "source", source.space)
    raise wrong_type("space", "an AtomSpace, a Stream or a tokenizer", source)


def default_level(
    space: CountSource, level: AtomType | None, default: AtomType | None = None
) -> AtomType:
    """Apply the rule for `level=`: a stream's own, the one given, `default`, or the usual one."""
    if isinstance(source := counts_in(space), Stream):
        return level_of(source, level)
    return (default or usual_level(space)) if level is None else check_level(level)


def level_for(space: CountSource, context: object, level: AtomType | None) -> AtomType:
    """Like `default_level`, where a context given as a token brings its own level."""
    if level is None and isinstance(context, Term) and context.type.is_a(Token):
        kind = context.type
        level = kind if kind.is_level else TYPE_OF_NAME.get(kind.name.removesuffix("Sequence"))
    return default_level(space, level)


@reading
def _observed(stream: Stream, order: int, window: int | None) -> AtomSpace:
    """Count a stream into a scratch space. The last one is kept until an atom comes or goes."""
    last: dict[Any, Any] = stream._store.cached("stream counts", dict, counts=False)
    enough = last.get("stream") == stream and last["order"] >= order
    if not enough or window not in (None, last["window"]):
        last.clear()
        observe(scratch := AtomSpace(), stream, order, window=window)
        last.update(stream=stream, order=order, window=window, space=scratch)
    space: AtomSpace = last["space"]
    return space


class LevelCounts:
    """One level's counts, known to reach n-grams of `order`. Make and use it under `reading`."""

    def __init__(
        self, space: CountSource, level: AtomType, order: int, window: int | None = None
    ) -> None:
        space = counts_in(space)
        self.level, self.derived = level, isinstance(space, Stream)
        if isinstance(space, Stream):
            space = _observed(space, integer("the n-gram length", order, 1, MAX_ORDER), window)
        self.space: AtomSpace = space
        self.store = space._store
        self.settings: Settings | None = settings_of(self.store, level)
        if self.settings and order > self.settings.order:
            raise AtomeseValueError(
                f"this needs {level} n-grams of length {order}, and the space was observed with "
                f"order={self.settings.order}; observe a new space with order={order} or more"
            )

    @property
    def lowercase(self) -> bool:
        return bool(self.settings and self.settings.lowercase)

    def lacks(self, what: str) -> AtomeseValueError:
        advice = "observe a text at that level first"
        if others := [level for level in self.space.settings if level is not self.level]:
            advice = f"pass level={others[0]}, or {advice}"
        if self.space.streams:
            advice += ", or pass a stream in place of the space"
        return AtomeseValueError(
            f"the space has no {self.level} {what}: it holds {self.space.summary()}; {advice}"
        )

    def cased(self, symbols: Sequence[str]) -> Sequence[str]:
        return [lower(symbol, self.level) for symbol in symbols] if self.lowercase else symbols

    def find(self, symbols: Sequence[str]) -> int:
        """Return the node that names a sequence, or MISSING."""
        name = sequence_name(self.cased(symbols), self.level)
        return self.store.find_node(sequence_type(self.level, len(symbols))._code, name)

    def symbols(self, nodes: Ints, length: int) -> list[Any]:
        """Name sequences of one length as users do: a str, or a tuple of several longer symbols."""
        names = self.store.names(nodes)
        return names if length == 1 else [sequence_symbols(name, self.level) for name in names]

    def transitions(
        self, contexts: Ints, direction: Direction, prune: float = 0.0
    ) -> tuple[TransitionCounts, Ints]:
        """Return the counts of each context's transitions, and their links."""
        store, direction = self.store, one_of("direction", direction, DIRECTIONS)
        rows, links = count_links.transitions_from(store, self.level, contexts, direction)
        known = len(links) or self.derived
        if not known and not count_links.has_transitions(store, self.level, direction):
            raise self.lacks("transitions")
        transitions = TransitionCounts(rows, store.counts(links), len(contexts))
        kept = transitions.above(prune) if prune else slice(None)
        return transitions.pick(kept), links[kept]

    def marginals(self, symbols: Ints, n: int, direction: Direction) -> tuple[Floats, float]:
        """Return how often each symbol is next to any context of length `n`, and the total."""

        def add_up() -> tuple[Ints, Floats]:
            splits, forward = count_links.all_splits(self.store, self.level), direction == "forward"
            lengths = (n, 1) if forward else (1, n)
            ours = (splits.left_lengths == lengths[0]) & (splits.right_lengths == lengths[1])
            others = (splits.rights if forward else splits.lefts)[ours]
            known = distinct(np.append(others, MISSING))
            counts = self.store.counts(splits.links[ours])
            return known, sums_by(known.searchsorted(others), counts, len(known))

        known, sums = self.store.cached(("marginals", self.level, n, direction), add_up)
        at = np.minimum(known.searchsorted(symbols), len(known) - 1)
        return np.where(known[at] == symbols, sums[at], 0.0), float(sums.sum())

"""Decaying activation, and the neighbourhood of tokens that are active at a moment."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Any

import numpy as np

from atomese.atoms.access import Store, reading
from atomese.atoms.alphabet import symbol_name
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.display.printing import clip, counted, preview, quote
from atomese.display.tables import Table, Tabular
from atomese.learning.temporal.events import (
    Events,
    cosine,
    elapsed,
    events_of,
    on_stream,
)
from atomese.streams.clocks import Duration, Time, to_ticks
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, Ints
from atomese.support.checks import instance, integer, items
from atomese.support.kernels import kernel

HORIZON = 64  # Half-lives, past which an occurrence is lost in rounding beside the latest one.


class Neighbourhood(Tabular, Mapping[str, float]):
    """The activation of the tokens at one moment, strongest first. Any other token has 0."""

    def __init__(self, level: AtomType, direction: dict[str, float], scale: float) -> None:
        self.level = level
        # Kept apart, so that moments still compare when all activation has faded to nothing.
        self._direction, self._scale = direction, scale

    def __getitem__(self, token: str | Term) -> float:
        return self._direction.get(symbol_name(token, self.level), 0.0) * self._scale

    def get(self, token: str | Term, default: Any = None) -> Any:
        """Return a token's activation, or `default` if it is not active."""
        return self[token] if token in self else default  # noqa: SIM401

    def __contains__(self, token: object) -> bool:
        named = isinstance(token, str) or (isinstance(token, Term) and token.type is self.level)
        return named and symbol_name(token, self.level) in self._direction

    def __iter__(self) -> Iterator[str]:
        return iter(self._direction)

    def __len__(self) -> int:
        return len(self._direction)

    def cosine(self, other: "Neighbourhood") -> float:
        """Compare with another moment, of any stream: 1 if alike, 0 if no token is shared."""
        return cosine(self._direction, instance("other", other, Neighbourhood)._direction)

    def vector(self, tokens: Iterable[str | Term]) -> Floats:
        """Return the activations of these tokens, such as `Activation.tokens`, as an array."""
        return np.array([self[each] for each in items("tokens", tokens, "a list of str")], float)

    def table(self) -> Table:
        """Tabulate the tokens and their activations."""
        return Table({"token": list(self), "activation": self.vector(self)})

    def __repr__(self) -> str:
        first = preview((f"{token!r}: {self[token]:.3g}" for token in self), len(self))
        return f"<{counted(len(self), 'active token')}{': ' if first else ''}{first}>"


class Activation:
    """A live view of the activation of a stream's tokens. See `activation`."""

    def __init__(self, stream: Stream, half_life: Duration, ignore: int) -> None:
        self.stream, self.half_life, self.ignore = stream, half_life, ignore

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.stream._store

    def _read(self) -> tuple[Events, float]:
        """Return the events, and the half-life in their ticks."""
        events = events_of(self.stream)
        if not len(events.text):  # It has no clock yet to check the half-life against.
            return events, 1.0
        return events, float(events.positive_span("half_life", self.half_life))

    def _ignored(self, events: Events) -> Ints:
        """Return the symbols that no statistic sees, and the commonest of the others."""
        unseen, ranked = events.ranking
        return np.append(unseen, ranked[: self.ignore])

    @property
    @reading
    def tokens(self) -> list[str]:
        """The stream's distinct tokens, in order of first appearance."""
        return list(events_of(self.stream).text.alphabet)

    @reading
    def at(self, moment: Time) -> Neighbourhood:
        """Return the tokens that are active at a moment. What happens at that moment counts."""
        events, half_life = self._read()
        if not (stop := self.stream.times.count_before(moment, inclusive=True)):
            return Neighbourhood(events.text.level, {}, 1.0)
        ticks, latest = events.ticks[:stop], events.ticks.item(stop - 1)
        reach = HORIZON * half_life
        start = self._first_since(ticks, latest - (reach if reach == inf else int(reach) + 1))
        ages = elapsed(ticks[-1:], ticks[start:]) / half_life
        levels = np.bincount(events.text.codes[start:stop], np.exp2(-ages), len(events.counts))
        levels[self._ignored(events)] = 0
        active = levels.nonzero()[0]
        active = active[np.argsort(-levels[active], kind="stable")]
        names = map(events.text.alphabet.__getitem__, active.tolist())
        faded = 0.5 ** (float(events.clock.tick(moment) - latest) / half_life)
        direction = dict(zip(names, levels[active].tolist(), strict=True))
        return Neighbourhood(events.text.level, direction, faded)

    @staticmethod
    def _first_since(ticks: Ints, tick: float) -> int:
        return 0 if tick <= ticks.item(0) else int(ticks.searchsorted(tick))

    @reading
    def similarity(self, first: Time, second: Time) -> float:
        """Return the cosine between the neighbourhoods of two moments."""
        return self.at(first).cosine(self.at(second))

    def _levels(self, events: Events, half_life: float) -> Floats:
        """Return the activation just after each occurrence, in the order of `by_symbol`."""

        def accumulate() -> Floats:
            with np.errstate(over="ignore"):
                kept = np.exp2(-np.abs(events.gaps() / half_life))
            kept[events.symbol_bounds[:-1]] = 0
            return _accumulate(kept)

        key = ("activation", self.stream._node, self.stream._indexes(), half_life)
        return self._store.cached(key, accumulate)

    @reading
    def on_arrival(self) -> Floats:
        """Return, for each instance, how active its token already was: 0 for a new token."""
        events, half_life = self._read()
        levels = np.empty(len(events.text))
        levels[events.by_symbol] = self._levels(events, half_life) - 1
        return levels

    @reading
    def of(self, token: str | Term, moments: Iterable[Time] | None = None) -> Floats:
        """Return one token's activation at these moments, or at the time of each instance."""
        events, half_life = self._read()
        ticks = events.ticks
        if moments is not None:
            ticks = np.array(to_ticks(moments, events.clock if len(ticks) else None)[1])
        code = events.code_of.get(symbol_name(token, events.text.level))
        if code is None:
            return np.zeros(len(ticks))
        own = slice(*events.symbol_bounds[code : code + 2])
        times, levels = events.ticks[events.by_symbol[own]], self._levels(events, half_life)[own]
        passed, found = times.searchsorted(ticks, "right"), np.zeros(len(ticks))
        last = passed[passed > 0] - 1
        ages = elapsed(ticks[passed > 0], times[last]) / half_life
        found[passed > 0] = levels[last] * np.exp2(-ages)
        return found

    def __repr__(self) -> str:
        return f"<Activation of {clip(quote(self.stream.name), 60)}, half-life {self.half_life}>"


@on_stream
@reading
def activation(stream: Stream, half_life: Duration, *, ignore: int = 0) -> Activation:
    """Give each token an activation that gains 1 when it occurs, and halves every `half_life`.

    `half_life` is in the stream's time: positions, numbers, or a timedelta. In a text, "the" and
    its like are always active; `ignore` leaves that many commonest tokens out of neighbourhoods.
    Line breaks, and separators between words, are in none.

    >>> active = activation(AtomSpace().add_stream("abac"), half_life=1)
    >>> active.at(2)
    <2 active tokens: 'a': 1.25, 'b': 0.5>
    >>> active.of("b").tolist(), round(active.similarity(0, 2), 2)
    ([0.0, 1.0, 0.5, 0.25], 0.93)
    """
    active = Activation(stream, half_life, integer("ignore", ignore, 0))
    active._read()
    return active


@kernel
def _accumulate(kept: Floats) -> Floats:
    """In place, make each entry 1 plus its share of the entry before."""
    level = 0.0
    for i in range(len(kept)):
        level = kept[i] = 1.0 + kept[i] * level
    return kept

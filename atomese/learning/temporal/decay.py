"""Decaying activation, and the neighbourhood of tokens that are active at a moment."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Any

import numpy as np

from atomese.atoms.access import MISSING, reading
from atomese.atoms.alphabet import Symbol, may_be_symbol, symbol_name, symbols_named
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.display.printing import clip, counted, preview, quote
from atomese.display.tables import Table, Tabular, selected
from atomese.learning.temporal.events import (
    Events,
    OverStream,
    cosine,
    elapsed,
    events_of,
    on_stream,
)
from atomese.streams.clocks import Duration, Time, listed_times, to_ticks
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats
from atomese.support.checks import flat, instance, integer
from atomese.support.kernels import kernel

HORIZON = 64  # Half-lives, past which an occurrence is lost in rounding beside the latest one.
_FEWEST_READ = 256  # Reading this many events costs little more than reading one.


class Neighbourhood(Tabular, Mapping[Any, float]):
    """A mapping from the tokens that are active at one moment to their activations.

    `Activation.at` makes it. The strongest tokens come first, so ``neighbourhood[:5]`` keeps the
    five strongest. Looking up any other token gives 0, and raises no KeyError.

    Attributes
    ----------
    level : AtomType
        The level of the tokens.
    """

    def __init__(self, level: AtomType, direction: dict[str, float], scale: float) -> None:
        self.level = level
        # Kept apart, so that moments still compare when all activation has faded to nothing.
        self._direction = direction
        self._scale = scale

    def __getitem__(self, token: Symbol | Term | slice) -> Any:
        if isinstance(token, slice):
            selected(token, len(self), "token")  # Refuses a bad slice.
            kept = dict(list(self._direction.items())[token])
            return Neighbourhood(self.level, kept, self._scale)
        return self._direction.get(symbol_name(token, self.level), 0.0) * self._scale

    def get(self, token: Symbol | Term, default: Any = None) -> Any:
        """Look up a token's activation.

        Parameters
        ----------
        token : str, int or Term
            The token.
        default : object, optional
            What to return if the token is not active.

        Returns
        -------
        float or object
            The activation, or `default`.
        """
        if token not in self:
            return default
        return self[token]

    def __contains__(self, token: object) -> bool:
        level = self.level
        return may_be_symbol(token, level) and symbol_name(token, level) in self._direction

    def __iter__(self) -> Iterator[Any]:
        return iter(symbols_named(self._direction, self.level))

    def __len__(self) -> int:
        return len(self._direction)

    def cosine(self, other: Neighbourhood) -> float:
        """Compare this moment with another. How far both have faded makes no difference.

        Parameters
        ----------
        other : Neighbourhood
            A moment of this stream or of any other.

        Returns
        -------
        float
            The cosine: 1 if the activations are in proportion, and 0 if no token is shared.
        """
        return cosine(self._direction, instance("other", other, Neighbourhood)._direction)

    def vector(self, tokens: Iterable[Symbol | Term]) -> Floats:
        """Lay the activations out as an array.

        Parameters
        ----------
        tokens : iterable of str, int or Term
            The tokens in the order wanted, such as `Activation.tokens`.

        Returns
        -------
        ndarray
            The activation of each token, which is 0 if it is not active.
        """
        listed = tokens if isinstance(tokens, Neighbourhood) else flat("tokens", tokens, "a list")
        return np.array([self[each] for each in listed], float)

    def table(self) -> Table:
        """Return a `Table` with the columns "token" and "activation", strongest first."""
        return Table({"token": list(self), "activation": self.vector(self)})

    def __repr__(self) -> str:
        first = preview((f"{token!r}: {self[token]:.3g}" for token in self), len(self))
        return f"<{counted(len(self), 'active token')}{': ' if first else ''}{first}>"


class Activation(OverStream):
    """A live view of the activation of a stream's tokens, which `activation` makes.

    Parameters
    ----------
    stream : Stream
        The stream to read.
    half_life : number or timedelta
        The time in which an activation halves.
    ignore : int
        How many of the commonest tokens are left out of neighbourhoods.
    """

    def __init__(self, stream: Stream, half_life: Duration, ignore: int) -> None:
        self.stream = stream
        self.half_life = half_life
        self.ignore = ignore

    def _read(self, last: int | None = None) -> tuple[Events, float]:
        """Return all the events or the last ones, and the half-life in their ticks."""
        stream = self.stream
        events = events_of(stream if last is None or last >= len(stream) else stream[-last:])
        if not len(events.text):  # It has no clock yet to check the half-life against.
            return events, 1.0
        return events, float(events.positive_span("half_life", self.half_life))

    @property
    @reading
    def tokens(self) -> list[Any]:
        """The stream's distinct tokens, in order of first appearance."""
        text = events_of(self.stream).text
        return symbols_named(text.alphabet.copy(), text.level)

    @reading
    def at(self, moment: Time) -> Neighbourhood:
        """Find the tokens that are active at a moment.

        Line breaks and separators between words are left out, and so is whatever lies over 64
        half-lives before the latest event.

        Parameters
        ----------
        moment : number, date or datetime
            A moment in the stream's time. What happens at that very moment counts.

        Returns
        -------
        Neighbourhood
            A mapping from tokens to activations, strongest first.
        """
        passed = self.stream.times._count_before(moment, inclusive=True)
        if not passed:
            return Neighbourhood(self.stream.level, {}, 1.0)
        events, half_life, near = self._within_horizon(passed)
        ticks = events.ticks[near]
        latest = events.ticks.item(near.stop - 1)
        ages = elapsed(ticks[-1:], ticks) / half_life
        levels = np.bincount(events.text.codes[near], np.exp2(-ages), len(events.counts))
        uncountable, commonest = events.ranking
        levels[uncountable] = levels[commonest[: self.ignore]] = 0
        active = levels.nonzero()[0]
        active = active[np.argsort(-levels[active], kind="stable")]
        names = events.text.vocabulary.spell(active)
        faded = 0.5 ** (float(events.clock.tick(moment) - latest) / half_life)
        direction = dict(zip(names, levels[active].tolist(), strict=True))
        return Neighbourhood(events.text.level, direction, faded)

    def _within_horizon(self, passed: int) -> tuple[Events, float, slice]:
        """Return events, their half-life, and those that still count once so many have passed.

        Only the stream's end is read, as far back as is needed, so asking after each append costs
        the same however long the stream is. Only the whole stream tells which tokens to `ignore`.
        """
        length = len(self.stream)
        last = length if self.ignore else max(_FEWEST_READ, 1 << (length - passed).bit_length())
        while True:
            events, half_life = self._read(last)
            ticks = events.ticks
            reach = HORIZON * half_life
            stop = passed - (length - len(ticks))
            oldest = ticks.item(stop - 1) - (reach if reach == inf else int(reach) + 1)
            start = 0 if oldest <= ticks.item(0) else int(ticks.searchsorted(oldest))
            if start or last >= length:
                return events, half_life, slice(start, stop)
            last *= 2

    @reading
    def similarity(self, first: Time, second: Time) -> float:
        """Compare the tokens that are active at two moments.

        Parameters
        ----------
        first, second : number, date or datetime
            The two moments, in the stream's time.

        Returns
        -------
        float
            The cosine between their neighbourhoods, from 0 to 1.
        """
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
        """Tell how active each instance's token already was when it occurred.

        Returns
        -------
        ndarray
            An activation for each position of the stream, which is 0 for a new token.
        """
        events, half_life = self._read()
        levels = np.empty(len(events.text))
        levels[events.by_symbol] = self._levels(events, half_life) - 1
        return levels

    def of(self, token: Symbol | Term, moments: Iterable[Time] | None = None) -> Floats:
        """Follow one token's activation through time. `ignore` does not apply here.

        Parameters
        ----------
        token : str, int or Term
            The token. One that never occurs has 0 throughout.
        moments : iterable of number, date or datetime, optional
            When to measure. By default it is at the time of each instance of the stream.

        Returns
        -------
        ndarray
            The activation at each moment.
        """
        return self._of(token, None if moments is None else listed_times(moments))

    @reading
    def _of(self, token: Symbol | Term, moments: Any) -> Floats:
        events, half_life = self._read()
        ticks = events.ticks
        if moments is not None:
            ticks = np.array(to_ticks(moments, events.clock if len(ticks) else None)[1])
        code = events.text.vocabulary.number(symbol_name(token, events.text.level))
        if code == MISSING:
            return np.zeros(len(ticks))
        own = slice(*events.symbol_bounds[code : code + 2])
        times = events.ticks[events.by_symbol[own]]
        levels = self._levels(events, half_life)[own]
        passed = times.searchsorted(ticks, "right")
        found = np.zeros(len(ticks))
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

    Parameters
    ----------
    stream : Stream
        The stream to read. Nothing is stored.
    half_life : number or timedelta
        A length of the stream's time, which is its positions unless it has times.
    ignore : int, default 0
        How many of the commonest tokens to leave out of neighbourhoods. In a text, "the" and its
        like are always active, and make all moments look alike.

    Returns
    -------
    Activation
        A live view, with `at`, `of`, `similarity` and `on_arrival`.

    Examples
    --------
    >>> active = activation(AtomSpace().add_stream("abac"), half_life=1)
    >>> active.at(2)
    <2 active tokens: 'a': 1.25, 'b': 0.5>
    >>> active.of("b").tolist(), round(active.similarity(0, 2), 2)
    ([0.0, 1.0, 0.5, 0.25], 0.93)
    """
    active = Activation(stream, half_life, integer("ignore", ignore, 0))
    active._read(_FEWEST_READ)  # Refuses what it cannot read.
    return active


@kernel
def _accumulate(kept: Floats) -> Floats:
    """In place, make each entry 1 plus its share of the entry before."""
    level = 0.0
    for i in range(len(kept)):
        level = 1.0 + kept[i] * level
        kept[i] = level
    return kept

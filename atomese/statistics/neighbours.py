"""What follows or precedes one context, in a space or in a stream."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.types import AtomType, ListLink, SequenceLink, Token
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import preview
from atomese.statistics import count_links
from atomese.statistics.count_links import DIRECTIONS, Direction
from atomese.statistics.formulas import TransitionCounts, check_prune
from atomese.statistics.level_counts import (
    Context,
    CountSource,
    LevelCounts,
    context_symbols,
    counts_in,
    level_for,
)
from atomese.statistics.sequence_names import Symbols
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, distinct, group, ints
from atomese.support.checks import integer, one_of
from atomese.text.encoded import Encoded, encode_stream


class NeighbourCounts(Shown, Counter[Any]):
    """A Counter, commonest first, that prints only its first entries."""

    def __repr__(self) -> str:
        return "{" + preview((f"{k!r}: {n}" for k, n in self.items()), len(self), 20) + "}"

    def _html(self) -> str:
        return html.table(["token", "count"], self.most_common(html.ROWS), len(self))


class Neighbours(NamedTuple):
    counts: Ints
    names: Callable[[], list[Any]]  # Most statistics never need them.

    def tally(self) -> TransitionCounts:
        return TransitionCounts(np.zeros(len(self.counts), np.int64), self.counts, 1)

    def mapping(self) -> NeighbourCounts:
        entries = zip(self.names(), self.counts.tolist(), strict=True)
        return NeighbourCounts(dict(sorted(entries, key=lambda entry: (-entry[1], entry[0]))))


def neighbours_of(
    space: CountSource, context: Context, direction: Direction, level: AtomType | None,
    length: int = 1, prune: float = 0.0,
) -> Neighbours:  # fmt: skip
    """Count the sequences of `length` symbols next to a context. Call this under `reading`."""
    level, length = level_for(space, context, level), integer("length", length, 1, 2**31)
    space, symbols, prune = counts_in(space), context_symbols(context, level), check_prune(prune)
    forward = one_of("direction", direction, DIRECTIONS) == "forward"
    if isinstance(space, Stream):
        text = stream_text(space)
        known, found = symbols[0] in text.alphabet, _in_text(text, symbols, forward, length)
    else:
        counted = LevelCounts(space, level, len(symbols) + length)
        node = counted.find(symbols)
        known, found = node != MISSING, _in_graph(counted, node, len(symbols), direction, length)
    if not known:
        refuse_unsplit(context, level)
    if not prune:
        return found
    kept = found.tally().above(prune)
    return Neighbours(found.counts[kept], lambda: _pick(found.names(), kept))


def _pick(names: list[Any], kept: Any) -> list[Any]:
    return [names[i] for i in kept.tolist()]


def stream_text(stream: Stream) -> Encoded:
    last: dict[Stream, Encoded] = stream._store.cached("stream text", dict, counts=False)
    if stream not in last:
        last.clear()
        last[stream] = encode_stream(stream).countable()
    return last[stream]


def _in_graph(
    counted: LevelCounts, node: int, size: int, direction: Direction, length: int
) -> Neighbours:
    store, forward = counted.store, direction == "forward"
    tally, links = counted.transitions(ints([node]), direction)
    if length == 1:
        return Neighbours(
            tally.counts, lambda: store.names(store.member(store.member(links, 1), int(forward)))
        )
    for _ in range(length - 1):
        if len(links):
            links = counted.transitions(store.member(links, 0), direction)[1]
    lists = store.incoming(ints([node]), [ListLink._code], int(not forward))[1]
    splits = count_links.splits_among(
        store, counted.level, store.incoming(lists, [SequenceLink._code], 1)[1]
    )
    direct = splits.heads[splits.left_lengths + splits.right_lengths == size + length]
    heads = distinct(np.concatenate([store.member(links, 0), direct]))
    beyond = slice(size, None) if forward else slice(length)
    return Neighbours(
        store.counts(heads),
        lambda: [each[beyond] for each in counted.symbols(heads, size + length)],
    )


def _in_text(text: Encoded, symbols: Symbols, forward: bool, length: int) -> Neighbours:
    """Search a text for the context, which is cheaper than counting all its n-grams."""
    codes, numbers = text.codes, {symbol: code for code, symbol in enumerate(text.alphabet)}
    own, other = (0, len(symbols)) if forward else (length, 0)
    starts = (codes == numbers.get(symbols[0], -1)).nonzero()[0] - own
    starts = starts[starts >= 0]
    line_ends = text.bounds[text.bounds.searchsorted(starts, "right")]
    starts = starts[starts + len(symbols) + length <= line_ends]
    for offset, symbol in enumerate(symbols[1:], own + 1):
        starts = starts[codes[starts + offset] == numbers.get(symbol, -1)]
    groups = group(np.zeros_like(starts))
    for offset in range(other, other + length if len(starts) else other):
        groups = group(ints(groups.ids) * len(numbers) + codes[starts + offset])
    join = "".join if text.level is Token or length == 1 else tuple

    def names() -> list[Any]:
        firsts = (starts[groups.firsts] + other).tolist()
        return [join(text.alphabet[code] for code in codes[i : i + length]) for i in firsts]

    return Neighbours(groups.counts, names)

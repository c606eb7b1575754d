"""What follows or precedes one context, in a space or in a stream."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.types import AtomType, ListLink, SequenceLink, Token
from atomese.display.printing import preview
from atomese.display.tables import Table, Tabular
from atomese.statistics.count_links import DIRECTIONS, Direction, part_of, splits_among
from atomese.statistics.formulas import TransitionCounts, check_prune, measure_of
from atomese.statistics.level_counts import CountSource, LevelCounts, counts_in, level_for
from atomese.statistics.sequence_names import Context, Symbols, context_symbols
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, distinct, group, ints
from atomese.support.checks import integer, one_of
from atomese.text.encoded import Encoded, encode_stream


class NeighbourCounts(Tabular, Counter[Any]):
    """How often each token was seen beside a context, commonest first.

    This is a `collections.Counter`, so an unseen token has the count 0. A slice keeps the entries
    of those ranks, and `to_pandas` gives a row for each. It does not follow later writes.

    Examples
    --------
    >>> after = successors(AtomSpace().add_stream("abacab"), "a")
    >>> after["b"], after["z"], after[:1], after.total()
    (2, 0, {'b': 2}, 3)
    """

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return NeighbourCounts(dict(iter(self.table()[key])))
        return super().__getitem__(key)

    def table(self) -> Table:
        """Tabulate the counts, commonest first.

        Returns
        -------
        Table
            The columns "token" and "count".
        """
        tokens = [token for token, _ in self.most_common()]
        return Table({"token": tokens, "count": ints([self[token] for token in tokens])})

    def __repr__(self) -> str:
        return "{" + preview((f"{k!r}: {n}" for k, n in self.items()), len(self), 20) + "}"


class Neighbours(NamedTuple):
    counts: Ints
    names: Callable[[], list[Any]]  # Most statistics never need them.

    def transitions(self) -> TransitionCounts:
        return TransitionCounts(np.zeros(len(self.counts), np.int64), self.counts, 1)

    def measure(self, measure: str, p: float = 1.0) -> float:
        return measure_of(self.transitions(), measure, p).item()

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
        observed = LevelCounts(space, level, len(symbols) + length)
        node = observed.find(symbols)
        known, found = node != MISSING, _in_space(observed, node, len(symbols), direction, length)
    if not known:
        refuse_unsplit(context, level)
    if not prune:
        return found
    kept = found.transitions().above(prune)
    return Neighbours(found.counts[kept], lambda: list(compress(found.names(), kept)))


def stream_text(stream: Stream) -> Encoded:
    last: dict[Stream, Encoded] = stream._store.cached("stream text", dict, counts=False)
    if stream not in last:
        last.clear()
        last[stream] = encode_stream(stream).countable()
    return last[stream]


def _in_space(
    observed: LevelCounts, node: int, size: int, direction: Direction, length: int
) -> Neighbours:
    store, forward = observed.store, direction == "forward"
    transitions, links = observed.transitions(ints([node]), direction)
    if length == 1:
        return Neighbours(transitions.counts, lambda: store.names(part_of(store, links, forward)))
    for _ in range(length - 1):
        if len(links):
            links = observed.transitions(store.member(links, 0), direction)[1]
    lists = store.incoming(ints([node]), [ListLink._code], int(not forward))[1]
    holders = store.incoming(lists, [SequenceLink._code], 1)[1]
    splits = splits_among(store, observed.level, holders)
    direct = splits.heads[splits.left_lengths + splits.right_lengths == size + length]
    heads = distinct(np.concatenate([store.member(links, 0), direct]))
    beyond = slice(size, None) if forward else slice(length)

    def names() -> list[Any]:
        return [whole[beyond] for whole in observed.symbols(heads, size + length)]

    return Neighbours(store.counts(heads), names)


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

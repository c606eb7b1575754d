"""Reading what lies around very many instances at once, as a concordance has to."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS, symbol_named
from atomese.atoms.types import TYPE_OF_CODE
from atomese.storage import compact
from atomese.storage.codes import FIRST_COMPUTED, MISSING
from atomese.storage.segments import StreamRow
from atomese.storage.store import Store
from atomese.streams import chains
from atomese.streams.index.symbol_numbering import is_separator
from atomese.streams.linked import Stretches
from atomese.support.arrays import Flags, Ints, distinct, ints, offsets_of, ranges

_FEW = 8  # So many are read more quickly one by one than as arrays.


def _rows_of(store: Store, streams: Ints) -> Iterator[StreamRow]:
    return filter(None, (compact.row_of(store, stream) for stream in streams.tolist()))


def located(store: Store, instances: Ints) -> tuple[Ints, Ints]:
    """Return each instance's stream and its index there now, or MISSING if it was removed."""
    streams = np.full(len(instances), MISSING)
    indexes = np.full(len(instances), MISSING)
    is_left = np.ones(len(instances), np.bool_)
    if len(instances) > _FEW:
        at = (compact.are_computed(instances) & store.is_alive(instances)).nonzero()[0]
        nodes, numbers = compact.places(store, instances[at])
        is_row, rows = chains.compact_among(store, nodes)
        at = at[is_row]
        streams[at] = nodes[is_row]
        # The number in an instance's name still counts the instances that were removed before it.
        lost = ints([row.low for row in _rows_of(store, rows)])
        indexes[at] = numbers[is_row] - lost[rows.searchsorted(streams[at])]
        is_left[at] = False
    for place in is_left.nonzero()[0].tolist():
        instance = instances.item(place)
        stream = chains.stream_of(store, instance) if store.holds(instance) else MISSING
        if stream != MISSING:
            streams[place] = stream
            indexes[place] = chains.chain_of(store, stream).index(instance)
    return streams, indexes


def row_with(store: Store, instance: int) -> tuple[int, compact.RowChain] | None:
    """Return the stream that has an instance now, and its chain, if that stream is compact."""
    if instance < FIRST_COMPUTED or not store.holds(instance):
        return None
    stream = compact.stream_at(store, instance)
    chain = chains.row_chain(store, stream)
    return None if chain is None else (stream, chain)


def read(store: Store, streams: Ints, starts: Ints, stops: Ints) -> Stretches:
    """Read a range of indexes of each stream, or as much of it as the stream has."""
    starts = np.maximum(starts, 0)
    lengths = np.maximum(stops - starts, 0)
    is_row = np.zeros(len(streams), np.bool_)
    rows = ints([])
    if len(streams) > _FEW:
        is_row, rows = chains.compact_among(store, streams)
    others = {
        at: chains.chain_of(store, streams.item(at)) for at in (~is_row).nonzero()[0].tolist()
    }
    sizes = np.empty(len(streams), np.int64)
    sizes[~is_row] = [chain.length for chain in others.values()]
    which = rows.searchsorted(streams[is_row])
    if len(rows):
        sizes[is_row] = ints([row.high - row.low for row in _rows_of(store, rows)])[which]
    lengths = np.minimum(lengths, np.maximum(sizes - starts, 0))

    bounds = offsets_of(lengths)
    found = Stretches(np.empty(bounds[-1], np.int64), np.empty(bounds[-1], np.int64), bounds)
    if len(rows):
        indexes = ranges(starts[is_row], lengths[is_row])
        instances = compact.instances_at(store, rows, which.repeat(lengths[is_row]), indexes)
        in_rows = is_row.repeat(lengths)
        found.instances[in_rows] = instances
        found.tokens[in_rows] = compact.tokens_at(store, instances)
    for at, chain in others.items():
        start = starts.item(at)
        stop = start + lengths.item(at)
        found.instances[bounds[at] : bounds[at + 1]] = chain.instances(start, stop)
        found.tokens[bounds[at] : bounds[at + 1]] = chain.tokens(start, stop)
    return found


def tokens_beside(store: Store, streams: Ints, edges: Ints, width: int, forward: bool) -> Ints:
    """Return a row of the tokens from an index of each stream on, or of those before it.

    The nearest comes first. As in statistics, separators are passed over, and the line's end is
    the end of the row: MISSING stands in the rest.
    """
    found = np.full((len(streams), width), MISSING)
    filled = np.zeros(len(streams), np.int64)
    unfinished = np.arange(len(streams))
    # Each round reads `width` more positions for the rows that separators have left short.
    while len(unfinished) and width:
        tokens = _nearest_first(store, streams[unfinished], edges, width, forward)
        is_break, is_skipped = _blanks(store, tokens)
        in_line = np.logical_and.accumulate(~is_break, axis=1)
        is_kept = in_line & ~is_skipped
        columns = filled[unfinished, None] + is_kept.cumsum(axis=1) - 1
        fits = is_kept & (columns < width)
        found[unfinished[fits.nonzero()[0]], columns[fits]] = tokens[fits]
        filled[unfinished] += is_kept.sum(axis=1)
        goes_on = in_line[:, -1] & (filled[unfinished] < width)
        unfinished = unfinished[goes_on]
        edges = edges[goes_on] + (width if forward else -width)
    return found


def _nearest_first(store: Store, streams: Ints, edges: Ints, width: int, forward: bool) -> Ints:
    """Like `tokens_beside`, for every position up to the end of the stream."""
    starts = edges if forward else edges - width
    _, tokens, bounds = read(store, streams, starts, starts + width)
    lengths = np.diff(bounds)
    distances = ranges(np.zeros_like(lengths), lengths)
    if not forward:
        distances = (lengths - 1).repeat(lengths) - distances
    rows = np.full((len(streams), width), MISSING)
    rows[np.arange(len(streams)).repeat(lengths), distances] = tokens
    return rows


def _blanks(store: Store, tokens: Ints) -> tuple[Flags, Flags]:
    """Tell which tokens end a line, as MISSING does too, and which are separators."""
    once = distinct(tokens[tokens != MISSING])
    names = store.names(once)
    levels = map(TYPE_OF_CODE.__getitem__, store.types(once).tolist())
    is_break = np.array([True, *(name in LINE_BREAKS for name in names)])
    is_skipped = np.array([False, *map(is_separator, names, levels)])
    at = once.searchsorted(tokens, "right")  # This is 0 for MISSING.
    return is_break[at], is_skipped[at]


def symbols_of(store: Store, tokens: Ints) -> list[Any]:
    """Return each token as users give it: an int at a level of numbers, and else its name."""
    levels = map(TYPE_OF_CODE.__getitem__, store.types(tokens).tolist())
    return list(map(symbol_named, store.repeated_names(tokens), levels))

"""Storing many lines as streams in one write, once their symbols are numbered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.types import AtomType
from atomese.display.printing import clip, quote
from atomese.errors import AtomeseValueError
from atomese.storage.codes import LINK_TYPE_NODE, MISSING
from atomese.storage.store import Store
from atomese.streams import chains, editing, naming, timestamps
from atomese.streams.clocks import Timing
from atomese.streams.layers import Layer, write
from atomese.streams.listings import StreamList
from atomese.streams.stream import streams_at
from atomese.support.arrays import Codes, Ints, offsets_of, ranges
from atomese.support.cycle_collector import collector_paused

if TYPE_CHECKING:
    from atomese.spaces.space import AtomSpace


@writing
def add_lines(
    space: AtomSpace,
    level: AtomType,
    alphabet: list[str],
    codes: Codes,
    bounds: Ints,
    *,
    names: list[str] | None = None,
    origins: Iterable[tuple[str, int]] | None = None,
    timings: Sequence[Timing] | None = None,
    layers: Mapping[str, Layer] | None = None,
    stream_values: Mapping[str, Layer] | None = None,
) -> StreamList:
    """Store each line as a new stream, and count nothing.

    Line `i` is `codes[bounds[i]:bounds[i + 1]]`, whose numbers index `alphabet`. The codes are
    overwritten. `layers` have a code for each position. The other options have an entry for each
    line, and `origins` are kept only in names that are made up here.
    """
    store = space._store
    is_named = names is not None
    if names is not None:
        editing.check_names_free(store, names)
    elif origins is not None:
        names = naming.origin_names(origins)
    else:
        names = naming.fresh_names(len(bounds) - 1)
    tokens = editing.add_tokens(store, level, alphabet, codes)
    nodes = editing.start_streams(store, names, tokens, bounds)
    if is_named:
        timestamps.forget(store, nodes.tolist())  # A name may outlive its stream and its times.
    for node in nodes[bounds[1:] == bounds[:-1]].tolist():
        editing.mark_empty(store, node, level)
    if timings is not None:
        timestamps.set_first_times(store, nodes, np.diff(bounds), timings)
    if layers:
        instances = chains.instances_of(store, nodes)
        for key, layer in layers.items():
            write(store, key, instances, layer)
    for key, layer in (stream_values or {}).items():
        write(store, key, nodes, layer)
    with collector_paused():
        return StreamList(streams_at(space, nodes.tolist()))


@writing
def add_or_extend(
    space: AtomSpace,
    level: AtomType,
    alphabet: list[str],
    codes: Codes,
    bounds: Ints,
    names: list[str],
    timings: Sequence[Timing] | None,
) -> StreamList:
    """Like `add_lines`, but a line whose name is already a stream's goes on that stream's end."""
    store = space._store
    nodes = store.find_nodes(LINK_TYPE_NODE, names)
    is_new = np.ones(len(names), np.bool_)
    for line in (nodes != MISSING).nonzero()[0].tolist():
        is_new[line] = not chains.is_stream(store, nodes.item(line))

    new_lines = is_new.nonzero()[0].tolist()
    lengths = np.diff(bounds)[is_new]
    add_lines(
        space,
        level,
        alphabet,
        codes[ranges(bounds[:-1][is_new], lengths)],
        offsets_of(lengths),
        names=[names[line] for line in new_lines],
        timings=None if timings is None else [timings[line] for line in new_lines],
    )
    tokens = editing.add_tokens(store, level, alphabet, codes)
    for line in (~is_new).nonzero()[0].tolist():
        own = tokens[bounds[line] : bounds[line + 1]]
        _extend(store, nodes.item(line), level, own, None if timings is None else timings[line])
    with collector_paused():
        return StreamList(streams_at(space, store.find_nodes(LINK_TYPE_NODE, names).tolist()))


def _extend(store: Store, node: int, level: AtomType, tokens: Codes, timing: Timing | None) -> None:
    name = clip(quote(store.name_of(node)), 60)
    own_level = chains.level_of(store, node, chains.chain_of(store, node))
    if own_level is not level:
        raise AtomeseValueError(
            f"the stream {name} is at the level {own_level}, and the new events are at {level}; "
            f"pass level={own_level}, or give them other ids"
        )
    times = None
    if timing is not None:
        clock, ticks = timing
        times = [clock.time(tick) for tick in ticks]  # The stream's own clock may be another.
    try:
        timestamps.append(store, node, tokens, times)
    except AtomeseValueError as error:
        raise AtomeseValueError(f"cannot append to the stream {name}: {error}") from None

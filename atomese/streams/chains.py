"""Reading streams from the graph, whether their atoms are computed, stored or a mix of both.

A stream is its LinkTypeNode's id. An index counts from the first instance that it has now.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.types import LEVEL_OF_KEY, TYPE_OF_CODE, AtomType, Token
from atomese.display.printing import quote
from atomese.errors import AtomeseIndexError, AtomeseKeyError, AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import (
    EVALUATION_LINK,
    LINK_TYPE_NODE,
    MISSING,
    TOKEN_INSTANCE,
    TOKEN_LINK,
)
from atomese.storage.compact import RowChain
from atomese.storage.positions import parse_instance_name
from atomese.storage.store import Store
from atomese.streams import steps
from atomese.streams.linked import LinkedChain, Stretches, claimed_by, walk
from atomese.support.arrays import (
    Flags,
    Ints,
    alike,
    among,
    among_sorted,
    distinct,
    ints,
    offsets_of,
    ranges,
)

# A stream with no token has only its LinkTypeNode, where this value marks it and names its level.
EMPTY_STREAM_KEY = "stream-level"

Chain: TypeAlias = RowChain | LinkedChain

_FEW = 64  # Up to this many streams are looked at one by one, at no cost for the others.


def _has_stored_atoms(store: Store, stream: int) -> bool:
    """Tell whether a step or an instance of the stream is stored. The newest are tried first."""
    for links in reversed(steps.stored_by_label(store).of_key(stream)):
        if store.holds(links.item(-1)) and store.name_of(stream) not in steps.rivals(store):
            return True
        alive = ints(links[store.is_alive(ints(links))])
        if len(alive) and len(steps.steps_among(store, alive).links):
            return True
    return any(map(store.holds, claimed_by(store, stream)))


def row_chain(store: Store, stream: int) -> RowChain | None:
    """Return a stream's chain if the stream is compact."""
    row = compact.row_of(store, stream)
    if row and row.is_whole and store.holds(stream) and not _has_stored_atoms(store, stream):
        return RowChain(store, stream, row)
    return None


def is_compact(store: Store, stream: int) -> bool:
    """Tell whether a stream is just its row: with no atom missing inside it, and none stored."""
    return row_chain(store, stream) is not None


def is_stream(store: Store, stream: int) -> bool:
    return store.holds(stream) and (
        compact.row_of(store, stream) is not None
        or store.value_of(stream, EMPTY_STREAM_KEY) is not None
        or _has_stored_atoms(store, stream)
    )


def chain_of(store: Store, stream: int) -> Chain:
    """Return a stream's instances and tokens, which hold until an atom is added or removed."""
    chain = row_chain(store, stream)
    if chain:
        return chain
    if not is_stream(store, stream):
        name = quote(store.name_of(stream))
        raise AtomeseKeyError(f"the stream {name} was removed from the space")
    return store.following(
        ("chain", stream), lambda: LinkedChain(store, stream), lambda old, ids, _: old.after(ids)
    )


def level_of(store: Store, stream: int, chain: Chain) -> AtomType:
    """Return the type of a stream's first token, or the level that an empty one is marked with."""
    if chain.length:
        return TYPE_OF_CODE[store.type_of(chain.token(0))]
    return LEVEL_OF_KEY.get(store.value_of(stream, EMPTY_STREAM_KEY), Token)


def covered(
    store: Store, stream: int, window: range | None, ends: tuple[int, ...]
) -> tuple[Chain, range]:
    """Return a stream's chain, and the indexes there that a slice of it has now.

    `window` holds the indexes that the slice had when it was taken, or None for the whole stream.
    `ends` are its first and last instance, if it has any.
    """
    chain = chain_of(store, stream)
    if window is None:
        return chain, range(chain.length)
    if not window:
        return chain, window
    first, last = map(chain.index, ends)
    if MISSING in (first, last) or last - first != window[-1] - window[0]:
        raise AtomeseIndexError(
            f"the stream {quote(store.name_of(stream))} has lost part of this slice; "
            "take the slice again"
        )
    return chain, range(first, first + len(window) * window.step, window.step)


def picked(read: Callable[[int, int], NDArray[Any]], indexes: range) -> Ints:
    """Return what a chain's `instances` or `tokens` gives for some indexes."""
    if not indexes:
        return ints([])
    low, high = sorted((indexes[0], indexes[-1]))
    return ints(read(low, high + 1)[:: indexes.step])


def irregular_streams(store: Store) -> Ints:
    """Return the LinkTypeNodes that may be streams and are not known to be compact."""

    def collect() -> Ints:
        links = steps.all_stored(store)
        labels = store.member(links[store.is_alive(links)], 0)
        named = store.find_nodes(LINK_TYPE_NODE, list(compact.claims(store)))
        found = distinct(np.concatenate([labels, named, compact.broken_streams(store)]))
        found = found[store.is_alive(found)]
        return ints(found[store.types(found) == LINK_TYPE_NODE])

    return store.cached("irregular streams", collect, counts=False)


def surely_compact(store: Store, streams: Ints) -> Flags:
    """Tell at once which of many streams are compact. It may miss one that was edited back."""
    if len(streams) <= _FEW:
        return np.array([is_compact(store, each) for each in streams.tolist()], np.bool_)
    chained = compact.have_rows(store, streams)
    return chained & store.is_alive(streams) & ~among(streams, irregular_streams(store))


def tokens_of(store: Store, streams: Ints) -> tuple[NDArray[np.uint32], Ints]:
    """Return the tokens of whole streams end to end, and the bounds of each stream's."""
    tokens, bounds = _joined(
        store,
        streams,
        lambda rows: compact.tokens_of(store, rows),
        lambda chain: chain.tokens(0, chain.length),
        lambda walked: walked.tokens,
    )
    return tokens.view(np.uint32), bounds


def instances_of(store: Store, streams: Ints) -> Ints:
    """Return the instances of whole streams end to end."""
    instances, _ = _joined(
        store,
        streams,
        lambda rows: compact.instances_of(store, rows),
        lambda chain: chain.instances(0, chain.length),
        lambda walked: walked.instances,
    )
    return instances


def _joined(
    store: Store,
    streams: Ints,
    read_rows: Callable[[Ints], tuple[NDArray[Any], Ints]],
    read_chain: Callable[[Chain], NDArray[Any]],
    read_walked: Callable[[Stretches], Ints],
) -> tuple[NDArray[Any], Ints]:
    """Read the compact streams in one step, and put what each other one gives in its place."""
    is_row = surely_compact(store, streams)
    entries, bounds = read_rows(streams[is_row])
    if is_row.all():
        return entries, bounds
    lengths = np.zeros(len(streams), np.int64)
    lengths[is_row] = np.diff(bounds)
    others = (~is_row).nonzero()[0]
    walked = _walked(store, streams[others])
    if walked is None:
        parts = [read_chain(chain_of(store, stream)) for stream in streams[others].tolist()]
        lengths[others] = list(map(len, parts))
        rest = np.concatenate(parts)
    else:
        lengths[others] = np.diff(walked.bounds)
        rest = read_walked(walked)
    in_rows = is_row.repeat(lengths)
    joined = np.empty(len(in_rows), entries.dtype)
    joined[in_rows] = entries
    joined[~in_rows] = rest
    return joined, offsets_of(lengths)


def _walked(store: Store, streams: Ints) -> Stretches | None:
    """Walk many streams at once, which is far quicker than making a chain for each.

    Return None if they are few enough for their chains to be kept, or if one cannot be read.
    """
    if len(streams) <= _FEW or not all(is_stream(store, each) for each in streams.tolist()):
        return None
    once = distinct(streams)
    try:
        instances, tokens, bounds = walk(store, once)
    except AtomeseValueError:
        return None
    which = once.searchsorted(streams)
    lengths = np.diff(bounds)[which]
    at = ranges(bounds[which], lengths)
    return Stretches(instances[at], tokens[at], offsets_of(lengths))


def level_codes(store: Store, streams: Ints) -> Ints:
    """Return the code of each stream's level, or MISSING for a stream with a gap, fork or cycle."""
    codes = np.full(len(streams), MISSING)
    is_row = surely_compact(store, streams)
    rows = streams[is_row]
    firsts = compact.instances_at(store, rows, np.arange(len(rows)), 0)
    codes[is_row] = store.types(compact.tokens_at(store, firsts))
    others = (~is_row).nonzero()[0]
    walked = _walked(store, streams[others])
    if walked is not None:
        has_tokens = np.diff(walked.bounds) > 0
        codes[others[has_tokens]] = store.types(walked.tokens[walked.bounds[:-1][has_tokens]])
        others = others[~has_tokens]
    for at in others.tolist():
        with suppress(AtomeseValueError):
            codes[at] = level_of(store, streams.item(at), chain_of(store, streams.item(at)))._code
    return codes


def compact_among(store: Store, streams: Ints) -> tuple[Flags, Ints]:
    """Tell which streams are compact, and list those once each. A stream may repeat."""
    once = distinct(streams)
    rows = once[surely_compact(store, once)]
    return among_sorted(streams, rows), rows


def instances_at(store: Store, streams: Ints, indexes: Ints) -> Ints:
    """Return the instance at each index of each stream. A stream may repeat."""
    found = np.empty(len(streams), np.int64)
    is_row, rows = compact_among(store, streams)
    which = rows.searchsorted(streams[is_row])
    found[is_row] = compact.instances_at(store, rows, which, indexes[is_row])
    others = (~is_row).nonzero()[0]
    for own in alike(streams[others]):
        chain = chain_of(store, streams.item(others[own[0]]))
        found[others[own]] = list(map(chain.instance, indexes[others[own]].tolist()))
    return found


def touched(store: Store, ids: Ints) -> Ints:
    """Return the LinkTypeNodes whose streams may differ after these atoms have changed."""
    ids = distinct(ids)
    types = store.types(ids)
    is_stored = ~compact.are_computed(ids)
    links = ids[(types == EVALUATION_LINK) & is_stored]
    instances = ids[(types == TOKEN_INSTANCE) & is_stored]
    token_links = ids[types == TOKEN_LINK]

    found = [ids[types == LINK_TYPE_NODE]]  # With a computed atom, its stream is listed too.
    if len(links):
        found.append(steps.possible_steps(store, links).labels)
    if len(instances):
        found.append(named_streams(store, instances))
    if len(token_links):
        labelled = store.member(token_links, 0)
        found += [named_streams(store, labelled), stepped_streams(store, labelled)]
    nodes = distinct(np.concatenate(found))
    rivals = steps.rivals(store)
    if rivals and not rivals.isdisjoint(store.names(nodes)):
        # What one rival gains or loses, another may lose or gain.
        others = store.find_nodes(LINK_TYPE_NODE, list(rivals))
        nodes = distinct(np.append(nodes, others[others != MISSING]))
    return nodes


def stream_of(store: Store, instance: int) -> int:
    """Return the stream that one instance is in, or MISSING."""
    stream = steps.named_stream(store, instance)
    if stream != MISSING:
        return stream
    stepped = stepped_streams(store, ints([instance]))
    return stepped.item(0) if len(stepped) else MISSING


def named_streams(store: Store, instances: Ints) -> Ints:
    """Return the LinkTypeNodes that the names of some instances refer to."""
    instances = instances[instances != MISSING]
    instances = instances[store.types(instances) == TOKEN_INSTANCE]
    computed = compact.are_computed(instances)
    parsed = filter(None, map(parse_instance_name, store.names(instances[~computed])))
    nodes = store.find_nodes(LINK_TYPE_NODE, list({stream for _, stream, _ in parsed}))
    nodes = np.append(compact.places(store, instances[computed])[0], nodes)
    return nodes[store.is_alive(nodes)]


def stepped_streams(store: Store, instances: Ints) -> Ints:
    """Return the LinkTypeNodes under which a step leads to or from some instances."""
    return steps.steps_among(store, store.incoming(instances, (EVALUATION_LINK,))[1]).labels


def all_streams(store: Store) -> Ints:
    """Return the LinkTypeNode of every stream, oldest first. Do not change the array."""

    def collect() -> Ints:
        marked = store.valued_ids(EMPTY_STREAM_KEY)
        rows = compact.streams(store)
        found = [
            rows[store.is_alive(rows)],
            marked[store.types(marked) == LINK_TYPE_NODE],
            ints([node for node in irregular_streams(store).tolist() if is_stream(store, node)]),
        ]
        return distinct(np.concatenate(found))

    def update(streams: Ints, ids: Ints) -> Ints | None:
        nodes = touched(store, ids)
        if len(nodes) > _FEW:
            return None
        for node in nodes.tolist():
            at = int(streams.searchsorted(node))
            was_stream = at < len(streams) and streams[at] == node
            if is_stream(store, node) == was_stream:
                continue
            streams = np.delete(streams, at) if was_stream else np.insert(streams, at, node)
        return streams

    return store.following_streams("streams", collect, update, lambda streams: streams)

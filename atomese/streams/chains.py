"""Reading streams from the graph, whether their atoms are computed, stored or a mix of both."""

from typing import NamedTuple

import numpy as np

from atomese.atoms.types import Token, TokenInstance
from atomese.display.printing import clip, quote
from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import EVALUATION_LINK, LINK_TYPE_NODE, MISSING, TOKEN_LINK
from atomese.storage.store import Store
from atomese.support.arrays import Flags, Ints, distinct, ints

# A stream with no token has only its LinkTypeNode, where this value marks it and names its level.
EMPTY_STREAM_KEY = "stream-level"


class Chain(NamedTuple):
    """A stream's instances and their tokens, in order."""

    instances: Ints
    tokens: Ints


def _stored_instances(store: Store, stream: int) -> Ints:
    by_stream = compact.claims(store)
    ids = ints(list(by_stream.get(store.name_of(stream), ()) if by_stream else ()))
    return ids[store.is_alive(ids)] if len(ids) else ids


def named_instances(store: Store, stream: int) -> Ints:
    """Return the instances in the space whose names place them in this stream."""
    computed = compact.part(store, stream, 0, compact.length(store, stream))[0]
    return np.concatenate([_stored_instances(store, stream), computed[store.is_alive(computed)]])


def is_compact(store: Store, stream: int) -> bool:
    """Tell whether a stream is just its row of positions: nothing removed, and nothing stored."""
    return compact.is_whole(store, stream) and not len(_stored_instances(store, stream))


def _steps(store: Store, links: Ints) -> tuple[Ints, Ints, Ints]:
    """Keep the EvaluationLinks that lead from one instance to another, with both instances."""
    links, kinds = links[store.arities(links) == 3], list(TokenInstance._family)
    for position in (1, 2):
        links = links[np.isin(store.types(store.member(links, position)), kinds)]
    return links, store.member(links, 1), store.member(links, 2)


def steps_of(store: Store, stream: int) -> tuple[Ints, Ints, Ints]:
    return _steps(store, store.incoming_of(stream, (EVALUATION_LINK,), 0))


def is_stream(store: Store, stream: int) -> bool:
    return store.holds(stream) and bool(
        is_compact(store, stream)
        or EMPTY_STREAM_KEY in store.values_of(stream)
        or len(named_instances(store, stream))
        or len(steps_of(store, stream)[0])
    )


def irregular_streams(store: Store) -> Ints:
    """Return the LinkTypeNodes that may be streams and are not known to be compact."""

    def entries(links: Ints) -> tuple[Ints, Ints]:
        steps = _steps(store, links)[0]
        return store.member(steps, 0), steps

    def collect() -> Ints:
        index = store.index("stored steps", EVALUATION_LINK, entries)
        links = np.concatenate([ints([]), *index.values()])
        labels = store.member(links[store.is_alive(links)], 0)
        named = store.find_nodes(LINK_TYPE_NODE, list(compact.claims(store)))
        found = distinct(np.concatenate([labels, named, compact.edited_streams(store)]))
        found = found[store.is_alive(found)]
        return ints(found[store.types(found) == LINK_TYPE_NODE])

    return store.cached("irregular streams", collect, counts=False)


def surely_compact(store: Store, streams: Ints) -> Flags:
    """Tell at once which of many streams are compact. It may miss one that was edited back."""
    chained = compact.have_rows(store, streams)
    return chained & store.is_alive(streams) & ~np.isin(streams, irregular_streams(store))


def all_streams(store: Store) -> Ints:
    """Return the LinkTypeNode of every stream, oldest first."""

    def collect() -> Ints:
        doubtful = irregular_streams(store)
        valued = store.valued_ids().tolist()
        empty = ints([atom for atom in valued if EMPTY_STREAM_KEY in store.values_of(atom)])
        chained = compact.streams(store)
        found = [
            chained[store.is_alive(chained) & ~np.isin(chained, doubtful)],
            empty[store.types(empty) == LINK_TYPE_NODE],
            ints([stream for stream in doubtful.tolist() if is_stream(store, stream)]),
        ]
        return distinct(np.concatenate(found))

    return store.cached("streams", collect)


def read_part(store: Store, stream: int, start: int, stop: int) -> Chain:
    """Return a range of a stream's instances and tokens, or as much of it as there is."""
    if is_compact(store, stream):
        return Chain(*compact.part(store, stream, start, stop))
    return Chain(*(ids[start:stop] for ids in read_chain(store, stream)))


def read_chain(store: Store, stream: int) -> Chain:
    """Follow a stream's links from its first instance to its last, or say why that fails."""
    return store.cached(("chain", stream), lambda: _read_chain(store, stream), counts=False)


def _read_chain(store: Store, stream: int) -> Chain:
    def fault(what: str, instance: int) -> AtomeseValueError:
        where = clip(quote(store.name_of(int(instance))), 80)
        return AtomeseValueError(f"the stream {quote(store.name_of(stream))} has {what} {where}")

    _, lefts, rights = steps_of(store, stream)
    instances = distinct(np.concatenate([lefts, rights, named_instances(store, stream)]))
    sources, targets = instances.searchsorted(lefts), instances.searchsorted(rights)
    for ends, side in ((sources, "after"), (targets, "before")):
        if len(ends) and (degrees := np.bincount(ends)).max() > 1:
            raise fault(f"a fork: several instances come {side}", instances[degrees.argmax()])
    following, unreached = np.full(len(instances), MISSING), np.ones(len(instances), np.bool_)
    following[sources], unreached[targets] = targets, False
    firsts = unreached.nonzero()[0]
    if len(firsts) > 1:
        gap = f"a gap: it is in {len(firsts):,} parts, and nothing leads to"
        raise fault(gap, instances[firsts[1]])
    order, steps, at = [], following.tolist(), firsts.item() if len(firsts) else MISSING
    while at != MISSING:
        order.append(at)
        at = steps[at]
    if len(order) < len(instances):
        raise fault("a cycle through", np.delete(instances, ints(order))[0])
    instances = instances[ints(order)]
    tokens = _tokens_of(store, instances)
    if len(tokens) and tokens.min() == MISSING:
        raise fault("a gap: no TokenLink gives one token to", instances[tokens.argmin()])
    return Chain(instances, tokens)


def _tokens_of(store: Store, instances: Ints) -> Ints:
    """Return each instance's token. Of several, it is the one that the instance is named after."""
    rows, links = store.incoming(instances, (TOKEN_LINK,), 0)
    tokens = store.member(links, 1)
    usable = (tokens != MISSING).nonzero()[0]
    usable = usable[np.isin(store.types(tokens[usable]), list(Token._family))]
    rows, links, tokens = rows[usable], links[usable], tokens[usable]
    found, several = np.full(len(instances), MISSING), np.bincount(rows)[rows] > 1
    found[rows[~several]] = tokens[~several]
    # The last to be written wins: a computed link, or else the oldest.
    computed = compact.are_computed(links)
    for at in sorted(several.nonzero()[0], key=lambda at: (computed[at], -links[at])):
        spelled = store.name_of(instances.item(rows[at])).rpartition("@")[0]
        if spelled == store.name_of(tokens.item(at)):
            found[rows[at]] = tokens[at]
    return found

"""Making, lengthening and removing streams. Call these under `writing`."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.types import AtomType, Token
from atomese.display.printing import quote
from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import (
    EVALUATION_LINK,
    LINK_TYPE_NODE,
    MISSING,
    TOKEN_INSTANCE,
    TOKEN_LINK,
)
from atomese.storage.positions import instance_name, parse_instance_name
from atomese.storage.store import Store
from atomese.streams import chains, linked
from atomese.support.arrays import Codes, Ints, ints, ranges, run_starts

NEAREST_NEIGHBOR = "nearest-neighbor"

_RESERVED = re.compile(rf"{NEAREST_NEIGHBOR}|window-[0-9]+")
_BLOCK = 1 << 16


def pair_label(window: int | None) -> str:
    """Name the LinkTypeNode under which pairs are counted."""
    return NEAREST_NEIGHBOR if window is None else f"window-{window}"


def check_names_free(store: Store, names: list[str]) -> None:
    """Refuse names for new streams that are reserved, repeated, or the names of other things."""
    seen = set()
    for name, node in zip(names, store.find_nodes(LINK_TYPE_NODE, names).tolist(), strict=True):
        if _RESERVED.fullmatch(name):
            raise AtomeseValueError(f"{quote(name)} is reserved for pair counts; pick another name")
        if name in seen or (node != MISSING and _is_in_use(store, node)):
            raise AtomeseValueError(f"the name {quote(name)} is in use; pick another")
        seen.add(name)


def _is_in_use(store: Store, node: int) -> bool:
    return chains.is_stream(store, node) or len(store.incoming_of(node)) > 0


def add_tokens(store: Store, level: AtomType, alphabet: list[str], codes: Codes) -> Codes:
    """Add the symbols of an encoded text, and turn its codes into their ids, in place."""
    ids = store.add_nodes(level._code, alphabet).astype(np.int32)
    for first in range(0, len(codes), _BLOCK):  # `take` widens its indexes to eight bytes each.
        codes[first : first + _BLOCK] = ids.take(codes[first : first + _BLOCK])
    return codes


def start_streams(
    store: Store, names: list[str], tokens: NDArray[Any], bounds: Ints, firsts: Ints | int = 0
) -> Ints:
    """Give positions to streams that have none, from these indexes on. Return their nodes."""
    streams = store.add_nodes(LINK_TYPE_NODE, names)
    lengths = np.diff(bounds)
    firsts = np.full(len(names), firsts)
    may_have_instances = compact.have_rows(store, streams)
    claimed = compact.claims(store)
    if claimed:
        may_have_instances |= np.fromiter(map(claimed.__contains__, names), np.bool_, len(names))
    as_rows = lengths > 0
    for i in may_have_instances.nonzero()[0].tolist():
        stream = streams.item(i)
        # An instance that is there already keeps its id, so the rest are stored beside it.
        if len(linked.named_instances(store, stream)):
            as_rows[i] = False
            own = ints(tokens[bounds[i] : bounds[i + 1]])
            _store_positions(store, stream, MISSING, firsts.item(i), own)
            _check_length(store, stream, lengths[i])
    if as_rows.any():
        lengths = lengths[as_rows]
        if lengths.sum() < len(tokens):
            tokens = tokens[ranges(bounds[:-1][as_rows], lengths)]
        compact.add_rows(store, streams[as_rows], firsts[as_rows], lengths, tokens)
    return streams


def mark_empty(store: Store, stream: int, level: AtomType | None) -> None:
    """Mark a stream as empty at a level, or with None as no longer empty."""
    if level is None:
        store.delete_column(chains.EMPTY_STREAM_KEY, ints([stream]))
    else:
        store.set_value(stream, chains.EMPTY_STREAM_KEY, level._key)


def append(store: Store, stream: int, chain: chains.Chain, tokens: Codes) -> None:
    if not len(tokens):
        return
    if isinstance(chain, compact.RowChain):
        compact.append(store, stream, tokens)
    elif chain.length:
        length = chain.length
        last = chain.instance(length - 1)
        parsed = parse_instance_name(store.name_of(last))
        index = max(length, parsed[2] + 1 if parsed else 0)
        _store_positions(store, stream, last, index, ints(tokens))
        _check_length(store, stream, length + len(tokens))
    else:
        mark_empty(store, stream, None)
        start_streams(store, [store.name_of(stream)], tokens, ints([0, len(tokens)]))


def _store_positions(store: Store, stream: int, last: int, index: int, tokens: Ints) -> None:
    name = store.name_of(stream)
    names = [instance_name(t, name, i) for i, t in enumerate(store.repeated_names(tokens), index)]
    instances = store.add_nodes(TOKEN_INSTANCE, names)
    store.add_links(TOKEN_LINK, np.stack([instances, tokens], axis=1))
    path = instances if last == MISSING else np.append(last, instances)
    labels = np.full_like(path[1:], stream)
    store.add_links(EVALUATION_LINK, np.stack([labels, path[:-1], path[1:]], axis=1))


def _check_length(store: Store, stream: int, length: int) -> None:
    try:
        whole = chains.chain_of(store, stream).length == length
    except AtomeseValueError:
        whole = False
    if not whole:
        raise AtomeseValueError(
            f"other instances are already named for the stream {quote(store.name_of(stream))}; "
            "remove them, or pick another name"
        )


def own_atoms(store: Store, stream: int) -> Ints:
    """Return a stream's name, instances and links, even if it has a gap. Its tokens are shared."""
    steps, instances = linked.parts_of(store, stream)
    token_links = store.incoming(instances, (TOKEN_LINK,), 0)[1]
    return np.concatenate([[stream], steps.links, instances, token_links])


def remove_unused(store: Store, tokens: Codes) -> None:
    """Remove those of some tokens that no link holds, and that have no count and no value.

    The array is sorted in place, since it may be as long as a stream.
    """
    tokens.sort()
    unused = ints(tokens[run_starts(tokens)])
    unused = unused[~compact.are_held(store, unused)]
    candidates = [token for token in unused.tolist() if store.holds(token)]
    store.remove(ints([token for token in candidates if _is_bare_token(store, token)]))


def _is_bare_token(store: Store, atom: int) -> bool:
    is_token = store.type_of(atom) in Token._family
    return is_token and not store.count_of(atom) and not store.values_of(atom)

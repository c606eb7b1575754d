"""Making, lengthening and removing streams. Call these under `writing`."""

import re
import secrets
from operator import length_hint
from typing import Any

import numpy as np

from atomese.atoms.alphabet import encode
from atomese.atoms.types import AtomType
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
from atomese.streams import chains
from atomese.support.arrays import Ints, distinct, ints, ranges

NEAREST_NEIGHBOR = "nearest-neighbor"

_RESERVED = re.compile(rf"{NEAREST_NEIGHBOR}|window-[0-9]+")


def pair_label(window: int | None) -> str:
    """Name the LinkTypeNode under which pairs are counted."""
    return NEAREST_NEIGHBOR if window is None else f"window-{window}"


def fresh_names(count: int) -> list[str]:
    stem = "stream-" + secrets.token_hex(8)
    return [stem] if count == 1 else [f"{stem}-{i}" for i in range(count)]


def check_names_free(store: Store, names: list[str]) -> None:
    known, seen = store.find_nodes(LINK_TYPE_NODE, names), set()
    for name, node in zip(names, known.tolist(), strict=True):
        if _RESERVED.fullmatch(name):
            raise AtomeseValueError(f"{quote(name)} is reserved for pair counts; pick another name")
        if name in seen or (
            node != MISSING and (chains.is_stream(store, node) or len(store.incoming_of(node)))
        ):
            raise AtomeseValueError(f"the name {quote(name)} is in use; pick another")
        seen.add(name)


def add_tokens(store: Store, lines: list[Any], level: AtomType) -> tuple[Ints, Ints]:
    """Add the lines' symbols, and return the token at each position and the bounds of each line."""
    compact.check_room(store, sum(map(length_hint, lines)))  # Before the costly encoding.
    alphabet, codes, bounds = encode(lines, level)
    return store.add_nodes(level._code, alphabet)[codes], bounds


def start_streams(store: Store, names: list[str], tokens: Ints, bounds: Ints) -> Ints:
    """Give positions to streams that have none, and return their LinkTypeNodes."""
    streams, lengths = store.add_nodes(LINK_TYPE_NODE, names), np.diff(bounds)
    claimed, reused = compact.claims(store), compact.have_rows(store, streams).tolist()
    as_rows = lengths > 0
    for i, (name, stream) in enumerate(zip(names, streams.tolist(), strict=True)):
        # An instance that is there already keeps its id, so the rest are stored beside it.
        if (name in claimed or reused[i]) and len(chains.named_instances(store, stream)):
            as_rows[i] = False
            _store_positions(store, stream, MISSING, 0, tokens[bounds[i] : bounds[i + 1]])
            _check_length(store, stream, lengths[i])
    if as_rows.any():
        kept = tokens if as_rows.all() else tokens[ranges(bounds[:-1][as_rows], lengths[as_rows])]
        firsts = np.zeros_like(streams[as_rows])
        compact.extend(store, streams[as_rows], firsts, lengths[as_rows], kept)
    return streams


def mark_empty(store: Store, stream: int, level: AtomType | None) -> None:
    """Mark a stream as empty at a level, or with None as no longer empty."""
    values = dict(store.values_of(stream))
    values.pop(chains.EMPTY_STREAM_KEY, None)
    store.set_values(stream, values | ({chains.EMPTY_STREAM_KEY: level.name} if level else {}))


def append(store: Store, stream: int, tokens: Ints) -> None:
    if not len(tokens):
        return
    if chains.is_compact(store, stream):
        length = compact.length(store, stream)
        segment = ints([stream]), ints([length]), ints([len(tokens)])
        compact.extend(store, *segment, tokens)
    elif len(instances := chains.read_chain(store, stream).instances):
        parsed = parse_instance_name(store.name_of(instances.item(-1)))
        index = max(len(instances), parsed[2] + 1 if parsed else 0)
        _store_positions(store, stream, instances.item(-1), index, tokens)
        _check_length(store, stream, len(instances) + len(tokens))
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
        whole = len(chains.read_chain(store, stream).instances) == length
    except AtomeseValueError:
        whole = False
    if not whole:
        raise AtomeseValueError(
            f"other instances are already named for the stream {quote(store.name_of(stream))}; "
            "remove them, or pick another name"
        )


def own_atoms(store: Store, stream: int) -> Ints:
    """Return a stream's name, instances and links, even if it has a gap. Its tokens are shared."""
    steps, lefts, rights = chains.steps_of(store, stream)
    instances = distinct(np.concatenate([lefts, rights, chains.named_instances(store, stream)]))
    labels = store.incoming(instances, (TOKEN_LINK,), 0)[1]
    return np.concatenate([[stream], steps, instances, labels])

"""A store as flat columns without its removed atoms: what a copy and a snapshot are made from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import (
    EVALUATION_LINK,
    FIRST_COMPUTED,
    LINK,
    LINK_TYPE_NODE,
    MISSING,
    TOKEN_INSTANCE,
    TOKEN_LINK,
    UNORDERED,
)
from atomese.storage.positions import LABEL, STEP, Positions, atom_ids, split_ids
from atomese.storage.state import reading, writing
from atomese.storage.store import Store
from atomese.support.arrays import Flags, Ints, ints, offsets_of

_BLOCK = 1 << 20

COLUMNS = {
    "types": "<u2",
    "lengths": "<u4",
    "contents": "<u4",
    "counts": "<i8",
    "segment_streams": "<u4",
    "segment_indexes": "<u4",
    "segment_lengths": "<u4",
    "tokens": "<u4",
    "counted_ids": "<u4",
    "counted_counts": "<i8",
    "absent": "<u4",
}


@dataclass
class FlatColumns:
    """The columns of docs/reference/snapshot-format.md, except that `types` holds type codes."""

    columns: dict[str, NDArray[Any]]
    values: Mapping[int, Mapping[Any, Any]]
    metadata: dict[str, Any]


@reading
def flatten_store(store: Store) -> FlatColumns:
    """Use the result under the same lock: its counts may be the store's own."""
    table, positions = store._table, store._positions
    size, runs = table.size, _KeptRuns.of(positions)
    streams, indexes = positions.segments.places(runs.starts)
    tokens = positions.tokens.read(runs.starts, runs.lengths).view(np.uint32)
    kept = store._alive[:size].copy()
    kept[tokens] = kept[streams] = True  # They spell the names of instances.

    types, sizes = table.types[:size], np.diff(table.offsets[: size + 1])
    contents, counts = table.words[: table.offsets[size]], store._count_column[:size]
    counted = positions.counts.nonzero() + FIRST_COMPUTED
    absent = np.concatenate([(kept & ~store._alive[:size]).nonzero()[0], runs.absent])
    renumber = _Renumbering(kept, runs, positions.size)
    if renumber.moves:
        contents = contents[np.repeat(kept, sizes)]
        types, sizes, counts = types[kept], sizes[kept], counts[kept]
        members = np.repeat(types & LINK != 0, sizes)
        contents[members] = renumber(contents[members])
    columns = (
        types, sizes, contents, counts,
        renumber(streams), indexes, runs.lengths, renumber(tokens),
        renumber(counted), store.counts(counted), renumber(absent),
    )  # fmt: skip
    valued = renumber(ints(list(store._values))).tolist()
    return FlatColumns(
        {name: np.asarray(c, COLUMNS[name]) for name, c in zip(COLUMNS, columns, strict=True)},
        dict(zip(valued, map(store.values_of, store._values), strict=True)),
        store.metadata,
    )


class _KeptRuns(NamedTuple):
    """The positions whose instance is in the space, as runs in order, and their removed links."""

    starts: Ints
    lengths: Ints
    absent: Ints

    @classmethod
    def of(cls, positions: Positions) -> "_KeptRuns":
        segments, rows = positions.segments, positions.edited.items()
        whole = [*positions.plain, *(stream for stream, row in rows if row.is_whole)]
        starts, lengths, _ = positions.runs(ints(whole))
        at = positions.of_streams(ints([stream for stream, row in rows if not row.is_whole]))[0]
        at = at[positions.alive[3 * at]]
        previous = segments.previous(at)
        is_led_to = (previous != MISSING) & positions.alive[3 * previous.clip(0)]
        links = np.concatenate([atom_ids(at, LABEL), atom_ids(at[is_led_to], STEP)])
        firsts = (~is_led_to | (previous != at - 1)).nonzero()[0]
        starts = np.append(starts, at[firsts])
        lengths = np.append(lengths, np.diff(firsts, append=len(at)))
        order = starts.argsort(kind="stable")
        return cls(starts[order], lengths[order], links[~positions.alive[links - FIRST_COMPUTED]])


class _Renumbering:
    """Closes the holes among ids. It keeps their order, and so that of unordered links."""

    def __init__(self, atoms: Flags, runs: _KeptRuns, positions: int) -> None:
        self._starts, self._moved_starts = runs.starts, offsets_of(runs.lengths)
        self.moves = not (atoms.all() and self._moved_starts[-1] == positions)
        if self.moves:
            self._atoms = offsets_of(atoms).astype(np.uint32)

    def __call__(self, ids: NDArray[Any]) -> NDArray[Any]:
        if not self.moves:
            return ids
        moved, computed = ids.astype(np.uint32), ids >= FIRST_COMPUTED
        at, roles = split_ids(ints(ids[computed]))
        runs = self._starts.searchsorted(at, "right") - 1
        moved[~computed] = self._atoms[ids[~computed]]
        moved[computed] = atom_ids(self._moved_starts[runs] + at - self._starts[runs], roles)
        return moved


def _require(holds: Any, fault: str) -> None:
    if not np.all(holds):
        raise AtomeseValueError(fault)


@writing
def restore(store: Store, flat: FlatColumns) -> None:
    """Fill an empty store. Everything is checked before a kernel sees it."""
    columns = flat.columns
    types, lengths, counts = columns["types"], columns["lengths"], columns["counts"]
    _require(len(types) == len(lengths) == len(counts), "the atom columns differ in length")
    bounds = offsets_of(lengths)
    _require(bounds[-1] == len(columns["contents"]), "the lengths do not match the contents")
    _require(counts.min(initial=0) >= 0, "a count is negative")
    store._begin_change()
    store._table.reserve(len(types), len(columns["contents"]))
    store._table.intern(types, columns["contents"], bounds, add=True)
    _require(store._table.size == len(types), "an atom is listed twice")
    store._settle()
    store._alive[: len(types)], store._count_column[: len(types)] = True, counts
    store._live[0] = len(types)
    _restore_streams(store, columns)
    for first in range(0, len(types), _BLOCK):
        _check_contents(store, first, min(first + _BLOCK, len(types)))

    def atoms(ids: Any, what: str) -> Ints:
        _require(store.knows(ints(ids)), f"{what} is not an atom")
        _require(store.is_alive(ints(ids)), f"{what} is not in the space")
        return ints(ids)

    valued = atoms(list(flat.values), "an atom with values")
    store._values = {atom: dict(values) for atom, values in flat.values.items()}
    store.metadata = flat.metadata
    absent = atoms(columns["absent"], "an absent atom")
    if len(absent):
        _require(not len(store.holders(absent)), "a link holds an absent atom")
        store.remove(absent)  # This drops their times too, which the first release saved.
        atoms(valued, "an atom with values")
    counted = atoms(columns["counted_ids"], "a counted atom")
    _require(len(counted) == len(columns["counted_counts"]), "the counted columns differ in length")
    store.increment(counted, columns["counted_counts"])
    _require(all(_free_of_twins(store)), "a stream's atom is also stored")


def _restore_streams(store: Store, columns: dict[str, NDArray[Any]]) -> None:
    streams, indexes, lengths = (
        ints(columns[f"segment_{part}"]) for part in ("streams", "indexes", "lengths")
    )
    tokens, types = columns["tokens"], columns["types"]
    _require(len(streams) == len(indexes) == len(lengths), "the segment columns differ in length")
    _require((lengths > 0).all() and lengths.sum() == len(tokens), "segments do not match tokens")
    _require(streams < len(types), "a stream is not an atom")
    _require(types[streams] == LINK_TYPE_NODE, "a stream is not a LinkTypeNode")
    _require(tokens < len(types), "a stream's token is not an atom")
    _require(types[tokens] & LINK == 0, "a stream's token is a link")
    order = np.argsort(streams, kind="stable")
    follows = np.append(False, np.diff(streams[order]) == 0)[: len(order)]
    earliest = np.where(follows, np.roll((indexes + lengths)[order], 1), 0)
    _require(indexes[order] >= earliest, "a stream's segments do not follow each other")
    if len(streams):
        compact.add_rows(store, streams, indexes, lengths, tokens)


def _check_contents(store: Store, first: int, last: int) -> None:
    table = store._table
    types, lengths = table.types[first:last], np.diff(table.offsets[first : last + 1])
    words, is_link = table.words[table.offsets[first] : table.offsets[last]], types & LINK != 0
    in_link = np.repeat(is_link, lengths)
    members = words[in_link]
    owners = np.repeat(np.arange(first, last, dtype=np.uint32)[is_link], lengths[is_link])
    later = ints(members[members >= owners])
    _require((later >= FIRST_COMPUTED) & store.knows(later), "a link precedes its member")
    _require(store.is_alive(later), "a link holds an atom that no stream has")
    if (types & UNORDERED).any():
        unsorted = owners[1:][(members[1:] < members[:-1]) & (owners[1:] == owners[:-1])]
        _require(table.types[unsorted] & UNORDERED == 0, "an unordered link is out of order")
    _check_names(words[~in_link], ints(lengths[~is_link]))


def _check_names(words: NDArray[np.uint32], lengths: Ints) -> None:
    """Require whole UTF-8 characters, and then at most three bytes of padding, in each name."""
    text, bounds = words.view(np.uint8), 4 * offsets_of(lengths[lengths > 0])
    padding = text == 0xFF
    resumes = np.append(padding[:-1] & ~padding[1:], False)
    resumes[bounds[1:] - 1] = False
    _require(not resumes.any() and not padding[::4].any(), "a name is badly padded")
    _require(text[bounds[:-1]] & 0xC0 != 0x80, "a name starts inside a character")
    try:
        text.tobytes().replace(b"\xff", b" ").decode()
    except UnicodeDecodeError:
        raise AtomeseValueError("a name is not UTF-8") from None


def _free_of_twins(store: Store) -> Iterator[bool]:
    """Yield True for each kind of stored atom of which none is also a stream's computed atom."""
    if store._positions.size:
        instances = store._table.of_type(TOKEN_INSTANCE, 0, store._table.size)
        yield np.array_equal(store.find_nodes(TOKEN_INSTANCE, store.names(instances)), instances)
        for code, arity in ((TOKEN_LINK, 2), (EVALUATION_LINK, 3)):
            links = store._table.of_type(code, 0, store._table.size)
            rows = store.member_rows(links, code, arity)[1].T
            yield bool((store._positions.find_links(code, rows) < 0).all())

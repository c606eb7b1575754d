"""A store as flat columns without its removed atoms: what a copy and a snapshot are made from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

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
from atomese.storage.locking import reading, writing
from atomese.storage.positions import INSTANCE, LABEL, STEP, Positions, atom_ids, split_ids
from atomese.storage.store import Store
from atomese.storage.typed_values import Typed
from atomese.storage.value_table import ValueTable
from atomese.support.arrays import Flags, Ints, among_sorted, distinct, ints, offsets_of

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


class ValueColumn(NamedTuple):
    key: Any
    ids: NDArray[Any]  # Ascending.
    values: Typed


@dataclass
class FlatColumns:
    """The columns of docs/reference/snapshot-format.md, except that `types` holds type codes."""

    columns: dict[str, NDArray[Any]]
    loose_values: Mapping[int, Mapping[Any, Any]]
    value_columns: list[ValueColumn]
    metadata: dict[str, Any]


Renumber: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]


class _StoredAtoms(NamedTuple):
    """The first four columns, with members under their old ids, and the removed atoms there."""

    types: NDArray[Any]
    lengths: NDArray[Any]
    contents: NDArray[Any]
    counts: Ints
    absent: Ints


@reading
def flatten_store(store: Store) -> FlatColumns:
    """Use the result under the same lock: its columns may be the store's own."""
    table = store._table
    positions = store._positions
    runs = _KeptRuns.of_all(positions)
    alive = store._contents.alive[: table.size]
    kept = alive.copy()
    kept[runs.tokens] = True  # A token and a stream spell the names of instances, even if removed.
    kept[runs.streams] = True
    atoms = _StoredAtoms(
        table.types[: table.size],
        np.diff(table.offsets[: table.size + 1]),
        table.words[: table.offsets[table.size]],
        store._contents.counts[: table.size],
        (kept & ~alive).nonzero()[0],
    )
    renumber: Renumber = np.asarray
    if not (kept.all() and len(runs.tokens) == positions.size):
        renumber = partial(_renumbered, offsets_of(kept).astype(np.uint32).take, runs)
        contents = atoms.contents[np.repeat(kept, atoms.lengths)]
        atoms = _StoredAtoms(
            atoms.types[kept], atoms.lengths[kept], contents, atoms.counts[kept], atoms.absent
        )
        _renumber_members(atoms, renumber)
    counted = positions.counts.nonzero() + FIRST_COMPUTED
    columns = _columns(store, atoms, runs, counted, renumber)
    return _with_values(columns, store._contents.values.tidied(), renumber, store.metadata)


@reading
def flatten_part(store: Store, ids: Ints) -> tuple[FlatColumns, Renumber]:
    """Flatten some atoms, at a cost that follows their number, and return the map to their new ids.

    The ids are in order, and include the members of every link among them.
    """
    computed = ids[ids >= FIRST_COMPUTED]
    at, roles = split_ids(computed)
    runs = _KeptRuns.of_some(
        store._positions, at[roles == INSTANCE], lambda atoms: among_sorted(atoms, computed)
    )
    stored = distinct(np.concatenate([ids[ids < FIRST_COMPUTED], runs.tokens, runs.streams]))
    is_wanted = among_sorted(stored, ids)
    contents, bounds = store._table.contents(stored)
    counts = np.where(is_wanted, store.counts(stored), 0)
    atoms = _StoredAtoms(store.types(stored), np.diff(bounds), contents, counts, stored[~is_wanted])
    renumber = partial(_renumbered, stored.searchsorted, runs)
    _renumber_members(atoms, renumber)
    columns = _columns(store, atoms, runs, computed[store.counts(computed) != 0], renumber)
    return _with_values(columns, store._contents.values.only(ids), renumber, {}), renumber


def _with_values(
    columns: dict[str, NDArray[Any]],
    values: ValueTable,
    renumber: Renumber,
    metadata: dict[str, Any],
) -> FlatColumns:
    atoms = list(values.loose.entries)
    loose = dict(zip(renumber(ints(atoms)).tolist(), map(values.loose.of, atoms), strict=True))
    typed = [
        ValueColumn(key, renumber(column.ids.between()), column.values)
        for key, own in values.columns.items()
        for column in own
    ]
    return FlatColumns(columns, loose, typed, metadata)


def _columns(
    store: Store, atoms: _StoredAtoms, runs: "_KeptRuns", counted: Ints, renumber: Renumber
) -> dict[str, NDArray[Any]]:
    columns = {
        "types": atoms.types,
        "lengths": atoms.lengths,
        "contents": atoms.contents,
        "counts": atoms.counts,
        "segment_streams": renumber(runs.streams),
        "segment_indexes": runs.indexes,
        "segment_lengths": runs.lengths,
        "tokens": renumber(runs.tokens),
        "counted_ids": renumber(counted),
        "counted_counts": store.counts(counted),
        "absent": renumber(np.concatenate([atoms.absent, runs.absent])),
    }
    return {name: np.asarray(column, COLUMNS[name]) for name, column in columns.items()}


class _KeptRuns:
    """The positions whose instance is kept, as runs in order, and the links that they lack."""

    def __init__(self, positions: Positions, starts: Ints, lengths: Ints, absent: Ints) -> None:
        order = starts.argsort(kind="stable")
        self.starts = starts[order]
        self.lengths = lengths[order]
        self.absent = absent
        self.streams, self.indexes = positions.segments.places(self.starts)
        self.tokens = positions.tokens.read(self.starts, self.lengths).view(np.uint32)

    @classmethod
    def of_all(cls, positions: Positions) -> "_KeptRuns":
        """Take a whole row by its segments, and only a row with holes position by position."""
        edited = positions.edited.items()
        whole = [*positions.plain, *(stream for stream, row in edited if row.is_whole)]
        starts, lengths, _ = positions.runs(ints(whole))
        at = positions.of_streams(ints([stream for stream, row in edited if not row.is_whole]))[0]
        rest = cls.of_some(
            positions,
            at[positions.alive[3 * at]],
            lambda atoms: positions.alive[atoms - FIRST_COMPUTED],
        )
        starts = np.append(starts, rest.starts)
        return cls(positions, starts, np.append(lengths, rest.lengths), rest.absent)

    @classmethod
    def of_some(
        cls, positions: Positions, at: Ints, are_kept: Callable[[Ints], Flags]
    ) -> "_KeptRuns":
        previous = positions.segments.previous(at)
        is_led_to = (previous != MISSING) & are_kept(atom_ids(previous.clip(0), INSTANCE))
        links = np.concatenate([atom_ids(at, LABEL), atom_ids(at[is_led_to], STEP)])
        firsts = (~is_led_to | (previous != at - 1)).nonzero()[0]
        return cls(positions, at[firsts], np.diff(firsts, append=len(at)), links[~are_kept(links)])


def _renumbered(renumber_stored: Renumber, runs: _KeptRuns, ids: NDArray[Any]) -> NDArray[Any]:
    """Close the holes among ids. That keeps their order, and so that of unordered links."""
    moved = ids.astype(np.uint32)
    computed = ids >= FIRST_COMPUTED
    at, roles = split_ids(ints(ids[computed]))
    run = runs.starts.searchsorted(at, "right") - 1
    moved[~computed] = renumber_stored(ids[~computed])
    moved[computed] = atom_ids(offsets_of(runs.lengths)[run] + at - runs.starts[run], roles)
    return moved


def _renumber_members(atoms: _StoredAtoms, renumber: Renumber) -> None:
    is_member = np.repeat(atoms.types & LINK != 0, atoms.lengths)
    atoms.contents[is_member] = renumber(atoms.contents[is_member])


def _require(holds: Any, fault: str) -> None:
    if not np.all(holds):
        raise AtomeseValueError(fault)


@writing
def restore(store: Store, flat: FlatColumns) -> None:
    """Fill an empty store. Everything is checked before a kernel sees it."""
    columns = flat.columns
    types = columns["types"]
    lengths = columns["lengths"]
    counts = columns["counts"]
    _require(len(types) == len(lengths) == len(counts), "the atom columns differ in length")
    bounds = offsets_of(lengths)
    _require(bounds[-1] == len(columns["contents"]), "the lengths do not match the contents")
    _require(counts.min(initial=0) >= 0, "a count is negative")
    store._begin_change()
    store._table.reserve(len(types), len(columns["contents"]))
    store._table.intern(types, columns["contents"], bounds, add=True)
    _require(store._table.size == len(types), "an atom is listed twice")
    store._settle()
    store._contents.alive[: len(types)] = True
    store._contents.counts[: len(types)] = counts
    store._contents.live[0] = len(types)
    _restore_streams(store, columns)
    for first in range(0, len(types), _BLOCK):
        _check_contents(store, first, min(first + _BLOCK, len(types)))

    def atoms(ids: Any, what: str) -> Ints:
        _require(store.knows(ints(ids)), f"{what} is not an atom")
        _require(store.is_alive(ints(ids)), f"{what} is not in the space")
        return ints(ids)

    store._contents.metadata = flat.metadata
    absent = atoms(columns["absent"], "an absent atom")
    if len(absent):
        _require(not len(store.holders(absent)), "a link holds an absent atom")
        store.remove(absent)
    for key, ids, values in flat.value_columns:
        _require(len(ids) == len(values), "a column of values differs in length from its ids")
        store.set_column(key, atoms(ids, "an atom with values"), values)
    loose = flat.loose_values.values()
    valued = atoms(list(flat.loose_values), "an atom with values")
    store.update_values(
        np.repeat(valued, ints(list(map(len, loose)))),
        chain.from_iterable(loose),
        chain.from_iterable(each.values() for each in loose),
    )
    counted = atoms(columns["counted_ids"], "a counted atom")
    _require(len(counted) == len(columns["counted_counts"]), "the counted columns differ in length")
    store.increment(counted, columns["counted_counts"])
    _require(all(_free_of_twins(store)), "a stream's atom is also stored")


def _restore_streams(store: Store, columns: dict[str, NDArray[Any]]) -> None:
    streams, indexes, lengths = (
        ints(columns[f"segment_{part}"]) for part in ("streams", "indexes", "lengths")
    )
    tokens = columns["tokens"]
    types = columns["types"]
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
    types = table.types[first:last]
    lengths = np.diff(table.offsets[first : last + 1])
    words = table.words[table.offsets[first] : table.offsets[last]]
    is_link = types & LINK != 0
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
    text = words.view(np.uint8)
    bounds = 4 * offsets_of(lengths[lengths > 0])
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

"""Columns of atoms as plain data, for tables and for pandas."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.access import LINK, MISSING, Store
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.numerals import plain_number
from atomese.atoms.terms import Term, names_or_texts
from atomese.atoms.types import NumberNode, TokenInstance
from atomese.atoms.values import Key
from atomese.streams.stream import streams_at
from atomese.streams.stretches import located
from atomese.support.arrays import EXACT_IN_FLOAT, Ints, alike, group

Column: TypeAlias = AtomArray | list[tuple[Term, ...]]  # A glob's column is a list.

_TIMES_PER_READ = 30  # Reading one time alone takes as long as reading so many in a run.


def plain_cells(column: Column) -> Any:
    """Give a number for each NumberNode, a name for any other node, and Atomese for a link."""
    if isinstance(column, list):
        return [tuple(_plain(run)) for run in column]
    types = column._store.types(column._ids)
    if not (types & LINK).any() and not np.isin(types, list(NumberNode._family)).any():
        return column.names
    groups = group(column._ids)
    once = _plain(list(column[groups.firsts]))
    if _fit_an_array(once):
        return np.array(once)[groups.ids]
    return [once[number] for number in groups.ids.tolist()]


def _plain(terms: Sequence[Term]) -> list[Any]:
    cells: list[Any] = names_or_texts(terms)
    for at, term in enumerate(terms):
        number = plain_number(term.name) if term.type._is_number else None
        if number is not None:
            cells[at] = number
    return cells


def _fit_an_array(cells: list[Any]) -> bool:
    """Tell whether all the cells are numbers, and an array would keep each one exactly."""
    if not set(map(type, cells)) <= {int, float}:
        return False
    if np.array(cells).dtype.kind == "i":
        return True
    return all(abs(cell) <= EXACT_IN_FLOAT for cell in cells if type(cell) is int)


def value_cells(atoms: AtomArray, key: Key) -> Any:
    """Give each atom's value under a key, or None for one that has none; None if none has."""
    values = atoms.get_values(key)
    if isinstance(values, np.ndarray):
        return values if values.ndim == 1 else list(values)
    return values if any(value is not None for value in values) else None


def place_columns(atoms: AtomArray) -> dict[str, Any]:
    """Give the stream, position and time of each instance. Call this under `reading`.

    Other atoms get None. There is no column if no atom is in a stream, and no column of times
    unless one of the streams was given times.
    """
    store = atoms._store
    streams, positions = _places(store, atoms._current_ids())
    placed = (streams != MISSING).nonzero()[0]
    if not len(placed):
        return {}
    names = np.full(len(atoms), None)
    names[placed] = store.repeated_names(streams[placed])
    columns = {"stream": names.tolist(), "position": positions}
    if len(placed) < len(atoms):
        columns["position"] = [None if at == MISSING else at for at in positions.tolist()]
    times: list[Any] = [None] * len(atoms)
    for batch in alike(streams[placed]):
        rows = placed[batch]
        (stream,) = streams_at(atoms.space, [streams.item(rows[0])])
        if stream.times._stored:
            columns["time"] = times
            for row, time in zip(rows.tolist(), _at(stream.times, positions[rows]), strict=True):
                times[row] = time
    return columns


def _places(store: Store, ids: Ints) -> tuple[Ints, Ints]:
    """Return each atom's stream and its index there now, or MISSING for both."""
    streams, positions = np.full((2, len(ids)), MISSING)
    rows = (store.types(ids) == TokenInstance._code).nonzero()[0]
    streams[rows], positions[rows] = located(store, ids[rows])
    return streams, positions


def _at(times: Sequence[Any], positions: Ints) -> list[Any]:
    first = int(positions.min())
    stop = int(positions.max()) + 1
    if stop - first <= _TIMES_PER_READ * len(positions):
        times = list(times[first:stop])
        positions = positions - first
    return [times[position] for position in positions.tolist()]

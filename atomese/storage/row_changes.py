"""Changes to the rows of streams.

Each change first lists how it is undone. Every such step can be repeated, and can follow a change
that was cut short, so Ctrl-C may fall anywhere.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage.codes import FIRST_COMPUTED, MAX_POSITIONS, MISSING
from atomese.storage.positions import STEP, Positions, split_ids
from atomese.storage.segments import StreamRow
from atomese.support.arrays import Ints, alike, ints, ranges

Undo: TypeAlias = list[Callable[[], object]]

_MOST_ROOM = 1 << 16
_MOST_INDEXES = 1 << 32  # A snapshot holds an index in four bytes.


def add_rows(
    positions: Positions,
    undo: Undo,
    streams: Ints,
    indexes: Ints,
    lengths: Ints,
    tokens: NDArray[Any],
) -> int:
    """Give rows to streams that have none, and return how many atoms that makes.

    The runs are not empty. A stream may have several, in order of index.
    """
    segments = positions.segments
    start = positions.size
    segments.check_room(len(tokens))
    undo.append(partial(_take_back, positions, segments.count, start, start, len(tokens)))
    nodes = streams.tolist()
    undo.append(partial(_drop_rows, positions, nodes))
    new = segments.add(streams, indexes, lengths)
    _write(positions, start, tokens)
    rows_before = len(positions.plain)
    positions.plain.update(zip(nodes, new.tolist(), strict=True))
    if len(positions.plain) - rows_before < len(nodes):
        for own in alike(streams):
            if len(own) > 1:
                stops = indexes[own] + lengths[own]
                joined = stops[:-1] == indexes[own[1:]]
                segments.join(new[own[:-1]][joined], new[own[1:]][joined])
                atoms = int(3 * lengths[own].sum() - len(own) + joined.sum())
                low = indexes.item(own[0])
                high = stops.item(-1)
                row = StreamRow(tuple(new[own].tolist()), low, high, atoms, object())
                _set_row(positions, nodes[own[0]], row)
    firsts = segments.starts[new[segments.before[new] == MISSING]]
    positions.alive[3 * firsts + STEP] = False
    return 3 * len(tokens) - len(firsts)


def append(
    positions: Positions, undo: Undo, stream: int, row: StreamRow, tokens: NDArray[Any]
) -> int:
    """Add positions after a row's last instance, and return how many atoms that makes."""
    segments = positions.segments
    count = len(tokens)
    segments.check_room(count)
    if row.high + count > _MOST_INDEXES:
        raise AtomeseValueError(
            f"a stream can be given {_MOST_INDEXES:,} tokens in all; start anew"
        )
    place = segments.place_in(row, row.high - 1)
    start = segments.at(row, row.high - 1) + 1
    last = row.segments[place]
    own = row.segments
    limit = segments.starts.item(last + 1) if last + 1 < segments.count else MAX_POSITIONS
    # Removed positions at the end are left as they are, so that their atoms keep their names.
    is_open = start == segments.stops.item(last) and segments.after.item(last) == MISSING
    fits = is_open and start + count <= limit
    first = start if fits else segments.size
    undo.append(partial(_take_back, positions, segments.count, segments.size, first, count))
    undo.append(partial(_set_end, positions, last, segments.stops[last], segments.after[last]))
    undo.append(partial(_set_row, positions, stream, row))
    if fits:
        segments.stops[last] = start + count
        segments.size = max(segments.size, start + count)
    else:
        new = segments.add(ints([stream]), ints([row.high]), ints([count])).item()
        segments.stops[last] = start
        own = (*own[: place + 1], new)
        segments.join(last, new)
        if is_open and place:  # Streams that grow in turn would need a segment for each symbol.
            room = min(2 * (start - segments.starts.item(last)), _MOST_ROOM)
            segments.size = min(segments.size + room, MAX_POSITIONS)
    _write(positions, first, tokens)
    longer = StreamRow(own, row.low, row.high + count, row.atoms + 3 * count, row.origin)
    _set_row(positions, stream, longer)
    return 3 * count


def switch(positions: Positions, undo: Undo, ids: Ints, alive: bool) -> Ints:
    """Add distinct computed atoms that were removed, or the reverse. Return their streams."""
    streams, indexes = positions.segments.places(split_ids(ids)[0])
    undo.append(partial(positions.alive.__setitem__, ids - FIRST_COMPUTED, not alive))
    positions.alive[ids - FIRST_COMPUTED] = alive
    positions.removed += 0 if alive else len(ids)
    changed = []
    for own in alike(streams):
        stream = streams.item(own[0])
        row = positions.row(stream)
        assert row is not None, "an atom outside every row"
        undo.append(partial(_set_row, positions, stream, row))
        if alive:
            low = min(row.low, int(indexes[own].min()))
            high = max(row.high, int(indexes[own].max()) + 1)
            _set_row(
                positions,
                stream,
                StreamRow(row.segments, low, high, row.atoms + len(own), object()),
            )
        else:
            _set_row(positions, stream, _without(positions, row, len(own)))
        changed.append(stream)
    return ints(changed)


def drop(positions: Positions, undo: Undo, stream: int, row: StreamRow) -> None:
    """Remove all the atoms of a whole row, without listing them."""
    starts, lengths = positions.segments.between(row, row.low, row.high)

    def flag(alive: bool) -> None:
        for start, stop in zip(starts.tolist(), (starts + lengths).tolist(), strict=True):
            positions.alive.write(3 * start, 3 * stop, alive)
        positions.alive[3 * starts[:1] + STEP] = False
        _set_row(positions, stream, row if alive else None)

    undo.append(partial(flag, True))
    flag(False)
    positions.removed += row.atoms


def _without(positions: Positions, row: StreamRow, atoms: int) -> StreamRow | None:
    """Return what is left of a row after some of its atoms were removed."""
    if atoms == row.atoms:
        return None
    low = _outermost(positions, row, first=True)
    high = _outermost(positions, row, first=False) + 1
    origin = row.origin if high == row.high else object()
    return StreamRow(row.segments, low, high, row.atoms - atoms, origin)


def _outermost(positions: Positions, row: StreamRow, *, first: bool) -> int:
    """Return the index of the first or the last instance in the space, searching from that end."""
    segments = positions.segments
    for index in (row.low, row.low + 1) if first else (row.high - 1,):
        position = segments.at(row, index)
        if position != MISSING and positions.alive.item(3 * position):
            return index
    width = 1
    found = ints([])
    while not len(found):
        width *= 8
        start = row.low if first else row.high - width
        near = ranges(*segments.between(row, start, start + width))
        found = near[positions.alive[3 * near]]
    return segments.place_of(found.item(0 if first else -1))[1]


def _write(positions: Positions, start: int, tokens: NDArray[Any]) -> None:
    stop = start + len(tokens)
    positions.tokens.write(start, stop, tokens)
    positions.alive.write(3 * start, 3 * stop, True)
    positions.note_written(start, stop)


def _take_back(positions: Positions, segments: int, size: int, start: int, count: int) -> None:
    """Undo a `_write`, and the adding of any segments for it."""
    positions.segments.count = segments
    positions.segments.size = size
    positions.tokens.write(start, start + count, MISSING)
    positions.alive.write(3 * start, 3 * (start + count), False)
    positions.drop_token_index()


def _set_end(positions: Positions, segment: int, stop: int, after: int) -> None:
    positions.segments.stops[segment] = stop
    positions.segments.after[segment] = after


def _set_row(positions: Positions, stream: int, row: StreamRow | None) -> None:
    positions.plain.pop(stream, None)
    if row is None:
        positions.edited.pop(stream, None)
    else:
        positions.edited[stream] = row


def _drop_rows(positions: Positions, streams: list[int]) -> None:
    for stream in streams:
        _set_row(positions, stream, None)

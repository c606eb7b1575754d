"""Streams as one array of token ids, from which their atoms are computed.

Position `p` stands for three atoms, with ids from `FIRST_COMPUTED + 3 * p`: its TokenInstance, its
TokenLink, and the EvaluationLink from the position before. A stream is a chain of segments of the
array, so that any stream can grow. Positions are never moved or reused.
"""

import copy
import re
from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from atomese.errors import AtomeseValueError
from atomese.storage.codes import (
    EVALUATION_LINK,
    FIRST_COMPUTED,
    MAX_POSITIONS,
    MISSING,
    TOKEN_INSTANCE,
    TOKEN_LINK,
)
from atomese.support.arrays import Flags, Ints, grown, ints, offsets_of, ranges
from atomese.support.multimap import Multimap

INSTANCE, LABEL, STEP = range(3)  # The roles of a position's atoms.
ROLE_TYPES = np.array([TOKEN_INSTANCE, TOKEN_LINK, EVALUATION_LINK], np.uint16)
ROLE_ARITIES = np.array([0, 2, 3])

_SEGMENT_COLUMNS = ("streams", "indexes", "before", "after")
_PLACE = re.compile(r"((?:[^%]|%25|%40)*):(0|[1-9][0-9]{0,9})")


def instance_name(token: str, stream: str, index: int) -> str:
    """Name an instance. The stream's `@` is escaped, so that no two instances share a name."""
    return f"{token}@{stream.replace('%', '%25').replace('@', '%40')}:{index}"


def parse_instance_name(name: str) -> tuple[str, str, int] | None:
    token, at, place = name.rpartition("@")
    if at and (match := _PLACE.fullmatch(place)):
        return token, match[1].replace("%40", "@").replace("%25", "%"), int(match[2])
    return None


def atom_ids(positions: Ints, role: int | Ints) -> Ints:
    return np.where(positions < 0, MISSING, 3 * positions + (role + FIRST_COMPUTED))


def split_ids(ids: Ints) -> tuple[Ints, Ints]:
    """Return the position and the role of each computed atom."""
    return np.divmod(ids - FIRST_COMPUTED, 3)


class Positions:
    def __init__(self) -> None:
        self.tokens: NDArray[np.uint32] = np.zeros(0, np.uint32)
        self.alive: Flags = np.zeros(0, np.bool_)
        self.counts: Ints = np.zeros(0, np.int64)  # Empty until an atom here is counted.
        self.segment_count = 0
        self.starts: Ints = np.zeros(1, np.int64)  # per segment, and then the number of positions
        self.streams: Ints = np.zeros(0, np.int64)  # its stream's LinkTypeNode
        self.indexes: Ints = np.zeros(0, np.int64)  # where in that stream it starts
        self.before: Ints = np.zeros(0, np.int64)  # the position that leads to its first
        self.after: Ints = np.zeros(0, np.int64)  # the position that follows its last
        self.chains: dict[int, list[int]] = {}  # each stream's segments
        self.edited: set[int] = set()  # streams that have had an atom removed
        self.restarted: set[int] = set()  # streams whose name an earlier, removed one had
        self._by_token = Multimap()

    @property
    def size(self) -> int:
        return self.starts.item(self.segment_count)

    @property
    def counted(self) -> bool:
        return len(self.counts) > 0

    def copy(self) -> "Positions":
        twin = copy.copy(self)
        for column in ("tokens", "alive", "counts", "starts", *_SEGMENT_COLUMNS):
            setattr(twin, column, getattr(self, column).copy())
        twin.chains = {stream: list(chain) for stream, chain in self.chains.items()}
        twin.edited, twin._by_token = set(self.edited), copy.copy(self._by_token)
        twin.restarted = set(self.restarted)
        return twin

    def check_room(self, more: int) -> None:
        if self.size + more > MAX_POSITIONS:
            raise AtomeseValueError(f"a space holds at most {MAX_POSITIONS:,} stream positions")

    def extend(
        self, streams: Ints, indexes: Ints, lengths: Ints, tokens: NDArray[np.uint32]
    ) -> int:
        """Add non-empty segments, and return how many atoms that makes.

        A segment at index 0 starts its stream afresh; any other continues it.
        """
        size, count = self.size, self.segment_count
        end = size + len(tokens)
        self.check_room(len(tokens))
        self.tokens = grown(self.tokens, end, size)
        self.alive = grown(self.alive, 3 * end, 3 * size)
        if self.counted:
            self.counts = grown(self.counts, 3 * end, 3 * size)
        starts = size + offsets_of(lengths)
        firsts = starts[:-1][indexes == 0]
        self.tokens[size:end] = tokens
        self.alive[3 * size : 3 * end] = True
        self.alive[3 * firsts + STEP] = False
        if len(streams) == 1 and indexes[0] and self.chains[streams.item()][-1] == count - 1:
            self.starts[count] = end
        else:
            self._add_segments(streams, indexes, starts)
            afresh = self.edited.intersection(streams[indexes == 0].tolist() if self.edited else ())
            self.restarted |= afresh
            self.edited -= afresh
        return 3 * len(tokens) - len(firsts)

    def _add_segments(self, streams: Ints, indexes: Ints, starts: Ints) -> None:
        first, last = self.segment_count, self.segment_count + len(streams)
        self.starts = grown(self.starts, last + 1, first + 1)
        for column in _SEGMENT_COLUMNS:
            setattr(self, column, grown(getattr(self, column), last, first))
        self.starts[first : last + 1] = starts
        self.streams[first:last], self.indexes[first:last] = streams, indexes
        self.segment_count = last
        self._chain_from(first)

    def _chain_from(self, first: int) -> None:
        new = slice(first, self.segment_count)
        self.before[new] = self.after[new] = MISSING
        places = zip(self.streams[new].tolist(), self.indexes[new].tolist(), strict=True)
        for segment, (stream, index) in enumerate(places, first):
            if index == 0:
                self.chains[stream] = [segment]
            else:
                last = self.chains[stream][-1]
                self.before[segment] = self.starts[last + 1] - 1
                self.after[last] = self.starts[segment]
                self.chains[stream].append(segment)

    def truncate(self, size: int, segment_count: int) -> None:
        """Undo every `extend` since there were this many positions and segments."""
        if self.counted:
            self.counts[3 * size :] = 0
        self.segment_count, self.starts[segment_count] = segment_count, size
        self.edited |= self.restarted
        self.chains, self._by_token = {}, Multimap()
        self._chain_from(0)

    def length(self, stream: int) -> int:
        if stream not in self.chains:
            return 0
        last = self.chains[stream][-1]
        return self.indexes.item(last) + self.starts.item(last + 1) - self.starts.item(last)

    def at(self, stream: int, index: int) -> int:
        """Return the position at an index of a stream, or MISSING."""
        if index >= self.length(stream):
            return MISSING
        chain = self.chains[stream]
        segment = chain[bisect_right(chain, index, key=self.indexes.item) - 1]
        return self.starts.item(segment) + index - self.indexes.item(segment)

    def between(self, stream: int, start: int, stop: int) -> Ints:
        """Return the positions of a range of a stream's indexes."""
        chain = self.chains.get(stream, [])
        first = max(bisect_right(chain, start, key=self.indexes.item) - 1, 0)
        segments = ints(chain[first : bisect_right(chain, stop, key=self.indexes.item)])
        shift = self.starts[segments] - self.indexes[segments]
        starts = np.maximum(self.starts[segments], start + shift)
        stops = np.minimum(self.starts[segments + 1], stop + shift)
        return ranges(starts, np.maximum(stops - starts, 0))

    def of_stream(self, stream: int) -> Ints:
        return self.between(stream, 0, self.length(stream))

    def of_streams(self, streams: Ints) -> tuple[Ints, Ints]:
        """Return the positions of whole streams end to end, and the bounds of each stream's."""
        chains = [self.chains[stream] for stream in streams.tolist()]
        segments = ints([segment for chain in chains for segment in chain])
        lengths = self.starts[segments + 1] - self.starts[segments]
        bounds = offsets_of(lengths)[offsets_of(list(map(len, chains)))]
        return ranges(self.starts[segments], lengths), bounds

    def segment_of(self, positions: Ints) -> Ints:
        return self.starts[: self.segment_count].searchsorted(positions, "right") - 1

    def places(self, positions: Ints) -> tuple[Ints, Ints]:
        """Return the stream of each position, and its index there."""
        segments = self.segment_of(positions)
        return self.streams[segments], self.indexes[segments] + positions - self.starts[segments]

    def previous(self, positions: Ints) -> Ints:
        segments = self.segment_of(positions)
        return np.where(positions == self.starts[segments], self.before[segments], positions - 1)

    def next(self, positions: Ints) -> Ints:
        segments = self.segment_of(positions)
        at_end = positions + 1 == self.starts[segments + 1]
        return np.where(at_end, self.after[segments], positions + 1)

    def member(self, ids: Ints, place: int) -> Ints:
        """Return one member of each computed atom, or MISSING where it has none there."""
        positions, roles = split_ids(ids)
        found = np.full(len(ids), MISSING)
        labels, steps = roles == LABEL, roles == STEP
        if place == 0:
            found[labels] = ids[labels] - LABEL
            found[steps] = self.streams[self.segment_of(positions[steps])]
        elif place == 1:
            found[labels] = self.tokens[positions[labels]]
            found[steps] = atom_ids(self.previous(positions[steps]), INSTANCE)
        elif place == 2:
            found[steps] = ids[steps] - STEP
        return found

    def find_links(self, code: int, rows: Ints) -> Ints:
        """Return the computed link that each row of members spells, or MISSING."""
        found = np.full(len(rows), MISSING)
        shapes = {(TOKEN_LINK, 2): (LABEL, 0), (EVALUATION_LINK, 3): (STEP, 2)}
        if shape := shapes.get((code, rows.shape[1])):
            role, own_instance = shape
            at = self._instances_among(rows[:, own_instance])
            links = rows[at, own_instance] + role
            for place in range(rows.shape[1]):
                same = self.member(links, place) == rows[at, place]
                at, links = at[same], links[same]
            found[at] = links
        return found

    def _streams_among(self, ids: Ints) -> Ints:
        if len(ids) > max(self.segment_count, 100):
            return np.isin(ids, self.streams[: self.segment_count]).nonzero()[0]
        return ints([i for i, each in enumerate(ids.tolist()) if each in self.chains])

    def _instances_among(self, ids: Ints) -> Ints:
        at = (ids >= FIRST_COMPUTED).nonzero()[0]
        return ints(at[split_ids(ids[at])[1] == INSTANCE])

    def incoming(self, ids: Ints, code: int, place: int) -> tuple[Ints, Ints]:
        """Return the computed links, removed or not, that hold each atom at one place."""
        if (code, place) == (TOKEN_LINK, 1):
            rows, positions = self._token_index().get(ids)
            return rows, atom_ids(positions, LABEL)
        if (code, place) == (EVALUATION_LINK, 0):
            named = self._streams_among(ids)
            positions, bounds = self.of_streams(ids[named])
            return np.repeat(named, np.diff(bounds)), atom_ids(positions, STEP)
        rows = self._instances_among(ids)
        if (code, place) == (TOKEN_LINK, 0):
            return rows, ids[rows] + LABEL
        if (code, place) == (EVALUATION_LINK, 2):
            return rows, ids[rows] + STEP
        if (code, place) == (EVALUATION_LINK, 1):
            return rows, atom_ids(self.next(split_ids(ids[rows])[0]), STEP)
        return rows[:0], rows[:0]

    def incoming_sizes(self, ids: Ints, code: int, place: int) -> Ints:
        """Bound the sizes of `incoming` from above, without listing a hub's links."""
        if (code, place) == (TOKEN_LINK, 1):
            return self._token_index().sizes(ids)
        if (code, place) == (EVALUATION_LINK, 0):
            named, sizes = self._streams_among(ids), np.zeros(len(ids), np.int64)
            sizes[named] = [self.length(stream) for stream in ids[named].tolist()]
            return sizes
        return np.bincount(self.incoming(ids, code, place)[0], minlength=len(ids))

    def _token_index(self) -> Multimap:
        return self._by_token.catch_up(
            self.size, lambda start, stop: (ints(self.tokens[start:stop]), np.arange(start, stop))
        )

"""Streams as one column of token ids, from which their atoms are computed.

Position `p` stands for three atoms, with ids from `FIRST_COMPUTED + 3 * p`: its TokenInstance, its
TokenLink, and the EvaluationLink from the position before. A stream's positions are its row. This
module reads them, and `row_changes` changes them.
"""

import copy
import re
import weakref
from itertools import repeat

import numpy as np

from atomese.errors import AtomeseKeyError
from atomese.storage.codes import (
    EVALUATION_LINK,
    FIRST_COMPUTED,
    MISSING,
    TOKEN_INSTANCE,
    TOKEN_LINK,
)
from atomese.storage.paged import PAGE, PAGE_BITS, Paged
from atomese.storage.segments import Segments, StreamRow
from atomese.support.arrays import Codes, Flags, Ints, ints, offsets_of, ranges
from atomese.support.multimap import Multimap

INSTANCE, LABEL, STEP = range(3)  # The roles of a position's atoms.
ROLE_TYPES = np.array([TOKEN_INSTANCE, TOKEN_LINK, EVALUATION_LINK], np.uint16)
ROLE_ARITIES = np.array([0, 2, 3])

_PLACE = re.compile(r"((?:[^%]|%25|%40)*):(0|[1-9][0-9]{0,9})")
_PAGES_AT_ONCE = 1 << 10
_FEWEST_TO_FREE = 16 * PAGE  # Atoms, which are 38 kB.


def instance_name(token: str, stream: str, index: int) -> str:
    """Name an instance. The stream's `@` is escaped, so that no two instances share a name."""
    return f"{token}@{stream.replace('%', '%25').replace('@', '%40')}:{index}"


def parse_instance_name(name: str) -> tuple[str, str, int] | None:
    token, at, place = name.rpartition("@")
    match = _PLACE.fullmatch(place)
    if at and match:
        return token, match[1].replace("%40", "@").replace("%25", "%"), int(match[2])
    return None


def atom_ids(positions: Ints, role: int | Ints) -> Ints:
    return np.where(positions < 0, MISSING, 3 * positions + (role + FIRST_COMPUTED))


def split_ids(ids: Ints) -> tuple[Ints, Ints]:
    """Return the position and the role of each computed atom."""
    return np.divmod(ids - FIRST_COMPUTED, 3)


class Positions:
    """The tokens, flags and counts of all positions, and the row of each stream.

    A stream has a row while one of its computed instances is in the space. The tokens of removed
    positions are freed in time. A removed atom still has its name then, because each handle on one
    keeps alive the `tokens` of its day, which later columns know weakly.
    """

    def __init__(self) -> None:
        self.tokens = Paged(np.int32, MISSING)
        self.alive, self.counts = Paged(np.bool_), Paged(np.int64)  # Three entries to a position.
        self.segments = Segments()
        self.plain: dict[int, int] = {}  # The only segment of each row that is as it was added.
        self.edited: dict[int, StreamRow] = {}  # All other rows.
        self.removed = 0  # About how many atoms were removed since pages were last freed.
        self._earlier_tokens: list[weakref.ref[Paged]] = []
        self._by_token: Multimap | None = None
        self._written: list[tuple[int, int]] = []  # Ranges for `_by_token` to catch up with.

    @property
    def size(self) -> int:
        return self.segments.size

    def copy(self) -> "Positions":
        return self._with(self.tokens.fork(), self.alive.fork(), self.counts.fork())

    def are_worth_freeing(self) -> bool:
        """Tell whether a third of the atoms that take memory were removed, and enough to matter."""
        enough = self.removed >= max(_FEWEST_TO_FREE, self.segments.count)
        return enough and self.removed >= PAGE * self.tokens.page_count

    def without_empty_pages(self) -> "Positions":
        """Return a copy that has forgotten each page of positions whose atoms were all removed."""
        pages = self.alive.pages()
        flagged = pages[self.alive.any_in(pages)]
        twin = self._with(
            self.tokens.only(flagged // 3), self.alive.only(flagged), self.counts.only(flagged)
        )
        twin.removed = 0
        twin.drop_token_index()
        return twin

    def _with(self, tokens: Paged, alive: Paged, counts: Paged) -> "Positions":
        twin = copy.copy(self)
        twin.tokens = tokens
        twin.alive = alive
        twin.counts = counts
        twin.segments = self.segments.copy()
        twin.plain = self.plain.copy()
        twin.edited = self.edited.copy()
        earlier = [each for each in self._earlier_tokens if each() is not None]
        twin._earlier_tokens = [*earlier, weakref.ref(self.tokens)]
        twin._by_token = copy.copy(self._by_token)
        twin._written = self._written.copy()
        return twin

    def row(self, stream: int) -> StreamRow | None:
        segment = self.plain.get(stream)
        return self.edited.get(stream) if segment is None else self.segments.row_of(segment)

    def have_rows(self, streams: Ints) -> Flags:
        listed = streams.tolist()
        found = np.fromiter(map(self.plain.__contains__, listed), np.bool_, len(listed))
        if self.edited:
            found |= np.fromiter(map(self.edited.__contains__, listed), np.bool_, len(listed))
        return found

    def at(self, stream: int, index: int) -> int:
        """Return the position at an index of a stream, or MISSING, also if it was forgotten."""
        row = self.row(stream)
        position = MISSING if row is None else self.segments.at(row, index)
        return MISSING if position < 0 or self.tokens.item(position) < 0 else position

    def runs(self, streams: Ints) -> tuple[Ints, Ints, Ints]:
        """Return the starts and lengths of the runs in these rows, and the bounds of each row's.

        A row is taken from its first instance in the space to its last, with any holes.
        """
        segments = self.segments
        sole = np.fromiter(map(self.plain.get, streams.tolist(), repeat(MISSING)), np.int64)
        edited = {}
        for i in (sole == MISSING).nonzero()[0].tolist():
            row = self.edited[streams.item(i)]
            edited[i] = segments.between(row, row.low, row.high)
        counts = np.ones(len(streams), np.int64)
        counts[list(edited)] = [len(starts) for starts, _ in edited.values()]
        bounds = offsets_of(counts)
        each = np.repeat(sole, counts)
        starts = segments.starts[each]
        lengths = segments.stops[each] - segments.starts[each]
        for i, runs in edited.items():
            starts[bounds[i] : bounds[i + 1]], lengths[bounds[i] : bounds[i + 1]] = runs
        return starts, lengths, bounds

    def of_streams(self, streams: Ints) -> tuple[Ints, Ints]:
        """Return the positions of whole rows end to end, and the bounds of each row's."""
        starts, lengths, bounds = self.runs(streams)
        return ranges(starts, lengths), offsets_of(lengths)[bounds]

    def tokens_at(self, positions: Ints) -> Ints:
        """Return the token at each position, even if it was removed."""
        tokens = ints(self.tokens[positions])
        if len(tokens) and tokens.min() == MISSING:
            for earlier in self._earlier_tokens:
                column = earlier()
                if column is not None:
                    tokens = np.where(tokens == MISSING, column[positions], tokens)
            if tokens.min() == MISSING:
                raise AtomeseKeyError(
                    "this part of a stream was removed, and its tokens were freed"
                )
        return tokens

    def token_at(self, position: int) -> int:
        token: int = self.tokens.item(position)
        return self.tokens_at(ints([position])).item() if token == MISSING else token

    def ids(self, roles: Flags) -> Ints:
        """Return the atoms in the space that have one of the flagged roles."""
        at = self.alive.nonzero() if roles.any() else ints([])
        return (at if roles.all() else at[roles[at % 3]]) + FIRST_COMPUTED

    def role_counts(self) -> Ints:
        """Count the atoms in the space that have each role."""
        counts = np.zeros(3, np.int64)
        pages = self.tokens.pages()
        for first in range(0, len(pages), _PAGES_AT_ONCE):
            starts = 3 * PAGE * pages[first : first + _PAGES_AT_ONCE]
            flags = self.alive.read(starts, np.full_like(starts, 3 * PAGE))
            counts += [np.count_nonzero(flags[role::3]) for role in range(3)]
        return counts

    def held_tokens(self) -> Codes:
        """Return the token of each TokenLink that is in the space."""
        starts = self.tokens.pages() << PAGE_BITS
        lengths = np.full_like(starts, PAGE)
        labelled = self.alive.read(3 * starts, 3 * lengths)[LABEL::3]
        return self.tokens.read(starts, lengths).compress(labelled)

    def member(self, ids: Ints, place: int) -> Ints:
        """Return one member of each computed atom, or MISSING where it has none there."""
        positions, roles = split_ids(ids)
        found = np.full(len(ids), MISSING)
        labels = roles == LABEL
        steps = roles == STEP
        if place == 0:
            found[labels] = ids[labels] - LABEL
            found[steps] = self.segments.streams[self.segments.of(positions[steps])]
        elif place == 1:
            found[labels] = self.tokens_at(positions[labels])
            found[steps] = atom_ids(self.segments.previous(positions[steps]), INSTANCE)
        elif place == 2:
            found[steps] = ids[steps] - STEP
        return found

    def members_of(self, atom: int) -> list[int]:
        position, role = divmod(atom - FIRST_COMPUTED, 3)
        if role == STEP:
            previous = FIRST_COMPUTED + 3 * self.segments.previous_of(position)
            return [self.segments.place_of(position)[0], previous, atom - STEP]
        return [atom - LABEL, self.token_at(position)] if role == LABEL else []

    def find_links(self, code: int, rows: Ints) -> Ints:
        """Return the computed link that each row of members spells, or MISSING."""
        found = np.full(len(rows), MISSING)
        shapes = {(TOKEN_LINK, 2): (LABEL, 0), (EVALUATION_LINK, 3): (STEP, 2)}
        shape = shapes.get((code, rows.shape[1]))
        if shape:
            role, own_instance = shape
            at = self._instances_among(rows[:, own_instance])
            links = rows[at, own_instance] + role
            for place in range(rows.shape[1]):
                same = self.member(links, place) == rows[at, place]
                at = at[same]
                links = links[same]
            found[at] = links
        return found

    def _streams_among(self, ids: Ints) -> Ints:
        at = np.arange(len(ids))
        if len(ids) > max(self.segments.count, 100):
            at = np.isin(ids, self.segments.streams[: self.segments.count]).nonzero()[0]
        return ints(at[self.have_rows(ids[at])])

    def _instances_among(self, ids: Ints) -> Ints:
        at = (ids >= FIRST_COMPUTED).nonzero()[0]
        return ints(at[split_ids(ids[at])[1] == INSTANCE])

    def incoming(self, ids: Ints, code: int, place: int) -> tuple[Ints, Ints]:
        """Return the computed links, removed or not, that hold each atom at one place."""
        if (code, place) == (TOKEN_LINK, 1) and (ids < FIRST_COMPUTED).any():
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
            return rows, atom_ids(self.segments.next(split_ids(ids[rows])[0]), STEP)
        return rows[:0], rows[:0]

    def incoming_of(self, atom: int, places: list[tuple[int, int]]) -> list[int]:
        """Return the computed links in the space that hold one computed atom, in order of id."""
        position, role = divmod(atom - FIRST_COMPUTED, 3)
        if role != INSTANCE:
            return []
        links = []
        holds = self.alive.item
        if (TOKEN_LINK, 0) in places and holds(3 * position + LABEL):
            links.append(atom + LABEL)
        if (EVALUATION_LINK, 2) in places and holds(3 * position + STEP):
            links.append(atom + STEP)
        following = self.segments.next_of(position)
        if (EVALUATION_LINK, 1) in places and following >= 0 and holds(3 * following + STEP):
            links.append(FIRST_COMPUTED + 3 * following + STEP)
        return links

    def incoming_sizes(self, ids: Ints, code: int, place: int) -> Ints:
        """Bound the sizes of `incoming` from above, without listing a hub's links."""
        if (code, place) == (TOKEN_LINK, 1):
            return self._token_index().sizes(ids)
        if (code, place) == (EVALUATION_LINK, 0):
            named = self._streams_among(ids)
            sizes = np.zeros(len(ids), np.int64)
            _, lengths, bounds = self.runs(ids[named])
            sizes[named] = np.diff(offsets_of(lengths)[bounds])
            return sizes
        return np.bincount(self.incoming(ids, code, place)[0], minlength=len(ids))

    def note_written(self, start: int, stop: int) -> None:
        """Tell the index of tokens about new positions, or drop an index that nobody reads."""
        if len(self._written) > PAGE + self.size // 64:
            self.drop_token_index()
        if self._by_token is not None:
            self._written.append((start, stop))

    def drop_token_index(self) -> None:
        self._by_token = None
        self._written = []

    def _token_index(self) -> Multimap:
        def scan(first: int, last: int) -> tuple[Ints, Ints]:
            starts, stops = ints(self._written[first:last]).T
            tokens = ints(self.tokens.read(starts, stops - starts))
            return tokens[tokens >= 0], ranges(starts, stops - starts)[tokens >= 0]

        if self._by_token is None:
            starts = (self.tokens.pages() << PAGE_BITS).tolist()
            self._written = [(start, start + PAGE) for start in starts]
            self._by_token = Multimap()
        return self._by_token.catch_up(len(self._written), scan)

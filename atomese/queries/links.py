"""The constraint that a link pattern makes: finding its links, and taking them apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.atom import atom_of
from atomese.atoms.types import AtomType, LinkTypeNode, PredicateNode
from atomese.queries.bindings import Bindings, constant, rows_by_arity
from atomese.queries.memory import Room
from atomese.queries.solving import SHAPE_CHECK, Constraint, Search, Step
from atomese.support.arrays import (
    LOW_32,
    Flags,
    Ints,
    distinct,
    ints,
    joined,
    offsets_of,
    ranges,
    run_starts,
)

_LABEL_CODES = (LinkTypeNode._code, PredicateNode._code)


def _is_label(store: Store, atom: int) -> bool:
    """Tell whether an atom names a relation, and so is likely to be held by very many links."""
    return atom != MISSING and store.type_of(atom) in _LABEL_CODES


@dataclass(eq=False)
class LinkPattern(Constraint):
    """The atom in `slot` is a link of exactly this type, over the atoms in `members`."""

    slot: int
    type: AtomType
    members: tuple[int, ...]
    globs: frozenset[int]

    @property
    def slots(self) -> frozenset[int]:
        return frozenset([self.slot, *self.members])

    def check(self, search: Search, table: Bindings) -> Step | None:
        if self.slot in table:
            if self.type.is_unordered:
                return Step(SHAPE_CHECK, lambda: self._fitting(search, table), self._draws())
            if self.globs:
                return Step(SHAPE_CHECK, lambda: self._fitting(search, table), (_Spread(self),))
            return Step(SHAPE_CHECK, lambda: self.take_apart(search.store, table))
        if all(member in table for member in self.members):
            return Step(SHAPE_CHECK, lambda: self._look_up(search, table))
        return None

    def meet_alone(self, search: Search, table: Bindings) -> Bindings | None:
        if table.columns or self.globs or self.type.is_unordered:
            return None
        store = search.store
        anchor = None
        for position, member in enumerate(self.members):
            if member < 0 and not _is_label(store, constant(member)):
                if anchor is not None:
                    return None
                anchor = position
        if anchor is None:
            return None
        atom = constant(self.members[anchor])
        if atom == MISSING:
            return Bindings(0)
        links = store.incoming_of(atom, (self.type._code,), anchor)
        return self.take_apart(store, Bindings(len(links), {self.slot: links}), anchor)

    def size(self, search: Search) -> int:
        """Bound the number of links that fit, by their type and by their constants."""
        sizes = [self._holding(search, *place) for place in self._places() if place[0] < 0]
        return min(sizes) if sizes else search.population(frozenset([self.type._code]))

    def _holding(self, search: Search, member: int, position: int | None) -> int:
        """Bound the number of links of this type that hold a constant at a position."""
        where = (self.type._code,), position
        weigh = partial(search.store.incoming_sizes, ints([constant(member)]), *where)
        return int(search.once((member, where), weigh)[0])

    def _look_up(self, search: Search, table: Bindings) -> Bindings:
        links = np.empty(table.size, np.int64)
        columns = [(table[member], member in self.globs) for member in self.members]
        for at, rows in rows_by_arity(table.size, columns, search.glob_runs):
            links[at] = search.store.find_links(self.type._code, rows)
        return table.bind(self.slot, links).keep(links != MISSING)

    def _fitting(self, search: Search, table: Bindings) -> Bindings:
        links = table[self.slot]
        spare = search.store.arities(links) - len(self.singles)
        fits = spare >= 0 if self.globs else spare == 0
        return table.keep(fits & (search.store.types(links) == self.type._code))

    def take_apart(self, store: Store, table: Bindings, trusted: int | None = None) -> Bindings:
        """Keep the rows whose link fits this ordered pattern of no glob, and ground its members.

        The member at the position `trusted` is not checked, since the links were found by it.
        """
        links = table.columns[self.slot]
        fitting, members = store.member_rows(links, self.type._code, len(self.members))
        if len(fitting) < table.size:
            table = table.take(fitting)
        columns = table.columns.copy()
        agree: Flags | None = None
        for position, member in enumerate(self.members):
            if member >= 0 and member not in columns:
                columns[member] = members[position]
            elif position != trusted:
                same = members[position] == (constant(member) if member < 0 else columns[member])
                agree = same if agree is None else agree & same
        table = Bindings(table.size, columns)
        return table if agree is None else table.keep(agree)

    @property
    def singles(self) -> list[int]:
        return [member for member in self.members if member not in self.globs]

    def _draws(self) -> tuple[Constraint, ...]:
        return (_Draw(self, (), tuple(self.singles)),) if self.members else ()

    def _places(self) -> Iterator[tuple[int, int | None]]:
        """Yield each member that is one atom, with its position if that is fixed."""
        fixed = not self.type.is_unordered
        for position, member in enumerate(self.members):
            if member in self.globs:
                fixed = False
            else:
                yield member, position if fixed else None

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        store = search.store
        codes = frozenset([self.type._code])
        best = np.inf
        for member, position in self._places():
            if member >= 0 and member in table:
                sizes = store.incoming_sizes(table[member], codes, position)
                cost = sizes.sum().item()
                best = min(best, cost)
                climb = partial(self._climb, search, table, member, position)
                yield Step(cost, climb, (self,), sizes)
        for member, position in self._places():
            if member < 0 and survey == _is_label(store, constant(member)):
                size = self._holding(search, member, position)
                if size < best:
                    find = partial(store.incoming_of, constant(member), codes, position)
                    yield self._joined(search, table, size, (member, position), find)
        if survey:
            size = search.population(codes)
            yield self._joined(search, table, size, None, partial(search.atoms, codes))

    def _climb(
        self, search: Search, table: Bindings, member: int, position: int | None
    ) -> Bindings:
        rows, links = search.store.incoming(table[member], (self.type._code,), position)
        return table.take(rows).bind(self.slot, links)

    def _joined(
        self, search: Search, table: Bindings, size: int, source: object, find: "partial[Ints]"
    ) -> Step:
        """Plan to pair the rows with `size` links that are found without them."""
        key = self._join_key(table)
        # A grounded member's incoming set is as good as joining on it with all links of the type.
        if key is None or table.size == 1 or (source is None and key[0] not in self.globs):
            return Step(table.size * size, lambda: table.cross(self.slot, find()), (self,))
        keys, links = search.once((self, source, key), lambda: self._keyed(search, find(), *key))
        starts = keys.searchsorted(table[key[0]])
        lengths = keys.searchsorted(table[key[0]], "right") - starts

        def run() -> Bindings:
            rows = np.repeat(np.arange(table.size), lengths)
            return table.take(rows).bind(self.slot, links[ranges(starts, lengths)])

        return Step(lengths.sum().item(), run, (self,), lengths)

    def _join_key(self, table: Bindings) -> tuple[int, int | None] | None:
        for member, position in self._places():
            if member >= 0 and member in table and position is not None:
                return member, position
        return next(((glob, None) for glob in self.globs if glob in table), None)

    def _keyed(
        self, search: Search, links: Ints, member: int, position: int | None
    ) -> tuple[Ints, Ints]:
        """Sort links by what they give to one member."""
        if position is not None:
            keys = search.store.member(links, position)
            order = keys.argsort()
            return keys[order], links[order]
        chunks = search.solve(Bindings().cross(self.slot, links), [self])
        pairs = distinct(joined(chunk[member] << 32 | chunk[self.slot] for chunk in chunks))
        return pairs >> 32, pairs & LOW_32


@dataclass(frozen=True, eq=False)
class _Draw(Constraint):
    """Grounds an unordered link's members one at a time, so that tests can prune in between."""

    link: LinkPattern
    drawn: tuple[int, ...]
    left: tuple[int, ...]

    @property
    def slots(self) -> frozenset[int]:
        return self.link.slots

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        if survey:
            return
        cost = search.store.arities(table[self.link.slot]).sum().item()
        if not self.left:
            yield Step(cost, lambda: self._take_rest(search, table))
            return
        at = next((i for i, member in enumerate(self.left) if member in table), 0)
        member = self.left[at]
        left = self.left[:at] + self.left[at + 1 :]
        rest = replace(self, drawn=(*self.drawn, member), left=left)
        then = (rest,) if left or self.link.globs else ()
        yield Step(cost, lambda: self._draw(search, table, member), then)

    def _undrawn(self, search: Search, table: Bindings) -> tuple[Ints, Ints, Ints]:
        """Return each row's distinct members, beside the row and how often each is left."""
        members, bounds = search.store.members(table[self.link.slot])
        rows = np.repeat(np.arange(table.size), np.diff(bounds))
        starts = run_starts(rows << 32 | members)
        rows = rows[starts]
        members = members[starts]
        left = np.diff(starts, append=bounds[-1])
        for slot in self.drawn:
            left -= table[slot][rows] == members
        return rows, members, left

    def _draw(self, search: Search, table: Bindings, slot: int) -> Bindings:
        rows, members, left = self._undrawn(search, table)
        usable = left > 0
        if slot in table:
            usable &= table[slot][rows] == members
        return table.take(rows[usable]).bind(slot, members[usable])

    def _take_rest(self, search: Search, table: Bindings) -> Bindings:
        rows, members, left = self._undrawn(search, table)
        lengths = np.bincount(np.repeat(rows, left), minlength=table.size)
        runs = np.repeat(members, left), offsets_of(lengths)[:-1], lengths
        (glob,) = self.link.globs
        order = partial(atom_of, search.space)
        return table.bind(glob, search.glob_runs.numbers(*runs, order=order))


@dataclass(frozen=True, eq=False)
class _Spread(Constraint):
    """Shares out an ordered link's members among its globs, in every way that fits."""

    link: LinkPattern

    @property
    def slots(self) -> frozenset[int]:
        return self.link.slots

    def steps(self, search: Search, table: Bindings, survey: bool) -> Iterator[Step]:
        if not survey:
            arities = search.store.arities(table[self.link.slot])
            globs = len(self.link.members) - len(self.link.singles)
            cost = ((arities + 1.0) ** min(max(globs - 1, 1), 4)).sum().item()
            yield Step(cost, lambda: self._spread(search, table))

    def _spread(self, search: Search, table: Bindings) -> Bindings:
        link = self.link
        atoms, bounds = search.store.members(table[link.slot])
        last_glob = max(i for i, member in enumerate(link.members) if member in link.globs)
        # Each way has its row, the members that its globs have yet to take, and its cuts so far.
        rows = np.arange(table.size)
        spare = np.diff(bounds) - len(link.singles)
        cuts = bounds[:-1, None]
        for i, member in enumerate(link.members):
            if member not in link.globs:
                ways = np.arange(len(rows))
                if member in table:
                    ways = ways[atoms[cuts[:, -1]] == table[member][rows]]
                lengths = np.ones_like(ways)
                spare = spare[ways]
            elif i == last_glob:
                ways = np.arange(len(rows))
                lengths = spare
            else:
                Room(cuts.shape[1] + 2, "cuts between globs").check((spare + 1).sum())
                ways = np.repeat(np.arange(len(rows)), spare + 1)
                lengths = ranges(np.zeros_like(spare), spare + 1)
                spare = spare[ways] - lengths
            rows = rows[ways]
            cuts = np.column_stack([cuts[ways], cuts[ways, -1] + lengths])
        found = table.take(rows)
        agree = np.ones(len(rows), np.bool_)
        for member, starts, stops in zip(link.members, cuts.T, cuts.T[1:], strict=False):
            if member in link.globs:
                ids = search.glob_runs.numbers(atoms, starts, stops - starts)
            else:
                ids = atoms[starts]
            if member in found:
                agree &= found[member] == ids
            else:
                found = found.bind(member, ids)
        return found.keep(agree)

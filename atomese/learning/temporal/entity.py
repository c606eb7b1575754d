"""Entities: the runs of a token's instances that no long absence divides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import floor, inf
from operator import getitem
from typing import Any

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, reading, writing
from atomese.atoms.alphabet import Symbol, may_be_symbol, symbol_name, symbol_named, symbols_named
from atomese.atoms.atom import Atom
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.settings import MAX_WINDOW
from atomese.atoms.terms import Term
from atomese.atoms.types import Link, MemberLink, TokenInstance, library_type
from atomese.display.printing import counted, preview
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseKeyError, AtomeseValueError
from atomese.learning.memberships import memberships, remove_replaced
from atomese.learning.temporal.events import OverStream, cosine, events_of, on_stream, shown
from atomese.learning.temporal.stream_links import instance_index, links_over, positions_in, whole
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.protocol import DIRECTIONS, Direction, NeighbourCounts
from atomese.streams.clocks import Duration
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, ints, offsets_of, ranges
from atomese.support.checks import instance, integer, items, one_of
from atomese.support.pair_table import pointwise_mi

EntityLink = library_type(
    Link, "EntityLink", "An entity: a stream's name, a token, its first instance."
)


@dataclass(unsafe_hash=True, repr=False)
class Entity(OverStream):
    """A live view of one entity: a run of a token's instances with no long absence in it.

    `add_entities` and `stored_entities` make entities. An entity's statistics are those of its own
    instances alone, and they never reach across a line break.

    Parameters
    ----------
    stream : Stream
        The whole stream that the entity is in.
    atom : Atom
        The entity's EntityLink.
    """

    stream: Stream = field(compare=False)
    atom: Atom

    @property
    def token(self) -> Any:
        """The token's symbol: its name, or an int in a stream of integers or of bytes."""
        token = self.atom.out[1]
        return symbol_named(token.name, token.type)

    @property
    @reading
    def positions(self) -> Ints:
        """Where its instances are in the stream, ascending."""
        entity = ints([resolve.require(self._store, self.atom)])
        positions = np.sort(_members(self.stream, entity)[1])
        if not len(positions):
            raise AtomeseValueError(f"{self.atom!r} has no instance left; run add_entities again")
        return positions

    @property
    @reading
    def instances(self) -> AtomArray:
        """Its TokenInstance atoms, in order."""
        return AtomArray(self.stream.space, instance_index(self.stream)[0][self.positions])

    @property
    def count(self) -> int:
        """How many instances it has."""
        return len(self.positions)

    @property
    def start(self) -> Any:
        """The time of its first instance."""
        return self.stream.times[self.positions.item(0)]

    @property
    def end(self) -> Any:
        """The time of its last instance."""
        return self.stream.times[self.positions.item(-1)]

    @reading
    def _around(self, before: int, after: int) -> NeighbourCounts:
        """Count the symbols near its instances, commonest first, as `observe` would pair them."""
        events = events_of(self.stream)
        positions = self.positions[events.countable[self.positions]]
        kept, lines = events.lines
        at = kept.searchsorted(positions)
        starts = np.maximum(at - before, lines.searchsorted(lines[at]))
        stops = np.minimum(at + after + 1, lines.searchsorted(lines[at], "right"))
        near = np.concatenate([ranges(starts, at - starts), ranges(at + 1, stops - at - 1)])
        names = events.text.vocabulary.spell(events.text.codes[kept[near]])
        return NeighbourCounts(dict(Counter(symbols_named(names, events.text.level)).most_common()))

    def successors(self) -> NeighbourCounts:
        """Count the tokens that come just after the entity's instances.

        Returns
        -------
        NeighbourCounts
            A Counter of tokens, commonest first.
        """
        return self._around(0, 1)

    def predecessors(self) -> NeighbourCounts:
        """Count the tokens that come just before the entity's instances.

        Returns
        -------
        NeighbourCounts
            A Counter of tokens, commonest first.
        """
        return self._around(1, 0)

    def freedom(self, *, direction: Direction = "forward") -> int:
        """Count the distinct tokens next to the entity's instances.

        Parameters
        ----------
        direction : {"forward", "backward"}, default "forward"
            Whether to count what follows the instances, or what precedes them.

        Returns
        -------
        int
            The number of distinct tokens.
        """
        forward = one_of("direction", direction, DIRECTIONS) == "forward"
        return len(self.successors() if forward else self.predecessors())

    def contexts(self, window: int = 5) -> NeighbourCounts:
        """Count the tokens around the entity's instances, with both sides together.

        Parameters
        ----------
        window : int, default 5
            How many tokens to take on each side. Spaces between words are skipped.

        Returns
        -------
        NeighbourCounts
            A Counter of tokens, commonest first.
        """
        window = integer("window", window, 1, MAX_WINDOW)
        return self._around(window, window)

    @reading
    def _weights(self, window: int) -> dict[str, float]:
        events = events_of(self.stream)
        counts = self.contexts(window)
        joint = ints(list(counts.values()))
        overall = events.counts[events.text.vocabulary.numbers(map(str, counts))]
        mi = pointwise_mi(joint, joint.sum(), overall, len(events.lines[0]))
        return dict(zip(counts, (joint * np.maximum(mi, 0)).tolist(), strict=True))

    def similarity(self, other: Entity, window: int = 5) -> float:
        """Compare the entity's contexts with those of another.

        A neighbour weighs its count times its positive MI with the entity, so that "the" does not
        decide.

        Parameters
        ----------
        other : Entity
            An entity of any token and any stream.
        window : int, default 5
            How many tokens to take on each side of an instance.

        Returns
        -------
        float
            The cosine between the two contexts, from 0 to 1.
        """
        return cosine(self._weights(window), instance("other", other, Entity)._weights(window))

    @reading
    def __reduce__(self) -> tuple[Any, ...]:
        alone = AtomArray(self.stream.space, ints([resolve.require(self._store, self.atom)]))
        return getitem, (Entities(self.stream, alone), 0)

    def __repr__(self) -> str:
        token = shown(self.token)
        try:
            size = counted(self.count, "instance")
            return f"<Entity {token}: {size}, {self.start} to {self.end}>"
        except (AtomeseKeyError, AtomeseValueError):
            return f"<Entity {token}, no longer in its stream>"


class Entities(OverStream, Tabular, Sequence[Entity]):
    """A sequence of a stream's entities, in order of first appearance.

    A slice is an `Entities` too. ``"Jo" in entities`` tells whether that token has an entity here.

    Attributes
    ----------
    stream : Stream
        The stream that the entities are in.
    atoms : AtomArray
        The EntityLink of each entity.
    """

    def __init__(self, stream: Stream, atoms: AtomArray) -> None:
        self.stream = stream
        self.atoms = atoms

    def __len__(self) -> int:
        return len(self.atoms)

    def __getitem__(self, index: int | slice) -> Any:
        found = self.atoms[index]
        if isinstance(found, Atom):
            return Entity(self.stream, found)
        return Entities(self.stream, found)

    def __contains__(self, item: object) -> bool:
        level = self.stream.level
        if may_be_symbol(item, level):
            return symbol_name(item, level) in self._tokens()
        return super().__contains__(item)

    @reading
    def of(self, token: Symbol | Term) -> Entities:
        """Pick the entities of one token.

        Parameters
        ----------
        token : str, int or Term
            The token.

        Returns
        -------
        Entities
            Its entities in order, which may be none.
        """
        store = self._store
        level = self.stream.level
        node = store.find_node(level._code, symbol_name(token, level))
        return Entities(self.stream, self.atoms[store.member(self.atoms._ids, 1) == node])

    @reading
    def labels(self) -> list[str]:
        """Rewrite the stream with these entities told apart, so that any statistic can see them.

        Returns
        -------
        list of str
            The stream's symbols, with "John#2" for each instance of the second entity of "John".
            Only the entities in this sequence are numbered.
        """
        labels = np.array(self.stream._names(), object)
        seen = Counter[str]()
        names = []
        for token in self._tokens():
            seen[token] += 1
            names.append(f"{token}#{seen[token]}")
        rows, positions = _members(self.stream, self.atoms._current_ids())
        labels[positions] = np.array(names, object)[rows]
        return list(labels)

    @reading
    def _tokens(self) -> list[str]:
        return self._store.repeated_names(self._store.member(self.atoms._ids, 1))

    @reading
    def table(self) -> Table:
        """Return a `Table` of each entity's "token", "count", and "first" and "last" position."""
        rows, positions = _members(self.stream, self.atoms._current_ids())
        first = np.full(len(self), len(self.stream))
        last = np.full(len(self), MISSING)
        np.minimum.at(first, rows, positions)
        np.maximum.at(last, rows, positions)
        counts = np.bincount(rows, minlength=len(self))
        tokens = symbols_named(self._tokens(), self.stream.level)
        return Table({"token": tokens, "count": counts, "first": first, "last": last})

    def __repr__(self) -> str:
        first = preview(map(repr, self), len(self), 3)
        noun = "entity" if len(self) == 1 else "entities"
        return f"<{len(self):,} {noun}: {first}>" if first else "<0 entities>"

    def __copy__(self) -> Entities:
        return self

    @reading
    def __reduce__(self) -> tuple[Any, ...]:
        """Take along the stream, and these entities with their members, in one space."""
        stream = self.stream
        entities = self.atoms._current_ids()
        members = memberships(self._store, entities, [TokenInstance._code])[1]
        atoms = np.concatenate([entities, members, [stream._node], stream.instances()._ids])
        part, copies = stream.space._copy_part(atoms)
        return _unpickled, (part, stream.name, copies[: len(entities)])


def _unpickled(space: AtomSpace, stream: str, entities: Ints) -> Entities:
    return Entities(space.stream(stream), AtomArray(space, entities))


def _members(stream: Stream, entities: Ints) -> tuple[Ints, Ints]:
    """Return the position of each instance of these entities, beside its entity's index."""
    rows, links = memberships(stream._store, entities, [TokenInstance._code])
    positions = positions_in(stream, stream._store.member(links, 0))
    return rows[positions != MISSING], positions[positions != MISSING]


@on_stream
def add_entities(
    stream: Stream, absence: Duration, tokens: Iterable[Symbol | Term] | None = None
) -> Entities:
    """Start a new entity wherever a token returns after a long absence, and store them all.

    Each is an ``EntityLink(stream's name, token, first instance)``, which a MemberLink joins to
    each of its instances. They replace the earlier entities of the same tokens, and do not follow
    later changes to the stream.

    Parameters
    ----------
    stream : Stream
        A whole stream, not a slice.
    absence : number or timedelta
        The longest gap within one entity, in the stream's time: positions, unless it has times.
    tokens : iterable of str, int or Term, optional
        The tokens to cover. By default they are all but line breaks and separators between words.

    Returns
    -------
    Entities
        The new entities, in order of first appearance.

    Examples
    --------
    >>> stream = AtomSpace().add_stream("Jo ran , Jo sat . Rain fell . Jo ran".split(), level=Word)
    >>> first, second = add_entities(stream, absence=4).of("Jo")
    >>> first, first.successors()
    (<Entity "Jo": 2 instances, 0 to 3>, {'ran': 1, 'sat': 1})
    """
    if tokens is None:
        return _add_entities(stream, absence, None)
    level = stream.level
    listed = items("tokens", tokens, "a list")
    return _add_entities(stream, absence, {symbol_name(each, level) for each in listed})


@writing
def _add_entities(stream: Stream, absence: Duration, names: set[str] | None) -> Entities:
    stream = whole(stream, "entities")
    store = stream._store
    events = events_of(stream)
    old = links_over(stream, EntityLink)
    wanted = events.countable
    order = events.by_symbol
    if names is not None:
        wanted = events.text.where(names.__contains__)
        old = old[np.isin(store.member(old, 1), store.find_nodes(stream.level._code, list(names)))]
    if not len(order):
        return Entities(stream, AtomArray(stream.space, order))
    longest = events.positive_span("absence", absence)
    gaps = events.gaps()
    if gaps.dtype.kind != "f" and longest != inf:
        longest = floor(longest)  # Whole ticks are compared exactly, at any size.
    begins = gaps > longest
    begins[events.symbol_bounds[:-1]] = True
    begins = begins[wanted[order]]
    order = order[wanted[order]]
    instances = stream.instances()._ids
    firsts = order[begins]
    old_members = memberships(store, old, [TokenInstance._code])[1]
    nodes = stream.token_atoms()._ids[firsts]
    columns = np.full_like(firsts, stream._node), nodes, instances[firsts]
    entities = store.add_links(EntityLink._code, np.stack(columns, axis=1))
    owners = entities[offsets_of(begins)[1:] - 1]
    members = store.add_links(MemberLink._code, np.stack([instances[order], owners], axis=1))
    remove_replaced(stream.space, "entities", [old, old_members], [entities, members])
    return Entities(stream, AtomArray(stream.space, entities[firsts.argsort()]))


@on_stream
@reading
def stored_entities(stream: Stream) -> Entities:
    """Read back the entities that `add_entities` stored over a stream.

    Parameters
    ----------
    stream : Stream
        A whole stream, not a slice.

    Returns
    -------
    Entities
        The entities, in order of first appearance.

    Raises
    ------
    AtomeseValueError
        If the stream has tokens, and no entities are stored over it.

    Examples
    --------
    >>> stream = AtomSpace().add_stream("abba")
    >>> _ = add_entities(stream, absence=1)
    >>> stored_entities(stream).labels()
    ['a#1', 'b#1', 'b#1', 'a#2']
    """
    stream = whole(stream, "entities")
    entities = links_over(stream, EntityLink)
    if not len(entities) and len(stream):
        raise AtomeseValueError(f"no entities are stored over {stream!r}; call add_entities first")
    firsts = positions_in(stream, stream._store.member(entities, 2))
    return Entities(stream, AtomArray(stream.space, entities[firsts.argsort(kind="stable")]))

"""What a reader has gathered, and how that becomes a space, in bulk."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import Store, parse_instance_name, writing
from atomese.atoms.numerals import number_name
from atomese.atoms.shapes import check_shape, check_shapes
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, SequenceLink, Token, TokenInstance, TokenLink
from atomese.atoms.values import MAX_VALUE_DEPTH
from atomese.errors import AtomeseError, AtomeseTypeError, AtomeseValueError
from atomese.interchange.declarations import Declarations
from atomese.interchange.migration import is_block_key, unpack_times
from atomese.spaces.space import AtomSpace
from atomese.streams import editing
from atomese.streams.chains import EMPTY_STREAM_KEY
from atomese.support.arrays import Ints, alike, ints, numbered, offsets_of
from atomese.support.checks import instance, wrong_type
from atomese.support.utf8 import encode_text

COUNT = object()  # The key under which a reader gives an atom's count.

Mark = tuple[int, int, int]  # How many nodes, links and values have been gathered.


class Parts:
    """Atoms by type name. Links are numbered from 0 up and nodes from -1 down; links may repeat."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[str, str], int] = {}
        self.node_keys: list[tuple[str, str]] = []
        self.link_types: list[str] = []
        self.members: list[int] = []
        self.bounds = [0]  # Where each link's members start, and where the last one's end.
        self.ranks: list[int] = []  # A link's rank is above those of its members.
        self.origins: list[int] = []  # Where each link stands in the input.

    def node(self, type: str, name: str) -> int:
        key = (type, name)
        part = self.nodes.get(key)
        if part is None:
            part = ~len(self.nodes)
            self.nodes[key] = part
            self.node_keys.append(key)
        return part

    def link(self, type: str, members: list[int], rank: int, origin: int) -> int:
        self.link_types.append(type)
        self.members += members
        self.bounds.append(len(self.members))
        self.ranks.append(rank)
        self.origins.append(origin)
        return len(self.link_types) - 1

    def add_links(
        self, types: list[str], members: Ints, arities: Ints, ranks: Ints, origins: Ints
    ) -> None:
        """Like `link`, for many. The members of all the links follow each other."""
        self.link_types += types
        self.bounds += (len(self.members) + arities.cumsum()).tolist()
        self.members += members.tolist()
        self.ranks += ranks.tolist()
        self.origins += origins.tolist()

    def members_of(self, link: int) -> list[int]:
        return self.members[self.bounds[link] : self.bounds[link + 1]]

    def rank_of(self, link: int) -> int:
        return self.ranks[link]

    def links(self) -> Iterator[tuple[str, list[int]]]:
        return ((type, self.members_of(link)) for link, type in enumerate(self.link_types))

    def copy(self, part: int, source: "Parts", copies: dict[int, int]) -> int:
        """Take over a part of `source`. `copies` maps the parts that were already taken over."""
        stack = [part]
        while stack:
            top = stack.pop()
            if top in copies:
                continue
            if top < 0:
                copies[top] = self.node(*source.node_keys[~top])
            elif missing := [each for each in source.members_of(top) if each not in copies]:
                stack += [top, *missing]
            else:
                members = [copies[each] for each in source.members_of(top)]
                copies[top] = self.link(source.link_types[top], members, 0, 0)
        return copies[part]

    def cut_back(self, nodes: int, links: int) -> None:
        while len(self.nodes) > nodes:
            self.nodes.popitem()
        del self.node_keys[nodes:]
        del self.members[self.bounds[links] :]
        del self.bounds[links + 1 :]
        for column in (self.link_types, self.ranks, self.origins):
            del column[links:]

    def terms(self, types: dict[str, AtomType]) -> list[Term]:
        """Return a list in which each part's number gives its term. Members must come first."""
        terms: list[Any] = [None] * len(self.link_types)
        terms += [types[type](name) for type, name in reversed(self.nodes)]
        for number, (type, members) in enumerate(self.links()):
            terms[number] = types[type](*(terms[member] for member in members))
        return terms


class Loose(NamedTuple):
    """An atom inside a key or a value, by its number in `PendingAtoms.loose`."""

    number: int


class PendingAtoms:
    """Nothing else changes before `build`. `fault` makes the error for a link's origin."""

    def __init__(self, fault: Callable[[int, str], AtomeseError]) -> None:
        self.fault = fault
        self.types = Declarations()
        self.atoms = Parts()
        self.loose = Parts()
        # Counts and values, in three columns. Of two under one key of an atom, the last stands.
        self.owners: list[int] = []
        self.keys: list[Any] = []
        self.values: list[Any] = []
        self.metadata: dict[str, Any] = {}

    def nodes(self, types: list[str], names: list[str]) -> Ints:
        """Return the parts of many nodes, and add those that are new."""
        parts: list[Any] = list(map(self.atoms.nodes.get, zip(types, names, strict=True)))
        number_types = {type for type in set(types) if self.types.nearest(type)._is_number}
        for place in [place for place, part in enumerate(parts) if part is None]:
            type = types[place]
            name = number_name(names[place]) if type in number_types else names[place]
            parts[place] = self.atoms.node(type, name)
        return ints(parts)

    def annotate(self, part: int, entries: dict[Any, Any]) -> None:
        """Give an atom some values, and its count under the key COUNT."""
        for key, value in entries.items():
            self.owners.append(part)
            self.keys.append(key)
            self.values.append(value)

    def annotate_each(self, parts: list[int], keys: list[Any], values: list[Any]) -> None:
        self.owners += parts
        self.keys += keys
        self.values += values

    def mark(self) -> Mark:
        """Note how much has been gathered, for `cut_back`."""
        return len(self.atoms.nodes), len(self.atoms.link_types), len(self.owners)

    def cut_back(self, mark: Mark) -> None:
        nodes, links, values = mark
        self.atoms.cut_back(nodes, links)
        for column in (self.owners, self.keys, self.values):
            del column[values:]

    def set_metadata(self, key: str, entry: Any) -> None:
        entry = _plain(entry, 0)
        if instance("a metadata key", key, str) == settings.METADATA_KEY:
            for level, record in instance("the settings", entry, dict).items():
                if not self.types.may_name_level(level):
                    raise AtomeseValueError(
                        f"there are settings for {level!r:.50}, which is no level"
                    )
                try:
                    settings.checked_settings(**record)
                except TypeError as error:
                    raise AtomeseValueError(f"the settings of {level} are wrong: {error}") from None
        self.metadata[_plain(key, 0)] = entry

    def build(self) -> AtomSpace:
        """Declare the new types, and return a new space."""
        kinds = map(self.types.nearest, set(self.atoms.link_types))
        if self.types.held and any(k.is_a(SequenceLink) or k.is_a(TokenLink) for k in kinds):
            _add_atoms(Store(), self)  # A trial with ancestors standing in, to check the shapes.
        self.types.declare()
        space = AtomSpace()
        _fill(space._store, self)
        return space


def _plain(entry: Any, depth: int) -> Any:
    """Return metadata as a snapshot would give it back, or refuse what a snapshot cannot hold."""
    if depth > MAX_VALUE_DEPTH:
        raise AtomeseValueError(f"metadata nests at most {MAX_VALUE_DEPTH} deep")
    if isinstance(entry, dict):
        keys = [_plain(instance("a key", key, str), 0) for key in entry]
        return {key: _plain(entry[key], depth + 1) for key in keys}
    if isinstance(entry, list | tuple):
        return tuple(_plain(item, depth + 1) for item in entry)
    if isinstance(entry, str):
        encode_text(entry)
    elif not isinstance(entry, int | float | None) or (type(entry) is int and abs(entry) >> 63):
        raise wrong_type("metadata", "plain data with 64-bit numbers", type(entry))
    return entry


def _holds_loose_atoms(values: list[Any]) -> bool:
    """Look at a whole depth of nesting at once, which is quicker than rebuilding each tuple."""
    while values:
        kinds = set(map(type, values))
        if Loose in kinds or tuple not in kinds:
            return Loose in kinds
        values = list(chain.from_iterable(value for value in values if type(value) is tuple))
    return False


@writing
def _fill(store: Store, pending: PendingAtoms) -> None:
    owners = _add_atoms(store, pending)[ints(pending.owners)]
    terms = pending.loose.terms(pending.types.known)

    def real(value: Any) -> Any:
        if type(value) is Loose:
            return terms[value.number]
        return tuple(map(real, value)) if type(value) is tuple else value

    # Two loose atoms may be the same link, so the keys are numbered again once they are terms.
    given_keys, given_numbers = numbered(pending.keys)
    keys, numbers = numbered(map(real, given_keys))
    key_numbers = numbers[given_numbers]
    for rows in alike(key_numbers):
        key = keys[key_numbers[rows[0]]]
        column = list(map(pending.values.__getitem__, rows.tolist()))
        if key is COUNT:
            atoms, last = np.unique(owners[rows][::-1], return_index=True)
            store.increment(atoms, ints(column)[::-1][last])
            continue
        if key == EMPTY_STREAM_KEY:
            column = list(map(pending.types.level_key, column))
        if _holds_loose_atoms(column):
            column = list(map(real, column))
        store.set_column(key, owners[rows], column)
    if any(map(is_block_key, keys)):
        unpack_times(store)
    for key, entry in pending.types.with_level_keys(pending.metadata).items():
        store.set_metadata(key, entry)


@writing
def _add_atoms(store: Store, pending: PendingAtoms) -> Ints:
    """Add the nodes by type and the links by rank, and return the id of each part."""
    atoms = pending.atoms
    ids = np.empty(len(atoms.link_types) + len(atoms.nodes), np.int64)
    nodes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (type, name), part in atoms.nodes.items():
        nodes[type][name] = part
    instances = nodes.pop("TokenInstance", {})
    for type, parts in nodes.items():
        ids[list(parts.values())] = store.add_nodes(pending.types.nearest(type)._code, list(parts))
    if instances:
        _add_streams(store, pending, instances, ids)
        ids[list(instances.values())] = store.add_nodes(TokenInstance._code, list(instances))

    names, types = numbered(atoms.link_types)
    kinds = list(map(pending.types.nearest, names))
    origins = ints(atoms.origins)
    members = ints(atoms.members)
    bounds = ints(atoms.bounds)
    arities = np.diff(bounds)
    for batch in alike(ints(atoms.ranks), types, arities):
        kind = kinds[types[batch[0]]]
        rows = ids[members[bounds[batch, None] + np.arange(arities[batch[0]])]]
        _check_shapes(store, kind, rows, origins[batch], pending)
        ids[batch] = store.add_links(kind._code, rows)
    return ids


def _check_shapes(
    store: Store, kind: AtomType, rows: Ints, origins: Ints, pending: PendingAtoms
) -> None:
    try:
        check_shapes(store, kind, rows)
    except AtomeseTypeError:
        for row, origin in zip(rows.tolist(), origins.tolist(), strict=True):
            try:
                check_shape(store, kind, row)
            except AtomeseTypeError as error:
                raise pending.fault(origin, str(error)) from None
        raise


def _add_streams(store: Store, pending: PendingAtoms, instances: dict[str, int], ids: Ints) -> None:
    """Make compact the streams whose every atom is pending, just as `add_stream` makes it."""
    atoms = pending.atoms
    nodes = atoms.node_keys
    labels = {}  # The token of each instance.
    steps = set()
    for type, members in atoms.links():
        if type == "TokenLink" and len(members) == 2 and members[1] < 0:
            labels[members[0]] = members[1]
        elif type == "EvaluationLink":
            steps.add(tuple(members))
    node_types = {type for type, _ in nodes}
    levels = {name for name in node_types if pending.types.nearest(name).is_a(Token)}
    places: defaultdict[str, list[tuple[int, int, str]]] = defaultdict(list)
    for name, part in instances.items():
        parsed = parse_instance_name(name)
        if parsed:
            places[parsed[1]].append((parsed[2], part, parsed[0]))

    def is_whole(stream: int, row: list[tuple[int, int, str]]) -> bool:
        for i, (index, part, token) in enumerate(row):
            chained = i == 0 or (stream, row[i - 1][1], part) in steps
            if index != i or part not in labels or not chained:
                return False
            type, name = nodes[~labels[part]]
            if name != token or type not in levels:
                return False
        return True

    whole = {}
    for name, row in places.items():
        row.sort()
        stream = atoms.nodes.get(("LinkTypeNode", name))
        if stream is not None and is_whole(stream, row):
            whole[name] = [labels[part] for _, part, _ in row]
    tokens = ids[ints([token for row in whole.values() for token in row])]
    bounds = offsets_of(list(map(len, whole.values())))
    editing.start_streams(store, list(whole), tokens, bounds)

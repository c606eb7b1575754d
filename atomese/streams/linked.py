"""Streams that were built or edited by hand: walked once, and then kept up with each change."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.atoms.types import Token, TokenInstance
from atomese.display.printing import clip, quote
from atomese.errors import AtomeseValueError
from atomese.storage import compact
from atomese.storage.codes import EVALUATION_LINK, FIRST_COMPUTED, MISSING, TOKEN_LINK
from atomese.storage.store import Store
from atomese.streams.steps import Steps, possible_steps, rivals, steps_among, stream_in_name
from atomese.support.arrays import Ints, ints


class Stretches(NamedTuple):
    """The instances and the tokens of some stretches of streams end to end, and their bounds."""

    instances: Ints
    tokens: Ints
    bounds: Ints


def parts_of(store: Store, stream: int) -> tuple[Steps, Ints]:
    """Return a stream's steps, and its instances in order of id. They need not form a chain."""
    steps, instances, _ = _parts(store, ints([stream]))
    return steps, instances


def _parts(store: Store, streams: Ints) -> tuple[Steps, Ints, Ints]:
    """Return the `parts_of` distinct streams, and the stream of each instance."""
    steps = steps_among(store, store.incoming(streams, (EVALUATION_LINK,), 0)[1])
    named, named_for = _named_instances(store, streams)
    found = np.concatenate([steps.lefts, steps.rights, named])
    owners = np.concatenate([steps.labels, steps.labels, named_for])
    instances, firsts = np.unique(found, return_index=True)
    return steps, instances, owners[firsts]


def claimed_by(store: Store, stream: int) -> set[int]:
    """Return the stored instances, removed or not, whose names place them in a stream."""
    by_stream = compact.claims(store)
    return by_stream.get(store.name_of(stream), set()) if by_stream else set()


def named_instances(store: Store, stream: int) -> Ints:
    """Return the instances in the space whose names place them in this stream."""
    return _named_instances(store, ints([stream]))[0]


def _named_instances(store: Store, streams: Ints) -> tuple[Ints, Ints]:
    """Return the `named_instances` of some streams, and the stream of each."""
    claimed = [claimed_by(store, stream) for stream in streams.tolist()]
    found = ints([instance for own in claimed for instance in own])
    owners = streams.repeat(ints(list(map(len, claimed))))
    rows = streams[compact.have_rows(store, streams)]
    if len(rows):
        computed, bounds = compact.instances_of(store, rows)
        found = np.append(found, computed)
        owners = np.append(owners, rows.repeat(np.diff(bounds)))
    is_alive = store.is_alive(found)
    return found[is_alive], owners[is_alive]


class LinkedChain:
    """A stream's instances and their tokens, in the order of its links.

    It has the methods of `compact.RowChain`. Instances are numbered from the first that it ever
    had, so that losing the first ones renumbers nothing.
    """

    def __init__(self, store: Store, stream: int) -> None:
        instances, tokens, _ = walk(store, ints([stream]))
        self._store = store
        self._stream = stream
        self._growth = compact.growth(store, stream)
        self._walked_at = store.structure_version
        self._instances: list[int] = instances.tolist()
        self._tokens: list[int] = tokens.tolist()
        self._numbers = {atom: number for number, atom in enumerate(self._instances)}
        self._unused = 0  # How many entries at the front of the lists were dropped.
        self.dropped = 0
        self.origin: Hashable = object()

    @property
    def length(self) -> int:
        return len(self._numbers)

    def instance(self, at: int) -> int:
        return self._instances[self._unused + at]

    def token(self, at: int) -> int:
        return self._tokens[self._unused + at]

    def instances(self, start: int, stop: int) -> Ints:
        return ints(self._instances[self._unused + start : self._unused + stop])

    def tokens(self, start: int, stop: int) -> NDArray[Any]:
        return np.array(self._tokens[self._unused + start : self._unused + stop], np.int32)

    def index(self, atom: int) -> int:
        """Return where an instance is, or MISSING."""
        return self._numbers[atom] - self.dropped if atom in self._numbers else MISSING

    def after(self, ids: Ints) -> "LinkedChain | None":
        """Follow changes to these atoms, or return None if the stream must be walked again.

        Gains at the end and losses at either end are followed. Then each changed atom must agree
        with the chain; the others did before, and still do.
        """
        store = self._store
        if store.name_of(self._stream) in rivals(store):
            # A change under another label can give this stream an instance, or take one away.
            return self if store.structure_version == self._walked_at else None
        if self.length < 2 or self._growth != compact.growth(store, self._stream):
            return None
        steps, instances = self._concerning(ids)
        instances += self._trim()
        if self.length < 2:  # Whether a lone instance is the stream's depends on its name.
            return None
        following = {left: right for link, left, right in steps if store.holds(link)}
        while self._instances[-1] in following:
            last = following[self._instances[-1]]
            if last in self._numbers:
                return None
            self._numbers[last] = self.dropped + self.length
            self._instances.append(last)
            self._tokens.append(MISSING)
            instances.append(last)
        for link, left, right in steps:
            if store.holds(link) != (0 <= self.index(left) == self.index(right) - 1):
                return None
        return self if all(map(self._settle, set(instances))) else None

    def _concerning(self, ids: Ints) -> tuple[list[tuple[int, int, int]], list[int]]:
        """Return the stream's steps among some atoms, and the instances there or in labels."""
        store = self._store
        steps = []
        instances = []
        for atom, code in zip(ids.tolist(), store.types(ids).tolist(), strict=True):
            if code in TokenInstance._family:
                instances.append(atom)
            elif code == TOKEN_LINK:
                instances += store.members_of(atom)[:1]
            elif code == EVALUATION_LINK:
                match store.members_of(atom):
                    case [self._stream, left, right] if self._may_join(atom, left, right):
                        steps.append((atom, left, right))
        return steps, instances

    def _may_join(self, link: int, left: int, right: int) -> bool:
        """Tell whether a link under the stream's name may be a step."""
        if max(left, right) >= FIRST_COMPUTED:
            return len(possible_steps(self._store, ints([link])).links) > 0
        return all(self._store.type_of(end) in TokenInstance._family for end in (left, right))

    def _trim(self) -> list[int]:
        """Drop and return the instances at either end that no step joins to the rest any more."""

        def is_joined(at: int) -> bool:
            members = self._stream, self.instance(at), self.instance(at + 1)
            return self._store.find_link(EVALUATION_LINK, members) != MISSING

        gone = []
        while self.length > 1 and not is_joined(0):
            gone.append(self.instance(0))
            del self._numbers[gone[-1]]
            self._unused += 1
            self.dropped += 1
        while self.length > 1 and not is_joined(self.length - 2):
            gone.append(self._instances.pop())
            del self._numbers[gone[-1]], self._tokens[-1]
            self.origin = object()
        if self._unused > self.length:
            del self._instances[: self._unused], self._tokens[: self._unused]
            self._unused = 0
        return gone

    def _settle(self, instance: int) -> bool:
        """Read an instance's token again, and tell whether the instance agrees with the chain."""
        store = self._store
        at = self.index(instance)
        if at == MISSING:
            own_name = store.name_of(self._stream)
            return not store.holds(instance) or stream_in_name(store, instance) != own_name
        token = token_of(store, instance)
        if self.token(at) not in (token, MISSING):
            self.origin = object()
        self._tokens[self._unused + at] = token
        return token != MISSING


def walk(store: Store, streams: Ints) -> Stretches:
    """Follow each stream's links from its first instance to its last, or say why that fails.

    The streams are in order of id, and none repeats.
    """
    steps, instances, owners = _parts(store, streams)

    def fault(what: str, at: Any) -> AtomeseValueError:
        name = quote(store.name_of(owners.item(at)))
        where = clip(quote(store.name_of(instances.item(at))), 80)
        return AtomeseValueError(f"the stream {name} has {what} {where}")

    sources = instances.searchsorted(steps.lefts)
    targets = instances.searchsorted(steps.rights)
    for ends, side in ((sources, "after"), (targets, "before")):
        degrees = np.bincount(ends)
        if degrees.max(initial=0) > 1:
            raise fault(f"a fork: several instances come {side}", degrees.argmax())
    firsts = np.delete(np.arange(len(instances)), targets)
    firsts = firsts[owners[firsts].argsort(kind="stable")]
    extra = firsts[1:][owners[firsts[1:]] == owners[firsts[:-1]]]
    if len(extra):
        parts = np.count_nonzero(owners[firsts] == owners[extra[0]])
        raise fault(f"a gap: it is in {parts:,} parts, and nothing leads to", extra[0])
    successors = np.full(len(instances), MISSING)
    successors[sources] = targets
    following = successors.tolist()
    visited = []
    for at in firsts.tolist():
        while at != MISSING:
            visited.append(at)
            at = following[at]
    order = ints(visited)
    if len(order) < len(instances):
        raise fault("a cycle through", np.delete(np.arange(len(instances)), order)[0])
    tokens = _tokens_of(store, instances[order])
    if len(tokens) and tokens.min() == MISSING:
        raise fault("a gap: no TokenLink gives one token to", order[tokens.argmin()])
    bounds = np.append(owners[order].searchsorted(streams), len(order))
    return Stretches(instances[order], tokens, bounds)


def _tokens_of(store: Store, instances: Ints) -> Ints:
    """Return `token_of` each instance."""
    rows, links = store.incoming(instances, (TOKEN_LINK,), 0)
    tokens = store.member(links, 1)
    found = np.full(len(instances), MISSING)
    usable = (tokens != MISSING).nonzero()[0]
    usable = usable[np.isin(store.types(tokens[usable]), list(Token._family))]
    found[rows[usable]] = tokens[usable]
    for row in (np.bincount(rows[usable]) > 1).nonzero()[0].tolist():
        found[row] = token_of(store, instances.item(row))
    return found


def token_of(store: Store, instance: int) -> int:
    """Return an instance's token, or MISSING. Of several, it is the one that it is named after."""
    links = store.incoming_of(instance, (TOKEN_LINK,), 0)
    labels = {link: token for link in links.tolist() for token in store.members_of(link)[1:2]}
    tokens = {link: each for link, each in labels.items() if store.type_of(each) in Token._family}
    if len(tokens) == 1:
        return tokens.popitem()[1]
    spelled = store.name_of(instance).rpartition("@")[0]
    # Tokens of two levels may share a name. Then the computed link wins, or else the oldest.
    for link in sorted(tokens, key=lambda link: (link < FIRST_COMPUTED, link)):
        if store.name_of(tokens[link]) == spelled:
            return tokens[link]
    return MISSING

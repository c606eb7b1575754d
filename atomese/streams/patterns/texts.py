"""Streams as the columns that a pattern is matched against. Use this under `reading`."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from atomese.atoms.types import MemberLink
from atomese.storage.codes import LINK, MISSING
from atomese.storage.store import Store
from atomese.streams import layers
from atomese.streams.index.runs import KEY, SuffixRun
from atomese.streams.index.stream_index import StreamIndex
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL
from atomese.streams.patterns.columns import Column, Filter, Lines
from atomese.streams.patterns.cql import Attribute
from atomese.streams.patterns.spellings import NamedColumn
from atomese.support.arrays import Flags, Ints, among, among_sorted, distinct, ints


class Exactly(NamedTuple):
    """A test that a token is one atom, as `occurrences` asks."""

    token: int


class StreamText:
    """One run of an index as a text to search. Like statistics, it leaves out the separators.

    The run's copies of the `outdated` streams are never reported, so their instances are not read.
    """

    def __init__(self, store: Store, index: StreamIndex, run: SuffixRun, outdated: Ints) -> None:
        alphabet = index.alphabet
        self._keys = run.labels[:, KEY]
        sizes = np.diff(run.starts)  # Each counts the END after its stream.
        # A stream that was removed is still in the run of edited ones, with no symbols.
        is_current = ~among(self._keys, outdated) & (sizes > 1)
        has_instance = np.append(False, is_current.repeat(sizes))
        has_instance[run.starts - 1] = False
        self.instances = np.zeros(len(run), np.uint32)
        self.instances[has_instance] = index.members.instances(store, self._keys[is_current])
        if alphabet.separators:
            self.instances = self.instances[~np.isin(run.text, alphabet.separators, kind="table")]
            run = run.without(alphabet.separators)
        self._starts = run.starts

        symbols = np.arange(max(int(run.text.max()) + 1, FIRST_SYMBOL))
        codes = run.text
        if len(run) < len(symbols):  # A few edited streams need not pay for the whole vocabulary.
            symbols = np.union1d(symbols[:FIRST_SYMBOL], codes)
            codes = symbols.searchsorted(codes).astype(codes.dtype)
        self._tokens = ints([alphabet.tokens[symbol] for symbol in symbols.tolist()])
        names = [""] * FIRST_SYMBOL + store.names(self._tokens[FIRST_SYMBOL:])
        self._named = NamedColumn(codes, names)
        self._symbols = self._named.column
        self.lines = Lines(self._symbols, FIRST_SYMBOL)
        self._version: object = None
        self._layers: dict[str, NamedColumn] = {}
        self._members: dict[Attribute, Filter] = {}

    def keys_at(self, places: Ints) -> Ints:
        """Return the key of the stream at each place."""
        return ints(self._keys[self._starts.searchsorted(places, "right") - 1])

    def filter(self, store: Store, leaf: Hashable) -> Filter:
        """Return the places that pass a test."""
        if isinstance(leaf, Exactly):
            return Filter(self._symbols, self._tokens == leaf.token)
        assert isinstance(leaf, Attribute)
        if leaf.name == layers.TOKEN:
            return self._named.matching(leaf.regex)
        # The tokens of a run never change, but any write may have changed a value or a link.
        version = store.cached("version", object)
        if version is not self._version:
            self._layers.clear()
            self._members.clear()
            self._version = version
        if leaf.name == layers.MEMBER_OF:
            if leaf not in self._members:
                self._members = {leaf: self._holding(members_of(store, leaf))}
            return self._members[leaf]
        if leaf.name not in self._layers:
            self._layers[leaf.name] = self._layer(store, leaf.name)
        return self._layers[leaf.name].matching(leaf.regex)

    def _layer(self, store: Store, key: str) -> NamedColumn:
        """Read a layer as text. A missing value is "", unless `Stream.layer` fills one in."""
        has_instance = self.lines.holds(np.arange(self.lines.size))
        layer = layers.read(store, key, ints(self.instances[has_instance]))
        names = list(map(str, layer.values))
        codes = np.full(self.lines.size, MISSING, np.int32)
        codes[has_instance] = layer.codes
        if key != layers.WORD:
            return NamedColumn(codes + 1, ["True" if key == layers.SPACE_AFTER else "", *names])
        codes = np.where(codes == MISSING, self._symbols.codes, codes + self._symbols.size)
        return NamedColumn(codes.astype(np.int32, copy=False), [*self._named.names, *names])

    def _holding(self, members: Ints) -> Filter:
        """Return the places whose token or instance is among some atoms, which are in order."""
        by_token = Filter(self._symbols, among_sorted(self._tokens, members))
        if by_token.accepted.sum() == len(members):
            return by_token
        flags: Flags = by_token.accepted[self._symbols.codes]
        flags |= np.isin(self.instances, members)
        return Filter(Column(flags.view(np.uint8), 2), np.array([False, True]))


def members_of(store: Store, test: Attribute) -> Ints:
    """Return, in order, what a MemberLink puts in any node whose name passes a test."""

    def collect() -> tuple[Ints, NamedColumn]:
        links = store.ids(MemberLink._family)
        links = links[store.arities(links) == 2]
        links = links[store.types(store.member(links, 1)) & LINK == 0]
        groups, codes = np.unique(store.member(links, 1), return_inverse=True)
        return store.member(links, 0), NamedColumn(codes, store.names(groups))

    members, groups = store.cached("members of nodes", collect, counts=False)
    return distinct(members[groups.matching(test.regex).accepted[groups.column.codes]])


def texts_of(store: Store, index: StreamIndex) -> list[tuple[StreamText, Ints]]:
    """Return the texts that hold an index's streams, each with the keys that it is wrong about.

    The first holds the streams as they were when the index was built. The second, if any, holds
    those that were edited since, so a search after an edit prepares only those again.
    """
    texts = []
    for run, outdated in index.whole_runs():
        if run not in index.prepared:
            index.prepared[run] = StreamText(store, index, run, outdated)
        texts.append((index.prepared[run], outdated))
    return texts

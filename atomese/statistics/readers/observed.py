"""One level's counts, read from the atoms that `observe` writes or that a user made by hand."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any, Literal, NamedTuple, TypeVar
from weakref import ref

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.alphabet import symbols_named, symbols_of
from atomese.atoms.settings import MAX_ORDER, METADATA_KEY, Settings, settings_of
from atomese.atoms.spelling import compose, lower, lower_as_known, sequence_name, sequence_symbols
from atomese.atoms.types import (
    AtomType,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SequenceLink,
    Token,
)
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import TransitionCounts
from atomese.statistics.readers import links as graph
from atomese.statistics.readers.protocol import (
    Counts,
    Direction,
    Neighbours,
    PairArrays,
    PairTerms,
    pairs_of_nodes,
)
from atomese.streams.editing import pair_label
from atomese.support.arrays import Floats, Ints, distinct, ints
from atomese.text.encoded import Encoded
from atomese.text.ngrams import Ngrams
from atomese.text.sequence_names import as_given, sequence_type

T = TypeVar("T")

_KEPT_COUNTS = 200_000  # In all the kept answers, which then take some tens of megabytes.
_ANSWER_COST = 10  # An answer itself takes as much room as this many counts.


class ObservedCounts(Counts):
    """The reader of a space. Its number for a token is the token's node."""

    def __init__(self, space: AtomSpace, level: AtomType, order: int) -> None:
        self.space = space
        self.store = space._store
        self.level = level
        self._settings: Settings | Literal["unread"] | None = "unread"  # Most calls need none.
        if order > 1:
            self._require_order(order)

    @property
    def settings(self) -> Settings | None:
        if isinstance(self._settings, str):
            self._settings = settings_of(self.store, self.level)
        return self._settings

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        return self.store.cached(("counts", self.level, key), build)

    def lacks(self, what: str) -> AtomeseValueError:
        advice = "observe a text at that level first"
        by_hand = (level for level in self.space.levels if level not in self.space.settings)
        for level in by_hand:
            if len(graph.pair_links(self.store, level, None)[0]):
                advice = f"read its pairs with `pair_counts(space, level={level})`, or {advice}"
        others = [level for level in self.space.settings if level is not self.level]
        if others:
            advice = f"pass level={others[0]}, or {advice}"
        if self.space.streams:
            advice += ", or pass `space.streams` in place of the space"
        return AtomeseValueError(
            f"the space has no {self.level} {what}: it holds {self.space.summary()}; {advice}"
        )

    def _require_order(self, order: int) -> None:
        settings = self.settings
        if settings is None or order <= settings.order:
            return
        advice = "ask streams, which take contexts of any length"
        if order <= MAX_ORDER:
            advice = f"observe a new space with order={order} or more, or {advice}"
        raise AtomeseValueError(
            f"this needs {self.level} n-grams of length {order}, and the space was observed with "
            f"order={settings.order}; {advice}"
        )

    def require_transitions(self, direction: Direction = "forward") -> None:
        if not graph.has_transitions(self.store, self.level, direction):
            raise self.lacks("transitions")

    def require_pairs(self, window: int | None) -> None:
        settings = self.settings
        if window is None:
            self._require_order(2)
        # Observed counts are real even if there are none. Any other empty table is a silent zero.
        if settings is not None and window in (None, settings.window):
            return
        if self.pair_total(window) or len(self.pair_arrays(window)):
            return
        if settings is None:
            raise self.lacks(f"{pair_label(window)} pairs")
        raise AtomeseValueError(
            f"{self.level} pairs were observed with window={settings.window}, not {window}; "
            f"observe a new space with window={window}, or ask streams, which take any window"
        )

    def cased(self, symbols: Sequence[str]) -> Sequence[str]:
        """Spell symbols as they were counted.

        The Greek Σ and the Turkish I each have two lower cases, of which `observe` chose one by the
        text around it. The rarer is meant if it was counted and the usual one was not.
        """
        if not self.lowercase:
            return symbols
        if self.level is not Token:
            return [lower_as_known(symbol, self.level, self._has_token) for symbol in symbols]
        symbols = compose("".join(symbols))
        usual = [lower(symbol, Token) for symbol in symbols]
        if "Σ" not in symbols or self._node(usual) != MISSING:
            return usual
        return Encoded.of([symbols]).lowercased().symbols()

    def _has_token(self, name: str) -> bool:
        return self._node([name]) != MISSING

    def find(self, symbols: Sequence[str]) -> int:
        """Return the node that names a sequence once it is `cased`, or MISSING."""
        return self._node(self.cased(symbols))

    def _node(self, symbols: Sequence[str]) -> int:
        name = sequence_name(symbols, self.level)
        return self.store.find_node(sequence_type(self.level, len(symbols))._code, name)

    def knows(self, symbols: Sequence[str]) -> bool:
        return self.find(symbols) != MISSING

    def symbols(self, nodes: Ints, length: int) -> list[Any]:
        """Spell sequences of one length as users do."""
        names = self.store.names(nodes)
        level = self.level
        if length == 1 or level is Token:
            return symbols_named(names, level)
        return [as_given(sequence_symbols(name, level), level) for name in names]

    def numbers(self, names: Sequence[str]) -> Ints:
        return self.store.find_nodes(self.level._code, list(names))

    def names(self, numbers: Ints) -> list[str]:
        return self.store.repeated_names(numbers)

    def token_counts(self) -> tuple[Ints, Ints]:
        nodes = graph.single_tokens(self.store, self.level)
        counts = self.at(nodes, 1).counts()
        if self.settings is None:
            counts = np.maximum(counts, self._implied_by_pairs(nodes))
        return nodes[counts > 0], counts[counts > 0]

    def _implied_by_pairs(self, nodes: Ints) -> Ints:
        """Find the fewest occurrences that would give the pairs which a user counted by hand."""
        fewest = np.zeros(len(nodes), np.int64)
        for window in graph.pair_windows(self.store):
            for margin in graph.pair_sums(self.store, self.level, window):
                sums = ints([margin.of_token[node] for node in nodes.tolist()])
                fewest = np.maximum(fewest, -(-sums // (window or 1)))
        return fewest

    def neighbours(self, symbols: Sequence[str], direction: Direction, length: int) -> Neighbours:
        if length > 1:
            return self._longer_neighbours(symbols, direction, length)
        # A loop along a text asks about the same few contexts again and again.
        answers = self.store.cached("neighbours", _Answers)
        key = symbols, direction, self.level
        found = answers.get(key)
        if found is None:
            found = self._next_tokens(symbols, direction)
            answers.keep(key, found)
        return found

    def _next_tokens(self, symbols: Sequence[str], direction: Direction) -> Neighbours:
        self._require_order(len(symbols) + 1)
        tokens, counts = graph.tokens_beside(self.store, self.level, self.find(symbols), direction)
        if not len(counts):
            self.require_transitions(direction)
        # The store keeps this, and would never be freed promptly if it were held in turn.
        return Neighbours(counts, partial(_spell, ref(self.store), self.level, tokens), self.level)

    def _longer_neighbours(
        self, symbols: Sequence[str], direction: Direction, length: int
    ) -> Neighbours:
        """Follow transitions step by step, and add the longer splits that were made by hand."""
        store = self.store
        forward = direction == "forward"
        whole = len(symbols) + length
        self._require_order(whole)
        context = self.find(symbols)
        if context == MISSING:
            self.require_transitions(direction)
            return Neighbours(ints([]), list, self.level)
        reached = ints([context])
        for size in range(len(symbols), whole):
            reached = store.member(self.at(reached, size).links(direction)[1], 0)
            if not len(reached):
                break
        lists = store.incoming_of(context, [ListLink._code], int(not forward))
        holders = store.incoming(lists, [SequenceLink._code], 1)[1]
        splits = graph.splits_among(store, self.level, holders)
        direct = splits.heads[splits.left_lengths + splits.right_lengths == whole]
        heads = distinct(np.concatenate([reached, direct]))
        beyond = slice(len(symbols), None) if forward else slice(length)

        def spell() -> list[Any]:
            return [sequence[beyond] for sequence in self.symbols(heads, whole)]

        return Neighbours(self.at(heads, whole).counts(), spell, self.level)

    def at(self, nodes: Ints, n: int) -> NodeContexts:
        """Take the nodes of some sequences of `n` symbols, or MISSING, as contexts."""
        return NodeContexts(self, nodes, n)

    def contexts(self, n: int, min_count: int = 0) -> tuple[NodeContexts, list[Any]]:
        if n == 1:
            nodes = graph.single_tokens(self.store, self.level)
        else:
            nodes = self.store.ids([self.level.sequence._code])
        if min_count:
            nodes = nodes[self.at(nodes, n).counts() >= min_count]
        spelled = self.symbols(nodes, n)
        if n > 1:  # One type holds the sequences of every length.
            ours = np.fromiter(map(len, spelled), np.int64, len(spelled)) == n
            nodes = nodes[ours]
            spelled = list(compress(spelled, ours.tolist()))
        return self.at(nodes, n), spelled

    def find_all(self, grams: Ngrams, n: int) -> NodeContexts:
        code = sequence_type(self.level, n)._code
        return self.at(self.store.find_nodes(code, grams.names(n)), n)

    def ngrams(self, n: int, min_count: int = 1) -> tuple[Ints, Ints]:
        found, spelled = self.contexts(n, min_count)
        symbols = spelled if n == 1 else chain.from_iterable(spelled)
        rows = self.vocabulary().words.numbers(map(str, symbols)).reshape(-1, n)
        known = (rows != MISSING).all(axis=1)
        return rows[known], found.counts()[known]

    def marginals(self, numbers: Ints, n: int, direction: Direction) -> tuple[Floats, float]:
        margin = graph.transition_sums(self.store, self.level, n, direction)
        sums = [margin.of_token[token] for token in numbers.tolist()]
        return np.array(sums, np.float64), float(margin.total)

    def marginal(self, name: str, n: int) -> tuple[float, float]:
        margin = graph.transition_sums(self.store, self.level, n, "forward")
        return margin.of_token[self.find([name])], margin.total

    def total(self, length: int) -> float:
        return float(graph.sequence_total(self.store, self.level, length))

    def _pairs_are_transitions(self, window: int | None) -> bool:
        """Tell whether a user counted neighbours on SequenceLinks, and on no links of pairs."""
        if window is not None or self.settings is not None:
            return False
        if graph.pair_sums(self.store, self.level, None)[0].total:
            return False
        return graph.transition_sums(self.store, self.level, 1, "forward").total > 0

    def _pair_sums(self, window: int | None) -> list[graph.Margin]:
        if not self._pairs_are_transitions(window):
            return graph.pair_sums(self.store, self.level, window)
        sums = partial(graph.transition_sums, self.store, self.level, 1)
        return [sums("backward"), sums("forward")]

    def _token(self, name: str) -> int:
        """Find one side of a pair. A user's pair may hold a Token of several characters."""
        return self.find(name if self.level is Token and name else [name])

    def pair_count(self, left: str, right: str, window: int | None) -> int | None:
        return self._count_of_pair([left, right], [self._token(left), self._token(right)], window)

    def _count_of_pair(self, names: list[str], tokens: list[int], window: int | None) -> int | None:
        store = self.store
        if self._pairs_are_transitions(window):
            members = [self.find(names), store.find_link(ListLink._code, tokens)]
            link = store.find_link(SequenceLink._code, members)
        else:
            label = store.find_node(LinkTypeNode._code, pair_label(window))
            link = store.find_link(EvaluationLink._code, [label, *tokens])
        if link != MISSING:
            return store.count_of(link)
        if self.level is Token and len(store.metadata.get(METADATA_KEY, ())) > 1:
            symbols_of(names, Token)  # Another level was observed, so a word is a slip.
        return None

    def pair_terms(self, left: str, right: str, window: int | None) -> PairTerms:
        first = self._token(left)
        second = self._token(right)
        joint = self._count_of_pair([left, right], [first, second], window) or 0
        starting, ending = self._pair_sums(window)
        return PairTerms(joint, starting.of_token[first], ending.of_token[second], ending.total)

    def pair_total(self, window: int | None) -> int:
        return self._pair_sums(window)[0].total

    def pair_links(self, window: int | None) -> tuple[Ints, Ints, Ints]:
        """Return the links that hold the pairs' counts, and their left and right tokens."""
        if not self._pairs_are_transitions(window):
            return graph.pair_links(self.store, self.level, window)
        splits = graph.all_splits(self.store, self.level)
        ours = splits.left_lengths + splits.right_lengths == 2
        return splits.links[ours], splits.lefts[ours], splits.rights[ours]

    def pair_arrays(self, window: int | None) -> PairArrays:
        def build() -> PairArrays:
            links, lefts, rights = self.pair_links(window)
            return pairs_of_nodes(self.store, self.level, lefts, rights, self.store.counts(links))

        return self.cached(("pair arrays", window), build)


class NodeContexts(NamedTuple):
    """Sequences of `n` symbols, each given by its node, or by MISSING if it was never seen."""

    reader: ObservedCounts
    nodes: Ints
    n: int

    def pick(self, which: Ints) -> NodeContexts:
        return self._replace(nodes=self.nodes[which])

    def counts(self) -> Ints:
        store = self.reader.store
        if self.n > 1:
            return graph.sequence_counts(store, self.reader.level, self.nodes)
        counts = store.counts(self.nodes)
        uncounted = ((counts == 0) & (self.nodes != MISSING)).nonzero()[0]
        if len(uncounted):
            tokens = self.nodes[uncounted]
            counts[uncounted] = graph.implied_token_counts(store, self.reader.level, tokens)
        return counts

    def links(self, direction: Direction) -> tuple[Ints, Ints]:
        """Return the link of each transition, after the index of its context."""
        reader = self.reader
        rows, links = graph.transitions_from(reader.store, reader.level, self.nodes, direction)
        if not len(links):
            reader.require_transitions(direction)
        return rows, links

    def transitions(self, direction: Direction) -> TransitionCounts:
        rows, links = self.links(direction)
        return TransitionCounts(rows, self.reader.store.counts(links), len(self.nodes))

    def transitions_with_tokens(self, direction: Direction) -> tuple[TransitionCounts, Ints]:
        store = self.reader.store
        rows, links = self.links(direction)
        tokens = graph.part_of(store, links, direction == "forward")
        return TransitionCounts(rows, store.counts(links), len(self.nodes)), tokens


class _Answers(dict[Hashable, Neighbours]):
    """The neighbours that were asked for since the last write, within a bound on their size."""

    size = 0

    def keep(self, key: Hashable, answer: Neighbours) -> None:
        if self.size > _KEPT_COUNTS:
            self.clear()
            self.size = 0
        self[key] = answer
        self.size += _ANSWER_COST + len(answer.counts)


def _spell(weak_store: ref[Store], level: AtomType, tokens: Ints) -> list[Any]:
    """Return the symbols of a few tokens. Each is decoded once, since no write renames an id."""
    store = weak_store()
    ids = tokens.tolist()
    assert store is not None
    known: dict[int, Any] = store.following("symbols", dict, lambda known, *_: known)
    try:
        return list(map(known.__getitem__, ids))
    except KeyError:
        known.update(zip(ids, symbols_named(store.names(tokens), level), strict=True))
        return list(map(known.__getitem__, ids))

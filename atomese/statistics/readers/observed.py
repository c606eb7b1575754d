"""One level's counts, read from the atoms that `observe` writes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any
from weakref import ref

import numpy as np

from atomese.atoms.access import MISSING, Store, writing
from atomese.atoms.alphabet import symbols_named
from atomese.atoms.settings import MAX_ORDER, Settings, record, settings_of
from atomese.atoms.types import AtomType, ListLink, SequenceLink, Token
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.statistics.formulas import TransitionCounts
from atomese.statistics.readers import links as count_links
from atomese.statistics.readers import links as followed_sums
from atomese.statistics.readers.links import Direction
from atomese.statistics.readers.protocol import Neighbours
from atomese.statistics.readers.sources import (
    CountSource,
    StreamSource,
    counts_in,
    selected_streams,
    streams_text,
)
from atomese.support.arrays import Floats, Ints, distinct, ints
from atomese.support.checks import integer
from atomese.text.encoded import Encoded, compose, lower
from atomese.text.ngrams import Ngrams
from atomese.text.sequence_names import as_given, sequence_name, sequence_symbols, sequence_type


@writing
def _count(space: AtomSpace, text: Encoded, how: Settings) -> None:
    from atomese.statistics.counting.observing import count_text

    count_text(space._store, text, how)
    record(space._store, text.level, how)


def _observed(streams: StreamSource, level: AtomType, order: int, window: int | None) -> AtomSpace:
    """Count streams into a scratch space. The last one is kept until they change."""
    last: dict[str, Any] = streams._store.cached("stream counts", dict, counts=False)
    source = selected_streams(streams).version, level
    if (
        last.get("source") != source
        or last["order"] < order
        or window not in (None, last["window"])
    ):
        last.clear()
        _count(scratch := AtomSpace(), streams_text(streams, level), Settings(order, window))
        last.update(source=source, order=order, window=window, space=scratch)
    space: AtomSpace = last["space"]
    return space


def _spell(weak_store: ref[Store], level: AtomType, tokens: Ints) -> list[Any]:
    """Return the symbols of a few tokens. Each is decoded once, since no write renames an id."""
    store, ids = weak_store(), tokens.tolist()
    assert store is not None
    known: dict[int, Any] = store.following("symbols", dict, lambda known, *_: known)
    try:
        return list(map(known.__getitem__, ids))
    except KeyError:
        known.update(zip(ids, symbols_named(store.names(tokens), level), strict=True))
        return list(map(known.__getitem__, ids))


class LevelCounts:
    """One level's counts, known to reach n-grams of `order`. Make and use it under `reading`.

    Contexts and tokens are node ids. `StreamCounts` answers the same questions from the index of
    streams. Given streams, this class observes them into a scratch space, for the learners that
    need atoms to work on.
    """

    def __init__(
        self, space: CountSource, level: AtomType, order: int, window: int | None = None
    ) -> None:
        source = counts_in(space)
        self.level, self.derived = level, not isinstance(source, AtomSpace)
        if not isinstance(source, AtomSpace):
            order = integer("the n-gram length", order, 1, MAX_ORDER)
            source = _observed(source, level, order, window)
        self.space, self.store = source, source._store
        self.settings = settings = settings_of(self.store, level)
        self.lowercase = settings is not None and settings.lowercase
        self.pruned = settings is not None and settings.min_count > 1
        if settings is not None and order > settings.order:
            advice = f"observe a new space with order={order} or more, or " * (order <= MAX_ORDER)
            raise AtomeseValueError(
                f"this needs {level} n-grams of length {order}, and the space was observed with "
                f"order={settings.order}; {advice}ask streams, which take contexts of any length"
            )

    def lacks(self, what: str) -> AtomeseValueError:
        advice = "observe a text at that level first"
        by_hand = (level for level in self.space.levels if level not in self.space.settings)
        for level in by_hand:
            if len(count_links.pair_links(self.store, level, None)[0]):
                advice = f"read its pairs with `pair_counts(space, level={level})`, or {advice}"
        if others := [level for level in self.space.settings if level is not self.level]:
            advice = f"pass level={others[0]}, or {advice}"
        if self.space.streams:
            advice += ", or pass `space.streams` in place of the space"
        return AtomeseValueError(
            f"the space has no {self.level} {what}: it holds {self.space.summary()}; {advice}"
        )

    def cased(self, symbols: Sequence[str]) -> Sequence[str]:
        """Spell symbols as they were counted.

        The Greek Σ and the Turkish I each have two lower cases, of which `observe` chose one by the
        text around it. The rarer is meant if it was counted and the usual one was not.
        """
        if not self.lowercase:
            return symbols
        if self.level is not Token:
            return [self._lower_word(symbol) for symbol in symbols]
        symbols = compose("".join(symbols))
        usual = [lower(symbol, Token) for symbol in symbols]
        if "Σ" not in symbols or self._node(usual) != MISSING:
            return usual
        text = Encoded.of(["".join(symbols)]).lowercased()
        return [text.alphabet[code] for code in text.codes.tolist()]

    def _lower_word(self, word: str) -> str:
        usual = lower(word, self.level)
        if "I" not in word or self._node([usual]) != MISSING:
            return usual
        dotless = lower(word.replace("I", "ı"), self.level)
        return usual if self._node([dotless]) == MISSING else dotless

    def find(self, symbols: Sequence[str]) -> int:
        """Return the node that names a sequence once it is `cased`, or MISSING."""
        return self._node(self.cased(symbols) if self.lowercase else symbols)

    def _node(self, symbols: Sequence[str]) -> int:
        name = sequence_name(symbols, self.level)
        return self.store.find_node(sequence_type(self.level, len(symbols))._code, name)

    def knows(self, symbols: Sequence[str]) -> bool:
        return self.find(symbols) != MISSING

    def symbols(self, nodes: Ints, length: int) -> list[Any]:
        """Spell sequences of one length as users do."""
        names, level = self.store.names(nodes), self.level
        if length == 1 or level is Token:
            return symbols_named(names, level)
        return [as_given(sequence_symbols(name, level), level) for name in names]

    def neighbours(self, symbols: Sequence[str], direction: Direction, length: int) -> Neighbours:
        """Count the sequences of one length that are next to one context."""
        store, level, node = self.store, self.level, self.find(symbols)
        if length > 1:
            return self._longer_neighbours(node, len(symbols), direction, length)
        tokens, counts = count_links.tokens_beside(store, level, node, direction)
        if not len(counts):
            self._require_transitions(direction)
        # The store may keep this, and would never be freed promptly if it were held in turn.
        return Neighbours(counts, partial(_spell, ref(store), level, tokens), level, self.lowercase)

    def _longer_neighbours(
        self, node: int, size: int, direction: Direction, length: int
    ) -> Neighbours:
        """Follow transitions step by step, and add the longer splits that were made by hand."""
        store, forward = self.store, direction == "forward"
        links = self.transitions(ints([node]), direction)[1]
        for _ in range(length - 1):
            if not len(links):
                break
            links = self.transitions(store.member(links, 0), direction)[1]
        lists = store.incoming(ints([node]), [ListLink._code], int(not forward))[1]
        holders = store.incoming(lists, [SequenceLink._code], 1)[1]
        splits = count_links.splits_among(store, self.level, holders)
        direct = splits.heads[splits.left_lengths + splits.right_lengths == size + length]
        heads = distinct(np.concatenate([store.member(links, 0), direct]))
        beyond = slice(size, None) if forward else slice(length)

        def spell() -> list[Any]:
            return [whole[beyond] for whole in self.symbols(heads, size + length)]

        return Neighbours(store.counts(heads), spell, self.level, self.lowercase)

    def contexts(self, n: int, min_count: int = 0) -> tuple[Ints, list[Any]]:
        """Return every sequence of `n` symbols, and each as users spell it."""
        nodes = self.store.ids([sequence_type(self.level, n)._code])
        nodes = nodes[self.store.counts(nodes) >= min_count]
        spelled = self.symbols(nodes, n)
        if n == 1 and self.level is not Token:
            return nodes, spelled
        ours = [i for i, symbols in enumerate(spelled) if len(symbols) == n]
        return nodes[ints(ours)], [spelled[i] for i in ours]

    def find_all(self, grams: Ngrams, n: int) -> Ints:
        """Return each distinct n-gram of a text as a context, which is MISSING if it is unseen."""
        return self.store.find_nodes(sequence_type(self.level, n)._code, grams.names(n))

    def pick(self, contexts: Ints, which: Ints) -> Ints:
        return contexts[which]

    def counts(self, contexts: Ints) -> Ints:
        return self.store.counts(contexts)

    def transitions(
        self, contexts: Ints, direction: Direction, prune: float = 0.0
    ) -> tuple[TransitionCounts, Ints]:
        """Return the counts of each context's transitions, and their links."""
        rows, links = count_links.transitions_from(self.store, self.level, contexts, direction)
        if not len(links):
            self._require_transitions(direction)
        transitions = TransitionCounts(rows, self.store.counts(links), len(contexts))
        kept = transitions.above(prune) if prune else slice(None)
        return transitions.pick(kept), links[kept]

    def _require_transitions(self, direction: Direction) -> None:
        if not self.derived and not count_links.has_transitions(self.store, self.level, direction):
            raise self.lacks("transitions")

    def tokens_of(self, steps: Ints, direction: Direction) -> Ints:
        """Return the token that each of `transitions` adds to its context."""
        return count_links.part_of(self.store, steps, direction == "forward")

    def numbers(self, names: Sequence[str]) -> Ints:
        """Return the token of each name, or MISSING."""
        return self.store.find_nodes(self.level._code, list(names))

    def names(self, tokens: Ints) -> list[str]:
        return self.store.repeated_names(tokens)

    def marginals(self, tokens: Ints, n: int, direction: Direction) -> tuple[Floats, float]:
        """Return how often each token is next to any context of length `n`, and the total."""
        sums = followed_sums.transition_sums(self.store, self.level, n, direction)
        own = [sums.of_token.get(token, 0) for token in tokens.tolist()]
        return np.array(own, np.float64), float(sums.total)

    def marginal(self, name: str, n: int) -> tuple[float, float]:
        """Return the forward `marginals` of one token, by its name."""
        sums = followed_sums.transition_sums(self.store, self.level, n, "forward")
        return sums.of_token.get(self.find([name]), 0), sums.total

    def total(self, length: int) -> float:
        """Count all the occurrences of sequences of one length, which is 2 or more."""
        return float(followed_sums.sequence_total(self.store, self.level, length))

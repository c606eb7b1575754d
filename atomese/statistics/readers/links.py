"""Finding one level's transitions and pairs in a store. Call these under `reading`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from atomese.atoms.access import MISSING, Splits, Store
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, ListLink, SequenceLink
from atomese.streams.editing import pair_label
from atomese.support.arrays import Ints, among, distinct, group, grown, ints, sums_by
from atomese.support.multimap import Multimap

Direction: TypeAlias = Literal["forward", "backward"]
DIRECTIONS: tuple[Direction, Direction] = ("forward", "backward")

_NO_LINKS = np.zeros(0, np.uint32)


def splits_among(store: Store, level: AtomType, links: Ints, single: int = MISSING) -> Splits:
    """Keep the SequenceLinks whose tokens are of this level, and whose head is their join."""
    return store.splits(links, ListLink._code, level._code, level.sequence._code, single)


def all_splits(store: Store, level: AtomType) -> Splits:
    return splits_among(store, level, store.ids([SequenceLink._code]))


def transition_index(store: Store, level: AtomType, direction: Direction) -> Multimap:
    """Map each context to the links, removed or not, that add one symbol to it.

    The incoming set would do, but that of "e" also holds every n-gram that starts with it.
    """

    def entries(links: Ints) -> tuple[Ints, Ints]:
        forward = direction == "forward"
        splits = splits_among(store, level, links, single=int(forward))
        return splits.lefts if forward else splits.rights, splits.links

    return store.index(("transitions", level, direction), SequenceLink._code, entries)


def tokens_beside(
    store: Store, level: AtomType, context: int, direction: Direction
) -> tuple[Ints, Ints]:
    """Return the token and the count of each transition of one context. MISSING has none."""
    parts = transition_index(store, level, direction).of_key(context)
    links = parts[0] if len(parts) == 1 else np.concatenate([_NO_LINKS, *parts])
    return store.parts_and_counts(links, direction == "forward")


def transitions_from(
    store: Store, level: AtomType, contexts: Ints, direction: Direction
) -> tuple[Ints, Ints]:
    """Return each context's transitions, beside that context's index. MISSING has none."""
    rows, links = transition_index(store, level, direction).get(contexts)
    alive = store.is_alive(links)
    return rows[alive], links[alive]


def part_of(store: Store, links: Ints, right: bool) -> Ints:
    """Return the left or the right part of each split."""
    return store.member(store.member(links, 1), int(right))


def has_transitions(store: Store, level: AtomType, direction: Direction) -> bool:
    for links in transition_index(store, level, direction).values():
        if store.is_alive(ints(links[:: len(links) // 16 + 1])).any():
            return True
    return store.cached(
        ("has transitions", level), lambda: len(all_splits(store, level).links) > 0, counts=False
    )


def pair_links(store: Store, level: AtomType, window: int | None) -> tuple[Ints, Ints, Ints]:
    """Return the links of a level's pairs, and their left and right tokens."""
    label = store.find_node(LinkTypeNode._code, pair_label(window))
    links = ints([]) if label == MISSING else store.stored_ids(EvaluationLink._code)
    return pairs_among(store, level, label, links)


def pairs_among(store: Store, level: AtomType, label: int, links: Ints) -> tuple[Ints, Ints, Ints]:
    """Keep the EvaluationLinks that pair two tokens of a level under a label, as `pair_links`."""
    links = links[store.member(links, 0) == label]
    links = links[store.arities(links) == 3]
    lefts, rights = store.member(links, 1), store.member(links, 2)
    ours = (store.types(lefts) == level._code) & (store.types(rights) == level._code)
    return (links, lefts, rights) if ours.all() else (links[ours], lefts[ours], rights[ours])


class TokenSums:
    """For each token, the sum of the counts of some links that hold it."""

    def __init__(self) -> None:
        self.of_token: dict[int, int] = {}
        self.total = 0

    def add(self, tokens: Ints, counts: Ints) -> TokenSums:
        amounts = counts.tolist() if len(tokens) < 100 else None
        if amounts is None:
            groups = group(tokens)
            tokens = tokens[groups.firsts]
            amounts = list(map(int, sums_by(ints(groups.ids), counts, len(tokens))))
        for token, amount in zip(tokens.tolist(), amounts, strict=True):
            self.of_token[token] = self.of_token.get(token, 0) + amount
        self.total += sum(amounts)
        return self


def _token_sums(
    store: Store, key: Hashable, code: int, choose: Callable[[Ints], tuple[Ints, ...]]
) -> list[TokenSums]:
    """Sum the links of one type by the tokens at each of some places in them.

    `choose` returns the links that count, in order, and then their tokens at each place.
    """

    def build() -> list[TokenSums]:
        links, *places = choose(store.stored_ids(code))
        counts = store.counts(links)
        return [TokenSums().add(tokens, counts) for tokens in places]

    def update(all_sums: list[TokenSums], ids: Ints, changes: Ints) -> list[TokenSums]:
        if len(at := (store.types(ids) == code).nonzero()[0]):
            links, *places = choose(ids[at])
            counts = changes[at if len(links) == len(at) else among(ids, links)]
            for sums, tokens in zip(all_sums, places, strict=True):
                sums.add(tokens, counts)
        return all_sums

    return store.following(key, build, update)


def transition_sums(store: Store, level: AtomType, n: int, direction: Direction) -> TokenSums:
    """Count how often each token is next to any context of `n` symbols."""

    def choose(links: Ints) -> tuple[Ints, Ints]:
        forward = direction == "forward"
        splits = splits_among(store, level, links, single=int(forward))
        ours = (splits.left_lengths if forward else splits.right_lengths) == n
        return splits.links[ours], (splits.rights if forward else splits.lefts)[ours]

    key = "transition sums", level, n, direction
    return _token_sums(store, key, SequenceLink._code, choose)[0]


def pair_sums(store: Store, level: AtomType, window: int | None) -> list[TokenSums]:
    """Count the pairs that each token starts, and then those that it ends."""
    label = store.find_node(LinkTypeNode._code, pair_label(window))
    choose = partial(pairs_among, store, level, label)
    return _token_sums(store, ("pair sums", level, label), EvaluationLink._code, choose)


class _SequenceTotal:
    """The sum of the counts of the sequences of one length that head a split."""

    def __init__(self) -> None:
        self.total = 0
        self.is_counted = np.zeros(0, np.bool_)  # By id.

    def include(self, store: Store, heads: Ints) -> _SequenceTotal:
        size = len(self.is_counted)
        self.is_counted = grown(self.is_counted, int(heads.max(initial=0)) + 1, size)
        new = distinct(heads[~self.is_counted[heads]])
        self.is_counted[new] = True
        self.total += sum(store.counts(new).tolist())
        return self


def sequence_total(store: Store, level: AtomType, length: int) -> int:
    """Count all the occurrences of sequences of one length, which is 2 or more."""

    def splits_of_length(links: Ints) -> tuple[Ints, Ints]:
        splits = splits_among(store, level, links)
        ours = splits.left_lengths + splits.right_lengths == length
        return splits.links[ours], splits.heads[ours]

    def build() -> _SequenceTotal:
        heads = splits_of_length(store.stored_ids(SequenceLink._code))[1]
        return _SequenceTotal().include(store, heads)

    def update(sums: _SequenceTotal, ids: Ints, changes: Ints) -> _SequenceTotal | None:
        links, heads = splits_of_length(ids[store.types(ids) == SequenceLink._code])
        if not store.is_alive(links).all():
            return None  # Its head may or may not have another split.
        known = ids < len(sums.is_counted)
        sums.total += sum(changes[known][sums.is_counted[ids[known]]].tolist())
        return sums.include(store, heads)

    return store.following(("sequence total", level, length), build, update).total

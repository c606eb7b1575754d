"""The totals behind mutual information, which follow writes. Call these under `reading`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, SequenceLink
from atomese.statistics.count_links import Direction, pairs_among, splits_among
from atomese.statistics.formulas import sums_by
from atomese.streams.editing import pair_label
from atomese.support.arrays import Ints, among, distinct, group, grown, ints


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

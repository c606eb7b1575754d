"""Finding one level's transitions and pairs in a store, and their sums. Call under `reading`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from atomese.atoms.access import MISSING, Splits, Store
from atomese.atoms.types import (
    AtomType,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SequenceLink,
    Token,
)
from atomese.statistics.readers.protocol import DIRECTIONS, Direction
from atomese.streams.editing import pair_label
from atomese.support.arrays import Ints, among, distinct, group, grown, ints, sums_by
from atomese.support.multimap import Multimap

_NO_LINKS = np.zeros(0, np.uint32)
_FEW_LINKS = 100  # A loop adds up fewer sooner than NumPy can group them.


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
    """Tell whether a level has any split. A sample of the links nearly always settles it."""
    for links in transition_index(store, level, direction).values():
        if store.is_alive(ints(links[:: len(links) // 16 + 1])).any():
            return True
    return store.cached(
        ("has transitions", level), lambda: len(all_splits(store, level).links) > 0, counts=False
    )


def single_tokens(store: Store, level: AtomType) -> Ints:
    """Return the nodes of one symbol. At the level Token, the n-grams have the same type."""

    def entries(nodes: Ints) -> tuple[Ints, Ints]:
        if level is Token:
            lengths = np.fromiter(map(len, store.names(nodes)), np.int64, len(nodes))
            nodes = nodes[lengths == 1]
        return np.zeros_like(nodes), nodes

    nodes = store.index(("single tokens", level), level._code, entries).get(ints([0]))[1]
    return np.sort(nodes[store.is_alive(nodes)])


def sequence_counts(store: Store, level: AtomType, nodes: Ints) -> Ints:
    """Count sequences of two or more symbols, each by its node or its commonest split.

    `observe` gives a node and its splits the same count, and a user may keep only the splits'.
    """
    counts = store.counts(nodes)
    rows, links = store.incoming(nodes, [SequenceLink._code], 0)
    larger = store.counts(links) > counts[rows]
    if larger.any():
        larger[larger] = among(links[larger], splits_among(store, level, links[larger]).links)
        np.maximum.at(counts, rows[larger], store.counts(links[larger]))
    return counts


def implied_token_counts(store: Store, level: AtomType, tokens: Ints) -> Ints:
    """Count single tokens from their transitions, for a user who counted nothing else.

    An occurrence has a token after it, before it, or both. Those with both are the middles of the
    sequences of three, and without such sequences the larger side is the best that is known.
    """
    sides = []
    middles = np.zeros(len(tokens))
    for direction, opposite in (DIRECTIONS, DIRECTIONS[::-1]):
        rows, links = transitions_from(store, level, tokens, direction)
        sides.append(sums_by(rows, store.counts(links), len(tokens)))
        pairs, longer = transitions_from(store, level, store.member(links, 0), opposite)
        middles = np.maximum(middles, sums_by(rows[pairs], store.counts(longer), len(tokens)))
    counts = np.maximum(*sides)
    if counts.any() and sequence_total(store, level, 3):
        counts = np.maximum(counts, sides[0] + sides[1] - middles)
    return ints(counts)


def pair_windows(store: Store) -> list[int | None]:
    """List the windows that have a label for their pairs, after None for the neighbours."""
    names = store.names(store.ids([LinkTypeNode._code]))
    numbers = (name.rpartition("-")[2] for name in names)
    windows = {int(number) for number in numbers if number.isdecimal() and len(number) < 5}
    return [None, *sorted(window for window in windows if window and pair_label(window) in names)]


def pair_links(store: Store, level: AtomType, window: int | None) -> tuple[Ints, Ints, Ints]:
    """Return the links of a level's pairs, and their left and right tokens."""
    label = store.find_node(LinkTypeNode._code, pair_label(window))
    links = ints([]) if label == MISSING else store.stored_ids(EvaluationLink._code)
    return pairs_among(store, level, label, links)


def pairs_among(store: Store, level: AtomType, label: int, links: Ints) -> tuple[Ints, Ints, Ints]:
    """Keep the EvaluationLinks that pair two tokens of a level under a label, as `pair_links`."""
    links = links[store.member(links, 0) == label]
    links = links[store.arities(links) == 3]
    lefts = store.member(links, 1)
    rights = store.member(links, 2)
    ours = (store.types(lefts) == level._code) & (store.types(rights) == level._code)
    return (links, lefts, rights) if ours.all() else (links[ours], lefts[ours], rights[ours])


class Margin:
    """For each token, the sum of the counts of some links that hold it.

    A table of pairs has the same sums, but would be built again after every write.
    """

    def __init__(self) -> None:
        self.of_token = Counter[int]()
        self.total = 0

    def add(self, tokens: Ints, counts: Ints) -> Margin:
        if len(tokens) < _FEW_LINKS:
            amounts = counts.tolist()
        else:
            groups = group(tokens)
            tokens = tokens[groups.firsts]
            amounts = list(map(int, sums_by(groups.ids, counts, len(tokens))))
        for token, amount in zip(tokens.tolist(), amounts, strict=True):
            self.of_token[token] += amount
        self.total += sum(amounts)
        return self


def _margins(
    store: Store, key: Hashable, code: int, choose: Callable[[Ints], tuple[Ints, ...]]
) -> list[Margin]:
    """Sum the links of one type by the tokens at each of some places in them.

    `choose` returns the links that count, in order, and then their tokens at each place.
    """

    def build() -> list[Margin]:
        links, *places = choose(store.stored_ids(code))
        counts = store.counts(links)
        return [Margin().add(tokens, counts) for tokens in places]

    def update(all_sums: list[Margin], ids: Ints, changes: Ints) -> list[Margin]:
        at = (store.types(ids) == code).nonzero()[0]
        if len(at):
            links, *places = choose(ids[at])
            counts = changes[at if len(links) == len(at) else among(ids, links)]
            for sums, tokens in zip(all_sums, places, strict=True):
                sums.add(tokens, counts)
        return all_sums

    return store.following(key, build, update)


def transition_sums(store: Store, level: AtomType, n: int, direction: Direction) -> Margin:
    """Count how often each token is next to any context of `n` symbols."""

    def choose(links: Ints) -> tuple[Ints, Ints]:
        forward = direction == "forward"
        splits = splits_among(store, level, links, single=int(forward))
        ours = (splits.left_lengths if forward else splits.right_lengths) == n
        return splits.links[ours], (splits.rights if forward else splits.lefts)[ours]

    key = "transition sums", level, n, direction
    return _margins(store, key, SequenceLink._code, choose)[0]


def pair_sums(store: Store, level: AtomType, window: int | None) -> list[Margin]:
    """Count the pairs that each token starts, and then those that it ends."""
    label = store.find_node(LinkTypeNode._code, pair_label(window))
    choose = partial(pairs_among, store, level, label)
    return _margins(store, ("pair sums", level, label), EvaluationLink._code, choose)


class _SequenceTotal:
    """The sum of the counts of the sequences of one length that head a split."""

    def __init__(self) -> None:
        self.total = 0
        self.counts = np.zeros(0, np.int64)  # By id, what each sequence adds to the total.
        self.is_head = np.zeros(0, np.bool_)

    def set(self, heads: Ints, counts: Ints) -> _SequenceTotal:
        """Replace the counts of some distinct sequences."""
        size = int(heads.max(initial=0)) + 1
        self.counts = grown(self.counts, size, len(self.counts))
        self.is_head = grown(self.is_head, size, len(self.is_head))
        self.total += sum((counts - self.counts[heads]).tolist())
        self.counts[heads] = counts
        self.is_head[heads] = True
        return self


def sequence_total(store: Store, level: AtomType, length: int) -> int:
    """Count all the occurrences of sequences of one length, which is 2 or more."""

    def splits_of_length(links: Ints) -> tuple[Ints, Ints]:
        splits = splits_among(store, level, links)
        ours = splits.left_lengths + splits.right_lengths == length
        return splits.links[ours], splits.heads[ours]

    def build() -> _SequenceTotal:
        links, heads = splits_of_length(store.stored_ids(SequenceLink._code))
        groups = group(heads)
        heads = heads[groups.firsts]
        counts = store.counts(heads)
        np.maximum.at(counts, groups.ids, store.counts(links))  # As `sequence_counts` does.
        return _SequenceTotal().set(heads, counts)

    def update(sums: _SequenceTotal, ids: Ints, _: Ints) -> _SequenceTotal | None:
        links, heads = splits_of_length(ids[store.types(ids) == SequenceLink._code])
        if not store.is_alive(links).all():
            return None  # Its head may or may not have another split.
        known = ids[ids < len(sums.is_head)]
        heads = distinct(np.concatenate([heads, known[sums.is_head[known]]]))
        return sums.set(heads, sequence_counts(store, level, heads))

    return store.following(("sequence total", level, length), build, update).total

"""Finding one level's transitions and pairs in a store. Call these under `reading`."""

from typing import Literal, TypeAlias

import numpy as np

from atomese.atoms.access import MISSING, Splits, Store
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, ListLink, SequenceLink
from atomese.streams.editing import pair_label
from atomese.support.arrays import Ints, ints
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

"""The part of a graph that goes into the page. Use it under `reading`."""

from typing import Any

import numpy as np

from atomese.atoms.access import LINK, Store
from atomese.atoms.prominence import heaviest, in_turns, prominence
from atomese.atoms.types import (
    TYPE_OF_CODE,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SequenceLink,
    Token,
    TokenInstance,
    TokenLink,
)
from atomese.display.printing import clip
from atomese.explorer.labels import Labels
from atomese.learning.grammar.atom_types import Section
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints, among, distinct, ints, joined, ranges

LINKS_PER_RELATION = 100
NAME_LENGTH = 200
NAMES_PER_NODE = 40  # So many more nodes than have details are listed by name, for the search.
# Counting and streams give a token these links in thousands, and its neighbours sum them up.
ROUTINE_LINKS = EvaluationLink, ListLink, Section, SequenceLink, TokenLink

_LINKS_PER_ROUTINE = 5
_LETTERS_PER_NAME = 12  # On average. Fewer nodes are listed if their names are longer.
_LABELS = 30
_WORDS_PER_PHRASE = 10
_MEMBERS = 30
_VALUES = 10
_ATOMS_PER_NODE = 60  # Bounds the page, however wide or deep the links are.


def exact(count: int) -> int | str:
    """Write a count so that JavaScript reads it without rounding."""
    return count if count <= 2**53 else str(count)


def commonest_nodes(space: AtomSpace, limit: int) -> Ints:
    """Rank nodes by count, and then by links. Each type gets a fair share, as do characters.

    Where a text was counted, the nodes that only hold a stored text come after all others.
    """
    store = space._store
    parts = []
    ranks = []
    phrases = {level.sequence for level in space.levels} - {Token}
    for kind in space.type_counts():
        if kind.is_link or kind is TokenInstance:
            continue
        ids = store.ids([kind._code])
        sizes = store.incoming_sizes(ids)
        weights = store.counts(ids) + sizes / (sizes.max() + 1)
        several = np.zeros(len(ids), np.bool_)
        if kind is Token:  # Single characters take turns with the runs, which have the same type.
            several[:] = [len(name) > 1 for name in store.names(ids)]
        # There is a LinkTypeNode for each stream, and a corpus may have a million.
        most = _LABELS if kind is LinkTypeNode else limit
        chosen = ids[in_turns(ints(several), weights, most)]
        parts.append(chosen)
        rank = np.arange(len(chosen)) * (_WORDS_PER_PHRASE if kind in phrases else 1)
        if space.settings and (kind.is_level or kind is LinkTypeNode):
            rank[store.counts(chosen) == 0] += limit * _WORDS_PER_PHRASE
        ranks.append(rank)
    return joined(parts)[np.argsort(joined(ranks), kind="stable")[:limit]]


def _relations(store: Store, links: Ints) -> Ints:
    """Number the relation that each link states: its predicate if it has one, or else its type."""
    types = ints(store.types(links))
    statements = links.copy()
    lists = (types == ListLink._code).nonzero()[0]
    rows, holders = store.incoming(links[lists], [EvaluationLink._code], 1)
    statements[lists[rows]] = holders
    stated = (store.types(statements) == EvaluationLink._code) & (store.arities(statements) > 0)
    relations = -types
    relations[stated] = store.member(statements[stated], 0)
    return np.unique(relations, return_inverse=True)[1]


def _commonest_links(store: Store, nodes: Ints, limit: int) -> Ints:
    """Return up to `limit` links that hold some nodes: the commonest of each relation in turn."""
    rows, links = store.incoming(nodes)
    of_text = np.isin(store.types(nodes), [*Token._family, LinkTypeNode._code])
    routine = of_text[rows] & np.isin(store.types(links), [kind._code for kind in ROUTINE_LINKS])
    # A routine link is grouped by its node and its type, any other by its node and its relation.
    groups = store.types(links) + (rows << 16)
    weights = prominence(store, links)
    own = (~routine).nonzero()[0]
    groups[own] = -1 - (_relations(store, links[own]) * len(nodes) + rows[own])
    groups = np.unique(groups, return_inverse=True)[1]
    few = heaviest(groups, weights, _LINKS_PER_ROUTINE)
    many = own[heaviest(groups[own], weights[own], LINKS_PER_RELATION)]
    chosen = np.union1d(few, many)
    return distinct(links[chosen[in_turns(groups[chosen], weights[chosen], limit)]])


class Excerpt:
    """Some nodes with their commonest links and those links' members, or all of a small space.

    `detailed` nodes bring their links. The `mentioned` and the first of the `ranked` come alone.
    """

    def __init__(
        self, space: AtomSpace, detailed: Ints, mentioned: Ints, ranked: Ints, nodes: int
    ) -> None:
        self.space = space
        store = space._store
        self.store = store
        room = _ATOMS_PER_NODE * max(nodes, 100)
        if len(space) <= room // 4:
            self.ids = store.ids()
            return
        links = _commonest_links(store, detailed, room // 4)
        # A ListLink means little without the link that holds it.
        lists = links[store.types(links) == ListLink._code]
        rows, holders = store.incoming(lists)
        holders = holders[in_turns(rows, store.counts(holders), 2 * len(lists))]
        links = np.union1d(links, holders)
        self.ids = distinct(np.concatenate([detailed, mentioned, links]))
        while len(links) and len(self.ids) < room:
            links = np.setdiff1d(self._first_members(links)[0], self.ids)[: room - len(self.ids)]
            self.ids = np.insert(self.ids, self.ids.searchsorted(links), links)
        letters = np.minimum(ints(list(map(len, store.names(ranked)))), NAME_LENGTH).cumsum()
        listed = ranked[letters <= nodes * NAMES_PER_NODE * _LETTERS_PER_NAME]
        self.ids = np.union1d(self.ids, listed)

    def commonest_left_out(self, code: int) -> int | str | None:
        """Return the highest count among a type's nodes that the page lacks, if it lacks any."""
        ids = self.store.ids([code])
        counts = self.store.counts(ids[~among(ids, self.ids)])
        return exact(int(counts.max())) if len(counts) else None

    def _first_members(self, ids: Ints) -> tuple[Ints, Ints]:
        members, bounds = self.store.members(ids)
        lengths = np.minimum(np.diff(bounds), _MEMBERS)
        return members[ranges(bounds[:-1], lengths)], lengths

    def numbers(self, ids: Ints) -> list[int]:
        """Return each atom's place in the page, or -1."""
        if not len(self.ids):
            return [-1] * len(ids)
        at = self.ids.searchsorted(ids)
        numbers: list[int] = np.where(self.ids.take(at, mode="clip") == ids, at, -1).tolist()
        return numbers

    def columns(self, type_numbers: dict[int, int]) -> dict[str, Any]:
        """Return the atoms as the page reads them. A content is a name or a list of members."""
        store = self.store
        ids = self.ids
        types = store.types(ids)
        names = iter(store.names(ids[types & LINK == 0]))
        labels = Labels(self.space)
        members, lengths = self._first_members(ids)
        numbers = self.numbers(members)
        ends = lengths.cumsum().tolist()
        rows = zip(types.tolist(), lengths.tolist(), ends, store.arities(ids).tolist(), strict=True)
        contents: list[str | list[int]] = []
        for code, length, end, arity in rows:
            if code & LINK:
                shown = numbers[end - length : end]
                if arity > length:
                    shown.append(-1)  # Stands for the members that are left out.
                contents.append(shown)
            else:
                contents.append(clip(labels.of_node(TYPE_OF_CODE[code], next(names)), NAME_LENGTH))
        valued = ids[np.isin(ids, store.valued_ids())]
        values = map(self._values, valued.tolist())
        return {
            "types": [type_numbers[code] for code in types.tolist()],
            "contents": contents,
            "counts": list(map(exact, store.counts(ids).tolist())),
            "incoming": np.bincount(store.incoming(ids)[0], minlength=len(ids)).tolist(),
            "values": dict(zip(self.numbers(valued), values, strict=True)),
        }

    def _values(self, atom: int) -> list[list[str]]:
        entries = list(self.store.values_of(atom).items())
        rows = [
            [clip(part if isinstance(part, str) else repr(part), NAME_LENGTH) for part in entry]
            for entry in entries[:_VALUES]
        ]
        if len(entries) > _VALUES:
            rows.append(["…", f"{len(entries) - _VALUES:,} more"])
        return rows

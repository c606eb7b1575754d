"""Telling the steps of streams from the links that only annotate their instances.

Both have the form `EvaluationLink(LinkTypeNode, instance, instance)`, and the node is called the
link's label here. An instance is in one stream only: the stream that its name gives, or else the
first whose steps reach it. A link is a step if neither of its instances is in another stream than
its label. So `EvaluationLink(LinkTypeNode("subject"), s[2], s[1])` makes no stream "subject".
"""

from typing import NamedTuple

import numpy as np

from atomese.atoms.types import TokenInstance
from atomese.storage import compact
from atomese.storage.codes import EVALUATION_LINK, LINK_TYPE_NODE, MISSING, TOKEN_INSTANCE
from atomese.storage.positions import parse_instance_name
from atomese.storage.store import Store
from atomese.support.arrays import Ints, among, among_sorted, distinct, ints, joined
from atomese.support.multimap import Multimap


class Steps(NamedTuple):
    """Links of a step's form, and their three members."""

    links: Ints
    labels: Ints
    lefts: Ints
    rights: Ints


def _with_members(store: Store, links: Ints) -> Steps:
    return Steps(links, *(store.member(links, place) for place in range(3)))


def possible_steps(store: Store, links: Ints) -> Steps:
    """Keep the EvaluationLinks, removed or not, whose own members allow them to be steps.

    A computed instance is in the stream of its row, so this leaves out nearly all annotations.
    """
    links = links[store.arities(links) == 3]
    links = links[store.types(store.member(links, 0)) == LINK_TYPE_NODE]
    for place in (1, 2):
        ends = store.member(links, place)
        fits = np.isin(store.types(ends), list(TokenInstance._family))
        # The id of a removed instance may stand for a position of another row later.
        in_row = fits & compact.are_computed(ends) & store.is_alive(ends)
        fits[in_row] = compact.places(store, ends[in_row])[0] == store.member(links[in_row], 0)
        links = links[fits]
    return _with_members(store, links)


def stored_by_label(store: Store) -> Multimap:
    """Map each label to its stored `possible_steps`."""

    def entries(links: Ints) -> tuple[Ints, Ints]:
        if not len(links):
            return links, links
        found = possible_steps(store, links)
        return found.labels, found.links

    return store.index("stored steps", EVALUATION_LINK, entries)


def all_stored(store: Store) -> Ints:
    """Return every stored link, removed or not, that may be a step."""
    return joined(stored_by_label(store).values())


def steps_among(store: Store, links: Ints) -> Steps:
    """Keep the steps among some EvaluationLinks that are in the space."""
    found = possible_steps(store, links)
    if not rivals(store):
        return found
    return _with_members(store, found.links[~among_sorted(found.links, _annotations(store))])


def rivals(store: Store) -> set[str]:
    """Name the labels that have ever laid claim to the same stored instance.

    Under any other label every possible step is a step, whatever else the space holds.
    """
    if not stored_by_label(store).values():
        return set()

    def update(known: _Rivalry, ids: Ints, _: Ints) -> _Rivalry:
        stored = ids[~compact.are_computed(ids)]
        return known.noting(store, stored[store.types(stored) == EVALUATION_LINK])

    def build() -> _Rivalry:
        return _Rivalry().noting(store, all_stored(store))

    return store.following("rival labels", build, update).names


class _Rivalry:
    """It only grows, so that removing one rival is known to matter to the others."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._first_claims: dict[int, str] = {}

    def noting(self, store: Store, links: Ints) -> "_Rivalry":
        if not len(links):
            return self
        found = possible_steps(store, links)
        labels = store.repeated_names(found.labels)
        for ends in (found.lefts, found.rights):
            for at in (~compact.are_computed(ends)).nonzero()[0].tolist():
                self._note(store, ends.item(at), labels[at])
        return self

    def _note(self, store: Store, instance: int, label: str) -> None:
        first = self._first_claims.get(instance)
        if first is None:
            named = stream_in_name(store, instance)
            first = label if named is None else named
            self._first_claims[instance] = first
        if first != label:
            self.names.update((first, label))


def _annotations(store: Store) -> Ints:
    """Return, in order, the possible steps that hold a stored instance of another stream."""

    def decide() -> Ints:
        links = np.sort(all_stored(store))  # Oldest first, an order that copies and dumps keep.
        links = links[store.is_alive(links)]
        contested = store.find_nodes(LINK_TYPE_NODE, list(rivals(store)))
        found = possible_steps(store, links[among(store.member(links, 0), contested)])
        stream_of = {}
        for instance in distinct(np.append(found.lefts, found.rights)).tolist():
            stream = named_stream(store, instance)
            if stream != MISSING:
                stream_of[instance] = stream
        annotations = []
        for link, label, left, right in np.column_stack(found).tolist():
            if stream_of.get(left, label) == label and stream_of.get(right, label) == label:
                stream_of[left] = stream_of[right] = label
            else:
                annotations.append(link)
        return ints(annotations)

    return store.cached("annotations", decide, counts=False)


def stream_in_name(store: Store, instance: int) -> str | None:
    """Return the `stream` of an instance that is named `token@stream:index`."""
    if store.type_of(instance) != TOKEN_INSTANCE:
        return None
    parsed = parse_instance_name(store.name_of(instance))
    return parsed[1] if parsed else None


def named_stream(store: Store, instance: int) -> int:
    """Return the LinkTypeNode that one instance's name refers to, or MISSING."""
    name = stream_in_name(store, instance)
    return MISSING if name is None else store.find_node(LINK_TYPE_NODE, name)

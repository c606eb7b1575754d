"""A whole space as a networkx graph, and back."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from atomese.atoms.access import LINK, Store, reading
from atomese.atoms.types import TYPE_OF_CODE
from atomese.atoms.values import frozen, frozen_key
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.interchange.declarations import TypeLabels, labels_for
from atomese.interchange.pending_atoms import PendingAtoms
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance, integer, wrong_type
from atomese.support.cycle_collector import collector_paused
from atomese.support.utf8 import encode_text


def numbered_atoms(
    store: Store, types: TypeLabels
) -> Iterator[tuple[int, dict[str, Any], list[int] | None]]:
    """Yield each atom's number from 0, its attributes, and a link's members by number."""
    ids = store.ids()
    codes, (members, bounds) = store.types(ids), store.members(ids)
    names, numbers = iter(store.names(ids[codes & LINK == 0])), ids.searchsorted(members).tolist()
    columns = ids.tolist(), codes.tolist(), store.counts(ids).tolist(), pairwise(bounds.tolist())
    for number, (atom, code, count, (start, stop)) in enumerate(zip(*columns, strict=True)):
        attributes = {"type": types.labels[TYPE_OF_CODE[code]], "count": count}
        if not code & LINK:
            attributes["name"] = next(names)
        if store.values_of(atom):
            attributes["values"] = dict(store.values_of(atom))
        yield number, attributes, numbers[start:stop] if code & LINK else None


def space_attributes(store: Store, types: TypeLabels) -> dict[str, Any]:
    attributes = {
        "types": types.pairs(),
        "type_details": types.details,
        "metadata": copy.deepcopy(store.metadata),
    }
    return {key: entry for key, entry in attributes.items() if entry}


@reading
@collector_paused()
def to_networkx(space: SpaceLike) -> Any:
    """Return a whole space as a networkx graph, from which `from_networkx` restores it.

    Links are vertices too. For a graph of tokens with weighted edges, use `to_digraph`.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to export, or a tokenizer whose space it is.

    Returns
    -------
    networkx.MultiDiGraph
        A vertex for each atom, numbered in the order of ``iter(space)``, and an edge from each
        link to each of its members. A vertex has a `type` and a `count`, and may have a `name`
        and `values`. An edge has a `position`.

    Examples
    --------
    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("a")))
    >>> graph = to_networkx(space)
    >>> graph.nodes[0], list(graph.edges(data="position"))
    ({'type': 'Token', 'count': 0, 'name': 'a'}, [(1, 0, 0), (1, 0, 1)])
    """
    import networkx as nx

    store = space_of(space)._store
    types = labels_for(store)
    graph, atoms = (
        nx.MultiDiGraph(**space_attributes(store, types)),
        list(numbered_atoms(store, types)),
    )
    graph.add_nodes_from((number, attributes) for number, attributes, _ in atoms)
    for link, _, members in atoms:
        for position, member in enumerate(members or ()):
            graph.add_edge(link, member, position, position=position)
    return graph


@collector_paused()
def from_networkx(graph: Any) -> AtomSpace:
    """Build a space from a directed graph that is laid out as `to_networkx` lays one out.

    Parameters
    ----------
    graph : networkx.DiGraph or networkx.MultiDiGraph
        Each vertex needs a `type`, each node a `name`, and each edge a `position`. Any hashable
        may name a vertex.

    Returns
    -------
    AtomSpace
        A new space with an atom for each vertex.

    Raises
    ------
    AtomeseError
        If the graph has a cycle, an attribute is missing or wrong, or two vertices spell the same
        atom.

    Examples
    --------
    >>> graph = to_networkx(from_sexpr('(List (Concept "a"))'))
    >>> graph.nodes[0]["name"] = "b"
    >>> from_networkx(graph).atoms(ListLink)
    <1 atom: (ListLink (ConceptNode "b"))>
    """
    import networkx as nx

    if not isinstance(graph, nx.DiGraph):
        raise wrong_type("graph", "a directed networkx graph, as from to_networkx", graph)
    vertices = list(graph)
    pending = PendingAtoms(
        lambda at, why: AtomeseValueError(f"vertex {reprlib.repr(vertices[at])}: {why}")
    )
    _read_attributes(graph.graph, pending)
    if not nx.is_directed_acyclic_graph(graph):
        raise AtomeseValueError("the graph has a cycle, and no link can hold itself")
    origins = {vertex: at for at, vertex in enumerate(vertices)}
    parts: dict[Any, int] = {}
    spelled: dict[tuple[Any, ...], int] = {}
    for rank, layer in enumerate(nx.topological_generations(graph.reverse(copy=False))):
        for vertex in layer:
            origin = origins[vertex]
            try:
                attributes = graph.nodes[vertex]
                members = [parts[member] for member in _members(graph, vertex)]
                key = _content(attributes, members, pending)
                if (twin := spelled.setdefault(key, origin)) != origin:
                    other = reprlib.repr(vertices[twin])
                    raise AtomeseValueError(f"it is the same atom as {other}")
                if isinstance(key[1], str):
                    part = pending.atoms.node(*key)
                else:
                    part = pending.atoms.link(key[0], members, rank, origin)
                count = integer("count", attributes.get("count", 0), 0)
                pending.annotate(part, count, _values(attributes.get("values", {})))
                parts[vertex] = part
            except AtomeseError as error:
                raise pending.fault(origin, str(error)) from None
    return pending.build()


def _read_attributes(attributes: dict[str, Any], pending: PendingAtoms) -> None:
    types = attributes.get("types", ())
    for pair in types if isinstance(types, list | tuple) else [None]:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise wrong_type("the graph's `types`", "pairs of a name and a parent's name", types)
        pending.types.add(pair[0], pair[1], attributes.get("type_details", {}).get(pair[0]))
    metadata = instance("the graph's metadata", attributes.get("metadata", {}), dict)
    for key, entry in metadata.items():
        pending.set_metadata(key, entry)


def _members(graph: Any, vertex: Any) -> list[Any]:
    edges = [
        (edge.get("position"), member)
        for member, between in graph.succ[vertex].items()
        for edge in (between.values() if graph.is_multigraph() else [between])
    ]
    members = {integer("an edge's position", position, 0): member for position, member in edges}
    if len(members) != len(edges) or max(members, default=-1) >= len(edges):
        raise AtomeseValueError("its edges' positions must run from 0, with no gap or repeat")
    return [members[position] for position in range(len(edges))]


def _content(
    attributes: dict[str, Any], members: list[int], pending: PendingAtoms
) -> tuple[str, Any]:
    type = attributes.get("type")
    if not isinstance(type, str) or not pending.types.find(type):
        raise AtomeseValueError(
            f"its `type` must name a declared atom type, and is {reprlib.repr(type)}"
        )
    kind = pending.types.nearest(type)
    if kind.is_link:
        return type, tuple(sorted(members) if kind.is_unordered else members)
    if members:
        raise AtomeseValueError(f"a {type} is a node, so no edge can leave it")
    encode_text(name := instance("its `name`", attributes.get("name"), str))
    return type, name


def _values(values: object) -> dict[Any, Any]:
    if not isinstance(values, Mapping):
        raise wrong_type("its `values`", "a dict", values)
    return {frozen_key(key): frozen(value) for key, value in values.items()}

"""Ordinary graphs and edge lists: a node for each vertex, and a link for each edge."""

import reprlib
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, EvaluationLink, ListLink, PredicateNode, SetLink
from atomese.atoms.values import MAX_VALUE_DEPTH, frozen, frozen_key
from atomese.display.printing import preview
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import EXACT_IN_FLOAT, ints

Attributes = Mapping[Any, Any]


class PlainGraph(NamedTuple):
    vertices: Mapping[Hashable, Attributes]
    edges: Sequence[tuple[Hashable, Hashable, Attributes]]
    is_directed: bool


def graph_of_networkx(graph: Any) -> PlainGraph:
    if not graph.is_multigraph():
        return PlainGraph(graph.nodes, list(graph.edges(data=True)), graph.is_directed())
    edges = [  # networkx numbers the edges that were given no key of their own.
        (source, target, attributes if type(key) is int else {"key": key, **attributes})
        for source, target, key, attributes in graph.edges(keys=True, data=True)
    ]
    return PlainGraph(graph.nodes, edges, graph.is_directed())


def graph_of_frame(frame: Any, source: Hashable | None, target: Hashable | None) -> PlainGraph:
    """Read a pandas DataFrame that has a row for each edge. An empty cell gives no attribute."""
    names = list(frame.columns)
    if len(set(names)) < len(names):
        raise AtomeseValueError("two columns of the edge list have the same name; rename one")
    by_lowercase = {str(name).lower(): name for name in names}
    ends = [
        by_lowercase.get("source") if source is None else source,
        by_lowercase.get("target") if target is None else target,
    ]
    if ends == [None, None] and len(names) == 2:
        ends = names
    if ends[0] not in names or ends[1] not in names:
        raise AtomeseValueError(
            "say with source= and target= which columns hold the ends of the edges; there are "
            + preview(map(repr, names), len(names), 10)
        )
    for end in ends:
        empty = frame[end].isna()
        if empty.any():
            raise AtomeseValueError(f"row {empty.idxmax()} of the edge list has no {end!r}")
    attributes: list[dict[Any, Any]] = [{} for _ in range(len(frame))]
    for name in names:
        if name not in ends:
            cells = frame[name].tolist()
            for row in np.flatnonzero(frame[name].notna()).tolist():
                attributes[row][name] = cells[row]
    edges = list(zip(frame[ends[0]].tolist(), frame[ends[1]].tolist(), attributes, strict=True))
    try:
        return PlainGraph({end: {} for edge in edges for end in edge[:2]}, edges, True)
    except TypeError as error:
        raise AtomeseValueError(f"each end of an edge must be one name: {error}") from None


def _as_id(label: Any) -> Any:
    """Undo pandas, which makes floats of a column of whole numbers that ever had an empty cell."""
    if not isinstance(label, float | np.floating) or not label.is_integer():
        return label
    if abs(float(label)) >= EXACT_IN_FLOAT:
        raise AtomeseValueError(
            f"the id {label} is a float too large to be exact, so different ids may have become "
            "one; read its column with dtype=str"
        )
    return int(label)


@writing
def add_graph(
    space: AtomSpace,
    graph: PlainGraph,
    node_type: AtomType,
    link_type: AtomType | None,
    relation: Hashable | None,
) -> None:
    vertices = list(graph.vertices)
    nodes = space.add_nodes(node_type, [str(_as_id(vertex)) for vertex in vertices])
    first_vertex: dict[int, Hashable] = {}
    for node, vertex in zip(nodes._ids.tolist(), vertices, strict=True):
        other = first_vertex.setdefault(node, vertex)
        if other is not vertex:
            raise AtomeseValueError(
                f"the vertices {reprlib.repr(other)} and {reprlib.repr(vertex)} would be one "
                "node; rename one of them"
            )
    _set_values(nodes, [graph.vertices[vertex] for vertex in vertices], None)
    if not graph.edges:
        return
    number = {vertex: at for at, vertex in enumerate(vertices)}
    members = [nodes[ints([number[edge[end]] for edge in graph.edges])] for end in (0, 1)]
    if relation is None:
        link_type = link_type or (ListLink if graph.is_directed else SetLink)
    else:
        if not graph.is_directed:
            members = [space.add_links(SetLink, *members)]
        members.insert(0, space.add_nodes(PredicateNode, _relations(graph, relation)))
    links = space.add_links(link_type or EvaluationLink, *members)
    links.increment()
    _set_values(links, [attributes for _, _, attributes in graph.edges], relation)


def _relations(graph: PlainGraph, relation: Hashable) -> list[str]:
    for source, target, attributes in graph.edges:
        if attributes.get(relation) is None:
            ends = reprlib.repr((source, target))
            raise AtomeseValueError(f"the edge {ends} has no {relation!r} to name its relation")
    return [str(_as_id(attributes[relation])) for _, _, attributes in graph.edges]


def _set_values(atoms: AtomArray, attributes: list[Attributes], omit: Hashable | None) -> None:
    """Keep attributes as values. An atom that stands for several edges has a tuple under each."""
    given: defaultdict[int, list[Attributes]] = defaultdict(list)
    for atom, entries in zip(atoms._ids.tolist(), attributes, strict=True):
        given[atom].append(entries)
    owners: defaultdict[Any, list[int]] = defaultdict(list)
    columns: defaultdict[Any, list[Any]] = defaultdict(list)
    for atom, parallel in given.items():
        for name in {name: None for entries in parallel for name in entries}:
            cells = [entries.get(name) for entries in parallel]
            is_omitted = omit is not None and name == omit
            if not is_omitted and any(cell is not None for cell in cells):
                key = frozen_key(name if isinstance(name, str | Term) else str(name))
                owners[key].append(atom)
                columns[key].append(frozen(_storable(cells[0] if len(cells) == 1 else cells, 0)))
    for key, column in columns.items():
        atoms._store.set_column(key, ints(owners[key]), column)


def _storable(attribute: Any, depth: int) -> Any:
    """Turn any attribute into something that a value can be; at worst, into its text."""
    if isinstance(attribute, Integral) and not -(2**63) <= int(attribute) < 2**63:
        return str(attribute)
    if isinstance(attribute, float | str | Real | Term | np.bool_):
        return attribute
    if attribute is None:
        return ()
    if depth < MAX_VALUE_DEPTH:
        if isinstance(attribute, np.ndarray):
            return _storable(attribute.tolist(), depth)
        if isinstance(attribute, Mapping):
            attribute = list(attribute.items())
        elif isinstance(attribute, Set):
            attribute = sorted(attribute, key=repr)
        if isinstance(attribute, list | tuple):
            return [_storable(item, depth + 1) for item in attribute]
    return str(attribute)

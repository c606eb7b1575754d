"""The graph that has a vertex for each atom, in attributes that GraphML and GEXF can hold."""

import json
import re
import reprlib
from collections import defaultdict
from collections.abc import Mapping
from itertools import count
from typing import Any

import networkx as nx

from atomese.atoms.access import reading
from atomese.atoms.numerals import number_name
from atomese.atoms.types import types_named
from atomese.atoms.values import MAX_VALUE_DEPTH, frozen, frozen_key
from atomese.display.printing import visible
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.interchange.attributes import as_json, numbered_atoms, space_attributes
from atomese.interchange.declarations import TypeLabels, labels_for
from atomese.interchange.exported_atoms import ExportedAtoms
from atomese.interchange.pending_atoms import COUNT, Loose, PendingAtoms
from atomese.interchange.sexpr_reader import SexprReader
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance, integer, wrong_type
from atomese.support.utf8 import encode_text

_HEADER = "atomese"
_VALUE_PREFIX = "values."
# XML forbids most control characters, and its parsers turn a carriage return into a line feed.
_LOST_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


@reading
def graph_of_atoms(selection: ExportedAtoms) -> Any:
    store = selection._store
    ids = selection.ids()
    types = labels_for(store, ids, selection.metadata)
    atoms = list(numbered_atoms(store, ids, types))
    columns = _value_columns([attributes.get("values", {}) for _, attributes, _ in atoms])
    header = space_attributes(selection.metadata, types)
    graph = nx.MultiDiGraph(**{_HEADER: json.dumps(header)})
    graph.add_nodes_from((at, _flat(attributes, columns, types)) for at, attributes, _ in atoms)
    if header and atoms:  # networkx writes no attributes of the graph itself to GEXF.
        graph.nodes[0][_HEADER] = graph.graph[_HEADER]
    keys = count()  # GraphML makes these the edges' ids, which must differ.
    for link, _, members in atoms:
        for position, member in enumerate(members or ()):
            graph.add_edge(link, member, next(keys), position=position)
    return graph


def _survives_xml(text: str) -> bool:
    return bool(text) and not _LOST_IN_XML.search(text)


def _value_columns(all_values: list[dict[Any, Any]]) -> set[str]:
    """Find the keys that can be attributes of their own: all their values are of one plain type."""
    kinds: defaultdict[Any, set[type | None]] = defaultdict(set)
    for values in all_values:
        for key, value in values.items():
            is_lost = type(value) is str and not _survives_xml(value)
            kinds[key].add(None if is_lost else type(value))
    plain = ({bool}, {int}, {float}, {str})
    return {key for key in kinds if type(key) is str and _survives_xml(key) and kinds[key] in plain}


def _flat(attributes: dict[str, Any], columns: set[str], types: TypeLabels) -> dict[str, Any]:
    name = attributes.get("name")
    if name is not None and not _survives_xml(name):
        attributes["name"] = _LOST_IN_XML.sub(lambda match: visible(match[0]), name)
        attributes["exact_name"] = json.dumps(name)
    others = []
    for key, value in attributes.pop("values", {}).items():
        if key in columns:
            attributes[_VALUE_PREFIX + key] = value
        else:
            others.append((key, value))
    if others:
        attributes["values"] = json.dumps(as_json(others, types))
    return attributes


def is_graph_of_atoms(graph: Any) -> bool:
    """Tell this layout from an ordinary graph, whose vertices may well have a `type` too."""
    if _HEADER in graph.graph or any(header for _, header in graph.nodes(data=_HEADER)):
        return True
    if not graph.is_directed():
        return False

    def has_type(vertex: Any, *, link: bool) -> bool:
        label = graph.nodes[vertex].get("type")
        if not isinstance(label, str):
            return False
        return "types" in graph.graph or any(kind.is_link == link for kind in types_named(label))

    if graph.number_of_edges():
        edges = graph.edges(data="position")
        return any(at is not None and has_type(source, link=True) for source, _, at in edges)
    return all(has_type(vertex, link=name is None) for vertex, name in graph.nodes(data="name"))


def space_of_atoms(graph: Any) -> AtomSpace:
    if not graph.is_directed():
        raise wrong_type("a graph that to_networkx made", "left directed", graph)
    vertices = list(graph)
    pending = PendingAtoms(
        lambda at, why: AtomeseValueError(f"vertex {reprlib.repr(vertices[at])}: {why}")
    )
    _read_header(graph, pending)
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
                twin = spelled.setdefault(key, origin)
                if twin != origin:
                    other = reprlib.repr(vertices[twin])
                    raise AtomeseValueError(f"it is the same atom as {other}")
                if isinstance(key[1], str):
                    part = pending.atoms.node(*key)
                else:
                    part = pending.atoms.link(key[0], members, rank, origin)
                count = integer("count", attributes.get("count", 0), 0)
                pending.annotate(part, {COUNT: count, **_values(attributes, pending)})
                parts[vertex] = part
            except AtomeseError as error:
                raise pending.fault(origin, str(error)) from None
    return pending.build()


def _parsed(name: str, text: object, kind: type[Any]) -> Any:
    text = instance(name, text, str)
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise AtomeseValueError(f"{name} is not JSON: {error}") from None
    return instance(name, parsed, kind)


def _read_header(graph: Any, pending: PendingAtoms) -> None:
    copies = (header for _, header in graph.nodes(data=_HEADER) if header)
    text = graph.graph.get(_HEADER) or next(copies, "{}")
    header = _parsed(f"the attribute `{_HEADER}`", text, dict) | graph.graph
    types = header.get("types", ())
    details = instance("the graph's `type_details`", header.get("type_details", {}), dict)
    for pair in types if isinstance(types, list | tuple) else [None]:
        if not isinstance(pair, list | tuple) or len(pair) != 2 or not isinstance(pair[0], str):
            raise wrong_type("the graph's `types`", "pairs of a name and a parent's name", types)
        pending.types.add(pair[0], pair[1], details.get(pair[0]))
    for key, entry in instance("the graph's metadata", header.get("metadata", {}), dict).items():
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
    name = attributes.get("name")
    if "exact_name" in attributes:
        name = _parsed("its `exact_name`", attributes["exact_name"], str)
    name = instance("its `name`", name, str)
    encode_text(name)  # Refuses a lone surrogate.
    return type, number_name(name) if kind._is_number else name


def _values(attributes: dict[Any, Any], pending: PendingAtoms) -> dict[Any, Any]:
    values: dict[Any, Any] = {}
    given = attributes.get("values", {})
    if isinstance(given, Mapping):
        values.update({frozen_key(key): frozen(value) for key, value in given.items()})
    else:
        # The list and its pairs are two sequences that are no part of any value.
        for pair in _from_json(_parsed("its `values`", given, list), pending, -2):
            if type(pair) is not tuple or len(pair) != 2 or not isinstance(pair[0], str | Loose):
                raise wrong_type("each of its `values`", "a key and a value", pair)
            values[pair[0]] = pair[1]
    for name, value in attributes.items():
        if isinstance(name, str) and name.startswith(_VALUE_PREFIX):
            values[frozen_key(name.removeprefix(_VALUE_PREFIX))] = frozen(value)
    return values


def _from_json(value: Any, pending: PendingAtoms, depth: int) -> Any:
    """Undo `as_json`. `depth` counts the sequences that are part of the value."""
    match value:
        case {"atom": str(text)}:
            return SexprReader(text, "an atom in its values", pending).read_loose()
        case {"float": "nan" | "inf" | "-inf" as text}:
            return float(text)
        case list() if depth < MAX_VALUE_DEPTH:
            return tuple(_from_json(item, pending, depth + 1) for item in value)
    return frozen(value, depth)

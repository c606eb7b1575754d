"""Spaces as networkx graphs, and graphs and edge lists as spaces."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from typing import Any

from atomese.atoms.types import AtomType, ConceptNode, check_type
from atomese.errors import AtomeseValueError
from atomese.interchange.exported_atoms import EXPORT_DOCS, Exportable, ExportedAtoms
from atomese.interchange.plain_graphs import add_graph, graph_of_frame, graph_of_networkx
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance, wrong_type
from atomese.support.cycle_collector import collector_paused
from atomese.support.docstrings import fill_docstring


@fill_docstring(EXPORT_DOCS)
@collector_paused()
def to_networkx(space: Exportable) -> Any:
    """Return a space as a networkx graph, from which `from_networkx` restores it.

    Links are vertices too. For a graph of names with weighted edges, use `to_digraph`. Every
    attribute is a number or a str, so networkx can write the graph as GraphML or GEXF.

    Parameters
    ----------
    %(exported)s

    Returns
    -------
    networkx.MultiDiGraph
        A vertex for each atom, numbered in the order of ``iter(space)``, and an edge from each
        link to each of its members. A vertex has a `type` and a `count`, and a node has a `name`.
        A value such as "mi" is the attribute ``"values.mi"``. An edge has a `position`.

    Notes
    -----
    A key gets an attribute of its own if all its values are of one type: bool, int, float or str.
    Any other values are in the attribute `values`, as JSON in the form that `to_hif` gives them.

    A name that is empty, or has a character that XML would lose, is also in `exact_name` as JSON,
    and `name` then shows escapes.

    The graph's attribute `atomese` is JSON of your `types` with their parents, their
    `type_details`, and the `metadata`. Vertex 0 has a copy, since GEXF drops a graph's attributes.

    Examples
    --------
    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("a")))
    >>> graph = to_networkx(space)
    >>> graph.nodes[0], list(graph.edges(data="position"))
    ({'type': 'Token', 'count': 0, 'name': 'a'}, [(1, 0, 0), (1, 0, 1)])
    """
    from atomese.interchange.atom_graphs import graph_of_atoms  # It imports networkx.

    return graph_of_atoms(ExportedAtoms(space))


@collector_paused()
def from_networkx(
    graph: Any,
    *,
    node_type: AtomType = ConceptNode,
    link_type: AtomType | None = None,
    relation: str | None = None,
    source: Hashable | None = None,
    target: Hashable | None = None,
) -> AtomSpace:
    """Build a space from any networkx graph, or from a DataFrame with a row for each edge.

    Each vertex becomes a node named ``str(vertex)``, where a whole float such as 1.0 counts as the
    int. Each edge becomes a link with a count of 1. Parallel edges become one link that counts
    them, and each of its values is a tuple with an item for each edge.

    The attributes of vertices and edges become values. A dict becomes a tuple of pairs, None is
    left out, and anything else that cannot be a value, such as a date, becomes its text. The
    attributes of the graph itself belong to no atom, and are left out.

    A graph that is laid out as by `to_networkx` gives back the atoms that it spells instead. If you
    build one yourself, `values` may be a dict, and `types` and `metadata` may be attributes of the
    graph.

    Parameters
    ----------
    graph : networkx.Graph or pandas.DataFrame
        A graph of any class, or a list of directed edges whose other columns are attributes.
    node_type : AtomType, default ConceptNode
        The type of the nodes.
    link_type : AtomType, optional
        The type of the links. The default is `ListLink` for directed edges, `SetLink` for
        undirected ones, and `EvaluationLink` if `relation` is given.
    relation : str, optional
        The attribute or column that names each edge's relation. The link then starts with a
        `PredicateNode` of that name, and the ends follow; undirected ones follow in a `SetLink`.
    source, target : str, optional
        The columns of a DataFrame that hold the ends. By default they are those named "source"
        and "target", or the only two.

    Returns
    -------
    AtomSpace
        A new space.

    Raises
    ------
    AtomeseError
        If two vertices would be the same atom, an edge lacks an end or its relation, or a graph
        in the layout of `to_networkx` has a cycle or a wrong attribute.

    Examples
    --------
    >>> import networkx as nx
    >>> club = from_networkx(nx.karate_club_graph())
    >>> club.type_counts(), club[ConceptNode("0")].values
    ({SetLink: 78, ConceptNode: 34}, {'club': 'Mr. Hi'})
    >>> from_networkx(nx.DiGraph([("cat", "fish", {"verb": "eats"})]), relation="verb").atoms(Link)
    <1 atom: (EvaluationLink (PredicateNode "eats") (ConceptNode "cat") (ConceptNode "fish"))>
    """
    import networkx as nx

    from atomese.interchange.atom_graphs import is_graph_of_atoms, space_of_atoms

    check_type(node_type, link=False)
    if link_type is not None:
        check_type(link_type, link=True)
    if relation is not None:
        instance("relation", relation, str)
    if "pandas" in sys.modules and isinstance(graph, sys.modules["pandas"].DataFrame):
        plain = graph_of_frame(graph, source, target)
    elif not isinstance(graph, nx.Graph):
        raise wrong_type("graph", "a networkx graph, or a DataFrame of edges", graph)
    elif source is not None or target is not None:
        raise AtomeseValueError("source and target name columns of a DataFrame; leave them out")
    elif not is_graph_of_atoms(graph):
        plain = graph_of_networkx(graph)
    elif (node_type, link_type, relation) != (ConceptNode, None, None):
        raise AtomeseValueError("this graph names its own atom types, so it takes no options")
    else:
        return space_of_atoms(graph)
    space = AtomSpace()
    add_graph(space, plain, node_type, link_type, relation)
    return space

"""Counts, links or the rows of a query as a weighted graph, and as a sparse array."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.display.printing import preview
from atomese.statistics.edges import Edges, Options, edges_of, incidences_of, listed_nodes
from atomese.support.checks import instance
from atomese.support.docstrings import fill_docstring

_RELATION_DOCS = {
    "relation": """
        table : PairTable, Table, Rows or AtomArray
            The result of `pair_counts`, of `transition_counts` or of `AtomSpace.match`, or links
            of two members. An unordered link leads both ways.
        weight : {"count", "mi"}, default "count"
            Whether an entry is what it counts for, or the mutual information of that, in bits.
            Mutual information is not for transitions.
        source, target : str or Variable, optional
            For query rows, the variables at the two ends. With just two variables, the default is
            the order in which they first appear in the query.
        counts : Term or sequence of numbers, optional
            For query rows, what each row counts for: a clause, whose atom's count is taken, or a
            number for each row. By default a row counts once. Rows with the same ends add up.
        value : str or Term, optional
            The key of a value that each link counts for, in place of its count. Of query rows, the
            link is that of the only clause, or of the clause in `counts`. The values of parallel
            edges, as `from_networkx` keeps them, add up.
        """,
    "numbering": """
        default : float, optional
            The weight of a link that lacks the value. By default such a link is refused.
        nodes : AtomArray or iterable of Term, optional
            All the vertices, in the order in which to number them. Exports that are given the same
            nodes share one numbering. By default they are the atoms that some edge has.
        """,
}


class LabelledArray(NamedTuple):
    """A sparse array with its labels, as `to_sparse` returns it. It unpacks as a tuple.

    Attributes
    ----------
    array : scipy.sparse.csr_array
        The weights. An entry that was never seen is not stored, and so reads as 0.
    rows : list
        The left token, the context or the source of each row.
    columns : list or AtomArray
        The token or the target of each column, or in an incidence matrix its link.
    """

    array: Any
    rows: list[Any]
    columns: Sequence[Any]

    @property
    def row_sums(self) -> dict[Any, Any]:
        """The sum of each row, by its label. For counts, these are the left marginals."""
        return dict(zip(self.rows, self.array.sum(axis=1).tolist(), strict=True))

    @property
    def column_sums(self) -> dict[Any, Any]:
        """The sum of each column, by its label. For counts, these are the right marginals."""
        return dict(zip(self.columns, self.array.sum(axis=0).tolist(), strict=True))

    def __repr__(self) -> str:
        rows = preview(map(repr, self.rows), len(self.rows))
        columns = preview(map(repr, self.columns), len(self.columns))
        shape = " × ".join(f"{size:,}" for size in self.array.shape)
        return f"<{shape} array, {self.array.nnz:,} stored; rows {rows}; columns {columns}>"


@fill_docstring(_RELATION_DOCS)
def to_digraph(
    table: Any,
    weight: str = "count",
    *,
    source: str | Term | None = None,
    target: str | Term | None = None,
    counts: Term | ArrayLike | None = None,
    value: str | Term | None = None,
    default: float | None = None,
    nodes: Iterable[Term] | None = None,
) -> Any:
    """Return pairs, transitions, links or query rows as a weighted graph.

    Parameters
    ----------
    %(relation)s
    %(numbering)s

    Returns
    -------
    networkx.DiGraph
        An edge with a `weight` from each left token, or context, to each token seen with it.
        For links and rows, the vertices are the names of nodes, and the Atomese of links and of
        nodes that share a name.

    Examples
    --------
    >>> to_digraph(pair_counts(AtomSpace().add_stream("abab"))).edges["a", "b"]
    {'weight': 2}
    >>> space = from_sexpr('(Member (Concept "cat") (Concept "pet"))')
    >>> list(to_digraph(space.match(MemberLink(Variable("x"), Variable("y")))).edges)
    [('cat', 'pet')]
    """
    import networkx as nx

    edges = edges_of(table, Options(weight, source, target, counts, value, default, nodes))
    graph = nx.DiGraph()
    if nodes is not None:
        graph.add_nodes_from(edges.row_labels)
    sources = map(edges.row_labels.__getitem__, edges.rows.tolist())
    targets = map(edges.column_labels.__getitem__, edges.columns.tolist())
    graph.add_weighted_edges_from(zip(sources, targets, edges.weights.tolist(), strict=True))
    return graph


@fill_docstring(_RELATION_DOCS)
def to_sparse(
    table: Any,
    weight: str = "count",
    *,
    source: str | Term | None = None,
    target: str | Term | None = None,
    counts: Term | ArrayLike | None = None,
    value: str | Term | None = None,
    default: float | None = None,
    nodes: Iterable[Term] | None = None,
) -> LabelledArray:
    """Return pairs, transitions, links or query rows as a SciPy sparse array, with labels.

    Parameters
    ----------
    %(relation)s
    %(numbering)s

    Returns
    -------
    LabelledArray
        The tuple ``(array, rows, columns)``. Transitions give contexts by tokens, and all else a
        square array with the same labels on both sides.

    Examples
    --------
    >>> array, rows, columns = to_sparse(pair_counts(AtomSpace().add_stream("abab")))
    >>> array.toarray().tolist(), rows, columns
    ([[0, 2], [1, 0]], ['a', 'b'], ['a', 'b'])
    """
    options = Options(weight, source, target, counts, value, default, nodes)
    return _as_array(edges_of(table, options))


@fill_docstring(_RELATION_DOCS)
def to_incidence(
    links: AtomArray,
    *,
    value: str | Term | None = None,
    default: float | None = None,
    nodes: Iterable[Term] | None = None,
) -> LabelledArray:
    """Return links of any length as the incidence matrix of a hypergraph.

    Parameters
    ----------
    links : AtomArray
        The links, such as ``space.atoms(SetLink)`` or ``rows[clause]``.
    value : str or Term, optional
        The key of a value by which to multiply each link's column.
    %(numbering)s

    Returns
    -------
    LabelledArray
        A row for each member and a column for each link, in the order given. An entry is the
        number of times that the link holds the member.

    Examples
    --------
    >>> space = from_sexpr('(List (Word "a") (Word "b") (Word "a")) (List (Word "b"))')
    >>> array, members, links = to_incidence(space.atoms(ListLink))
    >>> members, array[:, [links.index(ListLink(*map(Word, "aba")))]].toarray().tolist()
    (['a', 'b'], [[2], [1]])
    """
    listed = None if nodes is None else listed_nodes(nodes)
    options = Options(value=value, default=default, nodes=listed)
    return _as_array(incidences_of(instance("links", links, AtomArray), options))


def _as_array(edges: Edges) -> LabelledArray:
    from scipy.sparse import csr_array

    shape = len(edges.row_labels), len(edges.column_labels)
    places = edges.rows.astype(np.int32), edges.columns.astype(np.int32)  # As `csgraph` needs.
    array = csr_array((edges.weights, places), shape=shape)
    return LabelledArray(array, edges.row_labels, edges.column_labels)

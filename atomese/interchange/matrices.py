"""Tables of pairs or of transitions as a weighted graph, and as a sparse array."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.display.printing import preview
from atomese.display.tables import Table
from atomese.support.arrays import Ints, numbered
from atomese.support.checks import one_of, wrong_type
from atomese.support.docstrings import fill_docstring

_KEY_COLUMNS = ("context", "token"), ("left", "right")

_WEIGHT_DOCS = {
    "table_and_weight": """
        table : PairTable or Table
            The result of `pair_counts` or of `transition_counts`.
        weight : {"count", "mi"}, default "count"
            What weighs each entry. Mutual information, in bits, is for pairs only.
        """
}


class LabelledArray(NamedTuple):
    """A sparse array with its labels, as `to_sparse` returns it. It unpacks as a tuple.

    Attributes
    ----------
    array : scipy.sparse.csr_array
        The weights. An entry that was never seen is not stored, and so reads as 0.
    rows : list
        The left token or the context of each row.
    columns : list
        The token of each column.
    """

    array: Any
    rows: list[Any]
    columns: list[Any]

    def __repr__(self) -> str:
        rows, columns = (preview(map(repr, each), len(each)) for each in (self.rows, self.columns))
        shape = " × ".join(f"{size:,}" for size in self.array.shape)
        return f"<{shape} array, {self.array.nnz:,} stored; rows {rows}; columns {columns}>"


class _Cells(NamedTuple):
    row_labels: list[Any]
    column_labels: list[Any]
    rows: Ints
    columns: Ints
    weights: NDArray[Any]


def _cells(table: Any, weight: str) -> _Cells:
    if isinstance(table, Table) and tuple(table.columns)[:2] in _KEY_COLUMNS:
        first, second, *measures = table.columns
        (row_labels, rows), (column_labels, columns) = map(numbered, (table[first], table[second]))
        weights = np.asarray(table[one_of("weight", weight, measures)])
        return _Cells(row_labels, column_labels, rows, columns, weights)
    if not hasattr(table, "arrays"):  # A pair table, which belongs to the layer above.
        raise wrong_type("table", "the result of pair_counts or of transition_counts", table)
    pairs = table.arrays()
    weights = pairs.mi if one_of("weight", weight, ("count", "mi")) == "mi" else pairs.counts
    return _Cells(list(pairs.labels), list(pairs.labels), pairs.lefts, pairs.rights, weights)


@fill_docstring(_WEIGHT_DOCS)
def to_digraph(table: Any, weight: str = "count") -> Any:
    """Return a table of pairs or of transitions as a weighted graph.

    Parameters
    ----------
    %(table_and_weight)s

    Returns
    -------
    networkx.DiGraph
        An edge with a `weight` from each left token, or context, to each token seen with it.

    Examples
    --------
    >>> to_digraph(pair_counts(AtomSpace().add_stream("abab"))).edges["a", "b"]
    {'weight': 2}
    """
    import networkx as nx

    cells, graph = _cells(table, weight), nx.DiGraph()
    sources = map(cells.row_labels.__getitem__, cells.rows.tolist())
    targets = map(cells.column_labels.__getitem__, cells.columns.tolist())
    graph.add_weighted_edges_from(zip(sources, targets, cells.weights.tolist(), strict=True))
    return graph


@fill_docstring(_WEIGHT_DOCS)
def to_sparse(table: Any, weight: str = "count") -> LabelledArray:
    """Return a table of pairs or of transitions as a SciPy sparse array, with labels.

    Parameters
    ----------
    %(table_and_weight)s

    Returns
    -------
    LabelledArray
        The tuple ``(array, rows, columns)``. Pairs give a square array with the same labels on
        both sides, and transitions give contexts by tokens.

    Examples
    --------
    >>> array, rows, columns = to_sparse(pair_counts(AtomSpace().add_stream("abab")))
    >>> array.toarray().tolist(), rows, columns
    ([[0, 2], [1, 0]], ['a', 'b'], ['a', 'b'])
    """
    from scipy.sparse import csr_array

    cells = _cells(table, weight)
    shape = len(cells.row_labels), len(cells.column_labels)
    array = csr_array((cells.weights, (cells.rows, cells.columns)), shape=shape)
    return LabelledArray(array, cells.row_labels, cells.column_labels)

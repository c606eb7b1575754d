"""Tables of pairs or of transitions as a weighted graph, and as a sparse array."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.display.printing import preview
from atomese.display.tables import Table
from atomese.support.arrays import Ints, numbered
from atomese.support.checks import one_of, wrong_type

_SIDES = ("context", "token"), ("left", "right")


class LabelledArray(NamedTuple):
    """A `scipy.sparse.csr_array`, with the label of each row and of each column."""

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
    if isinstance(table, Table) and tuple(table.columns)[:2] in _SIDES:
        first, second, *measures = table.columns
        (row_labels, rows), (column_labels, columns) = map(numbered, (table[first], table[second]))
        weights = np.asarray(table[one_of("weight", weight, measures)])
        return _Cells(row_labels, column_labels, rows, columns, weights)
    if not hasattr(table, "arrays"):  # A pair table, which belongs to the layer above.
        raise wrong_type("table", "the result of pair_counts or of transition_counts", table)
    pairs = table.arrays()
    weights = pairs.mi if one_of("weight", weight, ("count", "mi")) == "mi" else pairs.counts
    return _Cells(list(pairs.labels), list(pairs.labels), pairs.lefts, pairs.rights, weights)


def to_digraph(table: Any, weight: str = "count") -> Any:
    """Return a `pair_counts` or `transition_counts` table as a networkx DiGraph.

    An edge leads from a left token or a context to a token. Its `weight` is its count, or for
    pairs their MI with `weight="mi"`.

    >>> to_digraph(pair_counts(AtomSpace().add_stream("abab"))).edges["a", "b"]
    {'weight': 2}
    """
    import networkx as nx

    cells, graph = _cells(table, weight), nx.DiGraph()
    sources = map(cells.row_labels.__getitem__, cells.rows.tolist())
    targets = map(cells.column_labels.__getitem__, cells.columns.tolist())
    graph.add_weighted_edges_from(zip(sources, targets, cells.weights.tolist(), strict=True))
    return graph


def to_sparse(table: Any, weight: str = "count") -> LabelledArray:
    """Return a table as a sparse array with labels. `weight` is as in `to_digraph`.

    Pairs give a square array with the same labels on both sides; transitions, contexts by tokens.

    >>> array, rows, columns = to_sparse(pair_counts(AtomSpace().add_stream("abab")))
    >>> array.toarray().tolist(), rows, columns
    ([[0, 2], [1, 0]], ['a', 'b'], ['a', 'b'])
    """
    from scipy.sparse import csr_array

    cells = _cells(table, weight)
    shape = len(cells.row_labels), len(cells.column_labels)
    array = csr_array((cells.weights, (cells.rows, cells.columns)), shape=shape)
    return LabelledArray(array, cells.row_labels, cells.column_labels)

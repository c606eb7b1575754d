"""Pairs, transitions or the rows of a query as a weighted graph, and as a sparse array."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term, names_or_texts
from atomese.display.printing import counted, preview
from atomese.display.tables import Table
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.queries.rows import Rows
from atomese.statistics.pairs import PairTable
from atomese.statistics.readers.protocol import PairArrays
from atomese.support.arrays import Ints, numbered
from atomese.support.checks import flat, one_of, wrong_type
from atomese.support.docstrings import fill_docstring

_KEY_COLUMNS = ("context", "token"), ("left", "right")

_RELATION_DOCS = {
    "relation": """
        table : PairTable, Table or Rows
            The result of `pair_counts`, of `transition_counts` or of `AtomSpace.match`.
        weight : {"count", "mi"}, default "count"
            What weighs each entry. Mutual information, in bits, is not for transitions.
        source, target : str or Variable, optional
            For query rows, the variables at the two ends. With just two variables, the default is
            the order in which they first appear in the query.
        counts : Term or sequence of numbers, optional
            For query rows, what each row counts for: a clause, whose atom's count is taken, or a
            number for each row. By default a row counts once. Rows with the same ends add up.
        """
}


class LabelledArray(NamedTuple):
    """A sparse array with its labels, as `to_sparse` returns it. It unpacks as a tuple.

    Attributes
    ----------
    array : scipy.sparse.csr_array
        The weights. An entry that was never seen is not stored, and so reads as 0.
    rows : list
        The left token, the context or the source of each row.
    columns : list
        The token or the target of each column.
    """

    array: Any
    rows: list[Any]
    columns: list[Any]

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


class _Cells(NamedTuple):
    row_labels: list[Any]
    column_labels: list[Any]
    rows: Ints
    columns: Ints
    weights: NDArray[Any]


def _cells(table: Any, weight: str, source: Any, target: Any, counts: Any) -> _Cells:
    if isinstance(table, Rows):
        pairs = _pairs_of_rows(table, source, target, counts)
    elif any(option is not None for option in (source, target, counts)):
        raise wrong_type("a table that takes source, target or counts", "query rows", table)
    elif isinstance(table, PairTable):
        pairs = table.arrays()
    elif isinstance(table, Table) and tuple(table.columns)[:2] in _KEY_COLUMNS:
        first, second, *measures = table.columns
        row_labels, rows = numbered(table[first])
        column_labels, columns = numbered(table[second])
        weights = np.asarray(table[one_of("weight", weight, measures)])
        return _Cells(row_labels, column_labels, rows, columns, weights)
    else:
        raise wrong_type("table", "the result of pair_counts, transition_counts or match", table)
    if one_of("weight", weight, ("count", "mi")) == "mi" and (pairs.counts < 0).any():
        raise AtomeseValueError("mutual information needs counts that are not negative")
    weights = pairs.mi if weight == "mi" else pairs.counts
    return _Cells(list(pairs.labels), list(pairs.labels), pairs.lefts, pairs.rights, weights)


def _pairs_of_rows(rows: Rows, source: Any, target: Any, counts: Any) -> PairArrays:
    ends = np.concatenate([column._ids for column in _end_columns(rows, source, target)])
    atoms, numbers = np.unique(ends, return_inverse=True)
    lefts, rights = np.split(numbers, 2)
    # `PairTable.counted` would drop the rows whose counts add up to 0, and those are edges too.
    cells, cell_of_row = np.unique(lefts * len(atoms) + rights, return_inverse=True)
    amounts = _amounts(rows, counts)
    sums = np.zeros(len(cells), amounts.dtype)
    np.add.at(sums, cell_of_row, amounts)
    labels = _labels(AtomArray(rows.space, atoms))
    return PairArrays(cells // len(atoms), cells % len(atoms), sums, len(atoms), labels, atoms)


def _end_columns(rows: Rows, source: Any, target: Any) -> list[AtomArray]:
    names = [end.name if isinstance(end, Term) else end for end in (source, target)]
    others = [name for name in rows.variables if name not in names]
    if None in names and len(others) != names.count(None):
        raise AtomeseValueError(
            f"an edge has two ends, and the query has {counted(len(rows.variables), 'variable')}; "
            "name the ends with source= and target="
        )
    columns = [rows[others.pop(0) if name is None else name] for name in names]
    if not all(isinstance(column, AtomArray) for column in columns):
        raise AtomeseValueError("each end of an edge must be a variable, and not a glob")
    return columns


def _amounts(rows: Rows, counts: Any) -> NDArray[Any]:
    if counts is None:
        return np.ones(len(rows), np.int64)
    if isinstance(counts, Term):
        counts = rows[counts].counts
    if not isinstance(counts, np.ndarray):
        counts = np.array(list(flat("counts", counts, "a clause, or a number for each row")))
    is_numeric = counts.dtype.kind in "iuf"
    if counts.shape != (len(rows),) or not is_numeric or not np.isfinite(counts).all():
        raise wrong_type("counts", f"{len(rows):,} finite numbers, one for each row", counts)
    return np.asarray(counts, np.float64 if counts.dtype.kind == "f" else np.int64)


def _labels(atoms: AtomArray) -> list[str]:
    """Label a node by its name. A link, or a node whose name another has, is spelled in full."""
    try:
        names = atoms.names
    except AtomeseError:  # Some are links.
        names = names_or_texts(atoms)
    shared = {name for name, count in Counter(names).items() if count > 1}
    labels = [str(atoms[at]) if name in shared else name for at, name in enumerate(names)]
    if shared and len(set(labels)) < len(labels):
        raise AtomeseValueError("two atoms are spelled alike, so they cannot both be labels")
    return labels


@fill_docstring(_RELATION_DOCS)
def to_digraph(
    table: Any,
    weight: str = "count",
    *,
    source: str | Term | None = None,
    target: str | Term | None = None,
    counts: Term | ArrayLike | None = None,
) -> Any:
    """Return pairs, transitions or query rows as a weighted graph.

    Parameters
    ----------
    %(relation)s

    Returns
    -------
    networkx.DiGraph
        An edge with a `weight` from each left token, or context, to each token seen with it.
        For query rows, the vertices are the names of nodes and the Atomese of links.

    Examples
    --------
    >>> to_digraph(pair_counts(AtomSpace().add_stream("abab"))).edges["a", "b"]
    {'weight': 2}
    >>> space = from_sexpr('(Member (Concept "cat") (Concept "pet"))')
    >>> list(to_digraph(space.match(MemberLink(Variable("x"), Variable("y")))).edges)
    [('cat', 'pet')]
    """
    import networkx as nx

    cells = _cells(table, weight, source, target, counts)
    graph = nx.DiGraph()
    sources = map(cells.row_labels.__getitem__, cells.rows.tolist())
    targets = map(cells.column_labels.__getitem__, cells.columns.tolist())
    graph.add_weighted_edges_from(zip(sources, targets, cells.weights.tolist(), strict=True))
    return graph


@fill_docstring(_RELATION_DOCS)
def to_sparse(
    table: Any,
    weight: str = "count",
    *,
    source: str | Term | None = None,
    target: str | Term | None = None,
    counts: Term | ArrayLike | None = None,
) -> LabelledArray:
    """Return pairs, transitions or query rows as a SciPy sparse array, with labels.

    Parameters
    ----------
    %(relation)s

    Returns
    -------
    LabelledArray
        The tuple ``(array, rows, columns)``. Pairs and query rows give a square array with the
        same labels on both sides, and transitions give contexts by tokens.

    Examples
    --------
    >>> array, rows, columns = to_sparse(pair_counts(AtomSpace().add_stream("abab")))
    >>> array.toarray().tolist(), rows, columns
    ([[0, 2], [1, 0]], ['a', 'b'], ['a', 'b'])
    """
    from scipy.sparse import csr_array

    cells = _cells(table, weight, source, target, counts)
    shape = len(cells.row_labels), len(cells.column_labels)
    places = cells.rows.astype(np.int32), cells.columns.astype(np.int32)  # As `csgraph` needs.
    array = csr_array((cells.weights, places), shape=shape)
    return LabelledArray(array, cells.row_labels, cells.column_labels)

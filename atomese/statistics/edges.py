"""Whatever is exported as a graph or a matrix, in one form: weighted edges between labels."""

from __future__ import annotations

from collections import Counter
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomese.atoms import resolve
from atomese.atoms.access import LINK, reading
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term, names_or_texts
from atomese.atoms.types import TYPE_OF_CODE
from atomese.display.printing import counted
from atomese.display.tables import Table
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.queries.rows import Rows
from atomese.statistics.pairs import PairTable
from atomese.support.arrays import Ints, distinct, ints
from atomese.support.checks import flat, one_of, wrong_type
from atomese.support.pair_table import NumberedPairs, pair_keys
from atomese.support.vocabulary import MISSING, Vocabulary

_KEY_COLUMNS = ("context", "token"), ("left", "right")


class Edges(NamedTuple):
    """Each pair of a row and a column once, with its weight."""

    row_labels: list[Any]
    column_labels: Any
    rows: Ints
    columns: Ints
    weights: NDArray[Any]


class Options(NamedTuple):
    """The arguments of `to_digraph` and `to_sparse`."""

    weight: str = "count"
    source: Any = None
    target: Any = None
    counts: Any = None
    value: Any = None
    default: float | None = None
    nodes: Any = None


def edges_of(table: Any, options: Options) -> Edges:
    """Read a table of counts, the rows of a query, or links of two members."""
    if options.nodes is not None:
        options = options._replace(nodes=listed_nodes(options.nodes))
    if isinstance(table, Rows):
        return _of_rows(table, options)
    if any(each is not None for each in (options.source, options.target, options.counts)):
        raise wrong_type("a table that takes source, target or counts", "query rows", table)
    if isinstance(table, AtomArray):
        return _of_links(table, options)
    if options.value is not None:
        raise wrong_type("a table that takes value", "query rows or links", table)
    edges = _of_counts(table, options.weight)
    return edges if options.nodes is None else _renamed(edges, options.nodes)


def listed_nodes(nodes: Any) -> AtomArray | list[Term]:
    """Run through a user's iterator, which must not happen under the lock."""
    if isinstance(nodes, AtomArray):
        return nodes
    listed = list(flat("nodes", nodes, "some atoms, such as `space.atoms(ConceptNode)`"))
    for node in listed:
        if not isinstance(node, Term):
            raise wrong_type("each of the nodes", "an atom or a term", node)
    return listed


def _of_counts(table: Any, weight: str) -> Edges:
    if isinstance(table, PairTable):
        pairs = table.arrays()
        labels = pairs.labels
        return Edges(list(labels), list(labels), pairs.lefts, pairs.rights, _weights(pairs, weight))
    if not isinstance(table, Table) or tuple(table.columns)[:2] not in _KEY_COLUMNS:
        wanted = "links, or the result of pair_counts, transition_counts or match"
        raise wrong_type("table", wanted, table)
    first, second, *measures = table.columns
    row_labels, rows = Vocabulary.of(table[first])
    column_labels, columns = Vocabulary.of(table[second])
    weights = np.asarray(table[one_of("weight", weight, measures)])
    return Edges(row_labels.names, column_labels.names, rows, columns, weights)


def _weights(pairs: NumberedPairs, weight: str) -> NDArray[Any]:
    if one_of("weight", weight, ("count", "mi")) == "count":
        return pairs.counts
    if (pairs.counts < 0).any():
        raise AtomeseValueError("mutual information needs counts that are not negative")
    return pairs.mi


def _renamed(edges: Edges, nodes: AtomArray | list[Term]) -> Edges:
    """Number the symbols of a table of counts as the nodes that have their names."""
    names = Vocabulary.of(names_or_texts(nodes))[0]
    if len(names) < len(nodes):
        raise AtomeseValueError("two of the nodes have one name; give the nodes of one level, once")
    numbers = []
    for labels, used in ((edges.row_labels, edges.rows), (edges.column_labels, edges.columns)):
        numbers.append(names.numbers(map(str, labels))[used])
        if (numbers[-1] == MISSING).any():
            raise _not_a_node(labels[used[numbers[-1].argmin()]])
    return Edges(names.names, list(names), numbers[0], numbers[1], edges.weights)


def _not_a_node(end: object) -> AtomeseValueError:
    return AtomeseValueError(f"{end!r:.80} is not among the nodes; add it, or leave out its edges")


@reading
def _of_rows(rows: Rows, options: Options) -> Edges:
    sources, targets = (each._ids for each in _end_columns(rows, options.source, options.target))
    if options.value is None:
        counts = options.counts
        amounts = rows[counts].counts if isinstance(counts, Term) else _amounts(rows, counts)
        return _summed(rows, sources, targets, amounts, options)
    links = rows[_weighed_clause(rows, options.counts)]
    # Other variables may put a link in several rows, but its value is one weight.
    _, once = np.unique(np.stack([links._ids, sources, targets]), axis=1, return_index=True)
    amounts = _values(links[once], options)
    return _summed(rows, sources[once], targets[once], amounts, options)


def _weighed_clause(rows: Rows, named: Any) -> Term:
    clauses = rows._clauses if named is None else [named]
    if len(clauses) != 1 or not isinstance(clauses[0], Term):
        raise AtomeseValueError("say which clause's links have the value, with counts=CLAUSE")
    return clauses[0]


@reading
def _of_links(links: AtomArray, options: Options) -> Edges:
    members, arities = _members(links)
    if (arities != 2).any():
        raise AtomeseValueError(
            f"an edge has two ends, and {links[int((arities != 2).argmax())]!r} has not; match the "
            "ends with a query and pass its rows, or use `to_incidence`"
        )
    sources, targets = members.reshape(-1, 2).T
    amounts = links.counts if options.value is None else _values(links, options)
    codes = links._store.types(links._ids)
    unordered = [code for code in distinct(ints(codes)).tolist() if TYPE_OF_CODE[code].is_unordered]
    back = np.isin(codes, unordered) & (sources != targets)  # These lead both ways.
    return _summed(
        links,
        np.append(sources, targets[back]),
        np.append(targets, sources[back]),
        np.append(amounts, amounts[back]),
        options,
    )


@reading
def incidences_of(links: AtomArray, options: Options) -> Edges:
    """Give a row to each member and a column to each link."""
    members, arities = _members(links)
    labels, rows = _numbered(links, members, options.nodes)
    columns = np.repeat(np.arange(len(links)), arities)
    amounts = np.ones(len(links), np.int64) if options.value is None else _values(links, options)
    return Edges(labels, links, *_added_up(rows, columns, amounts[columns]))


def _members(links: AtomArray) -> tuple[Ints, Ints]:
    """Return the members of all the links in a row, and how many each link has."""
    ids = links._current_ids()
    is_node = links._store.types(ids) & LINK == 0
    if is_node.any():
        raise wrong_type("each atom to export", "a link", links[int(is_node.argmax())])
    members, bounds = links._store.members(ids)
    return members, np.diff(bounds)


def _values(links: AtomArray, options: Options) -> NDArray[Any]:
    """Read each link's weight from a value."""
    found = links.get_values(options.value, options.default)
    if not isinstance(found, np.ndarray) or found.ndim != 1:
        found = found.tolist() if isinstance(found, np.ndarray) else found
        counts = links.counts.tolist()
        weights = [_weight(*each, options.default) for each in zip(found, counts, strict=True)]
        found = np.array([np.nan if weight is None else weight for weight in weights])
    if not np.isfinite(found).all():
        link = links[int(np.isfinite(found).argmin())]
        held = link.values.get(options.value)
        if held is None:
            raise AtomeseValueError(
                f"{link!r} has no value {options.value!r}; give such links a weight with default="
            )
        raise wrong_type(f"the value {options.value!r} of {link!r}", "a finite number", held)
    return np.asarray(found, np.float64 if found.dtype.kind == "f" else np.int64)


def _weight(value: Any, count: int, default: float | None) -> Any:
    """Return a value as a number, or None. A link of parallel edges has an item for each."""
    is_parallel = isinstance(value, list | tuple) and len(value) == count > 1
    items = [default if item == () else item for item in (value if is_parallel else [value])]
    return sum(items) if all(isinstance(item, Real) for item in items) else None


def _summed(
    owner: Rows | AtomArray, sources: Ints, targets: Ints, amounts: NDArray[Any], options: Options
) -> Edges:
    labels, numbers = _numbered(owner, np.append(sources, targets), options.nodes)
    rows, columns, sums = _added_up(numbers[: len(sources)], numbers[len(sources) :], amounts)
    weights = _weights(NumberedPairs(rows, columns, sums, len(labels)), options.weight)
    return Edges(labels, list(labels), rows, columns, weights)


def _added_up(rows: Ints, columns: Ints, amounts: NDArray[Any]) -> tuple[Ints, Ints, NDArray[Any]]:
    """Unlike `NumberedPairs.counted`, keep the pairs that add up to 0: they are edges too."""
    keys = pair_keys(rows, columns)
    _, firsts, cells = np.unique(keys, return_index=True, return_inverse=True)
    sums = np.zeros(len(firsts), amounts.dtype)
    np.add.at(sums, cells, amounts)
    return rows[firsts], columns[firsts], sums


def _numbered(owner: Rows | AtomArray, ends: Ints, nodes: Any) -> tuple[list[str], Ints]:
    """Return the labels of the nodes, which by default are the ends, and each end's number."""
    atoms, numbers = np.unique(ends, return_inverse=True)
    if nodes is None:
        return _labels(AtomArray(owner.space, atoms)), numbers
    if isinstance(nodes, AtomArray) and nodes.space is owner.space:
        ids = nodes._current_ids()
    else:
        ids = ints([resolve.require(owner._store, node) for node in nodes])
    given, places = Vocabulary.of(ids.tolist())
    if len(given) < len(ids):
        twice = AtomArray(owner.space, ids)[int((places != np.arange(len(ids))).argmax())]
        raise AtomeseValueError(f"{twice!r} is among the nodes twice; pass `nodes.unique()`")
    places = given.numbers(atoms.tolist())
    if (places == MISSING).any():
        raise _not_a_node(AtomArray(owner.space, atoms)[int(places.argmin())])
    return _labels(AtomArray(owner.space, ids)), places[numbers]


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

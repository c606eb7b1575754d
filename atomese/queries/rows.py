"""The result of a query, by row and by column."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias, overload

import numpy as np

from atomese.atoms.access import LINK, MISSING, Store, keepsake, reading
from atomese.atoms.atom import atom_of
from atomese.atoms.atom_array import AtomArray, array_of
from atomese.atoms.numerals import plain_number
from atomese.atoms.terms import Term, names_or_texts
from atomese.atoms.types import NumberNode
from atomese.atoms.values import as_numbers
from atomese.display import html
from atomese.display.printing import clip, counted, preview
from atomese.display.tables import Table, Tabular, selected
from atomese.errors import AtomeseIndexError, AtomeseKeyError
from atomese.queries.bindings import Bindings
from atomese.queries.templates import Variables, variable_name
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import group, ints


class Row(tuple[Any, ...]):
    """One result of a query: a tuple with an atom for each variable.

    ``row[0]``, ``row["x"]`` and ``row[Variable("x")]`` each give an atom, and ``dict(row)`` gives
    all of them by name. A glob's cell is a tuple of atoms.

    Examples
    --------
    >>> space, x = AtomSpace(), Variable("x")
    >>> _ = space.add(ListLink(Token("a"), Token("b")))
    >>> dict(space.match(ListLink(Token("a"), x))[0])
    {'x': (Token "b")}
    """

    _names: tuple[str, ...]

    def keys(self) -> tuple[str, ...]:
        """Return the variables' names, so that ``dict(row)`` works.

        Returns
        -------
        tuple of str
            The names, in the order of the cells.
        """
        return self._names

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str | Term):
            key = self._names.index(variable_name(key, self._names))
        elif isinstance(key, bool | np.bool_):
            raise AtomeseIndexError("True or False is no index into a row; use a variable's name")
        return super().__getitem__(key)

    def __repr__(self) -> str:
        cells = (f"{name}={atom!r}" for name, atom in zip(self._names, self, strict=True))
        return f"Row({preview(cells, len(self), 8)})"


RowTest: TypeAlias = Callable[[Row], object]


class Rows(Tabular, Sequence[Row]):
    """Every result of `AtomSpace.match`, as it was when the query ran, in no promised order.

    ``rows[0]`` is a `Row`, and a slice or a mask gives fewer rows. ``rows["x"]`` is the column of a
    variable, as an `AtomArray`; a glob's column is a list of tuples of atoms. ``rows[pattern]`` is
    the column of atoms that a pattern spells, such as one of the clauses. ``x in rows`` tells
    whether `x` is a whole row, or a cell of one.

    Attributes
    ----------
    space : AtomSpace
        The space that was searched.
    variables : tuple of str
        The variables' names, in the order in which they first appear in the query.

    Examples
    --------
    >>> space, x = AtomSpace(), Variable("x")
    >>> _ = space.add(ListLink(Token("a"), Token("b")))
    >>> rows = space.match(ListLink(Token("a"), x))
    >>> len(rows), rows["x"].names, Token("b") in rows
    (1, ['b'], True)
    """

    def __init__(self, space: AtomSpace, variables: Variables, table: Bindings) -> None:
        self.space, self.variables = space, tuple(variables.slots)
        self._variables, self._table = variables, table
        self._keepsake = keepsake(space._store)

    @property
    def _store(self) -> Store:
        """The space's storage, which the library's own layers use."""
        return self.space._store

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # Ids do not survive a snapshot.

    def __len__(self) -> int:
        return self._table.size

    def _column(self, name: str) -> AtomArray | list[tuple[Any, ...]]:
        ids = self._table[slot := self._variables.slots[name]]
        if slot not in self._variables.globs:
            column = array_of(self.space, ids)
            column._keepsake = self._keepsake
            return column
        runs, atom = self._variables.glob_runs.runs, partial(atom_of, self.space)
        return [tuple(map(atom, runs[run])) for run in ids.tolist()]

    @property
    def columns(self) -> dict[str, Any]:
        """Each variable's column, in the order in which the variables first appear."""
        return {name: self._column(name) for name in self.variables}

    def __iter__(self) -> Iterator[Row]:
        columns, names = self.columns.values(), self.variables
        for cells in zip(*columns, strict=True) if columns else [()] * len(self):
            row = Row(cells)
            row._names = names
            yield row

    def __contains__(self, item: object) -> bool:
        return any(item == row or item in row for row in self)

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice | np.ndarray[Any, Any]) -> Rows: ...
    @overload
    def __getitem__(self, key: str | Term) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Term) and key.type.is_link:
            return self._spelled(key)
        if isinstance(key, str | Term):
            return self._column(variable_name(key, self.variables))
        at = selected(key, len(self), "row")
        table = self._table.take(ints(range(len(self))[at] if isinstance(at, slice) else at))
        rows = Rows(self.space, self._variables, table)
        rows._keepsake = self._keepsake
        return next(iter(rows)) if isinstance(at, int) else rows

    @reading
    def _spelled(self, pattern: Term) -> AtomArray:
        ids = self._variables.find(self._store, pattern, self._table)
        if (ids == MISSING).any():
            row = self[int(ids.argmin())]
            raise AtomeseKeyError(f"the space has no {pattern!r} for {row!r}")
        return AtomArray(self.space, ids)

    def table(self) -> Table:
        """Return the rows as plain data: numbers for NumberNodes, names, and Atomese for links.

        Returns
        -------
        Table
            A column for each variable. For the atoms themselves, use `columns`.
        """
        return Table({name: _cells(column) for name, column in self.columns.items()})

    def __repr__(self) -> str:
        shown = [f"  {clip(repr(row), 98)}" for row in self[:5]] + ["  …"] * (len(self) > 5)
        return "\n".join([f"<{counted(len(self), 'row')}>", *shown])

    def _html(self) -> str:
        title = html.title(counted(len(self), "row"))
        return title + html.table(self.variables, self[: html.ROWS], len(self))


def _cells(column: AtomArray | list[tuple[Term, ...]]) -> Any:
    if isinstance(column, list):
        return [tuple(_plain(run)) for run in column]
    types = column._store.types(column._ids)
    if not (types & LINK).any() and not np.isin(types, list(NumberNode._family)).any():
        return column.names
    groups = group(column._ids)
    once = as_numbers(_plain(list(column[groups.firsts])))
    if isinstance(once, np.ndarray):
        return once[groups.ids]
    return [once[number] for number in groups.ids.tolist()]


def _plain(terms: Sequence[Term]) -> list[Any]:
    cells: list[Any] = names_or_texts(terms)
    for at, term in enumerate(terms):
        number = plain_number(term.name) if term.type._is_number else None
        if number is not None:
            cells[at] = number
    return cells

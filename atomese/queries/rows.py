"""The result of a query, by row and by column."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np

from atomese.atoms.access import MISSING, Store, keepsake, reading
from atomese.atoms.atom import atom_of
from atomese.atoms.atom_array import AtomArray, array_of
from atomese.atoms.terms import Term
from atomese.atoms.values import Key, frozen_key
from atomese.display import html
from atomese.display.printing import clip, counted, preview
from atomese.display.tables import Table, Tabular, selected
from atomese.errors import AtomeseIndexError, AtomeseKeyError
from atomese.queries.bindings import Bindings
from atomese.queries.clauses import Clause, Where, pattern_of
from atomese.queries.patterns import AnyOf, parts_of, variables_in
from atomese.queries.row_tables import place_columns, plain_cells, value_cells
from atomese.queries.templates import Variables, variable_name
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import ints
from atomese.support.checks import instance, items

if TYPE_CHECKING:
    from pandas import DataFrame

# A value under one of these keys must not hide the column of that name.
_DETAILS = ("count", "stream", "position", "time")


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

    def __init__(
        self,
        space: AtomSpace,
        variables: Variables,
        table: Bindings,
        clauses: Sequence[Clause] = (),
    ) -> None:
        self.space = space
        self.variables = tuple(variables.slots)
        self._variables = variables
        self._table = table
        self._clauses = clauses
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
        slot = self._variables.slots[name]
        ids = self._table[slot]
        if slot not in self._variables.globs:
            column = array_of(self.space, ids)
            column._keepsake = self._keepsake
            return column
        runs = self._variables.glob_runs.runs
        atom = partial(atom_of, self.space)
        return [tuple(map(atom, runs[run])) for run in ids.tolist()]

    @property
    def columns(self) -> dict[str, Any]:
        """Each variable's column, in the order in which the variables first appear."""
        return {name: self._column(name) for name in self.variables}

    def __iter__(self) -> Iterator[Row]:
        columns = self.columns.values()
        names = self.variables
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
        rows = Rows(self.space, self._variables, table, self._clauses)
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
        return Table({name: plain_cells(column) for name, column in self.columns.items()})

    def to_pandas(
        self, *, counts: bool = False, values: Key | Iterable[Key] = (), places: bool = False
    ) -> DataFrame:
        """Return the rows as a pandas DataFrame, with what is known about their atoms if asked.

        The added columns describe the atom of each variable, as in ``x.count``, and the link that
        each clause matched, as in ``link.count``. If several clauses are links, they are named
        ``link1``, ``link2`` and so on, in the order of the query. A name that a variable has
        already gets an underscore, as in ``link_.count``. A clause is left out if it has an
        `AnyOf`, or a variable that `select` dropped.

        Parameters
        ----------
        counts : bool, default False
            Whether to add the counts.
        values : str or Term, or a list of them, optional
            The keys of the values to add. A column such as ``link.mi`` is added wherever some atom
            has that value. A key named like one of the other columns gives ``link.values.count``.
        places : bool, default False
            Whether to add the ``stream`` and ``position`` of the instances in streams, and their
            ``time`` if their stream was given times.

        Returns
        -------
        pandas.DataFrame
            The columns of `table()`, and then those that were asked for.

        Raises
        ------
        AtomeseError
            If pandas is not installed, or if no atom of the rows has one of the keys.

        Examples
        --------
        >>> space, x = AtomSpace(), Variable("x")
        >>> link = space.add(ListLink(Token("a"), Token("b")))
        >>> link.count, link.values["mi"] = 3, 0.5
        >>> space.match(ListLink(Token("a"), x)).to_pandas(counts=True, values="mi")
           x  x.count  link.count  link.mi
        0  b        0           3      0.5
        """
        listed = [values] if isinstance(values, str | Term) else items("values", values, "keys")
        keys = list(map(frozen_key, listed))
        columns = self.table().columns
        counts = instance("counts", counts, bool)
        places = instance("places", places, bool)
        if counts or places or keys:
            columns |= self._details(counts, keys, places)
        return Table(columns).to_pandas()

    @reading
    def _details(self, counts: bool, keys: list[Key], places: bool) -> dict[str, Any]:
        columns = {}
        unseen = list(keys) if len(self) else []
        for name, atoms in self._matched_atoms():
            if counts:
                columns[f"{name}.count"] = atoms.counts
            for key in keys:
                cells = value_cells(atoms, key)
                if cells is not None:
                    label = f"values.{key}" if key in _DETAILS else key
                    columns[f"{name}.{label}"] = cells
                    unseen = [each for each in unseen if each != key]
            if places:
                for what, cells in place_columns(atoms).items():
                    columns[f"{name}.{what}"] = cells
        if unseen:
            raise AtomeseKeyError(f"no atom of these rows has a value under {unseen[0]!r}")
        return columns

    def _matched_atoms(self) -> Iterator[tuple[str, AtomArray]]:
        """Yield the column of each variable, and of each link clause that the variables spell."""
        for name, column in self.columns.items():
            if isinstance(column, AtomArray):
                yield name, column
        patterns = [pattern_of(each) for each in self._clauses if isinstance(each, Term | Where)]
        links = [pattern for pattern in dict.fromkeys(patterns) if pattern.type.is_link]
        for number, link in enumerate(links, 1):
            has_choice = any(part.type is AnyOf for part in parts_of(link))
            if not has_choice and all(each.name in self.variables for each in variables_in(link)):
                name = "link" if len(links) == 1 else f"link{number}"
                while name in self.variables:
                    name += "_"
                yield name, self._spelled(link)

    def __repr__(self) -> str:
        shown = [f"  {clip(repr(row), 98)}" for row in self[:5]]
        if len(self) > 5:
            shown.append("  …")
        return "\n".join([f"<{counted(len(self), 'row')}>", *shown])

    def _html(self) -> str:
        title = html.title(counted(len(self), "row"))
        return title + html.table(self.variables, self[: html.ROWS], len(self))

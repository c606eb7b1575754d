"""Results with named columns, which print briefly and convert to pandas."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import clip, counted
from atomese.errors import AtomeseIndexError, AtomeseKeyError
from atomese.support.arrays import Ints, ints
from atomese.support.checks import integer, optional_module

if TYPE_CHECKING:
    from pandas import DataFrame

_SHOWN_ROWS = 8
_CELL_WIDTH = 30


class Tabular(Shown):
    """A result with rows. Its `table()` describes them, for pandas and for notebooks."""

    __slots__ = ()

    def table(self) -> Table:
        """Return the rows as named columns.

        Returns
        -------
        Table
            Every row, in this result's order.
        """
        raise NotImplementedError

    def to_pandas(self) -> DataFrame:
        """Return the rows as a pandas DataFrame.

        Returns
        -------
        pandas.DataFrame
            The columns of `table()`.

        Raises
        ------
        AtomeseError
            If pandas is not installed. The `pandas` extra installs it.
        """
        frame: DataFrame = optional_module("pandas", "pandas").DataFrame(self.table().columns)
        return frame

    def _html(self) -> str:
        rows = self.table()
        headings = [name.replace("_", " ") for name in rows.columns]
        return html.table(headings, rows[: html.ROWS], len(rows))


class Table(Tabular):
    """Named columns of one length.

    ``table["name"]`` is a column, ``table[3]`` is a row as a tuple, and a slice or a NumPy mask
    gives a smaller table. Iterating gives the rows. ``x in table`` tells whether `x` is an entry of
    the first column, or a whole row.

    Parameters
    ----------
    columns : mapping of str to list or ndarray
        The columns by name, in order.

    Examples
    --------
    >>> table = Table({"word": ["the", "cat", "sat"], "count": np.array([9, 2, 1])})
    >>> table[0], "cat" in table, table[table["count"] < 5]["word"]
    (('the', 9), True, ['cat', 'sat'])
    """

    def __init__(self, columns: Mapping[str, Sequence[Any] | NDArray[Any]]) -> None:
        self.columns = dict(columns)

    def table(self) -> Table:
        """Return this table, as every result with rows can."""
        return self

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            if index not in self.columns:
                known = ", ".join(self.columns)
                raise AtomeseKeyError(f"no column {index!r:.60}; there are {known}")
            return self.columns[index]
        at = selected(index, len(self), "row")
        if isinstance(at, int):
            return next(iter(self[at : at + 1]))
        return type(self)({name: _picked(column, at) for name, column in self.columns.items()})

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        plain = (c.tolist() if isinstance(c, np.ndarray) else c for c in self.columns.values())
        return zip(*plain, strict=True)

    def __contains__(self, item: object) -> bool:
        return any(item in (row[0], row) for row in self)

    def head(self, limit: int = 10) -> Table:
        """Return the first rows, as ``table[:limit]`` does.

        Parameters
        ----------
        limit : int, default 10
            How many rows to keep at most.

        Returns
        -------
        Table
            Those rows, with all the columns.
        """
        first: Table = self[: integer("limit", limit, 0)]
        return first

    def __repr__(self) -> str:
        rows = [list(self.columns)] + [list(map(cell_text, row)) for row in self[:_SHOWN_ROWS]]
        widths = [max(map(screen_width, column)) for column in zip(*rows, strict=True)]
        # As many columns as fit on a line, and at least one.
        shown = int(np.searchsorted(np.cumsum(widths) + 2 * np.arange(len(widths)), 98)) or 1
        more = "  …" if shown < len(widths) else ""
        lines = ["  ".join(map(right_aligned, row[:shown], widths)) + more for row in rows]
        return "\n".join([*lines, f"[{len(self):,} rows, {len(self.columns)} columns]"])


def _picked(column: Any, at: slice | Ints) -> Any:
    if isinstance(at, slice) or not isinstance(column, list | tuple):
        return column[at]
    return [column[i] for i in at.tolist()]


def selected(index: Any, length: int, noun: str) -> int | slice | Ints:
    """Check an int, a slice, a mask or a list of ints as an index into `length` things."""
    try:
        if isinstance(index, bool | np.bool_):
            raise IndexError("True or False is no index; a mask has one bool for each")
        if isinstance(index, Integral | slice):
            at = range(length)[index]
            return at if isinstance(at, int) else index  # type: ignore[return-value]
        found = np.arange(length)[index]
        if found.ndim != 1:
            raise IndexError("an index has one dimension")
    except (IndexError, TypeError, ValueError, OverflowError) as error:
        raise AtomeseIndexError(f"among {counted(length, noun)}: {error}") from None
    return ints(found)


def cell_text(value: object) -> str:
    return clip(f"{value:.4g}" if isinstance(value, float) else repr(value), _CELL_WIDTH)


def screen_width(text: str) -> int:
    """Count a text's columns in a terminal: two for a Chinese character, none for a mark."""
    spacing = (each for each in text if unicodedata.category(each) not in ("Mn", "Me"))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in spacing)


def right_aligned(text: str, width: int) -> str:
    return " " * (width - screen_width(text)) + text

"""Results with named columns, which print briefly and convert to pandas."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from atomese.checks import integer, optional_module
from atomese.errors import AtomeseKeyError

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 8
_CELL_WIDTH = 30


class Shown:
    """Gives a class its look in notebooks, which `display.html.render` defines."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from atomese.display.html import to_html

        return to_html(self)


class Table(Shown):
    """Columns of one length. `table["name"]` is a column, and iterating gives rows as tuples."""

    def __init__(self, columns: Mapping[str, Sequence[Any] | NDArray[Any]]) -> None:
        self.columns = dict(columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str) or name not in self.columns:
            raise AtomeseKeyError(f"no column {name!r:.60}; there are {', '.join(self.columns)}")
        return self.columns[name]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        plain = (c.tolist() if isinstance(c, np.ndarray) else c for c in self.columns.values())
        return zip(*plain, strict=True)

    def head(self, rows: int = 10) -> "Table":
        """Return the first rows."""
        rows = integer("rows", rows, 0)
        return Table({name: column[:rows] for name, column in self.columns.items()})

    def to_pandas(self) -> "pd.DataFrame":
        """Return the table as a DataFrame. This needs the `pandas` extra."""
        frame: pd.DataFrame = optional_module("pandas", "pandas").DataFrame(self.columns)
        return frame

    def __repr__(self) -> str:
        rows = [
            list(self.columns),
            *([cell_text(v) for v in row] for row in self.head(_SHOWN_ROWS)),
        ]
        widths = [max(map(screen_width, column)) for column in zip(*rows, strict=True)]
        shown = int(np.searchsorted(np.cumsum(widths) + 2 * np.arange(len(widths)), 98)) or 1
        more = "  …" * (shown < len(widths))
        lines = ["  ".join(map(right_aligned, row[:shown], widths)) + more for row in rows]
        return "\n".join([*lines, f"[{len(self):,} rows, {len(self.columns)} columns]"])


def cell_text(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 1] + "…"


def screen_width(text: str) -> int:
    """Count a text's columns in a terminal: two for a Chinese character, none for a mark."""
    spacing = (each for each in text if unicodedata.category(each) not in ("Mn", "Me"))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in spacing)


def right_aligned(text: str, width: int) -> str:
    return " " * (width - screen_width(text)) + text

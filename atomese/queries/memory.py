"""Refusing a result by the memory that it needs, before it is built."""

from atomese.errors import AtomeseValueError
from atomese.support.memory import ALWAYS_FITS, free_bytes

MAX_ROWS = 100_000_000

_CELL_BYTES = 16  # An id is held twice, while the pieces of a result are put together.
_NARROW_OR_LIMIT = "narrow it with constants or shared variables, use count, or pass limit="


class Room:
    """How many rows of some width a result may have. Memory is measured once a result is large."""

    def __init__(
        self,
        columns: int,
        what: str = "rows",
        way_out: str = _NARROW_OR_LIMIT,
        cell_bytes: int = _CELL_BYTES,
    ) -> None:
        self._row_bytes = cell_bytes * (columns or 1)
        self._what = what
        self._way_out = way_out
        self._most: int | None = None

    def check(self, rows: int) -> None:
        if rows * self._row_bytes <= ALWAYS_FITS and rows <= MAX_ROWS:
            return
        if self._most is None:
            self._most = min(MAX_ROWS, free_bytes() // self._row_bytes)
        if rows > self._most:
            why = "the limit" if self._most == MAX_ROWS else "all that the free memory holds"
            raise AtomeseValueError(
                f"this query makes over {self._most:,} {self._what}, which is {why}; "
                + self._way_out
            )

"""Refusing a result by the memory that it needs, before it is built."""

from atomese.errors import AtomeseValueError
from atomese.support.memory import ALWAYS_FITS, free_bytes

MAX_ROWS = 100_000_000

_CELL_BYTES = 16  # An id is held twice, while the pieces of a result are put together.


class Room:
    """How many rows of some width a result may have. Memory is measured once a result is large."""

    def __init__(self, columns: int, what: str = "rows", cell_bytes: int = _CELL_BYTES) -> None:
        self._row_bytes, self._what = cell_bytes * max(columns, 1), what
        self._most: int | None = None

    def holds(self, rows: float) -> bool:
        if rows * self._row_bytes <= ALWAYS_FITS:
            return rows <= MAX_ROWS
        if self._most is None:
            self._most = min(MAX_ROWS, free_bytes() // self._row_bytes)
        return rows <= self._most

    def check(self, rows: float) -> None:
        if not self.holds(rows):
            most = MAX_ROWS if self._most is None else self._most
            why = "the limit" if most == MAX_ROWS else "all that the free memory holds"
            raise AtomeseValueError(
                f"this query makes over {most:,} {self._what}, which is {why}; narrow it with "
                "constants or shared variables, or pass limit="
            )

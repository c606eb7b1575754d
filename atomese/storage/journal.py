"""How the write in progress is undone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

# Each step can be repeated, and can follow a change that was cut short, so Ctrl-C may fall
# anywhere.
Undo: TypeAlias = list[Callable[[], object]]


@dataclass(slots=True)
class Journal:
    """What a store was like when a write began, and the steps that lead back there."""

    first_new: int  # Atoms from this id on need no steps: they are simply hidden again.
    live: int
    writes: int
    logged: int  # The length of the change log.
    undo: Undo  # Shared with the write around this one, if any.
    mark: int  # How many of those steps are not this write's.
    outer: Journal | None
    failed: bool = False
    size_reached: int = 0  # How far the table had grown when the write failed.
    keeps_ids: bool = False  # See `Store.keep_new_ids`. Only the outermost journal's counts.

    def outermost(self) -> Journal:
        return self if self.outer is None else self.outer.outermost()

    def take_back(self) -> None:
        """Run this write's steps, the latest first."""
        while len(self.undo) > self.mark:
            self.undo[-1]()
            self.undo.pop()  # Only now, so that an interrupted step is run again.

"""What a search returns."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from atomese.atoms.terms import Term
from atomese.display import html
from atomese.display.printing import counted
from atomese.display.tables import Table
from atomese.learning.programs.deme import Scored
from atomese.learning.programs.language import pretty
from atomese.learning.programs.tokenizer import ProgramTokenizer
from atomese.support.arrays import Floats

_TAIL_SHARE = 0.25
_FEWEST_FITTED = 5


@dataclass(repr=False, eq=False)
class SearchResult(Table):
    """The programs that a search found, and how its scores were spread. `print` shows the best.

    It is also a table of the deme, with the columns `score`, `atoms`, `merit` and `program`: it has
    a length, slices and `to_pandas()`, and ``program in found`` tells whether a program was kept.

    Attributes
    ----------
    best : ProgramTokenizer
        The tokenizer that runs `program`. It needs only the counts in its space.
    deme : list of Scored
        The programs that were kept, highest merit first.
    history : Table
        Every `evaluation` in order: its `score` and `atoms`, and the `best` score up to then.
    interrupted : bool
        Whether Ctrl-C ended the search.
    """

    best: ProgramTokenizer
    deme: list[Scored]
    history: Table
    interrupted: bool

    @property
    def program(self) -> Term:
        """The program of highest merit: its score, less the penalty for its size."""
        return self.deme[0].program

    @property
    def score(self) -> float:
        """The fitness of `program`."""
        return self.deme[0].score

    @property
    def evaluations(self) -> int:
        """How many distinct programs were scored."""
        return len(self.history)

    def __post_init__(self) -> None:
        names = ("score", "atoms", "merit", "program")
        super().__init__({name: [getattr(each, name) for each in self.deme] for name in names})

    def table(self) -> Table:
        """Return the deme as a plain `Table` of `score`, `atoms`, `merit` and `program`."""
        return Table(self.columns)

    def __getitem__(self, index: Any) -> Any:
        return self.table()[index]  # A part of the deme is no search's result.

    def __contains__(self, item: object) -> bool:
        return item in self["program"] or item in self.deme or super().__contains__(item)

    @cached_property
    def density(self) -> Table:
        """The density of states: how many `programs` reach each `score`, highest first."""
        scores, counts = np.unique(self.history["score"], return_counts=True)
        return Table({"score": scores[::-1], "programs": counts[::-1].cumsum()})

    @property
    def tail_exponent(self) -> float:
        """The k in: programs that reach a score ∝ (top score - score) ** k. NaN with too few."""
        return self.tail_fit()[0]

    def tail_fit(self) -> tuple[float, Floats, Floats]:
        """Fit a power law to the density of states near the top score.

        It is a least-squares line on log-log axes, through the best quarter of the programs at
        ranks evenly spaced on those axes.

        Returns
        -------
        exponent : float
            The `tail_exponent`. With too few distinct scores it is NaN, and the arrays are empty.
        shortfalls : ndarray of float
            How far each fitted score lies below the top score.
        programs : ndarray of float
            The number of programs that the line gives at each shortfall.
        """
        scores = self.density["score"]
        programs = self.density["programs"]
        ranks = np.geomspace(1, max(_TAIL_SHARE * self.evaluations, 1), 50)
        rows = np.setdiff1d(programs.searchsorted(ranks), [0])
        shortfalls = scores[0] - scores[rows]
        if len(rows) < _FEWEST_FITTED:
            return math.nan, shortfalls[:0], shortfalls[:0]
        slope, intercept = np.polyfit(np.log(shortfalls), np.log(programs[rows]), 1)
        return float(slope), shortfalls, np.exp(intercept + slope * np.log(shortfalls))

    def summary(self) -> str:
        """Say in a line how large and how fit the best program is, and how the search ended."""
        size = counted(self.deme[0].atoms, "atom")
        effort = counted(self.evaluations, "evaluation")
        if self.interrupted:
            effort += " and Ctrl-C"
        return f"{size} scoring {self.score:.3f}, after {effort}"

    def __str__(self) -> str:
        return f"; {self.summary()}\n{pretty(self.program)}"

    def __repr__(self) -> str:
        return f"<SearchResult: {self.summary()}>"

    def _html(self) -> str:
        return html.drawing(str(self)) + super()._html()

"""Pattern matching, rewriting and rules. These are what a query is written in."""

from atomese.atoms.types import NumberNode
from atomese.queries.clauses import Absent, Different, Either, ForAll, Less, Reaches, Where
from atomese.queries.patterns import AnyOf, Quote

__all__ = [
    "Absent",
    "AnyOf",
    "Different",
    "Either",
    "ForAll",
    "Less",
    "NumberNode",
    "Quote",
    "Reaches",
    "Where",
]

"""Pattern matching, rewriting and rules. These are what a query is written in."""

from atomese.atoms.types import NumberNode
from atomese.queries.patterns import Absent, AnyOf, Either, ForAll, Quote, Where

__all__ = ["Absent", "AnyOf", "Either", "ForAll", "NumberNode", "Quote", "Where"]

"""Pattern matching, rewriting and rules. These are the clauses that a query is written in."""

from atomese.queries.patterns import Absent, AnyOf, Either, ForAll, Quote, Where

__all__ = ["Absent", "AnyOf", "Either", "ForAll", "Quote", "Where"]

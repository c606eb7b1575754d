"""Patterns, which are terms with variables, and the two types that only patterns use."""

from collections.abc import Iterator

from atomese.atoms.terms import Term, fold
from atomese.atoms.types import Glob, Link, Variable, library_type
from atomese.errors import AtomeseValueError

AnyOf = library_type(Link, "AnyOfLink", "In a query, matches whatever one of its members matches.")
Quote = library_type(
    Link, "QuoteLink", "In a query, matches its member as it stands, variables and all."
)


def parts_of(root: Term, *, quoted: bool = False) -> Iterator[Term]:
    """Yield a term and all that it holds, each once. Only if `quoted` is a `Quote` looked into."""
    seen = set()
    pending = [root]
    while pending:
        part = pending.pop()
        if part not in seen:
            seen.add(part)
            yield part
            if quoted or part.type is not Quote:
                pending += reversed(part.out)


def variables_in(pattern: Term) -> list[Term]:
    """List a pattern's variables and globs, in order of first appearance."""
    return [part for part in parts_of(pattern) if part.type.is_a(Variable)]


def renamed(pattern: Term, names: dict[Term, Term]) -> Term:
    def leaf(part: Term) -> Term | None:
        return None if part.type.is_link else names.get(part, part)

    return fold(pattern, leaf, lambda link, members: link.type(*members))


def unquoted(pattern: Term) -> Term:
    """Return the term that a pattern with no variable and no choice matches."""

    def leaf(part: Term) -> Term | None:
        if part.type is Quote:
            return quoted_term(part)
        return None if part.type.is_link else part

    return fold(pattern, leaf, lambda link, members: link.type(*members))


def quoted_term(quote: Term) -> Term:
    if len(quote.out) != 1:
        raise AtomeseValueError(f"a Quote holds one term, and {quote!r} does not")
    return quote.out[0]


def single_atom(pattern: Term) -> Term:
    """Refuse a glob where a pattern must stand for one atom."""
    if pattern.type.is_a(Glob):
        raise AtomeseValueError(f"{pattern!r} stands for members of a link, and must be in one")
    return pattern

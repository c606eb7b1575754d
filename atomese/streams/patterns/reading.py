"""What CQL and regular expressions have in common: alternatives, groups and repeats."""

import re
from collections.abc import Callable
from typing import NoReturn, TypeVar

from atomese.display.printing import clip, visible
from atomese.errors import AtomeseValueError
from atomese.streams.patterns.trees import UNBOUNDED, Repeat, Tree, choice, row, size_of

T = TypeVar("T")

MOST_TOKENS = 20_000  # Characters in a query, and tokens once its repeats are written out.
MOST_DEPTH = 40

_SHORT_REPEATS = {"?": (0, 1), "*": (0, UNBOUNDED), "+": (1, UNBOUNDED)}
_MOST_DIGITS = 9


def refuse(query: str, at: int, cause: str) -> NoReturn:
    """Raise the error for a mistake that starts at an index of a query."""
    where = f"at `{clip(visible(query[at : at + 30]), 20)}`" if at < len(query) else "at its end"
    raise AtomeseValueError(f"column {at + 1} of the query, {where}: {cause}")


class Reader:
    """Reads `query[at:stop]` by recursive descent. A subclass says what an item is."""

    # Matches a repeat. For one in braces, its groups are the least, the comma and the most.
    REPEAT: re.Pattern[str]

    def __init__(self, query: str, at: int, stop: int) -> None:
        self.query = query
        self.at = at
        self.stop = stop
        self._depth = 0

    def item(self) -> Tree:
        """Read something that a repeat may follow."""
        raise NotImplementedError

    def skip(self) -> None:
        """Pass over anything that means nothing here."""

    def fail(self, cause: str, at: int | None = None) -> NoReturn:
        refuse(self.query, self.at if at is None else at, cause)

    def peek(self) -> str:
        """Return the next character, or "" at the end."""
        self.skip()
        return self.query[self.at] if self.at < self.stop else ""

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.skip()
        return pattern.match(self.query, self.at, self.stop)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Read past a pattern, if it comes next."""
        found = self.sees(pattern)
        if found:
            self.at = found.end()
        return found

    def accept(self, text: str) -> bool:
        """Read past some text, if it comes next."""
        self.skip()
        is_next = self.query.startswith(text, self.at, self.stop)
        if is_next:
            self.at += len(text)
        return is_next

    def nested(self, read: Callable[[], T]) -> T:
        """Read one level deeper. The limit keeps every walk of a tree within Python's stack."""
        if self._depth == MOST_DEPTH:
            self.fail(f"a query nests at most {MOST_DEPTH} deep")
        self._depth += 1
        result = read()
        self._depth -= 1
        return result

    def whole(self) -> Tree:
        tree = self.alternatives()
        if self.peek():
            self.fail("this parenthesis closes nothing; to find one, write \\) in quotes")
        return tree

    def group(self, opened_at: int) -> Tree:
        """Read the rest of a group whose parenthesis has been read."""
        tree = self.nested(self.alternatives)
        if not self.accept(")"):
            self.fail("this parenthesis is not closed; to find one, write \\( in quotes", opened_at)
        return tree

    def alternatives(self) -> Tree:
        start = self.at
        branches = [self.sequence()]
        while self.accept("|"):
            branches.append(self.sequence())
        return self._within_limit(choice(branches), start)

    def sequence(self) -> Tree:
        parts = []
        while self.peek() not in ("", "|", ")"):
            parts.append(self.repeated())
        return row(parts)

    def repeated(self) -> Tree:
        if self.sees(self.REPEAT):
            mark = self.peek()
            self.fail(f"there is nothing to repeat; to find a {mark}, write \\{mark} in quotes")
        tree = self.item()
        found = self.take(self.REPEAT)
        if not found:
            return tree
        if self.sees(self.REPEAT):
            self.fail("one repeat cannot follow another; put the first in parentheses")
        return self._within_limit(Repeat(tree, *self._bounds(found)), found.start())

    def _bounds(self, found: re.Match[str]) -> tuple[int, int]:
        mark = found[0][0]
        if mark in _SHORT_REPEATS:
            return _SHORT_REPEATS[mark]
        least, comma, most = found.groups("")
        if not least and not most and not comma:
            self.fail("a repeat needs a number, as in {2} or {0,3}", found.start())
        if max(len(least), len(most)) > _MOST_DIGITS:
            self._too_large(found.start())
        if not comma:
            most = least
        bounds = int(least or 0), int(most or UNBOUNDED)
        if bounds[0] > bounds[1]:
            self.fail("a repeat's least number must come first", found.start())
        return bounds

    def _within_limit(self, tree: Tree, start: int) -> Tree:
        if size_of(tree) > MOST_TOKENS:
            self._too_large(start)
        return tree

    def _too_large(self, start: int) -> NoReturn:
        self.fail(
            f"a query has at most {MOST_TOKENS:,} tokens once its repeats are written out; "
            "for a gap of any length, use *",
            start,
        )

"""Reading the regular expression in a quoted string, as a pattern whose tokens are characters."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from atomese.streams.patterns.matching import Pattern
from atomese.streams.patterns.reading import Reader
from atomese.streams.patterns.trees import ANY, Choice, Edge, One, Row, Tree, lengths_of, row

_SET = re.compile(r"\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]", re.DOTALL)
_KIND = re.compile(r"\\(?:[pPN]\{[^}]*\}|[pP]\w|x\w\w|u\w{4}|U\w{8}|[dDsSwWtnrfv])")
_ESCAPED = re.compile(r"\\([^0-9A-Za-z])")


class Characters(NamedTuple):
    """A test of one character: that character itself if `source` is just one, or else a set."""

    source: str
    ignores_case: bool

    def accepted(self, alphabet: str) -> list[int]:
        """Return the indexes of the characters that pass, among distinct ones."""
        is_plain = len(self.source) == 1
        if is_plain and not self.ignores_case:
            return [alphabet.index(self.source)] if self.source in alphabet else []
        import regex

        source = regex.escape(self.source) if is_plain else self.source
        flags = regex.IGNORECASE if self.ignores_case else 0
        return [found.start() for found in regex.finditer(source, alphabet, flags)]


@dataclass(frozen=True)
class Regex:
    """A regular expression for a whole symbol. Two are equal if they were written alike."""

    source: str
    flags: str
    tree: Tree = field(compare=False)

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(Row((Edge.START, self.tree, Edge.END)))

    @cached_property
    def literals(self) -> set[str] | None:
        """The names that it matches, if it only lists some."""
        branches = self.tree.branches if isinstance(self.tree, Choice) else (self.tree,)
        names = set()
        for branch in branches:
            letters = []
            for part in branch.parts if isinstance(branch, Row) else (branch,):
                match part:
                    case One(Characters(source, False)) if len(source) == 1:
                        letters.append(source)
                    case _:
                        return None
            names.add("".join(letters))
        return names


def either(regexes: list[Regex]) -> Regex:
    """Return a regular expression that matches what any of some others does."""
    if len(regexes) == 1:
        return regexes[0]
    source = repr([(each.source, each.flags) for each in regexes])
    return Regex(source, "either", Choice(tuple(each.tree for each in regexes)))


def read_regex(query: str, start: int, stop: int, flags: str) -> Regex:
    """Read `query[start:stop]`. The flag "c" ignores case, and "l" takes the text literally."""
    source = query[start:stop]
    ignores_case = "c" in flags
    if "l" in flags:
        text = re.sub(r"""\\([\\"'])""", r"\1", source)
        return Regex(source, flags, row([One(Characters(each, ignores_case)) for each in text]))
    reader = _RegexReader(query, start, stop, ignores_case)
    tree = reader.whole()
    if source and lengths_of(tree)[1] == 0:
        reader.fail("this matches no character; add %l to take it literally", start)
    return Regex(source, flags, tree)


class _RegexReader(Reader):
    # A lazy repeat, such as *?, matches the same whole symbols as a greedy one.
    REPEAT = re.compile(r"(?:[?*+]|\{(?=[0-9,])([0-9]*)(,?)([0-9]*)\})\??")

    def __init__(self, query: str, at: int, stop: int, ignores_case: bool) -> None:
        super().__init__(query, at, stop)
        self._start = at
        self._ignores_case = ignores_case

    def item(self) -> Tree:
        start = self.at
        if self.accept("("):
            if not self.accept("?:") and self.peek() == "?":
                self.fail(
                    "a group here is (…) or (?:…); in place of a look-around join tests with & "
                    "and !=, and to ignore case add %c",
                    start,
                )
            return self.group(start)
        if self.accept("."):
            return One(ANY)
        if self.accept("^"):
            if start > self._start and self.query[start - 1] not in "(|:":
                self.fail("^ is the start of the symbol; to find the mark, write \\^", start)
            return Edge.START
        if self.accept("$"):
            if self.peek() not in ("", "|", ")"):
                self.fail("$ is the end of the symbol; to find the mark, write \\$", start)
            return Edge.END
        return One(Characters(self._characters(), self._ignores_case))

    def _characters(self) -> str:
        several = self.take(_SET) or self.take(_KIND)
        if several:
            self._check(several)
            return several[0]
        escaped = self.take(_ESCAPED)
        if escaped:
            return escaped[1]
        character = self.peek()
        if character == "[":
            self.fail("this bracket is not closed; to find one, write \\[")
        if character == "\\":
            self.fail(
                "this escape is not supported; there are no back-references or word boundaries, "
                "and a backslash is written \\\\"
            )
        self.at += 1
        return character

    def _check(self, found: re.Match[str]) -> None:
        import regex

        try:
            regex.compile(found[0])
        except (regex.error, ValueError, OverflowError) as error:
            cause = getattr(error, "msg", error)
            self.fail(f"this is no set of characters: {cause}", found.start())

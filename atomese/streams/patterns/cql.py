"""Reading a query in CQL, the language of the Corpus Workbench."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from atomese.atoms.spelling import compose
from atomese.streams.layers import MEMBER_OF, TOKEN, WORD
from atomese.streams.patterns.matching import Pattern
from atomese.streams.patterns.reading import MOST_TOKENS, Reader, refuse
from atomese.streams.patterns.regexes import Characters, Regex, either, read_regex
from atomese.streams.patterns.trees import (
    ANY,
    AllOf,
    AnyOf,
    Choice,
    Edge,
    Labelled,
    Not,
    One,
    Repeat,
    Row,
    Test,
    Tree,
    lengths_of,
    size_of,
)

MOST_LABELS = 20

_SPACE = re.compile(r"\s*")
_STRING = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*+)\1""", re.DOTALL)
_FLAGS = re.compile(r"%([A-Za-z]*)")
_LABEL = re.compile(r"(\w+)\s*:(?!:)")
_ATTRIBUTE = re.compile(r"[^\W\d][\w-]*")
_LINE_START = re.compile(r"\^|<\s*s\s*>")
_LINE_END = re.compile(r"\$|<\s*/\s*s\s*>")
_ENDING = re.compile(r"(?:within\s+(?:s\b|<s\s*/>)\s*+;?|;)\s*+\Z")

_LACKING = [
    (r"within\b", "a match always lies within its line; to bound its time, pass within="),
    (r"::|&", "conditions on a whole match are not supported; join tests inside one [ ]"),
    (r"@", "the target marker is not supported; use a label, as in x:[]"),
    (r"<", "the only tags are <s> and </s>, for the start and the end of a line"),
    (r"(containing|meet|union|MU|expand|cut)\b", "this operator of CQL is not supported"),
    (r"\{", "a repeat is written like {2}, {2,} or {0,3}"),
    (r"!", 'a test is negated inside brackets, as in [word!="the"]'),
    (r"[“”‘’„«]", 'put a word in straight quotes, as in "word"'),
    (r"\w", 'put a word in quotes, as in "word", and a test in brackets, as in [lemma="go"]'),
]


@dataclass(frozen=True)
class Attribute:
    """A test that a token's attribute matches a regular expression."""

    name: str
    regex: Regex
    at: int = field(compare=False)  # Where it is in the query, for errors.


@lru_cache(64)
def read_query(query: str, of_characters: bool, is_lowercased: bool) -> Pattern:
    """Read a query for streams of one level."""
    if len(query) > MOST_TOKENS:
        refuse(query, MOST_TOKENS, f"a query has at most {MOST_TOKENS:,} characters")
    tree = _QueryReader(query, of_characters, is_lowercased).whole()
    if lengths_of(tree)[1] == 0:
        refuse(query, 0, 'the query asks for no token; give one, such as "word" or []')
    return Pattern(tree)


class _QueryReader(Reader):
    REPEAT = re.compile(r"[?*+]|\{\s*+([0-9]*+)\s*+(,?)\s*+([0-9]*+)\s*+\}")

    def __init__(self, query: str, of_characters: bool, is_lowercased: bool) -> None:
        super().__init__(query, 0, len(query))
        self._of_characters = of_characters
        self._is_lowercased = is_lowercased
        self._labels: set[str] = set()
        self._regex_size = 0

    def skip(self) -> None:
        spaces = _SPACE.match(self.query, self.at, self.stop)
        self.at = spaces.end() if spaces else self.at

    def alternatives(self) -> Tree:
        tree = super().alternatives()
        if isinstance(tree, One) and isinstance(tree.test, AnyOf):
            return One(_any_of(tree.test.tests))
        return tree

    def sequence(self) -> Tree:
        if self.peek() in ("", "|", ")"):
            self.fail('expected a token, such as "word" or []')
        return super().sequence()

    def repeated(self) -> Tree:
        tree = super().repeated()
        self.take(_ENDING)  # Queries for the Corpus Workbench often end in `within s;`.
        return tree

    def item(self) -> Tree:
        label = self.take(_LABEL)
        if label:
            self._labels.add(label[1])
            if len(self._labels) > MOST_LABELS:
                self.fail(f"a query has at most {MOST_LABELS} labels", label.start())
            return Labelled(label[1], self.nested(self.item))
        start = self.at
        if self.accept("("):
            return self.group(start)
        if self.accept("["):
            test = ANY if self.peek() == "]" else self._either()
            if not self.peek():
                self.fail("this bracket is not closed", start)
            if not self.accept("]"):
                self.fail("expected ], or & or | and another test")
            return One(test)
        if self.take(_LINE_START):
            return Edge.START
        if self.take(_LINE_END):
            return Edge.END
        if self.peek() in ('"', "'"):
            return self._symbols()
        for beginning, cause in _LACKING:
            if self.sees(re.compile(beginning)):
                self.fail(cause)
        self.fail('expected a token, such as "word" or []')

    def _symbols(self) -> Tree:
        """Read a quoted string. Among characters, one that needs several stands for that run."""
        test = self._comparison(TOKEN)
        if not test.regex.source:
            self.fail("the quotes are empty; any token is written []", test.at)
        if self._of_characters and _names_a_run(test.regex.tree):
            return _as_tokens(test.regex.tree, test.at)
        return One(test)

    def _either(self) -> Test:
        tests = [self._both()]
        while self.accept("|"):
            tests.append(self._both())
        return _any_of(tests)

    def _both(self) -> Test:
        tests = [self._test()]
        while self.accept("&"):
            tests.append(self._test())
        return tests[0] if len(tests) == 1 else AllOf(tuple(tests))

    def _test(self) -> Test:
        if self.accept("!"):
            return Not(self.nested(self._test))
        start = self.at
        if self.accept("("):
            test = self.nested(self._either)
            if not self.accept(")"):
                self.fail("this parenthesis is not closed", start)
            return test
        if self.peek() in ('"', "'"):
            return self._single(self._comparison(TOKEN))
        name = self.take(_ATTRIBUTE)
        if not name:
            self.fail('expected a test, such as lemma="go"')
        if self.accept("!="):
            return Not(self._single(self._comparison(name[0], start)))
        if self.accept("=="):
            self.fail('== is not supported; for literal text, write ="…"%l', self.at - 2)
        if not self.accept("="):
            self.fail(f'expected = or != after the attribute, as in {name[0][:20]}="…"')
        return self._single(self._comparison(name[0], start))

    def _single(self, test: Attribute) -> Attribute:
        is_symbol = test.name in (TOKEN, WORD)
        if self._of_characters and is_symbol and _names_a_run(test.regex.tree):
            self.fail("here a token is one character; write a run without brackets", test.at)
        return test

    def _comparison(self, attribute: str, start: int | None = None) -> Attribute:
        """Read a quoted string and its flags, as a test of an attribute."""
        string = self.take(_STRING)
        if not string:
            is_open = self.peek() in ('"', "'")
            self.fail("this quote is not closed" if is_open else "expected a string in quotes")
        flags = self._flags()
        text = string[2]
        if attribute == TOKEN and self._is_lowercased:
            flags += "c"
            if not self._of_characters:
                text = compose(text)  # Lowercased words are named in that spelling.
        first = string.start(2)
        query = self.query[:first] + text + self.query[string.end(2) :]
        regex = read_regex(query, first, first + len(text), flags)
        self._regex_size += size_of(regex.tree)
        if self._regex_size > MOST_TOKENS:
            self._too_large(string.start())
        return Attribute(attribute, regex, string.start() if start is None else start)

    def _flags(self) -> str:
        found = self.take(_FLAGS)
        if not found:
            return ""
        if not found[1] or not set(found[1]) <= {"c", "l"}:
            self.fail("the flags are %c, to ignore case, and %l, for literal text", found.start())
        return found[1]


def _any_of(tests: Sequence[Test]) -> Test:
    """Join alternatives. Those of one attribute become one, so a long list of words is one test."""
    joined: list[Test] = []
    by_name: defaultdict[str, list[Attribute]] = defaultdict(list)
    for test in tests:
        if isinstance(test, Attribute) and test.name != MEMBER_OF:
            by_name[test.name].append(test)
        else:
            joined.append(test)
    for name, alike in by_name.items():
        joined.append(Attribute(name, either([test.regex for test in alike]), alike[0].at))
    return joined[0] if len(joined) == 1 else AnyOf(tuple(joined))


def _names_a_run(tree: Tree) -> bool:
    """Tell whether a regular expression, or any of its alternatives, needs several characters."""
    if isinstance(tree, Choice):
        return any(map(_names_a_run, tree.branches))
    return lengths_of(tree)[0] > 1


def _as_tokens(tree: Tree, at: int) -> Tree:
    """Turn a pattern of the characters in a symbol into the same pattern of whole symbols."""
    match tree:
        case One(test):
            return One(_test_of_symbol(test, at))
        case Row(parts):
            return Row(tuple(_as_tokens(part, at) for part in parts))
        case Choice(branches):
            return Choice(tuple(_as_tokens(branch, at) for branch in branches))
        case Repeat(body, least, most):
            return Repeat(_as_tokens(body, at), least, most)
    return tree


def _test_of_symbol(test: Test, at: int) -> Test:
    match test:
        case Characters(source, ignores_case):
            # A lone character is literal, and so differs from a regular expression like ".".
            flags = ("c" if ignores_case else "") + ("l" if len(source) == 1 else "")
            return Attribute(TOKEN, Regex(source, flags, One(test)), at)
        case AnyOf(tests):
            return AnyOf(tuple(_test_of_symbol(each, at) for each in tests))
    return test

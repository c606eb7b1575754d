"""Parsing Atomese text into pending atoms. Nothing is evaluated, and atoms need no recursion."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from atomese.atoms.access import MAX_COUNT
from atomese.atoms.numerals import number_name
from atomese.atoms.types import types_named
from atomese.atoms.values import MAX_VALUE_DEPTH
from atomese.display.printing import clip, visible
from atomese.errors import AtomeseError, AtomeseValueError
from atomese.interchange import sexpr_syntax as syntax
from atomese.interchange.pending_atoms import COUNT, Loose, Mark, Parts, PendingAtoms
from atomese.interchange.sexpr_syntax import MAX_DEPTH, Code, Misread, shown, unquoted

_WORD = r'[^\s()";]++'
STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_SMALL = rf'\(\s*+{_WORD}|{STRING}|{_WORD}|[()"]|\Z'
_FLAT = rf'(?:[^()";]++|{STRING})'
_NESTED = rf"(?:{_FLAT}|\((?:{_FLAT}|\({_FLAT}*+\))*+\))*+"
_ANNOTATIONS = ("alist", *syntax.TRUTH_ARITIES)

# A whole node or a whole shallow annotation is one token, so that a repeat costs one look-up.
_TOKEN = re.compile(
    rf"\s*+(\)|\((?:{'|'.join(_ANNOTATIONS)}) {_NESTED}\)|\(\s*+{_WORD}\s*+{STRING}\s*+\)"
    rf"|;[^\r\n]*+|{_SMALL})",
    re.DOTALL,
)
_SMALL_TOKEN = re.compile(rf"(?:\s++|;[^\r\n]*+)*+({_SMALL})", re.DOTALL)
_HEAD = re.compile(rf"\(\s*+({_WORD})\s*+({STRING})?", re.DOTALL)
_DECIMAL = r"[0-9]++\.?[0-9]*+(?:e-[0-9]++)?"
_PLAIN_TRUTH = re.compile(rf"\(stv ({_DECIMAL}) ({_DECIMAL})\)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BOOLEANS = {"0": False, "1": True, "#f": False, "#t": True}
_REMEMBERED_ANNOTATIONS = 10_000


Annotation: TypeAlias = dict[Any, Any]  # Values by their keys, of which COUNT may be one.


class _Extras:
    """What an open form holds besides members."""

    __slots__ = ("annotations", "name")

    def __init__(self) -> None:
        self.name: str | None = None
        self.annotations: list[Annotation] = []


class SexprReader:
    """Reads atoms with their counts and values. `SchemeReader` reads what lies around them."""

    def __init__(self, text: str, source: str, pending: PendingAtoms | None = None) -> None:
        self.text = text
        self.source = source
        self.pending = pending or PendingAtoms(self._fault)
        self.start = 0  # The start of the last token that `_next` read.
        self.at = 0  # Its end, from where reading goes on.
        # What tokens and words have meant so far, so that a repeat costs one look-up.
        self._known_nodes: dict[Parts, dict[str, int]] = defaultdict(dict)
        self._heads: dict[str, str] = {}
        self._node_types: dict[str, str] = {}
        self._link_types: dict[str, str] = {}
        self._annotations: dict[str, Annotation] = {}
        # What the notes have said of the PredicateNodes that are keys.
        self._count_label = syntax.COUNT_LABEL
        self._str_keys: dict[str, str] = {}
        self._number_types: set[str] = set()
        self._defined: dict[str, int] = {}  # The part that each Scheme name stands for.
        self._defined_truths: dict[str, Annotation] = {}
        self._loose_copies: dict[int, int] = {}
        self._top_rank = 0  # The rank of the outermost link of the form that is being read.

    def read_loose(self) -> Loose:
        """Read the text as one atom that is a key or a value."""
        with self._placing_faults():
            part = self._atoms(self.pending.loose, single=True)
            token = self._next()
            if token:
                raise unexpected(token, self.start, "one atom only")
        return Loose(part)

    @contextmanager
    def _placing_faults(self) -> Iterator[None]:
        try:
            if not self.text.isascii() and (stray := _SURROGATE.search(self.text)):
                raise Misread(stray.start(), "a lone surrogate is not text")
            yield
        except Code as error:
            why = f"{error.message}. Scheme is not evaluated; skip_code=True skips such forms"
            raise self._fault(error.at, why) from None
        except Misread as error:
            raise self._fault(error.at, error.message) from None

    def line_breaks(self, start: int, stop: int) -> int:
        feeds, returns, both = (self.text.count(end, start, stop) for end in ("\n", "\r", "\r\n"))
        return feeds + returns - both

    def _fault(self, at: int, message: str) -> AtomeseError:
        line = 1 + self.line_breaks(0, at)
        column = at - max(self.text.rfind("\n", 0, at), self.text.rfind("\r", 0, at))
        why = visible(clip(message))
        return AtomeseValueError(f"{self.source}, line {line}, column {column}: {why}")

    def _atoms(self, parts: Parts, single: bool, until: int = 0) -> int:
        """Read atoms until something else comes, or one of them ends at `until` or beyond.

        With `single`, exactly one atom must come, and its part is returned. This loop runs for
        every token, so it keeps the open links on a stack of its own and tries look-ups first.
        """
        known = self._known_nodes[parts]
        heads = self._heads
        link_types = self._link_types
        annotations = self._annotations if parts is self.pending.atoms else {}
        stack: list[tuple[str, int, list[int], _Extras | None]] = []
        members: list[int] = []
        extras: _Extras | None = None
        while True:
            for match in _TOKEN.finditer(self.text, self.at):
                token = match[1]
                if token in known:
                    members.append(known[token])
                elif token in heads:
                    if len(stack) >= MAX_DEPTH:
                        raise Misread(match.start(1), f"atoms nest at most {MAX_DEPTH:,} deep")
                    stack.append((heads[token], match.start(1), members, extras))
                    members = []
                    extras = None
                    continue
                elif token == ")" and stack:
                    word, start, outer, outer_extras = stack.pop()
                    if extras is None or extras.name is None:
                        kind = link_types.get(word) or self._type(word, True, start)
                        part = parts.link(kind, members, self._top_rank - len(stack), start)
                    elif members:
                        raise Misread(start, f"{shown(word)} has both a name and members")
                    else:
                        part = self._node(parts, word, extras.name, start)
                    if extras is not None:
                        for annotation in extras.annotations:
                            self.pending.annotate(part, annotation)
                    members = outer
                    extras = outer_extras
                    members.append(part)
                elif token in annotations and stack:
                    extras = extras or _Extras()
                    extras.annotations.append(annotations[token])
                elif token[:1] == "(" and (head := _HEAD.match(token)):
                    word = head[1]
                    start = match.start(1)
                    if word in _ANNOTATIONS and stack and parts is self.pending.atoms:
                        extras = extras or _Extras()
                        extras.annotations.append(self._annotation(start, token))
                    elif not stack and not single and not self._is_type(word):
                        self.at = start
                        return 0
                    elif head[2]:
                        name = unquoted(head[2], start + head.start(2))
                        known[token] = self._node(parts, self._checked(word, start), name, start)
                        members.append(known[token])
                        self.at = match.end()
                    else:
                        heads["(" + token[1 : head.end(1)]] = self._checked(word, start)
                        self.at = start
                    if self.at != match.end():
                        break  # Go on from where the parser got to.
                elif token[:1] == ";":
                    self._comment(token, match.start(1))
                elif not token and stack:
                    raise Misread(stack[-1][1], "this `(` is never closed")
                elif not stack and not single:
                    self.at = match.start(1)
                    return 0
                elif token in self._defined_truths and stack and parts is self.pending.atoms:
                    extras = extras or _Extras()
                    extras.annotations.append(self._defined_truths[token])
                elif token in self._defined:
                    members.append(self._recall(token, parts, len(stack)))
                elif stack and not members and (extras is None or extras.name is None):
                    extras = extras or _Extras()
                    extras.name, self.at = self._name(stack[-1][0], match.start(1))
                    if self.at != match.end():
                        break
                else:
                    raise unexpected(token, match.start(1), "an atom")
                if not stack and members and match.end() >= until:
                    self.at = match.end()
                    return members[0]

    def _checked(self, word: str, start: int) -> str:
        if word in syntax.KEYWORDS:
            raise Misread(start, f"{shown(word)} is out of place: an atom belongs here")
        if not self._is_type(word):
            raise Code(start, f"{shown(word)} is no atom type")
        return word

    def _is_type(self, word: str) -> bool:
        is_known = word in self.pending.types or bool(types_named(word))
        return is_known or word[:1].isupper() or word.endswith(("Node", "Link"))

    def _recall(self, name: str, parts: Parts, depth: int) -> int:
        """Return the part for a defined name, which is met inside `depth` open links."""
        part = self._defined[name]
        atoms = self.pending.atoms
        if parts is not atoms:
            return parts.copy(part, atoms, self._loose_copies)
        if part >= 0:
            self._top_rank = max(self._top_rank, atoms.rank_of(part) + depth)
        return part

    def _forget_since(self, mark: Mark) -> None:
        """Drop what a form gave before it turned out to be code."""
        self.pending.cut_back(mark)
        self._known_nodes[self.pending.atoms].clear()

    def _type(self, word: str, is_link: bool, start: int) -> str:
        try:
            name = syntax.type_label(word, is_link, self.pending.types)
        except AtomeseError as error:
            raise Misread(start, str(error)) from None
        known_types = self._link_types if is_link else self._node_types
        known_types[word] = name
        if self.pending.types.nearest(name)._is_number:
            self._number_types.add(name)
        return name

    def _node(self, parts: Parts, word: str, name: str, start: int) -> int:
        kind = self._node_types.get(word) or self._type(word, False, start)
        if kind in self._number_types:
            name = number_name(name)
        return parts.node(kind, name)

    def _name(self, word: str, start: int) -> tuple[str, int]:
        """Read a string, a NumberNode's bare numbers or a TypeNode's symbol, and find its end."""
        self.at = start
        token = self._next()
        if token[0] == '"' and len(token) > 1:
            return unquoted(token, start), self.at
        if word.startswith("Type") and token[0] == "'" and len(token) > 1:
            return token[1:], self.at
        numbers = []
        while word in ("Number", "NumberNode") and syntax.number_of(token) is not None:
            numbers.append(token)
            end = self.at
            token = self._next()
        if not numbers:
            raise unexpected(token, start, "a name in double quotes or an atom")
        return " ".join(numbers), end

    def _next(self) -> str:
        """Read a small token. That of an opening form is `(` and its first word."""
        match = _SMALL_TOKEN.match(self.text, self.at)
        assert match, "every character starts some token"
        self.start, self.at = match.span(1)
        token = match[1]
        return "(" + token[1:].lstrip() if token[:1] == "(" else token

    def _close(self) -> None:
        token = self._next()
        if token != ")":
            raise unexpected(token, self.start, "`)`")

    def _annotation(self, start: int, token: str) -> Annotation:
        truth = _PLAIN_TRUTH.fullmatch(token)
        if truth:  # Files written by hand have one on nearly every line.
            self.at = start + len(token)
            return self._remembered(token, {"stv": (float(truth[1]), float(truth[2]))})
        self.at = start
        entries = {}
        word = self._next()[1:]
        if word == "alist":
            while (pair := self._next()) != ")":
                if pair != "(cons":
                    raise unexpected(pair, self.start, "`(cons KEY VALUE)`")
                entries.update(self._entry())
        else:
            entries[word] = self._items(word, 0)
        is_whole_token = self.at == start + len(token)
        return self._remembered(token, entries) if is_whole_token else entries

    def _remembered(self, token: str, annotation: Annotation) -> Annotation:
        if len(self._annotations) < _REMEMBERED_ANNOTATIONS:
            self._annotations[token] = annotation
        return annotation

    def _key_of(self, type: str, name: str) -> object:
        """Return the key that a node stands for."""
        if type == "PredicateNode" and name == self._count_label:
            return COUNT
        if type == "PredicateNode" and name in self._str_keys:
            return self._str_keys[name]
        if self.pending.types.nearest(type)._is_number:
            name = number_name(name)
        return Loose(self.pending.loose.node(type, name))

    def _entry(self) -> Annotation:
        """Read a key, a value and the parenthesis after them."""
        loose = self.pending.loose
        part = self._atoms(loose, single=True)
        key = self._key_of(*loose.node_keys[~part]) if part < 0 else Loose(part)
        token = self._next()
        start = self.start
        value = self._value(token, 0)
        if key is COUNT:
            if type(value) not in (int, float) or not 0 <= value <= MAX_COUNT or value % 1:
                raise Misread(start, "a count is one whole number from 0 to 2**63 - 1")
            value = int(value)
        self._close()
        return {key: value}

    def _value(self, token: str, depth: int) -> Any:
        word = token[1:]
        start = self.start
        if token[:1] != "(" and token not in self._defined:
            raise unexpected(token, start, "a value, such as `(FloatValue 1)`")
        if token in self._defined or word not in syntax.VALUE_FORMS:
            if token[0] == "(" and word.endswith("Value") and not self.pending.types.find(word):
                raise Misread(start, f"{shown(word)} is not a kind of value that can be kept")
            self.at = start
            return Loose(self._atoms(self.pending.loose, single=True))
        if depth < MAX_VALUE_DEPTH or word != "LinkValue":
            items = self._items(word, depth)
            if len(items) == 1 and word != "LinkValue":
                return items[0]
            if depth < MAX_VALUE_DEPTH:
                return items
        raise Misread(start, f"values nest at most {MAX_VALUE_DEPTH} deep")

    def _items(self, word: str, depth: int) -> tuple[Any, ...]:
        items: list[Any] = []
        start = self.start
        takes_numbers = word in syntax.NUMBER_VALUES or word in syntax.TRUTH_ARITIES
        while (token := self._next()) != ")":
            if word == "LinkValue":
                items.append(self._value(token, depth + 1))
            elif word == "StringValue" and token[:1] == '"' and len(token) > 1:
                items.append(unquoted(token, self.start))
            elif word == "BoolValue" and token in _BOOLEANS:
                items.append(_BOOLEANS[token])
            elif word == "BoolValue" and re.fullmatch("#x[0-9a-fA-F]+", token):
                items += [bit == "1" for digit in token[2:] for bit in f"{int(digit, 16):04b}"]
            elif takes_numbers and (number := syntax.number_of(token)) is not None:
                items.append(number)
            else:
                raise unexpected(token, self.start, f"an item of this {word}, or `)`")
        if len(items) != syntax.TRUTH_ARITIES.get(word, len(items)):
            raise Misread(start, f"`{word}` takes {syntax.TRUTH_ARITIES[word]} numbers")
        return tuple(items)

    def _comment(self, comment: str, start: int) -> None:
        if not comment.startswith(syntax.NOTE):
            return
        try:
            match json.loads(comment.removeprefix(syntax.NOTE)):
                case ["type", str(label), parent, *details] if len(details) <= 1:
                    self.pending.types.add(label, parent, *details)
                case ["key", str(label), str(key)] if not _SURROGATE.search(key):
                    self._str_keys[label] = key
                case ["count", str(label)]:
                    self._count_label = label
                case ["metadata", key, entry]:
                    self.pending.set_metadata(key, entry)
                case _:
                    raise AtomeseValueError("it is none of type, key, count and metadata")
        except (AtomeseError, ValueError, RecursionError) as error:
            raise Misread(start, f"cannot use this {syntax.NOTE}note: {error}") from None
        self._annotations.clear()


def unexpected(token: str, at: int, wanted: str) -> Misread:
    if token == '"':
        return Misread(at, "this string is never closed")
    kind = Misread if token[:1] in ')"' else Code  # Any name or call may be Scheme's.
    return kind(at, f"expected {wanted}, and found {shown(token)}")

"""The words of Atomese text: strings, numbers and types. See docs/reference/atomese-text.md."""

import re
from typing import Any

from atomese.atoms.types import AtomType, Origin, types_named
from atomese.display.printing import clip, visible
from atomese.errors import AtomeseValueError
from atomese.interchange.declarations import Declarations

MAX_DEPTH = 2000

NOTE = ";@atomese "  # Starts a comment that holds JSON: what OpenCog's text has no form for.
COUNT_LABEL = "*-Count-*"

TRUTH_ARITIES = {"stv": 2, "ctv": 3, "av": 3}
NUMBER_VALUES = ("FloatValue", "Float32Value", "SimpleTruthValue", "CountTruthValue")
VALUE_FORMS = {*NUMBER_VALUES, *TRUTH_ARITIES, "StringValue", "BoolValue", "LinkValue", "VoidValue"}
KEYWORDS = {*VALUE_FORMS, "alist", "cons"}

_ALIASES = {"WordNode": "Word", "VariableNode": "Variable", "GlobNode": "Glob"}
_LINKS_WITHOUT_SUFFIX = {
    *("Column", "FloatColumn", "LinkColumn", "SexprColumn", "TransposeColumn"),
    *("Connector", "ConnectorChoice", "ConnectorSeq", "ConnectorSet", "CrossSection", "Section"),
    *("DatalogAst", "ForeignAst", "JsonAst", "PythonAst", "SexprAst"),
    *("TypeChoice", "VariableList", "VariableSet"),
}
_NODES_AND_LINKS = {"Name", "Tag"}  # Short names that OpenCog has for a node and for a link.
_NODES_WITHOUT_SUFFIX = {"ConnectorDir"}
# OpenCog's unordered links, but for NotLink, whose one member has no order to lose.
_UNORDERED = {
    *("AbsentLink", "AlwaysLink", "AndLink", "OrLink", "ParallelLink", "PresentLink"),
    *("AlphaEqualLink", "EqualLink", "EquivalenceLink", "ExclusiveLink", "IdenticalLink"),
    *("ConnectorSet", "IsClosedLink", "SimilarityLink", "VariableSet"),
}

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", re.DOTALL)
_ESCAPED = dict(zip('\\"nrtabfv0', '\\"\n\r\t\a\b\f\v\0', strict=True))
_NEEDS_ESCAPE = re.compile(r'[\\"\x00-\x08\x0a-\x1f\x7f-\x9f]')
_NUMBER = re.compile(
    r"[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|(inf|nan)(?:\.0)?)"
)
_INTEGER = re.compile(r"-?[0-9]{1,19}e0")


class Misread(Exception):
    """What is wrong, and how far into the text at hand."""

    def __init__(self, at: int, message: str) -> None:
        self.at = at
        self.message = message


class Code(Misread):
    """A form that only evaluating Scheme could give a meaning."""


def shown(token: str) -> str:
    return f"`{visible(clip(token, 40))}`" if token else "the end of the text"


def quoted(name: str) -> str:
    """Escape no more than is needed, since OpenCog knows only the escapes of `\\` and `"`."""
    if _NEEDS_ESCAPE.search(name):
        name = _NEEDS_ESCAPE.sub(lambda m: "\\" + m[0] if m[0] in '\\"' else visible(m[0]), name)
    return f'"{name}"'


def unquoted(string: str, at: int) -> str:
    def unescape(escape: re.Match[str]) -> str:
        if escape[1] in _ESCAPED:
            return _ESCAPED[escape[1]]
        code = int(escape[1][1:] or "D800", 16)  # An unknown letter is refused as a surrogate is.
        if 0xD800 <= code < 0xE000 or code > 0x10FFFF:
            problem = f"{shown(escape[0])} is no escape; write a backslash as `\\\\`"
            raise Misread(at + 1 + escape.start(), problem)
        return chr(code)

    return _ESCAPE.sub(unescape, string[1:-1]) if "\\" in string else string[1:-1]


def number_text(number: int | float) -> str:
    """Mark an int with `e0`, which leaves it a number to OpenCog, and which no float prints."""
    return f"{number}e0" if type(number) is int else repr(number)


def number_of(token: str) -> int | float | None:
    if _INTEGER.fullmatch(token):
        whole = int(token.removesuffix("e0"))
        if -(2**63) <= whole < 2**63:
            return whole
    match = _NUMBER.fullmatch(token)
    if match:
        return float(token.removesuffix(".0") if match[1] else token)
    return None


def plain_numbers(text: str) -> tuple[Any, ...]:
    """Read words made of digits, signs, `.` and `e` as `number_of` does, or raise ValueError."""
    if "e0" not in text:
        return tuple(map(float, text.split()))
    numbers = tuple(map(number_of, text.split()))
    if None in numbers:
        raise ValueError(text)
    return numbers


def type_label(word: str, is_link: bool, types: Declarations) -> str:
    """Return the label of the type that a form starts with, and guess the type if it is new."""
    suffix, other = ("Link", "Node") if is_link else ("Node", "Link")
    if word in types:
        full = word
    elif word in _ALIASES:
        full = _ALIASES[word]
    else:
        full = word if _is_full_name(word) else word + suffix
    label = _known_label((word, full), is_link, types)
    if label is not None:
        return label
    if _is_full_name(word):
        fits = (word.endswith("Link") or word in _LINKS_WITHOUT_SUFFIX) == is_link
    else:
        rivals = [word] if word in _NODES_AND_LINKS else [word, word + other]
        fits = not any(name in types or _is_declared(name) for name in rivals)
    if not fits or full in types:
        needs = "a node, and needs a name in quotes" if is_link else "a link, and takes no name"
        raise AtomeseValueError(f"{shown(word)} is {needs}")
    types.add(full, "UnorderedLink" if full in _UNORDERED else suffix, {"guessed": True})
    return full


def _is_full_name(word: str) -> bool:
    irregular = word in _LINKS_WITHOUT_SUFFIX or word in _NODES_WITHOUT_SUFFIX
    return irregular or word.endswith(("Node", "Link"))


def _is_declared(name: str) -> bool:
    return any(kind._origin is Origin.DECLARED for kind in types_named(name))


def _known_label(names: tuple[str, str], is_link: bool, types: Declarations) -> str | None:
    """Choose among the types of a short name and a full one: by origin, and then the exact name."""
    choices: list[tuple[int, str, AtomType | None]] = []
    for name in names:
        if name in types:
            if types.nearest(name).is_link == is_link:
                choices.append((Origin.DECLARED, name, None))
            continue
        for kind in types_named(name):
            is_misordered = name in _UNORDERED and not kind.is_unordered
            if kind.is_link == is_link and not (is_misordered and kind._origin > Origin.DECLARED):
                choices.append((-1 if kind in types.preferred else kind._origin, name, kind))
    if not choices:
        return None
    _, label, chosen = min(choices, key=lambda choice: choice[0])
    if chosen is not None:
        if is_link and label in _UNORDERED and not chosen.is_unordered:
            raise AtomeseValueError(
                f"OpenCog's {label} is unordered, and this program declared it as ordered; "
                f'declare it with UnorderedLink.subtype("{label}")'
            )
        types.known[label] = chosen
    return label

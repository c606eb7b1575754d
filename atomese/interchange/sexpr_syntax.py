"""The words of Atomese text: strings, numbers and type names. See docs/interchange.md."""

import re
from typing import Any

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
    "Connector", "ConnectorChoice", "ConnectorSeq", "ConnectorSet", "CrossSection", "Section",
    "TypeChoice", "VariableList", "VariableSet",
}  # fmt: skip
_NODES_WITHOUT_SUFFIX = {"ConnectorDir"}
_UNORDERED = {
    "AbsentLink", "AlphaEqualLink", "AlwaysLink", "AndLink", "ConnectorSet", "EqualLink",
    "EquivalenceLink", "ExclusiveLink", "IdenticalLink", "IsClosedLink", "NotLink", "OrLink",
    "ParallelLink", "PresentLink", "SimilarityLink", "VariableSet",
}  # fmt: skip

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
        self.at, self.message = at, message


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
        code = int(escape[1][1:] or "D800", 16)
        if 0xD800 <= code < 0xE000 or code > 0x10FFFF:
            problem = f"{shown(escape[0])} is no escape; write a backslash as `\\\\`"
            raise Misread(at + 1 + escape.start(), problem)
        return chr(code)

    return _ESCAPE.sub(unescape, string[1:-1]) if "\\" in string else string[1:-1]


def number_text(number: int | float) -> str:
    """Mark an int with `e0`, which leaves it a number to OpenCog, and which no float prints."""
    return f"{number}e0" if type(number) is int else repr(number)


def number_of(token: str) -> int | float | None:
    if _INTEGER.fullmatch(token) and -(2**63) <= (whole := int(token[:-2])) < 2**63:
        return whole
    if match := _NUMBER.fullmatch(token):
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


def number_name(name: str) -> str:
    """Name a NumberNode so that equal numbers are one atom."""
    numbers = [number_of(word) for word in name.replace(",", " ").split()]
    words = [repr(float(number)).removesuffix(".0") for number in numbers if number is not None]
    return " ".join(words) if len(words) == len(numbers) else name


def type_name(word: str, is_link: bool, types: Declarations) -> str:
    """Return the full name of the type that a form starts with, and note it if it is new."""
    suffix, other = ("Link", "Node") if is_link else ("Node", "Link")
    if word in types or word in _ALIASES:
        name = word if word in types else _ALIASES[word]
        fits = types.nearest(name).is_link == is_link
    elif word in _LINKS_WITHOUT_SUFFIX or word in _NODES_WITHOUT_SUFFIX:
        name, fits = word, (word in _LINKS_WITHOUT_SUFFIX) == is_link
    elif word.endswith((suffix, other)):
        name, fits = word, word.endswith(suffix)
    elif (name := word + suffix) in types:
        fits = types.nearest(name).is_link == is_link
    else:
        fits = word + other not in types
    if not fits:
        needs = "a node, and needs a name in quotes" if is_link else "a link, and takes no name"
        raise AtomeseValueError(f"{shown(word)} is {needs}")
    if name not in types:
        types.add(name, "UnorderedLink" if name in _UNORDERED else suffix)
    return name

"""How symbols are lowercased, and how the name of a sequence spells its symbols.

At the level Token a sequence is named by its characters. At any other level its symbols are joined
by a space, with their own spaces and backslashes escaped, so that no two sequences share a name.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeAlias

from atomese.atoms.types import AtomType, Token

Symbols: TypeAlias = str | tuple[str, ...]

_SYMBOL = re.compile(r"((?:[^ \\]|\\.)*+) ", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)


def compose(text: str) -> str:
    """Return the one spelling, NFC, that all canonically equal texts share."""
    return unicodedata.normalize("NFC", text)


def lower(symbol: str, level: AtomType) -> str:
    """Lowercase one symbol. A character stays one character, and any other symbol is composed.

    A word that has İ or ı tells the dotted letter from the dotless, so its I becomes ı.
    """
    if symbol.isascii():
        return symbol.lower()
    if level is Token:
        return symbol.lower()[0]
    symbol = compose(symbol)
    if "İ" in symbol or "ı" in symbol:
        symbol = symbol.replace("İ", "i").replace("I", "ı")
    return compose(symbol.lower())


def lower_dotless(symbol: str, level: AtomType) -> str:
    """Lowercase a symbol as Turkish does, where I becomes ı. Try this if `lower` finds nothing."""
    return lower(compose(symbol).replace("I", "ı"), level)


def lower_as_known(symbol: str, level: AtomType, is_known: Callable[[str], bool]) -> str:
    """Like `lower`, but take the Turkish spelling where that one alone is known."""
    usual = lower(symbol, level)
    if "I" not in symbol or is_known(usual):
        return usual
    dotless = lower_dotless(symbol, level)
    return dotless if is_known(dotless) else usual


def escape(symbol: str) -> str:
    return symbol.replace("\\", "\\\\").replace(" ", "\\ ")


def sequence_name(symbols: Sequence[str], level: AtomType) -> str:
    if level is Token or len(symbols) == 1:
        return "".join(symbols)
    return " ".join(map(escape, symbols))


def sequence_symbols(name: str, level: AtomType) -> Symbols:
    """Undo `sequence_name` for a node of the type `level.sequence`."""
    if level is Token:
        return name
    if "\\" not in name:
        return tuple(name.split(" "))
    return tuple(_ESCAPED.sub(r"\1", symbol) for symbol in _SYMBOL.findall(name + " "))

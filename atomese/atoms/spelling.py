"""How the name of a sequence spells its symbols.

At the level Token a sequence is named by its characters. At any other level its symbols are joined
by a space, with their own spaces and backslashes escaped, so that no two sequences share a name.
"""

import re
from collections.abc import Sequence
from typing import TypeAlias

from atomese.atoms.types import AtomType, Token

Symbols: TypeAlias = str | tuple[str, ...]

_SYMBOL = re.compile(r"((?:[^ \\]|\\.)*+) ", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)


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

"""Numbering the symbols of a text: code points at the level Token, whole strings at any other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token
from atomese.display.printing import clip
from atomese.errors import AtomeseTypeError, AtomeseValueError
from atomese.support.arrays import Codes, Ints, offsets_of
from atomese.support.checks import instance, items, wrong_type
from atomese.support.kernels import kernel
from atomese.support.utf8 import encode_text


def symbol_name(token: object, level: AtomType) -> str:
    """Return the name of one symbol, which is given as a str or as a node of its level."""
    name = token.name if isinstance(token, Term) and token.type is level else token
    if not isinstance(name, str):
        raise wrong_type("a token", f"a str or a {level}", token)
    return name


def symbols_of(line: Any, level: AtomType) -> Sequence[str]:
    """Return a line as a str at the level Token, and as a sequence of symbols at any other."""
    if level is Token:
        if isinstance(line, str):
            return line
        symbols = list(items("a line of text", line, "a str"))
        plain = set(map(type, symbols)) <= {str}  # Then each distinct one is checked once.
        for symbol in dict.fromkeys(symbols) if plain else symbols:
            if len(instance("a symbol", symbol, str)) != 1:
                raise AtomeseValueError(
                    f"a Token is one character, and {clip(repr(symbol), 40)} is not; "
                    "for longer symbols pass level=Word, or a level of your own"
                )
        return "".join(symbols)
    if isinstance(line, list | tuple):
        return line
    if isinstance(line, str):
        words: list[str] | None = getattr(line, "words", None)  # A sentence of a segmented file.
        if words is None:
            raise AtomeseTypeError(
                f"at the level {level} a sentence is a list of symbols, "
                f"not the str {clip(repr(line), 40)}; split it first"
            )
        return words
    return list(items(f"a sentence at the level {level}", line, "a list of str"))


def refuse_unsplit(context: object, level: AtomType) -> None:
    """For a context that was not found: "of the" is more likely a slip than one unseen word."""
    if level is not Token and isinstance(context, str) and len(context.split()) > 1:
        raise AtomeseValueError(
            f"no {level} is named {clip(repr(context), 60)}; give a sequence of them as a tuple"
        )


def encode(lines: Iterable[Any], level: AtomType) -> tuple[list[str], Codes, Ints]:
    """Return the distinct symbols, each position's index among them, and each line's bounds."""
    plain = str if level is Token else list
    rows = [line if type(line) is plain else symbols_of(line, level) for line in lines]
    bounds = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    if level is Token and bounds[-1] > 64:  # For fewer, the dict below is quicker to set up.
        points = np.frombuffer(encode_text("".join(rows), "utf-32-le"), np.int32)  # type: ignore[arg-type]
        size = int(points.max(initial=0)) + 1
        codes, seen = np.empty(len(points), np.int32), np.empty(min(size, len(points)), np.int32)
        found = _number(points, np.zeros(size, np.int32), codes, seen)
        return list(map(chr, seen[:found].tolist())), codes, bounds
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(
            map(numbers.__getitem__, chain.from_iterable(rows)), np.int32, bounds[-1]
        )
    except TypeError:
        raise AtomeseTypeError(f"a symbol at the level {level} must be a str") from None
    alphabet = [s if type(s) is str else str.__str__(instance("a symbol", s, str)) for s in numbers]
    encode_text("".join(alphabet))
    return alphabet, codes, bounds


@kernel
def _number(points: Codes, numbers: Codes, codes: Codes, seen: Codes) -> int:
    """Number code points as they first appear. `numbers`, zeros at first, holds each plus one."""
    found = 0
    for i in range(len(points)):
        if not numbers[points[i]]:
            seen[found] = points[i]
            found += 1
            numbers[points[i]] = found
        codes[i] = numbers[points[i]] - 1
    return found

"""A user's symbols, the names of their nodes, and numbering the symbols of a text.

A symbol is a character at the level Token, an int at the levels IntegerToken and ByteToken, and a
str at any other. The library works on names, and an int is named in decimal. Whatever takes symbols
also takes their names, so converting twice does no harm.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, pairwise
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token, check_level, library_type
from atomese.display.printing import clip
from atomese.errors import AtomeseError, AtomeseTypeError, AtomeseValueError
from atomese.support.arrays import Codes, Ints, group, grown, ints, numbered, offsets_of
from atomese.support.checks import flat, instance, wrong_type
from atomese.support.kernels import kernel
from atomese.support.utf8 import encode_text

IntegerToken = library_type(Token, "IntegerToken", "IntegerToken(name): an int, named in decimal.")
ByteToken = library_type(Token, "ByteToken", "ByteToken(name): one byte, named in decimal.")

Symbol: TypeAlias = str | int

LINE_BREAKS = frozenset(("\n", "\r", "\r\n"))

_DECIMAL = re.compile(r"0|-?[1-9][0-9]{0,99}")
_LARGEST = 10**100 - 1
_FEW = 64  # For fewer symbols, a dict is quicker to set up than arrays.
_BLOCK = 1 << 15
_CODE_POINTS = 0x110000


def is_numeric(level: AtomType) -> bool:
    """Tell whether a level's symbols are ints."""
    return IntegerToken in level._lineage or ByteToken in level._lineage


def is_integer(value: object) -> bool:
    """Tell whether a value is an int, Python's or NumPy's, and no bool."""
    return isinstance(value, Integral) and not isinstance(value, bool | np.timedelta64)


def level_for(sample: Any, level: AtomType | None = None, default: AtomType = Token) -> AtomType:
    """Return the level that was asked for, or else the one that suits a line or a symbol.

    Bytes and integers have levels of their own, and anything else gets the default. An iterator
    cannot be looked into, so make it a list first.
    """
    if level is not None:
        return check_level(level)
    if isinstance(sample, bytes | bytearray):
        return ByteToken
    if getattr(getattr(sample, "dtype", None), "kind", None) in ("i", "u"):
        return IntegerToken
    if isinstance(sample, list | tuple | range | array) or getattr(sample, "ndim", None) == 1:
        sample = next(iter(sample), None)
    return IntegerToken if is_integer(sample) else default


def level_for_lines(
    lines: Iterable[Any], level: AtomType | None = None, default: AtomType = Token
) -> AtomType:
    """Like `level_for`, by the first of some lines that is not an empty list."""
    for line in lines:
        if not isinstance(line, list | tuple) or line:
            return level_for(line, level, default)
    return level_for(None, level, default)


def is_one_symbol(value: object, level: AtomType) -> bool:
    """Tell a single symbol from a run of them. At the level Token a str is always a run."""
    return level is not Token and (isinstance(value, str) or is_integer(value))


def may_be_symbol(value: object, level: AtomType) -> bool:
    """Tell whether `symbol_name` takes a value. `in` is False, and no error, for anything else."""
    try:
        symbol_name(value, level)
    except AtomeseError:
        return False
    return True


def symbol_name(token: object, level: AtomType) -> str:
    """Return the name of one symbol, which may also be given as a node of its level."""
    if isinstance(token, Term) and token.type is level:
        return token.name
    if is_numeric(level):
        return _decimal(token, level)
    if not isinstance(token, str):
        raise wrong_type("a token", f"a str or a {level}", token)
    return token


def _decimal(symbol: Any, level: AtomType) -> str:
    is_byte = ByteToken in level._lineage
    if is_byte and isinstance(symbol, bytes | bytearray) and len(symbol) == 1:
        symbol = symbol[0]
    if not (_DECIMAL.fullmatch(symbol) if isinstance(symbol, str) else is_integer(symbol)):
        raise wrong_type(f"a symbol at the level {level}", "an int", symbol)
    value = int(symbol)
    if abs(value) > _LARGEST:
        raise AtomeseValueError("an integer symbol has at most 100 digits")
    if is_byte and not 0 <= value <= 255:
        raise AtomeseValueError(f"a byte is from 0 to 255, and {value} is not")
    return str(value)


def symbols_of(line: Any, level: AtomType) -> Sequence[str]:
    """Return the names of a line's symbols: a str at the level Token, and else a sequence."""
    if level is Token:
        return line if isinstance(line, str) else _characters(line)
    if is_numeric(level):
        alphabet, codes, _ = encode([line], level)
        return list(map(alphabet.__getitem__, codes.tolist()))
    return _row(line, level)


def run_of(symbols: Any, level: AtomType) -> Sequence[str]:
    """Like `symbols_of`, where one symbol may stand for a run of one."""
    if is_one_symbol(symbols, level):
        return [symbol_name(symbols, level)]
    return symbols_of(symbols, level)


def symbol_named(name: str, level: AtomType) -> Any:
    """Undo `symbol_name`. A name that was made by hand, and is no number, stays a str."""
    return int(name) if is_numeric(level) and _DECIMAL.fullmatch(name) else name


def symbols_named(names: Iterable[str], level: AtomType) -> list[Any]:
    """Return the symbol of each name, as users gave it."""
    listed = names if isinstance(names, list) else list(names)
    if not is_numeric(level):
        return listed
    symbols = {name: symbol_named(name, level) for name in set(listed)}
    return list(map(symbols.__getitem__, listed))


def run_named(names: Sequence[str], level: AtomType) -> Any:
    """Return a run as users see it: a str of characters, bytes, or else a tuple of symbols."""
    if level is Token:
        return "".join(names)
    symbols = tuple(symbols_named(names, level))
    if ByteToken in level._lineage and all(type(s) is int and 0 <= s <= 255 for s in symbols):
        return bytes(symbols)
    return symbols


def _characters(line: Any) -> str:
    symbols = list(flat("a line of text", line, "a str"))
    plain = set(map(type, symbols)) <= {str}  # Then each distinct one is checked once.
    for symbol in dict.fromkeys(symbols) if plain else symbols:
        if len(instance("a symbol", symbol, str)) != 1:
            raise AtomeseValueError(
                f"a Token is one character, and {clip(repr(symbol), 40)} is not; "
                "for longer symbols pass level=Word, or a level of your own"
            )
    return "".join(symbols)


def _row(line: Any, level: AtomType) -> Sequence[Any]:
    """Return a line's symbols as they are, at any level but Token."""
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
    return list(flat(f"a sentence at the level {level}", line, "a list of symbols"))


def refuse_unsplit(context: object, level: AtomType) -> None:
    """For a context that was not found: "of the" is more likely a slip than one unseen word."""
    if level is not Token and isinstance(context, str) and len(context.split()) > 1:
        raise AtomeseValueError(
            f"no {level} is named {clip(repr(context), 60)}; give a sequence of them as a tuple"
        )


def encode(lines: Iterable[Any], level: AtomType) -> tuple[list[str], Codes, Ints]:
    """Return the distinct names, each position's index among them, and each line's bounds."""
    if is_numeric(level):
        return _encode_integers([_integers(line, level) for line in lines], level)
    plain = str if level is Token else list
    rows = [line if type(line) is plain else symbols_of(line, level) for line in lines]
    bounds = _bounds(rows)
    if level is Token and bounds[-1] > _FEW:
        return *_encode_characters(rows, bounds), bounds
    symbols, codes = _number_symbols(rows, bounds, level)
    for symbol in symbols:
        if not isinstance(symbol, str):
            error = wrong_type(f"a {level} symbol", "a str", symbol)
            if is_integer(symbol):
                raise AtomeseTypeError(f"{error}; integers have a level of their own, so pass none")
            raise error
    alphabet = list(map(str.__str__, symbols))
    encode_text("".join(alphabet))
    return alphabet, codes, bounds


def _bounds(rows: list[Any]) -> Ints:
    return offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))


def _number_symbols(rows: list[Any], bounds: Ints, level: AtomType) -> tuple[list[Any], Codes]:
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    each = map(numbers.__getitem__, chain.from_iterable(rows))
    try:
        codes = np.fromiter(each, np.int32, bounds[-1])
    except TypeError:
        raise AtomeseTypeError(f"a symbol at the level {level} must be a str") from None
    return list(numbers), codes


def _encode_characters(rows: list[Any], bounds: Ints) -> tuple[list[str], Codes]:
    """Number the characters a block of lines at a time, so that the scratch stays in the cache."""
    size = bounds.item(-1)
    codes = np.empty(size, np.int32)
    seen = np.empty(min(size, _CODE_POINTS), np.int32)
    numbers = np.zeros(0, np.int32)
    found = 0
    cuts = [*bounds.searchsorted(np.arange(0, size, _BLOCK)).tolist(), len(rows)]
    for first, last in pairwise(cuts):
        text = "".join(rows[first:last])
        points = np.frombuffer(encode_text(text, "utf-32-le"), np.int32)
        numbers = grown(numbers, int(points.max(initial=0)) + 1, len(numbers))
        found = _number(points, numbers, codes[bounds[first] : bounds[last]], seen, found)
    return list(map(chr, seen[:found].tolist())), codes


@kernel
def _number(points: Codes, numbers: Codes, codes: Codes, seen: Codes, found: int) -> int:
    """Number code points as they first appear. `numbers`, zeros at first, holds each plus one."""
    for i in range(len(points)):
        if not numbers[points[i]]:
            seen[found] = points[i]
            found += 1
            numbers[points[i]] = found
        codes[i] = numbers[points[i]] - 1
    return found


def _integers(line: Any, level: AtomType) -> Any:
    """Return a line of ints as an array if it is one, and else as a list of ints or names."""
    if isinstance(line, bytes | bytearray):
        return np.frombuffer(bytes(line), np.uint8)
    dtype = getattr(line, "dtype", None)
    is_array = isinstance(dtype, np.dtype) and dtype.kind in "iu" and np.ndim(line) == 1
    if is_array and not np.ma.is_masked(line):
        return np.asarray(line)
    row = _row(line, level)
    if set(map(type, row)) <= {int, str}:  # Else True or 1.0 could pass as the 1 that they equal.
        return row
    return [_decimal(symbol, level) for symbol in row]


def _encode_integers(rows: list[Any], level: AtomType) -> tuple[list[str], Codes, Ints]:
    bounds = _bounds(rows)
    if bounds[-1] > _FEW and all(isinstance(row, np.ndarray) for row in rows):
        values = np.concatenate(rows)
        if values.dtype.kind in "iu" and values.min() >= -(2**62) and values.max() < 2**62:
            groups = group(ints(values) + 2**62)
            return [_decimal(each, level) for each in values[groups.firsts]], groups.ids, bounds
    lists = [row.tolist() if isinstance(row, np.ndarray) else row for row in rows]
    symbols, codes = _number_symbols(lists, bounds, level)
    alphabet, numbers = numbered(_decimal(symbol, level) for symbol in symbols)
    return alphabet, numbers.astype(np.int32)[codes], bounds

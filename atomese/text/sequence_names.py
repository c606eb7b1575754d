"""Contexts as users give them, and the names of a text's sequences. See `atoms.spelling`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.alphabet import run_named, run_of, symbol_named, symbols_named
from atomese.atoms.spelling import Symbols, escape, sequence_symbols
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token
from atomese.errors import AtomeseValueError
from atomese.support.arrays import Bytes, Codes, Ints, ints
from atomese.support.checks import instance, wrong_type
from atomese.support.kernels import kernel
from atomese.support.utf8 import Names
from atomese.text.encoded import Encoded

Context: TypeAlias = str | int | bytes | Sequence[str] | Sequence[int] | Term


def sequence_type(level: AtomType, length: int) -> AtomType:
    return level if length == 1 else level.sequence


def context_symbols(context: Context, level: AtomType) -> Symbols:
    """Return a context as a str at the level Token, and as a tuple of names elsewhere."""
    symbols: Symbols
    if type(context) is str and level is Token:
        symbols = context
    elif isinstance(context, Term):
        if context.type not in (level, level.sequence):
            raise wrong_type("the context", f"a token of the level {level}", context)
        is_sequence = context.type is level.sequence
        symbols = sequence_symbols(context.name, level) if is_sequence else (context.name,)
    elif level is Token:
        symbols = "".join(run_of(context, level))
    else:
        symbols = tuple(instance("a symbol", each, str) for each in run_of(context, level))
    if not symbols:
        raise AtomeseValueError("a context has at least one symbol")
    return symbols


def as_given(names: Sequence[str], level: AtomType) -> Any:
    """Spell a sequence as results do: one symbol alone, and several as a str, bytes or a tuple."""
    return symbol_named(names[0], level) if len(names) == 1 else run_named(names, level)


def spelled_rows(names: list[str], length: int, level: AtomType) -> list[Any]:
    """Apply `as_given` to sequences of one length, whose names lie one after another."""
    if length == 1:
        return symbols_named(names, level)
    return [run_named(names[at : at + length], level) for at in range(0, len(names), length)]


class SequenceNames:
    """A text written out so that the name of every sequence in it is a slice."""

    def __init__(self, text: Encoded) -> None:
        self._joint = int(text.level is not Token)
        written = [escape(s) + " " for s in text.alphabet] if self._joint else text.alphabet
        pieces = Names.of(written)
        sizes = pieces.stops - pieces.starts
        narrow = len(text) * int(sizes.max(initial=0)) < 2**31
        self._starts: Any = np.zeros(len(text) + 1, np.int32 if narrow else np.int64)
        _add_up_sizes(ints(sizes), text.codes, self._starts)
        self._text = np.empty(self._starts[-1], np.uint8)
        _write_symbols(pieces.text, ints(pieces.starts), text.codes, self._starts, self._text)

    def names(self, starts: Ints, length: int | Ints) -> Names:
        """Name the sequences that start at these positions. Even a single symbol is escaped."""
        return Names(self._text, self._starts[starts], self._starts[starts + length] - self._joint)


@kernel
def _add_up_sizes(sizes: Ints, codes: Codes, starts: Ints) -> None:
    """Make `starts[i + 1]` the size of the symbols up to `i`. NumPy would copy the codes first."""
    for i in range(len(codes)):
        starts[i + 1] = starts[i] + sizes[codes[i]]


@kernel
def _write_symbols(
    pieces: Bytes, piece_starts: Ints, codes: Codes, starts: Ints, text: Bytes
) -> None:
    """Copy the bytes of symbol `i` to `text[starts[i]:starts[i + 1]]`, which fits them exactly."""
    for i in range(len(codes)):
        shift = piece_starts[codes[i]] - starts[i]
        for at in range(starts[i], starts[i + 1]):
            text[at] = pieces[at + shift]

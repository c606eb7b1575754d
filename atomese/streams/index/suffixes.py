"""Sorting the suffixes of a text, and measuring what neighbours in that order have in common.

A text here is an array of symbols that are not negative, and it ends in END.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Codes, Ints
from atomese.support.kernels import kernel

SymbolArray: TypeAlias = NDArray[Any]  # uint8, uint16 or int32

END = 0

_FEW_BYTES = 400  # Up to here, Python's sort is done before libdivsufsort has set up its buckets.


def narrowest(largest: int) -> type:
    """Return the smallest type that holds symbols up to this one."""
    if largest < 1 << 8:
        return np.uint8
    return np.uint16 if largest < 1 << 16 else np.int32


def join_lines(codes: NDArray[Any], bounds: Ints, symbol_of_code: NDArray[Any]) -> SymbolArray:
    """Translate lines into one text, with an END before the first and after each.

    Line `i` then starts at `bounds[i] + i + 1`. The text has the type of `symbol_of_code`.
    """
    assert bounds[0] == 0 and bounds[-1] == len(codes)
    assert not len(codes) or 0 <= codes.min() <= codes.max() < len(symbol_of_code)
    text = np.full(len(codes) + len(bounds), END, symbol_of_code.dtype)
    _translate(codes, bounds, symbol_of_code, text)
    return text


@kernel
def _translate(codes: Any, bounds: Ints, symbol_of_code: Any, text: SymbolArray) -> None:
    """Fill in the lines. NumPy would need an array of eight bytes for each code's place."""
    for line in range(len(bounds) - 1):
        for i in range(bounds[line], bounds[line + 1]):
            text[i + line + 1] = symbol_of_code[codes[i]]


def sort_suffixes(text: SymbolArray) -> Codes:
    """Return the start of every suffix, in sorted order. This is the suffix array."""
    width = max((int(text.max(initial=0)).bit_length() + 7) // 8, 1)
    if width == 1:
        return _sort_bytes(text.astype(np.uint8, copy=False))
    # Written with the high byte first, the suffixes that start at whole symbols sort as those do.
    wide = text.astype(f">u{text.itemsize}").view(np.uint8).reshape(len(text), -1)
    order = np.empty(len(text), np.int32)
    _whole_symbols(_sort_bytes(wide[:, -width:].ravel()), width, order)
    return order


def _sort_bytes(text: NDArray[np.uint8]) -> NDArray[Any]:
    if len(text) <= _FEW_BYTES:
        data = text.tobytes()
        return np.array(sorted(range(len(data)), key=lambda start: data[start:]), np.int32)
    from pydivsufsort import divsufsort, dll

    # OpenMP's threads hang a process that later forks, and spin for milliseconds on a busy machine.
    for library in (dll.libdivsufsort, dll.libdivsufsort64):
        if hasattr(library, "omp_set_num_threads"):
            library.omp_set_num_threads(1)
    order: NDArray[Any] = divsufsort(text)
    return order


@kernel
def _whole_symbols(byte_order: Any, width: int, order: Codes) -> None:
    """Keep the sorted suffixes of bytes that start at a symbol, which has `width` bytes."""
    found = 0
    for start in byte_order:
        if start % width == 0:
            order[found] = start // width
            found += 1


def common_prefixes(text: SymbolArray, order: Codes) -> Codes:
    """Count the symbols that each sorted suffix shares with the one before, stopping at an END."""
    assert len(order) == len(text) and text[-1] == END
    shared = np.empty(len(text), np.int32)
    shared[order[1:]] = order[:-1]
    shared[order[0]] = order[0]
    _share(text, shared)
    return shared[order]


@kernel
def _share(text: SymbolArray, shared: Codes) -> None:
    """Replace each suffix's sorted predecessor by the length of their common prefix.

    That length falls by at most one from a position to the next (Kasai et al., 2001), so the work
    is linear however the text repeats.
    """
    length = 0
    for start in range(len(text)):
        other = shared[start]
        while text[start + length] != END and text[start + length] == text[other + length]:
            length += 1
        shared[start] = length
        length = max(length - 1, 0)

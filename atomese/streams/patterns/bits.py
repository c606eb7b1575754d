"""A set of places in a text as a bit for each. These stay in the cache where codes would not."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Codes, Flags
from atomese.support.kernels import inline_kernel, kernel

# The lowest bit comes first. No bit past the text is set, and a spare word ends the array.
Bits: TypeAlias = NDArray[np.uint32]

WORD_BITS = 32  # Half a kernel's integer, so that no shift or product overflows.

# Each five bits in a row of this number differ, so the top five tell how far it was shifted.
_DE_BRUIJN = 0x077CB531
_SHIFT_OF_TOP_BITS = np.argsort([_DE_BRUIJN << shift >> 27 & 31 for shift in range(WORD_BITS)])


def _no_bits(size: int) -> Bits:
    return np.zeros(size // WORD_BITS + 2, np.uint32)


def bits_of_flags(flags: Flags) -> Bits:
    bits = _no_bits(len(flags))
    packed = np.packbits(flags, bitorder="little")
    bits.view(np.uint8)[: len(packed)] = packed
    return bits


def bits_of_places(places: Codes, size: int) -> Bits:
    """Like `bits_of_flags`, without a pass over the whole text."""
    bits = _no_bits(size)
    _set_bits(places, bits)
    return bits


@kernel
def _set_bits(places: Codes, bits: Bits) -> None:
    for place in places:
        bits[place >> 5] |= 1 << (place & 31)


def set_places(bits: Bits, most: int) -> Codes:
    """List the places whose bits are set, of which there are at most `most`."""
    places = np.empty(most, np.int32)
    return places[: _list_bits(bits, places)]


@kernel
def _list_bits(bits: Bits, places: Codes) -> int:
    count = 0
    for index in range(len(bits) - 1):
        word = bits_from(bits, index * WORD_BITS, WORD_BITS)
        while word:
            places[count] = index * WORD_BITS + lowest_bit(word)
            count += 1
            word &= word - 1
    return count


def moved(bits: Bits, offset: int) -> Bits:
    """Return for each place the bit that is at an offset from it, or 0 outside the text."""
    words, shift = divmod(offset, WORD_BITS)
    margin = abs(words) + 1
    padding = np.zeros(margin, np.uint32)
    source = np.concatenate([padding, bits, padding])[margin + words :][: len(bits) + 1]
    found: Bits = source[:-1] >> np.uint32(shift)
    if shift:
        found |= source[1:] << np.uint32(WORD_BITS - shift)
    return found


@inline_kernel
def bits_from(bits: Bits, place: int, count: int) -> int:
    """Return up to a word of bits, from that of a place on."""
    shift = place & 31
    own = np.int64(bits[place >> 5]) >> shift
    borrowed = np.int64(bits[(place >> 5) + 1]) & ((1 << shift) - 1)
    return int((own | borrowed << (WORD_BITS - shift)) & ((1 << count) - 1))


@inline_kernel
def lowest_bit(word: int) -> int:
    """Return the index of the lowest bit that is set in a word."""
    return int(_SHIFT_OF_TOP_BITS[(word & -word) * _DE_BRUIJN >> 27 & 31])

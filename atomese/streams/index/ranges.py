"""Kernels that search sorted suffixes. The occurrences of a sequence are one range of them.

A text ends in END, and no pattern holds one, so every comparison stops inside the text.
"""

import numpy as np

from atomese.streams.index.suffixes import SymbolArray
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL
from atomese.support.arrays import Codes, Ints
from atomese.support.kernels import inline_kernel, kernel

ROW, PLACE, COUNT = range(3)  # The columns of what `extensions` returns.


@kernel
def bound(text: SymbolArray, order: Codes, pattern: Codes, low: int, past: bool) -> int:
    """Find, from `low` on, the first suffix that starts with the pattern, or the first past those.

    Every suffix between two others shares with the pattern what they both do, so that is skipped.
    """
    high = len(order)
    shared_low = 0
    shared_high = 0
    while low < high:
        middle = (low + high) >> 1
        start = order[middle]
        same = min(shared_low, shared_high)
        while same < len(pattern) and text[start + same] == pattern[same]:
            same += 1
        has_pattern = same == len(pattern)
        is_before = past if has_pattern else text[start + same] < pattern[same]
        if is_before:
            low = middle + 1
            shared_low = same
        else:
            high = middle
            shared_high = same
    return low


@inline_kernel
def _agree(text: SymbolArray, start: int, other: SymbolArray, other_start: int, size: int) -> bool:
    """Compare `size` symbols. The first that differs ends it, so none past an END is read."""
    same = 0
    while same < size and text[start + same] == other[other_start + same]:
        same += 1
    return same == size


@inline_kernel
def _group_end(
    text: SymbolArray, order: Codes, first: int, high: int, depth: int, width: int
) -> int:
    """Find the first suffix that differs from `first` in the `width` symbols after `depth`.

    The steps double and then halve, so a group costs the logarithm of its size.
    """
    own = order[first] + depth
    last = first
    step = 1
    while last + step < high and _agree(text, own, text, order[last + step] + depth, width):
        last += step
        step *= 2
    while step > 1:
        step //= 2
        if last + step < high and _agree(text, own, text, order[last + step] + depth, width):
            last += step
    return last + 1


@kernel
def extensions(
    text: SymbolArray,
    order: Codes,
    sums: Codes,
    patterns: Codes,
    starts: Ints,
    size: int,
    length: int,
    most: int,
) -> Ints:
    """List the distinct sequences of `length` symbols that follow each pattern within a line.

    Pattern `i` is the `size` symbols from `starts[i]`. Each row of the result has its pattern's
    index, one place where the sequence starts, and its count. The count is taken
    from `sums`, the suffixes' running weights, unless that is empty. This stops at `most` rows.
    """
    rows = np.empty((32, 3), np.int64)
    found = 0
    for i in range(len(starts)):
        pattern = patterns[starts[i] : starts[i] + size]
        first = bound(text, order, pattern, 0, False)
        if first == len(order) or not _agree(text, order[first], pattern, 0, size):
            continue
        high = _group_end(text, order, first, len(order), 0, size)
        while first < high and found < most:
            place = order[first] + size
            width = 0
            while width < length and text[place + width] >= FIRST_SYMBOL:
                width += 1
            stop = _group_end(text, order, first, high, size, min(width + 1, length))
            count = sums[stop] - sums[first] if len(sums) else stop - first
            if width == length and count:
                if found == len(rows):
                    rows = np.concatenate((rows, rows))
                rows[found, ROW] = i
                rows[found, PLACE] = place
                rows[found, COUNT] = count
                found += 1
            first = stop
    return rows[:found]

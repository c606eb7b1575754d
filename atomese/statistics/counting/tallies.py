"""Cutting a text into chunks, and tallying the rows of symbols that start in a chunk.

A text here is one array of positive symbols, with BREAK between lines. A tally has only the longest
n-gram at each position; `ngrams` finds the shorter ones as the prefixes of those.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from atomese.atoms.settings import Settings
from atomese.support.arrays import Codes, Groups, Ints, run_starts
from atomese.support.kernels import kernel
from atomese.support.pair_table import NumberedPairs
from atomese.text.ngrams import BREAK, group_rows, window_pairs


class Tally(NamedTuple):
    """Row `i` is the `width` symbols from `starts[i]`, or those before a BREAK among them."""

    symbols: Codes
    starts: Ints
    width: int
    counts: Ints
    # In a text, a row that starts as this one goes on after its first symbol; -1 if none does.
    nexts: Codes | None = None

    @classmethod
    def of(cls, rows: Codes, counts: Ints) -> "Tally":
        width = rows.shape[1]
        return cls(rows.reshape(-1), np.arange(0, rows.size, width), width, counts)

    def rows(self) -> Codes:
        rows = np.empty((len(self.starts), self.width), np.int32)
        for column in range(self.width):
            rows[:, column] = self.symbols[column:].take(self.starts)
        return rows


def reach(how: Settings) -> int:
    """Return how far past its first symbol an n-gram or a pair may end."""
    return max(how.order - 1, how.window or 0)


def chunk_size_for(how: Settings, effort: int) -> int:
    """Return a number of positions that takes about the same memory under any settings."""
    return max(effort // (max(how.order // 3, 1) + (how.window or 0)), 1)


def chunks(pieces: Iterable[Codes], size: int, ahead: int) -> Iterator[Codes]:
    """Cut a text into chunks of `size` positions, each followed by the `ahead` after it."""
    pending = []
    held = 0
    for piece in pieces:
        pending.append(piece)
        held += len(piece)
        if held >= size + ahead:
            text = np.concatenate(pending)
            whole = (held - ahead) // size * size
            yield from (text[start : start + size + ahead] for start in range(0, whole, size))
            pending = [text[whole:]]
            held = held - whole
    if held:
        yield np.concatenate([*pending, np.full(ahead, BREAK, np.int32)])


def tally_ngrams(chunk: Codes, size: int, shortest: int, width: int) -> Tally:
    """Count the rows that start in the first `size` positions and hold `shortest` symbols."""
    bits = int(chunk.max(initial=1)).bit_length()
    if bits * width < 64:
        return _tally_by_sorting(chunk, size, shortest, width, bits)
    filled = chunk != BREAK
    whole = filled[:size].copy()
    for offset in range(1, shortest):
        whole &= filled[offset : offset + size]
    starts = whole.nonzero()[0]
    rows = group_rows(chunk, starts, width)
    row_at = np.full(size + 1, -1, np.int32)
    row_at[starts] = rows.ids
    starts = starts[rows.firsts]
    return Tally(chunk, starts, width, rows.counts, row_at[starts + 1])


def _tally_by_sorting(chunk: Codes, size: int, shortest: int, width: int, bits: int) -> Tally:
    """Where a row fits in one integer, sorting takes a third of the time and memory of hashing."""
    keys = np.empty(len(chunk), np.int64)
    mask = (1 << bits) - 1
    _pack_rows(chunk, bits, width, keys)
    keys = keys[:size]
    keys.sort()
    firsts = run_starts(keys)
    keys = keys[firsts]
    counts = np.diff(firsts, append=size)
    long_enough = (keys >> bits * (width - shortest)) & mask != BREAK
    keys = keys[long_enough]
    counts = counts[long_enough]
    rows = np.empty((len(keys), width), np.int32)
    _unpack_rows(keys, bits, rows)
    # The keys are sorted, so a row that starts as another goes on is found by bisection.
    rests = keys & ((1 << bits * (width - 1)) - 1)
    nexts = keys.searchsorted(rests << bits).astype(np.int32)
    nexts[keys.take(nexts, mode="clip") >> bits != rests] = -1
    return Tally.of(rows, counts)._replace(nexts=nexts)


@kernel
def _pack_rows(symbols: Codes, bits: int, width: int, keys: Ints) -> None:
    """Pack the row at each position, first symbol highest. What follows a BREAK is left out."""
    key = 0
    for at in range(len(symbols) - 1, -1, -1):
        symbol = symbols[at]
        key = 0 if symbol == BREAK else symbol << bits * (width - 1) | key >> bits
        keys[at] = key


@kernel
def _unpack_rows(keys: Ints, bits: int, rows: Codes) -> None:
    width = rows.shape[1]
    for row in range(len(keys)):
        for column in range(width):
            rows[row, column] = (keys[row] >> bits * (width - 1 - column)) & ((1 << bits) - 1)


def tally_pairs(chunk: Codes, size: int, window: int) -> Tally:
    """Count the pairs, up to `window` apart in a line, that start in the first `size` positions."""
    return _as_tally(window_pairs(chunk, size, window))


def summed(tally: Tally) -> Tally:
    """Add up equal rows."""
    symbols, starts, width, counts, _ = tally
    if width == 2 and len(starts):
        size = int(symbols.max()) + 1
        return _as_tally(NumberedPairs.counted(symbols[starts], symbols[1:][starts], size, counts))
    rows = group_rows(symbols, starts, width)
    return Tally(symbols, starts[rows.firsts], width, _totals(rows, counts))


def _as_tally(pairs: NumberedPairs) -> Tally:
    rows = np.empty((len(pairs), 2), np.int32)
    rows[:, 0] = pairs.lefts
    rows[:, 1] = pairs.rights
    return Tally.of(rows, pairs.counts)


def _totals(groups: Groups, counts: Ints) -> Ints:
    totals = np.zeros(len(groups.firsts), np.int64)
    np.add.at(totals, groups.ids, counts)
    return totals

"""The one compiled pass from a text's code points to its cuts, for one line or for many.

The pass reads each character's row in a table. Text indexes that table by code point, and encoded
lines by their codes.
"""

from typing import Any, NamedTuple

import numpy as np

from atomese.learning.token_lists import mark_cuts
from atomese.learning.words.cutting.lattice import Tables, best_cuts
from atomese.learning.words.cutting.listed_words import (
    FORCED_WORD,
    FROM_LEXICON,
    PREFIX,
    SUFFIX,
    keep_affixes,
    keep_listed,
)
from atomese.learning.words.cutting.scanner import CUT, JOINED, OPEN, scan_line
from atomese.learning.words.cutting.unicode_rules import ADDRESS, BREAK, CASED, FORCED, SPACE
from atomese.learning.words.hash_table import Rows, unsigned, wide
from atomese.learning.words.word_counts import token_spans
from atomese.support.arrays import Bytes, Codes, Flags, Ints
from atomese.support.kernels import inline_kernel, kernel

# The columns of the table of characters: its traits, its key, its kind, and its symbol's number in
# the decoder's trie and in the trie of listed words.
TRAITS, KEY, KIND, LEXICON_SYMBOL, LISTED_SYMBOL, COLUMNS = range(6)
# The traits. A row of zeros has not been filled in, which `traits_in` reports as UNKNOWN.
KNOWN = 1
JOINING = 2  # It may draw a neighbour into a cluster.
UNCOMPOSED = 4  # Its NFC is another character.
UNKNOWN = 8

_CR = ord("\r")
_LF = ord("\n")


class Scan(NamedTuple):
    """What the pass finds at each position of a text.

    Beforehand, `gaps` is JOINED inside clusters and otherwise OPEN, and `cuts` is true where a line
    ends without a line break.
    """

    keys: Codes
    kinds: Bytes
    gaps: Bytes
    cuts: Flags

    def pieces(self) -> tuple[Ints, Ints]:
        """Return the starts and stops of the stretches that are left to statistics."""
        starts, stops = token_spans(self.gaps == CUT)
        unspaced = self.kinds[starts] <= CASED
        return starts[unspaced], stops[unspaced]


@kernel
def traits_in(codes: Codes, characters: Rows) -> int:
    """Return the traits of all of a text's characters together."""
    traits = 0
    for code in codes:
        if code >= len(characters) or not characters[code, TRAITS]:
            return UNKNOWN
        traits |= characters[code, TRAITS]
    return traits


@inline_kernel
def _look_up(
    codes: Codes, characters: Rows, keys: Codes, kinds: Bytes, gaps: Bytes, cuts: Flags
) -> None:
    """Fill in keys and kinds, and cut at each line's end. A line break is a line of its own."""
    for at in range(len(codes)):
        keys[at] = characters[unsigned(codes[at]), KEY]
        kinds[at] = characters[unsigned(codes[at]), KIND]
        if kinds[at] == BREAK:
            cuts[at] = True
            if at:
                cuts[at - 1] = not (keys[at - 1] == _CR and keys[at] == _LF)
                gaps[at - 1] = OPEN if cuts[at - 1] else JOINED
        elif at and gaps[at - 1] == JOINED:
            kinds[at] = kinds[at - 1]
    cuts[len(codes) - 1 :] = True


@kernel
def decode_pieces(
    codes: Codes, characters: Rows, model: Any, kinds: Bytes, gaps: Bytes, cuts: Flags
) -> None:
    """Cut each piece of a scanned text along its likeliest path.

    The model is a decoder's tables as a plain tuple, which numba takes in quicker.
    """
    symbols = np.empty(len(codes), np.int32)
    joined = np.empty(len(codes), np.bool_)
    starts = np.empty(len(codes), np.int64)
    stops = np.empty(len(codes), np.int64)
    pieces = start = 0
    for at in range(len(codes)):
        symbols[at] = characters[unsigned(codes[at]), LEXICON_SYMBOL]
        joined[at] = gaps[at] != OPEN
        if cuts[at]:
            if kinds[start] <= CASED:
                starts[pieces] = start
                stops[pieces] = at + 1
                pieces += 1
            start = at + 1
    nothing = symbols[:0]  # No bonus and no held words, since this is not learning.
    tables = Tables(*model)
    best_cuts(tables, symbols, starts[:pieces], stops[:pieces], joined, nothing, nothing, cuts)


@kernel
def scan_text(
    codes: Codes,
    characters: Rows,
    dense: bool,
    listed: Rows,
    roles: Bytes,
    keys: Codes,
    kinds: Bytes,
    gaps: Bytes,
    cuts: Flags,
) -> None:
    """Cut by the kinds of characters, and then by listed words."""
    _look_up(codes, characters, keys, kinds, gaps, cuts)
    symbols = np.empty(len(codes) if roles[0] else 0, np.int32)
    for at in range(len(symbols)):
        symbols[at] = characters[codes[at], LISTED_SYMBOL]
    start = 0
    for stop in range(1, len(codes) + 1):
        if cuts[stop - 1]:
            line = slice(start, stop)
            scan_line(keys[line], kinds[line], gaps[line], dense)
            if roles[0] & FORCED_WORD:
                keep_listed(listed, roles, FORCED_WORD, symbols[line], kinds[line], gaps[line])
            if roles[0] & (PREFIX | SUFFIX):
                keep_affixes(listed, roles, symbols[line], kinds[line], gaps[line])
            if roles[0] & FROM_LEXICON:
                keep_listed(listed, roles, FROM_LEXICON, symbols[line], kinds[line], gaps[line])
            start = stop
    for at in range(len(codes)):
        cuts[at] = gaps[at] == CUT


@kernel
def cut_and_mark(
    points: Codes,
    characters: Rows,
    dense: bool,
    listed: Rows,
    roles: Bytes,
    model: Any,
    marked: Codes,
) -> int:
    """Cut a text and mark its cuts with NUL in one call. Return the size, or 0 if it is not plain.

    A text is plain if all its characters are known, and have no other trait.
    """
    if traits_in(points, characters) != KNOWN:
        return 0
    keys = np.empty(len(points), np.int32)
    kinds = np.empty(len(points), np.uint8)
    gaps = np.zeros(len(points), np.uint8)
    cuts = np.zeros(len(points), np.bool_)
    scan_text(points, characters, dense, listed, roles, keys, kinds, gaps, cuts)
    if model is not None:
        decode_pieces(points, characters, model, kinds, gaps, cuts)
    return mark_cuts(points, cuts, wide(0), marked)


@kernel
def find_free(kinds: Bytes, gaps: Bytes, free: Flags) -> None:
    """Clear `free` at the gaps that no reviser may change. It is already clear at line ends."""
    for at in range(len(kinds) - 1):
        here = kinds[at]
        there = kinds[at + 1]
        fixed = here in (SPACE, BREAK, FORCED) or there in (SPACE, BREAK, FORCED)
        if fixed or gaps[at] == JOINED or (here == ADDRESS and gaps[at] != CUT):
            free[at] = False
    free[len(kinds) - 1 :] = False

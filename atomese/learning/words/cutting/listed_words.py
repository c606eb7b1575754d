"""The words that overrule the scanner and the decoder, and the kernels that find them."""

from collections.abc import Mapping

import numpy as np

from atomese.atoms.spelling import Symbols
from atomese.atoms.types import AtomType
from atomese.learning.words.cutting.scanner import BOUND, CUT, JOINED
from atomese.learning.words.cutting.trie import Trie, child_of
from atomese.learning.words.cutting.unicode_rules import FORCED, KEPT, LINK, SPACED
from atomese.learning.words.hash_table import Rows, wide
from atomese.support.arrays import Bytes, Codes, Flags
from atomese.support.kernels import inline_kernel, kernel
from atomese.text.encoded import Encoded

# The roles of a listed word.
FORCED_WORD = 1  # A token wherever it splits no number, cluster or spaced word; but see `_fits`.
FORBIDDEN_WORD = 2
COMPOUND = 4  # A word that the scanner would cut apart, such as `mr.`.
CLITIC = 8  # It ends in a mark, and is a token at the start of a spaced word, such as `l'`.
UNDIVIDED = 16  # A piece that the decoder must leave whole.
FROM_LEXICON = COMPOUND | CLITIC | UNDIVIDED
# Tokens at one edge of a word. A word may have these roles beside one of the others.
PREFIX = 32
SUFFIX = 64


class ListedWords:
    """A trie of words, with the role of each node that ends one."""

    def __init__(self, roles: Mapping[Symbols, int], level: AtomType) -> None:
        self.level = level
        self.trie = Trie(Encoded.of(roles, level))
        self.roles = np.zeros(len(self.trie.parents), np.uint8)
        self.roles[self.trie.ends] = list(roles.values())
        self.roles[0] = np.bitwise_or.reduce(self.roles)  # The root has every role that is in use.
        self.word_at = dict(zip(self.trie.ends.tolist(), roles, strict=True))


@inline_kernel
def _fits(role: int, before: int, after: int, linked: bool) -> bool:
    """Tell whether a word may be a token between two gaps.

    A forced word that holds a linking mark, such as `n't`, may also take one end of a spaced word.
    """
    if role == CLITIC:
        return before == CUT and after != JOINED and (linked or after == CUT)
    if role == UNDIVIDED:
        return before == after == CUT
    if role == FORCED_WORD and linked and min(before, after) == CUT:
        return max(before, after) != JOINED
    return max(before, after) < BOUND


@inline_kernel
def _make_token(start: int, stop: int, kind: int, kinds: Bytes, gaps: Bytes) -> None:
    kinds[start:stop] = kind
    for at in range(start, stop - 1):
        gaps[at] = max(gaps[at], BOUND)
    gaps[start - 1] = CUT  # At 0 this is the line's end, which is cut anyway.
    gaps[stop - 1] = CUT


@kernel
def keep_listed(
    nodes: Rows, roles: Bytes, wanted: int, symbols: Codes, kinds: Bytes, gaps: Bytes
) -> None:
    """Make a token of each leftmost longest word of a `wanted` role in a scanned line.

    No word takes in any part of a forced one.
    """
    start = 0
    while start < len(symbols):
        before = gaps[start - 1] if start else CUT
        if before > CUT and wanted != FORCED_WORD:  # Only a forced word starts inside a token.
            start += 1
            continue
        node = wide(0)
        stop = 0
        linked = False
        for at in range(start, len(symbols)):
            node = child_of(nodes, node, wide(symbols[at]))
            if node == 0 or kinds[at] == FORCED:
                break
            linked |= kinds[at] == LINK
            role = roles[node] & wanted
            if role and _fits(role, before, gaps[at], linked):
                stop = at + 1
        if stop:
            _make_token(start, stop, FORCED if wanted == FORCED_WORD else KEPT, kinds, gaps)
        start = max(stop, start + 1)


@inline_kernel
def _longest_at(
    nodes: Rows, roles: Bytes, role: int, symbols: Codes, gaps: Bytes, start: int, limit: int
) -> int:
    """Return where the longest word of a role that starts here stops, or else `start`."""
    node = wide(0)
    stop = start
    for at in range(start, limit):
        node = child_of(nodes, node, wide(symbols[at]))
        if node == 0:
            break
        if roles[node] & role and gaps[at] != JOINED:
            stop = at + 1
    return stop


@kernel
def keep_affixes(nodes: Rows, roles: Bytes, symbols: Codes, kinds: Bytes, gaps: Bytes) -> None:
    """Make tokens of the longest prefix of each run of letters, and the longest suffix of the rest.

    Beside a forced word, a run has no edge: the written word goes on.
    """
    start = 0
    while start < len(symbols):
        stop = start
        while stop < len(symbols) and kinds[stop] <= SPACED:
            stop += 1
        stem = start
        if start == 0 or kinds[start - 1] != FORCED:
            stem = _longest_at(nodes, roles, PREFIX, symbols, gaps, start, stop)
            if stem > start:
                _make_token(start, stem, FORCED, kinds, gaps)
        if stop == len(symbols) or kinds[stop] != FORCED:
            for at in range(stem, stop):
                may_cut = at == 0 or gaps[at - 1] != JOINED
                if may_cut and _longest_at(nodes, roles, SUFFIX, symbols, gaps, at, stop) == stop:
                    _make_token(at, stop, FORCED, kinds, gaps)
                    break
        start = stop + 1


@kernel
def find_forbidden(nodes: Rows, roles: Bytes, symbols: Codes, cuts: Flags, found: Codes) -> None:
    """Note the node of each forbidden token in `found`, at the token's last position."""
    node = wide(0)
    on_path = True
    for at in range(len(symbols)):
        if on_path:
            node = child_of(nodes, node, wide(symbols[at]))
            on_path = node != 0
        if cuts[at]:
            if on_path and roles[node] == FORBIDDEN_WORD:
                found[at] = node
            node = wide(0)
            on_path = True

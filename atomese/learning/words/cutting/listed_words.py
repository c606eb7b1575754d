"""The words that overrule the scanner and the decoder, and the kernels that find them."""

from collections.abc import Mapping

import numpy as np

from atomese.atoms.types import AtomType
from atomese.learning.words.cutting.scanner import BOUND, CUT, JOINED
from atomese.learning.words.cutting.trie import Trie, child_of
from atomese.learning.words.cutting.unicode_rules import FORCED, KEPT, LINK
from atomese.learning.words.hash_table import Rows, wide
from atomese.support.arrays import Bytes, Codes, Flags
from atomese.support.kernels import inline_kernel, kernel
from atomese.text.encoded import Encoded
from atomese.text.sequence_names import Symbols

# The roles of a listed word.
FORCED_WORD = 1  # A token wherever it splits no number, cluster or spaced word; but see `_fits`.
FORBIDDEN_WORD = 2
COMPOUND = 4  # A word that the scanner would cut apart, such as `mr.`.
CLITIC = 8  # It ends in a mark, and is a token at the start of a spaced word, such as `l'`.
UNDIVIDED = 16  # A piece that the decoder must leave whole.
FROM_LEXICON = COMPOUND | CLITIC | UNDIVIDED


class ListedWords:
    """A trie of words, with the role of each node that ends one."""

    def __init__(self, roles: Mapping[Symbols, int], level: AtomType) -> None:
        self.level, self.trie = level, Trie(Encoded.of(roles, level))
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
        node, stop, linked = wide(0), 0, False
        for at in range(start, len(symbols) if before <= CUT or wanted == FORCED_WORD else start):
            node = child_of(nodes, node, wide(symbols[at]))
            if node == 0 or kinds[at] == FORCED:
                break
            linked |= kinds[at] == LINK
            if roles[node] & wanted and _fits(roles[node], before, gaps[at], linked):
                stop = at + 1
        if stop:
            kinds[start:stop] = FORCED if wanted == FORCED_WORD else KEPT
            for at in range(start, stop - 1):
                gaps[at] = max(gaps[at], BOUND)
            gaps[start - 1] = gaps[stop - 1] = CUT  # -1 is the line's end, which is cut anyway.
        start = max(stop, start + 1)


@kernel
def find_forbidden(nodes: Rows, roles: Bytes, symbols: Codes, cuts: Flags, found: Codes) -> None:
    """Note the node of each forbidden token in `found`, at the token's last position."""
    node, on_path = wide(0), True
    for at in range(len(symbols)):
        if on_path:
            node = child_of(nodes, node, wide(symbols[at]))
            on_path = node != 0
        if cuts[at]:
            if on_path and roles[node] == FORBIDDEN_WORD:
                found[at] = node
            node, on_path = wide(0), True

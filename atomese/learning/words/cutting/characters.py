"""The table of characters that the compiled pass reads, and scanning encoded lines by it."""

from collections.abc import Sequence
from threading import RLock
from zlib import crc32

import numpy as np

from atomese.atoms.spelling import compose
from atomese.atoms.types import AtomType, Token
from atomese.learning.words.cutting.compiled_pass import (
    COLUMNS,
    JOINING,
    KEY,
    KIND,
    KNOWN,
    LEXICON_SYMBOL,
    LISTED_SYMBOL,
    TRAITS,
    UNCOMPOSED,
    UNKNOWN,
    Scan,
    traits_in,
)
from atomese.learning.words.cutting.scanner import JOINED
from atomese.learning.words.cutting.trie import Trie
from atomese.learning.words.cutting.unicode_rules import LETTER, Rules
from atomese.learning.words.hash_table import Rows
from atomese.support.arrays import LOW_31, Codes, Ints, distinct, ints
from atomese.text.clusters import inside_clusters, joined_to_next, may_join
from atomese.text.encoded import Encoded


class Characters:
    """Makes the rows of the table. Those of code points stay in `by_point` once they are met."""

    def __init__(self, rules: Rules, level: AtomType, listed: Trie, lexicon: Trie | None) -> None:
        self._rules = rules
        self._is_text = level is Token
        self._tries = {LISTED_SYMBOL: listed, LEXICON_SYMBOL: lexicon}
        self._filling = RLock()
        self.by_point: Rows = np.zeros((0, COLUMNS), np.int32)

    def rows(self, symbols: Sequence[str]) -> Rows:
        rows = np.zeros((len(symbols), COLUMNS), np.int32)
        keys = symbols
        if self._is_text:
            keys = list(map(self._rules.key, symbols))
            rows[:, TRAITS] = list(map(_traits, symbols))
            rows[:, KEY] = list(map(ord, keys))
            rows[:, KIND] = list(map(self._rules.kind, symbols))
        else:
            rows[:, KEY] = [crc32(symbol.encode()) & LOW_31 for symbol in symbols]
            rows[:, KIND] = LETTER
        for column, trie in self._tries.items():
            if trie is not None:
                rows[:, column] = trie.numbers(keys)
        return rows

    def traits(self, points: Codes) -> int:
        """Return the traits of a text's characters together, and make sure that each has a row."""
        traits = traits_in(points, self.by_point)
        while traits == UNKNOWN:
            with self._filling:
                self._fill(distinct(ints(points)))
            traits = traits_in(points, self.by_point)
        return traits

    def _fill(self, points: Ints) -> None:
        """Make the missing rows. Other threads are reading, so a row's traits are written last."""
        if points[-1] >= len(self.by_point):  # Rows that are never touched take no memory.
            known = self.by_point[:, TRAITS].nonzero()[0]
            longer = np.zeros((2 * points[-1] + 1, COLUMNS), np.int32)
            longer[known] = self.by_point[known]
            self.by_point = longer
        new = points[self.by_point[points, TRAITS] == 0]
        rows = self.rows(list(map(chr, new.tolist())))
        self.by_point[new, TRAITS + 1 :] = rows[:, TRAITS + 1 :]
        self.by_point[new, TRAITS] = rows[:, TRAITS]

    def blank_scan(self, points: Codes, traits: int) -> Scan:
        """Prepare to scan a text whose `traits` were taken."""
        scan = _blank_scan(len(points))
        if traits & JOINING:
            joining = self.by_point[points, TRAITS] & JOINING > 0
            scan.gaps[inside_clusters(points, joining)] = JOINED
        return scan


def blank_scan_of(text: Encoded) -> Scan:
    """Prepare to scan encoded lines."""
    scan = _blank_scan(len(text))
    scan.gaps[joined_to_next(text)] = JOINED
    scan.cuts[:] = text.line_ends()
    return scan


def _blank_scan(size: int) -> Scan:
    keys = np.empty(size, np.int32)
    kinds = np.empty(size, np.uint8)
    return Scan(keys, kinds, np.zeros(size, np.uint8), np.zeros(size, np.bool_))


def _traits(character: str) -> int:
    traits = KNOWN
    if may_join(character):
        traits |= JOINING
    if compose(character) != character:
        traits |= UNCOMPOSED
    return traits

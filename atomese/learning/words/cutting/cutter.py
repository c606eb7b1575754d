"""Everything that cutting a text takes, derived from the graph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeAlias
from unicodedata import is_normalized

import numpy as np

from atomese.atoms.types import AtomType
from atomese.learning.words import model_atoms
from atomese.learning.words.cutting.characters import Characters, blank_scan_of
from atomese.learning.words.cutting.compiled_pass import (
    KEY,
    KIND,
    KNOWN,
    Scan,
    cut_text,
    find_free,
    scan_text,
)
from atomese.learning.words.cutting.corrections import avoid_forbidden
from atomese.learning.words.cutting.decoder import THREAD_SYMBOLS, Decoder, in_threads
from atomese.learning.words.cutting.listed_words import (
    CLITIC,
    COMPOUND,
    FORBIDDEN_WORD,
    FORCED_WORD,
    ListedWords,
)
from atomese.learning.words.cutting.pair_table import Rows
from atomese.learning.words.cutting.unicode_rules import (
    APOSTROPHE,
    BREAK,
    CASED,
    DASH,
    SPACED,
    Rules,
)
from atomese.learning.words.examples import reviser_of
from atomese.learning.words.model_atoms import FORBIDDEN, FORCED, words_of
from atomese.learning.words.word_counts import WordCounts
from atomese.spaces.space import AtomSpace
from atomese.statistics.sequence_names import Symbols
from atomese.support.arrays import Codes, Flags, ints
from atomese.text.clusters import code_points, composed_clusters
from atomese.text.encoded import Encoded

Reviser: TypeAlias = Callable[[Codes, Flags, Flags], None]


@dataclass(repr=False, eq=False)
class Cutter:
    """Cuts by the kinds of characters, then by listed words, and then by the decoder.

    After that, the user's examples revise the cuts, and forbidden words are taken out. Use a cutter
    under `reading`. Its `counts` are folded, and its corrections are spelled as their Words are.
    """

    rules: Rules
    level: AtomType
    counts: WordCounts
    forced: list[Symbols]
    forbidden: list[Symbols]
    found: Mapping[Symbols, int] = field(default_factory=dict)  # The roles of uncounted words.
    reviser: Reviser | None = field(default=None, init=False)

    @classmethod
    def of(cls, space: AtomSpace, rules: Rules, level: AtomType) -> Self:
        forced, forbidden = (
            set(map(rules.spelled, words_of(model_atoms.read_corrections(space, kind, level))))
            for kind in (FORCED, FORBIDDEN)
        )
        counts = model_atoms.read_counts(space, level)
        counts = counts._replace(words=rules.folded(counts.words))
        return cls(rules, level, counts, sorted(forced), sorted(forbidden - forced))

    def taught(self, space: AtomSpace) -> Self:
        """Follow the convention of the space's examples, if it has any."""
        self.reviser = reviser_of(space, self.level, self.first_cuts, self.counts)
        return self

    @cached_property
    def _allowed(self) -> WordCounts:
        if not self.forbidden:
            return self.counts
        forbidden, words = set(map(self.rules.keys, self.forbidden)), words_of(self.counts.words)
        return self.counts.taken(np.array([word not in forbidden for word in words], np.bool_))

    @cached_property
    def frequencies(self) -> dict[Symbols, float]:
        """The count of each folded word that is not forbidden."""
        return dict(zip(words_of(self._allowed.words), self._allowed.counts.tolist(), strict=True))

    @cached_property
    def _scanned_words(self) -> Scan:
        return self._scan(self._allowed.words, ListedWords({}, self.level), dense=False)

    def _words_with(self, flags: Flags) -> Flags:
        return np.logical_or.reduceat(flags, self._allowed.words.bounds[:-1])

    @cached_property
    def plain_counts(self) -> WordCounts:
        """The words that are left to statistics. To them, any other token is an edge."""
        return self._allowed.taken(~self._words_with(self._scanned_words.kinds > CASED))

    @cached_property
    def lexicon_roles(self) -> dict[Symbols, int]:
        """The words that the scanner would cut apart, amid spaced and unspaced text alike."""
        words, (_, kinds, _, cuts) = self._allowed.words, self._scanned_words
        apart = self._allowed.taken(which := self._words_with(cuts & ~words.line_ends())).words
        dense = self._scan(apart, ListedWords({}, self.level), dense=True).cuts & ~apart.line_ends()
        kept = np.logical_or.reduceat(dense, apart.bounds[:-1])
        lasts = words.bounds[1:][which] - 1
        elided = np.isin(kinds[lasts], (APOSTROPHE, DASH)) & (kinds[lasts - 1] == SPACED)
        rows = zip(words_of(apart), kept.tolist(), elided.tolist(), strict=True)
        return {word: CLITIC if is_elided else COMPOUND for word, keep, is_elided in rows if keep}

    @cached_property
    def _listed(self) -> ListedWords:
        roles = {**self.lexicon_roles, **self.found}
        roles |= dict.fromkeys(map(self.rules.keys, self.forbidden), FORBIDDEN_WORD)
        roles |= dict.fromkeys(map(self.rules.keys, self.forced), FORCED_WORD)
        return ListedWords(roles, self.level)

    @cached_property
    def _decoder(self) -> Decoder | None:
        return Decoder(self.plain_counts) if len(self.plain_counts.counts) else None

    @cached_property
    def _characters(self) -> Characters:
        lexicon = None if self._decoder is None else self._decoder.trie
        return Characters(self.rules, self.level, self._listed.trie, lexicon)

    @cached_property
    def _pass(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        """The kernel that cuts, and its arguments between the characters and the scan."""
        tables = self.rules.separator is None, self._listed.trie.nodes, self._listed.roles
        if self._decoder is None:
            return scan_text, tables
        return cut_text, (*tables, self._decoder.tables)

    def _scan(self, text: Encoded, listed: ListedWords, *, dense: bool) -> Scan:
        rows = Characters(self.rules, self.level, listed.trie, None).rows(text.alphabet)
        scan = blank_scan_of(text)
        scan_text(text.codes, rows, dense, listed.trie.nodes, listed.roles, *scan)
        return scan

    def scan(self, text: Encoded) -> Scan:
        """Settle all that needs no statistics in composed lines."""
        return self._scan(text, self._listed, dense=self.rules.separator is None)

    def _run(self, codes: Codes, rows: Rows, scan: Scan) -> None:
        """Run the compiled pass, on several threads if the text is long."""
        kernel, tables = self._pass
        if len(codes) < 2 * THREAD_SYMBOLS:
            return kernel(codes, rows, *tables, *scan)

        def cut(start: int, stop: int) -> None:
            kernel(codes[start:stop], rows, *tables, *(column[start:stop] for column in scan))

        is_line_feed = (rows[:, KIND] == BREAK) & (rows[:, KEY] == ord("\n"))
        ends = (scan.cuts | is_line_feed[codes])[:-1]
        in_threads(cut, ints(np.r_[0, ends.nonzero()[0] + 1, len(codes)]))

    def _cuts(self, codes: Codes, rows: Rows, scan: Scan) -> Flags:
        if self.reviser is None and not self.forbidden:
            self._run(codes, rows, scan)
            return scan.cuts
        free = ~scan.cuts
        self._run(codes, rows, scan)
        if self.reviser is not None:
            find_free(scan.kinds, scan.gaps, revisable := free.copy())
            self.reviser(scan.keys, scan.cuts, revisable)
        if self.forbidden:
            avoid_forbidden(self._listed, self.frequencies, codes, rows, scan, free)
        return scan.cuts

    def first_cuts(self, lines: list[Any]) -> tuple[Codes, Flags, Flags]:
        """Return the keys of composed lines, their unrevised cuts, and the gaps that may change."""
        text = Encoded.of(lines, self.level)
        scan, free = blank_scan_of(text), ~text.line_ends()
        self._run(text.codes, self._characters.rows(text.alphabet), scan)
        find_free(scan.kinds, scan.gaps, free)
        return scan.keys, scan.cuts, free

    def cuts(self, text: Encoded) -> Flags:
        """Tell after which positions of encoded lines a token ends. Text must be composed."""
        return self._cuts(text.codes, self._characters.rows(text.alphabet), blank_scan_of(text))

    def text_cuts(self, text: str) -> Flags:
        """Tell after which characters of a text a token ends. It is cut as its NFC would be."""
        points = code_points(text)
        traits = self._characters.traits(points)
        if traits == KNOWN or is_normalized("NFC", text):
            return self._composed_cuts(points, traits)
        composed, ends, composed_ends = composed_clusters(text)
        points, cuts = code_points(composed), np.zeros(len(text), np.bool_)
        cuts[ends] = self._composed_cuts(points, self._characters.traits(points))[composed_ends]
        return cuts

    def _composed_cuts(self, points: Codes, traits: int) -> Flags:
        characters = self._characters
        return self._cuts(points, characters.by_point, characters.blank_scan(points, traits))

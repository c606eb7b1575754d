"""Everything that cutting a text takes, derived from the graph."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self
from unicodedata import is_normalized

import numpy as np

from atomese.atoms.spelling import Symbols
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType
from atomese.learning.token_lists import split_lines, split_marked, split_text
from atomese.learning.words import model_atoms
from atomese.learning.words.cutting.characters import Characters, blank_scan_of
from atomese.learning.words.cutting.compiled_pass import (
    KEY,
    KIND,
    KNOWN,
    Scan,
    decode_pieces,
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
    PREFIX,
    SUFFIX,
    ListedWords,
)
from atomese.learning.words.cutting.unicode_rules import (
    APOSTROPHE,
    BREAK,
    CASED,
    DASH,
    SPACED,
    Rules,
)
from atomese.learning.words.examples import Reviser, read_examples, reviser_of
from atomese.learning.words.hash_table import Rows
from atomese.learning.words.model_atoms import (
    FORBIDDEN,
    FORCED,
    FORCED_PREFIX,
    FORCED_SUFFIX,
    words_of,
)
from atomese.learning.words.word_counts import WordCounts
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Bytes, Codes, Flags, ints
from atomese.support.cores import available_cores
from atomese.support.kernels.switching import Shortcut
from atomese.text.clusters import code_points, cuts_as_composed
from atomese.text.encoded import Encoded
from atomese.text.sources import in_batches

_SHORT = 2 * THREAD_SYMBOLS  # Threads do not pay for less.
_SHARE = 1 << 18  # In a longer share of a batch, more tokens repeat.
_STEPS_OF_SEPARATE_CALLS = 30  # What `text_cuts` costs beyond the shortcut, in interpreted steps.
_cut_and_mark = Shortcut(
    "atomese.learning.words.cutting.compiled_pass", "cut_and_mark", _STEPS_OF_SEPARATE_CALLS
)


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
    prefixes: list[Symbols]
    suffixes: list[Symbols]
    found: Mapping[Symbols, int] = field(default_factory=dict)  # The roles of uncounted words.
    examples: list[list[Any]] = field(default_factory=list)

    @classmethod
    def of(cls, space: AtomSpace, rules: Rules, level: AtomType) -> Self:
        def corrected(kind: Term) -> set[Symbols]:
            return set(map(rules.spelled, model_atoms.read_corrections(space, kind, level)))

        forced = corrected(FORCED)
        prefixes = corrected(FORCED_PREFIX)
        suffixes = corrected(FORCED_SUFFIX)
        forbidden = corrected(FORBIDDEN) - forced - prefixes - suffixes
        counts = model_atoms.read_counts(space, level)
        return cls(
            rules,
            level,
            counts._replace(words=rules.folded(counts.words)),
            sorted(forced),
            sorted(forbidden),
            sorted(prefixes),
            sorted(suffixes),
            examples=read_examples(space._store, level),
        )

    @cached_property
    def reviser(self) -> Reviser | None:
        """What changes the cuts to follow the examples. None if they show nothing to change."""
        return reviser_of(self.examples, self.level, self.first_cuts, self.counts)

    @cached_property
    def _allowed(self) -> WordCounts:
        if not self.forbidden:
            return self.counts
        forbidden = set(map(self.rules.keys, self.forbidden))
        words = words_of(self.counts.words)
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
        words = self._allowed.words
        kinds = self._scanned_words.kinds
        is_cut = self._words_with(self._scanned_words.cuts & ~words.line_ends())
        apart = self._allowed.taken(is_cut).words
        dense = self._scan(apart, ListedWords({}, self.level), dense=True).cuts & ~apart.line_ends()
        kept = np.logical_or.reduceat(dense, apart.bounds[:-1])
        lasts = words.bounds[1:][is_cut] - 1
        elided = np.isin(kinds[lasts], (APOSTROPHE, DASH)) & (kinds[lasts - 1] == SPACED)
        rows = zip(words_of(apart), kept.tolist(), elided.tolist(), strict=True)
        return {word: CLITIC if is_elided else COMPOUND for word, keep, is_elided in rows if keep}

    @cached_property
    def _listed(self) -> ListedWords:
        roles = {**self.lexicon_roles, **self.found}
        roles |= dict.fromkeys(map(self.rules.keys, self.forbidden), FORBIDDEN_WORD)
        roles |= dict.fromkeys(map(self.rules.keys, self.forced), FORCED_WORD)
        for role, affixes in ((PREFIX, self.prefixes), (SUFFIX, self.suffixes)):
            for key in map(self.rules.keys, affixes):
                roles[key] = roles.get(key, 0) | role
        return ListedWords(roles, self.level)

    @cached_property
    def _decoder(self) -> Decoder | None:
        return Decoder(self.plain_counts) if len(self.plain_counts.counts) else None

    @cached_property
    def _characters(self) -> Characters:
        lexicon = None if self._decoder is None else self._decoder.trie
        return Characters(self.rules, self.level, self._listed.trie, lexicon)

    @cached_property
    def _tables(self) -> tuple[bool, Rows, Bytes, Any]:
        """The arguments of the compiled pass that come after the table of characters."""
        model = None if self._decoder is None else tuple(self._decoder.tables)
        return self.rules.separator is None, self._listed.trie.nodes, self._listed.roles, model

    def _scan(self, text: Encoded, listed: ListedWords, *, dense: bool) -> Scan:
        rows = Characters(self.rules, self.level, listed.trie, None).rows(text.alphabet)
        scan = blank_scan_of(text)
        scan_text(text.codes, rows, dense, listed.trie.nodes, listed.roles, *scan)
        return scan

    def scan(self, text: Encoded) -> Scan:
        """Settle all that needs no statistics in composed lines."""
        return self._scan(text, self._listed, dense=self.rules.separator is None)

    def _run(self, codes: Codes, rows: Rows, scan: Scan, threaded: bool = True) -> None:
        """Run the compiled pass. A long text is shared out, unless a pool is running already."""
        dense, listed, roles, model = self._tables

        def cut(start: int, stop: int) -> None:
            share = codes[start:stop]
            part = Scan._make(column[start:stop] for column in scan)
            scan_text(share, rows, dense, listed, roles, *part)
            if model is not None:
                decode_pieces(share, rows, model, part.kinds, part.gaps, part.cuts)

        if len(codes) < _SHORT or not threaded:
            return cut(0, len(codes))
        is_line_feed = (rows[:, KIND] == BREAK) & (rows[:, KEY] == ord("\n"))
        ends = (scan.cuts | is_line_feed.take(codes))[:-1]
        in_threads(cut, ints(np.r_[0, ends.nonzero()[0] + 1, len(codes)]))

    def _cuts(self, codes: Codes, rows: Rows, scan: Scan, threaded: bool = True) -> Flags:
        if self.reviser is None and not self.forbidden:
            self._run(codes, rows, scan, threaded)
            return scan.cuts
        free = ~scan.cuts
        self._run(codes, rows, scan, threaded)
        if self.reviser is not None:
            revisable = free.copy()
            find_free(scan.kinds, scan.gaps, revisable)
            self.reviser(scan.keys, scan.cuts, revisable)
        if self.forbidden:
            avoid_forbidden(self._listed, self.frequencies, codes, rows, scan, free)
        return scan.cuts

    def first_cuts(self, lines: list[Any]) -> tuple[Codes, Flags, Flags]:
        """Return the keys of composed lines, their unrevised cuts, and the gaps that may change."""
        text = Encoded.of(lines, self.level)
        scan = blank_scan_of(text)
        free = ~text.line_ends()
        self._run(text.codes, self._characters.rows(text.alphabet), scan)
        find_free(scan.kinds, scan.gaps, free)
        return scan.keys, scan.cuts, free

    def cuts(self, text: Encoded) -> Flags:
        """Tell after which positions of encoded lines a token ends. Text must be composed."""
        return self._cuts(text.codes, self._characters.rows(text.alphabet), blank_scan_of(text))

    def tokens(self, text: str) -> list[str]:
        """Cut one text. A short and plain one takes a single compiled call."""
        if self.reviser is None and not self.forbidden and len(text) < _SHORT and "\0" not in text:
            marked = np.empty(2 * len(text), np.int32)
            points = code_points(text)
            size = _cut_and_mark(points, self._characters.by_point, *self._tables, marked)
            if size:
                return split_marked(marked[:size], "\0")
        return split_text(text, self.text_cuts(text))

    def token_lists(self, lines: list[str]) -> list[list[str]]:
        """Cut many texts. One thread makes the strings of a share while the others cut theirs."""
        shares = list(in_batches(lines, _SHARE))
        threads = min(available_cores(), len(shares))
        if threads < 2:
            return [tokens for share in shares for tokens in split_lines(share, self.text_cuts)]
        self.text_cuts("")  # Derives the tables, so that the threads do not each do so.
        cut_share = partial(self.text_cuts, threaded=False)
        with ThreadPoolExecutor(threads) as pool:
            return list(chain(*pool.map(partial(split_lines, find_cuts=cut_share), shares)))

    def text_cuts(self, text: str, threaded: bool = True) -> Flags:
        """Tell after which characters of a text a token ends. It is cut as its NFC would be."""
        points = code_points(text)
        characters = self._characters
        traits = characters.traits(points)
        if traits == KNOWN or is_normalized("NFC", text):
            scan = characters.blank_scan(points, traits)
            return self._cuts(points, characters.by_point, scan, threaded)
        return cuts_as_composed(Encoded.of([text]), self.cuts)

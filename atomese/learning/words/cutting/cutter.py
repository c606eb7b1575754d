"""Everything that cutting a text takes, derived from the graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from atomese.atoms.types import AtomType
from atomese.learning.words import model_atoms
from atomese.learning.words.cutting.corrections import avoid
from atomese.learning.words.cutting.decoder import Decoder
from atomese.learning.words.cutting.sentences import SentenceEdges
from atomese.learning.words.cutting.trie import Trie
from atomese.learning.words.cutting.unicode_rules import SPACE, Layout, Rules
from atomese.learning.words.model_atoms import FORBIDDEN, FORCED, words_of
from atomese.learning.words.word_counts import WordCounts
from atomese.spaces.space import AtomSpace
from atomese.statistics.sequence_names import Symbols
from atomese.support.arrays import Flags, ranges
from atomese.text.clusters import joined_to_next
from atomese.text.encoded import Encoded


@dataclass(frozen=True, repr=False, eq=False)
class Cutter:
    """Rules come first, then forced words, then the lexicon; forbidden words are taken out last."""

    rules: Rules
    level: AtomType
    counts: WordCounts
    forced: list[Symbols]
    forbidden: list[Symbols]
    abbreviations: tuple[str, ...] = ()  # Those that are about to be counted for the first time.

    @classmethod
    def of(cls, space: AtomSpace, rules: Rules, level: AtomType) -> Self:
        """Read a space. Call this under `reading`."""
        forced, forbidden = (
            words_of(rules.folded(model_atoms.read_corrections(space, kind, level)))
            for kind in (FORCED, FORBIDDEN)
        )
        counts = model_atoms.read_counts(space, level)
        counts = counts._replace(words=rules.folded(counts.words))
        return cls(rules, level, counts, forced, sorted(set(forbidden) - set(forced)))

    def _trie(self, words: Iterable[Symbols]) -> Trie | None:
        encoded = Encoded.of(words, self.level)
        return Trie(encoded) if len(encoded) else None

    @cached_property
    def _forced(self) -> Trie | None:
        return self._trie(self.forced)

    @cached_property
    def _forbidden(self) -> Trie | None:
        return self._trie(self.forbidden)

    @cached_property
    def _allowed(self) -> WordCounts:
        if not self.forbidden:
            return self.counts
        forbidden, words = set(self.forbidden), words_of(self.counts.words)
        return self.counts.taken(np.array([word not in forbidden for word in words], np.bool_))

    @cached_property
    def frequencies(self) -> dict[Symbols, float]:
        """The count of each word that is not forbidden."""
        return dict(zip(words_of(self._allowed.words), self._allowed.counts.tolist(), strict=True))

    def _words_with(self, flags: Flags) -> Flags:
        return np.logical_or.reduceat(flags, self._allowed.words.bounds[:-1])

    @cached_property
    def _compounds(self) -> Trie | None:
        """The words that rules alone would cut apart, such as `mr.`."""
        words = self._allowed.words
        cut_inside = self._words_with(self.rules.layout(words).cuts & ~words.line_ends())
        return self._trie([*words_of(self._allowed.taken(cut_inside).words), *self.abbreviations])

    @cached_property
    def plain_counts(self) -> WordCounts:
        """The words that rules leave to statistics. To them, any other token is an edge."""
        return self._allowed.taken(~self._words_with(self.rules.layout(self._allowed.words).fixed))

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.plain_counts)

    @cached_property
    def sentence_edges(self) -> SentenceEdges:
        return SentenceEdges(self.counts, self.rules.separator is not None)

    def separators(self, text: Encoded) -> Flags:
        """Tell which positions hold white space or the separator."""
        return np.equal(self.rules.kinds(text), SPACE)

    def layout(self, text: Encoded) -> tuple[Layout, Flags]:
        """Settle all that needs no statistics in a folded text. Also mark its forced words."""
        layout, forced = self.rules.layout(text), np.zeros(len(text), np.bool_)
        for trie in filter(None, (self._forced, self._compounds)):
            allowed = layout.cuts | ~(layout.fixed | joined_to_next(text))
            barriers = text.line_ends() | forced | np.roll(forced, -1)
            starts, stops = trie.find(text, allowed, barriers)
            layout.keep_whole(starts, stops)
            if trie is self._forced:
                forced[ranges(starts, stops - starts)] = True
        return layout, forced

    def cuts(self, text: Encoded) -> Flags:
        """Tell after which positions of a folded text a token ends."""
        layout, forced = self.layout(text)
        cuts = layout.cuts
        if self.rules.separator is None:
            cuts |= self._decoder.cuts(text, *layout.pieces(), layout.joined)
        if self._forbidden is not None:
            avoid(self._forbidden, self.frequencies, text, cuts, forced | self.separators(text))
        return cuts

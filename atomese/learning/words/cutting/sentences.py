"""Where sentences end, judged from the counts of words and their pairs."""

from itertools import chain
from typing import Any

import numpy as np
import regex

from atomese.atoms.types import Token
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.word_counts import WordCounts
from atomese.statistics.sequence_names import Symbols
from atomese.support.arrays import Floats

_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…]\Z")
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}\"']+|(?:&(?:#39|#34|quot);)+")
_CONTINUER = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}…]")

# Log-odds of a boundary, before the next word's own odds of opening a sentence are added.
_AFTER_TERMINAL, _AFTER_ELLIPSIS, _AFTER_QUOTATION, _AFTER_ABBREVIATION = 4.0, 0.0, 0.5, -2.0
_CAPITAL, _SMALL_LETTER, _USUAL_SPACE, _RARE_SPACE = 0.7, -2.0, 0.5, 3.0


class SentenceEdges:
    """How strongly each word tends to close a line, and to open a line or follow a terminal."""

    def __init__(self, counts: WordCounts, spaced: bool) -> None:
        self._space = _USUAL_SPACE if spaced else _RARE_SPACE
        words, size = words_of(counts.words), len(counts.counts)
        self._is_text = counts.words.level is Token
        terminal = np.array([self._is_text and bool(_TERMINAL.match(w)) for w in words], np.bool_)
        following = np.bincount(counts.rights, counts.pair_counts * terminal[counts.lefts], size)
        opened = np.minimum(counts.edge_counts(counts.rights) + following, counts.counts)
        closed = counts.edge_counts(counts.lefts)
        # The usual rates start from those of long sentences, which a tiny corpus hardly moves.
        total = counts.counts.sum() + 100
        opens, closes = (min((n.sum() + 1) / total, 0.5) for n in (opened, closed[~terminal]))
        # One opening may be the very one that is being judged, so it does not count.
        opening = _log_odds(np.maximum(opened - 1, 0), counts.counts - 1, opens)
        opening -= _log_odds(0, 0, opens)
        closing = _log_odds(closed, counts.counts, closes)
        self._usual_closing = float(_log_odds(0, 0, closes))
        self._opening = dict(zip(words, opening.tolist(), strict=True))
        self._closing = dict(zip(words, closing.tolist(), strict=True))

    def split(self, tokens: list[Any], folded: list[Symbols], spaces: list[bool]) -> list[Any]:
        """Join tokens into sentences. Each keeps the white space that follows it."""
        starts, broken = [0], False
        previous: int | None = None  # The last token that is no space.
        ending: float | None = None  # Its odds, if it is a terminal or closes a quotation of one.
        for i, word in enumerate(folded):
            if spaces[i]:
                broken = broken or word[0] in ("\n", "\r")
                continue
            if previous is not None:
                if ending is not None and previous == i - 1 and _CLOSER.fullmatch(tokens[i]):
                    previous, ending = i, min(ending, _AFTER_QUOTATION)
                    continue
                if (odds := ending) is None:
                    odds = self._closing.get(folded[previous], self._usual_closing)
                    odds += self._space if previous < i - 1 else 0
                if broken or odds + self._opening_odds(tokens[i], word) > 0:
                    starts.append(i)
            previous, ending, broken = i, self._ending(tokens[i]), False
        parts = (tokens[a:b] for a, b in zip(starts, [*starts[1:], len(tokens)], strict=True))
        return ["".join(p) if self._is_text else tuple(chain(*p)) for p in parts if p]

    def _ending(self, token: Any) -> float | None:
        if not self._is_text or not _TERMINAL.search(token):
            return None
        if not _TERMINAL.match(token[0]):
            return _AFTER_ABBREVIATION
        return _AFTER_ELLIPSIS if token.endswith(("..", "…")) else _AFTER_TERMINAL

    def _opening_odds(self, token: Any, word: Symbols) -> float:
        odds: float = self._opening.get(word, 0.0)
        if not self._is_text:
            return odds
        if _CONTINUER.match(token):
            return -np.inf
        return odds + (_CAPITAL if token[0].isupper() else _SMALL_LETTER * token[0].islower())


def _log_odds(hits: Any, tries: Any, usual: float) -> Floats:
    """Estimate a rate's log-odds, starting from one hit at the usual rate."""
    return np.asarray(np.log((hits + 1) / (np.maximum(tries - hits, 0) + 1 / usual - 1)))

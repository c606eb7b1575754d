"""Sentences without terminals, as in transcribed speech: words that close and open many lines."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np
import regex

from atomese.atoms.access import Store
from atomese.atoms.types import Word
from atomese.learning.sentences.usage import TERMINALS, spelling
from atomese.learning.words.model_atoms import read_pairs
from atomese.support.arrays import Floats
from atomese.text.stops import LONGEST_SENTENCE

_TERMINAL = regex.compile(f"[{TERMINALS}]+")
_LEAST_LINES = 20

# What a space adds to the log-odds of a boundary, in text with a separator and in text without.
_USUAL_SPACE = 0.5
_RARE_SPACE = 3.0


class LineEdges:
    """How strongly each Word tends to close a line, and to open one. Build it under `reading`."""

    def __init__(self, store: Store) -> None:
        words = store.ids([Word._code])
        names = store.names(words)
        counts = store.counts(words).astype(np.float64)
        pairs = read_pairs(store, words)
        self._names = names
        self._counts = counts
        self._closed = np.maximum(counts - pairs.left_sums, 0)
        self._opened = np.maximum(counts - pairs.right_sums, 0)
        lines = self._closed.sum()
        terminals = sum(compress(counts.tolist(), map(_TERMINAL.match, names)))
        self.is_unmarked = bool(
            lines >= _LEAST_LINES and counts.sum() > LONGEST_SENTENCE * terminals
        )
        # The usual rate starts from that of long sentences, which a tiny corpus hardly moves.
        self._usual_rate = min((lines + 1) / (counts.sum() + 100), 0.5)
        self._usual = float(np.log(self._usual_rate / (1 - self._usual_rate)))

    @cached_property
    def _closing(self) -> dict[str, float]:
        return self._log_odds(self._closed)

    @cached_property
    def _opening(self) -> dict[str, float]:
        return self._log_odds(self._opened)

    def _log_odds(self, hits: Floats) -> dict[str, float]:
        """Tell how much likelier than usual each word is to stand at one edge of a line."""
        odds = np.log((hits + 1) / (self._counts - hits + 1 / self._usual_rate - 1))
        entries = zip(map(spelling, self._names), (odds - self._usual).tolist(), strict=True)
        return dict(compress(entries, self._counts > 0))

    def starts(self, names: Sequence[str], separator: str | None) -> Iterator[int]:
        """Yield the index of each token, given by its Word's name, that opens a new sentence."""
        previous = None
        after_space = after_break = False
        for i, name in enumerate(names):
            if name.isspace() or not name.strip(separator or " "):
                after_space = True
                after_break = after_break or name[0] in "\r\n"
                continue
            if previous is not None:
                odds = self._usual + self._closing.get(previous, 0)
                odds += self._opening.get(spelling(name), 0)
                if after_space:
                    odds += _USUAL_SPACE if separator else _RARE_SPACE
                if after_break or (odds > 0 and name[0].isalnum()):
                    yield i
            previous = spelling(name)
            after_space = after_break = False

"""Sentences without terminals, as in transcribed speech: words that close and open many lines."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import regex

from atomese.atoms.access import Store
from atomese.atoms.types import Word
from atomese.learning.words.sentences.usage import TERMINALS, spelling
from atomese.statistics.readers.links import pair_links
from atomese.support.arrays import Floats, Ints
from atomese.text.stops import LONGEST_SENTENCE

_TERMINAL = regex.compile(f"[{TERMINALS}]+")
_LEAST_LINES = 20

# What a space adds to the log-odds of a boundary, in text with a separator and in text without.
_USUAL_SPACE, _RARE_SPACE = 0.5, 3.0


class LineEdges:
    """How strongly each Word tends to close a line, and to open one. Build it under `reading`."""

    def __init__(self, store: Store) -> None:
        words = store.ids([Word._code])
        names, counts = store.names(words), store.counts(words).astype(np.float64)
        links, lefts, rights = pair_links(store, Word, None)

        def unpaired(side: Ints) -> Floats:
            paired = np.bincount(words.searchsorted(side), store.counts(links), len(words))
            return np.asarray(np.maximum(counts - paired, 0))

        closed, opened = unpaired(lefts), unpaired(rights)
        terminals = sum(n for name, n in zip(names, counts, strict=True) if _TERMINAL.match(name))
        self.is_unmarked = bool(
            closed.sum() >= _LEAST_LINES and counts.sum() > LONGEST_SENTENCE * terminals
        )
        # The usual rate starts from that of long sentences, which a tiny corpus hardly moves.
        usual = min((closed.sum() + 1) / (counts.sum() + 100), 0.5)
        self._usual = float(np.log(usual / (1 - usual)))

        def log_odds(hits: Floats) -> dict[str, float]:
            odds = np.log((hits + 1) / (counts - hits + 1 / usual - 1))
            entries = zip(map(spelling, names), (odds - self._usual).tolist(), strict=True)
            return dict(compress(entries, counts > 0))

        self._closing, self._opening = log_odds(closed), log_odds(opened)

    def starts(self, names: Sequence[str], separator: str | None) -> Iterator[int]:
        """Yield the index of each token, given by its Word's name, that opens a new sentence."""
        previous, after_space, after_break = None, False, False
        for i, name in enumerate(names):
            if name.isspace() or not name.strip(separator or " "):
                after_space, after_break = True, after_break or name[0] in "\r\n"
                continue
            if previous is not None:
                odds = self._usual + self._closing.get(previous, 0)
                odds += self._opening.get(spelling(name), 0)
                if after_space:
                    odds += _USUAL_SPACE if separator else _RARE_SPACE
                if after_break or (odds > 0 and name[0].isalnum()):
                    yield i
            previous, after_space, after_break = spelling(name), False, False

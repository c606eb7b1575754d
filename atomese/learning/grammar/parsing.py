"""`parse`: the best planar tree over a sentence's words, or its maximum planar graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain, combinations, pairwise
from os import PathLike
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.access import InSpace, Store, reading
from atomese.atoms.alphabet import symbols_of
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.class_sets import as_classes
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.parses import Parse, word_positions
from atomese.learning.grammar.planar import EXTRA, KIND, SCORE_INDEX, best_edges, score_histogram
from atomese.learning.grammar.roles import Batch, roles_of, root_scores
from atomese.learning.grammar.scorers import SCORERS
from atomese.learning.grammar.word_tables import WordTables, word_level
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.sources import CountSource, lasting
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import Floats, ints, offsets_of
from atomese.support.checks import instance, number, one_of
from atomese.text.sources import Source, TextSource, in_batches, level_of

Scorer: TypeAlias = str | Callable[[list[str], int, int], float]
Sentence: TypeAlias = Sequence[str] | Stream

MAX_WORDS = 2000
MAX_HISTOGRAM_WORDS = 120
MAX_SCORE = 1e100
_BINS = 512
_MAX_BINS = 1 << 14
BATCH_EDGES = 1 << 17


@with_grammar_docs
class Parser:
    """A parser that finds the exact best tree over a sentence in which no two edges cross.

    It reads the counts that the space has at each call, and never writes.

    Parameters
    ----------
    %(space)s
    %(parser)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["a", "b"]], level=Word, order=2)
    >>> [each.edges for each in Parser(space).parse_batch([["a", "b"], ["b"]])]
    [[(0, 1)], []]
    """

    def __init__(
        self, space: CountSource, *, scorer: Scorer = "dependency",
        classes: Mapping[str, Hashable] | None = None, maximal: bool = False,
        min_score: float | None = None, level: AtomType | None = None, window: int | None = None,
    ) -> None:  # fmt: skip
        self.space = space if isinstance(space, InSpace | AtomSpace) else lasting(space)
        self.level, self.window = word_level(self.space, level), window
        self.scorer = scorer if callable(scorer) else one_of("scorer", scorer, SCORERS)
        if classes is not None and callable(scorer):
            raise AtomeseValueError("classes= is for the built-in scorers; use them in your own")
        self.classes = None if classes is None else as_classes(classes)
        if not instance("maximal", maximal, bool) and min_score is not None:
            raise AtomeseValueError("min_score limits the extra edges, so it needs maximal=True")
        default = -np.inf if maximal else np.inf
        self._extra_above = default if min_score is None else number("min_score", min_score)

    @property
    def _store(self) -> Store:
        return self.space._store

    def __repr__(self) -> str:
        return f"<Parser of {self.level}s by {getattr(self.scorer, '__name__', self.scorer)!s:.60}>"

    def parse(self, words: Sentence) -> Parse:
        """Parse one sentence, in time cubic in its length.

        Parameters
        ----------
        words : sequence of str, or Stream
            The sentence, already cut into at most 2,000 words.

        Returns
        -------
        Parse
            The words, with the edges between their positions.
        """
        return self._parse([sentence_words(words, self.level)])[0]

    def parse_batch(self, sentences: TextSource) -> list[Parse]:
        """Parse many sentences, which is quicker than parsing them one at a time.

        Parameters
        ----------
        sentences : iterable of list of str, or Stream
            The sentences, given as to `observe`.

        Returns
        -------
        list of Parse
            The parse of each sentence, in order.
        """
        batches = sentence_batches(sentences, self.level)
        return [each for batch in batches for each in self._parse(batch)]

    def edge_scores(self, words: Sentence) -> Floats:
        """Score every edge that a sentence could have.

        Parameters
        ----------
        words : sequence of str, or Stream
            The sentence, already cut into at most 2,000 words.

        Returns
        -------
        ndarray
            A symmetric matrix by position, with NaN on the diagonal and for spaces between words.
        """
        words = sentence_words(words, self.level)
        positions = word_positions(words, self.level)
        lefts, rights = (ints(positions)[side] for side in np.triu_indices(len(positions), 1))
        matrix = np.full((len(words), len(words)), np.nan)
        matrix[lefts, rights] = matrix[rights, lefts] = self._scores([words], [positions])
        return matrix

    def score_distribution(self, words: Sentence, step: float | None = None) -> Table:
        """Count all of a sentence's planar trees by total score, without listing them.

        Parameters
        ----------
        words : sequence of str, or Stream
            The sentence, already cut into at most 120 words.
        step : float, optional
            Each edge's score is rounded to a multiple of this. By default it is the power of two
            that gives up to about 500 rows.

        Returns
        -------
        Table
            The columns "score", ascending, and "trees". Those counts are floats, exact up to 2**53.
        """
        words = sentence_words(words, self.level, MAX_HISTOGRAM_WORDS)
        positions = word_positions(words, self.level)
        scores, n = self._scores([words], [positions]), len(positions)
        trees = (best_edges(each, ints([n]))[0] for each in (scores, -scores))
        best, worst = (scores[tree[:, SCORE_INDEX]].sum() for tree in trees)
        size = np.abs(scores).max(initial=0)
        spread = max(best - worst, size * 2**-30) or 1.0
        step = 2 ** np.ceil(np.log2(spread / _BINS)) if step is None else number("step", step, 0)
        finest = spread / min(_MAX_BINS, _BINS * (MAX_HISTOGRAM_WORDS / max(n, 1)) ** 1.5)
        if step < finest:
            raise AtomeseValueError(f"for this sentence step must be {finest * 1.01:.3g} or more")
        lowest, counts = score_histogram(ints(np.rint(scores / step)), n)
        totals = counts.nonzero()[0]
        return Table({"score": (totals + lowest) * step, "trees": counts[totals]})

    def _scores(self, sentences: list[list[str]], positions: list[list[int]]) -> Floats:
        """Score every pair of the positions in each sentence."""
        both = zip(sentences, positions, strict=True)
        if callable(scorer := self.scorer):
            own = (scorer(words, i, j) for words, at in both for i, j in combinations(at, 2))
            checked = (number("an edge's score", each, -MAX_SCORE, MAX_SCORE) for each in own)
            return np.fromiter(checked, np.float64)
        return self._built_in_scores(scorer, sentences, positions)

    @reading
    def _built_in_scores(
        self, scorer: str, sentences: list[list[str]], positions: list[list[int]]
    ) -> Floats:
        return SCORERS[scorer](*self._numbered(sentences, positions), self.classes)

    def _numbered(
        self, sentences: list[list[str]], positions: list[list[int]]
    ) -> tuple[WordTables, Batch]:
        tables, both = (
            WordTables(self.space, self.level, self.window),
            zip(sentences, positions, strict=True),
        )
        numbers = tables.numbers(words[i] for words, at in both for i in at)
        return tables, Batch(numbers, ints([len(at) for at in positions]))

    @reading
    def _roots(self, sentences: list[list[str]], positions: list[list[int]]) -> list[int | None]:
        """Pick each sentence's root. A scorer of the user's own may have no counts to go by."""
        if callable(self.scorer):
            return [None] * len(sentences)
        tables, batch = self._numbered(sentences, positions)
        if (settings := tables.observed.settings) and settings.order < 2:
            return [None] * len(sentences)  # Roots are judged by neighbours, which it lacks.
        scores, bounds = root_scores(roles_of(tables), batch), offsets_of(batch.lengths).tolist()
        spans = zip(positions, pairwise(bounds), strict=True)
        return [at[scores[start:stop].argmax()] if at else None for at, (start, stop) in spans]

    def _parse(self, sentences: list[list[str]]) -> list[Parse]:
        positions = [word_positions(words, self.level) for words in sentences]
        scores, lengths = self._scores(sentences, positions), ints([len(at) for at in positions])
        rows, bounds = best_edges(scores, lengths, self._extra_above)
        firsts = np.repeat(lengths.cumsum() - lengths, bounds[1:] - bounds[:-1])
        ends = ints(list(chain.from_iterable(positions)))[rows[:, :SCORE_INDEX].T + firsts]
        edges = list(zip(*ends.tolist(), strict=True))
        values, kinds, parses = scores[rows[:, SCORE_INDEX]].tolist(), rows[:, KIND].tolist(), []
        roots, spans = self._roots(sentences, positions), pairwise(bounds.tolist())
        for words, root, (start, stop) in zip(sentences, roots, spans, strict=True):
            extra = [edges[k] for k in range(start, stop) if kinds[k] == EXTRA]
            own = edges[start:stop], values[start:stop], extra
            parses.append(Parse(words, *own, self.level, root))
        return parses


def sentence_words(sentence: Any, level: AtomType, most: int = MAX_WORDS) -> list[str]:
    """Return a new list of the names of one sentence's words."""
    if isinstance(sentence, Stream):
        level_of(sentence, level)
        sentence = sentence._names()
    words = list(symbols_of(sentence, level))
    if not set(map(type, words)) <= {str}:
        words = [str.__str__(instance("a word", word, str)) for word in words]
    if len(words) > most:
        refuse_long(len(word_positions(words, level)), most)
    return words


def refuse_long(length: int, most: int) -> None:
    if length > most:
        raise AtomeseValueError(
            f"a sentence here has at most {most:,} words, and this one has {length:,}; "
            "split the text into sentences first"
        )


def sentence_batches(sentences: TextSource, level: AtomType) -> Iterator[list[list[str]]]:
    """Group sentences so that the scores of each group's edges stay in the cache."""
    if isinstance(sentences, str | Stream | Streams | PathLike):
        source = Source(sentences, level)
    else:
        source = Source.of_each(sentences, level)
    lines = (sentence_words(line, level) for line in source.lines())
    return in_batches(lines, BATCH_EDGES, lambda words: len(words) ** 2 // 2)


@with_grammar_docs
def parse(
    space: CountSource, words: Sentence, *, scorer: Scorer = "dependency",
    classes: Mapping[str, Hashable] | None = None, maximal: bool = False,
    min_score: float | None = None, level: AtomType | None = None, window: int | None = None,
) -> Parse:  # fmt: skip
    """Find the exact best tree over a sentence in which no two edges cross.

    Every word keeps its position, seen or not. Spaces between words keep theirs, and take no edge.
    For many sentences, `Parser.parse_batch` is quicker.

    Parameters
    ----------
    %(space)s
    words : sequence of str, or Stream
        The sentence, already cut into at most 2,000 words. The time is cubic in its length.
    %(parser)s

    Returns
    -------
    Parse
        The words, with undirected edges between their positions. `print` draws it.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["a", "b"]], level=Word, order=2, window=6)
    >>> parse(space, ["a", "zzz", "b"]).edges
    [(0, 1), (1, 2)]
    """
    return Parser(
        space, scorer=scorer, classes=classes, maximal=maximal, min_score=min_score, level=level,
        window=window,
    ).parse(words)  # fmt: skip

"""`parse`: the best planar tree over a sentence's words, or its maximum planar graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from atomese.atoms.access import InSpace, Store, reading
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.batches import (
    BATCH_EDGES,
    LONGEST_PART,
    Batch,
    Sentence,
    each_sentence,
    edge_count,
    sentence_words,
)
from atomese.learning.grammar.class_sets import as_classes
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.parses import Parse, word_positions
from atomese.learning.grammar.planar import EXTRA, KIND, SCORE_INDEX, best_edges, score_histogram
from atomese.learning.grammar.roles import root_scores
from atomese.learning.grammar.scorers import SCORERS, dependency_scores, mi_scores
from atomese.learning.grammar.word_tables import WordTables, word_level
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.sources import CountSource, lasting
from atomese.support.arrays import Floats, ints, offsets_of
from atomese.support.checks import instance, number, one_of
from atomese.text.sources import TextSource, in_batches

Scorer: TypeAlias = str | Callable[[list[str], int, int], float]

MAX_WORDS = 2000
MAX_HISTOGRAM_WORDS = 120
MAX_SCORE = 1e100
_BINS = 512
_MAX_BINS = 1 << 14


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
        self,
        space: CountSource,
        *,
        scorer: Scorer = "dependency",
        classes: Mapping[str, Hashable] | None = None,
        maximal: bool = False,
        min_score: float | None = None,
        level: AtomType | None = None,
        window: int | None = None,
    ) -> None:
        self.space = space if isinstance(space, InSpace | AtomSpace) else lasting(space)
        self.level = word_level(self.space, level)
        self.window = window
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
            The sentence, already cut into words. A run of over 2,000 is parsed in parts.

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
        batches = in_batches(each_sentence(sentences, self.level), BATCH_EDGES, edge_count)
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
        positions = _at_most(MAX_WORDS, word_positions(words, self.level))
        lefts, rights = (ints(positions)[side] for side in np.triu_indices(len(positions), 1))
        matrix = np.full((len(words), len(words)), np.nan)
        matrix[lefts, rights] = self._scores([_Part(words, positions)])[0]
        matrix[rights, lefts] = matrix[lefts, rights]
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
        words = sentence_words(words, self.level)
        positions = _at_most(MAX_HISTOGRAM_WORDS, word_positions(words, self.level))
        scores = self._scores([_Part(words, positions)])[0]
        n = len(positions)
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

    def _scores(self, parts: list[_Part]) -> tuple[Floats, Floats | None]:
        """Score every edge of each part, and each word as the root if the counts tell that."""
        scorer = self.scorer
        if not callable(scorer):
            return self._built_in_scores(scorer, parts)
        own = (scorer(words, i, j) for words, at in parts for i, j in combinations(at, 2))
        checked = (number("an edge's score", each, -MAX_SCORE, MAX_SCORE) for each in own)
        return np.fromiter(checked, np.float64), None

    @reading
    def _built_in_scores(self, scorer: str, parts: list[_Part]) -> tuple[Floats, Floats | None]:
        """Score edges and roots under one lock, so that both see the same counts."""
        tables = WordTables(self.space, self.level, self.window)
        numbers = tables.numbers(words[i] for words, at in parts for i in at)
        batch = Batch(numbers, ints([len(at) for _, at in parts]))
        if scorer == "dependency":
            roots = root_scores(tables, batch)
            return dependency_scores(tables, batch, self.classes, roots), roots
        edges = mi_scores(tables, batch, self.classes)
        return edges, root_scores(tables, batch) if tables.has_neighbours else None

    def _parse(self, sentences: list[list[str]]) -> list[Parse]:
        by_sentence = [_parts_of(words, self.level) for words in sentences]
        found = iter(self._parse_parts(list(chain.from_iterable(by_sentence))))
        return [_joined(list(islice(found, len(parts)))) for parts in by_sentence]

    def _parse_parts(self, parts: list[_Part]) -> Iterator[Parse]:
        scores, roots = self._scores(parts)
        lengths = ints([len(at) for _, at in parts])
        starts = offsets_of(lengths)
        rows, bounds = best_edges(scores, lengths, self._extra_above)
        positions = ints([i for _, at in parts for i in at])
        ends = positions[rows[:, :SCORE_INDEX].T + np.repeat(starts[:-1], bounds[1:] - bounds[:-1])]
        edges = list(zip(*ends.tolist(), strict=True))
        values = scores[rows[:, SCORE_INDEX]].tolist()
        kinds = rows[:, KIND].tolist()
        spans = zip(parts, starts.tolist(), pairwise(bounds.tolist()), strict=False)
        for (words, at), start, (first, last) in spans:
            root = None
            if at and roots is not None:
                root = at[roots[start : start + len(at)].argmax()]
            extra = [edges[k] for k in range(first, last) if kinds[k] == EXTRA]
            yield Parse(words, edges[first:last], values[first:last], extra, self.level, root)


class _Part(NamedTuple):
    """A sentence, and those of its positions that are parsed together."""

    words: list[str]
    positions: list[int]


def _parts_of(words: list[str], level: AtomType) -> list[_Part]:
    """Cut a long run into parts. Each shares a word with the next, so their trees join into one."""
    at = word_positions(words, level)
    if len(at) <= MAX_WORDS:
        return [_Part(words, at)]
    starts = range(0, len(at) - 1, LONGEST_PART - 1)
    return [_Part(words, at[start : start + LONGEST_PART]) for start in starts]


def _joined(parts: list[Parse]) -> Parse:
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        edges=[edge for part in parts for edge in part.edges],
        scores=[score for part in parts for score in part.scores],
        extra=[edge for part in parts for edge in part.extra],
    )


def _at_most(most: int, positions: list[int]) -> list[int]:
    if len(positions) > most:
        raise AtomeseValueError(
            f"a sentence here has at most {most:,} words, and this one has {len(positions):,}; "
            "split the text into sentences first"
        )
    return positions


@with_grammar_docs
def parse(
    space: CountSource,
    words: Sentence,
    *,
    scorer: Scorer = "dependency",
    classes: Mapping[str, Hashable] | None = None,
    maximal: bool = False,
    min_score: float | None = None,
    level: AtomType | None = None,
    window: int | None = None,
) -> Parse:
    """Find the exact best tree over a sentence in which no two edges cross.

    Every word keeps its position, seen or not. Spaces between words keep theirs, and take no edge.
    For many sentences, `Parser.parse_batch` is quicker.

    Parameters
    ----------
    %(space)s
    words : sequence of str, or Stream
        The sentence, already cut into words. The time is cubic in its length, so a run of over
        2,000 words is parsed in parts of 250, which join into one tree.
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
        space,
        scorer=scorer,
        classes=classes,
        maximal=maximal,
        min_score=min_score,
        level=level,
        window=window,
    ).parse(words)

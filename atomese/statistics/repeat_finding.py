"""`repeats`: the refrains, boilerplate and motifs of some streams.

The candidates are the maximal repeats, and chance gives each position a cost in bits. Repeats are
chosen best first. Each covers its occurrences and lowers their cost to what its own count implies,
so later repeats are judged by what is left to explain.
"""

from __future__ import annotations

import heapq
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from atomese.atoms.alphabet import run_named
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.statistics.readers.sources import CountSource, streams_text
from atomese.statistics.repeat_chance import chance_of
from atomese.streams.index.suffixes import (
    END,
    SymbolArray,
    common_prefixes,
    join_lines,
    narrowest,
    sort_suffixes,
)
from atomese.support.arrays import Codes, Floats, Ints, ints, offsets_of, ranges
from atomese.support.checks import integer
from atomese.support.docstrings import fill_docstring
from atomese.support.kernels import inline_kernel, kernel

FIRST, COUNT, LENGTH = range(3)  # A candidate's columns. Its suffixes are sorted from FIRST on.
_START, _STOP = range(2)  # The columns of `cover`: the longest chosen occurrence over a position.
_EXPECTED, _SCORE = range(2)  # The columns of `found`.
_SAMPLE = 64  # Occurrences to look at, so that dismissing a common repeat takes constant time.
_LN_2 = math.log(2)
_SLACK = 1e-9  # So that rounding alone sends no candidate back to wait.

STREAM_DOCS = {
    "streams": """
        streams : Streams, list of Stream or Stream
            The text: `space.streams`, a list of streams, or one stream or slice.""",
    "streams_level": """
        level : AtomType, optional
            Which streams to read, if they are at several levels. The default is their own level,
            or Token among several.""",
}


@fill_docstring(STREAM_DOCS)
def repeats(
    streams: CountSource,
    *,
    min_length: int = 2,
    min_count: int = 2,
    limit: int | None = None,
    level: AtomType | None = None,
) -> Table:
    """Rank the sequences that some streams repeat more often than chance would.

    Each is maximal: one more symbol on either side would lose an occurrence. A repeat is left out
    if it is mostly a piece or an extension of a better one. None crosses the end of a line.
    Long runs of one symbol, such as padding, are taken as given and are not listed.

    Parameters
    ----------
    %(streams)s
    min_length : int, default 2
        The fewest symbols in a repeat. In natural text the best repeats are common words and
        phrases, so raise this to see refrains and boilerplate.
    min_count : int, default 2
        The fewest occurrences of a repeat.
    limit : int, optional
        How many of the best repeats to find. By default all are found.
    %(streams_level)s

    Returns
    -------
    Table
        The repeats, best first. "sequence" is a str of characters, bytes, or a tuple of symbols,
        and "length" is its number of symbols. "count" is its number of occurrences, and "expected"
        is how many chance would give, knowing the symbols' frequencies and the better repeats.
        "score" is the evidence against chance, in bits. Random text reaches about 10.

    Examples
    --------
    >>> space = AtomSpace()
    >>> verses = ["quoth the raven, nevermore", "and so he spoke: nevermore", "nevermore, I said"]
    >>> found = repeats(space.add_streams(verses))
    >>> found["sequence"][0], int(found["count"][0])
    ('nevermore', 3)
    """
    min_length = integer("min_length", min_length, 1)
    min_count = integer("min_count", min_count, 1)
    limit = None if limit is None else integer("limit", limit, 0)
    text = streams_text(streams, level)
    size = len(text.alphabet)
    joined = join_lines(text.codes, text.bounds, np.arange(1, size + 1, dtype=narrowest(size)))
    found = rank_repeats(joined, min_length, min_count, len(text) if limit is None else limit)
    names = text.vocabulary.spell(joined[ranges(found.starts, found.lengths)] - 1)
    bounds = offsets_of(found.lengths).tolist()
    return Table(
        {
            "sequence": [run_named(names[a:b], text.level) for a, b in pairwise(bounds)],
            "length": found.lengths,
            "count": found.counts,
            "expected": found.expected,
            "score": found.scores,
        }
    )


class Ranked(NamedTuple):
    """The chosen repeats, best first."""

    starts: Ints  # one place where each occurs
    lengths: Ints
    counts: Ints
    expected: Floats
    scores: Floats


def rank_repeats(text: SymbolArray, min_length: int, min_count: int, limit: int) -> Ranked:
    """Choose up to `limit` repeats of a text whose lines are parted by END."""
    order = sort_suffixes(text)
    candidates = _maximal_repeats(text, order, common_prefixes(text, order), min_length, min_count)
    costs, places = chance_of(text)
    scores = _first_scores(order, candidates, costs.cumsum(), places)
    hopeful = (scores > 0).nonzero()[0]
    hopeful = hopeful[np.argsort(-scores[hopeful], kind="stable")]
    candidates = candidates[hopeful]
    scores = scores[hopeful]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order), dtype=order.dtype)
    found = _choose(order, ranks, candidates, scores, costs, places, limit)
    chosen = (found[:, _SCORE] > 0).nonzero()[0]
    chosen = chosen[np.argsort(-found[chosen, _SCORE], kind="stable")]
    firsts, counts, lengths = map(ints, candidates[chosen].T)
    return Ranked(ints(order[firsts]), lengths, counts, *found[chosen].T)


@kernel
def _maximal_repeats(
    text: SymbolArray, order: Codes, shared: Codes, min_length: int, min_count: int
) -> Codes:
    """List the repeats that no symbol extends, on either side, without losing an occurrence.

    The stack holds the ranges of suffixes that are still open, with ever longer common prefixes.
    A range is maximal on the left if the symbol before its suffixes changes within it.
    """
    rows = np.empty((len(text), 3), np.int32)
    found = 0
    stack = np.zeros((len(text) + 1, 3), np.int32)
    top = 0
    last_change = 0
    for rank in range(1, len(text) + 1):
        length = shared[rank] if rank < len(text) else 0
        first = rank - 1
        while stack[top, LENGTH] > length:
            first = stack[top, FIRST]
            stack[top, COUNT] = rank - first
            is_wanted = stack[top, LENGTH] >= min_length and stack[top, COUNT] >= min_count
            if is_wanted and last_change > first:
                for column in range(rows.shape[1]):
                    rows[found, column] = stack[top, column]
                found += 1
            top -= 1
        if stack[top, LENGTH] < length:
            top += 1
            stack[top, FIRST] = first
            stack[top, LENGTH] = length
        if length:
            before = text[order[rank] - 1]
            if before == END or before != text[order[rank - 1] - 1]:
                last_change = rank
    return rows[:found]


@inline_kernel
def _score(count: int, bits: float, places: int) -> float:
    """Weigh the evidence, in bits, that a sequence of this cost is commoner than chance.

    This is the log likelihood ratio of Poisson counts, less the cost of naming the sequence.
    """
    log_expected = _log2(places) - bits
    if count < 2 or _log2(count) <= log_expected:
        return 0.0
    surplus = count - math.exp(_LN_2 * log_expected)
    return count * (_log2(count) - log_expected) - surplus / _LN_2 - bits


@inline_kernel
def _log2(value: float) -> float:
    """NumPy's own rounds otherwise when compiled, and the last bit decides between ties."""
    return math.log(value) / _LN_2


@inline_kernel
def _cost(costs: Floats, start: int, length: int) -> float:
    """Add up the costs of one occurrence, in an order that compiling does not change."""
    bits = 0.0
    for at in range(start, start + length):
        bits += costs[at]
    return bits


@kernel
def _first_scores(order: Codes, candidates: Codes, sums: Floats, places: Ints) -> Floats:
    """Score each candidate before any is chosen, from the running sums of the costs."""
    scores = np.empty(len(candidates))
    for i in range(len(candidates)):
        before = order[candidates[i, FIRST]] - 1
        length = candidates[i, LENGTH]
        bits = sums[before + length] - sums[before]
        scores[i] = _score(candidates[i, COUNT], bits, places[length])
    return scores


@kernel
def _choose(
    order: Codes,
    ranks: Codes,
    candidates: Codes,
    scores: Floats,
    costs: Floats,
    places: Ints,
    limit: int,
) -> Floats:
    """Choose among sorted candidates. Return each one's expected count and score, or zeros.

    Choosing one repeat lowers the scores of others. So the best candidate is scored afresh, and is
    chosen if it is still the best, or else goes back to wait with its new score.
    """
    found = np.zeros((len(candidates), 2))
    cover = np.zeros((len(order), 2), np.int32)
    waiting = [(-scores[i], i) for i in range(len(scores))]  # Sorted, and so a heap.
    while waiting and limit:
        i = heapq.heappop(waiting)[1]
        first = candidates[i, FIRST]
        length = candidates[i, LENGTH]
        starts = order[first : first + candidates[i, COUNT]]
        if _is_explained(starts, length, first, ranks, cover):
            continue
        count, bits = _uncovered(starts, length, cover, costs)
        score = _score(count, bits, places[length])
        if score > 0 and waiting and score < -waiting[0][0] * (1 - _SLACK):
            heapq.heappush(waiting, (-score, i))
        elif score > 0:
            found[i, _EXPECTED] = places[length] * math.exp(-_LN_2 * bits)
            found[i, _SCORE] = score
            own_bits = max(_log2(places[length] / len(starts)), 0.0)
            _cover(starts, length, own_bits, cover, costs)
            limit -= 1
    return found


@inline_kernel
def _is_covered(start: int, length: int, cover: Codes) -> bool:
    """Tell whether over half of an occurrence lies in a chosen one, which then holds its middle."""
    middle = start + length // 2
    overlap = min(start + length, cover[middle, _STOP]) - max(start, cover[middle, _START])
    return 2 * overlap > length


@inline_kernel
def _is_explained(starts: Codes, length: int, first: int, ranks: Codes, cover: Codes) -> bool:
    """Tell whether at least half of the occurrences are covered, or are part of a longer run.

    In a run, such as "ababab" for "abab", the next occurrence starts within the first half.
    """
    step = len(starts) // _SAMPLE + 1
    # The ends of a run sort first or last.
    sample = starts[step // 2 :: step]
    explained = 0
    for start in sample:
        explained += _is_covered(start, length, cover)
    for start in sample:
        if 2 * explained < len(sample) and not _is_covered(start, length, cover):
            for other in range(start + 1, start + length // 2 + 1):
                if first <= ranks[other] < first + len(starts):
                    explained += 1
                    break
    return 2 * explained >= len(sample)


@kernel
def _uncovered(starts: Codes, length: int, cover: Codes, costs: Floats) -> tuple[int, float]:
    """Count the occurrences that are not covered and do not overlap, and give their mean cost."""
    count = 0
    bits = 0.0
    stop = 0
    for start in np.sort(starts):
        if start >= stop and not _is_covered(start, length, cover):
            count += 1
            stop = start + length
            bits += _cost(costs, start, length)
    return count, bits / count


@kernel
def _cover(starts: Codes, length: int, bits: float, cover: Codes, costs: Floats) -> None:
    """Mark the occurrences of a chosen repeat, and scale the cost of each down to `bits`."""
    stop = 0
    for start in np.sort(starts):
        cost = _cost(costs, start, length)
        scale = bits / cost if cost > bits else 1.0
        if start == stop:  # The repeat is the unit of a run, whose length is no news.
            scale = 0.0
        stop = start + length
        for at in range(start, start + length):
            costs[at] *= scale
            if cover[at, _STOP] - cover[at, _START] < length:
                cover[at, _START] = start
                cover[at, _STOP] = start + length

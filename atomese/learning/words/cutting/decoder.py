"""Cutting unspaced text by a bigram model of words, derived from their counts alone."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from atomese.learning.words.cutting.lattice import (
    ALONE,
    AS_LEFT,
    AS_RIGHT,
    BACKOFF,
    CLOSING,
    EDGE,
    FIRST_KNOWN,
    HELD_ALONE,
    LENGTH,
    LONGEST_WORD,
    MOST_WORDS,
    NEW,
    ORDER,
    WORD_COLUMNS,
    Tables,
    best_cuts,
    fixed_point,
    link_suffixes,
)
from atomese.learning.words.cutting.trie import SYMBOL, Trie
from atomese.learning.words.cutting.unknown_words import spelling_scores
from atomese.learning.words.hash_table import Rows
from atomese.learning.words.word_counts import WordCounts
from atomese.support.arrays import Codes, Flags, Floats, Ints, distinct
from atomese.support.cores import available_cores
from atomese.text.encoded import Encoded

# These are round numbers that did well on the corpora of benchmarks/words.py.
_WORD_DISCOUNT = 0.5  # Kneser-Ney's absolute discounts.
_PAIR_DISCOUNT = 0.75
_LENGTH_WEIGHT = 0.5  # How much a word's length counts beside its own probability.
_NOVELTY = 1.5  # How much likelier an unknown word is than the discounts imply.
# The discount of the spelling model, and how much the usual places of symbols in words count.
_WHILE_LEARNING = 1.0, 1.25
_ON_NEW_TEXT = 0.6, 0.0
_MOST_PAIRS = 1 << 12  # Rarer pairs add cache misses, and nothing to the quality.
THREAD_SYMBOLS = 1 << 16


class Decoder:
    """A Kneser-Ney bigram model that backs off to spelling. It also judges a word's shape."""

    def __init__(self, counts: WordCounts, *, learning: bool = False) -> None:
        # While learning, no word's own spelling may vouch for it, and typical symbols steer the
        # search. On new text, they would cut too many unknown words apart.
        discount, symbol_weight = _WHILE_LEARNING if learning else _ON_NEW_TEXT
        by_count = np.argsort(-counts.counts, kind="stable")  # So common words share the cache.
        counts = counts.taken(by_count[: MOST_WORDS - FIRST_KNOWN])
        self.trie = trie = Trie(counts.words, ORDER)
        shapes, shape_reading, shape_ending = _shape_scores(counts, trie, symbol_weight)
        words, gains, novelty = _bigram_tables(counts, shapes, learning)
        outputs = np.zeros((len(trie.parents), 2), np.int32)
        ends, commonest = np.unique(trie.ends, return_index=True)  # "The" may be there with "the".
        outputs[ends, LONGEST_WORD] = commonest + FIRST_KNOWN
        link_suffixes(trie.nodes, trie.parents, trie.gram_count, outputs, words)
        reading, ending = spelling_scores(counts.words, trie, discount)
        scores = np.hstack([reading + shape_reading, ending + shape_ending + novelty])
        spelling = fixed_point(scores).clip(-32767, 32767).astype(np.int16)
        self.tables = Tables(trie.nodes, outputs, spelling, words, gains)

    def recut(self, pieces: Encoded, joined: Flags, bonus: Codes, held: Codes) -> Flags:
        """Cut the pieces that are being learned from. `best_cuts` explains the other arrays."""
        numbers = self.trie.numbers(pieces.alphabet)
        symbols = numbers[pieces.codes]
        cuts = np.zeros(len(pieces), np.bool_)

        def cut(start: int, stop: int) -> None:
            bounds = pieces.bounds[slice(*pieces.bounds.searchsorted([start, stop + 1]))]
            best_cuts(self.tables, symbols, bounds[:-1], bounds[1:], joined, bonus, held, cuts)

        in_threads(cut, pieces.bounds)
        return cuts


def in_threads(work: Callable[[int, int], None], bounds: Ints) -> None:
    """Run `work(start, stop)` over shares of whole lines, so that threads change no result."""
    size = int(bounds[-1])
    threads = min(available_cores(), size // THREAD_SYMBOLS)
    if threads < 2:
        return work(0, size)
    edges = distinct(bounds[bounds.searchsorted(np.linspace(0, size, 4 * threads + 1))]).tolist()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, edges[:-1], edges[1:]))


def _bigram_tables(
    counts: WordCounts, shapes: Floats, learning: bool
) -> tuple[Rows, NDArray[np.uint16], float]:
    """Return the rows of the words, the gains of the pairs, and the score of being unknown."""
    size = FIRST_KNOWN + len(counts.counts)
    opening = np.pad(counts.openings(), (FIRST_KNOWN, 0))
    closing = np.pad(counts.closings(), (FIRST_KNOWN, 0))
    openers = opening.nonzero()[0]
    lefts = np.concatenate([counts.pairs.lefts + FIRST_KNOWN, np.full(len(openers), EDGE)])
    rights = np.concatenate([counts.pairs.rights + FIRST_KNOWN, openers])
    seen = np.concatenate([counts.pairs.counts, opening[openers]])
    shapes = np.pad(shapes, (FIRST_KNOWN, 0))
    follows = np.bincount(lefts, seen, size) + closing + 1
    listed = seen > np.partition(np.pad(seen, (_MOST_PAIRS, 0)), -_MOST_PAIRS)[-_MOST_PAIRS]

    # After an edge, or in a pair that is not listed, every occurrence counts as a new context.
    # The second column of each table leaves one occurrence out.
    freedom = np.bincount(rights, np.where(listed & (lefts != EDGE), 1, seen), size)
    repeated = np.pad(counts.counts > 1, (FIRST_KNOWN, 0))
    freedoms = np.stack([freedom, np.maximum(freedom - 1, 1) * repeated], axis=1)
    total = freedom.sum() + 1
    alone = np.maximum(freedoms - _WORD_DISCOUNT, 1e-30) / total
    spared = np.bincount(lefts, np.where(listed, _PAIR_DISCOUNT, seen), size)
    backoff = (spared + _PAIR_DISCOUNT * (closing > 0) + 1) / follows
    lefts = lefts[listed]
    rights = rights[listed]
    seen = seen[listed]
    kept = np.maximum(seen[:, None] - [0, 1] - _PAIR_DISCOUNT, 0)
    paired = np.log(kept / follows[lefts, None] + backoff[lefts, None] * alone[rights])
    paired += shapes[rights, None]
    closes = (np.count_nonzero(closing) + 0.5) / (total + len(openers))

    words = np.zeros((size, WORD_COLUMNS), np.int32)
    words[NEW:FIRST_KNOWN, LENGTH] = np.arange(1, ORDER + 1)
    words[FIRST_KNOWN:, LENGTH] = np.diff(counts.words.bounds)
    words[:, BACKOFF] = fixed_point(np.log(backoff))
    words[:, CLOSING] = fixed_point(np.log(np.maximum(closing - 1, 0) / follows + backoff * closes))
    words[:, [ALONE, HELD_ALONE]] = fixed_point(np.log(alone) + shapes[:, None])

    whole, held = (fixed_point(paired) - words[lefts, BACKOFF, None]).T
    gains = [whole - words[rights, ALONE]]
    if learning:
        gains += [whole - words[rights, HELD_ALONE], held - words[rights, HELD_ALONE]]
    novelty = np.log(_NOVELTY * (_WORD_DISCOUNT * len(counts.counts) + 1) / total)
    return words, _gain_matrix(words, lefts, rights, np.column_stack(gains)), novelty


def _gain_matrix(words: Rows, lefts: Ints, rights: Ints, gains: Codes) -> NDArray[np.uint16]:
    """Lay out a row of `gains` for each pair, and note each word's offsets in `words`.

    The matrix is mostly zeros, but reading it takes no hash and no branch.
    """
    left_words, columns = np.unique(lefts, return_inverse=True)
    right_words, rows = np.unique(rights, return_inverse=True)
    depth = gains.shape[1]
    width = len(left_words) + 1  # The first row and column are for the words in no pair.
    matrix = np.zeros((len(right_words) + 1, width, depth), np.uint16)
    matrix[rows + 1, columns + 1] = gains.clip(0, np.iinfo(np.uint16).max)
    words[left_words, AS_LEFT] = np.arange(1, width) * depth
    words[right_words, AS_RIGHT] = np.arange(1, len(matrix)) * width * depth
    return matrix.ravel()


def _shape_scores(counts: WordCounts, trie: Trie, weight: float) -> tuple[Floats, Floats, Floats]:
    """Score a word by its length, and by how typical each symbol is of its place in a word.

    Return the known words' scores, and what to add to the two scores of spelling.
    """
    words = counts.words
    lengths = np.diff(words.bounds)
    alone, first, middle, last = range(4)
    places = np.full(len(words), middle)
    places[words.bounds[:-1]] = first
    places[words.bounds[1:] - 1] = np.where(lengths == 1, alone, last)
    size = len(words.alphabet) + 1
    codes = trie.numbers(words.alphabet)[words.codes]
    seen = np.bincount(codes * 4 + places, np.repeat(counts.counts, lengths), size * 4)
    overall = seen.reshape(size, 4).sum(axis=1, keepdims=True) + 0.1
    overall /= overall.sum()
    smoothed = seen.reshape(size, 4) + 0.3 * size * overall
    typical = weight * np.log(smoothed / smoothed.sum(axis=0) / overall)

    # As in spelling, lengths from ORDER on fall off geometrically.
    by_length = np.bincount(np.minimum(lengths, ORDER), counts.counts, ORDER + 1)[1:] + 0.5
    excess = np.maximum(lengths - ORDER, 0)
    going_on = (excess @ counts.counts + 0.5) / (excess @ counts.counts + by_length[-1] + 0.5)
    by_length = np.log(by_length / by_length.sum())
    by_length[-1] += np.log1p(-going_on)
    by_length *= _LENGTH_WEIGHT
    slope = _LENGTH_WEIGHT * np.log(going_on)

    known = np.add.reduceat(typical[codes, places], words.bounds[:-1])
    known += by_length[np.minimum(lengths, ORDER) - 1] + slope * excess
    symbols = trie.nodes[: trie.gram_count, SYMBOL].copy()
    symbols[0] = size - 1
    reading = typical[symbols][:, [first] + [middle] * (ORDER - 1)]
    ending = typical[symbols][:, [alone] + [last] * (ORDER - 1)] - reading + by_length
    reading[:, -1] += slope
    ending[:, -1] -= slope
    return known, reading, ending

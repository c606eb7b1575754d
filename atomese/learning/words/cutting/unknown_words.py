"""How likely a word that was never seen is, from the spelling of those that were."""

import numpy as np

from atomese.learning.words.cutting.lattice import ORDER
from atomese.learning.words.cutting.trie import FALLBACK, Trie
from atomese.support.arrays import Floats
from atomese.text.encoded import Encoded

_SMOOTHING = 5.0


def spelling_scores(words: Encoded, trie: Trie, discount: float) -> tuple[Floats, Floats]:
    """Fit a back-off n-gram model of symbols to the distinct words, with their two ends.

    Return two scores for each n-gram of the trie and each place 1, 2, ... ORDER or later in a word:
    for reading its last symbol there, and for then ending. The cost of backing off is paid ahead
    and refunded by the next n-gram if it exists, so that a score depends on one node alone.
    """
    size = trie.gram_count
    lengths = np.diff(words.bounds)
    parents = trie.parents[:size]
    suffixes = trie.nodes[:size, FALLBACK]
    depths = trie.depths[:size]
    # How often each n-gram occurs in the words at all, at a start, and at an end.
    anywhere, first, last = np.zeros((3, size))
    for n, grams in enumerate(trie.grams, 1):
        anywhere += np.bincount(grams[grams > 0], minlength=size)
        first += np.bincount(grams[words.bounds[:-1][lengths >= n]], minlength=size)
        last += np.bincount(grams[words.bounds[1:][lengths >= n] - n], minlength=size)

    def discounted(counts: Floats) -> tuple[Floats, Floats]:
        """Return each n-gram's own share of its context, and what each context leaves over."""
        kept = np.maximum(counts - discount, 0)
        totals = np.bincount(parents, counts, size) + _SMOOTHING
        return kept / totals[parents], 1 - np.bincount(parents, kept, size) / totals

    inner_share, inner_rest = discounted(anywhere - first)
    first_share, first_rest = discounted(first)
    # The chance of ending depends on the length so far. From ORDER on it stays the same.
    by_length = np.bincount(np.minimum(lengths, ORDER), minlength=ORDER + 1)[1:] + 0.5
    reaching = by_length[::-1].cumsum()[::-1]
    reaching[-1] += np.maximum(lengths - ORDER, 0).sum() + 0.5
    overall = by_length.sum() / reaching.sum()
    length_odds = _odds(by_length / reaching) / _odds(overall)

    inner = np.full(size, 1 / (len(words.alphabet) + 1))
    ending = np.full(size, overall)
    reading, odds, owed = np.zeros((3, size, ORDER))
    reading[0] = np.log(inner[0] * inner_rest[0])
    odds[0] = _odds(overall)
    reading[0, 0] += np.log(first_rest[0])
    # Shorter n-grams come first, since each backs off to its suffix. `owed` is the cost of backing
    # off that an n-gram pays ahead.
    for n in range(1, ORDER + 1):
        layer = slice(*depths.searchsorted([n, n + 1]))
        parent = parents[layer]
        suffix = suffixes[layer]
        inner[layer] = inner_share[layer] + inner_rest[parent] * inner[suffix]
        ends = np.maximum(last[layer] - discount, 0)
        goes_on = np.maximum(anywhere[layer] - last[layer] - discount, 0)
        prior = anywhere[layer] - ends - goes_on + _SMOOTHING
        ending[layer] = (ends + prior * ending[suffix]) / (ends + goes_on + prior)
        reading[layer] = reading[suffix]
        odds[layer] = odds[suffix]
        owed[layer] = owed[suffix]
        odds[layer, n - 1 :] = _odds(ending[layer])[:, None]
        reading[layer, n - 1 :] = np.log(inner[layer])[:, None] - owed[parent, n - 1 :]
        if n < ORDER:
            opening = first_share[layer] + first_rest[parent] * inner[layer]
            reading[layer, n - 1] = np.log(opening) - owed[parent, n - 1]
            owed[layer, n:] = (owed[suffix, -1] + np.log(inner_rest[layer]))[:, None]
            if n + 1 < ORDER:
                owed[layer, n] += np.log(first_rest[layer])
    odds *= length_odds
    ahead = owed[:, np.minimum(np.arange(ORDER) + 1, ORDER - 1)]
    return reading - np.log1p(odds) + ahead, np.log(odds) - ahead


def _odds(probability: Floats) -> Floats:
    return probability / (1 - probability)

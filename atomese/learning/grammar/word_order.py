"""The links between neighbouring words, which judge the order of a sentence's classes.

A tree says little about order, since almost any shuffle of a sentence has some tree. So each word
also links to the next, and that link carries the sentence's credit so far. A pair of classes that
is commoner than chance adds to the credit, and a rarer pair spends it. There are only a few levels
of credit, so that Link Grammar can spell each one in a connector and reach the same verdict.
"""

import numpy as np

from atomese.learning.grammar.class_chains import Choices
from atomese.support.arrays import Floats, Ints, ints
from atomese.support.kernels import kernel

# Chosen to tell sentences from their shuffles, in three English corpora alike.
LEVELS = 8  # More credit than this is not kept, so a long sentence cannot hide a bad stretch.
OPENING_CREDIT = 3  # A sentence must also end with this much.
_BITS_PER_LEVEL = 1.5
_WORST_STEP = -4  # No credit pays for a worse pair, which is 100 times rarer than chance.
_PRIOR_SEEN, _PRIOR_EXPECTED = 0.15, 0.3

SPENT = -1
MAX_READINGS = 32
_OUT_OF_ORDER = 1e6  # More bits than any sentence has, so that such readings sort last.


def credit_table(neighbours: Floats) -> Ints:
    """Give the credit after each left class, right class and credit before them, or SPENT."""
    expected = np.outer(neighbours.sum(1), neighbours.sum(0)) / max(neighbours.sum(), 1)
    mi = np.log2((neighbours + _PRIOR_SEEN) / (expected + _PRIOR_EXPECTED))
    steps = ints(np.rint(mi / _BITS_PER_LEVEL) * (expected > 0))[:, :, None]
    credits = np.clip(np.arange(LEVELS) + steps, SPENT, LEVELS - 1)
    credits[:, -1][credits[:, -1] < OPENING_CREDIT] = SPENT
    return np.where(steps < _WORST_STEP, SPENT, credits)


def is_in_order(credits: Ints, classes: list[int]) -> bool:
    """Tell whether the credit lasts from the wall, through these classes, to the wall."""
    credit, last = OPENING_CREDIT, len(credits) - 1
    for each in [*classes, last]:
        credit, last = credits.item(last, each, credit), each
        if credit == SPENT:
            return False
    return True


def readings(choices: Choices, transitions: Floats, credits: Ints) -> Ints:
    """Give rows that pick a choice for each word: the likeliest in order, and then the others.

    A beam of MAX_READINGS is searched, which only matters with several unseen or ambiguous words.
    """
    bounds, wall = choices.bounds, len(transitions) - 1
    classes, chances = np.append(choices.classes, wall), np.append(choices.chances, 1)
    paths = np.empty((MAX_READINGS, len(bounds)), np.int64)
    found = _search(np.append(bounds, len(classes)), classes, chances, transitions, credits, paths)
    return paths[:found, :-1]


@kernel
def _search(
    bounds: Ints, classes: Ints, chances: Floats, transitions: Floats, credits: Ints, paths: Ints
) -> int:
    """Fill the first rows of `paths`, best first, and return how many. The wall ends each path."""
    size, wall = 1, len(transitions) - 1
    bits, credit = np.zeros(1), np.full(1, OPENING_CREDIT)
    for i in range(len(bounds) - 1):
        width = bounds[i + 1] - bounds[i]
        new_bits, new_credit = np.empty(size * width), np.full(size * width, SPENT)
        for new in range(size * width):
            row, pick = new // width, bounds[i] + new % width
            last = classes[paths[row, i - 1]] if i else wall
            new_bits[new] = bits[row] - np.log2(transitions[last, classes[pick]] * chances[pick])
            if credit[row] != SPENT:
                new_credit[new] = credits[last, classes[pick], credit[row]]
        best = np.argsort(new_bits + _OUT_OF_ORDER * (new_credit == SPENT))[: len(paths)]
        size, bits, credit, old = len(best), new_bits[best], new_credit[best], paths[:, :i].copy()
        for row, new in enumerate(best):
            for earlier in range(i):
                paths[row, earlier] = old[new // width, earlier]
            paths[row, i] = bounds[i] + new % width
    return size

"""The links between neighbouring words, which judge the order of a sentence's classes.

A tree says little about order, since almost any shuffle of a sentence has some tree. So each word
also links to the next, and that link carries the sentence's credit so far. A pair of classes that
is commoner than chance adds to the credit, and a rarer pair spends it. There are only a few levels
of credit, so that Link Grammar can spell each one in a connector and reach the same verdict.
"""

from collections.abc import Iterator

import numpy as np

from atomese.learning.grammar.chains import Choices
from atomese.support.arrays import Floats, Ints, ints

# Chosen to tell sentences from their shuffles, in three English corpora alike.
LEVELS = 8  # More credit than this is not kept, so a long sentence cannot hide a bad stretch.
OPENING_CREDIT = 3  # A sentence must also end with this much.
_BITS_PER_LEVEL = 1.5
_WORST_STEP = -4  # No credit pays for a worse pair, which is 100 times rarer than chance.
_PRIOR_SEEN, _PRIOR_EXPECTED = 0.15, 0.3

SPENT = -1
MAX_READINGS = 64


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


def readings(choices: Choices, transitions: Floats, credits: Ints) -> Iterator[Ints]:
    """Yield ways to pick one choice for each word: the likeliest in order, and then the others.

    A beam of MAX_READINGS is searched, which only matters with several unseen or ambiguous words.
    """
    bounds, wall = choices.bounds.tolist(), len(transitions) - 1
    if len(choices.classes) == len(bounds) - 1:
        yield np.arange(len(choices.classes))
        return
    classes, chances = np.append(choices.classes, wall), np.append(choices.chances, 1)
    paths, last = np.zeros((1, 0), np.int64), ints([wall])
    bits, credit = np.zeros(1), ints([OPENING_CREDIT])
    for start, stop in zip(bounds, [*bounds[1:], len(classes)], strict=True):
        rows, picks = np.divmod(np.arange(len(paths) * (stop - start)), stop - start)
        last, credit, picks = last[rows], credit[rows], picks + start
        bits = bits[rows] - np.log2(transitions[last, classes[picks]] * chances[picks])
        credit = np.where(credit == SPENT, SPENT, credits[last, classes[picks], credit])
        best = np.lexsort([bits, credit == SPENT])[:MAX_READINGS]
        paths = np.column_stack([paths[rows[best]], picks[best]])
        last, bits, credit = classes[picks[best]], bits[best], credit[best]
    yield from paths[:, :-1]

"""The links between neighbouring words, which judge the order of a sentence's classes.

A tree says little about order, since almost any shuffle of a sentence has some tree. So each word
also links to the next, and that link carries the sentence's credit so far. A pair of classes that
is commoner than chance adds to the credit, and a rarer pair spends it. There are only a few levels
of credit, so that Link Grammar can spell each one in a connector and reach the same verdict.
"""

import numpy as np

from atomese.learning.grammar.class_chains import Choices
from atomese.support.arrays import Flags, Floats, Ints, ints
from atomese.support.kernels import kernel

# Chosen to tell sentences from their shuffles, in three English corpora alike.
LEVELS = 8  # More credit than this is not kept, so a long sentence cannot hide a bad stretch.
OPENING_CREDIT = 3  # A sentence must also end with this much.
_BITS_PER_LEVEL = 1.5
_WORST_STEP = -4  # No credit pays for a worse pair, which is 100 times rarer than chance.
_PRIOR_SEEN, _PRIOR_EXPECTED = 0.15, 0.3

SPENT = -1
MAX_READINGS = 32
_OUT_OF_ORDER = 1e9  # More bits than any sentence has, so that such readings sort last.


def credit_table(neighbours: Floats) -> Ints:
    """Give the credit after each left class, right class and credit before them, or SPENT."""
    expected = np.outer(neighbours.sum(1), neighbours.sum(0)) / max(neighbours.sum(), 1)
    mi = np.log2((neighbours + _PRIOR_SEEN) / (expected + _PRIOR_EXPECTED))
    steps = ints(np.rint(mi / _BITS_PER_LEVEL) * (expected > 0))[:, :, None]
    credits = np.clip(np.arange(LEVELS) + steps, SPENT, LEVELS - 1)
    credits[:, -1][credits[:, -1] < OPENING_CREDIT] = SPENT
    return np.where(steps < _WORST_STEP, SPENT, credits)


def spent_at(credits: Ints, classes: list[int]) -> int | None:
    """Find the position at which the credit runs out, which may be the wall after the last word."""
    wall = len(credits) - 1
    credit = OPENING_CREDIT
    last = wall
    for position, each in enumerate([*classes, wall]):
        credit = credits.item(last, each, credit)
        if credit == SPENT:
            return position
        last = each
    return None


def readings(choices: Choices, transitions: Floats, credits: Ints) -> Ints:
    """Give rows that pick a choice for each word: the likeliest in order, and then the others.

    A beam of MAX_READINGS is searched. If any reading is in order, then the first one is.
    """
    bounds, classes, chances = choices.followed_by(ints([len(transitions) - 1]))
    lasting = _lasting(bounds, classes, credits)
    return _search(bounds, classes, chances, transitions, credits, lasting)[:, :-1]


@kernel
def _lasting(bounds: Ints, classes: Ints, credits: Ints) -> Flags:
    """Tell for each choice and each credit after it whether that credit can last to the end."""
    lasting = np.zeros((len(classes), LEVELS), np.bool_)
    lasting[len(classes) - 1] = True
    for i in range(len(bounds) - 3, -1, -1):
        for pick in range(bounds[i], bounds[i + 1]):
            for following in range(bounds[i + 1], bounds[i + 2]):
                for credit in range(LEVELS):
                    after = credits[classes[pick], classes[following], credit]
                    if after != SPENT and lasting[following, after]:
                        lasting[pick, credit] = True
    return lasting


@kernel
def _search(
    bounds: Ints,
    classes: Ints,
    chances: Floats,
    transitions: Floats,
    credits: Ints,
    lasting: Flags,
) -> Ints:
    """Return the best paths through the choices, best first. The wall ends each path.

    A path whose credit cannot last counts as spent at once, so it never crowds out one that can.
    """
    n = len(bounds) - 1
    wall = len(transitions) - 1
    picks = np.empty((n, MAX_READINGS), np.int64)
    parents = np.empty((n, MAX_READINGS), np.int64)  # The row that each path had a word earlier.
    bits = np.zeros(1)
    credit = np.full(1, OPENING_CREDIT)
    for i in range(n):
        width = bounds[i + 1] - bounds[i]
        new_bits = np.empty(len(bits) * width)
        new_credit = np.full(len(bits) * width, SPENT)
        for new in range(len(new_bits)):
            row = new // width
            pick = bounds[i] + new % width
            last = classes[picks[i - 1, row]] if i else wall
            new_bits[new] = bits[row] - np.log2(transitions[last, classes[pick]] * chances[pick])
            if credit[row] != SPENT:
                after = credits[last, classes[pick], credit[row]]
                if after != SPENT and lasting[pick, after]:
                    new_credit[new] = after
        best = np.argsort(new_bits + _OUT_OF_ORDER * (new_credit == SPENT), kind="mergesort")[
            :MAX_READINGS
        ]
        bits = new_bits[best]
        credit = new_credit[best]
        for row, new in enumerate(best):
            picks[i, row] = bounds[i] + new % width
            parents[i, row] = new // width
    paths = np.empty((len(bits), n), np.int64)
    for path in range(len(bits)):
        row = path
        for i in range(n - 1, -1, -1):
            paths[path, i] = picks[i, row]
            row = parents[i, row]
    return paths

"""A logistic regression over gaps, which revises a first guess at a text's cuts.

A gap is described by a row of views, such as the piece on its left. Each template joins a few views
into one feature, whose hash picks its weight. Gaps are judged from left to right, so a view may
depend on the cuts that were already made.
"""

import numpy as np

from atomese.learning.words.examples.runs import (
    AS_PREFIX,
    AS_SUFFIX,
    IN_CORPUS,
    IN_EXAMPLES,
    KIND,
    LONGEST_RUN,
    mixed,
    row_of,
    run_hash,
)
from atomese.learning.words.hash_table import Rows
from atomese.support.arrays import Codes, Flags, Floats, Ints
from atomese.support.kernels import inline_kernel, kernel

# The views of four pieces. LEFT and RIGHT reach from the gap to the nearest first cuts, BOTH is the
# two together, and WORD reaches back to the last revised cut. Each has five views in a row.
LEFT, RIGHT, BOTH, WORD = range(0, 20, 5)
_LENGTH, _FREQUENCY, _TAUGHT, _AFFIX = range(1, 5)  # How far each lies after the piece's hash.
# The views of the four symbols around the gap, which lies after SYMBOL + 1, and of their kinds.
SYMBOL = 20
SORT = 24
# Whether the first guess cuts here, and the lengths of the longest words of the examples that end
# here, start here and run across. NOTHING is always 0.
CUT, ENDING, STARTING, CROSSING, NOTHING = range(28, 33)
VIEWS = NOTHING + 1

_LONGEST_MATCH = 10

_TEMPLATES = [
    (CUT,),
    (CUT, SORT + 1, SORT + 2),
    (SORT, SORT + 1, SORT + 2, SORT + 3),
    (SYMBOL + 1,),
    (SYMBOL + 2,),
    (CUT, SYMBOL + 1),
    (CUT, SYMBOL + 2),
    (SYMBOL + 1, SORT + 2),
    (SYMBOL + 2, SORT + 1),
    (SYMBOL + 1, SYMBOL + 2),
    (SYMBOL, SYMBOL + 1),
    (SYMBOL + 2, SYMBOL + 3),
    (SYMBOL, SYMBOL + 1, SYMBOL + 2),
    (SYMBOL + 1, SYMBOL + 2, SYMBOL + 3),
    (LEFT,),
    (RIGHT,),
    (WORD,),
    (CUT, LEFT),
    (CUT, RIGHT),
    (LEFT, RIGHT),
    (CUT, LEFT, RIGHT + _LENGTH),
    (CUT, RIGHT, LEFT + _LENGTH),
    (CUT, LEFT + _LENGTH, RIGHT + _LENGTH, SORT + 1),
    (CUT, WORD + _LENGTH, RIGHT + _LENGTH, SORT + 2),
    (CUT, LEFT + _FREQUENCY, LEFT + _LENGTH),
    (CUT, RIGHT + _FREQUENCY, RIGHT + _LENGTH),
    (CUT, LEFT + _FREQUENCY, RIGHT + _FREQUENCY),
    (CUT, BOTH + _FREQUENCY, BOTH + _LENGTH),
    (CUT, WORD + _FREQUENCY, WORD + _TAUGHT),
    (CUT, LEFT + _AFFIX, LEFT + _FREQUENCY),
    (CUT, RIGHT + _AFFIX, RIGHT + _FREQUENCY),
    (CUT, LEFT + _TAUGHT, RIGHT + _TAUGHT, BOTH + _TAUGHT),
    (WORD + _TAUGHT, WORD + _LENGTH, RIGHT + _TAUGHT),
    (CUT, CROSSING),
    (CUT, ENDING),
    (CUT, STARTING),
    (ENDING, STARTING, CROSSING),
]
TEMPLATES = np.array([(*views, *[NOTHING] * (4 - len(views))) for views in _TEMPLATES])
SORT_OF_GAP = _TEMPLATES.index((CUT, SORT + 1, SORT + 2))

# Chosen by the mean F1 on six unspaced corpora, each with 3,000 words of examples.
FIRST_GUESS = 2.0  # The log-odds that the first guess is right, before any example.
_RATE = 0.12
_DAMPING = 0.5
_DECAY = 0.005


@inline_kernel
def _magnitude(count: int) -> int:
    """Return 0 for 0, and otherwise one more for each power of three."""
    size = 0
    while count > 0:
        size += 1
        count //= 3
    return size


@inline_kernel
def _view_piece(table: Rows, keys: Codes, start: int, stop: int, views: Ints, piece: int) -> None:
    """Write the five views of one piece."""
    views[piece] = run_hash(keys, start, stop)
    row = row_of(table, views[piece])
    views[piece + _LENGTH] = min(stop - start, 7)
    views[piece + _FREQUENCY] = _magnitude(table[row, IN_CORPUS])
    views[piece + _TAUGHT] = min(table[row, IN_EXAMPLES], 2)
    views[piece + _AFFIX] = _magnitude(table[row, AS_SUFFIX if piece == RIGHT else AS_PREFIX])


@kernel
def match_examples(table: Rows, keys: Codes, matches: Codes) -> None:
    """Fill a row of zeros for each gap with its views ENDING, STARTING and CROSSING."""
    for start in range(len(keys)):
        for stop in range(start + 1, min(start + _LONGEST_MATCH, len(keys)) + 1):
            if table[row_of(table, run_hash(keys, start, stop)), IN_EXAMPLES] > 0:
                length = min(stop - start, 5)
                matches[stop - 1, 0] = max(matches[stop - 1, 0], length)
                if start > 0:
                    matches[start - 1, 1] = length
                for gap in range(start, stop - 1):
                    matches[gap, 2] = max(matches[gap, 2], length)


@inline_kernel
def _piece_start(cuts: Flags, gap: int) -> int:
    """Walk back from a gap to the last cut, but no further than a run is hashed."""
    start = gap
    while start > 0 and not cuts[start - 1] and gap - start < LONGEST_RUN:
        start -= 1
    return start


@inline_kernel
def _view(
    table: Rows, keys: Codes, first: Flags, cuts: Flags, matches: Codes, gap: int, views: Ints
) -> None:
    """Describe the gap after a position that is not the last. Only `cuts[:gap]` is read."""
    start = _piece_start(first, gap)
    stop = gap + 2
    while stop < len(keys) and not first[stop - 1] and stop - gap <= LONGEST_RUN:
        stop += 1
    _view_piece(table, keys, start, gap + 1, views, LEFT)
    _view_piece(table, keys, gap + 1, stop, views, RIGHT)
    _view_piece(table, keys, start, stop, views, BOTH)
    _view_piece(table, keys, _piece_start(cuts, gap), gap + 1, views, WORD)
    for i in range(4):
        at = gap - 1 + i
        views[SYMBOL + i] = run_hash(keys, at, at + 1) if 0 <= at < len(keys) else 0
        views[SORT + i] = table[row_of(table, views[SYMBOL + i]), KIND]
    views[CUT] = first[gap]
    views[NOTHING] = 0
    for i in range(matches.shape[1]):
        views[ENDING + i] = matches[gap, i]


@inline_kernel
def _feature(views: Ints, template: int, size: int) -> int:
    """Hash a template's views to the index of a weight. `size` is a power of two."""
    state = template
    for view in TEMPLATES[template]:
        state = mixed(state >> 1, views[view])
    return state & (size - 1)


@kernel
def describe(
    table: Rows, keys: Codes, first: Flags, cuts: Flags, gaps: Ints, size: int, features: Codes
) -> None:
    """Write the features of some gaps of one stretch, as indexes into `size` weights."""
    views = np.zeros(VIEWS, np.int64)
    matches = np.zeros((len(keys), 3), np.int32)
    match_examples(table, keys, matches)
    for row, gap in enumerate(gaps):
        _view(table, keys, first, cuts, matches, gap, views)
        for template in range(len(TEMPLATES)):
            features[row, template] = _feature(views, template, size)


@kernel
def train(features: Codes, first: Flags, wanted: Flags, order: Ints, weights: Floats) -> None:
    """Fit the weights by AdaGrad, taking the rows in `order`. They add to FIRST_GUESS."""
    squares = np.full(len(weights), _DAMPING)
    for row in order:
        odds = FIRST_GUESS if first[row] else -FIRST_GUESS
        for feature in features[row]:
            odds += weights[feature]
        error = 1 / (1 + np.exp(-odds)) - wanted[row]
        for feature in features[row]:
            squares[feature] += error * error
            weights[feature] -= (
                _RATE * (error + _DECAY * weights[feature]) / np.sqrt(squares[feature])
            )


@kernel
def revise(
    table: Rows, weights: Floats, disputed: Flags, keys: Codes, cuts: Flags, free: Flags
) -> None:
    """Judge the `free` gaps again, in place, if their SORT_OF_GAP is `disputed`.

    No view reaches past a cut that is not free, so a line is cut alike alone and in a batch.
    """
    first = cuts.copy()
    views = np.zeros(VIEWS, np.int64)
    matches = np.zeros((len(keys), 3), np.int32)
    start = 0
    for stop in range(1, len(keys) + 1):
        if stop < len(keys) and (free[stop - 1] or not first[stop - 1]):
            continue
        part = slice(start, stop)
        match_examples(table, keys[part], matches[part])
        for gap in range(start, stop - 1):
            if free[gap]:
                _view(table, keys[part], first[part], cuts[part], matches[part], gap - start, views)
                if disputed[_feature(views, SORT_OF_GAP, len(weights))]:
                    odds = FIRST_GUESS if first[gap] else -FIRST_GUESS
                    for template in range(len(TEMPLATES)):
                        odds += weights[_feature(views, template, len(weights))]
                    cuts[gap] = odds > 0
        start = stop

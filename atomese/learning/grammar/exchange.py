"""Exchange clustering: move each word to the class where its counts are likeliest, and repeat.

The likelihood is a weighted sum of x log x over one table, with a column for each class. Its first
rows count the classes of a word's partners, once for each side of each relation. The others count
fixed traits of a word, and rows with a negative weight hold the totals that normalise the rest.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from atomese.support.arrays import Floats, Ints, ints, offsets_of
from atomese.support.kernels import inline_kernel, kernel
from atomese.support.pair_table import NumberedPairs

_TABULATED = 1 << 16
_UNPLACED = -1
_STAY_BONUS = 1e-7  # So that rounding alone moves no word.


class Trait(NamedTuple):
    """A property of each word, such as its ending, and how much that word counts."""

    values: Ints
    amounts: Floats
    weight: float


class Evidence:
    """The relations and traits of `size` words, laid out by word."""

    def __init__(
        self, size: int, relations: Sequence[NumberedPairs], traits: Sequence[Trait]
    ) -> None:
        sides = [side for each in relations for side in (each, each.transposed())]
        self.sides = len(sides)
        words = np.concatenate([side.lefts for side in sides])
        order = np.argsort(words, kind="stable")
        self.bounds = offsets_of(np.bincount(words, minlength=size))
        self.partners = np.concatenate([side.rights for side in sides])[order]
        self.counts = np.concatenate([side.counts for side in sides], dtype=np.float64)[order]
        self.side_of = np.repeat(np.arange(self.sides), list(map(len, sides)))[order]
        widths = [each.values.max() + 1 for each in traits]
        self.rows = ints(np.stack([each.values for each in traits], 1) + offsets_of(widths)[:-1])
        self.amounts = np.stack([each.amounts for each in traits], 1).astype(np.float64)
        self.weights = np.repeat([float(each.weight) for each in traits], widths)

    def refine(self, classes: Ints, choices: Ints, sweeps: int) -> float:
        """Improve `classes` in place, and return the log likelihood, up to a constant.

        Word `w` picks from `range(*choices[w])`. No class that has a word is left empty.
        """
        width = int(choices.max())
        assert (choices[:, 0] <= classes).all() and (classes < choices[:, 1]).all()
        weights = np.concatenate([np.ones(self.sides * width), self.weights])
        table = np.zeros((len(weights), width))
        sizes = np.zeros(width, np.int64)
        xlogx = np.arange(_TABULATED) * np.log(np.maximum(np.arange(_TABULATED), 1))
        pairs = self.sides, self.bounds, self.partners, self.side_of, self.counts
        traits = self.rows + self.sides * width, self.amounts
        state: tuple[Any, ...] = (*pairs, *traits, weights, xlogx, table, sizes, classes)
        given = np.stack([classes, classes + 1], 1)
        classes[:] = _UNPLACED
        _sweep(given, *state)  # Fills the table.
        for _ in range(sweeps):
            if not _sweep(choices, *state):
                break
        weights[: self.sides * width] = 0.5  # A relation is in the table once for each side.
        used = table > 0
        cells = table[used]
        return float(weights[used.nonzero()[0]] @ (cells * np.log(cells)))


@inline_kernel
def _xlogx(x: float, tabulated: Floats) -> float:
    """Return x log x, from the table for a small x, which must then be whole."""
    if x < len(tabulated):
        return tabulated[int(x)] if x > 0 else 0.0
    return x * np.log(x)  # type: ignore[no-any-return]


@kernel
def _sweep(
    choices: Ints,
    sides: int,
    bounds: Ints,
    partners: Ints,
    side_of: Ints,
    counts: Floats,
    trait_rows: Ints,
    trait_amounts: Floats,
    weights: Floats,
    xlogx: Floats,
    table: Floats,
    sizes: Ints,
    classes: Ints,
) -> int:
    """Take each word out of the table and put it back in its best class. Return how many moved."""
    width = len(sizes)
    moved = 0
    amounts = np.zeros(len(table))  # What the word adds to each row of the table.
    rows = np.empty(len(table), np.int64)  # The first `used` are the rows that it adds to.
    gains = np.empty(width)
    loops = np.zeros(sides)  # The word's pairs with itself, for each side.
    for word in range(len(classes)):
        old = classes[word]
        used = 0
        if old != _UNPLACED and sizes[old] == 1:
            continue
        for at in range(bounds[word], bounds[word + 1]):
            if partners[at] == word:
                loops[side_of[at]] += counts[at]
            elif classes[partners[at]] != _UNPLACED and counts[at] > 0:
                row = side_of[at] * width + classes[partners[at]]
                if not amounts[row]:
                    rows[used] = row
                    used += 1
                amounts[row] += counts[at]
        for trait in range(trait_rows.shape[1]):
            if trait_amounts[word, trait] > 0:
                rows[used] = trait_rows[word, trait]
                amounts[rows[used]] = trait_amounts[word, trait]
                used += 1
        if old != _UNPLACED:
            _shift(-1, old, rows[:used], amounts, loops, table, sizes)
        low, high = choices[word]
        for k in range(low, high):
            gains[k] = _STAY_BONUS * (k == old)
        for row in rows[:used]:
            amount = amounts[row]
            weight = weights[row]
            for k in range(low, high):
                cell = table[row, k]
                gains[k] += weight * (_xlogx(cell + amount, xlogx) - _xlogx(cell, xlogx))
        best = low
        for k in range(low, high):
            for side in range(0, sides, 2):
                # Both sides and the loops add to one cell, which was scored for each side apart.
                row = side * width + k
                cell = table[row, k]
                out = amounts[row]
                back = amounts[row + width]
                if loops[side] or (out and back):
                    gains[k] += _xlogx(cell + out + back + loops[side], xlogx) + _xlogx(cell, xlogx)
                    gains[k] -= _xlogx(cell + out, xlogx) + _xlogx(cell + back, xlogx)
            if gains[k] > gains[best]:
                best = k
        _shift(1, best, rows[:used], amounts, loops, table, sizes)
        classes[word] = best
        moved += best != old
        for row in rows[:used]:
            amounts[row] = 0
        loops.fill(0)
    return moved


@inline_kernel
def _shift(
    sign: int, k: int, rows: Ints, amounts: Floats, loops: Floats, table: Floats, sizes: Ints
) -> None:
    """Add a word's counts to class `k`, or take them away. A relation's two sides stay mirrored."""
    width = len(sizes)
    sizes[k] += sign
    for row in rows:
        table[row, k] += sign * amounts[row]
        if row < len(loops) * width:
            table[((row // width) ^ 1) * width + k, row % width] += sign * amounts[row]
    for side in range(len(loops)):
        table[side * width + k, k] += sign * loops[side]

"""Finding where a sequence of bags of symbols changes its vocabulary, in linear time.

A scene predicts a symbol from its own rate of it so far, smoothed toward the whole text's rate. The
cuts are those under which the text is likeliest, by Viterbi over a beam of possible starts. The
constants were chosen together on spliced English, Russian, Chinese and Finnish, with passages of 3
to 300 sentences.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from atomese.support.arrays import Floats, Ints, distinct, ints, offsets_of
from atomese.support.kernels import inline_kernel, kernel

BEAM = 32
RESCALE_EVERY = 16  # Symbols.
CUT_ODDS = exp(-2.5)
SMOOTHING = 3.7  # The weight of the whole text's rates, in scenes' worth of symbols.
RARITY = 0.4  # Rarer symbols are smoothed more, by this power of their rate.
RAREST = 1e-4  # The rate below which that stops, or a long text would lose its short scenes.
# The ways to open a scene: its slots in the beam, a multiple of the smoothing, and the odds of such
# a cut. Without the second, a long scene that is much like the whole text is cut up at random.
OPENINGS = ((0, 24, 1.0, CUT_ODDS), (24, BEAM, 16.0, exp(-7.0)))
MIN_GAIN = 8.0  # Nats that cuts must save over none, or there is only one scene.
FIRST_SCALE = 280.0  # Symbols in a scene.
MIN_SCALE = 60.0
ROUNDS = 4
# Prose repeats itself within a scene too, which heavy smoothing overlooks. Where this much less of
# it saves this many more nats a symbol, as it hardly ever does in prose, scenes are cleanly apart.
SHARP = 1 / 8
SHARP_GAIN = 0.15


class _Found(NamedTuple):
    gain: float  # Nats saved over the whole text's rates.
    cuts: list[int]


class _Bags:
    """The symbols of each unit, once each: one that comes again there says nothing of the scene."""

    def __init__(self, units: Ints, symbols: Ints, size: int) -> None:
        width = int(symbols.max(initial=0)) + 1
        units, symbols = np.divmod(distinct(units * width + symbols), width)
        totals = np.bincount(symbols)
        kept = totals[symbols] > 1
        self.symbols = ints((totals > 1).cumsum() - 1)[symbols[kept]]
        totals = totals[totals > 1]
        self.bounds = offsets_of(np.bincount(units[kept], minlength=size))
        self.size = size
        self.total = len(self.symbols)
        # A rate leaves out the occurrence to be predicted, or any short scene would beat the whole.
        self.rates = (totals - 1) / self.total
        octaves, self.bands = np.unique(ints(np.log2(totals)), return_inverse=True)
        self.shares = np.bincount(self.bands, totals) / self.total
        self.weights = SMOOTHING * (1000 * np.maximum(2.0**octaves / self.total, RAREST)) ** -RARITY

    def search(self, scale: float, smoothing: float = 1.0) -> _Found:
        """Find the best cuts for scenes of about `scale` symbols."""
        starts = np.zeros(self.size + 1, np.int64)
        short = scale / self.total * self.size / 2
        model = self.rates, ints(self.bands), self.shares, self.weights * scale * smoothing
        gain = _best_cuts(self.symbols, self.bounds, *model, short, starts)
        cuts = [starts.item(-1)]  # Trace the best scenes back from the end, to the start at 0.
        while cuts[-1]:
            cuts.append(starts.item(cuts[-1]))
        return _Found(gain, cuts[-2::-1])


def find_changes(units: Ints, symbols: Ints, size: int, length: float | None = None) -> list[int]:
    """Return which of `size` units start a scene, given each occurrence's unit and symbol.

    `length` asks for scenes of that many units on average.
    """
    bags = _Bags(units, symbols, size)
    if not bags.total:
        return []
    return _at_own_scale(bags) if length is None else _at_length(bags, length)


def _at_own_scale(bags: _Bags) -> list[int]:
    """Search again with the median length of the scenes found, until the two agree."""
    scale = FIRST_SCALE
    smoothing = 1.0
    found = bags.search(scale)
    sharp = bags.search(scale, SHARP)
    if sharp.gain > max(found.gain, 0) + SHARP_GAIN * bags.total:
        smoothing = SHARP
        found = sharp
    longer = 4 * scale
    while longer < bags.total:  # A slight change shows only over long scenes.
        coarser = bags.search(longer, smoothing)
        if coarser.gain > found.gain:
            scale = longer
            found = coarser
        elif found.gain >= MIN_GAIN:
            break
        longer *= 4
    if found.gain < MIN_GAIN:
        return []
    for _ in range(ROUNDS):
        lengths = np.diff(bags.bounds[[0, *found.cuts, bags.size]])
        median = max(float(np.median(lengths)), MIN_SCALE)
        if abs(median / scale - 1) < 0.05:
            break
        scale = median
        found = bags.search(scale, smoothing)
    return found.cuts


def _at_length(bags: _Bags, length: float) -> list[int]:
    """Bisect on the smoothing, for as near to the number of cuts asked for as the text allows."""
    wanted = max(round(bags.size / length) - 1, 0)
    low = -6.0
    high = 6.0
    tried: list[list[int]] = [[]]
    while abs(len(tried[-1]) - wanted) > wanted // 20 and len(tried) < 10:
        middle = (low + high) / 2
        tried.append(bags.search(length * bags.total / bags.size, 2**middle).cuts)
        if len(tried[-1]) < wanted:
            high = middle
        else:
            low = middle
    return min(tried, key=lambda cuts: abs(len(cuts) - wanted))


@kernel
def _best_cuts(
    symbols: Ints,
    bounds: Ints,
    rates: Floats,
    bands: Ints,
    shares: Floats,
    weights: Floats,
    short: float,
    starts: Ints,
) -> float:
    """Fill in where the best scene that ends before each unit starts, and return the nats saved.

    Each slot of the beam is an open scene, with its odds against the best. The worst give way to
    new ones at every unit. A slot's count of a symbol is stale, and so 0, if the slot opened after
    that symbol was last met. Symbols of like frequency form a band, with its share of the text and
    its smoothing weight. Scenes much under `short` units are unlikely.
    """
    counts = np.zeros((len(rates), BEAM), np.float32)
    met = np.zeros(len(rates), np.int64)
    seen = np.zeros((len(shares), BEAM))
    trust = np.zeros((len(shares), BEAM))
    opened = np.zeros(BEAM, np.int64)
    odds = np.zeros(BEAM)
    smoothing = np.zeros(BEAM) + 1
    norm = np.zeros(BEAM)
    gain = -np.log(CUT_ODDS)  # The first scene needs no cut.
    for unit in range(len(bounds) - 1):
        for first, stop, multiple, cut_odds in OPENINGS:
            worst = first + int(odds[first:stop].argmin())
            opened[worst] = unit
            smoothing[worst] = multiple
            odds[worst] = cut_odds
            seen[:, worst] = 0
        norm.fill(0)
        for band in range(len(shares)):
            for slot in range(BEAM):
                weight = weights[band] * smoothing[slot]
                trust[band, slot] = 1 / (weight + bounds[unit] - bounds[opened[slot]])
                norm[slot] += (weight * shares[band] + seen[band, slot]) * trust[band, slot]
        for i in range(bounds[unit], bounds[unit + 1]):
            symbol = symbols[i]
            band = bands[symbols[i]]
            last = met[symbols[i]]
            rarity = 1 / rates[symbol]
            weight = weights[band]
            for slot in range(BEAM):
                count = counts[symbol, slot] * (opened[slot] <= last)
                ratio = (weight * smoothing[slot] + count * rarity) * trust[band, slot]
                odds[slot] *= ratio / norm[slot]
                counts[symbol, slot] = count + 1
                seen[band, slot] += 1
            met[symbol] = unit
            if (i + 1) % RESCALE_EVERY == 0:  # Keeps the odds within the range of a float.
                gain += _rescale(odds, odds.max())
        best = 0.0
        for slot in range(BEAM):
            length = unit + 1 - opened[slot]
            fullness = length / (length + short)
            closing = odds[slot] * (fullness * fullness)
            if closing > best:
                best = closing
                starts[unit + 1] = opened[slot]
        gain += _rescale(odds, best)
    return float(gain)


@inline_kernel
def _rescale(odds: Floats, unit: float) -> float:
    """Divide the odds by `unit`, and return the nats that this takes out of them."""
    for slot in range(BEAM):
        odds[slot] /= unit
    return log(unit)

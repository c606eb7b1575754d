"""What chance expects of a text, against which `repeats` judges a sequence.

Chance draws each symbol by its frequency. Long runs would spoil that: in DNA that is half N, every
real letter would seem half as likely as it is, and every pair of them would seem to be a motif. So
a run counts as one draw, and the lengths of a filler's runs are taken as they come.
"""

from typing import NamedTuple

import numpy as np

from atomese.streams.index.suffixes import END, SymbolArray
from atomese.support.arrays import Flags, Floats, Ints, alike, ranges, run_starts, sums_by

_LONG_RUN = 32  # So many symbols that only echo those just before them are a run in any text.
_LONGEST_UNIT = 8  # Runs of a unit, such as "CACACA", are looked for up to this length of unit.
_EVIDENCE = 20  # In bits, for runs to count as too common. No random text gets near it.
# A run that is a motif keeps its length unless a neighbour happens to match, which in DNA leaves
# 9 of 16 alike. If fewer than this share of a symbol's runs are alike, the symbol is a filler.
_ALIKE = 0.4
_MOSTLY = 0.75


class Chance(NamedTuple):
    """A sequence is expected `places[length] * 2 ** -(sum of its costs)` times."""

    costs: Floats  # The bits of each position.
    places: Ints  # How many sequences of each length fit in the text.


def chance_of(text: SymbolArray) -> Chance:
    """Fit chance to a text whose lines are parted by END."""
    starts = run_starts(text)
    lengths = np.diff(starts, append=len(text))
    drawn = (text != END) & ~_echoes(text)
    lengths = lengths[drawn[starts]]
    starts = starts[drawn[starts]]
    fillers = []
    for runs, shortest in _runs_beyond_chance(text[starts], lengths):
        long = runs[lengths[runs] >= shortest]
        drawn[ranges(starts[long] + 1, lengths[long] - 1)] = False
        if _is_filler(text, starts[long], lengths[long], lengths[runs].sum()):
            fillers.append(runs)
    counts = np.bincount(text[drawn], minlength=int(text.max()) + 1)
    draws = max(int(counts.sum()), 1)
    costs = np.log2(draws / np.maximum(counts, 1))[text]
    for runs in fillers:
        _price_runs(starts[runs], lengths[runs], costs)
    lines = np.diff((text == END).nonzero()[0]) - 1
    places = np.maximum(_at_least(_at_least(np.bincount(lines, minlength=1))), 1)
    if draws < lines.sum():
        places[:] = draws  # A sequence with a run in it is fewer draws long than symbols.
    return Chance(costs, places)


def _at_least(counts: Ints) -> Ints:
    """Turn a count for each length into a count of those of that length or more."""
    return counts[::-1].cumsum()[::-1]


def _echoes(text: SymbolArray) -> Flags:
    """Tell which positions lie in a long run of a unit of several symbols, after its first unit."""
    echoes = np.zeros(len(text), np.bool_)
    for unit in range(2, _LONGEST_UNIT + 1):
        same = text[unit:] == text[:-unit]
        starts = run_starts(same)
        lengths = np.diff(starts, append=len(same))
        long = same[starts] & (lengths >= _LONG_RUN)
        echoes[ranges(starts[long] + unit, lengths[long])] = True
    return echoes


def _runs_beyond_chance(symbols: SymbolArray, lengths: Ints) -> list[tuple[Ints, int]]:
    """Given a text's runs, find the symbols that have too many long ones.

    Return for each the indexes of all its runs, and the shortest length that is too common.
    """
    counts = sums_by(symbols, lengths, 0)
    run_counts = np.bincount(symbols)
    # The chance that a run goes on, erring high. The share of other runs that this symbol's follow
    # is swayed by no run's length. With two symbols it is always 1, so the frequency bounds it.
    following = run_counts / np.maximum(run_counts.sum() - run_counts, 1)
    going_on = np.minimum(following, np.maximum(counts / max(counts.sum(), 1), 0.5))
    suspects = (counts > run_counts)[symbols].nonzero()[0]
    found = []
    for same in alike(symbols[suspects]):
        runs = suspects[same]
        seen = _at_least(np.bincount(lengths[runs]))[1:]
        step = np.log2(going_on[symbols[runs[0]]])
        log_expected = np.log2(len(runs)) + step * np.arange(len(seen))
        excess = np.log2(seen) - log_expected
        evidence = seen * excess - (seen - 2**log_expected) / np.log(2)  # As a repeat is scored.
        too_common = (excess > 0) & (evidence > _EVIDENCE)
        if too_common.any():
            found.append((runs, int(too_common.argmax()) + 1))
    return found


def _is_filler(text: SymbolArray, starts: Ints, lengths: Ints, occurrences: int) -> bool:
    """Tell a symbol that fills gaps from one whose long runs are a motif, or a part of one."""
    at_an_edge = (text[starts - 1] == END) | (text[starts + lengths] == END)
    return bool(
        lengths.mean() >= _LONG_RUN
        or np.bincount(lengths).max() < _ALIKE * len(lengths)
        or lengths.sum() >= _MOSTLY * occurrences
        or at_an_edge.mean() >= 0.5
    )


def _price_runs(starts: Ints, lengths: Ints, costs: Floats) -> None:
    """Let each later symbol of these runs cost as much as it is rare for a run to get that far."""
    reaching = _at_least(np.bincount(lengths))
    depths = ranges(np.full(len(starts), 2), lengths - 1)
    costs[ranges(starts + 1, lengths - 1)] = np.log2(reaching[depths - 1] / reaching[depths])

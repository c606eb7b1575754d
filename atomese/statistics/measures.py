"""Statistics of one context, read from a space or derived from a stream.

They share these arguments. `context` is a str at the level Token, and a symbol or a tuple of them
elsewhere. `direction` is "forward" for what follows, or "backward" for what precedes. `length` is
the number of symbols taken on that side. `prune` ignores transitions under that share of the
context's commonest, and deletes nothing.
"""

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.types import AtomType
from atomese.statistics.count_links import Direction, all_splits
from atomese.statistics.formulas import measure_of, pointwise_mi, share
from atomese.statistics.level_counts import (
    Context,
    CountSource,
    LevelCounts,
    context_symbols,
    counts_in,
    level_for,
)
from atomese.statistics.neighbours import NeighbourCounts, neighbours_of, stream_text
from atomese.streams.stream import Stream
from atomese.support.arrays import distinct


@reading
def successors(
    space: CountSource,
    context: Context,
    *,
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> NeighbourCounts:
    """Map each token seen after `context`, or each sequence of `length` tokens, to its count.

    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "then"])
    >>> successors(space, "th"), successors(space, "t", length=2)
    ({'e': 2, 'y': 1}, {'he': 2, 'hy': 1})
    """
    return neighbours_of(space, context, "forward", level, length, prune).mapping()


@reading
def predecessors(
    space: CountSource,
    context: Context,
    *,
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> NeighbourCounts:
    """Map each token seen before `context`, or each sequence of `length` tokens, to its count."""
    return neighbours_of(space, context, "backward", level, length, prune).mapping()


@reading
def freedom(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> int:
    """Count the distinct tokens seen next to `context`. An unseen context has freedom 0.

    `space` may be a Stream. `context` is a str of characters, or a tuple at another `level`.
    `length` counts sequences of that many tokens instead, and `prune` ignores transitions under
    that share of the commonest.

    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the"])
    >>> freedom(space, "th"), freedom(space, "h", direction="backward")
    (2, 1)
    """
    return len(neighbours_of(space, context, direction, level, length, prune).counts)


@reading
def power_sum(
    space: CountSource,
    context: Context,
    p: float = 1.0,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Sum N(context, t) ** p over the non-zero counts. Other arguments are as for `freedom`."""
    tally = neighbours_of(space, context, direction, level, length, prune).tally()
    return measure_of(tally, "power_sum", p).item()


@reading
def norm(
    space: CountSource,
    context: Context,
    p: float = 2.0,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Return the Banach norm: the p-th root of `power_sum`, or the largest count for p = inf."""
    tally = neighbours_of(space, context, direction, level, length, prune).tally()
    return measure_of(tally, "norm", p).item()


@reading
def entropy(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Sum log2 N(context, t). Shannon's is `branching_entropy`. Arguments are as for `freedom`."""
    tally = neighbours_of(space, context, direction, level, length, prune).tally()
    return measure_of(tally, "entropy").item()


@reading
def weighted_entropy(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Sum N(context, t) log2 N(context, t). The arguments are those of `freedom`."""
    tally = neighbours_of(space, context, direction, level, length, prune).tally()
    return measure_of(tally, "weighted_entropy").item()


@reading
def branching_entropy(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Return the Shannon entropy of the next token in bits. Arguments are as for `freedom`.

    >>> branching_entropy(AtomSpace().add_stream("abac"), "a")
    1.0
    """
    tally = neighbours_of(space, context, direction, level, length, prune).tally()
    return measure_of(tally, "branching_entropy").item()


def _joint_and_marginal(
    space: CountSource,
    context: Context,
    other: Context,
    direction: Direction,
    level: AtomType,
    prune: float = 0.0,
) -> tuple[int, int]:
    space, symbols = counts_in(space), context_symbols(other, level)
    counts = neighbours_of(space, context, direction, level, len(symbols), prune).mapping()
    cased = symbols if isinstance(space, Stream) else LevelCounts(space, level, 1).cased(symbols)
    key = "".join(cased) if isinstance(symbols, str) or len(symbols) == 1 else tuple(cased)
    if key not in counts and level(str(key)) not in getattr(space, "space", space):
        refuse_unsplit(other, level)
    return counts[key], counts.total()


@reading
def probability(
    space: CountSource,
    context: Context,
    neighbour: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    prune: float = 0.0,
) -> float:
    """Return the chance of a token or a sequence next to `context`; NaN if nothing was seen there.

    >>> probability(AtomSpace().add_stream("abacab"), "a", "b")
    0.666...
    """
    level = level_for(space, context, level)
    return share(
        *map(float, _joint_and_marginal(space, context, neighbour, direction, level, prune))
    ).item()


@reading
def mutual_information(
    space: CountSource, left: Context, right: Context, *, level: AtomType | None = None
) -> float:
    """Return the MI in bits of `left` followed by `right`, among sequences of those two lengths.

    It is -inf if the two were never seen together.

    >>> mutual_information(AtomSpace().add_stream("abcab"), "b", "c")
    2.0
    """
    level, space = level_for(space, left, level), counts_in(space)
    lefts, rights = context_symbols(left, level), context_symbols(right, level)
    joint, before = _joint_and_marginal(space, left, right, "forward", level)
    if isinstance(space, Stream) or len(rights) > 1:
        after = _joint_and_marginal(space, right, left, "backward", level)[1]
        total = _sequence_total(space, level, len(lefts) + len(rights))
        return pointwise_mi(float(joint), float(before), float(after), total).item()
    counted = LevelCounts(space, level, len(lefts) + 1)
    sums, total = counted.marginals(np.array([counted.find(rights)]), len(lefts), "forward")
    return pointwise_mi(float(joint), float(before), sums, total).item()


def _sequence_total(space: CountSource, level: AtomType, length: int) -> float:
    """Count all the occurrences of sequences of one length."""
    if isinstance(space, Stream):
        return float(np.maximum(np.diff(stream_text(space).bounds) - length + 1, 0).sum())

    def add_up() -> float:
        splits = all_splits(space._store, level)
        heads = distinct(splits.heads[splits.left_lengths + splits.right_lengths == length])
        return float(space._store.counts(heads).sum(dtype=np.float64))

    return space._store.cached(("sequence total", level, length), add_up)

"""Statistics of one context, read from a space or from streams."""

from __future__ import annotations

import numpy as np

from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.types import AtomType, Token
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import check_prune, single_mi
from atomese.statistics.readers import Counts, counts_of
from atomese.statistics.readers.protocol import DIRECTIONS, Direction, NeighbourCounts, Neighbours
from atomese.statistics.readers.sources import (
    CountSource,
)
from atomese.support.checks import integer, one_of
from atomese.text.sequence_names import Context, context_symbols


@statistic
def successors(
    space: CountSource,
    context: Context,
    *,
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> NeighbourCounts:
    """Count each token that was seen after a context.

    Parameters
    ----------
    %(space)s
    %(context)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    NeighbourCounts
        A Counter, commonest first, with slices and `to_pandas`. It is empty for an unseen context.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> successors(space, "th"), successors(space, "t", length=2)
    ({'e': 3, 'y': 1}, {'he': 3, 'hy': 1})
    """
    return _neighbours(space, context, "forward", level, length, prune).mapping()


@statistic
def predecessors(
    space: CountSource,
    context: Context,
    *,
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> NeighbourCounts:
    """Count each token that was seen before a context.

    Parameters
    ----------
    %(space)s
    %(context)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    NeighbourCounts
        A Counter, commonest first, with slices and `to_pandas`. It is empty for an unseen context.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> predecessors(space, "e"), predecessors(space, "e", length=2)
    ({'h': 3}, {'th': 3})
    """
    return _neighbours(space, context, "backward", level, length, prune).mapping()


@statistic
def freedom(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> int:
    """Count the distinct tokens that were seen next to a context.

    This is the transition freedom. It is low inside a word, where the next letter is predictable,
    and high at the word's end. A transition that you added by hand counts even if its count is 0.

    Parameters
    ----------
    %(space)s
    %(context)s
    %(direction)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    int
        The number of distinct tokens; 0 if the context was never seen.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> freedom(space, "th"), freedom(space, "h", direction="backward")
    (2, 1)
    """
    return len(_neighbours(space, context, direction, level, length, prune).counts)


@statistic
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
    """Sum the counts of a context's transitions, each raised to the power `p`.

    Counts of 0 are left out. So ``p=1`` gives the total count, and ``p=0`` the number of tokens
    that were counted.

    Parameters
    ----------
    %(space)s
    %(context)s
    p : float, default 1.0
        The exponent, which may be any number.
    %(direction)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    float
        The sum of N(context, t) ** p over the tokens t; 0.0 if the context was never seen.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> power_sum(space, "th"), power_sum(space, "th", p=2)
    (4.0, 10.0)
    """
    return _neighbours(space, context, direction, level, length, prune).measure("power_sum", p)


@statistic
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
    """Measure the counts of a context's transitions by their p-norm (the Banach norm).

    Parameters
    ----------
    %(space)s
    %(context)s
    p : float, default 2.0
        The exponent, above 0. Infinity gives the largest count.
    %(direction)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    float
        The p-th root of `power_sum`; 0.0 if the context was never seen.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> round(norm(space, "th"), 2), norm(space, "th", p=float("inf"))
    (3.16, 3.0)
    """
    return _neighbours(space, context, direction, level, length, prune).measure("norm", p)


@statistic
def entropy(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Sum the logarithms of the counts of a context's transitions.

    This is not Shannon's entropy, which is `branching_entropy`. It grows with the size of the
    corpus, and a transition that was seen once adds nothing to it.

    Parameters
    ----------
    %(space)s
    %(context)s
    %(direction)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    float
        The sum of log2 N(context, t) over the tokens t; 0.0 if the context was never seen.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> round(entropy(space, "th"), 2)  # log2(3) + log2(1)
    1.58
    """
    return _neighbours(space, context, direction, level, length, prune).measure("entropy")


@statistic
def weighted_entropy(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Sum the counts of a context's transitions, each times its logarithm.

    The counts are not divided by their total, so this is not Shannon's entropy, which is
    `branching_entropy`.

    Parameters
    ----------
    %(space)s
    %(context)s
    %(direction)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    float
        The sum of N(context, t) log2 N(context, t); 0.0 if the context was never seen.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the", "thy", "the", "then"])
    >>> round(weighted_entropy(space, "th"), 2)  # 3 log2(3) + 1 log2(1)
    4.75
    """
    return _neighbours(space, context, direction, level, length, prune).measure("weighted_entropy")


@statistic
def branching_entropy(
    space: CountSource,
    context: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Measure how uncertain the token next to a context is, by Shannon's entropy.

    Parameters
    ----------
    %(space)s
    %(context)s
    %(direction)s
    %(level)s
    %(length)s
    %(prune)s

    Returns
    -------
    float
        The entropy in bits; 0.0 if one token or none was seen there.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> branching_entropy(AtomSpace().add_stream("abac"), "a")
    1.0
    """
    return _neighbours(space, context, direction, level, length, prune).measure("branching_entropy")


@statistic
def probability(
    space: CountSource,
    context: Context,
    neighbour: Context,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    prune: float = 0.0,
) -> float:
    """Give the chance that a token, or a sequence, is the one next to a context.

    Parameters
    ----------
    %(space)s
    %(context)s
    neighbour : str, sequence of str or Token
        The token or the sequence, in the same form as `context`.
    %(direction)s
    %(level)s
    %(prune)s

    Returns
    -------
    float
        The neighbour's share of the counts of all sequences of its length beside the context,
        without smoothing. It is NaN if nothing was seen there.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> probability(AtomSpace().add_stream("abacab"), "a", "b")
    0.666...
    """
    reader = counts_of(space, level, like=context)
    joint, total = _joint_and_marginal(reader, context, neighbour, direction, prune)
    return joint / total if total else np.nan


@statistic
def mutual_information(
    space: CountSource, left: Context, right: Context, *, level: AtomType | None = None
) -> float:
    """Measure how much more often `right` follows `left` than chance would have it.

    This is the pointwise mutual information, log2 [N(x, y) N(*, *) / (N(x, *) N(*, y))], where
    each star ranges over the sequences of that side's length.

    Parameters
    ----------
    %(space)s
    left, right : str, sequence of str or Token
        The two sides, in order: each a str of characters at the level Token, and one symbol or
        a tuple of them at any other level.
    %(level)s

    Returns
    -------
    float
        The information in bits; -inf if the two were never seen together.

    Raises
    ------
    %(unobserved)s

    Examples
    --------
    >>> mutual_information(AtomSpace().add_stream("abcab"), "b", "c")
    2.0
    """
    reader = counts_of(space, level, like=left)
    lefts = context_symbols(left, reader.level)
    rights = context_symbols(right, reader.level)
    joint, before = _joint_and_marginal(reader, left, right, "forward")
    if len(rights) == 1:
        return single_mi(joint, before, *reader.marginal(rights[0], len(lefts)))
    after = _beside(reader, right, "backward", len(lefts)).total()
    return single_mi(joint, before, after, reader.total(len(lefts) + len(rights)))


def _neighbours(
    space: CountSource,
    context: Context,
    direction: Direction,
    level: AtomType | None,
    length: int,
    prune: float,
) -> Neighbours:
    reader = counts_of(space, level, like=context)
    return _beside(reader, context, direction, integer("length", length, 1, 2**31), prune)


def _beside(
    reader: Counts, context: Context, direction: Direction, length: int, prune: float = 0.0
) -> Neighbours:
    """Count the sequences of `length` symbols next to a context."""
    symbols = context_symbols(context, reader.level)
    found = reader.neighbours(symbols, one_of("direction", direction, DIRECTIONS), length)
    if not len(found.counts):
        _refuse_if_unsplit(reader, context)
    if type(prune) is float and not prune:
        return found
    return found.pruned(check_prune(prune))


def _joint_and_marginal(
    reader: Counts, context: Context, other: Context, direction: Direction, prune: float = 0.0
) -> tuple[int, float]:
    """Count `other` beside a context, and all the sequences of its length that are there."""
    symbols = context_symbols(other, reader.level)
    neighbours = _beside(reader, context, direction, len(symbols), prune)
    joint = neighbours.count(reader.cased(symbols))
    if not joint:
        _refuse_if_unsplit(reader, other)
    return joint, neighbours.total()


def _refuse_if_unsplit(reader: Counts, context: Context) -> None:
    """Refuse a str of several words that is not itself the name of a word."""
    if reader.level is not Token and isinstance(context, str) and not reader.knows([context]):
        refuse_unsplit(context, reader.level)

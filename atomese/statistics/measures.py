"""Statistics of one context, read from a space, from streams, or beside the hits of a search.

A new statistic is an entry of `formulas.MEASURES`, and a function here that asks for it by name.
"""

from __future__ import annotations

import numpy as np

from atomese.atoms.alphabet import refuse_unsplit
from atomese.atoms.spelling import Symbols
from atomese.atoms.types import AtomType, Token
from atomese.errors import AtomeseTypeError
from atomese.statistics.docs import statistic
from atomese.statistics.formulas import check_prune, single_mi
from atomese.statistics.readers import Counts, counts_of
from atomese.statistics.readers.indexed import neighbours_of_hits
from atomese.statistics.readers.protocol import DIRECTIONS, Direction, NeighbourCounts, Neighbours
from atomese.statistics.readers.sources import (
    CountSource,
    corpus_counts,
    level_of_hits,
)
from atomese.streams.concordance import Concordance
from atomese.support.checks import integer, one_of
from atomese.text.sequence_names import Context, context_symbols


@statistic
def successors(
    space: CountSource | Concordance,
    context: Context | None = None,
    *,
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> NeighbourCounts:
    """Count each token that was seen after a context.

    Parameters
    ----------
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
    *,
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> NeighbourCounts:
    """Count each token that was seen before a context.

    Parameters
    ----------
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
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
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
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
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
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
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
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
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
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
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    length: int = 1,
    prune: float = 0.0,
) -> float:
    """Measure how uncertain the token next to a context is, by Shannon's entropy.

    Parameters
    ----------
    %(space_or_hits)s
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
    space: CountSource | Concordance,
    context: Context | None = None,
    neighbour: Context | None = None,
    *,
    direction: Direction = "forward",
    level: AtomType | None = None,
    prune: float = 0.0,
) -> float:
    """Give the chance that a token, or a sequence, is the one next to a context.

    Parameters
    ----------
    %(space_or_hits)s
    %(context)s
    neighbour : str, sequence of str or Token
        The token or the sequence, in the same form as `context`. After a concordance it comes
        second, as in ``probability(hits, "the")``.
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
    if neighbour is None and isinstance(space, Concordance):
        neighbour = context
        context = None
    if neighbour is None:
        raise AtomeseTypeError("probability needs the neighbour whose chance is wanted")
    if context is None and isinstance(space, Concordance):
        reader = corpus_counts(space, level)
        symbols = context_symbols(neighbour, reader.level)
        found = _neighbours(space, None, direction, level, len(symbols), prune)
    else:
        reader = counts_of(space, level, like=context)
        symbols = context_symbols(neighbour, reader.level)
        found = _beside(reader, context, direction, len(symbols), prune)
    joint = _count_of(reader, found, neighbour, symbols)
    total = found.total()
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
    following = _beside(reader, left, "forward", len(rights))
    joint = _count_of(reader, following, right, rights)
    before = following.total()
    if len(rights) == 1:
        return single_mi(joint, before, *reader.marginal(rights[0], len(lefts)))
    after = _beside(reader, right, "backward", len(lefts)).total()
    return single_mi(joint, before, after, reader.total(len(lefts) + len(rights)))


def _neighbours(
    space: CountSource | Concordance,
    context: Context | None,
    direction: Direction,
    level: AtomType | None,
    length: int,
    prune: float,
) -> Neighbours:
    length = integer("length", length, 1, 2**31)
    if context is None and isinstance(space, Concordance):
        level_of_hits(space, level)
        found = neighbours_of_hits(space, one_of("direction", direction, DIRECTIONS), length)
        return found.pruned(check_prune(prune))
    return _beside(counts_of(space, level, like=context), context, direction, length, prune)


def _beside(
    reader: Counts, context: Context | None, direction: Direction, length: int, prune: float = 0.0
) -> Neighbours:
    """Count the sequences of `length` symbols next to a context."""
    if context is None:
        raise AtomeseTypeError("give a context to look beside; only a concordance needs none")
    symbols = context_symbols(context, reader.level)
    found = reader.neighbours(symbols, one_of("direction", direction, DIRECTIONS), length)
    if not len(found.counts):
        _refuse_if_unsplit(reader, context)
    if type(prune) is float and not prune:
        return found
    return found.pruned(check_prune(prune))


def _count_of(reader: Counts, found: Neighbours, given: Context, symbols: Symbols) -> int:
    """Count one of some neighbours, which the user gave in one form and has these symbols."""
    count = found.count(symbols) or found.count(reader.cased(symbols))  # The first is quicker.
    if not count:
        _refuse_if_unsplit(reader, given)
    return count


def _refuse_if_unsplit(reader: Counts, context: Context) -> None:
    """Refuse a str of several words that is not itself the name of a word."""
    if reader.level is not Token and isinstance(context, str) and not reader.knows([context]):
        refuse_unsplit(context, reader.level)

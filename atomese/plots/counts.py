"""Plots of counts: the MI of pairs, and rank against frequency."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from atomese.atoms.alphabet import symbol_name
from atomese.atoms.types import AtomType, Token
from atomese.errors import AtomeseValueError
from atomese.learning.temporal.cross_stream_pairs import CrossPairs
from atomese.plots.canvas import COLOURS, GREY, PLOT_DOCS, Axes, axes_for
from atomese.plots.labels import legend, literal, token_label
from atomese.statistics.pairs import PairTable, pair_counts
from atomese.statistics.readers import counts_of
from atomese.statistics.readers.sources import CountSource, is_streams, reading_counts
from atomese.support.arrays import Floats, Ints, run_starts
from atomese.support.checks import instance, integer, number, ordered
from atomese.support.docstrings import fill_docstring

MAX_HEATMAP_TOKENS = 100


@fill_docstring(PLOT_DOCS)
def mi_heatmap(
    space: CountSource | PairTable,
    tokens: int | Iterable[str] = 24,
    *,
    level: AtomType | None = None,
    window: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the mutual information of ordered pairs, with the left token down the side.

    A pair that was never seen is drawn as a dot.

    Parameters
    ----------
    space : AtomSpace, Tokenizer, streams or PairTable
        Where the pairs were counted, or a table of them, as from `pair_counts`.
    tokens : int or iterable of str, default 24
        How many of the commonest tokens to show, or the tokens themselves; at most 100.
    %(level)s
    window : int, optional
        Plot the pairs of this observed window, as `pair_counts` does. By default, neighbours.
    %(ax_and_result)s

    Examples
    --------
    >>> from atomese import plots
    >>> plots.mi_heatmap(AtomSpace().add_stream("abracadabra"), tokens=3).get_ylabel()
    'left'
    """
    if not isinstance(space, PairTable):
        space = pair_counts(space, level=level, window=window)
    lefts, rights = _axis_tokens(space, tokens)
    grid = np.array([[space.mi(left, right) for right in rights] for left in lefts])
    reach = np.abs(grid[np.isfinite(grid)]).max(initial=1.0)

    side = max(4.0, 1.2 + 0.19 * max(grid.shape))
    ax = axes_for(ax, (side + 1, side))
    image = ax.imshow(np.ma.masked_invalid(grid), "RdBu_r", vmin=-reach, vmax=reach)
    rows, columns = np.nonzero(~np.isfinite(grid))
    ax.scatter(columns, rows, 3, GREY, linewidths=0)
    down, across = ([token_label(str(name), 14) for name in names] for names in (lefts, rights))
    upright = max(map(len, across)) == 1
    ax.set_xticks(range(len(across)), across, rotation=0 if upright else 90, **literal(across))
    ax.set_yticks(range(len(down)), down, **literal(down))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set(xlabel="right", ylabel="left")
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.75, label="MI in bits (a dot: never seen)")
    bar.ax.spines[:].set_visible(False)
    return ax


def _axis_tokens(pairs: PairTable, tokens: int | Iterable[str]) -> tuple[list[str], list[str]]:
    """Choose the rows and the columns. Each of two streams has its own commonest tokens."""
    if isinstance(tokens, Iterable):
        as_list = list(tokens) if pairs.level is Token else tokens
        names = [symbol_name(each, pairs.level) for each in ordered("tokens", as_list, "a list")]
        lefts = rights = names
    elif not len(pairs):
        raise AtomeseValueError(f"there is nothing to plot in {pairs.summary()}")
    else:
        arrays = pairs.arrays()
        most = integer("tokens", tokens, 1)
        sums = [arrays.left_sums, arrays.right_sums]
        sums = sums if isinstance(pairs, CrossPairs) else [sums[0] + sums[1]] * 2
        lefts, rights = (arrays.names(_ranked(each)[:most]) for each in sums)
    size = max(len(lefts), len(rights))
    if not 1 <= size <= MAX_HEATMAP_TOKENS:
        raise AtomeseValueError(
            f"a heat map shows 1 to {MAX_HEATMAP_TOKENS} tokens, and got {size:,}"
        )
    return lefts, rights


def _ranked(counts: Floats) -> Ints:
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


@fill_docstring(PLOT_DOCS)
def rank_frequency(
    space: CountSource | Mapping[Any, float],
    n: int = 1,
    *,
    level: AtomType | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot each n-gram's count against its rank, on logarithmic axes.

    To compare curves, give each a `label` and the same `ax`. A lone curve names some of its tokens.

    Parameters
    ----------
    space : AtomSpace, Tokenizer, streams or mapping
        Where the n-grams were counted, or any mapping from things to their counts.
    n : int, default 1
        The length of the n-grams.
    %(level)s
    label : str, optional
        The curve's name in the legend.
    %(ax_and_result)s

    Examples
    --------
    >>> from atomese import plots
    >>> ax = plots.rank_frequency({"the": 9, "cat": 2, "sat": 1})
    >>> ax.figure.savefig("ranks.png")
    """
    if isinstance(space, Mapping) and not is_streams(space):
        names: list[Any] = list(space)
        counts = np.array([number("a count", count, 0) for count in space.values()])
    else:
        names, counts = _ngram_counts(space, integer("n", n, 1), level)
    order = _ranked(counts)
    if not len(order):
        raise AtomeseValueError("nothing has a count, so there is nothing to rank")
    label = None if label is None else instance("label", label, str)

    ax = axes_for(ax)
    counts = counts[order]
    # The ends of each run of equal counts draw the same line as millions of points would.
    starts = run_starts(counts)
    corners = np.union1d(starts, np.append(starts[1:], len(counts)) - 1)
    colour = COLOURS[len(ax.lines) % len(COLOURS)]
    marker = "o" if len(counts) <= 100 else ""
    ax.loglog(corners + 1, counts[corners], color=colour, label=label, marker=marker, markersize=3)
    ax.set(xlabel="rank", ylabel="count")
    ax.grid(color=GREY, alpha=0.2)
    if label is not None:
        legend(ax)
    elif len(ax.lines) == 1:
        for rank in np.unique(np.geomspace(1, len(order), 9).round().astype(int)).tolist():
            name = names[order[rank - 1]]
            text = token_label(" ".join(map(str, name)) if isinstance(name, tuple) else str(name))
            point = rank, counts[rank - 1]
            ax.annotate(text, point, (3, 4), textcoords="offset points", **literal([text]))
        ax.margins(0.08)
    return ax


@reading_counts
def _ngram_counts(space: CountSource, n: int, level: AtomType | None) -> tuple[list[Any], Floats]:
    reader = counts_of(space, level, n)
    found, spelled = reader.contexts(n, 1)
    if not spelled:
        raise reader.lacks(f"counts of length {n}")
    return spelled, found.counts().astype(np.float64)

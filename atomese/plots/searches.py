"""How a search's scores were spread, and how its best one rose."""

from __future__ import annotations

from atomese.learning.programs import SearchResult
from atomese.plots.canvas import BLUE, GREY, ORANGE, PLOT_DOCS, Axes, axes_for
from atomese.plots.labels import legend
from atomese.support.checks import instance
from atomese.support.docstrings import fill_docstring


@fill_docstring(PLOT_DOCS)
def density_of_states(found: SearchResult, *, ax: Axes | None = None) -> Axes:
    """Draw how many programs of a search come within each distance of the top score.

    The axes are logarithmic, and a dashed line shows the power law that fits the tail.

    Parameters
    ----------
    %(found)s
    %(ax_and_result)s

    Examples
    --------
    >>> from atomese import plots
    >>> found = search(["thecatsat", "thedogran", "thecatran"] * 20, budget=20)
    >>> plots.density_of_states(found).get_ylabel()
    'programs within that distance'
    """
    density = instance("found", found, SearchResult).density
    scores = density["score"]
    programs = density["programs"]
    ax = axes_for(ax)
    ax.step(scores[0] - scores[1:], programs[1:], where="post", color=BLUE, label="programs tried")
    exponent, shortfalls, fitted = found.tail_fit()
    if len(fitted):
        ax.plot(shortfalls, fitted, "--", color=ORANGE, label=f"tail exponent {exponent:.2f}")
    if len(scores) > 1:
        ax.set(xscale="log", yscale="log")
    ax.set_xlabel(f"distance below the top score, {scores[0]:.3f}")
    ax.set_ylabel("programs within that distance")
    ax.set_title("Density of states", loc="left")
    legend(ax, loc="upper left")
    return ax


@fill_docstring(PLOT_DOCS)
def search_history(found: SearchResult, *, ax: Axes | None = None) -> Axes:
    """Draw the score of every program in the order tried, and the best score so far.

    Parameters
    ----------
    %(found)s
    %(ax_and_result)s

    Examples
    --------
    >>> from atomese import plots
    >>> found = search(["thecatsat", "thedogran", "thecatran"] * 20, budget=20)
    >>> plots.search_history(found).get_xlabel()
    'evaluations'
    """
    history = instance("found", found, SearchResult).history
    ax = axes_for(ax)
    steps = history["evaluation"]
    ax.plot(steps, history["score"], ".", color=GREY, markersize=2, alpha=0.4, label="each program")
    ax.step(steps, history["best"], where="post", color=BLUE, label="best so far")
    ax.set(xlabel="evaluations", ylabel="score")
    ax.set_title("Search history", loc="left")
    legend(ax, loc="lower right", markerscale=4)
    return ax

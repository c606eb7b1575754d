"""A profile over a sentence, with its cuts."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.types import AtomType, Token, Word
from atomese.display.tables import screen_width
from atomese.errors import AtomeseValueError
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.plots.canvas import BLUE, GREY, ORANGE, PLOT_DOCS, Axes, axes_for
from atomese.plots.labels import legend, literal, token_label
from atomese.plots.learned import beyond_pairs, spelled_out
from atomese.statistics.profiles import profiler as profiles
from atomese.statistics.readers.sources import CountSource, counts_in, default_level
from atomese.support.checks import integer, wrong_type
from atomese.support.docstrings import fill_docstring
from atomese.text.sources import Source

MAX_SYMBOLS = 300


@fill_docstring(PLOT_DOCS)
def profile(
    space: CountSource,
    text: profiles.Text,
    measure: str = "freedom",
    *,
    n: int = 1,
    tokenizer: Tokenizer | None = None,
    level: AtomType | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a measure at each gap of a sentence, forward and backward, and mark the cuts.

    A tokenizer from `learn` counts only words and their pairs. Its characters' counts are
    estimated from those, and the plot says so, until you `observe` text into its space.

    Parameters
    ----------
    space : AtomSpace, Tokenizer or streams
        Where the transitions were counted.
    text : str or sequence of str
        The sentence, of 2 to 300 symbols.
    measure : str, default "freedom"
        Any measure that `atomese.profile` takes, such as "branching_entropy" or "mi".
    n : int, default 1
        How many symbols each context has.
    tokenizer : Tokenizer, optional
        Whose cuts to mark. By default it is `space` if that is a tokenizer, and otherwise
        ``FreedomTokenizer(space, n=n)``.
    level : AtomType, optional
        The kind of symbol. By default it is the streams' or a tokenizer's own, or else `Token`.
        With a tokenizer, `Word` gives the profile of the words that it cuts the text into.
    %(ax_and_result)s

    Examples
    --------
    >>> from atomese import plots
    >>> stream = AtomSpace().add_stream("thecatsatonthemat")
    >>> plots.profile(stream, "themat").get_ylabel()
    'freedom, n = 1'
    """
    spans = None
    estimator = None
    if isinstance(space, Tokenizer):
        own = space
        level = level or space.level
        tokenizer = tokenizer or own
        observed = own.space.settings
        if level is Word and own.level is Token and isinstance(text, str):
            text = [word for word in own.tokenize(text) if not word.isspace()]
            spans = list(pairwise(range(len(text) + 1)))
        elif isinstance(own, LearnedTokenizer) and level is Token and level not in observed:
            space = spelled_out(own, integer("n", n, 1, MAX_ORDER - 1))
            estimator = own
    source = counts_in(space)  # An iterator of streams can be read only once.
    level = default_level(space if isinstance(space, Tokenizer) else source, level)
    space = source
    symbols = next(Source.of_one(text, level).lines())
    if not 2 <= len(symbols) <= MAX_SYMBOLS:
        raise AtomeseValueError(
            f"a plot shows a text of 2 to {MAX_SYMBOLS} symbols, not {len(symbols):,}; "
            "atomese.profile gives the values for a text of any length"
        )
    forward = profiles.profile(space, symbols, measure, n=n, level=level)
    backward = profiles.profile(space, symbols, measure, n=n, direction="backward", level=level)
    if estimator:
        ahead, behind = beyond_pairs(estimator.tokenize(symbols), n)
        forward[ahead] = backward[behind] = np.nan
    if not isinstance(tokenizer, Tokenizer | None):
        raise wrong_type("tokenizer", "a Tokenizer", tokenizer)
    spans = spans or (tokenizer or FreedomTokenizer(space, n=n, level=level)).offsets(symbols)

    labels = [token_label(symbol, 12) for symbol in symbols]
    # Words get room to lie flat if they can, and an escape among characters stands on end.
    room = 0.24 if level is Token else 0.25 + 0.09 * max(map(screen_width, labels))
    flat = 1 if level is Token or room * len(labels) > 16 else 12
    width = 1 + len(labels) * (room if flat > 1 else 0.24)
    ax = axes_for(ax, (float(np.clip(width, 6.4, 40)), 2.9))
    for start, end in spans[::2]:
        ax.axvspan(start - 0.5, end - 0.5, color=GREY, alpha=0.1, linewidth=0)
    gaps = np.arange(len(symbols) - 1) + 0.5
    ax.plot(gaps, forward, "o-", color=BLUE, markersize=3.5, label="forward", clip_on=False)
    ax.plot(gaps, backward, "s-", color=ORANGE, markersize=3, label="backward", clip_on=False)
    ax.vlines(
        [end - 0.5 for _, end in spans[:-1]],
        -0.14,
        1,
        transform=ax.get_xaxis_transform(),
        color=GREY,
        linewidth=0.8,
        label="cut",
        zorder=1,
        clip_on=False,
    )
    ax.set_xticks(range(len(labels)), labels, size=13 if level is Token else 10, **literal(labels))
    for label in ax.get_xticklabels():
        label.set_rotation(90 if len(label.get_text()) > flat else 0)
    ax.tick_params(axis="x", length=0, pad=5)
    ax.set_xlim(-0.5, len(symbols) - 0.5)
    values = np.concatenate([forward, backward])
    values = values[np.isfinite(values)]
    ax.set_ylim(1.08 * values.min(initial=0), 1.08 * values.max(initial=0) or 1)
    ax.locator_params(axis="y", integer=measure == "freedom", nbins=5)
    name = "MI" if measure == "mi" else measure.replace("_", " ")
    ax.set_ylabel(f"{name}{'' if level is Token else f' of {level}s'}, n = {n}")
    if estimator:
        ax.set_title("estimated from word pairs", loc="left", size=10, color=GREY)
    legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
    return ax

"""The scenes of a stream, over the activation of their characteristic tokens."""

from __future__ import annotations

from itertools import chain, islice

import numpy as np

from atomese.atoms.access import reading
from atomese.display.printing import counted
from atomese.errors import AtomeseValueError
from atomese.learning.temporal.events import events_of, on_stream
from atomese.learning.temporal.scene_atoms import stored_scenes
from atomese.plots.canvas import BLUE, ORANGE, PLOT_DOCS, Axes, axes_for
from atomese.plots.labels import literal, token_label
from atomese.streams.stream import Stream
from atomese.support.checks import integer
from atomese.support.docstrings import fill_docstring

MAX_ROWS = 48
COLUMNS = 600


@fill_docstring(PLOT_DOCS)
def scenes(stream: Stream, tokens: int = 3, *, ax: Axes | None = None) -> Axes:
    """Draw a stream's scenes, and where their characteristic tokens are active.

    Each token has a row, which is scaled to its own peak.

    Parameters
    ----------
    stream : Stream
        A stream whose scenes `add_scenes` has stored.
    tokens : int, default 3
        The most rows for each scene. There are at most 48 rows in all, so with many scenes each
        gets fewer, and only the longest scenes get any.
    %(ax_and_result)s

    Raises
    ------
    AtomeseError
        If the stream has no stored scenes, or they are out of date.

    Examples
    --------
    >>> from atomese import plots
    >>> words = "the ship sails . a wave breaks . " * 20 + "the cow moos . a goat bleats . " * 20
    >>> stream = AtomSpace().add_stream(words.split(), level=Word)
    >>> _ = add_scenes(stream)
    >>> plots.scenes(stream).get_title(loc="left")
    'Characteristic tokens of 2 scenes'
    """
    names, starts, levels = _rows(stream, integer("tokens", tokens, 1))
    ax = axes_for(ax, (10, 1.4 + 0.19 * max(len(names), 4)))
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.ticker import MaxNLocator

    shades = LinearSegmentedColormap.from_list("activation", ["white", BLUE])
    extent = (0, len(stream), len(levels) - 0.5, -0.5)
    ax.imshow(levels, shades, aspect="auto", interpolation="none", vmin=0, vmax=1, extent=extent)
    ax.vlines(starts[1:], *extent[2:], ORANGE, linewidth=1.2 if len(starts) < 50 else 0.3)
    labels = [token_label(name) for name in names]
    ax.set_yticks(range(len(labels)), labels, **literal(labels))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set_xlabel("position")
    ax.set_title(f"Characteristic tokens of {counted(len(starts), 'scene')}", loc="left")
    return ax


@on_stream
@reading
def _rows(stream: Stream, tokens: int) -> tuple[list[str], list[int], np.ndarray]:
    found = stored_scenes(stream)
    events = events_of(stream)
    if not found:
        raise AtomeseValueError(f"{stream!r} is empty, so it has no scenes to plot")
    longest = sorted(found, key=lambda scene: scene.start - scene.stop)[:MAX_ROWS]
    each = min(tokens, MAX_ROWS // len(longest))
    shown = sorted(longest, key=lambda scene: scene.start)
    symbols = chain.from_iterable(islice(scene.tokens, each) for scene in shown)
    names = list(dict.fromkeys(map(str, symbols)))
    vocabulary = events.text.vocabulary
    if not all(name in vocabulary for name in names):
        raise AtomeseValueError(f"the scenes of {stream!r} are out of date; call add_scenes again")
    size = len(events.text)
    columns = min(size, COLUMNS)
    levels = np.zeros((max(len(names), 1), columns))
    for row, name in enumerate(names):
        positions = (events.text.codes == vocabulary.number(name)).nonzero()[0]
        levels[row] = np.bincount(positions * columns // size, minlength=columns)
    kept = 0.5 ** (12 * len(found) / columns)  # A half-life of a twelfth of a scene.
    for column in range(1, columns):
        levels[:, column] += kept * levels[:, column - 1]
    levels /= np.maximum(levels.max(axis=1, keepdims=True), 1)
    return names, [scene.start for scene in found], np.sqrt(levels)

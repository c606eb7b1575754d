"""What every plot shares: its axes, its colours and its docstring entries."""

from typing import TYPE_CHECKING, Any

from atomese.support.checks import optional_module, wrong_type

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = Any  # Annotations name it, and matplotlib is optional and slow to import.

# These stay apart for colour-blind readers.
BLUE = "#2a6fb0"
ORANGE = "#d9772b"
GREEN = "#2f9678"
PURPLE = "#9467bd"
GREY = "#8a919c"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, "#c9a227", "#c8527a")

PLOT_DOCS = {
    "ax_and_result": """
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. ``ax.figure.savefig(path)`` saves the picture.
        """,
    "found": """
        found : SearchResult
            What `search` returned.
        """,
    "level": """
        level : AtomType, optional
            The kind of token to plot, such as `Word`. By default it is `Token` for a space, a
            stream's own level, and a tokenizer's words if it counted any.
        """,
}


def axes_for(ax: Axes | None, size: tuple[float, float] = (6.4, 4.0)) -> Axes:
    """Return the caller's axes as they are, or those of a new figure of `size` inches."""
    optional_module("matplotlib", "plot")
    from matplotlib import axes

    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.tick_params(which="both", color=GREY)
    elif not isinstance(ax, axes.Axes):
        raise wrong_type("ax", "matplotlib Axes", ax)
    return ax

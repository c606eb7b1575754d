"""What every plot shares: its axes, its colours, and drawing users' text as text."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from atomese.display.printing import clip, visible
from atomese.support.checks import optional_module, wrong_type

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = Any  # Annotations name it, and matplotlib is optional and slow to import.

# These stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#2a6fb0", "#d9772b", "#2f9678", "#9467bd", "#8a919c"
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


def token_label(name: str, length: int = 20) -> str:
    """Write a token briefly, with its spaces and invisible characters showing."""
    return clip(visible(name[: length + 1]).replace(" ", "␣"), length)


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """Return the text properties that draw these texts as written, in fonts that have the glyphs.

    Pass them to any call that makes text: `ax.set_title(title, **literal([title]))`.
    """
    from matplotlib import font_manager, rcParams

    families = list(rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    missing = {c for c in set("".join(texts)) if not usual.get_char_index(ord(c))} - {"\n"}
    return {
        "parse_math": False,
        "usetex": False,
        "fontfamily": families + _families_with(frozenset(missing)),
    }


@lru_cache(maxsize=64)
def _families_with(characters: frozenset[str]) -> list[str]:
    """Find installed fonts for the characters, plain sans-serif ones first."""
    from matplotlib import font_manager

    files = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        # Last Resort claims every character, and draws each as a box.
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    }
    families, missing = [], set(characters)
    for name in sorted(files, key=lambda n: ("Sans" not in n, "Mono" in n, "SC" not in n, n)):
        if not missing:
            break
        try:
            font = font_manager.get_font(files[name])
        except (OSError, RuntimeError):  # matplotlib's list outlives fonts that were uninstalled.
            continue
        if found := {c for c in missing if font.get_char_index(ord(c))}:
            families.append(name)
            missing -= found
    return families


def legend(ax: Axes, **options: Any) -> None:
    """Add a frameless legend whose labels are drawn as written."""
    for text in ax.legend(**{"frameon": False, **options}).get_texts():
        text.set(**literal([text.get_text()]))

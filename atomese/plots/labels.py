"""Drawing users' text as text: short labels, fonts that have their glyphs, and legends."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from atomese.display.printing import clip, visible
from atomese.plots.canvas import Axes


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
    families += _families_with(frozenset(missing))
    return {"parse_math": False, "usetex": False, "fontfamily": families}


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
    families = []
    missing = set(characters)
    for name in sorted(files, key=lambda n: ("Sans" not in n, "Mono" in n, "SC" not in n, n)):
        if not missing:
            break
        try:
            font = font_manager.get_font(files[name])
        except (OSError, RuntimeError):  # matplotlib's list outlives fonts that were uninstalled.
            continue
        found = {c for c in missing if font.get_char_index(ord(c))}
        if found:
            families.append(name)
            missing -= found
    return families


def legend(ax: Axes, **options: Any) -> None:
    """Add a frameless legend whose labels are drawn as written."""
    for text in ax.legend(**{"frameon": False, **options}).get_texts():
        text.set(**literal([text.get_text()]))

import io
import sys
import warnings

import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

from atomese import AtomeseError
from atomese.plots.canvas import axes_for
from atomese.plots.labels import legend, literal, token_label


def draw(ax):
    with warnings.catch_warnings(action="error"):
        ax.figure.savefig(io.BytesIO(), format="png", dpi=30)


def test_dollar_signs_are_not_mathematics():
    ax, text = Figure().add_subplot(), r"$\nonsense{$"
    ax.set_title(text, **literal([text]))
    ax.plot([1, 2], label=text)
    legend(ax)
    draw(ax)
    assert ax.get_title() == ax.get_legend().get_texts()[0].get_text() == text


def test_chinese_gets_a_font_that_has_it():
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no Chinese font is installed")
    ax = Figure().add_subplot()
    ax.set_title("世纪 abc", **literal(["世纪 abc"]))
    draw(ax)  # A missing glyph warns.
    assert len(ax.title.get_fontfamily()) == len(literal(["abc"])["fontfamily"]) + 1


def test_labels_show_what_is_invisible_and_stay_short():
    assert token_label("a b\n\u200b") == "a␣b\\n\\u200b"
    assert token_label("x" * 10**6, 5) == "xxxx…"


def test_given_axes_are_used_and_others_refused():
    ax = Figure().add_subplot()
    assert axes_for(ax) is ax
    with pytest.raises(AtomeseError, match="ax must be matplotlib Axes"):
        axes_for(ax.figure)


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="'plot' extra"):
        axes_for(None)

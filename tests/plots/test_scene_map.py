import io

import pytest
from helpers import refused
from matplotlib.figure import Figure

from atomese import AtomSpace, Word
from atomese.learning.temporal import add_scenes
from atomese.plots.scene_map import MAX_ROWS, scenes


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_rows_light_up_in_their_own_scene(ax):
    stream = AtomSpace().add_stream(["$x^$", "the"] * 20 + ["cow", "the"] * 20, level=Word)
    add_scenes(stream, [40])
    assert scenes(stream, ax=ax) is ax
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$x^$", "cow"]
    levels = ax.images[0].get_array()
    assert levels[0, 38] > 0.9 and levels[0, 79] < 0.1 and not levels[1, :40].any()
    assert [segment[0, 0] for segment in ax.collections[0].get_segments()] == [40]
    ax.figure.savefig(io.BytesIO())


@pytest.mark.parametrize(("starts", "rows"), [([], 0), (range(0, 600, 3), MAX_ROWS)])
def test_one_scene_or_very_many(ax, starts, rows):
    stream = AtomSpace().add_stream([f"w{i // 3}" for i in range(600)], level=Word)
    add_scenes(stream, starts)
    assert len(scenes(stream, ax=ax).get_yticklabels()) == rows


def test_plotting_stores_nothing(ax):
    with refused(ValueError, "add_scenes"):
        scenes(AtomSpace().add_stream("abc"), ax=ax)

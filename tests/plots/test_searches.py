import io
from random import Random

import pytest
from helpers import refused

from atomese.learning.programs import search
from atomese.plots.searches import density_of_states, search_history

figure = pytest.importorskip("matplotlib.figure")

SENTENCE = "the a of cat cats dog sees saw big bigger house in on it is was there then that"
LINES = ["".join(Random(i).choices(SENTENCE.split(), k=9)) for i in range(60)]


@pytest.mark.parametrize("budget", [1, 2, 400])
def test_the_plots_draw_the_result(budget):
    found = search(LINES, fitness="description-length", budget=budget)
    left, right = figure.Figure().subplots(1, 2)
    curve, *fits = density_of_states(found, ax=left).lines
    assert curve.get_ydata().tolist() == found.density["programs"][1:].tolist()
    assert [fit.get_label() for fit in fits] == [f"tail exponent {found.tail_exponent:.2f}"] * (
        budget > 2
    )
    assert search_history(found, ax=right).lines[1].get_ydata()[-1] == found.density["score"][0]
    left.figure.savefig(io.BytesIO())


@pytest.mark.parametrize("plot", [density_of_states, search_history])
def test_only_a_result_is_drawn(plot):
    with refused(TypeError, "SearchResult"):
        plot(LINES)

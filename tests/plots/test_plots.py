import io
import math
import warnings
from collections import Counter

import numpy as np
import pytest
from helpers import content, refused
from matplotlib import pyplot
from matplotlib.figure import Figure

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    ListLink,
    SequenceLink,
    Token,
    Word,
    cross_pairs,
    learn,
    observe,
    pair_counts,
    plots,
    profile,
)

LINES = ["the cat sat", "the dog sat", "a cat ran", "the rat ran"]
HOSTILE = [r"$\nonsense{$", "$x$", "</script>", "_under", "a\nb"]


@pytest.fixture
def space():
    observe(space := AtomSpace(), LINES, order=3)
    return space


@pytest.fixture
def ax():
    return Figure().add_subplot()


def texts(ax):
    """Draw, with warnings as errors, and return all the text."""
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", DeprecationWarning)  # An old matplotlib's, not ours.
        ax.figure.savefig(io.BytesIO(), format="png", dpi=20)
    return [each.get_text() for each in (*ax.texts, *ax.get_xticklabels(), ax.title)]


def test_a_profile_has_each_gaps_values_and_the_tokenizers_cuts(space, ax):
    assert plots.profile(FreedomTokenizer(space, "freedom", 1, 0.9), "the cat", n=2, ax=ax) is ax
    for line, direction in zip(ax.lines, ("forward", "backward"), strict=True):
        np.testing.assert_equal(
            line.get_ydata(), profile(space, "the cat", n=2, direction=direction)
        )
        assert list(line.get_xdata()) == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
    assert [segment[0, 0] for segment in ax.collections[0].get_segments()] == [2.5, 3.5]
    assert "".join(texts(ax)) == "the␣cat"


@pytest.mark.parametrize("measure", ["mi", "branching_entropy", "probability"])
def test_a_profile_survives_text_that_was_never_seen(space, ax, measure):
    assert "".join(texts(plots.profile(space, "zq\nx", measure, ax=ax))) == "zq\\nx"


def test_the_heat_map_is_the_pair_tables_mi(space, ax):
    plots.mi_heatmap(space, "tha?", ax=ax)
    pairs = pair_counts(space)
    wanted = [[pairs.mi(left, right) for right in "tha?"] for left in "tha?"]
    assert ax.images[0].get_array().filled(-math.inf).tolist() == wanted
    assert texts(plots.mi_heatmap(pairs, 2, ax=Figure().add_subplot()))[:2] == ["␣", "a"]


@pytest.mark.parametrize("n", [1, 2, 3])
def test_ranks_follow_the_counts(space, ax, n):
    counts = Counter(line[i : i + n] for line in LINES for i in range(len(line) - n + 1))
    ranks, shown = plots.rank_frequency(space, n, ax=ax).lines[0].get_data()
    drawn = np.interp(np.arange(len(counts)) + 1, ranks, shown)
    assert drawn.tolist() == sorted(counts.values(), reverse=True) and ranks[-1] == len(counts)


def test_curves_can_be_compared(space, ax):
    plots.rank_frequency(space, label="$\\one{$", ax=ax)
    plots.rank_frequency({"a": 3, "b": 0, "c": 5}, label="two", ax=ax)
    texts(ax)
    assert list(ax.lines[1].get_ydata()) == [5, 3]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["$\\one{$", "two"]


def test_a_neighbourhood_shows_the_commonest_links_and_says_how_many(space, ax):
    before, atom = content(space), space[Token("at")]
    shown = texts(plots.neighbourhood(atom, 1, type=ListLink, ax=ax))
    assert {"at", "␣", "at␣", "3"} <= set(shown)
    assert shown[-1] == f"Token at: 1 of {len(atom.incoming(ListLink))} incoming links"
    assert content(space) == before


def test_lone_wide_and_deep_atoms_are_drawn(space):
    deep = space.add(Token("deep"))
    for _ in range(50):
        deep = space.add_link(ListLink, [deep])
    wide = space.add(ListLink(*(Token(str(i)) for i in range(500))))
    lone, link = space.add(Token("")), space.atoms(SequenceLink)[0]
    for atom, cut in ((deep, True), (wide, True), (lone, False), (link, False)):
        ax = plots.neighbourhood(atom, ax=Figure().add_subplot())
        assert ("left out" in ax.get_title()) == cut


def test_tokens_stay_text_in_every_plot():
    observe(space := AtomSpace(), [HOSTILE, HOSTILE[:2]], order=2, level=Word)
    for axes in (
        plots.profile(space, HOSTILE, level=Word),
        plots.mi_heatmap(space, level=Word),
        plots.rank_frequency(space, level=Word),
        plots.neighbourhood(space[Word("$x$")]),
    ):
        assert {r"$\nonsense{$", "$x$"} <= set(texts(axes))
        pyplot.close(axes.figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda space: plots.profile(space, "x" * 301), "2 to 300 symbols"),
        (lambda space: plots.profile(space, ""), "2 to 300 symbols"),
        (lambda space: plots.profile(space, "the", n=3), "order=3"),
        (lambda space: plots.profile(space, "the", tokenizer=space), "a Tokenizer"),
        (lambda space: plots.profile("the", space), "an AtomSpace"),
        (lambda space: plots.mi_heatmap(space, []), "1 to 100 tokens"),
        (lambda space: plots.mi_heatmap(space.add_stream("a")), "nothing to plot"),
        (lambda space: plots.mi_heatmap(space, 2.5), "an integer"),
        (lambda space: plots.mi_heatmap(space, level=Word), "no Word"),
        (lambda space: plots.rank_frequency(space, level=Word), "no Word counts"),
        (lambda space: plots.rank_frequency({"a": "many"}), "a number"),
        (lambda space: plots.rank_frequency({}), "nothing to rank"),
        (lambda space: plots.neighbourhood(Token("t")), r"space\[Token"),
    ],
)
def test_a_wrong_call_is_refused_before_a_figure_opens(space, call, message):
    figures = pyplot.get_fignums()
    with refused(match=message):
        call(space)
    assert pyplot.get_fignums() == figures


def test_a_learned_tokenizer_gives_the_profile_of_its_words_if_asked(ax):
    plots.profile(learn(LINES), "The cat ran", level=Word, ax=ax)
    assert texts(ax)[:3] == ["The", "cat", "ran"]
    assert list(ax.lines[0].get_ydata()) == [3, 2] and ax.get_ylabel() == "freedom of Words, n = 1"


@pytest.mark.parametrize("separator", [" ", None])
@pytest.mark.parametrize(("measure", "n"), [("freedom", 1), ("mi", 1), ("probability", 3)])
def test_a_learned_tokenizers_pairs_stand_in_for_its_characters(ax, separator, measure, n):
    # No word is shorter than n, so that every context lies within a pair.
    lines = (LINES[:2] * 11 + LINES[3:] * 6 + ["cat the cat"]) * 3
    lines = [line.replace(" ", separator or "") for line in lines]
    tokenizer = learn(lines, separator=separator, force=["the", "cat", "sat", "dog", "rat", "ran"])
    before = content(tokenizer.space)
    plots.profile(tokenizer, lines[0].upper(), measure, n=n, ax=ax)
    observe(exact := AtomSpace(), lines, order=4)
    for line, direction in zip(ax.lines, ("forward", "backward"), strict=True):
        wanted = profile(exact, lines[0], measure, n=n, direction=direction)
        np.testing.assert_allclose(line.get_ydata(), wanted)
    assert "estimated" in ax.get_title("left") and content(tokenizer.space) == before


@pytest.mark.parametrize("n", [1, 2, 3, 4])
@pytest.mark.parametrize("text", ["I am a cat, so be it.", "我们在北京的家里"])
def test_the_estimate_has_a_gap_and_no_zero_where_pairs_cannot_tell(ax, text, n):
    tokenizer = learn([text], force=["我们", "在", "北京", "的", "家里"])
    for line in plots.profile(tokenizer, text, n=n, ax=ax).lines:
        values = line.get_ydata()
        assert 0 not in values and (n > 1 or np.isfinite(values).all())
        assert n > 2 or np.isfinite(values).any()


def test_observed_characters_take_the_place_of_the_estimate(ax):
    observe((tokenizer := learn(LINES)).space, ["a cat", "axe", "abc"], order=2)
    assert "".join(texts(plots.profile(tokenizer, "a cat", ax=ax))) == "a␣cat"
    assert ax.lines[0].get_ydata()[0] == 4 and not ax.get_title("left")


def test_the_heat_map_of_a_tokenizer_has_its_words(ax):
    assert texts(plots.mi_heatmap(learn(LINES), 2, ax=ax))[:2] == ["cat", "the"]


def test_each_of_two_streams_has_its_own_side_of_the_heat_map(ax):
    left, right = AtomSpace().add_streams(["aab", "xyz"])
    assert texts(plots.mi_heatmap(cross_pairs(left, right, 0), ax=ax))[:3] == ["x", "y", "z"]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b"]

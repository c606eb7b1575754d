"""How good the trees are: by the default scorer, and after teaching."""

from statistics import mean
from types import SimpleNamespace

import numpy as np
import pytest

from atomese import AtomeseError, AtomSpace, Grammar, Parser, Word, learn_grammar, observe
from atomese.learning.grammar import Parse
from atomese.learning.grammar.arc_features import SIZE, arcs_of
from atomese.learning.grammar.tagging import fit_tags, likeliest_tags, tag_features
from atomese.learning.grammar.teaching import TAUGHT, traits_of
from atomese.learning.grammar.training import Lesson, choosing, train


def words_of(trees):
    return [tree.words for tree in trees]


def right_links(parses, trees):
    return mean(
        (min(word, head), max(word, head)) in found.edges
        for found, tree in zip(parses, trees, strict=True)
        for word, head in enumerate(tree.heads)
        if head is not None
    )


def right_heads(grammar, trees):
    parses = grammar.parse_batch(words_of(trees))
    pairs = (zip(p.heads(), t.heads, strict=True) for p, t in zip(parses, trees, strict=True))
    return mean(found == wanted for each in pairs for found, wanted in each)


def default_parser(trees):
    space = AtomSpace()
    observe(space, words_of(trees), level=Word, order=2, window=6)
    return Parser(space)


@pytest.mark.parametrize(("mirrored", "gain"), [(False, 0.15), (True, 0.05)])
def test_the_default_scorer_beats_linking_neighbours_in_either_word_order(treebank, mirrored, gain):
    trees = [tree.mirrored() for tree in treebank] if mirrored else treebank
    parses = default_parser(trees).parse_batch(words_of(trees))
    chains = Parser(AtomSpace(), scorer=lambda _, i, j: i - j).parse_batch(words_of(trees))
    assert right_links(parses, trees) > right_links(chains, trees) + gain


def test_the_default_scores_are_those_that_were_measured(treebank):
    """Every weight reaches these scores, so only a new fit should change them."""
    words = ["the", "w1x0ous", "w1x1ion", "has", "w2x0ed", "a", "w1x1ion"]
    scores = default_parser(treebank).edge_scores(words)
    sums = [-106.0, -83.0, -85.33, -82.57, -83.84, -104.63, -97.15]
    assert np.nansum(scores, axis=0) == pytest.approx(sums, abs=0.01)


@pytest.fixture(scope="module")
def taught(treebank):
    return learn_grammar(words_of(treebank), examples=treebank[:30], n=8)


@pytest.mark.slow
def test_examples_give_the_right_heads(treebank, taught):
    untaught = learn_grammar(words_of(treebank), n=8)
    assert right_links(untaught.parse_batch(words_of(treebank)), treebank) > 0.62
    assert right_heads(untaught, treebank[30:]) == pytest.approx(0.345, abs=0.005)
    assert right_heads(taught, treebank[30:]) > 0.97
    assert mean(map(taught.accepts, words_of(treebank))) > 0.9


@pytest.mark.slow
def test_another_convention_is_followed_too(treebank):
    def chained(words):
        return Parse(words, [(i, i + 1) for i in range(len(words) - 1)], [], root=0)

    text = words_of(treebank)
    grammar = learn_grammar(text, examples=map(chained, text[:10]), n=8)
    assert all(grammar.parse(words).heads() == chained(words).heads() for words in text[10:40])


@pytest.mark.slow
def test_what_was_taught_is_in_the_graph_and_survives_saving(treebank, taught, tmp_path):
    text = [*words_of(treebank[30:60]), [], ["wug"]]
    taught.save(tmp_path / "model")
    again = Grammar.load(tmp_path / "model")
    assert again.parse_batch(text) == list(map(taught.parse, text))
    again.space[TAUGHT].values["weights"] = "lost"
    with pytest.raises(AtomeseError, match="finite numbers"):
        again.parse(text[0])
    again.space.remove(TAUGHT)
    assert again.parse_batch(text) != taught.parse_batch(text)


def test_arcs_score_their_features_which_saved_grammars_rely_on(toy):
    words = ["the", "big", "cat", ",", "saw", "the", "3", "Wugs"]
    classes = np.array([0, 1, 2, 2, 3, 0, 1, 2])
    traits = traits_of(toy._rules().chain, toy._tables(), words, classes)
    lengths = np.array([6, 0, 2])
    arcs = arcs_of(traits | {"tag": classes[::-1]}, lengths)
    weights = np.random.default_rng(0).random(SIZE)
    assert arcs.scores(weights) == pytest.approx(weights[arcs.features()].sum(axis=1))
    assert len({*zip(arcs.heads, arcs.dependents, strict=True)}) == len(arcs.heads) == 36 + 4
    assert (arcs.features().sum(), tag_features(traits, lengths).sum()) == (454759550, 1307594)


def test_tags_are_guessed_for_words_that_were_left_out():
    features = np.stack([np.arange(300) % 3, 10 + np.arange(300)], 1)
    weights, guesses = fit_tags(features, ["noun", "verb", "mark"] * 100)
    assert guesses.tolist() == likeliest_tags(features, weights).tolist() == [0, 1, 2] * 100
    _, guesses = fit_tags(features[:, 1:], ["noun", "verb", "mark"] * 100)
    assert np.mean(guesses == features[:, 0]) < 0.5  # Nothing carries over, and nothing leaks.


def test_the_trainer_finds_the_odds_of_a_choice():
    def lesson(pick):
        correction = choosing(np.arange(2) == pick, np.zeros(2, int))
        return Lesson(np.array([1]), np.array([[1.0], [0.0]]), correction)

    weights = train(map(lesson, [0, 0, 1, 0, 0] * 200), 1000, 2, rate=0.5)
    assert weights == pytest.approx([0, 2], abs=0.05)  # Four to one is two bits.


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (["a", "b"], "`words` and `heads`"),
        (SimpleNamespace(words=["a", "b"], heads=None), "a head for each word"),
        (SimpleNamespace(words=["a", "b"], heads=[2, 0]), "counted from 0"),
        (SimpleNamespace(words=["a", "b"], heads=[1, 0]), "is no tree"),
        (SimpleNamespace(words=["a", "b", "c"], heads=[1, 0, None]), "is no tree"),
        (SimpleNamespace(words=["a"] * 5, heads=[None, 2, 3, 1, 1]), "is no tree"),
        (SimpleNamespace(words=["a", "b"], heads=[None, [0]]), "is no tree"),
        (SimpleNamespace(words=["a"] * 251, heads=[None] * 251), "over 250 words"),
    ],
)
def test_a_bad_example_is_refused(example, message):
    with pytest.raises(AtomeseError, match=message):
        learn_grammar([["a", "b"]], examples=[example])

"""Scoring parses, and comparing phrases with words."""

from random import Random

import pytest

from atomese import AtomeseError, AtomSpace, Word, observe, read_corpus
from atomese.learning.grammar import Parse, compare_parses, nearest, similarity

WORDS = ["the", "old", "grey", "fat", "cat", "sat", "."]
CHAIN = Parse(WORDS, [(i, i + 1) for i in range(6)], [0.0] * 6, root=5)


def test_parses_are_scored_against_a_treebank(tmp_path):
    rows = zip(["The", *WORDS[1:]], [5, 5, 5, 5, 6, 0, 6], strict=True)
    lines = [
        f"{i}\t{word}\t_\t_\t_\t_\t{head}\tdep\t_\t_\n" for i, (word, head) in enumerate(rows, 1)
    ]
    (tmp_path / "a.conllu").write_text("".join(lines))
    score = compare_parses([CHAIN], gold := read_corpus(tmp_path / "a.conllu"))
    assert (score.undirected, score.directed, score.roots) == (2 / 5, 3 / 6, 1)
    assert score[0] == ("1", 2, 5, 2, 0.4, 1) and score[3] == ("4+", 1, 0, 0, 0, 0)
    assert compare_parses([CHAIN], gold, punctuation=True).undirected == 3 / 6


def test_linkages_have_no_directions_and_may_have_cycles(tmp_path):
    (tmp_path / "a.ull").write_text("a b c\n0 ###LEFT-WALL### 1 a\n1 a 2 b\n2 b 3 c\n1 a 3 c\n")
    ours = Parse(["a", " ", "b", "c"], [(0, 2), (2, 3)], [0, 0], root=2)
    score = compare_parses([ours], read_corpus(tmp_path / "a.ull"))
    assert (score.undirected, score.directed, score.roots) == (4 / 5, None, 0)


@pytest.mark.parametrize(
    ("reference", "message"),
    [([], "one parse for each"), ([Parse(["a"], [], [])], "other words"), (["text"], "a Parse")],
)
def test_a_reference_of_other_sentences_is_refused(reference, message):
    with pytest.raises(AtomeseError, match=message):
        compare_parses([CHAIN], reference)


@pytest.fixture
def replaced(toy_text):
    """A space in which half the uses of "saw" are "zig zag", and "ate" has uses of its own."""
    random = Random(0)
    lines = [" ".join(words) for words in toy_text] + ["we ate well", "they ate late"] * 50
    lines = [line.replace("saw", "zig zag") if random.random() < 0.5 else line for line in lines]
    observe(space := AtomSpace(), map(str.split, lines), level=Word, order=3)
    space.add_streams(map(str.split, lines), level=Word)
    return space


def test_a_phrase_and_the_word_that_it_replaces_find_each_other(replaced):
    for source in (replaced, replaced.streams):
        assert nearest(source, ("zig", "zag"))["word"][0] == "saw"
        assert nearest(source, "saw", max_length=2)["word"][0] == ("zig", "zag")
    assert all(isinstance(word, str) for word in nearest(replaced, "saw")["word"])


@pytest.mark.parametrize("measure", ["cosine", "mi"])
def test_phrases_change_no_similarity_between_words(replaced, measure):
    for other, score, _ in nearest(replaced, "saw", 30, max_length=2, measure=measure):
        assert similarity(replaced, other, "saw", measure=measure) == pytest.approx(score)
    assert similarity(replaced, "zig zag", ["zig", "zag"]) == pytest.approx(1)


def test_a_phrase_needs_its_contexts(replaced):
    with pytest.raises(AtomeseError, match="order=4"):
        nearest(replaced, ("the", "big", "cat"))
    with pytest.raises(KeyError, match="never observed"):
        nearest(replaced, ("zag", "zig"))

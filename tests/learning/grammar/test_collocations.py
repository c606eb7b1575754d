from collections import Counter
from math import log, log2

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ConceptNode, MemberLink, Token, Word, observe
from atomese.learning.grammar import mark_phrases, phrases

TEXT = [
    *(["in", "new", "york", "city", ",", "the", f"thing{k}"] for k in range(6)),
    *(["the", f"end{k}", "in", f"time{k}"] for k in range(6)),
    *[["hapax", "legomenon"]] * 2,
]


def observed(sentences=TEXT, **settings):
    space = AtomSpace()
    observe(space, sentences, level=Word, order=3, **settings)
    return space


@pytest.mark.parametrize("measure", ["dice", "likelihood"])
def test_common_phrases_rank_above_rare_ones_and_hold_no_punctuation(measure):
    found = phrases(observed(), measure=measure, min_count=1)["phrase"]
    assert found[:2] == [("new", "york"), ("york", "city")]
    assert ("hapax", "legomenon") in found and ("city", ",") not in found
    assert phrases(observed(), 1, length=3, measure=measure)["phrase"] == [("new", "york", "city")]


@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c d"]), min_size=1), min_size=1),
    st.integers(2, 3),
)
def test_dice_agrees_with_brute_force(text, length):
    counts = Counter(
        tuple(line[i : i + n]) for line in text for n in (1, 2, 3) for i in range(len(line) - n + 1)
    )
    total, wanted = sum(map(len, text)), {}
    for words, count in counts.items():
        parts = [(counts[words[:k]], counts[words[k:]]) for k in (1, length - 1)]
        if len(words) == length and count > 1 and all(count * total > a * b for a, b in parts):
            wanted[words] = min(2 * count / (a + b) for a, b in parts) * log2(count)
    found = phrases(observed(text), None, length=length)
    assert {words: score for words, _, score in found} == pytest.approx(wanted)
    assert list(found["score"]) == sorted(found["score"], reverse=True)


def test_likelihood_is_g_squared():
    [(_, _, score)] = phrases(observed([["a", "b"]] * 2), measure="likelihood")
    assert score == pytest.approx(2 * (2 * log(2 / 1) + 2 * log(2 / 1)))


def test_marking_changes_no_count():
    before = content(space := observed(lowercase=True))
    links = mark_phrases(space, phrases(space, 1))
    assert links == [MemberLink(Word.sequence("new york"), ConceptNode("set phrases"))]
    assert mark_phrases(space, [("New", "York")]) == links
    assert before.items() <= content(space).items() and len(space) == len(before) + 2


def test_streams_and_characters():
    stream = AtomSpace().add_stream([w for line in TEXT for w in (*line, "\n")], level=Word)
    assert list(phrases(stream, length=3)) == list(phrases(observed(), length=3))
    letters = AtomSpace().add_stream("quit aqua, equip")
    assert phrases(letters, 1)["phrase"] == ["qu"]
    assert mark_phrases(letters.space, ["qu"], level=Token)[0].out[0] == Token("qu")


def test_refusals():
    with refused(ValueError, "order=3"):
        phrases(observed(), length=4)
    with refused(ValueError, "no Word transitions"):
        phrases(AtomSpace())
    with refused(ValueError, "two or more words"):
        mark_phrases(observed(), ["new york"])

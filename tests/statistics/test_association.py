"""Collocates, keywords, dispersion and the statistics of hits, against brute force."""

from collections import Counter
from math import log2

import numpy as np
import pytest
from helpers import refused
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import atomese as am
from atomese import AtomSpace, Token, Word, collocates, keywords
from atomese.statistics.association import dispersion

LINES = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=8), min_size=1, max_size=5)
SIDES = st.sampled_from(["both", "left", "right"])


def stored(lines):
    space = AtomSpace()
    space.add_streams(lines, level=Word)
    return space


def split(*lines):
    return [line.split() for line in lines]


def g2(joint, row, column, total):
    cells = [[joint, row - joint], [column - joint, total - row - column + joint]]
    if row == total or column == total:
        return 0.0
    return chi2_contingency(cells, correction=False, lambda_="log-likelihood").statistic


def around(line, start, end, window, side):
    before = line[max(start - window, 0) : start] if side != "right" else []
    return before + (line[end : end + window] if side != "left" else [])


def rows_of(table):
    return {word: pytest.approx(rest, abs=1e-9) for word, *rest in table}


@pytest.mark.slow
@settings(max_examples=30)
@given(LINES, st.integers(1, 3), SIDES)
def test_every_source_gives_the_collocates_of_brute_force(lines, window, side):
    uses = Counter(word for line in lines for word in line)
    pairs = Counter(
        (word, other)
        for line in lines
        for at, word in enumerate(line)
        for other in around(line, at, at + 1, window, side)
    )
    near = {other: count for (word, other), count in pairs.items() if word == "a"}
    wanted = {}
    for other, count in near.items():
        margins = sum(near.values()), sum(n for pair, n in pairs.items() if pair[1] == other)
        dice = 14 + log2(2 * count / (uses["a"] + uses[other]))
        mi = log2(count * pairs.total() / margins[0] / margins[1])
        wanted[other] = [count, dice, mi, g2(count, *margins, pairs.total())]
    space, counted = stored(lines), AtomSpace()
    am.observe(counted, lines, 2, level=Word, window=window)
    spaced = stored([[each for word in line for each in (word, " ")] for line in lines])
    for arguments in ((space.streams, "a"), (space, "a"), (counted, "a"), (spaced.find('"a"'),)):
        found = collocates(*arguments, window=window, side=side)
        assert wanted == rows_of(found)
        assert list(found["logdice"]) == sorted(found["logdice"], reverse=True)


@settings(max_examples=30)
@given(LINES, st.integers(1, 2), st.booleans())
def test_statistics_look_beside_the_hits_of_a_pattern(lines, length, forward):
    hits = stored(lines).find('"a" []')
    side, direction = ("right", "forward") if forward else ("left", "backward")
    spans = [(line, at) for line in lines for at in range(len(line) - 1) if line[at] == "a"]
    beside = [around(line, at, at + 2, length, side) for line, at in spans]
    wanted = Counter(tuple(run) if length > 1 else run[0] for run in beside if len(run) == length)
    assert (am.successors if forward else am.predecessors)(hits, length=length) == wanted
    assert am.freedom(hits, direction=direction, length=length) == len(wanted)
    for neighbour, count in wanted.items():
        assert am.probability(hits, neighbour, direction=direction) == count / wanted.total()
    near = Counter(word for line, at in spans for word in around(line, at, at + 2, 2, "both"))
    assert {row[0]: row[1] for row in collocates(hits, window=2)} == near


def test_g2_ranks_the_avoided_words_last():
    lines = split(*["a b"] * 5, *["c d"] * 50, "a d", "a e")
    found = collocates(stored(lines), "a", measure="g2")
    assert found["word"] == ["b", "e", "d"]
    assert found["g2"][2] > 0 > found["mi"][2]
    assert collocates(stored(lines), "a", min_count=2)["word"] == ["b"]
    assert not collocates(stored(lines), "unseen")


@pytest.mark.slow
@given(LINES, LINES)
def test_keywords_match_brute_force(lines, other_lines):
    ours, theirs = (Counter(w for line in each for w in line) for each in (lines, other_lines))
    am.observe(reference := AtomSpace(), other_lines, 1, level=Word)
    found = keywords(stored(lines).streams, reference)
    wanted = {}
    for word, both in (ours + theirs).items():
        ratio = (ours[word] or 0.5) / ours.total() / ((theirs[word] or 0.5) / theirs.total())
        evidence = g2(ours[word], both, ours.total(), ours.total() + theirs.total())
        wanted[word] = [ours[word], theirs[word], evidence, log2(ratio)]
    assert wanted == rows_of(found)
    signs = np.sign(found["count"] * theirs.total() - found["reference_count"] * ours.total())
    assert list(signs * found["g2"]) == sorted(signs * found["g2"], reverse=True)


def test_keywords_compare_the_surroundings_of_hits():
    space = stored(split("he rode far", "he rode", "she sang far", "she sang"))
    found = keywords(space.find('"she"'), space.find('"he"'))
    assert found["word"] == ["sang", "far", "rode"]


def test_a_tokenizer_gives_its_stored_text_in_any_case():
    tokenizer = am.learn(["the cat sat", "the dog sat", "a cat ran"] * 5)
    assert set(collocates(tokenizer, "Cat")["word"]) == {"the", "a", "sat", "ran"}
    tokenizer.add_text(["The dog ran a cat"])
    assert set(collocates(tokenizer, "The")["word"]) == {"dog", "ran", "a", "cat"}
    assert am.successors(tokenizer.space.streams, "The") == {"dog": 1}
    assert keywords(stored(split("The dog ran A cat")), tokenizer)["g2"].max() < 1e-9


def test_dispersion_is_over_files(tmp_path):
    texts = {"a.txt": "the cat sat\nthe cat ran\n", "b.txt": "the dog sat\n"}
    tokenizer = am.learn(["the cat sat", "the dog sat", "a cat ran"] * 5)
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
        tokenizer.add_text(am.read_corpus(tmp_path / name))
    rows = rows_of(dispersion(tokenizer, ["The", "cat", "dog", "sat"]))
    wanted = {"the": [3, 2, 0], "cat": [2, 1, 1 / 3], "dog": [1, 1, 2 / 3], "sat": [2, 2, 1 / 6]}
    assert wanted == rows
    assert dispersion(tokenizer)["word"] == ["the", "cat", "sat", "dog", "ran"]
    assert dispersion(tokenizer, "bird")[0][:3] == ("bird", 0, 0)


def test_ints_and_characters_keep_their_form():
    assert collocates(AtomSpace().add_stream([10, 2, 10, 3]), 10, window=1)["word"] == [2, 3]
    assert collocates(AtomSpace().add_stream("abac"), "a", side="right", window=1)[0][0] == "b"


def test_mistakes_are_refused():
    space = stored(split("a b c"))
    hits = space.find('"a"')
    am.observe(counted := AtomSpace(), split("a b c"), 2, level=Word)
    for call, cause in (
        (lambda: collocates(space), "a word to look around"),
        (lambda: collocates(hits, "a"), "concordance alone"),
        (lambda: collocates(space, ("a", "b")), "occurrences"),
        (lambda: collocates(space, "a b"), "concordance"),
        (lambda: collocates(counted, "a", window=3), "window=None"),
        (lambda: collocates(AtomSpace(), "a"), "has no"),
        (lambda: keywords(space, AtomSpace()), "has no Word"),
        (lambda: keywords(space.find('"z"'), space), "no words around"),
        (lambda: dispersion(counted), "no streams"),
        (lambda: am.freedom(hits, level=Token), "level Word"),
        (lambda: am.freedom(hits, "a"), "itself the context"),
        (lambda: am.contexts(hits), "itself the context"),
        (lambda: am.freedom(space.streams), "give a context"),
        (lambda: am.freedom(hits, length=2**30), "sample"),
    ):
        with refused(Exception, cause):
            call()


def test_a_tokenizers_space_gives_its_stored_text_as_the_tokenizer_does():
    lines = ["the dog saw the cat", "then the cat ran home", "the dog ran too"] * 20
    tokenizer = am.learn(lines)
    tokenizer.add_text(["the dog flew far away"])
    word = tokenizer.space.streams[0][0].token.name
    wanted = list(collocates(tokenizer, word, window=3))
    assert wanted and list(collocates(tokenizer.space, word, window=3)) == wanted


def test_a_phrase_or_a_concordance_in_the_wrong_place_is_refused_with_the_way_out():
    space = stored(split("dead souls again"))
    with pytest.raises(ValueError, match="pass its concordance"):
        collocates(space, "dead souls")
    with pytest.raises(TypeError, match="count_by"):
        dispersion(space.find('"dead"'))

"""Observed atoms, counts kept on SequenceLinks alone, and streams all give the same answers."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import atomese as am
from atomese import AtomSpace, EvaluationLink, LinkTypeNode, ListLink, SequenceLink, Token, Word
from atomese.atoms.access import reading
from atomese.statistics.profiles.blended import BLENDED_MEASURES
from atomese.statistics.readers import counts_of

ORDER = 4
# A line of one symbol leaves no trace in the transitions.
LINES = st.lists(st.text("abc", min_size=3, max_size=8), min_size=1, max_size=4)
LEVELS = st.sampled_from([Token, Word])


def node(symbols, level):
    if level is Token or len(symbols) == 1:
        return level(symbols)
    return level.sequence(" ".join(symbols))


def grams(lines, n):
    return Counter(line[at : at + n] for line in lines for at in range(len(line) - n + 1))


def count_on_links(space, lines, level, every_split=False):
    for n in range(2, ORDER + 1):
        for gram, count in grams(lines, n).items():
            for cut in range(1, n) if every_split else {1, n - 1}:
                parts = ListLink(node(gram[:cut], level), node(gram[cut:], level))
                space.add(SequenceLink(node(gram, level), parts)).increment(count)
    return space


def observed(lines, level, **options):
    space = AtomSpace()
    am.observe(space, map(list, lines), ORDER, level=level, **options)
    return space


def answers(source, level):
    def spelled(text):
        return text if level is Token else tuple(text)

    exact = []
    close = []
    for left, right in (("a", "b"), ("a", "bc"), ("ab", "ca"), ("c", "abb")):
        sides = spelled(left), spelled(right)
        close.append(am.mutual_information(source, *sides, level=level))
        close.append(am.probability(source, *sides, level=level))
        close.append(am.entropy(source, sides[0], length=len(right), level=level))
        for beside in (am.successors, am.predecessors):
            exact.append(list(beside(source, sides[0], length=len(right), level=level).items()))
    for n in (1, 2, 3):
        table = am.contexts(source, n, min_count=2, level=level)
        exact += table["context"], list(am.transition_counts(source, n, level=level))
        close += [value for row in table for value in row[1:]]
    for measure in ("freedom", "mi", *BLENDED_MEASURES):
        close += list(am.profile(source, spelled("abcab"), measure, n=2, level=level))
    pairs = am.pair_counts(source, level=level)
    exact += pairs.most_common(), pairs["a", "b"], pairs.get(("c", "c")), pairs.total()
    return exact, [*close, pairs.mi("a", "b"), pairs.mi("b", "c")]


def assert_same_answers(source, other, level):
    exact, close = answers(source, level)
    wanted_exact, wanted_close = answers(other, level)
    assert exact == wanted_exact
    np.testing.assert_allclose(close, wanted_close, atol=1e-12)


@pytest.mark.slow
@settings(max_examples=15)
@given(LINES, LINES, LEVELS, st.booleans())
def test_counts_on_links_alone_answer_as_observed_ones(lines, more, level, every_split):
    by_hand = count_on_links(AtomSpace(), lines, level, every_split)
    assert_same_answers(by_hand, observed(lines, level), level)
    count_on_links(by_hand, more, level, every_split)
    assert_same_answers(by_hand, observed(lines + more, level), level)


def test_a_count_added_to_an_observed_link_reaches_longer_neighbours():
    space = count_on_links(observed(["abc"], Token), ["abc", "abd"], Token)
    assert am.successors(space, "a", length=2) == {"bc": 2, "bd": 1}


def test_a_link_that_is_no_join_counts_for_no_sequence():
    space = observed(["abc"], Token)
    space.add(SequenceLink(Token("abc"), ListLink(Token("x"), Token("y")))).increment(9)
    assert am.successors(space, "a", length=2) == {"bc": 1}


@reading
def tables(source, level, window):
    reader = counts_of(source, level, 3)
    words, counts, _ = reader.vocabulary()
    pairs = reader.pairs(window)
    rows, totals = reader.ngrams(3)
    paired = zip(words.spell(pairs.lefts), words.spell(pairs.rights), strict=True)
    return (
        list(zip(words, counts.tolist(), strict=True)),
        dict(zip(map("".join, paired), pairs.counts.tolist(), strict=True)),
        {"".join(words.spell(row)): total for row, total in zip(rows, totals, strict=True)},
    )


@given(LINES, LEVELS, st.sampled_from([None, 3]))
def test_the_vocabulary_numbers_the_pairs_and_the_ngrams(lines, level, window):
    words = sorted(grams(lines, 1).items(), key=lambda item: (-item[1], item[0]))
    spans = (gram for n in range(2, (window or 1) + 2) for gram in grams(lines, n).elements())
    wanted = words, Counter(span[0] + span[-1] for span in spans), grams(lines, 3)
    space = observed(lines, level, window=window)
    space.add_streams(map(list, [*lines, "xab"]), level=level)
    assert tables(space, level, window) == wanted
    assert tables(space.streams, level, window) != wanted
    space.remove_stream(list(space.streams)[-1])
    assert tables(space.streams, level, window) == wanted


@pytest.mark.parametrize(("label", "window"), [("nearest-neighbor", None), ("window-2", 2)])
def test_words_that_only_pairs_count_are_in_the_vocabulary(label, window):
    space = AtomSpace()
    space.add(EvaluationLink(LinkTypeNode(label), Word("a"), Word("b"))).increment(4)
    count = 4 // (window or 1)
    assert tables(space, Word, window) == ([("a", count), ("b", count)], {"ab": 4}, {})

import math
from collections import Counter

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

import atomese
from atomese import (
    AtomSpace,
    ChoiceLink,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SequenceLink,
    Token,
    Word,
    contexts,
    freedom,
    observe,
    pair_counts,
    profile,
    successors,
)

ORDER = 4
SYMBOLS = {Token: "ab 🐈", Word: ["a", "a b", "b\\", "", "\\ "]}


@st.composite
def corpora(draw):
    """A level, its lines, and a space or a stream that holds them."""
    level = draw(st.sampled_from([Token, Word]))
    line = st.lists(st.sampled_from(SYMBOLS[level]), max_size=9).map(tuple)
    lines = [tuple(SYMBOLS[level][:2]), *draw(st.lists(line, max_size=4))]
    space = AtomSpace()
    if draw(st.booleans()):
        return (
            level,
            lines,
            space.add_stream([s for each in lines for s in (*each, "\n")], level=level),
        )
    observe(space, lines, ORDER, level=level, window=3)
    return level, lines, space


def grams(lines, n):
    return Counter(line[i : i + n] for line in lines for i in range(len(line) - n + 1))


def beside(lines, context, direction, length=1, prune=0):
    found, n = Counter(), len(context)
    for gram, count in grams(lines, n + length).items():
        own, other = (
            (gram[:n], gram[n:]) if direction == "forward" else (gram[length:], gram[:length])
        )
        found[other] += count * (own == context)
    return {
        other: count
        for other, count in found.items()
        if count and count >= prune * max(found.values())
    }


def mi(lines, left, right):
    table = grams(lines, len(left + right))
    if not table[left + right]:
        return -math.inf
    before = sum(beside(lines, left, "forward", len(right)).values())
    after = sum(beside(lines, right, "backward", len(left)).values())
    return math.log2(table[left + right] * table.total() / (before * after))


FORMULAS = {
    "freedom": len,
    "power_sum": lambda counts: sum(n**2.5 for n in counts),
    "norm": lambda counts: sum(n**2.5 for n in counts) ** 0.4,
    "entropy": lambda counts: sum(map(math.log2, counts)),
    "weighted_entropy": lambda counts: sum(n * math.log2(n) for n in counts),
    "branching_entropy": lambda counts: (
        -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts)
    ),
}
directions = st.sampled_from(["forward", "backward"])


def sequences(level, longest):
    return st.lists(st.sampled_from(SYMBOLS[level]), min_size=1, max_size=longest).map(tuple)


@pytest.mark.slow
@given(corpora(), st.data(), directions, st.integers(1, 2), st.sampled_from([0, 0.6]))
def test_one_context_matches_brute_force(corpus, data, direction, length, prune):
    level, lines, space = corpus
    context, other = data.draw(sequences(level, 2)), data.draw(sequences(level, 2))
    wanted = beside(lines, context, direction, length, prune)
    options = {"level": level, "length": length, "prune": prune}
    listing = atomese.successors if direction == "forward" else atomese.predecessors
    key = "".join if level is Token or length == 1 else tuple
    assert listing(space, context, **options) == {key(k): n for k, n in wanted.items()}
    for name, formula in FORMULAS.items():
        power = {"p": 2.5} if name in ("power_sum", "norm") else {}
        found = getattr(atomese, name)(space, context, direction=direction, **options, **power)
        assert found == pytest.approx(formula(wanted.values()))
    near = beside(lines, context, direction, len(other))
    chance = near.get(other, 0) / sum(near.values()) if near else math.nan
    found = atomese.probability(space, context, other, direction=direction, level=level)
    assert found == pytest.approx(chance, nan_ok=True)
    assert atomese.mutual_information(space, context, other, level=level) == pytest.approx(
        mi(lines, context, other)
    )


@given(
    corpora(),
    st.data(),
    directions,
    st.integers(1, 3),
    st.sampled_from([*FORMULAS, "mi", "probability"]),
)
def test_profiles_match_brute_force(corpus, data, direction, n, measure):
    level, lines, space = corpus
    text, forward = data.draw(sequences(level, 8) | st.sampled_from(lines)), direction == "forward"

    def at(gap):
        start = gap - n + 1 if forward else gap + 1
        if start < 0 or start + n > len(text):
            return math.nan
        context, near = text[start : start + n], beside(lines, text[start : start + n], direction)
        if measure in FORMULAS:
            return FORMULAS[measure](near.values())
        if not 0 <= gap < len(text) - 1:
            return math.nan
        other = (text[gap + forward],)
        if measure == "mi":
            return mi(lines, *((context, other) if forward else (other, context)))
        return near.get(other, 0) / sum(near.values()) if near else math.nan

    ahead, gaps = 1 if forward else -1, range(len(text) - 1)
    for function, formula in (
        (profile, at),
        (atomese.drop, lambda gap: at(gap) - at(gap + ahead)),
        (atomese.peak, lambda gap: 2 * at(gap) - at(gap + 1) - at(gap - 1)),
    ):
        found = function(space, text, measure, n=n, direction=direction, level=level, p=2.5)
        np.testing.assert_allclose(found, [formula(gap) for gap in gaps], atol=1e-9)


@given(corpora(), st.integers(1, 3), st.integers(1, 2))
def test_the_context_table_matches_brute_force(corpus, n, min_count):
    level, lines, space = corpus
    frame = contexts(space, n, min_count=min_count, level=level).to_pandas()
    key = "".join if level is Token or n == 1 else tuple
    assert {row.context: row[2:6] for row in frame.itertuples()} == {
        key(gram): (
            count,
            len(after := beside(lines, gram, "forward")),
            len(beside(lines, gram, "backward")),
            pytest.approx(FORMULAS["branching_entropy"](after.values())),
        )
        for gram, count in grams(lines, n).items()
        if count >= min_count
    }


@given(corpora(), st.sampled_from([None, 3]))
def test_pairs_match_brute_force(corpus, window):
    level, lines, space = corpus
    wanted = Counter(
        (line[i], right)
        for line in lines
        for i in range(len(line))
        for right in line[i + 1 : i + 1 + (window or 1)]
    )
    pairs = pair_counts(space, level=level, window=window)
    assert dict(pairs) == wanted and pairs.total() == wanted.total()
    for left, right, count, found in pairs.table():
        sums = [
            sum(n for pair, n in wanted.items() if pair[side] == token)
            for side, token in enumerate((left, right))
        ]
        assert (
            found
            == pairs.mi(left, right)
            == pytest.approx(math.log2(count * wanted.total() / math.prod(sums)))
        )
    assert pairs["a", "?"] == 0 and pairs.mi("a", "?") == -math.inf


def split(head, left, right):
    return SequenceLink(head, ListLink(left, right))


def test_links_added_and_removed_by_hand_count_at_once():
    observe(space := AtomSpace(), "ab", order=2)
    pairs, link = pair_counts(space), split(Token("ac"), Token("a"), Token("c"))
    assert profile(space, "ab").tolist() == [1] and len(pairs) == 1
    space.add(link)
    space.add(EvaluationLink(LinkTypeNode("nearest-neighbor"), Token("b"), Token("a"))).increment(3)
    assert successors(space, "a") == {"b": 1, "c": 0} and atomese.power_sum(space, "a", 0) == 1
    assert profile(space, "ab").tolist() == [2] and pairs.probability("b", "a") == 0.75
    space.remove(link)
    assert freedom(space, "a") == 1


def test_only_true_joins_of_one_level_are_transitions():
    space, a, b = AtomSpace(), Token("a"), Token("b")
    for term in (
        split(Token("ax"), a, Token("x")),
        split(Word.sequence("a x"), Word("a"), Word("x")),
        split(Token("ba"), a, b),
        split(Token("abc"), a, b),
        split(Token("a"), a, Token("")),
        split(Token("ab"), a, Word("b")),
        split(Word("a b"), Word("a"), Word("b")),
        split(Word.sequence("a b c"), Word("a"), Word("b c")),
        SequenceLink(Token("ab"), ChoiceLink(ListLink(a, b))),
        EvaluationLink(LinkTypeNode("SequenceLink"), ListLink(Token("ab"), ListLink(a, b))),
    ):
        space.add(term)
    assert successors(space, "a") == {"x": 0} == successors(space, "a", level=Word)
    space.add(split(Token("ayz"), a, Token("yz"))).out[0].increment(4)
    assert successors(space, "a", length=2) == {"yz": 4} and freedom(space, "x" * 99) == 0


@pytest.mark.parametrize("level", [Token, Word])
def test_a_refusal_says_how_to_read_pairs_that_were_counted_by_hand(level):
    space, label = AtomSpace(), LinkTypeNode("nearest-neighbor")
    for left, right in ("ab", "ba"):
        space.add(EvaluationLink(label, level(left), level(right))).increment()
    advice = rf"`pair_counts\(space, level={level}\)`"
    for asked in (Token, Word):
        with refused(ValueError, advice):
            atomese.mutual_information(space, "a", "b", level=asked)
    with refused(ValueError, advice):
        pair_counts(space, level=Word if level is Token else Token)
    assert pair_counts(space, level=level).mi("a", "b") == 1


def test_there_are_no_silent_zeros():
    space = AtomSpace()
    space.add_stream("abc")
    for statistic in (
        lambda: freedom(space, "a"),
        lambda: pair_counts(space),
        lambda: contexts(space),
        lambda: profile(space, "ab"),
    ):
        with refused(ValueError, "no Token .* it holds .* 1 stream"):
            statistic()
    observe(space, "abc", order=2)
    observe(space, [["of", "the", "cat"]], level=Word, order=3)
    assert freedom(space, "z") == 0 and freedom(space, Word("of")) == 1
    for statistic, cause in (
        (lambda: freedom(space, "ab"), "order=2"),
        (lambda: freedom(space, "a", length=2), "order=2"),
        (lambda: pair_counts(space, window=4), "window=None"),
        (lambda: freedom(space, "of the", level=Word), "tuple"),
        (
            lambda: freedom(space, "a", level=Token.subtype("Phone")),
            "Token observed to order 2.*level=Token",
        ),
    ):
        with refused(ValueError, cause):
            statistic()


def test_a_stream_statistic_follows_appends_and_ignores_the_space():
    observe(space := AtomSpace(), "ax ay az", order=2)
    stream = space.add_stream("ab")
    pairs = pair_counts(stream)
    assert (freedom(stream, "a"), len(pairs)) == (1, 1)
    stream.append("ac")
    assert (freedom(stream, "a"), len(pairs), freedom(stream[2:], "a")) == (2, 3, 1)


def test_nodes_that_were_never_observed_are_no_contexts():
    observe(space := AtomSpace(), "ab", order=2)
    before = list(contexts(space))
    space.add_stream("xyz")
    assert list(contexts(space)) == before

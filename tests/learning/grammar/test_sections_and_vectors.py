from collections import Counter, defaultdict
from math import log2, sqrt

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    Token,
    Word,
    observe,
    pair_counts,
)
from atomese.learning.grammar import (
    Connector,
    ConnectorDir,
    ConnectorSeq,
    Parse,
    Parser,
    Section,
    count_sections,
    nearest,
    parse,
    sections,
    similarity,
    word_classes,
)

texts = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=7), min_size=1, max_size=6)


def observed(sentences, window=3, **settings):
    space = AtomSpace()
    observe(space, sentences, level=Word, order=2, window=window, **settings)
    return space


def disjuncts_of(parses):
    found = defaultdict(Counter)
    for each in parses:
        for i, word in enumerate(each.words):
            partners = sorted(a + b - i for a, b in each.edges if i in (a, b))
            found[word][tuple((each.words[j], "-+"[j > i]) for j in partners)] += 1
    return found


def test_each_repeated_word_has_its_own_connectors():
    words = ["we", "can", "open", "a", "can"]
    pairs = pair_counts(space := observed([words], window=4), level=Word, window=4)
    assert (pairs.total(), pairs["can", "can"], pairs["we", "can"]) == (10, 1, 2)
    edges = {(0, 1), (1, 2), (2, 4), (3, 4)}
    count_sections(space, parse(space, words, scorer=lambda _, i, j: float((i, j) in edges)))
    assert sections(space, "can") == {
        (("we", "-"), ("open", "+")): 1,
        (("open", "-"), ("a", "-")): 1,
    }
    connector = Connector(Word("can"), ConnectorDir("+"))
    assert space[Section(Word("we"), ConnectorSeq(connector))].count == 1
    assert space[ConnectorSeq(connector)].count == 2 and space[connector].count == 3


@given(texts, st.booleans())
def test_sections_agree_with_brute_force(text, maximal):
    parses = Parser(space := observed(text), maximal=maximal).parse_batch(text)
    before = content(space)
    count_sections(space, parses[:1])
    count_sections(space, iter(parses[1:]))
    for word, wanted in disjuncts_of(parses).items():
        assert sections(space, word) == wanted
    assert before.items() <= content(space).items()


def test_unseen_words_spaces_and_case_in_sections():
    space = observed([["a", "b"]], lowercase=True)
    count_sections(space, parse(space, ["A", " ", "Zzz", " ", "b"]))
    assert sections(space, "ZZZ") == {(("a", "-"), ("b", "+")): 1}
    assert space[Word("zzz")].count == 0 and Word(" ") not in space
    assert sections(space, "never") == {}


def test_a_streams_sections_are_those_of_its_lines():
    text = [["a", "b", "c"], ["d", "b", "c"]]
    stream = AtomSpace().add_stream([*text[0], "\n", *text[1]], level=Word)
    before, space = content(stream.space), observed(text, window=6)
    count_sections(space, Parser(space).parse_batch(text))
    for _ in range(2):
        assert sections(stream, "b") == sections(space, "b")
        for by in ("sections", "window", "neighbours"):
            assert list(nearest(stream, "a", by=by)) == list(nearest(space, "a", by=by))
    assert content(stream.space) == before


def test_sections_of_other_shapes_are_passed_over():
    space = observed([["a", "b"]])
    count_sections(space, parse(space, ["a", "b"]))
    for disjunct in (
        ListLink(),
        ConnectorSeq(Word("b")),
        ConnectorSeq(Connector(ListLink(), Word("b"))),
    ):
        space.add(Section(Word("a"), disjunct)).increment()
    space.add(Section(Word("a"))).increment()
    assert sections(space, "a") == {(("b", "+"),): 1}


@pytest.mark.parametrize("edge", [(0, 3), (1, 0), (-1, 0), (0, 2), (0, 1, 2), (0, "x")])
def test_a_parse_with_a_wrong_edge_writes_nothing(edge):
    before = content(space := observed([["a", "b"]]))
    with refused(ValueError, "positions of two words"):
        count_sections(space, [parse(space, ["a", "b"]), Parse(["x", "y", " "], [edge], [0.0])])
    assert content(space) == before


def vectors_of(space, text, by):
    """Return each word's counts and its MI, by context."""
    counts, mi = defaultdict(Counter), defaultdict(dict)
    if by == "sections":
        counts = disjuncts_of(parses := Parser(space).parse_batch(text))
        count_sections(space, parses)
        sums = sum(counts.values(), Counter())
        for word, row in counts.items():
            mi[word] = {d: log2(n * sums.total() / row.total() / sums[d]) for d, n in row.items()}
    else:
        pairs = pair_counts(space, level=Word, window=3 if by == "window" else None)
        for (a, b), count in pairs.items():
            counts[a][b, "+"] = counts[b][a, "-"] = count
            mi[a][b, "+"] = mi[b][a, "-"] = pairs.mi(a, b)
    return counts, mi


def dot(one, other):
    return sum(x * other[key] for key, x in one.items() if x > 1e-9 and other.get(key, 0) > 1e-9)


@given(texts, st.sampled_from(["neighbours", "window", "sections"]))
def test_similarities_and_nearest_words_agree_with_brute_force(text, by):
    counts, mi = vectors_of(space := observed(text), text, by)
    words = sorted({word for line in text for word in line})
    sums = {u: sum(dot(counts[u], counts[w]) for w in words) for u in words}

    def cosine(u, w):
        return dot(mi[u], mi[w]) / (sqrt(dot(mi[u], mi[u]) * dot(mi[w], mi[w])) or 1)

    def symmetric(u, w):
        shared = dot(counts[u], counts[w])
        return log2(shared * sum(sums.values()) / sums[u] / sums[w]) if shared else -float("inf")

    u = words[0]
    for measure, formula, nothing in (("cosine", cosine, 0), ("mi", symmetric, -float("inf"))):
        for w in words:
            assert similarity(space, u, w, measure=measure, by=by) == pytest.approx(formula(u, w))
        ranked = sorted(
            (formula(u, w) for w in words[1:] if formula(u, w) != nothing), reverse=True
        )
        found = nearest(space, u, 2, measure=measure, by=by)
        assert list(found["similarity"]) == pytest.approx(ranked[:2])
        assert [formula(u, w) for w in found["word"]] == pytest.approx(ranked[:2])


def test_nearest_filters_lowercases_and_follows_writes():
    text = [["a", "cat"], ["a", "dog"], ["a", "dog"], ["it", "ran"]]
    space = observed(text, lowercase=True)
    assert list(nearest(space, "CAT")) == [("dog", 1.0, 2)] == list(nearest(space, Word("cat")))
    assert not len(nearest(space, "dog", min_count=2)) and not len(nearest(space, "dog", 0))
    observe(space, [["a", "fox"]], level=Word, order=2, window=3, lowercase=True)
    assert nearest(space, "cat")["word"] == ["dog", "fox"]


def test_pairs_counted_by_hand_are_enough():
    space = AtomSpace()
    for left, right in ("ax", "ay", "bz"):
        space.add(
            EvaluationLink(LinkTypeNode("nearest-neighbor"), Word(left), Word(right))
        ).increment()
    assert similarity(space, "x", "y") == 1 and parse(space, ["a", "x"]).edges == [(0, 1)]


def test_refusals():
    space = observed([["a", "b"]], window=None)
    with refused(KeyError, "never observed"):
        similarity(space, "a", "zzz")
    with refused(TypeError, "a token must be a str or a Word"):
        nearest(space, 1)
    for options, message in (
        ({"by": "window"}, "without a window"),
        ({"by": "sections"}, "count_sections"),
        ({"measure": "dot"}, "one of"),
    ):
        with refused(ValueError, message):
            nearest(space, "a", **options)
    with refused(TypeError, "a parse must be a Parse"):
        count_sections(space, [["a", "b"]])


@pytest.mark.parametrize("name", ["", "BA"])
def test_only_one_character_is_lowercased_into_a_token(name):
    observe(space := AtomSpace(), "ab\ncb", order=3, lowercase=True)
    classes = word_classes(space, 2, level=Token)
    assert "A" in classes and name not in classes
    with refused(KeyError, "never observed"):
        nearest(space, name, level=Token)


def test_a_stream_without_line_breaks_is_parsed_by_sentence():
    sentences = ["cats", "eat", "fish", "."] * 600
    stream = AtomSpace().add_stream(sentences, level=Word)
    assert sections(stream, "cats").total() == 600
    assert not any((".", "-") in disjunct for disjunct in sections(stream, "cats"))

import pickle
from collections import Counter
from functools import cache
from itertools import combinations, pairwise
from math import comb

import networkx as nx
import numpy as np
import pytest
from helpers import ODD_NAMES, content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, Token, Word, observe, pair_counts, read_corpus
from atomese.learning.grammar import Parse, Parser, parse

TEXT = [
    f"the {subject} {verb} a {thing} .".split()
    for subject in ("cat", "dog", "fox")
    for verb in ("saw", "ate")
    for thing in ("fish", "bird")
]


def observed(sentences=TEXT, **settings):
    space = AtomSpace()
    observe(space, sentences, level=Word, **{"order": 2, "window": 6} | settings)
    return space


def cross(one, other):
    (a, b), (c, d) = sorted((one, other))
    return a < c < b < d


@cache
def all_trees(n):
    return [
        edges
        for edges in combinations(combinations(range(n), 2), n - 1)
        if not any(cross(*two) for two in combinations(edges, 2))
        and (n == 1 or (nx.is_tree(graph := nx.Graph(edges)) and len(graph) == n))
    ]


@st.composite
def scored(draw):
    n = draw(st.integers(1, 6))
    return n, {edge: draw(st.integers(-9, 9)) for edge in combinations(range(n), 2)}


def by_table(scores, **options):
    return Parser(AtomSpace(), scorer=lambda words, i, j: scores[i, j], **options)


@given(scored())
def test_the_tree_is_the_best_of_all_planar_trees(case):
    n, scores = case
    found = by_table(scores).parse(["w"] * n)
    assert tuple(found.edges) in all_trees(n)
    assert found.score == max(sum(map(scores.get, tree)) for tree in all_trees(n))
    assert found.scores == [scores[edge] for edge in found.edges]


@given(scored())
def test_the_distribution_counts_every_tree_once(case):
    n, scores = case
    totals = Counter(sum(map(scores.get, tree)) for tree in all_trees(n))
    assert list(by_table(scores).score_distribution(["w"] * n, step=1)) == sorted(totals.items())


@given(scored(), st.sampled_from([None, 0]))
def test_the_maximal_graph_adds_the_best_edges_that_cross_none(case, least):
    n, scores = case
    tree = by_table(scores).parse(["w"] * n).edges
    edges = set(tree)
    for edge in sorted(scores, key=lambda edge: -scores[edge]):
        if (least is None or scores[edge] > least) and not any(cross(edge, e) for e in edges):
            edges.add(edge)
    found = by_table(scores, maximal=True, min_score=least).parse(["w"] * n)
    assert found.edges == sorted(edges) and found.extra == sorted(edges.difference(tree))


def test_the_distribution_of_a_long_sentence_has_all_its_trees():
    parser, words = Parser(observed()), [word for line in TEXT[:4] for word in line]
    table, n = parser.score_distribution(words), len(words)
    assert table["trees"].sum() == pytest.approx(comb(3 * n - 3, n - 1) / (2 * n - 1))
    step = np.diff(table["score"]).min()
    assert table["score"][-1] == pytest.approx(parser.parse(words).score, abs=n * step / 2)
    assert list(parser.score_distribution([])) == [(0, 1)]
    with refused(ValueError, "step must be"):
        parser.score_distribution(words, step=0)


def test_the_mi_scorer_gives_the_pair_table_and_puts_unseen_pairs_last():
    space, words = observed(), ["the", "cat", "zzz", "fish"]
    scores, pairs = (
        Parser(space, scorer="mi").edge_scores(words),
        pair_counts(space, level=Word, window=6),
    )
    assert scores[0, 1] == scores[1, 0] == pairs.mi("the", "cat")
    assert scores[1, 3] == pairs.mi("cat", "fish")
    assert scores[0, 2] < pairs.arrays().mi.min() and np.isnan(scores[2, 2])


@pytest.mark.parametrize("scorer", ["mi", "dependency"])
def test_an_unseen_pair_is_judged_by_its_classes(scorer):
    space = observed([["a", "x"], ["b", "y"], ["b", "x"], ["c", "z"]] * 5)
    classes, words = {"a": 1, "b": 1, "x": 2, "y": 2, "c": 3, "z": 4}, ["a", "y", "z"]
    plain, helped = (
        Parser(space, scorer=scorer, classes=c).edge_scores(words) for c in (None, classes)
    )
    assert (helped - plain)[0, 1] > (helped - plain)[0, 2]


def test_function_words_hang_from_their_heads_in_either_word_order():
    random = np.random.default_rng(0)
    text = [
        ["the", f"n{a}", f"v{b}", "the", f"n{c}"] for a, b, c in random.integers(400, size=(300, 3))
    ]
    assert parse(observed(text), text[0]).edges == [(0, 1), (1, 2), (2, 4), (3, 4)]
    mirrored = [line[::-1] for line in text]
    edges = parse(observed(mirrored), mirrored[0]).edges
    assert [edge for edge in edges if {1, 4} & set(edge)] == [(0, 1), (3, 4)]


@pytest.mark.parametrize("scorer", ["mi", "dependency"])
def test_unseen_words_keep_their_places_and_nothing_is_written(scorer):
    space = observed([["a", "b"]])
    before, found = content(space), parse(space, ["a", "zzz", "b"], scorer=scorer)
    assert found.words == ["a", "zzz", "b"] and tuple(found.edges) in all_trees(3)
    assert parse(space, list("uvwxyz"), scorer=scorer).edges == list(pairwise(range(6)))
    assert content(space) == before


def test_separators_keep_their_places_and_take_no_edge():
    space = observed()
    plain, spaced = (
        parse(space, ["the", "cat", "ate"]),
        parse(space, ["the", " ", "cat", " ", "ate"]),
    )
    assert spaced.edges == [(2 * i, 2 * j) for i, j in plain.edges]
    assert spaced.to_conllu() == plain.to_conllu() and str(spaced) == str(plain)


def test_a_batch_is_its_sentences_one_by_one(monkeypatch):
    monkeypatch.setattr("atomese.learning.grammar.parsing.BATCH_EDGES", 40)
    parser, text = (
        Parser(observed(), maximal=True),
        [[], ["one"], *TEXT, [" "], ["a", " ", "b"], []],
    )
    assert parser.parse_batch(iter(text)) == [parser.parse(words) for words in text]
    assert parser.parse_batch([]) == []


def test_a_very_long_run_is_parsed_in_parts_that_join_into_one_tree():
    found = parse(observed(), TEXT[0] * 350)
    assert nx.is_tree(found.to_networkx()) and found.edges == sorted(found.edges)
    assert found.heads().count(None) == 1


def test_a_parser_follows_writes():
    parser = Parser(space := observed(), scorer="mi")
    before = parser.parse(["fish", "cat"]).score
    observe(space, [["fish", "cat"]] * 9, level=Word, order=2, window=6)
    assert (
        before
        < parser.parse(["fish", "cat"]).score
        == pair_counts(space, level=Word, window=6).mi("fish", "cat")
    )


def test_streams_lowercase_and_other_levels():
    words = [word for line in TEXT for word in line]
    stream = AtomSpace().add_stream(words, level=Word)
    assert parse(stream, stream[:6]) == parse(observed([words]), words[:6])
    assert parse(stream, words[:6], window=2) == parse(observed([words], window=2), words[:6])
    shouted = parse(observed(lowercase=True), [word.upper() for word in TEXT[0]])
    assert shouted.scores == parse(observed(), TEXT[0]).scores and shouted.words[0] == "THE"
    assert len(parse(AtomSpace().add_stream("a cat sat"), "a cat").edges) == 4


@pytest.mark.parametrize("settings", [{"window": None}, {"min_count": 3}, {"min_count": 99}])
def test_spaces_without_a_window_or_pruned_still_parse(settings):
    found = parse(observed(**settings), TEXT[0])
    assert tuple(found.edges) in all_trees(6) and np.isfinite(found.score)


def test_it_prints_as_arcs():
    found = Parse(["ねこ", "eats", "a", "fish"], [(0, 1), (1, 3), (2, 3)], [1.0, 2.0, 3.0])
    drawn = ["     root", "      ├─────>╮", " ╭<───┤   ╭<─┤", "ねこ eats a fish"]
    assert str(found).splitlines() == drawn
    assert len(repr(parse(observed(), ["long" * 99] * 99))) < 500
    assert "\x1b" not in str(parse(observed(), ["\x1b[2J", "x"]))


def test_it_exports_to_conllu_and_networkx(tmp_path):
    found = parse(observed(), TEXT[0], maximal=True)
    rows = [line.split("\t") for line in found.to_conllu().splitlines()[1:-1]]
    tree = {tuple(sorted((int(row[0]) - 1, int(row[6]) - 1))) for row in rows if row[6] != "0"}
    assert tree == set(parse(observed(), TEXT[0]).edges)
    assert sum(row[8].count(":dep") for row in rows) == len(found.edges) == 9
    graph = found.to_networkx()
    assert sorted(graph.edges) == found.edges and graph.size("score") == pytest.approx(found.score)
    assert [word for _, word in graph.nodes("word")] == TEXT[0]
    odd = parse(observed(), ODD_NAMES)
    (tmp_path / "out.conllu").write_text(found.to_conllu() + odd.to_conllu(), encoding="utf-8")
    first, second = read_corpus(tmp_path / "out.conllu")
    assert first.words == TEXT[0] and len(second.words) == len(odd.edges) + 1
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    ("words", "options", "kind", "message"),
    [
        ("the cat", {}, TypeError, "split it first"),
        (["a", 1], {}, TypeError, "a word must be a str"),
        (["a", "b"], {"scorer": "best"}, ValueError, "one of"),
        (["a", "b"], {"scorer": lambda *_: float("nan")}, ValueError, "an edge's score"),
        (["a", "b"], {"scorer": lambda *_: None}, TypeError, "an edge's score"),
        (["a", "b"], {"classes": ["a"]}, TypeError, "a mapping"),
        (["a", "b"], {"min_score": 0}, ValueError, "maximal=True"),
        (["a", "b"], {"window": 3}, ValueError, "window=6"),
        ("ab", {"level": Token}, ValueError, "no Token counts"),
    ],
)
def test_refusals(words, options, kind, message):
    with refused(kind, message):
        parse(observed(), words, **options)


def test_window_pairs_alone_are_enough_to_parse_by_mi():
    found = parse(observed(order=1), TEXT[0], scorer="mi")
    assert found.edges == parse(observed(), TEXT[0], scorer="mi").edges
    assert found.heads().count(None) == 1

import pickle
from collections import Counter
from itertools import pairwise, product
from math import log

import numpy as np
import pytest
from helpers import ODD_NAMES, content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ListLink, MemberLink, Word, contexts, learn, observe, pair_counts
from atomese.learning import grammar
from atomese.learning.grammar import (
    Parser,
    Section,
    WordClass,
    WordClasses,
    compare_classes,
    count_sections,
    parse,
    reiterate,
    stored_classes,
    word_classes,
)
from atomese.learning.grammar.exchange import Evidence, Trait
from atomese.support.pair_table import NumberedPairs

PARTS = [["the", "a"], ["big", "old", "red"], ["cat", "dog", "fox", "hen"], ["ran", "sat", "hid"]]
TEXT = [list(words) for words in product(*PARTS)]


def observed(sentences=TEXT, **settings):
    space = AtomSpace()
    observe(space, sentences, level=Word, order=2, window=4, **settings)
    return space


def partition(groups):
    return set(map(frozenset, groups))


def test_it_finds_the_parts_of_speech_of_a_toy_grammar():
    classes = word_classes(observed(), 4)
    assert partition(classes.groups) == partition(PARTS)
    assert classes.classmates(Word("a")) == ("a", "the") and len(repr(classes)) < 300


@given(st.lists(st.lists(st.integers(0, 5), min_size=2, max_size=9), min_size=2, max_size=2))
def test_exchange_ends_where_no_single_move_is_likelier(lines):
    tables = [Counter(pairwise(line)) for line in lines]

    def likelihood(classes):
        total = 0.0
        for table in tables:
            cells, lefts = Counter(), Counter()
            for (a, b), count in table.items():
                cells[classes[a], classes[b]] += count
                lefts[classes[a]] += count
            total += sum(n * log(n) for n in cells.values()) - sum(
                n * log(n) for n in lefts.values()
            )
        return total

    relations = [NumberedPairs(*np.array(list(t)).T, np.array(list(t.values())), 6) for t in tables]
    totals = [Trait(np.zeros(6, int), np.bincount(r.lefts, r.counts, 6), -1) for r in relations]
    classes = np.arange(6) % 3
    found = Evidence(6, relations, totals).refine(classes, np.tile([0, 3], (6, 1)), 99)
    assert found == pytest.approx(likelihood(classes)) and set(classes) == {0, 1, 2}
    for word, other in product(range(6), range(3)):
        moved = np.where(np.arange(6) == word, other, classes)
        assert len(set(moved)) < 3 or likelihood(moved) <= found + 1e-6


@pytest.mark.parametrize("n", [1, 3, 13, 50])
def test_every_observed_word_gets_a_class_and_no_other(n):
    space = observed([*TEXT, ["alone"]], lowercase=True)
    count_sections(space, parse(space, ["unseen", "cat"]))
    classes = word_classes(space, n)
    assert set(classes) == {"alone"}.union(*PARTS) and len(classes.groups) == min(n, 13)
    assert classes["CAT"] == classes["cat"] and "unseen" not in classes and 1 not in classes


def test_the_result_does_not_depend_on_the_order_of_the_text():
    assert word_classes(observed(), 6) == word_classes(observed(TEXT[::-1]), 6)


def test_tight_classes_lie_within_loose_ones():
    text = [
        [f"w{k}" for k in line] for line in np.random.default_rng(0).integers(300, size=(200, 5))
    ]
    space = observed(text)
    loose = word_classes(space, 50)
    for tight in (word_classes(space, 90, within=loose), many := word_classes(space, 220)):
        assert compare_classes(tight, loose).many_to_one == 1
    assert {name: len(each.groups) for name, each in stored_classes(space).items()} == {
        "Word-50": 50,
        "Word-90": 90,
        "Word-220": 220,
    }
    assert len(reiterate(space, text, many).groups) == 220


def test_classes_are_atoms_that_change_no_statistic(tmp_path):
    space = observed()
    before, table, pairs = (
        content(space),
        list(contexts(space, 1, level=Word)),
        dict(pair_counts(space, level=Word)),
    )
    assert word_classes(space, 4, write=False) and content(space) == before
    classes = word_classes(space, 4)
    reiterate(space, [*TEXT, ["unseen", "cat"]], classes)
    assert MemberLink(Word("cat"), WordClass(f"Word-4/{classes['cat']}")) in space
    assert before.items() <= content(space).items()
    assert (
        list(contexts(space, 1, level=Word)),
        dict(pair_counts(space, level=Word)),
    ) == (
        table,
        pairs,
    )
    space.save(tmp_path / "s")
    assert stored_classes(AtomSpace.load(tmp_path / "s"))["Word-4"].groups == classes.groups


def test_a_name_is_replaced_whole_or_not_at_all():
    space, fresh = observed(), observed()
    word_classes(space, 12, name="tags")
    held = space.add(ListLink(MemberLink(Word("hen"), WordClass("tags/11"))))
    before = content(space)
    with refused(ValueError, "holds one of their links"):
        word_classes(space, 2, name="tags")
    assert content(space) == before
    space.remove(held)
    assert word_classes(space, 2, name="tags") == word_classes(fresh, 2, name="tags")
    assert content(space) == content(fresh)


def test_merged_classes_are_refused_until_found_again():
    space, other = observed(), observed([line[::-1] for line in TEXT[:9]])
    word_classes(space, 4), word_classes(other, 4)
    space.merge(other)
    with refused(ValueError, "word_classes again"):
        stored_classes(space)
    assert word_classes(space, 4) == stored_classes(space)["Word-4"]


def test_a_stream_is_classified_from_its_own_atoms():
    space = observed([["other", "words"]])
    stream = space.add_stream([w for line in TEXT for w in (*line, "\n")], name="s", level=Word)
    assert word_classes(stream, 4) == word_classes(observed(), 4) == stored_classes(space)["s-4"]


def test_reiterating_recounts_and_mends_classes():
    space, fresh = observed(), observed()
    count_sections(space, parse(space, ["hen", "hen", "hen"]))
    wrong = {word: k for k, part in enumerate(PARTS) for word in part} | {"hen": 0}
    better = reiterate(space, iter(TEXT), wrong, rounds=2)
    assert partition(better.groups) == partition(PARTS)
    assert stored_classes(space) == {"classes-reiterated": better}
    count_sections(fresh, Parser(fresh, classes=better).parse_batch(TEXT))
    assert {s: s.count for s in space.atoms(Section)} == {s: s.count for s in fresh.atoms(Section)}


def test_comparing_classes():
    ours, theirs = dict(zip("abcd", "xxyz", strict=True)), dict(zip("abcde", "ppqqr", strict=True))
    assert compare_classes(ours, theirs) == pytest.approx((1, 1, 2 / 3, 0.8, 4 / 7))
    assert compare_classes(theirs, ours) == pytest.approx((0.75, 2 / 3, 1, 0.8, 4 / 7))
    assert compare_classes(ours, ours) == pytest.approx((1,) * 5) == compare_classes({"a": 1}, ours)
    tagged = [[("a", "N"), ("a", "N"), ("a", "V")], [("c", "V"), ("new", "X")]]
    assert compare_classes(ours, tagged).many_to_one == 0.8
    lowered, cased = word_classes(observed(lowercase=True), 4), {"The": 0, "A": 0, "Cat": 1}
    assert compare_classes(lowered, cased) == compare_classes(cased, lowered) == (1,) * 5


def test_refusals():
    space = observed()
    before = content(space)
    for call, kind, message in (
        (lambda: word_classes(space, 0), ValueError, "at least 1"),
        (lambda: word_classes(space, 5001), ValueError, "at most 5,000"),
        (lambda: word_classes(space, 2.5), TypeError, "an integer"),
        (lambda: word_classes(space, 2, within={"a": 0, "the": 1}), ValueError, "3 classes"),
        (lambda: word_classes(AtomSpace(), 2), ValueError, "no Word counts"),
        (lambda: word_classes(space, 2, write=False)["zzz"], KeyError, "has no class"),
        (lambda: reiterate(space, ["a cat"], {"a": 0}), TypeError, "split it first"),
        (lambda: reiterate(space, [], {"a": 0}), ValueError, "no sentences"),
        (lambda: compare_classes({"a": 0}, {"b": 0}), ValueError, "no word in common"),
        (lambda: compare_classes({"a": 0}, [["a"]]), TypeError, "word, tag"),
        (lambda: compare_classes({"a": []}, {"a": 0}), TypeError, "hashable"),
    ):
        with refused(kind, message):
            call()
    assert content(space) == before


@given(
    st.lists(st.lists(st.sampled_from([*ODD_NAMES, "\n"]), max_size=4), max_size=3),
    st.integers(1, 4),
)
def test_tiny_texts_of_odd_words_go_through_the_whole_pipeline(text, n):
    space = observed(text := [*text, ["word"]])
    classes = reiterate(space, text, word_classes(space, n))
    assert set(classes) == {word for line in text for word in line if not word.isspace()}
    assert stored_classes(space)[classes.name].groups == classes.groups
    assert pickle.loads(pickle.dumps(classes)).groups == classes.groups


def test_classes_slice_and_tabulate_by_word():
    classes = WordClasses([["the", "a"], ["cat", "dog"]])
    assert dict(classes[1:3]) == {"a": 0, "cat": 1}
    assert classes.to_pandas().to_numpy().tolist() == [list(each) for each in classes.items()]


def test_a_tokenizer_stands_for_its_space():
    tokenizer, text = learn(["a cat", "a dog"] * 20), [["a", "cat"], ["a", "dog"]] * 2
    observe(space := tokenizer.space, text, level=Word, order=2, lowercase=True)
    classes = word_classes(tokenizer, 2)
    assert stored_classes(tokenizer) == stored_classes(space) == {"Word-2": classes}
    assert reiterate(tokenizer, text, classes) == classes
    grammar.count_sections(tokenizer, grammar.parse(tokenizer, ["a", "cat"]))
    assert grammar.sections(tokenizer, "cat") == {(("a", "-"),): 3}
    assert grammar.nearest(tokenizer, "cat", measure="mi")["word"] == ["dog"]
    assert list(grammar.phrases(tokenizer)) == list(grammar.phrases(space))
    assert grammar.mark_phrases(tokenizer, [("a", "cat")])[0] in space

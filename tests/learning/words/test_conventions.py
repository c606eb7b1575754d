import math
import random
from collections import Counter

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import Token, Tokenizer, learn, span_score
from atomese.learning.words.examples import ExampleLink, classifier, runs
from atomese.learning.words.hash_table import empty_table
from atomese.support.arrays import ints

NOUNS = ["cat", "dog", "bird", "house", "tree", "mat"]
OTHERS = ["sat", "ran", "on", "over", "under", "sings", "jumps", "red"]


def lines_of_phrases(count, seed):
    """Lines in a convention that no statistics would find: `the` belongs to its noun."""
    pick = random.Random(seed)
    words = OTHERS + NOUNS + ["the"] * 3
    lines = (" ".join(pick.choices(words, k=7)) for _ in range(count))
    return [line.replace("the ", "the").split() for line in lines]


GOLD, EXAMPLES = lines_of_phrases(300, 0), lines_of_phrases(40, 1)
RAW = list(map("".join, GOLD))


def f1(tokenizer):
    return span_score(tokenizer.tokenize_batch(RAW), GOLD).f1


@pytest.fixture(scope="module")
def taught():
    return learn(RAW, examples=EXAMPLES)


def test_the_convention_is_followed_and_counted(taught):
    assert f1(learn(RAW)) < 0.85 and f1(taught) > 0.98
    assert "thecat" in taught.lexicon()


def test_it_survives_saving_and_further_learning(taught, tmp_path):
    taught.save(tmp_path / "model")
    loaded = Tokenizer.load(tmp_path / "model")
    assert loaded.tokenize_batch(RAW) == taught.tokenize_batch(RAW)
    before = dict(loaded.lexicon())["thecat"]
    loaded.update(RAW)
    assert f1(loaded) > 0.98 and dict(loaded.lexicon())["thecat"] > 1.8 * before


def test_examples_can_be_added_later_and_removed():
    tokenizer = learn(RAW)
    untaught = tokenizer.tokenize_batch(RAW)
    tokenizer.update([], examples=EXAMPLES)
    assert f1(tokenizer) > 0.98
    tokenizer.space.remove(tokenizer.space.atoms(ExampleLink))
    assert tokenizer.tokenize_batch(RAW) == untaught


@given(st.lists(st.lists(st.sampled_from([*NOUNS, "the", " ", "\n", ".", "é", "猫"])).map("".join)))
def test_a_line_is_cut_alike_alone_and_in_a_batch(taught, lines):
    batch = taught.tokenize_batch(lines)
    assert batch == list(map(taught.tokenize, lines)) and list(map("".join, batch)) == lines


def test_corrections_win_over_examples():
    tokenizer = learn(RAW, examples=EXAMPLES, force="dog", forbid="thecat")
    assert tokenizer.tokenize("thedogsat") == ["the", "dog", "sat"]
    assert "thecat" not in tokenizer.tokenize("thecatsat")


def test_spaces_are_put_back_into_examples_of_spaced_text():
    pick = random.Random(0)
    words = [*NOUNS, *OTHERS, "don't", "isn't", "hasn't", "e-mail", "red-hot", "other", "do", "is"]
    lines = [" ".join(pick.choices(words, k=8)) + "." for _ in range(200)]
    shown = [line.replace("n't", " n't").replace("-", " - ").replace(".", " .") for line in lines]
    tokenizer = learn(lines, examples=[line.split() for line in shown[:30]])
    assert "|".join(tokenizer.tokenize("Don't e-mail another wasn't.")) == (
        "Do|n't| |e|-|mail| |another| |was|n't|."
    )


def test_examples_in_one_script_leave_another_alone(taught):
    assert taught.tokenize("猫は 3.5") == learn(RAW).tokenize("猫は 3.5")


def test_examples_at_another_level():
    examples = [list(map(tuple, words)) for words in EXAMPLES]
    tokenizer = learn(map(list, RAW), level=Token.subtype("Phone"), examples=examples)
    assert tokenizer.tokenize(list("thecatsat")) == [tuple("thecat"), tuple("sat")]


def test_examples_come_in_several_forms(taught, tmp_path):
    spaced = list(map("  ".join, EXAMPLES))
    (tmp_path / "examples").write_bytes("\r\n\r\n".join(spaced).upper().encode("utf-8-sig"))
    for examples in (tmp_path / "examples", spaced, iter(EXAMPLES[::-1])):
        assert learn(RAW, examples=examples).tokenize_batch(RAW) == taught.tokenize_batch(RAW)


def test_bad_examples_change_nothing(tmp_path):
    tokenizer = learn(RAW[:20])
    before = content(tokenizer.space)
    (tmp_path / "empty").touch()
    (tmp_path / "cut.txt").write_text("a b")
    for kind, examples in (
        (ValueError, RAW),
        (ValueError, ["the", "cat"]),
        (ValueError, tmp_path / "empty"),
        (ValueError, str(tmp_path / "cut.txt")),
        (TypeError, [["a", 1]]),
        (TypeError, [{"a", "b"}]),
        (TypeError, {"ab": ["a", "b"]}),
    ):
        with refused(kind):
            tokenizer.update(RAW, examples=examples)
    assert content(tokenizer.space) == before


def table_of(words):
    table, keys = empty_table(len(words), runs.COLUMNS), keys_of("".join(words))
    bounds = np.cumsum([0, *map(len, words)])
    runs.add_runs(table, runs.IN_EXAMPLES, keys, bounds[:-1], bounds[1:], ints([1] * len(words)))
    return table


def keys_of(text):
    return np.array(list(map(ord, text)), np.int32)


SHORT_WORDS = st.lists(st.text("ab", min_size=1, max_size=4), max_size=12)


@given(SHORT_WORDS, st.text("ab", min_size=1, max_size=4))
def test_the_table_counts_like_a_counter(words, word):
    table = table_of(words)
    row = runs.row_of(table, runs.run_hash(keys_of(word), 0, len(word)))
    assert table[row, runs.IN_EXAMPLES] == Counter(words)[word]


@given(SHORT_WORDS, st.text("ab", max_size=10))
def test_matches_agree_with_plain_python(words, text):
    matches = np.zeros((len(text), 3), np.int32)
    classifier.match_examples(table_of(words), keys_of(text), matches)
    spans = [(a, b) for b in range(len(text) + 1) for a in range(b) if text[a:b] in words]
    for cut in range(1, len(text) + 1):
        assert matches[cut - 1].tolist() == [
            max((b - a for a, b in spans if b == cut), default=0),
            max((b - a for a, b in spans if a == cut), default=0),
            max((b - a for a, b in spans if a < cut < b), default=0),
        ]


@given(SHORT_WORDS, st.text("ab", min_size=2, max_size=12), st.integers(0, 99))
def test_revising_sums_the_features_that_training_sees(words, text, seed):
    rng, table, keys, size = np.random.default_rng(seed), table_of(words), keys_of(text), 256
    weights, first = rng.normal(size=size), rng.random(len(text)) < 0.4
    free = np.arange(len(text)) < len(text) - 1
    cuts, features = first.copy(), np.empty((len(text) - 1, len(classifier.TEMPLATES)), np.int32)
    classifier.revise(table, weights, np.ones(size, bool), keys, cuts, free)
    classifier.describe(table, keys, first, cuts, free.nonzero()[0], size, features)
    odds = weights[features].sum(axis=1) + np.where(first[free], 1, -1) * classifier.FIRST_GUESS
    assert cuts[free].tolist() == (odds > 0).tolist()


def adagrad(examples):
    """Fit a logistic regression to (features, first guess, wanted cut), one example at a time."""
    weights, squared_errors = Counter(), Counter()
    for features, first, wanted in examples:
        prior = classifier.FIRST_GUESS if first else -classifier.FIRST_GUESS
        odds = math.exp(prior + sum(weights[feature] for feature in features))
        error = odds / (1 + odds) - wanted
        for feature in features:
            squared_errors[feature] += error**2
            rate = classifier._RATE / math.sqrt(classifier._DAMPING + squared_errors[feature])
            weights[feature] -= rate * (error + classifier._DECAY * weights[feature])
    return weights


def test_training_agrees_with_plain_python():
    rng = np.random.default_rng(0)
    features, order = rng.integers(16, size=(30, 4), dtype=np.int32), rng.integers(30, size=90)
    first, wanted = rng.random((2, 30)) < 0.5
    classifier.train(features, first, wanted, order, compiled := np.zeros(16))
    plain = adagrad((features[i].tolist(), first[i], int(wanted[i])) for i in order)
    assert compiled.any() and np.allclose(compiled, [plain[i] for i in range(16)])

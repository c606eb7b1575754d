import pickle
from itertools import accumulate, chain

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, MemberLink, Token, Word, freedom
from atomese.learning.temporal import SceneLink, add_scenes, pk, scenes, stored_scenes

Signal = Token.subtype("Signal")


def passages(lengths, words=12, own=0.3, seed=0):
    """Sentences over a shared Zipf vocabulary, where each passage also has words of its own."""
    rng, zipf, text = np.random.default_rng(seed), 1 / np.arange(1, 501), []
    for topic, length in enumerate(lengths):
        common = rng.choice(500, (length, words), p=zipf / zipf.sum())
        special = 1000 * (topic + 1) + rng.integers(30, size=(length, words))
        rows = np.where(rng.random((length, words)) < own, special, common).tolist()
        text += [[f"w{number}" for number in row] for row in rows]
    return text, list(accumulate(lengths))[:-1]


def assert_near(found, planted, slack):
    assert len(found) == len(planted) and np.abs(np.subtract(found, planted)).max() <= slack


@pytest.mark.parametrize(
    ("lengths", "own"),
    [
        ([20, 35, 15, 30], 0.3),
        ([1500, 900, 2000], 0.3),
        ([15, 600, 20, 25], 0.3),
        ([25] * 300, 0.3),
        ([8] * 30, 0.6),
        ([400, 20, 20, 400, 20, 20, 20], 1),
        ([5, 5], 1),
    ],
)
def test_planted_scenes_of_any_length_are_found(lengths, own):
    text, starts = passages(lengths, own=own)
    assert_near(scenes(text), starts, 2)


def test_a_slight_change_is_found_between_long_scenes():
    text, starts = passages([2000, 3000], own=0.02)
    assert_near(scenes(text), starts, 25)


def test_the_odds_of_very_long_sentences_do_not_overflow():
    text = [[f"{i // 6}:{k}" for k in range(5000)] for i in range(18)]
    assert scenes(text) == [6, 12]


@pytest.mark.parametrize("length", [2, 10, 100, 5000])
def test_a_text_with_no_change_has_one_scene(length):
    assert [scenes(passages([length], seed=seed)[0]) for seed in range(4)] == [[]] * 4
    assert scenes([["the", "same", "again"]] * length) == []


def test_length_picks_between_scales():
    text, starts = passages([20] * 12)
    text = [
        [*row, *(f"act{i // 80}-{(i + k) % 9}" for k in range(4))] for i, row in enumerate(text)
    ]
    assert_near(scenes(text, length=20), starts, 1)
    assert_near(scenes(text, length=80), [80, 160], 1)


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", ".", " ", ""]), max_size=4), max_size=30))
def test_any_small_input_gives_valid_starts(text):
    stream = AtomSpace().add_stream(chain.from_iterable(text), level=Word)
    for source in (text, stream):
        for found in (scenes(source), scenes(source, length=1)):
            assert found == sorted(set(found)) and all(0 < i < len(source) for i in found)
    assert [w for scene in add_scenes(stream) for w in scene.stream.tokens()] == stream.tokens()


def test_blank_lines_spaces_and_case_change_nothing():
    text, _ = passages([20, 30, 25])
    loose = [
        [w for word in row for w in (word.upper() if i % 2 else word, " ")]
        for i, row in enumerate(text)
    ]
    loose = [line for row in loose for line in (row, [])]
    assert scenes(iter(loose)) == [2 * start for start in scenes(text)] != []


def test_unsegmented_text_at_the_level_token():
    text = ["船在海上航行。", "海浪拍打船帆。"] * 20 + ["牛群吃着青草。", "羊跟着牛吃草。"] * 20
    assert scenes(text, level=Token) == [40]
    assert scenes(AtomSpace().add_stream("".join(text))) == [280]


@pytest.mark.parametrize("ending", [["."], ["!", "”", " "], ["\n"]])
def test_a_stream_is_cut_between_sentences(ending):
    text, _ = passages([20, 30, 25])
    text = [row + ending for row in text]
    stream = AtomSpace().add_stream(chain.from_iterable(text), level=Word)
    assert scenes(stream) == [start * len(text[0]) for start in scenes(text)] != []


@pytest.mark.parametrize("size", [2, 5, 40, 200])
def test_a_stream_of_labels_is_cut_at_the_very_position(size):
    rng, lengths = np.random.default_rng(size), [2003, 3011, 2507]
    labels = [
        f"{k}:{n}" for k, length in enumerate(lengths) for n in rng.integers(size, size=length)
    ]
    stream = AtomSpace().add_stream(labels, level=Signal)
    assert scenes(stream) == [2003, 5014] and scenes(stream[:2000]) == []


def test_a_shift_in_the_rates_of_four_symbols():
    rng, rates = np.random.default_rng(0), [0.35, 0.15, 0.15, 0.35]
    bases = [*rng.choice(list("ACGT"), 5000, p=rates), *rng.choice(list("ACGT"), 5000)]
    assert_near(scenes(AtomSpace().add_stream("".join(bases))), [5000], 100)


def test_stored_scenes():
    text, _ = passages([20, 30])
    stream = AtomSpace().add_stream([w for row in text for w in (*row, ".")], "s", level=Word)
    first, second = found = add_scenes(stream, tokens=5)
    assert (first.start, first.stop, second.stop) == (0, 260, 650)
    assert first.atom.out[1:] == (stream[0], stream[259])
    assert [[name[:3] for name in s.tokens] for s in found] == [["w10"] * 5, ["w20"] * 5]
    assert {link.out[0].name for link in first.atom.incoming(MemberLink)} == set(first.tokens)
    assert freedom(first.stream, next(iter(second.tokens))) == 0
    assert stored_scenes(pickle.loads(pickle.dumps(stream.space)).stream("s")) == found


def test_storing_again_replaces_and_keeps_values_on_what_stays():
    stream, fresh = (AtomSpace().add_stream("aabbccdd", "s") for _ in range(2))
    add_scenes(stream, [2, 4, 6])[0].atom.values["title"] = "Prologue"
    assert add_scenes(stream, np.array([2]))[0].atom.values.pop("title") == "Prologue"
    add_scenes(fresh, [2])
    assert content(stream.space) == content(fresh.space) and len(fresh.space.atoms(SceneLink)) == 2


@given(st.sets(st.integers(1, 29)), st.sets(st.integers(1, 29), max_size=8))
def test_pk_matches_its_definition(found, gold):
    gap = round(30 / (len(gold) + 1) / 2)
    spans = [set(range(i + 1, i + gap + 1)) for i in range(30 - gap)]
    wrong = [bool(span & found) != bool(span & gold) for span in spans]
    assert pk(found, gold, 30) == pytest.approx(np.mean(wrong))


def test_refusals():
    stream, other = (AtomSpace().add_stream("aabb", "s") for _ in range(2))
    add_scenes(stream, [1]), add_scenes(other, [2])
    stream.space.merge(other.space)
    for call, kind, message in [
        (lambda: scenes("a text"), TypeError, "list of sentences"),
        (lambda: scenes(["a text"]), TypeError, "split it"),
        (lambda: scenes([[1.5]]), TypeError, "str"),
        (lambda: scenes([["a"]], length=0), ValueError, "length"),
        (lambda: add_scenes(other, [4]), ValueError, "at most 3"),
        (lambda: add_scenes(other[1:]), ValueError, "slice"),
        (lambda: stored_scenes(stream), ValueError, "overlap"),
    ]:
        with refused(kind, message):
            call()

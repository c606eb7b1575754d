"""Repeats against brute force, and on texts with motifs planted in them."""

import random
import re
from collections import Counter, defaultdict
from math import e, log2

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, Word, repeats
from atomese.statistics import repeat_finding
from atomese.streams.index.suffixes import common_prefixes, sort_suffixes

TEXTS = st.lists(st.text("abcd", min_size=1, max_size=14), min_size=1, max_size=4)


def repeats_in(lines, level=None, **options):
    return repeats(AtomSpace().add_streams(lines, level=level), **options)


def planted(alphabet, motifs, seed, times=400):
    rng = random.Random(seed)
    noise = ("".join(rng.choices(alphabet, k=rng.randint(20, 80))) for _ in range(times))
    return "".join(each + rng.choice(motifs) for each in noise)


def plain_maximal(text):
    """Map each maximal repeat of a text, whose lines are parted by NUL, to where it starts."""
    starts = defaultdict(list)
    for start in range(len(text)):
        for stop in range(start + 1, text.index("\0", start) + 1):
            starts[text[start:stop]].append(start)

    def varies(places):
        return len({place if text[place] == "\0" else text[place] for place in places}) > 1

    return {
        repeat: places
        for repeat, places in starts.items()
        if varies(i - 1 for i in places) and varies(i + len(repeat) for i in places)
    }


def plain_score(repeat, text, costs):
    places = sum(max(len(line) - len(repeat) + 1, 0) for line in text.split("\0"))
    starts = [match.start() for match in re.finditer(repeat, text)]
    bits = np.mean([sum(costs[i : i + len(repeat)]) for i in starts])
    count, expected = len(starts), places * 2**-bits
    return count * log2(count / expected) - (count - expected) * log2(e) - bits, expected


@given(TEXTS, st.integers(1, 3), st.integers(1, 3))
def test_the_candidates_are_the_maximal_repeats(lines, min_length, min_count):
    text = "\0".join(["", *lines, ""])
    order = sort_suffixes(symbols := np.frombuffer(bytearray(text.encode()), np.uint8))
    shared = common_prefixes(symbols, order)
    rows = repeat_finding._maximal_repeats(symbols, order, shared, min_length, min_count)
    found = [(text[order[i] :][:size], sorted(order[i : i + count])) for i, count, size in rows]
    wanted = plain_maximal(text).items()
    assert sorted(found) == sorted(
        (r, starts) for r, starts in wanted if len(r) >= min_length and len(starts) >= min_count
    )


@given(TEXTS, st.lists(st.integers(0, 3), max_size=12))
def test_rows_are_counted_and_scored_as_by_hand(pieces, picks):
    lines = ["".join(pieces[i % len(pieces)] for i in picks) + "e", *pieces]
    text, found = "\0".join(["", *lines, ""]), repeats_in(lines)
    maximal, counts = plain_maximal(text), Counter("".join(lines))
    costs = [log2(counts.total() / counts[symbol]) if symbol in counts else 0 for symbol in text]
    assert list(found["score"]) == sorted(found["score"], reverse=True)
    for rank, (repeat, length, count, expected, score) in enumerate(found):
        assert (length, count) == (len(repeat), len(maximal[repeat]))
        assert score > 0 and count > expected
        if rank == 0 and not re.search(r"(.)\1\1|(.+)\2{3}", text):  # Runs have their own chance.
            assert (score, expected) == pytest.approx(plain_score(repeat, text, costs))
        for better in found["sequence"][:rank]:
            assert not (better in repeat and 2 * len(better) > length)
    assert list(repeats_in(lines, limit=1)) == list(found[:1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("alphabet", "motifs"),
    [
        ("ACGT", ["TTGACA", "GCCACCATGG", "AGGTCAAAGGTCATTCGGACTAGCC"]),
        ("ACGT", ["ATATATATAT", "GGGGGGGGG", "CAGCAGCAGCAG"]),
        ("ACGT", ["TTGACAGGCT", "TTGACACCAA"]),
        ("01", ["0110100110010111", "1110001011000010"]),
        ("ACDEFGHIKLMNPQRSTVWY", ["RGD", "KDEL", "GAGGVGKS"]),
    ],
)
def test_planted_motifs_come_first_and_little_else_follows(alphabet, motifs, seed):
    found = repeats_in([planted(alphabet, motifs, seed)])
    assert set(found["sequence"][: len(motifs)]) == set(motifs)
    assert (found["score"][len(motifs) :] < found["score"][0] / 20).all()


@pytest.mark.parametrize(
    "filler",
    [
        lambda rng: "N" * rng.randint(200, 3000),
        lambda rng: "N" * rng.choice([10, 25]),
        lambda rng: "N" * 1000,
        lambda rng: "A" * rng.randint(200, 3000),
        lambda rng: rng.choice("N-") * rng.randint(1, 900),
        lambda rng: "CA" * rng.randint(200, 900),
    ],
)
def test_long_runs_make_no_false_repeat(filler):
    rng = random.Random(0)
    text = planted("ACGT", ["GCCACCATGG", "", ""], 0)
    filled = "".join(text[at : at + 331] + filler(rng) for at in range(0, len(text), 331))
    strong = [row[0] for row in repeats_in([filled]) if row[-1] > 20]
    units = {"CA", "AC"} if "CA" * 100 in filled else ()
    assert [each for each in strong if each not in units] == ["GCCACCATGG"]


@pytest.mark.parametrize(("ids", "shortest", "width"), [(4, 5, 64), (4, 9, 12), (1000, 10, 128)])
@pytest.mark.parametrize("pad", [str.ljust, str.rjust])
def test_padding_makes_no_false_repeat(ids, shortest, width, pad):
    rng = random.Random(0)
    alphabet = [chr(0x100 + each) for each in range(ids)]
    lines = ["".join(rng.choices(alphabet, k=rng.randint(shortest, width))) for _ in range(1500)]
    assert (repeats_in([pad(line, width, "0") for line in lines])["score"] < 20).all()


def test_short_padding_with_an_ordinary_symbol_makes_no_false_repeat():
    rng = random.Random(0)
    lines = ["".join(rng.choices("01234", k=rng.randint(9, 12))) for _ in range(3000)]
    assert (repeats_in([line.rjust(12, "0") for line in lines])["score"] < 20).all()


def test_random_text_has_no_strong_repeat():
    assert (repeats_in([planted("ACGT", [""], 0)])["score"] < 15).all()


def test_a_piece_with_a_life_of_its_own_is_listed_too():
    found = repeats_in([planted("ACGT", ["GGATCCTTGACAGTAC", "TTGACAG", "TTGACAG"], 0)])
    assert set(found["sequence"][:2]) == {"GGATCCTTGACAGTAC", "TTGACAG"}


def test_runs_and_copies_give_their_unit_once():
    document = planted("abcdefgh", [""], 0)
    assert repeats_in([document] * 5)["sequence"] == [document]
    assert repeats_in([document * 5])["sequence"] == [document]
    assert repeats_in(["row your boat " * 5000])["sequence"] == ["row your boat "]
    assert not repeats_in(["a" * 100_000]) and not repeats_in(["a" * 100_000 + "b" * 100_000])


def test_every_level_gives_its_own_symbols():
    text = planted("ABCDEFGH", ["BADGE"], 0, 50)
    assert repeats_in([text.encode()])[0][:3] == (b"BADGE", 5, 50)
    assert repeats_in([np.array(list(text.encode()))])[0][0] == tuple(b"BADGE")
    assert repeats_in([list(text)], Word)[0][0] == tuple("BADGE")


def test_no_repeat_crosses_a_line_and_the_limits_hold():
    lines = ["first line\nand the other"] * 3 + ["a pair of these"] * 2
    assert set(repeats_in(lines)["sequence"]) == {"first line", "and the other", "a pair of these"}
    assert repeats_in(lines, min_count=3, min_length=11)["sequence"] == ["and the other"]
    assert not repeats_in(lines, limit=0) and not repeats_in(["\n"])
    with refused(TypeError, "add_streams"):
        repeats(lines)
    with refused(TypeError, "space.streams"):
        repeats(AtomSpace())

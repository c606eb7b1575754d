from collections import Counter
from datetime import date, datetime, timedelta
from math import inf, log2

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, Token, Word, pair_counts
from atomese.learning.temporal import cross_pairs, cross_stream_pairs

halves = st.integers(-12, 12) | st.integers(-24, 24).map(lambda n: n / 2)
events = st.lists(st.tuples(halves, st.sampled_from("abc\n")), max_size=12).map(sorted)
windows = st.tuples(halves | st.just(-inf), halves | st.just(inf)).map(sorted)


def stream_of(space, events, level=Token):
    return space.add_stream([s for _, s in events], level=level, times=[t for t, _ in events])


@given(events, events, windows, st.booleans())
def test_counts_and_mi_match_a_double_loop(ours, theirs, window, same):
    space = AtomSpace()
    left = stream_of(space, ours)
    right, theirs = (left, ours) if same else (stream_of(space, theirs, Word), theirs)
    expected = Counter(
        (a, b)
        for i, (s, a) in enumerate(ours)
        for j, (t, b) in enumerate(theirs)
        if window[0] <= t - s <= window[1] and "\n" not in (a, b) and not (same and i == j)
    )
    pairs = cross_pairs(left, right, window)
    assert pairs.to_dict() == expected and pairs["a", "z"] == 0 and ("z", "a") not in pairs
    for (a, b), count in expected.items():
        row = sum(n for pair, n in expected.items() if pair[0] == a)
        column = sum(n for pair, n in expected.items() if pair[1] == b)
        assert pairs.mi(a, b) == pytest.approx(log2(count * expected.total() / row / column))


def test_a_stream_against_itself_gives_its_window_pairs():
    stream = AtomSpace().add_stream("abracadabra")
    assert cross_pairs(stream, stream, (1, 3)).to_dict() == pair_counts(stream, window=3).to_dict()


def test_the_table_stores_nothing_and_follows_its_streams():
    space = AtomSpace()
    left, right = stream_of(space, [(5, "a")]), stream_of(space, [(3, "x"), (7, "y")], Word)
    before = content(space)
    pairs = cross_pairs(left, right, 2)
    assert pairs.total() == 2 and content(space) == before and "2 pairs across" in repr(pairs)
    assert "<table" in pairs._repr_html_() and "neighbor" not in pairs._repr_html_()
    right.append("y", 7)
    assert pairs[Token("a"), Word("y")] == 2 and list(pairs.to_pandas()["right"]) == ["y", "x"]


def test_clocks_of_different_units_meet_exactly():
    space = AtomSpace()
    days = stream_of(space, [(date(1000, 1, 1), "o"), (date(2020, 1, 2), "d")])
    ticks = np.datetime64("2020-01-02", "ns") + np.array([-1001, -1000, 0, 1001])
    fine = space.add_stream("wxyz", times=ticks)
    window = timedelta(microseconds=1)
    assert set(cross_pairs(days, fine, window)) == {("d", "x"), ("d", "y")}
    assert set(cross_pairs(fine, days, np.timedelta64(1000, "ns"))) == {("x", "d"), ("y", "d")}
    huge = space.add_stream("pq", times=[2**63 - 3, 2**63 - 1])
    assert list(cross_pairs(huge, huge, (1, 2))) == [("p", "q")]


def test_refusals(monkeypatch):
    space = AtomSpace()
    plain, dated = space.add_stream("abc"), stream_of(space, [(datetime(2020, 1, 1), "x")])
    for arguments, kind, message in [
        ((plain, dated, 1), ValueError, "cannot be compared"),
        ((dated, dated, 1), TypeError, "timedelta"),
        ((plain, plain, timedelta(1)), TypeError, "a number"),
        ((plain, plain, -1), ValueError, "at least 0"),
        ((plain, AtomSpace().add_stream("a"), 1), ValueError, "merge"),
        ((plain, "abc", 1), TypeError, "Stream"),
    ]:
        with refused(kind, message):
            cross_pairs(*arguments)
    monkeypatch.setattr(cross_stream_pairs, "MAX_PAIRS", 4)
    with refused(ValueError, "narrower"):
        cross_pairs(plain, plain, 5)

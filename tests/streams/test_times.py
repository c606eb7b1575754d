import pickle
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    Token,
    TokenInstance,
    TokenLink,
    read_sexpr,
    write_sexpr,
)
from atomese.storage import value_table

NOON, PARIS = datetime(2021, 10, 31, 12), ZoneInfo("Europe/Paris")
KINDS = {
    "int": [-(2**63), 2**53 + 1, 2**63 - 1],
    "float": [0.1, 0.1 + 0.2, 1e300],
    "mixed": [1, 2.5, 2**53 + 1],
    "naive": [datetime.min, NOON.replace(microsecond=1), datetime.max],
    "date": [date(1, 1, 1), date(2020, 2, 29), date.max],
    "offset": [NOON.replace(day=d, tzinfo=timezone(timedelta(hours=-3.5))) for d in (1, 2, 3)],
    "clocks go back": [
        datetime(2021, 10, 31, 2, 45, tzinfo=PARIS),
        datetime(2021, 10, 31, 2, 15, tzinfo=PARIS, fold=1),
        NOON.replace(tzinfo=PARIS),
    ],
    "numpy ns": list(np.array([1, 2, 2**62 + 1], "datetime64[ns]")),
    "pandas ns": list(pd.date_range("2020-01-01", periods=3, freq="1001ns", tz=PARIS)),
}


def merged(space):
    other = AtomSpace()
    other.add_stream("xyz", "first")
    other.merge(space)
    other.merge(space)
    return other


def through_text(space):
    with TemporaryDirectory() as folder:
        write_sexpr(space, path := Path(folder, "space.scm"))
        return read_sexpr(path)


ROUTES = [
    through_text,
    AtomSpace.copy,
    AtomSpace.frame,
    merged,
    lambda s: pickle.loads(pickle.dumps(s)),
]


def timed(text="abcd", times=(10, 20, 30, 40)):
    return AtomSpace().add_stream(text, "s", times=times)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("kind", KINDS)
def test_times_come_back_exactly(kind, route):
    times = KINDS[kind]
    stream = route(timed("abc", times).space).stream("s")
    assert list(map(repr, stream.times)) == list(map(repr, times))
    assert [stream.at(time) for time in times] == list(stream)


@pytest.mark.parametrize("zone", [None, UTC, "Asia/Tokyo"])
@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_pandas_columns(unit, zone):
    column = pd.Series(pd.date_range("2020-01-01", periods=4, freq="h", unit=unit, tz=zone))
    column.index = [7, 5, 3, 1]
    stream = timed(times=column)
    assert list(column) == list(stream.times)
    stream.append("e", column.iloc[-1].to_pydatetime())
    assert stream.between(column.iloc[1], column.iloc[3]).tokens() == ["b", "c"]
    assert np.asarray(stream.times).dtype.kind == "M"


@given(
    st.lists(st.lists(st.integers(0, 3), max_size=7), max_size=5),
    st.floats(-2, 40),
    st.integers(-2, 40),
    st.slices(12).filter(lambda s: (s.step or 1) > 0),
)
def test_ranges_match_a_scan(batches, start, stop, part):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(value_table, "_FEWEST_IN_COLUMN", 4)
        stream, times = AtomSpace().add_stream(""), []
        for gaps in batches:
            new = (np.cumsum(gaps, dtype=int) + (times[-1] if times else 0)).tolist()
            stream.extend("x" * len(new), new)
            times += new
        view, events = stream[part], list(zip(stream, times, strict=True))[part]
        assert view.times == times[part] == view.times._ticks().tolist()
        assert list(view.between(start, stop)) == [a for a, t in events if start <= t < stop]
        assert view.at(start) == [None, *(a for a, t in events if t <= start)][-1]


def test_time_is_position_until_times_are_given():
    stream = AtomSpace().add_stream("abcd")
    assert stream[1:].times == [1, 2, 3] and stream.at(2.5) == stream[2]
    size = len(stream.space)
    stream.set_times(np.array([5, 6, 7, 8]))
    assert stream.times._stored and stream.times[-1] == 8 and len(stream.space) == size
    stream.set_times(None)
    stream.append("e")
    assert stream.times == range(5) and not stream.space[LinkTypeNode(stream.name)].values


def test_a_moment_may_be_finer_than_the_clock():
    stream = timed("ab", [date(2021, 10, 31), date(2021, 11, 1)])
    assert stream.at(NOON) == stream[0] and stream.between(NOON).tokens() == ["b"]
    with pytest.raises(AtomeseError, match="whole days"):
        stream.append("c", NOON + timedelta(5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.append("e"), "each new token needs one"),
        (lambda s: s.append("e", 39), "39 follows 40"),
        (lambda s: s.append("e", NOON), "cannot be compared"),
        (lambda s: s.append("e", "50"), "convert it"),
        (lambda s: s.append("e", True), "a number or a datetime"),
        (lambda s: s.append("e", 2**63), "at most"),
        (lambda s: s.extend("ef", [50]), "1 time for 2 tokens"),
        (lambda s: s.extend("ef", [50, np.nan]), "NaN"),
        (lambda s: s.extend("ef", [50, np.inf]), "finite"),
        (lambda s: s.set_times([1, 3, 2, 4]), "EventBuffer"),
        (lambda s: s.set_times([NOON, NOON, NOON, NOON.replace(tzinfo=UTC)]), "time zone"),
        (lambda s: s.set_times([NOON, NOON, NOON, pd.NaT]), "NaT"),
        (lambda s: s.set_times(np.array([1, 2, 3, "NaT"], "datetime64[s]")), "NaT"),
        (lambda s: s.set_times(np.array([1, 2, 3, 2**60], "datetime64[s]")), "years"),
        (lambda s: s.set_times(np.zeros((4, 1))), "rows or columns"),
        (lambda s: s.set_times(5), "a sequence"),
        (lambda s: s[:2].set_times([1, 2]), "whole stream"),
        (lambda s: s[::-1].at(20), "backward"),
        (lambda s: s.times[4], "4 tokens"),
        (lambda s: s.space.add_stream("xy", times=[2, 1]), "cannot go back"),
    ],
)
def test_bad_input_changes_nothing(call, message):
    stream = timed()
    size = len(stream.space)
    with pytest.raises(AtomeseError, match=message):
        call(stream)
    assert stream.times == [10, 20, 30, 40] and len(stream.space) == size


def test_an_untimed_stream_takes_no_timed_token():
    with pytest.raises(AtomeseError, match="set_times"):
        AtomSpace().add_stream("ab").append("c", 5)


@pytest.mark.parametrize("route", ROUTES)
def test_trimming_either_end_keeps_the_other_times(route):
    stream = timed()
    stream.space.remove([stream[0], stream[-1]], recursive=True)
    stream = route(stream.space).stream("s")
    assert stream.times == [20, 30]
    stream.extend("xy", [31, 32])
    assert stream.times == [20, 30, 31, 32] and stream.at(31).name.startswith("x")


def test_a_token_linked_on_by_hand_has_no_time_until_it_is_given_one():
    stream = timed()
    stream.space.add(EvaluationLink(LinkTypeNode("s"), stream[-1], TokenInstance("mine")))
    stream.space.add(TokenLink(TokenInstance("mine"), Token("e")))
    with pytest.raises(AtomeseError, match="instances without"):
        stream.at(20)
    stream.set_times([1, 2, 3, 4, 5])
    stream.append("f", 6)
    assert stream.space.copy().stream("s").times == [1, 2, 3, 4, 5, 6]
    stream[0].values["time"] = 9
    with pytest.raises(AtomeseError, match="out of order"):
        stream.between(1, 2)


def test_a_new_stream_does_not_inherit_times():
    stream = timed()
    stream.space.remove(stream.instances(), recursive=True)
    assert stream.space.add_stream("wxyz", "s").times == range(4)


def test_frames_and_merges_keep_times_apart():
    stream = timed()
    frame = stream.space.frame()
    frame.stream("s").append("e", 50)
    assert frame.stream("s").times[-1] == 50 and stream.times[-1] == 40
    with pytest.raises(AtomeseError, match="cannot merge"):
        stream.space.merge(timed(times=[1, 2, 3, 4]).space)

from datetime import UTC, datetime, timedelta

import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, Word
from atomese.learning.temporal import EventBuffer


def empty():
    return AtomSpace().add_stream([], level=Word)


@given(st.lists(st.integers(0, 5), max_size=20), st.sampled_from([None, 5, 7.5]))
def test_jittered_events_join_in_order_of_time_and_then_of_arrival(jitters, delay):
    events, stream = [(f"e{i}", i + jitter) for i, jitter in enumerate(jitters)], empty()
    with EventBuffer(stream, delay) as buffer:
        for number, event in enumerate(events, 1):
            buffer.add(*event)
            times = [time for _, time in events[:number]]
            assert len(stream) == sum(delay is not None and t <= max(times) - delay for t in times)
            assert len(stream) + len(buffer) == number
    joined = list(zip(stream.tokens(), stream.times, strict=True))
    assert joined == sorted(events, key=lambda event: event[1])


def test_datetimes_with_a_delay_and_a_partial_flush():
    stream, at = empty(), lambda minute: datetime(2020, 1, 1, 0, minute, tzinfo=UTC)
    buffer = EventBuffer(stream, timedelta(minutes=10))
    buffer.update([("c", at(20)), ("a", at(1)), ("b", at(15))])
    assert stream.tokens() == ["a"] and list(buffer) == [("b", at(15)), ("c", at(20))]
    assert buffer.flush(at(15)) == 1 and stream.times == [at(1), at(15)]
    assert "1 event waiting" in repr(buffer)


@pytest.mark.parametrize(
    ("event", "kind", "message"),
    [
        (("late", 4), ValueError, "too late"),
        (("x", datetime(2020, 1, 1)), ValueError, "cannot be compared"),
        (("x", float("nan")), ValueError, "NaN"),
        ((7, "x"), TypeError, "a str"),
        (("\ud800", 7), ValueError, None),
        ("ab", TypeError, "pair"),
    ],
)
def test_a_bad_event_is_refused_on_arrival_and_loses_nothing(event, kind, message):
    stream = AtomSpace().add_stream(["a"], level=Word, times=[5])
    buffer = EventBuffer(stream)
    buffer.add("b", 6)
    with refused(kind, message):
        buffer.update([("fine", 9), event])
    assert buffer.flush() == 1 and stream.tokens() == ["a", "b"]


def test_events_stay_if_the_stream_has_moved_past_them():
    buffer = EventBuffer(stream := empty())
    buffer.add("a", 1)
    stream.append("b", 2)
    with refused(ValueError, "cannot go back"):
        buffer.flush()
    assert list(buffer) == [("a", 1)]


def test_streams_and_delays_that_do_not_fit():
    with refused(ValueError, "set_times"):
        EventBuffer(AtomSpace().add_stream("ab"))
    with refused(ValueError, "one character"):
        EventBuffer(AtomSpace().add_stream("")).add("ab", 1)
    with refused(TypeError, "timedelta"):
        EventBuffer(empty(), 5).add("a", datetime(2020, 1, 1))
    with refused(ValueError, "negative"):
        EventBuffer(empty(), -1).add("a", 1)

from datetime import datetime, timedelta
from unittest import mock

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, Word
from atomese.learning.temporal import activation, decay

events = st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), max_size=15).map(sorted)
moments = st.integers(-4, 70).map(lambda n: n / 2)


def by_definition(events, token, moment, half_life):
    return sum(0.5 ** ((moment - t) / half_life) for t, s in events if s == token and t <= moment)


@given(events, moments, moments, st.sampled_from([0.7, 3, 1e30]))
def test_everything_matches_the_definition(events, first, second, half_life):
    stream = AtomSpace().add_stream([s for _, s in events], times=[t for t, _ in events])
    active = activation(stream, half_life)
    one, two = (
        np.array([by_definition(events, token, moment, half_life) for token in "abc"])
        for moment in (first, second)
    )
    assert active.at(first).vector(list("abc")) == pytest.approx(one)
    assert active.of("a", [first, second]) == pytest.approx([one[0], two[0]])
    assert active.of("b") == pytest.approx(
        [by_definition(events, "b", t, half_life) for t, _ in events]
    )
    assert active.on_arrival() == pytest.approx(
        [by_definition(events[:i], s, t, half_life) for i, (t, s) in enumerate(events)]
    )
    lengths = np.linalg.norm(one) * np.linalg.norm(two)
    assert active.similarity(first, second) == pytest.approx(one @ two / lengths if lengths else 0)


@given(events, moments, st.sampled_from([0.05, 0.2, 3]), st.booleans())
def test_reading_only_the_end_of_a_stream_changes_nothing(events, moment, half_life, timed):
    times = [t for t, _ in events] if timed else None
    active = activation(AtomSpace().add_stream([s for _, s in events], times=times), half_life)
    from_all = dict(active.at(moment))
    with mock.patch.object(decay, "_FEWEST_READ", 1):
        assert dict(active.at(moment)) == from_all


def test_asking_after_an_append_does_not_read_the_whole_stream():
    stream = AtomSpace().add_stream("ab" * 5000)
    with mock.patch.object(decay, "events_of", wraps=decay.events_of) as read:
        stream.append("c")
        assert activation(stream, 10).at(10_000)["c"] == 1
    assert max(len(call.args[0]) for call in read.call_args_list) < 2 * 10 * decay.HORIZON


def test_datetimes_and_later_events():
    noon, hour = datetime(2020, 1, 1, 12), timedelta(hours=1)
    stream = AtomSpace().add_stream(["disk full"], level=Word, times=[noon])
    active = activation(stream, hour)
    assert active.at(noon + 2 * hour) == {"disk full": 0.25}
    stream.append("retry", noon + hour)
    assert list(active.at(noon + 2 * hour).table()) == [("retry", 0.5), ("disk full", 0.25)]
    assert active.of(Word("retry"), [noon, noon + hour]).tolist() == [0, 1]
    assert "<table" in active.at(noon)._repr_html_()
    assert active.tokens == ["disk full", "retry"]


@pytest.mark.parametrize("times", [[-(2**63), 2**63 - 2, 2**63 - 1], [-1e300, 1.0, 2.0]])
def test_far_and_large_times(times):
    active = activation(AtomSpace().add_stream("aab", times=times), 1)
    assert active.at(times[2]) == {"b": 1, "a": 0.5}
    assert active.on_arrival().tolist() == [0, 0, 0] and active.of("a").tolist() == [1, 1, 0.5]


def test_moments_compare_long_after_everything_has_faded():
    active = activation(AtomSpace().add_stream("ab"), 1)
    assert active.at(10**6)["b"] == 0 and active.similarity(1, 10**6) == pytest.approx(1)


def test_ignoring_the_commonest_tokens_sets_moments_apart():
    stream = AtomSpace().add_stream("--a" * 30 + "--b" * 30)
    assert activation(stream, 6).similarity(89, 179) > 0.7
    assert activation(stream, 6, ignore=1).similarity(89, 179) < 0.01


def test_refusals():
    stream = AtomSpace().add_stream("ab")
    for half_life, kind in [(0, ValueError), (np.nan, ValueError), (timedelta(1), TypeError)]:
        with refused(kind, "half_life"):
            activation(stream, half_life)
    with refused(TypeError, "Stream"):
        activation(stream.space, 1)
    with refused(TypeError, "Stream"):
        activation("ab", 1)
    with refused(ValueError, "backward"):
        activation(stream[::-1], 1)


def test_separators_are_never_active():
    words = [*" ".join("aab" * 10), "\n", *" ".join("c" * 30)]
    stream = AtomSpace().add_stream(words, level=Word)
    assert list(activation(stream, 5).at(len(words))) == ["c", "a", "b"]
    assert list(activation(stream, 5, ignore=1).at(len(words))) == ["a", "b"]
    assert activation(stream, 3).similarity(58, len(words)) < 0.01
    assert list(activation(AtomSpace().add_stream("a \n"), 1).at(2)) == [" ", "a"]


def test_a_neighbourhood_takes_atoms_and_defaults_as_a_pair_table_does():
    active = activation(AtomSpace().add_stream(["a", "b"], level=Word), 1).at(1)
    assert active[Word("a")] == 0.5 and Word("a") in active and 1 not in active
    assert (active["z"], active.get("z"), active.get("z", -1), active.get("b")) == (0, None, -1, 1)

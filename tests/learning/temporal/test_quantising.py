from collections import Counter

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese.learning.temporal import Quantiser
from atomese.learning.temporal.quantising import METHODS

finite = st.floats(allow_nan=False, allow_infinity=False)


@given(
    st.lists(finite | st.integers(0, 3), min_size=1), st.integers(1, 6), st.sampled_from(METHODS)
)
def test_bins_keep_order_and_hold_their_centres(signal, bins, method):
    quantiser = Quantiser.fit(signal, bins, method)
    symbols = quantiser(signal)
    assert symbols == [f"q{sum(edge <= x for edge in quantiser.edges)}" for x in signal]
    assert len(quantiser.symbols) <= bins
    if method != "uniform":
        assert quantiser(quantiser.centres) == quantiser.symbols == sorted(set(symbols))
    if method == "quantile":
        assert len(quantiser.symbols) == min(bins, len(set(signal)))


def test_each_method_does_what_it_says():
    rng = np.random.default_rng(0)
    skewed = rng.exponential(size=1000)
    assert set(Counter(Quantiser.fit(skewed, 4)(skewed)).values()) == {250}
    assert Quantiser.fit(range(9), 4, "uniform").edges == (2, 4, 6)
    dwelling = rng.choice([0, 1, 5], 3000, p=[0.5, 0.3, 0.2]) + rng.normal(0, 0.1, 3000)
    assert Quantiser.fit(dwelling, 3, "kmeans").centres == pytest.approx([0, 1, 5], abs=0.02)


def test_a_mostly_silent_signal_still_gets_every_bin():
    signal = [0] * 900 + list(range(1, 91))
    assert sorted(Counter(Quantiser.fit(signal, 4)(signal)).values()) == [30, 30, 30, 900]


def test_missing_and_infinite_samples():
    signal = [0, np.nan, 1, np.inf, None, -np.inf]
    quantiser = Quantiser.fit(signal)
    assert quantiser(signal) == ["q0", "nan", "q1", "q1", "nan", "q0"]
    assert quantiser(np.ma.array([0, 1], mask=[0, 1])) == ["q0", "nan"]
    assert np.isnan(quantiser.decode(["nan"])).all() and quantiser([]) == []


def test_own_edges():
    assert Quantiser([0, 10])(iter([-1, 0, 11])) == ["q0", "q1", "q2"]
    fitted = Quantiser.fit([1, 2, 3])
    assert Quantiser(fitted.edges, fitted.centres) == fitted


@pytest.mark.parametrize("signal", ["123", ["1"], [[1, 2]], [[1], [1, 2]], 5, [1j], {1: 2}, None])
def test_what_is_no_signal(signal):
    with refused(TypeError, "real numbers"):
        Quantiser.fit(signal)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Quantiser.fit([np.nan]),
        lambda: Quantiser.fit([1], 0),
        lambda: Quantiser.fit([1], method="sax"),
        lambda: Quantiser([2, 1]),
        lambda: Quantiser([1], [1]),
        lambda: Quantiser([1]).decode(["q2"]),
    ],
)
def test_bad_values(call):
    with refused(ValueError):
        call()

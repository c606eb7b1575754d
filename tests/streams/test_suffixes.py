"""The index's kernels, each against a plain Python twin."""

import multiprocessing
from collections import Counter
from itertools import takewhile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese.streams.index import ranges
from atomese.streams.index.runs import StreamPiece, SuffixRun
from atomese.streams.index.suffixes import (
    END,
    common_prefixes,
    join_lines,
    narrowest,
    sort_suffixes,
)
from atomese.streams.index.symbol_numbering import FIRST_SYMBOL


@st.composite
def texts(draw):
    """Symbols of one to four bytes, and texts on both sides of where the library takes over."""
    largest = draw(st.sampled_from([6, 255, 256, 70_000, 2**24]))
    symbols = st.sampled_from([END, 1, 4, 5, 5, largest, largest])
    text = draw(st.lists(symbols, max_size=30)) * draw(st.sampled_from([1, 2, 20]))
    return np.array([*text, END], narrowest(largest))


@given(texts())
def test_suffixes_are_sorted_and_compared(text):
    plain, order = text.tolist(), sort_suffixes(text)
    assert order.tolist() == sorted(range(len(plain)), key=lambda start: plain[start:])
    lines = [plain[start : plain.index(END, start)] for start in order]
    pairs = zip([[], *lines], lines, strict=False)
    shared = [sum(takewhile(bool, map(int.__eq__, *pair))) for pair in pairs]
    assert common_prefixes(text, order).tolist() == shared


def test_lines_are_joined_between_ends():
    text = join_lines(np.array([0, 1, 1]), np.array([0, 2, 2, 3]), np.array([7, 9], np.uint8))
    assert text.tolist() == [END, 7, 9, END, END, 9, END]


@given(texts(), texts(), st.lists(st.sampled_from([-1, 4, 5]), max_size=3), st.integers(1, 3))
def test_extensions_are_counted_with_their_signs(added, taken, pattern, length):
    wanted, size = Counter(), len(pattern)
    for sign, text in ((1, added.tolist()), (-1, taken.tolist())):
        for start in range(len(text)):
            after = text[start + size : start + size + length]
            if text[start : start + size] == pattern and min(after, default=0) >= FIRST_SYMBOL:
                wanted[tuple(after)] += sign
    run = SuffixRun.of([StreamPiece(0, 0, 1, added), StreamPiece(1, 0, -1, taken)], 2**24)
    sought = np.array(pattern, np.int32), np.zeros(1, np.int64), size
    rows = ranges.extensions(*run.sorted(True), *sought, length, 1000)
    places, counts = rows[:, ranges.PLACE], rows[:, ranges.COUNT]
    found = {tuple(run.text[at : at + length]): n for at, n in zip(places, counts, strict=True)}
    assert found == {after: n for after, n in wanted.items() if n}


def _sort_noise():
    sort_suffixes(np.random.default_rng(0).integers(0, 9, 20_000, np.uint8))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_sort_too():
    _sort_noise()
    child = multiprocessing.get_context("fork").Process(target=_sort_noise, daemon=True)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0

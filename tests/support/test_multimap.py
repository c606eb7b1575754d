"""A multimap gives what a dict of lists would, however it grew and was cut back."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese.support import multimap

KEYS = st.lists(st.integers(0, 9) | st.just(2**32 - 2), max_size=30)


@given(st.lists(st.tuples(KEYS, st.integers(0, 60), st.booleans())), st.booleans())
def test_growing_and_cutting_back(steps, ascending):
    keys, index = [], multimap.Multimap()

    def scan(start, stop):
        places = np.arange(start, stop)
        return np.array(keys[start:stop], np.int64), places if ascending else 10_000 - places

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(multimap, "_SCAN_BLOCK", 4)
        for more, mark, cut in steps:
            if cut:
                del keys[mark:]
                index.cut_back(mark)
            keys += more
            index.catch_up(len(keys), scan, mark)
            for key in (*range(11), 2**32 - 2):
                parts = [part.tolist() for part in index.of_key(key)]
                wanted = scan(0, len(keys))[1][np.equal(keys, key)].tolist()
                assert sorted(value for part in parts for value in part) == sorted(wanted)
                assert all(part == sorted(part) for part in parts)


def test_what_lasts_is_not_scanned_again_after_a_cut():
    index, scanned = multimap.Multimap(), []

    def scan(start, stop):
        scanned.extend(range(start, stop))
        return np.arange(start, stop), np.arange(start, stop)

    for _ in range(3):
        index.catch_up(150, scan, 100).cut_back(100)
    assert len(scanned) == 100 + 3 * 50

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atomese.atoms.prominence import heaviest, in_turns

ENTRIES = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 1000)), max_size=30)


def ranked(entries):
    """Return each entry's row, rank within that row, and index."""
    order = sorted(range(len(entries)), key=lambda i: (entries[i][0], -entries[i][1]))
    rows = [entries[i][0] for i in order]
    return [(row, at - rows.index(row), order[at]) for at, row in enumerate(rows)]


@given(ENTRIES, st.integers(0, 6))
def test_choices_agree_with_sorting(entries, limit):
    rows, weights = np.array(entries, np.int64).reshape(-1, 2).T
    assert heaviest(rows, weights, limit).tolist() == [
        i for _, r, i in ranked(entries) if r < limit
    ]
    turns = sorted(ranked(entries), key=lambda entry: entry[1])
    assert in_turns(rows, weights, limit).tolist() == [i for *_, i in turns[:limit]]

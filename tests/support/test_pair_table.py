import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese.support.arrays import ints
from atomese.support.pair_table import NumberedPairs

SIZE = 4
number = st.integers(-1, SIZE - 1)
pairs = st.lists(st.tuples(number, number), max_size=30)


def table_of(seen):
    return NumberedPairs.counted(*ints(seen).reshape(-1, 2).T, SIZE)


def rows(table):
    keys = zip(table.lefts.tolist(), table.rights.tolist(), strict=True)
    return list(zip(keys, table.counts.tolist(), strict=True))


def tally(seen):
    return Counter(pair for pair in seen if min(pair) >= 0)


@given(pairs)
def test_counts_margins_and_mi_agree_with_a_counter(seen):
    table, expected = table_of(seen), tally(seen)
    assert rows(table) == sorted(expected.items())
    assert table.total == expected.total()
    assert np.repeat(range(SIZE), np.diff(table.bounds)).tolist() == table.lefts.tolist()
    for ((left, right), count), mi in zip(rows(table), table.mi, strict=True):
        starting = sum(n for pair, n in expected.items() if pair[0] == left)
        ending = sum(n for pair, n in expected.items() if pair[1] == right)
        assert (table.left_sums[left], table.right_sums[right]) == (starting, ending)
        assert mi == pytest.approx(math.log2(count * expected.total() / starting / ending))


@given(pairs)
def test_rows_in_any_order_are_looked_up(seen):
    table, expected = table_of(seen).transposed(), tally(pair[::-1] for pair in seen)
    asked = range(-1, SIZE + 1)
    for left in asked:
        counts = [expected[left, right] for right in asked]
        found = table.find(left, asked).tolist()
        assert [0 if row < 0 else table.counts[row] for row in found] == counts
        assert [table.count(left, right) for right in asked] == counts


@given(pairs, st.lists(number, min_size=SIZE, max_size=SIZE))
def test_renumbering_merges_and_drops(seen, numbers):
    expected = tally((numbers[x], numbers[y]) for x, y in tally(seen).elements())
    assert rows(table_of(seen).renumbered(np.array(numbers), SIZE)) == sorted(expected.items())


@given(pairs, pairs)
def test_negative_counts_cancel_in_a_sum(first, second):
    gone = table_of(second)
    cancelling = NumberedPairs(gone.lefts, gone.rights, -gone.counts, SIZE)
    assert rows(NumberedPairs.summed([table_of(first + second), cancelling])) == rows(
        table_of(first)
    )

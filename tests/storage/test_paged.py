import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atomese.storage.paged import PAGE, Paged
from atomese.support.arrays import ints

SIZE = 12 * PAGE
places = st.builds(
    lambda page, by: page * PAGE + by, st.integers(0, 11), st.sampled_from([0, 1, 700])
)
actions = st.sampled_from(["fill", "write", "set", "fork", "fork and go back", "only"])


@given(st.lists(st.tuples(actions, places, places), max_size=25))
def test_a_column_and_its_forks_match_plain_arrays(steps):
    column, plain, left = Paged(np.int32), np.zeros(SIZE, np.int32), []
    for number, (action, *ends) in enumerate(steps, 1):
        start, stop = sorted(ends)
        if action in ("fill", "write"):
            plain[start:stop] = values = number if action == "fill" else np.arange(start, stop)
            column.write(start, stop, values)
        elif action == "set":
            column[ints(ends)] = plain[ends] = number
        elif action == "fork and go back":
            (fork := column.fork()).write(start, stop, -1)
            assert (fork.read(ints([start]), ints([stop - start])) == -1).all()
        else:
            left.append((column, plain.copy()))
            if action == "fork":
                column = column.fork()
            else:
                column = column.only(np.arange(start // PAGE, 20))
                plain[: start - start % PAGE] = 0
    for each, values in [*left, (column, plain)]:
        assert np.array_equal(each[np.arange(SIZE)], values)
        assert np.array_equal(each.nonzero(), values.nonzero()[0])
        read = each.read(ints([700, 5, SIZE * 9]), ints([3 * PAGE, 0, 2]))
        assert read.tolist() == [*values[700 : 700 + 3 * PAGE], 0, 0]
        assert (each.item(PAGE + 1), each.item(SIZE * 9)) == (values[PAGE + 1], 0)


def test_forks_that_were_dropped_leave_no_pages_behind():
    column = Paged(np.int32)
    column.write(0, 80 * PAGE, 1)
    for _ in range(300):
        column.fork().write(80 * PAGE, 83 * PAGE, 2)
    assert column.page_count < 120

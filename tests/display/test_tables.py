import numpy as np
import pytest

from atomese import AtomeseError
from atomese.display.tables import Table

ROWS = [("the", 9), ("cat", 2), ("sat", 1)]
TABLE = Table({"word": ["the", "cat", "sat"], "count": np.array([9, 2, 1])})


@pytest.mark.parametrize("at", [0, 2, -1, -3, np.int64(1)])
def test_an_int_gives_a_row_of_plain_values(at):
    assert TABLE[at] == ROWS[at] and type(TABLE[at][1]) is int


@pytest.mark.parametrize("at", [slice(2), slice(1, None), slice(None, None, -1), slice(5, 9)])
def test_a_slice_gives_a_table(at):
    assert list(TABLE[at]) == ROWS[at] and list(TABLE[at].columns) == ["word", "count"]


def test_a_mask_or_a_list_picks_rows():
    assert list(TABLE[TABLE["count"] < 5]) == ROWS[1:]
    assert list(TABLE[[True, False, True]]) == ROWS[::2]
    assert TABLE[[2, 0]]["word"] == ["sat", "the"]
    assert list(TABLE.head(2)) == ROWS[:2]


def test_in_finds_an_entry_of_the_first_column_or_a_whole_row():
    assert "cat" in TABLE and ("cat", 2) in TABLE
    assert "dog" not in TABLE and ("cat", 3) not in TABLE


@pytest.mark.parametrize("at", [True, False, np.True_, 3, -4, 1.0, None, [True], [[0]], "other"])
def test_a_bad_index_is_refused(at):
    with pytest.raises(AtomeseError, match=r"among 3 rows|no column"):
        TABLE[at]

"""A text in a CSV file stays text, and comes back whole."""

import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from atomese.support.csv_files import from_text, write_csv


def read_back(cells):
    write_csv(file := io.StringIO(newline=""), ["name"], [cells])
    file.seek(0)
    return list(csv.reader(file))[1]


def test_formulas_are_quoted_and_numbers_are_not():
    formulas = ["=1+1", "@SUM(A1)", "-2+3", "+a", " =A1", "\t1", "'=A1"]
    assert read_back(formulas) == ["'" + each for each in formulas]
    assert read_back(["-0.5", "+1e3", -2, None, "'tis"]) == ["-0.5", "+1e3", "-2", "", "'tis"]


@given(st.lists(st.text("'=-1a\",\r\n\t ", max_size=4), min_size=1, max_size=4))
def test_any_cells_come_back(cells):
    assert list(map(from_text, read_back(cells))) == cells

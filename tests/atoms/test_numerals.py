"""A float is one atom however long it is printed, and other numbers stay exact."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from atomese import from_sexpr
from atomese.queries import NumberNode


@given(st.floats(-1e15, 1e15) | st.floats(1e25, 1e300), st.sampled_from([17, 18, 20]))
@example(1e23, 18)
def test_a_long_print_of_a_float_is_that_float(number, digits):
    node = NumberNode(f"{number:.{digits}g}")
    assert node == NumberNode(number) == NumberNode(node.name)


def test_a_dump_from_opencog_has_the_numbers_that_were_meant():
    space = from_sexpr('(Number "0.299999999999999989") (Number "0.100000000000000006 2")')
    assert sorted(space) == [NumberNode(0.3), NumberNode("0.1 2")]


@pytest.mark.parametrize(
    "name",
    ["9007199254740993", "1152921504606846976", "99999999999999991611392", f"0.1{'0' * 30}1"],
)
def test_a_number_that_is_no_rounded_float_stays_exact(name):
    assert NumberNode(name).name == NumberNode(name + "e0").name == name

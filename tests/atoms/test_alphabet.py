import numpy as np
import pandas as pd
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import Token, Word
from atomese.atoms import alphabet
from atomese.atoms.alphabet import ByteToken, IntegerToken


def decoded(lines, level):
    names, codes, bounds = alphabet.encode(lines, level)
    assert len(set(names)) == len(names)
    symbols = alphabet.symbols_named([names[code] for code in codes], level)
    return [symbols[bounds[i] : bounds[i + 1]] for i in range(len(lines))]


@given(st.lists(st.text(max_size=60), max_size=6))
def test_characters_are_numbered_across_blocks(lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alphabet, "_BLOCK", 16)
        assert decoded(lines, Token) == list(map(list, lines))


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
@pytest.mark.parametrize("values", [[3, -1, 3], [7, 2**62, -(2**63)], [2**64 - 1], [10**30, 1]])
@pytest.mark.parametrize("repeats", [1, 100])
def test_integers_come_back_as_they_went_in(form, values, repeats):
    line = form(values * repeats)
    assert alphabet.level_for(line) is IntegerToken
    assert decoded([line, np.array([5], np.int8)], IntegerToken) == [values * repeats, [5]]


def test_bytes_come_back_as_bytes():
    data = bytes(range(256))
    assert alphabet.level_for_lines([[], data]) is ByteToken
    names = alphabet.symbols_of(data, ByteToken)
    assert alphabet.run_named(alphabet.symbols_of(names, ByteToken), ByteToken) == data
    assert alphabet.symbol_name(b"a", ByteToken) == alphabet.run_of(97, ByteToken)[0] == "97"


@pytest.mark.parametrize(
    ("line", "level"),
    [
        ([1, True], IntegerToken),
        ([1, 1.0], IntegerToken),
        ([1, "one"], IntegerToken),
        (np.array([0.5]), IntegerToken),
        (np.ma.array([1, 2], mask=[0, 1]), IntegerToken),
        (np.zeros((2, 2), int), IntegerToken),
        ({1: 2}, IntegerToken),
        ([256], ByteToken),
        ([1], Word),
        (b"ab", Token),
    ],
)
def test_other_things_are_no_symbols(line, level):
    with refused():
        alphabet.encode([line], level)

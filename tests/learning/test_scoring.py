import pytest
from helpers import refused

from atomese import bag_score, boundary_score, span_score

FOUND, REFERENCE = [["a", "b", "ab"], ["cd"]], [["ab", "a", "b"], ["cd"]]


def test_spans_are_stricter_than_bags():
    assert span_score(FOUND, REFERENCE) == (0.25, 0.25, 0.25)
    assert boundary_score(FOUND, REFERENCE) == (0.5, 0.5, 0.5)
    assert bag_score(FOUND, REFERENCE).f1 == 1


def test_bags_are_averaged_by_line():
    assert bag_score([["a", " ", "b"], ["xy"]], [["a", " b"], ["xy"]]).f1 == pytest.approx(0.7)


def test_one_line_and_tuples_of_symbols_are_scored():
    assert span_score(["the", "c", "at"], ["the", "cat"]) == (1 / 3, 0.5, 0.4)
    assert span_score([[("do", "re"), ("mi",)]], [[("do",), ("re",), ("mi",)]]).f1 == 0.4


def test_another_text_is_refused():
    with refused(ValueError, "line 2 is another text"):
        span_score(FOUND, [["abab"], ["c"]])
    with refused(ValueError, "2 lines"):
        span_score(FOUND, REFERENCE[:1])


def test_bytes_are_scored_as_their_symbols():
    assert span_score([b"the", b"c", b"at"], [b"the", b"cat"]).f1 == 0.4
    assert bag_score([[b"ab", b"c"]], [[(97, 98), (99,)]]).f1 == 1


@pytest.mark.parametrize("score", [span_score, boundary_score, bag_score])
def test_lines_and_tokens_need_an_order(score):
    for found in (set(map(tuple, FOUND)), list(map(set, FOUND))):
        with refused(TypeError, "no order"):
            score(found, REFERENCE)

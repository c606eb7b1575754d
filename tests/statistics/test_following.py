"""Totals and kept answers must equal those of a space that has just been copied."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import refused
from hypothesis import given, settings
from hypothesis import strategies as st

import atomese as am
from atomese import AtomSpace, EvaluationLink, SequenceLink, Token, observe
from atomese.statistics.readers import links, observed


def answers(space):
    found = []
    for left, right in (("a", "b"), ("ab", "c"), ("a", "bc"), ("c", "c")):
        found += am.mutual_information(space, left, right), am.probability(space, left, right)
        found += am.freedom(space, left), am.successors(space, left)[right]
    for window in (None, 2):
        pairs = am.pair_counts(space, window=window)
        found += pairs.mi("a", "b"), pairs.probability("c", "a"), pairs.total()
    return found


@settings(max_examples=25)
@given(st.data())
def test_answers_follow_random_writes(data):
    observe(space := AtomSpace(), "abcab\nxyz", order=3, window=2)
    for _ in range(5):
        answers(space)
        kind = data.draw(st.sampled_from([SequenceLink, EvaluationLink, Token]))
        atoms = [atom for atom in space.atoms(kind) if not set("xyz") & set(str(atom))]
        step = data.draw(st.sampled_from(["observe", "count", "remove"])) if atoms else "observe"
        if step == "observe":
            observe(space, [data.draw(st.text("abc", max_size=6))], order=3, window=2)
        elif step == "count":
            data.draw(st.sampled_from(atoms)).increment(3)
        else:
            space.remove(data.draw(st.sampled_from(atoms)), recursive=True)
        np.testing.assert_allclose(answers(space), answers(space.copy()))


def test_a_write_does_not_rebuild_the_totals(monkeypatch):
    observe(space := AtomSpace(), "abcab", order=3, window=2)
    before = answers(space)
    for name in ("Margin", "_SequenceTotal"):
        monkeypatch.setattr(links, name, lambda: pytest.fail("the totals were rebuilt"))
    observe(space, "abccba", order=3, window=2)
    assert answers(space) != before


def test_kept_answers_are_private_bounded_and_never_excuse_a_bad_argument(monkeypatch):
    monkeypatch.setattr(observed, "_KEPT_COUNTS", 20)
    observe(space := AtomSpace(), "abcdefghij", order=2)
    am.successors(space, "a")["b"] += 5
    assert am.successors(space, "a") == {"b": 1}
    for options in ({"length": True}, {"prune": False}, {"level": []}):
        with refused(TypeError):
            am.successors(space, "a", **options)
    assert [am.freedom(space, each) for each in "abcdefghij"] == [1] * 9 + [0]
    assert len(space._store.cached("neighbours", dict)) in range(1, 6)


def test_an_iterator_is_read_before_the_space_is_locked():
    observe(space := AtomSpace(), "abac", order=2)

    def from_another_thread(text):
        pool = ThreadPoolExecutor(1)
        yield pool.submit(am.freedom, space, "a").result(timeout=30) and text[0]
        yield from text[1:]

    assert am.freedom(space, from_another_thread("a")) == 2
    assert am.profile(space, text=from_another_thread("ab")).tolist() == [2]

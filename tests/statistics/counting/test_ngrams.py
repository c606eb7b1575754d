"""The counting kernels against plain Python, and what `observe` and `prune` must leave alone."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SequenceLink,
    Token,
    Word,
    learn,
    observe,
    prune,
    successors,
)
from atomese.statistics.counting import observing
from atomese.statistics.counting.ngrams import frequent_prefixes, prefixes
from atomese.statistics.counting.tallies import tally_ngrams
from atomese.text.ngrams import BREAK


def plain_ngrams(text, size, shortest, width):
    lengths = range(shortest, width + 1)
    grams = (tuple(text[at : at + length]) for at in range(size) for length in lengths)
    return Counter(gram for gram in grams if BREAK not in gram)


def spelled(found):
    spans = zip(found.starts.tolist(), found.lengths.tolist(), strict=True)
    return [tuple(found.symbols[start : start + length].tolist()) for start, length in spans]


@pytest.mark.parametrize("largest", [3, 70_000])  # Rows that fit in one integer, and that do not.
@given(st.data(), st.integers(2, 6), st.integers(1, 3))
def test_tallied_prefixes_are_the_ngrams(largest, data, width, min_count):
    symbols = st.sampled_from([BREAK, 1, 1, 2, largest])
    text = data.draw(st.lists(symbols, min_size=width, max_size=60))
    size, shortest = len(text) - width + 1, data.draw(st.integers(2, width))
    tally = tally_ngrams(np.array(text, np.int32), size, shortest, width)
    found, expected = prefixes(tally, shortest), plain_ngrams(text, size, shortest, width)
    grams = spelled(found)
    assert dict(zip(grams, found.counts.tolist(), strict=True)) == expected
    assert len(grams) == len(expected) and grams == sorted(grams, key=len)
    for gram, front, back in zip(grams, found.fronts, found.backs, strict=True):
        assert front < 0 or grams[front] == gram[:-1]
        assert back < 0 or grams[back] == gram[1:]
    frequent = frequent_prefixes(tally, shortest, min_count)
    kept = {gram: count for gram, count in expected.items() if count >= min_count}
    assert dict(zip(spelled(frequent), frequent.counts.tolist(), strict=True)) == kept


@pytest.mark.parametrize("batch", [8, observing.CHUNK_SYMBOLS])
def test_lines_may_come_from_threads_that_use_the_space(batch, monkeypatch):
    monkeypatch.setattr(observing, "CHUNK_SYMBOLS", batch)
    monkeypatch.setattr(observing, "_MOST_BYTES_HELD", 100)
    lines = ["the cat sat", "the dog sat"] * 20
    tokenizer, expected = learn(lines), learn(lines).space
    observe(expected, list(map(tokenizer.tokenize, lines)), 2, level=Word, lowercase=True)
    with ThreadPoolExecutor(2) as pool:
        tokens = (pool.submit(tokenizer.tokenize, line).result(timeout=30) for line in lines)
        observe(tokenizer.space, tokens, 2, level=Word, lowercase=True)
    assert content(tokenizer.space) == content(expected)


@pytest.mark.parametrize("executor", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_a_pool_may_tokenize_with_the_space_that_is_counted_into(executor):
    lines = ["the cat sat", "the dog sat"] * 5
    tokenizer = learn(lines)
    # Processes are sent the tokenizer by a thread of the pool, which locks the space to pickle it.
    options = {"mp_context": get_context("spawn")} if executor is ProcessPoolExecutor else {}
    with executor(1, **options) as pool:
        tokens = pool.map(tokenizer.tokenize, lines, timeout=300)
        observe(tokenizer.space, tokens, 2, level=Word, lowercase=True)
    assert tokenizer.space[Word("sat")].count == 20


def test_other_settings_are_refused_before_an_iterator_is_used_up():
    space, lines = AtomSpace(), iter(["ab"] * 10)
    observe(space, "ab", order=2)
    with refused(ValueError, "order=2"):
        observe(space, lines, order=3)
    assert len(list(lines)) >= 8


def test_pruning_keeps_what_was_added_by_hand_and_never_counted():
    space, (a, b, x, y) = AtomSpace(), map(Token, "abxy")
    observe(space, "ab cd cd", order=2)
    own = [
        SequenceLink(Token("xy"), ListLink(x, y)),
        EvaluationLink(LinkTypeNode("nearest-neighbor"), x, y),
        ListLink(a, b),  # It is also a part of a rare transition.
    ]
    for term in own:
        space.add(term).values["note"] = "mine"
    prune(space, 2)
    assert [space[term].values["note"] for term in own] == ["mine"] * 3
    assert Token("ab") not in space


def test_pruning_finds_the_level_that_observing_inferred():
    observe(space := AtomSpace(), [[1, 2, 1, 2, 3]], order=2)
    assert prune(space, 2) > 0 and successors(space, 1) == {2: 2} and not successors(space, 2)

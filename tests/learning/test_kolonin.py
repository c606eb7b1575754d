import tracemalloc
import unicodedata
from collections import Counter, defaultdict

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, FreedomTokenizer, Token, Tokenizer, Word, observe, pair_counts

LINES = ["the cat sat", "the dog sat", "a cat ran", "the rat ran"]


@pytest.fixture(scope="module")
def space():
    observe(space := AtomSpace(), LINES, order=4)
    return space


@pytest.mark.parametrize(
    ("metric", "n", "threshold", "tokens"),
    [
        ("freedom", 1, 0.9, "the| |cat| |ran"),
        ("derivative", [1], 0.5, "the| |c|a|t| |r|a|n"),
        ("variance", [1, 2], 0.5, "the| |c|at| |ran"),
        ("peak", [2], 0.5, "the| |c|at| |ra|n"),
    ],
)
def test_the_tokens_are_those_of_kolonins_code(space, metric, n, threshold, tokens):
    assert FreedomTokenizer(space, metric, n, threshold).tokenize("the cat ran") == tokens.split(
        "|"
    )


def scores(text, lines, metric, lengths, prune):
    """The forward score at each position. Reversed text and lines give the backward one."""
    after, total = defaultdict(Counter), np.zeros(len(text))
    for line in lines:
        for end in range(1, len(line)):
            for start in range(end):
                after[line[start:end]][line[end]] += 1
    for n in lengths:
        rows = [after[text[max(0, i - n + 1) : i + 1]].values() for i in range(len(text))]
        values = np.array([sum(count >= prune * max(row) for count in row) for row in rows], float)
        rise = np.diff(values, prepend=np.nan)
        total += {
            "freedom": values,
            "derivative": rise,
            "variance": np.maximum(values - values.mean(), 0),
            "peak": rise - np.diff(values, append=np.nan),
        }[metric]
    with np.errstate(all="ignore"):
        return total / np.fmax.reduce(total)


@given(
    st.lists(st.text("thecasr z", min_size=1, max_size=12), max_size=3),
    st.sampled_from(["freedom", "derivative", "variance", "peak"]),
    st.lists(st.integers(1, 3), min_size=1, max_size=2),
    st.sampled_from([0, 0.6]),
)
def test_cuts_match_brute_force(space, texts, metric, n, prune):
    tokenizer = FreedomTokenizer(space, metric, n, 0.41, prune)
    for text, tokens in zip(texts, tokenizer.tokenize_batch(texts), strict=True):
        forward = scores(text, LINES, metric, n, prune)
        backward = scores(text[::-1], [line[::-1] for line in LINES], metric, n, prune)[::-1]
        cuts = [i for i in range(1, len(text)) if forward[i - 1] >= 0.41 or backward[i] >= 0.41]
        assert tokens == [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


@given(st.text() | st.sampled_from(["a▁b  c\n\u00a0d", "İß", "", "a\0b\u200bc\x83", "\r\n\r"]))
def test_tokens_join_back_and_have_offsets(space, text):
    tokenizer = FreedomTokenizer(space, "freedom", 1, 0.0)
    tokens = tokenizer.tokenize(text)
    assert "".join(tokens) == text and all(tokens)
    assert [text[start:end] for start, end in tokenizer.offsets(text)] == tokens
    for before, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        assert before[-1] in "\r\n" or not unicodedata.category(token[0]).startswith("M")


def test_what_reads_as_one_character_is_never_cut(space):
    pieces = [
        "a",
        "e\u0301",
        "👩\u200d👩\u200d👧",
        "🇫🇮",
        "🇹🇭",
        "👍🏽",
        "1\ufe0f\u20e3",
        "น้ำ",
        "\r\n",
        "t",
    ]
    tokenizer = FreedomTokenizer(space, "freedom", 1, 0.0)
    assert tokenizer.tokenize("".join(pieces)) == pieces


def test_it_only_reads_and_a_snapshot_restores_it(space, tmp_path):
    before, tokenizer = content(space), FreedomTokenizer(space, "variance", [1, 2], 0.5, 0.1)
    tokenizer.save(tmp_path / "model")
    loaded = Tokenizer.load(tmp_path / "model")
    assert loaded.tokenize_batch(LINES) == tokenizer.tokenize_batch(LINES) and repr(loaded) == repr(
        tokenizer
    )
    assert content(space) == before == content(loaded.space)
    space.save(tmp_path / "plain")
    with refused(ValueError, "holds no tokenizer"):
        Tokenizer.load(tmp_path / "plain")
    with refused(ValueError, "order=4"):
        FreedomTokenizer(space, n=4)


def test_a_tokenization_written_back_gives_word_pairs(space):
    space = space.copy()
    tokens = FreedomTokenizer(space, "freedom", 1, 0.9).tokenize("the cat ran\nthe cat")
    observe(space, space.add_stream(tokens, level=Word), order=2)
    assert dict(pair_counts(space, level=Word)) == {("the", "cat"): 2, ("cat", "ran"): 1}


def test_other_levels_give_tuples():
    notes = ["do", "re", "mi", "do", "re", "fa", "do", "re"]
    stream = AtomSpace().add_stream(notes, level=Token.subtype("Note"))
    tokens = FreedomTokenizer(stream, "freedom", 1, 0.9).tokenize(stream)
    assert tokens == [("do", "re"), ("mi",), ("do", "re"), ("fa",), ("do", "re")]


def test_separators_between_words_do_not_sway_the_cuts():
    words = ["of", "the", "cat", "of", "the", "dog", "of", "the", "end"]
    observe(space := AtomSpace(), [words], level=Word, order=2)
    tokenizer = FreedomTokenizer(space, "freedom", 1, 0.9, level=Word)
    spaced = tokenizer.tokenize([symbol for word in words for symbol in (" ", word)])
    assert [tuple(filter(str.strip, t)) for t in spaced if t != (" ",)] == tokenizer.tokenize(words)


@pytest.mark.slow
def test_a_larger_batch_needs_no_more_working_memory(space):
    tokenizer = FreedomTokenizer(space)
    line = " ".join(LINES * 20)

    def working_bytes(characters):
        tracemalloc.start()
        try:
            tokens = tokenizer.tokenize_batch([line] * (characters // len(line)))
            kept, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert "".join(tokens[-1]) == line
        return peak - kept

    assert working_bytes(4_000_000) < 1.5 * working_bytes(1_000_000)

"""What holds for any text and any tokenizer, also when numba checks every index."""

import os
import subprocess
import sys
from itertools import accumulate

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import AtomSpace, FreedomTokenizer, learn, learn_morphemes, observe

PIECES = [
    *"ab1 .,'-@/:&#;%w(\0\t我要",
    *["\r", "\n", "\r\n", "\r", "\n", "\x85", "\u2028", "\u200b"],
    *["\u0301", "\u0308", "\u0301", "\u093f", "\u200d", "\ufe0f", "\u0600"],
    *["प्रश्न", "🇫", "🇷", "👩", "ᄒ", "ᅡ", "한", "\u212b", "\u0958", "İ"],
    *["the", "cat", "n't", "www.", "://", "&amp;", "3.5"],
]
LINES = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=4)


@pytest.fixture(scope="module")
def tokenizers(invented):
    spaced = [" ".join(words) for words in invented(count=30)]
    unspaced = ["".join(words) for words in invented(count=30)]
    letters = sorted(set("".join(PIECES)) - set("\r\n"))
    space = AtomSpace()
    observe(space, PIECES, 2, lowercase=True)
    return [
        learn(spaced, force=["n't", "a b"], forbid=["cat", "."]),
        learn([*unspaced, "我要我要"]),
        learn(unspaced, examples=[["t", "he", "cat"], ["a", "b", "t", "he"]]),
        learn_morphemes(spaced, force=["a-", "-b", "-\u0301"], letters="'"),
        learn(letters, force=letters),  # These two would cut between any two characters.
        FreedomTokenizer(space, n=1, threshold=0),
    ]


def check(tokenizers, lines):
    for tokenizer in tokenizers:
        for line, tokens in zip(lines, tokenizer.tokenize_batch(lines), strict=True):
            assert "".join(tokens) == line and all(tokens)
            assert tokens == tokenizer.tokenize(line)
            [spelled] = tokenizer._spelled_word_lists([line])
            assert [word for word, _, _ in spelled] == tokenizer.words(line)
            cluster_ends = {match.end() for match in regex.finditer(r"\X", line)}
            assert cluster_ends.issuperset(accumulate(map(len, tokens)))


@pytest.mark.parametrize(
    "lines",
    [["nai\u0308\r", "\u0301b"], ["x\u0301\r.\n\u0301"], ["e\u0301\r"], ["\u0301\rab\n\u0301", ""]],
)
def test_a_mark_beside_a_line_break(tokenizers, lines):
    check(tokenizers, lines)


@given(LINES)
@settings(max_examples=200)
@pytest.mark.slow
def test_tokens_join_to_the_text_alone_and_in_a_batch_and_split_no_cluster(tokenizers, lines):
    check(tokenizers, lines)


@pytest.mark.slow
@pytest.mark.skipif("NUMBA_BOUNDSCHECK" in os.environ, reason="this run checks bounds already")
def test_no_kernel_reads_out_of_bounds(request):
    # numba's cache does not tell checked code from unchecked, so this run needs its own.
    cache = request.config.cache.mkdir("checked-kernels")
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(cache)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "--kernels=compiled",
        __file__,
    ]
    result = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout

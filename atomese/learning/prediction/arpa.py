"""Writing a model in the ARPA format, which KenLM and other toolkits read."""

import re
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from atomese.learning.prediction.ngram_trie import NgramTrie
from atomese.support.arrays import Bytes, Codes, Floats, Ints
from atomese.support.kernels import inline_kernel, kernel
from atomese.support.utf8 import Names

_MARKS = ["", "<s>", "</s>", "<unk>"]  # The names of ROOT, START, STOP and UNKNOWN.
_EMPTY = "<empty>"
# White space, controls, a % that would read as an escape, and the first character of a mark.
_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f]|%(?=[0-9A-Fa-f]{2})|\A<(?=(s|/s|unk|UNK|empty)>\Z)")

_NEVER = 1e-99  # By the format's custom, log 0 is written as -99.
_DECIMALS = 7
_NUMBER_BYTES = _DECIMALS + 6  # With a sign, two digits, a point, a tab and a line break.
_CHUNK_BYTES = 1 << 22
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"


def arpa_name(name: str) -> str:
    """Spell a symbol as one ARPA word. `urllib.parse.unquote` undoes the escapes."""
    escaped = _UNSAFE.sub(lambda unsafe: "".join(f"%{b:02X}" for b in unsafe[0].encode()), name)
    return escaped or _EMPTY


def write_trie(file: BinaryIO, trie: NgramTrie, alphabet: Sequence[str]) -> None:
    """Write every n-gram. KenLM reads no unigram model, so that gets an empty list of bigrams."""
    words = Names.of([f"{name} " for name in (*_MARKS, *map(arpa_name, alphabet))])
    sizes = np.diff(trie.bounds)[1:].tolist() + ([0] if trie.order == 1 else [])
    header = "".join(f"ngram {n}={size}\n" for n, size in enumerate(sizes, 1))
    file.write(f"\\data\\\n{header}".encode())
    parents = np.repeat(np.arange(len(trie.symbols), dtype=np.int32), np.diff(trie.first_children))
    longest = int((words.stops - words.starts).max())
    for n, size in enumerate(sizes, 1):
        file.write(f"\n\\{n}-grams:\n".encode())
        line_bytes = n * longest + 2 * _NUMBER_BYTES
        step = max(_CHUNK_BYTES // line_bytes, 1)
        stop = trie.bounds[n] + size
        buffer = np.empty(step * line_bytes, np.uint8)
        for first in range(trie.bounds[n], stop, step):
            nodes = np.arange(first, min(first + step, stop))
            numbers = np.stack([trie.probabilities[nodes], trie.backoffs[nodes]])
            if n == len(sizes):  # The longest n-grams are no contexts, so they have no backoffs.
                numbers = numbers[:1]
            numbers = np.log10(np.clip(numbers, _NEVER, 1))
            ngrams = np.empty((n, len(nodes)), np.int32)
            for row in ngrams[::-1]:
                row[:] = trie.symbols[nodes]
                nodes = parents[nodes - 1]  # ROOT has no entry there.
            file.write(buffer[: _write_lines(ngrams, numbers, *words, buffer)].tobytes())
    file.write(b"\n\\end\\\n")


@kernel
def _write_lines(
    ngrams: Codes, numbers: Floats, words: Bytes, starts: Ints, stops: Ints, buffer: Bytes
) -> int:
    """Write each column's probability, words and backoff, if it has one. Return the length."""
    at = 0
    for line in range(ngrams.shape[1]):
        at = _write_number(numbers[0, line], buffer, at)
        buffer[at] = _TAB
        at += 1
        for n in range(len(ngrams)):
            for i in range(starts[ngrams[n, line]], stops[ngrams[n, line]]):
                buffer[at] = words[i]
                at += 1
        at -= 1  # Each word ends in a space, and the last needs none.
        if len(numbers) > 1:
            buffer[at] = _TAB
            at = _write_number(numbers[1, line], buffer, at + 1)
        buffer[at] = _NEWLINE
        at += 1
    return at


@inline_kernel
def _write_number(number: float, buffer: Bytes, at: int) -> int:
    """Write a number from -99 to 0 with a fixed count of decimals, and return where it ends."""
    digits = round(-number * 10**_DECIMALS)
    if not digits:
        buffer[at] = _ZERO
        return at + 1
    point = at + (2 if digits < 10 ** (_DECIMALS + 1) else 3)
    buffer[at] = _MINUS
    buffer[point] = _POINT
    for place in range(point + _DECIMALS, at, -1):  # The last digit is the first to be known.
        if place != point:
            buffer[place] = _ZERO + digits % 10
            digits //= 10
    return point + _DECIMALS + 1

"""The arrays and kernels, against brute force."""

import math
from collections import Counter
from itertools import chain, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese import Token
from atomese.learning.words.cutting import lattice
from atomese.learning.words.cutting.decoder import Decoder
from atomese.learning.words.cutting.lattice import ORDER
from atomese.learning.words.cutting.listed_words import FORCED_WORD, ListedWords, keep_listed
from atomese.learning.words.cutting.scanner import CUT
from atomese.learning.words.cutting.trie import Trie, step
from atomese.learning.words.cutting.unknown_words import spelling_scores
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.word_counts import Fingerprints, count_words
from atomese.text.encoded import Encoded

MANY = "".join(map(chr, range(0x4E00, 0x4E40)))  # More symbols than a node's mask has bits.
SYMBOLS = st.sampled_from([MANY[:2], MANY[28:34], MANY[-3:]])
SENTENCES = SYMBOLS.flatmap(
    lambda symbols: st.lists(
        st.lists(st.text(symbols, min_size=1, max_size=6), min_size=1, max_size=5),
        min_size=1,
        max_size=5,
    )
)


def counts_of(sentences):
    text = Encoded.of(map("".join, sentences))
    cuts = np.bincount(np.cumsum([len(word) for words in sentences for word in words]) - 1) > 0
    return count_words(text, cuts, Fingerprints(text.codes))


@given(SENTENCES)
def test_words_and_pairs_are_counted(sentences):
    counts = counts_of(sentences)
    words = words_of(counts.words)
    assert dict(zip(words, counts.counts, strict=True)) == Counter(chain(*sentences))
    pairs = zip(counts.pairs.lefts, counts.pairs.rights, counts.pairs.counts, strict=True)
    assert {(words[a], words[b]): n for a, b, n in pairs} == Counter(
        (line[i], line[i + 1]) for line in sentences for i in range(len(line) - 1)
    )


def numbers(trie, text):
    return trie.numbers(text)


@given(SENTENCES)
def test_the_leftmost_longest_listed_words_are_found(sentences):
    words, text = [MANY * 40, *sentences[0]], "".join(chain(*sentences[::-1])) + "?"
    wanted, at = {len(text)}, 0
    while at < len(text):
        length = max((len(word) for word in words if text.startswith(word, at)), default=0)
        wanted |= {at, at + length} if length else set()
        at += length or 1
    listed = ListedWords(dict.fromkeys(words, FORCED_WORD), Token)
    kinds, gaps = np.zeros((2, len(text)), np.uint8)
    gaps[-1] = CUT
    symbols = numbers(listed.trie, text)
    keep_listed(listed.trie.nodes, listed.roles, FORCED_WORD, symbols, kinds, gaps)
    assert set((gaps == CUT).nonzero()[0] + 1) == wanted - {0}


@given(SENTENCES)
def test_the_automaton_lists_every_word_that_ends_a_prefix(sentences):
    decoder = Decoder(counts_of([[MANY * 40], *sentences]))
    (nodes, outputs, _, rows, *_), words = decoder.tables, set(chain(*sentences))
    text, node = "".join(chain(*sentences)), 0
    for end, symbol in enumerate(numbers(decoder.trie, text).tolist(), 1):
        node = step(nodes, node, symbol)
        word, lengths = outputs[node, 0], []
        while word:
            lengths.append(rows[word, lattice.LENGTH])
            word = rows[word, lattice.SHORTER]
        assert lengths == sorted((len(w) for w in words if text[:end].endswith(w)), reverse=True)


def test_spelling_is_a_distribution_over_all_strings():
    words = Encoded.of(["a", "ab", "aab", "ba", "aba", "abab", "b", "bab", "abaab"])
    trie = Trie(words, ORDER)
    outputs, rows = np.zeros((len(trie.parents), 2), np.int32), np.zeros((1, 7), np.int32)
    lattice.link_suffixes(trie.nodes, trie.parents, trie.gram_count, outputs, rows)
    reading, ending = spelling_scores(words, trie, 0.6)

    def probability(word, context):
        node, score = 0, 0
        for i, symbol in enumerate((*context, *word), -len(context)):
            node = step(trie.nodes, node, symbol)
            place = outputs[node, 1], min(i, ORDER - 1)
            score += reading[place] if i >= 0 else 0
        return math.exp(score + ending[place])

    strings = [word for n in range(1, 9) for word in product(range(3), repeat=n)]
    assert 0.95 < sum(probability(word, ()) for word in strings) <= 1
    for word in strings[:120]:  # What comes before a word plays no part.
        assert probability(word, (0, 1, 0)) == pytest.approx(probability(word, ()))

"""Counts of characters for a learned tokenizer, estimated from its words and their pairs."""

from collections import Counter

import numpy as np

from atomese.atoms.access import reading
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.model_atoms import read_counts, words_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import observe
from atomese.support.arrays import Flags


@reading
def spelled_out(tokenizer: LearnedTokenizer, n: int) -> AtomSpace:
    """Count the characters that follow `n` others, from the counts of words and of their pairs.

    This misses a context that starts two words back. A model does not record where its separator
    stood, so one is put before each word that starts with a letter or a digit.
    """

    def count() -> AtomSpace:
        counts = read_counts(tokenizer.space, tokenizer.level)
        joint = tokenizer.separator or ""
        words = words_of(counts.words)
        spaced = [joint + word if word[0].isalnum() else word for word in words]
        # With only n characters before its word, a line holds just the transitions that end there.
        lines = Counter(dict(zip(words, counts.openings().tolist(), strict=True)))
        columns = (
            counts.pairs.lefts.tolist(),
            counts.pairs.rights.tolist(),
            counts.pairs.counts.tolist(),
        )
        for left, right, times in zip(*columns, strict=True):
            lines[spaced[left][-n:] + spaced[right]] += times
        space = AtomSpace()
        weights = {line: int(times) for line, times in lines.items()}
        # `observe` takes no weights, so they go in one binary digit at a time.
        for digit in reversed(range(max(weights.values(), default=0).bit_length())):
            atoms = space.atoms()
            atoms.increment(atoms.counts)
            some = [line for line, times in weights.items() if times >> digit & 1]
            observe(space, some, n + 1, lowercase=tokenizer.lowercase)
        return space

    key = "spelled out", n, tokenizer.separator, tokenizer.lowercase
    return tokenizer._store.cached(key, count)


def beyond_pairs(tokens: list[str], n: int) -> tuple[Flags, Flags]:
    """Tell at which gaps, forward and backward, a transition from `n` characters meets three words.

    `spelled_out` would give 0 there, whatever the text had. A space goes with the next word.
    """
    is_word = np.array([not token.isspace() for token in tokens])
    owners = np.repeat(is_word.cumsum() - is_word, list(map(len, tokens)))
    gaps = np.arange(len(owners) - 1)
    first = owners.take(gaps + 1 - n, mode="clip")
    last = owners.take(gaps + n, mode="clip")
    return owners[1:] - first > 1, last - owners[:-1] > 1

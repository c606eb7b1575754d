"""Learning from lines of text, alone or on top of what a space already holds."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from atomese.atoms.types import Token
from atomese.learning.words.cutting.cutter import Cutter
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.training.discovery import Weights, discover
from atomese.learning.words.training.spacing import find_abbreviations, has_foreign_words
from atomese.learning.words.word_counts import WordCounts
from atomese.text.encoded import Encoded

SAMPLE_SYMBOLS = 1 << 21

_LEAST_RECALLED = 1 << 18
_LONGEST_SAMPLED_LINE = 1 << 16


def sample_of(lines: list[Any], seed: int) -> list[Any]:
    """Return the lines, or a random choice of them with about SAMPLE_SYMBOLS symbols."""
    if sum(map(len, lines)) <= SAMPLE_SYMBOLS:
        return lines
    step = _LONGEST_SAMPLED_LINE
    parts = [line[at : at + step] for line in lines for at in range(0, len(line), step)]
    order = np.random.default_rng(seed).permutation(len(parts))
    sizes = np.fromiter(map(len, parts), np.int64)[order].cumsum()
    return [parts[i] for i in np.sort(order[sizes <= SAMPLE_SYMBOLS]).tolist()]


def trained(known: Cutter, sample: list[Any], weights: Weights, seed: int) -> Cutter:
    """Return a cutter that has also learned from a sample of lines."""
    rules, level = known.rules, known.level
    if rules.foreign_words and not has_foreign_words(Encoded.of(sample).unbroken()[0], rules):
        known = replace(known, rules=(rules := replace(rules, foreign_words=False)))
    if rules.separator is None:
        wanted = min(max(4 * sum(map(len, sample)), _LEAST_RECALLED), SAMPLE_SYMBOLS)
        sample = [*_recalled(known.plain_counts, wanted, seed), *sample]
    text = rules.folded(Encoded.of(sample, level).unbroken()[0])
    if rules.separator is not None:
        found = set(find_abbreviations(text, rules)) - set(known.forbidden)
        return replace(known, abbreviations=tuple(sorted(found)))
    return replace(known, counts=discover(text, known.layout(text)[0], weights))


def _recalled(counts: WordCounts, symbols: int, seed: int) -> list[Any]:
    """Stand in for the text that was learned before, which is not kept.

    Each piece is a walk from an edge along the counted pairs, which uses none more often than it
    was seen. So the pieces have the old text's words, and their neighbours.
    """
    rng, words, edge = np.random.default_rng(seed), words_of(counts.words), len(counts.counts)
    every, edges = np.arange(edge), np.full(edge, edge)
    lefts = np.concatenate([counts.lefts, every, edges])
    rights = np.concatenate([counts.rights, edges, every])
    sides = counts.edge_counts(counts.lefts), counts.edge_counts(counts.rights)
    times = np.concatenate([counts.pair_counts, *sides])
    times *= min(1, 2 * SAMPLE_SYMBOLS / (times.sum() + 1))
    repeats = np.int64(times + rng.random(len(times)))  # Rounded up or down at random.
    steps = rng.permutation(np.repeat(np.arange(len(times)), repeats))
    ahead: list[list[int]] = [[] for _ in range(edge + 1)]
    for left, right in zip(lefts[steps].tolist(), rights[steps].tolist(), strict=True):
        ahead[left].append(right)
    pieces = []
    while ahead[edge] and symbols > 0:
        walk, word = [], ahead[edge].pop()
        while word != edge and symbols > 0:
            walk.append(words[word])
            symbols -= len(words[word])
            word = ahead[word].pop() if ahead[word] else edge
        pieces.append("".join(walk) if counts.words.level is Token else list(chain(*walk)))
    return pieces

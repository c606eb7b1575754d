"""A grammar's parses: each word's class, the best tree, its cost and the verdict."""

from itertools import pairwise
from math import log2
from typing import NamedTuple

import numpy as np

from atomese.learning.grammar.acceptance import Reading, Rules
from atomese.learning.grammar.batches import LONGEST_PART, Batch
from atomese.learning.grammar.parses import Linkage, Rejection, word_positions
from atomese.learning.grammar.scorers import word_gains
from atomese.learning.grammar.valence import ROOT, UNSEEN, best_heads, tree_bits
from atomese.learning.grammar.word_order import spent_at
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import ints, offsets_of


class _Tree(NamedTuple):
    """An entry for each word of a sentence. If it is parsed in parts, each part has a root."""

    classes: list[int]
    heads: list[int]
    bits: list[float]  # Of its section, with UNSEEN added for whatever no section has.
    word_bits: list[float]  # Of the word, given its class.


def linkages(rules: Rules, tables: WordTables | None, sentences: list[list[str]]) -> list[Linkage]:
    """Parse sentences. A grammar made by hand may have no `tables`, but only sections."""
    positions = [word_positions(words, rules.chain.level) for words in sentences]
    linked = [[words[i] for i in at] for words, at in zip(sentences, positions, strict=True)]
    trees = _trees(rules, tables, linked, list(map(rules.likeliest, linked)))
    parses = []
    for words, at, own, tree in zip(sentences, positions, linked, trees, strict=True):
        rejection = None
        # Mostly this tree itself shows that the sentence is accepted, which saves a search.
        if not _shows_acceptance(rules, own, tree):
            verdict = rules.judge(own)
            if isinstance(verdict, Rejection):
                rejection = Rejection(at[verdict.position] if at else 0, verdict.reason)
            elif verdict.classes.tolist() != tree.classes:
                [tree] = _trees(rules, tables, [own], [verdict])
        parses.append(_linkage(rules, words, at, tree, rejection))
    return parses


def _shows_acceptance(rules: Rules, words: list[str], tree: _Tree) -> bool:
    if not words or sum(tree.bits) >= UNSEEN or rules.chain.has_attached_marks(words):
        return False
    return spent_at(rules.credits, tree.classes) is None


def _trees(
    rules: Rules, tables: WordTables | None, sentences: list[list[str]], readings: list[Reading]
) -> list[_Tree]:
    classes = np.concatenate([each.classes for each in readings])
    chances = np.concatenate([each.chances for each in readings])
    lengths = ints([len(words) for words in sentences])
    parts = Batch(classes, lengths).in_parts(LONGEST_PART)
    if tables is None:
        gains = np.zeros(parts.edges), np.zeros(len(classes))
    else:
        known = (rules.chain.as_known(word) for words in sentences for word in words)
        gains = word_gains(tables, Batch(tables.numbers(known), parts.lengths))
    heads = best_heads(rules.valence, parts, *gains)
    bits = tree_bits(rules.valence, classes, heads)
    bounds = offsets_of(lengths)
    heads = np.where(heads == ROOT, ROOT, heads - np.repeat(bounds[:-1], lengths))
    columns = classes.tolist(), heads.tolist(), bits.tolist(), (-np.log2(chances)).tolist()
    return [
        _Tree(*(column[start:stop] for column in columns))
        for start, stop in pairwise(bounds.tolist())
    ]


def _linkage(
    rules: Rules, words: list[str], at: list[int], tree: _Tree, rejection: Rejection | None
) -> Linkage:
    """Cost a tree: its words given their classes, and the mean of two codes for the classes."""
    wall = rules.chain.size
    section_bits = [each % UNSEEN for each in tree.bits]
    steps = map(rules.chain.transitions.item, [wall, *tree.classes], [*tree.classes, wall])
    cost = (sum(section_bits) - sum(map(log2, steps))) / 2 + sum(tree.word_bits)
    roots = list[int]()
    scores = {}
    for word, head, bits in zip(at, tree.heads, section_bits, strict=True):
        if head != ROOT:
            partner = at[head]
            scores[(word, partner) if word < partner else (partner, word)] = -bits
            continue
        if roots:  # The root of each later part hangs on that of the part before it.
            scores[roots[-1], word] = -bits
        roots.append(word)
    edges = sorted(scores)
    class_at = dict(zip(at, tree.classes, strict=True))
    return Linkage(
        words,
        edges,
        [scores[edge] for edge in edges],
        level=rules.chain.level,
        root=roots[0] if roots else None,
        cost=cost,
        accepted=rejection is None,
        classes=list(map(class_at.get, range(len(words)))),
        rejection=rejection,
    )

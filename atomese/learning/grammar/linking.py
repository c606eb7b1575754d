"""A grammar's parses: each word's class, the best tree, its cost and the verdict."""

from itertools import accumulate, chain, count, pairwise
from math import log2
from typing import NamedTuple

import numpy as np

from atomese.learning.grammar.acceptance import Reading, Rules
from atomese.learning.grammar.batches import LONGEST_PART, Batch, Gains
from atomese.learning.grammar.given_sentences import Given
from atomese.learning.grammar.parses import Linkage, Rejection, word_positions
from atomese.learning.grammar.scorers import word_gains
from atomese.learning.grammar.teaching import Taught, taught_gains, traits_of
from atomese.learning.grammar.valence import ROOT, UNSEEN, best_heads, tree_bits
from atomese.learning.grammar.word_order import spent_at
from atomese.learning.grammar.word_tables import WordTables
from atomese.support.arrays import ints


class _Tree(NamedTuple):
    """An entry for each word of a sentence. If it is parsed in parts, each part has a root."""

    start: int  # The position in its batch of the first word, from which heads are counted too.
    classes: list[int]
    heads: list[int]
    bits: list[float]  # Of its section, with UNSEEN added for whatever no section has.
    word_bits: list[float]  # Of the word, given its class.


class Linker(NamedTuple):
    """All that a grammar parses with. One that was made by hand may have nothing but rules."""

    rules: Rules
    tables: WordTables | None
    taught: Taught | None

    def gains(self, words: list[str], classes: Batch) -> Gains:
        """Score every link by the examples, or failing those by the words' own counts."""
        if self.taught is not None:
            traits = traits_of(self.rules.chain, self.tables, words, classes.words)
            return taught_gains(self.taught, traits, classes.lengths)
        if self.tables is not None:
            return word_gains(
                self.tables, Batch(self.tables.numbers_as_spelled(words), classes.lengths)
            )
        return Gains.none(classes)

    def parse(self, sentences: list[Given], first_number: int) -> list[Linkage]:
        """Parse sentences. Those that have no id are numbered from `first_number`."""
        rules = self.rules
        positions = [word_positions(each.names, rules.chain.level) for each in sentences]
        linked = [
            [each.names[i] for i in at] for each, at in zip(sentences, positions, strict=True)
        ]
        trees = self._trees(linked, list(map(rules.likeliest, linked)))
        parses = []
        for number, given, at, words, tree in zip(
            count(first_number), sentences, positions, linked, trees
        ):
            rejection = None
            # Mostly this tree itself shows that the sentence is accepted, which saves a search.
            if not _shows_acceptance(rules, words, tree):
                reading = rules.accepted(words)
                if reading is None:
                    position, reason = rules.rejection(words)
                    rejection = Rejection(at[position] if at else 0, reason)
                elif reading.classes.tolist() != tree.classes:
                    [tree] = self._trees([words], [reading])
            parses.append(_linkage(rules, given, given.sent_id or str(number), at, tree, rejection))
        return parses

    def _trees(self, sentences: list[list[str]], readings: list[Reading]) -> list[_Tree]:
        rules = self.rules
        classes = np.concatenate([each.classes for each in readings])
        chances = np.concatenate([each.chances for each in readings])
        lengths = ints([len(words) for words in sentences])
        parts = Batch(classes, lengths).in_parts(LONGEST_PART)
        known = rules.chain.all_as_known(list(chain.from_iterable(sentences)))
        # The examples have the last word on a tree, even where the sections lack one of its links.
        valence = rules.valence if self.taught is None else rules.lenient_valence
        heads = best_heads(valence, parts, self.gains(known, parts))
        bits = tree_bits(rules.valence, classes, heads)
        bounds = list(accumulate(lengths.tolist(), initial=0))
        columns = classes.tolist(), heads.tolist(), bits.tolist(), (-np.log2(chances)).tolist()
        return [
            _Tree(start, *(column[start:stop] for column in columns))
            for start, stop in pairwise(bounds)
        ]


def _shows_acceptance(rules: Rules, words: list[str], tree: _Tree) -> bool:
    if not words or sum(tree.bits) >= UNSEEN or rules.chain.has_attached_marks(words):
        return False
    return spent_at(rules.credits, tree.classes) is None


def _linkage(
    rules: Rules,
    given: Given,
    sent_id: str,
    at: list[int],
    tree: _Tree,
    rejection: Rejection | None,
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
            partner = at[head - tree.start]
            scores[(word, partner) if word < partner else (partner, word)] = -bits
            continue
        if roots:  # The root of each later part hangs on that of the part before it.
            scores[roots[-1], word] = -bits
        roots.append(word)
    edges = sorted(scores)
    class_at = dict(zip(at, tree.classes, strict=True))
    return Linkage(
        given.written,
        edges,
        [scores[edge] for edge in edges],
        level=rules.chain.level,
        root=roots[0] if roots else None,
        cost=cost,
        accepted=rejection is None,
        classes=list(map(class_at.get, range(len(given.written)))),
        text=given.text,
        sent_id=sent_id,
        rejection=rejection,
    )

"""`learn_grammar`: from sentences to classes, parses and sections, and round again."""

from __future__ import annotations

from itertools import pairwise
from math import ceil, sqrt

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import writing
from atomese.atoms.types import AtomType, Word
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.atom_types import WordClass, WordSense
from atomese.learning.grammar.batches import BATCH_EDGES, Batch
from atomese.learning.grammar.class_chains import MAX_GRAMMAR_CLASSES, ClassMembers, write_chain
from atomese.learning.grammar.classifying import LOOSE_CLASSES, divide, reclassify
from atomese.learning.grammar.disjuncts import number_disjuncts
from atomese.learning.grammar.model import ROUNDS_KEY, Grammar
from atomese.learning.grammar.scorers import word_gains
from atomese.learning.grammar.senses import learn_senses
from atomese.learning.grammar.valence import (
    DIRECTIONS,
    ROOT,
    Valence,
    best_heads,
    connectors_of,
    tree_bits,
    valence_of_trees,
    write_sections,
)
from atomese.learning.grammar.word_tables import STREAM_WINDOW, WordTables, keeping_tables
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import count_text
from atomese.support.arrays import Floats, Ints, group, ints, offsets_of
from atomese.support.checks import integer
from atomese.support.pair_table import PairTable
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

MAX_ROUNDS = 100
_LONGEST_PARSED = 100  # Parsing is cubic, so a longer sentence is learned from in parts.


def learn_grammar(
    sentences: TextSource, *, n: int | None = None, rounds: int = 2, level: AtomType | None = None
) -> Grammar:
    """Learn a grammar from sentences alone, with no labels and no knowledge of their language.

    The words are sorted into classes, and the sentences are parsed by the counts of their pairs.
    Those parses give each class its sections: the sets of links that a word of the class was seen
    to have to its left and right. Each round then parses the sentences again with those sections,
    and classifies the words again. Last come the senses, which are uses such as noun or verb, of
    which one word may have several. The same sentences always give the same grammar.

    Parameters
    ----------
    sentences : iterable of list of str, or streams
        The sentences, each cut into words. Letter case is kept, and the grammar is
        better if you lowercase first. When it later meets a word that it lacks, such as "The", it
        tries the lower case.
    n : int, optional
        The number of classes, and of senses, up to 200. The default is 50, or fewer for a
        vocabulary of under 1,000 words.
    rounds : int, default 2
        How many times to parse and classify again. `Grammar.rounds` tells what each changed.
    level : AtomType, optional
        The level whose symbols are the words. By default it is `Word`, or that of the streams or
        integers given.

    Returns
    -------
    Grammar
        The grammar, in a new space.

    Raises
    ------
    AtomeseValueError
        If there are no words.

    Examples
    --------
    >>> text = ["the cat ran", "a dog ran", "the dog slept", "a cat slept"]
    >>> grammar = learn_grammar([line.split() for line in text], n=3)
    >>> grammar.accepts(["a", "cat", "ran"]), grammar.accepts(["cat", "a", "ran"])
    (True, False)
    """
    n = None if n is None else integer("n", n, 1, MAX_GRAMMAR_CLASSES)
    rounds, source = integer("rounds", rounds, 0, MAX_ROUNDS), Source(sentences, level, Word)
    text = source.encoded().countable()
    if not len(text):
        raise AtomeseValueError("there are no words to learn a grammar from")
    how = settings.Settings(2, STREAM_WINDOW, sources=tuple(dict.fromkeys(source.names)))
    _learn(space := AtomSpace(), text, how, n, rounds)
    return Grammar(space)


@writing
def _learn(
    space: AtomSpace, text: Encoded, how: settings.Settings, n: int | None, rounds: int
) -> None:
    store = space._store
    count_text(store, text, how)
    settings.record(store, text.level, how)
    tables = WordTables(space, text.level)
    word_nodes = tables.vocabulary.nodes
    counts = tables.vocabulary.counts.astype(np.float64)
    whole = Batch(tables.numbers(text.alphabet)[text.codes], np.diff(text.bounds))
    n = min(n or min(LOOSE_CLASSES, ceil(1.5 * sqrt(len(counts)))), len(counts))
    classes, heads, report = _reiterated(tables, whole.in_parts(_LONGEST_PARSED), n, rounds)
    neighbours = _neighbours(classes[whole.words], whole.lengths)
    senses = learn_senses(whole, classes, counts, neighbours)
    with keeping_tables(store):
        members = ClassMembers(np.arange(len(counts)), classes, counts)
        nodes = write_chain(store, WordClass, word_nodes, members, neighbours)
        write_sections(store, nodes, classes[whole.words], heads)
        write_chain(store, WordSense, word_nodes, *senses)
        store.set_metadata(ROUNDS_KEY, report)


def _neighbours(classes: Ints, lengths: Ints) -> Floats:
    """Count each class after each other, with the wall between the sentences."""
    size = classes.max() + 2
    walled = np.insert(classes, offsets_of(lengths), size - 1)
    counts = np.bincount(walled[:-1] * size + walled[1:], minlength=size * size)
    return counts.reshape(size, size).astype(np.float64)


class _Batches:
    """The text in batches, with what the words' own counts add to each edge in every round."""

    def __init__(self, tables: WordTables, text: Batch) -> None:
        bounds, work = offsets_of(text.lengths), offsets_of(text.lengths**2 // 2 + 1)
        cuts = np.unique(work.searchsorted([*range(0, work[-1], BATCH_EDGES), work[-1]]))
        self.parts = []
        for first, last in pairwise(cuts.tolist()):
            batch = Batch(text.words[bounds[first] : bounds[last]], text.lengths[first:last])
            edges, roots = word_gains(tables, batch)
            self.parts.append((bounds[first], batch, edges.astype(np.float32), roots))

    def parse(self, valence: Valence, classes: Ints) -> Ints:
        """Return the position of each word's head."""
        found = []
        for start, (words, lengths), edges, roots in self.parts:
            batch = Batch(classes[words], lengths)
            heads = best_heads(valence, batch, edges.astype(np.float64), roots)
            found.append(np.where(heads == ROOT, ROOT, heads + start))
        return np.concatenate(found)


def _reiterated(
    tables: WordTables, text: Batch, n: int, rounds: int
) -> tuple[Ints, Ints, dict[str, list[float]]]:
    """Return each word's class, each position's head, and the columns of the report."""
    corpus, size = _Batches(tables, text), len(tables.vocabulary.words)
    classes = divide(tables, np.zeros(size, np.int64), n)
    classes = ints(group(classes).ids)
    no_costs = Valence(np.zeros((2, n, n)), np.zeros((2, n, 4)), np.zeros(n))
    heads, rows, changed, moved = corpus.parse(no_costs, classes), [], 0.0, 0.0
    for number in range(rounds + 1):
        valence = valence_of_trees(n, classes[text.words], heads)
        bits = tree_bits(valence, classes[text.words], heads).mean()
        sections = _distinct_sections(classes[text.words], heads)
        rows.append((number, float(changed), float(moved), sections, float(bits)))
        if number == rounds:
            break
        old_heads, old_classes = heads, classes.copy()
        heads = corpus.parse(valence, classes)
        reclassify(tables, classes, np.tile([0, n], (size, 1)), _links(text.words, heads, size))
        changed, moved = np.mean(heads != old_heads), np.mean((classes != old_classes)[text.words])
    names = "round", "heads_changed", "words_moved", "sections", "bits_per_word"
    report = {name: list(column) for name, *column in zip(names, *rows, strict=True)}
    return ints(group(classes).ids), heads, report


def _links(words: Ints, heads: Ints, size: int) -> PairTable:
    """Count the left and the right word of each link."""
    linked = (heads != ROOT).nonzero()[0]
    lefts = np.minimum(linked, heads[linked])
    rights = np.maximum(linked, heads[linked])
    return PairTable.counted(words[lefts], words[rights], size)


def _distinct_sections(classes: Ints, heads: Ints) -> int:
    owners, partners, directions = connectors_of(heads)
    wall = classes.max() + 1
    connectors = len(DIRECTIONS) * np.append(classes, wall)[partners] + directions
    disjuncts = number_disjuncts(np.bincount(owners), connectors)
    return len(group(disjuncts * wall + classes).firsts)

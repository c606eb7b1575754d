"""`learn_grammar`: from sentences to classes, parses and sections, and round again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import writing
from atomese.atoms.types import AtomType, Word
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.acceptance import Rules
from atomese.learning.grammar.atom_types import WordClass, WordSense
from atomese.learning.grammar.batches import BATCH_EDGES, Batch, Gains
from atomese.learning.grammar.class_chains import (
    MAX_GRAMMAR_CLASSES,
    ClassMembers,
    remove_chains,
    stored_chain,
    write_chain,
)
from atomese.learning.grammar.classifying import LOOSE_CLASSES, divide, reclassify
from atomese.learning.grammar.disjuncts import number_disjuncts
from atomese.learning.grammar.linking import Linker
from atomese.learning.grammar.model import READS_STREAMS_KEY, ROUNDS_KEY, Grammar
from atomese.learning.grammar.scorers import word_gains
from atomese.learning.grammar.senses import learn_senses
from atomese.learning.grammar.teaching import (
    TAUGHT,
    Example,
    Examples,
    checked_examples,
    stored_teaching,
    teach,
)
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
from atomese.learning.tokenizer import METADATA_KEY as TOKENIZER_KEY
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import count_text
from atomese.statistics.readers.sources import streams_text
from atomese.support.arrays import Floats, Ints, group, ints, offsets_of
from atomese.support.checks import integer
from atomese.support.pair_table import NumberedPairs
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

MAX_ROUNDS = 100
_LONGEST_PARSED = 100  # Parsing is cubic, so a longer sentence is learned from in parts.


def learn_grammar(
    sentences: TextSource | Tokenizer,
    *,
    examples: Examples = (),
    n: int | None = None,
    rounds: int = 2,
    level: AtomType | None = None,
) -> Grammar:
    """Learn a grammar from sentences, with no knowledge of their language and no need for labels.

    The words are sorted into classes, and the sentences are parsed by the counts of their pairs.
    Those parses give each class its sections: the sets of links that a word of the class was seen
    to have to its left and right. Each round then parses the sentences again with those sections,
    and classifies the words again. Last come the senses, which are uses such as noun or verb, of
    which one word may have several. The same sentences always give the same grammar.

    Parameters
    ----------
    sentences : Tokenizer, iterable of list of str, or streams
        A tokenizer that has stored a text with `add_text`, or sentences that are cut into words.
        The grammar keeps a copy of a tokenizer and its text, and cuts any str with it. The letter
        case of lists is kept, and the grammar is better if you lowercase them first.
    examples : iterable of parsed sentences, or Path, optional
        A few sentences that have `words` and `heads`, such as those of a .conllu file, or `Parse`
        objects. The grammar's trees then follow their convention. A hundred are enough to help,
        and more so if all have `tags`, which then also teach it parts of speech.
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
        If there are no words, or an example is not a tree.

    Examples
    --------
    >>> text = ["the cat ran", "a dog ran", "the dog slept", "a cat slept"]
    >>> grammar = learn_grammar([line.split() for line in text], n=3)
    >>> grammar.accepts(["a", "cat", "ran"]), grammar.accepts(["cat", "a", "ran"])
    (True, False)
    """
    n = None if n is None else integer("n", n, 1, MAX_GRAMMAR_CLASSES)
    rounds = integer("rounds", rounds, 0, MAX_ROUNDS)
    if isinstance(sentences, Tokenizer):
        text = _stored_text(sentences, level)
        taught = checked_examples(examples, text.level)
        space = sentences.space.copy()
        _read_streams(space, sentences)
    else:
        source = Source(sentences, level, Word)
        text = source.encoded().countable()
        if not len(text):
            raise AtomeseValueError("there are no words to learn a grammar from")
        taught = checked_examples(examples, text.level)
        space = AtomSpace()
        _count(space, text, source.names)
    _learn(space, text, taught, n, rounds)
    return Grammar(space)


def _stored_text(tokenizer: Tokenizer, level: AtomType | None) -> Encoded:
    streams = tokenizer.space.streams
    text = streams_text(streams, level or Word) if streams else None
    if text is None or not len(text):
        raise AtomeseValueError(
            "the tokenizer has stored no text to learn a grammar from; call its add_text first"
        )
    return text


@writing
def _read_streams(space: AtomSpace, tokenizer: Tokenizer) -> None:
    """Make a copy of a tokenizer's space ready for a grammar, in place of any that it has.

    The counts there are the tokenizer's own, and must stay as they are for it to cut as it did.
    So the grammar counts its words in the streams.
    """
    store = space._store
    remove_chains(store)
    if TAUGHT in space:
        space.remove(TAUGHT, recursive=True)
    store.set_metadata(READS_STREAMS_KEY, True)
    if tokenizer._can_be_saved():
        store.set_metadata(TOKENIZER_KEY, tokenizer._record())


@writing
def _count(space: AtomSpace, text: Encoded, sources: list[str]) -> None:
    how = settings.Settings(2, STREAM_WINDOW, sources=tuple(dict.fromkeys(sources)))
    count_text(space._store, text, how)
    settings.record(space._store, text.level, how)


@writing
def _learn(
    space: AtomSpace, text: Encoded, examples: list[Example], n: int | None, rounds: int
) -> None:
    store = space._store
    source = space.streams if store.metadata.get(READS_STREAMS_KEY) else space
    tables = WordTables(source, text.level)
    word_nodes = tables.vocabulary.nodes
    counts = tables.vocabulary.counts.astype(np.float64)
    whole = Batch(tables.numbers(text.alphabet)[text.codes], np.diff(text.bounds))
    parts = whole.in_parts(_LONGEST_PARSED)
    n = min(n or min(LOOSE_CLASSES, ceil(1.5 * sqrt(len(counts)))), len(counts))
    classes, heads, report = _reiterated(tables, parts, n, rounds)
    tags = classes[whole.words]
    neighbours = _neighbours(tags, whole.lengths)
    senses = learn_senses(whole, classes, counts, neighbours)
    with keeping_tables(store):
        members = ClassMembers(np.arange(len(counts)), classes, counts)
        nodes = write_chain(store, WordClass, word_nodes, members, neighbours)
        if examples:
            untaught = heads
            heads = _taught_heads(tables, parts, classes, examples)
            report.append(_round(len(report), tags, heads, np.mean(heads != untaught), 0.0))
        write_sections(store, nodes, tags, heads)
        write_chain(store, WordSense, word_nodes, *senses)
        columns = map(list, zip(*report, strict=True))
        store.set_metadata(ROUNDS_KEY, dict(zip(_Round._fields, columns, strict=True)))


def _neighbours(classes: Ints, lengths: Ints) -> Floats:
    """Count each class after each other, with the wall between the sentences."""
    size = classes.max() + 2
    walled = np.insert(classes, offsets_of(lengths), size - 1)
    counts = np.bincount(walled[:-1] * size + walled[1:], minlength=size * size)
    return counts.reshape(size, size).astype(np.float64)


def _batches(text: Batch) -> Iterator[Batch]:
    """Cut the text, between sentences, into batches of about BATCH_EDGES edges."""
    bounds = offsets_of(text.lengths)
    work = offsets_of(text.lengths**2 // 2 + 1)
    cuts = np.unique(work.searchsorted([*range(0, work[-1], BATCH_EDGES), work[-1]]))
    for first, last in pairwise(cuts.tolist()):
        yield Batch(text.words[bounds[first] : bounds[last]], text.lengths[first:last])


def _parsed(text: Batch, classes: Ints, valence: Valence, gains: Iterable[Gains]) -> Ints:
    """Return the position of each word's head, given the gains of each of `_batches`."""
    found = []
    start = 0
    for (words, lengths), own in zip(_batches(text), gains, strict=True):
        heads = best_heads(valence, Batch(classes[words], lengths), own)
        found.append(np.where(heads == ROOT, ROOT, heads + start))
        start += len(words)
    return np.concatenate(found)


class _CountedGains:
    """What the words' own counts add in every round. It is kept in half the usual room."""

    def __init__(self, tables: WordTables, text: Batch) -> None:
        gains = (word_gains(tables, batch) for batch in _batches(text))
        self._kept = [(each.leftward.astype(np.float32), each.roots) for each in gains]

    def __iter__(self) -> Iterator[Gains]:
        for narrow, roots in self._kept:
            edges = narrow.astype(np.float64)
            yield Gains(edges, edges, roots)


class _Round(NamedTuple):
    """A row of `Grammar.rounds`."""

    round: int
    heads_changed: float
    words_moved: float
    sections: int
    bits_per_word: float


def _round(number: int, tags: Ints, heads: Ints, changed: Any, moved: Any) -> _Round:
    bits = tree_bits(valence_of_trees(int(tags.max()) + 1, tags, heads), tags, heads).mean()
    return _Round(
        number, float(changed), float(moved), _distinct_sections(tags, heads), float(bits)
    )


def _reiterated(
    tables: WordTables, text: Batch, n: int, rounds: int
) -> tuple[Ints, Ints, list[_Round]]:
    """Return each word's class, each position's head, and what each round changed."""
    gains = _CountedGains(tables, text)
    size = tables.size
    classes = ints(group(divide(tables, np.zeros(size, np.int64), n)).ids)
    heads = _parsed(text, classes, Valence.free(n), gains)
    report = [_round(0, classes[text.words], heads, 0, 0)]
    for number in range(1, rounds + 1):
        old_heads = heads
        old_tags = classes[text.words]
        heads = _parsed(text, classes, valence_of_trees(n, old_tags, heads), gains)
        reclassify(tables, classes, np.tile([0, n], (size, 1)), _links(text.words, heads, size))
        tags = classes[text.words]
        changed = np.mean(heads != old_heads)
        report.append(_round(number, tags, heads, changed, np.mean(tags != old_tags)))
    return ints(group(classes).ids), heads, report


def _taught_heads(tables: WordTables, text: Batch, classes: Ints, examples: list[Example]) -> Ints:
    """Learn from the examples, and parse the text by them alone. The classes are stored by now."""
    rules = Rules(tables.store, stored_chain(tables.store, WordClass, tables.level))
    teach(tables.store, rules, tables, examples)
    linker = Linker(rules, tables, stored_teaching(tables.store))
    gains = (
        linker.gains(tables.vocabulary.words.spell(words), Batch(classes[words], lengths))
        for words, lengths in _batches(text)
    )
    return _parsed(text, classes, Valence.free(rules.chain.size), gains)


def _links(words: Ints, heads: Ints, size: int) -> NumberedPairs:
    """Count the left and the right word of each link."""
    linked = (heads != ROOT).nonzero()[0]
    lefts = np.minimum(linked, heads[linked])
    rights = np.maximum(linked, heads[linked])
    return NumberedPairs.counted(words[lefts], words[rights], size)


def _distinct_sections(classes: Ints, heads: Ints) -> int:
    owners, partners, directions = connectors_of(heads)
    wall = classes.max() + 1
    connectors = len(DIRECTIONS) * np.append(classes, wall)[partners] + directions
    disjuncts = number_disjuncts(np.bincount(owners), connectors)
    return len(group(disjuncts * wall + classes).firsts)

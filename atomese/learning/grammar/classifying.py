"""`word_classes`: sorting words into classes by the company that they keep."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.types import AtomType, Word
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.class_sets import MAX_CLASSES, WordClasses, as_classes, write_classes
from atomese.learning.grammar.disjuncts import recount_sections, word_sections
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.exchange import Evidence, Trait
from atomese.learning.grammar.parsing import Parser
from atomese.learning.grammar.roles import SPELLINGS
from atomese.learning.grammar.word_tables import WordTables, word_level
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers.sources import CountSource, reading_counts
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, group, ints, numbered, offsets_of
from atomese.support.checks import instance, integer
from atomese.support.pair_table import NumberedPairs
from atomese.text.sources import Source, TextSource

LOOSE_CLASSES = 50
MAX_FLAT_CLASSES = 200  # More are found inside the loose classes, which is many times quicker.
SWEEPS = 12
_MAX_STARTS = 32
_STARTS_BUDGET = 10_000_000  # In pairs times classes: a small text can afford several starts.


@with_grammar_docs
@reading_counts
def word_classes(
    space: CountSource,
    n: int = LOOSE_CLASSES,
    *,
    within: Mapping[str, Hashable] | None = None,
    name: str | None = None,
    write: bool = True,
    level: AtomType | None = None,
) -> WordClasses:
    """Sort every observed word into one of `n` classes, by its neighbours and its ending.

    Tens of classes are like parts of speech, and thousands like near-synonyms. The method is
    exchange clustering under a class bigram model, and the same counts give the same classes. The
    classes are stored in the space unless you pass ``write=False``.

    Parameters
    ----------
    %(space)s
    n : int, default 50
        The number of classes, up to 5,000. If you ask for more than 200, 50 broad ones are found
        first and then divided. There are never more classes than words.
    within : mapping of str to hashable, optional
        Broader classes to divide, so that each new class is a part of one of them.
    name : str, optional
        The name of the set, by default like "Word-50". It replaces a stored set of that name.
    write : bool, default True
        Whether to store the classes, as WordClass and MemberLink atoms.
    %(level)s

    Returns
    -------
    WordClasses
        A mapping from each word to the number of its class.

    Raises
    ------
    AtomeseValueError
        If no words were observed, or `within` has more than `n` classes.

    Examples
    --------
    >>> space = AtomSpace()
    >>> text = ["the cat ran", "a dog ran", "the dog slept", "a cat slept"]
    >>> observe(space, [line.split() for line in text], level=Word, order=2)
    >>> word_classes(space, 3).groups
    (('a', 'the'), ('cat', 'dog'), ('ran', 'slept'))
    """
    tables = WordTables(space, level)
    n = integer("the number of classes", n, 1, MAX_CLASSES)
    write = instance("write", write, bool)
    words = tables.vocabulary.words
    owner = space.name if isinstance(space, Stream) else tables.level
    name = f"{owner}-{n}" if name is None else instance("name", name, str)
    parents = np.zeros(len(words), np.int64)
    if within is not None:
        parents = ints(group(as_classes(within)._numbers_of(words)).ids)
        if parents.max() >= n:
            raise AtomeseValueError(
                f"`within` puts the words in {parents.max() + 1:,} classes, "
                f"so they cannot be divided into {n:,}"
            )
    elif MAX_FLAT_CLASSES < n < len(words):
        parents = divide(tables, parents, LOOSE_CLASSES)
    classes = _numbered_classes(tables, divide(tables, parents, min(n, len(words))), name)
    if write:
        write_classes(tables.reader.space, classes)
    return classes


@with_grammar_docs
def reiterate(
    space: SpaceLike,
    sentences: TextSource,
    classes: Mapping[str, Hashable],
    rounds: int = 1,
    *,
    name: str | None = None,
    level: AtomType | None = None,
) -> WordClasses:
    """Parse with the classes, count the sections afresh, and classify again with their help.

    All of the level's section counts are replaced by those of the last round. The new classes are
    stored beside the old ones.

    Parameters
    ----------
    %(written_space)s
    sentences : iterable of list of str, or Stream
        The sentences to parse, given as to `observe`. Their words should already be observed.
    classes : mapping of str to hashable
        The classes to start from, such as those of `word_classes`.
    rounds : int, default 1
        How many times to parse and classify.
    name : str, optional
        The name of the new set, by default like "Word-50-reiterated".
    level : AtomType, optional
        The level whose symbols are the words. By default it is that of `classes`, or `Word`.

    Returns
    -------
    WordClasses
        The classes after the last round.

    Examples
    --------
    >>> space, text = AtomSpace(), [["a", "cat"], ["a", "dog"]]
    >>> observe(space, text, level=Word, order=2)
    >>> reiterate(space, text, word_classes(space, 2)).name
    'Word-2-reiterated'
    """
    if level is None and isinstance(classes, WordClasses):
        level = classes.level
    space = space_of(space)
    level = word_level(space, level)
    classes = as_classes(classes)
    lines = list(Source(sentences, level).lines())
    default = classes.name.removesuffix("-reiterated") + "-reiterated"
    name = default if name is None else instance("name", name, str)
    if not any(lines):
        raise AtomeseValueError("there are no sentences to parse")
    return _reiterate(space, lines, classes, integer("rounds", rounds, 1), name, level)


@writing
def _reiterate(
    space: AtomSpace,
    lines: list[list[str]],
    classes: WordClasses,
    rounds: int,
    name: str,
    level: AtomType,
) -> WordClasses:
    for _ in range(rounds):
        parses = Parser(space, classes=classes, level=level).parse_batch(lines)
        recount_sections(space, parses, level)
        tables = WordTables(space, level)
        numbers = ints(group(classes._numbers_of(tables.vocabulary.words)).ids)
        parents = np.zeros_like(numbers)
        n = int(numbers.max()) + 1
        if n > MAX_FLAT_CLASSES:  # Each class goes with the loose class of its commonest word.
            parents = divide(tables, parents, LOOSE_CLASSES)[group(numbers).firsts]
            numbers = np.argsort(np.argsort(parents))[numbers]
            choices = _choices(np.bincount(parents), np.sort(parents)[numbers])
        else:
            choices = _choices(ints([n]), parents)
        reclassify(tables, numbers, choices, word_sections(tables).pairs(tables.vocabulary))
        classes = _numbered_classes(tables, numbers, name)
    write_classes(space, classes)
    return classes


def reclassify(tables: WordTables, numbers: Ints, choices: Ints, links: NumberedPairs) -> None:
    """Improve each word's class in place, by its neighbours and by the words that it links to."""
    relations = [tables.pairs(None), links]
    _evidence(tables, relations, choices.max() <= MAX_FLAT_CLASSES).refine(numbers, choices, SWEEPS)


def _choices(shares: Ints, parents: Ints) -> Ints:
    """Give each word the range of classes that its parent class is divided into."""
    bounds = offsets_of(shares)
    return np.stack([bounds[parents], bounds[parents + 1]], 1)


def divide(tables: WordTables, parents: Ints, n: int) -> Ints:
    """Divide the parent classes into `n` in all, each by its share of the commonest words."""
    later = np.delete(np.arange(len(parents)), group(parents).firsts)
    shares = 1 + np.bincount(parents[later[: n - parents.max() - 1]], minlength=parents.max() + 1)
    choices = _choices(shares, parents)
    neighbours = tables.pairs(None)
    evidence = _evidence(tables, [neighbours], spelling=len(shares) == 1)
    work = (len(neighbours.counts) + len(parents)) * n
    random = np.random.default_rng(0)
    best = -np.inf, parents
    for start in range(min(max(_STARTS_BUDGET // work, 1), _MAX_STARTS)):
        order = random.permutation(len(parents)) if start else np.arange(len(parents))
        order = order[np.argsort(parents[order], kind="stable")]
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - offsets_of(np.bincount(parents))[parents[order]]
        # First the commonest words get a class each and the rest share one; then all are dealt out.
        ranks = ranks % shares[parents] if start else np.minimum(ranks, shares[parents] - 1)
        classes = choices[:, 0] + ranks
        likelihood = evidence.refine(classes, choices, SWEEPS)
        best = max(best, (likelihood, classes), key=lambda each: each[0])
    return best[1]


def _evidence(tables: WordTables, relations: list[NumberedPairs], spelling: bool) -> Evidence:
    """Gather the counts of a class bigram model. The first relation is that of neighbours."""
    words = tables.vocabulary.words
    alike = np.zeros(len(words), np.int64)
    once = np.ones(len(words))
    starts, ends = tables.line_edges()
    traits = [Trait(alike, starts, 1), Trait(alike, ends, 1)]
    for relation in relations:
        is_first = relation is relations[0]
        for sums, edges in ((relation.left_sums, ends), (relation.right_sums, starts)):
            totals = sums[: len(words)]
            traits.append(Trait(alike, totals + edges if is_first else totals, -1))
    if spelling and tables.level.is_a(Word):  # This counts once a word, so it decides rare ones.
        for feature in SPELLINGS:
            traits.append(Trait(numbered(map(feature, words))[1], once, 1))
        traits.append(Trait(alike, once, -len(SPELLINGS)))
    return Evidence(len(words), relations, traits)


def _numbered_classes(tables: WordTables, numbers: Ints, name: str) -> WordClasses:
    """Number the classes in order of their commonest words."""
    mapping = dict(zip(tables.vocabulary.words, numbers.tolist(), strict=True))
    groups = WordClasses.of(mapping).groups
    return WordClasses(groups, name, tables.level, tables.reader.lowercase)

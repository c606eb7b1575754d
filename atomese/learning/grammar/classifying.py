"""`word_classes`: sorting words into classes by the company that they keep."""

from collections.abc import Callable, Hashable, Mapping

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.types import AtomType, Word
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.class_sets import (
    MAX_CLASSES,
    WordClasses,
    checked_classes,
    write_classes,
)
from atomese.learning.grammar.disjuncts import linked_pairs, recount_sections, section_table
from atomese.learning.grammar.exchange import Evidence, Relation, Trait
from atomese.learning.grammar.lexicon import Lexicon
from atomese.learning.grammar.parsing import Parser
from atomese.spaces.space import AtomSpace
from atomese.statistics.level_counts import CountSource, default_level
from atomese.streams.stream import Stream
from atomese.support.arrays import Ints, group, ints, numbered, offsets_of
from atomese.support.checks import instance, integer
from atomese.text.sources import Source, TextSource
from atomese.text.stops import is_punctuation

LOOSE_CLASSES = 50
MAX_FLAT_CLASSES = 200  # More are found inside the loose classes, which is many times quicker.
SWEEPS = 12
_MAX_STARTS = 32
_STARTS_BUDGET = 10_000_000  # In pairs times classes: a small text can afford several starts.
_SPELLINGS: tuple[Callable[[str], Hashable], ...] = (
    lambda word: word[-1:],
    lambda word: word[-2:],
    lambda word: word[-3:],
    lambda word: (is_punctuation(word), any(map(str.isdigit, word)), word.istitle()),
)


@reading
def word_classes(
    space: CountSource, n: int = LOOSE_CLASSES, *, within: Mapping[str, Hashable] | None = None,
    name: str | None = None, write: bool = True, level: AtomType | None = None,
) -> WordClasses:  # fmt: skip
    """Sort every observed word into one of `n` classes, by its neighbours and its ending.

    Tens of classes are like parts of speech, and thousands like near-synonyms. With `within`, each
    class is a part of one of those. Unless `write=False`, they are stored as WordClass and
    MemberLink atoms, in place of any of the same `name`, which is by default like "Word-50".

    >>> space = AtomSpace()
    >>> text = ["the cat ran", "a dog ran", "the dog slept", "a cat slept"]
    >>> observe(space, [line.split() for line in text], level=Word, order=2)
    >>> word_classes(space, 3).groups
    (('a', 'the'), ('cat', 'dog'), ('ran', 'slept'))
    """
    lexicon, n = Lexicon(space, level), integer("the number of classes", n, 1, MAX_CLASSES)
    write, words = instance("write", write, bool), lexicon.vocabulary.words
    owner = space.name if isinstance(space, Stream) else lexicon.level
    name = f"{owner}-{n}" if name is None else instance("name", name, str)
    parents = np.zeros(len(words), np.int64)
    if within is not None:
        parents = ints(group(checked_classes(within).numbers_of(words)).ids)
        if parents.max() >= n:
            raise AtomeseValueError(
                f"`within` puts the words in {parents.max() + 1:,} classes, "
                f"so they cannot be divided into {n:,}"
            )
    elif MAX_FLAT_CLASSES < n < len(words):
        parents = _divide(lexicon, parents, LOOSE_CLASSES)
    classes = _as_classes(lexicon, _divide(lexicon, parents, min(n, len(words))), name)
    if write:
        write_classes(space.space if isinstance(space, Stream) else space, classes)
    return classes


@writing
def reiterate(
    space: AtomSpace, sentences: TextSource, classes: Mapping[str, Hashable], rounds: int = 1, *,
    name: str | None = None, level: AtomType | None = None,
) -> WordClasses:  # fmt: skip
    """Parse with the classes, count the sections afresh, and classify again with their help.

    The level's section counts are replaced by those of the last round. The new classes are stored
    beside the old ones, under `name`, which is by default like "Word-50-reiterated".
    """
    if level is None and isinstance(classes, WordClasses):
        level = classes.level
    level = default_level(instance("space", space, AtomSpace), level, Word)
    classes, lines = checked_classes(classes), list(Source(sentences, level).lines())
    default = classes.name.removesuffix("-reiterated") + "-reiterated"
    name = default if name is None else instance("name", name, str)
    if not any(lines):
        raise AtomeseValueError("there are no sentences to parse")
    for _ in range(integer("rounds", rounds, 1)):
        recount_sections(
            space, Parser(space, classes=classes, level=level).parse_batch(lines), level
        )
        lexicon = Lexicon(space, level)
        numbers = ints(group(classes.numbers_of(lexicon.vocabulary.words)).ids)
        parents, n = np.zeros_like(numbers), int(numbers.max()) + 1
        if n > MAX_FLAT_CLASSES:  # Each class goes with the loose class of its commonest word.
            parents = _divide(lexicon, parents, LOOSE_CLASSES)[group(numbers).firsts]
            numbers = np.argsort(np.argsort(parents))[numbers]
            choices = _choices(np.bincount(parents), np.sort(parents)[numbers])
        else:
            choices = _choices(ints([n]), parents)
        relations = [_neighbours(lexicon), _links(space, lexicon)]
        _evidence(lexicon, relations, n <= MAX_FLAT_CLASSES).refine(numbers, choices, SWEEPS)
        classes = _as_classes(lexicon, numbers, name)
    write_classes(space, classes)
    return classes


def _choices(shares: Ints, parents: Ints) -> Ints:
    """Give each word the range of classes that its parent class is divided into."""
    bounds = offsets_of(shares)
    return np.stack([bounds[parents], bounds[parents + 1]], 1)


def _divide(lexicon: Lexicon, parents: Ints, n: int) -> Ints:
    """Divide the parent classes into `n` in all, each by its share of the commonest words."""
    later = np.delete(np.arange(len(parents)), group(parents).firsts)
    shares = 1 + np.bincount(parents[later[: n - parents.max() - 1]], minlength=parents.max() + 1)
    choices, neighbours = _choices(shares, parents), _neighbours(lexicon)
    evidence = _evidence(lexicon, [neighbours], spelling=len(shares) == 1)
    work = (len(neighbours.counts) + len(parents)) * n
    random, best = np.random.default_rng(0), (-np.inf, parents)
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


def _neighbours(lexicon: Lexicon) -> Relation:
    return Relation(*lexicon.pairs(None)[:3])


def _links(space: AtomSpace, lexicon: Lexicon) -> Relation:
    *nodes, counts = linked_pairs(space._store, section_table(space, lexicon))
    (lefts, rights), size = map(lexicon.numbers_of_nodes, nodes), len(lexicon.vocabulary.words)
    seen = (lefts < size) & (rights < size)
    pairs = group(lefts[seen] * size + rights[seen])
    sums = np.bincount(pairs.ids, counts[seen]).astype(np.float64)
    return Relation(lefts[seen][pairs.firsts], rights[seen][pairs.firsts], sums)


def _evidence(lexicon: Lexicon, relations: list[Relation], spelling: bool) -> Evidence:
    """Gather the counts of a class bigram model. The first relation is that of neighbours."""
    words = lexicon.vocabulary.words
    alike, once = np.zeros(len(words), np.int64), np.ones(len(words))
    starts, ends = lexicon.line_edges()
    traits = [Trait(alike, starts, 1), Trait(alike, ends, 1)]
    for index, (lefts, rights, counts) in enumerate(relations):
        for side, edges in ((lefts, ends), (rights, starts)):
            totals = np.bincount(side, counts, len(words)) + (0 if index else edges)
            traits.append(Trait(alike, totals.astype(np.float64), -1))
    if spelling and lexicon.level.is_a(Word):  # This counts once a word, so it decides rare ones.
        for feature in _SPELLINGS:
            traits.append(Trait(numbered(map(feature, words))[1], once, 1))
        traits.append(Trait(alike, once, -len(_SPELLINGS)))
    return Evidence(len(words), relations, traits)


def _as_classes(lexicon: Lexicon, numbers: Ints, name: str) -> WordClasses:
    """Number the classes in order of their commonest words."""
    mapping = dict(zip(lexicon.vocabulary.words, numbers.tolist(), strict=True))
    groups = WordClasses.of(mapping).groups
    return WordClasses(groups, name, lexicon.level, lexicon.counted.lowercase)

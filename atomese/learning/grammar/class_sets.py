"""A set of word classes: as a mapping, as atoms, and beside another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import Store, reading, writing
from atomese.atoms.alphabet import may_be_symbol
from atomese.atoms.settings import settings_of
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE, AtomType, MemberLink, Token, Word, check_level
from atomese.display.printing import clip, counted, preview
from atomese.display.tables import Table, Tabular
from atomese.errors import AtomeseKeyError, AtomeseValueError
from atomese.learning.grammar.atom_types import ClassSet, WordClass
from atomese.learning.grammar.word_tables import counted_name, keeping_tables, remove_unused
from atomese.learning.memberships import memberships, remove_replaced
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Floats, Ints, distinct, ints
from atomese.support.checks import instance, items, wrong_type

MAX_CLASSES = 5000


class WordClasses(Tabular, Mapping[str, int]):
    """A fixed mapping from each word to the number of its class.

    Its length, its slices and its rows are words, class by class. To go through the classes
    themselves, use `groups`. Looking up a word that has no class raises a KeyError.

    Parameters
    ----------
    groups : iterable of iterable of str
        The words of each class. No word may be in two classes.
    name : str, default "classes"
        The name of the set of classes.
    level : AtomType, default Word
        The level that the words belong to.
    lowercase : bool, default False
        Whether to lowercase a word before looking it up.

    Attributes
    ----------
    groups : tuple of tuple of str
        ``groups[number]`` lists a class. `word_classes` puts the commonest words first.

    Examples
    --------
    >>> classes = WordClasses([["the", "a"], ["cat"]])
    >>> classes["a"], classes.classmates("the")
    (0, ('the', 'a'))
    """

    def __init__(
        self,
        groups: Iterable[Iterable[str]],
        name: str = "classes",
        level: AtomType = Word,
        lowercase: bool = False,
    ) -> None:
        self.name = instance("name", name, str)
        self.level = check_level(level)
        self.lowercase = instance("lowercase", lowercase, bool)
        self.groups = tuple(
            tuple(instance("a word", word, str) for word in items("a class", group, "its words"))
            for group in items("groups", groups, "a list of words for each class")
        )
        self._numbers = {word: k for k, group in enumerate(self.groups) for word in group}
        if len(self._numbers) < sum(map(len, self.groups)):
            [(word, _)] = Counter(word for group in self.groups for word in group).most_common(1)
            raise AtomeseValueError(
                f"{clip(repr(word), 40)} is twice in the classes {clip(repr(name), 40)}, as after "
                "merging two classified spaces; call word_classes again"
            )

    @classmethod
    def of(cls, classes: Mapping[str, Hashable]) -> WordClasses:
        """Make classes from any mapping, numbering them as they first appear.

        Parameters
        ----------
        classes : mapping of str to hashable
            Each word's class, such as a number or a tag.

        Returns
        -------
        WordClasses
            The same grouping. The labels themselves are not kept.
        """
        if isinstance(classes, WordClasses):
            return classes
        if not isinstance(classes, Mapping):
            raise wrong_type("classes", "a mapping from words to classes", classes)
        groups: dict[Hashable, list[str]] = {}
        for word, label in classes.items():
            groups.setdefault(_hashable(label), []).append(word)
        return cls(groups.values())

    def __getitem__(self, word: str | Term | slice) -> Any:
        if isinstance(word, slice):
            kept = set(self.table()[word]["word"])
            groups = (filter(kept.__contains__, group) for group in self.groups)
            return WordClasses(groups, self.name, self.level, self.lowercase)
        if may_be_symbol(word, self.level):
            name = counted_name(word, self.level, self.lowercase)
            if name in self._numbers:
                return self._numbers[name]
        raise AtomeseKeyError(f"{clip(repr(word), 60)} has no class: it was not observed")

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def classmates(self, word: str | Term) -> tuple[str, ...]:
        """List the words that share a word's class.

        Parameters
        ----------
        word : str or Term
            A word that has a class; any other raises a KeyError.

        Returns
        -------
        tuple of str
            The whole class, with the word itself.
        """
        return tuple(self.groups[self[word]])

    def _numbers_of(self, words: Iterable[str]) -> Ints:
        """Return each word's class, or `len(groups)` if it has none."""
        return ints([self.get(word, len(self.groups)) for word in words])

    def table(self) -> Table:
        """Return a `Table` with a row for each word, and the columns "word" and "class"."""
        return Table({"word": list(self), "class": ints(list(self._numbers.values()))})

    def _html(self) -> str:
        sizes = list(map(len, self.groups))
        return Table({"class": range(len(sizes)), "size": sizes, "words": self.groups})._html()

    def __repr__(self) -> str:
        shown = (f"[{preview(map(repr, group), len(group), 3)}]" for group in self.groups)
        listed = preview(shown, len(self.groups), 4)
        return f"<{counted(len(self), 'word')} in {len(self.groups):,} classes: {listed}>"


def _hashable(label: Any) -> Hashable:
    try:
        hash(label)
    except TypeError:
        raise wrong_type("a class", "hashable, such as a number or a tag", label) from None
    return label  # type: ignore[no-any-return]


def as_classes(classes: Mapping[str, Hashable]) -> WordClasses:
    """Take any mapping as WordClasses, few enough for a table of every pair of classes."""
    checked = WordClasses.of(classes)
    if len(checked.groups) > MAX_CLASSES:
        raise AtomeseValueError(f"got {len(checked.groups):,} classes; {MAX_CLASSES:,} is the most")
    return checked


def level_codes() -> list[int]:
    return [code for code in Token._family if TYPE_OF_CODE[code].is_level]


def _class_links(store: Store, class_set: int) -> tuple[Ints, Ints]:
    """Return the links from a set's classes to it, and from words to those classes."""
    upper = memberships(store, ints([class_set]), [WordClass._code])[1]
    return upper, memberships(store, store.member(upper, 0), level_codes())[1]


@writing
def write_classes(space: AtomSpace, classes: WordClasses) -> None:
    """Store classes in place of any of that name."""
    store = space._store
    sizes = [len(group) for group in classes.groups]
    with keeping_tables(store):
        class_set = store.add_node(ClassSet._code, classes.name)
        old = _class_links(store, class_set)
        nodes = store.add_nodes(WordClass._code, [f"{classes.name}/{k}" for k in range(len(sizes))])
        members = np.append(store.add_nodes(classes.level._code, list(classes)), nodes)
        holders = np.append(np.repeat(nodes, sizes), np.full(len(nodes), class_set))
        new = store.add_links(MemberLink._code, np.stack([members, holders], 1))
        stale = remove_replaced(space, f"classes {clip(repr(classes.name), 40)}", old, [new])
        remove_unused(store, distinct(store.member(stale, 1)))


@reading
def stored_classes(space: SpaceLike) -> dict[str, WordClasses]:
    """Read back every set of classes that a space holds.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space that `word_classes` or `reiterate` wrote in, or a tokenizer that has it.

    Returns
    -------
    dict of str to WordClasses
        The sets by name. It is empty if none is stored.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, [["a", "cat"], ["a", "dog"]], level=Word, order=2)
    >>> _ = word_classes(space, 2)
    >>> stored_classes(space)["Word-2"].groups
    (('a',), ('cat', 'dog'))
    """
    store = space_of(space)._store
    found = {}
    for class_set in store.ids([ClassSet._code]).tolist():
        links = _class_links(store, class_set)[1]
        if not len(links):
            continue
        words = store.member(links, 0)
        name = store.name_of(class_set)
        labels = store.repeated_names(store.member(links, 1))
        groups = dict[str, list[str]]()
        rows = zip((-store.counts(words)).tolist(), store.names(words), labels, strict=True)
        for _, word, label in sorted(rows):
            groups.setdefault(label, []).append(word)
        level = TYPE_OF_CODE[store.type_of(words.item(0))]
        settings = settings_of(store, level)
        ordered = (groups[label] for label in sorted(groups, key=lambda each: (len(each), each)))
        found[name] = WordClasses(ordered, name, level, bool(settings and settings.lowercase))
    return found


class Agreement(NamedTuple):
    """How far classes agree with a reference. Each measure is 1 where they are the same.

    Attributes
    ----------
    many_to_one : float
        The share that is right when each class stands for its commonest tag. It rises with the
        number of classes, so compare only sets of one size.
    homogeneity : float
        How far each class holds only one tag.
    completeness : float
        How far each tag lies in only one class.
    v_measure : float
        The harmonic mean of homogeneity and completeness.
    adjusted_rand : float
        The agreement over pairs of words, which is about 0 for classes drawn at random.
    """

    many_to_one: float
    homogeneity: float
    completeness: float
    v_measure: float
    adjusted_rand: float


def compare_classes(
    found: Mapping[str, Hashable],
    reference: Mapping[str, Hashable] | Iterable[Iterable[tuple[str, Hashable]]],
) -> Agreement:
    """Measure how far word classes agree with other classes, or with tags.

    Parameters
    ----------
    found : mapping of str to hashable
        The classes to judge.
    reference : mapping of str to hashable, or sentences of (word, tag) pairs
        A mapping is compared over the words that both have, each counting once. Tags are compared
        over all occurrences, and the words without a class form one more class.

    Returns
    -------
    Agreement
        A named tuple of `many_to_one`, `homogeneity`, `completeness`, `v_measure` and
        `adjusted_rand`.

    Raises
    ------
    AtomeseValueError
        If the two have no word in common.

    Examples
    --------
    >>> tagged = [[("the", "DET"), ("cat", "NOUN")], [("the", "DET"), ("end", "NOUN")]]
    >>> compare_classes({"the": 0, "cat": 1, "end": 0}, tagged).many_to_one
    0.75
    """
    ours = WordClasses.of(found)
    if isinstance(reference, Mapping):
        theirs = WordClasses.of(reference)
        shared = [word for word in (theirs if ours.lowercase else ours) if word in ours]
        tally = Counter((word, theirs[word]) for word in shared if word in theirs)
    else:
        tally = Counter(_tagged_words(reference))
    cells: Counter[tuple[int, Hashable]] = Counter()
    for (word, tag), count in tally.items():
        cells[ours.get(word, -1), tag] += count
    if all(number < 0 for number, _ in cells):
        raise AtomeseValueError("the classes and the reference have no word in common")
    return _agreement(cells)


def _tagged_words(sentences: Any) -> Iterator[tuple[str, Hashable]]:
    for sentence in items("the reference", sentences, "a mapping or tagged sentences"):
        for pair in items("a tagged sentence", sentence, "a list of (word, tag) pairs"):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise wrong_type("each item of a tagged sentence", "a (word, tag) pair", pair)
            yield instance("a word", pair[0], str), _hashable(pair[1])


def _agreement(cells: Counter[tuple[int, Hashable]]) -> Agreement:
    best = Counter[int]()
    of_class = Counter[int]()
    of_tag = Counter[Hashable]()
    for (number, tag), count in cells.items():
        best[number] = max(best[number], count)
        of_class[number] += count
        of_tag[tag] += count
    total = cells.total()
    tables: list[Floats] = [np.fromiter(each.values(), float) for each in (cells, of_class, of_tag)]
    joint, classes, tags = (float(each / total @ np.log2(total / each)) for each in tables)
    shared = max(classes + tags - joint, 0.0)
    homogeneity = min(shared / tags, 1.0) if tags else 1.0
    completeness = min(shared / classes, 1.0) if classes else 1.0
    v_measure = 2 * homogeneity * completeness / ((homogeneity + completeness) or 1)
    both, ours, theirs = (float(each @ (each - 1)) for each in tables)
    chance = ours * theirs / max(total * (total - 1), 1)
    room = (ours + theirs) / 2 - chance
    rand = 1.0 if both == ours == theirs else (both - chance) / room
    return Agreement(best.total() / total, homogeneity, completeness, v_measure, rand)

"""A set of classes as a hidden Markov model: who is in each class, and which class follows which.

A grammar has two such sets, its classes and its senses. Classes are numbered from 0, and the next
number is the wall, which stands before and after every sentence.
"""

import unicodedata
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple, TypeVar

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.spelling import lower
from atomese.atoms.types import AtomType, MemberLink, Word
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.atom_types import ClassSet, NeighbourLink, WordClass, WordSense
from atomese.learning.grammar.unseen_words import UnseenWords
from atomese.learning.memberships import memberships
from atomese.support.arrays import Floats, Ints, ints, offsets_of, sums_by
from atomese.support.vocabulary import Vocabulary
from atomese.text.stops import is_punctuation

T = TypeVar("T")

SET_NAMES = {WordClass: "grammar", WordSense: "senses"}
WALL = "grammar/wall"
MAX_GRAMMAR_CLASSES = 200

_MOST_REMEMBERED = 20_000


class ClassMembers(NamedTuple):
    """How often each word was seen in each class, in order of the words' numbers."""

    words: Ints
    classes: Ints
    counts: Floats


class Choices(NamedTuple):
    """Word `w` has a class in `classes[bounds[w]:bounds[w + 1]]`, with P(word | class) beside."""

    bounds: Ints
    classes: Ints
    chances: Floats

    def followed_by(self, classes: Ints) -> "Choices":
        """Add a word that could be in any of these classes."""
        return Choices(
            np.append(self.bounds, len(self.classes) + len(classes)),
            np.append(self.classes, classes),
            np.append(self.chances, np.ones(len(classes))),
        )


def class_nodes(store: Store, kind: AtomType) -> Ints:
    """Return the classes or the senses of a space's grammar, oldest first."""
    class_set = store.find_node(ClassSet._code, SET_NAMES[kind])
    if class_set == MISSING:
        return ints([])
    return np.sort(store.member(memberships(store, ints([class_set]), [kind._code])[1], 0))


def write_chain(
    store: Store, kind: AtomType, word_nodes: Ints, members: ClassMembers, neighbours: Floats
) -> Ints:
    """Store a set of classes with its counts, and return its nodes and then the wall."""
    name = SET_NAMES[kind]
    size = len(neighbours) - 1
    nodes = store.add_nodes(kind._code, [f"{name}/{k}" for k in range(size)])
    class_set = np.full(size, store.add_node(ClassSet._code, name))
    store.add_links(MemberLink._code, np.stack([nodes, class_set], 1))
    nodes = np.append(nodes, store.add_node(WordClass._code, WALL))
    lefts, rights = neighbours.nonzero()
    for link, firsts, seconds, counts in (
        (MemberLink, word_nodes[members.words], nodes[members.classes], members.counts),
        (NeighbourLink, nodes[lefts], nodes[rights], neighbours[lefts, rights]),
    ):
        whole = ints(np.rint(counts))
        kept = whole > 0
        links = store.add_links(link._code, np.stack([firsts, seconds], 1)[kept])
        store.increment(links, whole[kept])
    return nodes


def remove_chains(store: Store) -> None:
    """Remove a grammar's classes and senses, with their members, neighbours and sections."""
    wall = store.find_nodes(WordClass._code, [WALL])
    nodes = np.concatenate(
        [*(class_nodes(store, kind) for kind in SET_NAMES), wall[wall != MISSING]]
    )
    store.remove(np.append(nodes, store.holders(nodes, deep=True)))


def following_types(
    store: Store, key: Hashable, kinds: Sequence[AtomType], build: Callable[[], T]
) -> T:
    """Return `build()`, and build it again only after an atom of one of these types changes."""
    codes = [kind._code for kind in kinds]
    return store.following(
        key, build, lambda built, ids, _: None if np.isin(store.types(ids), codes).any() else built
    )


def stored_chain(store: Store, kind: AtomType, level: AtomType) -> "ClassChain":
    """Return the grammar's classes or its senses, as the atoms have them now."""
    watched = MemberLink, NeighbourLink
    key = "chain", kind, level
    return following_types(store, key, watched, lambda: ClassChain(store, kind, level))


class ClassChain:
    """One set of a grammar's classes, read from its atoms. An uncounted link counts once."""

    def __init__(self, store: Store, kind: AtomType, level: AtomType) -> None:
        nodes = class_nodes(store, kind)
        self.level = level
        self.size = len(nodes)
        self.names = store.names(nodes)
        classes, links = memberships(store, nodes, [level._code])
        if not len(links) or self.size > MAX_GRAMMAR_CLASSES:
            raise AtomeseValueError(
                f"a grammar has from 1 to {MAX_GRAMMAR_CLASSES} {kind} nodes in the ClassSet "
                f"{SET_NAMES[kind]!r}, with {level}s as their members; this space has "
                f"{self.size:,}, with {len(links):,} members"
            )
        self.nodes = np.append(nodes, store.find_node(WordClass._code, WALL))
        self.words, words = Vocabulary.of(store.repeated_names(store.member(links, 0)))
        order = np.argsort(words, kind="stable")
        counts = np.maximum(store.counts(links), 1).astype(np.float64)
        self.members = ClassMembers(words[order], classes[order], counts[order])
        self.uses = sums_by(words, counts, 0)
        self.totals = sums_by(classes, counts, self.size)
        self.choices = choices_of(self.members, len(self.words))
        bounds = self.choices.bounds.tolist()
        # Most words are in one class, and a sentence of such words needs just one look-up each.
        self._only_choice = {
            word: bounds[k] for k, word in enumerate(self.words) if bounds[k + 1] == bounds[k] + 1
        }
        self._remembered = dict[str, tuple[Ints, Floats]]()
        self.neighbours = self._neighbours(store)

    def number_nodes(self, nodes: Ints) -> Ints:
        """Give each node the number of its class or of the wall, or else -1."""
        order = np.argsort(self.nodes)
        found = order.take(self.nodes[order].searchsorted(nodes), mode="clip")
        return np.where(self.nodes[found] == nodes, found, -1)

    def _neighbours(self, store: Store) -> Floats:
        links = store.ids([NeighbourLink._code])
        links = links[store.arities(links) == 2]
        lefts, rights = (self.number_nodes(store.member(links, side)) for side in (0, 1))
        ours = (lefts >= 0) & (rights >= 0)
        counts = np.zeros((self.size + 1, self.size + 1))
        counts[lefts[ours], rights[ours]] = np.maximum(store.counts(links[ours]), 1)
        return counts

    @cached_property
    def transitions(self) -> Floats:
        """P(next class | class), never 0."""
        return transitions_of(self.neighbours)

    def as_known(self, word: str) -> str:
        """Lowercase a word, and take off attached marks, if the grammar has it only so."""
        return word if word in self.words else self.without_marks(word)[1]

    def all_as_known(self, words: list[str]) -> list[str]:
        """Like `as_known` for each word, but quicker."""
        plain = self._only_choice
        return [word if word in plain else self.as_known(word) for word in words]

    def without_marks(self, word: str) -> tuple[list[str], str, list[str]]:
        """Part an unknown word such as "(Book)," into marks, the word "book", and more marks.

        Marks that the grammar does not know are left out.
        """
        if word in self.words or not self.level.is_a(Word):
            return [], word, []
        start = 0
        stop = len(word)
        while True:
            bare = word[start:stop]
            small = lower(bare, Word)
            if bare in self.words or is_punctuation(word):
                break
            if small in self.words:
                bare = small
                break
            # The front goes first, since a final period may belong to the word, as in "(Mr.".
            if _is_mark(bare[0]):
                start += 1
            elif _is_mark(bare[-1]):
                stop -= 1
            else:
                break
        return self._known_marks(word[:start]), bare, self._known_marks(word[stop:])

    def has_attached_marks(self, words: list[str]) -> bool:
        """Tell whether `without_marks` would part any of these words."""
        for word in filterfalse(str.isalnum, words):
            if word not in self.words:
                before, _, after = self.without_marks(word)
                if before or after:
                    return True
        return False

    def _known_marks(self, marks: str) -> list[str]:
        if marks and marks in self.words:
            return [marks]
        return [mark for mark in marks if mark in self.words]

    def choices_for(self, words: Sequence[str]) -> Choices:
        """List the classes that each word of a sentence could have."""
        _, all_classes, all_chances = self.choices
        rows = list(map(self._only_choice.get, words))
        if None not in rows:
            at = ints(rows)
            return Choices(np.arange(len(at) + 1), all_classes[at], all_chances[at])
        classes = []
        chances = []
        for word, row in zip(words, rows, strict=True):
            if row is None:
                options = self._choices_of(word)
            else:
                options = all_classes[row : row + 1], all_chances[row : row + 1]
            classes.append(options[0])
            chances.append(options[1])
        sizes = [len(each) for each in classes]
        return Choices(offsets_of(sizes), np.concatenate(classes), np.concatenate(chances))

    def _find_choices(self, word: str) -> tuple[Ints, Floats]:
        word = self.as_known(word)
        if word not in self.words:
            return self.unseen.choices(word)
        bounds, classes, chances = self.choices
        number = self.words.number(word)
        own = slice(bounds[number], bounds[number + 1])
        return classes[own], chances[own]

    def _choices_of(self, word: str) -> tuple[Ints, Floats]:
        """Remember `_find_choices`, since a text repeats its names and its capitalised words."""
        found = self._remembered.get(word)
        if found is None:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            found = self._remembered[word] = self._find_choices(word)
        return found

    @cached_property
    def unseen(self) -> UnseenWords:
        names = self.words.names if self.level.is_a(Word) else None
        return UnseenWords(names, *self.members, self.size)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("P")


def choices_of(members: ClassMembers, size: int) -> Choices:
    """Lay the members out by word, for `size` words."""
    chances = members.counts / np.bincount(members.classes, members.counts)[members.classes]
    return Choices(offsets_of(np.bincount(members.words, minlength=size)), members.classes, chances)


def transitions_of(neighbours: Floats) -> Floats:
    """Turn counts into P(next | class), after adding one pair to each row, shared by frequency."""
    totals = neighbours.sum(0) + 1
    counts = neighbours + totals / totals.sum()
    transitions: Floats = counts / counts.sum(1, keepdims=True)
    return transitions

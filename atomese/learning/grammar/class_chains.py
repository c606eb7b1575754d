"""A set of classes as a hidden Markov model: who is in each class, and which class follows which.

A grammar has two such sets, its classes and its senses. Classes are numbered from 0, and the next
number is the wall, which stands before and after every sentence.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.types import AtomType, MemberLink, Word
from atomese.errors import AtomeseValueError
from atomese.learning.grammar.atom_types import ClassSet, NeighbourLink, WordClass, WordSense
from atomese.learning.grammar.roles import SPELLINGS
from atomese.learning.memberships import memberships
from atomese.support.arrays import Floats, Ints, ints, numbered, offsets_of
from atomese.text.encoded import lower

T = TypeVar("T")

SET_NAMES = {WordClass: "grammar", WordSense: "senses"}
WALL = "grammar/wall"
MAX_GRAMMAR_CLASSES = 200

_RARE = 2  # Unseen words are taken to be like the words that were seen this often or less.
_OPEN_SHARE = 0.02  # An unseen word may be in any class that has this share of the rare words.
_SPELLING_PRIOR = 5  # How many rare words it takes for an ending to outweigh a shorter one.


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


def class_nodes(store: Store, kind: AtomType) -> Ints:
    """Return the classes or the senses of a space's grammar, oldest first."""
    if (class_set := store.find_node(ClassSet._code, SET_NAMES[kind])) == MISSING:
        return ints([])
    return np.sort(store.member(memberships(store, ints([class_set]), [kind._code])[1], 0))


def write_chain(
    store: Store, kind: AtomType, word_nodes: Ints, members: ClassMembers, neighbours: Floats
) -> Ints:
    """Store a set of classes with its counts, and return its nodes and then the wall."""
    name, size = SET_NAMES[kind], len(neighbours) - 1
    nodes = store.add_nodes(kind._code, [f"{name}/{k}" for k in range(size)])
    class_set = np.full(size, store.add_node(ClassSet._code, name))
    store.add_links(MemberLink._code, np.stack([nodes, class_set], 1))
    nodes = np.append(nodes, store.add_node(WordClass._code, WALL))
    lefts, rights = neighbours.nonzero()
    for link, firsts, seconds, counts in (
        (MemberLink, word_nodes[members.words], nodes[members.classes], members.counts),
        (NeighbourLink, nodes[lefts], nodes[rights], neighbours[lefts, rights]),
    ):
        kept = (whole := ints(np.rint(counts))) > 0
        links = store.add_links(link._code, np.stack([firsts, seconds], 1)[kept])
        store.increment(links, whole[kept])
    return nodes


def following_types(
    store: Store, key: Hashable, kinds: Sequence[AtomType], build: Callable[[], T]
) -> T:
    """Return `build()`, and build it again only after an atom of one of these types changes."""
    codes = [kind._code for kind in kinds]
    return store.following(
        key, build, lambda built, ids, _: None if np.isin(store.types(ids), codes).any() else built
    )


class ClassChain:
    """One set of a grammar's classes, read from its atoms. An uncounted link counts once."""

    def __init__(self, store: Store, kind: AtomType, level: AtomType) -> None:
        nodes = class_nodes(store, kind)
        self.level, self.size, self.names = level, len(nodes), store.names(nodes)
        classes, links = memberships(store, nodes, [level._code])
        if not len(links) or self.size > MAX_GRAMMAR_CLASSES:
            raise AtomeseValueError(
                f"a grammar has from 1 to {MAX_GRAMMAR_CLASSES} {kind} nodes in the ClassSet "
                f"{SET_NAMES[kind]!r}, with {level}s as their members; this space has "
                f"{self.size:,}, with {len(links):,} members"
            )
        self.nodes = np.append(nodes, store.find_node(WordClass._code, WALL))
        self.words, words = numbered(store.repeated_names(store.member(links, 0)))
        self.numbers = {word: number for number, word in enumerate(self.words)}
        order = np.argsort(words, kind="stable")
        counts = np.maximum(store.counts(links), 1).astype(np.float64)
        self.members = ClassMembers(words[order], classes[order], counts[order])
        self.totals = np.bincount(classes, counts, self.size).astype(np.float64)
        self.choices = choices_of(self.members, len(self.words))
        bounds = self.choices.bounds.tolist()
        self._only = {
            w: bounds[k] for k, w in enumerate(self.words) if bounds[k + 1] == bounds[k] + 1
        }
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
        ours, counts = (lefts >= 0) & (rights >= 0), np.zeros((self.size + 1, self.size + 1))
        counts[lefts[ours], rights[ours]] = np.maximum(store.counts(links[ours]), 1)
        return counts

    @cached_property
    def transitions(self) -> Floats:
        """P(next class | class), never 0."""
        return transitions_of(self.neighbours)

    def as_known(self, word: str) -> str:
        """Lowercase a word if the grammar has it only so."""
        if word in self.numbers or not self.level.is_a(Word):
            return word
        return small if (small := lower(word, self.level)) in self.numbers else word

    def number_of(self, word: str) -> int | None:
        return self.numbers.get(self.as_known(word))

    def choices_for(self, words: Sequence[str]) -> Choices:
        """List the classes that each word of a sentence could have."""
        bounds, all_classes, all_chances = self.choices
        if None not in (rows := list(map(self._only.get, words))):
            at = ints(rows)
            return Choices(np.arange(len(at) + 1), all_classes[at], all_chances[at])
        classes, chances = [all_classes[:0]], [all_chances[:0]]
        for word in words:
            if (number := self.number_of(word)) is None:
                classes.append(self.unseen.classes)
                chances.append(self.unseen.chances(word))
            else:
                own = slice(bounds[number], bounds[number + 1])
                classes.append(all_classes[own])
                chances.append(all_chances[own])
        sizes = [len(each) for each in classes[1:]]
        return Choices(offsets_of(sizes), np.concatenate(classes), np.concatenate(chances))

    @cached_property
    def unseen(self) -> "UnseenWords":
        return UnseenWords(self)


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


class UnseenWords:
    """The classes that take new words, and how well a spelling suits each, from the rare words."""

    def __init__(self, chain: ClassChain) -> None:
        words, classes, counts = chain.members
        uses = np.bincount(words, counts)[words]
        rare = uses <= max(_RARE, np.quantile(uses, 0.5))
        sizes = np.bincount(classes[rare])
        self.classes = (sizes >= min(_OPEN_SHARE * sizes.sum(), sizes.max())).nonzero()[0]
        self._shares = sizes[self.classes] / sizes.sum()
        self._uses = chain.totals[self.classes] + 1
        rare &= np.isin(classes, self.classes)
        names = [chain.words[number] for number in words[rare].tolist()]
        columns = self.classes.searchsorted(classes[rare])
        self._tallies = []
        for spelling in SPELLINGS if chain.level.is_a(Word) else ():
            values, rows = numbered(map(spelling, names))
            tally = np.zeros((len(values), len(self.classes)))
            np.add.at(tally, (rows, columns), 1)
            self._tallies.append((spelling, dict(zip(values, tally, strict=True))))

    def chances(self, word: str) -> Floats:
        """Give P(word | class), as if it had been seen once, shared among the classes."""
        by_ending = by_shape = self._shares
        for spelling, tallies in self._tallies:
            if (tally := tallies.get(spelling(word))) is None:
                continue
            if spelling is SPELLINGS[-1]:
                by_shape = tally + _SPELLING_PRIOR * self._shares
            else:
                by_ending = (tally + _SPELLING_PRIOR * by_ending) / (tally.sum() + _SPELLING_PRIOR)
        shares = by_ending * by_shape / self._shares
        chances: Floats = shares / shares.sum() / self._uses
        return chances

"""A pattern as a tree, whose leaves are tests of one token."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from enum import IntFlag
from typing import TypeAlias

UNBOUNDED = 1 << 32  # More tokens than any line has.


@dataclass(frozen=True, eq=False)
class Not:
    test: Test


@dataclass(frozen=True, eq=False)
class AllOf:
    tests: tuple[Test, ...]


@dataclass(frozen=True, eq=False)
class AnyOf:
    tests: tuple[Test, ...]


# Any other test is a leaf, which only the text that is searched knows how to apply.
Test: TypeAlias = Not | AllOf | AnyOf | Hashable

ANY = AllOf(())


@dataclass(frozen=True)
class One:
    """One token that passes a test."""

    test: Test


@dataclass(frozen=True)
class Row:
    """Parts that follow each other."""

    parts: tuple[Tree, ...]


@dataclass(frozen=True)
class Choice:
    branches: tuple[Tree, ...]


@dataclass(frozen=True)
class Repeat:
    body: Tree
    least: int
    most: int


@dataclass(frozen=True)
class Labelled:
    label: str
    body: Tree


class Edge(IntFlag):
    """The start or the end of a line, which takes up no token."""

    NONE = 0
    START = 1
    END = 2


Tree: TypeAlias = One | Row | Choice | Repeat | Labelled | Edge


def row(parts: list[Tree]) -> Tree:
    return parts[0] if len(parts) == 1 else Row(tuple(parts))


def choice(branches: list[Tree]) -> Tree:
    """Join alternatives. Those of one token each become one token, which is quicker to find."""
    if len(branches) == 1:
        return branches[0]
    tests = [branch.test for branch in branches if isinstance(branch, One)]
    if len(tests) == len(branches):
        return One(AnyOf(tuple(tests)))
    return Choice(tuple(branches))


def copies_of(repeat: Repeat) -> int:
    """Say how many times a repeat's body is written out. With no upper bound, the last loops."""
    return max(repeat.least, 1) if repeat.most == UNBOUNDED else repeat.most


def size_of(tree: Tree) -> int:
    """Count a tree's tokens once every repeat is written out. A part with none counts as one."""
    match tree:
        case Row(parts) | Choice(parts):
            return max(sum(map(size_of, parts)), 1)
        case Repeat(body):
            return max(copies_of(tree), 1) * size_of(body)
        case Labelled(_, body):
            return size_of(body)
    return 1


def lengths_of(tree: Tree) -> tuple[int, int]:
    """Return the fewest and the most tokens that a match has."""
    match tree:
        case One():
            return 1, 1
        case Row(parts):
            lengths = list(map(lengths_of, parts))
            least = sum(fewest for fewest, _ in lengths)
            return least, min(sum(most for _, most in lengths), UNBOUNDED)
        case Choice(branches):
            lengths = list(map(lengths_of, branches))
            return min(fewest for fewest, _ in lengths), max(most for _, most in lengths)
        case Repeat(body, least, most):
            body_least, body_most = lengths_of(body)
            return least * body_least, min(most * body_most, UNBOUNDED)
        case Labelled(_, body):
            return lengths_of(body)
    return 0, 0


def leaves_of(test: Test) -> list[Hashable]:
    match test:
        case Not(inner):
            return leaves_of(inner)
        case AllOf(tests) | AnyOf(tests):
            return [leaf for inner in tests for leaf in leaves_of(inner)]
    return [test]

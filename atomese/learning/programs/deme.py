"""The deme: the best programs so far, from which a search picks what to elaborate."""

from collections.abc import Hashable
from random import Random
from typing import NamedTuple

from sortedcontainers import SortedKeyList

from atomese.atoms.terms import Term

BITS_PER_UNIT = 100  # Fitnesses run from about 0 to 1, and a gain of 0.01 counts as one bit.


class Scored(NamedTuple):
    """A program that a search kept, with its fitness and its size.

    Attributes
    ----------
    program : Term
        The program, in normal form.
    score : float
        Its fitness.
    atoms : int
        Its size as a tree, in which a shared part counts each time.
    merit : float
        The score in bits, at one bit for 0.01, less `complexity` bits for each atom.
    """

    program: Term
    score: float
    atoms: int
    merit: float


def _rank(entry: tuple[Scored, Hashable]) -> tuple[float, int]:
    return -entry[0].merit, entry[0].atoms


class Deme:
    """At most `capacity` programs in order of merit, no two of which behave alike."""

    def __init__(self, capacity: int, temperature: float) -> None:
        self._capacity = capacity
        self._temperature = temperature
        self._ranked = SortedKeyList(key=_rank)
        self._by_behaviour: dict[Hashable, tuple[Scored, Hashable]] = {}

    def __len__(self) -> int:
        return len(self._by_behaviour)

    @property
    def best(self) -> Scored:
        best: Scored = self._ranked[0][0]
        return best

    def ranked(self) -> list[Scored]:
        """List the programs, best first. This holds even if Ctrl-C fell inside `offer`."""
        return [scored for scored, _ in sorted(self._by_behaviour.values(), key=_rank)]

    def offer(self, scored: Scored, behaviour: Hashable) -> None:
        """Admit a program if it ranks high enough and beats any that behaves like it. O(log n)."""
        entry = (scored, behaviour)
        twin = self._by_behaviour.get(behaviour)
        if twin is not None and _rank(twin) <= _rank(entry):
            return
        self._by_behaviour[behaviour] = entry
        self._ranked.add(entry)
        if twin is not None:
            self._ranked.remove(twin)
        if len(self._ranked) > self._capacity:
            del self._by_behaviour[self._ranked.pop()[1]]

    def pick(self, random: Random) -> Scored:
        """Draw a program with probability proportional to 2 ** (merit / temperature). O(n)."""
        ranked: list[Scored] = [scored for scored, _ in self._ranked]
        if not self._temperature:
            return ranked[0]
        odds = [2 ** ((each.merit - ranked[0].merit) / self._temperature) for each in ranked]
        return random.choices(ranked, odds)[0]

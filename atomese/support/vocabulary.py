"""Distinct names and their numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import filterfalse, repeat
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from atomese.support.arrays import Ints, numbered

Name = TypeVar("Name", bound=Hashable)

MISSING = -1


class Vocabulary(Generic[Name]):
    """Distinct names, numbered from 0 in their order. It can grow, and no number ever changes.

    `names` is the list of them, to read and not to change. The look-up from name to number is
    built at its first use, so a vocabulary that only spells numbers costs no more than its list.
    """

    def __init__(self, names: Iterable[Name] = ()) -> None:
        """Number some names, which must be distinct."""
        self.names = list(names)

    @classmethod
    def of(cls, names: Iterable[Name]) -> tuple[Vocabulary[Name], Ints]:
        """Number names that may repeat, as they first appear, and give the number of each."""
        distinct_names, numbers = numbered(names)
        return cls(distinct_names), numbers

    @cached_property
    def _numbers(self) -> dict[Name, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Name]:
        return iter(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def __getitem__(self, number: int) -> Name:
        return self.names[number]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.names,)

    def number(self, name: Name, unknown: int = MISSING) -> int:
        """Return a name's number, or `unknown`."""
        return self._numbers.get(name, unknown)

    def numbers(self, names: Iterable[Name], unknown: int = MISSING) -> Ints:
        """Return the number of each name, or `unknown`."""
        return np.fromiter(map(self._numbers.get, names, repeat(unknown)), np.int64)

    def add(self, name: Name) -> int:
        """Return a name's number. A new name gets the next one."""
        number = self._numbers.get(name)
        if number is None:
            number = len(self.names)
            self.names.append(name)
            self._numbers[name] = number
        return number

    def add_all(self, names: Iterable[Name]) -> Ints:
        """Return the number of each name. New names get the next ones."""
        listed = list(names)
        numbers = self._numbers
        new = list(filterfalse(numbers.__contains__, dict.fromkeys(listed)))
        first = len(self.names)
        self.names += new
        numbers.update(zip(new, range(first, len(self.names)), strict=True))
        return self.numbers(listed)

    def spell(self, numbers: NDArray[np.integer[Any]]) -> list[Name]:
        """Return the name of each number. MISSING is not a number of any name."""
        if len(numbers) < len(self.names):
            return [self.names[number] for number in numbers.tolist()]
        # Indexing an array is quicker for each number, but first has to copy every name.
        table = np.fromiter(self.names, object, len(self.names))
        spelled: list[Name] = table[numbers].tolist()
        return spelled

    def taken(self, which: NDArray[Any]) -> tuple[Vocabulary[Name], Ints]:
        """Keep the names that a mask or some distinct numbers choose, in the order chosen.

        Also return each old number's new number, which is MISSING for a name that is left out.
        """
        kept = np.arange(len(self.names))[which]
        new_numbers = np.full(len(self.names), MISSING, np.int64)
        new_numbers[kept] = np.arange(len(kept))
        return Vocabulary(self.spell(kept)), new_numbers

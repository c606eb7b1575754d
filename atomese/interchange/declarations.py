"""The types that travel with a space's content, and their declaration on arrival.

A file knows a type by a label, which is its name unless two of the file's types share that name.
It lists each label with its parent's, and has details for the types that this pair does not
identify: `name`, `sequence_of` and `guessed`.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms import settings
from atomese.atoms.access import Store
from atomese.atoms.terms import Term, flatten
from atomese.atoms.types import (
    CORE_TYPES,
    LEVEL_OF_KEY,
    MAX_TYPE_DEPTH,
    TYPE_NAME,
    TYPE_OF_CODE,
    AtomType,
    Origin,
    Token,
    check_type_name,
    type_below,
    types_named,
)
from atomese.errors import AtomeseValueError
from atomese.streams.chains import EMPTY_STREAM_KEY
from atomese.support.arrays import Ints
from atomese.support.checks import instance

MAX_NEW_TYPES = 2000


class TypeLabels:
    """Labels the types that a file uses, each after those that it depends on."""

    def __init__(self, kinds: Iterable[AtomType] = ()) -> None:
        self.labels: dict[AtomType, str] = {}
        self.numbers: dict[AtomType, int] = {}
        self.details: dict[str, dict[str, Any]] = {}
        self._taken = set(CORE_TYPES)
        for kind in kinds:
            self.number(kind)

    def number(self, kind: AtomType) -> int:
        if kind not in self.numbers:
            for needed in (kind.parent, kind._level):
                if needed is not None and needed is not kind:
                    self.number(needed)
            self.numbers[kind] = len(self.numbers)
            is_core = CORE_TYPES.get(kind.name) is kind
            self.labels[kind] = kind.name if is_core else self._new_label(kind)
        return self.numbers[kind]

    def _new_label(self, kind: AtomType) -> str:
        choices = chain([kind.name], (f"{kind.name[:190]}_{n}" for n in count(2)))
        label = next(each for each in choices if each not in self._taken)
        self._taken.add(label)
        details: dict[str, Any] = {}
        if kind._level is not None and not kind.is_level:
            details["sequence_of"] = self.labels[kind._level]
        elif label != kind.name or _may_be_old_sequence(label, str(kind.parent)):
            details["name"] = kind.name
        if kind._origin is Origin.GUESSED:
            details["guessed"] = True
        if details:
            self.details[label] = details
        return label

    def pairs(self, *, core: bool = False) -> list[tuple[str, str | None]]:
        """List each label with its parent's."""
        return [
            (label, self.labels[kind.parent] if kind.parent else None)
            for kind, label in self.labels.items()
            if core or label not in CORE_TYPES
        ]


def terms_in(value: Any) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from terms_in(item)


def recorded_levels(
    metadata: dict[str, Any], values: Iterable[Mapping[Any, Any]]
) -> list[AtomType]:
    """List the levels that are named by settings, by a saved model or by an empty stream."""
    keys = [*metadata.get(settings.METADATA_KEY, ())]
    keys += [entry.get("level") for entry in metadata.values() if isinstance(entry, dict)]
    keys += [each[EMPTY_STREAM_KEY] for each in values if EMPTY_STREAM_KEY in each]
    return [LEVEL_OF_KEY[key] for key in keys if isinstance(key, str) and key in LEVEL_OF_KEY]


def labels_for(store: Store, ids: Ints, metadata: dict[str, Any]) -> TypeLabels:
    """Label every type that these atoms, their values and the metadata need."""
    terms = {key for key in store.value_keys(ids) if isinstance(key, Term)}
    terms.update(terms_in(tuple(store.loose_values(ids))))
    marks = ({EMPTY_STREAM_KEY: mark} for mark in store.value_list(EMPTY_STREAM_KEY, ids) if mark)
    codes = np.bincount(store.types(ids)).nonzero()[0].tolist()
    used = {*recorded_levels(metadata, marks), *(TYPE_OF_CODE[code] for code in codes)}
    used.update(kind for term in terms for kind, _ in flatten(term))
    return TypeLabels(sorted(used, key=lambda kind: kind._sort_key))


def _may_be_old_sequence(label: str, parent: str) -> bool:
    """Files of release 0.1 have no details, and mark a sequence type by its name alone."""
    return parent == "Token" and label.endswith("Sequence")


class _Held(NamedTuple):
    name: str
    parent: str
    origin: Origin
    sequence_of: str | None
    is_old_sequence: bool


class Declarations:
    """What each label of one input means. New types are held back until the input is known to be
    good, since a program has room for only so many."""

    def __init__(self, limit: int | None = MAX_NEW_TYPES) -> None:
        self.known = dict(CORE_TYPES)
        self.held: dict[str, _Held] = {}
        self.preferred: set[AtomType] = set()  # What a name means first, if types share it.
        self._limit = limit
        self._new = 0

    def __contains__(self, label: str) -> bool:
        return label in self.known or label in self.held

    def find(self, label: str) -> bool:
        """Tell whether a label has a meaning, taking the program's if the input gave it none."""
        namesakes = [] if label in self else types_named(label)
        if namesakes:
            self.known[label] = namesakes[0]
        return label in self

    def _ancestry(self, label: str) -> tuple[AtomType, list[_Held]]:
        """Return the nearest type that exists, and those held back on the way to it."""
        way = []
        while label not in self.known:
            way.append(self.held[label])
            label = way[-1].parent
        return self.known[label], way

    def nearest(self, label: str) -> AtomType:
        """Return a type, or while it is held back its nearest declared ancestor."""
        return self._ancestry(label)[0]

    def add(self, label: str, parent: str, details: dict[str, Any] | None = None) -> None:
        details = instance("a type's details", {} if details is None else details, dict)
        name = details.get("name", label)
        level = details.get("sequence_of")
        if not self.find(instance("a type's parent", parent, str)):
            raise AtomeseValueError(
                f"the parent of {name!s:.50}, {parent[:50]!r}, is no known type"
            )
        is_old_sequence = not details and _may_be_old_sequence(str(label), parent)
        for each in (label, name):  # The name of a sequence type may pass the usual length.
            check_type_name(each[:200] if isinstance(each, str) and parent == "Token" else each)
        if level is not None and not (parent == "Token" and self.is_level(level)):
            raise AtomeseValueError(f"{label} cannot be the sequences of {level!r:.50}")
        if label in self:
            actual = self.held[label].parent if label in self.held else self.known[label].parent
            if str(actual) != parent:
                raise AtomeseValueError(
                    f"the type {label} is already declared under {actual}, not under {parent}"
                )
            return
        if not types_named(name):
            self._new += 1
        ancestor, way = self._ancestry(parent)
        too_many = self._limit is not None and self._new > self._limit
        if too_many or len(ancestor._lineage) + len(way) >= MAX_TYPE_DEPTH:
            raise AtomeseValueError(
                f"one input declares at most {MAX_NEW_TYPES:,} types, {MAX_TYPE_DEPTH} deep"
            )
        is_guess = details.get("guessed") and parent in ("Node", "Link", "UnorderedLink")
        origin = Origin.GUESSED if is_guess else Origin.SAVED
        self.held[label] = _Held(name, parent, origin, level, is_old_sequence)

    def is_level(self, label: object) -> bool:
        if not isinstance(label, str) or not self.find(label):
            return False
        if label in self.known:
            return self.known[label].is_level
        return self.nearest(label).is_a(Token) and self.held[label].sequence_of is None

    def may_name_level(self, key: str) -> bool:
        """Tell, before `declare`, whether `level_key` can be expected to know this key."""
        name = key.rpartition("/")[2]
        labels = [label for label, held in self.held.items() if held.name == name]
        return key in LEVEL_OF_KEY or any(map(self.is_level, labels or [name]))

    def declare(self) -> None:
        def waits_for_a_level(label: str) -> bool:
            held = self.held[label]
            ways = self._ancestry(label)[1] + self._ancestry(held.sequence_of or label)[1]
            return any(each.is_old_sequence for each in ways)

        for label in sorted(self.held, key=waits_for_a_level):
            held = self.held[label]
            level = None
            if held.sequence_of is not None:
                level = self.known[held.sequence_of]
            elif held.is_old_sequence:
                level = self._level_labelled(label.removesuffix("Sequence"))
            self.known[label] = (
                level.sequence
                if level is not None and level is not Token
                else type_below(self.known[held.parent], held.name, held.origin)
            )
        self.held = {}

    def _level_labelled(self, label: str) -> AtomType | None:
        kinds = [self.known[label]] if label in self.known else types_named(label)
        return next((kind for kind in kinds if kind.is_level), None)

    def level_key(self, key: Any) -> Any:
        """Return the key of the level that a record means. Release 0.1 wrote its bare name."""
        if not isinstance(key, str) or LEVEL_OF_KEY.get(key) in self.known.values():
            return key
        level = self._level_labelled(key)
        return key if level is None else level._key

    def with_level_keys(self, metadata: dict[str, Any]) -> dict[str, Any]:
        """Return metadata in which settings and saved models name their levels by `level_key`."""
        result = {}
        for name, entry in metadata.items():
            if name == settings.METADATA_KEY:
                result[name] = {self.level_key(key): record for key, record in entry.items()}
                unknown = result[name].keys() - LEVEL_OF_KEY.keys()
                if unknown:
                    raise AtomeseValueError(
                        f"there are settings for {unknown.pop()!r:.50}, which is no level"
                    )
            elif isinstance(entry, dict) and "level" in entry:
                key = self.level_key(entry["level"])
                if isinstance(key, str) and key not in LEVEL_OF_KEY and TYPE_NAME.fullmatch(key):
                    type_below(Token, key, Origin.SAVED)  # Release 0.1 listed no unused level.
                result[name] = entry | {"level": key}
            else:
                result[name] = entry
        return result

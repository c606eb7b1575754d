"""The types that travel with a space's content, and their declaration on arrival."""

from collections.abc import Iterator
from typing import Any

from atomese.atoms import settings, types
from atomese.atoms.access import Store
from atomese.atoms.terms import Term, flatten
from atomese.atoms.types import MAX_TYPE_DEPTH, TYPE_NAME, TYPE_OF_CODE, TYPE_OF_NAME, AtomType
from atomese.errors import AtomeseValueError
from atomese.streams.chains import EMPTY_STREAM_KEY
from atomese.support.checks import instance

MAX_NEW_TYPES = 2000

_BUILT_IN = {each for each in vars(types).values() if isinstance(each, AtomType)}


def terms_in(value: Any) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from terms_in(item)


def users_types(store: Store) -> list[tuple[str, str]]:
    """Name each type that the content needs and that is not built in, and its parent, in order."""
    used = {*settings.all_settings(store), *(TYPE_OF_CODE[code] for code in store.type_counts())}
    terms: set[Term] = set()
    for values in map(store.values_of, store.valued_ids().tolist()):
        for key, value in values.items():
            if key == EMPTY_STREAM_KEY and isinstance(value, str) and value in TYPE_OF_NAME:
                used.add(TYPE_OF_NAME[value])
            elif type(key) is not str or type(value) is not float:
                terms.update(terms_in((key, value)))
    used.update(kind for term in terms for kind, _ in flatten(term))
    needed = {each for kind in used for each in kind._lineage} - _BUILT_IN
    parents_first = sorted(needed, key=lambda kind: (len(kind._lineage), kind.name))
    return [(kind.name, kind._lineage[1].name) for kind in parents_first]


class Declarations:
    """Types held back until the whole input is known to be good, since a type is for life."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return name in TYPE_OF_NAME or name in self.parents

    def _ancestry(self, name: str) -> tuple[AtomType, int]:
        depth = 0
        while name not in TYPE_OF_NAME:
            name, depth = self.parents[name], depth + 1
        return TYPE_OF_NAME[name], depth + len(TYPE_OF_NAME[name]._lineage)

    def nearest(self, name: str) -> AtomType:
        """Return a type, or while it is held back its nearest declared ancestor."""
        return self._ancestry(name)[0]

    def add(self, name: str, parent: str) -> None:
        if not TYPE_NAME.fullmatch(instance("a type's name", name, str)):
            raise AtomeseValueError(f"{name[:50]!r} cannot name a type")
        if instance("a type's parent", parent, str) not in self:
            raise AtomeseValueError(f"the parent of {name}, {parent[:50]!r}, is no known type")
        if name in self:
            known = TYPE_OF_NAME.get(name)
            actual = self.parents[name] if known is None else known.parent and known.parent.name
            if actual != parent:
                raise AtomeseValueError(
                    f"the type {name} is already declared under {actual}, not under {parent}"
                )
            return
        if len(self.parents) >= MAX_NEW_TYPES or self._ancestry(parent)[1] >= MAX_TYPE_DEPTH:
            raise AtomeseValueError(
                f"one input declares at most {MAX_NEW_TYPES:,} types, {MAX_TYPE_DEPTH} deep"
            )
        if self.nearest(parent).is_a(types.Token) and not _is_sequence(name, parent):
            self.add(name + "Sequence", "Token")
        self.parents[name] = parent

    def is_level(self, name: str) -> bool:
        if name in self.parents:
            is_token = self.nearest(name).is_a(types.Token)
            return is_token and not _is_sequence(name, self.parents[name])
        return name in TYPE_OF_NAME and TYPE_OF_NAME[name].is_level

    def declare(self) -> None:
        for name, parent in self.parents.items():
            TYPE_OF_NAME[parent].subtype(name)


def _is_sequence(name: str, parent: str) -> bool:
    return parent == "Token" and name.endswith("Sequence")

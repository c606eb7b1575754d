"""How each level's counts were made. The record travels with them, to keep them comparable."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from atomese.atoms.types import LEVEL_OF_KEY, AtomType
from atomese.errors import AtomeseValueError
from atomese.storage.store import Store
from atomese.support.checks import instance, integer, items

METADATA_KEY = "observed"
MAX_ORDER = 64
MAX_WINDOW = 1000


@dataclass(frozen=True, repr=False)
class Settings:
    """How one level's counts were made, as `AtomSpace.settings` reports it.

    Counts can be added to a level only if they are made with the same settings.

    Attributes
    ----------
    order : int
        The length of the longest n-gram that was counted.
    window : int or None
        How far apart the tokens of a counted pair may be, if a window was given.
    lowercase : bool
        Whether the text was lowercased first.
    min_count : int
        The count below which n-grams were pruned. Above 1, no more counts can be added.
    sources : tuple of str
        The base names of the files that were counted.
    """

    order: int
    window: int | None = None
    lowercase: bool = False
    min_count: int = 1
    sources: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return (
            f"order={self.order}, window={self.window}, lowercase={self.lowercase}, "
            f"min_count={self.min_count}"
        )


def checked_settings(
    order: Any, window: Any = None, lowercase: Any = False, min_count: Any = 1, sources: Any = ()
) -> Settings:
    return Settings(
        integer("order", order, 1, MAX_ORDER),
        None if window is None else integer("window", window, 1, MAX_WINDOW),
        instance("lowercase", lowercase, bool),
        integer("min_count", min_count, 1),
        tuple(instance("a source", each, str) for each in items("sources", sources, "names")),
    )


def all_settings(store: Store) -> dict[AtomType, Settings]:
    recorded = store.metadata.get(METADATA_KEY, {})
    return {LEVEL_OF_KEY[level]: checked_settings(**entry) for level, entry in recorded.items()}


def settings_of(store: Store, level: AtomType) -> Settings | None:
    entry = store.metadata.get(METADATA_KEY, {}).get(level._key)
    return None if entry is None else Settings(**entry)


def record(store: Store, level: AtomType, settings: Settings) -> None:
    recorded = store.metadata.get(METADATA_KEY, {})
    entry = dict(vars(settings))
    if recorded.get(level._key) != entry:
        store.set_metadata(METADATA_KEY, {**recorded, level._key: entry})


def refuse_pruned(level: AtomType, settings: Settings | None) -> None:
    if settings is not None and settings.min_count > 1:
        raise AtomeseValueError(
            f"the {level} counts were pruned at min_count={settings.min_count}, so adding to them "
            "would give wrong totals; count everything first and prune last"
        )


def combined(store: Store, level: AtomType, new: Settings, sources: Sequence[str] = ()) -> Settings:
    """Return the record for a level once counts made under `new` are added, or refuse them.

    `sources` names more files than those of `new`.
    """
    old = settings_of(store, level)
    refuse_pruned(level, old)
    old = old or new
    if _method(old) != _method(new):
        raise AtomeseValueError(
            f"the {level} counts were made with {old}, and cannot take counts made with {new}; "
            "use the same settings, or a new space"
        )
    return Settings(*_method(new), tuple(dict.fromkeys([*old.sources, *new.sources, *sources])))


def _method(settings: Settings) -> tuple[int, int | None, bool, int]:
    return settings.order, settings.window, settings.lowercase, settings.min_count

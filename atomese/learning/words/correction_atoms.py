"""Storing what a user forces and forbids, as MemberLinks from Words to a kind of correction."""

import re
from collections import defaultdict
from typing import Any

from atomese.atoms.access import Store, writing
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, MemberLink, Word
from atomese.errors import AtomeseValueError
from atomese.learning.words.cutting.unicode_rules import Rules
from atomese.learning.words.model_atoms import (
    CORRECTIONS,
    FORBIDDEN,
    FORCED,
    FORCED_PREFIX,
    FORCED_SUFFIX,
    words_named,
)
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Ints

# As a grammar book writes affixes: `un-`, `-ing`, and `-um-` for one that may stand anywhere.
_AFFIX = re.compile(r"(?P<before>-?)(?P<name>[^-](?:.*[^-])?)(?P<after>-?)")
_AT_AN_EDGE = FORCED_PREFIX, FORCED_SUFFIX


@writing
def correct(
    space: AtomSpace,
    rules: Rules,
    level: AtomType,
    names: list[str],
    wanted: Term | None,
    has_affixes: bool,
) -> None:
    """Make some Words FORCED or FORBIDDEN, or with None neither. The last correction holds."""
    by_kind = _by_place(names) if has_affixes else {FORCED: names}
    for place, group in by_kind.items():
        is_affix = place in _AT_AN_EDGE
        if is_affix and wanted == FORBIDDEN:
            raise AtomeseValueError(
                f"{group[0]!r} cannot be forbidden at one edge of a word alone; forbid it without "
                "the hyphen, or give an example of a word that does not have it"
            )
        kind = place if wanted == FORCED else wanted
        if not is_affix:
            outdated = set(CORRECTIONS) - {kind}
        elif wanted is None:
            outdated = {place}
        else:  # The same letters may be both a prefix and a suffix.
            outdated = {FORCED, FORBIDDEN}
        for other in outdated:
            _take_out(space, rules, level, group, other)
        if kind is not None and group:
            space.add_links(MemberLink, space.add_nodes(Word, group), kind)


def _by_place(names: list[str]) -> dict[Term, list[str]]:
    """Take the hyphens off affixes, and group them by the correction that would force them."""
    groups = defaultdict[Term, list[str]](list)
    for name in names:
        affix = _AFFIX.fullmatch(name)
        if affix is None:
            groups[FORCED].append(name)
        elif affix["before"] == affix["after"]:
            groups[FORCED].append(affix["name"])
        else:
            groups[FORCED_SUFFIX if affix["before"] else FORCED_PREFIX].append(affix["name"])
    return groups


def _take_out(
    space: AtomSpace, rules: Rules, level: AtomType, names: list[str], kind: Term
) -> None:
    """Remove one kind of correction from some Words, and from any that are cut as they are."""
    if kind not in space:
        return
    spellings = _spellings(space._store, rules, level)
    alike = {name for key in _keys(names, rules, level) for name in spellings.get(key, ())}
    links = (space.get(MemberLink(Word(name), kind)) for name in alike)
    space.remove([link for link in links if link is not None])


def _keys(names: list[str], rules: Rules, level: AtomType) -> list[Any]:
    """Return what the cutter knows each Word by, which is the same for "don't" and "don’t"."""
    return list(map(rules.keys, words_named(names, level)))


def _spellings(store: Store, rules: Rules, level: AtomType) -> dict[Any, set[str]]:
    """Group by key the names of the Words that were ever put in a MemberLink."""

    def include(known: dict[Any, set[str]], ids: Ints, *_: Ints) -> dict[Any, set[str]]:
        members = store.member_rows(ids, MemberLink._code, 2)[1][0]
        names = store.names(members[store.types(members) == Word._code])
        for key, name in zip(_keys(names, rules, level), names, strict=True):
            known.setdefault(key, set()).add(name)
        return known

    def build() -> dict[Any, set[str]]:
        return include({}, store.stored_ids(MemberLink._code))

    return store.following(("spellings", rules, level), build, include)

"""Filling a template's variables in from the rows of a query."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from atomese.atoms import resolve
from atomese.atoms.access import MISSING, Store
from atomese.atoms.shapes import check_shapes
from atomese.atoms.terms import Term, fold
from atomese.atoms.types import Glob, Variable
from atomese.display.printing import clip, preview
from atomese.errors import AtomeseKeyError, AtomeseValueError
from atomese.queries.bindings import Bindings, GlobRuns, rows_by_arity
from atomese.queries.patterns import AnyOf, Quote, quoted_term, single_atom
from atomese.support.arrays import Ints, distinct, ints

_Column: TypeAlias = tuple[Ints, bool]  # A cell for each row, and whether the cells are glob runs.


def variable_name(key: str | Term, names: Mapping[str, int] | tuple[str, ...]) -> str:
    name = key.name if isinstance(key, Term) and key.type.is_a(Variable) else key
    if not isinstance(name, str) or name not in names:
        known = preview(map(repr, names), len(names), 10) or "none"
        raise AtomeseKeyError(
            f"{clip(repr(key), 80)} is no variable of the query, which has {known}"
        )
    return name


class Variables(NamedTuple):
    """What gives the columns of a query's bindings their meaning."""

    slots: dict[str, int]
    globs: set[int]
    glob_runs: GlobRuns

    def chosen(self, keys: Iterable[str | Term]) -> "Variables":
        """Keep only some of the variables, in this order."""
        names = [variable_name(key, self.slots) for key in keys]
        return self._replace(slots={name: self.slots[name] for name in names})

    def find(self, store: Store, template: Term, table: Bindings) -> Ints:
        """Return the template's atom for each row, or MISSING. Call this under `reading`."""
        return self._filled(
            template,
            table,
            lambda term: resolve.find(store, term),
            lambda link, rows: store.find_links(link.type._code, rows),
        )

    def add(self, store: Store, template: Term, table: Bindings, new: list[Ints]) -> Ints:
        """Add the template's atom for each row, and list in `new` the atoms that were not there."""

        def add_links(link: Term, rows: Ints) -> Ints:
            links = store.find_links(link.type._code, rows)
            missing = links == MISSING
            if missing.any():
                rows = rows if missing.all() else rows[missing]
                check_shapes(store, link.type, rows)
                added = store.add_links(link.type._code, rows)
                links[missing] = added
                new.append(distinct(added))
            return links

        def add_node(node: Term) -> int | None:
            if node.type.is_link:
                return None
            atom = resolve.find(store, node)
            if atom == MISSING:
                atom = resolve.add(store, node)
                new.append(ints([atom]))
            return atom

        def add_term(term: Term) -> int:
            return fold(term, add_node, lambda link, ids: add_links(link, ints([ids])).item())

        if not table.size:
            return self.find(store, template, table)
        return self._filled(template, table, add_term, add_links)

    def _filled(
        self,
        template: Term,
        table: Bindings,
        constant_of: Callable[[Term], int],
        links_of: Callable[[Term, Ints], Ints],
    ) -> Ints:
        def leaf(part: Term) -> _Column | None:
            if part.type.is_a(Variable):
                slot = self.slots[variable_name(part, self.slots)]
                if part.type.is_a(Glob) != (slot in self.globs):
                    raise AtomeseValueError(f"{part.name!r} names a variable and a glob")
                return table[slot], slot in self.globs
            if part.type is AnyOf:
                raise AtomeseValueError(f"{part!r} is a choice, and spells no single atom")
            if part.type.is_link and part.type is not Quote:
                return None
            term = quoted_term(part) if part.type is Quote else part
            return np.full(table.size, constant_of(term)), False

        def link(part: Term, members: list[_Column]) -> _Column:
            links = np.empty(table.size, np.int64)
            for at, rows in rows_by_arity(table.size, members, self.glob_runs):
                links[at] = links_of(part, rows)
            return links, False

        return fold(single_atom(template), leaf, link)[0]

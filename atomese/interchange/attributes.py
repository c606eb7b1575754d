"""Atoms as numbered records of attributes, which HIF and networkx share, and values as JSON."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from atomese.atoms.access import LINK, Store
from atomese.atoms.terms import Term
from atomese.atoms.types import TYPE_OF_CODE
from atomese.interchange.declarations import TypeLabels
from atomese.interchange.sexpr_writer import term_text
from atomese.support.arrays import Ints


def numbered_atoms(
    store: Store, ids: Ints, types: TypeLabels
) -> Iterator[tuple[int, dict[str, Any], list[int] | None]]:
    """Yield each atom's number from 0, its attributes, and a link's members by number."""
    codes = store.types(ids)
    members, bounds = store.members(ids)
    names = iter(store.names(ids[codes & LINK == 0]))
    numbers = ids.searchsorted(members).tolist()
    counts = store.counts(ids).tolist()
    columns = codes.tolist(), counts, store.values_of_each(ids), pairwise(bounds.tolist())
    for number, (code, count, values, (start, stop)) in enumerate(zip(*columns, strict=True)):
        attributes = {"type": types.labels[TYPE_OF_CODE[code]], "count": count}
        if not code & LINK:
            attributes["name"] = next(names)
        if values:
            attributes["values"] = values
        yield number, attributes, numbers[start:stop] if code & LINK else None


def space_attributes(metadata: dict[str, Any], types: TypeLabels) -> dict[str, Any]:
    attributes = {"types": types.pairs(), "type_details": types.details, "metadata": metadata}
    return {key: as_json(entry, types) for key, entry in attributes.items() if entry}


def as_json(value: Any, types: TypeLabels) -> Any:
    """Return a copy of a value that strict JSON can hold."""
    if isinstance(value, dict):
        return {key: as_json(item, types) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, types) for item in value]
    if isinstance(value, Term):
        return {"atom": term_text(value, types.labels)}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    return value

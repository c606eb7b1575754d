"""Export to the Hypergraph Interchange Format, the JSON that xgi and HyperNetX read."""

import json
import math
from collections import defaultdict
from typing import Any

from atomese.atoms.access import reading
from atomese.atoms.terms import Term
from atomese.interchange.graphs import numbered_atoms, space_attributes
from atomese.interchange.sexpr_writer import term_text
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance
from atomese.support.cycle_collector import collector_paused
from atomese.support.files import PathLike, replacing


@reading
@collector_paused()
def to_hif(space: AtomSpace) -> dict[str, Any]:
    """Return a space as HIF. A link is an edge, and also a node if another link holds it.

    Ids and `attrs` are those of `to_networkx`. An incidence lists the member's `positions`.

    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("a")))
    >>> to_hif(space)["incidences"]
    [{'edge': 1, 'node': 0, 'attrs': {'positions': [0, 1]}}]
    """
    store = instance("space", space, AtomSpace)._store
    atoms, edges, incidences = list(numbered_atoms(store)), [], []
    held = {member for _, _, members in atoms for member in members or ()}
    for number, attributes, members in atoms:
        if "values" in attributes:
            attributes["values"] = _plain(tuple(attributes["values"].items()))
        if members is not None:
            edges.append({"edge": number, "attrs": attributes})
            places = defaultdict(list)
            for position, member in enumerate(members):
                places[member].append(position)
            incidences += [
                {"edge": number, "node": member, "attrs": {"positions": positions}}
                for member, positions in places.items()
            ]
    return {
        "network-type": "undirected",
        "metadata": _plain(space_attributes(store)),
        "nodes": [
            {"node": number, "attrs": dict(attributes)}
            for number, attributes, members in atoms
            if members is None or number in held
        ],
        "edges": edges,
        "incidences": incidences,
    }


def write_hif(space: AtomSpace, path: PathLike) -> None:
    """Write `to_hif(space)` as a JSON file. An older file is replaced only on success."""
    with replacing(path) as file:
        file.write(json.dumps(to_hif(space), allow_nan=False).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Term):
        return {"atom": term_text(value)}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    return value

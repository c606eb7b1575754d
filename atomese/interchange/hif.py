"""Export to the Hypergraph Interchange Format, the JSON that xgi and HyperNetX read."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from typing import Any

from atomese.atoms.access import reading
from atomese.atoms.terms import Term
from atomese.interchange.declarations import labels_for
from atomese.interchange.graphs import numbered_atoms, space_attributes
from atomese.interchange.sexpr_writer import term_text
from atomese.spaces.owners import SpaceLike, space_of
from atomese.support.cycle_collector import collector_paused
from atomese.support.files import PathLike, replacing


@reading
@collector_paused()
def to_hif(space: SpaceLike) -> dict[str, Any]:
    """Return a space in the Hypergraph Interchange Format, which xgi and HyperNetX read.

    A link is an edge, and also a node if another link holds it.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to export, or a tokenizer whose space it is.

    Returns
    -------
    dict
        Plain data, ready for `json.dump`. Ids and `attrs` are those of `to_networkx`, and each
        incidence lists the member's `positions` in its link.

    Examples
    --------
    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("a")))
    >>> to_hif(space)["incidences"]
    [{'edge': 1, 'node': 0, 'attrs': {'positions': [0, 1]}}]
    """
    store = space_of(space)._store
    types = labels_for(store)
    atoms, edges, incidences = list(numbered_atoms(store, types)), [], []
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
        "metadata": _plain(space_attributes(store, types)),
        "nodes": [
            {"node": number, "attrs": dict(attributes)}
            for number, attributes, members in atoms
            if members is None or number in held
        ],
        "edges": edges,
        "incidences": incidences,
    }


def write_hif(space: SpaceLike, path: PathLike) -> None:
    """Write a space as a JSON file in the Hypergraph Interchange Format; see `to_hif`.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to export, or a tokenizer whose space it is.
    path : str or path-like
        The file to write. An older file is replaced only on success.

    Examples
    --------
    >>> import json, pathlib
    >>> write_hif(from_sexpr('(List (Concept "a"))'), "space.json")
    >>> len(json.loads(pathlib.Path("space.json").read_text())["edges"])
    1
    """
    with replacing(path) as file:
        file.write(json.dumps(to_hif(space), allow_nan=False).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Term):
        return {"atom": term_text(value, {})}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    return value

"""Export to the Hypergraph Interchange Format, the JSON that xgi and HyperNetX read."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from atomese.atoms.access import reading
from atomese.interchange.attributes import as_json, numbered_atoms, space_attributes
from atomese.interchange.declarations import labels_for
from atomese.interchange.exported_atoms import EXPORT_DOCS, Exportable, ExportedAtoms
from atomese.support.cycle_collector import collector_paused
from atomese.support.docstrings import fill_docstring
from atomese.support.files import WRITING_DOCS, PathLike, replacing


@fill_docstring(EXPORT_DOCS)
def to_hif(space: Exportable) -> dict[str, Any]:
    """Return a space in the Hypergraph Interchange Format, which xgi and HyperNetX read.

    A link is an edge, and also a node if another link holds it.

    Parameters
    ----------
    %(exported)s

    Returns
    -------
    dict
        Plain data, ready for `json.dump`. Atoms are numbered as by `to_networkx`, and each
        incidence lists the member's `positions` in its link.

    Notes
    -----
    The `attrs` of an atom are its `type`, its `count`, its `name` if it is a node, and any `values`
    as a list of ``[key, value]`` pairs. There an atom is written as ``{"atom": ATOMESE}``, and a
    number that JSON lacks like ``{"float": "nan"}``. The `metadata` have `written_by`, and then
    what the attribute `atomese` of `to_networkx` has.

    Examples
    --------
    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("a")))
    >>> to_hif(space)["incidences"]
    [{'edge': 1, 'node': 0, 'attrs': {'positions': [0, 1]}}]
    """
    return _hif(ExportedAtoms(space))


@reading
@collector_paused()
def _hif(selection: ExportedAtoms) -> dict[str, Any]:
    store = selection._store
    ids = selection.ids()
    types = labels_for(store, ids, selection.metadata)
    atoms = list(numbered_atoms(store, ids, types))
    edges = []
    incidences = []
    held = {member for _, _, members in atoms for member in members or ()}
    for number, attributes, members in atoms:
        if "values" in attributes:
            attributes["values"] = as_json(tuple(attributes["values"].items()), types)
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
        "metadata": {"written_by": "atomese"} | space_attributes(selection.metadata, types),
        "nodes": [
            {"node": number, "attrs": dict(attributes)}
            for number, attributes, members in atoms
            if members is None or number in held
        ],
        "edges": edges,
        "incidences": incidences,
    }


@fill_docstring(EXPORT_DOCS | WRITING_DOCS)
def write_hif(space: Exportable, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a space as a JSON file in the Hypergraph Interchange Format; see `to_hif`.

    Parameters
    ----------
    %(exported)s
    path : str or path-like
        The file to write. A name that ends in .gz, .bz2 or .xz is compressed. An older file is
        replaced only on success.
    %(overwrite)s

    Examples
    --------
    >>> import json, pathlib
    >>> write_hif(from_sexpr('(List (Concept "a"))'), "space.json")
    >>> len(json.loads(pathlib.Path("space.json").read_text())["edges"])
    1
    """
    with replacing(path, "HIF file", overwrite) as file:
        file.write(json.dumps(to_hif(space), allow_nan=False).encode())

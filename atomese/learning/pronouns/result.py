"""The table that `references` returns, and storing it in the graph."""

from __future__ import annotations

from typing import Any

import numpy as np

from atomese.atoms.access import writing
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.types import EvaluationLink, LinkTypeNode
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.streams.referents import LAYER, RELATION
from atomese.support.arrays import among


class References(Table):
    """A `Table` with a row for each pronoun of a text, which `references` makes.

    The columns are "position", "pronoun", "referent_position", "referent" and "share". A position
    is counted from 0 over the words of all the sentences. "referent" spells the whole name, and its
    position is that of the name's last word; both are None where nothing was found. "share" is how
    much of the evidence points to that referent, from 0 to 1.

    Parameters
    ----------
    columns : dict of str to list or ndarray
        The columns by name.
    instances : AtomArray, optional
        The instance at each position, if the text was read from streams.
    """

    def __init__(self, columns: dict[str, Any], instances: AtomArray | None = None) -> None:
        super().__init__(columns)
        self._instances = instances

    def __getitem__(self, index: Any) -> Any:
        picked = super().__getitem__(index)
        if isinstance(picked, References):  # So that the surer rows alone can be stored.
            picked._instances = self._instances
        return picked

    def __reduce__(self) -> tuple[Any, ...]:
        return References, (self.columns,)  # A pickle of the instances would hold the text.

    def add_links(self) -> AtomArray:
        """Store the references in the space of the streams that were read.

        Each pronoun's instance gets an ``EvaluationLink(LinkTypeNode("refers to"), pronoun,
        referent)``, for graph queries, and the referent's name as its value "referent", for `find`.
        They replace what was stored for the same pronouns before. The name goes when a Word of it
        or the referent's stream is removed.

        Returns
        -------
        AtomArray
            The links, in the order of the rows that have a referent.

        Raises
        ------
        AtomeseValueError
            If the text was not given as streams.
        """
        if self._instances is None:
            raise AtomeseValueError(
                "these references were not found in streams, so there are no instances to link; "
                "store the text with add_text or add_streams, and pass the streams to references"
            )
        return _add_links(self._instances, self)


@writing
def _add_links(instances: AtomArray, table: Table) -> AtomArray:
    space = instances.space
    store = instances._store
    found = table[np.array([each is not None for each in table["referent"]], np.bool_)]
    pronouns = instances[found["position"]]
    referents = instances[np.array(found["referent_position"], np.int64)]
    relation = space.add(LinkTypeNode(RELATION))
    links = space.add_links(EvaluationLink, relation, pronouns, referents)

    earlier = store.incoming(pronouns._ids, [EvaluationLink._code], 1)[1]
    earlier = earlier[(store.member(earlier, 0) == relation._id) & ~among(earlier, links._ids)]
    space.remove(AtomArray(space, earlier))
    pronouns.set_values(LAYER, found["referent"])
    return links

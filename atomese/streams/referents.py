"""How a pronoun's referent is stored: as a link, and as a layer that copies the referent's name.

The copy must not outlive what it copies, or a removed name would stay in every snapshot.
"""

import re

import numpy as np

from atomese.atoms.types import Word
from atomese.storage.codes import EVALUATION_LINK, LINK_TYPE_NODE, MISSING
from atomese.storage.store import Store
from atomese.support.arrays import Ints

RELATION = "refers to"
LAYER = "referent"


def forget(store: Store, going: Ints) -> None:
    """Delete the copied names that depend on atoms about to be removed. Call under `writing`."""
    relation = store.find_node(LINK_TYPE_NODE, RELATION)
    if relation == MISSING:
        return
    types = store.types(going)
    links = going[types == EVALUATION_LINK]
    links = links[store.arities(links) == 3]
    store.delete_column(LAYER, store.member(links[store.member(links, 0) == relation], 1))

    # The link leads to the last word of a name, and the copy spells its other words too.
    words = going[np.isin(types, list(Word._family))]
    if len(words):
        store.delete_column(LAYER, _pronouns_that_spell(store, store.names(words)))


def _pronouns_that_spell(store: Store, words: list[str]) -> Ints:
    alternatives = "|".join(re.escape(word.casefold()) for word in words)
    any_word = re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")
    pronouns = store.valued_ids(LAYER)
    names, codes = store.coded_column(LAYER, pronouns)
    spelling = [code for code, name in enumerate(names) if any_word.search(name.casefold())]
    return pronouns[np.isin(codes, spelling)]

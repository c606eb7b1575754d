"""Parting a run of symbols at its full stops, for what needs sentences and has no model of them."""

import numpy as np
import regex

from atomese.atoms.alphabet import LINE_BREAKS
from atomese.support.arrays import Ints, distinct
from atomese.text.encoded import Encoded

LONGEST_SENTENCE = 100  # On average. Past this, a text's full stops are too few to divide it.

_FULL_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+[\p{Pe}\p{Pf}\"']*")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}\s]+")


def sentence_bounds(text: Encoded) -> Ints:
    """Start a sentence after a full stop and what closes it, or failing those after a line."""
    ends = text.where(_FULL_STOP.fullmatch)
    if len(text) > LONGEST_SENTENCE * np.count_nonzero(ends):
        ends |= text.where(LINE_BREAKS.__contains__)
    openers = np.append((~ends & ~text.where(_CLOSING.fullmatch)).nonzero()[0], len(text))
    return distinct(np.r_[0, openers[openers.searchsorted(ends.nonzero()[0])], len(text)])


def is_punctuation(word: str) -> bool:
    return not any(map(str.isalnum, word))

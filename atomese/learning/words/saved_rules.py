"""Reading a learned tokenizer's rules from a snapshot's record."""

from typing import Any

from atomese.atoms.types import AtomType, Token, Word
from atomese.learning.words.cutting.unicode_rules import CASED, Rules, kind_of
from atomese.spaces.space import AtomSpace
from atomese.support.checks import instance


def read_rules(record: dict[str, Any], space: AtomSpace, level: AtomType) -> Rules:
    """Make the rules that were saved.

    The first release made one decision for all scripts. Without a separator every script of the
    lexicon was unspaced, except for the cased ones if the record has `foreign_words`.
    """
    if "foreign_words" not in record:
        unspaced = record.pop("unspaced")
        return Rules(**record, unspaced=tuple(unspaced) if type(unspaced) is list else unspaced)
    foreign = instance("foreign_words", record.pop("foreign_words"), bool)
    rules = Rules(**record, detect=level is Token)
    if rules.separator is not None or level is not Token:
        return rules
    letters = set("".join(space.atoms(Word, subtypes=False).names))
    scripts = {rules.script(each) for each in letters if not (foreign and kind_of(each) == CASED)}
    return Rules(**record, unspaced=tuple(sorted(s for s in scripts if s is not None)), detect=True)

"""The words that a user forces or forbids: reading them, and taking forbidden ones out."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS, is_one_symbol, symbols_of
from atomese.atoms.spelling import Symbols
from atomese.atoms.types import AtomType
from atomese.errors import AtomeseValueError
from atomese.learning.words.cutting.compiled_pass import LISTED_SYMBOL, Scan
from atomese.learning.words.cutting.listed_words import ListedWords, find_forbidden
from atomese.learning.words.cutting.unicode_rules import BREAK, FORCED, SPACE
from atomese.learning.words.hash_table import Rows
from atomese.learning.words.lexicon_files import read_lexicon
from atomese.learning.words.model_atoms import words_named
from atomese.support.arrays import Codes, Flags
from atomese.support.checks import items
from atomese.text.clusters import joined_to_next
from atomese.text.encoded import Encoded

Words: TypeAlias = str | os.PathLike[str] | Iterable[Any]


def given_words(words: Words, level: AtomType) -> Encoded:
    """Encode one word, an iterable of words, or the Path of a lexicon, with a word on each line."""
    if isinstance(words, str) and words.lower().endswith((".txt", ".csv", ".tsv")):
        raise AtomeseValueError(
            f"{words!r} looks like a file: pass a Path to read it, or a list if it is a word"
        )
    if isinstance(words, os.PathLike):
        words = words_named(read_lexicon(words), level)
    elif isinstance(words, str) or (
        isinstance(words, tuple | bytes) and words and is_one_symbol(words[0], level)
    ):
        words = [words]
    listed = items("words", words, "a word, a list of words or a Path")
    encoded = Encoded.of([symbols_of(word, level) for word in listed], level)
    if not np.diff(encoded.bounds).all() or not LINE_BREAKS.isdisjoint(encoded.alphabet):
        raise AtomeseValueError("a word cannot be empty or hold a line break")
    return encoded


def avoid_forbidden(
    listed: ListedWords,
    counts: Mapping[Symbols, float],
    codes: Codes,
    rows: Rows,
    scan: Scan,
    in_line: Flags,
) -> None:
    """Split each forbidden token into its likeliest parts, or else join it to a neighbour.

    Spaces and forced words take in no neighbour. `in_line` is clear at the ends of encoded lines.
    """
    symbols = rows[:, LISTED_SYMBOL].take(codes)
    cuts = scan.cuts

    def forbidden_tokens() -> list[tuple[int, int, Symbols]]:
        found = np.zeros(len(codes), np.int32)
        find_forbidden(listed.trie.nodes, listed.roles, symbols, cuts, found)
        lasts = found.nonzero()[0]
        words = zip(lasts.tolist(), map(listed.word_at.__getitem__, found[lasts]), strict=True)
        return [(last + 1 - len(word), last + 1, word) for last, word in words]

    def takes_in(neighbour: int, gap: int) -> bool:
        in_text = 0 <= neighbour < len(codes)
        return in_text and in_line[gap] and scan.kinds[neighbour] not in (SPACE, BREAK, FORCED)

    @cache
    def best_split(word: Symbols) -> int:
        gaps = (~joined_to_next(Encoded.of([word], listed.level))[:-1]).nonzero()[0] + 1
        likelihood = {i: counts.get(word[:i], 0.1) * counts.get(word[i:], 0.1) for i in gaps}
        return int(max(likelihood, key=likelihood.__getitem__, default=0))

    def splits() -> list[int]:
        offsets = [(start, best_split(word)) for start, _, word in forbidden_tokens()]
        return [start + offset - 1 for start, offset in offsets if offset]

    def joins() -> list[int]:
        gaps = []
        for start, stop, _ in forbidden_tokens():
            if takes_in(start - 1, start - 1):
                gaps.append(start - 1)
            elif takes_in(stop, stop - 1):
                gaps.append(stop - 1)
        return gaps

    # A part may be forbidden too, and so may what a join makes. No join is split again.
    while gaps := splits():
        cuts[gaps] = True
    while gaps := joins():
        cuts[gaps] = False

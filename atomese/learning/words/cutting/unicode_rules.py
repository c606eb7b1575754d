"""What Unicode alone says about a text: its punctuation, numbers and spaces."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from atomese.atoms.types import Token
from atomese.errors import AtomeseValueError
from atomese.support.arrays import Bytes, Flags, Ints, ranges, run_starts
from atomese.support.checks import instance
from atomese.text.clusters import joined_to_next
from atomese.text.encoded import Encoded, lower

# The kinds of character. Those from APOSTROPHE on are marks, and up to CONNECTOR may be in a word.
# Each but LETTER is the group of that number in _KINDS.
LETTER, CASED, DIGIT, APOSTROPHE, POINT, DASH, PERCENT, CONNECTOR, COMMA, STOP, PICTURE, SPACE = (
    range(12)
)
_KINDS = regex.compile(
    r"(\p{Cased}(?<!\p{S}))|(\d)|(['’])|([.．:])|([\-‐‑])|([%％‰])"
    r"|((?![\p{Term}\p{Quotation_Mark}…・])[\p{Pc}\p{Po}\p{Sm}\p{Sc}\p{Sk}–](?<![<>|]))"
    r"|(,)|([\p{P}\p{Cc}\u200b\ufeff<>|](?<!\s))|(\p{S})|(\s)"
)
_REFERENCE = re.compile(rb"(&(?:#\d{1,7}|#x[\da-f]{1,6}|amp|lt|gt|quot|apos|nbsp);)\1*", re.I)
_NO_SPANS = np.zeros(0, np.int64), np.zeros(0, np.int64)


@lru_cache(maxsize=1 << 16)
def kind_of(character: str) -> int:
    match = _KINDS.match(character)
    return (match and match.lastindex) or LETTER


class Layout(NamedTuple):
    """For each position: whether a cut must follow, whether none may, and whether rules decide."""

    cuts: Flags
    joined: Flags
    fixed: Flags

    def pieces(self) -> tuple[Ints, Ints]:
        """Return the starts and stops of the stretches that are left to statistics."""
        stops = self.cuts.nonzero()[0] + 1
        starts = np.concatenate([[0], stops])[:-1]
        open_ = ~self.fixed[starts]
        return starts[open_], stops[open_]

    def keep_whole(self, starts: Ints, stops: Ints) -> None:
        """Make each of these spans one token."""
        inside = ranges(starts, stops - starts)
        self.cuts[inside], self.fixed[inside] = False, True
        self.cuts[starts - 1] = self.cuts[stops - 1] = True  # -1 is the text's end, so is cut.


@dataclass(frozen=True)
class Rules:
    """How a text is written. At a level other than Token there are no rules."""

    separator: str | None = None
    lowercase: bool = False
    punctuation: bool = False
    foreign_words: bool = False  # Amid a script without case, a run of cased letters is a word.

    def __post_init__(self) -> None:
        for name in ("lowercase", "punctuation", "foreign_words"):
            instance(name, getattr(self, name), bool)
        if self.separator is not None and len(instance("separator", self.separator, str)) != 1:
            raise AtomeseValueError(
                f"separator must be one character, None or 'auto', not {self.separator[:40]!r}"
            )

    def folded(self, text: Encoded) -> Encoded:
        return text.lowercased() if self.lowercase else text

    def kinds(self, text: Encoded) -> Bytes:
        """Return the kind of each position's character."""
        if text.level is not Token:
            return np.full(len(text), LETTER, np.uint8)
        kinds = np.array([kind_of(each) for each in text.alphabet], np.uint8)
        if not self.punctuation:
            kinds[kinds != SPACE] = LETTER
        if separator := self.separator:
            separator = lower(separator, Token) if self.lowercase else separator
            kinds[[each == separator for each in text.alphabet]] = SPACE
        return kinds[text.codes]

    def layout(self, text: Encoded) -> Layout:
        """Apply the rules to a folded text that has no line breaks."""
        ends, joined = text.line_ends(), joined_to_next(text)
        if text.level is not Token:
            return Layout(ends, joined, np.zeros(len(text), np.bool_))
        kinds, codes = self.kinds(text), text.codes
        if joined.any():  # A cluster is of the kind of its first character.
            bases = np.maximum.accumulate(np.where(np.roll(joined, 1), 0, np.arange(len(text))))
            kinds, codes = kinds[bases], codes[bases]
        references = _references(text) if self.punctuation else _NO_SPANS
        kinds[ranges(references[0], references[1] - references[0])] = STOP
        marks = (kinds > DIGIT).nonzero()[0]
        before = np.where(ends[marks - 1], SPACE, kinds[marks - 1])
        after = np.where(ends[marks], SPACE, kinds[(marks + 1) % max(len(text), 1)])
        own = kinds[marks]
        in_number = (before == DIGIT) & (after == DIGIT) & ((own == POINT) | (own == COMMA))
        if self.separator is not None:
            kinds[marks[in_number | _within_words(marks, own, before, after, ends)]] = LETTER
            kinds[kinds <= DIGIT] = LETTER
            fixed = np.ones(len(text), np.bool_)
        else:
            kinds[marks[in_number | (before == DIGIT) & (own == PERCENT)]] = DIGIT
            elided = marks[(own == APOSTROPHE) & (before == CASED) & (after == CASED)]
            kinds[elided] = CASED
            joined[elided] = joined[elided - 1] = True
            kinds[kinds == CASED] = DIGIT if self.foreign_words else LETTER
            fixed = kinds != LETTER
        cuts = ends.copy()
        cuts[:-1] |= kinds[:-1] != kinds[1:]
        marks = marks[(kinds[marks] > DIGIT) & ~ends[marks]]  # Only a repeated mark is one token.
        cuts[marks[(codes[marks] != codes[marks + 1]) | (kinds[marks] == PICTURE)]] = True
        layout = Layout(cuts & ~joined, joined, fixed)
        layout.keep_whole(*references)
        return layout


def _references(text: Encoded) -> tuple[Ints, Ints]:
    """Find HTML character references, such as `&amp;`, which text from the web is strewn with."""
    if "&" not in text.alphabet or ";" not in text.alphabet:
        return _NO_SPANS
    points = np.array([min(ord(each), 127) for each in text.alphabet], np.uint8)[text.codes]
    spans = [match.span() for match in _REFERENCE.finditer(points.tobytes())]
    starts, stops = np.array(spans, np.int64).reshape(-1, 2).T
    in_line = text.bounds.searchsorted(starts, "right") == text.bounds.searchsorted(stops)
    return starts[in_line], stops[in_line]


def _within_words(marks: Ints, own: Bytes, before: Bytes, after: Bytes, ends: Flags) -> Flags:
    """Tell which marks are in a run that links two words, as in `e-mail`, `a.m` or `http://a`."""
    if not len(marks):
        return np.zeros(0, np.bool_)
    firsts = run_starts(marks - np.arange(len(marks)) + np.roll(ends[marks], 1).cumsum())
    lengths = np.diff(firsts, append=len(marks))
    parting = (own > CONNECTOR) | (own == after) & (own <= DASH)
    linking = (before[firsts] <= DIGIT) & (after[firsts + lengths - 1] <= DIGIT)
    return np.repeat(linking & ~np.logical_or.reduceat(parting, firsts), lengths)

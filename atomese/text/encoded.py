"""Lines of symbols as arrays: the form in which statistics and learners take text."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from atomese.atoms.access import Store, reading
from atomese.atoms.alphabet import LINE_BREAKS, encode
from atomese.atoms.spelling import lower, lower_dotless
from atomese.atoms.types import TYPE_OF_CODE, AtomType, Token, Word
from atomese.errors import AtomeseValueError
from atomese.spaces.space import AtomSpace
from atomese.streams import chains
from atomese.streams.stream import Stream
from atomese.support.arrays import Codes, Flags, Ints, group, ints, offsets_of, run_starts
from atomese.support.vocabulary import Vocabulary

_DOTLESS_SHARE = 0.05  # A rarer dotless spelling is a stray, such as ı beside the English I.


def lowers_plainly(text: str) -> bool:
    """Tell whether `str.lower` spells each word of a text as `Encoded.lowercased` would."""
    if text.isascii():
        return True
    if "İ" in text or "ı" in text:
        return False
    return all(unicodedata.is_normalized("NFC", each) for each in (text, text.lower()))


@dataclass(frozen=True, repr=False, eq=False)
class Encoded:
    """Line `i` is `codes[bounds[i]:bounds[i + 1]]`, and each code is an index into `alphabet`."""

    level: AtomType
    alphabet: list[str]
    codes: Codes
    bounds: Ints

    @classmethod
    def of(cls, lines: Iterable[Any], level: AtomType = Token) -> "Encoded":
        """Encode lines as they are: each a str at the level Token, or else a list of symbols."""
        return cls(level, *encode(lines, level))

    @classmethod
    def joined(cls, parts: Iterable["Encoded"], level: AtomType) -> "Encoded":
        """Put the lines of several texts one after another."""
        parts = list(parts)
        if len(parts) < 2:
            return parts[0] if parts else cls.of([], level)
        names = Vocabulary[str]()
        codes = [names.add_all(part.alphabet).astype(np.int32)[part.codes] for part in parts]
        lengths = np.concatenate([np.diff(part.bounds) for part in parts])
        return cls(level, names.names, np.concatenate(codes), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def vocabulary(self) -> Vocabulary[str]:
        """The alphabet, to find the code of a name and to spell codes."""
        return Vocabulary(self.alphabet)

    def symbols(self) -> list[str]:
        """Return the name at each position."""
        return self.vocabulary.spell(self.codes)

    def lines(self) -> list[list[str]]:
        """Return the names in each line."""
        symbols = self.symbols()
        return [symbols[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    def where(self, test: Callable[[str], object]) -> Flags:
        """Tell which positions hold a symbol that passes a test, which is run once per symbol."""
        passing = np.fromiter(map(bool, map(test, self.alphabet)), np.bool_, len(self.alphabet))
        return passing[self.codes] if passing.any() else np.zeros(len(self), np.bool_)

    def line_ends(self) -> Flags:
        """Tell which positions are the last of their line."""
        ends = np.zeros(len(self) + 1, np.bool_)
        ends[self.bounds] = True
        return ends[1:]

    def renamed(self, rename: Callable[[str], str]) -> "Encoded":
        """Give each symbol a new name. Those that get the same one become one symbol."""
        new, codes = Vocabulary.of(map(rename, self.alphabet))
        if new.names == self.alphabet:
            return self
        return replace(self, alphabet=new.names, codes=codes.astype(np.int32)[self.codes])

    def lowercased(self) -> "Encoded":
        """Lowercase each symbol in its place, with what the text around it says of its spelling."""
        if self.level is Token:
            return self._with_final_sigmas().renamed(lambda symbol: lower(symbol, Token))
        dotless = self._dotless_spellings()
        return self.renamed(lambda symbol: dotless.get(symbol) or lower(symbol, self.level))

    def _with_final_sigmas(self) -> "Encoded":
        """Make ς of each Σ that ends a word."""
        if "Σ" not in self.alphabet:
            return self
        cased = self.where(lambda each: each.lower() != each.upper())
        ends = self.line_ends()
        after_letter = np.roll(cased & ~ends, 1)
        before_letter = np.roll(cased, -1) & ~ends
        final = self.where("Σ".__eq__) & after_letter & ~before_letter
        grown = Vocabulary(self.alphabet)
        codes = np.where(final, np.int32(grown.add("ς")), self.codes)
        return replace(self, alphabet=grown.names, codes=codes)

    def _dotless_spellings(self) -> dict[str, str]:
        """Spell a word's I as ı if the text often has the word so, as with IRMAK and ırmak."""
        if "ı" not in "".join(self.alphabet):
            return {}
        names = [lower(symbol, self.level) for symbol in self.alphabet]
        counts = Counter[str]()
        for name, count in zip(names, np.bincount(self.codes).tolist(), strict=False):
            counts[name] += count
        spellings = {}
        for symbol, name in zip(self.alphabet, names, strict=True):
            if "I" in symbol:
                dotless = lower_dotless(symbol, self.level)
                if counts[dotless] > _DOTLESS_SHARE * counts[name]:
                    spellings[symbol] = dotless
        return spellings

    def select(self, kept: Flags, breaks: Flags | None = None) -> "Encoded":
        """Keep some positions, end a line at each of `breaks`, and drop the empty lines."""
        codes = self.codes[kept]
        bounds = self.bounds
        if breaks is not None:
            bounds = np.sort(np.concatenate([bounds, breaks.nonzero()[0]]))
        bounds = bounds - (~kept).nonzero()[0].searchsorted(bounds)
        used = np.bincount(codes, minlength=len(self.alphabet)) > 0
        remaining, numbers = self.vocabulary.taken(used)
        codes = numbers.astype(np.int32)[codes]
        return Encoded(self.level, remaining.names, codes, bounds[run_starts(bounds)])

    def unbroken(self) -> tuple["Encoded", Flags | None]:
        """Split at LF and CR, and drop empty lines. Also tell which positions stay, if not all."""
        if LINE_BREAKS.isdisjoint(self.alphabet):
            return replace(self, bounds=self.bounds[run_starts(self.bounds)]), None
        breaks = self.where(LINE_BREAKS.__contains__)
        return self.select(~breaks, breaks), ~breaks

    def countable(self) -> "Encoded":
        """Return what statistics see: no line breaks, and at the level Word no separators."""
        return self.countable_part()[0]

    def countable_part(self) -> tuple["Encoded", Flags | None]:
        """Like `countable`, and also tell which positions stay, if not all."""
        if self.level.is_a(Word):
            spaces = self.where(str.isspace)
            if spaces.any():
                return self.select(~spaces, self.where(LINE_BREAKS.__contains__)), ~spaces
        return self.unbroken()

    def batches(self, symbols: int) -> Iterator["Encoded"]:
        """Yield whole lines, in batches that pass `symbols` by less than a line."""
        first = 0
        while first < len(self.bounds) - 1:
            enough = min(self.bounds.item(first) + symbols, len(self) + 1)
            last = int(self.bounds.searchsorted(enough))
            bounds = self.bounds[first : last + 1]
            yield replace(self, codes=self.codes[bounds[0] : bounds[-1]], bounds=bounds - bounds[0])
            first = last

    def part(self, start: int, stop: int) -> "Encoded":
        """Return a range of positions, with the whole alphabet."""
        inner = self.bounds[(self.bounds > start) & (self.bounds < stop)] - start
        codes = self.codes[start:stop]
        return replace(self, codes=codes, bounds=np.concatenate([[0], inner, [len(codes)]]))


@reading
def encode_stream(stream: Stream) -> Encoded:
    tokens = stream.token_atoms()._ids
    store = stream._store
    others = tokens[store.types(tokens) != stream.level._code]
    if len(others):
        other = TYPE_OF_CODE[store.type_of(others.item(0))]
        raise AtomeseValueError(f"{stream!r} mixes the levels {stream.level} and {other}")
    return encode_tokens(store, stream.level, tokens, ints([0, len(tokens)]))


@reading
def encode_whole_streams(space: AtomSpace, nodes: Ints, level: AtomType) -> Encoded | None:
    """Encode many streams in one step, unless one needs a closer look or is of another level."""
    store = space._store
    if not chains.surely_compact(store, nodes).all():
        return None
    narrow, bounds = chains.tokens_of(store, nodes)
    tokens = ints(narrow)
    if (store.types(tokens) != level._code).any():
        return None
    return encode_tokens(store, level, tokens, bounds)


def encode_tokens(store: Store, level: AtomType, tokens: Ints, bounds: Ints) -> Encoded:
    """Encode lines that are given by the nodes of their tokens. Call this under `reading`."""
    groups = group(tokens)
    alphabet = store.names(tokens[groups.firsts])
    encode([alphabet], level)  # Refuses a Token of several characters.
    return Encoded(level, alphabet, groups.ids, bounds)

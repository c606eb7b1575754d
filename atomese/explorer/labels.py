"""What the page calls streams, levels and types, in place of their names in the space."""

import re
from functools import cached_property

from atomese.atoms.access import parse_instance_name
from atomese.atoms.alphabet import ByteToken, IntegerToken
from atomese.atoms.spelling import sequence_symbols
from atomese.atoms.types import AtomType, LinkTypeNode, Token, TokenInstance, Word
from atomese.display.printing import clip
from atomese.learning.grammar import WordClass
from atomese.learning.grammar.class_chains import WALL
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.spaces.space import AtomSpace
from atomese.streams.naming import origin_of

_NOUNS = {Token: "character", Word: "word", ByteToken: "byte", IntegerToken: "number"}
_MADE_UP = re.compile(r"stream-[0-9a-f]{16}(-[0-9]+)?")
_CLASS = re.compile(r"grammar/([0-9]+)")
_LONGEST_SOURCE = 60


def noun_of(level: AtomType, tokenizer: Tokenizer | None = None) -> str:
    """Return the everyday word for one symbol of a level. A tokenizer's Words may be morphemes."""
    if level is Word and isinstance(tokenizer, LearnedTokenizer):
        return tokenizer._units.removesuffix("s")
    return _NOUNS.get(level, f"{level} symbol")


def place_label(source: str, number: int) -> str:
    return f"{clip(source, _LONGEST_SOURCE)}, line {number:,}"


class Labels:
    """Names for reading: without escapes, and without the random ids that streams get."""

    def __init__(self, space: AtomSpace) -> None:
        self._space = space
        self._levels = {level.sequence: level for level in space.levels if level is not Token}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._space.streams, 1)}

    def of_stream(self, name: str) -> str:
        """Label a stream by its source and line, or else by its own name or its place in order."""
        origin = origin_of(name)
        if origin:
            return place_label(*origin)
        if _MADE_UP.fullmatch(name) and name in self._numbers:
            return f"stream {self._numbers[name]:,}"
        return name

    def of_node(self, kind: AtomType, name: str) -> str:
        """Label a node whose name is not meant for reading. Any other keeps its name."""
        if kind is LinkTypeNode:
            return self.of_stream(name)
        place = parse_instance_name(name) if kind is TokenInstance else None
        if place:
            token, stream, index = place
            return f"{token}@{self.of_stream(stream)}:{index}"
        parts = _CLASS.fullmatch(name) if kind is WordClass else None
        if parts:
            return f"class {parts[1]}"
        if kind is WordClass and name == WALL:
            return "the edge of a sentence"
        if kind in self._levels and "\\" in name:
            symbols = sequence_symbols(name, self._levels[kind])
            return (" · " if " " in "".join(symbols) else " ").join(symbols)
        return name

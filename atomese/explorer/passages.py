"""The text that the page quotes, and where tokens occur in it. Use it under `reading`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.types import AtomType, Token, Word
from atomese.display.printing import clip
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics.level_counts import LevelCounts
from atomese.statistics.profiler import Profiler
from atomese.statistics.ranking import heaviest
from atomese.support.arrays import Flags, Ints
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

OCCURRENCES = 6

_SYMBOLS = 2_000_000
_PASSAGES = 20_000
_CONTEXT = 44  # In bytes of UTF-8, which is nearer than characters to the width on a screen.
_LONGEST_NGRAM = 12


class Passage(NamedTuple):
    name: str
    level: AtomType
    symbols: Sequence[str]


def read_passages(space: AtomSpace, text: TextSource | None) -> tuple[list[Passage], bool]:
    """Return the start of a text, or else of the streams, and whether that is all of it."""
    passages, room = [], _SYMBOLS
    found = _of_streams(space) if text is None else _of_text(Source(text))
    for passage in islice(found, _PASSAGES):
        if passage is not None and len(passage.symbols):
            passages.append(passage._replace(symbols=passage.symbols[:room]))
            if (room := room - len(passage.symbols)) <= 0:
                return passages, False
    return passages, not list(islice(found, 1))


def _of_streams(space: AtomSpace) -> Iterator[Passage | None]:
    for stream in space.streams.values():
        try:
            level, symbols = stream.level, stream[:_SYMBOLS]._names()
            text = "".join(symbols) if level is Token else symbols
            yield Passage(clip(stream.name, 60), level, text)
        except AtomeseValueError:  # A stream with a gap has no text, and its atoms still show.
            yield None


def _of_text(source: Source) -> Iterator[Passage | None]:
    lines = source.lines()
    if source.level is Token:
        lines = chain.from_iterable(re.split(r"\r\n?|\n", line) for line in lines)
    return (Passage(f"text {i:,}", source.level, line) for i, line in enumerate(lines, 1))


def occurrences(
    space: AtomSpace,
    tokenizer: Tokenizer | None,
    passages: list[Passage],
    tokens: dict[tuple[AtomType, int], Ints],
) -> dict[int, list[tuple[str, str, str, str]]]:
    """Quote a few occurrences of each token: the passage's name, and left, middle and right."""
    by_level: defaultdict[AtomType, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_level[passage.level].append(passage)
    cut = Word not in by_level and (Word, 1) in tokens and tokenizer and tokenizer.level is Token
    if tokenizer and cut and (texts := by_level.get(Token)):
        # Words occur among characters wherever the tokenizer finds them.
        found = tokenizer.tokenize_batch([text.symbols for text in texts])
        by_level[Word] = [Passage(t.name, Word, w) for t, w in zip(texts, found, strict=True)]
    quotes: defaultdict[int, list[tuple[str, str, str, str]]] = defaultdict(list)
    for level, ours in by_level.items():
        text = Encoded.of([passage.symbols for passage in ours], level)
        separators = text.where(str.isspace) & level.is_a(Word)
        joint = "" if level is Token or separators.any() or (cut and level is Word) else " "
        wanted = {n: ids for (kind, n), ids in tokens.items() if kind is level}
        for node, line, start, stop in _places(space, text, separators, wanted):
            name, _, symbols = ours[line]
            quotes[node].append((name, *_quote(symbols, start, stop, joint)))
    return quotes


def _places(
    space: AtomSpace, text: Encoded, skipped: Flags, wanted: dict[int, Ints]
) -> Iterator[list[int]]:
    """Pick a few places of each wanted n-gram, from all over the text: node, line, start, stop."""
    positions = (~skipped).nonzero()[0]
    profiler = Profiler(LevelCounts(space, text.level, 1), text.select(~skipped))
    for n in (n for n in wanted if n <= _LONGEST_NGRAM and len(positions)):
        nodes = np.append(profiler.nodes(n), MISSING)[profiler.grams.layer(n).ids]
        at = np.isin(nodes, wanted[n]).nonzero()[0]
        at = np.sort(at[heaviest(nodes[at], np.random.default_rng(0).random(len(at)), OCCURRENCES)])
        lines = text.bounds.searchsorted(positions[at], "right") - 1
        spans = np.stack([positions[at], positions[at + n - 1] + 1]) - text.bounds[lines]
        yield from np.vstack([nodes[at], lines, spans]).T.tolist()


def _quote(symbols: Sequence[str], start: int, stop: int, joint: str) -> tuple[str, str, str]:
    left = joint.join([*symbols[max(start - _CONTEXT, 0) : start], ""])
    right = joint.join(["", *symbols[stop : stop + _CONTEXT]])
    ends = left.encode(errors="replace")[-_CONTEXT:], right.encode(errors="replace")[:_CONTEXT]
    left, right = (end.decode(errors="ignore") for end in ends)
    return left, clip(joint.join(symbols[start:stop]), 60), right

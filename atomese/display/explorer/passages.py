"""The text that the page quotes, and where tokens occur in it. Use it under `reading`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from atomese.arrays import Ints, ints, offsets_of
from atomese.atoms.printing import clip
from atomese.atoms.space import AtomSpace
from atomese.atoms.types import AtomType, Token, Word
from atomese.display.ranking import heaviest
from atomese.errors import AtomeseValueError
from atomese.learning.tokenizer import Tokenizer
from atomese.statistics.counted import Counted
from atomese.statistics.profiles import Profiler
from atomese.storage.codes import MISSING
from atomese.storage.store import Store
from atomese.text.encoded import Encoded, lower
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
            level, symbols = stream.level, stream[:_SYMBOLS].tokens()
            yield Passage(
                clip(stream.name, 60), level, "".join(symbols) if level is Token else symbols
            )
        except AtomeseValueError:  # A stream with a gap has no text, and its atoms still show.
            yield None


def _of_text(source: Source) -> Iterator[Passage | None]:
    lines = source.lines()
    if source.level is Token:
        lines = chain.from_iterable(re.split(r"\r\n?|\n", line) for line in lines)
    return (Passage(f"text {i:,}", source.level, line) for i, line in enumerate(lines, 1))


def find_words(store: Store, names: Sequence[str], level: AtomType = Word) -> Ints:
    """Return the node of each name, or else that of its lowercase form, or MISSING."""
    found = store.find_nodes(level.code, names)
    lowered = store.find_nodes(level.code, [lower(name, Word) for name in names])
    return np.where(found == MISSING, lowered, found)


def occurrences(
    space: AtomSpace,
    tokenizer: Tokenizer | None,
    passages: list[Passage],
    tokens: dict[tuple[AtomType, int], Ints],
) -> dict[int, list[tuple[str, str, str, str]]]:
    """Quote a few occurrences of each token: the passage's name, and left, middle and right."""
    quotes: defaultdict[int, list[tuple[str, str, str, str]]] = defaultdict(list)
    by_level: defaultdict[AtomType, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_level[passage.level].append(passage)
    for level, ours in by_level.items():
        lines = [passage.symbols for passage in ours]
        profiler = Profiler(Counted(space, level, 1), Encoded.of(lines, level))
        for n in (n for kind, n in tokens if kind is level and n <= _LONGEST_NGRAM):
            nodes = np.append(profiler.nodes(n), MISSING)[profiler.grams.layer(n).ids]
            for node, line, at in _spread(nodes, tokens[level, n], lines):
                joint = "" if level is Token else " "
                quotes[node].append((ours[line].name, *_quote(lines[line], at, n, joint)))
    if tokenizer and tokenizer.level is Token and Word not in by_level and (Word, 1) in tokens:
        ours = by_level[Token]  # Words occur in characters wherever the tokenizer finds them.
        cut = tokenizer.tokenize_batch([passage.symbols for passage in ours])
        words = Encoded.of(cut, Word)
        nodes = find_words(space.store, words.alphabet)[words.codes]
        for node, line, at in _spread(nodes, tokens[Word, 1], cut):
            quotes[node].append((ours[line].name, *_quote(cut[line], at, 1, "")))
    return quotes


def _spread(
    nodes: Ints, wanted: Ints, lines: Sequence[Sequence[str]]
) -> Iterable[tuple[int, int, int]]:
    """Pick a few places of each wanted node, from all over the text, as node, line and index."""
    places = np.isin(nodes, wanted).nonzero()[0]
    luck = np.random.default_rng(0).random(len(places))
    places = np.sort(places[heaviest(nodes[places], luck, OCCURRENCES)])
    bounds = offsets_of(ints(list(map(len, lines))))
    rows = bounds.searchsorted(places, "right") - 1
    return zip(nodes[places].tolist(), rows.tolist(), (places - bounds[rows]).tolist(), strict=True)


def _quote(symbols: Sequence[str], at: int, n: int, joint: str) -> tuple[str, str, str]:
    left = joint.join([*symbols[max(at - _CONTEXT, 0) : at], ""])
    right = joint.join(["", *symbols[at + n : at + n + _CONTEXT]])
    ends = left.encode(errors="replace")[-_CONTEXT:], right.encode(errors="replace")[:_CONTEXT]
    left, right = (end.decode(errors="ignore") for end in ends)
    return left, clip(joint.join(symbols[at : at + n]), 60), right

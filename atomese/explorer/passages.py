"""The text that the page quotes, and where tokens occur in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from atomese.atoms.access import MISSING
from atomese.atoms.prominence import heaviest
from atomese.atoms.types import AtomType, Token, Word
from atomese.display.printing import clip
from atomese.errors import AtomeseValueError
from atomese.explorer.labels import Labels, place_label
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.model_atoms import word_name
from atomese.spaces.space import AtomSpace
from atomese.statistics.profiles.profiler import Profiler
from atomese.statistics.readers.observed import LevelCounts
from atomese.support.arrays import Flags, Ints
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource

OCCURRENCES = 6

_SYMBOLS = 2_000_000
_PASSAGES = 20_000
_CONTEXT = 44  # In bytes of UTF-8, which is nearer than characters to the width on a screen.
_LONGEST_NGRAM = 12
_LONGEST_LABEL = 90


class Passage(NamedTuple):
    name: str
    level: AtomType
    symbols: Sequence[str]


class Quoted(NamedTuple):
    """The start of a text, and whether that is all of it."""

    passages: list[Passage]
    whole: bool


def first_passages(found: Iterator[Passage]) -> Quoted:
    """Read as much of a text as a page draws on."""
    passages, room = [], _SYMBOLS
    for passage in islice(found, _PASSAGES):
        if len(passage.symbols):
            passages.append(passage._replace(symbols=passage.symbols[:room]))
            if (room := room - len(passage.symbols)) <= 0:
                return Quoted(passages, False)
    return Quoted(passages, next(found, None) is None)


def of_streams(space: AtomSpace) -> Iterator[Passage]:
    """Yield the stored text. Use it under `reading`."""
    labels = Labels(space)
    for stream in space.streams.values():
        try:
            level, symbols = stream.level, stream[:_SYMBOLS]._names()
        except AtomeseValueError:  # A stream with a gap has no text, and its atoms still show.
            level, symbols = Token, []
        label = clip(labels.of_stream(stream.name), _LONGEST_LABEL)
        yield Passage(label, level, "".join(symbols) if level is Token else symbols)


def of_text(text: TextSource) -> Iterator[Passage]:
    """Yield the lines of a text, each labelled by its file and line if it was read from a Path."""
    source = Source(text)
    files, number = len(source.names), 0
    for given in source.lines():
        if len(source.names) > files:
            files, number = len(source.names), 0
        for line in _lines_in(given) if source.level is Token else [given]:
            number += 1
            is_file = len(source.names) > len(getattr(text, "sources", ()))
            label = place_label(source.names[-1], number) if is_file else f"text {number:,}"
            yield Passage(label, source.level, line)


def of_file(name: str, texts: Iterable[str], unit: str) -> Iterator[Passage]:
    """Yield the lines of a file's texts. `unit` says what such a text is, such as a paragraph."""
    for number, text in enumerate(texts, 1):
        yield from (
            Passage(place_label(name, number, unit), Token, each) for each in _lines_in(text)
        )


def _lines_in(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def as_words(tokenizer: Tokenizer | None, passages: list[Passage]) -> list[Passage]:
    """Cut the passages that can be cut into Words: by the tokenizer, or else at white space."""
    level = tokenizer.level if tokenizer else Token
    if level is not Token and not isinstance(tokenizer, LearnedTokenizer):
        return []
    ours = [passage for passage in passages if passage.level is level]
    texts = [passage.symbols for passage in ours]
    if tokenizer is None:
        found = [re.findall(r"\s+|\S+", "".join(text)) for text in texts]
    else:
        found = tokenizer.tokenize_batch(texts)
    if level is not Token:
        found = [[word_name(list(map(str, word)), level) for word in line] for line in found]
    return [Passage(each.name, Word, words) for each, words in zip(ours, found, strict=True)]


def occurrences(
    space: AtomSpace,
    tokenizer: Tokenizer | None,
    passages: list[Passage],
    tokens: dict[tuple[AtomType, int], Ints],
) -> dict[int, list[tuple[str, str, str, str]]]:
    """Quote a few occurrences of each token: the passage's name, and left, middle and right.

    Use it under `reading`.
    """
    by_level: defaultdict[AtomType, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_level[passage.level].append(passage)
    cut = Word not in by_level and (Word, 1) in tokens
    if cut and (words := as_words(tokenizer, passages)):
        by_level[Word] = words
    of_characters = cut and (tokenizer is None or tokenizer.level is Token)
    quotes: defaultdict[int, list[tuple[str, str, str, str]]] = defaultdict(list)
    for level, ours in by_level.items():
        text = Encoded.of([passage.symbols for passage in ours], level)
        separators = text.where(str.isspace) & level.is_a(Word)
        is_text = level is Token or separators.any() or (level is Word and of_characters)
        joint = "" if is_text else " "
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
    if profiler.places is not None:
        positions = positions[profiler.places.searchsorted(np.arange(profiler.places[-1] + 1))]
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

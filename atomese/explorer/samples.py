"""Sample texts with their profiles and cuts. Use them under `reading`."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import MISSING, Store
from atomese.atoms.types import AtomType, Token, Word
from atomese.display.printing import clip
from atomese.explorer.neighbours import longest_context, neighbours_of
from atomese.explorer.passages import Passage
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.tokenizer import Tokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_links import DIRECTIONS, has_transitions
from atomese.statistics.level_counts import LevelCounts
from atomese.statistics.observing import observe
from atomese.statistics.profiles import profile
from atomese.support.arrays import Floats, Ints, distinct, ints
from atomese.text.encoded import lower

_SAMPLES = 3
_SYMBOLS = 100
_LONGEST_CONTEXT = 4


class SampleText(NamedTuple):
    """`profiles[n - 1]` holds the forward and the backward freedom at each gap between symbols."""

    name: str
    cutter: str
    tokens: list[list[str]]
    nodes: Ints  # Each token's, or MISSING.
    profiles: list[list[Floats]]


def choose(passages: list[Passage]) -> list[Passage]:
    """Pick a few passages from all over the text, of a length that reads well if there are such."""
    fitting = [p for p in passages if _SYMBOLS // 3 <= len(p.symbols) <= _SYMBOLS] or passages
    places = dict.fromkeys((2 * i + 1) * len(fitting) // (2 * _SAMPLES) for i in range(_SAMPLES))
    return [fitting[i]._replace(symbols=fitting[i].symbols[:_SYMBOLS]) for i in places if fitting]


def generate(space: AtomSpace, tokens: dict[tuple[AtomType, int], Ints]) -> list[Passage]:
    """Make up a passage by a seeded walk along the counts, for a space that keeps no text."""
    store, chance = space._store, random.Random(0)
    for level in space.levels:
        if (level, 1) not in tokens or not (longest := int(min(longest_context(space, level), 6))):
            continue
        counted, starts, symbols = LevelCounts(space, level, 1), tokens[level, 1], list[str]()
        while len(symbols) < (60 if level is Token else 24):
            options, counts = starts, store.counts(starts)
            for n in range(min(longest, len(symbols)), 0, -1):
                context = ints([counted.find(symbols[-n:])])
                side = neighbours_of(space, level, context, n, "forward")[0]
                if side.freedom:
                    options, counts = side.ids, side.counts
                    break
            symbols.append(store.name_of(chance.choices(options.tolist(), list(counts + 0.01))[0]))
        text = "".join(symbols) if level is Token else symbols
        return [Passage("Made up from the counts, since no text is stored", level, text)]
    return []


def character_counts(space: AtomSpace, passages: list[Passage]) -> AtomSpace:
    """Return the space, or counts of the quoted text if it has that and no counts of characters."""
    texts = [passage.symbols for passage in passages if passage.level is Token]
    if has_transitions(space._store, Token, "forward") or not any(len(t) > 1 for t in texts):
        return space
    lowercase = any(settings.lowercase for settings in space.settings.values())
    observe(scratch := AtomSpace(), texts, _LONGEST_CONTEXT + 1, lowercase=lowercase)
    return scratch


def describe(
    space: AtomSpace, characters: AtomSpace, tokenizer: Tokenizer | None, passage: Passage
) -> SampleText:
    """Cut a passage, and measure its gaps as far as the counts allow."""
    store, (name, level, symbols) = space._store, passage
    counts = characters if level is Token else space
    measurable = has_transitions(counts._store, level, "forward")
    longest = int(min(longest_context(counts, level), _LONGEST_CONTEXT))
    if tokenizer is None or tokenizer.level is not level:
        default = measurable and longest and level is Token
        tokenizer = FreedomTokenizer(counts, n=range(1, min(longest, 2) + 1)) if default else None
    cut: list[Any] = tokenizer.tokenize(symbols) if tokenizer else [(each,) for each in symbols]
    cutter = clip(repr(tokenizer).strip("<>"), 200) if tokenizer else ""
    if level is not Token:
        nodes = ints([LevelCounts(space, level, 1).find(token) for token in cut])
    else:
        words = ["".join(token) for token in cut]
        nodes = _find_words(store, words)
        if not measurable and longest_context(space, Word):
            spoken = [i for i, word in enumerate(words) if not word.isspace()]
            tokens, nodes = [[words[i]] for i in spoken], nodes[spoken]
            return SampleText(name, cutter, tokens, nodes, _of_pairs(space, Word, nodes))
        nodes = np.where(nodes == MISSING, _find_words(store, words, Token), nodes)
    if measurable:
        profiles = [
            [profile(counts, symbols, n=n, direction=way, level=level) for way in DIRECTIONS]
            for n in range(1, longest + 1)
        ]
    else:
        profiles = _of_pairs(space, level, _find_words(store, symbols, level))
    tokens = [[clip(symbol, 40) for symbol in token] for token in cut]
    return SampleText(name, cutter, tokens, nodes, profiles)


def _find_words(store: Store, names: Sequence[str], level: AtomType = Word) -> Ints:
    """Return the node of each name, or else that of its lowercase form, or MISSING."""
    found = store.find_nodes(level._code, names)
    lowered = store.find_nodes(level._code, [lower(name, Word) for name in names])
    return np.where(found == MISSING, lowered, found)


def _of_pairs(space: AtomSpace, level: AtomType, nodes: Ints) -> list[list[Floats]]:
    """Return the profile for contexts of one symbol, which pair counts alone can give."""
    if not longest_context(space, level):
        return []
    once = distinct(nodes)
    forward, backward = (
        np.array([side.freedom for side in neighbours_of(space, level, once, 1, way)], np.float64)
        for way in DIRECTIONS
    )
    at = once.searchsorted(nodes)
    return [[forward[at[:-1]], backward[at[1:]]]]

"""Deriving from the stored examples the step that revises a tokenizer's cuts."""

import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np

from atomese.atoms.types import AtomType, Token
from atomese.learning.words.examples import classifier, runs
from atomese.learning.words.hash_table import Rows, empty_table
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.word_counts import WordCounts, token_spans
from atomese.support.arrays import LOW_31, Codes, Flags, ints, offsets_of

FirstCuts: TypeAlias = Callable[[list[Any]], tuple[Codes, Flags, Flags]]
Reviser: TypeAlias = Callable[[Codes, Flags, Flags], None]

_PASSES = 8
_WEIGHTS_PER_GAP = 64
_MOST_WEIGHTS = 1 << 23


def reviser_of(
    examples: list[list[Any]], level: AtomType, first_cuts: FirstCuts, counts: WordCounts
) -> Reviser | None:
    """Learn where some examples, each a list of words, differ from `first_cuts`.

    `first_cuts` gives a key for each symbol of some lines, the cuts after them, and which of those
    are free to change. The result takes three such arrays, and changes the cuts in place.
    """
    if not examples:
        return None
    join = "".join if level is Token else lambda words: list(chain(*words))
    keys, first, free = first_cuts([join(words) for words in examples])
    wanted = np.zeros(len(keys), np.bool_)
    wanted[offsets_of([len(word) for words in examples for word in words])[1:] - 1] = True
    wanted = np.where(free, wanted, first)
    if np.array_equal(wanted, first):
        return None

    table = _lexicon(counts, first_cuts(words_of(counts.words))[0], keys, level)
    size = min(1 << (_WEIGHTS_PER_GAP * len(keys)).bit_length(), _MOST_WEIGHTS)
    features = _features(table, keys, first, wanted, free, size)
    first = first[free]
    wanted = wanted[free]
    weights = np.zeros(size)
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(features)) for _ in range(_PASSES)])
    classifier.train(features, first, wanted, order, weights)
    # Only the sorts of gap that an example corrects are open to change, so that examples in one
    # script leave the others alone.
    disputed = np.zeros(size, np.bool_)
    disputed[features[first != wanted, classifier.SORT_OF_GAP]] = True
    return partial(classifier.revise, table, weights, disputed)


def _lexicon(counts: WordCounts, word_keys: Codes, example_keys: Codes, level: AtomType) -> Rows:
    """Tabulate the corpus's words, their affixes and symbols. Leave room for the examples."""
    starts = ints(counts.words.bounds[:-1])
    stops = ints(counts.words.bounds[1:])
    affixes = np.minimum(stops - starts - 1, runs.LONGEST_AFFIX)
    symbols = np.union1d(word_keys, example_keys).astype(np.int32)
    room = len(starts) + 2 * int(affixes.sum()) + len(symbols) + len(example_keys)
    table = empty_table(room, runs.COLUMNS)
    runs.add_runs(table, runs.IN_CORPUS, word_keys, starts, stops, ints(counts.counts))
    for length in range(1, runs.LONGEST_AFFIX + 1):
        heads = starts[affixes >= length]
        tails = stops[affixes >= length]
        once = np.ones(len(heads), np.int64)
        runs.add_runs(table, runs.AS_PREFIX, word_keys, heads, heads + length, once)
        runs.add_runs(table, runs.AS_SUFFIX, word_keys, tails - length, tails, once)
    if level is Token:
        places = np.arange(len(symbols))
        kinds = ints([_kind(chr(key)) for key in symbols.tolist()])
        runs.add_runs(table, runs.KIND, symbols, places, places + 1, kinds)
    return table


def _kind(character: str) -> int:
    """Number a character's script or Unicode category, and whether it is a numeral."""
    category = unicodedata.category(character)[0]
    script = unicodedata.name(character, "").partition(" ")[0] if category in "LM" else category
    return crc32(f"{script} {character.isnumeric()}".encode()) & LOW_31


def _features(
    table: Rows, keys: Codes, first: Flags, wanted: Flags, free: Flags, size: int
) -> Codes:
    """Add the examples' words to the table, and describe each free gap.

    A stretch is described without its own words, since new text will not be among the examples.
    """

    def count_words(part: slice, by: int) -> None:
        starts, stops = token_spans(wanted[part])
        runs.add_runs(table, runs.IN_EXAMPLES, keys[part], starts, stops, np.full(len(stops), by))

    count_words(slice(None), 1)
    features = np.empty((free.sum(), len(classifier.TEMPLATES)), np.int32)
    row = 0
    for start, stop in pairwise([0, *token_spans(first & ~free)[1].tolist()]):
        part = slice(start, stop)
        gaps = free[part].nonzero()[0]
        if len(gaps):
            count_words(part, -1)
            classifier.describe(
                table, keys[part], first[part], wanted[part], gaps, size, features[row:]
            )
            count_words(part, 1)
            row += len(gaps)
    return features

"""Clues that a gap is a boundary: first from n-grams of symbols, and then from candidate words.

The text's lines are pieces. A clue has a value for each of their `free` gaps, or one for all.
"""

import unicodedata
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from atomese.atoms.types import Token
from atomese.learning.words.word_counts import Fingerprints, token_spans
from atomese.statistics.profiles.blended import USUAL_BRANCHING, own_profiles, shannon_entropy
from atomese.support.arrays import Codes, Flags, Floats, Ints, group, ints
from atomese.text.encoded import Encoded

Clues: TypeAlias = Iterator[tuple[str, Any]]

_LONGEST_CONTEXT = 6
_HABIT_PRIOR = 10  # In gaps.
_MOST_HABIT = 3  # In log-odds.


def symbol_entropy(codes: Codes) -> float:
    """Return the bits that one symbol carries, out of context."""
    return shannon_entropy(np.bincount(codes))


def symbol_clues(text: Encoded, free: Flags) -> Clues:
    """Yield what the n-grams on each side say."""
    profiles = own_profiles(text, _LONGEST_CONTEXT)
    ends = text.line_ends()
    ahead = profiles["forward"]
    behind = {name: np.roll(clue, -1) for name, clue in profiles["backward"].items()}  # By gap.
    after = ahead["blended_branching"]
    before = behind["blended_branching"]
    cohesion = np.where(free, ahead["cohesion"] + behind["cohesion"], 0) / 2
    relative = {
        "branching after": after,
        "branching before": before,
        "rise after": after - np.roll(np.where(ends, USUAL_BRANCHING, after), 1),
        "rise before": before - np.roll(np.where(ends, USUAL_BRANCHING, before), -1),
        "ends pieces": ahead["ending"],
        "starts pieces": behind["ending"],
        "cohesion": cohesion - (np.roll(cohesion, 1) + np.roll(cohesion, -1)) / 2,
    }
    for name, clue in relative.items():
        yield name, clue[free] - clue[free].mean()
    yield "after first", np.roll(ends, 1)[free]
    yield "before last", np.roll(ends, -1)[free]
    yield "symbol bits", np.log(np.clip(symbol_entropy(text.codes), 4, 10))
    yield "constant", 1.0


def word_clues(text: Encoded, free: Flags, cuts: Flags, fingerprints: Fingerprints) -> Clues:
    """Yield what a segmentation says about the two words that a cut at each free gap would part."""
    starts, stops = token_spans(cuts)
    gaps = free.nonzero()[0] + 1
    cut = cuts[free]
    token = cuts.cumsum()[free]
    begin = starts[token - cut]
    end = stops[token]
    words = fingerprints(starts, stops)
    pairs = fingerprints(starts[:-1], stops[1:])[free[stops[:-1] - 1]]

    def count(among: Ints, keys: Ints) -> Ints:
        found = group(np.concatenate([among, keys]))
        counts = np.bincount(found.ids[: len(among)], minlength=len(found.counts))
        return counts[found.ids[len(among) :]]

    whole = fingerprints(begin, end)
    as_word = count(words, whole) - ~cut
    together = as_word + count(pairs, whole) + ~cut
    left = count(words, fingerprints(begin, gaps)) - cut
    right = count(words, fingerprints(gaps, end)) - cut
    chance = (left + as_word + 0.5) * (right + as_word + 0.5) / len(words)
    usual_length = len(cuts) / len(words)
    yield "cut now", cut
    yield "together", np.log(np.maximum(together, 1))
    yield "association", np.log(np.maximum(together, 1) / chance)
    apart = np.maximum(left, right) + as_word + 1 - together
    yield "inseparable", np.log(np.maximum(together / (np.maximum(apart, 0) * 4 + 2), 1))
    yield "both known", (left > 0) & (right > 0)
    yield "whole length", np.log((end - begin) / usual_length)
    yield "shorter length", np.log(np.minimum(gaps - begin, end - gaps) / usual_length)
    scripts = _scripts(text)
    before = scripts[free]
    after = np.roll(scripts, -1)[free]
    yield "script change", before != after
    yield "script habit", _habit(group(before << 31 | after).ids, cut)
    yield "symbol habit", _habit(text.codes[free], cut) + _habit(np.roll(text.codes, -1)[free], cut)
    yield "constant", 1.0


def _habit(kinds: Codes, cut: Flags) -> Floats:
    """Tell, in log-odds, how much more often than usual the other gaps of a gap's kind are cut."""
    usual = (cut.sum() + 1) / (len(cut) + 2)
    others = np.bincount(kinds)[kinds] - 1
    cuts = np.bincount(kinds, cut)[kinds] - cut
    odds = (cuts + _HABIT_PRIOR * usual) / (others - cuts + _HABIT_PRIOR * (1 - usual))
    return np.asarray(np.log(odds * (1 - usual) / usual).clip(-_MOST_HABIT, _MOST_HABIT))


def _scripts(text: Encoded) -> Ints:
    """Number scripts by the start of Unicode's names, which tells HIRAGANA from KATAKANA."""
    names = [unicodedata.name(s, "")[:3] if text.level is Token else "" for s in text.alphabet]
    return ints(np.unique(names, return_inverse=True)[1])[text.codes]

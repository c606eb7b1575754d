"""Whether a text separates its words, and which of its words own the period after them."""

from collections import Counter, defaultdict
from math import log

import numpy as np
import regex

from atomese.learning.words.cutting.unicode_rules import CASED, DIGIT, SPACE, Rules, kind_of
from atomese.learning.words.model_atoms import words_of
from atomese.learning.words.training.clues import symbol_entropy
from atomese.learning.words.word_counts import spans_of, token_spans
from atomese.support.arrays import Flags, Ints
from atomese.text.encoded import Encoded

# Symbols times their entropy. A word has 15 to 30 bits on average, and a phrase over 100.
_MEAN_WORD_BITS, _PHRASE_BITS = 55, 100


def _stretches(members: Flags, ends: Flags) -> Ints:
    """Return the length of each run of members within a line."""
    starts, stops = token_spans(ends | (members != np.roll(members, -1)))
    return (stops - starts)[members[starts]]


def _overlap(text: Encoded, some: Flags, others: Flags) -> float:
    """Tell, from 0 to 1, how alike the symbols at two sets of positions are."""
    shares = (np.bincount(text.codes, places) / places.sum() for places in (some, others))
    return float(np.minimum(*shares).sum())


def find_separator(text: Encoded, rules: Rules) -> str | None:
    """Return the symbol that parts a folded text into stretches as short as words, if any.

    That is white space, or else one of the commonest symbols, if it avoids itself and line edges,
    and is followed by what starts lines.
    """
    kinds, ends = rules.kinds(text), text.line_ends()
    letters, spaces = kinds < DIGIT, kinds == SPACE
    counts, lines = np.bincount(text.codes), len(text.bounds) - 1
    if not letters.any():
        letters = ~spaces
    bits = max(symbol_entropy(text.codes[letters]), 1)

    def parts_words(separators: Flags) -> bool:
        chunks, runs = len(_stretches(~separators, ends)), _stretches(letters & ~separators, ends)
        in_phrases = runs[runs * bits > _PHRASE_BITS].sum()
        return bool(
            chunks >= 1.25 * lines
            and runs.sum() * bits < _MEAN_WORD_BITS * chunks
            and in_phrases <= 0.2 * runs.sum()
        )

    if spaces.any() and parts_words(spaces):
        return text.alphabet[int(np.bincount(text.codes[spaces]).argmax())]
    for code in np.argsort(-counts, kind="stable")[:3].tolist():
        there, symbol = text.codes == code, text.alphabet[int(code)]
        misplaced = np.sum(there & (ends | np.roll(ends | there, 1)))
        if kind_of(symbol) > DIGIT:
            least = 100 if regex.match(r"\p{Terminal_Punctuation}", symbol) else 4
            separates = counts[code] >= least and misplaced <= 0.05 * counts[code] + lines
        else:  # Many letters never double, so a letter has more to prove.
            separates = (
                there.mean() * lines > 20
                and misplaced < 0.002 * there.mean() * (counts[code] + 2 * lines)
                and _overlap(text, np.roll(there, 1), np.roll(ends, 1)) > 0.5
            )
        if separates and parts_words(there | spaces):
            return symbol
    return None


def has_foreign_words(text: Encoded, rules: Rules) -> bool:
    """Tell whether cased letters come as separate words, amid a script that has no case.

    Where the rules already say so, only a good amount of unspaced cased text says otherwise.
    """
    kinds = rules.kinds(text)
    runs, letters = _stretches(kinds == CASED, text.line_ends()), np.sum(kinds <= CASED)
    unspaced = runs.sum() > max(10 * len(runs), 0.05 * letters, 1000 * rules.foreign_words)
    return not unspaced and (rules.foreign_words or bool(runs.sum() < 0.8 * letters))


def find_abbreviations(text: Encoded, rules: Rules) -> list[str]:
    """List short words that nearly always have a period, after which no usual sentence starts."""
    starts, stops = token_spans(rules.layout(text).cuts)
    spaces = rules.kinds(text)[starts] == SPACE
    starts, stops = starts[~spaces], stops[~spaces]
    tokens = words_of(spans_of(text, starts, stops))
    last = np.diff(text.bounds.searchsorted(stops), append=len(text) + 2) > 0  # Of its line.
    counts, followers = Counter(tokens), defaultdict[str, list[str | None]](list)
    for i in (np.flatnonzero(stops[:-1] == starts[1:]) + 1).tolist():
        if tokens[i] == "." and not last[i - 1]:
            followers[tokens[i - 1]].append(None if last[i] else tokens[i + 1])
    openers = Counter(word for after in followers.values() for word in set(after))
    openers.update(tokens[i] for i in np.flatnonzero(np.roll(last, 1)).tolist())
    rate = openers.total() / max(len(tokens), 1)

    def opens_sentences(word: str | None) -> float:
        return 2.0 if word is None else log((openers[word] - 0.5) / (counts[word] * rate + 0.5))

    return [
        word + "."
        for word, after in followers.items()
        if kind_of(word[-1]) == CASED
        and max(map(len, word.split("."))) <= 4
        and len(after) >= max(0.7 * counts[word], 1 if "." in word else 3)
        and (("." in word and len(word) <= 3) or sum(map(opens_sentences, after)) < 0)
    ]

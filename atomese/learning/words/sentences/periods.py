"""Whether a period ends a sentence, judged from the words on both sides of it.

A word is either ordinary, and its period ends a sentence, or an abbreviation, whose period seldom
does. Bayes' rule weighs the two by the word's length, by how often it has a period, and by what
follows that period. The first two clues are those of Kiss and Strunk's Punkt (2006).

The constants are round prior guesses, which a text's own counts soon outweigh. They were checked
on the corpora in docs/explanation/words.md.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from math import exp, lgamma, log, sqrt

from atomese.learning.words.sentences.usage import (
    SEQUELS,
    Usage,
    Use,
    last_word,
    opening_share,
    sequel,
    spelling,
    usage_in,
)

_DOTTED = re.compile(r"(?<!\S)\S*\.")

# The log-odds that a word of 1, 2, ... letters before a period is an abbreviation.
_BY_LENGTH = (0.5, -2.7, -4.3, -5.5, -7.0, -8.0, -9.0)
_FOR_A_CAPITAL, _FOR_ALL_CAPITALS = 1.2, -2.0
_FOR_AN_ODD_ENDING = 2.0  # No word without a period ends in its last two letters, as with `Blvd`.
_INITIAL = 4.0  # For `K.` and `e.g.`, whatever their counts.

# Beta priors, as counts with and without a period. A few ordinary words nearly always end a
# sentence, as verbs do in Turkish, so a period alone never proves an abbreviation.
_ORDINARY, _FINAL, _ABBREVIATED = (0.5, 5.0), (2.0, 0.7), (2.0, 0.3)
_SHARE_OF_FINAL = 0.02

# The shares of the SEQUELS after a sentence, and after an abbreviation inside one.
_AFTER_END = dict(zip(SEQUELS, (0.001, 0.004, 0.025, 0.17, 0.7, 0.1), strict=True))
_AFTER_ABBREVIATION = dict(zip(SEQUELS, (0.1, 0.25, 0.15, 0.33, 0.04, 0.13), strict=True))
_ABBREVIATION_ENDS = 0.15  # How often an abbreviation is the last word of its sentence.
_USUAL_OPENER_ODDS = 10
_PERIODS_PER_BARE_USE, _SURE_OPENERS = 2, 5
_GOING_ON = Use.THEN_COMMA, Use.THEN_SMALL, Use.THEN_NUMBER, Use.THEN_NAME
_WEIGHT_OF_CORPUS_PRIOR, _WEIGHT_OF_WORD_PRIOR = 50, 2


class Periods:
    """The evidence about periods in a corpus's usage, and the known `abbreviations`."""

    def __init__(self, usage: Usage, abbreviations: set[str]) -> None:
        self._usage, self._abbreviations = usage, abbreviations
        self._numbers = Usage(Counter)
        ends = Counter[Use]()
        for word, uses in usage.items():
            if shape := _number_shape(word):
                self._numbers[shape].update(uses)
            elif len(word) > 4 or uses[Use.BARE] > 3 * _periods(uses):
                ends.update({use: uses[use] for use in SEQUELS if use in uses})
        self._after_end = _shares(ends, _AFTER_END, _WEIGHT_OF_CORPUS_PRIOR)
        self._endings = {word[-2:] for word, uses in usage.items() if uses[Use.BARE]}

    @property
    def small_openings(self) -> float:
        """The share of the corpus's sentences that open with a small letter."""
        return self._after_end[Use.THEN_SMALL]

    def opening_share(self, word: str) -> float:
        return opening_share(self._usage.get(spelling(word), Counter()))

    def abbreviations(self) -> Iterator[str]:
        """Yield the spellings that nearly always have a period, and own it."""
        for word, uses in self._usage.items():
            enough = 1 if "." in word else 2
            is_bound = _periods(uses) >= max(enough, _PERIODS_PER_BARE_USE * uses[Use.BARE])
            # A token is for good, so a long word must also be seen inside a sentence.
            is_plausible = len(word) <= 4 or "." in word or any(uses[use] for use in _GOING_ON)
            if is_bound and is_plausible and self._abbreviation_odds(word, uses) > 0:
                yield word

    def only_opens(self, word: str) -> bool:
        """Tell whether a word is common, and has a capital mostly where it opens a sentence."""
        uses = self._usage.get(spelling(word), Counter())
        return uses[Use.OPENING] >= max(uses[Use.CAPITAL], 3) <= uses[Use.SMALL]

    def ends_sentence(self, word: str, following: str) -> bool:
        """Judge the period between two words."""
        kind = sequel(following, self._usage)
        ending, going_on = self._chances(word, kind)
        if kind is Use.THEN_OPENER:  # A doubtful one, such as `Green`, may be a name after all.
            share = self.opening_share(following)
            going_on *= max(_USUAL_OPENER_ODDS * (1 - share) / share, 0.5)
            going_on += self._chances(word, Use.THEN_NAME)[1] * (1 - share) ** 2
        return ending > going_on

    def _chances(self, word: str, kind: Use) -> tuple[float, float]:
        """Return how likely this kind of word is to follow in a new sentence, and in the same."""
        name = spelling(word)
        shape = _number_shape(name)
        uses = (self._numbers if shape else self._usage).get(shape or name, Counter()).copy()
        uses[kind] = max(uses[kind] - 1, 0)  # One of them may be the very one being judged.
        least = _BY_LENGTH[min(len(name), len(_BY_LENGTH)) - 1] - 1
        abbreviated = 1 / (1 + exp(-max(self._abbreviation_odds(word, uses), least)))

        periods, after_end = _periods(uses), self._after_end
        ends = min(uses[Use.THEN_OPENER] / after_end[Use.THEN_OPENER], periods)
        # Ordinals show in how seldom a usual first word follows, if the script has capitals.
        if shape and after_end[Use.THEN_OPENER] > _AFTER_END[Use.THEN_OPENER] / 3:
            abbreviated = max(abbreviated, (periods - ends - sqrt(periods)) / (periods + 1))
        if word.isupper() and len(word) == 1:  # As a label or a symbol, it is another word.
            ends, periods, uses = 0, 0, Counter()
        last = (ends + _ABBREVIATION_ENDS * _WEIGHT_OF_WORD_PRIOR) / (
            periods + _WEIGHT_OF_WORD_PRIOR
        )
        inner = Counter({use: max(uses[use] - ends * after_end[use], 0) for use in SEQUELS})
        after_inner = _shares(inner, _AFTER_ABBREVIATION, _WEIGHT_OF_WORD_PRIOR)
        going_on = abbreviated * (1 - last) * after_inner[kind]
        # An ordinary word may double as an abbreviation, as in `No. 5`, or be an ordinal number.
        # Then one sequel is commoner than chance allows.
        expected = periods * after_end[kind]
        if len(name) <= 4 and kind not in (Use.THEN_OPENER, Use.THEN_OTHER):
            going_on += max(uses[kind] - expected - 2.5 * sqrt(expected) - 0.5, 0) / (periods + 1)
        return (1 - abbreviated * (1 - last)) * after_end[kind], going_on

    def _abbreviation_odds(self, word: str, uses: Counter[Use]) -> float:
        """Return the log-odds that a word is an abbreviation, given one more period after it."""
        if spelling(word) in self._abbreviations:
            return _INITIAL
        if any(map(str.isdigit, word)):
            return _BY_LENGTH[3]
        length = max(map(len, unicodedata.normalize("NFD", word).split(".")))
        has_case = word.lower() != word.upper()
        if has_case:
            length = max(map(len, unicodedata.normalize("NFC", word).split(".")))
        if (word.isupper() and length == 1) or ("." in word and length <= 2):
            return _INITIAL
        if not has_case and length > 2:  # No sequel could tell it from a sentence's last word.
            return _BY_LENGTH[-1]
        periods, bare = _periods(uses) + 1, uses[Use.BARE]
        odds = _BY_LENGTH[min(length, len(_BY_LENGTH)) - 1] + _FOR_A_CAPITAL * word.istitle()
        odds += _FOR_ALL_CAPITALS * word.isupper()
        if uses[Use.THEN_OPENER] >= max(_SURE_OPENERS, periods * self._after_end[Use.THEN_OPENER]):
            return odds  # It is followed just as a sentence is, however many periods it has.
        if len(self._endings) > 100 and spelling(word)[-2:] not in self._endings:
            odds += _FOR_AN_ODD_ENDING
        abbreviated = _log_chance((periods, bare), _ABBREVIATED)
        ordinary = _log_chance((periods, bare), _ORDINARY)
        final = _log_chance((periods, bare), _FINAL) + log(_SHARE_OF_FINAL)
        odds += abbreviated - max(ordinary, final)
        seen = tuple(uses[use] for use in SEQUELS)
        after_either = tuple(
            _WEIGHT_OF_WORD_PRIOR
            * (_ABBREVIATION_ENDS * self._after_end[use] + (1 - _ABBREVIATION_ENDS) * share)
            for use, share in _AFTER_ABBREVIATION.items()
        )
        after_end = tuple(_WEIGHT_OF_CORPUS_PRIOR * self._after_end[use] for use in SEQUELS)
        return odds + _log_chance(seen, after_either) - _log_chance(seen, after_end)


def find_abbreviations(lines: Iterable[str]) -> set[str]:
    """Return a text's abbreviations, each with its period, in every case that the text has."""
    text = "\n".join(lines)
    if "." not in text:
        return set()
    found = set(Periods(usage_in(text), set()).abbreviations())
    written = (last_word(chunk[:-1]) for chunk in set(_DOTTED.findall(text)))
    return {word + "." for word in written if spelling(word) in found}


def _number_shape(word: str) -> str:
    """Name the numbers that are counted together, being too many to learn one by one."""
    if word.isdigit():
        return "0" * max(len(word), 2)
    return "roman" if len(word) > 1 and not word.strip("ivx") else ""


def _periods(uses: Counter[Use]) -> int:
    return sum(uses[use] for use in SEQUELS)


def _shares(counts: Counter[Use], prior: dict[Use, float], weight: float) -> dict[Use, float]:
    total = counts.total() + weight
    return {use: (counts[use] + weight * share) / total for use, share in prior.items()}


def _log_chance(counts: tuple[float, ...], prior: tuple[float, ...]) -> float:
    """Return the log-probability of a sequence with these counts, under a Dirichlet prior."""
    each = sum(lgamma(n + a) - lgamma(a) for n, a in zip(counts, prior, strict=True))
    return each + lgamma(sum(prior)) - lgamma(sum(prior) + sum(counts))

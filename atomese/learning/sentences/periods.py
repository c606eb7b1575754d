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
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import exp, lgamma, log, sqrt
from typing import NamedTuple

from atomese.learning.sentences.usage import (
    SEQUELS,
    Usage,
    Use,
    last_word,
    opening_share,
    sequel,
    spelling,
)

_DOTTED = re.compile(r"(?<!\S)\S*\.")
_DOTTED_WITHIN_LINE = re.compile(r"(?<!\S)\S*\.(?=[^\n\w]{0,20}+\w)")

# The log-odds that a word of 1, 2, ... letters before a period is an abbreviation.
_BY_LENGTH = (0.5, -2.7, -4.3, -5.5, -7.0, -8.0, -9.0)
_FOR_A_CAPITAL = 1.2
_FOR_ALL_CAPITALS = -2.0
_FOR_AN_ODD_ENDING = 2.0  # No word without a period ends in its last two letters, as with `Blvd`.
_INITIAL = 4.0  # For `K.` and `e.g.`, whatever their counts.

# Beta priors, as counts with and without a period. A few ordinary words nearly always end a
# sentence, as verbs do in Turkish, so a period alone never proves an abbreviation.
_ORDINARY = (0.5, 5.0)
_FINAL = (2.0, 0.7)
_ABBREVIATED = (2.0, 0.3)
_SHARE_OF_FINAL = 0.02

# The shares of the SEQUELS after a sentence, and after an abbreviation inside one.
_AFTER_END = dict(zip(SEQUELS, (0.001, 0.004, 0.025, 0.17, 0.7, 0.1), strict=True))
_AFTER_ABBREVIATION = dict(zip(SEQUELS, (0.1, 0.25, 0.15, 0.33, 0.04, 0.13), strict=True))
_ABBREVIATION_ENDS = 0.15  # How often an abbreviation is the last word of its sentence.
_USUAL_OPENER_ODDS = 10
_PERIODS_PER_BARE_USE = 2
_SURE_OPENERS = 5
_LONGEST_ABBREVIATION = 4  # A longer word is taken for one only on good evidence.
_GOING_ON = Use.THEN_COMMA, Use.THEN_SMALL, Use.THEN_NUMBER, Use.THEN_NAME
_WEIGHT_OF_CORPUS_PRIOR = 50
_WEIGHT_OF_WORD_PRIOR = 2
_REMEMBERED = 1 << 16

_NO_USES = Counter[Use]()


class _Form(NamedTuple):
    """What a word's spelling says about it. Many words share a form, and so share a verdict."""

    odds: float  # The log-odds of being an abbreviation.
    is_certain: bool  # No count changes those odds.
    has_odd_ending: bool = False


class _Evidence(NamedTuple):
    """All that is known of a word before a period."""

    form: _Form
    sequels: tuple[int, ...]  # How often each of the SEQUELS followed its period.
    bare: int
    length: int
    is_number: bool
    is_capital_letter: bool


class Periods:
    """The evidence about periods in a corpus's usage, and the known `abbreviations`."""

    def __init__(self, usage: Usage, abbreviations: set[str]) -> None:
        self._usage = usage
        self._abbreviations = abbreviations
        self._numbers = Usage(Counter)
        self._mostly_dotted = set()
        ends = dict.fromkeys(SEQUELS, 0.0)
        for word, uses in usage.items():
            shape = _number_shape(word)
            if shape:
                self._numbers[shape].update(uses)
            if uses.keys().isdisjoint(ends):
                continue
            if sum(_sequels(uses)) > uses[Use.BARE]:
                self._mostly_dotted.add(word)
            if not shape and _seems_ordinary(word, uses):
                for use in SEQUELS:
                    ends[use] += uses.get(use, 0)
        self._after_end = _shares(ends, _AFTER_END, _WEIGHT_OF_CORPUS_PRIOR)
        self._endings = {word[-2:] for word, uses in usage.items() if uses[Use.BARE]}
        # A book asks about the same few thousand words again and again.
        remembered = lru_cache(_REMEMBERED)
        self._evidence = remembered(self._find_evidence)
        self._chances = remembered(self._find_chances)
        self._sequel = remembered(lambda word: (sequel(word, usage), self.opening_share(word)))

    @property
    def small_openings(self) -> float:
        """The share of the corpus's sentences that open with a small letter."""
        return self._after_end[Use.THEN_SMALL]

    def opening_share(self, word: str) -> float:
        return opening_share(self._usage.get(spelling(word), _NO_USES))

    def abbreviations(self) -> Iterator[str]:
        """Yield the spellings that nearly always have a period, and own it."""
        for word, uses in self._usage.items():
            sequels = _sequels(uses)
            enough = 1 if "." in word else 2
            if sum(sequels) < max(enough, _PERIODS_PER_BARE_USE * uses[Use.BARE]):
                continue
            # A token is for good, so a long word must also be seen inside a sentence.
            is_plausible = len(word) <= _LONGEST_ABBREVIATION or "." in word or _goes_on(uses)
            if not is_plausible or _only_ends(word, uses):
                continue
            if self._odds(self._form(word), sequels, uses[Use.BARE]) > 0:
                yield word

    def only_opens(self, word: str) -> bool:
        """Tell whether a word is common, and has a capital mostly where it opens a sentence."""
        uses = self._usage.get(spelling(word), _NO_USES)
        enough = max(uses[Use.CAPITAL], 3)
        return uses[Use.OPENING] >= enough and uses[Use.SMALL] >= enough

    def ends_sentence(self, word: str, following: str) -> bool:
        """Judge the period between two words."""
        if len(word) > _LONGEST_ABBREVIATION and word.isalpha() and following[:1].isupper():
            name = spelling(word)
            if name not in self._mostly_dotted and name not in self._abbreviations:
                return True  # Nothing speaks for an abbreviation, so there is nothing to weigh.
        evidence = self._evidence(word)
        kind, share = self._sequel(following)
        ending, going_on = self._chances(evidence, kind)
        if kind is Use.THEN_OPENER:  # A doubtful one, such as `Green`, may be a name after all.
            going_on *= max(_USUAL_OPENER_ODDS * (1 - share) / share, 0.5)
            going_on += self._chances(evidence, Use.THEN_NAME)[1] * (1 - share) ** 2
        return ending > going_on

    def _find_evidence(self, word: str) -> _Evidence:
        name = spelling(word)
        shape = _number_shape(name)
        uses = self._numbers.get(shape, _NO_USES) if shape else self._usage.get(name, _NO_USES)
        form = self._form(word)
        if _only_ends(name, uses):
            form = form._replace(is_certain=True)  # Its many periods show nothing, then.
        return _Evidence(
            form,
            _sequels(uses),
            uses[Use.BARE],
            length=min(len(name), len(_BY_LENGTH)),
            is_number=bool(shape),
            is_capital_letter=word.isupper() and len(word) == 1,
        )

    def _form(self, word: str) -> _Form:
        name = spelling(word)
        if name in self._abbreviations:
            return _Form(_INITIAL, is_certain=True)
        if any(map(str.isdigit, word)):
            return _Form(_BY_LENGTH[3], is_certain=True)
        has_case = word.lower() != word.upper()
        # A syllable of Hangul counts as the letters that it is made of.
        letters = unicodedata.normalize("NFC" if has_case else "NFD", word)
        length = max(map(len, letters.split(".")))
        if (word.isupper() and length == 1) or ("." in word and length <= 2):
            return _Form(_INITIAL, is_certain=True)
        if not has_case and length > 2:  # No sequel could tell it from a sentence's last word.
            return _Form(_BY_LENGTH[-1], is_certain=True)
        odds = _BY_LENGTH[min(length, len(_BY_LENGTH)) - 1]
        if word.istitle():
            odds += _FOR_A_CAPITAL
        if word.isupper():
            odds += _FOR_ALL_CAPITALS
        has_odd_ending = len(self._endings) > 100 and name[-2:] not in self._endings
        return _Form(odds, is_certain=False, has_odd_ending=has_odd_ending)

    def _find_chances(self, word: _Evidence, kind: Use) -> tuple[float, float]:
        """Return how likely this kind of word is to follow in a new sentence, and in the same."""
        after_end = self._after_end
        uses = dict(zip(SEQUELS, word.sequels, strict=True))
        uses[kind] = max(uses[kind] - 1, 0)  # One of them may be the very one being judged.
        odds = self._odds(word.form, tuple(uses.values()), word.bare)
        abbreviated = 1 / (1 + exp(-max(odds, _BY_LENGTH[word.length - 1] - 1)))

        periods = sum(uses.values())
        ends = min(uses[Use.THEN_OPENER] / after_end[Use.THEN_OPENER], periods)
        # Ordinals show in how seldom a usual first word follows, if the script has capitals.
        if word.is_number and after_end[Use.THEN_OPENER] > _AFTER_END[Use.THEN_OPENER] / 3:
            abbreviated = max(abbreviated, (periods - ends - sqrt(periods)) / (periods + 1))
        if word.is_capital_letter:  # As a label or a symbol, it is another word.
            ends = periods = 0
            uses = dict.fromkeys(SEQUELS, 0)
        prior_ends = _ABBREVIATION_ENDS * _WEIGHT_OF_WORD_PRIOR
        last = (ends + prior_ends) / (periods + _WEIGHT_OF_WORD_PRIOR)
        inner = {use: max(count - ends * after_end[use], 0) for use, count in uses.items()}
        after_inner = _shares(inner, _AFTER_ABBREVIATION, _WEIGHT_OF_WORD_PRIOR)
        going_on = abbreviated * (1 - last) * after_inner[kind]
        # An ordinary word may double as an abbreviation, as in `No. 5`, or be an ordinal number.
        # Then one sequel is commoner than chance allows.
        if word.length <= _LONGEST_ABBREVIATION and kind in _GOING_ON:
            expected = periods * after_end[kind]
            going_on += max(uses[kind] - expected - 2.5 * sqrt(expected) - 0.5, 0) / (periods + 1)
        return (1 - abbreviated * (1 - last)) * after_end[kind], going_on

    def _odds(self, form: _Form, sequels: tuple[int, ...], bare: int) -> float:
        """Return the log-odds that a word is an abbreviation, given one more period after it."""
        odds = form.odds
        if form.is_certain:
            return odds
        periods = sum(sequels) + 1
        openers = sequels[SEQUELS.index(Use.THEN_OPENER)]
        if openers >= max(_SURE_OPENERS, periods * self._after_end[Use.THEN_OPENER]):
            return odds  # It is followed just as a sentence is, however many periods it has.
        if form.has_odd_ending:
            odds += _FOR_AN_ODD_ENDING
        abbreviated = _log_chance((periods, bare), _ABBREVIATED)
        ordinary = _log_chance((periods, bare), _ORDINARY)
        final = _log_chance((periods, bare), _FINAL) + log(_SHARE_OF_FINAL)
        odds += abbreviated - max(ordinary, final)
        after_either = [
            _WEIGHT_OF_WORD_PRIOR
            * (_ABBREVIATION_ENDS * self._after_end[use] + (1 - _ABBREVIATION_ENDS) * share)
            for use, share in _AFTER_ABBREVIATION.items()
        ]
        after_end = [_WEIGHT_OF_CORPUS_PRIOR * share for share in self._after_end.values()]
        return odds + _log_chance(sequels, after_either) - _log_chance(sequels, after_end)


def find_abbreviations(lines: Iterable[str], usage: Usage) -> set[str]:
    """Return a text's abbreviations, each with its period, in every case that the text has."""
    found = set(Periods(usage, set()).abbreviations())
    if not found:
        return set()
    text = "\n".join(lines)
    # In a text without capitals, only the line may show that a word ends its sentences.
    found &= {spelling(last_word(chunk[:-1])) for chunk in set(_DOTTED_WITHIN_LINE.findall(text))}
    written = (last_word(chunk[:-1]) for chunk in set(_DOTTED.findall(text)))
    return {word + "." for word in written if spelling(word) in found}


def _number_shape(word: str) -> str:
    """Name the numbers that are counted together, being too many to learn one by one."""
    if word.isdigit():
        return "0" * max(len(word), 2)
    return "roman" if len(word) > 1 and not word.strip("ivx") else ""


def _sequels(uses: Counter[Use]) -> tuple[int, ...]:
    return tuple([uses.get(use, 0) for use in SEQUELS])


def _goes_on(uses: Counter[Use]) -> bool:
    """Tell whether a word's period was ever followed by what rarely opens a sentence."""
    return any(uses[use] for use in _GOING_ON)


def _seems_ordinary(word: str, uses: Counter[Use]) -> bool:
    """Tell whether a word's periods can be trusted to show what follows a sentence."""
    if len(word) > _LONGEST_ABBREVIATION or uses[Use.BARE] > 3 * sum(_sequels(uses)):
        return True
    return _only_ends(word, uses)


def _only_ends(word: str, uses: Counter[Use]) -> bool:
    """Tell whether a word has small letters, and no sentence was seen to go on past its period."""
    is_small = uses[Use.SMALL] >= sum(_sequels(uses)) > 0
    return len(word) > 2 and "." not in word and is_small and not _goes_on(uses)


def _shares(counts: dict[Use, float], prior: dict[Use, float], weight: float) -> dict[Use, float]:
    total = sum(counts.values()) + weight
    return {use: (counts[use] + weight * share) / total for use, share in prior.items()}


def _log_chance(counts: Sequence[int], prior: Sequence[float]) -> float:
    """Return the log-probability of a sequence with these counts, under a Dirichlet prior."""
    weight = sum(prior)
    chance = lgamma(weight) - lgamma(weight + sum(counts))
    for count, share in zip(counts, prior, strict=True):
        if count:
            chance += lgamma(count + share) - lgamma(share)
    return chance

"""Finding the names, nouns and pronouns of a text, with no list of words."""

import re
from typing import NamedTuple

import numpy as np

from atomese.learning.pronouns.text import Text, log_lift, rate_elsewhere, totals
from atomese.support.arrays import Flags, Floats, Ints, numbered

# These thresholds are round numbers, which were tried on the books that fitted the weights.
_COMMON = 1 / 2000  # The share of the text from which a word can start the class of determiners.
_SELDOM_BEFORE_MARK = 0.04
_SELDOM_BEFORE_PRONOUN = 0.3  # As a multiple of what is usual.
_DETERMINER_LIKENESS = 0.15
_NOUN_SHARE = 0.1  # A noun follows a determiner at least this often.
_ABBREVIATION_SHARE = 0.9
_CLITIC = re.compile(r"['’]\w{1,2}$")


class Mentions(NamedTuple):
    """What a pronoun may point back to, in the order of the text."""

    positions: Ints  # Of a name of several words, the last.
    entities: Ints  # Mentions that are spelled alike have one number.
    first_words: Ints  # Numbers what "Mrs Weston" shares with every other "Mrs".
    labels: list[str]
    is_name: Flags
    is_pronoun: Flags
    is_subject: Flags  # A pronoun of a form that often starts a clause.
    chances: Floats  # That it is a mention at all.
    clues: dict[str, Floats]  # What makes a mention likely, wherever the pronoun is.


def find_mentions(text: Text) -> Mentions:
    """List every name and pronoun, and each word that looks like a noun."""
    everywhere = np.arange(len(text.words))
    in_name = _name_words(text)
    continues = in_name & np.roll(in_name, 1) & ~text.starts_sentence
    ends_name = in_name & ~np.roll(continues, -1)
    name_starts = np.maximum.accumulate(np.where(continues, 0, everywhere))

    determined = _follows_determiner(text)
    noun_shares = (totals(text.words, determined) + determined.mean()) / (totals(text.words) + 1)
    in_phrase = determined
    for _ in range(2):  # Up to two words, such as adjectives, may come between.
        in_phrase = determined | (np.roll(in_phrase, 1) & text.follows_word)
    is_noun = in_phrase & text.is_word & ~in_name & ~text.is_pronoun & (noun_shares > _NOUN_SHARE)
    determiners = np.maximum.accumulate(np.where(determined, everywhere - 1, 0))
    has_determiner = is_noun | (in_name & determined[name_starts])
    phrase_starts = np.where(has_determiner, determiners, name_starts)

    at = np.flatnonzero(ends_name | is_noun | text.is_pronoun)
    labels = [
        _label(text.written[start : end + 1])
        for start, end in zip(name_starts[at].tolist(), at.tolist(), strict=True)
    ]
    is_name = in_name[at]
    entities = numbered(zip(map(str.casefold, labels), is_name.tolist(), strict=True))[1]
    first_words = numbered(_CLITIC.sub("", label.casefold().split(" ")[0]) for label in labels)[1]
    is_one_word_name = is_name & (name_starts[at] == at)
    is_pronoun = text.is_pronoun[at]
    is_subject = _subject_pronouns(text)

    in_subjects_place = log_lift(text.previous, is_subject)[phrase_starts[at]]
    person_likeness = np.zeros(len(at))
    person_likeness[~is_pronoun] = log_lift(text.following[at][~is_pronoun], is_name[~is_pronoun])
    clues = {
        "name": is_name,
        "pronoun": is_pronoun,
        "subject pronoun": is_subject[at],
        "followed as a subject is": _followed_like(text, is_subject)[at] * ~is_pronoun,
        "followed as a name is": person_likeness,
        "often in a subject's place": _typical(entities, in_subjects_place) * ~is_pronoun,
        "often after a determiner": np.log(np.where(is_noun, noun_shares, 1))[at],
        "frequent noun": np.log(totals(entities)) * is_noun[at],
        "owned by a pronoun": (is_noun & text.is_pronoun[phrase_starts])[at],
    }
    chances = np.where(is_one_word_name, _chance_of_name(text)[at], 1)
    numeric = {name: np.asarray(clue, np.float64) for name, clue in clues.items()}
    return Mentions(
        at, entities, first_words, labels, is_name, is_pronoun, is_subject[at], chances, numeric
    )


def _name_words(text: Text) -> Flags:
    """Mark the capitals that the start of a clause does not explain, and a title's period."""
    capitals_inside = totals(text.words, text.capitalised & text.follows_word)
    lowercase = totals(text.words, ~text.capitalised)
    # A capital inside a clause needs little support from the word's other occurrences.
    enough = np.where(text.follows_word, 0.1, 0.5) * lowercase
    could_be = text.capitalised & ~text.is_pronoun
    attested = could_be & (capitals_inside > enough)
    # A word that only ever starts a clause may be a name, but not the start of one: "Hence Emma".
    in_name = attested | (could_be & (lowercase == 0) & ~np.roll(attested, -1))

    is_period = text.by_word(".".__eq__) & ~np.roll(text.starts_sentence, -1)
    abbreviates = rate_elsewhere(text.previous, is_period, 0, 0.1) > _ABBREVIATION_SHARE
    joins_names = is_period & abbreviates & np.roll(in_name, 1) & np.roll(in_name, -1)
    marked: Flags = in_name | joins_names
    return marked


def _chance_of_name(text: Text) -> Floats:
    """Tell how far a capital can be trusted. That is fully, if the word is also seen in mid-clause.

    For any other word it is the share of capitals among the rare words in the middle of clauses.
    """
    rare_inside = text.follows_word & text.is_word & (totals(text.words) == 1)
    chance = (np.count_nonzero(rare_inside & text.capitalised) + 1) / (rare_inside.sum() + 1)
    return np.where(totals(text.words, text.follows_word) == 0, chance, 1)


def _follows_determiner(text: Text) -> Flags:
    """Mark each word that comes after one of an induced class: determiners and adjectives.

    The class starts from the commonest word that hardly ever comes before a mark or a pronoun, as
    the English "the". Another word joins it if much of what follows it also follows that one.
    """
    previous = text.previous
    before_mark = rate_elsewhere(previous, ~text.is_word, float((~text.is_word).mean()))
    could_start = (
        text.follows_word
        & (totals(previous) > _COMMON * len(previous))
        & (before_mark < _SELDOM_BEFORE_MARK)
        & (log_lift(previous, text.is_pronoun) < np.log(_SELDOM_BEFORE_PRONOUN))
    )
    if not could_start.any():
        return np.zeros(len(previous), np.bool_)
    follows_first = previous == np.bincount(previous[could_start]).argmax()
    likeness = _typical(previous, rate_elsewhere(text.words, follows_first, 0, 1))
    in_class: Flags = likeness > _DETERMINER_LIKENESS * likeness[follows_first].max()
    in_class &= text.follows_word
    return in_class


def _subject_pronouns(text: Text) -> Flags:
    """Mark the pronouns of the forms that start a clause more often than pronouns do."""
    starts_clause = ~text.follows_word
    shares = totals(text.words, starts_clause) / totals(text.words)
    often: Flags = shares >= starts_clause[text.is_pronoun].mean()
    often &= text.is_pronoun
    return often


def _followed_like(text: Text, examples: Flags) -> Floats:
    """Tell how typical of the examples each position's next word is. A rare word's ending helps."""
    endings = numbered(word[-2:] for word in text.lowercased)[1][text.following]
    by_ending = rate_elsewhere(endings, examples, float(examples.mean()))
    return log_lift(text.following, examples, by_ending)


def _typical(keys: Ints, values: Floats) -> Floats:
    """Give each entry the mean value of its key, drawn toward 0 as by two more entries."""
    return totals(keys, values) / (totals(keys) + 2)


def _label(words: list[str]) -> str:
    """Spell a mention, without an ending such as that of "Emma's"."""
    return _CLITIC.sub("", " ".join(words).replace(" .", "."))

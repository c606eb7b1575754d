"""How a text writes each word: with which case, with a period or not, and what follows that."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from itertools import compress, islice

import regex

TERMINALS = r"\p{Sentence_Terminal}…"

# Of a longer text, this many characters are counted, in windows that are evenly spread.
_COUNTED_CHARACTERS = 1 << 23
_WINDOW = 1 << 16
# Bounds on `opening_share`, which is 0.5 for an unknown word.
_LIKELY_NAME = 0.4
_LIKELY_OPENER = 0.7
_TERMINAL = regex.compile(f"[{TERMINALS}]")
_CHUNK = regex.compile(r"(\W*+)((?:\W*+\w++)*+)(\W*+)")  # Marks, a word, and marks.
_LAST_WORD = regex.compile(r"(?r)\w+(?:[.'’]\w+)*")
_FIRST_WORD = regex.compile(r"\p{Lu}\.|[^\W_]+")  # An initial keeps its period.
_QUOTE = regex.compile(r"\p{Quotation_Mark}")


class Use(StrEnum):
    """The names of the ConceptNodes in UsageLinks."""

    SMALL = "small"
    CAPITAL = "capital inside a sentence"
    OPENING = "capital after a terminal"
    BARE = "no period"
    THEN_COMMA = "period, then a comma"
    THEN_SMALL = "period, then a small letter"
    THEN_NUMBER = "period, then a number"
    THEN_NAME = "period, then a name"
    THEN_OPENER = "period, then a usual first word"
    THEN_OTHER = "period, then something else"


SEQUELS = tuple(use for use in Use if use.startswith("period"))

Usage = defaultdict[str, Counter[Use]]


def spelling(word: str) -> str:
    """Fold a word so that it equals its Word's name folded likewise, whatever the settings."""
    if word.isascii():
        return word.lower().removesuffix(".")
    folded = unicodedata.normalize("NFC", word).casefold().removesuffix(".")
    return folded.replace("i\u0307", "i").replace("\u0131", "i")


def last_word(text: str) -> str:
    """Return the word at the very end of a text, with its inner periods, or an empty string."""
    plain = text.rpartition(" ")[2]
    if plain.isalpha():
        return plain
    found = _LAST_WORD.match(text)
    return found[0].strip("_") if found else ""


def first_word(text: str) -> str:
    found = _FIRST_WORD.search(text)
    return found[0] if found else ""


def opening_share(uses: Counter[Use]) -> float:
    """Estimate how often a word that has a capital owes it to the start of a sentence."""
    # Names open sentences too, so openings count only as far as the word is also seen small.
    opening = min(uses[Use.OPENING], 10 * uses[Use.SMALL]) + min(uses[Use.SMALL], 4) / 2
    return (opening + 0.25) / (opening + uses[Use.CAPITAL] + 0.5)


def sequel(word: str, usage: Usage) -> Use:
    """Tell what kind of word it is that follows a period."""
    if word[:1].islower():
        return Use.THEN_SMALL
    if word[:1].isdigit():
        return Use.THEN_NUMBER
    if not word[:1].isupper():
        return Use.THEN_OTHER
    share = opening_share(usage.get(spelling(word), Counter()))
    if share < _LIKELY_NAME or word.endswith("."):
        return Use.THEN_NAME
    return Use.THEN_OPENER if share > _LIKELY_OPENER else Use.THEN_OTHER


def usage_in(lines: Sequence[str]) -> Usage:
    """Count the uses of each spelling. A line break is a space, so wrapping changes nothing."""
    usage = Usage(Counter)
    text = "\n".join(lines)
    if "." not in text:
        return usage
    if len(text) > _COUNTED_CHARACTERS:
        step = len(text) * _WINDOW // _COUNTED_CHARACTERS
        text = "\n".join(text[at : at + _WINDOW] for at in range(0, len(text), step))
    chunks = text.split()
    counts = Counter(chunks)
    stopped = {chunk for chunk in counts if not chunk[-1].isalnum() and chunk[-1] != ","}
    pairs = zip(chunks, islice(chunks, 1, None), strict=False)
    after_marks = Counter(compress(pairs, map(stopped.__contains__, chunks)))
    inside = counts.copy()
    for (_, following), count in after_marks.items():
        inside[following] -= count
    inside.subtract(chunks[:1])

    periods = {}
    for chunk, count in counts.items():
        before, word, after = _parts(chunk)
        if word[:1].islower():
            usage[spelling(first_word(word))][Use.SMALL] += count
        elif word[:1].isupper() and not before:
            usage[spelling(first_word(word))][Use.CAPITAL] += inside[chunk]
        last = spelling(last_word(word))
        if not after.startswith("."):
            usage[last][Use.BARE] += count
        elif after[1:2] in (",", ";", ":"):
            usage[last][Use.THEN_COMMA] += count
        elif not after.startswith(".."):
            periods[chunk] = last

    dotted = Counter[str]()
    for chunk, last in periods.items():
        dotted[last] += counts[chunk]
    for (chunk, following), count in after_marks.items():
        last = periods.get(chunk, "")
        word = first_word(following)
        # What follows a possible abbreviation, such as a title, may open nothing.
        doubtful = 0 < len(last) < 5 and dotted[last] > usage[last][Use.BARE]
        if word[:1].isupper() and not doubtful and _TERMINAL.search(_parts(chunk)[2]):
            usage[spelling(word)][Use.OPENING] += count
    for (chunk, following), count in after_marks.items():
        if chunk in periods:
            word = first_word(following)
            # A quotation seldom opens or closes between a title and its name. In a short text,
            # that may be the only sign of which words open sentences.
            at_quotation = _QUOTE.match(following) or _QUOTE.search(_parts(chunk)[2])
            opens = at_quotation and word[:1].isupper()
            usage[periods[chunk]][Use.THEN_OPENER if opens else sequel(word, usage)] += count
    return usage


def _parts(chunk: str) -> Sequence[str]:
    if chunk.isalnum():
        return "", chunk, ""
    found = _CHUNK.match(chunk)
    assert found
    return found.groups() if found[2] else ("", "", chunk)

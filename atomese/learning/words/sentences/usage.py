"""How a text writes each word: with which case, with a period or not, and what follows that."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from itertools import compress, islice

import numpy as np
import regex

from atomese.atoms.access import Store
from atomese.atoms.types import ConceptNode, Link, Word, library_type
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import ints

UsageLink = library_type(
    Link, "UsageLink", "UsageLink(word, use): counts one way in which a text wrote a Word."
)

TERMINALS = r"\p{Sentence_Terminal}…"

_COUNTED_CHARACTERS, _WINDOW = 1 << 23, 1 << 16
_LIKELY_NAME, _LIKELY_OPENER = 0.4, 0.7  # Bounds on `opening_share`; an unknown word has 0.5.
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
    folded = unicodedata.normalize("NFC", word).casefold().removesuffix(".")
    return folded.replace("i\u0307", "i").replace("\u0131", "i")


def last_word(text: str) -> str:
    """Return the word at the very end of a text, with its inner periods, or an empty string."""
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


def usage_in(text: str) -> Usage:
    """Count the uses of each spelling. A line break is a space, so wrapping changes nothing."""
    chunks, usage = text.split(), Usage(Counter)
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
        last, word = periods.get(chunk, ""), first_word(following)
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


def count_usage(space: AtomSpace, lines: Sequence[str]) -> None:
    """Add a text's uses to the Words that the space has. Call this under `writing`."""
    text = "\n".join(lines)
    if "." not in text:
        return
    if len(text) > _COUNTED_CHARACTERS:
        step = len(text) * _WINDOW // _COUNTED_CHARACTERS
        text = "\n".join(text[at : at + _WINDOW] for at in range(0, len(text), step))
    store, usage = space._store, usage_in(text)
    words = store.ids([Word._code])
    atoms = dict(zip(map(spelling, store.names(words)), words.tolist(), strict=True))
    for use in Use:
        rows = [(atoms[w], uses[use]) for w, uses in usage.items() if uses[use] and w in atoms]
        if rows:
            members, counts = ints(rows).T
            concept = np.full(len(rows), store.add_node(ConceptNode._code, use.value))
            links = store.add_links(UsageLink._code, np.column_stack([members, concept]))
            store.increment(links, ints(counts))


def read_usage(store: Store) -> Usage:
    """Read the counts back. Call this under `reading`."""
    usage, links = Usage(Counter), store.ids([UsageLink._code])
    links = links[store.arities(links) == 2]
    links = links[store.types(store.member(links, 0)) == Word._code]
    for use in Use:
        ours = links[store.member(links, 1) == store.find_node(ConceptNode._code, use.value)]
        names = store.names(store.member(ours, 0))
        for name, count in zip(names, store.counts(ours).tolist(), strict=True):
            usage[spelling(name)][use] += count
    return usage

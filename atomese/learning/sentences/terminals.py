"""Which terminal marks end a sentence, and what trails them."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex

from atomese.corpora.reading import UNSPACED
from atomese.learning.sentences.line_breaks import block_ends
from atomese.learning.sentences.list_markers import MARKER, comes_next
from atomese.learning.sentences.periods import Periods
from atomese.learning.sentences.usage import TERMINALS, first_word, last_word, usage_in

_REACH = 60  # How far from a mark a word is sought, which keeps the time linear.
_LONGEST_LABEL = 15
_CARELESS = 0.07  # With this share of small letters after periods, a small letter proves nothing.

_ENTITY = r"&(?:\#39|\#34|quot);"
_NOTE = r"\[[^\[\]\n]{1,20}\]|[⁰¹²³⁴-⁹†‡]"
_ENDING = regex.compile(
    rf"""
    (?P<marks> [{TERMINALS}]++ (?: \s++[.…](?!\w) )*+ )
    (?P<trail> (?:
        [\p{{Pe}}\p{{M}}\u200d-\u200f] | [’”»›] | {_NOTE} | [{TERMINALS}]
        | (?: [\p{{Quotation_Mark}}*_--\p{{Ps}}] | {_ENTITY} )++ (?! \w )
        | (?<= [。！？] ) \s++ [\p{{Pe}}’”]                 # Unspaced text wraps anywhere.
        | \s++ [\p{{Pe}}\p{{Pf}}]++ (?! \w )               # French sets a space before these.
        | \s*+ (?: [:;=]-?[()DP] | \p{{Extended_Pictographic}} [\p{{So}}\p{{Sk}}\p{{M}}\u200d]*+ )
          (?! \S )
    )*+ )
    (?P<gap> \s++ | (?: --++ | — ) (?: ["'”’]*+ \s++ )? | )
    """,
    regex.VERBOSE | regex.V1,
)
_CONTINUATION = regex.compile(r"[\"'`]*[\p{Terminal_Punctuation}\p{Pe}](?![.\d])")
_BRACKETED = re.compile(r"\([^()]{1,150}\)|\[[^\[\]]{1,150}\]|（[^（）]{1,80}）|《[^《》]{1,80}》")
# Most endings are as plain as this: a word, a period, white space and a capitalized word.
_PLAIN_PERIOD = re.compile(r"""(?<=[A-Za-z])\.\s++["“]?([A-Z][a-z]*+)(?![\w.])""")
_LOOSE_QUOTE = re.compile(r'"\s+')
_BARE_OPENING = regex.compile(r"\w\w\s++\K\p{Lu}\p{Ll}++(?=[,']?\w*+\s++\p{Ll})")
_WORD = regex.compile(r"[\p{L}\p{N}]")
_LAST_LETTER = regex.compile(r"(?r)[\p{L}\p{N}]")
_LABEL = regex.compile(r"\W*+(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,6}|[ivx]{1,6}|[\p{Ll}\p{Lu}])")


def sentence_ends(text: str, periods: Periods) -> set[int]:
    """Return the offsets at which the marks and the line breaks of a text end a sentence."""
    block_stops = list(block_ends(text))
    ends = set(block_stops)
    is_careless = periods.small_openings > _CARELESS
    for start, stop in pairwise([0, *block_stops]):
        block = text[start:stop]
        for end in _terminal_ends(block, periods):
            ends.add(start + end)
        if is_careless:
            ends.update(start + end for end in _bare_ends(block, periods))
    return ends


def cut_at(text: str, ends: set[int]) -> list[str]:
    return [text[start:stop] for start, stop in pairwise([0, *sorted(ends)])]


def _terminal_ends(text: str, periods: Periods) -> Iterator[int]:
    """Yield where each sentence of a paragraph starts, but for the first."""
    last_letter = _LAST_LETTER.search(text)
    if last_letter is None:
        return
    last = last_letter.start()
    asides = _BRACKETED.finditer(text)
    aside = next(asides, None)
    start = 0
    first = _first_letter(text, start)  # Of the current sentence.
    for ending in _ENDING.finditer(text):
        at, end = ending.span()
        if end > last:
            return
        while aside and aside.end() <= at:
            aside = next(asides, None)
        if aside and first < aside.start() < at and (end < aside.end() or not ending["gap"]):
            continue
        if at <= first or (at - first <= _LONGEST_LABEL and _ends_label(text, start, ending)):
            continue
        if _ends_sentence(text, ending, periods) or _opens_next_item(text, start, end):
            start = _past_loose_quote(text, start, end) if text[end] == '"' else end
            first = _first_letter(text, start)
            yield start


def _first_letter(text: str, start: int) -> int:
    if text[start].isalpha():
        return start
    found = _WORD.search(text, start)
    return found.start() if found else len(text)


def _past_loose_quote(text: str, start: int, end: int) -> int:
    """Let a sentence take in a quote that stands alone after it, if it has one to close."""
    quote = _LOOSE_QUOTE.match(text, end)
    return quote.end() if quote and text.count('"', start, end) % 2 else end


def _ends_label(text: str, start: int, ending: regex.Match[str]) -> bool:
    """Tell whether the sentence so far is only a label, such as `1.2.` or `IV.`."""
    if ending.start() - start >= _REACH or ending["marks"] != ".":
        return False
    return _LABEL.fullmatch(text, start, ending.start()) is not None


def _opens_next_item(text: str, start: int, end: int) -> bool:
    """Tell whether the sentence is an item of a list, and the next item begins at `end`."""
    marker = MARKER.match(text, start)
    if marker is None:
        return False
    later = MARKER.match(text, end)
    return later is not None and comes_next(marker, later)


def _bare_ends(text: str, periods: Periods) -> Iterator[int]:
    """For a corpus that is careless of its marks, yield the starts that only a capital shows."""
    for word in _BARE_OPENING.finditer(text):
        if periods.only_opens(word[0]):
            yield word.start()


def _ends_sentence(text: str, ending: regex.Match[str], periods: Periods) -> bool:
    at, end = ending.span()
    before = text[max(at - _REACH, 0) : at]
    plain = _PLAIN_PERIOD.match(text, at)
    if plain:
        return periods.ends_sentence(last_word(before), plain[1])
    marks, trail, gap = ending.group("marks", "trail", "gap")
    after = text[end : end + _REACH]
    following = first_word(after)
    if _CONTINUATION.match(after):
        return False
    is_ellipsis = marks != "." and not marks.strip(".… \r\n")
    if not gap:
        if is_ellipsis:
            return False
        if marks in (".", "．"):  # As in `report.pdf` and `3.5`.
            return bool(UNSPACED.match(before[-1:]) and UNSPACED.match(following))
        return not marks.isascii() or bool(UNSPACED.match(following) or UNSPACED.match(before[-1:]))
    if not gap.isspace() and not following[:1].isupper():
        return False
    if marks == "..":  # An abbreviation's period, and the sentence's.
        return not following[:1].islower()
    if is_ellipsis:
        return following[:1].isupper() and (len(following) > 1 or periods.only_opens(following))
    if following[:1].islower() and (trail or marks != "." or not after[0].isalpha()):
        return not trail and after[0].isalpha() and periods.small_openings > _CARELESS
    if marks == ".":
        word = last_word(before)
        return not word or periods.ends_sentence(word, following)
    if trail and following[:1].isupper():  # The speaker may follow: `"Why?" Tom asked.`
        return periods.opening_share(following) > 0.2
    return True


def unlearned_sentences(texts: list[str]) -> list[list[str]]:
    """Cut each text into its sentences, judging the abbreviations from these texts alone."""
    periods = Periods(usage_in(texts), set())
    return [cut_at(text, sentence_ends(text, periods)) for text in texts]
